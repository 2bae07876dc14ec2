// The Chat page: a request, under one model's format or two.

import { mounting } from "../shared/controller.js";
import { button, element, number, ref, setHtml, setText } from "../shared/dom.js";
import { catalogueKey } from "../shared/picker.js";
import { MessageForm } from "./messages.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Example, Options, Panel} from "../shared/protocol" */
/** @import {View} from "../shared/view" */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} title
 * @property {Panel} [panel]
 * @property {number} [failures]
 * @property {string} [error]
 * @property {boolean} [canRetry]
 * @property {{options: [string, string][], model: string, listed: Record<string, number | null>}} [form]
 */
/**
 * @typedef {object} Reply
 * @property {Column[]} columns
 * @property {number} reserve What an empty field for the reserved output stands for.
 * @property {{model: string, key: string} | null} named The request's own model, if it is known.
 * @property {string | null} closed Why the request's own model cannot be counted.
 */

// A link lists these for each tokenizer in turn. The store keeps them by model, in `prices`.
const RATES = ["window", "input", "cached", "output"];

/** @type {(names: string[], valueOf: (name: string, index: number) => unknown) => Options} */
const byName = (names, valueOf) =>
  Object.fromEntries(names.map((name, index) => [name, valueOf(name, index)]));

/** @implements {View} */
class Chat {
  textName = "The request";
  #page;
  #pickers;
  #form;
  /** @type {Column[]} */
  #columns = [];

  /** @param {Controller} page */
  constructor(page) {
    const { root, config } = (this.#page = page);
    this.#pickers = [
      page.picker("picker", (name) => this.#withTokenizer(0, name)),
      page.picker("second", (name) => this.#withTokenizer(1, name)),
    ];
    page.picker("adder", (name) => this.#withTokenizer(1, name), { label: "Add a tokenizer" });
    ref(root, "remove").onclick = () => page.change({ tokenizer: [page.options.tokenizer[0]] });
    const editor = page.editor("input", "text", { isCounted: false });
    editor.offerExamples(ref(root, "examples"), config.examples, (example) => {
      const { tokenizers } = /** @type {Example & {tokenizers?: string[]}} */ (example);
      if (tokenizers) page.change({ tokenizer: tokenizers, template: "" });
    });
    ref(root, "text", HTMLTextAreaElement).placeholder =
      "Paste a messages list or a whole request body, or drop a file here.";
    this.#form = new MessageForm(
      ref(root, "messages"),
      (text, losesText) => (losesText ? editor.replace(text) : editor.overwrite(text)),
      () => this.#openJson(),
    );
  }

  /** Prices that were edited on Languages hold here too. @returns {Options} */
  get #prices() {
    return { ...this.#page.store.state.prices, ...this.#page.options.prices };
  }

  /** @type {(place: number, name: string) => Options} */
  #withTokenizer = (place, name) => ({
    tokenizer: this.#page.options.tokenizer.toSpliced(place, 1, name),
  });

  /** With the caret at a line and column, if they are given. */
  #openJson(line = 0, column = 0) {
    this.#page.set({ editor: "json" });
    const area = ref(this.#page.root, "text", HTMLTextAreaElement);
    const lines = area.value.split("\n", line);
    const inLine = [...(lines.pop() ?? "")].slice(0, column - 1).join("");
    const caret = [...lines, inLine].join("\n").length;
    if (line) area.setSelectionRange(caret, caret + 1);
    area.focus();
  }

