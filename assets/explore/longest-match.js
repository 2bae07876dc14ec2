// WordPiece as columns: in each, the candidates get shorter until one is in the vocabulary.

import { element, fromServer } from "../shared/dom.js";
import { keepInSight, tokenLook } from "../shared/steps/board.js";

/** @import {MatchSteps} from "../shared/protocol" */
/** @import {Scene} from "../shared/steps/player.js" */

/**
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
