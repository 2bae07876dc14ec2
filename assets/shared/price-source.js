// Where the prices come from and how old they are, with the button that fetches newer ones.

import { messageOf, ref, setText } from "./dom.js";
import { request } from "./server.js";

/**
 * @param {import("./controller.js").Controller} page
 * @returns {(source: string) => void} Shows the source that a reply names.
 */
export function setUpPriceSource(page) {
  const { root, config, notices } = page;
  const update = ref(root, "updatePrices", HTMLButtonElement);
  update.onclick = async () => {
    notices.show("prices", "info", "Fetching the prices…");
    try {
      const { source } = await (await request(`${config.base}/prices`, "")).json();
      notices.show("prices", "info", `The prices are now from ${source}.`);
      page.ask();
    } catch (error) {
      notices.show("prices", "error", messageOf(error));
    }
  };
  return (source) => setText(ref(root, "priceSource"), source && `Prices are from ${source}.`);
}
