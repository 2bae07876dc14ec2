// A scrolling view that holds only the blocks near the screen. Spacers stand for the rest.

import { element } from "./dom.js";
import { patchBlocks } from "./patch.js";

/** @import {Controller} from "./controller.js" */
/** @import {ViewName, WindowAnswer} from "./protocol" */
/** @import {Block} from "./patch.js" */

// Browsers cut off elements taller than about 17 million pixels.
const MAX_HEIGHT = 8e6;
const ROW_HEIGHT = 30;
const COLUMN_WIDTH = 10;
const MAX_REACH = 8;
// While keys come faster than this, nothing beyond the screen is drawn.
const REST_MS = 350;

/**
 * @typedef {object} Look
 * @property {ViewName | "savings"} view
 * @property {string} className
 * @property {string} [headHtml] It stays at the top.
 * @property {boolean} [reveal]
 * @property {(block: Block, target: number) => Element | undefined} [find] For a view whose
 *   targets are positions and not tokens: the element at one, in the block that holds it.
 */

export class Pane {
  scroller;
  #page;
  #head = element("div", { style: "display: contents" });
  #above = element("div");
  #content = element("div");
  #below = element("div");
  /** @type {Look} */
  #look = { view: "text", className: "" };
  /** @type {Block[]} */
  #blocks = [];
  /** The server leaves out the blocks that the last question said the pane has. */
  #claimed = this.#partsByKey();
  #length = 0;
  #unitHeight = 1;
  #size = { width: 600, height: 400 };
  /** How many screens to ask for. It grows when rows turn out shorter than the server guessed. */
  #reach = 1.5;
  #fetching = false;
  #draws = 0;
  #followedAt = 0;
  #restTimer = 0;
  /** @type {number | null} */
  #linked = null;
  /** @type {[number, number] | null} */
  #marked = null;

