// Plays a list of steps: buttons, a slider, the keyboard, and one sentence for the step shown.

import { element, fromServer, isRepeat, setHtml, setText, svg } from "../dom.js";

/**
 * @typedef {object} Scene
 * @property {HTMLElement} node
 * @property {number} last The last step. The first is 0.
 * @property {(step: number) => string} show Draws a step, and gives its sentence as safe HTML.
 * @property {number} [stepMs]
 * @property {number} [stride] How many steps make one of what the viewer counts, such as a merge.
 * @property {(step: number) => string} [label] In place of "Step 1 of 9".
 * @property {(step: number) => boolean} [waitsAt] Playing stops there until the viewer acts.
 * @property {() => void} [onWait] Called when Play is pressed at such a step.
 */

const STEP_MS = 1100;
const ICONS = {
  first: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.5 3 12 4.4 8.4 8l3.6 3.6-1.5 1.4-5-5z",
  play: "M4.5 2.5v11L13.5 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  forward: "M5.5 3 4 4.4 7.6 8 4 11.6 5.5 13l5-5z",
  strideBack:
    "M7.2 3.5 8.4 4.7 5.1 8l3.3 3.3-1.2 1.2L2.7 8zM12.2 3.5l1.2 1.2L10.1 8l3.3 3.3-1.2 1.2L7.7 8z",
  strideOn:
    "M8.8 3.5 7.6 4.7 10.9 8l-3.3 3.3 1.2 1.2L13.3 8zM3.8 3.5 2.6 4.7 5.9 8l-3.3 3.3 1.2 1.2L8.3 8z",
  last: "M11 3h2v10h-2zM3 3v10l7-5z",
};

