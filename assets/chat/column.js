// One model's column: its finding, its price fields, and what the server drew.

import { button, element, number, ref, setHtml, setText } from "../shared/dom.js";

/** @import {Panel, TokenizerInfo} from "../shared/protocol" */
/** @import {Rates} from "./choices.js" */

/**
 * @typedef {object} Drawn
 * @property {string} name
 * @property {string} title
 * @property {TokenizerInfo} [info]
 * @property {Panel} [panel]
 * @property {number} [failures]
 * @property {string} [error]
 * @property {boolean} [canRetry]
 * @property {{options: [string, string][], model: string, listed: Record<string, number | null>}} [form]
 */

/**
 * @typedef {object} Listener
 * @property {(tokenizer: string, model: string) => void} onModel
 * @property {(model: string, rates: Rates) => void} onRates
 * @property {() => void} onRetry
 */

export class Column {
  #root;
  #listener;

  /**
   * @param {HTMLElement} root
   * @param {Listener} listener
   */
  constructor(root, listener) {
    this.#root = root;
    this.#listener = listener;
  }

  /**
   * @param {Drawn | undefined} drawn
   * @param {Record<string, Rates>} prices
   */
  show(drawn, prices) {
    const root = this.#root;
    root.hidden = !drawn;
    if (!drawn) return;
    const { title, panel, error, canRetry } = drawn;
    setText(ref(root, "finding"), `${title}: ${panel?.finding ?? "no figure for now"}`);
    setText(ref(root, "basis"), panel?.basis ?? "");
    setHtml(ref(root, "html"), panel?.html ?? "");
    const notices = (panel?.caveats ?? []).map((line) =>
      element("p", { class: "tv-notice", "data-tone": "warning" }, line),
    );
    if (error) {
      const retry = canRetry ? [button("Try again", this.#listener.onRetry)] : [];
      const look = { class: "tv-notice", "data-tone": "error", role: "alert" };
      notices.push(element("p", look, error, ...retry));
    }
    ref(root, "caveats").replaceChildren(...notices);
    this.#showForm(drawn, prices);
  }

  /**
   * @param {Drawn} drawn
   * @param {Record<string, Rates>} prices
   */
  #showForm({ name, form }, prices) {
    const root = this.#root;
    ref(root, "tariff").hidden = !form;
    if (!form) return;
    const select = ref(root, "model", HTMLSelectElement);
    select.replaceChildren(...form.options.map(([key, title]) => new Option(title, key)));
    select.value = form.model;
    select.onchange = () => this.#listener.onModel(name, select.value);
    for (const field of root.querySelectorAll("input")) {
      const rate = /** @type {keyof Rates} */ (field.dataset.rate);
      const [listed, typed] = [form.listed[rate], prices[form.model]?.[rate] ?? ""];
      field.placeholder = !listed ? "" : rate === "window" ? number(listed) : String(listed);
      if (field.value !== typed) field.value = typed;
      field.oninput = () =>
        this.#listener.onRates(form.model, { [rate]: field.value.toWellFormed() });
    }
  }
}
