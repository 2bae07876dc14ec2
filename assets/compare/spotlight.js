// Lights one stretch of the text in every row, by pointer, touch or keyboard, and reads out its ids.

import { element } from "../shared/dom.js";

const IDLE =
  "Coloured tokens are where the tokenizers disagree. Point at one to light its text in every row.";

/** @param {HTMLElement} item */
const columnsOf = ({ style }) => [Number(style.gridColumnStart), Number(style.gridColumnEnd)];

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
const all = (parent, selector) => [
  .../** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll(selector)),
];

/**
 * The stretch that holds a byte, or ends at it.
 * @param {import("../shared/patch.js").Block} block
 * @param {number} position
 */
export function stretchAt({ node, start }, position) {
  return all(node, ".tv-stretch").find((each) => (start += Number(each.dataset.bytes)) >= position);
}

export class Spotlight {
  /** The rows' names, from the top. @type {string[]} */
  titles = [];
  #scroller;
  #readout;
  /** @type {HTMLElement | null} */
  #target = null;
  /** @type {HTMLElement[]} */
  #lit = [];

  /**
   * @param {HTMLElement} scroller
   * @param {HTMLElement} readout
   */
  constructor(scroller, readout) {
    this.#scroller = scroller;
    this.#readout = readout;
    readout.textContent = IDLE;
    scroller.onpointermove = scroller.onpointerdown = ({ target }) =>
      this.light(
        target instanceof Element ? target.closest(".tv-item, .tv-source, .tv-stretch") : null,
      );
    scroller.onpointerleave = ({ pointerType }) => {
      if (pointerType === "mouse") this.light(null);
    };
    scroller.onkeydown = (event) => this.#onKey(event);
  }

  /** @param {HTMLElement | null} target A token, a piece of the text or a whole stretch. */
  light(target) {
    if (target === this.#target) return;
    this.#target = target;
    for (const node of this.#lit) node.classList.remove("tv-lit");
    const stretch = target?.closest(".tv-stretch");
    if (!target || !(stretch instanceof HTMLElement)) {
      this.#lit = [];
      this.#readout.textContent = IDLE;
      return;
    }
    const [from, to] = target === stretch ? [0, Infinity] : columnsOf(target);
    const items = all(stretch, ".tv-item, .tv-source").filter((item) => {
      const [start, end] = columnsOf(item);
      return start < to && end > from;
    });
    this.#lit = [stretch, ...items];
    for (const node of this.#lit) node.classList.add("tv-lit");
    const rows = this.titles.map((title, index) => {
      const own = items.filter(({ style }) => Number(style.gridRowStart) === index + 2);
      const ids = own.flatMap((item) =>
        all(item, ".tv-t").map((chip) => chip.title.slice("id ".length)),
      );
      return element(
        "span",
        {},
        `${title}: `,
        element("samp", {}, [...ids].join(" ") || "no token"),
      );
    });
    this.#readout.replaceChildren(...rows);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === "Escape") return this.light(null);
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step || event.altKey || event.shiftKey) return;
    event.preventDefault();
    const stretches = all(this.#scroller, ".tv-stretch");
    const { top } = this.#scroller.getBoundingClientRect();
    const at = stretches.indexOf(this.#lit[0]);
    const next =
      at < 0
        ? stretches.find((each) => each.getBoundingClientRect().top >= top)
        : stretches[at + step];
    if (!next) return;
    this.light(next);
    next.scrollIntoView({ block: "nearest" });
  }
}
