// The Glitch tokens page: a model's tokens as charts, as a ranked list, and one at a time.

import { button, element, ref, setHtml, tabs } from "../shared/dom.js";
import { Cloud } from "./cloud.js";
import { setUpDownloads, setUpSharing } from "../shared/hand-over.js";
import { take } from "../shared/link.js";
import { Live } from "../shared/live.js";
import { Notices } from "../shared/notices.js";
import { mounting, sizeFailure } from "../shared/page.js";
import { PanelView } from "../shared/panel.js";
import { Picker } from "../shared/picker.js";
import { TextInput } from "../shared/text-input.js";

/** @import {Page} from "../shared/page.js" */
/** @import {CatalogueRow, Config, Failure, Offer, Panel} from "../shared/protocol" */

/** @typedef {Config & {models: CatalogueRow[], categories: string[]}} GlitchConfig */
/** @typedef {typeof OPENING} Choices */
/**
 * @typedef {object} Answer
 * @property {Offer} [offer]
 * @property {Panel} panel
 * @property {string} list
 * @property {string} detail
 * @property {string} fame
 * @property {Record<string, string>} categories
 * @property {import("./cloud.js").Points} [points]
 * @property {string} [lack] Why the tokens' texts are missing.
 */

const OPENING = {
  model: "gpt2",
  view: "histogram",
  ranking: "indicator",
  category: "ordinary",
  search: "",
  token: /** @type {number | null} */ (null),
};
const VIEWS = ["histogram", "indicator", "ids", "effect", "scan", "method"];
const RANKINGS = ["indicator", "norm", "centroid"];

export const mount = mounting((/** @type {Page<GlitchConfig>} */ page) => new Glitch(page));

class Glitch {
  #page;
  #live;
  #view;
  #picker;
  #input;
  #showTab;
  /** @type {Cloud | null} */
  #cloud = null;
  /** @type {{download?: boolean, paused?: boolean}} */
  #orders = {};
  /** A new question would cancel the download, so it waits. */
  #isFetching = false;
  #hasWaited = false;

  /** @param {Page<GlitchConfig>} page */
  constructor(page) {
    const { root, config, store, signal } = page;
    const notices = new Notices(ref(root, "pageNotices"));
    this.#page = { ...page, notices };
    const listener = {
      question: () => ({ ...this.#source(), ...this.#orders, have: this.#cloud?.key ?? "" }),
      onAnswer: (/** @type {Answer} */ answer) => this.#show(answer, false),
      onFailure: (/** @type {Failure} */ failure) => this.#showFailure(failure),
      onProgress: (/** @type {any} */ interim) => {
        if (interim.early) return this.#show(interim.early, true);
        this.#isFetching = true;
        this.#clearTokens();
        this.#view.showProgress(interim, () => this.#change({}, { paused: true }));
      },
    };
    this.#live = new Live(config.base, listener, signal);
    this.#view = new PanelView(this.#page, (id) => this.#select(id));
    const onModel = (/** @type {string} */ model) => this.#change({ model, token: null });
    this.#picker = new Picker(
      ref(root, "picker"),
      config,
      store,
      onModel,
      signal,
      undefined,
      config.models,
    );
    this.#input = new TextInput(ref(root, "input"), config, store, page.notices, () =>
      this.#change({}),
    );
    this.#input.offerExamples(ref(root, "examples"), config.examples);
    this.#showTab = tabs(ref(root, "views"), (view) => this.#change({ view }));
    for (const name of ["ranking", "category"]) {
      const select = ref(root, name, HTMLSelectElement);
      select.onchange = () => this.#change({ [name]: select.value });
    }
    const search = ref(root, "search", HTMLInputElement);
    search.oninput = () => this.#change({ search: search.value.toWellFormed(), token: null });
    root.addEventListener("click", ({ target }) => {
      const id =
        target instanceof Element && target.closest("[data-token]")?.getAttribute("data-token");
      if (id) this.#select(id);
    });
    const download = () => ({
      source: { ...this.#source(), text: "" },
      name: `glitch-${this.#choices.model}`,
    });
    setUpDownloads(root, config, download, notices, signal);
    setUpSharing(root, config, () => this.#linkParts(), signal);
    this.#change(this.#takeLink());
  }

  get #choices() {
    return this.#page.store.state.glitch ?? OPENING;
  }

  /** A scan goes by the indicator, since other measures can be low for everyday words. */
  get #ranking() {
    return this.#choices.view === "scan" ? "indicator" : this.#choices.ranking;
  }

