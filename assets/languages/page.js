// The Languages page: its text, its languages and its money form, and what goes around the panel.

import { mounting } from "../shared/controller.js";
import { button, element, ref, setHtml, tabs } from "../shared/dom.js";
import { overLimit } from "../shared/server.js";
import { exceedsBytes } from "../shared/text-size.js";
import {
  fromLink,
  isAboutMoney,
  OWN_STATE,
  RESTORED_TOGETHER,
  textInUse,
  toLink,
  toRows,
  withSource,
} from "./choices.js";
import { Chooser } from "./chooser.js";
import { MoneyForm } from "./money-form.js";
import { OwnText } from "./own-text.js";
import { sentencePager } from "./sentence-pager.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Failure, Options} from "../shared/protocol" */
/** @import {View} from "../shared/view" */
/** @import {Box, Controls, Picked, Reply} from "./types" */

/** @type {import("../shared/protocol").CatalogueRow} */
const OTHER_MODEL = {
  key: "custom",
  title: "Another model",
  family: "Any tokenizer, at your prices",
  models: [],
  aliases: [],
  algorithm: "you choose its tokenizer",
  tokenizer: "",
  vocabSize: null,
  downloadBytes: null,
};

/** @param {Options} options */
const hasNoOwnText = ({ boxes, upload, isTyping }) =>
  (isTyping || !upload) && boxes.filter((/** @type {Box} */ [, text]) => text.trim()).length < 2;

/** @implements {View} */
class Languages {
  canCancel = true;
  entered = ["boxes", "upload"];
  restoredWith = RESTORED_TOGETHER;
  toServer = textInUse;
  #page;
  #pickers;
  #chooser;
  #money;
  #own;
  #showSource;
  #showSentenceSource;
  #showSentence;
  /** @type {Controls | null} */
  #controls = null;

