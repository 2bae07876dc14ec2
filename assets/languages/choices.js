// What the page stores beside its options, and how both become a question or a link and come back.

/** @import {Options} from "../shared/protocol" */
/** @import {Box} from "./types" */

const TRAFFIC = ["model", "requests", "fixed", "input", "output", "cached", "batch"];
const PRICES = ["input", "cached", "output", "window"];
const MOST_PRICED_MODELS = 100;
const MOST_FIELD_CHARS = 300;

export const OWN_STATE = {
  /** It is "flores" or "own". */
  source: "flores",
  boxes: [
    ["English", ""],
    ["Hindi", ""],
  ],
  upload: null,
  /** The boxes are in use, though there may be an upload too. */
  isTyping: true,
  /** The options that belong to one source, as they were left on the source that is not in view. */
  otherSource: { reference: null, languages: null, focus: null, sentence: 1 },
};

/** They only make sense together, so "Restore mine" brings back all of them. */
export const RESTORED_TOGETHER = [
  ...[...TRAFFIC, "mix", "premiums", "prices"],
  ...["source", "otherSource", "unticked", ...Object.keys(OWN_STATE.otherSource)],
];

/** @param {Options} options */
export const isAboutMoney = ({ view }) => view === "bill" || view === "models";

/**
 * The changes that switch to a source and bring back what was chosen there.
 * @param {Options} options
 * @param {string} source
 */
export function withSource(options, source) {
  if (source === options.source) return {};
  const { reference, languages, focus, sentence } = options;
  return { source, ...options.otherSource, otherSource: { reference, languages, focus, sentence } };
}

/** The options that tell the server which text is in use. @param {Options} options */
export function textInUse({ source, upload, isTyping, boxes }) {
  if (source === "flores") return { corpus: "", typed: null };
  if (upload && !isTyping) return { corpus: upload.key, typed: null };
  return { corpus: "", typed: JSON.stringify(boxes) };
}

/** Rows of fields become `a:1,b:2`, the `Rows` of options.py. @param {string[][]} rows */
export function toRows(rows) {
  const escaped = (/** @type {string} */ field) => field.replace(/[%,:]/g, encodeURIComponent);
  const lines = rows.map((row) => row.map(escaped).join(":").replace(/:+$/, ""));
  return lines.join(",").toWellFormed();
}

/** @param {string} text */
export function fromRows(text) {
  const plain = (/** @type {string} */ field) =>
    field.replace(/%(25|2C|3A)/g, decodeURIComponent).slice(0, MOST_FIELD_CHARS);
  const lines = text.split(",").filter(Boolean);
  return lines.map((line) => line.split(":").map(plain));
}

/**
 * @param {Options} options
 * @param {Record<string, any>} config
 * @param {string[]} ticked The languages in view.
 */
export function toLink(options, config, ticked) {
  const { view, source, unticked } = options;
  const rates = (/** @type {string} */ model) => PRICES.map((f) => options.prices[model][f] ?? "");
  const prices = Object.keys(options.prices).map((model) => [model, ...rates(model)]);
  /** @type {Options} */
  const linked = { ...options, ...textInUse(options), prices: toRows(prices) || null };
  if (source === "own" && unticked.length) linked.languages = toRows(ticked.map((code) => [code]));
  // A link spells out what its view is about, so that a later default cannot change its figures.
  const spelt = isAboutMoney(options) ? TRAFFIC : view === "generations" ? ["before", "after"] : [];
  for (const name of [...TRAFFIC, "before", "after", "sentence"])
    if (!spelt.includes(name) && options[name] === config.options[name].default)
      linked[name] = null;
  const lasting =
    "The link works only on this server, until the upload expires, so send the report too.";
  return {
    options: linked,
    holds: source === "flores" ? "your choices and figures" : "your figures and translations",
    warning: linked.corpus ? `Your translations are an upload. ${lasting}` : undefined,
  };
}

/** @type {(json: string) => Box[] | null} */
function boxesIn(json) {
  try {
    return JSON.parse(json).map((/** @type {Box} */ [label, text]) => [`${label}`, `${text}`]);
  } catch {
    return null;
  }
}

/**
 * The changes that a link makes. The user's own text stays, unless the link brings one.
 * @param {Options} linked
 * @param {Options} stored
 * @param {URLSearchParams} query
 */
export function fromLink({ typed, corpus, ...linked }, stored, query) {
  const boxes = boxesIn(typed);
  const source = boxes || corpus ? "own" : "flores";
  const mix = fromRows(linked.mix ?? "");
  const inMix = mix.filter((row) => row[2]).map(([code, , each]) => [linked.model, code, each]);
  const prices = fromRows(query.get("prices") ?? "").map(([model, ...rates]) => [
    model,
    Object.fromEntries(PRICES.map((field, index) => [field, rates[index] || undefined])),
  ]);
  return {
    ...withSource(stored, source),
    ...linked,
    ...(source === "own" && { isTyping: !corpus, unticked: [] }),
    ...(boxes && { boxes }),
    ...(corpus && { upload: { key: corpus, title: "A shared upload" } }),
    mix: linked.mix && toRows(mix.map((row) => row.slice(0, 2))),
    premiums: toRows([...inMix, ...fromRows(linked.premiums)]),
    prices: Object.fromEntries(prices.slice(0, MOST_PRICED_MODELS)),
  };
}
