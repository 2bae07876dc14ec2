// The training animation. It needs only its script, so the same code plays in a downloaded file.

import { ref, setHtml, setText } from "../shared/dom.js";
import { keepInSight } from "../shared/steps/board.js";
import { Player } from "../shared/steps/player.js";
import { BEATS, MergeScene } from "./merge-scene.js";
import { morph } from "./morph.js";
import { UnigramScene } from "./unigram-scene.js";

/** @import {Quiz} from "./merge-story.js" */
/** @import {Script} from "./script" */

/** @typedef {{trial: string, isQuiz: boolean, showsAside: boolean, temperature: number, seed: number}} Settings */
/** @typedef {{title: string, note: string, html: string}} Panel */

/**
 * @typedef {Record<(typeof PANELS)[number], Panel> & {
 *   beat: number, sentence: string, trial: string, aside: string | HTMLElement | null, samples?: string
 * }} Picture
 */

/**
 * @typedef {object} TrainingScene
 * @property {number} last
 * @property {string[]} beats
 * @property {string} aside The name of the extra view, if there is one.
 * @property {boolean} fitsCorpus It draws all of its corpus, so all of it should be in sight.
 * @property {(step: number) => string} label
 * @property {(step: number, settings: Settings) => Picture} picture
 * @property {number} [stride]
 * @property {number} [stepMs]
 * @property {Quiz} [quiz]
 * @property {(step: number) => boolean} [asks]
 */

const PANELS = /** @type {const} */ (["corpus", "ranking", "history", "vocabulary", "curve"]);
const BEAT_MS = 1500;
const FEW_WORDS = 6;

/** In rem. @param {HTMLElement} box */
function largestType(box) {
  let [fits, overflows] = [0.7, 2.4];
  while (overflows - fits > 0.04) {
    const size = (fits + overflows) / 2;
    box.style.fontSize = `${size}rem`;
    if (box.scrollHeight > box.clientHeight) overflows = size;
    else fits = size;
  }
  return fits;
}

export class Stage {
  player;
  trialBox;
  quizBox;
  /** Called whenever the step, the word to try or the quiz switch changes. */
  onMove = () => {};
  #root;
  /** @type {TrainingScene | null} */
  #scene = null;
  #panels;
  #seed = 1;
  #frame = 0;

