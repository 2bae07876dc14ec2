// Taking a result elsewhere: the clipboard, the Download menu and the Share menu.

import { dismissOutside, element, messageOf, number, ref } from "./dom.js";
import { Notices } from "./notices.js";

/** @import {Controller} from "./controller.js" */

const CONFIRMATION_MS = 1500;
const SLOW_MS = 1000;

/** Host names that no other computer can open. */
export const LOCAL = /^(localhost|127\.|\[::1\])/;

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
 * @param {Controller} page
 * @param {(format: string) => Promise<{name: string, content: Blob}>} fileFor
 */
export function setUpDownloads({ root, notices, signal }, fileFor) {
  const menu = ref(root, "downloadMenu", HTMLDetailsElement);
  dismissOutside(menu, () => (menu.open = false), signal);
  for (const choice of menu.querySelectorAll("button")) {
    const format = choice.dataset.format ?? "";
    choice.onclick = () =>
      notices.attempt(async () => {
        menu.open = false;
        const slow = setTimeout(
          () => notices.show("saving", "info", "Preparing the file…"),
          SLOW_MS,
        );
        try {
          const { name, content } = await fileFor(format);
          save(
            content,
            `${name.replace(/upload:.*/, "upload").replace(/[^\w.-]+/g, "-")}.${format}`,
          );
        } finally {
          clearTimeout(slow);
          notices.hide("saving");
        }
      });
  }
}

/** @param {Controller} page */
export function setUpSharing(page) {
  const { root, signal } = page;
  const { limits } = page.config;
  const menu = ref(root, "shareMenu", HTMLDetailsElement);
  const field = ref(root, "link", HTMLInputElement);
  const notices = new Notices(ref(root, "shareNotices"));
  dismissOutside(menu, () => (menu.open = false), signal);
  menu.querySelector("summary")?.addEventListener("click", () => {
    const { href, tooLong, ...link } = page.link(limits.linkChars);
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
    if (new URL(href).searchParams.getAll("tokenizer").some((name) => name.startsWith("upload:"))) {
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
