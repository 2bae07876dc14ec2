// The one chart style. The server sends Plotly figures whose colours are names, such as "@accent".

import { element, escapeHtml } from "./dom.js";

/** @typedef {{data: object[], layout: Record<string, any>}} Figure */
/** @typedef {{finding: string, basis: string, caveats: string[]}} Caption */

const PICTURE = { width: 1100, height: 520, margin: 24, charsInTitle: 88, charsInNote: 150 };
// The longest side that every browser's canvas allows.
const CANVAS_PIXELS = 16_000;

/** @type {Promise<any> | null} */
let library = null;

/**
 * @param {string} base
 * @param {string} version
 */
export function loadPlotly(base, version) {
  return (library ??= new Promise((resolve, reject) => {
    const script = element("script", { src: `${base}/plotly.js?v=${version}` });
    script.onload = () => resolve(/** @type {any} */ (window).Plotly);
    script.onerror = () => {
      library = null;
      reject(new Error("The chart library could not be loaded. Is the server running?"));
    };
    document.head.append(script);
  }));
}

/**
 * @param {any} value
 * @param {(name: string) => string} colourOf
 * @returns {any}
 */
function coloured(value, colourOf, isColour = false) {
  if (Array.isArray(value)) return value.map((each) => coloured(each, colourOf, isColour));
  if (value && typeof value === "object" && !ArrayBuffer.isView(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([k, v]) => [k, coloured(v, colourOf, /color/.test(k))]));
  }
  return isColour && typeof value === "string" && value[0] === "@" ? colourOf(value) : value;
}

/**
 * With its type as much larger as the page's is.
 * @param {any} value
 * @param {number} scale
 * @returns {any}
 */
function enlarged(value, scale, isFont = false) {
  if (scale === 1 || !value || typeof value !== "object" || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map((each) => enlarged(each, scale));
  const entries = Object.entries(value).map(([key, each]) => [
    key,
    isFont && key === "size" && typeof each === "number"
      ? each * scale
      : enlarged(each, scale, key.endsWith("font")),
  ]);
  return Object.fromEntries(entries);
}

const typeScale = () =>
  Math.max(1, parseFloat(getComputedStyle(document.documentElement).fontSize) / 16);

/** @param {string} family */
function style(family) {
  const axis = {
    automargin: true,
    fixedrange: true,
    zeroline: false,
    ticks: "",
    gridcolor: "@grid",
    ticklabelstandoff: 6,
    title: { standoff: 8, font: { color: "@muted", size: 13 } },
    tickfont: { color: "@muted" },
  };
  return {
    font: { family, size: 13, color: "@ink" },
    paper_bgcolor: "@paper",
    plot_bgcolor: "@paper",
    margin: { l: 4, r: 12, t: 4, b: 4 },
    xaxis: axis,
    yaxis: axis,
    bargap: 0.28,
    barcornerradius: 3,
    showlegend: false,
    legend: {
      orientation: "h",
      traceorder: "normal",
      x: 1,
      xanchor: "right",
      y: 1,
      yanchor: "bottom",
      itemclick: false,
      itemdoubleclick: false,
    },
    hovermode: "closest",
    dragmode: false,
    hoverlabel: {
      bgcolor: "@paper",
      bordercolor: "@neutral",
      align: "left",
      font: { family, color: "@ink", size: 13 },
    },
  };
}

/**
 * @param {string} text
 * @param {number} width
 */
const wrapped = (text, width) =>
  (text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, "gu")) ?? []).map(escapeHtml);

export class Chart {
  #box;
  #plot = element("div");
  #probe = element("i", { style: "position:absolute" });
  #load;
  #onPick;
  /** @type {Figure | null} */
  #figure = null;
  /** @type {Promise<unknown>} */
  #drawing = Promise.resolve();
  #drawnSize = "";

