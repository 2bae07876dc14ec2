// What the Languages page and the server say to each other.

import type { Config, Offer, Panel, TokenizerInfo } from "../protocol";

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
  premium: string;
}

export type PriceField = "input" | "cached" | "output" | "window";
export type WorkField = "requests" | "fixed" | "input" | "output" | "cached";

/** Each field as it was typed. */
export interface Money extends Record<WorkField, string> {
  model: string;
  prices: Record<string, Partial<Record<PriceField, string>>>;
}

/** What is chosen among one text's languages. Null is that text's default. */
export interface Picks {
  reference: string | null;
  languages: string[] | null;
  focus: string | null;
  mix: MixRow[] | null;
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
  mix?: MixRow[];
  listed?: Partial<Record<PriceField, number | null>>;
  priceSource?: string;
}

export interface Answer extends Controls {
  panel?: Panel;
  problem?: string;
  offer?: Offer;
  more?: string;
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
  /** An answer that lacks only its example. */
  early?: Answer;
}
