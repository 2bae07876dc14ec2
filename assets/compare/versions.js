// Compare's second mode: two versions of a text under one tokenizer.

import { number, ref, setText } from "../shared/dom.js";
import { specialSettings } from "../shared/link.js";
import { Notices } from "../shared/notices.js";
import { sizeFailure } from "../shared/page.js";
import { Picker } from "../shared/picker.js";
import { TextInput } from "../shared/text-input.js";

/** @import {Host, Mode} from "./page.js" */
/** @import {Page} from "../shared/page.js" */
/** @import {CompareConfig, TokenizerInfo, VersionsAnswer} from "../shared/protocol" */

const SIDES = /** @type {const} */ (["before", "after"]);

/** @implements {Mode} */
export class VersionsMode {
  downloadName = "savings";
  picker;
  input;
  /** Which editor the lines on screen follow. */
  #caretInRevised = false;
  /** Set while tokviz writes the revision, which is then no edit of the user's. */
  #isFollowing = false;
  #page;
  #host;

  /**
   * @param {Page<CompareConfig>} page
   * @param {Host} host
   */
  constructor(page, host) {
    const { root, config, store, signal } = page;
    this.#page = page;
    this.#host = host;
    const choose = (/** @type {string} */ tokenizer) => host.change({ tokenizer });
    this.picker = new Picker(ref(root, "picker"), config, store, choose, signal);
    const card = ref(root, "revisedInput");
    const onEdit = () => {
      if (this.#isFollowing) return;
      this.#caretInRevised = true;
      store.update({ revisedFrom: this.#isCopy ? null : host.input.text });
      host.onText();
    };
    this.input = new TextInput(
      card,
      config,
      store,
      new Notices(ref(card, "inputNotices")),
      onEdit,
      "revised",
    );
    ref(card, "copyOriginal").onclick = () => this.input.replace(host.input.text);
  }

  /** What the revision is until the user edits it: a copy to cut down, or the worked example's. */
  get #unedited() {
    const { original, revised } = this.#page.config.versions;
    const { text } = this.#host.input;
    return text === original ? revised : text;
  }

  get #isCopy() {
    return [this.#host.input.text, this.#unedited].includes(this.input.text);
  }

  /** A stock text gives way to the worked example. */
  enter() {
    const { input } = this.#host;
    const { store, config } = this.#page;
    if (store.state.revisedFrom === null && input.isStock) input.replace(config.versions.original);
  }

  /** A revision of another text makes room, and can be restored. */
  begin() {
    const { revisedFrom, text } = this.#page.store.state;
    if (revisedFrom !== null && revisedFrom !== text) this.input.replace(this.#unedited);
    this.enter();
  }

  onOriginal() {
    const { store } = this.#page;
    this.#caretInRevised = false;
    if (store.state.comparing !== "versions") return;
    if (store.state.revisedFrom === null) this.#follow();
    else store.update({ revisedFrom: store.state.text });
  }

  #follow() {
    if (this.#page.store.state.revisedFrom !== null || this.#isCopy) return;
    this.#isFollowing = true;
    this.input.overwrite(this.#unedited);
    this.#isFollowing = false;
  }

  showState() {
    const { store, config } = this.#page;
    // The original may have changed on another page.
    this.#follow();
    this.picker.show(store.state.tokenizer);
    this.#host.pane.configure({
      view: "savings",
      className: "tv-savings",
      headHtml: config.savingsHeadHtml,
      find: (block) => block.node,
    });
  }

  source() {
    return {
      op: "versions",
      tokenizer: this.#page.store.state.tokenizer,
      revised: this.input.text,
    };
  }

  refusal() {
    const limit = this.#page.config.limits.versionBytes;
    return (
      sizeFailure(this.#host.input.text, limit, "The original") ??
      sizeFailure(this.input.text, limit, "The revision")
    );
  }

  question() {
    const caretInRevised = this.#caretInRevised;
    return { caretInRevised, caret: (caretInRevised ? this.input : this.#host.input).caret };
  }

  linkParts() {
    const { state } = this.#page.store;
    return {
      tokenizers: [state.tokenizer],
      settings: { versions: true, ...specialSettings(state) },
      texts: { text: state.text, revised: this.input.text },
    };
  }

  /** @param {VersionsAnswer} answer */
  show(answer) {
    const { root } = this.#page;
    this.#host.status.settle();
    this.#adopt(answer.tokenizer);
    setText(ref(root, "verdict"), answer.finding);
    setText(ref(root, "versionsCaveat"), answer.caveat);
    for (const side of SIDES) {
      setText(ref(root, side), number(answer[side]));
      const share = answer[side] / Math.max(1, answer.before, answer.after);
      ref(root, `${side}Bar`).style.setProperty("--share", String(share));
    }
    if (!answer.windows[0].length)
      this.#host.status.show("No lines yet", "Paste a prompt, and a shorter version.");
  }

  /** @param {TokenizerInfo} info */
  #adopt(info) {
    this.picker.remember(info);
    this.#page.store.update({ tokenizer: info.key });
    this.picker.show(info.key);
  }

  dim() {
    this.#blank("…", "Counting…");
  }

  withdraw() {
    this.#blank("–", "No count for now");
  }

  /**
   * @param {string} figure
   * @param {string} verdict
   */
  #blank(figure, verdict) {
    const { root } = this.#page;
    setText(ref(root, "verdict"), verdict);
    setText(ref(root, "versionsCaveat"), "");
    for (const side of SIDES) {
      setText(ref(root, side), figure);
      ref(root, `${side}Bar`).style.setProperty("--share", "0");
    }
  }
}
