// Small DOM helpers. Strings given to `element` become text, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => void} action
 */
export function button(label, action, className = "") {
  const made = element("button", { type: "button", class: className }, label);
  made.addEventListener("click", action);
  return made;
}

/**
 * The second click of a double click, or a key that is held down. Neither may uncover an answer.
 * @param {UIEvent} event
 */
export const isRepeat = (event) =>
  event instanceof KeyboardEvent ? event.repeat : event.detail > 1;

/**
 * The element marked `data-ref="name"`.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {HTMLElement} root
 * @param {string} name
 * @param {new () => T} [type]
 * @returns {T}
 */
export function ref(root, name, type) {
  const found = root.querySelector(`[data-ref="${name}"]`);
  if (!(found instanceof (type ?? HTMLElement)))
    throw new Error(`The page's HTML has no data-ref="${name}".`);
  return /** @type {T} */ (found);
}

/**
 * Writing the same text again would still cost a layout.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * An element whose content the server has made, and so has escaped.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} html
 */
export function fromServer(tag, html, className = "") {
  const made = element(tag, className ? { class: className } : {});
  made.innerHTML = html;
  return made;
}

/**
 * So that the keyboard can scroll it.
 * @template {HTMLElement} T
 * @param {T} scroller
 */
export const focusable = (scroller) => Object.assign(scroller, { tabIndex: 0 });

/** @type {WeakMap<Element, string>} */
const shownHtml = new WeakMap();

/**
 * Like `setText`, for HTML that the server has made.
 * @param {HTMLElement} target
 * @param {string} html
 */
export function setHtml(target, html) {
  if (shownHtml.get(target) !== html) target.innerHTML = html;
  shownHtml.set(target, html);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Node[]} children
 */
export function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Buttons of which one is pressed. Returns the function that shows which.
 * @param {HTMLElement} group
 * @param {(value: string) => void} onChoose
 */
export function tabs(group, onChoose) {
  const buttons = [...group.querySelectorAll("button")];
  for (const each of buttons) each.onclick = () => onChoose(each.dataset.value ?? "");
  return (/** @type {string} */ value) => {
    for (const each of buttons) each.ariaPressed = String(each.dataset.value === value);
  };
}

/**
 * Close a popup on Escape, and on a click or focus elsewhere.
 * @param {HTMLElement} owner
 * @param {() => void} close
 * @param {AbortSignal} signal
 */
export function dismissOutside(owner, close, signal) {
  // Or a click on the popup's plain content would focus the page behind it, and so close it.
  owner.querySelector(".tv-popup")?.setAttribute("tabindex", "-1");
  for (const type of ["pointerdown", "focusin"]) {
    document.addEventListener(type, (e) => e.composedPath().includes(owner) || close(), { signal });
  }
  owner.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    close();
    /** @type {HTMLElement | null} */ (owner.querySelector("summary, button"))?.focus();
  });
}

/** A page in a lesson's frame, which must not touch what the user has in the real one. */
export const isWidget = () => document.documentElement.classList.contains("tv-widget");

/** @param {string} text */
export const escapeHtml = (text) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

const NUMBER = new Intl.NumberFormat("en-US");

/** @param {number} value */
export const number = (value) => NUMBER.format(value);

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} bytes */
export const megabytes = (bytes) => `${NUMBER.format(Math.round(bytes / 1e5) / 10)} MB`;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** `crypto.randomUUID` would need HTTPS. */
export const randomSecret = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
