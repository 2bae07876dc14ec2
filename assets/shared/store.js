// What follows the user from page to page and across a reload. It stays in this browser tab.

import { inDatabase } from "./database.js";
import { isWidget } from "./dom.js";

/** @import {TokenizerInfo} from "./protocol" */

/**
 * @typedef {Known & Record<string, any>} State The rest are the options that are `stored_as` a name.
 */
/**
 * @typedef {object} Known
 * @property {Record<string, Record<string, any>>} pages Each page's other options.
 * @property {Record<string, string[]>} earlierTexts What examples, files and links have replaced.
 * @property {TokenizerInfo[]} extras The user's own tokenizers, and Hub ones, which stay in the picker.
 */

const KEY = "tokviz.state.v1";
const OVERFLOW_KEY = "tokviz.overflow";
const SAVE_DELAY_MS = 400;
const OVERFLOW_KEPT_MS = 24 * 3600 * 1000;

/**
 * sessionStorage holds about 5 MB. A larger state goes to IndexedDB, under a key that only this
 * tab knows.
 * @template T
 * @param {(states: IDBObjectStore) => IDBRequest<T>} action
 * @returns {Promise<T>}
 */
const inOverflow = (action) =>
  inDatabase("tokviz", "states", (states) => {
    const request = action(states);
    // Keys are times, so what closed tabs left behind is one range.
    states.delete(IDBKeyRange.upperBound(Date.now() - OVERFLOW_KEPT_MS));
    return request;
  });

/** @returns {Promise<Partial<State>>} */
async function read() {
  try {
    const overflow = Number(sessionStorage.getItem(OVERFLOW_KEY));
    const large = overflow ? await inOverflow((states) => states.get(overflow)) : null;
    return large ?? JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  } catch {
    return {}; // Storage is switched off.
  }
}

/** @param {State} state */
async function write(state) {
  const old = Number(sessionStorage.getItem(OVERFLOW_KEY));
  try {
    sessionStorage.setItem(KEY, JSON.stringify(state));
    sessionStorage.removeItem(OVERFLOW_KEY);
  } catch {
    const key = Date.now() + Math.random();
    await inOverflow((states) => states.put(state, key));
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(OVERFLOW_KEY, String(key));
  }
  if (old) await inOverflow((states) => states.delete(old));
}

/**
 * @param {object} opening What the pages share, as it is before anything is stored.
 * @param {AbortSignal} signal
 * @param {() => void} onUnsaved Called when the browser refuses to store the state.
 */
export async function openStore(opening, signal, onUnsaved) {
  /** @type {State} */
  const state = {
    ...opening,
    extras: [],
    pages: {},
    earlierTexts: {},
    ...(isWidget() ? {} : await read()),
  };
  let timer = 0;
  const flush = async () => {
    if (!timer || isWidget()) return;
    clearTimeout(timer);
    timer = 0;
    await write(state).catch(onUnsaved);
  };
  addEventListener("pagehide", flush, { signal });
  document.addEventListener("visibilitychange", flush, { signal });
  signal.addEventListener("abort", flush);
  return {
    /** @type {Readonly<State>} */
    state,
    save: flush,
    /** @param {Partial<State>} changes */
    update(changes) {
      Object.assign(state, changes);
      clearTimeout(timer);
      timer = setTimeout(flush, SAVE_DELAY_MS);
    },
  };
}

/** @typedef {Awaited<ReturnType<typeof openStore>>} Store */
