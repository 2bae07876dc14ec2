// A textarea cannot hold a carriage return, but a file's must be counted. So the true text is kept
// beside the textarea's, and each edit is repeated on it.

import { commonEnds } from "./diff.js";

/** What a textarea makes of a text. @param {string} text */
export const withLineFeeds = (text) => text.replace(/\r\n?/g, "\n");

/**
 * The place in `text` of an offset into its textarea form, where each CRLF is one unit.
 * @param {string} text
 * @param {number} offset
 */
export function trueOffset(text, offset) {
  for (let at = text.indexOf("\r\n"); at >= 0 && at < offset; at = text.indexOf("\r\n", at + 2)) {
    offset += 1;
  }
  return offset;
}

/**
 * `text` with a range of its textarea form replaced. New lines end as the text around them does.
 * @param {string} text
 * @param {number} start
 * @param {number} end
 * @param {string} added
 */
export function spliced(text, start, end, added) {
  const opening = text.slice(0, trueOffset(text, start));
  const closing = text.slice(trueOffset(text, end));
  const lineEnd = (/\r\n?|\n/.exec(opening) ?? /\r\n?|\n/.exec(closing))?.[0] ?? "\n";
  const parts = [opening, withLineFeeds(added).replaceAll("\n", lineEnd), closing];
  // A lone CR and a LF that meet are two line breaks on screen, and must not fuse into one.
  return parts.reduce((a, b) => (a.endsWith("\r") && b.startsWith("\n") ? `${a}\r${b}` : a + b));
}

/**
 * Repeat an edit on the true text. The selection tells which of several equal lines was touched.
 * @param {string} text
 * @param {string} after The textarea's new value.
 * @param {number} selectionStart Before the edit.
 * @param {number} caret After it.
 */
export function applyEdit(text, after, selectionStart, caret) {
  const before = withLineFeeds(text);
  const [shared, tail] = commonEnds(before, after, after.length - caret);
  const head = Math.min(shared, selectionStart);
  return spliced(text, head, before.length - tail, after.slice(head, after.length - tail));
}
