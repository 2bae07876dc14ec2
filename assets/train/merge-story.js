// What is said at each beat of a merge.

import { escapeHtml, number, plural } from "../shared/dom.js";
import { vocabularySizes } from "./encoders.js";
import { chip, direction } from "./parts.js";

/** @import {MergeScript, Pair} from "./script" */

const NAMED_TIES = 2;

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
