// Taking a result elsewhere: the clipboard, downloads and links.

import { dismissOutside, element, messageOf, number, ref } from "./dom.js";
import { makeLink } from "./link.js";
import { Notices } from "./notices.js";
import { request } from "./server.js";

/** @import {Config, Source} from "./protocol" */
/** @import {Store} from "./store.js" */

const CONFIRMATION_MS = 1500;

/**
 * @param {string} base
 * @param {Source} source
 * @param {string} format
 */
export const exported = (base, source, format, reveal = false) =>
  request(`${base}/export`, JSON.stringify({ ...source, format, reveal }));

/**
 * @param {string} text
 * @param {HTMLElement} trigger Says "Copied" for a moment.
 */
async function copy(text, trigger) {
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
 * @param {Store} store
 * @param {() => Source} source
 * @param {Notices} notices
 * @param {AbortSignal} signal
 */
export function setUpExports(root, { base }, { state }, source, notices, signal) {
  /** @param {() => Promise<void>} work */
  const attempt = (work) => () => {
    notices.hide("problem");
    work().catch((error) => notices.show("problem", "error", messageOf(error)));
  };
  const copyIds = ref(root, "copyIds");
  copyIds.onclick = attempt(async () => {
    await copy(await (await exported(base, source(), "ids")).text(), copyIds);
  });
  const menu = ref(root, "downloadMenu", HTMLDetailsElement);
  dismissOutside(menu, () => (menu.open = false), signal);
  for (const choice of menu.querySelectorAll("button")) {
    const format = choice.dataset.format ?? "";
    choice.onclick = attempt(async () => {
      menu.open = false;
      const name = state.tokenizer.replace(/^upload:.*/, "upload").replace(/[^\w.-]+/g, "-");
      const response = await exported(base, source(), format, state.whitespace);
      save(await response.blob(), `tokens-${name}.${format}`);
    });
  }
}

/**
 * @param {HTMLElement} root
 * @param {Config} config
 * @param {Store} store
 * @param {AbortSignal} signal
 */
export function setUpSharing(root, { limits }, { state }, signal) {
  const menu = ref(root, "shareMenu", HTMLDetailsElement);
  const field = ref(root, "link", HTMLInputElement);
  const notices = new Notices(ref(root, "shareNotices"));
  dismissOutside(menu, () => (menu.open = false), signal);
  menu.querySelector("summary")?.addEventListener("click", () => {
    const { href, tooLong } = makeLink(state, limits.linkChars);
    field.value = href;
    notices.keepOnly();
    if (tooLong) {
      const limit = `The text is too long for a link (${number(limits.linkChars)} characters at most)`;
      notices.show(
        "text",
        "warning",
        `${limit}, so this one leaves it out. Download the HTML to share it all.`,
      );
    } else
      notices.show("text", "info", "The link holds your text: anyone who gets it can read it.");
    if (state.tokenizer.startsWith("upload:")) {
      const lasting = "The link works only on this server, until the upload expires";
      notices.show(
        "upload",
        "warning",
        `The tokenizer is an upload. ${lasting}, so send its file too.`,
      );
    }
    if (/^(localhost|127\.|\[::1\])/.test(location.hostname)) {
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
