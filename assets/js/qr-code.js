// For the host of a room: the page as it is now, as a code that phones can scan.

import { button, element, messageOf } from "./dom.js";
import { currentLink, LOCAL } from "./hand-over.js";
import { makeLink } from "./link.js";
import { request } from "./server.js";

/** @import {Page} from "./page.js" */

// Denser than this, a code on a wall cannot be read from the back.
const SCANNABLE_CHARS = 600;
const TYPABLE_CHARS = 70;

/**
 * @param {Page} page
 * @param {(opener: HTMLElement) => void} place Called only for a host.
 */
export async function offerQrCode({ root, config, signal }, place) {
  const joinAddress = () =>
    request(`${config.base}/room`, undefined, signal).then(
      async (response) => /** @type {string | null} */ ((await response.json()).join),
      () => null,
    );
  if (!(await joinAddress())) return;
  const dialog = element("dialog", { class: "tv-qr", "aria-label": "Join this page" });
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  root.append(dialog);

  const open = async () => {
    const close = button("Close", () => dialog.close(), "tv-button");
    const offered = await joinAddress();
    if (!offered) {
      const lost = "The server has stopped or restarted. Open the host link that it prints now.";
      dialog.replaceChildren(element("p", { role: "alert" }, lost), close);
      return dialog.showModal();
    }
    const parts = currentLink(root);
    const own = new URL(makeLink(parts, SCANNABLE_CHARS).href);
    const appRoot = new URL(".", new URL(config.base, location.href));
    const join = LOCAL.test(location.hostname) ? offered : appRoot.href;
    const link = join + own.pathname.slice(appRoot.pathname.length) + own.search;
    const remarks = [
      makeLink(parts, SCANNABLE_CHARS).tooLong &&
        "The text is too long for a code, and is left out.",
      LOCAL.test(new URL(join).hostname) &&
        "Only this computer reaches it: start tokviz with --host 0.0.0.0.",
      /upload(:|%3A)/.test(link) && "It lets everyone use your upload.",
    ].flatMap((line) =>
      line ? [element("p", { class: "tv-notice", "data-tone": "warning" }, line)] : [],
    );
    const code = await request(`${config.base}/qr`, link).then(
      async (response) =>
        element("img", { src: (await response.json()).image, alt: `QR code for ${link}` }),
      (error) => element("p", { role: "alert" }, messageOf(error)),
    );
    const typed = link.length <= TYPABLE_CHARS ? link : join.replace(/\/$/, "");
    dialog.replaceChildren(code, element("strong", {}, typed), ...remarks, close);
    dialog.showModal();
  };
  place(button("QR code", open, "tv-quiet"));
}
