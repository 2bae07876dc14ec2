// Brings a pane's blocks, or other HTML, up to date while touching as few elements as it can.
// The HTML comes from tokviz/render/, which has escaped the user's text.

import { element, fromServer } from "./dom.js";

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
  for (let child = node.lastElementChild; child && head + tail < shorter; tail += 1) {
    if (!renumber(child, before[before.length - 1 - tail], after[after.length - 1 - tail])) break;
    child = child.previousElementSibling;
  }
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

const NUMBERED = /^<span class="tv-t (tv-c\d)([^"]*)" data-t="(\d+)"/;

/**
 * A token more or less changes the colour and index of all that follow, and nothing else about
 * them. Setting those two saves laying the text out again. False if the parts differ otherwise.
 * @param {Element} child
 * @param {string} before
 * @param {string} after
 */
function renumber(child, before, after) {
  if (before === after) return true;
  const [old, wanted] = [NUMBERED.exec(before), NUMBERED.exec(after)];
  if (!old || !wanted || old[2] !== wanted[2]) return false;
  if (before.slice(old[0].length) !== after.slice(wanted[0].length)) return false;
  child.classList.replace(old[1], wanted[1]);
  child.setAttribute("data-t", wanted[3]);
  return true;
}

/**
 * Like `setHtml`, but what has not changed is kept, with its layout, scroll position and focus.
 * @param {HTMLElement} target
 * @param {string} html
 */
export const patchHtml = (target, html) => patchChildren(target, fromServer("div", html));

/**
 * @param {Node} target
 * @param {Node} wanted It gives up the children that `target` lacks.
 */
function patchChildren(target, wanted) {
  const [old, children] = [[...target.childNodes], [...wanted.childNodes]];
  children.forEach((child, place) => {
    const shown = old[place];
    if (!shown) target.appendChild(child);
    else if (shown.isEqualNode(child)) return;
    else if (shown.hasChildNodes() && shown.cloneNode().isEqualNode(child.cloneNode()))
      patchChildren(shown, child);
    else shown.replaceWith(child);
  });
  for (const surplus of old.slice(children.length)) surplus.remove();
}
