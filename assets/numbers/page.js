// The Numbers page: a line-up of tokenizers, and fields that are kept as typed.

import { button, element, ref, tabs } from "../shared/dom.js";
import { bindFields, fieldsForLink, fieldsFromLink } from "../shared/fields.js";
import { setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import { take } from "../shared/link.js";
import { Live } from "../shared/live.js";
import { mounting } from "../shared/page.js";
import { PanelView, pictureFinisher } from "../shared/panel.js";
import { catalogueKey, Picker } from "../shared/picker.js";
import { keepingReplaced, NOTHING_REPLACED, restoreOffer } from "../shared/replaced.js";

/** @import {Page} from "../shared/page.js" */
/** @import {Failure, Panel, TokenizerInfo} from "../shared/protocol" */

/** @typedef {typeof OPENING} Choices */
/** @typedef {{name: string, title: string, info: TokenizerInfo | null, error: string | null}} Row */
/** @typedef {{rows: Row[], mapped?: string, panel?: Panel, problem?: string}} Answer */

const OPENING = {
  tokenizers: ["gpt2", "cl100k_base", "mistral-v1", "bert-base-uncased"],
  view: "split",
  text: "7\n380\n521\n2024\n98765\n1234567\n80000000\n9.11",
  leadingSpace: false,
  commas: false,
  mapped: "",
  start: "0",
  end: "9,999",
  colouring: "count",
  first: "48375",
  second: "976248",
  operation: "sum",
  replaced: NOTHING_REPLACED,
};
const ENTERED = ["text", "start", "end", "first", "second"];
const CHOICES = {
  view: ["split", "map", "years", "length", "arithmetic", "formats"],
  colouring: ["count", "pattern"],
  operation: ["sum", "product"],
};
const CHARTED = ["map", "years", "length"];
/** Each link parameter, by the field that it holds. */
const PARAMETERS = {
  view: "view",
  leadingSpace: "space",
  commas: "commas",
  mapped: "map",
  start: "from",
  end: "to",
  colouring: "colour",
  first: "a",
  second: "b",
  operation: "op",
};

export const mount = mounting((page) => new Numbers(page));

class Numbers {
  #page;
  #live;
  #view;
  #adder;
  #showTab;
  #showFields;
  #offerRestore;
  #retry = false;
  #drawnRows = "";

  /** @param {Page} page */
  constructor(page) {
    const { root, config, store, notices, signal } = (this.#page = page);
    const listener = {
      question: () => ({ ...this.#source(), retry: this.#retry }),
      onAnswer: (/** @type {Answer} */ answer) => this.#show(answer, false),
      onFailure: (/** @type {Failure} */ { error }) => this.#showProblem(error),
      onProgress: (/** @type {any} */ { early }) => this.#show(early, true),
    };
    this.#live = new Live(config.base, listener, signal);
    this.#view = new PanelView(page);
    this.#adder = new Picker(
      ref(root, "adder"),
      config,
      store,
      (name) => this.#add(name),
      signal,
      "Add a tokenizer",
    );
    this.#showTab = tabs(ref(root, "views"), (view) => this.#change({ view }));
    this.#showFields = bindFields(root, (changes) => this.#change(changes));
    const download = (/** @type {string} */ format) => ({
      source: this.#source(),
      name: `numbers-${this.#choices.view}`,
      finish: pictureFinisher(this.#view.chart, format),
    });
    setUpDownloads(root, config, download, notices, signal);
    setUpSharing(root, config, () => this.#linkParts(), signal);
    this.#offerRestore = restoreOffer(notices, ENTERED, (changes) => this.#change(changes));
    this.#followLink();
  }

  get #choices() {
    return { ...OPENING, ...this.#page.store.state.numbers };
  }

  #source() {
    const { replaced, ...choices } = this.#choices;
    return { op: "numbers", ...choices };
  }

  #followLink() {
    const link = take(Object.values(PARAMETERS));
    if (!link) return this.#change({});
    const { config } = this.#page;
    const fields = fieldsFromLink(link, PARAMETERS, OPENING, CHOICES);
    const names = [...new Set(link.tokenizers.map((name) => catalogueKey(config.catalogue, name)))];
    const text = link.state.text ?? this.#choices.text;
    const tokenizers = names.length ? names.slice(0, config.limits.compared) : OPENING.tokenizers;
    this.#change(keepingReplaced({ ...fields, tokenizers, text }, this.#choices, OPENING, ENTERED));
  }

  #linkParts() {
    const choices = this.#choices;
    /** @type {Record<string, string>} */
    const texts = choices.view === "split" ? { text: choices.text } : {};
    return {
      tokenizers: choices.tokenizers,
      settings: fieldsForLink(PARAMETERS, OPENING, choices),
      texts,
      holds: "your numbers",
    };
  }

  /** @param {string} name */
  #add(name) {
    const tokenizers = [...new Set([...this.#choices.tokenizers, name])];
    this.#change({ tokenizers, mapped: name }, true);
  }

  /** @param {Partial<Choices>} changes */
  #change(changes, retry = false) {
    const { root, store, config } = this.#page;
    store.update({ numbers: { ...this.#choices, ...changes } });
    this.#retry = retry;
    const choices = this.#choices;
    this.#showFields({ ...choices, mapped: choices.mapped || choices.tokenizers[0] });
    ref(root, "downloadMenu").hidden = !CHARTED.includes(choices.view);
    const most = config.limits.compared;
    this.#adder.disable(
      choices.tokenizers.length >= most,
      `At most ${most} fit. Remove one first.`,
    );
    this.#showTab(choices.view);
    this.#offerRestore(choices);
    this.#live.ask(true);
    this.#view.wait();
  }

  /**
   * @param {Answer} answer
   * @param {boolean} moreToCome
   */
  #show({ rows, mapped, panel, problem }, moreToCome) {
    this.#showRows(rows);
    ref(this.#page.root, "mapped", HTMLSelectElement).value = mapped ?? "";
    if (panel) this.#view.show(panel, this.#choices.view, moreToCome);
    else if (problem || !moreToCome)
      this.#showProblem(problem ?? "No tokenizer here could be loaded. Add another.");
    else this.#view.status.show("Loading…", element("progress", { "aria-label": "Loading" }));
  }

  /** @param {Row[]} rows */
  #showRows(rows) {
    const { root, notices } = this.#page;
    if (JSON.stringify(rows) === this.#drawnRows) return;
    this.#drawnRows = JSON.stringify(rows);
    const members = rows.map(({ name, title, info, error }) => {
      if (info) this.#adder.remember(info);
      const remove = button("✕", () =>
        this.#change({ tokenizers: this.#choices.tokenizers.filter((each) => each !== name) }),
      );
      Object.assign(remove, { ariaLabel: `Remove ${title}`, disabled: rows.length < 2 });
      const label = element("span", {}, info || error ? title : `${title}, loading…`);
      return element(
        "span",
        { class: `tv-button tv-member${error ? " tv-unable" : ""}` },
        label,
        remove,
      );
    });
    ref(root, "lineup").replaceChildren(...members);
    ref(root, "mapped").replaceChildren(
      ...rows.filter(({ info }) => info).map(({ name, title }) => new Option(title, name)),
    );
    const errors = rows.flatMap(({ error }) => (error ? [element("p", {}, error)] : []));
    errors.at(-1)?.append(
      " ",
      button("Try again", () => this.#change({}, true), "tv-link"),
    );
    if (errors.length) notices.show("failures", "warning", ...errors);
    else notices.hide("failures");
  }

  /** @param {string} message */
  #showProblem(message) {
    this.#view.showInstead("Nothing to show yet", element("p", { role: "alert" }, message));
  }
}
