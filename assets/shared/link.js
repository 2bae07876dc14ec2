// Links. Their parameters are a public format: each page's own page in docs/ lists them.

/**
 * @typedef {object} LinkParts
 * @property {string[]} tokenizers
 * @property {Record<string, string | string[] | boolean | null>} settings Left out if null or false.
 * @property {Record<string, string>} texts
 * @property {string} [holds] What of the user's is in it, if that is not a text.
 * @property {string} [warning]
 */

const SHARED = ["tokenizer", "text", "view", "add_special", "parse_special"];

/**
 * What the address asks for, if anything. It is then cleared, so that a reload keeps later edits.
 * What a link leaves out is the default, so that everyone who follows it sees the same count.
 * @param {string[]} ownNames
 */
export function take(ownNames) {
  const url = new URL(location.href);
  const query = new URLSearchParams(url.search);
  const names = [...SHARED, ...ownNames];
  if (!names.some((name) => query.has(name))) return null;
  for (const name of names) url.searchParams.delete(name);
  history.replaceState(history.state, "", url);
  const isOn = (/** @type {string} */ name) => /^(1|true)$/i.test(query.get(name) ?? "");
  const text = query.get("text");
  const common = { addSpecial: isOn("add_special"), parseSpecial: isOn("parse_special") };
  const tokenizers = query.getAll("tokenizer").map((name) => name.trim().slice(0, 300));
  return {
    query,
    isOn,
    tokenizers: tokenizers.filter(Boolean),
    state: { ...common, ...(text !== null && { text }) },
  };
}

/**
 * A link to this page, without its texts where they would make it longer than `limit`.
 * @param {LinkParts} parts
 * @param {number} limit
 */
export function makeLink({ tokenizers, settings, texts }, limit) {
  const url = new URL(location.pathname, location.href);
  const query = url.searchParams;
  for (const name of tokenizers) query.append("tokenizer", name);
  for (const [name, value] of Object.entries(settings)) {
    if (Array.isArray(value)) for (const each of value) query.append(name, each);
    else if (value !== null && value !== false) query.set(name, value === true ? "1" : value);
  }
  const bare = url.href;
  for (const [name, text] of Object.entries(texts)) query.set(name, text.slice(0, limit));
  const tooLong = url.href.length > limit;
  return { href: tooLong ? bare : url.href, tooLong };
}
