// The shapes that cross between the server and the browser. tokviz/ui/messages.py checks requests.

export type ViewName = "text" | "pieces" | "ids" | "bytes" | "table";

export interface TokenizerInfo {
  key: string;
  title: string;
  algorithm: string;
  vocabSize: number | null;
  isUpload?: boolean;
}

export interface CatalogueRow extends TokenizerInfo {
  family: string;
  models: string[];
  aliases: string[];
  /** Null until the server has looked at its files. */
  downloadBytes: number | null;
}

export interface Config {
  module: string;
  base: string;
  defaultTokenizer: string;
  catalogue: CatalogueRow[];
  limits: { textBytes: number; tokenizerBytes: number; linkChars: number };
}

export interface ExploreConfig extends Config {
  opening: string;
  examples: { title: string; tip: string; text: string }[];
  encodings: Record<string, string>;
  tableHeadHtml: string;
}

export interface Source {
  tokenizer: string;
  text: string;
  fromIds: boolean;
  addSpecial: boolean;
  parseSpecial: boolean;
}

export interface WindowRequest {
  view: ViewName;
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
  view: ViewName;
  /** In bytes for the text view, and in tokens for the others. So are `at`, `start` and `end`. */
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
  id: number;
  tokenizer: TokenizerInfo;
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
}

export interface Failure {
  error: string;
  tokenizerFailed?: boolean;
  tokenizer?: TokenizerInfo;
}
