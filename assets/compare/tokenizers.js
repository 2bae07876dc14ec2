// Compare's first mode: one text under several tokenizers.

import { button, ref, setHtml, setText, tabs } from "../shared/dom.js";
import { specialSettings } from "../shared/link.js";
import { Picker } from "../shared/picker.js";
import { Scoreboard } from "./scoreboard.js";
import { Spotlight, stretchAt } from "./spotlight.js";

/** @import {Host, Mode} from "./page.js" */
/** @import {Page} from "../shared/page.js" */
/** @import {AlignedName, CompareAnswer, CompareConfig} from "../shared/protocol" */

const POLL_MS = 200;
// Timing the tokenizers would slow the typing, so it waits for a pause.
const SPEED_REST_MS = 500;

/** @implements {Mode} */
export class TokenizersMode {
  downloadName = "comparison";
  #page;
  #host;
  #scoreboard;
  #spotlight;
  #adder;
  #showView;
  #presets;
  #timer = 0;
  /** @type {string[]} */
  #retry = [];

  /**
   * @param {Page<CompareConfig>} page
   * @param {Host} host
   */
  constructor(page, host) {
    const { root, config, store, signal } = page;
    this.#page = page;
    this.#host = host;
    this.#scoreboard = new Scoreboard(page, {
      onChoose: (index, name) => this.#replace(index, name),
      onRemove: (index) => {
        const baseline = this.#baseline;
        const moved = index === baseline ? 0 : baseline - Number(index < baseline);
        host.change({ compared: this.#names.toSpliced(index, 1), baseline: moved });
        if (document.activeElement === document.body || this.#names.length === 2)
          ref(root, "adder").querySelector("button")?.focus();
      },
      onBaseline: (baseline) => host.change({ baseline }),
      onRetry: (index) => this.#replace(index, this.#names[index]),
    });
    this.#spotlight = new Spotlight(host.pane.scroller, ref(root, "readout"));
    const add = (/** @type {string} */ name) => this.#add(name);
    this.#adder = new Picker(ref(root, "adder"), config, store, add, signal, "Add a tokenizer");
    this.#showView = tabs(ref(root, "views"), (view) =>
      host.change({ comparedView: /** @type {AlignedName} */ (view) }),
    );
    this.#presets = config.presets.map(({ title, tip, tokenizers, text }) => {
      const choose = () => {
        if (host.input.isStock) host.input.replace(text);
        host.change({ compared: tokenizers, baseline: 0, comparedView: "pieces" });
        page.notices.show("source", "info", tip);
      };
      return { tokenizers, node: button(title, choose) };
    });
    ref(root, "presets").append(...this.#presets.map(({ node }) => node));
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  get #names() {
    const { store, config } = this.#page;
    return store.state.compared.length ? store.state.compared : config.defaultRows;
  }

  get #baseline() {
    const { baseline } = this.#page.store.state;
    return baseline < this.#names.length ? baseline : 0;
  }

  /**
   * A tokenizer that another row has changes places with this one.
   * @param {number} index
   * @param {string} name
   */
  #replace(index, name) {
    const names = this.#names;
    this.#retry.push(name);
    const compared = names.map((each) => (each === name ? names[index] : each)).with(index, name);
    this.#host.change({ compared });
  }

  /** @param {string} name */
  #add(name) {
    if (!this.#names.includes(name)) return this.#host.change({ compared: [...this.#names, name] });
    this.#page.notices.show("source", "info", "That tokenizer has a row already.");
  }

  showState() {
    const { root, store, config } = this.#page;
    const names = this.#names;
    const view = store.state.comparedView;
    this.#scoreboard.configure(names, this.#baseline);
    this.#adder.disable(
      names.length >= config.limits.compared,
      `At most ${config.limits.compared} rows`,
    );
    this.#showView(view);
    for (const { tokenizers, node } of this.#presets)
      node.ariaPressed = String(tokenizers.join() === names.join());
    root.classList.toggle("tv-many", names.length > 5);
    this.#host.pane.configure({ view, className: "tv-aligned", find: stretchAt });
  }

  source() {
    const { comparedView: view } = this.#page.store.state;
    return { op: "compare", tokenizers: this.#names, baseline: this.#baseline, view };
  }

  question() {
    clearTimeout(this.#timer);
    return { caret: this.#host.input.caret, retry: this.#retry.splice(0) };
  }

  linkParts() {
    const { state } = this.#page.store;
    const settings = {
      baseline: this.#baseline > 0 && this.#names[this.#baseline],
      view: state.comparedView !== "pieces" && state.comparedView,
      ...specialSettings(state),
    };
    return { tokenizers: this.#names, settings, texts: { text: state.text } };
  }

  /** @param {CompareAnswer} answer */
  show({ rows, finding, caveat, keyHtml }) {
    const { root, store } = this.#page;
    const { status, pane } = this.#host;
    const isPartial = rows.some(({ progress }) => progress);
    status.settle(isPartial);
    this.#adopt(rows);
    rows.forEach((row, index) => this.#scoreboard.rows[index].show(row));
    setText(ref(root, "finding"), finding);
    setText(ref(root, "caveat"), caveat);
    setHtml(ref(root, "key"), keyHtml);
    const drawn = rows.filter(({ figures }) => figures.length);
    this.#spotlight.titles = drawn.map(({ tokenizer }) => tokenizer?.title ?? "");
    this.#spotlight.light(null);
    pane.scroller.style.setProperty("--rows", String(drawn.length + 1));
    if (!store.state.text) status.show("No tokens yet", "Type, or try an example.");
    else if (!drawn.length)
      status.show(isPartial ? "Loading the tokenizers…" : "No row has a result");
    this.#timer = isPartial
      ? setTimeout(() => this.#host.poll(), POLL_MS)
      : setTimeout(() => this.#showSpeeds(), SPEED_REST_MS);
  }

  /** A model's name gives way to its tokenizer's. @param {CompareAnswer["rows"]} rows */
  #adopt(rows) {
    for (const { tokenizer } of rows) if (tokenizer) this.#adder.remember(tokenizer);
    const keys = rows.map(({ name, tokenizer }) => tokenizer?.key ?? name);
    if (keys.join() !== this.#names.join()) this.#page.store.update({ compared: keys });
    this.#scoreboard.configure(keys, this.#baseline);
  }

  async #showSpeeds() {
    const answer = await this.#host.live.lookUp({ op: "speed" });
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
