// The Chat page: a request, under one model's format or two.

import { ENTERED, linkParts, OPENING, takeLink } from "./choices.js";
import { Column } from "./column.js";
import { MessageForm } from "./messages.js";
import { button, element, number, ref, setText, tabs } from "../shared/dom.js";
import { bindFields } from "../shared/fields.js";
import { setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import { Live } from "../shared/live.js";
import { mounting, sizeFailure } from "../shared/page.js";
import { Picker } from "../shared/picker.js";
import { keepingReplaced, restoreOffer } from "../shared/replaced.js";
import { Status } from "../shared/status.js";
import { TextInput } from "../shared/text-input.js";

/** @import {Choices, Rates} from "./choices.js" */
/** @import {Drawn} from "./column.js" */
/** @import {Page} from "../shared/page.js" */
/** @import {Config, Example, Failure} from "../shared/protocol" */

/** @typedef {Example & {tokenizers?: string[]}} ChatExample */
/** @typedef {Config & {lenders: [string, string][], sampleTemplate: string}} ChatConfig */
/**
 * @typedef {object} Answer
 * @property {Drawn[]} columns
 * @property {number} reserve What an empty field for the reserved output stands for.
 * @property {{model: string, key: string} | null} named The request's own model, if it is known.
 * @property {string | null} closed Why the request's own model cannot be counted.
 */

export const mount = mounting((/** @type {Page<ChatConfig>} */ page) => new Chat(page));

class Chat {
  #page;
  #live;
  #status;
  #pickers;
  #input;
  #form;
  #columns;
  #showFields;
  #offerRestore;
  #showView;
  #showEditor;
  #retry = false;
  /** @type {Drawn[]} */
  #drawn = [];

  /** @param {Page<ChatConfig>} page */
  constructor(page) {
    const { root, config, store, notices, signal } = (this.#page = page);
    const listener = {
      question: () => ({ ...this.#source(), retry: this.#retry }),
      onAnswer: (/** @type {Answer} */ answer) => this.#show(answer),
      onFailure: (/** @type {Failure} */ { error }) => this.#showProblem(error),
      onProgress: (/** @type {any} */ { label, share }) => {
        const bar = element("progress", { "aria-label": "Loading" });
        this.#status.show(label, Object.assign(bar, share === null ? {} : { value: share }));
      },
    };
    this.#live = new Live(config.base, listener, signal);
    this.#status = new Status(root, () => {});
    /** @type {(part: string, place: number, label?: string) => Picker} */
    const picker = (part, place, label) =>
      new Picker(
        ref(root, part),
        config,
        store,
        (name) => this.#choose(place, name),
        signal,
        label,
      );
    this.#pickers = [
      picker("picker", 0),
      picker("second", 1),
      picker("adder", 1, "Add a tokenizer"),
    ];
    ref(root, "remove").onclick = () =>
      this.#change({ tokenizers: this.#choices.tokenizers.slice(0, 1) });

    store.update({ request: store.state.request ?? config.examples[0].text });
    const onEdit = () => this.#ask(false);
    this.#input = new TextInput(ref(root, "input"), config, store, notices, onEdit, "request");
    this.#input.offerExamples(ref(root, "examples"), config.examples, (example) => {
      const { tokenizers } = /** @type {ChatExample} */ (example);
      if (tokenizers) this.#change({ tokenizers, template: "" });
    });
    ref(root, "text", HTMLTextAreaElement).placeholder =
      "Paste a messages list or a whole request body, or drop a file here.";
    this.#form = new MessageForm(
      ref(root, "messages"),
      (text, losesText) => (losesText ? this.#input.replace(text) : this.#input.overwrite(text)),
      () => this.#openJson(),
    );
    this.#columns = [...root.querySelectorAll("article")].map(
      (article) =>
        new Column(article, {
          onModel: (name, model) =>
            this.#change({ models: { ...this.#choices.models, [name]: model } }),
          onRates: (model, rates) => this.#editRates(model, rates),
          onRetry: () => this.#change({}, true),
        }),
    );
    const templates = ref(root, "template", HTMLSelectElement);
    templates.append(
      ...config.lenders.map(([key, title]) => new Option(`${title}’s template`, key)),
    );
    this.#offerRestore = restoreOffer(notices, ENTERED, (changes) => this.#change(changes));
    this.#showFields = bindFields(root, (changes) => this.#change(changes));
    this.#showView = tabs(ref(root, "views"), (view) => this.#change({ view }));
    this.#showEditor = tabs(ref(root, "editors"), (editor) => this.#change({ editor }));
    const download = () => ({
      source: this.#source(),
      name: `chat-${this.#choices.tokenizers[0]}`,
    });
    setUpDownloads(root, config, download, notices, signal);
    setUpSharing(root, config, () => this.#linkParts(), signal);

    const link = takeLink(
      config,
      [...templates.options].map(({ value }) => value),
    );
    if (link?.text !== undefined) this.#input.replace(link.text);
    this.#change(link ? keepingReplaced(link.choices, this.#choices, OPENING, ENTERED) : {});
  }

  get #choices() {
    return { ...OPENING, ...this.#page.store.state.chat };
  }

  /** Prices that were edited on Languages hold here too. */
  get #prices() {
    return { ...this.#page.store.state.languages?.money.prices, ...this.#choices.prices };
  }

  #source() {
    const { replaced, ...choices } = this.#choices;
    return { op: "chat", ...choices, prices: this.#prices, text: this.#input.text };
  }

  #linkParts() {
    const { tokenizers, models } = this.#choices;
    const priced = tokenizers.map((name, n) => this.#drawn[n]?.form?.model ?? models[name] ?? "");
    return linkParts({ ...this.#choices, prices: this.#prices }, this.#input.text, priced);
  }

  /**
   * @param {number} place
   * @param {string} name
   */
  #choose(place, name) {
    this.#change({ tokenizers: this.#choices.tokenizers.toSpliced(place, 1, name) }, true);
  }

  /**
   * @param {string} model
   * @param {Rates} rates
   */
  #editRates(model, rates) {
    const edited = { ...this.#prices[model], ...rates };
    this.#change({ prices: { ...this.#choices.prices, [model]: edited } });
  }

  /** With the caret at a line and column, if they are given. */
  #openJson(line = 0, column = 0) {
    this.#change({ editor: "json" });
    const area = ref(this.#page.root, "text", HTMLTextAreaElement);
    const lines = area.value.split("\n", line);
    const inLine = [...(lines.pop() ?? "")].slice(0, column - 1).join("");
    const caret = [...lines, inLine].join("\n").length;
    if (line) area.setSelectionRange(caret, caret + 1);
    area.focus();
  }

  /** @param {Partial<Choices>} changes */
  #change(changes, retry = false) {
    const { root, store, config } = this.#page;
    const choices = { ...this.#choices, ...changes };
    if (changes.template === "pasted") {
      choices.editor = "template";
      choices.pasted ||= config.sampleTemplate;
    } else if (choices.editor === "template" && choices.template !== "pasted") {
      choices.editor = "messages";
    }
    store.update({ chat: choices });
    choices.tokenizers.forEach((name, place) => this.#pickers[place].show(name));
    const isPair = choices.tokenizers.length > 1;
    ref(root, "adder").hidden = isPair;
    ref(root, "second").hidden = ref(root, "remove").hidden = !isPair;
    ref(root, "templateTab").hidden = choices.template !== "pasted";
    const editors = /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-editor]"));
    for (const part of editors) part.hidden = part.dataset.editor !== choices.editor;
    this.#showFields(choices);
    this.#offerRestore(choices);
    this.#showView(choices.view);
    this.#showEditor(choices.editor);
    if ("view" in changes) ref(root, "columns").scrollTo(0, 0);
    this.#ask(!("pasted" in changes), retry);
  }

  /** @param {boolean} urgent */
  #ask(urgent, retry = false) {
    const text = this.#input.text;
    this.#retry = retry;
    if (this.#choices.editor === "messages") this.#form.show(text);
    const failure = sizeFailure(text, this.#page.config.limits.textBytes, "The request");
    if (failure) {
      this.#live.forget();
      return this.#showProblem(failure.error);
    }
    this.#live.ask(urgent);
    this.#status.wait();
  }

  /** @param {Answer} answer */
  #show({ columns, reserve, named, closed }) {
    const { root, notices } = this.#page;
    this.#showColumns(columns);
    ref(root, "reserved", HTMLInputElement).placeholder = number(reserve);
    if (closed) notices.show("model", "warning", `${closed} The counts here are another model’s.`);
    else if (named && !this.#choices.tokenizers.includes(named.key)) {
      const use = button("Count with it", () => this.#choose(0, named.key));
      notices.show("model", "info", `The request is for ${named.model.slice(0, 60)}.`, use);
    } else notices.hide("model");
    this.#status.settle();
  }

  /** @param {Drawn[]} columns */
  #showColumns(columns) {
    this.#drawn = columns;
    this.#columns.forEach((column, place) => column.show(columns[place], this.#prices));
    columns.forEach(({ info }, place) => info && this.#pickers[place].remember(info));
    const failures = columns.reduce((sum, column) => sum + (column.failures ?? 0), 0);
    setText(ref(this.#page.root, "failures"), failures ? String(failures) : "");
  }

  /** @param {string} message */
  #showProblem(message) {
    const [, line, column] = (/at line ([\d,]+), column ([\d,]+):/.exec(message) ?? []).map(
      (text) => Number(text.replaceAll(",", "")),
    );
    const goThere = line
      ? [button("Go there", () => this.#openJson(line, column), "tv-button")]
      : [];
    this.#showColumns([]);
    this.#page.notices.hide("model");
    this.#status.settle();
    this.#status.show("No count for now", element("p", { role: "alert" }, message), ...goThere);
  }
}
