// The corpus as it stands at a merge. A large one shows the words that the merge touches.

import { number, plural } from "../shared/dom.js";
import { chip, wordCard } from "./parts.js";

/** @import {MergeScript} from "./script" */

const WHOLE = { words: 60, symbols: 500 };
const SHOWN_TOKENS = 110;
const AROUND = 16;

export class MergeCorpus {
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
