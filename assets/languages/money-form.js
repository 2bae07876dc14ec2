// The traffic, the language mix and the prices. Fields are kept as typed: the server reads them.

import { button, element, number, ref, setText } from "../shared/dom.js";
import { optionsFor } from "./chooser.js";

/** @import {Controls, Language, LanguagesConfig, MixRow, Money, ShownMixRow, PriceField, WorkField} from "./types" */

export const CUSTOM_MODEL = "custom";

/** @param {HTMLElement} group */
const fieldsIn = (group) => [...group.querySelectorAll("input")];

export class MoneyForm {
  #root;
  #money;
  #onMoney;
  /** @type {MixRow[]} */
  #mix = [];
  /** What the mix's rows were drawn for. Drawn again on each key, they would lose the caret. */
  #drawn = "";

  /**
   * @param {HTMLElement} root
   * @param {LanguagesConfig} config
   * @param {() => Money} money
   * @param {(money: Money) => void} onMoney
   */
  constructor(root, config, money, onMoney) {
    this.#root = root;
    this.#money = money;
    this.#onMoney = onMoney;
    const model = ref(root, "model", HTMLSelectElement);
    const exact = config.models.filter(({ tokenizer }) => tokenizer);
    const closed = config.models.filter(({ tokenizer }) => !tokenizer);
    model.append(
      element(
        "optgroup",
        { label: "Counted exactly" },
        ...exact.map(({ key, title }) => new Option(title, key)),
      ),
      element(
        "optgroup",
        { label: "No public tokenizer: a range over proxies" },
        ...closed.map(({ key, title }) => new Option(title, key)),
      ),
      element(
        "optgroup",
        { label: "Any tokenizer, at your prices" },
        new Option("Another model", CUSTOM_MODEL),
      ),
    );
    model.onchange = () => onMoney({ ...money(), model: model.value });
    for (const input of fieldsIn(ref(root, "workload"))) {
      input.oninput = () => onMoney({ ...money(), [input.dataset.field ?? ""]: input.value });
    }
    /** @param {Money["prices"][string]} edits */
    const setPrices = (edits) => {
      const { [money().model]: _, ...others } = money().prices;
      const own = Object.keys(edits).length ? { [money().model]: edits } : {};
      onMoney({ ...money(), prices: { ...others, ...own } });
    };
    for (const input of fieldsIn(ref(root, "prices"))) {
      input.oninput = () =>
        setPrices({ ...money().prices[money().model], [input.dataset.field ?? ""]: input.value });
    }
    ref(root, "resetPrices").onclick = () => setPrices({});
    const adder = ref(root, "addToMix", HTMLSelectElement);
    const add = () => {
      const code = adder.value;
      adder.value = "";
      if (code) this.#changeMix([...this.#mix, { code, share: "10" }]);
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

  showState() {
    const money = this.#money();
    const edits = money.prices[money.model];
    ref(this.#root, "model", HTMLSelectElement).value = money.model;
    for (const input of fieldsIn(ref(this.#root, "workload"))) {
      input.value = money[/** @type {WorkField} */ (input.dataset.field)];
    }
    setText(ref(this.#root, "mixTitle"), money.mix ? "Language mix" : "Example mix");
    ref(this.#root, "resetPrices").hidden = !edits || money.model === CUSTOM_MODEL;
  }

  /**
   * @param {Controls} controls
   * @param {Language[]} languages
   */
  show({ mix, listed, priceSource, sizesIn, own, chosen }, languages) {
    if (!mix) return;
    setText(
      ref(this.#root, "sizesHint"),
      `Each request, as it would be in ${sizesIn}. Fixed tokens take no premium.`,
    );
    for (const input of fieldsIn(ref(this.#root, "prices"))) {
      const field = /** @type {PriceField} */ (input.dataset.field);
      const price = listed?.[field];
      input.placeholder =
        typeof price !== "number" ? "" : price < 1000 ? String(price) : number(price);
      input.value = this.#money().prices[this.#money().model]?.[field] ?? input.placeholder;
    }
    const isListed = listed && "input" in listed;
    setText(
      ref(this.#root, "priceSource"),
      isListed ? `From ${priceSource}. Type to change one.` : "",
    );

    const addable = own ? languages.filter(({ code }) => chosen.includes(code)) : languages;
    this.#showMix(mix, addable);
  }

  /**
   * @param {ShownMixRow[]} mix
   * @param {Language[]} addable
   */
  #showMix(mix, addable) {
    const list = ref(this.#root, "mix");
    const wanted = JSON.stringify([
      mix.map(({ code, remark }) => [code, remark]),
      addable.map(({ code }) => code),
    ]);
    this.#mix = mix.map(({ code, share }) => ({ code, share }));
    if (wanted !== this.#drawn) {
      this.#drawn = wanted;
      list.replaceChildren(...mix.map((row) => this.#row(row)));
      const unused = addable.filter(({ code }) => !mix.some((row) => row.code === code));
      const adder = ref(this.#root, "addToMix", HTMLSelectElement);
      adder.replaceChildren(new Option("Add a language…", ""), ...optionsFor(unused));
      adder.hidden = !unused.length;
    }
    const { premiums, model } = this.#money();
    for (const [index, { code, share }] of mix.entries()) {
      const inputs = list.children[index].querySelectorAll("input");
      [inputs[0].value, inputs[1].value] = [share, premiums[model]?.[code] ?? ""];
    }
  }

  /** @param {MixRow[]} mix */
  #changeMix(mix) {
    this.#mix = mix;
    this.#onMoney({ ...this.#money(), mix });
  }

  /**
   * For the chosen model alone, since a premium is a fact about one tokenizer.
   * @param {string} code
   * @param {string} typed
   */
  #changePremium(code, typed) {
    const money = this.#money();
    const { [code]: _, ...others } = money.premiums[money.model] ?? {};
    const own = typed ? { ...others, [code]: typed } : others;
    this.#onMoney({ ...money, premiums: { ...money.premiums, [money.model]: own } });
  }

  /** @param {ShownMixRow} row */
  #row({ code, name, remark }) {
    const [share, premium] = ["share", "premium"].map((field) =>
      element("input", { inputmode: "decimal", maxlength: "40", "aria-label": `${name} ${field}` }),
    );
    share.oninput = () =>
      this.#changeMix(
        this.#mix.map((each) => (each.code === code ? { code, share: share.value } : each)),
      );
    premium.placeholder = "measured";
    premium.oninput = () => this.#changePremium(code, premium.value);
    const remove = button("✕", () => {
      this.#changeMix(this.#mix.filter((each) => each.code !== code));
      Object.assign(ref(this.#root, "addToMix"), { hidden: false }).focus();
    });
    remove.ariaLabel = `Remove ${name}`;
    const label = element("bdi", { title: name }, name);
    if (remark) label.append(element("small", {}, remark));
    return element("div", {}, label, share, premium, remove);
  }
}