  /** The Template tab is there only for a pasted template. @param {Options} changes */
  adjust(changes) {
    const { template, jinja, editor } = { ...this.#page.options, ...changes };
    if (changes.template === "pasted")
      return { ...changes, editor: "template", jinja: jinja || this.#page.config.sampleTemplate };
    const isGone = editor === "template" && template !== "pasted";
    return isGone ? { ...changes, editor: "messages" } : changes;
  }

  /** @type {View["showOptions"]} */
  showOptions = ({ tokenizer, template, editor, text }, changes) => {
    const { root } = this.#page;
    this.#showPickers();
    ref(root, "adder").hidden = tokenizer.length > 1;
    ref(root, "second").hidden = ref(root, "remove").hidden = tokenizer.length < 2;
    ref(root, "templateTab").hidden = template !== "pasted";
    for (const part of root.querySelectorAll("[data-editor]"))
      part.toggleAttribute("hidden", part.getAttribute("data-editor") !== editor);
    if (editor === "messages") this.#form.show(text);
    if ("view" in changes) ref(root, "columns").scrollTo(0, 0);
  };

  #showPickers() {
    for (const [place, name] of this.#page.options.tokenizer.entries())
      this.#pickers[place].show(name);
  }

  /** @type {View["toServer"]} */
  toServer = ({ tokenizer, models }) => ({
    model: tokenizer.map((/** @type {string} */ name) => models[name] ?? ""),
    prices: this.#prices,
  });

  /** A tokenizer that a link calls by a model's name is priced as that model. @type {View["fromLink"]} */
  fromLink = (linked, query) => {
    const named = query.has("tokenizer") ? linked.tokenizer : [];
    /** @type {string[]} */
    const tokenizer = linked.tokenizer.map((/** @type {string} */ name) =>
      catalogueKey(this.#page.config.catalogue, name),
    );
    const priced = tokenizer.map((_, place) => linked.model[place] || (named[place] ?? ""));
    return {
      ...linked,
      ...byName(["model", ...RATES], () => []),
      tokenizer,
      models: byName(tokenizer, (_, place) => priced[place]),
      prices: byName(priced, (_, place) => byName(RATES, (rate) => linked[rate][place] ?? "")),
    };
  };

  /** @type {View["toLink"]} */
  toLink = (options) => {
    /** @type {string[]} */
    const priced = options.tokenizer.map(
      (/** @type {string} */ name, /** @type {number} */ place) =>
        this.#columns[place]?.form?.model ?? options.models[name] ?? "",
    );
    const unlessBlank = (/** @type {string[]} */ values) => (values.some(Boolean) ? values : null);
    const rates = byName(RATES, (rate) =>
      unlessBlank(priced.map((model) => this.#prices[model]?.[rate] ?? "")),
    );
    const jinja = options.template === "pasted" ? options.jinja : null;
    const linked = { ...options, ...rates, model: unlessBlank(priced), jinja };
    return { options: linked, holds: "your request" };
  };

  /** @type {View["fileName"]} */
  fileName = ({ tokenizer }) => `chat-${tokenizer[0]}`;

  /** @param {any} failure */
  otherActions(failure) {
    const goThere = () => this.#openJson(failure.line, failure.column);
    return failure?.code === "json" ? [button("Go there", goThere, "tv-button")] : [];
  }

  /** @param {Reply} reply */
  draw({ columns, reserve, named, closed }) {
    const { root, notices, options } = this.#page;
    this.#showColumns(columns);
    this.#showPickers(); // A Hub model's title comes with the reply.
    ref(root, "reserve", HTMLInputElement).placeholder = number(reserve);
    if (closed) notices.show("model", "warning", `${closed} The counts here are another model’s.`);
    else if (named && !options.tokenizer.includes(named.key)) {
      const choose = () => this.#page.change(this.#withTokenizer(0, named.key), { retry: true });
      const use = button("Count with it", choose);
      notices.show("model", "info", `The request is for ${named.model.slice(0, 60)}.`, use);
    } else notices.hide("model");
  }

  withdraw() {
    this.#showColumns([]);
    this.#page.notices.hide("model");
  }

  /** @param {Column[]} columns */
  #showColumns(columns) {
    const { root } = this.#page;
    this.#columns = columns;
    root.querySelectorAll("article").forEach((article, place) => {
      article.hidden = !columns[place];
      if (columns[place]) this.#showColumn(article, columns[place]);
    });
    const failures = columns.reduce((sum, column) => sum + (column.failures ?? 0), 0);
    setText(ref(root, "failures"), failures ? String(failures) : "");
  }

  /**
   * @param {HTMLElement} article
   * @param {Column} column
   */
  #showColumn(article, { name, title, panel, error, canRetry, form }) {
    const page = this.#page;
    setText(ref(article, "finding"), `${title}: ${panel?.finding ?? "no figure for now"}`);
    setText(ref(article, "basis"), panel?.basis ?? "");
    setHtml(ref(article, "html"), panel?.html ?? "");
    const notices = (panel?.caveats ?? []).map((line) =>
      element("p", { class: "tv-notice", "data-tone": "warning" }, line),
    );
    if (error) {
      const retry = canRetry ? [button("Try again", () => page.ask({ retry: true }))] : [];
      const look = { class: "tv-notice", "data-tone": "error", role: "alert" };
      notices.push(element("p", look, error, ...retry));
    }
    ref(article, "caveats").replaceChildren(...notices);
    ref(article, "tariff").hidden = !form;
    if (!form) return;
    const select = ref(article, "model", HTMLSelectElement);
    select.replaceChildren(...form.options.map(([key, title]) => new Option(title, key)));
    select.value = form.model;
    select.onchange = () =>
      page.change({ models: { ...page.options.models, [name]: select.value } });
    for (const field of article.querySelectorAll("input")) {
      const rate = field.dataset.rate ?? "";
      const [listed, typed] = [form.listed[rate], this.#prices[form.model]?.[rate] ?? ""];
      field.placeholder = !listed ? "" : rate === "window" ? number(listed) : String(listed);
      if (field.value !== typed) field.value = typed;
      field.oninput = () => {
        const edited = { ...this.#prices[form.model], [rate]: field.value.toWellFormed() };
        page.change({ prices: { ...page.options.prices, [form.model]: edited } });
      };
    }
  }
}

// `models` has the model that the user chose to price, by tokenizer.
export const mount = mounting(Chat, { editor: "messages", models: {} });
