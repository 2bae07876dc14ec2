// Taking a result elsewhere: the clipboard, downloads and links.

import { dismissOutside, element, messageOf, number, ref } from "./dom.js";
import { makeLink } from "./link.js";
import { Notices } from "./notices.js";
import { restoreOwn } from "./picker/own-tokenizers.js";
import { request } from "./server.js";

/** @import {Config} from "./protocol" */
/** @import {LinkParts} from "./link.js" */

/**
 * @typedef {object} Download
 * @property {object} source
 * @property {string} name
 * @property {(response: Response) => Promise<Blob>} [finish] Where the browser has work left to do.
 */

const CONFIRMATION_MS = 1500;
const SLOW_MS = 1000;

/** @type {WeakMap<HTMLElement, () => LinkParts>} */
const linkMakers = new WeakMap();

/** Host names that no other computer can open. */
export const LOCAL = /^(localhost|127\.|\[::1\])/;

/**
 * What a link to the page would hold now.
 * @param {HTMLElement} root
 * @returns {LinkParts}
 */
export const currentLink = (root) =>
  linkMakers.get(root)?.() ?? { tokenizers: [], settings: {}, texts: {} };

/**
 * @param {string} base
 * @param {object} source
 * @param {string} format
 * @param {AbortSignal} [signal]
 */
export async function exported(base, source, format, signal) {
  await restoreOwn(base, source);
  return request(`${base}/export`, JSON.stringify({ ...source, format }), signal);
}

/**
 * @param {string} text
 * @param {HTMLElement} trigger Says "Copied" for a moment.
 */
export async function copy(text, trigger) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page served over plain HTTP to another computer has no clipboard API.
    const put = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", put);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", put);
    if (!copied) throw new Error("The browser refused to copy. Select and copy it by hand.");
  }
  const label = (trigger.dataset.label ??= trigger.textContent ?? "");
  trigger.textContent = "Copied";
  setTimeout(() => (trigger.textContent = label), CONFIRMATION_MS);
}

/**
 * @param {Blob} content
 * @param {string} name
 */
function save(content, name) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {HTMLElement} root
 * @param {Config} config
 * @param {(format: string) => Download} subject
 * @param {Notices} notices
 * @param {AbortSignal} signal
 */
export function setUpDownloads(root, { base }, subject, notices, signal) {
  const menu = ref(root, "downloadMenu", HTMLDetailsElement);
  dismissOutside(menu, () => (menu.open = false), signal);
  for (const choice of menu.querySelectorAll("button")) {
    const format = choice.dataset.format ?? "";
    choice.onclick = () =>
      notices.attempt(async () => {
        menu.open = false;
        const { source, name, finish = (response) => response.blob() } = subject(format);
        const safeName = name.replace(/upload:.*/, "upload").replace(/[^\w.-]+/g, "-");
        const slow = setTimeout(
          () => notices.show("saving", "info", "Preparing the file…"),
          SLOW_MS,
        );
        try {
          save(await finish(await exported(base, source, format)), `${safeName}.${format}`);
        } finally {
          clearTimeout(slow);
          notices.hide("saving");
        }
      });
  }
}

/**
 * @param {HTMLElement} root
 * @param {Config} config
 * @param {() => LinkParts} parts
 * @param {AbortSignal} signal
 */
export function setUpSharing(root, { limits }, parts, signal) {
  linkMakers.set(root, parts);
  const menu = ref(root, "shareMenu", HTMLDetailsElement);
  const field = ref(root, "link", HTMLInputElement);
  const notices = new Notices(ref(root, "shareNotices"));
  dismissOutside(menu, () => (menu.open = false), signal);
  menu.querySelector("summary")?.addEventListener("click", () => {
    const link = parts();
    const { href, tooLong } = makeLink(link, limits.linkChars);
    field.value = href;
    notices.keepOnly();
    if (tooLong) {
      const limit = `The text is too long for a link (${number(limits.linkChars)} characters at most)`;
      const hasPage = root.querySelector("[data-format=html]");
      const instead = hasPage ? "Download the HTML to share it all." : "Send it separately.";
      notices.show("text", "warning", `${limit}, so this one leaves it out. ${instead}`);
    } else {
      const holds = link.holds ?? "your text";
      notices.show("text", "info", `The link holds ${holds}: anyone who gets it can read it.`);
    }
    if (link.warning) notices.show("own", "warning", link.warning);
    if (link.tokenizers.some((name) => name.startsWith("upload:"))) {
      const lasting = "The link works only on this server, until the upload expires";
      notices.show(
        "upload",
        "warning",
        `The tokenizer is an upload. ${lasting}, so send its file too.`,
      );
    }
    if (LOCAL.test(location.hostname)) {
      notices.show(
        "local",
        "info",
        "It opens on a computer that runs tokviz at this same address.",
      );
    }
  });
  field.onfocus = () => field.select();
  const copyLink = ref(root, "copyLink");
  copyLink.onclick = () =>
    copy(field.value, copyLink).catch((error) => notices.show("copy", "error", messageOf(error)));
}
