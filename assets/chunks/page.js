// The Chunks page: a document, a budget, and the cuts on the text.

import { mounting } from "../shared/controller.js";
import { ref, setHtml } from "../shared/dom.js";
import { pager } from "../shared/pager.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {View} from "../shared/view" */

/** @implements {View} */
class Chunks {
  #page;
  #showPaging;
  #mustScroll = false;

  /** @param {Controller} page */
  constructor(page) {
    const { root, config } = (this.#page = page);
    page.picker("picker", "tokenizer");
    const editor = page.editor("input", "text");
    editor.offerExamples(ref(root, "examples"), config.examples, () => page.keep({ first: 0 }));
    this.#showPaging = pager(ref(root, "pager"), (chunk) => this.pick(String(chunk)));
    page.keep({ first: 0 });
  }

  /** A change of the budget goes back to the first chunk. @type {View["adjust"]} */
  adjust = (changes) => (Object.keys(changes).length ? { first: 0, ...changes } : changes);

  /** @type {View["fileName"]} */
  fileName = ({ tokenizer }) => `chunks-${tokenizer}`;

  /** @type {View["failureTitle"]} */
  failureTitle = ({ code }) => (code === "tokenizer" ? undefined : "No chunks for now");

  /** @param {string} chunk */
  pick(chunk) {
    this.#mustScroll = true;
    this.#page.change({ first: Number(chunk) });
  }

  /** @param {{rule: string, chunked: string, paging?: import("../shared/pager.js").Paging}} reply */
  draw({ rule, chunked, paging }) {
    const { root, options } = this.#page;
    const text = ref(root, "chunked");
    setHtml(ref(root, "rule"), rule);
    setHtml(text, chunked);
    this.#showPaging(paging);
    const label = text.querySelector(`[data-chunk="${options.first}"]`);
    if (this.#mustScroll && label instanceof HTMLElement) text.scrollTop = label.offsetTop - 12;
    this.#mustScroll = false;
  }

  withdraw() {
    this.draw({ rule: "", chunked: "" });
  }
}

export const mount = mounting(Chunks);
