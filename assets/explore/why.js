// The card that explains a split: a word's replay, the pipeline, or the stream.

import { element, focusable, fromServer, plural, ref, setText } from "../shared/dom.js";
import { lattice } from "../shared/steps/lattice.js";
import { longestMatch, mergeTree, wholeWord } from "./diagrams.js";
import { Player } from "../shared/steps/player.js";
import { stream } from "./stream.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Pane} from "../shared/pane.js" */
/** @import {Explanation, Lens, NearMiss, Steps, WordAnswer} from "./answers" */
/** @import {Scene} from "../shared/steps/player.js" */

const STALE_AFTER_MS = 150;
const TITLES = { pipeline: "From text to ids and back", stream: "Decoding as tokens arrive" };

export class Why {
  /** It is null while the card is closed. @type {Lens | null} */
  lens = null;
  #card;
  #body;
  #page;
  #pane;
  #player;
  #count = 0;
  /** @type {{token?: number, byte?: number, variant?: number}} */
  #place = {};
  /** @type {Explanation | null} */
  #shown = null;
  #fetching = false;
  #outdated = false;
  /** @type {{phrase: string | null}} */
  #search = { phrase: null };

  /**
   * @param {Controller} page
   * @param {Pane} pane Where the tokens that are explained get marked.
   * @param {(token: number) => void} onAskWhy
   */
  constructor(page, pane, onAskWhy) {
    const card = (this.#card = ref(page.root, "why"));
    this.#body = ref(card, "body");
    this.#page = page;
    this.#pane = pane;
    this.#player = new Player(card, page.signal);
    this.#body.after(this.#player.node);
    ref(card, "earlier").onclick = () => this.#moveTo((this.#shown?.tokens[0] ?? 1) - 1);
    ref(card, "later").onclick = () => this.#moveTo(this.#shown?.tokens[1] ?? 0);
    ref(card, "merging").onchange = () => {
      if (this.#shown) this.#draw(this.#shown);
    };
    this.#body.onclick = ({ target }) => {
      const chip = target instanceof Element ? target.closest(".tv-stages [data-t]") : null;
      if (chip instanceof HTMLElement) onAskWhy(Number(chip.dataset.t));
    };
    this.#showMessage("");
  }

  get token() {
    return this.#place.token;
  }

  /** With no token, the server picks a telling one. @param {number | undefined} token */
  choose(token) {
    this.#place = { token };
  }

  /**
   * The split has changed. Unless the user typed, stay on the same stretch of the text.
   * @param {number} count
   * @param {number | null} caretToken
   */
  follow(count, caretToken) {
    this.#count = count;
    const { byte, token } = this.#place;
    if (count)
      this.#place =
        caretToken !== null
          ? { token: caretToken }
          : { byte, token: byte === undefined ? token : undefined };
    this.refresh();
  }

  /** It sends one request at a time, so that fast typing cannot pile them up. */
  async refresh() {
    const { lens } = this;
    if (!lens) {
      this.#locate();
      return this.#showMessage("");
    }
    if (!this.#count) return this.#showMessage("There are no tokens to explain yet.");
    this.#card.ariaBusy = "true";
    this.#outdated = this.#fetching;
    if (this.#fetching) return;
    this.#fetching = true;
    const { token, byte, variant } = this.#place;
    const where = token === undefined ? { byte } : { token, variant };
    const timer = setTimeout(() => this.#card.classList.add("tv-stale"), STALE_AFTER_MS);
    const answer = await this.#page.lookUp("explain", { why: lens, ...where });
    clearTimeout(timer);
    this.#fetching = false;
    if (this.#outdated) return void this.refresh();
    // With no answer, a newer split is on its way, and `follow` will ask again.
    if (!answer || lens !== this.lens || !this.#count) return;
    if (answer.error) return this.#showMessage(answer.error);
    // The byte stays, so that one tokenizer after another cannot walk away from it.
    this.#place = { token: answer.token, byte: byte ?? answer.byte, variant };
    this.#draw({ ...answer, lens });
    if (lens === "word" && !this.#pane.shows(answer.token)) this.#pane.bringIntoView(answer.token);
  }

  /** Finds where a token that was chosen while the card is closed lies in the text. */
  async #locate() {
    const place = this.#place;
    if (place.token === undefined || place.byte !== undefined) return;
    place.byte = (await this.#page.lookUp("inspect", { token: place.token }))?.byte;
  }

  /** @param {number} token */
  #moveTo(token) {
    if (token < 0 || token >= this.#count) return;
    this.choose(token);
    this.#pane.bringIntoView(token);
    this.refresh();
  }

  /**
   * A way to the part of a long text that has a phrase, if any has.
   * @param {RegExp} pattern
   */
  #seek(pattern) {
    const { mode, text } = this.#page.options;
    const at = mode === "text" ? text.search(pattern) : -1;
    if (at < 0) return null;
    return () => {
      this.#place = { byte: new Blob([text.slice(0, at)]).size };
      this.refresh();
    };
  }

  /** @param {string} message */
  #showMessage(message) {
    if (!message && !this.#shown && this.#body.hasChildNodes()) return;
    this.#frame(null);
    ref(this.#card, "heading").replaceChildren("Why this split");
    this.#play(element("p", { class: "tv-no-steps" }, message));
  }

  /** Draws what is around the body. @param {Explanation | null} answer */
  #frame(answer) {
    const card = this.#card;
    this.#shown = answer;
    card.ariaBusy = "false";
    card.classList.remove("tv-stale");
    const [first, stop] = answer?.tokens ?? [0, this.#count];
    const isWhole = first === 0 && stop === this.#count;
    ref(card, "pager").hidden = isWhole;
    // Setting `disabled` would drop the focus.
    ref(card, "earlier").ariaDisabled = String(first === 0);
    ref(card, "later").ariaDisabled = String(stop === this.#count);
    this.#pane.mark(answer && (answer.lens === "word" || !isWhole) ? answer.tokens : null);
    setText(ref(card, "note"), answer?.note ?? "");
    const word = answer?.lens === "word" ? answer : null;
    ref(card, "lookUp").hidden = !(
      word?.steps?.kind === "merges" &&
      word.steps.lookUp &&
      word.steps.merges.length
    );
    setText(ref(card, "missNote"), word?.nearMissNote ?? "");
    ref(card, "misses").hidden = !word?.nearMisses.length;
  }

  /** @param {Explanation} answer */
  #draw(answer) {
    this.#frame(answer);
    if (answer.lens === "word") return this.#drawWord(answer);
    ref(this.#card, "heading").replaceChildren(TITLES[answer.lens]);
    if (answer.lens === "stream")
      return this.#play(
        stream(answer.deliveries, this.#search, answer.note ? this.#seek.bind(this) : null),
      );
    const scrolled = this.#body.querySelector(".tv-stages")?.scrollTop ?? 0;
    const stages = focusable(fromServer("ol", answer.html, "tv-stages"));
    this.#play(stages);
    stages.scrollTop = scrolled;
  }

  /** @param {WordAnswer} answer */
  #drawWord({ wordHtml, tokensHtml, steps, reason, nearMisses }) {
    const word = wordHtml
      ? [fromServer("bdi", wordHtml, "tv-symbol"), element("span", {}, "→")]
      : [];
    ref(this.#card, "heading").replaceChildren(
      ...word,
      focusable(fromServer("span", tokensHtml, "tv-outcome")),
    );
    this.#play(steps ? this.#sceneOf(steps) : element("p", { class: "tv-no-steps" }, reason ?? ""));
    const strip = ref(this.#card, "strip");
    const focused = [...strip.children].findIndex((card) => card === document.activeElement);
    const cards = nearMisses.map((miss, index) => this.#cardFor(miss, index));
    strip.replaceChildren(...cards);
    cards[focused]?.focus();
  }

  /**
   * Choosing a near miss replays it, and choosing it again goes back to the word.
   * @param {NearMiss} miss
   * @param {number} index
   */
  #cardFor({ label, textHtml, count, tokensHtml, isOriginal }, index) {
    const { variant } = this.#place;
    const isShown = variant === undefined ? isOriginal : variant === index;
    const card = element(
      "button",
      { type: "button", "aria-pressed": String(isShown) },
      element("small", {}, label, " ", element("b", {}, plural(count, "token"))),
      fromServer("bdi", textHtml, "tv-spelled"),
      fromServer("span", tokensHtml, "tv-chips"),
    );
    card.onclick = () => {
      this.#place.variant = isOriginal || isShown ? undefined : index;
      this.refresh();
    };
    return card;
  }

  /** @param {Steps} steps */
  #sceneOf(steps) {
    if (steps.kind === "lattice") return lattice(steps);
    if (steps.kind === "matches") return longestMatch(steps);
    const showsMerging =
      ref(this.#card, "merging", HTMLInputElement).checked && steps.merges.length;
    if (steps.lookUp && !showsMerging) return wholeWord(steps, steps.lookUp);
    const scene = mergeTree(steps);
    if (!steps.lookUp) return scene;
    scene.node.classList.add("tv-not-run");
    return {
      ...scene,
      show: (/** @type {number} */ step) =>
        `<b>Not run, since the word was found whole.</b> ${scene.show(step)}`,
    };
  }

  /** @param {Scene | HTMLElement} content */
  #play(content) {
    const isStill = content instanceof HTMLElement;
    this.#body.replaceChildren(isStill ? content : content.node);
    this.#player.load(isStill ? null : content);
  }
}
