// Unigram's lattice: every piece that fits lies under the characters that it covers.

import { element, fromServer } from "../dom.js";
import { board, keepInSight, tile, tokenLook } from "./board.js";

/** @import {LatticeSteps} from "../protocol" */
/** @import {Scene} from "./player.js" */

/**
 * The first free row for each edge, short ones first. The best path has the top row and the
 * runners-up choose next, so that they are in sight however many rows there are.
 * @param {LatticeSteps["edges"]} edges
 * @param {LatticeSteps["paths"]} paths
 */
function pack(edges, paths) {
  /** @type {Set<number>[]} */
  const taken = [];
  const rows = edges.map(() => 0);
  const width = (/** @type {number} */ index) => edges[index].end - edges[index].start;
  const ranked = new Set(paths.flatMap((path) => path.edges));
  const turn = (/** @type {number} */ index) => (ranked.has(index) ? 0 : width(index));
  for (const index of [...edges.keys()].sort((a, b) => turn(a) - turn(b))) {
    const columns = Array.from({ length: width(index) }, (_, at) => edges[index].start + at);
    let row = paths[0].edges.includes(index) ? 0 : 1;
    while (columns.some((column) => taken[row]?.has(column))) row += 1;
    for (const column of columns) (taken[row] ??= new Set()).add(column);
    rows[index] = row;
  }
  return rows;
}

/**
 * @param {LatticeSteps} steps
 * @returns {Scene}
 */
export function lattice({ symbols, edges, arrivals, paths, results, sentences }) {
  const rows = pack(edges, paths);
  const pieces = edges.map((edge, index) => tile(edge.html, edge, rows[index] + 1, edge.score));
  const heads = symbols.map((html, start) =>
    tile(html, { start, end: start + 1 }, 0, arrivals[start].score),
  );
  const grid = board("tv-lattice", symbols.length);
  grid.style.setProperty("--rows", String(2 + Math.max(...rows)));
  grid.append(...heads, ...pieces);
  const last = sentences.length - 1;

  /** @param {number} chosen */
  const showPath = (chosen) => {
    pieces.forEach((piece, index) => {
      const isOnPath = paths[chosen].edges.includes(index);
      const look = chosen ? "tv-now" : `tv-final ${tokenLook(results, edges[index].start)}`;
      piece.className = `tv-tile ${isOnPath ? look : "tv-spent"}`;
    });
    choices.forEach((choice, index) => (choice.ariaPressed = String(index === chosen)));
  };
  const choices = paths.map((path, index) => {
    const cut = path.edges.map((edge) => fromServer("bdi", edges[edge].html, "tv-symbol"));
    const choice = element(
      "button",
      { type: "button" },
      element("b", {}, path.score),
      element("span", {}, ...cut),
      element("small", {}, path.odds),
    );
    choice.onclick = choice.onpointerenter = () => showPath(index);
    return choice;
  });
  const ranking = element("div", { class: "tv-under tv-paths" }, ...choices);
  ranking.onpointerleave = () => showPath(0);
  const key =
    "Under each symbol, the best sum that reaches it. In each piece, its log-probability.";
  const scene = element(
    "div",
    { class: "tv-scene", tabindex: "0" },
    element("small", {}, key),
    grid,
  );

  return {
    node: element("div", { class: "tv-diagram" }, scene, ranking),
    last,
    show(step) {
      heads.forEach((head, index) => {
        const state = index >= step ? " tv-unreached" : index + 1 === step ? " tv-reached" : "";
        head.className = `tv-tile tv-character${state}`;
      });
      ranking.style.visibility = step === last ? "" : "hidden";
      if (step === last) showPath(0);
      else {
        const way = new Set();
        for (let end = step; end > 0; end = edges[arrivals[end - 1].edge].start)
          way.add(arrivals[end - 1].edge);
        pieces.forEach((piece, index) => {
          const { end } = edges[index];
          const state = way.has(index)
            ? "tv-now"
            : end === step
              ? "tv-rival"
              : end < step
                ? "tv-spent"
                : "";
          piece.className = `tv-tile ${state}`;
        });
        keepInSight(heads[step - 1]);
        keepInSight(pieces[arrivals[step - 1]?.edge]);
      }
      return sentences[step];
    },
  };
}
