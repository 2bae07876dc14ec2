// Brings a pane's blocks up to date while touching as few elements as it can.
// Their HTML comes from tokviz/render/markup.py, which has escaped the user's text.

import { element } from "./dom.js";

/** @import {WindowAnswer} from "./protocol" */
/** @typedef {{start: number, end: number, key: string, parts: string[], node: HTMLElement}} Block */

/**
 * @param {HTMLElement} content
 * @param {Block[]} old
 * @param {WindowAnswer} answer
 * @param {Map<string, string[]>} held The parts of blocks that the answer leaves out.
 * @returns {Block[]}
 */
export function patchBlocks(content, old, answer, held) {
  const spare = new Set(old);
  /** @param {(block: Block) => boolean} fits */
  const take = (fits) => {
    const found = old.find((block) => spare.has(block) && fits(block));
    if (found) spare.delete(found);
    return found;
  };
  const unchanged = answer.blocks.map(({ key }) => take((block) => block.key === key));
  const blocks = answer.blocks.map(({ start, end, key, parts: sent }, index) => {
    const parts = sent ?? held.get(key) ?? [];
    const base = unchanged[index] ?? take((block) => block.start < end && block.end > start);
    const node = base?.node ?? element("div", { class: "tv-block" });
    if (answer.view === "table") node.role = "rowgroup";
    if (!unchanged[index]) patchParts(node, base?.parts ?? [], parts);
    return { start, end, key, parts, node };
  });
  for (const { node } of spare) node.remove();
  let next = content.firstChild;
  for (const { node } of blocks) {
    if (node === next) next = node.nextSibling;
    else content.insertBefore(node, next);
  }
  return blocks;
}

/**
 * Each part is one child element, perhaps with a space after it.
 * @param {HTMLElement} node
 * @param {string[]} before
 * @param {string[]} after
 */
function patchParts(node, before, after) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head += 1;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  const kept = node.children[before.length - tail] ?? null;
  /** @type {ChildNode | null} */
  let child = node.children[head] ?? null;
  while (child && child !== kept) {
    /** @type {ChildNode | null} */
    const following = child.nextSibling;
    child.remove();
    child = following;
  }
  const html = after.slice(head, after.length - tail).join("");
  if (kept) kept.insertAdjacentHTML("beforebegin", html);
  else node.insertAdjacentHTML("beforeend", html);
}
