// A training run, from tokviz/features/train/script.py. A symbol is an index into `names`.

interface Common {
  title: string;
  setup: {
    algorithm: "bpe" | "wordpiece" | "unigram";
    unit: "characters" | "bytes" | "events";
    words: "whitespace" | "gpt2" | "sentencepiece";
    marker: string;
    prefix: string;
    joiner: string;
  };
  names: string[];
  /** The names as escaped HTML. */
  labels: string[];
  /** How many symbols there are at the start. They come first. */
  alphabet: number;
  unknown: string;
  distinctWords: number;
  totalWords: number;
  /** The rows of a corpus that was given as a table, up to one more than can be edited. */
  table: [word: string, count: number][] | null;
  stopped: string;
}

export type Pair = [left: number, right: number, count: number, ofLeft: number, ofRight: number];

export interface MergeScript extends Common {
  kind: "merges";
  length: number;
  /** `closes[i]` is the step, from 1, that joins symbol `i` to the one before it, or 0. */
  words: { count: number; symbols: number[]; closes: number[] }[];
  steps: { ranked: Pair[]; pairs: number; ties: number; symbol: number; merged: number }[];
  beside: { partsAt: number | null; merges: [left: string, right: string, count: number][] } | null;
}

export interface UnigramFrame {
  kind: "seed" | "em" | "loss" | "prune";
  /** Of the pieces not yet pruned, in order. Null if they are as in the frame before. */
  scores: number[] | null;
  likelihood: number;
  pruned: number[];
  /** The most used pieces, for the seed and EM. */
  ranked: [piece: number, figure: number][];
  /** In the order of `scores`, for a loss frame. */
  losses: number[] | null;
}

export interface UnigramScript extends Common {
  kind: "unigram";
  widths: number[];
  words: { count: number; symbols: number[]; isCut: boolean }[];
  frames: UnigramFrame[];
  unknownPenalty: number;
}

export type Script = MergeScript | UnigramScript;
