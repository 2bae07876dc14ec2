// A page's options, as its Python class describes them: their defaults, and their form in a link.

/** @import {Field, Options} from "./protocol" */

/** Any of these marks an address as a link, even on a page that has no use for it. */
const LINK_MARKS = ["tokenizer", "text", "view", "add_special", "parse_special", "partial"];

/**
 * @template T
 * @param {Record<string, Field>} fields
 * @param {(field: Field, name: string) => T | undefined} valueOf Undefined leaves the field out.
 * @returns {Record<string, T>}
 */
export function mapFields(fields, valueOf) {
  const entries = Object.entries(fields).map(([name, field]) => [name, valueOf(field, name)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * Whether the server would take a stored value, which an earlier release may have left.
 * @param {Field} field
 * @param {unknown} value
 */
export function isValid(field, value) {
  if (value === null || value === undefined) return value === field.default;
  const type = Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
  return type === field.type && field.enum?.includes(/** @type {string} */ (value)) !== false;
}

/**
 * Undefined for what the field cannot hold. `PageOptions.from_link` follows the same rules.
 * @param {Field} field
 * @param {string} text
 */
function fromText(field, text) {
  if (field.type === "boolean") return /^(1|true)$/i.test(text);
  if (field.type === "integer")
    return /^\d{1,9}$/.test(text) && Number(text) >= (field.minimum ?? 0)
      ? Number(text)
      : undefined;
  if (text.length < (field.minLength ?? 0)) return undefined;
  if (field.enum) return field.enum.includes(text) ? text : undefined;
  if (field.format === "tokenizer") return text.trim().slice(0, field.maxLength) || undefined;
  return text.slice(0, field.maxLength).toWellFormed();
}

/**
 * The query of the address, if it is a link. It is then cleared, so that a reload keeps later edits.
 * @param {Record<string, Field>} fields
 */
export function takeQuery(fields) {
  const url = new URL(location.href);
  const query = new URLSearchParams(url.search);
  const names = [...LINK_MARKS, ...Object.keys(fields).filter((name) => fields[name].inLink)];
  if (!names.some((name) => query.has(name))) return null;
  for (const name of names) url.searchParams.delete(name);
  history.replaceState(history.state, "", url);
  return query;
}

/**
 * What a link leaves out is the default, so that everyone who follows it sees the same count.
 * Only a text is left as it is.
 * @param {Record<string, Field>} fields
 * @param {URLSearchParams} query
 * @returns {Options}
 */
export const optionsFromLink = (fields, query) =>
  mapFields(fields, (field, name) => {
    if (!field.inLink || (field.format === "text" && !query.has(name))) return undefined;
    const values = query.getAll(name).map((text) => fromText(field.items ?? field, text));
    if (!field.items) return values[0] ?? field.default;
    const valid = values.filter((value) => value !== undefined).slice(0, field.maxItems);
    return valid.length ? valid : field.default;
  });

/**
 * A link to this page, without its texts where they would make it longer than `limit`.
 * @param {Record<string, Field>} fields
 * @param {Options} options One that is undefined or null is left out.
 * @param {number} limit
 */
export function makeLink(fields, options, limit) {
  const [url, texts] = [new URL(location.pathname, location.href), new URLSearchParams()];
  for (const [name, field] of Object.entries(fields)) {
    const value = options[name] ?? null;
    if (!field.inLink || value === null) continue;
    if (field.format === "text") texts.set(name, value.slice(0, limit));
    // Left out, a field that was switched off or emptied would come back as it opens.
    else if (value || value !== field.default)
      for (const each of [value].flat())
        url.searchParams.append(name, typeof each === "boolean" ? Number(each) : each);
  }
  const bare = new URL(url);
  bare.searchParams.set("partial", "1"); // Its reader is then told that the text is another.
  for (const [name, text] of texts) url.searchParams.set(name, text);
  const tooLong = url.href.length > limit;
  return { href: tooLong ? bare.href : url.href, tooLong };
}
