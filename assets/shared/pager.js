// "101 to 200 of 5,000", with the way back and on.

import { button, element, number, setText } from "./dom.js";

/** @typedef {{first: number, stop: number, total: number, previous: number | null}} Paging */

/**
 * Returns the function that shows a page, or hides the pager if there is no other.
 * @param {HTMLElement} container
 * @param {(first: number) => void} goTo
 */
export function pager(container, goTo) {
  const place = element("small", { "data-testid": "place" });
  const buttons = ["Previous", "Next"].map((label) => button(label, () => {}, "tv-quiet"));
  container.append(place, ...buttons);
  return (/** @type {Paging | undefined} */ paging) => {
    container.hidden = !paging || paging.stop - paging.first === paging.total;
    if (!paging) return;
    const { first, stop, total, previous } = paging;
    setText(place, `${number(first + 1)} to ${number(stop)} of ${number(total)}`);
    [previous, stop < total ? stop : null].forEach((target, index) => {
      Object.assign(buttons[index], {
        disabled: target === null,
        onclick: () => goTo(target ?? 0),
      });
    });
  };
}
