// From the steps of a BPE or WordPiece replay to the diagram that the player shows.

import { element, fromServer, number, svg } from "../shared/dom.js";
import { board, keepInSight, tile, tokenLook } from "../shared/steps/board.js";

/** @import {MatchSteps, MergeSteps} from "./answers" */
/** @import {Scene} from "../shared/steps/player.js" */
/** @typedef {{start: number, end: number, row: number, html: string, node: HTMLElement}} TreeNode */

/**
 * @param {TreeNode} child
 * @param {TreeNode} parent
 */
function branch(child, parent) {
  const [from, to] = [child, parent].map(({ start, end }) => (start + end) / 2);
  const [top, bottom] = [child.row + 0.5, parent.row + 0.5];
  return svg("path", {
    d: `M${from} ${top}V${bottom - 0.8}Q${from} ${bottom - 0.3} ${to} ${bottom}`,
  });
}

/**
 * @param {string} html
 * @param {{start: number, end: number}} span
 * @param {number} row
 * @param {string} [figure]
 * @returns {TreeNode}
 */
const treeNode = (html, { start, end }, row, figure) => ({
  start,
  end,
  row,
  html,
  node: tile(html, { start, end }, row, figure),
});

/** @param {MergeSteps} steps */
const leavesOf = ({ symbols }) =>
  symbols.map((html, start) => treeNode(html, { start, end: start + 1 }, 0));

/**
 * @param {TreeNode[]} nodes
 * @param {SVGElement[]} branches
 * @param {number} columns
 */
function tree(nodes, branches, columns) {
  const rows = 1 + Math.max(0, ...nodes.map(({ row }) => row));
  const lines = svg(
    "svg",
    { viewBox: `0 0 ${columns} ${rows}`, preserveAspectRatio: "none" },
    ...branches,
  );
  const made = board("tv-tree", columns);
  made.style.setProperty("--rows", String(rows));
  made.append(lines, ...nodes.map(({ node }) => node));
  return element("div", { class: "tv-scene", tabindex: "0" }, made);
}

/**
 * BPE is drawn as a tree: the word's symbols on top, and each merge below the two that it joins.
 * @param {MergeSteps} steps
 * @returns {Scene}
 */
export function mergeTree(steps) {
  const leaves = leavesOf(steps);
  const tops = new Map(leaves.map((leaf) => [leaf.start, leaf]));
  const merges = steps.merges.map((merge) => {
    const children = [merge.start, merge.middle].flatMap((start) => tops.get(start) ?? []);
    const row = 1 + Math.max(...children.map((child) => child.row));
    const parent = treeNode(merge.html, merge, row, number(merge.rank));
    tops.set(merge.start, parent).delete(merge.middle);
    const lines = svg("g", {}, ...children.map((child) => branch(child, parent)));
    return { merge, parent, children, lines };
  });
  const nodes = [...leaves, ...merges.map(({ parent }) => parent)];
  const offers = element("div", { class: "tv-under", tabindex: "0" });
  const diagram = tree(
    nodes,
    merges.map(({ lines }) => lines),
    leaves.length,
  );
  const last = merges.length + 1;

  /** The symbols and the ranks between them, as they stand before a merge. @param {number} step */
  const offersBefore = (step) => {
    const symbols = new Map(leaves.map((leaf) => [leaf.start, leaf.html]));
    const ranks = new Map(steps.ranks.map((rank, index) => [index + 1, rank]));
    for (const { merge } of merges.slice(0, Math.max(0, step - 1))) {
      symbols.set(merge.start, merge.html).delete(merge.middle);
      ranks.set(merge.start, merge.leftRank).set(merge.end, merge.rightRank);
    }
    const row = [...symbols].flatMap(([start, html]) => {
      const rank = ranks.get(start) ?? null;
      const gap = element("small", {}, rank === null ? "✕" : number(rank));
      gap.classList.toggle("tv-lowest", start === merges[step - 1]?.merge.middle);
      return [...(start ? [gap] : []), fromServer("bdi", html, "tv-symbol")];
    });
    return element("div", { class: "tv-offers" }, element("span", {}, "Ranks on offer"), ...row);
  };

  return {
    node: element("div", { class: "tv-diagram" }, diagram, offers),
    last,
    show(step) {
      for (const { node } of nodes) node.className = "tv-tile";
      merges.forEach(({ parent, children, lines }, index) => {
        const state = index + 1 > step ? "tv-later" : index + 1 === step ? "tv-now" : "tv-past";
        lines.setAttribute("class", state);
        parent.node.classList.add(state);
        if (index < step) for (const { node } of children) node.classList.add("tv-spent");
      });
      if (step < last) offers.replaceChildren(offersBefore(step));
      else {
        for (const { node, start } of tops.values())
          node.className = `tv-tile tv-final ${tokenLook(steps.results, start)}`;
        const stops = steps.stops.map((html) => fromServer("li", html));
        offers.replaceChildren(element("ul", { class: "tv-stops" }, ...stops));
      }
      keepInSight(merges[step - 1]?.parent.node);
      return steps.sentences[step];
    },
  };
}

/**
 * A word that was found whole: one step, and no merge.
 * @param {MergeSteps} steps
 * @param {NonNullable<MergeSteps["lookUp"]>} lookUp
 * @returns {Scene}
 */
export function wholeWord(steps, { html, sentence }) {
  const leaves = leavesOf(steps);
  const word = treeNode(html, { start: 0, end: leaves.length }, 2, "looked up whole");
  word.node.className = `tv-tile tv-final ${tokenLook(steps.results, 0)}`;
  const branches = svg("g", { class: "tv-looked-up" }, ...leaves.map((leaf) => branch(leaf, word)));
  const diagram = tree([...leaves, word], [branches], leaves.length);
  return { node: element("div", { class: "tv-diagram" }, diagram), last: 0, show: () => sentence };
}

/**
 * WordPiece is drawn as columns. In each, the candidates get shorter until one is in the vocabulary.
 * @param {MatchSteps} steps
 * @returns {Scene}
 */
export function longestMatch({ rounds, failed, results, sentences }) {
  const columns = rounds.map((tries, index) => {
    const look = failed ? "" : tokenLook(results, results[index].start);
    const items = tries.map(({ html, outcome }) =>
      element("li", { class: `tv-${outcome} ${look}` }, fromServer("bdi", html)),
    );
    return element("ol", { "aria-label": `Piece ${index + 1}` }, ...items);
  });
  const items = columns.flatMap((column) => [...column.querySelectorAll("li")]);
  const node = element("div", { class: "tv-rounds" }, ...columns);
  const last = sentences.length - 1;
  return {
    node: element(
      "div",
      { class: "tv-diagram" },
      element("div", { class: "tv-scene", tabindex: "0" }, node),
    ),
    last,
    stepMs: 700,
    show(step) {
      items.forEach((item, index) => {
        item.classList.toggle("tv-later", index + 1 > step);
        item.classList.toggle("tv-now", index + 1 === step);
      });
      node.classList.toggle("tv-thrown-away", failed && step === last);
      keepInSight(items[failed ? Math.min(step, items.length) - 1 : step - 1]);
      return sentences[step];
    },
  };
}
