// The Explore page: ties the input, the picker and the views to one live split.

import { button, messageOf, ref, tabs } from "./dom.js";
import { exported, setUpExports, setUpSharing } from "./hand-over.js";
import { Inspector } from "./inspector.js";
import { takeLink } from "./link.js";
import { Live } from "./live.js";
import { Notices } from "./notices.js";
import { Pane } from "./pane.js";
import { Picker } from "./picker.js";
import { overLimit } from "./server.js";
import { openStore } from "./store.js";
import { Summary } from "./summary.js";
import { TextInput } from "./text-input.js";
import { exceedsBytes, isShort } from "./text-size.js";

/** @import {ExploreConfig, Failure, Source, SplitAnswer, ViewName, WindowAnswer} from "./protocol" */
/** @import {State, Store} from "./store.js" */

const SPECIAL_SWITCHES = /** @type {const} */ (["addSpecial", "parseSpecial"]);

/**
 * @param {HTMLElement} root
 * @param {ExploreConfig} config
 * @param {AbortSignal} signal
 */
export async function mount(root, config, signal) {
  const notices = new Notices(ref(root, "inputNotices"));
  const store = await openStore(config.opening, config.defaultTokenizer, signal, () =>
    notices.show(
      "storage",
      "warning",
      "The browser will not store this text, so a reload loses it.",
    ),
  );
  if (!signal.aborted) new Explore(root, config, store, notices, signal);
}

class Explore {
  #root;
  #config;
  #store;
  #notices;
  #live;
  #panes;
  #inspector;
  #summary;
  #picker;
  #input;
  #idsArea;
  #showView;
  #showMode;
  #followsCaret = true;
  /** Typing must not set off a failed download again and again. */
  #tokenizerFailed = false;
  /** @type {((answer: WindowAnswer) => void)[]} */
  #drawers = [];

