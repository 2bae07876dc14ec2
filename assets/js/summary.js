// The counts, hints and status of the results column.

import { button, element, megabytes, number, ref, setText } from "./dom.js";
import { Notices } from "./notices.js";

/** @import {Progress, SplitAnswer} from "./protocol" */

// An answer that comes sooner replaces the old one directly, with no flicker in between.
const STALE_AFTER_MS = 150;
const FIGURES = /** @type {const} */ ([
  "tokens",
  "characters",
  "bytes",
  "words",
  "ratio",
  "roundTrip",
]);

export class Summary {
  #results;
  #figures;
  #notices;
  #legend;
  #legendHtml = "";
  #status;
  #timer = 0;
  #excerptsOpen = false;
  #onParse;

  /**
   * @param {HTMLElement} root
   * @param {() => void} onParse Turns on the parsing of special tokens.
   */
  constructor(root, onParse) {
    this.#results = ref(root, "results");
    this.#figures = FIGURES.map((name) => ref(root, name));
    this.#notices = new Notices(ref(root, "resultNotices"));
    this.#legend = ref(root, "legend");
    this.#status = ref(root, "status");
    this.#onParse = onParse;
  }

  get isWaiting() {
    return this.#timer !== 0;
  }

  /** What is on screen is out of date. */
  wait() {
    this.#results.ariaBusy = "true";
    this.#timer ||= setTimeout(() => {
      this.#results.classList.add("tv-pending");
      this.#setFigures(FIGURES.map(() => "…"));
      this.#notices.dim(true);
    }, STALE_AFTER_MS);
  }

  /**
   * @param {SplitAnswer} answer
   * @param {boolean} fromIds
   */
  show({ counts, roundTrip, hints, legendHtml }, fromIds) {
    this.#settle();
    const sizes = [counts.tokens, counts.characters, counts.bytes, counts.words].map(number);
    const verdict = fromIds ? "–" : roundTrip.lossless ? "Exact" : "Lossy";
    this.#setFigures([...sizes, counts.characters_per_token?.toFixed(2) ?? "–", verdict]);
    this.#setLegend(legendHtml);

    this.#notices.keepOnly(...hints.map((hint) => hint.topic), roundTrip.lossless ? "" : "lossy");
    for (const { topic, message } of hints) {
      const actions = topic === "unparsed" ? [button("Parse as special", this.#onParse)] : [];
      this.#notices.show(topic, "info", message, ...actions);
    }
    if (!roundTrip.lossless) {
      const broken = "These ids break off inside a character. The stray bytes are shown in hex.";
      this.#notices.show("lossy", "warning", fromIds ? broken : this.#changes(roundTrip));
    }
    if (counts.tokens || counts.bytes) this.#status.hidden = true;
    else
      this.#showStatus("No tokens yet", fromIds ? "Paste some ids." : "Type, or try an example.");
  }

  /**
   * @param {string} name
   * @param {Progress} progress
   */
  showProgress(name, { done, total }) {
    const downloading = done !== null && done !== total;
    const bar = element("progress", { "aria-label": "Loading" });
    if (downloading && total) bar.value = done / total;
    const amount = downloading ? megabytes(done) + (total ? ` of ${megabytes(total)}` : "") : "";
    const title = `${downloading ? "Downloading" : "Loading"} ${name}…`;
    // Drawn anew, an endless bar would start again at every report.
    if (downloading || this.#status.hidden || this.#status.firstChild?.textContent !== title) {
      this.#showStatus(title, bar, element("span", {}, amount));
    }
  }

  /**
   * @param {string} title
   * @param {string} message
   * @param {HTMLElement[]} actions
   */
  showFailure(title, message, ...actions) {
    this.#settle();
    this.#setFigures(FIGURES.map(() => "–"));
    this.#setLegend("");
    this.#notices.keepOnly();
    const row = element("div", { class: "tv-line" }, ...actions);
    this.#showStatus(title, element("p", { role: "alert" }, message), row);
  }

  #settle() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#results.ariaBusy = "false";
    this.#results.classList.toggle("tv-pending", false);
    this.#notices.dim(false);
  }

  /** @param {string[]} values */
  #setFigures(values) {
    this.#figures.forEach((figure, index) => setText(figure, values[index]));
    this.#figures[FIGURES.indexOf("roundTrip")].dataset.verdict = values.at(-1);
  }

  /** @param {string} html */
  #setLegend(html) {
    if (html !== this.#legendHtml) this.#legend.innerHTML = this.#legendHtml = html;
  }

  /**
   * @param {string} title
   * @param {(Node | string)[]} content
   */
  #showStatus(title, ...content) {
    this.#status.replaceChildren(element("strong", {}, title), ...content);
    this.#status.hidden = false;
  }

  /** @param {SplitAnswer["roundTrip"]} roundTrip */
  #changes({ changes, beforeHtml, afterHtml }) {
    const excerpts = element("div", { class: "tv-excerpts" });
    for (const [label, html] of Object.entries({ Typed: beforeHtml, Decoded: afterHtml })) {
      const line = element("bdi", { dir: "ltr" });
      line.innerHTML = html; // Escaped by tokviz/render/markup.py.
      excerpts.append(element("small", {}, label), line);
    }
    const sentence = element("summary", {}, `Decoding changes the text: ${changes.join("; ")}.`);
    const details = element("details", {}, sentence, excerpts);
    details.open = this.#excerptsOpen;
    details.ontoggle = () => (this.#excerptsOpen = details.open);
    return details;
  }
}
