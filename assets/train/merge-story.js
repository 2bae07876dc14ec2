// What is said of each merge: the sentence of each beat, the quiz, and the comparison with BPE.

import { escapeHtml, number, plural } from "../shared/dom.js";
import { vocabularySizes } from "./encoders.js";
import { chip, direction } from "./parts.js";
import { seededRandom } from "./paths.js";

/** @import {MergeScript, Pair} from "./script" */

const NAMED_TIES = 2;
const CHOICES = 4;
const SHOWN_ROWS = 40;

/** @type {(a: number, b: number) => number} */
const commonFactor = (a, b) => (b ? commonFactor(b, a % b) : a);

/** WordPiece's score in lowest terms. @param {Pair} pair */
export function fraction([, , count, ofLeft, ofRight]) {
  const factor = commonFactor(ofLeft * ofRight, count);
  const [above, below] = [count / factor, (ofLeft * ofRight) / factor];
  return below === 1 ? number(above) : `${number(above)}/${number(below)}`;
}

/** @param {Pair} pair */
export const working = ([, , count, ofLeft, ofRight]) =>
  `${number(count)} / (${number(ofLeft)} × ${number(ofRight)})`;

export class MergeStory {
  #script;
  /** The corpus's length and the vocabulary's size after each number of merges. */
  lengths;
  sizes;

  /** @param {MergeScript} script */
  constructor(script) {
    this.#script = script;
    this.lengths = [script.length];
    script.steps.forEach(({ merged }, done) => this.lengths.push(this.lengths[done] - merged));
    this.sizes = vocabularySizes(script);
  }

  /** @param {Pair} pair */
  pair([left, right]) {
    const html = `${chip(this.#script, left)}+${chip(this.#script, right)}`;
    return `<span class="tv-sum"${direction(html)}>${html}</span>`;
  }

  /** @param {Pair} pair */
  merit(pair) {
    if (this.#script.setup.prefix) return `scores ${working(pair)} = <b>${fraction(pair)}</b>`;
    return `occurs <b>${pair[2] === 1 ? "once" : `${number(pair[2])} times`}</b>`;
  }

  /**
   * @param {number} done How many merges came before this one.
   * @param {number} beat
   */
  sentence(done, beat) {
    if (done === this.#script.steps.length) return this.#ending();
    return [this.#counting, this.#choosing, this.#merging, this.#adding][beat].call(this, done);
  }

  /** @param {number} done */
  #counting(done) {
    const { steps, setup } = this.#script;
    const pairs = `<b>${plural(steps[done].pairs, "kind")}</b> of pair`;
    const then = setup.prefix
      ? "Each is counted, and divided by the counts of its two parts."
      : "Each is counted, as often as its word occurs.";
    return `The neighbours among the corpus’s ${number(this.lengths[done])} symbols make ${pairs}. ${then}`;
  }

  /** @param {number} done */
  #choosing(done) {
    const { steps, setup } = this.#script;
    const { ranked, ties } = steps[done];
    const [winner, ...others] = ranked;
    const opening = `${this.pair(winner)} ${this.merit(winner)}`;
    if (ties > 1) {
      const named = others.slice(0, Math.min(ties - 1, NAMED_TIES)).map((pair) => this.pair(pair));
      const rest = ties - 1 - named.length;
      const rivals = rest ? `${named.join(", ")} and ${number(rest)} more` : named.join(" and ");
      return `${opening}. It ties with ${rivals}, and wins because it occurs first in the corpus.`;
    }
    if (!others.length) return `${opening}, and is the only pair in the running.`;
    const second = setup.prefix ? fraction(others[0]) : number(others[0][2]);
    return `${opening}, ahead of ${this.pair(others[0])} with ${second}.`;
  }

  /** @param {number} done */
  #merging(done) {
    const { ranked, merged } = this.#script.steps[done];
    const overlap =
      merged < ranked[0][2] ? ` Where it overlaps itself, it joins from the left.` : "";
    const [before, after] = [done, done + 1].map((at) => number(this.lengths[at]));
    return `${this.pair(ranked[0])} is joining in ${plural(merged, "place")}, which takes the corpus from ${before} symbols to <b>${after}</b>.${overlap}`;
  }

  /** @param {number} done */
  #adding(done) {
    const symbol = chip(this.#script, this.#script.steps[done].symbol);
    if (this.sizes[done + 1] === this.sizes[done])
      return `The vocabulary has ${symbol} already, so it does not grow.`;
    return `The vocabulary gains ${symbol}, and now has <b>${plural(this.sizes[done + 1], "symbol")}</b>.`;
  }

  #ending() {
    const { steps, stopped } = this.#script;
    if (!steps.length) return `<b>Nothing was merged.</b> ${escapeHtml(stopped)}`;
    const [lengths, sizes] = [this.lengths, this.sizes].map(
      (all) => `from ${number(all[0])} to ${number(all[steps.length])}`,
    );
    return `<b>Done.</b> ${escapeHtml(stopped)} In symbols, the vocabulary grew ${sizes}, and the corpus shrank ${lengths}.`;
  }
}

