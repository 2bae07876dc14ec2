// Tokenizers that the user has uploaded, trained or extended. The browser keeps their files until
// the user removes them, and sends one again when the server has let it go.

import { inDatabase } from "../database.js";
import { randomSecret } from "../dom.js";
import { request, upload } from "../server.js";

/** @import {Config, TokenizerInfo} from "../protocol" */
/** @import {Store} from "../store.js" */

/**
 * The same name, content and secret always get the same key from the server.
 * @typedef {{info: TokenizerInfo, file: File, secret: string, added: number}} Own
 */

export const LONGEST_NAME = 80;
const CHECK_EVERY_MS = 60_000;

/** @type {Own[]} */
let owned = [];
/** When the server was last known to hold each. @type {Map<string, number>} */
const checked = new Map();

/** @type {<T>(action: (records: IDBObjectStore) => IDBRequest<T>) => Promise<T>} */
const inFiles = (action) => inDatabase("tokviz-tokenizers", "files", action);

/** @param {string} key */
export const isOwn = (key) => owned.some(({ info }) => info.key === key);

/** Lists them in the pickers, newest first. Another tab may have changed them. @param {Store} store */
export async function listOwn(store) {
  // With storage switched off, they last as long as the page.
  owned = await inFiles((files) => files.getAll()).catch(() => owned);
  owned.sort((a, b) => b.added - a.added);
  const others = store.state.extras.filter((info) => !info.isOwn);
  store.update({ extras: [...owned.map(({ info }) => info), ...others] });
}

/** As the server spells a name. @param {string} name */
export const tidied = (name) => name.toWellFormed().replace(/\s+/g, " ").trim();

/** In lower case. @param {TokenizerInfo[]} tokenizers */
export const namesOf = (tokenizers) =>
  new Set(tokenizers.flatMap(({ key, title }) => [key.toLowerCase(), title.toLowerCase()]));

/**
 * @param {Config} config
 * @param {Omit<Own, "info">} own
 * @param {string} name
 * @returns {Promise<TokenizerInfo>}
 */
async function send({ base, limits }, { file, secret }, name) {
  const info = await upload(`${base}/tokenizer`, file, limits.tokenizerBytes, { name, secret });
  checked.set(info.key, performance.now());
  return { ...info, isOwn: true };
}

/** @param {Own} own */
async function save(own) {
  owned = [...owned.filter(({ secret }) => secret !== own.secret), own];
  await inFiles((files) => files.put(own, own.secret));
}

/** @type {(a: File, b: File) => Promise<boolean>} */
const isSameFile = async (a, b) =>
  a.name === b.name &&
  a.size === b.size &&
  indexedDB.cmp(await a.arrayBuffer(), await b.arrayBuffer()) === 0;

/**
 * Adds a file under a name that no other tokenizer has. One that is there already is not added.
 * @param {Config} config
 * @param {Store} store
 * @param {File} file
 */
export async function addOwn(config, store, file) {
  await listOwn(store);
  for (const own of owned) if (await isSameFile(own.file, file)) return own.info;
  const taken = namesOf([...config.catalogue, ...store.state.extras]);
  const stem = tidied(file.name.slice(0, LONGEST_NAME - 6));
  let name = stem;
  for (let copy = 2; taken.has(name.toLowerCase()); copy += 1) name = `${stem} (${copy})`;
  const own = {
    file,
    secret: randomSecret(),
    added: Date.now(),
  };
  const info = await send(config, own, name);
  // A copy, since the file on the user's disk may change or go.
  const copy = new File([await file.arrayBuffer()], file.name);
  await save({ ...own, file: copy, info }).then(
    () => listOwn(store),
    // With no room in the browser, it stays in this tab, for as long as the server holds it.
    () => store.update({ extras: [{ ...info, isOwn: false }, ...store.state.extras] }),
  );
  return info;
}

/**
 * @param {Config} config
 * @param {string} key
 * @param {string} name
 * @returns {Promise<string>} Its new key.
 */
export async function renameOwn(config, key, name) {
  const own = owned.find(({ info }) => info.key === key);
  if (!own) return key;
  const info = await send(config, own, name);
  await save({ ...own, info });
  return info.key;
}

/** @param {string} key */
export async function removeOwn(key) {
  const own = owned.find(({ info }) => info.key === key);
  owned = owned.filter((each) => each !== own);
  if (own) await inFiles((files) => files.delete(own.secret));
}

/** A server that has restarted holds none of them. */
export const doubtServer = () => checked.clear();

/**
 * Makes sure that the server holds those that a request names. Null if there is nothing to wait for.
 * @param {string} base
 * @param {object} source The options of the request.
 */
export function restoreOwn(base, source) {
  if (!owned.length) return null;
  const named = Object.values(source).flat();
  const isDue = (/** @type {string} */ key) =>
    performance.now() - (checked.get(key) ?? -Infinity) > CHECK_EVERY_MS;
  const due = owned.filter(({ info: { key } }) => named.includes(key) && isDue(key));
  const restore = async (/** @type {Own} */ { info: { key, title }, file, secret }) => {
    const { isHeld } = await (await request(`${base}/held`, key)).json();
    if (!isHeld) await upload(`${base}/tokenizer`, file, Infinity, { name: title, secret });
  };
  // After a failure the request goes ahead, and its answer says what is wrong.
  const settle = (/** @type {Own} */ own) =>
    restore(own)
      .catch(() => {})
      .then(() => checked.set(own.info.key, performance.now()));
  return due.length ? Promise.all(due.map(settle)) : null;
}
