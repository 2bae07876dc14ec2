// A card's finding over its chart or table.

import { Chart, loadPlotly } from "./chart.js";
import { element, messageOf, ref, setHtml, setText } from "./dom.js";

/** @import {Controller} from "./controller.js" */
/** @import {Panel} from "./protocol" */

export class PanelView {
  chart;
  #status;
  #root;
  #notices;
  #turn = 0;
  #view = "";

  /**
   * @param {Controller} page
   * @param {(key: string) => void} onPick
   */
  constructor({ root, config, notices, status, signal }, onPick) {
    this.#root = root;
    this.#notices = notices;
    const load = () => loadPlotly(config.base, config.plotly);
    this.chart = new Chart(ref(root, "chart"), load, onPick, signal);
    this.#status = status;
  }

  wait() {
    this.#turn++;
    this.#status.wait();
  }

  /**
   * @param {Panel} panel
   * @param {string} view
   * @param {boolean} moreToCome
   */
  async show(panel, view, moreToCome) {
    const turn = ++this.#turn;
    this.#write(panel);
    if (view !== this.#view) ref(this.#root, "body").scrollTo(0, 0);
    this.#view = view;
    this.#status.settle(true);
    await this.chart.show(panel.chart, panel.finding).then(
      () => this.#notices.hide("chart"),
      (error) => this.#notices.show("chart", "error", messageOf(error)),
    );
    if (turn === this.#turn) this.#status.settle(moreToCome);
  }

  /** @param {Partial<Panel>} panel */
  #write({ finding = "", basis = "", html = "", in_place_of_chart = "", caveats = [] }) {
    setText(ref(this.#root, "finding"), finding);
    setText(ref(this.#root, "basis"), basis);
    setHtml(ref(this.#root, "html"), in_place_of_chart + html);
    const lines = caveats.map((line) => element("p", { class: "tv-caution" }, line));
    ref(this.#root, "caveats").replaceChildren(...lines);
  }

  withdraw() {
    this.#turn++;
    this.#write({});
    this.chart.show(null, "");
  }
}