  #source() {
    const { category, view } = this.#choices;
    return {
      op: "glitch",
      ...this.#choices,
      ranking: this.#ranking,
      category: category === "all" ? null : category,
      text: view === "scan" ? this.#page.store.state.text : "",
    };
  }

  /** @returns {Partial<Choices>} */
  #takeLink() {
    const link = take(["model", "rank", "category", "search", "token"]);
    if (!link) return {};
    const get = (/** @type {string} */ name) => link.query.get(name)?.slice(0, 200);
    /** @type {(name: string, allowed: string[]) => string} */
    const oneOf = (name, allowed) => allowed.find((each) => each === get(name)) ?? allowed[0];
    if (link.state.text !== undefined) this.#input.replace(link.state.text);
    return {
      model: get("model") || OPENING.model,
      view: oneOf("view", VIEWS),
      ranking: oneOf("rank", RANKINGS),
      category: oneOf("category", [...this.#page.config.categories, "all"]),
      search: get("search") ?? "",
      token: /^\d{1,9}$/.test(get("token") ?? "") ? Number(get("token")) : null,
    };
  }

  #linkParts() {
    const { model, view, ranking, category, search, token } = this.#choices;
    const settings = {
      model,
      view,
      rank: ranking,
      category,
      search: search || null,
      token: token === null ? null : String(token),
    };
    /** @type {Record<string, string>} */
    const texts = view === "scan" ? { text: this.#page.store.state.text } : {};
    return {
      tokenizers: [],
      settings,
      texts,
      holds: view === "scan" ? "your text" : "your choices",
    };
  }

  /** @param {string} id */
  #select(id) {
    this.#change({ token: Number(id) });
  }

  /**
   * @param {Partial<Choices>} changes
   * @param {{download?: boolean, paused?: boolean}} [orders]
   */
  #change(changes, orders = {}) {
    const { root, store, config, notices } = this.#page;
    store.update({ glitch: { ...this.#choices, ...changes } });
    const { model, view, search } = this.#choices;
    this.#picker.show(model);
    this.#showTab(view);
    Object.assign(ref(root, "ranking", HTMLSelectElement), {
      value: this.#ranking,
      disabled: view === "scan",
      title: view === "scan" ? "A scan always goes by the indicator" : "",
    });
    ref(root, "search", HTMLInputElement).value = search;
    ref(root, "input").hidden = view !== "scan";
    ref(root, "rankingCard").hidden = view === "scan";
    notices.hide("problem");
    this.#hasWaited = this.#isFetching && !("model" in changes) && !orders.paused;
    if (this.#hasWaited) return;
    this.#isFetching = false;
    this.#orders = orders;
    const failure = sizeFailure(this.#source().text, config.limits.textBytes);
    if (failure) {
      this.#live.forget();
      return this.#showFailure(failure);
    }
    this.#live.ask(true);
    this.#view.wait();
  }

  /**
   * @param {Answer} answer
   * @param {boolean} moreToCome
   */
  #show({ offer, panel, points, categories, lack, ...parts }, moreToCome) {
    const { root, notices } = this.#page;
    this.#isFetching = false;
    if (this.#hasWaited) return this.#change({});
    if (offer) {
      const go = button(
        offer.action,
        () => this.#change({}, { download: offer.download }),
        "tv-button tv-primary",
      );
      this.#clearTokens();
      return this.#view.showInstead(offer.title, element("p", {}, offer.text), go);
    }
    if (points) this.#cloud = new Cloud(points);
    for (const name of /** @type {const} */ (["list", "detail", "fame"]))
      setHtml(ref(root, name), parts[name]);
    const select = ref(root, "category", HTMLSelectElement);
    const options = Object.entries({ ...categories, all: "All rows" });
    select.replaceChildren(...options.map(([name, label]) => new Option(label, name)));
    select.value = this.#choices.category;
    if (lack)
      notices.show(
        "lack",
        "warning",
        lack,
        button("Try again", () => this.#change({}, { download: true })),
      );
    else notices.hide("lack");
    const filled = panel.chart?.layout.meta.cloud && this.#cloud?.fill(panel.chart);
    const shown = filled
      ? { ...panel, chart: filled.chart, caveats: [...panel.caveats, ...filled.caveats] }
      : panel;
    this.#view.show(shown, this.#choices.view, moreToCome);
  }

  /** They are another model's. */
  #clearTokens() {
    const { root, notices } = this.#page;
    for (const name of ["list", "detail", "fame"]) setHtml(ref(root, name), "");
    ref(root, "category").replaceChildren();
    notices.hide("lack");
  }

  /** @param {Failure} failure */
  #showFailure({ error }) {
    this.#isFetching = false;
    const actions = [
      button("Choose another", () => this.#picker.open(), "tv-button"),
      button(
        "Try again",
        () =>
          this.#change({}, { download: this.#orders.download || this.#choices.view === "scan" }),
        "tv-button",
      ),
    ];
    this.#clearTokens();
    this.#view.showInstead(
      "No figures for now",
      element("p", { role: "alert" }, error),
      element("div", { class: "tv-line" }, ...actions),
    );
  }
}
