// A grid with a column for each symbol of a word, which the diagrams are drawn on.

import { element, fromServer } from "../dom.js";

/** @import {Result} from "../protocol" */

const COLOURS = 6;

/**
 * @param {string} className
 * @param {number} columns
 */
export const board = (className, columns) =>
  element("div", { class: `tv-board ${className}`, style: `--columns:${columns}` });

/**
 * A symbol in a row and on some columns, all counted from 0.
 * @param {string} html
 * @param {{start: number, end: number}} span
 * @param {number} row
 * @param {string} [figure] A rank or a score.
 */
export function tile(html, { start, end }, row, figure) {
  const made = element("div", { class: "tv-tile" }, fromServer("bdi", html));
  if (figure) made.append(element("small", {}, figure));
  made.style.gridArea = `${row + 1} / ${start + 1} / auto / ${end + 1}`;
  return made;
}

/**
 * The classes that colour a tile as its token is coloured in the text.
 * @param {Result[]} results
 * @param {number} start
 */
export function tokenLook(results, start) {
  const result = results.find((each) => each.start <= start && start < each.end);
  return `tv-c${(result?.token ?? 0) % COLOURS} tv-is-${result?.kind ?? "piece"}`;
}

/**
 * Scroll only the diagram, never the page, to keep the step in sight.
 * @param {HTMLElement | undefined} node
 */
export function keepInSight(node) {
  const scroller = node?.closest(".tv-scene, .tv-scrolls");
  if (!node || !scroller) return;
  const [box, frame] = [node, scroller].map((each) => each.getBoundingClientRect());
  /** @type {(before: number, after: number) => number} */
  const shift = (before, after) => (before < 0 ? before : Math.max(0, Math.min(before, after)));
  scroller.scrollBy(
    shift(box.left - frame.left - 8, box.right - frame.right + 16),
    shift(box.top - frame.top - 8, box.bottom - frame.bottom + 16),
  );
}
