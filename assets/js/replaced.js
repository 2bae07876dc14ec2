// The way back to what the user had entered in a form, after a link has set it.

import { button } from "./dom.js";

/** @import {Notices} from "./notices.js" */

/**
 * @typedef {object} Replaced
 * @property {object[]} earlier The choices that links have replaced, the latest first.
 * @property {Record<string, unknown>} linked What links have set, which is not the user's own.
 */

const KEPT = 10;

/** @type {Replaced} */
export const NOTHING_REPLACED = { earlier: [], linked: {} };

/** @type {(a: unknown, b: unknown) => boolean} */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/**
 * A link's choices, with a record of what they replace.
 * @template {Record<string, any> & {replaced: Replaced}} C
 * @param {Partial<C>} link
 * @param {C} stored
 * @param {C} opening
 * @param {string[]} entered The fields that take work to enter.
 * @returns {Partial<C>}
 */
export function keepingReplaced(link, stored, opening, entered) {
  const { earlier, linked } = stored.replaced;
  const changed = Object.keys(link).filter((field) => !isSame(link[field], stored[field]));
  const isOwn = (/** @type {string} */ field) =>
    entered.includes(field) &&
    ![opening, linked].some((each) => isSame(each[field], stored[field]));
  const valuesIn = (/** @type {Partial<C>} */ choices) =>
    Object.fromEntries(changed.map((field) => [field, choices[field]]));
  const replaced = {
    earlier: changed.some(isOwn) ? [valuesIn(stored), ...earlier].slice(0, KEPT) : earlier,
    linked: { ...linked, ...valuesIn(link) },
  };
  return { ...link, replaced };
}

/**
 * Returns the function that shows the offer, while there is something to restore.
 * @param {Notices} notices
 * @param {(changes: {replaced: Replaced}) => void} onChange
 */
export function restoreOffer(notices, onChange) {
  /** @type {Replaced | undefined} */
  let shown;
  return (/** @type {{replaced: Replaced}} */ { replaced }) => {
    if (replaced === shown) return;
    shown = replaced;
    const [latest, ...earlier] = replaced.earlier;
    if (!latest) return notices.hide("replaced");
    notices.show(
      "replaced",
      "info",
      "A link replaced what you had entered.",
      button("Restore", () => onChange({ ...latest, replaced: { earlier, linked: {} } })),
      button("Dismiss", () => onChange({ replaced: { ...replaced, earlier: [] } })),
    );
  };
}