  /** @param {Controller} page */
  constructor(page) {
    const { root, config, notices, signal } = (this.#page = page);
    this.#pickers = {
      main: page.picker("picker", "tokenizer"),
      before: page.picker("before", "before"),
      after: page.picker("after", "after"),
      model: page.picker("model", "model", {
        models: [...config.models, OTHER_MODEL],
        of: "prices",
      }),
    };
    this.#chooser = new Chooser(root, (picked) => this.#choose(picked), signal);
    this.#chooser.show(config.languages, config.widelySpoken, config.widelySpoken[0]);
    this.#money = new MoneyForm(page);
    this.#own = new OwnText(page);
    this.#showSource = tabs(ref(root, "sources"), (source) => {
      const { options } = page;
      // The money views have no room for the boxes, and there is nothing to price yet.
      const needsText = source === "own" && hasNoOwnText(options) && isAboutMoney(options);
      page.change({ ...withSource(options, source), ...(needsText && { view: "premium" }) });
    });
    this.#showSentenceSource = tabs(ref(root, "sentenceSources"), (value) =>
      page.change({ real: value === "corpus", sentence: 1 }),
    );
    this.#showSentence = sentencePager(root, notices, (sentence) => page.change({ sentence }));
    ref(root, "more").onclick = () => page.ask({ in_full: true, retry: true });
  }

  /** @param {string} focus */
  pick(focus) {
    this.#page.change({ focus });
  }

  /** @param {Picked} picked */
  #choose({ languages, ...changes }) {
    const listed = languages === null ? { languages } : languages && this.#ticks(languages);
    this.#page.change({ ...changes, ...listed });
  }

  /** An own text's languages are kept as those left out, which outlasts that text. @param {string[]} chosen */
  #ticks(chosen) {
    const { options, config } = this.#page;
    const all = this.#controls?.own?.languages.map(({ code }) => code);
    if (options.source !== "own" || !all)
      return { languages: toRows(chosen.map((code) => [code])) };
    const ofOtherTexts = options.unticked.filter((/** @type {string} */ c) => !all.includes(c));
    const unticked = [...all.filter((code) => !chosen.includes(code)), ...ofOtherTexts];
    return { languages: null, unticked: unticked.slice(0, config.options.unticked.maxItems) };
  }

  /** Looking around after Cancel must not set the work going again. @type {View["orders"]} */
  orders = (changes, orders) => {
    const fields = this.#page.config.options;
    const isLooking = Object.keys(changes).some(
      (name) => name === "view" || fields[name]?.isEntered,
    );
    const paused = this.#page.orders.paused && isLooking && changes.view !== "sentence";
    return { ...orders, paused };
  };

  /** @param {any} options */
  showOptions(options) {
    const { root, notices } = this.#page;
    const [isOwn, isMoney] = [options.source === "own", isAboutMoney(options)];
    root.dataset.source = options.source;
    const shown = {
      picker: options.view !== "generations" && (!isMoney || options.model === "custom"),
      own: isOwn && !isMoney,
      sentenceSources: !isOwn,
      usual: !isOwn,
    };
    for (const [name, isShown] of Object.entries(shown)) ref(root, name).hidden = !isShown;
    notices.hide("problem", "sentence");
    this.#showSource(options.source);
    this.#showSentenceSource(options.real ? "corpus" : "phrasebook");
    this.#money.showOptions();
    this.#own.showOptions(options);
  }

  // Links and downloads

  /** @type {View["fromLink"]} */
  fromLink = (linked, query) => fromLink(linked, this.#page.options, query);

  /** @type {View["toLink"]} */
  toLink = (options) => toLink(options, this.#page.config, this.#controls?.chosen ?? []);

  /** @type {View["fileName"]} */
  fileName = ({ view }, format) =>
    `languages-${{ html: "report", xlsx: "tables" }[format] ?? view}`;

  /** @type {View["finishFile"]} */
  finishFile = (response, format) => (format === "html" ? this.#withCharts(response) : undefined);

  /** Only the browser can draw the report's charts. @param {Response} response */
  async #withCharts(response) {
    const { html, charts } = await response.json();
    const report = new DOMParser().parseFromString(html, "text/html");
    for (const [index, image] of report.querySelectorAll("img[data-chart]").entries())
      image.setAttribute(
        "src",
        (await this.#page.panel?.chart.picture(charts[index], "svg")) ?? "",
      );
    return new Blob([`<!doctype html>${report.documentElement.outerHTML}`], { type: "text/html" });
  }

  // Replies

  /** @param {{controls?: Controls}} message */
  receive({ controls }) {
    const { options, config } = this.#page;
    this.#own.show(controls?.own);
    if (!controls) return;
    this.#controls = controls;
    // A link lists the chosen languages, and only now is it known which the text has besides.
    if (controls.own && options.source === "own" && options.languages !== null)
      this.#page.keep(this.#ticks(controls.chosen));
    const languages = controls.own?.languages ?? config.languages;
    this.#chooser.show(languages, controls.chosen, controls.reference);
    this.#money.show(controls, languages);
    if (controls.model && controls.model.key !== "custom")
      this.#pickers.model.show(options.model, controls.model);
  }

  /** @param {Reply} reply */
  draw(reply) {
    const { root } = this.#page;
    const { facts, sample = "", more = "", sentence, focus } = reply;
    ref(root, "side").hidden = facts === undefined;
    setHtml(ref(root, "facts"), facts ?? "");
    setHtml(ref(root, "sample"), sample);
    Object.assign(ref(root, "more"), { hidden: !more, textContent: more });
    ref(root, "pager").hidden = sentence === undefined;
    this.#showSentence(reply);
    this.#chooser.showFocus(focus);
  }

  withdraw() {
    this.draw({});
  }

  // Failures

  /** @type {View["refusal"]} */
  refusal = ({ typed }) => {
    const { options, config } = this.#page;
    const isTooLarge = exceedsBytes(typed ?? "", config.typedBytes);
    if (!isTooLarge && !(options.source === "own" && hasNoOwnText(options))) return null;
    this.#own.show();
    const tooLarge = `${overLimit("The typed text", config.typedBytes)} Upload it as a file.`;
    const how =
      "Type the same messages in two languages or more, or upload the translations that you have. They stay on this server, in memory.";
    return isTooLarge ? { error: tooLarge, code: "input" } : { error: how, code: "empty" };
  };

  /** A failure that has controls came after the text was read. @param {Failure} failure */
  failureTitle(failure) {
    if (failure.code === "empty") return "Measure your own text";
    return "controls" in failure && failure.code !== "tokenizer" ? "No figures for now" : undefined;
  }

  failedPicker() {
    const { options } = this.#page;
    if (isAboutMoney(options)) return this.#pickers.model;
    return options.view === "generations" ? this.#pickers.after : this.#pickers.main;
  }

  /** @param {Failure | null} failure */
  otherActions(failure) {
    const { options } = this.#page;
    /** @type {(label: string, changes: Options) => Node} */
    const action = (label, changes) => button(label, () => this.#page.change(changes), "tv-button");
    if (options.source === "flores") {
      const needsCorpus =
        options.view === "sentence" && options.real && failure?.code !== "tokenizer";
      return needsCorpus ? [action("Use the phrasebook", { real: false })] : [];
    }
    // The money views hide the card in which a text that cannot be read is replaced.
    const isUnreadable = failure && !("controls" in failure) && failure.code !== "empty";
    if (!isUnreadable || !isAboutMoney(options)) return [];
    const kept = element("small", {}, "Your mix and prices are kept.");
    return [kept, action("Show my text", { view: "premium" })];
  }
}

export const mount = mounting(Languages, OWN_STATE);
