// Every token as a point. The server sends the points once, and then charts that only name them.

/** @import {Figure} from "../shared/chart.js" */

/**
 * @typedef {object} Points
 * @property {string} key
 * @property {Record<string, string>} measures Float32, in base64.
 * @property {string} categories A byte for each token, in base64.
 * @property {string[]} texts Escaped for Plotly.
 */

// What SVG can draw and still answer the pointer.
const POINTS_WITHOUT_WEBGL = 4000;

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** @type {boolean | undefined} */
let hasWebGl;

export class Cloud {
  key;
  #measures;
  #categories;
  #texts;

  /** @param {Points} points */
  constructor({ key, measures, categories, texts }) {
    this.key = key;
    const columns = Object.entries(measures).map(([name, packed]) => [
      name,
      new Float32Array(bytesOf(packed).buffer),
    ]);
    /** @type {Record<string, Float32Array>} */
    this.#measures = Object.fromEntries(columns);
    this.#categories = bytesOf(categories);
    this.#texts = texts;
  }

  /**
   * Puts the points in the panel's chart: a trace for each category, and a last for the candidates.
   * @param {{chart: Figure, caveats: string[]}} panel
   */
  fill({ chart, caveats }) {
    const { x, y, candidates } = chart.layout.meta.cloud;
    hasWebGl ??= Boolean(document.createElement("canvas").getContext("webgl"));
    const step = hasWebGl ? 1 : Math.ceil(this.#categories.length / POINTS_WITHOUT_WEBGL);
    /** @type {number[][]} */
    const groups = chart.data.map(() => []);
    const listed = new Set(candidates);
    this.#categories.forEach((category, id) => {
      if (listed.has(id)) groups.at(-1)?.push(id);
      else if (category || id % step === 0) groups[category].push(id);
    });
    /** @type {(ids: number[], name: string) => Float32Array} */
    const column = (ids, name) =>
      Float32Array.from(ids, (id) => (name === "id" ? id : this.#measures[name][id]));
    const [across, up] = [chart.layout.xaxis.title.text, chart.layout.yaxis.title.text];
    const facts = `${x === "id" ? "" : `${across} %{x:.4f}<br>`}${up} %{y:.4f}`;
    chart.data = chart.data.map((trace, index) => ({
      ...trace,
      ...(!hasWebGl && { type: "scatter" }),
      x: column(groups[index], x),
      y: column(groups[index], y),
      customdata: Int32Array.from(groups[index]),
      text: groups[index].map((id) => this.#texts[id]),
      hoverinfo: "all",
      hovertemplate: `<b>“%{text}”</b><br>Id %{customdata} · %{fullData.name}<br>${facts}<extra></extra>`,
    }));
    const thinned = `This browser has no WebGL, so one ordinary token in ${step} is drawn.`;
    if (step > 1) caveats.push(thinned);
  }
}
