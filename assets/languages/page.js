// The Languages page: every control changes the choices, and the server answers with a panel.

import { button, element, ref, tabs } from "../shared/dom.js";
import { setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import {
  completed,
  ENTERED,
  linkParts,
  opening,
  sourceOf,
  takeLink,
  withTicks,
} from "./choices.js";
import { Chooser } from "./chooser.js";
import { finisher } from "./downloads.js";
import { CUSTOM_MODEL, MoneyForm } from "./money-form.js";
import { OwnText } from "./own-text.js";
import { Results } from "./results.js";
import { sentencePager } from "./sentence-pager.js";
import { Live } from "../shared/live.js";
import { mounting, sizeFailure } from "../shared/page.js";
import { Picker } from "../shared/picker.js";
import { keepingReplaced, restoreOffer } from "../shared/replaced.js";
import { RunNotices } from "../shared/runs.js";

/** @import {Choices} from "./choices.js" */
/** @import {Answer, Controls, Interim, LanguagesConfig, Picks} from "./types" */
/** @import {Page} from "../shared/page.js" */
/** @import {Failure} from "../shared/protocol" */

/** What the user has said about slow work. It lasts until another change. */
const NO_ORDERS = { download: false, paused: false, measureAll: false, cancel: "" };

export const mount = mounting((/** @type {Page<LanguagesConfig>} */ page) => new Languages(page));

class Languages {
  #page;
  #live;
  #results;
  #pickers;
  #chooser;
  #money;
  #own;
  #showTabs;
  #showSentence;
  #offerRestore;
  #runs;
  #opening;
  /** @type {Controls | null} */
  #controls = null;
  #orders = NO_ORDERS;

  /** @param {Page<LanguagesConfig>} page */
  constructor(page) {
    const { root, config, store, notices, signal } = (this.#page = page);
    this.#opening = opening(config);
    const listener = {
      question: () => (this.#refuse() ? null : { ...this.#source(), ...this.#orders }),
      onAnswer: (/** @type {Answer} */ answer) => this.#show(answer),
      onFailure: (/** @type {Failure} */ failure) => this.#showFailure(failure),
      onProgress: (/** @type {any} */ interim) => this.#showInterim(interim),
    };
    this.#live = new Live(config.base, listener, signal);
    this.#results = new Results(page, (focus) => this.#pick({ focus }));
    this.#runs = new RunNotices(notices, (cancel) => this.#change({}, { ...this.#orders, cancel }));
    this.#offerRestore = restoreOffer(notices, ENTERED, (changes) => this.#change(changes));
    this.#showSentence = sentencePager(root, notices, (sentence) => this.#pick({ sentence }));
    /** @type {(name: string, onChoose: (tokenizer: string) => void) => Picker} */
    const picker = (name, onChoose) => new Picker(ref(root, name), config, store, onChoose, signal);
    this.#pickers = {
      main: picker("picker", (tokenizer) => {
        store.update({ tokenizer });
        this.#change({});
      }),
      before: picker("before", (before) => this.#change({ before })),
      after: picker("after", (after) => this.#change({ after })),
    };
    this.#chooser = new Chooser(root, (picks) => this.#pick(picks), signal);
    this.#money = new MoneyForm(
      root,
      config,
      () => this.#choices.money,
      (money) => this.#change({ money }),
    );
    this.#own = new OwnText(
      root,
      config,
      () => this.#choices,
      (changes, kind) => {
        const { picks } = this.#choices;
        const own = kind === "replaced" ? { ...picks.own, sentence: 0 } : picks.own;
        this.#change({ ...changes, picks: { ...picks, own } });
      },
    );
    this.#showTabs = this.#setUpTabs();
    ref(root, "more").onclick = () => this.#change({}, { measureAll: true });

    const download = (/** @type {string} */ format) => ({
      source: this.#source(),
      name: `languages-${{ html: "report", xlsx: "tables" }[format] ?? this.#choices.view}`,
      finish: finisher(this.#results.chart, format),
    });
    setUpDownloads(root, config, download, notices, signal);
    setUpSharing(
      root,
      config,
      () => linkParts(this.#choices, store.state.tokenizer, config, this.#controls?.chosen ?? []),
      signal,
    );

    const stored = this.#choices;
    const linked = takeLink(config, stored);
    if (linked) store.update({ tokenizer: linked.tokenizer });
    this.#chooser.show(config.languages, config.widelySpoken, config.widelySpoken[0]);
    this.#change(linked ? keepingReplaced(linked.choices, stored, this.#opening, ENTERED) : {});
  }

  #setUpTabs() {
    const { root } = this.#page;
    const showView = tabs(ref(root, "views"), (view) => this.#change({ view }));
    const showSource = tabs(ref(root, "sources"), (value) => {
      const source = value === "own" ? "own" : "flores";
      // The money views have no room for the boxes, and there is nothing to price yet.
      const needsText = source === "own" && this.#isBlank && this.#isMoney;
      this.#change({ source, ...(needsText && { view: "premium" }) });
    });
    const showSentences = tabs(ref(root, "sentenceSources"), (value) => {
      this.#pick({ sentence: 0 }, { sentences: value === "corpus" ? "corpus" : "phrasebook" });
    });
    return (/** @type {Choices} */ { view, source, sentences }) => {
      showView(view);
      showSource(source);
      showSentences(sentences);
    };
  }

  get #choices() {
    return completed(this.#opening, this.#page.store.state.languages);
  }

  get #isMoney() {
    return ["bill", "models"].includes(this.#choices.view);
  }

  get #isBlank() {
    const { boxes, upload, isTyping } = this.#choices;
    return (isTyping || !upload) && boxes.filter(([, text]) => text.trim()).length < 2;
  }

  #source() {
    return sourceOf(this.#choices, this.#page.store.state.tokenizer);
  }

  /**
   * @param {Partial<Picks>} changes
   * @param {Partial<Choices>} [besides]
   */
  #pick(changes, besides) {
    const { picks, source } = this.#choices;
    const picked = this.#settled({ ...picks[source], ...changes });
    this.#change({ ...besides, picks: { ...picks, [source]: picked } });
  }

  /** On an own text, a list of chosen languages is kept as those left unticked. @param {Picks} picks */
  #settled(picks) {
    const all = this.#controls?.own?.languages.map(({ code }) => code);
    const isOwn = this.#choices.source === "own";
    return isOwn && all && picks.languages ? withTicks(picks, all, picks.languages) : picks;
  }

  /**
   * @param {Partial<Choices>} changes
   * @param {Partial<typeof NO_ORDERS>} [orders]
   */
  #change(changes, orders) {
    const { store, notices } = this.#page;
    store.update({ languages: { ...this.#choices, ...changes } });
    // Looking around after Cancel must not set the work going again.
    const isLooking =
      !orders && ("view" in changes || "money" in changes) && changes.view !== "sentence";
    this.#orders = { ...NO_ORDERS, paused: isLooking && this.#orders.paused, ...orders };
    notices.hide("problem", "sentence");
    this.#runs.inView = "";
    this.#showState();
    if (this.#refuse()) return;
    this.#live.ask(true);
    this.#results.wait();
  }

  #showState() {
    const { root, store } = this.#page;
    const { view, source, before, after, money } = this.#choices;
    const isOwn = source === "own";
    root.dataset.source = source;
    const shown = {
      picker: view !== "generations" && (!this.#isMoney || money.model === CUSTOM_MODEL),
      pair: view === "generations",
      model: this.#isMoney,
      money: this.#isMoney,
      chooser: !this.#isMoney,
      against: !this.#isMoney,
      own: isOwn && !this.#isMoney,
      sentenceSources: !isOwn,
      usual: !isOwn,
    };
    for (const [name, isShown] of Object.entries(shown)) ref(root, name).hidden = !isShown;
    this.#showTabs(this.#choices);
    this.#pickers.main.show(store.state.tokenizer);
    this.#pickers.before.show(before);
    this.#pickers.after.show(after);
    this.#money.showState();
    this.#own.showState();
    this.#offerRestore(this.#choices);
  }

  /** Whether there is nothing that the server could answer. The page then says why. */
  #refuse() {
    const { text } = this.#source();
    const failure = sizeFailure(text, this.#page.config.limits.typedBytes, "The typed text");
    const isEmpty = this.#choices.source === "own" && this.#isBlank;
    if (!failure && !isEmpty) return false;
    this.#live.forget();
    this.#own.show(null);
    if (failure)
      this.#showFailure({
        error: failure.error.replace("Use a smaller one", "Upload it as a file"),
      });
    else {
      const how =
        "Type the same messages in two languages or more, or upload the translations that you have. They stay on this server, in memory.";
      this.#results.showInstead("Measure your own text", element("p", {}, how));
    }
    return true;
  }

  /** @param {Controls} controls */
  #showControls(controls) {
    this.#controls = controls;
    const { picks } = this.#choices;
    if (controls.own && picks.own.languages) {
      const own = this.#settled({ ...picks.own, languages: controls.chosen });
      this.#page.store.update({ languages: { ...this.#choices, picks: { ...picks, own } } });
    }
    const languages = controls.own?.languages ?? this.#page.config.languages;
    this.#chooser.show(languages, controls.chosen, controls.reference);
    this.#money.show(controls, languages);
    this.#own.show(controls.own);
  }

  /** @param {Answer} answer */
  #show(answer, moreToCome = false) {
    const { panel, problem, offer, tokenizer } = answer;
    this.#showControls(answer);
    this.#runs.show(answer);
    this.#showSentence(answer);
    this.#chooser.showFocus(answer.focus);
    if (tokenizer) this.#pickers.main.remember(tokenizer);
    if (panel)
      return this.#results.showAnswer({ ...answer, panel }, this.#choices.view, moreToCome);
    const buttons = [];
    if (offer) {
      const orders = { download: offer.download ?? false };
      buttons.push(button(offer.action, () => this.#change({}, orders), "tv-button tv-primary"));
    } else if (this.#orders.download) {
      buttons.push(button("Try again", () => this.#change({}, { download: true }), "tv-button"));
    }
    if (this.#choices.view === "sentence" && this.#choices.sentences === "corpus" && !answer.own) {
      buttons.push(
        button("Use the phrasebook", () => this.#change({ sentences: "phrasebook" }), "tv-button"),
      );
    }
    const message = offer
      ? element("p", {}, offer.text)
      : element("p", { role: "alert" }, problem ?? "");
    this.#results.showInstead(
      offer?.title ?? "No figures for now",
      message,
      element("div", { class: "tv-line" }, ...buttons),
    );
  }

  /** @param {Interim} interim */
  #showInterim(interim) {
    if (interim.early) return this.#show(interim.early, true);
    this.#showControls(interim.controls);
    this.#runs.show(interim);
    this.#results.showProgress(interim, () =>
      this.#change({}, { paused: true, cancel: this.#runs.inView }),
    );
  }

  /** @param {Failure} failure */
  #showFailure(failure) {
    const { main, after } = this.#pickers;
    const chooseAnother = () => {
      if (this.#isMoney) ref(this.#page.root, "model").focus();
      else (this.#choices.view === "generations" ? after : main).open();
    };
    this.#results.withdraw();
    this.#own.show(null);
    this.#results.status.showFailure(failure, chooseAnother, () => this.#change({}, this.#orders));
    // The files are chosen beside the other views.
    if (failure.tokenizerFailed || !this.#isMoney || this.#choices.source !== "own") return;
    const open = button("Show my text", () => this.#change({ view: "premium" }), "tv-button");
    ref(this.#page.root, "status").append(
      element("small", {}, "Your mix and prices are kept."),
      open,
    );
  }
}
