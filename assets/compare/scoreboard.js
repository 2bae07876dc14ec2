// The rows of a comparison: each a picker, a bar and its figures, or its progress or failure.

import { button, element, ref, setText } from "../shared/dom.js";
import { Picker } from "../shared/picker.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {RowAnswer} from "./answers" */

/**
 * @typedef {object} RowListener
 * @property {(index: number, name: string) => void} onChoose
 * @property {(index: number) => void} onRemove
 * @property {(index: number) => void} onBaseline
 */

const [DIFFERENCE, UNKNOWN, ROUND_TRIP, SPEED] = [1, 4, 5, 6];

class Row {
  #life = new AbortController();
  #bar = element("div", { class: "tv-bar" });
  #barCell = element("td", { class: "tv-bar-cell" }, this.#bar);
  #values;
  #cells;
  #message = element("span");
  #retry;
  #statusCell;
  #radio = element("input", { type: "radio", name: "baseline", title: "Make this the baseline" });
  #remove;
  #picker;
  node;

  /**
   * @param {Controller} page
   * @param {number} index
   * @param {RowListener} listener
   */
  constructor({ config, store, signal }, index, listener) {
    const slot = element("div", { class: "tv-picker" });
    const life = AbortSignal.any([signal, this.#life.signal]);
    this.#picker = new Picker(slot, config, store, (name) => listener.onChoose(index, name), life);
    /** @type {[name: string, meaning: string][]} */
    const columns = config.columns;
    this.#values = columns.map(() => element("span"));
    this.#cells = columns.map(([name], at) =>
      element("td", { "data-label": name }, this.#values[at]),
    );
    this.#cells[DIFFERENCE].append(element("label", {}, this.#values[DIFFERENCE], this.#radio));
    this.#radio.onchange = () => listener.onBaseline(index);
    const again = () => listener.onChoose(index, this.node.dataset.name ?? "");
    this.#retry = button("Try again", again, "tv-link");
    const span = String(columns.length + 1);
    this.#statusCell = element(
      "td",
      { class: "tv-row-status", colspan: span },
      this.#message,
      " ",
      this.#retry,
    );
    this.#remove = button("✕", () => listener.onRemove(index), "tv-quiet");
    this.node = element(
      "tr",
      { class: `tv-c${index}` },
      element("th", { scope: "row" }, slot),
      this.#barCell,
      ...this.#cells,
      this.#statusCell,
      element("td", {}, this.#remove),
    );
    this.withdraw("…");
  }

  /**
   * @param {string} name
   * @param {boolean} isBaseline
   * @param {boolean} isRemovable
   */
  configure(name, isBaseline, isRemovable) {
    if (this.node.dataset.name !== name) this.withdraw("…");
    this.node.dataset.name = name;
    this.#picker.show(name);
    Object.assign(this.#radio, { checked: isBaseline, ariaLabel: `Baseline: ${name}` });
    Object.assign(this.#remove, { disabled: !isRemovable, ariaLabel: `Remove ${name}` });
  }

  /** @param {RowAnswer} answer */
  show({ progress, error, figures, bar, isBaseline, understated, missesText, changes }) {
    if (error) return this.#showStatus(error, true);
    if (progress) {
      const { amount } = progress;
      return this.#showStatus(amount ? `Downloading… ${amount}` : "Loading…", false);
    }
    this.#showStatus("", false);
    this.#radio.checked = isBaseline;
    figures.forEach((figure, index) => setText(this.#values[index], figure));
    this.#bar.style.setProperty("--share", String(bar));
    this.#bar.classList.toggle("tv-understated", understated);
    this.#cells[UNKNOWN].classList.toggle("tv-flagged", missesText);
    this.#cells[ROUND_TRIP].dataset.verdict = figures[ROUND_TRIP];
    this.#cells[ROUND_TRIP].title = changes.join("; ");
  }

  /** @param {string} speed */
  showSpeed(speed) {
    setText(this.#values[SPEED], speed);
  }

  /** @param {string} placeholder */
  withdraw(placeholder) {
    this.#showStatus("", false);
    for (const value of this.#values) setText(value, placeholder);
    this.#bar.style.setProperty("--share", "0");
  }

  /** Figures that are out of date go, but a row's progress or failure stays. */
  dim() {
    if (this.#statusCell.hidden) for (const value of this.#values) setText(value, "…");
  }

  remove() {
    this.#life.abort();
    this.node.remove();
  }

  /**
   * @param {string} message
   * @param {boolean} failed
   */
  #showStatus(message, failed) {
    setText(this.#message, message);
    this.#message.role = failed ? "alert" : null;
    this.#retry.hidden = !failed;
    this.#statusCell.hidden = !message;
    for (const cell of [this.#barCell, ...this.#cells]) cell.hidden = Boolean(message);
  }
}

export class Scoreboard {
  /** @type {Row[]} */
  rows = [];
  #page;
  #listener;
  #body;

  /**
   * @param {Controller} page
   * @param {RowListener} listener
   */
  constructor(page, listener) {
    this.#page = page;
    this.#listener = listener;
    this.#body = ref(page.root, "rows");
  }

  /**
   * @param {string[]} names
   * @param {number} baseline
   */
  configure(names, baseline) {
    for (const row of this.rows.splice(names.length)) row.remove();
    names.forEach((name, index) => {
      if (!this.rows[index]) {
        this.rows[index] = new Row(this.#page, index, this.#listener);
        this.#body.append(this.rows[index].node);
      }
      this.rows[index].configure(name, index === baseline, names.length > 2);
    });
  }
}
