// The Train page: a corpus and options go to the server once, and the stage plays the answer.

import { button, dismissOutside, element, messageOf, ref, setText, tabs } from "../shared/dom.js";
import { exported, setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import { Notices } from "../shared/notices.js";
import { mounting } from "../shared/page.js";
import { addOwn } from "../shared/picker/own-tokenizers.js";
import { Status } from "../shared/status.js";
import { TextInput } from "../shared/text-input.js";
import { exceedsBytes } from "../shared/text-size.js";
import { CountTable } from "./count-table.js";
import { inEffect, lessonFor, takeTrainLink, trainLinkParts } from "./lesson.js";
import { setUpOptions } from "./options.js";
import { Stage } from "./stage.js";

/** @import {Page} from "../shared/page.js" */
/** @import {Corpus, Lesson, Script, Setup, TrainConfig} from "./script" */

const TYPING_REST_MS = 250;

export const mount = mounting((/** @type {Page<TrainConfig>} */ page) => new Train(page));

class Train {
  #page;
  #stage;
  #status;
  #input;
  #table;
  #notices;
  #showOptions;
  #showAlgorithm;
  #showEditor;
  /** @type {Script | null} */
  #script = null;
  #timer = 0;
  /** Set from a change until its answer is on the stage. @type {AbortController | null} */
  #running = null;
  #corpusLength = 0;
  #tableEdits = 0;
  #isFromTable = false;

  /** @param {Page<TrainConfig>} page */
  constructor(page) {
    const { root, config, store, signal } = (this.#page = page);
    this.#notices = new Notices(ref(root, "pageNotices"));
    this.#stage = new Stage(ref(root, "stage"), signal);
    this.#status = new Status(root, () =>
      this.#status.show("Training…", element("progress", { "aria-label": "Training" })),
    );
    this.#input = new TextInput(
      ref(root, "input"),
      config,
      store,
      page.notices,
      () => this.#onCorpus(),
      "corpus",
    );
    const onMistake = (/** @type {string} */ problem) => this.#showMistake(problem);
    this.#table = new CountTable(ref(root, "table"), (text) => this.#onTable(text), onMistake);
    this.#showOptions = setUpOptions(
      root,
      (changes) => this.#changeSetup(changes),
      onMistake,
      signal,
    );
    this.#showAlgorithm = tabs(ref(root, "algorithms"), (algorithm) => {
      this.#changeSetup({ algorithm: /** @type {Setup["algorithm"]} */ (algorithm) });
      ref(root, "stage").focus({ preventScroll: true });
    });
    this.#showEditor = tabs(ref(root, "editors"), (editor) => this.#openEditor(editor));
    this.#setUpCorpusMenus();
    this.#stage.onMove = () => {
      const step = this.#running ? this.#lesson.step : this.#stage.player.step;
      const [trial, isQuiz] = [this.#stage.trialBox.value, this.#stage.quizBox.checked];
      store.update({ training: { ...this.#lesson, step, trial, isQuiz } });
    };
    const download = (/** @type {string} */ format) => ({
      source: { ...this.#source(), trial: this.#lesson.trial, quiz: this.#lesson.isQuiz },
      name: format === "json" ? "tokenizer" : `${this.#lesson.setup.algorithm}-training`,
    });
    setUpDownloads(root, config, download, this.#notices, signal);
    setUpSharing(
      root,
      config,
      () => trainLinkParts(this.#lesson, this.#input.text, this.#corpus),
      signal,
    );
    ref(root, "use").onclick = () => this.#notices.attempt(() => this.#useInExplore());

    const linked = takeTrainLink(config.corpora);
    if (linked) this.#begin(linked.text, linked.lesson);
    else this.#begin(store.state.corpus ?? config.corpora[0].text, this.#lesson);
  }

  #setUpCorpusMenus() {
    const { root, config, signal } = this.#page;
    const [menu, editor] = ["corpusMenu", "editMenu"].map((name) =>
      ref(root, name, HTMLDetailsElement),
    );
    for (const corpus of config.corpora) {
      const choice = button(corpus.title, () => {
        const { setup, trial, isQuiz } = this.#lesson;
        const isOwn = !config.stockTexts.includes(trial);
        this.#begin(corpus.text, {
          ...lessonFor(corpus, setup.algorithm),
          ...(isOwn && { trial }),
          isQuiz,
        });
        ref(root, "stage").focus({ preventScroll: true });
      });
      choice.append(element("small", {}, corpus.tip));
      ref(root, "corpora").append(choice);
    }
    for (const each of [menu, editor]) dismissOutside(each, () => (each.open = false), signal);
    editor.ontoggle = () => {
      if (editor.open) this.#openEditor(this.#script?.table ? "table" : "text");
    };
  }

  get #lesson() {
    const { store, config } = this.#page;
    return store.state.training ?? lessonFor(config.corpora[0]);
  }

  /** @returns {Corpus | undefined} */
  get #corpus() {
    return this.#page.config.corpora.find(({ text }) => text === this.#input.text);
  }

  #source() {
    return { op: "train", text: this.#input.text, setup: inEffect(this.#lesson.setup) };
  }

  /**
   * @param {string} text
   * @param {Lesson} lesson
   */
  #begin(text, lesson) {
    if (text !== this.#page.store.state.corpus) this.#input.replace(text);
    this.#stage.trialBox.value = lesson.trial;
    this.#stage.quizBox.checked = lesson.isQuiz;
    this.#change(lesson, 0);
  }

  /** @param {Partial<Setup>} changes */
  #changeSetup(changes) {
    // Another place to stop leaves the merges so far as they were.
    const keepsStep = "limit" in changes && this.#lesson.setup.algorithm !== "unigram";
    const setup = { ...this.#lesson.setup, ...changes };
    if (changes.stop) setup.limit = this.#limitFor(changes.stop);
    this.#change(
      { setup, step: keepsStep ? this.#lesson.step : 0 },
      "algorithm" in changes ? 0 : TYPING_REST_MS,
    );
  }

  /** A number that suits a way to stop: the old one might mean no merges at all. @param {Setup["stop"]} stop */
  #limitFor(stop) {
    const script = this.#script;
    const learned =
      (script?.kind === "merges" ? script.steps.length : this.#lesson.setup.pieces) || 20;
    return { merges: learned, vocab_size: (script?.alphabet ?? 30) + learned, min_count: 2 }[stop];
  }

  #onCorpus() {
    // A file or a restored text has taken the table's place.
    if (!this.#isFromTable) this.#openEditor("text");
    const { length } = this.#input.text;
    const isTyped = Math.abs(length - this.#corpusLength) <= 1;
    this.#corpusLength = length;
    this.#change({ step: 0 }, isTyped ? TYPING_REST_MS : 0);
  }

  /** The first edit keeps a way back to the text that the table was made from. @param {string} text */
  #onTable(text) {
    this.#isFromTable = true;
    if (this.#tableEdits++) this.#input.overwrite(text);
    else this.#input.replace(text);
    this.#isFromTable = false;
  }

  /** @param {string} editor */
  #openEditor(editor) {
    const { root } = this.#page;
    this.#showEditor(editor);
    ref(root, "input").dataset.editor = editor;
    if (editor !== "table") return;
    this.#tableEdits = 0;
    this.#table.show(this.#input.text, this.#running ? null : this.#script);
  }

  /**
   * @param {Partial<Lesson>} changes
   * @param {number} delay
   */
  #change(changes, delay) {
    const { root, store } = this.#page;
    store.update({ training: { ...this.#lesson, ...changes } });
    this.#showOptions(this.#lesson.setup);
    this.#showAlgorithm(this.#lesson.setup.algorithm);
    setText(ref(root, "corpusName"), this.#corpus?.title ?? "Your own");
    this.#notices.keepOnly();
    ref(root, "results").ariaBusy = "true";
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.#train(AbortSignal.any([signal, this.#page.signal])),
      delay,
    );
  }

  /** A change stops the run before it, on the server too. @param {AbortSignal} signal */
  async #train(signal) {
    const { base, limits } = this.#page.config;
    this.#status.wait();
    const source = this.#source();
    // Enough of it for the server to refuse, in its own words.
    if (exceedsBytes(source.text, limits.corpusBytes))
      source.text = " ".repeat(limits.corpusBytes + 1);
    const answer = await exported(base, source, "script", signal)
      .then((response) => response.json())
      .catch((error) => error);
    if (signal.aborted) return;
    this.#running = null;
    this.#script = answer instanceof Error ? null : answer;
    if (this.#script) this.#stage.load(this.#script, this.#lesson.step);
    else this.#stage.clear();
    this.#status.settle();
    const problem = this.#script ? "" : messageOf(answer);
    if (problem) this.#showProblem(problem);
    this.#showReading(problem);
  }

  /** No run stays on the stage while a number cannot be read. @param {string} problem */
  #showMistake(problem) {
    clearTimeout(this.#timer);
    this.#running?.abort();
    this.#running = null;
    this.#stage.clear();
    this.#status.settle();
    this.#status.show("Nothing to show yet", element("p", { role: "alert" }, problem));
    this.#showReading(problem);
  }

  /** @param {string} problem */
  #showReading(problem) {
    const reading = this.#script?.table
      ? "Read as words with their counts."
      : "Any text, or lines of a word and a count.";
    // The editor may lie over the stage's own message.
    setText(ref(this.#page.root, "reading"), problem || reading);
    ref(this.#page.root, "reading").classList.toggle("tv-wrong", Boolean(problem));
  }

  /** @param {string} problem */
  #showProblem(problem) {
    const action = /\bmarker\b/.test(problem)
      ? button("Remove the marker", () => this.#changeSetup({ marker: "" }), "tv-button")
      : button("Try again", () => this.#change({}, 0), "tv-button");
    this.#status.show("Nothing to show yet", element("p", { role: "alert" }, problem), action);
  }

  async #useInExplore() {
    const { config, store } = this.#page;
    const content = await (await exported(config.base, this.#source(), "json")).blob();
    const name = `${this.#script?.title ?? "Trained"} on ${this.#corpus ? `“${this.#corpus.title}”` : "your corpus"}`;
    const info = await addOwn(config, store, new File([content], name));
    // A toy vocabulary knows little of Explore's opening text.
    const { trial } = this.#lesson;
    const text = trial && config.stockTexts.includes(store.state.text) ? trial : store.state.text;
    store.update({ tokenizer: info.key, mode: "text", text });
    await store.save();
    location.assign(new URL(".", new URL(config.base, location.href)));
  }
}
