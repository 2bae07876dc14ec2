// The controls that hold a page's options: `data-field` inputs and `data-tabs` groups of buttons.

import { tabs } from "./dom.js";

/** @import {Options} from "./protocol" */

/** @type {<T extends HTMLElement>(root: HTMLElement, selector: string) => T[]} */
const all = (root, selector) => /** @type {any[]} */ ([...root.querySelectorAll(selector)]);

/**
 * Returns the function that shows the options, and the parts whose `data-views` has their view.
 * @param {HTMLElement} root
 * @param {(changes: Options, isTyped: boolean) => void} onChange
 */
export function bindControls(root, onChange) {
  /** @type {HTMLInputElement[]} */
  const fields = all(root, "[data-field]");
  for (const field of fields) {
    const read = () => (field.type === "checkbox" ? field.checked : field.value.toWellFormed());
    field.oninput = () =>
      onChange({ [field.dataset.field ?? ""]: read() }, "unhurried" in field.dataset);
  }
  const groups = all(root, "[data-tabs]").map((group) => {
    const name = group.dataset.tabs ?? "";
    return { name, show: tabs(group, (value) => onChange({ [name]: value }, false)) };
  });
  const parts = all(root, "[data-views]");
  return (/** @type {Options} */ options) => {
    for (const field of fields) {
      const value = options[field.dataset.field ?? ""] ?? "";
      if (typeof value === "boolean") field.checked = value;
      else if (field.value !== value) field.value = value;
    }
    for (const { name, show } of groups) show(options[name]);
    for (const part of parts) part.hidden = !part.dataset.views?.split(" ").includes(options.view);
  };
}

/**
 * Null unless all of it is a whole number. An input of type "number" would drop the rest unseen.
 * @param {string} typed
 */
export function wholeNumber(typed) {
  const plain = typed.replace(/[０-９，\s]/g, (char) => char.normalize("NFKC")).trim();
  const isWhole = /^(\d{1,15}|[1-9]\d{0,2}([, ]\d{3}){1,4})$/.test(plain);
  return isWhole ? Number(plain.replace(/[, ]/g, "")) : null;
}
