// The Glitch tokens page: a model's tokens as charts, as a ranked list, and one at a time.

import { mounting } from "../shared/controller.js";
import { button, ref, setHtml } from "../shared/dom.js";
import { Notices } from "../shared/notices.js";
import { Cloud } from "./cloud.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {View} from "../shared/view" */

/** @implements {View} */
class Glitch {
  canCancel = true;
  #page;
  /** @type {Cloud | null} */
  #cloud = null;
  #drawnModel = "";
  /** The id of the download in progress. */
  #run = "";

  /** @param {Controller} page */
  constructor(page) {
    const { root, config } = (this.#page = page);
    page.picker("picker", "model", { models: config.models, of: "weights" });
    const editor = page.editor("input", "text", { notices: new Notices(ref(root, "textNotices")) });
    editor.offerExamples(ref(root, "examples"), config.examples);
    root.addEventListener("click", ({ target }) => {
      const chip = target instanceof Element && target.closest("[data-token]");
      if (chip) this.pick(chip.getAttribute("data-token") ?? "");
    });
  }

  /** Another model or search forgets the chosen token. @type {View["adjust"]} */
  adjust = (changes) =>
    "model" in changes || "search" in changes ? { token: null, ...changes } : changes;

  /** Another model ends the download. @type {View["orders"]} */
  orders = (changes, orders) => ("model" in changes ? { ...orders, cancel: this.#run } : orders);

  /** @type {View["toServer"]} */
  toServer = ({ view }) => (view === "scan" ? {} : { text: "" });

  question = () => ({ held_points: this.#cloud?.key ?? "" });

  /** @type {View["toLink"]} */
  toLink = (options) =>
    options.view === "scan"
      ? { options }
      : { options: { ...options, text: null }, holds: "your choices" };

  /** @type {View["fileName"]} */
  fileName = ({ model }) => `glitch-${model}`;

  failureTitle = () => "No figures for now";

  /** @param {string} token */
  pick(token) {
    this.#page.change({ token: Number(token) });
  }

  showOptions() {
    const { root, options, notices } = this.#page;
    const isScan = options.view === "scan";
    Object.assign(ref(root, "rank"), {
      value: isScan ? "indicator" : options.rank,
      disabled: isScan,
      title: isScan ? "A scan always goes by the indicator" : "",
    });
    ref(root, "rankingCard").hidden = isScan;
    notices.hide("problem");
  }

  /** @param {{progress?: {run?: string}}} message */
  receive({ progress }) {
    this.#run = progress?.run ?? "";
    if (progress && this.#drawnModel !== this.#page.options.model) this.withdraw();
  }

  /** `lack` says why the tokens' texts are missing. @param {Record<string, any>} reply */
  draw(reply) {
    const { root, options, notices } = this.#page;
    this.#drawnModel = options.model;
    for (const name of ["list", "detail", "fame"]) setHtml(ref(root, name), reply[name] ?? "");
    const select = ref(root, "category", HTMLSelectElement);
    const categories = Object.entries(reply.categories ?? {});
    select.replaceChildren(...categories.map(([name, label]) => new Option(label, name)));
    select.value = options.category;
    const again = button("Try again", () => this.#page.ask({ retry: true }));
    if (reply.lack) notices.show("lack", "warning", reply.lack, again);
    else notices.hide("lack");
    if (reply.points) this.#cloud = new Cloud(reply.points);
    if (reply.panel?.chart?.layout.meta.cloud) this.#cloud?.fill(reply.panel);
  }

  withdraw() {
    this.draw({});
  }
}

export const mount = mounting(Glitch);
