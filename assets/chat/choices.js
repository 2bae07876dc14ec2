// What the user has chosen on the Chat page, as it is stored and as it is put in a link.

import { fieldsForLink, fieldsFromLink } from "../shared/fields.js";
import { take } from "../shared/link.js";
import { catalogueKey } from "../shared/picker.js";
import { NOTHING_REPLACED } from "../shared/replaced.js";

/** @import {Config} from "../shared/protocol" */

/** @typedef {typeof OPENING} Choices */
/** @typedef {{input?: string, cached?: string, output?: string, window?: string}} Rates */

export const OPENING = {
  tokenizers: ["llama3"],
  view: "prompt",
  editor: "messages",
  generation: true,
  template: "",
  pasted: "",
  reserved: "",
  calls: "100,000",
  models: /** @type {Record<string, string>} */ ({}),
  prices: /** @type {Record<string, Rates>} */ ({}),
  replaced: NOTHING_REPLACED,
};
export const ENTERED = ["pasted", "reserved", "calls", "prices"];
const PARAMETERS = {
  view: "view",
  generation: "generation",
  template: "template",
  reserved: "reserve",
  calls: "calls",
};
const RATES = /** @type {const} */ (["window", "input", "cached", "output"]);
const LISTS = ["model", ...RATES];

/**
 * @param {Config} config
 * @param {string[]} templates
 * @returns {{choices: Partial<Choices>, text?: string} | null}
 */
export function takeLink({ catalogue }, templates) {
  const link = take([...Object.values(PARAMETERS), ...LISTS, "jinja"]);
  if (!link) return null;
  const allowed = { view: ["prompt", "checks", "budget", "specials"], template: templates };
  const named = link.tokenizers.slice(0, 2);
  const tokenizers = named.length
    ? named.map((n) => catalogueKey(catalogue, n))
    : OPENING.tokenizers;
  /** @type {(name: string, index: number) => string} */
  const nth = (name, index) => link.query.getAll(name)[index]?.slice(0, 300) ?? "";
  const models = tokenizers.map((_, index) => nth("model", index) || (named[index] ?? ""));
  const prices = models.map((model, index) => [
    model,
    Object.fromEntries(RATES.map((rate) => [rate, nth(rate, index)])),
  ]);
  const jinja = link.query.get("jinja");
  const choices = {
    ...fieldsFromLink(link, PARAMETERS, OPENING, allowed),
    ...(jinja !== null && { pasted: jinja }),
    tokenizers,
    models: Object.fromEntries(tokenizers.map((name, index) => [name, models[index]])),
    prices: Object.fromEntries(prices),
  };
  return { choices, text: link.state.text };
}

/**
 * @param {Choices} choices
 * @param {string} text
 * @param {string[]} priced The model that each column is priced as, where that is known.
 * @returns {import("../shared/link.js").LinkParts}
 */
export function linkParts(choices, text, priced) {
  const rates = RATES.map((rate) => [rate, priced.map((m) => choices.prices[m]?.[rate] ?? "")]);
  const lists = [["model", priced], ...rates].filter(([, values]) => [...values].some(Boolean));
  return {
    tokenizers: choices.tokenizers,
    settings: { ...fieldsForLink(PARAMETERS, OPENING, choices), ...Object.fromEntries(lists) },
    texts: { text, ...(choices.template === "pasted" && { jinja: choices.pasted }) },
    holds: "your request",
  };
}
