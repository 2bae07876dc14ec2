// The class picks the next merge before it is shown.

import { number } from "../shared/dom.js";
import { seededRandom } from "./paths.js";

/** @import {MergeStory} from "./merge-story.js" */
/** @import {MergeScript} from "./script" */

const CHOICES = 4;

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
