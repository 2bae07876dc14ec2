// Everything that the user has chosen, as it is stored, asked of the server, and put in a link.

import { randomSecret } from "../shared/dom.js";
import { take } from "../shared/link.js";
import { NOTHING_REPLACED } from "../shared/replaced.js";

/** @import {LinkParts} from "../shared/link.js" */
/** @import {LanguagesConfig, Money, Picks} from "./types" */

/**
 * @typedef {object} Choices
 * @property {string} view
 * @property {"flores" | "own"} source
 * @property {[string, string][]} boxes A label and its lines, for each typed language.
 * @property {{key: string, title: string} | null} upload
 * @property {boolean} isTyping The boxes are in use, though there may be an upload too.
 * @property {string} before
 * @property {string} after
 * @property {"phrasebook" | "corpus"} sentences
 * @property {Money} money
 * @property {Record<"flores" | "own", Picks>} picks
 * @property {string} tab
 * @property {import("../shared/replaced.js").Replaced} replaced
 */

const VIEWS = "premium sentence heat generations speakers table bill models method".split(" ");
const WORK_PARAMETERS = /** @type {const} */ ([
  "model",
  "requests",
  "fixed",
  "input",
  "output",
  "cached",
]);
const OWN_PARAMETERS =
  "languages reference focus before after sentence real mix premiums prices typed corpus";

/** @type {Picks} */
const NO_PICKS = { reference: null, languages: null, focus: null, unticked: [], sentence: 0 };

/** The fields that a link may replace only with a way back. */
export const ENTERED = ["money", "boxes", "upload"];

/**
 * @param {LanguagesConfig} config
 * @returns {Choices}
 */
export const opening = ({ defaults }) => ({
  ...defaults,
  view: "premium",
  source: "flores",
  boxes: [
    ["English", ""],
    ["Hindi", ""],
  ],
  upload: null,
  isTyping: true,
  sentences: "phrasebook",
  picks: { flores: NO_PICKS, own: NO_PICKS },
  // The server knows this tab's runs by it.
  tab: randomSecret(),
  replaced: NOTHING_REPLACED,
});

/**
 * The ticks among an own text's languages, in the form that outlasts that text.
 * @param {Picks} picks
 * @param {string[]} all
 * @param {string[]} chosen
 * @returns {Picks}
 */
export function withTicks(picks, all, chosen) {
  const ofOtherTexts = picks.unticked.filter((code) => !all.includes(code));
  const unticked = [...all.filter((code) => !chosen.includes(code)), ...ofOtherTexts];
  return { ...picks, languages: null, unticked: unticked.slice(0, 1000) };
}

/**
 * A tab's stored choices, with the opening ones for any that it lacks.
 * @param {Choices} plain
 * @param {Choices | null} stored
 * @returns {Choices}
 */
export const completed = (plain, stored) => ({
  ...plain,
  ...stored,
  money: { ...plain.money, ...stored?.money },
  picks: {
    flores: { ...NO_PICKS, ...stored?.picks.flores },
    own: { ...NO_PICKS, ...stored?.picks.own },
  },
});

/** @param {Choices} choices */
const corpusOf = ({ source, upload, isTyping }) =>
  source === "flores" ? "flores" : upload && !isTyping ? upload.key : "typed";

/**
 * @param {Choices} choices
 * @param {string} tokenizer
 */
export function sourceOf(choices, tokenizer) {
  const { view, before, after, sentences, money, boxes } = choices;
  const corpus = corpusOf(choices);
  const text = corpus === "typed" ? JSON.stringify(boxes) : "";
  const settings = { view, tokenizer, before, after, sentences, money, tab: choices.tab };
  return { op: "languages", corpus, text, ...choices.picks[choices.source], ...settings };
}

/** Rows of fields as `a:1,b:2`. A field's own commas and colons are escaped. @param {string[][]} rows */
const toRows = (rows) =>
  rows
    .map((row) =>
      row
        .map((field) => field.replace(/[%,:]/g, encodeURIComponent))
        .join(":")
        .replace(/:+$/, ""),
    )
    .join(",");

/** @param {string} text */
const fromRows = (text) =>
  text
    .split(",")
    .filter(Boolean)
    .slice(0, 250)
    .map((row) =>
      row
        .split(":")
        .map((field) => field.replace(/%(25|2C|3A)/g, decodeURIComponent).slice(0, 300)),
    );

/**
 * @param {Choices} choices
 * @param {string} tokenizer
 * @param {LanguagesConfig} config
 * @param {string[]} ticked The languages in view.
 * @returns {LinkParts}
 */
