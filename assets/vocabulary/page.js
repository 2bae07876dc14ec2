// The Vocabulary page: ten views of one form.

import { button, element, number, ref, setText, tabs } from "../shared/dom.js";
import { bindFields } from "../shared/fields.js";
import { exported, setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import { Live } from "../shared/live.js";
import { Notices } from "../shared/notices.js";
import { mounting } from "../shared/page.js";
import { pager } from "../shared/pager.js";
import { PanelView, pictureFinisher } from "../shared/panel.js";
import { Picker } from "../shared/picker.js";
import { addOwn } from "../shared/picker/own-tokenizers.js";
import { keepingReplaced, restoreOffer } from "../shared/replaced.js";
import { RunNotices } from "../shared/runs.js";
import { ENTERED, linkParts, MEASURING, OPENING, PARTS, takeLink } from "./choices.js";
import { sourceBox } from "./source.js";
import { setUpTermFiles } from "./terms.js";

/** @import {Page} from "../shared/page.js" */
/** @import {CatalogueRow, Config, Failure, Offer, Panel, TokenizerInfo} from "../shared/protocol" */
/** @import {Choices} from "./choices.js" */

/** @typedef {{title: string, vocabulary: number, width: number, is_tied: boolean, rest: number}} Shape */
/** @typedef {Config & {models: CatalogueRow[], shapes: Shape[]}} VocabularyConfig */
/** @typedef {{go?: boolean, paused?: boolean, cancel?: string, offset?: number}} Orders */
/**
 * @typedef {object} Answer
 * @property {Offer} [offer]
 * @property {Panel} panel
 * @property {import("../shared/runs.js").Run[]} runs
 * @property {boolean} [hasOwnTerms]
 * @property {TokenizerInfo[]} infos
 * @property {import("../shared/pager.js").Paging} [paging]
 * @property {string} [product] The name of the tokenizer that the view has made.
 * @property {{options: [string, string][], first: string, second: string}} [languages]
 */

const HINTS = /** @type {Record<string, string>} */ ({
  text: "Any part of a token",
  id: "262, or 1 2 3, or 100-200",
  pattern: "A regular expression, such as ^ ?\\d{3}$",
});
// Typing in these could restart a worker at every key.
const UNHURRIED = ["size", "mixSize", "top", "terms", "ticks", "rowWidth", "search"];
// SentencePiece models and the baselines have no tokenizer.json to save new tokens in.
const EXTENSIBLE = /^(byte-level )?(BPE|WordPiece|Unigram)$/;

export const mount = mounting((/** @type {Page<VocabularyConfig>} */ page) => new Vocabulary(page));

class Vocabulary {
  #page;
  #live;
  #view;
  #pickers;
  #showers;
  #showPage;
  #keptNotices;
  #runs;
  /** @type {Orders} */
  #orders = {};
  /** The name of the tokenizer that is on screen, if the view has made one. */
  #product = "";
  #isTypingSize = false;

  /** @param {Page<VocabularyConfig>} page */
  constructor(page) {
    const { root, config, store, notices, signal } = (this.#page = page);
    const listener = {
      question: () => ({ ...this.#source(), ...this.#orders }),
      onAnswer: (/** @type {Answer} */ answer) => this.#show(answer),
      onFailure: (/** @type {Failure} */ failure) => this.#showFailure(failure),
      onProgress: (/** @type {any} */ progress) => this.#showProgress(progress),
    };
    this.#live = new Live(config.base, listener, signal);
    this.#view = new PanelView(page, (key) => this.#pick(key));
    this.#keptNotices = new Notices(ref(root, "kept"));
    this.#runs = new RunNotices(notices, (cancel) => this.#change({}, { ...this.#orders, cancel }));
    this.#showPage = pager(ref(root, "pager"), (offset) => this.#change({}, { offset }));
    this.#pickers = ["tokenizer", "other", "model", "base", "against"].map((field) => {
      const choose = (/** @type {string} */ name) => {
        if (field === "tokenizer") store.update({ tokenizer: name });
        this.#change(
          field === "tokenizer" ? {} : { [field]: name, ...(field === "base" && { ticks: {} }) },
        );
      };
      const models = field === "model" ? config.models : undefined;
      const picker = new Picker(ref(root, field), config, store, choose, signal, undefined, models);
      if (field === "base") picker.offers = ({ algorithm }) => EXTENSIBLE.test(algorithm);
      return { field, picker };
    });
    this.#showers = this.#bindControls();
    const download = (/** @type {string} */ format) => ({
      source: this.#source(),
      name: { json: "tokenizer", txt: "held-out" }[format] ?? `vocabulary-${this.#choices.view}`,
      finish: pictureFinisher(this.#view.chart, format),
    });
    setUpDownloads(root, config, download, notices, signal);
    setUpSharing(root, config, () => linkParts(this.#choices, this.#tokenizer), signal);
    const link = takeLink();
    if (link && !link.choices.against)
      store.update({ tokenizer: link.tokenizer ?? config.defaultTokenizer });
    this.#change(link ? keepingReplaced(link.choices, this.#choices, OPENING, ENTERED) : {});
  }

  /** @returns {((choices: Choices) => void)[]} What shows the choices in each. */
  #bindControls() {
    const { root, config, notices } = this.#page;
    for (const { title, vocabulary, width, is_tied: tied, rest } of config.shapes) {
      const fields = {
        entries: number(vocabulary),
        width: number(width),
        tied,
        rest: number(rest),
      };
      ref(root, "shapes").append(button(title, () => this.#change(fields)));
    }
    ref(root, "html").onchange = ({ target }) => {
      if (!(target instanceof HTMLInputElement)) return;
      this.#change({
        ticks: { ...this.#choices.ticks, [target.dataset.term ?? ""]: target.checked },
      });
    };
    const size = ref(root, "size");
    size.addEventListener("input", () => (this.#isTypingSize = true));
    size.addEventListener("keydown", ({ key }) => {
      if (key !== "Enter") return;
      this.#isTypingSize = false;
      this.#change({}, { go: true });
    });
    size.addEventListener("blur", () => {
      this.#isTypingSize = false;
      this.#keepIfTrained();
    });
    const showPart = tabs(ref(root, "parts"), (view) => this.#change({ view }));
    const showView = tabs(ref(root, "views"), (view) => this.#change({ view }));
    const showCorpus = sourceBox(ref(root, "corpusSource"), root, config, {
      route: "domain",
      limit: config.limits.domainBytes,
      onDone: (corpus) => this.#change({ corpus, ticks: {} }),
    });
    const showTranslations = sourceBox(ref(root, "translationsSource"), root, config, {
      route: "translations",
      limit: config.limits.translationBytes,
      onDone: (translations) => this.#change({ translations }),
    });
    setUpTermFiles(ref(root, "ownTerms"), config, (terms) => this.#change({ terms }));
    return [
      bindFields(root, (changes) => this.#change(changes)),
      restoreOffer(notices, ENTERED, (changes) => this.#change(changes)),
      ({ view }) => showPart(PARTS.find((part) => part.includes(view))?.[0] ?? ""),
      ({ view }) => showView(view),
      ({ corpus }) => showCorpus(corpus),
      ({ translations }) => showTranslations(translations),
      ({ mode }) => (ref(root, "search", HTMLInputElement).placeholder = HINTS[mode]),
      () => this.#labelMix(),
    ];
  }

  get #choices() {
    return { ...OPENING, ...this.#page.store.state.vocabulary };
  }

  /** Measuring keeps its own, or a tokenizer that was just trained would be held against itself. */
  get #tokenizer() {
    const { view, against } = this.#choices;
    return MEASURING.includes(view) ? against : this.#page.store.state.tokenizer;
  }

  #source() {
    const { corpus, translations, replaced, kept, ...choices } = this.#choices;
    const handles = { corpus: corpus?.key ?? "", translations: translations?.key ?? "" };
    return {
      op: "vocabulary",
      ...choices,
      ...handles,
      tokenizer: this.#tokenizer,
    };
  }

  /** A click on a chart. @param {string} key */
  #pick(key) {
    const [kind, value] = key.split(":");
    if (kind === "share") return this.#change({ share: value });
    this.#change({ view: "search", kind, script: value, search: "", shortest: "", longest: "" });
  }

  /**
   * @param {Partial<Choices>} changes
   * @param {Orders} [orders]
   */
  #change(changes, orders = {}) {
    const { store, root } = this.#page;
    const choices = { ...this.#choices, ...changes };
    // The opening search is an example, and would hide the longest tokens.
    if (changes.view === "longest" && choices.search === OPENING.search) choices.search = "";
    store.update({ vocabulary: choices });
    this.#orders = orders;
    /** @type {Record<string, any>} */
    const names = { ...choices, tokenizer: store.state.tokenizer };
    for (const { field, picker } of this.#pickers) picker.show(names[field]);
    for (const show of this.#showers) show(choices);
    if ("view" in changes) this.#showPage(undefined);
    this.#product = "";
    ref(root, "keep").hidden = true;
    this.#keptNotices.keepOnly();
    this.#runs.inView = "";
    this.#live.ask("view" in changes || !UNHURRIED.some((field) => field in changes));
    this.#view.wait();
  }

  #labelMix() {
    const { root } = this.#page;
    const share = Number(this.#choices.share);
    const [first, second] = ["first", "second"].map(
      (name) => ref(root, name, HTMLSelectElement).selectedOptions[0]?.text ?? `the ${name}`,
    );
    setText(ref(root, "mixLabel"), `Train on ${100 - share}% ${first}, ${share}% ${second}`);
  }

  /** @param {{label: string, share: number | null, run?: string}} progress */
  #showProgress(progress) {
    this.#runs.show(progress);
    this.#view.showProgress(progress, () =>
      this.#change({}, { paused: true, cancel: this.#runs.inView }),
    );
  }

  /** @param {Answer} answer */
  #show({ offer, panel, infos, paging, product, languages, runs, hasOwnTerms = false }) {
    const { root } = this.#page;
    this.#runs.show({ runs });
    this.#showPage(paging);
    if (offer) {
      // What was stopped before it was agreed to must still be asked about.
      const go = !this.#orders.paused || Boolean(this.#orders.cancel);
      const start = button(offer.action, () => this.#change({}, { go }), "tv-button tv-primary");
      return this.#view.showInstead(offer.title, element("p", {}, offer.text), start);
    }
    for (const info of infos)
      for (const { picker } of this.#pickers.slice(0, 2)) picker.remember(info);
    ref(root, "top", HTMLInputElement).disabled = hasOwnTerms;
    if (languages) this.#showLanguages(languages);
    const focused = document.activeElement?.getAttribute("data-term");
    const { view } = this.#choices;
    this.#view.show(panel, `${view} ${paging?.first} ${paging?.total}`, false);
    if (focused)
      /** @type {HTMLElement | null} */ (
        root.querySelector(`[data-term="${CSS.escape(focused)}"]`)
      )?.focus();
    this.#product = product ?? "";
    if (!product) return;
    Object.assign(ref(root, "keep"), { hidden: false, onclick: () => this.#keep(product) });
    this.#keepIfTrained();
  }

  /** What was trained on the user's own text is theirs without asking, unless its size is half typed. */
  #keepIfTrained() {
    const { view, corpus, kept } = this.#choices;
    const isNew =
      view === "train" && corpus && this.#product && kept !== this.#product + corpus.key;
    if (isNew && !this.#isTypingSize) this.#keep(this.#product);
  }

  /** @param {NonNullable<Answer["languages"]>} languages */
  #showLanguages({ options, ...chosen }) {
    for (const [name, code] of Object.entries(chosen)) {
      const select = ref(this.#page.root, name, HTMLSelectElement);
      if (
        [...select.options].map(({ value }) => value).join() !== options.map(([key]) => key).join()
      )
        select.replaceChildren(...options.map(([key, title]) => new Option(title, key)));
      select.value = code;
    }
    this.#page.store.update({ vocabulary: { ...this.#choices, ...chosen } });
    this.#labelMix();
  }

  /** @param {string} name */
  #keep(name) {
    const { root, config, store } = this.#page;
    store.update({ vocabulary: { ...this.#choices, kept: name + this.#choices.corpus?.key } });
    ref(root, "keep").hidden = true;
    this.#keptNotices.attempt(async () => {
      const content = await (await exported(config.base, this.#source(), "json")).blob();
      const info = await addOwn(config, store, new File([content], name));
      const href = `./?${new URLSearchParams({ tokenizer: info.key })}`;
      const open = element("a", { href, class: "tv-link" }, "Open it in Explore");
      this.#keptNotices.show(
        "kept",
        "info",
        `It is in your tokenizer picker on every page, as “${info.title}”. `,
        open,
      );
    });
  }

  /** @param {Failure} failure */
  #showFailure({ error, tokenizerFailed }) {
    const again = button("Try again", () => this.#change({}, this.#orders), "tv-button");
    this.#showPage(undefined);
    this.#view.showInstead(
      "Nothing to show yet",
      element("p", { role: "alert" }, error),
      ...(tokenizerFailed ? [again] : []),
    );
  }
}
