// Links. Their parameters are a public format: docs/explore.md lists them.

/** @import {State} from "./store.js" */

const VIEWS = /** @type {const} */ (["text", "pieces", "ids", "bytes", "table"]);
const SWITCHES = /** @type {const} */ ([
  ["add_special", "addSpecial"],
  ["parse_special", "parseSpecial"],
  ["whitespace", "whitespace"],
]);
const PARAMETERS = ["tokenizer", "text", "ids", "view", ...SWITCHES.map(([name]) => name)];

/**
 * What the address asks for. It is then cleared, so that a reload keeps later edits.
 * @param {string} defaultTokenizer
 * @returns {Partial<State>}
 */
export function takeLink(defaultTokenizer) {
  const url = new URL(location.href);
  const query = url.searchParams;
  if (!PARAMETERS.some((name) => query.has(name))) return {};
  const [text, ids] = [query.get("text"), query.get("ids")];
  // What a link leaves out is the default, so that everyone who follows it sees the same count.
  /** @type {Partial<State>} */
  const wanted = {
    tokenizer: query.get("tokenizer")?.trim().slice(0, 300) || defaultTokenizer,
    view: VIEWS.find((view) => view === query.get("view")) ?? "text",
    mode: ids === null ? "text" : "ids",
    ...(text !== null && { text }),
    ...(ids !== null && { ids }),
  };
  for (const [name, key] of SWITCHES) wanted[key] = /^(1|true)$/i.test(query.get(name) ?? "");
  for (const name of PARAMETERS) query.delete(name);
  history.replaceState(history.state, "", url);
  return wanted;
}

/**
 * The link to a state, without its text where that would make it longer than `limit`.
 * @param {State} state
 * @param {number} limit
 */
export function makeLink(state, limit) {
  const url = new URL(location.pathname, location.href);
  const query = url.searchParams;
  query.set("tokenizer", state.tokenizer);
  if (state.view !== "text") query.set("view", state.view);
  for (const [name, key] of SWITCHES) if (state[key]) query.set(name, "1");
  const bare = url.href;
  query.set(state.mode, state[state.mode].slice(0, limit));
  const tooLong = url.href.length > limit;
  return { href: tooLong ? bare : url.href, tooLong };
}
