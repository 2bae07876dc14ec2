// What every page begins with.

import { isWidget, ref } from "./dom.js";
import { Notices } from "./notices.js";
import { listOwn } from "./picker/own-tokenizers.js";
import { setUpPresenter } from "./presenter.js";
import { overLimit } from "./server.js";
import { openStore } from "./store.js";
import { exceedsBytes } from "./text-size.js";

/** @import {Config, Failure} from "./protocol" */
/** @import {Store} from "./store.js" */

/**
 * @template {Config} [C=Config]
 * @typedef {{root: HTMLElement, config: C, store: Store, notices: Notices, signal: AbortSignal}} Page
 */

/**
 * @template {Config} C
 * @param {HTMLElement} root
 * @param {C} config
 * @param {AbortSignal} signal
 * @returns {Promise<Page<C>>}
 */
async function openPage(root, config, signal) {
  const notices = new Notices(ref(root, "inputNotices"));
  const unsaved = "The browser will not store this text, so a reload loses it.";
  const store = await openStore(config.opening, config.defaultTokenizer, signal, () =>
    notices.show("storage", "warning", unsaved),
  );
  await listOwn(store);
  return { root, config, store, notices, signal };
}

/**
 * The `mount` that loader.js calls.
 * @template {Config} C
 * @param {(page: Page<C>) => unknown} start
 * @returns {(root: HTMLElement, config: C, signal: AbortSignal) => Promise<void>}
 */
export const mounting = (start) => async (root, config, signal) => {
  const page = await openPage(root, config, signal);
  if (signal.aborted) return;
  // First, since it takes its own parameter from the address.
  if (!isWidget()) setUpPresenter(page);
  start(page);
};

/**
 * @param {string} text
 * @param {number} limit
 * @returns {Failure | null}
 */
export function sizeFailure(text, limit, subject = "The text") {
  return exceedsBytes(text, limit)
    ? { error: `${overLimit(subject, limit)} Use a smaller one.` }
    : null;
}
