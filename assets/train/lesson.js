// The options of a training run: their defaults, what each algorithm takes, and their links.

import { take } from "../shared/link.js";
import { BEATS } from "./merge-scene.js";

/** @import {LinkParts} from "../shared/link.js" */
/** @import {Corpus, Lesson, Setup} from "./script" */

const CHOICES = /** @type {const} */ ({
  algorithm: ["bpe", "wordpiece", "unigram"],
  unit: ["characters", "bytes", "events"],
  words: ["whitespace", "gpt2", "sentencepiece"],
});
const STOPS = /** @type {const} */ (["merges", "vocab_size", "min_count"]);

/** @type {Setup} */
const DEFAULTS = {
  algorithm: "bpe",
  unit: "characters",
  words: "whitespace",
  marker: "",
  stop: "merges",
  limit: 20,
  pieces: 20,
  prune_share: 0.25,
};

/**
 * @param {Corpus | undefined} corpus
 * @param {Setup["algorithm"]} algorithm
 * @returns {Lesson}
 */
export const lessonFor = (corpus, algorithm = "bpe") => ({
  setup: { ...DEFAULTS, ...corpus?.setup, algorithm },
  step: 0,
  trial: corpus?.trial ?? "",
  isQuiz: false,
});

/**
 * Without what the algorithm does not take. The choices stay, for when the user comes back to BPE.
 * @param {Setup} setup
 * @returns {Setup}
 */
export function inEffect({ pieces = 0, ...setup }) {
  if (setup.algorithm === "bpe") return setup;
  const countsPieces = setup.algorithm === "unigram" && setup.stop !== "vocab_size";
  const unit = setup.unit === "bytes" ? "characters" : setup.unit;
  return { ...setup, marker: "", unit, ...(countsPieces && { stop: "merges", limit: pieces }) };
}

/** @param {Setup} setup */
const strideOf = ({ algorithm }) => (algorithm === "unigram" ? 1 : BEATS);

/** @param {Corpus[]} corpora */
export function takeTrainLink(corpora) {
  const link = take([
    "corpus",
    "marker",
    "prune",
    "step",
    "beat",
    "word",
    "quiz",
    ...Object.keys(CHOICES),
    ...STOPS,
  ]);
  if (!link) return null;
  const { query } = link;
  const whole = (/** @type {string} */ name) =>
    /^\d{1,9}$/.test(query.get(name) ?? "") ? Number(query.get(name)) : null;
  const text = query.get("text");
  const corpus =
    text === null
      ? (corpora.find(({ key }) => key === query.get("corpus")) ?? corpora[0])
      : undefined;
  const { setup, trial } = lessonFor(corpus);
  for (const [name, values] of Object.entries(CHOICES)) {
    const value = values.find((each) => each === query.get(name));
    if (value) Object.assign(setup, { [name]: value });
  }
  for (const stop of STOPS)
    if (whole(stop) !== null) Object.assign(setup, { stop, limit: whole(stop) });
  setup.pieces = whole("merges") ?? setup.pieces;
  setup.marker = query.get("marker") ?? setup.marker;
  setup.prune_share = (whole("prune") ?? 100 * setup.prune_share) / 100;
  const step =
    (whole("step") ?? 0) * strideOf(setup) + Math.min(whole("beat") ?? 0, strideOf(setup) - 1);
  return {
    text: text ?? corpus?.text ?? "",
    lesson: { setup, step, trial: query.get("word") ?? trial, isQuiz: link.isOn("quiz") },
  };
}

/**
 * @param {Lesson} lesson
 * @param {string} text
 * @param {Corpus | undefined} corpus
 * @returns {LinkParts}
 */
export function trainLinkParts({ setup: chosen, step, trial, isQuiz }, text, corpus) {
  const setup = inEffect(chosen);
  const { algorithm, unit, words, marker } = setup;
  const beat = step % strideOf(setup);
  return {
    tokenizers: [],
    settings: {
      corpus: corpus?.key ?? null,
      algorithm,
      unit,
      words,
      marker,
      [setup.stop]: String(setup.limit),
      prune: algorithm === "unigram" && String(Math.round(100 * setup.prune_share)),
      step: String((step - beat) / strideOf(setup)),
      beat: beat > 0 && String(beat),
      word: trial,
      quiz: isQuiz,
    },
    texts: corpus ? {} : { text },
  };
}
