// The Numbers page: a line-up of tokenizers, and fields that are kept as typed.

import { mounting } from "../shared/controller.js";
import { button, element, ref } from "../shared/dom.js";
import { catalogueKey } from "../shared/picker.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {View} from "../shared/view" */

/** @typedef {{name: string, title: string, isLoaded?: boolean, error?: string}} Row */

/** @implements {View} */
class Numbers {
  #page;
  #adder;
  #drawnRows = "";

  /** @param {Controller} page */
  constructor(page) {
    this.#page = page;
    const add = (/** @type {string} */ name) => ({
      tokenizer: [...new Set([...page.options.tokenizer, name])],
      map: name,
    });
    this.#adder = page.picker("adder", add, { label: "Add a tokenizer" });
  }

  /** @type {View["fileName"]} */
  fileName = ({ view }) => `numbers-${view}`;

  failureTitle = () => "Nothing to show yet";

  /** A link may name one tokenizer in several ways. @type {View["fromLink"]} */
  fromLink = (linked) => {
    const keyOf = (/** @type {string} */ name) => catalogueKey(this.#page.config.catalogue, name);
    const tokenizer = [...new Set(linked.tokenizer.map(keyOf))];
    return { ...linked, tokenizer, map: linked.map && keyOf(linked.map) };
  };

  /** @type {View["toLink"]} */
  toLink = (options) => ({
    options: options.view === "split" ? options : { ...options, text: null },
    holds: "your numbers",
  });

  showOptions() {
    const { root, config, options } = this.#page;
    const downloads = ref(root, "downloadMenu");
    downloads.hidden = !downloads.querySelector("button:not([hidden])");
    const most = config.options.tokenizer.maxItems ?? Infinity;
    this.#adder.disable(options.tokenizer.length >= most, `At most ${most} fit. Remove one first.`);
    const mapped = ref(root, "mapped", HTMLSelectElement);
    mapped.value = options.map;
    mapped.selectedIndex = Math.max(0, mapped.selectedIndex);
  }

  /** @param {{rows?: Row[]}} message */
  receive({ rows }) {
    if (!rows || JSON.stringify(rows) === this.#drawnRows) return;
    this.#drawnRows = JSON.stringify(rows);
    const { root, notices } = this.#page;
    ref(root, "lineup").replaceChildren(...rows.map((row) => this.#member(row, rows.length < 2)));
    ref(root, "mapped").replaceChildren(
      ...rows.filter((row) => row.isLoaded).map(({ name, title }) => new Option(title, name)),
    );
    this.showOptions();
    const errors = rows.flatMap(({ error }) => (error ? [element("p", {}, error)] : []));
    const again = button("Try again", () => this.#page.ask({ retry: true }), "tv-link");
    errors.at(-1)?.append(" ", again);
    if (errors.length) notices.show("failures", "warning", ...errors);
    else notices.hide("failures");
  }

  /** @type {(row: Row, isAlone: boolean) => HTMLElement} */
  #member = ({ name, title, isLoaded, error }, isAlone) => {
    const isOther = (/** @type {string} */ each) => each !== name;
    const remove = button("✕", () =>
      this.#page.change({ tokenizer: this.#page.options.tokenizer.filter(isOther) }),
    );
    Object.assign(remove, { ariaLabel: `Remove ${title}`, disabled: isAlone });
    const label = element("span", {}, isLoaded || error ? title : `${title}, loading…`);
    const look = `tv-button tv-member${error ? " tv-unable" : ""}`;
    return element("span", { class: look }, label, remove);
  };

  /** An early reply may have no panel. @param {{panel?: object, problem?: string}} reply */
  draw({ panel, problem }) {
    if (problem) this.#page.showFailure({ error: problem, code: "input" });
    else if (!panel) this.#page.status.showWork({ label: "Loading…", share: null });
  }
}

export const mount = mounting(Numbers);
