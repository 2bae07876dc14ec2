// How a prediction stands against the computed answer.

/**
 * @typedef {object} Answer
 * @property {string} text
 * @property {string} working
 * @property {string} explainHtml
 * @property {number | null} number
 * @property {number} tolerance
 * @property {string[]} accepted
 */

/** Pieces may be parted by spaces, bars or dashes, and written with or without markers. */
const partsOf = (/** @type {string} */ text) =>
  text
    .replace(/##|[▁Ġ]/g, "")
    .split(/[\s|+·/-]+/)
    .filter(Boolean)
    .join("|");

/** "1,000" is a thousand and "4,8" is 4.8. */
function numberIn(/** @type {string} */ guess) {
  const [digits] = /\d[\d.,]*|\.\d+/.exec(guess.normalize("NFKC")) ?? [];
  return Number(digits?.replace(/,(?=\d{3}(\D|$))/g, "").replace(",", "."));
}

/**
 * @param {string} guess
 * @param {Answer} answer
 * @returns {"right" | "close" | "other"}
 */
export function verdict(guess, { number, tolerance, accepted }) {
  if (number === null)
    return accepted.some((each) => partsOf(each) === partsOf(guess)) ? "right" : "other";
  if (accepted.includes(String(numberIn(guess)))) return "right";
  const miss = Math.abs(numberIn(guess) - number) / (number || 1);
  if (miss <= (tolerance && !Number.isInteger(number) ? 0.005 : 0)) return "right";
  return miss <= Math.max(tolerance, 0.1) ? "close" : "other";
}
