// Compare's second mode: two versions of a text under one tokenizer.

import { number, ref, setText } from "../shared/dom.js";
import { Notices } from "../shared/notices.js";
import { overLimit } from "../shared/server.js";
import { exceedsBytes } from "../shared/text-size.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Options} from "../shared/protocol" */
/** @import {VersionsAnswer} from "./answers" */
/** @import {Compare} from "./page.js" */

const SIDES = /** @type {const} */ (["before", "after"]);

export class VersionsMode {
  #page;
  #pane;
  #picker;
  #original;
  #revised;
  /** The lines on screen follow the caret of the editor that was last typed in. */
  #caretInRevised = false;
  /** It is set while tokviz writes the revision, which is then no edit of the user's. */
  #isFollowing = false;

  /**
   * @param {Controller} page
   * @param {Compare} compare
   */
  constructor(page, compare) {
    this.#page = page;
    this.#pane = compare.pane;
    this.#original = compare.editor;
    // This mode uses the tokenizer that follows the user from page to page, and not a row's.
    this.#picker = page.picker("picker", (tokenizer) => {
      page.store.update({ tokenizer });
      return {};
    });
    const card = ref(page.root, "revisedInput");
    const onEdit = () => {
      if (this.#isFollowing) return;
      this.#caretInRevised = true;
      page.keep({ revisedFrom: this.#isCopy ? null : this.#original.text });
      compare.onText();
    };
    const notices = new Notices(ref(card, "inputNotices"));
    this.#revised = page.editor("revisedInput", "revised", { onEdit, notices });
    ref(card, "copyOriginal").onclick = () => this.#revised.replace(this.#original.text);
  }

  /** What the revision is until the user edits it: a copy to cut down, or the worked example's. */
  get #unedited() {
    const { original, revised } = this.#page.config.versions;
    return this.#original.text === original ? revised : this.#original.text;
  }

  get #isCopy() {
    return [this.#original.text, this.#unedited].includes(this.#revised.text);
  }

  /** A stock text gives way to the worked example. */
  enter() {
    const { options, config } = this.#page;
    if (options.revisedFrom === null && this.#original.isStock)
      this.#original.replace(config.versions.original);
  }

  onOriginal() {
    const { versions, revisedFrom, text } = this.#page.options;
    this.#caretInRevised = false;
    if (!versions) return;
    if (revisedFrom === null) this.#follow();
    else this.#page.keep({ revisedFrom: text });
  }

  #follow() {
    if (this.#page.options.revisedFrom !== null || this.#isCopy) return;
    this.#isFollowing = true;
    this.#revised.overwrite(this.#unedited);
    this.#isFollowing = false;
  }

  /** @param {Options} linked */
  fromLink({ tokenizer, revised }) {
    const { revisedFrom, text } = this.#page.options;
    this.#page.store.update({ tokenizer: tokenizer[0] });
    if (revised !== undefined) this.#revised.replace(revised);
    else {
      // A revision of another text makes room, and can be restored.
      if (revisedFrom !== null && revisedFrom !== text) this.#revised.replace(this.#unedited);
      this.enter();
    }
    return {};
  }

  /** @param {Options} options */
  toLink({ revised }) {
    return { tokenizer: this.#page.store.state.tokenizer, versions: true, revised };
  }

  showOptions() {
    const { store, config } = this.#page;
    // The original may have changed on another page.
    this.#follow();
    this.#picker.show(store.state.tokenizer);
    this.#pane.configure({
      view: "savings",
      className: "tv-savings",
      headHtml: config.savingsHeadHtml,
      find: (block) => block.node,
    });
  }

  /** @param {Options} sent */
  refusal({ text, revised }) {
    const limit = this.#page.config.versionBytes;
    const sides = { "The original": text, "The revision": revised };
    const [name] = Object.entries(sides).find(([, side]) => exceedsBytes(side, limit)) ?? [];
    return name ? { error: `${overLimit(name, limit)} Use a smaller one.`, code: "input" } : null;
  }

  question() {
    const { caret } = this.#caretInRevised ? this.#revised : this.#original;
    return { caret, caret_in_revised: this.#caretInRevised };
  }

  /** @param {VersionsAnswer} answer */
  draw(answer) {
    const { root, store, status } = this.#page;
    // A model's name gives way to its tokenizer's.
    const [{ key }] = Object.values(answer.tokenizers);
    store.update({ tokenizer: key });
    this.#picker.show(key);
    setText(ref(root, "verdict"), answer.finding);
    setText(ref(root, "versionsCaveat"), answer.caveat);
    for (const side of SIDES) {
      setText(ref(root, side), number(answer[side]));
      const share = answer[side] / Math.max(1, answer.before, answer.after);
      ref(root, `${side}Bar`).style.setProperty("--share", String(share));
    }
    if (!answer.windows[0].length)
      status.show("No lines yet", "Paste a prompt, and a shorter version.");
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
