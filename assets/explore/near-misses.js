// The strip of a word's near misses. Choosing one replays it.

import { element, fromServer, plural } from "../shared/dom.js";

/** @import {NearMiss} from "../shared/protocol" */

/**
 * @param {NearMiss[]} misses
 * @param {number | undefined} variant
 * @param {(variant: number | undefined) => void} onChoose
 */
export function nearMisses(misses, variant, onChoose) {
  return misses.map(({ label, textHtml, count, tokensHtml, isOriginal }, index) => {
    const isShown = variant === undefined ? isOriginal : variant === index;
    const card = element(
      "button",
      { type: "button", "aria-pressed": String(isShown) },
      element("small", {}, label, " ", element("b", {}, plural(count, "token"))),
      fromServer("bdi", textHtml, "tv-spelled"),
      fromServer("span", tokensHtml, "tv-chips"),
    );
    const chosen = isOriginal || isShown ? undefined : index;
    card.onclick = () => onChoose(chosen);
    return card;
  });
}
