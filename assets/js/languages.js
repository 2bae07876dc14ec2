// The Languages page: every control changes the choices, and the server answers with a panel.

import { button, element, ref, tabs } from "./dom.js";
import { setUpDownloads, setUpSharing } from "./hand-over.js";
import { linkParts, NO_PICKS, opening, sourceOf, takeLink } from "./languages/choices.js";
import { Chooser } from "./languages/chooser.js";
import { finisher } from "./languages/downloads.js";
import { CUSTOM_MODEL, MoneyForm } from "./languages/money-form.js";
import { OwnText } from "./languages/own-text.js";
import { Results } from "./languages/results.js";
import { Live } from "./live.js";
import { mounting, sizeFailure } from "./page.js";
import { Picker } from "./picker.js";

/** @import {Choices} from "./languages/choices.js" */
/** @import {Answer, Controls, Interim, LanguagesConfig, Picks} from "./languages/types" */
/** @import {Page} from "./page.js" */
/** @import {Failure} from "./protocol" */

/** What the user has said about slow work. It lasts until another change. */
const NO_ORDERS = { download: false, paused: false, measureAll: false };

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
  #orders = NO_ORDERS;

  /** @param {Page<LanguagesConfig>} page */
  constructor(page) {
    const { root, config, store, notices, signal } = (this.#page = page);
    const listener = {
      question: () => (this.#refuse() ? null : { ...this.#source(), ...this.#orders }),
      onAnswer: (/** @type {Answer} */ answer) => this.#show(answer),
      onFailure: (/** @type {Failure} */ failure) => this.#showFailure(failure),
      onProgress: (/** @type {any} */ interim) => this.#showInterim(interim),
    };
    this.#live = new Live(config.base, listener, signal);
    this.#results = new Results(page, (focus) => this.#pick({ focus }));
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
      (mix) => this.#pick({ mix }),
    );
    this.#own = new OwnText(
      root,
      config,
      () => this.#choices,
      (changes, kind) => {
        // Another text has other languages.
        const own = kind === "replaced" ? NO_PICKS : this.#choices.picks.own;
        this.#change({ ...changes, picks: { ...this.#choices.picks, own } });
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
      () => linkParts(this.#choices, store.state.tokenizer, config),
      signal,
    );

    const stored = this.#choices;
    const linked = takeLink(config, stored);
    if (linked) store.update({ tokenizer: linked.tokenizer });
    if (linked && `${linked.choices.boxes}` !== `${stored.boxes}`)
      this.#own.offerToRestore(stored.boxes);
    this.#chooser.show(config.languages, config.widelySpoken, config.widelySpoken[0]);
    this.#change(linked?.choices ?? {});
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
    const field = ref(root, "sentence", HTMLInputElement);
    const goTo = (/** @type {number} */ index) => {
      const count = Number(field.max);
      field.valueAsNumber = ((index + count) % count) + 1;
      this.#pick({ sentence: field.valueAsNumber - 1 });
    };
    field.onchange = () =>
      goTo(Math.min(Math.max(Math.round(field.valueAsNumber) || 1, 1), Number(field.max)) - 1);
    ref(root, "previous").onclick = () => goTo(field.valueAsNumber - 2);
    ref(root, "next").onclick = () => goTo(field.valueAsNumber);
    return (/** @type {Choices} */ { view, source, sentences }) => {
      showView(view);
      showSource(source);
      showSentences(sentences);
    };
  }

  get #choices() {
    return this.#page.store.state.languages ?? opening(this.#page.config);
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
    this.#change({ ...besides, picks: { ...picks, [source]: { ...picks[source], ...changes } } });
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
    notices.hide("problem");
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
    const languages = controls.own?.languages ?? this.#page.config.languages;
    this.#chooser.show(languages, controls.chosen, controls.reference);
    this.#money.show(controls, languages);
    this.#own.show(controls.own);
  }

  /** @param {Answer} answer */
  #show(answer, moreToCome = false) {
    const { panel, problem, offer, tokenizer } = answer;
    this.#showControls(answer);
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
    this.#results.showProgress(interim, () => this.#change({}, { paused: true }));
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
  }
}
