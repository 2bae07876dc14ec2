// The way back to what the user typed into a page's fields, when a link has put its own there.

import { button } from "./dom.js";

/** @import {Page} from "./page.js" */

/** @typedef {"ids" | "numbers" | "chat" | "chunks" | "vocabulary" | "languages"} Field */
/**
 * @typedef {object} TypedWork
 * @property {string[]} typed The parts of the field that the user has typed into.
 * @property {{value: any, typed: string[]}[]} replaced What links have replaced, oldest first.
 */

const KEPT = 20;
const TYPED_INTO = "textarea, input:not([type=checkbox], [type=radio], [type=range], [type=file])";

/** The field's parts. A text is one part. @param {any} value */
const partsOf = (value) => (typeof value === "string" ? { text: value } : (value ?? {}));

/** @type {(before: unknown, after: unknown, part: string) => boolean} */
const differs = (before, after, part) =>
  JSON.stringify(partsOf(before)[part]) !== JSON.stringify(partsOf(after)[part]);

/**
 * @param {Page} page
 * @param {Field} field Where the store keeps the page's fields.
 * @param {() => void} followLink
 * @param {() => void} onRestore Shows the field again.
 */
export function keepingTypedWork({ root, store, notices }, field, followLink, onRestore) {
  const work = () => store.state.typedWork[field] ?? { typed: [], replaced: [] };
  const update = (/** @type {Partial<TypedWork>} */ changes) =>
    store.update({ typedWork: { ...store.state.typedWork, [field]: { ...work(), ...changes } } });

  let before = store.state[field];
  root.addEventListener("input", () => (before = store.state[field]), true);
  root.addEventListener("input", ({ target }) => {
    const after = store.state[field];
    if (after === before || !(target instanceof Element && target.matches(TYPED_INTO))) return;
    const edited = Object.keys(partsOf(after)).filter((part) => differs(before, after, part));
    update({ typed: [...new Set([...work().typed, ...edited])] });
  });

  /** What is on screen, if the user would lose work when `next` takes its place. */
  const endangered = (/** @type {unknown} */ value, /** @type {unknown} */ next) => {
    const typed = work().typed.filter((part) => partsOf(value)[part] && differs(value, next, part));
    return typed.length ? [{ value, typed: work().typed }] : [];
  };
  const offer = () => {
    if (!work().replaced.length) return notices.hide("replaced");
    const dismiss = button("Dismiss", () => {
      update({ replaced: [] });
      offer();
    });
    const message = "What you typed here earlier was replaced.";
    notices.show("replaced", "info", message, button("Restore mine", restore), dismiss);
  };
  const restore = () => {
    const { replaced } = work();
    const { value, typed } = replaced[replaced.length - 1];
    update({
      typed,
      replaced: [...endangered(store.state[field], value), ...replaced.slice(0, -1)],
    });
    store.update({ [field]: value });
    onRestore();
    offer();
  };

  const own = store.state[field];
  followLink();
  const lost = endangered(own, store.state[field]);
  if (lost.length) {
    const typed = work().typed.filter((part) => !differs(own, store.state[field], part));
    update({ typed, replaced: [...work().replaced, ...lost].slice(-KEPT) });
  }
  offer();
}
