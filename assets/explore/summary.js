// The counts, hints and legend of one split.

import { button, element, fromServer, number, ref, setHtml, setText } from "../shared/dom.js";
import { Notices } from "../shared/notices.js";

/** @import {SplitAnswer} from "./answers" */

const RATIO = new Intl.NumberFormat("en-US", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});
const FIGURES = /** @type {const} */ ([
  "tokens",
  "characters",
  "bytes",
  "words",
  "ratio",
  "roundTrip",
]);

export class Summary {
  #figures;
  #notices;
  #legend;
  #excerptsOpen = false;
  #onParse;

  /**
   * @param {HTMLElement} root
   * @param {() => void} onParse Turns on the parsing of special tokens.
   */
  constructor(root, onParse) {
    this.#figures = FIGURES.map((name) => ref(root, name));
    this.#notices = new Notices(ref(root, "resultNotices"));
    this.#legend = ref(root, "legend");
    this.#onParse = onParse;
  }

  /** The figures are out of date, and the new ones are slow to come. */
  dim() {
    this.#setFigures(FIGURES.map(() => "…"));
    this.#notices.dim(true);
  }

  /**
   * @param {SplitAnswer} answer
   * @param {boolean} fromIds
   */
  show({ counts, roundTrip, hints, legendHtml }, fromIds) {
    this.#notices.dim(false);
    const sizes = [counts.tokens, counts.characters, counts.bytes, counts.words].map(number);
    const ratio = counts.characters_per_token;
    const isLossy = roundTrip.lossless === false;
    const verdict = fromIds || roundTrip.lossless === null ? "–" : isLossy ? "Lossy" : "Exact";
    this.#setFigures([...sizes, ratio === null ? "–" : RATIO.format(ratio), verdict]);
    setHtml(this.#legend, legendHtml);

    this.#notices.keepOnly(...hints.map((hint) => hint.topic), isLossy ? "lossy" : "");
    for (const { topic, message } of hints) {
      const actions = topic === "unparsed" ? [button("Parse as special", this.#onParse)] : [];
      this.#notices.show(topic, "info", message, ...actions);
    }
    if (isLossy) {
      const broken = "These ids break off inside a character. The stray bytes are shown in hex.";
      this.#notices.show("lossy", "warning", fromIds ? broken : this.#changes(roundTrip));
    }
  }

  /** No figure is left standing beside a failure. */
  withdraw() {
    this.#notices.dim(false);
    this.#setFigures(FIGURES.map(() => "–"));
    setHtml(this.#legend, "");
    this.#notices.keepOnly();
  }

  /** @param {string[]} values */
  #setFigures(values) {
    this.#figures.forEach((figure, index) => setText(figure, values[index]));
    this.#figures[FIGURES.indexOf("roundTrip")].dataset.verdict = values.at(-1);
  }

  /** @param {SplitAnswer["roundTrip"]} roundTrip */
  #changes({ changes, beforeHtml, afterHtml }) {
    const excerpts = element("div", { class: "tv-excerpts" });
    for (const [label, html] of Object.entries({ Typed: beforeHtml, Decoded: afterHtml })) {
      const line = Object.assign(fromServer("bdi", html), { dir: "ltr" });
      excerpts.append(element("small", {}, label), line);
    }
    const sentence = element("summary", {}, `Decoding changes the text: ${changes.join("; ")}.`);
    const details = element("details", {}, sentence, excerpts);
    details.open = this.#excerptsOpen;
    details.ontoggle = () => (this.#excerptsOpen = details.open);
    return details;
  }
}