  /**
   * @param {HTMLElement} box
   * @param {() => Promise<any>} load
   * @param {(key: string) => void} onPick Given the `customdata` of what was clicked.
   * @param {AbortSignal} signal
   */
  constructor(box, load, onPick, signal) {
    this.#box = box;
    this.#load = load;
    this.#onPick = onPick;
    // No event tells of a change of theme, but a colour that changes with it ends a transition.
    const watcher = element("i", {
      style: "position:absolute;color:var(--tv-ink);transition:color 1ms",
    });
    watcher.ontransitionend = () => this.#redraw();
    box.append(this.#plot, watcher);
    box.closest(".tv")?.append(this.#probe);
    const observer = new ResizeObserver(() => this.#size !== this.#drawnSize && this.#redraw());
    observer.observe(box);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  get #size() {
    return `${this.#box.clientWidth} ${this.#box.clientHeight}`;
  }

  /**
   * @param {Figure | null} figure
   * @param {string} description
   */
  show(figure, description) {
    this.#figure = figure;
    const { leastHeight = 0, leastWidth = 0, mostWidth = 0, rows = 0 } = figure?.layout.meta ?? {};
    Object.assign(this.#box, { hidden: !figure, ariaLabel: `Chart: ${description}` });
    Object.assign(this.#box.style, {
      minHeight: leastHeight ? `${leastHeight}px` : "",
      // Two bars should not fill a screen.
      maxHeight: rows ? `${rows * 60 + 90}px` : "",
      minWidth: `${Math.max(leastWidth, rows ? 320 : 0)}px`,
      maxWidth: mostWidth ? `${mostWidth}px` : "",
    });
    return this.#redraw();
  }

  #redraw() {
    const drawn = this.#drawing.then(() => this.#draw());
    this.#drawing = drawn.catch(() => {});
    return drawn;
  }

  async #draw() {
    if (!this.#figure) return;
    const plotly = await this.#load();
    if (!this.#figure || !this.#box.clientWidth) return;
    this.#drawnSize = this.#size;
    const size = { width: this.#box.clientWidth, height: this.#box.clientHeight };
    const family = getComputedStyle(this.#box).fontFamily;
    const isNew = !("on" in this.#plot);
    const { data, layout } = enlarged(this.#styled(this.#figure, size, family, ""), typeScale());
    const plot = await plotly.react(this.#plot, data, layout, { displayModeBar: false });
    if (!isNew) return;
    plot.on("plotly_click", (/** @type {{points: {customdata?: string}[]}} */ { points }) => {
      if (points[0]?.customdata !== undefined) this.#onPick(String(points[0].customdata));
    });
  }

  /**
   * @param {Figure} figure
   * @param {object} more
   * @param {string} family
   * @param {"light" | ""} scheme
   * @returns {Figure}
   */
  #styled({ data, layout }, more, family, scheme) {
    /** @type {Map<string, string>} */
    const colours = new Map();
    const colourOf = (/** @type {string} */ name) => {
      if (!colours.has(name)) {
        Object.assign(this.#probe.style, {
          colorScheme: scheme,
          color: `var(--tv-chart-${name.slice(1)})`,
        });
        colours.set(name, getComputedStyle(this.#probe).color);
      }
      return colours.get(name) ?? "";
    };
    const template = { layout: style(family) };
    return coloured({ data, layout: { template, ...layout, ...more } }, colourOf);
  }

  /**
   * A light picture for a slide or a report, as a data URL.
   * @param {Figure} figure
   * @param {"png" | "svg"} format
   * @param {Caption} [caption] Put above it, where the picture must speak for itself.
   */
  async picture(figure, format, caption) {
    const { leastHeight, leastWidth = 0 } = figure.layout.meta;
    const width = Math.max(caption ? PICTURE.width : 960, leastWidth);
    const plotHeight = leastHeight ? leastHeight * 1.1 + 50 : PICTURE.height;
    const { room, layout } = caption
      ? captioned(caption, figure, plotHeight)
      : { room: 0, layout: {} };
    const height = Math.round(plotHeight + room);
    // The page's own font is not there when the file is opened elsewhere.
    const styled = this.#styled(figure, layout, "Arial, Helvetica, sans-serif", "light");
    const scale = format === "png" ? Math.min(2, CANVAS_PIXELS / height) : 1;
    return String(await (await this.#load()).toImage(styled, { format, width, height, scale }));
  }
}

/**
 * @param {Caption} caption
 * @param {Figure} figure
 * @param {number} plotHeight
 */
function captioned({ finding, basis, caveats }, figure, plotHeight) {
  const title = wrapped(finding, PICTURE.charsInTitle);
  const notes = [basis, ...caveats].flatMap((line) => wrapped(line, PICTURE.charsInNote));
  const above = figure.layout.xaxis?.side === "top" ? 54 : figure.layout.showlegend ? 28 : 0;
  const room = 44 + 27 * title.length + 18 * notes.length + above;
  const { margin } = PICTURE;
  return {
    room,
    layout: {
      margin: { l: margin, r: margin, t: room, b: margin + 40 },
      title: {
        text: `<b>${title.join("<br>")}</b>`,
        subtitle: { text: notes.join("<br>"), font: { size: 13, color: "@muted" } },
        font: { size: 21 },
        x: margin / PICTURE.width,
        y: 1 - (margin + 14) / (plotHeight + room),
        yanchor: "bottom",
      },
    },
  };
}
