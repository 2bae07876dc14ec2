// Presenter mode: large type, nothing around the page, and steps by keyboard or clicker.

import { button, element, isRepeat } from "./dom.js";
import { offerQrCode } from "./qr-code.js";

/** @import {Controller} from "./controller.js" */

const KEY = "tokviz.presenting";
const DIRECTIONS = /** @type {Record<string, number>} */ ({
  ArrowRight: 1,
  PageDown: 1,
  ArrowLeft: -1,
  PageUp: -1,
});

/** Its direction, unless it has a use where the focus is. @param {KeyboardEvent} event */
export function stepKey({ key, target, altKey, ctrlKey, metaKey, shiftKey }) {
  if (altKey || ctrlKey || metaKey || shiftKey || document.querySelector("dialog[open]")) return 0;
  const fields = "textarea, select, input:not([type=checkbox]), .tv-popup *";
  const isTyping = key.startsWith("Arrow") && target instanceof Element && target.matches(fields);
  return isTyping ? 0 : (DIRECTIONS[key] ?? 0);
}

/**
 * A page's steps are its own if it has some, or its player's, or else its tabs or its examples.
 * @param {HTMLElement} root
 */
function stepper(root) {
  let last = -1;
  return (/** @type {number} */ direction, /** @type {UIEvent} */ cause) => {
    const label = direction > 0 ? "Step forward" : "Step back";
    const selector = `[data-step="${direction}"], .tv-transport [aria-label="${label}"]`;
    const own = [...root.querySelectorAll(selector)].find((each) => each.checkVisibility());
    // The count of clicks tells the button of a double click or a held key.
    const click = new MouseEvent("click", { bubbles: true, detail: isRepeat(cause) ? 2 : 1 });
    if (own) return void own.dispatchEvent(click);
    const stops = [...(root.querySelector("[data-steps]")?.querySelectorAll("button") ?? [])];
    const pressed = stops.findIndex((each) => each.ariaPressed === "true");
    last = Math.max(0, Math.min((pressed < 0 ? last : pressed) + direction, stops.length - 1));
    stops[last]?.click();
  };
}

/** Of the page's animation, or of the one in its frame. @param {HTMLElement} root */
function playButton(root) {
  const shown = root.querySelector("iframe")?.contentDocument ?? root;
  const play = /** @type {HTMLElement | null} */ (shown.querySelector(".tv-play"));
  return play?.checkVisibility() ? play : null;
}

function opensPresenting() {
  const url = new URL(location.href);
  const asked = url.searchParams.get("present");
  if (asked !== null) {
    url.searchParams.delete("present");
    history.replaceState(history.state, "", url);
    return /^(1|true)$/i.test(asked);
  }
  try {
    return Boolean(sessionStorage.getItem(KEY));
  } catch {
    return false; // Storage is switched off.
  }
}

/** @param {Controller} page */
export function setUpPresenter(page) {
  const { root, signal } = page;
  const { classList } = document.documentElement;
  const step = stepper(root);
  const present = (/** @type {boolean} */ isOn) => {
    classList.toggle("tv-presenting", isOn);
    toggle.textContent = isOn ? "Exit" : "Present";
    toggle.title = isOn ? "Or press Escape" : "Large type, and steps by arrow key or clicker";
    if (!isOn && document.fullscreenElement) document.exitFullscreen();
    try {
      sessionStorage.setItem(KEY, isOn ? "1" : "");
    } catch {
      // It then ends with the page.
    }
  };
  const toggle = button("", () => present(!classList.contains("tv-presenting")), "tv-quiet");
  const arrows = [-1, 1].map((direction) =>
    Object.assign(
      button(
        direction > 0 ? "›" : "‹",
        (event) => step(direction, event),
        "tv-quiet tv-presenting-only",
      ),
      { ariaLabel: direction > 0 ? "Present the next step" : "Present the step before" },
    ),
  );
  const fill = () => document.documentElement.requestFullscreen().catch(() => {});
  const fullScreen = button("Full screen", fill, "tv-quiet tv-presenting-only tv-full-screen");
  const bar = element("div", { class: "tv-presenter" }, ...arrows, fullScreen, toggle);
  root.append(bar);
  // Space is then left to play, and does not press the same button again.
  bar.addEventListener("click", ({ target, detail }) => {
    const hasJustBegun = target === toggle && classList.contains("tv-presenting");
    if (detail || hasJustBegun) /** @type {HTMLElement} */ (target).blur();
  });
  present(opensPresenting());
  offerQrCode(page, (opener) => toggle.before(opener));

  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (!classList.contains("tv-presenting")) return;
    const isCovered = document.querySelector("dialog[open], details[open], .tv-popup:focus-within");
    if (event.key === "Escape" && !isCovered) return present(false);
    const direction = stepKey(event);
    const takesSpace = "button, summary, input:not([type=range]), textarea, select";
    const plays = event.key === " " && !isCovered && !document.activeElement?.matches(takesSpace);
    const play = plays ? playButton(root) : null;
    if (!direction && !play) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (play) play.click();
    else step(direction, event);
  };
  addEventListener("keydown", onKey, { capture: true, signal });
}
