// The results card: a finding over its chart or table, or the reason why there is none.

import { Chart, loadPlotly } from "../chart.js";
import { button, element, messageOf, ref, setHtml, setText } from "../dom.js";
import { Status } from "../status.js";

/** @import {Page} from "../page.js" */
/** @import {Answer, Interim, LanguagesConfig, Panel} from "./types" */

export class Results {
  chart;
  status;
  #page;
  #turn = 0;
  #view = "";
  #bar = element("progress", { "aria-label": "Progress" });

  /**
   * @param {Page<LanguagesConfig>} page
   * @param {(code: string) => void} onPick
   */
  constructor(page, onPick) {
    const { root, config, signal } = (this.#page = page);
    const load = () => loadPlotly(config.base, config.plotly);
    this.chart = new Chart(ref(root, "chart"), load, onPick, signal);
    this.status = new Status(root, () => {});
  }

  wait() {
    this.#turn++;
    this.status.wait();
  }

  /**
   * @param {Answer & {panel: Panel}} answer
   * @param {string} view
   * @param {boolean} moreToCome
   */
  async show({ panel, facts, sample, more, sentence, sentences }, view, moreToCome) {
    const { root, notices } = this.#page;
    const turn = ++this.#turn;
    root.dataset.view = view;
    setText(ref(root, "finding"), panel.finding);
    setText(ref(root, "basis"), panel.basis);
    setHtml(ref(root, "html"), panel.in_place_of_chart + panel.html);
    ref(root, "caveats").replaceChildren(
      ...panel.caveats.map((line) => element("p", { class: "tv-caution" }, line)),
    );
    ref(root, "side").hidden = facts === undefined;
    setHtml(ref(root, "facts"), facts ?? "");
    setHtml(ref(root, "sample"), sample ?? "");
    Object.assign(ref(root, "more"), { hidden: !more, textContent: more ?? "" });
    ref(root, "pager").hidden = sentence === undefined;
    if (sentence !== undefined)
      Object.assign(ref(root, "sentence"), { value: sentence + 1, max: sentences });
    if (view !== this.#view) ref(root, "body").scrollTo(0, 0);
    this.#view = view;
    this.status.settle(true);
    await this.chart.show(panel.chart, panel.finding).then(
      () => notices.hide("chart"),
      (error) => notices.show("chart", "error", messageOf(error)),
    );
    if (turn === this.#turn) this.status.settle(moreToCome);
  }

  /**
   * @param {Interim} interim
   * @param {() => void} cancel
   */
  showProgress({ label, share }, cancel) {
    if (share === null) this.#bar.removeAttribute("value");
    else this.#bar.value = share;
    const cover = ref(this.#page.root, "status");
    // Drawn anew, the button would swallow a click that is under way.
    if (!cover.hidden && this.#bar.isConnected)
      setText(/** @type {HTMLElement} */ (cover.firstChild), label);
    else this.status.show(label, this.#bar, button("Cancel", cancel, "tv-button"));
  }

  /**
   * No figure stays on the page, not even under the cover.
   * @param {string} title
   * @param {Node[]} content
   */
  showInstead(title, ...content) {
    this.withdraw();
    this.status.settle();
    this.status.show(title, ...content);
  }

  withdraw() {
    const { root } = this.#page;
    this.#turn++;
    for (const name of ["finding", "basis", "caveats"]) setText(ref(root, name), "");
    setHtml(ref(root, "html"), "");
    for (const name of ["side", "pager", "more", "focusField"]) ref(root, name).hidden = true;
    this.chart.show(null, "");
  }
}
