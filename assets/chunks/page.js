// The Chunks page: a document, a budget, and the cuts on the text.

import { element, ref, setHtml } from "../shared/dom.js";
import { bindFields, fieldsForLink, fieldsFromLink } from "../shared/fields.js";
import { setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import { take } from "../shared/link.js";
import { Live } from "../shared/live.js";
import { mounting, sizeFailure } from "../shared/page.js";
import { pager } from "../shared/pager.js";
import { PanelView } from "../shared/panel.js";
import { Picker } from "../shared/picker.js";
import { TextInput } from "../shared/text-input.js";

/** @import {Page} from "../shared/page.js" */
/** @import {Failure, Panel, Progress, TokenizerInfo} from "../shared/protocol" */

/** @typedef {typeof OPENING} Choices */
/**
 * @typedef {object} Answer
 * @property {Panel} panel
 * @property {string} rule
 * @property {string} html
 * @property {import("../shared/pager.js").Paging} paging
 * @property {TokenizerInfo} tokenizer
 */

const OPENING = { size: "64", overlap: "16", unit: "sentences" };
const PARAMETERS = { size: "size", overlap: "overlap", unit: "by" };
const ALLOWED = { unit: ["tokens", "sentences", "paragraphs"] };

export const mount = mounting((page) => new Chunks(page));

class Chunks {
  #page;
  #live;
  #view;
  #picker;
  #input;
  #showFields;
  #showPage;
  #first = 0;
  #mustScroll = false;

  /** @param {Page} page */
  constructor(page) {
    const { root, config, store, notices, signal } = (this.#page = page);
    const listener = {
      question: () => ({ ...this.#source(), first: this.#first }),
      onAnswer: (/** @type {Answer} */ answer) => this.#show(answer),
      onFailure: (/** @type {Failure} */ failure) => this.#showFailure(failure),
      onProgress: (/** @type {Progress} */ progress) =>
        this.#view.status.showProgress(store.state.tokenizer, progress),
    };
    this.#live = new Live(config.base, listener, signal);
    this.#view = new PanelView(page, (chunk) => this.#goTo(Number(chunk)));
    const onTokenizer = (/** @type {string} */ tokenizer) => {
      store.update({ tokenizer });
      this.#change({});
    };
    this.#picker = new Picker(ref(root, "picker"), config, store, onTokenizer, signal);
    store.update({ document: store.state.document ?? config.examples[0].text });
    const onEdit = () => this.#ask(false);
    this.#input = new TextInput(ref(root, "input"), config, store, notices, onEdit, "document");
    this.#input.offerExamples(ref(root, "examples"), config.examples, () => (this.#first = 0));
    this.#showFields = bindFields(root, (changes) => this.#change(changes));
    this.#showPage = pager(ref(root, "pager"), (chunk) => this.#goTo(chunk));
    const download = () => ({ source: this.#source(), name: `chunks-${store.state.tokenizer}` });
    setUpDownloads(root, config, download, notices, signal);
    const linkParts = () => ({
      tokenizers: [store.state.tokenizer],
      settings: fieldsForLink(PARAMETERS, OPENING, this.#choices),
      texts: { text: this.#input.text },
    });
    setUpSharing(root, config, linkParts, signal);

    const link = take(Object.values(PARAMETERS));
    if (link) store.update({ tokenizer: link.tokenizers[0] ?? config.defaultTokenizer });
    if (link?.state.text !== undefined) this.#input.replace(link.state.text);
    this.#change(link ? fieldsFromLink(link, PARAMETERS, OPENING, ALLOWED) : {});
  }

  get #choices() {
    return this.#page.store.state.chunks ?? OPENING;
  }

  #source() {
    const { tokenizer } = this.#page.store.state;
    return { op: "chunks", ...this.#choices, tokenizer, text: this.#input.text };
  }

  /** @param {Partial<Choices>} changes */
  #change(changes) {
    const { store } = this.#page;
    store.update({ chunks: { ...this.#choices, ...changes } });
    this.#first = 0;
    this.#picker.show(store.state.tokenizer);
    this.#showFields(this.#choices);
    this.#ask(true);
  }

  /** @param {number} chunk */
  #goTo(chunk) {
    this.#first = chunk;
    this.#mustScroll = true;
    this.#ask(true);
  }

  /** @param {boolean} urgent */
  #ask(urgent) {
    const failure = sizeFailure(this.#input.text, this.#page.config.limits.textBytes);
    if (failure) {
      this.#live.forget();
      return this.#showFailure(failure);
    }
    this.#live.ask(urgent);
    this.#view.wait();
  }

  /** @param {Answer} answer */
  #show({ panel, rule, html, paging, tokenizer }) {
    const { root } = this.#page;
    const text = ref(root, "chunked");
    this.#picker.remember(tokenizer);
    setHtml(ref(root, "rule"), rule);
    setHtml(text, html);
    this.#showPage(paging);
    const label = text.querySelector(`[data-chunk="${this.#first}"]`);
    if (this.#mustScroll && label instanceof HTMLElement) text.scrollTop = label.offsetTop - 12;
    this.#mustScroll = false;
    this.#view.show(panel, "", false);
  }

  /** @param {Failure} failure */
  #showFailure(failure) {
    for (const name of ["rule", "chunked"]) setHtml(ref(this.#page.root, name), "");
    if (!failure.tokenizerFailed) {
      const role = this.#input.text ? "alert" : "status";
      return this.#view.showInstead("No chunks for now", element("p", { role }, failure.error));
    }
    this.#view.withdraw();
    this.#view.status.showFailure(
      failure,
      () => this.#picker.open(),
      () => this.#ask(true),
    );
  }
}
