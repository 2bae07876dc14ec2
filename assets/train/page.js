// The Train page: a corpus and options go to the server once, and the stage plays the answer.

import { mounting } from "../shared/controller.js";
import { wholeNumber } from "../shared/controls.js";
import { button, dismissOutside, element, ref, setText, tabs } from "../shared/dom.js";
import { Notices } from "../shared/notices.js";
import { mapFields, optionsFromLink } from "../shared/options.js";
import { addOwn } from "../shared/picker/own-tokenizers.js";
import { CountTable } from "./count-table.js";
import { BEATS } from "./merge-scene.js";
import { countsPieces, inEffect, notWhole, showMenu, stopOf, STOPS } from "./options.js";
import { Stage } from "./stage.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Failure, Options} from "../shared/protocol" */
/** @import {View} from "../shared/view" */
/** @import {Script} from "./script" */

/** @typedef {{title: string, tip: string, preset: Options}} Corpus */

const FIRST_STEP = { step: 0, beat: 0 };

/** How many of the player's steps make one `step` of the options. @param {Options} options */
const strideOf = ({ algorithm }) => (algorithm === "unigram" ? 1 : BEATS);

/** @implements {View} */
class Train {
  textName = "The corpus";
  restMs = 250;
  #page;
  /** @type {Corpus[]} */
  #corpora;
  #stage;
  #editor;
  #table;
  #showEditor;
  /** @type {Script | null} */
  #script = null;
  /** Whether the options have changed since the script was made. */
  #isOutdated = true;
  /** Why a typed number cannot be read, until the next change. */
  #mistake = "";
  #corpusLength = 0;
  #tableEdits = 0;
  #isFromTable = false;

