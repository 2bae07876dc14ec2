// BPE and WordPiece learning. Each merge is four steps: count, pick, merge and add.

import { number, plural } from "../shared/dom.js";
import { mergeEncoder, wordsOf } from "./encoders.js";
import { besideHtml, fraction, MergeStory, Quiz, working } from "./merge-story.js";
import { bars, chip, curve, more, trialHtml, wordCard } from "./parts.js";

/** @import {MergeScript} from "./script" */
/** @import {Picture, Settings, TrainingScene} from "./stage.js" */

export const BEATS = 4;
const [COUNT, PICK, MERGE, ADD] = [0, 1, 2, 3];
// A short run is listed whole. Of a long one, only what fits is drawn, so that a step takes a frame.
const SHOWN = { whole: 40, merges: 12, symbols: 64, opening: 16 };
const WHOLE = { words: 60, symbols: 500 };
const SHOWN_TOKENS = 110;
const AROUND = 16;

/** @implements {TrainingScene} */
export class MergeScene {
  stride = BEATS;
  beats = ["Count", "Pick", "Merge", "Add"];
  last;
  aside;
  quiz;
  fitsCorpus;
  #script;
  #story;
  #corpus;
  #encode;
  #curve;
  #usedAtStart;

  /** @param {MergeScript} script */
  constructor(script) {
    this.#script = script;
    const story = (this.#story = new MergeStory(script));
    this.#corpus = new MergeCorpus(script);
    this.#encode = mergeEncoder(script);
    this.#curve = curve(
      story.sizes.map((size, done) => [size, story.lengths[done]]),
      number,
      "vocabulary size",
      true,
    );
    this.#usedAtStart = [...new Set(script.words.flatMap((word) => word.symbols))].sort(
      (a, b) => a - b,
    );
    this.quiz = new Quiz(script, story);
    this.fitsCorpus = this.#corpus.isWhole;
    this.last = script.steps.length * BEATS;
    this.aside = script.beside ? "Beside BPE" : "";
  }

  /** @param {number} step */
  label(step) {
    const merges = this.#script.steps.length;
    return step === this.last
      ? "Done"
      : `Merge ${number(Math.floor(step / BEATS) + 1)} of ${number(merges)}`;
  }

  /** @param {number} step */
  asks(step) {
    return (
      step < this.last && step % BEATS === COUNT && this.quiz.answerTo(step / BEATS) === undefined
    );
  }

  /**
   * @param {number} step
   * @param {Settings} settings
   * @returns {Picture}
   */
  picture(step, { trial, isQuiz, showsAside }) {
    const [script, story] = [this.#script, this.#story];
    const [before, beat] = [Math.floor(step / BEATS), step % BEATS];
    const done = before + Number(beat === ADD);
    const asks = isQuiz && this.asks(step);
    const corpus = this.#corpus.draw(
      done,
      beat === COUNT ? 0 : before + 1,
      beat === MERGE ? "tv-sliding" : "",
    );
    const words = wordsOf(trial, script).map((word) => this.#encode(word, done));
    const verdict = isQuiz && beat === PICK ? this.quiz.verdict(before) : "";
    const [size, length] = [story.sizes[done], story.lengths[done]];
    const rule = script.setup.prefix ? "Pairs by score" : "Pairs by count";
    return {
      beat: step === this.last ? -1 : beat,
      sentence: asks ? this.quiz.question : verdict + story.sentence(before, beat),
      corpus: { title: "Corpus", ...corpus },
      ranking: asks
        ? { title: "Your pick", note: this.quiz.tally, html: this.quiz.choicesHtml(before) }
        : {
            title: rule,
            note: (isQuiz && this.quiz.tally) || "ties go to the first in the corpus",
            html: this.#ranking(before, beat, isQuiz),
          },
      history: { title: "Merges", note: "", html: this.#history(done, beat === ADD) },
      vocabulary: {
        title: "Vocabulary",
        note: plural(size, "symbol"),
        html: this.#vocabulary(done, beat === ADD),
      },
      curve: {
        title: `A vocabulary of ${number(size)} spells the corpus in ${plural(length, "symbol")}`,
        note: "",
        html: this.#curve(done),
      },
      trial: trialHtml(script, words),
      aside: showsAside && !asks ? besideHtml(script, story, before, isQuiz) : null,
    };
  }

  /**
   * @param {number} before
   * @param {number} beat
   * @param {boolean} isQuiz
   */
  #ranking(before, beat, isQuiz) {
    const { steps, setup } = this.#script;
    if (before === steps.length) return "<p>Training has stopped.</p>";
    const { ranked, ties } = steps[before];
    const picked = isQuiz ? this.quiz.answerTo(before) : undefined;
    const rows = ranked.map((pair, place) => ({
      label: this.#story.pair(pair),
      value: setup.prefix ? pair[2] / (pair[3] * pair[4]) : pair[2],
      figure: setup.prefix
        ? `<small>${working(pair)} =</small> ${fraction(pair)}`
        : number(pair[2]),
      look:
        beat === COUNT
          ? "tv-growing"
          : `${place === 0 ? "tv-winner" : place < ties ? "tv-tied" : ""} ${place && place === picked ? "tv-picked" : ""}`,
    }));
    return bars(rows);
  }

  /**
   * @param {number} done
   * @param {boolean} isFresh
   */
  #history(done, isFresh) {
    const first = done <= SHOWN.whole ? 0 : done - SHOWN.merges;
    const rows = this.#script.steps.slice(first, done).map(({ ranked }, offset) => {
      const at = first + offset;
      const look = isFresh && at === done - 1 ? "tv-current" : "";
      return `<li class="${look}" data-merge="${at}"><small>${number(at + 1)}</small>${this.#story.pair(ranked[0])}</li>`;
    });
    return done
      ? `${more(first, "earlier")}<ol class="tv-merges">${rows.join("")}</ol>`
      : "<p>None yet.</p>";
  }

  /**
   * @param {number} done
   * @param {boolean} isFresh
   */
  #vocabulary(done, isFresh) {
    const script = this.#script;
    const size = this.#story.sizes[done];
    const first = Math.max(script.alphabet, size - SHOWN.whole);
    const opening = this.#usedAtStart.slice(0, done <= SHOWN.whole ? SHOWN.symbols : SHOWN.opening);
    const fresh = isFresh ? script.steps[done - 1].symbol : -1;
    const learned = Array.from({ length: size - first }, (_, offset) =>
      chip(script, first + offset, first + offset === fresh ? "tv-new tv-current" : ""),
    );
    const hidden = more(
      first - opening.length,
      script.setup.unit === "bytes" && first === script.alphabet ? "other bytes" : "more",
    );
    return `<div class="tv-symbols">${opening.map((symbol) => chip(script, symbol)).join("")}${hidden}${learned.join("")}</div>`;
  }
}

