// Splitting a word with a vocabulary that is still being learned. It runs in the browser, so that
// it follows every step at once, offline too. Tests hold it equal to the exported tokenizers.

/** @import {MergeScript, Script} from "./script" */
/** @typedef {{text: string, symbol: number | undefined}} Piece Unknown if it has no symbol. */

const GPT2 =
  /'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\p{White_Space}\p{L}\p{N}]+|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+/gu;
const WORDS = /\P{White_Space}+/gu;

/**
 * Each word of a line as its opening symbols, without WordPiece's prefix.
 * @param {string} line
 * @param {Script} script
 */
export function wordsOf(line, { setup, names }) {
  const text = line.normalize("NFC");
  const ending = setup.marker ? [setup.marker] : [];
  const spaced = text.match(WORDS) ?? [];
  if (setup.unit === "events") return spaced.length ? [[...spaced, ...ending]] : [];
  const space = setup.unit === "bytes" ? " " : "▁";
  const stream = text.replaceAll(" ", space);
  const words = {
    whitespace: spaced,
    gpt2: text.match(GPT2) ?? [],
    sentencepiece: text
      ? (stream.startsWith(space) ? stream : space + stream).split(new RegExp(`(?=${space})`))
      : [],
  }[setup.words];
  // A vocabulary of bytes begins with all 256, in order.
  const symbolsOf = (/** @type {string} */ word) =>
    setup.unit === "bytes"
      ? [...new TextEncoder().encode(word)].map((byte) => names[byte])
      : [...word];
  return words.map((word) => [...symbolsOf(word), ...ending]);
}

/** After each number of merges. @param {MergeScript} script */
export function vocabularySizes({ alphabet, steps }) {
  const sizes = [alphabet];
  for (const { symbol } of steps) sizes.push(Math.max(sizes[sizes.length - 1], symbol + 1));
  return sizes;
}

/**
 * A function of a word and of how many merges have been learned.
 * @param {MergeScript} script
 * @returns {(word: string[], merges: number) => Piece[]}
 */
export function mergeEncoder(script) {
  const { names, steps } = script;
  const { prefix, joiner } = script.setup;
  const numbers = new Map(names.map((name, symbol) => [name, symbol]));
  const ranks = new Map(
    steps.map(({ ranked: [[left, right]] }, rank) => [`${left} ${right}`, rank]),
  );
  const sizes = vocabularySizes(script);

  /** @type {(word: string[], merges: number) => Piece[]} */
  const byRank = (word, merges) => {
    const pieces = word.map((text) => ({ text, symbol: numbers.get(text) }));
    for (;;) {
      const offered = pieces
        .slice(1)
        .map(({ symbol }, at) => ranks.get(`${pieces[at].symbol} ${symbol}`) ?? Infinity);
      const lowest = Math.min(...offered);
      if (lowest >= merges) return pieces;
      const { symbol } = steps[lowest];
      pieces.splice(offered.indexOf(lowest), 2, { text: names[symbol], symbol });
    }
  };

  /** If a piece is missing, the result is the one symbol that it failed on. @type {typeof byRank} */
  const longestFirst = (word, merges) => {
    const pieces = [];
    for (let start = 0, end = word.length; start < word.length; ) {
      const text = (start ? prefix : "") + word.slice(start, end).join(joiner);
      const symbol = numbers.get(text) ?? Infinity;
      if (symbol < sizes[merges]) {
        pieces.push({ text, symbol });
        [start, end] = [end, word.length];
      } else if (--end === start) return [{ text, symbol: undefined }];
    }
    return pieces;
  };
  return prefix ? longestFirst : byRank;
}
