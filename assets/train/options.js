// The Options menu, the line that sums it up, and which options each algorithm takes.

import { number, plural, ref, setText } from "../shared/dom.js";

/** @import {Options} from "../shared/protocol" */

/** Of these options, the last that is not null says where training stops. */
export const STOPS = ["merges", "vocab_size", "min_count"];
/** @type {Record<string, string>} */
const WORD_RULES = { whitespace: "", gpt2: "GPT-2’s pattern", sentencepiece: "SentencePiece’s ▁" };

/** @type {(field: string, typed: string) => string} */
export const notWhole = (field, typed) =>
  `${field} is “${typed}”. Type a whole number, such as 20.`;

/** @param {Options} options */
export const stopOf = (options) => STOPS.findLast((stop) => options[stop] !== null) ?? STOPS[0];

/** Unigram counts longer pieces where the others count merges. @param {Options} options */
export const countsPieces = (options) =>
  options.algorithm === "unigram" && stopOf(options) !== "vocab_size";

/**
 * Without what the algorithm does not take. The stored options stay, for a return to BPE.
 * @param {Options} options
 * @returns {Options}
 */
export function inEffect(options) {
  if (options.algorithm === "bpe") return options;
  const unit = options.unit === "bytes" ? "characters" : options.unit;
  const limit = countsPieces(options) && {
    merges: options.pieces,
    vocab_size: null,
    min_count: null,
  };
  return { ...options, marker: "", unit, ...limit };
}

/**
 * @param {HTMLElement} menu
 * @param {Options} options Those in effect.
 */
export function showMenu(menu, options) {
  const { algorithm, unit, words, marker, prune } = options;
  const [stop, isUnigram] = [stopOf(options), algorithm === "unigram"];
  const limit = options[stop];
  const control = (/** @type {string} */ name) =>
    /** @type {HTMLInputElement} */ (
      menu.querySelector(`[data-field=${name}], [data-ref=${name}], [value=${name}]`)
    );
  for (const [name, value] of Object.entries({ unit, marker, stop, limit, prune }))
    if (control(name) !== document.activeElement) control(name).value = String(value);
  control("marker").disabled = control("bytes").disabled = algorithm !== "bpe";
  control("words").disabled = unit === "events";
  control("min_count").disabled = isUnigram;
  setText(control("merges"), isUnigram ? "a number of longer pieces" : "a number of merges");
  ref(menu, "optionsProblem").hidden = true;
  ref(menu, "pruning").hidden = !isUnigram;
  const ending = {
    merges: plural(limit, isUnigram ? "longer piece" : "merge"),
    vocab_size: `vocabulary of ${number(limit)}`,
    min_count: `counts of ${number(limit)} or more`,
  }[stop];
  const parts = [
    unit,
    unit !== "events" && WORD_RULES[words],
    marker && `marker ${marker}`,
    ending,
  ];
  setText(ref(menu, "optionsSummary"), parts.filter(Boolean).join(" · "));
}
