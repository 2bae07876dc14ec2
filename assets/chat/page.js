// The Chat page: a request, under one model or two, or ranked over them all.

import { mounting } from "../shared/controller.js";
import { button, element, number, ref, setText } from "../shared/dom.js";
import { patchHtml } from "../shared/patch.js";
import { setUpPriceSource } from "../shared/price-source.js";
import { ImageSizes } from "./image-sizes.js";
import { MessageForm } from "./messages.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {CatalogueRow, Example, Options, Panel} from "../shared/protocol" */
/** @import {View} from "../shared/view" */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} title
 * @property {Panel} [panel]
 * @property {number} [failures]
 * @property {string} [error]
 * @property {boolean} [canRetry]
 * @property {{key: string, title: string, isGuess: boolean}} [chosen] What its name stands for.
 * @property {string} [priced] The key of its model's typed prices.
 * @property {{listed: Record<string, number | null>}} [form]
 */
/**
 * @typedef {object} Reply
 * @property {Column[]} columns
 * @property {number} reserve What an empty field for the reserved output stands for.
 * @property {string | null} named The request's own model, if no column has it.
 * @property {boolean} isBatch
 * @property {[number, string][]} unsized The number and address of each image that has no size.
 * @property {string} sizeProblem
 * @property {string} priceSource
 */

// A link lists these for each tokenizer in turn. The store keeps them by model, in `prices`.
const RATES = ["window", "input", "cached", "output"];

/** @type {(names: string[], valueOf: (name: string, index: number) => unknown) => Options} */
const byName = (names, valueOf) =>
  Object.fromEntries(names.map((name, index) => [name, valueOf(name, index)]));

/** @type {(key: string) => CatalogueRow} */
const asRequestedRow = (key) => ({
  key,
  title: "The request’s own model",
  family: "Automatic",
  models: ["Whatever its “model” field names"],
  aliases: [],
  algorithm: "",
  tokenizer: "",
  vocabSize: null,
  downloadBytes: null,
});

/** @implements {View} */
class Chat {
  textName = "The request";
  #page;
  #pickers;
  #form;
  #imageSizes;
  #showPriceSource;
  /** @type {Column[]} */
  #columns = [];

  /** @param {Controller} page */
  constructor(page) {
    const { root, config } = (this.#page = page);
    const models = [asRequestedRow(config.asRequested), ...config.models];
    this.#pickers = [
      page.picker("picker", (name) => this.#withTokenizer(0, name), { models }),
      page.picker("second", (name) => this.#withTokenizer(1, name), { models }),
    ];
    page.picker("adder", (name) => this.#withTokenizer(1, name), { label: "Add a model", models });
    ref(root, "remove").onclick = () => {
      const { tokenizer, model } = page.options;
      page.change({ tokenizer: tokenizer.slice(0, 1), model: model.slice(0, 1) });
    };
    this.#imageSizes = new ImageSizes(page);
    this.#showPriceSource = setUpPriceSource(page);
    const editor = page.editor("input", "text", { isCounted: false });
    editor.offerExamples(ref(root, "examples"), config.examples, (example) => {
      const { tokenizers } = /** @type {Example & {tokenizers?: string[]}} */ (example);
      if (tokenizers) page.set({ tokenizer: tokenizers, model: [], template: "" });
    });
    ref(root, "text", HTMLTextAreaElement).placeholder =
      "Paste a messages list or a whole request body, or drop a file here.";
    this.#form = new MessageForm(
      ref(root, "messages"),
      (text, losesText) => (losesText ? editor.replace(text) : editor.overwrite(text)),
      () => this.#openJson(),
      (file) => this.#imageSizes.takeFile(file, file.name),
    );
  }

  /** Prices that were edited on Languages hold here too. @returns {Options} */
  get #prices() {
    return { ...this.#page.store.state.prices, ...this.#page.options.prices };
  }

  /** @type {(place: number, name: string) => Options} */
  #withTokenizer = (place, name) => ({
    tokenizer: this.#page.options.tokenizer.toSpliced(place, 1, name),
    model: this.#page.options.model.toSpliced(place, 1, ""),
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
    const { options, config } = this.#page;
    for (const [place, name] of options.tokenizer.entries()) {
      const column = this.#columns[place];
      const chosen = column?.name === name ? column.chosen : undefined;
      const origin = chosen?.isGuess ? "the request names no model" : "as the request says";
      const isAutomatic = name === config.asRequested && !options.model[place];
      this.#pickers[place].show(
        name,
        chosen && { ...chosen, ...(isAutomatic && { remark: origin }) },
      );
    }
  }

