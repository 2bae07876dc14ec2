// Compare's first mode: one text under several tokenizers.

import { button, ref, setHtml, setText } from "../shared/dom.js";
import { catalogueKey } from "../shared/picker.js";
import { Scoreboard } from "./scoreboard.js";
import { Spotlight, stretchAt } from "./spotlight.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Options} from "../shared/protocol" */
/** @import {RowsAnswer} from "./answers" */
/** @import {Compare} from "./page.js" */

const POLL_MS = 200;
// Timing the tokenizers would slow the typing, so it waits for a pause.
const SPEED_REST_MS = 500;

export class TokenizersMode {
  #page;
  #compare;
  #scoreboard;
  #spotlight;
  #adder;
  #presets;
  #timer = 0;

  /**
   * @param {Controller} page
   * @param {Compare} compare
   */
  constructor(page, compare) {
    const { root, config, signal } = (this.#page = page);
    this.#compare = compare;
    this.#scoreboard = new Scoreboard(page, {
      onChoose: (index, name) => this.#replace(index, name),
      onRemove: (index) => {
        const [names, at] = [this.#names, this.#baseline];
        const baseline = index === at ? null : names[at];
        page.change({ tokenizer: names.toSpliced(index, 1), baseline });
        if (document.activeElement === document.body || this.#names.length === 2)
          ref(root, "adder").querySelector("button")?.focus();
      },
      onBaseline: (index) => page.change({ baseline: this.#names[index] }),
    });
    this.#spotlight = new Spotlight(compare.pane.scroller, ref(root, "readout"));
    this.#adder = page.picker("adder", (name) => this.#add(name), { label: "Add a tokenizer" });
    this.#presets = /** @type {any[]} */ (config.presets).map(
      ({ title, tip, tokenizers, text }) => {
        const choose = () => {
          if (compare.editor.isStock) compare.editor.replace(text);
          page.change({ ...this.#withRows(tokenizers, 0), view: "pieces" }, { retry: true });
          page.notices.show("source", "info", tip);
        };
        return { tokenizers, node: button(title, choose) };
      },
    );
    ref(root, "presets").append(...this.#presets.map(({ node }) => node));
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** @returns {string[]} */
  get #names() {
    return this.#page.options.tokenizer;
  }

  get #baseline() {
    const { tokenizer, baseline } = this.#page.options;
    return Math.max(0, tokenizer.indexOf(baseline));
  }

  /** The options for other rows. The baseline stays in its place. @param {string[]} names */
  #withRows(names, baseline = this.#baseline) {
    return { tokenizer: names, baseline: baseline ? names[baseline] : null };
  }

  /**
   * A tokenizer that another row has changes places with this one.
   * @param {number} index
   * @param {string} name
   */
  #replace(index, name) {
    const names = this.#names;
    const changed = names.map((each) => (each === name ? names[index] : each)).with(index, name);
    this.#page.change(this.#withRows(changed), { retry: true });
  }

  /** @param {string} name */
  #add(name) {
    if (!this.#names.includes(name)) return this.#withRows([...this.#names, name]);
    this.#page.notices.show("source", "info", "That tokenizer has a row already.");
    return {};
  }

  /** @param {Options} linked */
  fromLink({ tokenizer, baseline, view }) {
    const { catalogue, options, mostRows } = this.#page.config;
    const keyOf = (/** @type {string} */ name) => catalogueKey(catalogue, name);
    /** @type {string[]} */
    const names = [...tokenizer];
    // One tokenizer, as in a link to Explore, is compared with the usual ones.
    const isOther = (/** @type {string} */ name) => name !== keyOf(names[0]);
    if (names.length === 1) names.push(...options.tokenizer.default.filter(isOther));
    const tooMany = `The link names more tokenizers than the ${mostRows} that fit.`;
    if (names.splice(mostRows).length) this.#page.notices.show("source", "warning", tooMany);
    const at = baseline ? names.map(keyOf).indexOf(keyOf(baseline)) : 0;
    return { ...this.#withRows(names, Math.max(0, at)), view };
  }

  /** @param {Options} options */
  toLink({ tokenizer, view }) {
    return { ...this.#withRows(tokenizer), view: view === "pieces" ? null : view };
  }

  /** @param {Options} options */
  showOptions({ tokenizer: names, view }) {
    const { root, config } = this.#page;
    this.#scoreboard.configure(names, this.#baseline);
    this.#adder.disable(names.length >= config.mostRows, `At most ${config.mostRows} rows`);
    for (const { tokenizers, node } of this.#presets)
      node.ariaPressed = String(tokenizers.join() === names.join());
    root.classList.toggle("tv-many", names.length > 5);
    this.#compare.pane.configure({ view, className: "tv-aligned", find: stretchAt });
  }

  question() {
    clearTimeout(this.#timer);
    return { caret: this.#compare.editor.caret };
  }

  /** @param {RowsAnswer} reply */
  draw({ rows, finding, caveat, keyHtml }) {
    const { root, status } = this.#page;
    const { editor, pane } = this.#compare;
    const isPartial = rows.some(({ progress }) => progress);
    status.settle(isPartial);
    this.#adopt(rows);
    rows.forEach((row, index) => this.#scoreboard.rows[index].show(row));
    setText(ref(root, "finding"), finding);
    setText(ref(root, "caveat"), caveat);
    setHtml(ref(root, "key"), keyHtml);
    const drawn = rows.filter(({ isAligned }) => isAligned);
    this.#spotlight.titles = drawn.map(({ tokenizer }) => tokenizer?.title ?? "");
    this.#spotlight.light(null);
    pane.scroller.style.setProperty("--rows", String(drawn.length + 1));
    if (!editor.text) status.show("No tokens yet", "Type, or try an example.");
    else if (!drawn.length && !isPartial && rows.some(({ figures }) => figures.length))
      status.show("Only counts can be compared", "Add another tokenizer to see where it cuts.");
    else if (!drawn.length)
      status.show(isPartial ? "Loading the tokenizers…" : "No row has a result");
    this.#timer = isPartial
      ? setTimeout(() => this.#page.poll(), POLL_MS)
      : setTimeout(() => this.#showSpeeds(), SPEED_REST_MS);
  }

  /** A model's name gives way to its tokenizer's. @param {RowsAnswer["rows"]} rows */
  #adopt(rows) {
    for (const { tokenizer } of rows) if (tokenizer) this.#adder.remember(tokenizer);
    const keys = rows.map(({ name, tokenizer }) => tokenizer?.key ?? name);
    if (keys.join() !== this.#names.join()) this.#page.keep(this.#withRows(keys));
    this.#scoreboard.configure(keys, this.#baseline);
  }

  async #showSpeeds() {
    const answer = await this.#page.lookUp("speed", {});
    if (answer)
      this.#scoreboard.rows.forEach((row, index) => row.showSpeed(answer.speeds?.[index] ?? "–"));
  }

  dim() {
    for (const row of this.#scoreboard.rows) row.dim();
    setText(ref(this.#page.root, "finding"), "Counting…");
  }

  withdraw() {
    for (const row of this.#scoreboard.rows) row.withdraw("–");
    setText(ref(this.#page.root, "finding"), "Tokens under each tokenizer");
    setText(ref(this.#page.root, "caveat"), "");
  }
}
