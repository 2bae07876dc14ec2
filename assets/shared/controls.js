// The controls that hold a page's options: `data-field` inputs and `data-tabs` groups of buttons.

import { tabs } from "./dom.js";

/** @import {Options} from "./protocol" */

/** @type {<T extends HTMLElement>(root: HTMLElement, selector: string) => T[]} */
const all = (root, selector) => /** @type {any[]} */ ([...root.querySelectorAll(selector)]);

/**
 * A field marked `data-unhurried` waits for the last answer, where each key would restart a job.
 * Returns the function that shows the options, and the parts whose `data-views` has their view.
 * @param {HTMLElement} root
 * @param {Record<string, import("./protocol").Field>} declared
 * @param {(changes: Options, isTyped: boolean) => void} onChange
 */
export function bindControls(root, declared, onChange) {
  /** @type {HTMLInputElement[]} */
  const fields = all(root, "[data-field]");
  for (const field of fields) {
    if (declared[field.dataset.field ?? ""]?.type === "integer")
      throw new Error(`Declare ${field.dataset.field} as Short, so that it holds what is typed.`);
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