/** The corpus as it stands at a merge. A large one shows the words that the merge touches. */
class MergeCorpus {
  #script;
  isWhole;
  /** For each merge, its words with the first gap that it closes. Before any, all the words. */
  #touched;

  /** @param {MergeScript} script */
  constructor(script) {
    const { words, steps } = (this.#script = script);
    const symbols = words.reduce((sum, word) => sum + word.symbols.length, 0);
    this.isWhole = words.length <= WHOLE.words && symbols <= WHOLE.symbols;
    const ordered = this.isWhole ? words : words.toSorted((a, b) => b.count - a.count);
    this.#touched = [ordered.map((word) => ({ word, gap: 0 }))];
    for (const _ of steps) this.#touched.push([]);
    for (const word of ordered) {
      word.closes.forEach((merge, gap) => {
        if (merge && this.#touched[merge].at(-1)?.word !== word)
          this.#touched[merge].push({ word, gap });
      });
    }
  }

  /**
   * @param {number} done How many merges are in effect.
   * @param {number} lit The merge to light, from 1: the last one done or the next. Or 0.
   * @param {string} look
   */
  draw(done, lit, look) {
    const { distinctWords, totalWords } = this.#script;
    const focus = this.isWhole ? 0 : lit || done;
    const cards = [];
    let room = this.isWhole ? Infinity : SHOWN_TOKENS;
    for (const { word, gap } of this.#touched[focus]) {
      if (room <= 0) break;
      const parts = this.#tokens(word, gap, done, lit, look);
      cards.push(wordCard(parts.join(""), word.count));
      room -= parts.length + 1;
    }
    const among = this.#touched[focus].length;
    const which = focus ? `that merge ${number(focus)} touches` : "most frequent first";
    const note = this.isWhole
      ? `${plural(totalWords, "word")}, ${number(distinctWords)} different`
      : `${number(cards.length)} of ${plural(among, "word")}${focus ? "" : ","} ${which}`;
    return { html: `<ul class="tv-words">${cards.join("")}</ul>`, note };
  }

  /**
   * @param {MergeScript["words"][number]} word
   * @param {number} gap
   * @param {number} done
   * @param {number} lit
   * @param {string} look
   */
  #tokens({ symbols, closes }, gap, done, lit, look) {
    const reach = this.isWhole ? Infinity : AROUND;
    const isClosed = (/** @type {number} */ at) =>
      closes[at] > 0 && closes[at] <= Math.max(done, lit);
    let [start, stop] = [
      Math.max(0, gap - reach),
      Math.min(symbols.length, Math.max(gap, reach) + reach),
    ];
    while (isClosed(start)) start -= 1;
    while (isClosed(stop)) stop += 1;

    const parts = start ? ["…"] : [];
    for (let at = start; at < stop; ) {
      const opening = at;
      let latest = 0;
      for (at += 1; closes[at] > 0 && closes[at] <= done; at += 1)
        latest = Math.max(latest, closes[at]);
      const symbol = latest ? this.#script.steps[latest - 1].symbol : symbols[opening];
      const html = chip(this.#script, symbol, lit && latest === lit ? "tv-new" : "");
      const isRightHalf = lit > done && closes[opening] === lit;
      parts.push(
        isRightHalf ? `<span class="tv-couple ${look}">${parts.pop()}${html}</span>` : html,
      );
    }
    return stop < symbols.length ? [...parts, "…"] : parts;
  }
}
