// The downloads that the browser finishes, because it is what draws the charts.

import { pictureFinisher } from "../shared/panel.js";

/** @import {Chart, Figure} from "../shared/chart.js" */

/**
 * @param {Chart} chart
 * @param {string} format
 * @returns {((response: Response) => Promise<Blob>) | undefined}
 */
export function finisher(chart, format) {
  if (format === "html") return async (response) => report(chart, await response.json());
  return pictureFinisher(chart, format);
}

/**
 * @param {Chart} chart
 * @param {{html: string, charts: Figure[]}} parts
 */
async function report(chart, { html, charts }) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const [index, image] of page.querySelectorAll("img[data-chart]").entries()) {
    image.setAttribute("src", await chart.picture(charts[index], "svg"));
  }
  return new Blob([`<!doctype html>${page.documentElement.outerHTML}`], { type: "text/html" });
}
