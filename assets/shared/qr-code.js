// For the host of a room: the page as it is now, as a code that phones can scan.

import { button, element, messageOf } from "./dom.js";
import { request } from "./server.js";
import { LOCAL } from "./sharing.js";

/** @import {Controller} from "./controller.js" */
/** @typedef {{url: string, adapter: string}} Address */

// Denser than this, a code on a wall cannot be read from the back.
const SCANNABLE_CHARS = 600;
const TYPABLE_CHARS = 70;
const CHOSEN_KEY = "tokviz.joinAddress";

/**
 * The code for the page at the address `join`, that address in large type, and any warnings.
 * @param {Controller} page
 * @param {string} join
 * @param {URL} appRoot
 */
async function invitation(page, join, appRoot) {
  const { href, tooLong } = page.link(SCANNABLE_CHARS);
  const own = new URL(href);
  const link = join + own.pathname.slice(appRoot.pathname.length) + own.search;
  const remarks = [
    tooLong && "The text is too long for a code, and is left out.",
    LOCAL.test(new URL(join).hostname) &&
      "Only this computer reaches it: start tokviz with --host 0.0.0.0.",
    /upload(:|%3A)/.test(link) && "It lets everyone use your upload.",
  ].flatMap((line) =>
    line ? [element("p", { class: "tv-notice", "data-tone": "warning" }, line)] : [],
  );
  const code = await request(`${page.config.base}/qr`, link).then(
    async (response) =>
      element("img", { src: (await response.json()).image, alt: `QR code for ${link}` }),
    (error) => element("p", { role: "alert" }, messageOf(error)),
  );
  const typed = link.length <= TYPABLE_CHARS ? link : join.replace(/\/$/, "");
  return [code, element("strong", {}, typed), ...remarks];
}

/**
 * It opens on the address that was last chosen in this tab, or else on the first.
 * @param {Address[]} addresses
 */
function addressChooser(addresses) {
  const options = addresses.map(({ url, adapter }) =>
    element("option", { value: url }, `${adapter} (${new URL(url).hostname})`),
  );
  const chooser = element("select", { class: "tv-button" }, ...options);
  try {
    const storage = sessionStorage;
    const chosen = addresses.findIndex(({ url }) => url === storage.getItem(CHOSEN_KEY));
    chooser.selectedIndex = Math.max(0, chosen);
    chooser.addEventListener("change", () => storage.setItem(CHOSEN_KEY, chooser.value));
  } catch {
    // Storage is switched off, so a choice lasts until the dialog closes.
  }
  return chooser;
}

/**
 * @param {Controller} page
 * @param {(opener: HTMLElement) => void} place Called only for a host.
 */
export async function offerQrCode(page, place) {
  const { root, config, signal } = page;
  const joinAddresses = async () => {
    const response = await request(`${config.base}/room`, undefined, signal);
    return /** @type {Address[] | null} */ ((await response.json()).join);
  };
  if (!(await joinAddresses().catch(() => null))) return;
  const dialog = element("dialog", { class: "tv-qr", "aria-label": "Join this page" });
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog) dialog.close();
  });
  root.append(dialog);

  const content = async (/** @type {HTMLElement} */ close) => {
    const offered = await joinAddresses();
    if (!offered)
      throw new Error("This tab is not the host's. Open the host link that tokviz prints.");
    const appRoot = new URL(".", new URL(config.base, location.href));
    const addresses = LOCAL.test(location.hostname)
      ? offered
      : [{ url: appRoot.href, adapter: "" }];
    const chooser = addressChooser(addresses);
    const shown = element("div", { class: "tv-invitation" });
    const draw = async () => {
      const join = chooser.value;
      const parts = await invitation(page, join, appRoot);
      if (join === chooser.value) shown.replaceChildren(...parts);
    };
    chooser.addEventListener("change", draw);
    await draw();
    const choice = addresses.length > 1 ? [element("label", {}, "Network", chooser)] : [];
    return [shown, element("footer", {}, ...choice, close)];
  };
  const open = async () => {
    const close = button("Close", () => dialog.close(), "tv-button");
    const parts = await content(close).catch((error) => [
      element("p", { role: "alert" }, messageOf(error)),
      close,
    ]);
    dialog.replaceChildren(...parts);
    dialog.showModal();
    // On the chooser, a clicker's next key would change the address.
    close.focus();
  };
  place(button("QR code", open, "tv-quiet"));
}
