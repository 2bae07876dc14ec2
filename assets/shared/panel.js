// A card's finding over its chart or table, or the reason why there is none.

import { Chart, loadPlotly } from "./chart.js";
import { button, element, messageOf, ref, setHtml, setText } from "./dom.js";
import { Status } from "./status.js";

/** @import {Figure} from "./chart.js" */
/** @import {Page} from "./page.js" */
/** @import {Panel} from "./protocol" */

/**
 * For a download whose answer is a panel.
 * @param {Chart} chart
 * @param {string} format
 */
export function pictureFinisher(chart, format) {
  if (format !== "png" && format !== "svg") return undefined;
  return async (/** @type {Response} */ response) => {
    /** @type {Panel & {chart: Figure}} */
    const panel = await response.json();
    return (await fetch(await chart.picture(panel.chart, format, panel))).blob();
  };
}

export class PanelView {
  chart;
  status;
  #root;
  #notices;
  #turn = 0;
  #view = "";
  #bar = element("progress", { "aria-label": "Progress" });

  /**
   * @param {Pick<Page, "root" | "config" | "notices" | "signal">} page
   * @param {(key: string) => void} [onPick]
   */
  constructor(
    { root, config, notices, signal },
    onPick = () => {},
    status = new Status(root, () => {}),
  ) {
    this.#root = root;
    this.#notices = notices;
    const load = () => loadPlotly(config.base, config.plotly);
    this.chart = new Chart(ref(root, "chart"), load, onPick, signal);
    this.status = status;
  }

  wait() {
    this.#turn++;
    this.status.wait();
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
    this.status.settle(true);
    await this.chart.show(panel.chart, panel.finding).then(
      () => this.#notices.hide("chart"),
      (error) => this.#notices.show("chart", "error", messageOf(error)),
    );
    if (turn === this.#turn) this.status.settle(moreToCome);
  }

  /** @param {Partial<Panel>} panel */
  #write({ finding = "", basis = "", html = "", in_place_of_chart = "", caveats = [] }) {
    setText(ref(this.#root, "finding"), finding);
    setText(ref(this.#root, "basis"), basis);
    setHtml(ref(this.#root, "html"), in_place_of_chart + html);
    const lines = caveats.map((line) => element("p", { class: "tv-caution" }, line));
    ref(this.#root, "caveats").replaceChildren(...lines);
  }

  /**
   * @param {{label: string, share: number | null}} progress
   * @param {() => void} cancel
   */
  showProgress({ label, share }, cancel) {
    if (share === null) this.#bar.removeAttribute("value");
    else this.#bar.value = share;
    const cover = ref(this.#root, "status");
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
    this.#turn++;
    this.#write({});
    this.chart.show(null, "");
  }
}
