// WordPiece's merges beside those that BPE makes of the same corpus.

import { number, plural } from "../shared/dom.js";
import { fraction, working } from "./merge-story.js";

/** @import {MergeStory} from "./merge-story.js" */
/** @import {MergeScript} from "./script" */

const SHOWN_ROWS = 40;

/**
 * @param {MergeScript} script
 * @param {MergeStory} story
 * @param {number} current The merge on screen, from 0.
 * @param {boolean} isQuiz Later merges are then left out.
 */
export function besideHtml({ beside, steps: all }, story, current, isQuiz) {
  if (!beside) return "";
  const steps = isQuiz ? all.slice(0, current + 1) : all;
  const { merges } = beside;
  const partsAt = (beside.partsAt ?? Infinity) < steps.length ? beside.partsAt : null;
  const theirs = (/** @type {number} */ at) =>
    `<span class="tv-sum">${merges[at]
      .slice(0, 2)
      .map((label) => `<bdi class="tv-chip tv-plain">${label}</bdi>`)
      .join("+")}</span>`;

  let finding = `The two join the same text ${isQuiz ? "so far" : `in all ${plural(steps.length, "merge")}`}.`;
  if (partsAt !== null) {
    const [ours] = steps[partsAt].ranked;
    const bpe = merges[partsAt]
      ? `BPE takes the most frequent pair, ${theirs(partsAt)} (${number(merges[partsAt][2])})`
      : "BPE has no pair left";
    finding =
      `<button type="button" class="tv-link" data-merge="${partsAt}">They part at merge ${number(partsAt + 1)}.</button> ` +
      `${bpe}. WordPiece takes ${story.pair(ours)}, which scores ${working(ours)}.`;
  }
  const first = Math.max(0, current - SHOWN_ROWS / 2);
  const rows = steps.slice(first, first + SHOWN_ROWS).map(({ ranked: [ours] }, offset) => {
    const at = first + offset;
    const bpe = merges[at]
      ? `<td>${theirs(at)}</td><td>${number(merges[at][2])}</td>`
      : "<td></td><td></td>";
    const look = `${at === partsAt ? "tv-parting" : ""} ${at === current ? "tv-current" : ""}`;
    return `<tr class="${look}" data-merge="${at}"><td>${number(at + 1)}</td><td>${story.pair(ours)}</td><td>${fraction(ours)}</td>${bpe}</tr>`;
  });
  const head =
    "<tr><td></td><th>WordPiece</th><th>Score</th><th>BPE, no marker</th><th>Count</th></tr>";
  return `<p>${finding}</p><div class="tv-scrolls" tabindex="0"><table class="tv-beside">${head}${rows.join("")}</table></div>`;
}
