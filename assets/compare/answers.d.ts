// The replies of tokviz/features/compare/page.py.

import type { SlowWork, TokenizerInfo, WindowAnswer } from "../shared/protocol";

export interface RowAnswer {
  name: string;
  tokenizer: TokenizerInfo | null;
  /** Set while the row is still to come. */
  progress: SlowWork | null;
  error: string | null;
  figures: string[];
  bar: number;
  /** It is false where only the count is known, and not the boundaries. */
  isAligned: boolean;
  isBaseline: boolean;
  understated: boolean;
  missesText: boolean;
  changes: string[];
}

export interface RowsAnswer {
  rows: RowAnswer[];
  finding: string;
  caveat: string;
  keyHtml: string;
  windows: WindowAnswer[];
}

export interface VersionsAnswer {
  tokenizers: Record<string, TokenizerInfo>;
  before: number;
  after: number;
  finding: string;
  caveat: string;
  windows: WindowAnswer[];
}
