// The Lessons page: a list, or one step with its question beside the live page that it is about.

import {
  button,
  element,
  fromServer,
  isRepeat,
  plural,
  ref,
  setHtml,
  setText,
} from "../shared/dom.js";
import { setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import { take } from "../shared/link.js";
import { Live } from "../shared/live.js";
import { mounting } from "../shared/page.js";
import { stepKey } from "../shared/presenter.js";

/** @import {Page} from "../shared/page.js" */
/** @import {Failure} from "../shared/protocol" */

/** @typedef {{lesson: string, step: number, guesses: Record<string, string>, revealed: string[]}} Place */
/** @typedef {{key: string, title: string, summaryHtml: string, minutes: number | null, steps: number, isOwn: boolean}} Listed */
/**
 * @typedef {object} Answer
 * @property {string} text
 * @property {string} working
 * @property {string} explainHtml
 * @property {keyof typeof VERDICTS} verdict
 * @property {string} reading How the prediction was read. Empty if it could not be.
 */
/**
 * @typedef {object} Step
 * @property {string} lessonTitle
 * @property {string[]} titles
 * @property {number} place
 * @property {string} textHtml
 * @property {string} askHtml
 * @property {string[]} options
 * @property {string} takes
 * @property {string} worksheetNote
 * @property {string | null} widget
 * @property {{href: string, page: string}} further
 * @property {Answer} [answer]
 * @property {string} [problem] Why there is no answer.
 */

/** @type {Place} */
const OPENING = { lesson: "", step: 0, guesses: {}, revealed: [] };
const VERDICTS = { right: "✓ You predicted it:", close: "≈ Close. You said", other: "You said" };

/**
 * @param {Place} place
 * @param {(stepKey: string) => boolean} isForgotten
 */
const withoutAnswers = ({ guesses, revealed }, isForgotten) => ({
  guesses: Object.fromEntries(Object.entries(guesses).filter(([key]) => !isForgotten(key))),
  revealed: revealed.filter((key) => !isForgotten(key)),
});

export const mount = mounting((page) => new Lessons(page));

class Lessons {
  #page;
  #live;
  /** @type {Step | null} */
  #step = null;
  /** What the frame shows, and for which step. */
  #framed = "";
  /** The step on screen, which lags behind the place until the server has answered. */
  #shownKey = "";

  /** @param {Page} page */
  constructor(page) {
    const { root, config, notices, signal } = (this.#page = page);
    const listener = {
      question: () => ({
        ...this.#source(),
        step: this.#place.step,
        revealed: this.#isRevealed,
        guess: this.#isRevealed ? this.#guessed : "",
      }),
      onAnswer: (
        /** @type {{step?: Step, index?: {lessons: Listed[], problems: string[]}}} */ {
          step,
          index,
        },
      ) => {
        notices.hide("failure");
        if (step) this.#showStep(step);
        else if (index) this.#showIndex(index.lessons, index.problems);
        root.ariaBusy = "false";
      },
      onFailure: (/** @type {Failure} */ { error }) => notices.show("failure", "error", error),
      // Progress on an earlier question may still arrive.
      onProgress: (/** @type {any} */ { step }) => {
        if (step.place === this.#place.step) this.#showStep(step);
      },
    };
    this.#live = new Live(config.base, listener, signal);
    ref(root, "all").onclick = () => this.#go({ lesson: "", step: 0 });
    // The second click of a double click would land on Next, or on the link that takes its place.
    const dropRepeat = (/** @type {MouseEvent} */ event) => {
      if (!isRepeat(event)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    ref(root, "moves").addEventListener("click", dropRepeat, true);
    ref(root, "on").onclick = () => this.#goOn();
    ref(root, "back").onclick = () => this.#goBack();
    ref(root, "question").onsubmit = (event) => {
      event.preventDefault();
      this.#goOn();
    };
    const guess = ref(root, "guess", HTMLInputElement);
    guess.oninput = () => this.#guess(guess.value);
    root.addEventListener("pick", (event) => {
      if (this.#isRevealed) return;
      this.#guess(/** @type {CustomEvent<string>} */ (event).detail);
      this.#goOn();
    });
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      const direction = this.#step && stepKey(event);
      const isHeldEnter = event.repeat && event.key === "Enter";
      if (direction || isHeldEnter) event.preventDefault();
      if (!direction || event.repeat) return;
      if (direction > 0) this.#goOn();
      else this.#goBack();
    };
    addEventListener("keydown", onKey, { capture: true, signal });
    const download = () => ({ source: this.#source(), name: `worksheet-${this.#place.lesson}` });
    setUpDownloads(root, config, download, notices, signal);
    const linkParts = () => {
      const { lesson, step } = this.#place;
      const settings = { lesson, step: lesson ? String(step + 1) : null };
      return { tokenizers: [], settings, texts: {}, holds: "this step" };
    };
    setUpSharing(root, config, linkParts, signal);
    const query = take(["lesson", "step"])?.query;
    const step = Math.max(0, Number(/^\d{1,3}$/.exec(query?.get("step") ?? "")) - 1);
    const lesson = query?.get("lesson")?.slice(0, 200) ?? "";
    // A link opens covered, though the lesson was rehearsed in this tab.
    const wasRevealed = (/** @type {string} */ key) =>
      key.startsWith(`${lesson} `) && this.#place.revealed.includes(key);
    this.#go(query ? { lesson, step, ...withoutAnswers(this.#place, wasRevealed) } : {});
  }

  get #place() {
    return this.#page.store.state.lesson ?? OPENING;
  }

  get #stepKey() {
    return `${this.#place.lesson} ${this.#place.step}`;
  }

  get #isRevealed() {
    return this.#place.revealed.includes(this.#stepKey);
  }

  get #guessed() {
    return this.#place.guesses[this.#stepKey] ?? "";
  }

  #source() {
    return { op: "lesson", lesson: this.#place.lesson, text: "" };
  }

  /** @param {Partial<Place>} changes */
  #go(changes) {
    this.#page.store.update({ lesson: { ...this.#place, ...changes } });
    this.#page.root.ariaBusy = "true";
    this.#live.ask(true);
  }

  #goOn() {
    const { step, revealed } = this.#place;
    // One step at a time: taps on a page that has not answered must not add up.
    if (this.#page.root.ariaBusy === "true") this.#go({});
    else if (!this.#isRevealed) this.#go({ revealed: [...revealed, this.#stepKey] });
    else if (step + 1 < (this.#step?.titles.length ?? 0)) this.#go({ step: step + 1 });
  }

  /** The answer is covered again first, so that a teacher can ask another class. */
  #goBack() {
    const { step, revealed } = this.#place;
    if (this.#isRevealed) this.#go({ revealed: revealed.filter((key) => key !== this.#stepKey) });
    else if (step) this.#go({ step: step - 1 });
  }

  /** @param {string} guess */
  #guess(guess) {
    const guesses = { ...this.#place.guesses, [this.#shownKey]: guess.toWellFormed() };
    this.#page.store.update({ lesson: { ...this.#place, guesses } });
    for (const option of ref(this.#page.root, "options").children)
      option.ariaPressed = String(option.textContent === guess);
  }

  /** @param {boolean} isInLesson */
  #showParts(isInLesson) {
    const { root } = this.#page;
    for (const name of ["actions", "step", "frame"]) ref(root, name).hidden = !isInLesson;
    ref(root, "index").hidden = isInLesson;
  }

  /**
   * @param {Listed[]} lessons
   * @param {string[]} problems
   */
  #showIndex(lessons, problems) {
    const { root, notices, store } = this.#page;
    store.update({ lesson: { ...this.#place, lesson: "" } });
    this.#step = null;
    this.#showParts(false);
    this.#frame(null);
    if (problems.length)
      notices.show("problems", "warning", ...problems.map((line) => element("p", {}, line)));
    else notices.hide("problems");
    const cards = lessons.map(({ key, title, summaryHtml, minutes, steps, isOwn }, index) => {
      const facts = [
        isOwn && "Added by your teacher",
        plural(steps, "step"),
        minutes && plural(minutes, "minute"),
      ];
      // From its beginning, with every answer covered.
      const isIts = (/** @type {string} */ stepKey) => stepKey.startsWith(`${key} `);
      const start = () => this.#go({ lesson: key, step: 0, ...withoutAnswers(this.#place, isIts) });
      const card = button("", start, "tv-card");
      card.append(
        element("b", { class: `tv-t tv-c${index % 6}`, "aria-hidden": "true" }, String(index + 1)),
        element("strong", {}, title),
        fromServer("span", summaryHtml),
        element("small", {}, facts.filter(Boolean).join(" · ")),
      );
      return card;
    });
    ref(root, "index").replaceChildren(...cards);
  }

  /** @param {Step} step */
  #showStep(step) {
    const { root, store, notices } = this.#page;
    const isNew = step.place !== this.#step?.place || step.lessonTitle !== this.#step.lessonTitle;
    const cameFromIndex = ref(root, "index").contains(document.activeElement);
    const { titles, place, further } = (this.#step = step);
    store.update({ lesson: { ...this.#place, step: place } });
    this.#shownKey = this.#stepKey;
    notices.hide("problems");
    this.#showParts(true);
    setText(ref(root, "lessonTitle"), step.lessonTitle);
    setText(ref(root, "worksheetNote"), step.worksheetNote);
    setText(ref(root, "title"), titles[place]);
    setHtml(ref(root, "text"), step.textHtml);
    if (isNew) {
      const dots = titles.map((title, index) =>
        Object.assign(
          button(String(index + 1), () => this.#go({ step: index })),
          {
            title,
            ariaLabel: `Step ${index + 1}: ${title}`,
            ariaCurrent: index === place ? "step" : null,
          },
        ),
      );
      const hadFocus = cameFromIndex || ref(root, "dots").contains(document.activeElement);
      ref(root, "dots").replaceChildren(...dots);
      if (hadFocus) dots[place].focus();
      ref(root, "stepBody").scrollTo(0, 0);
      ref(root, "step").scrollIntoView({ block: "nearest" });
    }
    this.#showQuestion(step);
    const isDone = this.#isRevealed && place === titles.length - 1;
    Object.assign(ref(root, "on"), {
      hidden: isDone,
      textContent: this.#isRevealed ? "Next" : "Reveal",
    });
    const pageTitle = further.page[0].toUpperCase() + further.page.slice(1);
    Object.assign(ref(root, "further"), {
      hidden: !isDone,
      href: further.href,
      textContent: `Go on in ${pageTitle}`,
    });
    Object.assign(ref(root, "back"), { disabled: !place && !this.#isRevealed });
    if (!this.#isRevealed || step.answer || isNew) this.#frame(step.widget);
  }

  /** @param {Step} step */
  #showQuestion({ askHtml, options, takes, answer, problem }) {
    const { root } = this.#page;
    const [guess, isOpen] = [this.#guessed, !this.#isRevealed];
    setHtml(ref(root, "ask"), askHtml);
    const choices = isOpen
      ? options.map((option) => button(option, () => this.#guess(option), "tv-button"))
      : [];
    ref(root, "options").replaceChildren(...choices);
    const hidden = !isOpen || options.length > 0;
    Object.assign(ref(root, "guess"), { hidden, value: guess, placeholder: `Type ${takes}` });
    this.#guess(guess);
    const box = ref(root, "answer");
    if (problem) {
      const again = button("Try again", () => this.#go({}), "tv-link");
      return box.replaceChildren(
        element("p", { role: "alert", class: "tv-unable" }, `${problem} `, again),
      );
    }
    if (!answer) return box.replaceChildren(isOpen ? "" : "Working it out…");
    const { verdict, reading } = answer;
    const said = reading
      ? [`${VERDICTS[verdict]} `, element("bdi", {}, reading)]
      : ["“", element("bdi", {}, guess), `” could not be read as ${takes}.`];
    box.replaceChildren(
      element("p", { class: "tv-answer" }, element("bdi", {}, answer.text)),
      element("p", {}, element("small", {}, element("bdi", {}, answer.working))),
      guess.trim() && element("p", { "data-verdict": verdict }, ...said),
      fromServer("div", answer.explainHtml, "tv-prose"),
    );
    box.scrollIntoView({ block: "nearest" });
  }

  /** A new frame each time: a changed address would pile up in the browser's history. */
  #frame(/** @type {string | null} */ widget) {
    const { root, config } = this.#page;
    if (this.#framed === `${this.#stepKey} ${widget}`) return;
    const isSameStep = this.#framed.startsWith(`${this.#stepKey} `);
    const word = isSameStep ? root.querySelector("iframe")?.dataset.word : undefined;
    this.#framed = `${this.#stepKey} ${widget}`;
    const url = new URL(`${config.base}/widget/${widget}`, location.href);
    /** @type {Record<string, string>} */
    const kept = word !== undefined && widget?.startsWith("train?") ? { "data-word": word } : {};
    if ("data-word" in kept) url.searchParams.set("word", kept["data-word"]);
    const content = widget
      ? element("iframe", { title: "Try it yourself", src: url.href, ...kept })
      : element("p", {}, "Make your prediction, then press Reveal.");
    ref(root, "frame").replaceChildren(content);
  }
}
