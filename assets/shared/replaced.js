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

/** @type {(choices: Record<string, unknown>, fields: string[]) => Record<string, unknown>} */
const valuesOf = (choices, fields) =>
  Object.fromEntries(fields.map((field) => [field, choices[field]]));

/**
 * A link's choices, with a record of what they replace.
 * @template {Record<string, any> & {replaced: Replaced}} C
 * @param {Partial<C>} link
 * @param {C} stored
 * @param {C} opening
 * @param {string[]} entered The fields that take work to enter.
 * @param {string[]} [companions] Fields that come back with them, even if the link left these alone.
 * @returns {Partial<C>}
 */
export function keepingReplaced(link, stored, opening, entered, companions = []) {
  const { earlier, linked } = stored.replaced;
  const changed = Object.keys(link).filter((field) => !isSame(link[field], stored[field]));
  const isOwn = (/** @type {string} */ field) =>
    entered.includes(field) &&
    ![opening, linked].some((each) => isSame(each[field], stored[field]));
  const before = valuesOf(stored, [...changed, ...companions]);
  const replaced = {
    earlier: changed.some(isOwn) ? [before, ...earlier].slice(0, KEPT) : earlier,
    linked: { ...linked, ...valuesOf(link, changed) },
  };
  return { ...link, replaced };
}

/**
 * Returns the function that shows the offer, while there is something to restore.
 * @param {Notices} notices
 * @param {string[]} entered
 * @param {(changes: {replaced: Replaced}) => void} onChange
 */
export function restoreOffer(notices, entered, onChange) {
  /** @type {Record<string, any> & {replaced?: Replaced}} */
  let current = {};
  /** What was entered since the link joins the far end of the queue, so that it is not lost. */
  const restore = (/** @type {Replaced} */ { earlier: [latest, ...earlier], linked }) => {
    const fields = Object.keys(latest);
    const isEdited = (/** @type {string} */ field) =>
      entered.includes(field) && !isSame(current[field], { ...latest, ...linked }[field]);
    if (fields.some(isEdited)) earlier.push(valuesOf(current, fields));
    onChange({ ...latest, replaced: { earlier, linked: {} } });
  };
  return (/** @type {Record<string, any>} */ choices) => {
    const [{ replaced }, shown] = [choices, current.replaced];
    current = choices;
    if (replaced === shown) return;
    if (!replaced.earlier.length) return notices.hide("replaced");
    notices.show(
      "replaced",
      "info",
      "What you had entered here was replaced.",
      button("Restore mine", () => restore(replaced)),
      button("Dismiss", () => onChange({ replaced: { ...replaced, earlier: [] } })),
    );
  };
}
