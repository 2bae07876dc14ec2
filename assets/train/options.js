// The Options menu, and the line that sums it up.

import { dismissOutside, number, plural, ref, setText } from "../shared/dom.js";
import { notWhole, wholeNumber } from "../shared/fields.js";
import { inEffect } from "./lesson.js";

/** @import {Setup} from "./script" */

const WORD_RULES = { whitespace: "", gpt2: "GPT-2’s pattern", sentencepiece: "SentencePiece’s ▁" };

/** @param {Setup} setup */
function summary({ algorithm, unit, words, marker, stop, limit }) {
  const stops = {
    merges: plural(limit, algorithm === "unigram" ? "longer piece" : "merge"),
    vocab_size: `vocabulary of ${number(limit)}`,
    min_count: `counts of ${number(limit)} or more`,
  };
  return [unit, unit !== "events" && WORD_RULES[words], marker && `marker ${marker}`, stops[stop]]
    .filter(Boolean)
    .join(" · ");
}

/**
 * Returns the function that shows a setup.
 * @param {HTMLElement} root
 * @param {(changes: Partial<Setup>) => void} onChange
 * @param {(problem: string) => void} onMistake
 * @param {AbortSignal} signal
 */
export function setUpOptions(root, onChange, onMistake, signal) {
  const menu = ref(root, "optionsMenu", HTMLDetailsElement);
  dismissOutside(menu, () => (menu.open = false), signal);
  const field = (/** @type {string} */ name) =>
    /** @type {HTMLInputElement} */ (menu.querySelector(`[name="${name}"]`));
  const option = (/** @type {string} */ value) =>
    /** @type {HTMLOptionElement} */ (menu.querySelector(`[value="${value}"]`));
  /** @type {Setup} */
  let shown;
  menu.oninput = ({ target }) => {
    const { name, value } = /** @type {HTMLInputElement} */ (target);
    if (name !== "limit" && name !== "prune") return onChange({ [name]: value });
    const typed = wholeNumber(name === "prune" ? value.replace(/%\s*$/, "") : value);
    const countsPieces = shown.algorithm === "unigram" && shown.stop === "merges";
    if (typed !== null && name === "prune") onChange({ prune_share: typed / 100 });
    else if (typed !== null) onChange({ [countsPieces ? "pieces" : "limit"]: typed });
    else if (value.trim()) {
      const problem = notWhole(name === "prune" ? "The share to prune" : "The number", value);
      Object.assign(ref(menu, "optionsProblem"), { hidden: false, textContent: problem });
      onMistake(problem);
    }
  };
  return (/** @type {Setup} */ chosen) => {
    const setup = (shown = inEffect(chosen));
    const { algorithm, unit, words, marker, stop, limit } = setup;
    const values = { unit, words, marker, stop, limit, prune: Math.round(100 * setup.prune_share) };
    for (const [name, value] of Object.entries(values))
      if (field(name) !== document.activeElement) field(name).value = String(value);
    field("marker").disabled = option("bytes").disabled = algorithm !== "bpe";
    field("words").disabled = unit === "events";
    option("min_count").disabled = algorithm === "unigram";
    setText(
      option("merges"),
      algorithm === "unigram" ? "a number of longer pieces" : "a number of merges",
    );
    ref(menu, "optionsProblem").hidden = true;
    ref(menu, "pruning").hidden = algorithm !== "unigram";
    setText(ref(menu, "optionsSummary"), summary(setup));
  };
}
