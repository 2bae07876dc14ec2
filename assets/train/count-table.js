// The corpus as a table of words and counts, to edit. It is kept as text: a word, a tab, a count.

import { wholeNumber } from "../shared/controls.js";
import { button, element } from "../shared/dom.js";
import { notWhole } from "./options.js";

const MAX_ROWS = 200;
const OWN_ROW = /^(.+)\t(\d+)$/;

/** @import {Script} from "./script" */

/**
 * The rows, or why the text has none.
 * @param {string} text
 * @param {Script | null} script How the server read this text, if it could.
 * @returns {[string, number][] | string}
 */
function rowsOf(text, script) {
  const lines = text.split(/\r\n?|\n/).filter((line) => line.trim());
  const own = lines.map((line) => OWN_ROW.exec(line));
  if (own.every(Boolean)) return own.map((found) => [found?.[1] ?? "", Number(found?.[2])]);
  if (!script) return "This corpus has not been read yet.";
  if (script.table) return script.table;
  const { unit, words } = script.setup;
  if (unit !== "events" && words === "gpt2")
    return "A table cannot hold the spaces and line ends that GPT-2’s pattern keeps.";
  const counts = new Map();
  for (const word of unit === "events" ? lines.map((line) => line.trim()) : text.split(/\s+/))
    if (word) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts];
}

export class CountTable {
  #container;
  #onEdit;
  #onMistake;
  #rows = element("div", { class: "tv-count-rows" });

  /**
   * @param {HTMLElement} container
   * @param {(text: string) => void} onEdit
   * @param {(problem: string) => void} onMistake
   */
  constructor(container, onEdit, onMistake) {
    this.#onMistake = onMistake;
    this.#container = container;
    this.#onEdit = onEdit;
    this.#rows.oninput = () => this.#report();
  }

  /**
   * @param {string} text
   * @param {Script | null} script
   */
  show(text, script) {
    const rows = rowsOf(text, script);
    if (typeof rows === "string" || rows.length > MAX_ROWS) {
      const reason =
        typeof rows === "string"
          ? rows
          : `The table holds ${MAX_ROWS} words, and this corpus has more.`;
      return this.#container.replaceChildren(element("p", {}, `${reason} Edit it as text.`));
    }
    this.#rows.replaceChildren(...rows.map(([word, count]) => this.#row(word, count)));
    const add = () => this.#rows.appendChild(this.#row("", 1)).querySelector("input")?.focus();
    this.#container.replaceChildren(this.#rows, button("Add a word", add, "tv-link"));
  }

  /**
   * @param {string} word
   * @param {number} count
   */
  #row(word, count) {
    const remove = button(
      "✕",
      () => {
        /** @type {HTMLElement} */ (this.#container.lastElementChild).focus();
        row.remove();
        this.#report();
      },
      "tv-quiet",
    );
    remove.ariaLabel = "Remove this word";
    const row = element(
      "div",
      {},
      element("input", { value: word, "aria-label": "Word", spellcheck: "false" }),
      element("input", { value: String(count), "aria-label": "Count", inputmode: "numeric" }),
      remove,
    );
    return row;
  }

  #report() {
    const lines = [];
    for (const row of this.#rows.children) {
      const [word, count] = [...row.querySelectorAll("input")].map(({ value }) => value.trim());
      if (!word) continue;
      const times = wholeNumber(count || "0");
      if (times === null) return this.#onMistake(notWhole(`The count of “${word}”`, count));
      lines.push(`${word.replaceAll("\t", " ")}\t${times}`);
    }
    this.#onEdit(lines.join("\n"));
  }
}
