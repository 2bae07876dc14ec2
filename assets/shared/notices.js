import { element, messageOf } from "./dom.js";

/** @typedef {"info" | "warning" | "error"} Tone */

/** A stack of one-line messages, each under a topic so that it can be replaced or withdrawn. */
export class Notices {
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();
  #container;

  /** @param {HTMLElement} container */
  constructor(container) {
    this.#container = container;
  }

  /**
   * @param {string} topic
   * @param {Tone} tone
   * @param {(Node | string)[]} content
   */
  show(topic, tone, ...content) {
    const notice = element("div", { class: "tv-notice", "data-tone": tone }, ...content);
    const old = this.#shown.get(topic);
    // Screen readers would read it again, and the layout would be redone, on every keystroke.
    if (old?.isEqualNode(notice) && !notice.querySelector("select, button")) return;
    if (old) old.replaceWith(notice);
    else this.#container.append(notice);
    this.#shown.set(topic, notice);
  }

  /** Do something, and say so if it fails. @param {() => Promise<unknown>} work */
  attempt(work) {
    this.hide("problem");
    work().catch((error) => this.show("problem", "error", messageOf(error)));
  }

  /** @param {boolean} outOfDate */
  dim(outOfDate) {
    this.#container.classList.toggle("tv-pending", outOfDate);
  }

  /** @param {string[]} topics */
  hide(...topics) {
    for (const topic of topics) {
      this.#shown.get(topic)?.remove();
      this.#shown.delete(topic);
    }
  }

  /** @param {string[]} topics */
  keepOnly(...topics) {
    this.hide(...[...this.#shown.keys()].filter((topic) => !topics.includes(topic)));
  }
}
