// The one tokenizer picker: the catalogue, models, any typed name, and uploads.

import {
  button,
  dismissOutside,
  element,
  isWidget,
  megabytes,
  messageOf,
  number,
  setText,
} from "./dom.js";
import { Notices } from "./notices.js";
import { manageOwn } from "./picker/own-dialog.js";
import { addOwn } from "./picker/own-tokenizers.js";
import { onFileChosen, request } from "./server.js";

/** @import {CatalogueRow, Config, TokenizerInfo} from "./protocol" */
/** @import {Store} from "./store.js" */

/**
 * @typedef {object} PickerKind
 * @property {string} [label] For a picker that adds a tokenizer, and so shows none.
 * @property {CatalogueRow[]} [models] They are listed before the tokenizers.
 * @property {"weights" | "prices"} [of] What is wanted of a model, where no tokenizer will do.
 */

const SEARCH_HINTS = {
  weights: "Search, or type the Hub owner/name of a model with safetensors",
  prices: "Search, or type a model’s name as its API has it",
  any: "Search by model (GPT-4o, Sonnet, Gemini, BERT), or type a Hub owner/name",
};

let pickers = 0;

/** "GPT-4o", "gpt 4o" and "gpt4o" are one name. @param {string} name */
const fold = (name) => name.toLowerCase().replace(/[\s_-]/g, "");

/** @param {string} name */
const wordsOf = (name) => name.toLowerCase().split(/[\s_-]+/);

/** Words that tell models apart, but not their tokenizers: "Llama 3.1 8B Instruct". */
const SAME_TOKENIZER = /^([\d.]+[bm]|instruct|chat)$/;

/** @param {TokenizerInfo & {tokenizer?: string}} info */
function vocabulary({ vocabSize, algorithm, tokenizer }) {
  if (tokenizer !== undefined) return "";
  if (algorithm === "reconstruction") return "unofficial, no ids";
  return vocabSize ? `${number(vocabSize)} ids` : "no vocabulary";
}

/**
 * 3 for one of the row's names, 2 for the start of one, 1 for words of the row, else 0.
 * @param {CatalogueRow} row
 * @param {string} query
 * @param {boolean} [isPriced] A model's size then matters, since it has a price of its own.
 */
function relevance(row, query, isPriced = false) {
  const names = [row.key, row.title, ...row.models, ...row.aliases].map(fold);
  const words = wordsOf(query);
  const wanted = [fold(query), words.filter((word) => !SAME_TOKENIZER.test(word)).join("")];
  if (isPriced) wanted.pop();
  if (names.some((name) => name && wanted.includes(name))) return 3;
  if (names.some((name) => name.startsWith(wanted[0]))) return 2;
  const ofModel = row.tokenizer !== undefined;
  const described = ofModel ? row.aliases : [...row.models, ...row.aliases, row.algorithm];
  const known = [row.key, row.title, row.family, ...described].flatMap(wordsOf);
  // A number must match whole: "Llama 2" is not "Llama 3.2".
  /** @type {(word: string, each: string) => boolean} */
  const fits = (word, each) => (/\d/.test(word) ? each === word : each.includes(word));
  return words.every((word) => known.some((each) => fits(word, each))) ? 1 : 0;
}

/**
 * The catalogue's name for a model or tokenizer, if it has one.
 * @param {CatalogueRow[]} catalogue
 * @param {string} name
 */
export const catalogueKey = (catalogue, name) =>
  catalogue.find((row) => relevance(row, name) === 3)?.key ?? name;