  /** @type {View["toServer"]} */
  toServer = () => ({ prices: this.#prices });

  /** A link's prices are kept under the name that it gives each model. @type {View["fromLink"]} */
  fromLink = (linked) => {
    /** @type {string[]} */
    const names = linked.tokenizer.map(
      (/** @type {string} */ name, /** @type {number} */ place) => linked.model[place] || name,
    );
    const prices = byName(names, (_, place) => byName(RATES, (rate) => linked[rate][place] ?? ""));
    delete prices[this.#page.config.asRequested];
    return { ...linked, ...byName(RATES, () => []), prices, sizes: null };
  };

  /** @param {number} place */
  #typedPrices(place) {
    const { tokenizer, model } = this.#page.options;
    const prices = this.#prices;
    return prices[this.#columns[place]?.priced ?? ""] ?? prices[model[place] || tokenizer[place]];
  }

  /** @type {View["toLink"]} */
  toLink = (options) => {
    /** @type {number[]} */
    const places = [...options.tokenizer.keys()];
    const typed = places.map((place) => this.#typedPrices(place) ?? {});
    const unlessBlank = (/** @type {string[]} */ values) => (values.some(Boolean) ? values : null);
    const rates = byName(RATES, (rate) => unlessBlank(typed.map((form) => form[rate] ?? "")));
    // Typed prices belong to one model, so the link names it.
    const model = places.map((place) =>
      Object.values(typed[place]).some(Boolean)
        ? (this.#columns[place]?.priced ?? "")
        : (options.model[place] ?? ""),
    );
    const jinja = options.template === "pasted" ? options.jinja : null;
    return {
      options: { ...options, ...rates, model: unlessBlank(model), jinja },
      holds: "your request",
    };
  };

  /** @type {View["fileName"]} */
  fileName = ({ tokenizer }, format) =>
    format === "csv" ? "chat-models" : `chat-${this.#columns[0]?.chosen?.key ?? tokenizer[0]}`;

  /** @param {any} failure */
  otherActions(failure) {
    const goThere = () => this.#openJson(failure.line, failure.column);
    return failure?.code === "json" ? [button("Go there", goThere, "tv-button")] : [];
  }

  /** @param {Reply} reply */
  draw({ columns, reserve, named, isBatch, unsized, sizeProblem, priceSource }) {
    const { root, notices, config } = this.#page;
    this.#showColumns(columns);
    this.#showPickers(); // What a name stands for comes with the reply.
    this.#showPriceSource(priceSource);
    ref(root, "reserve", HTMLInputElement).placeholder = number(reserve);
    ref(root, "batch").hidden = isBatch;
    ref(root, "batchLine").hidden = !isBatch;
    this.#imageSizes.show(unsized, sizeProblem);
    if (!named) return notices.hide("model");
    const follow = () =>
      this.#page.change(this.#withTokenizer(0, config.asRequested), { retry: true });
    notices.show("model", "info", `The request is for ${named}.`, button("Count with it", follow));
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
      article.hidden = !columns[place]?.panel && !columns[place]?.error;
      if (!article.hidden) this.#showColumn(article, columns[place], place);
    });
    // With `:has` in its place, every token would be styled again at each key.
    const isPaired = !root.querySelector("article[hidden]");
    ref(root, "columns").classList.toggle("tv-paired", isPaired);
    const failures = columns.reduce((sum, column) => sum + (column.failures ?? 0), 0);
    setText(ref(root, "failures"), failures ? String(failures) : "");
  }

  /**
   * @param {HTMLElement} article
   * @param {Column} column
   * @param {number} place
   */
  #showColumn(article, { title, panel, error, canRetry, form, priced = "" }, place) {
    const page = this.#page;
    const subject = panel && page.options.view === "switch" ? "" : `${title}: `;
    setText(ref(article, "finding"), subject + (panel?.finding ?? "no figure for now"));
    setText(ref(article, "basis"), panel?.basis ?? "");
    patchHtml(ref(article, "html"), panel?.html ?? "");
    const notices = (panel?.caveats ?? []).map((line) =>
      element("p", { class: "tv-notice", "data-tone": "warning" }, line),
    );
    if (error)
      notices.push(
        element("p", { class: "tv-notice", "data-tone": "error", role: "alert" }, error),
      );
    if (canRetry) notices.at(-1)?.append(button("Try again", () => page.ask({ retry: true })));
    ref(article, "caveats").replaceChildren(...notices);
    ref(article, "tariff").hidden = !form;
    if (!form) return;
    for (const field of article.querySelectorAll("input")) {
      const rate = field.dataset.rate ?? "";
      const [listed, typed] = [form.listed[rate], this.#typedPrices(place)?.[rate] ?? ""];
      field.placeholder = !listed ? "" : rate === "window" ? number(listed) : String(listed);
      if (field.value !== typed) field.value = typed;
      field.oninput = () => {
        const edited = { ...this.#typedPrices(place), [rate]: field.value.toWellFormed() };
        page.change({ prices: { ...page.options.prices, [priced]: edited } });
      };
    }
  }
}

// `sizes` has the images' sizes by their addresses, or is null until a link's have been matched.
export const mount = mounting(Chat, { editor: "messages", sizes: {} });
