// What the user has chosen on the Vocabulary page, as it is stored and as it is put in a link.

import { randomSecret } from "../shared/dom.js";
import { fieldsForLink, fieldsFromLink } from "../shared/fields.js";
import { take } from "../shared/link.js";
import { NOTHING_REPLACED } from "../shared/replaced.js";

/** @import {Upload} from "../shared/files-upload.js" */

/** @typedef {typeof OPENING} Choices */

export const OPENING = {
  view: "search",
  other: "o200k_base",
  against: "cl100k_base",
  model: "pythia",
  base: "bert-base-uncased",
  search: "token",
  mode: "text",
  script: "",
  kind: "",
  shortest: "",
  longest: "",
  text: "The cat saw the other cat.",
  entries: "128,256",
  width: "4,096",
  tied: false,
  bits: "16",
  rest: "6,979,588,096",
  algorithm: "byte-bpe",
  size: "2,000",
  first: "eng_Latn",
  second: "hin_Deva",
  share: "30",
  mixSize: "4,000",
  top: "50",
  terms: "",
  ticks: /** @type {Record<string, boolean>} */ ({}),
  rowWidth: "",
  /** What was last added to the user's tokenizers, so that a reload does not add it again. */
  kept: "",
  corpus: /** @type {Upload | null} */ (null),
  translations: /** @type {Upload | null} */ (null),
  // The server knows this tab's runs by it.
  tab: randomSecret(),
  replaced: NOTHING_REPLACED,
};

/** The fields that a link may replace only with a way back. */
export const ENTERED =
  "search shortest longest text entries width rest size mixSize top terms ticks rowWidth".split(
    " ",
  );

/** The page's three parts, each named after its first view. */
export const PARTS = [
  ["search", "makeup", "longest", "overlap", "vectors"],
  ["calculator", "tradeoff"],
  ["train", "mix", "extend"],
];

export const MEASURING = ["tradeoff", "train"];

const SEARCHING = { search: "search", mode: "by", script: "script", kind: "kind" };
const LISTING = { ...SEARCHING, shortest: "shortest", longest: "longest" };
/** @type {Record<string, Record<string, string>>} Each view's link parameters, by their fields. */
const PARAMETERS = {
  search: LISTING,
  longest: LISTING,
  overlap: { other: "other" },
  vectors: { model: "model" },
  calculator: { entries: "entries", width: "width", tied: "tied", bits: "bits", rest: "rest" },
  tradeoff: { width: "width", tied: "tied" },
  train: { algorithm: "algorithm", size: "size" },
  mix: { first: "first", second: "second", share: "share", mixSize: "size" },
  extend: { base: "base", top: "top", rowWidth: "width" },
};
const ALLOWED = {
  mode: ["text", "id", "pattern"],
  bits: ["32", "16", "8", "4"],
  algorithm: ["byte-bpe", "bpe", "wordpiece", "unigram"],
  share: Array.from({ length: 11 }, (_, step) => String(10 * step)),
};

/** @returns {{choices: Partial<Choices>, tokenizer?: string} | null} */
export function takeLink() {
  const fields = Object.values(PARAMETERS).flatMap(Object.values);
  const link = take([...fields, "terms", "tick", "untick"]);
  if (!link) return null;
  const view = PARTS.flat().find((each) => each === link.query.get("view")) ?? "search";
  const marked = (/** @type {string} */ name) =>
    link.query.getAll(name).map((term) => [term.slice(0, 300), name === "tick"]);
  const choices = {
    ...fieldsFromLink(link, PARAMETERS[view] ?? {}, { ...OPENING, search: "" }, ALLOWED),
    ...(view === "vectors" && link.state.text !== undefined && { text: link.state.text }),
    ...(view === "extend" && {
      terms: link.query.get("terms") ?? "",
      ticks: Object.fromEntries([...marked("tick"), ...marked("untick")]),
    }),
    ...(MEASURING.includes(view) && { against: link.tokenizers[0] ?? OPENING.against }),
    view,
  };
  return { choices, tokenizer: link.tokenizers[0] };
}

/**
 * @param {Choices} choices
 * @param {string} tokenizer
 * @returns {import("../shared/link.js").LinkParts}
 */
export function linkParts(choices, tokenizer) {
  const { view, text, terms, ticks } = choices;
  const upload = view === "mix" ? choices.translations : choices.corpus;
  const usesUpload = upload && ["tradeoff", ...PARTS[2]].includes(view);
  const hasTerms = view === "extend" && terms.trim() !== "";
  const marked = view === "extend" && (hasTerms || !usesUpload) ? Object.keys(ticks) : [];
  return {
    tokenizers: [tokenizer],
    settings: {
      view,
      ...fieldsForLink(PARAMETERS[view] ?? {}, OPENING, choices),
      tick: marked.filter((term) => ticks[term]),
      untick: marked.filter((term) => !ticks[term]),
    },
    texts: view === "vectors" ? { text } : hasTerms ? { terms } : {},
    holds: view === "vectors" ? "your text" : hasTerms ? "your terms" : "your choices",
    warning: usesUpload ? "Your upload is not in the link, so send its files too." : undefined,
  };
}
