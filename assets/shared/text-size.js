// How large a text is, for each purpose that cares.

export const PREVIEW_CHARS = 20_000;

// Past any of these, Chromium takes over a second to lay out a textarea, and soon minutes. A line
// costs the square of its length, and far more beyond the Latin, Greek and Cyrillic letters.
const MAX_CHARS = 2_000_000;
const MAX_LINES = 60_000;
const MAX_SQUARED_LENGTHS = 4e11;
const SLOW_SCRIPT_WEIGHT = 250;
const SLOW_SCRIPT = /[\u0300-\u036f\u0590-\u1cff\u2e80-\uffff]/;

/** @param {string} text */
export function fitsTextarea(text) {
  if (text.length <= PREVIEW_CHARS) return true;
  if (text.length > MAX_CHARS) return false;
  const lines = text.split(/\r\n?|\n/, MAX_LINES + 1);
  const costs = lines.map(
    (line) => line.length ** 2 * (SLOW_SCRIPT.test(line) ? SLOW_SCRIPT_WEIGHT : 1),
  );
  return (
    lines.length <= MAX_LINES && costs.reduce((sum, cost) => sum + cost) <= MAX_SQUARED_LENGTHS
  );
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function exceedsBytes(text, limit) {
  return text.length > limit || (text.length * 3 > limit && new Blob([text]).size > limit);
}

const ROOMY = { rows: 5, columns: 40 };

/** Whether it fits the view in large type. @param {string} text */
export function isShort(text) {
  if (text.length > ROOMY.rows * ROOMY.columns) return false;
  const rows = text.split("\n").map((line) => Math.ceil((line.length + 1) / ROOMY.columns));
  return rows.reduce((sum, count) => sum + count) <= ROOMY.rows;
}
