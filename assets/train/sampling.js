// One word under a Unigram vocabulary: its lattice, and cuts drawn at random from it.

import { escapeHtml, number } from "../shared/dom.js";
import { lattice } from "../shared/steps/lattice.js";
import { bars, chip, decimal, unknownChip } from "./parts.js";
import { bestPaths, sampler, seededRandom, viterbi } from "./paths.js";

/** @import {Edge} from "./paths.js" */
/** @import {UnigramScript} from "./script" */

const PATHS = 4;
const DRAWS = 200;
const SHOWN_CUTS = 6;

/** @param {number} gap */
function odds(gap) {
  if (gap < 1e-4) return "a tie";
  if (gap > Math.log(1e6)) return "over a million times less likely";
  return `${decimal(Math.exp(gap), gap < Math.log(10) ? 2 : 0)}× less likely`;
}

/**
 * The picture that Explore draws of a real vocabulary.
 * @param {UnigramScript} script
 * @param {string[]} word
 * @param {Edge[]} edges
 */
export function latticeNode({ labels, alphabet }, word, edges) {
  const { arrivals, path } = viterbi(edges);
  const total = arrivals[word.length].score;
  const others = bestPaths(edges, PATHS).filter((each) =>
    each.edges.some((edge, at) => edge !== path[at]),
  );
  const html = (/** @type {Edge} */ { piece, start }) =>
    piece === undefined ? escapeHtml(word[start]) : labels[piece];
  const scene = lattice({
    kind: "lattice",
    symbols: edges.filter(({ start, end }) => end === start + 1).map(html),
    edges: edges.map((edge) => ({
      ...edge,
      html: html(edge),
      score: decimal(edge.score),
      unknown: edge.piece === undefined,
    })),
    arrivals: arrivals
      .slice(1)
      .map(({ score, edge }) => ({ edge: edges.indexOf(edge), score: decimal(score) })),
    paths: [{ score: total, edges: path }, ...others.slice(0, PATHS - 1)].map((each, place) => ({
      edges: each.edges.map((edge) => edges.indexOf(edge)),
      score: decimal(each.score),
      odds: place ? odds(total - each.score) : "Viterbi",
    })),
    results: path.map(({ start, end, piece }) => ({
      start,
      end,
      token: Math.max(-1, (piece ?? 0) - alphabet), // For the colour that its chip has.
      kind: piece === undefined ? "unknown" : "piece",
    })),
    sentences: Array(word.length + 2).fill(""),
  });
  scene.show(scene.last);
  return scene.node;
}

/**
 * @param {UnigramScript} script
 * @param {Edge[]} edges
 * @param {number} temperature
 * @param {number} seed
 */
export function samplesHtml(script, edges, temperature, seed) {
  const { draw, probability } = sampler(edges, temperature);
  const random = seededRandom(seed);
  /** @type {Map<string, {path: Edge[], times: number}>} */
  const drawn = new Map();
  for (let index = 0; index < DRAWS; index += 1) {
    const path = draw(random);
    const key = path.map(({ end }) => end).join();
    drawn.set(key, { path, times: (drawn.get(key)?.times ?? 0) + 1 });
  }
  const unknown = unknownChip(script);
  const rows = [...drawn.values()]
    .sort((a, b) => b.times - a.times)
    .slice(0, SHOWN_CUTS)
    .map(({ path, times }) => ({
      label: path
        .map(({ piece }) => (piece === undefined ? unknown : chip(script, piece)))
        .join(""),
      value: times,
      figure: `${times} <small>(${decimal(DRAWS * probability(path), 1)})</small>`,
    }));
  const cuts = drawn.size === 1 ? "the same cut" : `${number(drawn.size)} different cuts`;
  return `<small>${DRAWS} draws gave ${cuts}. In brackets, the number expected. Above a temperature of 1, unlikely cuts come up more often.</small>${bars(rows)}`;
}
