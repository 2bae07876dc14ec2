// The HTML that both kinds of training are drawn with. Labels come escaped from the server.

import { escapeHtml, number, plural } from "../shared/dom.js";

/** @import {Piece} from "./encoders.js" */
/** @import {Script} from "./script" */

const COLOURS = 6;
const MAX_POINTS = 200;
// A longer symbol may wrap.
const LONG = 10;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

/**
 * The opening symbols are grey, and what has been learned is coloured.
 * @param {Script} script
 * @param {number} symbol
 */
export function chip({ names, labels, alphabet, setup }, symbol, look = "") {
  const colour = symbol < alphabet ? "tv-plain" : `tv-c${(symbol - alphabet) % COLOURS}`;
  return `<bdi class="tv-chip ${colour} ${names[symbol].length > LONG && !setup.joiner ? "tv-long" : ""} ${look}">${labels[symbol]}</bdi>`;
}

/** @param {number} value */
export const decimal = (value, places = 2) =>
  value
    .toLocaleString("en-US", { minimumFractionDigits: places, maximumFractionDigits: places })
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");

/** Each chip keeps its own direction to itself, so a row of them must be told. @param {string} html */
export const direction = (html) => (RIGHT_TO_LEFT.test(html) ? ' dir="rtl"' : "");

/** A loss can be tiny, and must not look like none. @param {number} value */
export const precise = (value) =>
  value >= 0.1
    ? decimal(value)
    : value < 1e-6
      ? "≈0"
      : value.toLocaleString("en-US", { maximumSignificantDigits: 2 });

/** @type {(html: string, count: number) => string} */
export const wordCard = (html, count) =>
  `<li><span${direction(html)}>${html}</span>${count > 1 ? `<small>×${number(count)}</small>` : ""}</li>`;

/** @type {(count: number, what?: string) => string} */
export const more = (count, what = "more") =>
  count > 0 ? `<small>${number(count)} ${what}</small>` : "";

/** @param {{label: string, value: number, figure: string, look?: string}[]} rows */
export function bars(rows) {
  const longest = Math.max(...rows.map(({ value }) => value)) || 1;
  const items = rows.map(
    ({ label, value, figure, look = "" }) =>
      `<li class="${look}"><span>${label}</span><i style="--share:${value / longest}"></i><span>${figure}</span></li>`,
  );
  return `<ol class="tv-bars">${items.join("")}</ol>`;
}

/** @param {Script} script */
export const unknownChip = ({ unknown }) =>
  `<bdi class="tv-chip tv-t tv-unknown">${escapeHtml(unknown)}</bdi>`;

/**
 * The “try a word” box's result.
 * @param {Script} script
 * @param {Piece[][]} words
 */
export function trialHtml(script, words) {
  const unknown = unknownChip(script);
  const pieces = words.flat();
  if (!pieces.length) return "<p>Type a word that the corpus does not have.</p>";
  const drawn = words.map((word) =>
    word.map(({ symbol }) => (symbol === undefined ? unknown : chip(script, symbol))).join(""),
  );
  const missing = [
    ...new Set(pieces.filter(({ symbol }) => symbol === undefined).map(({ text }) => text)),
  ];
  const quoted = missing
    .slice(0, 4)
    .map((text) => `“<bdi>${escapeHtml(text)}</bdi>”`)
    .join(", ");
  const subject = script.setup.prefix
    ? "the whole word becomes"
    : missing.length > 1
      ? "each becomes"
      : "it becomes";
  const why = missing.length
    ? ` The vocabulary lacks ${quoted}${missing.length > 4 ? " and more" : ""}, so ${subject} ${escapeHtml(script.unknown)}.`
    : script.setup.unit === "bytes"
      ? " It has all 256 bytes, so nothing is unknown."
      : "";
  return `<ul class="tv-words">${drawn.map((html) => wordCard(html, 1)).join("")}</ul><p><b>${plural(pieces.length, "token")}.</b>${why}</p>`;
}

/**
 * A line that is drawn as far as the current step.
 * @param {[x: number, y: number][]} points
 * @param {(value: number) => string} formatY
 * @param {string} nameOfX
 * @returns {(reached: number) => string} The chart's HTML, up to a point.
 */
export function curve(points, formatY, nameOfX, fromZero = false) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const [bottom, top] = [fromZero ? 0 : Math.min(...ys), Math.max(...ys)];
  const places = points.map(([x, y]) => [
    ((100 * (x - left)) / (right - left || 1)).toFixed(2),
    ((100 * (top - y)) / (top - bottom || 1)).toFixed(2),
  ]);
  const axes =
    `<div class="tv-y"><span>${formatY(top)}</span><span>${formatY(bottom)}</span></div>` +
    `<div class="tv-x"><span>${left.toLocaleString("en-US")}</span><span>${nameOfX}</span>` +
    `<span>${right.toLocaleString("en-US")}</span></div>`;
  const spacing = Math.ceil(points.length / MAX_POINTS);
  return (reached) => {
    const [x, y] = places[reached];
    const line = [...places.slice(0, reached).filter((_, at) => at % spacing === 0), [x, y]].join(
      " ",
    );
    return (
      `${axes}<div class="tv-plot"><svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">` +
      `<polygon points="0,100 ${line} ${x},100"/><polyline points="${line}"/></svg>` +
      `<i style="left:${x}%;top:${y}%"></i></div>`
    );
  };
}
