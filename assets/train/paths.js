// Paths through a Unigram lattice: the best, the runners-up, and samples.

/** @typedef {{start: number, end: number, piece: number | undefined}} Span Unknown with no piece. */
/** @typedef {Span & {score: number}} Edge */
/** @typedef {{score: number, edges: Edge[]}} Path */

/**
 * Wherever a piece of the seed fits, by start. That is the same at every step.
 * @param {string[]} word
 * @param {Map<string, number>} pieces
 * @param {string} joiner
 * @param {number} longest
 */
export function spansIn(word, pieces, joiner, longest) {
  /** @type {Span[]} */
  const spans = [];
  for (let start = 0; start < word.length; start += 1) {
    for (let end = start + 1; end <= Math.min(word.length, start + longest); end += 1) {
      const piece = pieces.get(word.slice(start, end).join(joiner));
      if (piece !== undefined || end === start + 1) spans.push({ start, end, piece });
    }
  }
  return spans;
}

/**
 * @param {Span[]} spans
 * @param {Float64Array} scores Minus infinity for a piece that has been pruned.
 * @param {number} unknownScore
 * @returns {Edge[]}
 */
export const edgesOf = (spans, scores, unknownScore) =>
  spans
    .map(({ start, end, piece }) => ({
      start,
      end,
      piece,
      score: piece === undefined ? unknownScore : scores[piece],
    }))
    .filter(({ score }) => score > -Infinity);

/** The best way to each place, and to the end. In a tie, the longer piece stays. @param {Edge[]} edges */
export function viterbi(edges) {
  /** @type {{score: number, edge: Edge}[]} */
  const arrivals = [];
  for (const edge of edges) {
    const score = (arrivals[edge.start]?.score ?? 0) + edge.score;
    if (score > (arrivals[edge.end]?.score ?? -Infinity)) arrivals[edge.end] = { score, edge };
  }
  const path = [];
  for (let end = arrivals.length - 1; end > 0; end = path[0].start)
    path.unshift(arrivals[end].edge);
  return { arrivals, path };
}

/**
 * @param {Edge[]} edges
 * @param {number} count
 * @returns {Path[]}
 */
export function bestPaths(edges, count) {
  /** @type {Path[][]} */
  const ways = [[{ score: 0, edges: [] }]];
  for (const edge of edges) {
    const longer = ways[edge.start].map((way) => ({
      score: way.score + edge.score,
      edges: [...way.edges, edge],
    }));
    ways[edge.end] = [...(ways[edge.end] ?? []), ...longer]
      .sort((a, b) => b.score - a.score)
      .slice(0, count);
  }
  return ways[ways.length - 1];
}

/**
 * Draws cuts by their probability raised to 1 / temperature: forward sums, then sampling backwards.
 * @param {Edge[]} edges
 * @param {number} temperature
 */
export function sampler(edges, temperature) {
  const sums = [0];
  /** @type {Edge[][]} */
  const ending = [];
  for (const edge of edges) {
    const [a, b] = [sums[edge.end] ?? -Infinity, sums[edge.start] + edge.score / temperature];
    sums[edge.end] = Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));
    (ending[edge.end] ??= []).push(edge);
  }
  const share = (/** @type {Edge} */ { start, end, score }) =>
    Math.exp(sums[start] + score / temperature - sums[end]);
  return {
    /** @param {Edge[]} path */
    probability: (path) => path.reduce((product, edge) => product * share(edge), 1),
    /** @param {() => number} random */
    draw(random) {
      const path = [];
      for (let end = sums.length - 1; end > 0; end = path[0].start) {
        let rest = random();
        path.unshift(ending[end].find((edge) => (rest -= share(edge)) < 0) ?? ending[end][0]);
      }
      return path;
    },
  };
}

/** Numbers from 0 to 1 that repeat for a seed, so that stepping back shows the same samples. */
export function seededRandom(seed = 1) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}