  /**
   * @param {HTMLElement} scroller
   * @param {Controller} page
   */
  constructor(scroller, page) {
    this.scroller = scroller;
    this.#page = page;
    scroller.tabIndex = 0;
    scroller.append(this.#head, this.#above, this.#content, this.#below);
    scroller.addEventListener("scroll", () => this.#fill(), { passive: true });
    const observer = new ResizeObserver(() => {
      this.#size = { width: scroller.clientWidth, height: scroller.clientHeight };
      this.#fill();
    });
    observer.observe(scroller);
    page.signal.addEventListener("abort", () => observer.disconnect());
  }

  /** @param {Look} look */
  configure(look) {
    const { view, className } = this.#look;
    this.#look = look;
    if (look.view === view && look.className === className) return;
    this.#reach = 1.5;
    this.clear();
    this.#content.className = `tv-content ${look.className}`;
    this.#head.innerHTML = look.headHtml ?? "";
    this.scroller.role = look.view === "table" ? "table" : "group";
  }

  clear() {
    this.#draws += 1;
    this.#blocks = [];
    this.#length = 0;
    this.#content.replaceChildren();
    this.#sizeSpacers();
  }

  /** The window to send with a question. `show` draws its answer. @param {boolean} atCaret */
  request(atCaret) {
    this.#claimed = this.#partsByKey();
    return this.#windowAround(atCaret ? {} : this.#place);
  }

  /** @param {WindowAnswer} answer */
  show(answer) {
    this.#draw(answer, this.#claimed);
  }

  #partsByKey() {
    return new Map(this.#blocks.map((block) => [block.key, block.parts]));
  }

  /**
   * A `Window` of tokviz/runtime/windows.py. With no place, it is around the caret.
   * @param {{at?: number, token?: number}} place
   */
  #windowAround(place) {
    const rows = Math.ceil((this.#size.height / ROW_HEIGHT) * this.#reach);
    return {
      view: this.#look.view,
      reveal: this.#look.reveal ?? false,
      above: Math.min(rows, 1000),
      below: Math.min(place.at === undefined ? rows : rows * 2, 1000),
      columns: Math.min(Math.ceil(this.#size.width / COLUMN_WIDTH) + 1, 1000),
      have: this.#blocks.map(({ key }) => key),
      ...place,
      ...(Object.keys(place).length === 0 && { showing: this.#showing() }),
    };
  }

  /** Where the top of the screen is. */
  get #place() {
    return { at: this.#firstVisible()?.start ?? 0 };
  }

  /** The first token on screen. */
  get topToken() {
    return Number(this.#tokenNodes.find((node) => this.#isVisible(node))?.dataset.t ?? 0);
  }

  /** @param {number} token */
  shows(token) {
    return this.#nodesOf(token).some((node) => this.#isVisible(node));
  }

  /** @param {number} token */
  bringIntoView(token) {
    const [node] = this.#nodesOf(token);
    if (node) this.#scrollTo(node);
    else this.load({ token });
  }

  /** @param {HTMLElement} node */
  #isVisible(node) {
    const [box, frame] = [node, this.scroller].map((each) => each.getBoundingClientRect());
    return box.bottom > frame.top + this.#topInset && box.top < frame.bottom;
  }

  /** Room for the table's heading, or for a badge. */
  get #topInset() {
    return this.#look.headHtml ? ROW_HEIGHT + 4 : 12;
  }

  /** @param {{at?: number, token?: number}} place */
  async load(place) {
    const claimed = this.#partsByKey();
    const draws = ++this.#draws;
    const answer = await this.#page.lookUp("window", this.#windowAround(place));
    if (!answer?.blocks) return false;
    if (draws === this.#draws) this.#draw(answer, claimed);
    return true;
  }

  /** Outline a token. @param {number | null} token */
  link(token) {
    if (token === null && this.#linked === null) return;
    this.#linked = token;
    for (const node of this.#content.querySelectorAll(".tv-linked"))
      node.classList.remove("tv-linked");
    if (token === null) return;
    for (const node of this.#nodesOf(token)) node.classList.add("tv-linked");
  }

  /** Underline a run of tokens. @param {[number, number] | null} tokens */
  mark(tokens) {
    if (!tokens && !this.#marked) return;
    const [first, stop] = (this.#marked = tokens) ?? [0, 0];
    for (const node of this.#tokenNodes) {
      const start = Number(node.dataset.t);
      node.classList.toggle(
        "tv-marked",
        start < stop && start + Number(node.dataset.n ?? 1) > first,
      );
    }
  }

  get #tokenNodes() {
    return [.../** @type {NodeListOf<HTMLElement>} */ (this.#content.querySelectorAll("[data-t]"))];
  }

  /** @param {number} token */
  #nodesOf(token) {
    if (this.#look.find) {
      const block = this.#blocks.findLast(({ start }) => start <= token);
      const node = block && this.#look.find(block, token);
      return node instanceof HTMLElement ? [node] : [];
    }
    /** @type {NodeListOf<HTMLElement>} */
    const candidates = this.#content.querySelectorAll(`[data-t="${token}"], [data-n]`);
    return [...candidates].filter(({ dataset }) => {
      const offset = token - Number(dataset.t);
      return offset >= 0 && offset < Number(dataset.n ?? 1);
    });
  }

  /** @param {HTMLElement} node */
  #scrollTo(node) {
    const box = node.getBoundingClientRect();
    const frame = this.scroller.getBoundingClientRect();
    const top = frame.top + this.#topInset;
    if (box.top < top) this.scroller.scrollTop -= top - box.top;
    else if (box.bottom > frame.bottom - 8) {
      this.scroller.scrollTop += Math.min(box.bottom - frame.bottom + 8, box.top - top);
    }
  }

  /** @returns {[number, number] | undefined} */
  #showing() {
    const bottom = this.scroller.scrollTop + this.#size.height;
    const first = this.#firstVisible();
    const last = this.#blocks.findLast(({ node }) => node.offsetTop < bottom);
    if (!first || !last) return undefined;
    // The server includes the block at the end, which only a text that grows at its end needs.
    return [first.start, last.end === this.#length ? last.end : last.end - 1];
  }

  #firstVisible() {
    const top = this.scroller.scrollTop;
    return this.#blocks.find(({ node }) => node.offsetTop + node.offsetHeight > top);
  }

  /**
   * @param {WindowAnswer} answer
   * @param {Map<string, string[]>} claimed
   */
  #draw(answer, claimed) {
    if (answer.view !== this.#look.view) return void this.load({ at: 0 });
    this.#draws += 1;
    const { scroller } = this;
    const anchor = this.#isOnScreen() ? this.#firstVisible() : undefined;
    const anchorOffset = anchor ? anchor.node.offsetTop - scroller.scrollTop : 0;

    this.#length = answer.length;
    this.#blocks = patchBlocks(this.#content, this.#blocks, answer, claimed);
    this.#sizeSpacers();
    this.#calibrate();

    const kept = anchor && this.#blocks.find((block) => block.start === anchor.start);
    const target = this.#blocks.findLast((block) => block.start <= answer.at);
    if (kept) scroller.scrollTop = kept.node.offsetTop - anchorOffset;
    else if (answer.at >= answer.length && answer.at > 0)
      scroller.scrollTop = scroller.scrollHeight;
    else scroller.scrollTop = target?.start ? target.node.offsetTop - ROW_HEIGHT : 0;
    const followed = answer.token === null ? undefined : this.#nodesOf(answer.token)[0];
    if (followed) this.#scrollTo(followed);
    this.link(this.#linked);
    this.mark(this.#marked);
    if (answer.token !== null) this.#followedAt = performance.now();
    this.#fill();
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => this.#fill(), REST_MS + 1);
  }

  get #start() {
    return this.#blocks[0]?.start ?? 0;
  }

  get #end() {
    return this.#blocks.at(-1)?.end ?? 0;
  }

  #sizeSpacers() {
    this.#above.style.height = `${Math.ceil(this.#start * this.#unitHeight)}px`;
    this.#below.style.height = `${Math.ceil((this.#length - this.#end) * this.#unitHeight)}px`;
  }

  /** Learn the height of a byte or token from the blocks drawn. Small errors are left alone. */
  #calibrate() {
    const drawn = this.#end - this.#start;
    if (drawn === this.#length || !this.#size.height) return;
    const measured = Math.min(this.#content.offsetHeight / drawn, MAX_HEIGHT / this.#length);
    const tooTall = this.#unitHeight * this.#length > MAX_HEIGHT * 1.5;
    if (!tooTall && Math.abs(Math.log2(measured / this.#unitHeight)) < 1) return;
    this.#unitHeight = measured;
    this.#sizeSpacers();
  }

  #isOnScreen() {
    const top = this.scroller.scrollTop - this.#content.offsetTop;
    return top + this.#size.height > 0 && top < this.#content.offsetHeight;
  }

  /** Fetch more when the screen nears the edge of what is drawn, or has jumped past it. */
  async #fill() {
    if (this.#fetching || this.#end - this.#start === this.#length) return;
    const { scrollTop, scrollHeight } = this.scroller;
    const { height } = this.#size;
    const roomAbove = scrollTop - this.#content.offsetTop;
    const roomBelow = this.#content.offsetHeight - roomAbove - height;
    const margin = performance.now() - this.#followedAt < REST_MS ? 0 : height / 2;
    const needsAbove = this.#start > 0 && roomAbove < margin;
    const needsBelow = this.#end < this.#length && roomBelow < margin;
    if (!needsAbove && !needsBelow) return;

    const jumped = !this.#isOnScreen();
    const share = scrollTop / (scrollHeight - height);
    const place = jumped
      ? { at: share > 0.9999 ? this.#length : Math.floor(share * this.#length) }
      : this.#place;
    const [start, end] = [this.#start, this.#end];
    this.#fetching = true;
    const answered = await this.load(place);
    this.#fetching = false;
    if (!answered) return;
    const stuck = !jumped && (needsAbove ? this.#start >= start : this.#end <= end);
    if (stuck && this.#reach >= MAX_REACH) return;
    if (stuck) this.#reach *= 2;
    this.#fill();
  }
}