export function linkParts(choices, tokenizer, { defaults }, ticked) {
  const { money, before, after } = choices;
  const { reference, focus, sentence, ...picks } = choices.picks[choices.source];
  const languages = picks.unticked.length ? ticked : picks.languages;
  const corpus = corpusOf(choices);
  const prices = Object.entries(money.prices).map(([model, own]) => [
    model,
    ...[own.input, own.cached, own.output, own.window].map((price) => price ?? ""),
  ]);
  const premiums = Object.entries(money.premiums).flatMap(([model, typed]) =>
    Object.entries(typed).map((premium) => [model, ...premium]),
  );
  // In full where the link is about them, so that a later default cannot change its figures.
  const isAboutMoney = ["bill", "models"].includes(choices.view);
  const work = WORK_PARAMETERS.filter(
    (field) => isAboutMoney || money[field] !== defaults.money[field],
  ).map((field) => [field, money[field]]);
  const isUpload = corpus.startsWith("upload:");
  const lasting =
    "The link works only on this server, until the upload expires, so send the report too.";
  return {
    tokenizers: [tokenizer],
    settings: {
      view: choices.view,
      corpus: isUpload && corpus,
      reference,
      languages: languages && toRows(languages.map((code) => [code])),
      focus,
      before: (choices.view === "generations" || before !== defaults.before) && before,
      after: (choices.view === "generations" || after !== defaults.after) && after,
      sentence: sentence > 0 && String(sentence + 1),
      real: choices.sentences === "corpus",
      ...Object.fromEntries(work),
      mix: money.mix && toRows(money.mix.map(({ code, share }) => [code, share])),
      premiums: premiums.length > 0 && toRows(premiums),
      prices: prices.length > 0 && toRows(prices),
    },
    texts: corpus === "typed" ? { typed: JSON.stringify(choices.boxes) } : {},
    holds: corpus === "flores" ? "your choices and figures" : "your figures and translations",
    warning: isUpload ? `Your translations are an upload. ${lasting}` : undefined,
  };
}

/**
 * @param {string} json
 * @returns {[string, string][] | null}
 */
function boxesIn(json) {
  try {
    return JSON.parse(json).map((/** @type {unknown[]} */ [label, text]) => [
      `${label}`,
      `${text}`,
    ]);
  } catch {
    return null;
  }
}

/**
 * The choices that the address asks for. The user's own text stays, unless the link brings one.
 * @param {LanguagesConfig} config
 * @param {Choices} stored
 */
export function takeLink(config, stored) {
  const link = take([...OWN_PARAMETERS.split(" "), ...WORK_PARAMETERS]);
  if (!link) return null;
  const plain = opening(config);
  const get = (/** @type {string} */ name) => link.query.get(name)?.slice(0, 300) ?? null;
  const rows = (/** @type {string} */ name) =>
    link.query.has(name) ? fromRows(link.query.get(name) ?? "") : null;
  const [boxes, upload] = [boxesIn(link.query.get("typed") ?? ""), get("corpus")];
  const source = boxes || upload ? "own" : "flores";
  const work = WORK_PARAMETERS.map((field) => [field, get(field) ?? plain.money[field]]);
  const prices = (rows("prices") ?? [])
    .slice(0, 100)
    .map(([model, input, cached, output, window]) => [
      model,
      {
        input: input || undefined,
        cached: cached || undefined,
        output: output || undefined,
        window: window || undefined,
      },
    ]);
  const model = get("model") ?? plain.money.model;
  const mix = rows("mix")?.map(([code, share = ""]) => ({ code, share })) ?? null;
  const inMix = (rows("mix") ?? []).map(([code, , premium]) => [model, code, premium]);
  const typed = [...inMix, ...(rows("premiums") ?? [])].filter(([, , premium]) => premium);
  const premiums = [...new Set(typed.map(([key]) => key))].slice(0, 100).map((key) => {
    const own = typed.filter((row) => row[0] === key).map((row) => row.slice(1, 3));
    return [key, Object.fromEntries(own)];
  });
  /** @type {Picks} */
  const picks = {
    reference: get("reference"),
    languages: rows("languages")?.map(([code]) => code.trim()) ?? null,
    focus: get("focus"),
    unticked: [],
    sentence: /^[1-9]\d{0,6}$/.test(get("sentence") ?? "") ? Number(get("sentence")) - 1 : 0,
  };
  /** @type {Partial<Choices>} */
  const choices = {
    view: VIEWS.find((view) => view === get("view")) ?? plain.view,
    source,
    boxes: boxes ?? stored.boxes,
    upload: upload ? { key: upload, title: "A shared upload" } : stored.upload,
    isTyping: source === "own" ? !upload : stored.isTyping,
    before: get("before") ?? plain.before,
    after: get("after") ?? plain.after,
    sentences: link.isOn("real") ? "corpus" : "phrasebook",
    money: {
      ...plain.money,
      ...Object.fromEntries(work),
      prices: Object.fromEntries(prices),
      premiums: Object.fromEntries(premiums),
      mix,
    },
    picks: { ...stored.picks, [source]: picks },
  };
  return { choices, tokenizer: link.tokenizers[0] ?? config.defaultTokenizer };
}
