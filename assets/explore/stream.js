// Tokens arriving one by one, decoded each alone and incrementally, with a search of the result.

import { button, element, fromServer, number, plural } from "../shared/dom.js";
import { keepInSight } from "../shared/steps/board.js";

/** @import {Delivery} from "./answers" */
/** @import {Scene} from "../shared/steps/player.js" */

const FAULTS = {
  broken: ["breaks a character", "break a character"],
  space: ["loses a space", "lose a space"],
  marker: ["keeps its marker", "keep their marker"],
};

/**
 * @param {string} title
 * @param {HTMLElement} note
 * @param {HTMLElement[]} spans
 */
function panel(title, note, spans) {
  const text = element("div", { class: "tv-scrolls tv-decoded", tabindex: "0" }, ...spans);
  return element("section", {}, element("h3", {}, title, " ", note), text);
}

/** @param {Delivery[]} arrived */
function faultTally(arrived) {
  const parts = Object.entries(FAULTS).flatMap(([fault, [one, many]]) => {
    const count = arrived.filter((each) => each.fault === fault).length;
    return count ? [`${plural(count, "token")} ${count === 1 ? one : many}`] : [];
  });
  return parts.join(", ") || "no harm so far";
}

/** @param {Delivery} delivery */
function sentenceFor({ tokenHtml, aloneHtml, emittedHtml, held, fault }) {
  const quoted = (/** @type {string} */ html) =>
    html ? `“<bdi class="tv-quoted">${html}</bdi>”` : "nothing";
  const alone = `<span class="tv-chips">${tokenHtml}</span> alone gives ${quoted(aloneHtml)}`;
  if (!fault) return `${alone}, as it does in context.`;
  const waits = held ? `, and holds ${held} until the character is whole` : "";
  return `${alone}. The incremental decoder sends ${quoted(emittedHtml)}${waits}.`;
}

/**
 * @param {Delivery[]} deliveries
 * @param {{phrase: string | null}} search What the user has typed, which outlives one text.
 * @param {((pattern: RegExp) => (() => void) | null) | null} seek Given if this is a part of a text.
 * @returns {Scene}
 */
export function stream(deliveries, search, seek) {
  const offsets = offsetsOf(deliveries);
  const chips = deliveries.map(({ tokenHtml }) => fromServer("span", `${tokenHtml} `));
  const alone = deliveries.map(({ aloneHtml, fault }) =>
    fromServer("span", aloneHtml, fault ? `tv-fault-${fault}` : ""),
  );
  const emitted = deliveries.map(({ emittedHtml }) => fromServer("span", emittedHtml));
  const [tally, holding] = [element("small"), element("small")];
  const verdict = element("p", { role: "status" });
  const box = element("input", { type: "search", "aria-label": "Find a phrase", maxlength: "200" });
  box.placeholder = "Find a phrase";
  box.value = search.phrase ?? tellingPhrase(deliveries);
  let arrived = deliveries;
  /** @type {number[]} */
  let marked = [];

  const showHits = () => {
    for (const index of marked) {
      chips[index].classList.remove("tv-straddled");
      emitted[index].innerHTML = deliveries[index].emittedHtml;
    }
    const hits = findPhrase(arrived, box.value);
    marked = [...new Set(hits.flatMap(({ tokens }) => tokens))];
    for (const index of marked) {
      chips[index].classList.add("tv-straddled");
      const own = hits.filter(({ tokens }) => tokens.includes(index));
      markWithin(emitted[index], deliveries[index].emitted, own, offsets[index]);
    }
    const pattern = patternFor(box.value);
    const caught = box.value ? arrived.flatMap((each) => [...each.alone.matchAll(pattern)]) : [];
    verdict.replaceChildren(...describe(box.value, hits.length, marked.length, caught.length));
    if (seek && box.value) {
      const goThere = hits.length || arrived.length < deliveries.length ? null : seek(pattern);
      if (!goThere) verdict.append(" Only this part is counted.");
      else
        verdict.replaceChildren("It is not in this part. ", button("Go to it", goThere, "tv-link"));
    }
    return marked[0];
  };
  box.oninput = () => {
    search.phrase = box.value;
    const first = showHits();
    for (const spans of [chips, alone, emitted]) keepInSight(spans[first]);
  };

  let shown = -1;
  return {
    node: element(
      "div",
      { class: "tv-diagram tv-stream" },
      element(
        "div",
        { class: "tv-scrolls tv-chips", tabindex: "0", "aria-label": "Tokens received" },
        ...chips,
      ),
      panel("Each token decoded alone", tally, alone),
      panel("An incremental decoder", holding, emitted),
      element("div", { class: "tv-search" }, box, verdict),
    ),
    last: deliveries.length,
    stepMs: 350,
    show(step) {
      arrived = deliveries.slice(0, step);
      for (const spans of [chips, alone, emitted]) {
        spans.forEach((span, index) => (span.hidden = index >= step));
        if (shown >= 0) keepInSight(spans[step - 1]);
      }
      shown = step;
      const latest = arrived.at(-1);
      tally.textContent = latest ? faultTally(arrived) : "";
      holding.textContent = latest?.held ? `holding ${latest.held}` : "";
      showHits();
      if (step === deliveries.length)
        return `${seek ? "This part" : "The text"} has arrived, in ${plural(step, "token")}. Press play to watch them come one by one.`;
      return latest ? sentenceFor(latest) : "A model sends its answer one token at a time.";
    },
  };
}

/**
 * @param {HTMLElement} span
 * @param {string} text
 * @param {{start: number, end: number}[]} hits
 * @param {number} offset
 */
function markWithin(span, text, hits, offset) {
  if (span.children.length) return span.replaceChildren(element("mark", {}, ...span.childNodes));
  const cuts = hits.flatMap(({ start, end }) => [Math.max(0, start - offset), end - offset]);
  const parts = [0, ...cuts].map((from, index) => text.slice(from, cuts[index]));
  span.replaceChildren(
    ...parts.map((part, index) => (index % 2 && part ? element("mark", {}, part) : part)),
  );
}

/**
 * @param {string} phrase
 * @param {number} found
 * @param {number} tokens
 * @param {number} caught
 */
function describe(phrase, found, tokens, caught) {
  if (!phrase) return ["Type a word that a filter should catch."];
  if (!found) return ["It is not in the text decoded so far."];
  const where = `Found ${found === 1 ? "once" : `${number(found)} times`}, in ${plural(tokens, "token")}. `;
  if (caught >= found) return [`${where}This time it fits inside a token. Try a longer phrase.`];
  const missed = caught ? `misses ${number(found - caught)} of them` : "misses it";
  return [
    where,
    element("b", {}, `A filter that checks each token ${missed}`),
    ", so filter the text.",
  ];
}

/** @typedef {{start: number, end: number, tokens: number[]}} Hit */

/** Where each token's text begins, and where the last one's ends. @param {Delivery[]} deliveries */
function offsetsOf(deliveries) {
  const offsets = [0];
  for (const { emitted } of deliveries) offsets.push(offsets[offsets.length - 1] + emitted.length);
  return offsets;
}

/** Capitals are ignored, as a filter would ignore them. @param {string} phrase */
const patternFor = (phrase) => new RegExp(phrase.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");

/**
 * @param {Delivery[]} deliveries
 * @param {string} phrase
 * @returns {Hit[]}
 */
function findPhrase(deliveries, phrase) {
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
function tellingPhrase(deliveries) {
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
