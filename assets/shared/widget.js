// A page inside a lesson's frame. It takes its look from the page around it.

import { loadPage } from "./loader.js";

const THEME =
  "background-color secondary-background-color text-color primary-color border-color font code-font";
const FORWARDED_KEYS = ["PageDown", "PageUp", "Escape"];

function copyTheme() {
  if (!frameElement) return;
  const [outer, own] = [parent.getComputedStyle(frameElement), document.documentElement.style];
  for (const name of THEME.split(" "))
    own.setProperty(`--st-${name}`, outer.getPropertyValue(`--st-${name}`));
  own.colorScheme = outer.colorScheme;
  const isPresented = parent.document.documentElement.classList.contains("tv-presenting");
  document.documentElement.classList.toggle("tv-presented", isPresented);
}

copyTheme();
if (frameElement) {
  // For its fonts.
  for (const sheet of parent.document.querySelectorAll("link[rel=stylesheet]")) {
    const { href } = /** @type {HTMLLinkElement} */ (sheet);
    document.head.prepend(
      Object.assign(document.createElement("link"), { rel: "stylesheet", href }),
    );
  }
  frameElement.addEventListener("transitionend", copyTheme);
  // A pick in Train's quiz is the lesson's prediction too.
  const pick = (/** @type {MouseEvent} */ { target }) => {
    const detail = target instanceof Element && target.closest("[data-choice]")?.textContent;
    if (detail) frameElement?.dispatchEvent(new CustomEvent("pick", { detail, bubbles: true }));
  };
  addEventListener("click", pick, true);
  // The word that the class is trying on Train stays when the answer is revealed.
  addEventListener("input", ({ target }) => {
    if (target instanceof HTMLInputElement && target.matches("[data-ref=trialWord]"))
      frameElement?.setAttribute("data-word", target.value.toWellFormed());
  });
  // A clicker goes on with the lesson, wherever the focus is.
  const forward = (/** @type {KeyboardEvent} */ event) => {
    if (!FORWARDED_KEYS.includes(event.key) || document.querySelector(".tv-popup:focus-within"))
      return;
    const { key, repeat } = event;
    if (parent.dispatchEvent(new KeyboardEvent("keydown", { key, repeat, cancelable: true })))
      return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", forward, true);
}
const data = JSON.parse(document.getElementById("config")?.textContent ?? "{}");
loadPage({ ...data, base: new URL("..", location.href).pathname.slice(0, -1) }, document.body);
