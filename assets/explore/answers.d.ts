// The replies of tokviz/features/explore/. The server has escaped every `html` and sentence.

import type { LatticeSteps, Narrated, WindowAnswer } from "../shared/protocol";

export type Lens = "word" | "pipeline" | "stream";

export interface SplitAnswer {
  counts: {
    tokens: number;
    characters: number;
    bytes: number;
    words: number;
    characters_per_token: number | null;
  };
  /** `lossless` is null where there are no ids to decode. */
  roundTrip: { lossless: boolean | null; changes: string[]; beforeHtml: string; afterHtml: string };
  hasIds: boolean;
  hints: { topic: string; message: string }[];
  legendHtml: string;
  windows: WindowAnswer[];
  caretToken: number | null;
}

export interface MergeSteps extends Narrated {
  kind: "merges";
  symbols: string[];
  ranks: (number | null)[];
  merges: {
    start: number;
    middle: number;
    end: number;
    html: string;
    rank: number;
    leftRank: number | null;
    rightRank: number | null;
  }[];
  stops: string[];
  lookUp: { html: string; sentence: string } | null;
}

export interface MatchSteps extends Narrated {
  kind: "matches";
  rounds: { html: string; outcome: "miss" | "skipped" | "hit" }[][];
  failed: boolean;
}

export type Steps = MergeSteps | MatchSteps | LatticeSteps;

export interface NearMiss {
  label: string;
  textHtml: string;
  count: number;
  tokensHtml: string;
  isOriginal: boolean;
}

export interface WordAnswer {
  wordHtml: string;
  tokensHtml: string;
  steps: Steps | null;
  /** Why there are no steps. */
  reason: string | null;
  nearMisses: NearMiss[];
  nearMissNote: string;
}

export interface Delivery {
  tokenHtml: string;
  alone: string;
  aloneHtml: string;
  emitted: string;
  emittedHtml: string;
  held: string;
  fault: "broken" | "space" | "marker" | null;
}

export type Explanation = {
  token: number;
  byte: number;
  tokens: [number, number];
  note: string;
} & (
  | ({ lens: "word" } & WordAnswer)
  | { lens: "pipeline"; html: string }
  | { lens: "stream"; deliveries: Delivery[] }
);
