// Controls marked `data-field`, each of which holds one of a page's choices as it was typed.

/** @typedef {ReturnType<typeof import("./link.js").take>} Link */

/**
 * Returns the function that shows the choices, and what `data-views` allows for their view.
 * @param {HTMLElement} root
 * @param {(changes: Record<string, string | boolean>) => void} onChange
 */
export function bindFields(root, onChange) {
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (
    root.querySelectorAll("[data-field]")
  );
  for (const field of fields) {
    const read = () => (field.type === "checkbox" ? field.checked : field.value.toWellFormed());
    field.oninput = () => onChange({ [field.dataset.field ?? ""]: read() });
  }
  return (/** @type {Record<string, unknown>} */ choices) => {
    for (const field of fields) {
      const value = choices[field.dataset.field ?? ""];
      if (typeof value === "boolean") field.checked = value;
      else if (field.value !== value) field.value = String(value);
    }
    const parts = /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-views]"));
    for (const part of parts) {
      part.hidden = !part.dataset.views?.split(" ").includes(String(choices.view));
    }
  };
}

/**
 * The choices that a link holds. One that it lacks, or that is not allowed, is the opening one.
 * @param {NonNullable<Link>} link
 * @param {Record<string, string>} parameters Each link parameter, by the field that it holds.
 * @param {Record<string, unknown>} opening
 * @param {Record<string, unknown[]>} allowed
 */
export function fieldsFromLink(link, parameters, opening, allowed) {
  const fields = Object.entries(parameters).map(([field, name]) => {
    const plain = opening[field];
    if (!link.query.has(name)) return [field, plain];
    const value =
      typeof plain === "boolean" ? link.isOn(name) : link.query.get(name)?.slice(0, 300);
    return [field, allowed[field]?.includes(value) === false ? plain : value];
  });
  return Object.fromEntries(fields);
}

/**
 * @param {Record<string, string>} parameters
 * @param {Record<string, any>} opening
 * @param {Record<string, any>} choices
 * @returns {Record<string, string | boolean | null>}
 */
export function fieldsForLink(parameters, opening, choices) {
  const settings = Object.entries(parameters).map(([field, name]) => {
    const value = choices[field];
    // Left out, a field that was switched off or emptied would come back as it opens.
    return [name, value || (opening[field] ? (value === false ? "0" : "") : null)];
  });
  return Object.fromEntries(settings);
}
