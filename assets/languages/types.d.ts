// What the Languages page and the server say to each other.

import type { Config, Offer, Panel, TokenizerInfo } from "../shared/protocol";
import type { Run } from "../shared/runs.js";

export interface Language {
  code: string;
  name: string;
  /** Other words that find it in a search. */
  words: string[];
  script: string;
  regions: string[];
  countries: string[];
  speakers: number | null;
}

export interface MixRow {
  code: string;
  share: string;
}

export interface ShownMixRow extends MixRow {
  name: string;
  /** Why it is not billed, if it is not. */
  remark: string;
}

export type PriceField = "input" | "cached" | "output" | "window";
export type WorkField = "requests" | "fixed" | "input" | "output" | "cached";

/** Each field as it was typed. */
export interface Money extends Record<WorkField, string> {
  model: string;
  prices: Record<string, Partial<Record<PriceField, string>>>;
  /** By model, and then by language. */
  premiums: Record<string, Record<string, string>>;
  /** Null until the user enters one. It is the same for every text. */
  mix: MixRow[] | null;
}

/** What is chosen among one text's languages. Null is that text's default. */
export interface Picks {
  reference: string | null;
  languages: string[] | null;
  focus: string | null;
  /** Of the user's own texts, where it takes the place of `languages` and outlasts an upload. */
  unticked: string[];
  sentence: number;
}

export interface LanguagesConfig extends Config {
  languages: Language[];
  widelySpoken: string[];
  models: { key: string; title: string; tokenizer: string | null }[];
  defaults: { before: string; after: string; money: Money };
}

export interface Controls {
  reference: string;
  chosen: string[];
  own: { languages: Language[]; summary: string; notes: string[] } | null;
  /** The language that a request's sizes are counted in. */
  sizesIn?: string;
  mix?: ShownMixRow[];
  listed?: Partial<Record<PriceField, number | null>>;
  priceSource?: string;
}

export interface Answer extends Controls {
  panel?: Panel;
  problem?: string;
  offer?: Offer;
  more?: string;
  runs?: Run[];
  /** The language in the headline. */
  focus?: string;
  facts?: string;
  sample?: string;
  sentence?: number;
  sentences?: number;
  tokenizer?: TokenizerInfo;
}

export interface Interim {
  label: string;
  share: number | null;
  controls: Controls;
  run?: string;
  runs?: Run[];
  /** An answer that lacks only its example. */
  early?: Answer;
}
