// The Compare page: one editor and one pane, which its two modes share.

import { mounting } from "../shared/controller.js";
import { ref, tabs } from "../shared/dom.js";
import { Pane } from "../shared/pane.js";
import { TokenizersMode } from "./tokenizers.js";
import { VersionsMode } from "./versions.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Options} from "../shared/protocol" */
/** @import {View} from "../shared/view" */

/** @implements {View} */
export class Compare {
  pane;
  editor;
  #page;
  #versions;
  #tokenizers;
  /** @type {VersionsMode | TokenizersMode} */
  #mode;
  #showMode;
  #followsCaret = false;

  /** @param {Controller} page */
  constructor(page) {
    const { root, config, notices } = (this.#page = page);
    this.pane = new Pane(ref(root, "pane"), page);
    const onEdit = () => {
      this.#versions.onOriginal();
      this.onText();
    };
    this.editor = page.editor("input", "text", { onEdit });
    this.editor.offerExamples(ref(root, "examples"), config.examples);
    this.#versions = new VersionsMode(page, this);
    this.#mode = this.#tokenizers = new TokenizersMode(page, this);
    this.#showMode = tabs(ref(root, "modes"), (mode) => {
      page.change({ versions: mode === "versions" });
      notices.hide("source");
      if (mode === "versions") this.#versions.enter();
    });
  }

  onText() {
    this.#followsCaret = true;
    this.#page.ask({}, false);
  }

  /** A link leaves the settings of the other mode as they are. @type {View["fromLink"]} */
  fromLink = (linked, query) => {
    const { add_special, parse_special, text } = linked;
    const { revisedFrom } = this.#page.options;
    if (text !== undefined) this.editor.replace(text);
    // A link's text is no edit of the original that the revision was made from.
    this.#page.keep({ revisedFrom });
    const versions = linked.versions || query.has("revised");
    const own = (versions ? this.#versions : this.#tokenizers).fromLink(linked);
    return { add_special, parse_special, versions, ...own };
  };

  /** @type {View["toLink"]} */
  toLink = (options) => {
    const { text, add_special, parse_special } = options;
    return { options: { text, add_special, parse_special, ...this.#mode.toLink(options) } };
  };

  /** @type {View["toServer"]} */
  toServer = ({ versions }) =>
    versions ? { tokenizer: [this.#page.store.state.tokenizer] } : { revised: "" };

  /** @type {View["refusal"]} */
  refusal = (sent) => (sent.versions ? this.#versions.refusal(sent) : null);

  /** @type {View["fileName"]} */
  fileName = ({ versions }) => (versions ? "savings" : "comparison");

  /** @param {Options} options */
  showOptions(options) {
    const mode = options.versions ? "versions" : "tokenizers";
    this.#mode = options.versions ? this.#versions : this.#tokenizers;
    this.#page.root.dataset.mode = mode;
    this.#showMode(mode);
    this.#mode.showOptions(options);
  }

  question() {
    return { ...this.#mode.question(), windows: [this.pane.request(this.#followsCaret)] };
  }

  /** @param {any} reply */
  draw(reply) {
    this.#mode.draw(reply);
    this.pane.show(reply.windows[0]);
    this.#followsCaret = false;
  }

  dim() {
    this.#mode.dim();
  }

  withdraw() {
    this.pane.clear();
    this.#mode.withdraw();
  }
}

export const mount = mounting(Compare, {
  // The original of a revision that the user has edited.
  revisedFrom: null,
});
