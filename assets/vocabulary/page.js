// The Vocabulary page: ten views of one form.

import { mounting } from "../shared/controller.js";
import { button, element, number, ref, setText, tabs } from "../shared/dom.js";
import { Notices } from "../shared/notices.js";
import { pager } from "../shared/pager.js";
import { addOwn } from "../shared/picker/own-tokenizers.js";
import { setUpTermsFile, uploadBox } from "./uploads.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Options} from "../shared/protocol" */
/** @import {View} from "../shared/view" */

const HINTS = /** @type {Record<string, string>} */ ({
  text: "Any part of a token",
  id: "262, or 1 2 3, or 100-200",
  pattern: "A regular expression, such as ^ ?\\d{3}$",
});
// SentencePiece models and the baselines have no tokenizer.json to save new tokens in.
const EXTENSIBLE = /^(byte-level )?(BPE|WordPiece|Unigram)$/;
const NO_TICKS = { tick: [], untick: [] };

/** @implements {View} */
class Vocabulary {
  canCancel = true;
  failureTitle = () => "Nothing to show yet";
  #page;
  #pickers;
  #uploadBoxes;
  #showPart;
  #showPaging;
  #keptNotices;
  /** The tokenizers that the last message was made with, by name. */
  #loaded = {};
  /** The name of the tokenizer that is on screen, if the view has made one. */
  #product = "";
  #isTypingSize = false;

