// What the Languages page and the server say to each other.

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

/** A language's label and its lines. */
export type Box = [string, string];

/** What the chooser changes. Null is the text's default. */
export interface Picked {
  reference?: string;
  languages?: string[] | null;
  focus?: string | null;
}

export interface MixRow {
  code: string;
  share: string;
  name: string;
  /** Why it is not billed, if it is not. */
  remark: string;
}

/** They come with every message, once the text has been read. */
export interface Controls {
  reference: string;
  chosen: string[];
  own?: { languages: Language[]; summary: string; notes: string[] };
  /** The language that a request's sizes are counted in. */
  sizesIn?: string;
  mix?: MixRow[];
  /** The model's list prices and window, if it has any. */
  listed?: Record<string, number | null>;
  /** The model that the chosen name stands for. */
  model?: { key: string; title: string };
  priceSource?: string;
}

export interface Reply {
  /** The label of the button that measures the remaining tokenizers. */
  more?: string;
  /** The language in the headline. */
  focus?: string;
  facts?: string;
  sample?: string;
  sentence?: number;
  sentences?: number;
}
