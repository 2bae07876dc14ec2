// The shapes that cross between the server and the browser.

export type ViewName = "text" | "pieces" | "ids" | "bytes" | "table";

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
  /** Only a model's row has it. */
  tokenizer?: string;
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
  agrees: boolean;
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
  base: string;
  defaultTokenizer: string;
  catalogue: CatalogueRow[];
  limits: Record<"textBytes" | "tokenizerBytes" | "linkChars", number>;
  /** Makers of models that have no public tokenizer. */
  closedMakers: { title: string; names: string[]; reason: string }[];
  opening: { text: string; tokenizer: string };
  examples: Example[];
  /** Every text that tokviz supplies. None of them is the user's work. */
  stockTexts: string[];
  encodings: Record<string, string>;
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

// The steps of a diagram. Every `html` and sentence is escaped, and places count symbols.

export interface Result {
  start: number;
  end: number;
  token: number;
  kind: "piece" | "bytes" | "unknown";
}

export interface Narrated {
  /** One for each step. */
  sentences: string[];
  results: Result[];
}

export interface LatticeSteps extends Narrated {
  kind: "lattice";
  symbols: string[];
  edges: { start: number; end: number; html: string; score: string; unknown: boolean }[];
  arrivals: { edge: number; score: string }[];
  /** The best first. */
  paths: { edges: number[]; score: string; odds: string }[];
}

export interface Failure {
  error: string;
  /** The `code` of an error in tokviz/errors.py, or "unreachable". */
  code?: string;
}
