// Finding a phrase in streamed text, and the tokens that it lies across.

/** @import {Delivery} from "../protocol" */

/** @typedef {{start: number, end: number, tokens: number[]}} Hit */

/** Where each token's text begins, and where the last one's ends. @param {Delivery[]} deliveries */
export function offsetsOf(deliveries) {
  const offsets = [0];
  for (const { emitted } of deliveries) offsets.push(offsets[offsets.length - 1] + emitted.length);
  return offsets;
}

/** Capitals are ignored, as a filter would ignore them. @param {string} phrase */
export const patternFor = (phrase) =>
  new RegExp(phrase.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");

/**
 * @param {Delivery[]} deliveries
 * @param {string} phrase
 * @returns {Hit[]}
 */
export function findPhrase(deliveries, phrase) {
  if (!phrase) return [];
  const offsets = offsetsOf(deliveries);
  const text = deliveries.map(({ emitted }) => emitted).join("");
  let first = 0;
  return [...text.matchAll(patternFor(phrase))].map(({ 0: found, index: start }) => {
    const end = start + found.length;
    // Bytes that a token leaves held belong to the next character to come out.
    while (offsets[first + 1] + (deliveries[first].held ? 1 : 0) <= start) first += 1;
    const tokens = [];
    for (let at = first; at < deliveries.length && offsets[at] < end; at += 1) tokens.push(at);
    return { start, end, tokens };
  });
}

/** The word that lies across most tokens, to show the point at once. @param {Delivery[]} deliveries */
export function tellingPhrase(deliveries) {
  const text = deliveries.map(({ emitted }) => emitted).join("");
  const offsets = offsetsOf(deliveries);
  /** @param {RegExp} words */
  const mostCut = (words) => {
    let best = { word: "", cuts: 0 };
    for (const { 0: word, index } of text.matchAll(words)) {
      const cuts = new Set(offsets.filter((at) => at > index && at < index + word.length)).size;
      if (cuts > best.cuts) best = { word, cuts };
    }
    return best.word;
  };
  return mostCut(/\p{Script=Latin}{4,20}/gu) || mostCut(/[\p{L}\p{M}]{2,8}/gu);
}
