// A plain textarea, so that caret, undo and IME stay the browser's own. Typing never writes to it.

import { commonEnds } from "./diff.js";
import { exceedsBytes, fitsTextarea, PREVIEW_CHARS } from "./text-size.js";

/** What a textarea makes of a text: it cannot hold a carriage return. @param {string} text */
const withLineFeeds = (text) => text.replace(/\r\n?/g, "\n");

/**
 * The place in `text` of an offset into its textarea form, where each CRLF is one unit.
 * @param {string} text
 * @param {number} offset
 */
function trueOffset(text, offset) {
  for (let at = text.indexOf("\r\n"); at >= 0 && at < offset; at = text.indexOf("\r\n", at + 2)) {
    offset += 1;
  }
  return offset;
}

/**
 * Repeat an edit of the textarea on the true text, keeping the line ends around it.
 * @param {string} text
 * @param {string} after The textarea's new value.
 * @param {number} caret Tells which of several equal lines was touched.
 * @param {string} lineEnd What a new line break becomes.
 */
function applyEdit(text, after, caret, lineEnd) {
  const before = withLineFeeds(text);
  const [head, tail] = commonEnds(before, after, after.length - caret);
  const typed = after.slice(head, after.length - tail).replaceAll("\n", lineEnd);
  const opening = text.slice(0, trueOffset(text, head));
  const rest = typed + text.slice(trueOffset(text, before.length - tail));
  // A lone CR and a LF that meet are two line breaks on screen, and must not fuse into one.
  return opening + (opening.endsWith("\r") && rest.startsWith("\n") ? "\r" : "") + rest;
}

/**
 * @typedef {object} EditorListener
 * @property {(text: string) => void} onEdit
 * @property {(text: string) => void} onHugePaste A paste was held back from the textarea.
 * @property {() => void} onRefuse A paste would have passed the limit.
 * @property {() => boolean} onUndo Offered Ctrl+Z first; true if it took it.
 */

export class Editor {
  #area;
  #text = "";
  #lineEnd = "\n";
  #hasReturns = false;
  #caret = 0;
  #unconfirmed = 0;

  /**
   * @param {HTMLTextAreaElement} area
   * @param {number} limit
   * @param {EditorListener} listener
   */
  constructor(area, limit, listener) {
    this.#area = area;
    /** @param {string} text @param {number} caret */
    const update = (text, caret) => {
      this.#caret = trueOffset(text, caret);
      if (text !== this.#text) listener.onEdit((this.#text = text));
    };
    const read = () => {
      clearTimeout(this.#unconfirmed);
      const { value, selectionEnd } = area;
      const text = this.#hasReturns
        ? applyEdit(this.#text, value, selectionEnd, this.#lineEnd)
        : value;
      update(text, selectionEnd);
    };
    area.addEventListener("input", read);
    // A plain key is reported before the browser lays it out, so the server works meanwhile.
    area.addEventListener("beforeinput", ({ inputType, data }) => {
      if (inputType !== "insertText" || !data || this.#hasReturns || area.readOnly) return;
      const { selectionStart: start, selectionEnd: end } = area;
      this.#unconfirmed = setTimeout(read); // In case no `input` follows.
      update(this.#text.slice(0, start) + data + this.#text.slice(end), start + data.length);
    });
    area.addEventListener("paste", (event) => {
      const pasted = event.clipboardData?.getData("text/plain") ?? "";
      if (area.readOnly || pasted.length <= PREVIEW_CHARS) return;
      const [start, end] = [area.selectionStart, area.selectionEnd].map((offset) =>
        trueOffset(this.#text, offset),
      );
      const added = withLineFeeds(pasted).replaceAll("\n", this.#lineEnd);
      const whole = this.#text.slice(0, start) + added + this.#text.slice(end);
      if (exceedsBytes(whole, limit)) {
        event.preventDefault();
        listener.onRefuse();
      } else if (!fitsTextarea(whole)) {
        event.preventDefault();
        listener.onHugePaste(whole);
      }
    });
    area.addEventListener("keydown", (event) => {
      const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
      if (isUndo && listener.onUndo()) event.preventDefault();
    });
  }

  /** @param {string} text */
  load(text, { whole = false } = {}) {
    const area = this.#area;
    this.#text = text;
    this.#caret = 0;
    this.#hasReturns = text.includes("\r");
    this.#lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
    area.readOnly = !whole && !fitsTextarea(text);
    area.value = area.readOnly ? `${text.slice(0, PREVIEW_CHARS)}…` : text;
    area.setSelectionRange(0, 0);
    area.scrollTop = 0;
  }

  get isPreview() {
    return this.#area.readOnly;
  }

  /** Where the last edit ended, in UTF-16 units of the true text. */
  get caret() {
    return this.#caret;
  }
}
