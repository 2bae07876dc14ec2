// Links one token across the panes and shows its details, by pointer, touch or keyboard.

import { element, ref } from "../shared/dom.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Pane} from "../shared/pane.js" */

const IDLE =
  "Point at a token, tap it, or step through with the arrow keys, to see what it holds. Double-click it to see why it was cut there.";
const SCROLL_REST_MS = 150;
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/**
 * The token under a pointer. In a shared glyph, that is the stripe under it.
 * @param {MouseEvent} event
 */
function tokenAt({ target, clientX }) {
  const node = target instanceof Element ? target.closest("[data-t]") : null;
  if (!(node instanceof HTMLElement)) return null;
  const size = Number(node.dataset.n ?? 1);
  const box = node.getBoundingClientRect();
  const stripe = Math.floor(((clientX - box.left) / box.width) * size) || 0;
  return Number(node.dataset.t) + Math.max(0, Math.min(size - 1, stripe));
}

export class Inspector {
  #card;
  #panes;
  #page;
  #onChoose;
  #count = 0;
  /** @type {number | null} */
  #shown = null;
  /** The token of the last click or key. It comes back when the pointer leaves. @type {number | null} */
  #pinned = null;
  /** @type {{pane: Pane, timer: number} | null} */
  #scrolling = null;
  #idle = element("p", { class: "tv-idle" }, IDLE);

  /**
   * @param {Controller} page
   * @param {Pane[]} panes
   * @param {(token: number, asksWhy: boolean) => void} onChoose
   */
  constructor(page, panes, onChoose) {
    this.#onChoose = onChoose;
    const card = (this.#card = ref(page.root, "inspector"));
    this.#panes = panes;
    this.#page = page;
    card.append(this.#idle);
    card.onclick = async (event) => {
      if (!(event.target instanceof HTMLButtonElement)) return;
      if (event.target.dataset.why) return onChoose(Number(event.target.dataset.why), true);
      await this.#pin(Number(event.target.dataset.t));
      /** @type {HTMLElement | null} */ (card.querySelector('[aria-pressed="true"]'))?.focus();
    };
    for (const pane of panes) {
      const { scroller } = pane;
      scroller.onpointermove = (event) => this.#show(tokenAt(event), pane);
      scroller.onpointerleave = () => this.#show(this.#pinned, pane);
      scroller.onclick = async (event) => {
        const token = tokenAt(event);
        if (token !== null) onChoose(token, event.detail === 2);
        await this.#pin(token, pane);
        // On a phone, the details lie over the bottom of the screen.
        if (parseFloat(getComputedStyle(scroller).scrollMarginBottom))
          scroller.scrollIntoView({ block: "nearest" });
      };
      scroller.onkeydown = (event) => this.#onKey(event, pane);
      // A "scroll" event will not do, since the page's own scrolling sets it off too.
      for (const type of ["wheel", "pointerup", "touchend"]) {
        scroller.addEventListener(type, () => this.#afterScrolling(pane), { passive: true });
      }
      scroller.onscroll = () => {
        if (this.#scrolling?.pane === pane) this.#afterScrolling(pane);
      };
      scroller.onfocus = () => {
        if (scroller.matches(":focus-visible")) this.#pin(this.#shown ?? pane.topToken);
      };
    }
  }

  get count() {
    return this.#count;
  }

  /** The token to keep on screen: the one inspected, unless it has been scrolled away. */
  get anchor() {
    const [main] = this.#panes;
    return this.#shown !== null && main.shows(this.#shown) ? this.#shown : main.topToken;
  }

  /** @param {Pane} pane */
  #afterScrolling(pane) {
    clearTimeout(this.#scrolling?.timer);
    this.#scrolling = { pane, timer: setTimeout(() => this.#keepTogether(pane), SCROLL_REST_MS) };
  }

  /** When the user has scrolled a pane, the others go along. @param {Pane} scrolled */
  #keepTogether(scrolled) {
    this.#scrolling = null;
    if (this.#shown !== null && scrolled.shows(this.#shown)) return;
    this.reset(this.#count);
    const token = scrolled.topToken;
    for (const pane of this.#panes) if (pane !== scrolled) pane.bringIntoView(token);
  }

  /** Start afresh on a split of `count` tokens. */
  reset(count = 0) {
    this.#count = count;
    this.#shown = this.#pinned = null;
    for (const pane of this.#panes) pane.link(null);
    if (!this.#idle.isConnected) this.#card.replaceChildren(this.#idle);
  }

  /**
   * @param {number | null} token
   * @param {Pane} [origin]
   */
  #pin(token, origin) {
    this.#pinned = token;
    return this.#show(token, origin);
  }

  /**
   * @param {number | null} token
   * @param {Pane} [origin] The pane under the pointer, which must not move.
   */
  async #show(token, origin) {
    if (token === null || token === this.#shown || token >= this.#count) return;
    this.#shown = token;
    for (const pane of this.#panes) {
      pane.link(token);
      if (pane !== origin && pane.scroller.checkVisibility()) pane.bringIntoView(token);
    }
    if (!this.#card.checkVisibility()) return;
    const answer = await this.#page.lookUp("inspect", { token });
    // The server has escaped the user's text in it.
    if (answer?.html && token === this.#shown) this.#card.innerHTML = answer.html;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Pane} pane
   */
  #onKey(event, pane) {
    if (event.key === "Escape") return this.reset(this.#count);
    if (event.key === "Enter" && this.#shown !== null) return this.#onChoose(this.#shown, true);
    const step = { ...STEPS, Home: -Infinity, End: Infinity }[event.key];
    if (!step || event.altKey || event.shiftKey) return;
    event.preventDefault();
    const from = this.#shown ?? pane.topToken - Math.sign(step);
    const token = Math.max(0, Math.min(this.#count - 1, from + step));
    this.#pin(token);
    this.#onChoose(token, false);
  }
}