/** @param {keyof typeof ICONS} name */
const icon = (name) =>
  svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export class Player {
  #sentence = fromServer("p", "", "tv-sentence");
  #slider = element("input", { type: "range", min: "0", "aria-label": "Step" });
  #counter = element("small");
  #playButton = this.#button("play", "Play", () => this.#toggle());
  #strideButtons = [
    this.#button("strideBack", "Previous merge", () => this.#stride(-1)),
    this.#button("strideOn", "Next merge", (event) => this.#waitsOn(event) || this.#stride(1)),
  ];
  #controls = element(
    "div",
    { class: "tv-transport" },
    this.#button("first", "First step", () => this.jump(0)),
    this.#strideButtons[0],
    this.#button("back", "Step back", () => this.jump(this.#step - 1)),
    this.#playButton,
    this.#button(
      "forward",
      "Step forward",
      (event) => this.#waitsOn(event) || this.jump(this.#step + 1),
    ),
    this.#strideButtons[1],
    this.#button("last", "Last step", () => this.jump(Infinity)),
    this.#slider,
    this.#counter,
  );
  node = element("div", { class: "tv-player" }, this.#sentence, this.#controls);
  /** @type {Scene | null} */
  #scene = null;
  #step = 0;
  speed = 1;
  #timer = 0;

  /**
   * @param {HTMLElement | Document} stage The arrow keys and the space bar work anywhere in it.
   * @param {AbortSignal} signal
   */
  constructor(stage, signal) {
    this.#playButton.classList.add("tv-play");
    this.#slider.oninput = () => this.jump(this.#slider.valueAsNumber);
    stage.addEventListener(
      "keydown",
      (event) => this.#onKey(/** @type {KeyboardEvent} */ (event)),
      { capture: true, signal },
    );
    signal.addEventListener("abort", () => this.#pause());
  }

  get step() {
    return this.#step;
  }

  /** It opens on the outcome, unless given a step. @param {Scene | null} scene */
  load(scene, step = Infinity) {
    for (const each of this.#strideButtons) each.hidden = !scene?.stride;
    this.#scene = scene;
    this.node.hidden = !scene;
    this.#controls.hidden = !scene?.last;
    this.#slider.max = String(scene?.last ?? 0);
    this.jump(step);
  }

  /** Draw the step again, after something else has changed. */
  redraw() {
    this.#show(this.#step);
  }

  /** A double click or a held key stops at a question, as playing does. @param {UIEvent} event */
  #waitsOn(event) {
    return isRepeat(event) && this.#scene?.waitsAt?.(this.#step);
  }

  /** @param {number} direction */
  #stride(direction) {
    const size = this.#scene?.stride ?? 1;
    const round = direction > 0 ? Math.floor : Math.ceil;
    this.jump((round(this.#step / size) + direction) * size);
  }

  /**
   * @param {keyof typeof ICONS} name
   * @param {string} label
   * @param {(event: MouseEvent) => void} action
   */
  #button(name, label, action) {
    const made = element(
      "button",
      { type: "button", "aria-label": label, title: label },
      icon(name),
    );
    made.addEventListener("click", action);
    // A click leaves the space bar to play and pause, and not to press this button again.
    made.onpointerup = () => this.#playButton.focus({ preventScroll: true });
    return made;
  }

  /** @param {number} step */
  jump(step) {
    this.#pause();
    this.#show(step);
  }

  /** @param {number} step */
  #show(step) {
    if (!this.#scene) return;
    this.#step = Math.max(0, Math.min(step, this.#scene.last));
    this.#slider.value = String(this.#step);
    setText(
      this.#counter,
      this.#scene.label?.(this.#step) ?? `Step ${this.#step} of ${this.#scene.last}`,
    );
    setHtml(this.#sentence, this.#scene.show(this.#step));
  }

  #toggle() {
    const scene = this.#scene;
    if (this.#timer || !scene?.last) return this.#pause();
    if (scene.waitsAt?.(this.#step)) return scene.onWait?.();
    this.#show(this.#step === scene.last ? 0 : this.#step + 1);
    this.#playOn(scene);
  }

  /** @param {Scene} scene */
  #playOn(scene) {
    if (this.#step === scene.last || scene.waitsAt?.(this.#step)) return this.#pause();
    const advance = () => {
      // The quiz may have been switched on since.
      if (!scene.waitsAt?.(this.#step)) this.#show(this.#step + 1);
      this.#playOn(scene);
    };
    this.#timer = setTimeout(advance, (scene.stepMs ?? STEP_MS) / this.speed);
    this.#showPlaying();
  }

  #pause() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#showPlaying();
  }

  #showPlaying() {
    const label = this.#timer ? "Pause" : "Play";
    // While it plays, a screen reader could not keep up.
    this.#sentence.ariaLive = this.#timer ? "off" : "polite";
    if (this.#playButton.title === label) return;
    Object.assign(this.#playButton, { ariaLabel: label, title: label });
    this.#playButton.replaceChildren(icon(this.#timer ? "pause" : "play"));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { target, key } = event;
    const takesKeys = "textarea, select, input:not([type=checkbox]), .tv-popup *";
    const isTyping =
      target instanceof Element && target.matches(takesKeys) && target !== this.#slider;
    // A one-line field has no use for a clicker's keys.
    const isClicker =
      key.startsWith("Page") &&
      target instanceof Element &&
      target.matches("input:not(.tv-popup *)");
    if ((isTyping && !isClicker) || event.altKey || event.ctrlKey || event.metaKey || !this.#scene)
      return;
    // A presenter's clicker sends PageUp and PageDown, which a scrolling text needs for itself.
    if (key.startsWith("Page") && target instanceof Element && target.matches(".tv-scrolls"))
      return;
    const step = {
      ArrowLeft: -1,
      ArrowRight: 1,
      PageUp: -1,
      PageDown: 1,
      Home: -Infinity,
      End: Infinity,
    }[key];
    const isPressable =
      target instanceof Element && target.matches("button, summary, [type=checkbox]");
    if (!step && (key !== " " || isPressable)) return;
    event.preventDefault();
    if (step === 1 && this.#waitsOn(event)) return;
    if (!step) this.#toggle();
    else if (event.shiftKey && Number.isFinite(step)) this.#stride(step);
    else this.jump(this.#step + step);
  }
}
