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
import { mounting } from "../shared/controller.js";
import { stepKey } from "../shared/presenter.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Options} from "../shared/protocol" */
/** @import {View} from "../shared/view" */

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

/** By "lesson step": each prediction, and the steps whose answer is in view. */
const OWN_STATE = { guesses: {}, uncovered: [] };
const VERDICTS = { right: "✓ You predicted it:", close: "≈ Close. You said", other: "You said" };

/**
 * @param {Options} options
 * @param {(stepKey: string) => boolean} isForgotten
 */
const withoutAnswers = ({ guesses, uncovered }, isForgotten) => ({
  guesses: Object.fromEntries(Object.entries(guesses).filter(([key]) => !isForgotten(key))),
  uncovered: uncovered.filter((/** @type {string} */ key) => !isForgotten(key)),
});

/** @implements {View} */
class Lessons {
  #page;
  /** @type {Step | null} */
  #step = null;
  /** What the frame shows, and for which step. */
  #framed = "";
  /** The step on screen, which lags behind the place until the server has answered. */
  #shownKey = "";

  /** @param {Controller} page */
  constructor(page) {
    const { root, signal } = (this.#page = page);
    ref(root, "all").onclick = () => this.#page.change({ lesson: "", step: 1 });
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
  }

  /** A link opens covered, though the lesson was rehearsed in this tab. @type {View["fromLink"]} */
  fromLink = (linked) => {
    const { options } = this.#page;
    const wasRevealed = (/** @type {string} */ key) =>
      key.startsWith(`${linked.lesson} `) && options.uncovered.includes(key);
    return { ...linked, ...withoutAnswers(options, wasRevealed) };
  };

  /** @type {View["toLink"]} */
  toLink = ({ lesson, step }) => ({ options: lesson ? { lesson, step } : {}, holds: "this step" });

  /** @type {View["fileName"]} */
  fileName = ({ lesson }) => `worksheet-${lesson}`;

  question() {
    return { revealed: this.#isRevealed, guess: this.#isRevealed ? this.#guessed : "" };
  }

  wait() {
    this.#page.root.ariaBusy = "true";
  }

  /**
   * @param {{step?: Step, index?: {lessons: Listed[], problems: string[]}}} reply
   * @param {boolean} moreToCome
   */
  draw({ step, index }, moreToCome) {
    if (step) this.#showStep(step);
    else if (index) this.#showIndex(index.lessons, index.problems);
    this.#page.root.ariaBusy = String(moreToCome);
  }

  get #stepKey() {
    return `${this.#page.options.lesson} ${this.#page.options.step}`;
  }

  get #isRevealed() {
    return this.#page.options.uncovered.includes(this.#stepKey);
  }

  get #guessed() {
    return this.#page.options.guesses[this.#stepKey] ?? "";
  }

  #goOn() {
    const { step, uncovered } = this.#page.options;
    // One step at a time: taps on a page that has not answered must not add up.
    if (this.#page.root.ariaBusy === "true") this.#page.ask();
    else if (!this.#isRevealed) this.#page.change({ uncovered: [...uncovered, this.#stepKey] });
    else if (step < (this.#step?.titles.length ?? 0)) this.#page.change({ step: step + 1 });
  }

  /** The answer is covered again first, so that a teacher can ask another class. */
  #goBack() {
    const { step, uncovered } = this.#page.options;
    if (this.#isRevealed)
      this.#page.change({
        uncovered: uncovered.filter((/** @type {string} */ key) => key !== this.#stepKey),
      });
    else if (step > 1) this.#page.change({ step: step - 1 });
  }

  /** @param {string} guess */
  #guess(guess) {
    const guesses = { ...this.#page.options.guesses, [this.#shownKey]: guess.toWellFormed() };
    this.#page.keep({ guesses });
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
    const { root, notices } = this.#page;
    this.#page.keep({ lesson: "" });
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
      const start = () =>
        this.#page.change({ lesson: key, step: 1, ...withoutAnswers(this.#page.options, isIts) });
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
    const { root, notices } = this.#page;
    const isNew = step.place !== this.#step?.place || step.lessonTitle !== this.#step.lessonTitle;
    const cameFromIndex = ref(root, "index").contains(document.activeElement);
    const { titles, place, further } = (this.#step = step);
    this.#page.keep({ step: place + 1 });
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
          button(String(index + 1), () => this.#page.change({ step: index + 1 })),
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
      const again = button("Try again", () => this.#page.ask({ retry: true }), "tv-link");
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

export const mount = mounting(Lessons, OWN_STATE);
