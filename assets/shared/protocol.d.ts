// The shapes that cross between the server and the browser.

export type ViewName = "text" | "pieces" | "ids" | "bytes" | "table";
export type Lens = "word" | "pipeline" | "stream";

export interface TokenizerInfo {
  key: string;
  title: string;
  algorithm: string;
  vocabSize: number | null;
  isUpload?: boolean;
  /** Set in the browser, for one whose file it keeps. */
  isOwn?: boolean;
}

export interface CatalogueRow extends TokenizerInfo {
  family: string;
  models: string[];
  aliases: string[];
  /** Null until the server has looked at its files. */
  downloadBytes: number | null;
}

export interface Example {
  title: string;
  tip: string;
  text: string;
}

export interface Panel {
  finding: string;
  basis: string;
  chart: import("./chart.js").Figure | null;
  html: string;
  caveats: string[];
  in_place_of_chart: string;
}

/** Slow work that waits for the user's word. */
export interface Offer {
  title: string;
  text: string;
  action: string;
  download?: boolean;
  agrees?: boolean;
}

/** One option, as `PageOptions.described` gives it. */
export interface Field {
  type: "boolean" | "integer" | "string" | "array" | "object";
  default: any;
  enum?: string[];
  format?: "text" | "tokenizer";
  items?: Field;
  minimum?: number;
  minLength?: number;
  maxLength?: number;
  maxItems?: number;
  inLink: boolean;
  storedAs?: string | null;
  isEntered?: boolean;
}

/** A page's options.py is the list of them. */
export type Options = Record<string, any>;

/** What the user has said about slow work. `Orders` in tokviz/runtime/session.py explains them. */
export interface Orders {
  go?: boolean;
  in_full?: boolean;
  paused?: boolean;
  cancel?: string;
  retry?: boolean;
}

export interface SlowWork {
  label: string;
  share: number | null;
  amount?: string;
  run?: string;
}

export interface Config {
  name: string;
  options: Record<string, Field>;
  /** The most bytes of each kind of upload. */
  uploads: Record<string, number>;
  /** Its version, on a page that has charts. */
  plotly: string;
  module: string;
  base: string;
  defaultTokenizer: string;
  catalogue: CatalogueRow[];
  limits: Record<"textBytes" | "tokenizerBytes" | "linkChars" | "compared" | "typedBytes", number>;
  /** Makers of models that have no public tokenizer. */
  closedMakers: { title: string; names: string[]; reason: string }[];
  opening: string;
  examples: Example[];
  /** Every text that tokviz supplies. None of them is the user's work. */
  stockTexts: string[];
  encodings: Record<string, string>;
}

export interface WindowRequest {
  view: ViewName | "savings";
  at?: number;
  token?: number;
  showing?: [number, number];
  above: number;
  below: number;
  columns: number;
  reveal: boolean;
  have: string[];
}

export interface WindowAnswer {
  view: ViewName | "savings";
  /** In bytes for text and aligned rows, else in tokens or lines. So are `at`, `start` and `end`. */
  length: number;
  at: number;
  token: number | null;
  /** `parts` is null for a block that the request said it has. */
  blocks: { start: number; end: number; key: string; parts: string[] | null }[];
}

export interface Progress {
  done: number | null;
  total: number | null;
}

export interface SplitAnswer {
  counts: {
    tokens: number;
    characters: number;
    bytes: number;
    words: number;
    characters_per_token: number | null;
  };
  roundTrip: { lossless: boolean; changes: string[]; beforeHtml: string; afterHtml: string };
  hints: { topic: string; message: string }[];
  legendHtml: string;
  windows: WindowAnswer[];
  caretToken: number | null;
}

// Steps, from tokviz/render/why. Every `html` and sentence there is escaped. Places count symbols.

export interface Result {
  start: number;
  end: number;
  token: number;
  kind: "piece" | "bytes" | "unknown";
}

interface Narrated {
  /** One for each step. */
  sentences: string[];
  results: Result[];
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

export interface LatticeSteps extends Narrated {
  kind: "lattice";
  symbols: string[];
  edges: { start: number; end: number; html: string; score: string; unknown: boolean }[];
  arrivals: { edge: number; score: string }[];
  /** The best first. */
  paths: { edges: number[]; score: string; odds: string }[];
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

export interface Failure {
  error: string;
  /** The `code` of an error in tokviz/errors.py, or "unreachable". */
  code?: string;
  tokenizerFailed?: boolean;
  tokenizer?: TokenizerInfo;
}
