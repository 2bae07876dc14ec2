// The Explore page: ties the input, the picker and the views to one live split.

import { element, ref, tabs } from "../shared/dom.js";
import { copy, exported, setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import { Inspector } from "./inspector.js";
import { makeLink, specialSettings, takeExploreLink } from "../shared/link.js";
import { Live } from "../shared/live.js";
import { mounting, sizeFailure, specialSwitches } from "../shared/page.js";
import { Pane } from "../shared/pane.js";
import { Picker } from "../shared/picker.js";
import { keepingReplaced, NOTHING_REPLACED, restoreOffer } from "../shared/replaced.js";
import { Status } from "../shared/status.js";
import { Summary } from "./summary.js";
import { replaceStoredText, TextInput } from "../shared/text-input.js";
import { isShort } from "../shared/text-size.js";
import { Why } from "./why.js";

/** @import {LinkParts} from "../shared/link.js" */
/** @import {Page} from "../shared/page.js" */
/** @import {ExploreConfig, Failure, Progress, Source, SplitAnswer, ViewName, WindowAnswer} from "../shared/protocol" */
/** @import {State} from "../shared/store.js" */

const LONG_PROMPT_TOKENS = 2000;

export const mount = mounting((/** @type {Page<ExploreConfig>} */ page) => new Explore(page));

class Explore {
  #root;
  #config;
  #store;
  #notices;
  #live;
  #panes;
  #inspector;
  #summary;
  #status;
  #why;
  #picker;
  #input;
  #idsArea;
  #showView;
  #showMode;
  #showLens;
  #showSwitches;
  #offerRestore;
  #followsCaret = true;
  /** Typing must not set off a failed download again and again. */
  #tokenizerFailed = false;
  /** @type {((answer: WindowAnswer) => void)[]} */
  #drawers = [];

  /** @param {Page<ExploreConfig>} page */
  constructor(page) {
    const { root, config, store, notices, signal } = page;
    this.#root = root;
    this.#config = config;
    this.#store = store;
    this.#notices = notices;
    const listener = {
      question: () => this.#question(),
      onAnswer: (/** @type {SplitAnswer} */ answer) => this.#showAnswer(answer),
      onFailure: (/** @type {Failure} */ failure) => this.#showFailure(failure),
      onProgress: (/** @type {Progress} */ progress) =>
        this.#status.showProgress(store.state.tokenizer, progress),
    };
    const live = (this.#live = new Live(config.base, listener, signal));
    this.#panes = ["mainPane", "secondPane"].map((name) => new Pane(ref(root, name), live, signal));
    this.#inspector = new Inspector(ref(root, "inspector"), this.#panes, live, (token, asksWhy) =>
      this.#chooseToken(token, asksWhy),
    );
    this.#why = new Why(
      ref(root, "why"),
      live,
      this.#panes[0],
      signal,
      (token) => this.#chooseToken(token, true),
      () => (store.state.mode === "text" ? store.state.text : ""),
    );
    this.#summary = new Summary(root, () => this.#change({ parseSpecial: true }));
    this.#status = new Status(root, () => this.#summary.dim());
    const choose = (/** @type {string} */ tokenizer) => this.#change({ tokenizer });
    this.#picker = new Picker(ref(root, "picker"), config, store, choose, signal);
    this.#input = new TextInput(ref(root, "input"), config, store, notices, () => this.#onText());
    this.#input.offerExamples(ref(root, "examples"), config.examples);
    this.#idsArea = ref(root, "ids", HTMLTextAreaElement);
    this.#showView = tabs(ref(root, "views"), (view) =>
      this.#look({ view: /** @type {ViewName} */ (view) }),
    );
    this.#showMode = tabs(ref(root, "modes"), (mode) =>
      this.#setMode(mode === "ids" ? "ids" : "text"),
    );
    this.#showLens = tabs(ref(root, "lenses"), (lens) =>
      this.#setLens(/** @type {State["lens"]} */ (lens)),
    );
    this.#showSwitches = specialSwitches(page, (changes) => this.#change(changes));
    this.#bindControls();
    const download = () => ({
      source: { ...this.#source(), reveal: store.state.whitespace },
      name: `tokens-${store.state.tokenizer}`,
    });
    setUpDownloads(root, config, download, notices, signal);
    setUpSharing(root, config, () => this.#linkParts(), signal);

    this.#offerRestore = restoreOffer(notices, ["pasted"], (changes) => {
      const { replaced, pasted } = /** @type {typeof changes & {pasted?: Partial<State>}} */ (
        changes
      );
      this.#change({ replacedIds: replaced, ...(pasted && { ...pasted, mode: "ids" }) });
    });
    this.#followLink();
  }

  /** Ids mean something only together with their tokenizer. */
  get #pastedIds() {
    const { ids, tokenizer, replacedIds } = this.#store.state;
    return { pasted: ids ? { ids, tokenizer } : null, replaced: replacedIds };
  }

  #followLink() {
    const { text, token, ...linked } = takeExploreLink(this.#config.defaultTokenizer);
    if (text !== undefined) this.#input.replace(text);
    const { ids, tokenizer = "" } = linked;
    const brought = ids === undefined ? {} : { pasted: ids ? { ids, tokenizer } : null };
    const none = { pasted: null, replaced: NOTHING_REPLACED };
    const { replaced } = keepingReplaced(brought, this.#pastedIds, none, ["pasted"]);
    this.#change({ ...linked, replacedIds: replaced });
    if (token !== undefined) this.#why.choose(token);
  }

  #bindControls() {
    const root = this.#root;
    const whitespace = ref(root, "whitespace", HTMLInputElement);
    whitespace.onchange = () => this.#look({ whitespace: whitespace.checked });
    this.#idsArea.oninput = () => {
      this.#store.update({ ids: this.#idsArea.value });
      this.#offerRestore(this.#pastedIds);
      this.#ask();
    };
    ref(root, "clearIds").onclick = () => {
      this.#idsArea.focus();
      this.#idsArea.select();
      document.execCommand("delete"); // Unlike setting the value, this can be undone.
    };
    const fetched = (/** @type {string} */ as) => exported(this.#config.base, this.#source(), as);
    ref(root, "useText").onclick = () =>
      this.#notices.attempt(async () => {
        const bytes = await (await fetched("text")).arrayBuffer();
        this.#input.replace(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes));
      });
    const copyIds = ref(root, "copyIds");
    copyIds.onclick = () =>
      this.#notices.attempt(async () => copy(await (await fetched("ids")).text(), copyIds));
  }

  /** @returns {Source} */
  #source() {
    const { state } = this.#store;
    const { tokenizer, addSpecial, parseSpecial, mode } = state;
    const fromIds = mode === "ids";
    return { op: "split", tokenizer, addSpecial, parseSpecial, text: state[mode], fromIds };
  }

  /** @returns {LinkParts} */
  #linkParts() {
    const { state } = this.#store;
    const asksWhy = state.lens !== "tokens";
    const { token } = this.#why;
    return {
      tokenizers: [state.tokenizer],
      settings: {
        view: state.view !== "text" && state.view,
        ...specialSettings(state),
        whitespace: state.whitespace,
        why: asksWhy && state.lens,
        token: asksWhy && token !== undefined && String(token + 1),
      },
      texts: { [state.mode]: state[state.mode] },
    };
  }

  /** @returns {(Source & {caret: number, windows: object[]}) | null} */
  #question() {
    if (this.#refuseIfTooLarge()) return null;
    const prepared = this.#panes.map((pane) => pane.prepare(this.#followsCaret ? {} : pane.place));
    this.#drawers = prepared.map(({ draw }) => draw);
    return { ...this.#source(), caret: this.#input.caret, windows: prepared.map((p) => p.request) };
  }

  #onText() {
    this.#followsCaret = true;
    this.#why.choose(undefined);
    if (this.#store.state.mode === "text") this.#ask();
    else this.#change({ mode: "text" });
  }

  /** Change what is split. @param {Partial<State>} changes */
  #change(changes) {
    this.#store.update(changes);
    this.#followsCaret = false;
    this.#tokenizerFailed = false;
    this.#showState();
    this.#ask(true);
  }

  /** Change how it is drawn, staying at the same token. @param {Partial<State>} changes */
  #look(changes) {
    const token = this.#inspector.anchor;
    this.#store.update(changes);
    this.#showState();
    if (this.#status.isWaiting) this.#ask();
    else for (const pane of this.#panes) pane.load({ token });
  }

  /** @param {"text" | "ids"} mode */
  #setMode(mode) {
    this.#notices.hide("problem");
    this.#why.choose(undefined);
    this.#change({ mode });
    ref(this.#root, mode).focus();
  }

  /** @param {State["lens"]} lens */
  #setLens(lens) {
    this.#store.update({ lens });
    this.#inspector.reset(this.#inspector.count);
    this.#showState();
    this.#why.refresh();
  }

  /**
   * @param {number} token
   * @param {boolean} asksWhy
   */
  #chooseToken(token, asksWhy) {
    this.#why.choose(token);
    if (asksWhy) this.#setLens("word");
    else this.#why.refresh();
  }

  #showState() {
    const { state } = this.#store;
    const root = this.#root;
    Object.assign(root.dataset, { mode: state.mode, view: state.view, lens: state.lens });
    if (this.#idsArea.value !== state.ids) this.#idsArea.value = state.ids;
    this.#offerRestore(this.#pastedIds);
    this.#showMode(state.mode);
    this.#showView(state.view);
    this.#showLens(state.lens);
    this.#why.lens = state.lens === "tokens" ? null : state.lens;
    this.#picker.show(state.tokenizer);
    this.#showSwitches(state.mode === "ids");
    ref(root, "whitespace", HTMLInputElement).checked = state.whitespace;
    // The second pane has the ids under the text, and the text under every other view.
    const second = state.view === "text" ? "ids" : "text";
    ref(root, "secondTitle").textContent =
      second === "ids" ? "What the model receives" : "Your text";
    this.#panes[0].configure(this.#lookOf(state.view));
    this.#panes[1].configure(this.#lookOf(second));
  }

  /** @param {ViewName} view */
  #lookOf(view) {
    return {
      view,
      className: view === "text" || view === "table" ? `tv-${view}` : `tv-chips tv-${view}`,
      headHtml: view === "table" ? this.#config.tableHeadHtml : undefined,
      reveal: this.#store.state.whitespace,
    };
  }

  #ask(urgent = false) {
    if (this.#tokenizerFailed || this.#refuseIfTooLarge()) return;
    this.#live.ask(urgent);
    this.#status.wait();
    this.#inspector.reset();
  }

  #refuseIfTooLarge() {
    const failure = sizeFailure(this.#source().text, this.#config.limits.textBytes);
    if (!failure) return false;
    this.#live.forget();
    this.#showFailure(failure);
    return true;
  }

  /** @param {SplitAnswer} answer */
  #showAnswer(answer) {
    const { counts } = answer;
    const fromIds = this.#store.state.mode === "ids";
    this.#tokenizerFailed = false;
    this.#adopt(answer.tokenizer);
    this.#status.settle();
    this.#summary.show(answer, fromIds);
    this.#offerRemedies(!fromIds && counts.tokens >= LONG_PROMPT_TOKENS);
    if (!counts.tokens && !counts.bytes)
      this.#status.show("No tokens yet", fromIds ? "Paste some ids." : "Type, or try an example.");
    this.#root.classList.toggle("tv-roomy", isShort(this.#source().text));
    this.#inspector.reset(counts.tokens);
    const digits = String(Math.max(counts.bytes, counts.tokens)).length;
    this.#root.style.setProperty("--tv-digits", String(Math.max(digits, 3)));
    answer.windows.forEach((window, index) => this.#drawers[index](window));
    // A stream begins at the beginning, wherever the caret is.
    const follows = ["word", "pipeline"].includes(this.#why.lens ?? "");
    const wasTyped = this.#followsCaret && this.#input.caret > 0 && follows;
    this.#why.follow(counts.tokens, wasTyped ? answer.caretToken : null);
  }

  /** @param {boolean} isLong */
  #offerRemedies(isLong) {
    if (!isLong) return this.#notices.hide("long");
    const link = (/** @type {string} */ href, /** @type {string} */ label) =>
      element("a", { href, class: "tv-link" }, label);
    const { state } = this.#store;
    const settings = { versions: true, ...specialSettings(state) };
    const { href } = makeLink({ tokenizers: [state.tokenizer], settings, texts: {} }, Infinity);
    const shorten = link(`./compare${new URL(href).search}`, "Shorten it");
    const cut = link("./chunks", "cut it into chunks");
    cut.onclick = () =>
      replaceStoredText(this.#store, this.#config, "document", this.#store.state.text);
    this.#notices.show("long", "info", "Too long? ", shorten, ", or ", cut, ".");
  }

  /** A model's name gives way to its tokenizer's. @param {SplitAnswer["tokenizer"]} info */
  #adopt(info) {
    this.#picker.remember(info);
    if (info.key === this.#store.state.tokenizer) return;
    this.#store.update({ tokenizer: info.key });
    this.#picker.show(info.key);
  }

  /** @param {Failure} failure */
  #showFailure(failure) {
    this.#tokenizerFailed = failure.tokenizerFailed ?? false;
    if (failure.tokenizer) this.#adopt(failure.tokenizer);
    this.#inspector.reset();
    for (const pane of this.#panes) pane.clear();
    this.#summary.withdraw();
    this.#why.follow(0, null);
    this.#status.showFailure(
      failure,
      () => this.#picker.open(),
      () => this.#change({}),
    );
  }
}