export class Picker {
  /** Which tokenizers are listed, for a view that cannot use them all. */
  offers = (/** @type {TokenizerInfo} */ _row) => true;
  #config;
  #store;
  #onChoose;
  #models;
  #tokenizers;
  #of;
  #offline = false;
  #chosen = "";
  #id = `tv-picker-${++pickers}`;
  #title = element("strong");
  #facts = element("small");
  #button = element(
    "button",
    { type: "button", class: "tv-button tv-picker-button", "data-testid": "tokenizer-picker" },
    this.#title,
    " ",
    this.#facts,
  );
  #search = element("input", {
    role: "combobox",
    "aria-label": "Search tokenizers",
    "aria-controls": this.#id,
    "aria-expanded": "true",
    autocomplete: "off",
    spellcheck: "false",
    maxlength: "300",
  });
  #list = element("div", { id: this.#id, class: "tv-options", role: "listbox" });
  #popup = element("div", { class: "tv-popup", hidden: "" });
  #manageButton = button("Rename or remove yours", () => this.#manage());
  #notices;

  /**
   * @param {HTMLElement} container
   * @param {Config} config
   * @param {Store} store
   * @param {(name: string) => void} onChoose
   * @param {AbortSignal} signal
   * @param {PickerKind} [kind]
   */
  constructor(container, config, store, onChoose, signal, { label, models = [], of } = {}) {
    if (label) {
      this.#title.textContent = label;
      this.#button.removeAttribute("data-testid");
    }
    this.#config = config;
    this.#store = store;
    this.#onChoose = onChoose;
    this.#models = models;
    this.#tokenizers = of ? [] : config.catalogue;
    this.#of = of;
    this.#search.placeholder = SEARCH_HINTS[of ?? "any"];

    const chooser = element("input", { type: "file", hidden: "", "data-testid": "tokenizer-file" });
    const formats = element("small", {}, ".json, .model or vocab.txt");
    const uploadButton = element("button", { type: "button" }, "Upload a tokenizer", formats);
    const messages = element("div", { class: "tv-notices", role: "status" });
    this.#notices = new Notices(messages);
    this.#popup.append(
      this.#search,
      this.#list,
      messages,
      ...(of ? [] : [uploadButton, this.#manageButton]),
    );
    container.append(this.#button, this.#popup, chooser);

    this.#list.ariaLabel = "Tokenizers";
    this.#button.ariaHasPopup = "listbox";
    this.#button.onclick = () => (this.#popup.hidden ? this.open() : this.#close());
    this.#search.oninput = () => this.#fill();
    this.#search.onkeydown = (event) => this.#onKey(event);
    uploadButton.onclick = () => chooser.click();
    onFileChosen(chooser, (file) => this.#upload(file));
    dismissOutside(container, () => this.#close(), signal);
    this.#close();
  }

  get #rows() {
    return [...this.#models, ...this.#tokenizers];
  }

  /**
   * Show the chosen name, with what is known about it so far.
   * @param {string} name
   * @param {{key: string, title: string, remark?: string}} [meant] What the server took it for.
   */
  show(name, meant) {
    this.#chosen = name;
    const key = meant?.key ?? name;
    const info = [...this.#rows, ...this.#store.state.extras].find((row) => row.key === key);
    const title = meant?.title ?? info?.title ?? (name.startsWith("upload:") ? "Upload" : name);
    const ownName = title !== key && !info?.isUpload && (info || meant) ? key : "";
    const known = [ownName, info?.algorithm, info && vocabulary(info)];
    const facts = meant?.remark ?? known.filter(Boolean).join(" · ");
    setText(this.#title, title);
    setText(this.#facts, facts);
    this.#button.title = `${title} ${facts}`;
    this.#button.ariaLabel = `${this.#of ? "Model" : "Tokenizer"}: ${this.#title.textContent} ${facts}`;
  }

  /** Keep a tokenizer from outside the catalogue in the list. @param {TokenizerInfo} info */
  remember(info) {
    const { extras } = this.#store.state;
    if (this.#of || [...this.#rows, ...extras].some((row) => row.key === info.key)) return;
    this.#store.update({ extras: [...extras, info] });
    if (this.#chosen) this.show(this.#chosen);
  }

  /**
   * @param {boolean} disabled
   * @param {string} reason
   */
  disable(disabled, reason) {
    Object.assign(this.#button, { disabled, title: disabled ? reason : "" });
  }

  async open() {
    this.#popup.hidden = false;
    this.#button.ariaExpanded = "true";
    this.#search.value = "";
    this.#manageButton.hidden = isWidget() || !this.#store.state.extras.length;
    this.#notices.keepOnly();
    this.#fill();
    this.#search.focus();
    if (this.#of) return;
    try {
      const answer = await (await request(`${this.#config.base}/catalogue`)).json();
      [this.#tokenizers, this.#offline] = [answer.rows, answer.offline];
      // In place: a list drawn anew would swallow a click that is under way.
      for (const row of this.#rows) {
        this.#options()
          .find((o) => o.dataset.key === row.key)
          ?.children[3]?.replaceWith(this.#status(row));
      }
    } catch (error) {
      this.#notices.show("upload", "error", messageOf(error));
    }
  }

  #close() {
    this.#popup.hidden = true;
    this.#button.ariaExpanded = "false";
  }

  #manage() {
    this.#close();
    this.#button.focus();
    const page = /** @type {HTMLElement} */ (this.#button.closest(".tv-app"));
    manageOwn(page, this.#config, this.#store);
  }

  /** @param {string} name */
  #choose(name) {
    this.#close();
    this.#button.focus();
    this.#onChoose(name);
  }

  #fill() {
    const query = this.#search.value.trim();
    const yours = { family: "Yours", models: [], downloadBytes: 0 };
    const own = this.#of ? [] : this.#store.state.extras;
    const extras = own.map((info) => ({ ...info, ...yours, aliases: [] }));
    const isPriced = this.#models.length > 0 && this.#of !== "weights";
    const ranked = [...extras, ...this.#rows]
      .filter(this.offers)
      .map((row) => ({ row, score: query ? relevance(row, query, isPriced) : 1 }))
      .filter(({ score }) => score)
      .sort((a, b) => b.score - a.score);
    const items = ranked.flatMap(({ row }, index) => {
      const opensFamily = !query && row.family !== ranked[index - 1]?.row.family;
      const heading = element("div", { class: "tv-family", "aria-hidden": "true" }, row.family);
      return [...(opensFamily ? [heading] : []), this.#rowOption(row)];
    });
    const closed = this.#models.length || ranked[0]?.score === 3 ? null : this.#closedMaker(query);
    if (closed) {
      const why = `No exact count exists for ${closed.title}. ${closed.reason}`;
      this.#notices.show("closed", "info", `${why} For an estimate, count a request on Chat.`);
    } else this.#notices.hide("closed");
    // A repository's or an API's name must not lead to a row that merely resembles it.
    const best = ranked[0]?.score ?? 0;
    const isApiName = isPriced && best < 2 && /^\S*[-:]\S*$/.test(query) && /\d/.test(query);
    if (isApiName || (query.includes("/") && best < 3)) items.unshift(this.#typedOption(query));
    else if (query && (!best || (isPriced && best < 3)) && !closed)
      items.push(this.#typedOption(query));
    this.#list.replaceChildren(...items);
    const options = this.#options();
    options.forEach((option, index) => (option.id = `${this.#id}-${index}`));
    const current = options.find((option) => option.ariaCurrent === "true");
    this.#activate((!query && current) || options[0]);
  }

  /** @param {string} query */
  #closedMaker(query) {
    const wanted = fold(query);
    /** @type {(name: string) => boolean} */
    const fits = (name) =>
      wanted.startsWith(name) || (wanted.length > 3 && name.startsWith(wanted));
    return this.#config.closedMakers.find(
      ({ names }) => !query.includes("/") && names.map(fold).some(fits),
    );
  }

  #options() {
    return [.../** @type {NodeListOf<HTMLElement>} */ (this.#list.querySelectorAll(".tv-option"))];
  }

  /** @param {CatalogueRow} row */
  #rowOption(row) {
    const key = row.isUpload || row.key === row.title ? "" : row.key;
    const models = element("small", {}, row.models.join(", "));
    return this.#option(
      row.key,
      element("div", {}, element("strong", {}, row.title), " ", element("samp", {}, key), models),
      element("small", {}, row.algorithm),
      element("small", {}, vocabulary(row)),
      this.#status(row),
    );
  }

  /** @param {CatalogueRow} row */
  #status(row) {
    const { downloadBytes } = this.#tokenizers.find(({ key }) => key === row.tokenizer) ?? row;
    if (downloadBytes === null) return element("small");
    if (downloadBytes === 0) return element("small", { class: "tv-ready" }, "Ready");
    return element(
      "small",
      {},
      this.#offline ? "Needs network" : `Download ${megabytes(downloadBytes)}`,
    );
  }

  /** @param {string} name */
  #typedOption(name) {
    const hint =
      this.#of === "weights"
        ? "A Hub owner/name. Only its embeddings are downloaded, once you have seen their size."
        : name.includes("/") && !this.#of
          ? "A model with its provider’s prefix, or a Hub repository, of which only the tokenizer is downloaded."
          : "Not in the list by this name. A dated, prefixed or fine-tuned model’s name still works.";
    const label = element("strong", {}, `${this.#of === "prices" ? "Use" : "Load"} “${name}”`);
    return this.#option(name, element("div", {}, label, element("small", {}, hint)));
  }

  /**
   * @param {string} name
   * @param {HTMLElement[]} content
   */
  #option(name, ...content) {
    const option = element(
      "div",
      { class: "tv-option", role: "option", "data-key": name },
      ...content,
    );
    option.ariaCurrent = String(name === this.#chosen);
    option.onclick = () => this.#choose(name);
    option.onpointermove = () => this.#activate(option, false);
    return option;
  }

  /** @param {HTMLElement | undefined} active */
  #activate(active, scroll = true) {
    for (const option of this.#options()) option.ariaSelected = String(option === active);
    this.#search.setAttribute("aria-activedescendant", active?.id ?? "");
    if (scroll) active?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const options = this.#options();
    const index = options.findIndex((option) => option.ariaSelected === "true");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) this.#activate(options.at((index + step) % options.length));
    else options[index]?.click();
  }

  /** @param {File} file */
  async #upload(file) {
    this.#notices.show("upload", "info", `Reading ${file.name}…`);
    try {
      const info = await addOwn(this.#config, this.#store, file);
      this.#choose(info.key);
    } catch (error) {
      if (this.#popup.hidden) this.open();
      this.#notices.show("upload", "error", messageOf(error));
    }
  }
}