  /**
   * @param {HTMLElement} root
   * @param {ExploreConfig} config
   * @param {Store} store
   * @param {Notices} notices
   * @param {AbortSignal} signal
   */
  constructor(root, config, store, notices, signal) {
    this.#root = root;
    this.#config = config;
    this.#store = store;
    this.#notices = notices;
    const listener = {
      question: () => this.#question(),
      onAnswer: (/** @type {SplitAnswer} */ answer) => this.#showAnswer(answer),
      onFailure: (/** @type {Failure} */ failure) => this.#showFailure(failure),
      onProgress: (/** @type {import("./protocol").Progress} */ progress) =>
        this.#summary.showProgress(store.state.tokenizer, progress),
    };
    const live = (this.#live = new Live(config.base, listener, signal));
    this.#panes = ["mainPane", "secondPane"].map(
      (name) => new Pane(ref(root, name), live, config.tableHeadHtml, signal),
    );
    this.#inspector = new Inspector(ref(root, "inspector"), this.#panes, live);
    this.#summary = new Summary(root, () => this.#change({ parseSpecial: true }));
    const choose = (/** @type {string} */ tokenizer) => this.#change({ tokenizer });
    this.#picker = new Picker(ref(root, "picker"), config, store, choose, signal);
    this.#input = new TextInput(root, config, store, notices, () => this.#onText());
    this.#idsArea = ref(root, "ids", HTMLTextAreaElement);
    this.#showView = tabs(ref(root, "views"), (view) =>
      this.#look({ view: /** @type {ViewName} */ (view) }),
    );
    this.#showMode = tabs(ref(root, "modes"), (mode) =>
      this.#setMode(mode === "ids" ? "ids" : "text"),
    );
    this.#bindControls();
    setUpExports(root, config, store, () => this.#source(), notices, signal);
    setUpSharing(root, config, store, signal);

    const { text, ...linked } = takeLink(config.defaultTokenizer);
    if (text !== undefined) this.#input.replace(text);
    this.#change(linked);
    this.#idsArea.value = store.state.ids;
  }

  #bindControls() {
    const root = this.#root;
    for (const name of SPECIAL_SWITCHES) {
      const box = ref(root, name, HTMLInputElement);
      box.onchange = () => this.#change({ [name]: box.checked });
    }
    const whitespace = ref(root, "whitespace", HTMLInputElement);
    whitespace.onchange = () => this.#look({ whitespace: whitespace.checked });
    this.#idsArea.oninput = () => {
      this.#store.update({ ids: this.#idsArea.value });
      this.#ask();
    };
    ref(root, "clear").onclick = () => {
      const { mode } = this.#store.state;
      const area = ref(root, mode, HTMLTextAreaElement);
      area.focus();
      if (mode === "text") return this.#input.replace("");
      area.select();
      document.execCommand("delete"); // Unlike setting the value, this can be undone.
    };
    ref(root, "useText").onclick = () =>
      exported(this.#config.base, this.#source(), "text")
        .then((response) => response.arrayBuffer())
        .then((bytes) =>
          this.#input.replace(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes)),
        )
        .catch((error) => this.#notices.show("problem", "error", messageOf(error)));
    // Streamlit's one-key shortcuts, such as R to rerun, have no business here.
    for (const type of ["keydown", "keyup", "keypress"]) {
      root.addEventListener(type, (event) => event.stopPropagation());
    }
  }

  /** @returns {Source} */
  #source() {
    const { state } = this.#store;
    const { tokenizer, addSpecial, parseSpecial, mode } = state;
    return { tokenizer, addSpecial, parseSpecial, text: state[mode], fromIds: mode === "ids" };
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
    if (this.#summary.isWaiting) this.#ask();
    else for (const pane of this.#panes) pane.load({ token });
  }

  /** @param {"text" | "ids"} mode */
  #setMode(mode) {
    this.#notices.hide("problem");
    this.#change({ mode });
    ref(this.#root, mode).focus();
  }

  #showState() {
    const { state } = this.#store;
    const root = this.#root;
    Object.assign(root.dataset, { mode: state.mode, view: state.view });
    this.#showMode(state.mode);
    this.#showView(state.view);
    this.#picker.show(state.tokenizer);
    for (const name of SPECIAL_SWITCHES) {
      Object.assign(ref(root, name), { checked: state[name], disabled: state.mode === "ids" });
    }
    ref(root, "whitespace", HTMLInputElement).checked = state.whitespace;
    // The second pane has the ids under the text, and the text under every other view.
    const second = state.view === "text" ? "ids" : "text";
    ref(root, "secondTitle").textContent =
      second === "ids" ? "What the model receives" : "Your text";
    this.#panes[0].configure(state.view, state.whitespace);
    this.#panes[1].configure(second, state.whitespace);
  }

  #ask(urgent = false) {
    if (this.#tokenizerFailed || this.#refuseIfTooLarge()) return;
    this.#live.ask(urgent);
    this.#summary.wait();
    this.#inspector.reset();
  }

  #refuseIfTooLarge() {
    const limit = this.#config.limits.textBytes;
    if (!exceedsBytes(this.#source().text, limit)) return false;
    this.#live.forget();
    this.#showFailure({ error: `${overLimit("The text", limit)} Use a smaller one.` });
    return true;
  }

  /** @param {SplitAnswer} answer */
  #showAnswer(answer) {
    this.#tokenizerFailed = false;
    this.#adopt(answer.tokenizer);
    this.#summary.show(answer, this.#store.state.mode === "ids");
    this.#root.classList.toggle("tv-roomy", isShort(this.#source().text));
    this.#inspector.reset(answer.counts.tokens);
    const digits = String(Math.max(answer.counts.bytes, answer.counts.tokens)).length;
    this.#root.style.setProperty("--tv-digits", String(Math.max(digits, 3)));
    answer.windows.forEach((window, index) => this.#drawers[index](window));
  }

  /** A model's name gives way to its tokenizer's. @param {SplitAnswer["tokenizer"]} info */
  #adopt(info) {
    this.#picker.remember(info);
    if (info.key === this.#store.state.tokenizer) return;
    this.#store.update({ tokenizer: info.key });
    this.#picker.show(info.key);
  }

  /** @param {Failure} failure */
  #showFailure({ error, tokenizerFailed = false, tokenizer }) {
    this.#tokenizerFailed = tokenizerFailed;
    if (tokenizer) this.#adopt(tokenizer);
    this.#inspector.reset();
    for (const pane of this.#panes) pane.clear();
    if (!tokenizerFailed) return this.#summary.showFailure("No count for now", error);
    this.#summary.showFailure(
      "This tokenizer is not available",
      error,
      button("Choose another", () => this.#picker.open(), "tv-button"),
      button("Try again", () => this.#change({}), "tv-button"),
    );
  }
}
