// The states of a results column: up to date, waiting, loading, empty or failed.

import { button, element, ref, setText } from "./dom.js";

// An answer that comes sooner replaces the old one directly, with no flicker in between.
const STALE_AFTER_MS = 150;

export class Status {
  #results;
  #cover;
  #onStale;
  #timer = 0;
  #bar = element("progress", { "aria-label": "Progress" });
  #amount = element("span");

  /**
   * @param {HTMLElement} root
   * @param {() => void} onStale Withdraws figures that no longer belong to the input.
   */
  constructor(root, onStale) {
    // A page with no results column, such as Lessons, has nothing to dim or to cover.
    this.hasCover = Boolean(root.querySelector("[data-ref=status]"));
    this.#results = this.hasCover ? ref(root, "results") : element("div");
    this.#cover = this.hasCover ? ref(root, "status") : element("div");
    this.#onStale = onStale;
  }

  get isWaiting() {
    return this.#timer !== 0;
  }

  /** What is on screen is out of date. */
  wait() {
    this.#results.ariaBusy = "true";
    this.#timer ||= setTimeout(() => {
      this.#results.classList.add("tv-pending");
      this.#onStale();
    }, STALE_AFTER_MS);
  }

  /** @param {boolean} [moreToCome] */
  settle(moreToCome = false) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#results.ariaBusy = String(moreToCome);
    this.#results.classList.toggle("tv-pending", false);
    this.#cover.hidden = true;
  }

  /**
   * @param {import("./protocol").SlowWork} work
   * @param {() => void} [cancel]
   */
  showWork({ label, share, amount = "" }, cancel) {
    if (share === null) this.#bar.removeAttribute("value");
    else this.#bar.value = share;
    setText(this.#amount, amount);
    // Drawn anew, an endless bar would start again and the button would swallow a click.
    if (!this.#cover.hidden && this.#bar.isConnected)
      return setText(/** @type {HTMLElement} */ (this.#cover.firstChild), label);
    this.show(label, this.#bar, cancel ? button("Cancel", cancel, "tv-button") : this.#amount);
  }

  /**
   * @param {string} title
   * @param {(Node | string)[]} content
   */
  show(title, ...content) {
    this.#cover.replaceChildren(element("strong", {}, title), ...content);
    this.#cover.hidden = false;
  }
}