/** The class picks the next merge before it is shown. */
export class Quiz {
  /** For each merge that has been answered, the place of the chosen pair in its ranking. */
  #answers = /** @type {Map<number, number>} */ (new Map());
  #script;
  #story;

  /**
   * @param {MergeScript} script
   * @param {MergeStory} story
   */
  constructor(script, story) {
    this.#script = script;
    this.#story = story;
  }

  get tally() {
    const right = [...this.#answers.values()].filter((place) => place === 0).length;
    return this.#answers.size ? `${number(right)} of ${number(this.#answers.size)} right` : "";
  }

  /** @param {number} done */
  answerTo(done) {
    return this.#answers.get(done);
  }

  /**
   * @param {number} done
   * @param {number} place
   */
  answer(done, place) {
    this.#answers.set(done, place);
  }

  restart() {
    this.#answers.clear();
  }

  get question() {
    const rule = this.#script.setup.prefix
      ? "the one whose count, divided by the counts of its two parts, is highest"
      : "the one that occurs most often, with each word counted as often as it occurs";
    return `<b>Which pair merges next?</b> It is ${rule}. A tie goes to the first in the corpus.`;
  }

  /** The winner and some of its rivals, in an order that gives nothing away. @param {number} done */
  choicesHtml(done) {
    const { ranked } = this.#script.steps[done];
    const random = seededRandom(done + 1);
    const shuffled = (/** @type {number[]} */ places) =>
      places
        .map((place) => [random(), place])
        .sort(([a], [b]) => a - b)
        .map(([, place]) => place);
    const rivals = shuffled([...ranked.keys()].slice(1)).slice(0, CHOICES - 1);
    const buttons = shuffled([0, ...rivals]).map(
      (place) =>
        `<button type="button" data-choice="${place}">${this.#story.pair(ranked[place])}</button>`,
    );
    return `<div class="tv-choices">${buttons.join("")}</div>`;
  }

  /** What goes before the winner's sentence. @param {number} done */
  verdict(done) {
    const place = this.#answers.get(done);
    if (place === undefined) return "";
    if (place === 0) return '<b class="tv-right">Right.</b> ';
    const { ranked, ties } = this.#script.steps[done];
    if (place < ties)
      return `<b class="tv-wrong">Close:</b> ${this.#story.pair(ranked[place])} is as good, but comes later. `;
    return `<b class="tv-wrong">No:</b> ${this.#story.pair(ranked[place])} ${this.#story.merit(ranked[place])}. `;
  }
}

/**
 * WordPiece's merges beside those that BPE makes of the same corpus.
 * @param {MergeScript} script
 * @param {MergeStory} story
 * @param {number} current The merge on screen, from 0.
 * @param {boolean} isQuiz Later merges are then left out.
 */
export function besideHtml({ beside, steps: all }, story, current, isQuiz) {
  if (!beside) return "";
  const steps = isQuiz ? all.slice(0, current + 1) : all;
  const { merges } = beside;
  const partsAt = (beside.partsAt ?? Infinity) < steps.length ? beside.partsAt : null;
  const theirs = (/** @type {number} */ at) =>
    `<span class="tv-sum">${merges[at]
      .slice(0, 2)
      .map((label) => `<bdi class="tv-chip tv-plain">${label}</bdi>`)
      .join("+")}</span>`;

  let finding = `The two join the same text ${isQuiz ? "so far" : `in all ${plural(steps.length, "merge")}`}.`;
  if (partsAt !== null) {
    const [ours] = steps[partsAt].ranked;
    const bpe = merges[partsAt]
      ? `BPE takes the most frequent pair, ${theirs(partsAt)} (${number(merges[partsAt][2])})`
      : "BPE has no pair left";
    finding =
      `<button type="button" class="tv-link" data-merge="${partsAt}">They part at merge ${number(partsAt + 1)}.</button> ` +
      `${bpe}. WordPiece takes ${story.pair(ours)}, which scores ${working(ours)}.`;
  }
  const first = Math.max(0, current - SHOWN_ROWS / 2);
  const rows = steps.slice(first, first + SHOWN_ROWS).map(({ ranked: [ours] }, offset) => {
    const at = first + offset;
    const bpe = merges[at]
      ? `<td>${theirs(at)}</td><td>${number(merges[at][2])}</td>`
      : "<td></td><td></td>";
    const look = `${at === partsAt ? "tv-parting" : ""} ${at === current ? "tv-current" : ""}`;
    return `<tr class="${look}" data-merge="${at}"><td>${number(at + 1)}</td><td>${story.pair(ours)}</td><td>${fraction(ours)}</td>${bpe}</tr>`;
  });
  const head =
    "<tr><td></td><th>WordPiece</th><th>Score</th><th>BPE, no marker</th><th>Count</th></tr>";
  return `<p>${finding}</p><div class="tv-scrolls" tabindex="0"><table class="tv-beside">${head}${rows.join("")}</table></div>`;
}
