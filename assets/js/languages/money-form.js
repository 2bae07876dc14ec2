// The traffic, the language mix and the prices. Fields are kept as typed: the server reads them.

import { button, element, number, ref, setText } from "../dom.js";
import { optionsFor } from "./chooser.js";

/** @import {Controls, Language, LanguagesConfig, MixRow, Money, PriceField, WorkField} from "./types" */

export const CUSTOM_MODEL = "custom";

/** @param {HTMLElement} group */
const fieldsIn = (group) => [...group.querySelectorAll("input")];

export class MoneyForm {
  #root;
  #money;
  #onMix;
  /** @type {MixRow[]} */
  #mix = [];
  /** What the mix's rows were drawn for. Drawn again on each key, they would lose the caret. */
  #drawn = "";

  /**
   * @param {HTMLElement} root
   * @param {LanguagesConfig} config
   * @param {() => Money} money
   * @param {(money: Money) => void} onMoney
   * @param {(mix: MixRow[]) => void} onMix
   */
  constructor(root, config, money, onMoney, onMix) {
    this.#root = root;
    this.#money = money;
    this.#onMix = onMix;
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
      if (code) this.#changeMix([...this.#mix, { code, share: "10", premium: "" }]);
    };
    // A closed list changes at every arrow and letter, on the way to the one that is wanted.
    let isBrowsing = false;
    adder.onkeydown = (event) => {
      isBrowsing = !["Enter", " "].includes(event.key) && !event.altKey;
      if (event.key !== "Enter" || !adder.value) return;
      event.preventDefault();
      add();
    };
    adder.onpointerdown = () => (isBrowsing = false);
    adder.onchange = () => isBrowsing || add();
    adder.onblur = add;
  }

  showState() {
    const money = this.#money();
    const edits = money.prices[money.model];
    ref(this.#root, "model", HTMLSelectElement).value = money.model;
    for (const input of fieldsIn(ref(this.#root, "workload"))) {
      input.value = money[/** @type {WorkField} */ (input.dataset.field)];
    }
    ref(this.#root, "resetPrices").hidden = !edits || money.model === CUSTOM_MODEL;
  }

  /**
   * @param {Controls} controls
   * @param {Language[]} languages
   */
  show({ mix, listed, priceSource, sizesIn }, languages) {
    if (!mix) return;
    const nameOf = (/** @type {string} */ code) =>
      languages.find((each) => each.code === code)?.name ?? code;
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

    const rows = [...ref(this.#root, "mix").children];
    const wanted = JSON.stringify([mix.map(({ code }) => code), languages.map(({ code }) => code)]);
    this.#mix = mix;
    if (wanted === this.#drawn) {
      for (const [index, row] of rows.entries()) {
        const [share, premium] = row.querySelectorAll("input");
        [share.value, premium.value] = [mix[index].share, mix[index].premium];
      }
      return;
    }
    this.#drawn = wanted;
    ref(this.#root, "mix").replaceChildren(...mix.map((row) => this.#row(row, nameOf(row.code))));
    const unused = languages.filter(({ code }) => !mix.some((row) => row.code === code));
    const adder = ref(this.#root, "addToMix", HTMLSelectElement);
    adder.replaceChildren(new Option("Add a language…", ""), ...optionsFor(unused));
    adder.hidden = !unused.length;
  }

  /** @param {MixRow[]} mix */
  #changeMix(mix) {
    this.#onMix((this.#mix = mix));
  }

  /**
   * @param {MixRow} row
   * @param {string} name
   */
  #row(row, name) {
    const inputs = /** @type {const} */ (["share", "premium"]).map((field) => {
      const input = element("input", {
        inputmode: "decimal",
        maxlength: "40",
        "aria-label": `${name} ${field}`,
        placeholder: field === "premium" ? "measured" : "",
        value: row[field],
      });
      input.oninput = () =>
        this.#changeMix(
          this.#mix.map((each) =>
            each.code === row.code ? { ...each, [field]: input.value } : each,
          ),
        );
      return input;
    });
    const remove = button("✕", () => {
      this.#changeMix(this.#mix.filter(({ code }) => code !== row.code));
      Object.assign(ref(this.#root, "addToMix"), { hidden: false }).focus();
    });
    remove.ariaLabel = `Remove ${name}`;
    return element("div", {}, element("bdi", { title: name }, name), ...inputs, remove);
  }
}
