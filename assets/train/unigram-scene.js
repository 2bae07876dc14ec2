// Unigram learning: a seed, then rounds of EM, losses and pruning.

import { escapeHtml, number, plural } from "../shared/dom.js";
import { wordsOf } from "./encoders.js";
import { bars, chip, curve, decimal, more, precise, trialHtml, wordCard } from "./parts.js";
import { edgesOf, spansIn, viterbi } from "./paths.js";
import { latticeNode, samplesHtml } from "./sampling.js";

/** @import {Piece} from "./encoders.js" */
/** @import {UnigramFrame, UnigramScript} from "./script" */
/** @import {Picture, Settings, TrainingScene} from "./stage.js" */
/** @typedef {UnigramFrame & {all: Float64Array, byScore: number[], byLoss: [number, number][], round: number, iteration: number}} State */

const KINDS = ["seed", "em", "loss", "prune"];
const RANKINGS = {
  seed: ["Most frequent", "occurrences"],
  em: ["Most used", "expected counts"],
  loss: ["Loss if removed", "in log-likelihood"],
  prune: ["Loss if removed", "in log-likelihood"],
};
const SHOWN_PIECES = 90;
const SHOWN_PRUNED = 12;
const SHOWN_SYMBOLS = 400;
const LATTICE_SYMBOLS = 24;

/** Each frame, with the score of every piece of the seed. @param {UnigramScript} script */
function statesOf({ frames, names, widths }) {
  let alive = [...names.keys()];
  let [round, iteration] = [1, 0];
  let [all, byScore] = [new Float64Array(), alive];
  /** The longer pieces with their losses, those to be pruned first. @type {[number, number][]} */
  let byLoss = [];
  return frames.map((frame) => {
    const { kind, scores, losses } = frame;
    if (losses) {
      const turns = new Map(frame.pruned.map((piece, turn) => [piece, turn]));
      const turnOf = (/** @type {number} */ piece) => turns.get(piece) ?? turns.size;
      byLoss = alive.flatMap((piece, at) => (widths[piece] > 1 ? [[piece, losses[at]]] : []));
      byLoss.sort(([a, ofA], [b, ofB]) => turnOf(a) - turnOf(b) || ofA - ofB);
    }
    if (kind === "prune") {
      const gone = new Set(frame.pruned);
      alive = alive.filter((piece) => !gone.has(piece));
    }
    if (scores) {
      all = new Float64Array(names.length).fill(-Infinity);
      alive.forEach((piece, at) => (all[piece] = scores[at]));
      byScore = alive.toSorted((a, b) => all[b] - all[a]);
    }
    iteration = kind === "em" ? iteration + 1 : 0;
    return { ...frame, all, byScore, byLoss, iteration, round: kind === "prune" ? round++ : round };
  });
}

/** @implements {TrainingScene} */
export class UnigramScene {
  beats = ["Seed", "Fit", "Weigh", "Prune"];
  aside = "Lattice and samples";
  stepMs = 2200;
  last;
  fitsCorpus;
  #script;
  /** @type {State[]} */
  #states;
  #spansIn;
  #words;
  #curve;

  /** @param {UnigramScript} script */
  constructor(script) {
    const { names, widths, words, frames, setup } = (this.#script = script);
    const pieces = new Map(names.map((name, piece) => [name, piece]));
    const longest = widths.reduce((a, b) => Math.max(a, b));
    this.#spansIn = (/** @type {string[]} */ word) => spansIn(word, pieces, setup.joiner, longest);
    let symbols = 0;
    this.#words = words
      .filter((word) => (symbols += word.symbols.length) <= SHOWN_SYMBOLS)
      .map((word) => ({
        ...word,
        spans: this.#spansIn(word.symbols.map((symbol) => names[symbol])),
      }));
    this.#states = statesOf(script);
    this.#curve = curve(
      frames.map(({ likelihood }, step) => [step, likelihood]),
      (value) => decimal(value, 1),
      "step",
    );
    this.fitsCorpus = this.#words.length === script.distinctWords;
    this.last = frames.length - 1;
  }

