// The traffic, the language mix and the prices. Fields are kept as typed: the server reads them.

import { button, element, number, ref, setText } from "../shared/dom.js";
import { setUpPriceSource } from "../shared/price-source.js";
import { optionsFor } from "./chooser.js";
import { fromRows, toRows } from "./choices.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Controls, Language, MixRow} from "./types" */

export class MoneyForm {
  #page;
  #prices;
  #showPriceSource;
  /** Each row is a language's code and its share. @type {string[][]} */
  #mix = [];
  /** What the mix's rows were drawn for. Drawn again on each key, they would lose the caret. */
  #drawn = "";

  /** @param {Controller} page */
  constructor(page) {
    const { root } = (this.#page = page);
    this.#showPriceSource = setUpPriceSource(page);
    this.#prices = [...ref(root, "prices").querySelectorAll("input")].filter(
      (i) => i.dataset.price,
    );
    for (const input of this.#prices) {
      input.oninput = () => {
        const { prices, model } = page.options;
        const edits = { ...prices[model], [input.dataset.price ?? ""]: input.value.toWellFormed() };
        page.change({ prices: { ...prices, [model]: edits } });
      };
    }
    ref(root, "resetPrices").onclick = () => {
      const { [page.options.model]: _, ...prices } = page.options.prices;
      page.change({ prices });
    };
    const adder = ref(root, "addToMix", HTMLSelectElement);
    const add = () => {
      const code = adder.value;
      adder.value = "";
      if (code) this.#changeMix([...this.#mix, [code, "10"]]);
    };
    // A closed list changes at every arrow and letter, on the way to the one that is wanted.
    let isBrowsing = false;
    adder.onkeydown = (event) => {
      isBrowsing = !["Enter", " "].includes(event.key) && !event.altKey;
      if (event.key !== "Enter" || !adder.value) return;
      event.preventDefault();
      add();
    };
    adder.onpointerdown = () => {
      isBrowsing = false;
    };
    adder.onchange = () => {
      if (!isBrowsing) add();
    };
    adder.onblur = add;
  }

  showOptions() {
    const { root, options } = this.#page;
    setText(ref(root, "mixTitle"), options.mix === null ? "Example mix" : "Language mix");
    ref(root, "resetPrices").hidden = !options.prices[options.model] || options.model === "custom";
  }

  /**
   * @param {Controls} controls
   * @param {Language[]} languages
   */
  show({ mix, listed, priceSource, sizesIn, own, chosen }, languages) {
    if (!mix) return;
    const { root, options } = this.#page;
    const edits = options.prices[options.model];
    const sizes = `Each request in ${sizesIn}, in this model’s tokens. The fixed ones cost the same in every language.`;
    setText(ref(root, "sizesHint"), sizes);
    this.#showPriceSource(priceSource ?? "");
    for (const input of this.#prices) {
      const field = input.dataset.price ?? "";
      const price = listed?.[field];
      input.placeholder =
        typeof price !== "number" ? "" : price < 1000 ? String(price) : number(price);
      input.value = edits?.[field] ?? input.placeholder;
    }
    this.#showMix(mix, own ? languages.filter(({ code }) => chosen.includes(code)) : languages);
  }

  /**
   * @param {MixRow[]} mix
   * @param {Language[]} addable
   */
  #showMix(mix, addable) {
    const { root, options } = this.#page;
    const list = ref(root, "mix");
    const wanted = JSON.stringify([
      mix.map(({ code, remark }) => [code, remark]),
      addable.map(({ code }) => code),
    ]);
    this.#mix = mix.map(({ code, share }) => [code, share]);
    if (wanted !== this.#drawn) {
      this.#drawn = wanted;
      list.replaceChildren(...mix.map((row) => this.#row(row)));
      const unused = addable.filter(({ code }) => !mix.some((row) => row.code === code));
      const adder = ref(root, "addToMix", HTMLSelectElement);
      adder.replaceChildren(new Option("Add a language…", ""), ...optionsFor(unused));
      adder.hidden = !unused.length;
    }
    const premiums = fromRows(options.premiums).filter(([model]) => model === options.model);
    for (const [index, { code, share }] of mix.entries()) {
      const inputs = list.children[index].querySelectorAll("input");
      inputs[0].value = share;
      inputs[1].value = premiums.findLast((row) => row[1] === code)?.[2] ?? "";
    }
  }

  /** @param {string[][]} mix */
  #changeMix(mix) {
    this.#mix = mix;
    this.#page.change({ mix: toRows(mix) });
  }

  /**
   * It holds for the chosen model alone, since a premium is a fact about one tokenizer.
   * @param {string} code
   * @param {string} typed
   */
  #changePremium(code, typed) {
    const { model, premiums } = this.#page.options;
    const others = fromRows(premiums).filter((row) => row[0] !== model || row[1] !== code);
    this.#page.change({ premiums: toRows(typed ? [...others, [model, code, typed]] : others) });
  }

  /** @param {MixRow} row */
  #row({ code, name, remark }) {
    const [share, premium] = ["share", "premium"].map((field) =>
      element("input", { inputmode: "decimal", maxlength: "40", "aria-label": `${name} ${field}` }),
    );
    share.oninput = () =>
      this.#changeMix(this.#mix.map((row) => (row[0] === code ? [code, share.value] : row)));
    premium.placeholder = "measured";
    premium.oninput = () => this.#changePremium(code, premium.value);
    const remove = button("✕", () => {
      this.#changeMix(this.#mix.filter((row) => row[0] !== code));
      Object.assign(ref(this.#page.root, "addToMix"), { hidden: false }).focus();
    });
    remove.ariaLabel = `Remove ${name}`;
    const label = element("bdi", { title: name }, name);
    if (remark) label.append(element("small", {}, remark));
    return element("div", {}, label, share, premium, remove);
  }
}
