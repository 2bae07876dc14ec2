// The Compare page: one editor, one live question and one pane, which its two modes take turns at.

import { TokenizersMode } from "./tokenizers.js";
import { VersionsMode } from "./versions.js";
import { ref, tabs } from "../shared/dom.js";
import { setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import { takeCompareLink } from "../shared/link.js";
import { Live } from "../shared/live.js";
import { mounting, sizeFailure, specialSwitches } from "../shared/page.js";
import { Pane } from "../shared/pane.js";
import { Status } from "../shared/status.js";
import { TextInput } from "../shared/text-input.js";

/** @import {LinkParts} from "../shared/link.js" */
/** @import {Page} from "../shared/page.js" */
/** @import {CompareConfig, Failure, Progress, WindowAnswer} from "../shared/protocol" */
/** @import {State} from "../shared/store.js" */

/**
 * @typedef {object} Mode
 * @property {string} downloadName
 * @property {() => void} showState
 * @property {() => {op: string}} source What is compared, apart from the text and the switches.
 * @property {() => object} question What a live question has besides.
 * @property {() => LinkParts} linkParts
 * @property {(answer: any) => void} show
 * @property {() => void} dim The figures are out of date, and the new ones are slow to come.
 * @property {() => void} withdraw There will be no figures.
 */

/** @typedef {Pick<Compare, "live" | "pane" | "status" | "input" | "change" | "onText" | "poll">} Host */

export const mount = mounting((/** @type {Page<CompareConfig>} */ page) => new Compare(page));

class Compare {
  live;
  pane;
  status;
  input;
  #page;
  /** @type {{tokenizers: TokenizersMode, versions: VersionsMode}} */
  #modes;
  #showMode;
  #showSwitches;
  #followsCaret = false;
  /** Typing must not set off a failed download again and again. */
  #tokenizerFailed = false;
  /** @type {(answer: WindowAnswer) => void} */
  #draw = () => {};

  /** @param {Page<CompareConfig>} page */
  constructor(page) {
    const { root, config, store, notices, signal } = (this.#page = page);
    const listener = {
      question: () => this.#question(),
      onAnswer: (/** @type {{windows: WindowAnswer[]}} */ answer) => {
        this.#mode.show(answer);
        this.#draw(answer.windows[0]);
        this.#followsCaret = false;
      },
      onFailure: (/** @type {Failure} */ failure) => this.#showFailure(failure),
      onProgress: (/** @type {Progress} */ progress) =>
        this.status.showProgress(store.state.tokenizer, progress),
    };
    this.live = new Live(config.base, listener, signal);
    this.pane = new Pane(ref(root, "pane"), {
      lookUp: (_, request) => this.live.lookUp({ op: "window", ...request }),
      signal,
    });
    this.status = new Status(root, () => this.#mode.dim());
    this.input = new TextInput(ref(root, "input"), config, store, notices, () => {
      this.#modes.versions.onOriginal();
      this.onText();
    });
    this.input.offerExamples(ref(root, "examples"), config.examples);
    this.#modes = {
      tokenizers: new TokenizersMode(page, this),
      versions: new VersionsMode(page, this),
    };
    this.#showMode = tabs(ref(root, "modes"), (mode) => {
      this.change({ comparing: mode === "versions" ? "versions" : "tokenizers" });
      notices.hide("source");
      if (mode === "versions") this.#modes.versions.enter();
    });
    this.#showSwitches = specialSwitches(page, (changes) => this.change(changes));
    const download = () => ({ source: this.#source(), name: this.#mode.downloadName });
    setUpDownloads(root, config, download, notices, signal);
    setUpSharing(root, config, () => this.#mode.linkParts(), signal);
    this.#followLink();
  }

  #followLink() {
    const { config, notices, store } = this.#page;
    const { text, revised, ...linked } = takeCompareLink(config);
    const { revisedFrom } = store.state;
    if (text !== undefined) this.input.replace(text);
    // A link's text is no edit of the original that the revision was made from.
    store.update({ revisedFrom });
    if (typeof revised === "string") this.#modes.versions.input.replace(revised);
    else if (linked.comparing === "versions") this.#modes.versions.begin();
    const limit = config.limits.compared;
    if (linked.compared?.splice(limit).length)
      notices.show(
        "source",
        "warning",
        `The link names more tokenizers than the ${limit} that fit.`,
      );
    this.change(linked);
  }

  /** @returns {Mode} */
  get #mode() {
    return this.#modes[this.#page.store.state.comparing];
  }

  #source() {
    const { text, addSpecial, parseSpecial } = this.#page.store.state;
    return { text, addSpecial, parseSpecial, ...this.#mode.source() };
  }

  #question() {
    if (this.#refuseIfTooLarge()) return null;
    const { request, draw } = this.pane.prepare(this.#followsCaret ? {} : this.pane.place);
    this.#draw = draw;
    return { ...this.#source(), ...this.#mode.question(), windows: [request] };
  }

  onText() {
    this.#followsCaret = true;
    this.#ask();
  }

  /** @param {Partial<State>} changes */
  change(changes) {
    const { root, store } = this.#page;
    store.update(changes);
    this.#tokenizerFailed = false;
    root.dataset.mode = store.state.comparing;
    this.#showMode(store.state.comparing);
    this.#showSwitches();
    this.#mode.showState();
    this.#ask(true);
  }

  /** Ask again for rows that were not ready. What is on screen stays true meanwhile. */
  poll() {
    if (!this.status.isWaiting) this.live.ask();
  }

  #ask(urgent = false) {
    if (this.#tokenizerFailed || this.#refuseIfTooLarge()) return;
    this.live.ask(urgent);
    this.status.wait();
  }

  #refuseIfTooLarge() {
    const { store, config } = this.#page;
    const failure =
      store.state.comparing === "versions"
        ? this.#modes.versions.refusal()
        : sizeFailure(store.state.text, config.limits.textBytes);
    if (!failure) return false;
    this.live.forget();
    this.#showFailure(failure);
    return true;
  }

  /** @param {Failure} failure */
  #showFailure(failure) {
    this.#tokenizerFailed = failure.tokenizerFailed ?? false;
    this.pane.clear();
    this.#mode.withdraw();
    this.status.showFailure(
      failure,
      () => this.#modes.versions.picker.open(),
      () => this.change({}),
    );
  }
}