  /** @param {Controller} page */
  constructor(page) {
    const { root, config } = (this.#page = page);
    this.#pickers = {
      tokenizer: page.picker("tokenizer", "tokenizer"),
      other: page.picker("other", "other"),
      model: page.picker("model", "model", { models: config.models, of: "weights" }),
      base: page.picker("base", (base) => ({ base, ...NO_TICKS })),
      against: page.picker("against", "against"),
    };
    this.#pickers.base.offers = ({ algorithm }) => EXTENSIBLE.test(algorithm);
    this.#uploadBoxes = [uploadBox(page, "corpus", NO_TICKS), uploadBox(page, "translations")];
    this.#showPart = tabs(ref(root, "parts"), (view) => page.change({ view }));
    this.#showPaging = pager(ref(root, "pager"), (offset) => page.change({ offset }));
    this.#keptNotices = new Notices(ref(root, "kept"));
    setUpTermsFile(page);
    for (const { title, vocabulary, width, is_tied: tied, rest } of config.shapes) {
      const typed = { entries: number(vocabulary), width: number(width), rest: number(rest) };
      ref(root, "shapes").append(button(title, () => page.change({ ...typed, tied })));
    }
    ref(root, "keep").onclick = () => this.#keep();
    ref(root, "html").onchange = ({ target }) => this.#tick(/** @type {any} */ (target));
    const size = ref(root, "size");
    size.addEventListener("input", () => (this.#isTypingSize = true));
    size.onkeydown = ({ key }) => {
      if (key !== "Enter") return;
      this.#isTypingSize = false;
      page.change({}, { go: true });
    };
    size.onblur = () => {
      this.#isTypingSize = false;
      this.#keepIfTrained();
    };
  }

  /** @param {Options} changes */
  adjust(changes) {
    const { options, config } = this.#page;
    // The opening search is an example, and would hide the longest tokens.
    const isExample = (changes.search ?? options.search) === config.options.search.default;
    return {
      offset: 0,
      ...changes,
      ...(changes.view === "longest" && isExample && { search: "" }),
    };
  }

  /** @type {(options: Options, changes: Options) => void} */
  showOptions(options, changes) {
    const { root } = this.#page;
    // A view's tab lists the views of its part, and a part is named after the first of them.
    const tab = ref(root, "views").querySelector(`[data-value=${options.view}]`);
    this.#showPart(tab?.getAttribute("data-views")?.split(" ")[0] ?? "");
    this.#pickers.base.show(options.base);
    for (const box of this.#uploadBoxes) box.show();
    ref(root, "search", HTMLInputElement).placeholder = HINTS[options.by];
    if ("view" in changes) this.#showPaging(undefined);
    this.#labelMix();
  }

  /** Each link parameter of a view, with the option that it stands for. @param {string} view */
  #linkedIn(view) {
    const { linkParameters, linkedOptions } = this.#page.config;
    const names = `view tokenizer ${linkParameters[view]}`.trim().split(" ");
    return names.map((name) => [name, linkedOptions[view]?.[name] ?? name]);
  }

  /** @type {View["fromLink"]} */
  fromLink = (read, query) => {
    // A link without a search or terms empties them, and one without a text leaves it as it is.
    /** @type {Options} */
    const ifAbsent = { search: "", terms: "", text: this.#page.options.text };
    const changes = this.#linkedIn(read.view).map(([name, option]) => [
      option,
      query.has(name) ? read[name] : (ifAbsent[option] ?? this.#defaultOf(option)),
    ]);
    return Object.fromEntries(changes);
  };

  /** @param {string} option */
  #defaultOf = (option) => this.#page.config.options[option].default;

  /** @type {View["toLink"]} */
  toLink = (options) => {
    const { view, terms } = options;
    const hasUpload = this.#uploadBoxes.some((box) => box.isInUse());
    const hasTerms = view === "extend" && terms.trim() !== "";
    const linked = this.#linkedIn(view)
      .filter(([, option]) => options[option] || this.#defaultOf(option))
      .map(([name, option]) => [name, options[option]]);
    return {
      // Terms that were suggested from an upload are words of the user's text.
      options: { ...Object.fromEntries(linked), ...(hasUpload && !hasTerms && NO_TICKS) },
      holds: view === "vectors" ? "your text" : hasTerms ? "your terms" : "your choices",
      warning: hasUpload ? "Your upload is not in the link, so send its files too." : undefined,
    };
  };

  /** @type {View["fileName"]} */
  fileName = ({ view }, format) =>
    ({ json: "tokenizer", txt: "held-out" })[format] ?? `vocabulary-${view}`;

  failedPicker() {
    const { root, options } = this.#page;
    const shown = Object.entries(this.#pickers).filter(([option]) => !ref(root, option).hidden);
    return (shown.find(([option]) => !(options[option] in this.#loaded)) ?? shown[0])[1];
  }

  /** @param {string} key */
  pick(key) {
    const [kind, value] = key.split(":");
    const filters = { kind, script: value, search: "", shortest: "", longest: "" };
    this.#page.change(kind === "share" ? { share: value } : { view: "search", ...filters });
  }

  /** @param {HTMLInputElement} box */
  #tick({ dataset: { term }, checked }) {
    const { tick, untick } = this.#page.options;
    const others = (/** @type {string[]} */ terms) => terms.filter((each) => each !== term);
    const changes = { tick: others(tick), untick: others(untick) };
    changes[checked ? "tick" : "untick"].push(term ?? "");
    this.#page.change(changes, {}, false);
  }

  wait() {
    this.#product = "";
    ref(this.#page.root, "keep").hidden = true;
    this.#keptNotices.keepOnly();
  }

  /** @param {any} message */
  receive({ tokenizers = {}, languages, progress }) {
    this.#loaded = tokenizers;
    if (!languages || progress) return;
    /** @type {{offered: [string, string][]} & Record<string, any>} */
    const { offered, ...chosen } = languages;
    for (const [name, code] of Object.entries(chosen)) {
      const select = ref(this.#page.root, name, HTMLSelectElement);
      const listed = [...select.options].map(({ value, text }) => [value, text]);
      if (listed.join() !== offered.join())
        select.replaceChildren(...offered.map(([key, title]) => new Option(title, key)));
      select.value = code;
    }
    this.#page.keep(chosen);
    this.#labelMix();
  }

  #labelMix() {
    const { root, options } = this.#page;
    const [first, second] = ["first", "second"].map(
      (name) => ref(root, name, HTMLSelectElement).selectedOptions[0]?.text ?? `the ${name}`,
    );
    const label = `Train on ${100 - options.share}% ${first}, ${options.share}% ${second}`;
    setText(ref(root, "mixLabel"), label);
  }

  /** @param {{paging?: import("../shared/pager.js").Paging, product?: string, hasOwnTerms?: boolean}} reply */
  draw({ paging, product = "", hasOwnTerms = false }) {
    const { root } = this.#page;
    this.#showPaging(paging);
    ref(root, "top", HTMLInputElement).disabled = hasOwnTerms;
    this.#product = product;
    ref(root, "keep").hidden = !product;
    this.#keepIfTrained();
    // The controller is about to draw the table again, which would drop the focus.
    const term = document.activeElement?.getAttribute("data-term");
    const box = () => root.querySelector(`[data-term="${CSS.escape(term ?? "")}"]`);
    if (term) queueMicrotask(() => /** @type {HTMLElement | null} */ (box())?.focus());
  }

  withdraw() {
    this.#showPaging(undefined);
  }

  /** What was trained on the user's own text is theirs without asking, unless its size is half typed. */
  #keepIfTrained() {
    const { view, corpus, kept } = this.#page.options;
    const isNew = view === "train" && corpus && this.#product && kept !== this.#product + corpus;
    if (isNew && !this.#isTypingSize) this.#keep();
  }

  #keep() {
    const { root, config, store, options } = this.#page;
    const name = this.#product;
    this.#page.keep({ kept: name + options.corpus });
    ref(root, "keep").hidden = true;
    this.#keptNotices.attempt(async () => {
      const content = await (await this.#page.exported("json")).blob();
      const { key, title } = await addOwn(config, store, new File([content], name));
      const href = `./?${new URLSearchParams({ tokenizer: key })}`;
      const open = element("a", { href, class: "tv-link" }, "Open it in Explore");
      const text = `It is in your tokenizer picker on every page, as “${title}”. `;
      this.#keptNotices.show("kept", "info", text, open);
    });
  }
}

// `kept` names what was last added to the user's tokenizers, so that a reload does not add it again.
export const mount = mounting(Vocabulary, { kept: "", corpusTitle: "", translationsTitle: "" });