  /** @param {number} step */
  label(step) {
    return `Step ${step} of ${this.last}`;
  }

  /**
   * @param {string[]} word
   * @param {number} step
   * @returns {Piece[]}
   */
  encode(word, step) {
    /** @type {Piece[]} */
    const pieces = [];
    for (const { start, end, piece } of viterbi(this.#edges(word, step)).path) {
      const [text, previous] = [
        word.slice(start, end).join(this.#script.setup.joiner),
        pieces.at(-1),
      ];
      // Unknown symbols in a row are one token.
      if (piece !== undefined || !previous || previous.symbol !== undefined)
        pieces.push({ text, symbol: piece });
      else previous.text += this.#script.setup.joiner + text;
    }
    return pieces;
  }

  /**
   * @param {string[]} word
   * @param {number} step
   */
  #edges(word, step) {
    const { all, byScore } = this.#states[step];
    return edgesOf(
      this.#spansIn(word),
      all,
      all[byScore[byScore.length - 1]] - this.#script.unknownPenalty,
    );
  }

  /**
   * @param {number} step
   * @param {Settings} settings
   * @returns {Picture}
   */
  picture(step, { trial, showsAside, temperature, seed }) {
    const [script, state] = [this.#script, this.#states[step]];
    const doomed = new Set(state.pruned);
    const lookOf = (/** @type {number} */ piece) => (doomed.has(piece) ? "tv-doomed" : "");
    const cards = this.#words.map(({ spans, count, isCut }) => {
      const { path } = viterbi(edgesOf(spans, state.all, 0));
      return wordCard(
        path.map(({ piece = 0 }) => chip(script, piece, lookOf(piece))).join("") +
          (isCut ? "…" : ""),
        count,
      );
    });
    const words = wordsOf(trial, script);
    const part =
      cards.length < script.distinctWords
        ? `${number(cards.length)} of ${plural(script.distinctWords, "word")}, `
        : "";
    const [title, note] = RANKINGS[state.kind];
    const word = words[0]?.slice(0, LATTICE_SYMBOLS);
    const edges = showsAside && word ? this.#edges(word, step) : null;
    return {
      beat: KINDS.indexOf(state.kind),
      sentence: this.#sentence(step),
      corpus: {
        title: "Corpus",
        note: `${part}in the likeliest cut`,
        html: `<ul class="tv-words">${cards.join("")}</ul>`,
      },
      ranking: { title, note, html: this.#ranking(state, lookOf) },
      history: { title: "Pruned", note: "", html: this.#history(step) },
      vocabulary: this.#vocabulary(state, lookOf),
      curve: {
        title: `The log-likelihood is ${decimal(state.likelihood)}`,
        note: "EM raises it, and pruning lowers it",
        html: this.#curve(step),
      },
      trial: trialHtml(
        script,
        words.map((each) => this.encode(each, step)),
      ),
      aside: edges
        ? latticeNode(script, word, edges)
        : showsAside
          ? "<p>Type a word below.</p>"
          : null,
      samples: edges ? samplesHtml(script, edges, temperature, seed) : "",
    };
  }

  /**
   * The most used pieces. For losses, those on both sides of the cut, and the two ends.
   * @param {State} state
   * @param {(piece: number) => string} lookOf
   */
  #ranking({ kind, ranked, byLoss, pruned }, lookOf) {
    /** @type {(entry: [number, number]) => Parameters<typeof bars>[0][number]} */
    const row = ([piece, value]) => ({
      label: chip(this.#script, piece, lookOf(piece)),
      value,
      figure: kind === "seed" ? number(value) : precise(value),
      look: lookOf(piece) ? "tv-picked" : kind === "prune" ? "" : "tv-growing",
    });
    if (!pruned.length) return bars(ranked.map(row));
    const [cut, last] = [pruned.length, byLoss.length - 1];
    const places = last < 8 ? [...byLoss.keys()] : [last, last - 1, last - 2, cut, cut - 1, 0];
    const shown = [...new Set(places)].filter((at) => at <= last).sort((a, b) => b - a);
    const rows = shown.flatMap((at, index) => {
      const skipped = (shown[index - 1] ?? at + 1) - at - 1;
      return [
        ...(skipped ? [{ label: more(skipped), value: 0, figure: "" }] : []),
        row(byLoss[at]),
      ];
    });
    return bars(rows);
  }

  /**
   * @param {State} state
   * @param {(piece: number) => string} lookOf
   */
  #vocabulary({ kind, byScore, byLoss }, lookOf) {
    const drawn = (/** @type {number} */ piece) => chip(this.#script, piece, lookOf(piece));
    const shown =
      kind === "loss"
        ? byLoss
            .slice(-SHOWN_PIECES)
            .reverse()
            .map(([piece, loss]) => `<span>${drawn(piece)} <small>${precise(loss)}</small></span>`)
        : byScore.slice(0, SHOWN_PIECES).map(drawn);
    return {
      title: "Vocabulary",
      note: `${plural(byScore.length, "piece")}, ${kind === "loss" ? "with losses" : "likeliest first"}`,
      html: `<div class="tv-symbols">${shown.join("")}${more(byScore.length - shown.length, kind === "loss" && shown.length === byLoss.length ? "single symbols stay" : "more")}</div>`,
    };
  }

  /** @param {number} step */
  #history(step) {
    const rounds = this.#states.slice(0, step + 1).filter(({ kind }) => kind === "prune");
    const items = rounds.slice(-SHOWN_PRUNED).map((state) => {
      const chips = state.pruned
        .slice(0, SHOWN_PRUNED)
        .map((piece) => chip(this.#script, piece, "tv-gone"));
      const look = state === this.#states[step] ? "tv-current" : "";
      return `<div class="tv-symbols ${look}"><b>Round ${state.round}</b>${chips.join("")}${more(state.pruned.length - chips.length)}</div>`;
    });
    return more(rounds.length - items.length, "earlier") + (items.join("") || "<p>None yet.</p>");
  }

  /** @param {number} step */
  #sentence(step) {
    const { alphabet, setup, stopped } = this.#script;
    const { kind, likelihood, byScore, pruned, byLoss, round, iteration } = this.#states[step];
    const singles = setup.unit === "events" ? "event" : "character";
    if (kind === "seed")
      return `The seed has <b>${plural(byScore.length, "piece")}</b>: ${plural(alphabet, singles)} and ${plural(byScore.length - alphabet, "repeated substring")}. Each starts as likely as it is frequent.`;
    const [before, after] = [this.#states[step - 1].likelihood, likelihood].map((each) =>
      decimal(each),
    );
    const change =
      before === after
        ? `stays at about <b>${after}</b>`
        : `${kind === "prune" ? "falls" : "rises"} from ${before} to <b>${after}</b>`;
    if (step === this.last)
      return `<b>Done.</b> ${escapeHtml(stopped)} With a last pass of EM, the log-likelihood ${change}.`;
    if (kind === "em")
      return `Round ${round}, EM pass ${iteration}. Every cut of every word counts by its probability, and those expected counts become the new probabilities. The log-likelihood ${change}.`;
    if (kind === "prune")
      return `${plural(pruned.length, "piece")} ${pruned.length === 1 ? "goes" : "go"}, which leaves <b>${number(byScore.length)}</b>. Single ${singles}s always stay. The log-likelihood ${change}.`;
    const [costliest, loss] = byLoss[byLoss.length - 1];
    const [, worst] = byLoss[pruned.length - 1];
    const least =
      pruned.length === 1
        ? `The least missed costs ${precise(worst)}`
        : `The <b>${number(pruned.length)}</b> least missed cost up to ${precise(worst)} each`;
    return `Each longer piece is taken out in turn, to see how far the log-likelihood falls. ${least}, and ${chip(this.#script, costliest)} costs most: ${precise(loss)}.`;
  }
}