  /**
   * @param {HTMLElement} root
   * @param {AbortSignal} signal
   */
  constructor(root, signal) {
    this.#root = root;
    const player = (this.player = new Player(document, signal));
    const [sentence, transport] = player.node.children;
    ref(root, "narration").append(sentence);
    ref(root, "transport").prepend(transport);
    this.#panels = PANELS.map((name) => {
      const [title, note, body] = ["h2 span", "h2 small", ".tv-body"].map(
        (part) => /** @type {HTMLElement} */ (ref(root, name).querySelector(part)),
      );
      return { name, title, note, body };
    });
    this.trialBox = ref(root, "trialWord", HTMLInputElement);
    this.quizBox = ref(root, "quiz", HTMLInputElement);
    ref(root, "restartQuiz").onclick = () => {
      this.#scene?.quiz?.restart();
      player.jump(0);
      root.focus({ preventScroll: true });
    };
    for (const name of ["trialWord", "quiz", "showAside", "temperature"])
      ref(root, name).oninput = () => player.redraw();
    ref(root, "sampleAgain").onclick = () => {
      this.#seed += 1;
      player.redraw();
    };
    const speed = ref(root, "speed", HTMLSelectElement);
    speed.onchange = () => {
      player.speed = Number(speed.value);
      root.style.setProperty("--speed", speed.value);
    };
    const fullScreen = ref(root, "fullScreen");
    fullScreen.hidden = !document.fullscreenEnabled;
    fullScreen.onclick = () => {
      if (document.fullscreenElement) document.exitFullscreen();
      else root.requestFullscreen();
      root.focus();
    };
    root.onfullscreenchange = () =>
      setText(fullScreen, document.fullscreenElement ? "Leave full screen" : "Full screen");
    // After a click, the keys go on driving the player, and not the control that was clicked.
    let wasClicked = false;
    root.addEventListener("pointerdown", () => (wasClicked = true));
    root.addEventListener("keydown", () => (wasClicked = false));
    root.addEventListener("change", ({ target }) => {
      if (wasClicked && target !== this.trialBox) root.focus({ preventScroll: true });
    });
    const observer = new ResizeObserver(() => this.#fitCorpus());
    observer.observe(ref(root, "corpus"));
    signal.addEventListener("abort", () => observer.disconnect());
    document.fonts.addEventListener("loadingdone", () => this.#fitCorpus(), { signal });
    root.onclick = ({ target }) => {
      if (target instanceof Element) this.#onClick(target);
    };
  }

  /**
   * @param {Script} script
   * @param {number} step
   */
  load(script, step = 0) {
    const root = this.#root;
    /** @type {TrainingScene} */
    const scene = (this.#scene =
      script.kind === "merges" ? new MergeScene(script) : new UnigramScene(script));
    Object.assign(root.dataset, {
      algorithm: script.setup.algorithm,
      unit: script.setup.unit,
      fewWords: script.distinctWords <= FEW_WORDS,
    });
    setHtml(ref(root, "beats"), scene.beats.map((beat) => `<li>${beat}</li>`).join(""));
    setText(ref(root, "asideName"), scene.aside);
    ref(root, "asideSwitch").hidden = !scene.aside;
    ref(root, "quizSwitch").hidden = !scene.quiz;
    this.player.load(
      {
        node: root,
        last: scene.last,
        stride: scene.stride,
        stepMs: scene.stepMs ?? BEAT_MS,
        label: (at) => scene.label(at),
        waitsAt: (at) => this.#settings.isQuiz && Boolean(scene.asks?.(at)),
        onWait: () => this.#pointToChoices(),
        show: (at) => this.#show(scene, at),
      },
      step,
    );
    this.#fitCorpus();
  }

  /** Says why nothing plays. */
  #pointToChoices() {
    setText(this.#panels[1].note, "pick one, or step forward to see the answer");
    ref(this.#root, "ranking").scrollIntoView({ block: "center" });
  }

  /** The corpus is longest at the start, or under Unigram at the end. */
  #fitCorpus() {
    const [{ body }, scene] = [this.#panels[0], this.#scene];
    body.style.fontSize = "";
    if (!scene?.fitsCorpus) return;
    const sizes = [0, scene.last].map((step) => {
      morph(body, scene.picture(step, { ...this.#settings, showsAside: false }).corpus.html);
      return largestType(body);
    });
    body.style.fontSize = `${Math.min(...sizes)}rem`;
    this.player.redraw();
  }

  clear() {
    this.#scene = null;
    this.player.load(null);
  }

  /** @returns {Settings} */
  get #settings() {
    const input = (/** @type {string} */ name) => ref(this.#root, name, HTMLInputElement);
    return {
      trial: this.trialBox.value,
      isQuiz: this.quizBox.checked,
      showsAside: input("showAside").checked && Boolean(this.#scene?.aside),
      temperature: Number((10 ** input("temperature").valueAsNumber).toPrecision(2)),
      seed: this.#seed,
    };
  }

  /**
   * @param {TrainingScene} scene
   * @param {number} step
   */
  #show(scene, step) {
    const [root, settings] = [this.#root, this.#settings];
    const picture = scene.picture(step, settings);
    for (const { name, title, note, body } of this.#panels) {
      setText(title, picture[name].title);
      setText(note, picture[name].note);
      morph(body, picture[name].html);
    }
    [...ref(root, "beats").children].forEach(
      (beat, index) => (beat.ariaCurrent = index === picture.beat ? "step" : null),
    );
    setHtml(ref(root, "trial"), picture.trial);
    ref(root, "restartQuiz").hidden = !(settings.isQuiz && scene.quiz);
    root.classList.toggle("tv-with-aside", picture.aside !== null);
    const aside = ref(root, "aside");
    if (picture.aside instanceof HTMLElement) {
      setHtml(aside, "");
      aside.replaceChildren(picture.aside);
    } else setHtml(aside, picture.aside ?? " ");
    setHtml(ref(root, "samples"), picture.samples ?? "");
    setText(ref(root, "temperatureValue"), String(settings.temperature));
    // Once a frame, however fast the slider moves.
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#keepNewsInSight());
    this.onMove();
    return picture.sentence;
  }

  #keepNewsInSight() {
    for (const body of this.#root.querySelectorAll(".tv-scrolls")) {
      const news = body.querySelector(
        ".tv-couple, .tv-new, .tv-current, .tv-merges > :last-child, .tv-symbols + .tv-symbols:last-child",
      );
      if (news instanceof HTMLElement) keepInSight(news);
    }
  }

  /** @param {Element} target */
  #onClick(target) {
    const { choice, merge } =
      /** @type {HTMLElement | null} */ (target.closest("[data-choice], [data-merge]"))?.dataset ??
      {};
    if (choice) {
      this.#scene?.quiz?.answer(this.player.step / BEATS, Number(choice));
      this.player.jump(this.player.step + 1);
    } else if (merge) this.player.jump(Number(merge) * BEATS + 1);
    // What was pressed has just been drawn anew, and would take the focus with it.
    if (choice || merge) this.#root.focus({ preventScroll: true });
  }
}