  /** @param {Controller} page */
  constructor(page) {
    const { root, config, signal } = (this.#page = page);
    this.#corpora = config.corpora;
    page.keep({ pieces: page.options.pieces ?? this.#corpora[0].preset.pieces });
    const stage = (this.#stage = new Stage(ref(root, "stage"), signal));
    stage.onMove = () => {
      const [at, stride] = [stage.player.step, strideOf(page.options)];
      page.keep({ word: stage.trialBox.value.toWellFormed(), quiz: stage.quizBox.checked });
      if (!this.#isOutdated) page.keep({ step: Math.floor(at / stride), beat: at % stride });
    };
    this.#editor = page.editor("input", "text", {
      onEdit: () => this.#onCorpus(),
      isCounted: false,
      notices: new Notices(ref(root, "editorNotices")),
    });
    const onMistake = (/** @type {string} */ problem) => this.#refuse(problem);
    this.#table = new CountTable(ref(root, "table"), (text) => this.#onTable(text), onMistake);
    this.#showEditor = tabs(ref(root, "editors"), (editor) => this.#openEditor(editor));
    for (const { title, tip, preset } of this.#corpora) {
      const choice = button(title, () => this.#chooseCorpus(preset));
      choice.append(element("small", {}, tip));
      ref(root, "corpora").append(choice);
    }
    // After a choice, the keys go on driving the player.
    for (const name of ["algorithms", "corpora"])
      ref(root, name).onclick = () => ref(root, "stage").focus({ preventScroll: true });
    for (const name of ["corpusMenu", "editMenu", "optionsMenu"]) {
      const menu = ref(root, name, HTMLDetailsElement);
      dismissOutside(menu, () => (menu.open = false), signal);
    }
    ref(root, "editMenu").ontoggle = ({ newState }) => {
      if (newState === "open") this.#openEditor(this.#script?.table ? "table" : "text");
    };
    const stop = ref(root, "stop", HTMLSelectElement);
    stop.oninput = () => this.#chooseStop(stop.value);
    for (const name of ["limit", "prune"]) {
      const field = ref(root, name, HTMLInputElement);
      field.oninput = () => this.#onNumber(field.value, name === "prune");
    }
    ref(root, "use").onclick = () => page.notices.attempt(() => this.#useInExplore());
  }

  get #corpus() {
    return this.#corpora.find(({ preset }) => preset.text === this.#editor.text);
  }

  /** The algorithm, the quiz and a word of the user's own stay. @param {Options} preset */
  #chooseCorpus({ text, algorithm, quiz, ...preset }) {
    const { options, config } = this.#page;
    if (text !== options.text) this.#editor.replace(text);
    const isOwn = !config.stockTexts.includes(options.word);
    this.#page.change({ ...preset, word: isOwn ? options.word : preset.word });
  }

  /** The old number might mean no merges at all, so a suitable one is set. @param {string} stop */
  #chooseStop(stop) {
    const script = this.#script;
    const learned =
      (script?.kind === "merges" ? script.steps.length : this.#page.options.pieces) || 20;
    const limit = { merges: learned, vocab_size: (script?.alphabet ?? 30) + learned, min_count: 2 }[
      stop
    ];
    this.#page.change({ vocab_size: null, min_count: null, [stop]: limit, ...FIRST_STEP });
  }

  /**
   * @param {string} typed
   * @param {boolean} isShare Whether it is the share to prune, and not where to stop.
   */
  #onNumber(typed, isShare) {
    const { root, options } = this.#page;
    const value = wholeNumber(isShare ? typed.replace(/%\s*$/, "") : typed);
    const limit = countsPieces(options) ? "pieces" : stopOf(options);
    if (value !== null) this.#page.change({ [isShare ? "prune" : limit]: value }, {}, false);
    else if (typed.trim()) {
      const problem = notWhole(isShare ? "The share to prune" : "The number", typed);
      Object.assign(ref(root, "optionsProblem"), { hidden: false, textContent: problem });
      this.#refuse(problem);
    }
  }

  #onCorpus() {
    // A file or a restored text has taken the table's place.
    if (!this.#isFromTable) this.#openEditor("text");
    const { length } = this.#editor.text;
    const isTyped = Math.abs(length - this.#corpusLength) <= 1;
    this.#corpusLength = length;
    this.#page.change(FIRST_STEP, {}, !isTyped);
  }

  /** The first edit keeps a way back to the text that the table was made from. @param {string} text */
  #onTable(text) {
    this.#isFromTable = true;
    if (this.#tableEdits++) this.#editor.overwrite(text);
    else this.#editor.replace(text);
    this.#isFromTable = false;
  }

  /** @param {string} editor */
  #openEditor(editor) {
    this.#showEditor(editor);
    ref(this.#page.root, "input").dataset.editor = editor;
    if (editor !== "table") return;
    this.#tableEdits = 0;
    this.#table.show(this.#editor.text, this.#isOutdated ? null : this.#script);
  }

  /** No run stays on the stage while a number cannot be read. @param {string} problem */
  #refuse(problem) {
    this.#mistake = problem;
    this.#page.ask();
  }

  /** Only another place to stop leaves the merges so far as they were. @param {Options} changes */
  adjust(changes) {
    const kept = this.#page.options.algorithm === "unigram" ? [] : STOPS;
    const keepsStep = Object.keys(changes).every((name) => kept.includes(name));
    return keepsStep ? changes : { ...FIRST_STEP, ...changes };
  }

  /** @param {Options} options */
  showOptions(options) {
    const { root, notices } = this.#page;
    this.#mistake = "";
    this.#stage.trialBox.value = options.word;
    this.#stage.quizBox.checked = options.quiz;
    showMenu(ref(root, "optionsMenu"), inEffect(options));
    setText(ref(root, "corpusName"), this.#corpus?.title ?? "Your own");
    notices.hide("problem");
  }

  toServer = inEffect;
  refusal = () => (this.#mistake ? { error: this.#mistake, code: "number" } : null);
  needsNoServer = () => !this.#isOutdated;

  /** What a link leaves out is what suits its corpus. @type {View["fromLink"]} */
  fromLink = ({ corpus, text }, query) => {
    const { options: fields, ownPreset } = this.#page.config;
    const named = this.#corpora.find(({ preset }) => preset.corpus === corpus);
    const preset = text === undefined ? named?.preset : ownPreset;
    /** @param {Options} defaults */
    const read = (defaults) =>
      optionsFromLink(
        mapFields(fields, (field, name) => ({ ...field, default: defaults[name] })),
        query,
      );
    return { ...preset, ...read(preset), pieces: read({ merges: preset.pieces }).merges };
  };

  /** @type {View["toLink"]} */
  toLink = (stored) => {
    const options = inEffect(stored);
    const [corpus, stop] = [this.#corpus?.preset.corpus, stopOf(options)];
    const unused = Object.fromEntries(
      STOPS.filter((name) => name !== stop).map((name) => [name, null]),
    );
    const prune = options.algorithm === "unigram" ? options.prune : null;
    const [text, step] = [corpus ? null : options.text, String(options.step)];
    return { options: { ...options, ...unused, prune, corpus, text, step } };
  };

  /** @type {View["fileName"]} */
  fileName = ({ algorithm }, format) => (format === "json" ? "tokenizer" : `${algorithm}-training`);

  wait() {
    this.#isOutdated = true;
  }

  /** @param {{script: string}} reply */
  draw({ script }) {
    // After a lost connection the same script comes again, and must not end a quiz.
    if (!this.#isOutdated) return;
    const { options } = this.#page;
    const stride = strideOf(options);
    this.#script = /** @type {Script} */ (JSON.parse(script));
    this.#isOutdated = false;
    this.#stage.load(this.#script, options.step * stride + Math.min(options.beat, stride - 1));
    this.#showReading("");
  }

  failureTitle = () => "Nothing to show yet";

  /** @param {Failure} [failure] */
  withdraw(failure) {
    this.#script = null;
    this.#isOutdated = true;
    this.#stage.clear();
    this.#showReading(failure?.error ?? "");
  }

  /** @param {Failure | null} failure */
  otherActions(failure) {
    if (failure?.code === "marker")
      return [button("Remove the marker", () => this.#page.change({ marker: "" }), "tv-button")];
    return this.#mistake ? [] : [button("Try again", () => this.#page.ask(), "tv-button")];
  }

  /** The editor may lie over the stage's own message, so it is repeated there. @param {string} problem */
  #showReading(problem) {
    const reading = this.#script?.table
      ? "Read as words with their counts."
      : "Any text, or lines of a word and a count.";
    setText(ref(this.#page.root, "reading"), problem || reading);
    ref(this.#page.root, "reading").classList.toggle("tv-wrong", Boolean(problem));
  }

  async #useInExplore() {
    const { config, store } = this.#page;
    const content = await (await this.#page.exported("json")).blob();
    const corpus = this.#corpus ? `“${this.#corpus.title}”` : "your corpus";
    const name = `${this.#script?.title ?? "Trained"} on ${corpus}`;
    const info = await addOwn(config, store, new File([content], name));
    // Someone who has gone to another page finds it in the picker, and is not pulled away.
    if (this.#page.signal.aborted) return;
    // A toy vocabulary knows little of Explore's opening text.
    const { word } = this.#page.options;
    const text = word && config.stockTexts.includes(store.state.text) ? word : store.state.text;
    const { pages } = store.state;
    const explore = { ...pages.explore, mode: "text" };
    store.update({ tokenizer: info.key, text, pages: { ...pages, explore } });
    await store.save();
    location.assign(new URL(".", new URL(config.base, location.href)));
  }
}

export const mount = mounting(Train);
