// The Explore page: a text or pasted ids, their tokens in two linked panes, and the explanations.

import { mounting } from "../shared/controller.js";
import { element, ref, tabs } from "../shared/dom.js";
import { Pane } from "../shared/pane.js";
import { copy } from "../shared/sharing.js";
import { replaceStoredText } from "../shared/text-input.js";
import { isShort } from "../shared/text-size.js";
import { Inspector } from "./inspector.js";
import { Summary } from "./summary.js";
import { Why } from "./why.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Options} from "../shared/protocol" */
/** @import {View} from "../shared/view" */
/** @import {SplitAnswer} from "./answers" */

const LONG_PROMPT_TOKENS = 2000;

/** @implements {View} */
class Explore {
  /** Ids mean something only together with their tokenizer. */
  restoredWith = ["tokenizer"];
  #page;
  #panes;
  #inspector;
  #summary;
  #why;
  #editor;
  #showView;
  #showMode;
  #showWhy;
  #followsCaret = true;
  #hasIds = true;

  /** @param {Controller} page */
  constructor(page) {
    const { root, config } = (this.#page = page);
    const choose = this.#chooseToken.bind(this);
    this.#panes = ["mainPane", "secondPane"].map((name) => new Pane(ref(root, name), page));
    this.#inspector = new Inspector(page, this.#panes, choose);
    this.#why = new Why(page, this.#panes[0], (token) => choose(token, true));
    this.#summary = new Summary(root, () => page.change({ parse_special: true }));
    page.picker("picker", "tokenizer");
    this.#editor = page.editor("input", "text", { onEdit: () => this.#onText() });
    this.#editor.offerExamples(ref(root, "examples"), config.examples);
    this.#showMode = tabs(ref(root, "modes"), (mode) => {
      page.notices.hide("problem");
      this.#why.choose(undefined);
      page.change({ mode });
      ref(root, mode).focus();
    });
    // These three change only how the split is shown, so they ask for no new one.
    this.#showView = tabs(ref(root, "views"), (view) => this.#redraw({ view }));
    this.#showWhy = tabs(ref(root, "lenses"), (why) => this.#openWhy(why || null));
    const whitespace = ref(root, "whitespace", HTMLInputElement);
    whitespace.onchange = () => this.#redraw({ whitespace: whitespace.checked });
    this.#bindIdControls();
  }

  #bindIdControls() {
    const page = this.#page;
    const { root, notices } = page;
    const area = ref(root, "ids", HTMLTextAreaElement);
    area.oninput = () => page.change({ ids: area.value || null }, {}, false);
    ref(root, "clearIds").onclick = () => {
      area.focus();
      area.select();
      document.execCommand("delete"); // Unlike setting the value, this can be undone.
    };
    ref(root, "useText").onclick = () =>
      notices.attempt(async () => {
        const bytes = await (await page.exported("text")).arrayBuffer();
        this.#editor.replace(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes));
      });
    const copyIds = ref(root, "copyIds");
    copyIds.onclick = () =>
      notices.attempt(async () => copy(await (await page.exported("ids")).text(), copyIds));
  }

  #onText() {
    this.#followsCaret = true;
    this.#why.choose(undefined);
    if (this.#page.options.mode === "text") this.#page.ask({}, false);
    else this.#page.change({ mode: "text" });
  }

  /** Change how the tokens are drawn, and stay at the same token. @param {Options} changes */
  #redraw(changes) {
    const token = this.#inspector.anchor;
    this.#page.set(changes);
    if (this.#page.status.isWaiting) this.#page.ask({}, false);
    else for (const pane of this.#panes) pane.load({ token });
  }

  /** @param {string | null} why */
  #openWhy(why) {
    this.#inspector.reset(this.#inspector.count);
    this.#page.set({ why });
    this.#why.refresh();
  }

  /**
   * @param {number} token
   * @param {boolean} asksWhy
   */
  #chooseToken(token, asksWhy) {
    this.#why.choose(token);
    if (asksWhy) this.#openWhy("word");
    else this.#why.refresh();
  }

  /** Ids that a link brings, or that are restored, are shown. @type {View["adjust"]} */
  adjust = (changes) => ("ids" in changes ? { ...changes, mode: "ids" } : changes);

  /** @type {View["fromLink"]} */
  fromLink = (linked, query) => ({ ...linked, mode: query.has("ids") ? "ids" : "text" });

  /** @type {View["toLink"]} */
  toLink = (options) => {
    const { mode, view, why, ids } = options;
    const { token } = this.#why;
    const shown = {
      ...(mode === "ids" ? { text: null, ids: ids ?? "" } : { ids: null }),
      view: view === "text" ? null : view,
      token: why && token !== undefined ? token + 1 : null,
    };
    return { options: { ...options, ...shown } };
  };

  /** @type {View["toServer"]} */
  toServer = ({ mode, ids }) => (mode === "ids" ? { text: "", ids: ids ?? "" } : { ids: null });

  /** @type {View["fileName"]} */
  fileName = ({ tokenizer }) => `tokens-${tokenizer}`;

  /**
   * @param {Options} options
   * @param {Options} changes
   */
  showOptions({ mode, why, ids, whitespace }, changes) {
    const { root } = this.#page;
    this.#followsCaret = false;
    if (changes.token) this.#why.choose(changes.token - 1);
    Object.assign(root.dataset, { mode, lens: why ?? "tokens" });
    const area = ref(root, "ids", HTMLTextAreaElement);
    if (area.value !== (ids ?? "")) area.value = ids ?? "";
    this.#showMode(mode);
    this.#showWhy(why ?? "");
    this.#why.lens = why;
    for (const box of root.querySelectorAll(".tv-switches input"))
      box.toggleAttribute("disabled", mode === "ids");
    ref(root, "whitespace", HTMLInputElement).checked = whitespace;
    this.#configurePanes();
  }

  /** Where a tokenizer has no ids, its pieces take their place. */
  #configurePanes() {
    const { root, config, options } = this.#page;
    const { whitespace } = options;
    const view = options.view === "ids" && !this.#hasIds ? "pieces" : options.view;
    Object.assign(root.dataset, { view, ids: this.#hasIds ? "known" : "none" });
    this.#showView(view);
    // The second pane has the ids under the text, and the text under every other view.
    const under = this.#hasIds
      ? ["ids", "What the model receives"]
      : ["pieces", "One way to reach this count"];
    const [second, title] = view === "text" ? under : ["text", "Your text"];
    ref(root, "secondTitle").textContent = title;
    [view, second].forEach((name, index) =>
      this.#panes[index].configure({
        view: name,
        className: name === "text" || name === "table" ? `tv-${name}` : `tv-chips tv-${name}`,
        headHtml: name === "table" ? config.tableHeadHtml : undefined,
        reveal: whitespace,
      }),
    );
  }

  question() {
    const windows = this.#panes.map((pane) => pane.request(this.#followsCaret));
    return { caret: this.#editor.caret, windows };
  }

  wait() {
    this.#inspector.reset();
  }

  dim() {
    this.#summary.dim();
  }

  /** A model's name gives way to its tokenizer's. @type {View["receive"]} */
  receive = ({ tokenizers }) => {
    const { tokenizer } = this.#page.store.state;
    const key = tokenizers?.[tokenizer]?.key ?? tokenizer;
    if (key !== tokenizer) this.#page.set({ tokenizer: key });
  };

  /** @param {SplitAnswer} reply */
  draw(reply) {
    const { root, status, options } = this.#page;
    const { counts } = reply;
    const fromIds = options.mode === "ids";
    this.#summary.show(reply, fromIds);
    this.#offerRemedies(!fromIds && counts.tokens >= LONG_PROMPT_TOKENS, options);
    if (!counts.tokens && !counts.bytes)
      status.show("No tokens yet", fromIds ? "Paste some ids." : "Type, or try an example.");
    root.classList.toggle("tv-roomy", isShort(options[options.mode] ?? ""));
    this.#inspector.reset(counts.tokens);
    const digits = String(Math.max(counts.bytes, counts.tokens)).length;
    root.style.setProperty("--tv-digits", String(Math.max(digits, 3)));
    if (reply.hasIds === this.#hasIds)
      reply.windows.forEach((window, index) => this.#panes[index].show(window));
    else {
      this.#hasIds = reply.hasIds;
      this.#configurePanes();
      for (const pane of this.#panes) pane.load({ token: reply.caretToken ?? 0 });
    }
    // A stream begins at the beginning, wherever the caret is.
    const follows = ["word", "pipeline"].includes(options.why);
    const wasTyped = this.#followsCaret && this.#editor.caret > 0 && follows;
    this.#why.follow(counts.tokens, wasTyped ? reply.caretToken : null);
  }

  /**
   * @param {boolean} isLong
   * @param {Options} options
   */
  #offerRemedies(isLong, options) {
    const { notices, store, config } = this.#page;
    if (!isLong) return notices.hide("long");
    const query = new URLSearchParams({ tokenizer: options.tokenizer, versions: "1" });
    for (const name of ["add_special", "parse_special"]) if (options[name]) query.set(name, "1");
    const shorten = element("a", { href: `./compare?${query}`, class: "tv-link" }, "Shorten it");
    const cut = element("a", { href: "./chunks", class: "tv-link" }, "cut it into chunks");
    cut.onclick = () => replaceStoredText(store, config, "document", store.state.text);
    notices.show("long", "info", "Too long? ", shorten, ", or ", cut, ".");
  }

  withdraw() {
    this.#inspector.reset();
    for (const pane of this.#panes) pane.clear();
    this.#summary.withdraw();
    this.#why.follow(0, null);
  }
}

export const mount = mounting(Explore, { mode: "text" });
