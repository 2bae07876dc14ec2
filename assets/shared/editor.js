// A plain textarea, so that caret, undo and IME stay the browser's own. Typing never writes to it.

import { applyEdit, spliced, trueOffset, withLineFeeds } from "./line-ends.js";
import { exceedsBytes, fitsTextarea, PREVIEW_CHARS } from "./text-size.js";

const REMEMBERED_CHARS = 20_000_000;

/**
 * @typedef {object} EditorListener
 * @property {(text: string) => void} onEdit
 * @property {(text: string) => void} onHugePaste A paste was held back from the textarea.
 * @property {() => void} onRefuse A paste would have passed the limit.
 * @property {(exact: string) => void} onReturnsDropped Gives the text with the paste's own CRs.
 */

export class Editor {
  #area;
  #limit;
  #listener;
  #text = "";
  /** Where a text has carriage returns: its versions, since undo knows nothing of them. */
  #versions = /** @type {string[]} */ ([]);
  #caret = 0;
  #selectionStart = Infinity;
  #unconfirmed = 0;
  /** @type {string | null} */
  #pastedExactly = null;

  /**
   * @param {HTMLTextAreaElement} area
   * @param {number} limit
   * @param {EditorListener} listener
   */
  constructor(area, limit, listener) {
    this.#area = area;
    this.#limit = limit;
    this.#listener = listener;
    area.addEventListener("beforeinput", (event) => this.#anticipate(event));
    area.addEventListener("input", (event) => this.#read(event));
    area.addEventListener("paste", (event) => this.#onPaste(event));
  }

  /** @param {string} text */
  load(text, { whole = false } = {}) {
    const area = this.#area;
    this.#text = text;
    this.#caret = 0;
    this.#versions = text.includes("\r") ? [text] : [];
    // Out of the page and back, or Chromium would apply the old text's undo steps to the new one.
    const [hadFocus, place] = [document.activeElement === area, document.createTextNode("")];
    area.replaceWith(place);
    area.readOnly = !whole && !fitsTextarea(text);
    area.value = area.readOnly ? `${text.slice(0, PREVIEW_CHARS)}…` : text;
    place.replaceWith(area);
    area.setSelectionRange(0, 0);
    if (hadFocus) area.focus();
  }

  get isPreview() {
    return this.#area.readOnly;
  }

  /** Where the last edit ended, in UTF-16 units of the true text. */
  get caret() {
    return this.#caret;
  }

  /**
   * A plain key is reported before the browser lays it out, so the server works meanwhile.
   * @param {InputEvent} event
   */
  #anticipate({ inputType, data }) {
    const { selectionStart: start, selectionEnd: end, readOnly } = this.#area;
    this.#selectionStart = start;
    if (inputType !== "insertText" || !data || /\r/.test(data) || this.#versions.length || readOnly)
      return;
    this.#unconfirmed = setTimeout(() => this.#read()); // In case no `input` follows.
    this.#update(this.#text.slice(0, start) + data + this.#text.slice(end), start + data.length);
  }

  /** @param {Event} [event] */
  #read(event) {
    clearTimeout(this.#unconfirmed);
    const { value, selectionEnd } = this.#area;
    const isUndo = event instanceof InputEvent && event.inputType.startsWith("history");
    this.#update(this.#versions.length ? this.#withReturns(value, isUndo) : value, selectionEnd);
    const exact = this.#pastedExactly;
    if (exact !== null && exact !== this.#text) this.#listener.onReturnsDropped(exact);
    this.#pastedExactly = null;
    this.#selectionStart = Infinity;
  }

  /**
   * @param {string} value
   * @param {boolean} isUndo
   */
  #withReturns(value, isUndo) {
    const versions = this.#versions;
    const known = isUndo ? versions.findLast((text) => withLineFeeds(text) === value) : undefined;
    if (known !== undefined) return known;
    const start = isUndo ? Infinity : this.#selectionStart;
    const text = applyEdit(this.#text, value, start, this.#area.selectionEnd);
    versions.push(text);
    // The file as it was opened always stays.
    if (versions.length > 2 && versions.length * text.length > REMEMBERED_CHARS)
      versions.splice(1, 1);
    return text;
  }

  /**
   * @param {string} text
   * @param {number} caret
   */
  #update(text, caret) {
    this.#caret = trueOffset(text, caret);
    if (text !== this.#text) this.#listener.onEdit((this.#text = text));
  }

  /** @param {ClipboardEvent} event */
  #onPaste(event) {
    const pasted = event.clipboardData?.getData("text/plain") ?? "";
    const { selectionStart: start, selectionEnd: end, readOnly } = this.#area;
    const text = this.#text;
    // A preview has no place to paste into, so the paste takes the place of the whole.
    const whole = readOnly ? withLineFeeds(pasted) : spliced(text, start, end, pasted);
    if (exceedsBytes(whole, this.#limit)) {
      event.preventDefault();
      return this.#listener.onRefuse();
    }
    const exact = readOnly
      ? pasted
      : text.slice(0, trueOffset(text, start)) + pasted + text.slice(trueOffset(text, end));
    const dropsReturns = pasted.includes("\r") && exact !== whole;
    if (pasted && (readOnly || (pasted.length > PREVIEW_CHARS && !fitsTextarea(whole)))) {
      event.preventDefault();
      this.#listener.onHugePaste(whole);
      if (dropsReturns) this.#listener.onReturnsDropped(exact);
    } else if (dropsReturns) this.#pastedExactly = exact;
  }
}
