// Choosing languages by name, script or region, and the one that they are held against.

import { dismissOutside, element, plural, ref, setText } from "../shared/dom.js";

/** @import {Language, Picked} from "./types" */

const ROUGHLY = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 2,
});

/** Accents are dropped, so that "maori" finds Māori. @param {string} text */
const fold = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

/** @param {Language[]} languages */
export const optionsFor = (languages) =>
  languages
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map(({ name, code }) => new Option(name, code));

/** @param {string[]} values */
const distinctOptions = (values) =>
  [...new Set(values.filter(Boolean))].sort().map((value) => new Option(value));

export class Chooser {
  #root;
  #onChange;
  #search;
  #script;
  #region;
  /** @type {Language[]} */
  #languages = [];
  /** @type {Language[]} */
  #shown = [];
  /** @type {Set<string>} */
  #chosen = new Set();
  #reference = "";

  /**
   * @param {HTMLElement} root
   * @param {(changes: Picked) => void} onChange
   * @param {AbortSignal} signal
   */
  constructor(root, onChange, signal) {
    this.#root = root;
    this.#onChange = onChange;
    this.#search = ref(root, "search", HTMLInputElement);
    this.#script = ref(root, "script", HTMLSelectElement);
    this.#region = ref(root, "region", HTMLSelectElement);
    const menu = ref(root, "chooser", HTMLDetailsElement);
    dismissOutside(menu, () => (menu.open = false), signal);
    const filters = [this.#search, this.#script, this.#region];
    for (const filter of filters) filter.oninput = () => this.#fill();
    ref(root, "chosenCount").onclick = (event) => {
      event.preventDefault();
      menu.open = !menu.open;
      for (const filter of filters) filter.value = "";
      this.#fill();
      if (menu.open) this.#search.focus();
    };
    this.#search.onkeydown = ({ key, isComposing }) => {
      if (key !== "Enter" || isComposing || !this.#search.value || !this.#shown.length) return;
      this.#choose([...this.#chosen, this.#shown[0].code], this.#shown[0].code);
      this.#search.select();
    };
    const shownCodes = () => this.#shown.map(({ code }) => code);
    ref(root, "onlyShown").onclick = () => this.#choose(shownCodes());
    ref(root, "addShown").onclick = () => this.#choose([...this.#chosen, ...shownCodes()]);
    ref(root, "none").onclick = () => this.#choose([]);
    ref(root, "usual").onclick = () => onChange({ languages: null, focus: null });
    const reference = ref(root, "reference", HTMLSelectElement);
    reference.onchange = () => onChange({ reference: reference.value });
    const focus = ref(root, "focus", HTMLSelectElement);
    focus.onchange = () => onChange({ focus: focus.value });
  }

  /**
   * @param {Language[]} languages
   * @param {string[]} chosen
   * @param {string} reference
   */
  show(languages, chosen, reference) {
    const select = ref(this.#root, "reference", HTMLSelectElement);
    const codes = (/** @type {Language[]} */ list) => list.map(({ code }) => code).join();
    if (codes(languages) !== codes(this.#languages)) {
      this.#languages = languages;
      select.replaceChildren(...optionsFor(languages));
      const scripts = languages.map(({ script }) => script);
      const regions = languages.flatMap((language) => language.regions);
      this.#script.replaceChildren(new Option("Any script", ""), ...distinctOptions(scripts));
      this.#region.replaceChildren(new Option("Any region", ""), ...distinctOptions(regions));
    }
    [this.#chosen, this.#reference, select.value] = [new Set(chosen), reference, reference];
    this.#tick();
  }

  /** @param {string | undefined} code The language in the headline, where a view has one. */
  showFocus(code) {
    const others = this.#languages.filter(
      (each) => this.#chosen.has(each.code) && each.code !== this.#reference,
    );
    const select = ref(this.#root, "focus", HTMLSelectElement);
    select.replaceChildren(...optionsFor(others));
    select.value = code ?? "";
    ref(this.#root, "focusField").hidden = !code || others.length < 2;
  }

  /**
   * @param {string[]} codes
   * @param {string} [added] It becomes the headline, as the language that was just asked about.
   */
  #choose(codes, added) {
    this.#chosen = new Set([this.#reference, ...codes]);
    this.#tick();
    this.#onChange({ languages: [...this.#chosen], ...(added && { focus: added }) });
  }

  #tick() {
    setText(ref(this.#root, "chosenCount"), plural(this.#chosen.size, "language"));
    for (const box of ref(this.#root, "choices").querySelectorAll("input")) {
      Object.assign(box, {
        checked: this.#chosen.has(box.value),
        disabled: box.value === this.#reference,
      });
    }
  }

  /** A whole name scores 3, the start of one 2, and any of its words 1. @param {Language} language */
  #relevance({ name, words, script, regions, countries }) {
    const [wanted, names] = [fold(this.#search.value.trim()), [name, ...words].map(fold)];
    if (this.#script.value && script !== this.#script.value) return 0;
    if (this.#region.value && !regions.includes(this.#region.value)) return 0;
    if (!wanted) return 1;
    if (names.includes(wanted)) return 3;
    if (names.some((each) => each.startsWith(wanted))) return 2;
    const known = fold([name, ...words, script, ...regions, ...countries].join(" ")).split(
      /[\s()-]+/,
    );
    return Number(wanted.split(/\s+/).every((word) => known.some((each) => each.startsWith(word))));
  }

  #fill() {
    const isFiltered = Boolean(this.#search.value || this.#script.value || this.#region.value);
    const first = (/** @type {Language} */ each) =>
      Number(!isFiltered && this.#chosen.has(each.code));
    this.#shown = this.#languages
      .map((language) => ({ language, score: this.#relevance(language) + first(language) }))
      .filter(({ score }) => score)
      .sort((a, b) => b.score - a.score || (b.language.speakers ?? 0) - (a.language.speakers ?? 0))
      .map(({ language }) => language);
    const rows = this.#shown.map(({ code, name, script, speakers }) => {
      const box = element("input", { type: "checkbox", value: code, "aria-label": name });
      box.onchange = () => {
        const others = [...this.#chosen].filter((each) => each !== code);
        this.#choose(box.checked ? [...others, code] : others, box.checked ? code : undefined);
      };
      const count = element(
        "small",
        { title: "Speakers" },
        speakers ? ROUGHLY.format(speakers) : "",
      );
      return element(
        "label",
        {},
        box,
        element("bdi", {}, name),
        element("small", {}, script),
        count,
      );
    });
    const nothing = element("small", {}, "No language here matches that.");
    ref(this.#root, "choices").replaceChildren(...(rows.length ? rows : [nothing]));
    const labels = {
      onlyShown: `${isFiltered ? "Only these" : "All"} ${rows.length}`,
      addShown: "Add these",
    };
    for (const [name, textContent] of Object.entries(labels)) {
      const hidden = !rows.length || (name === "addShown" && !isFiltered);
      Object.assign(ref(this.#root, name), { textContent, hidden });
    }
    this.#tick();
  }
}
