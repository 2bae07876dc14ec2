// The dialog in which the user renames and removes the tokenizers under "Yours".

import { button, element, messageOf, number } from "../dom.js";
import {
  isOwn,
  listOwn,
  LONGEST_NAME,
  namesOf,
  removeOwn,
  renameOwn,
  tidied,
} from "./own-tokenizers.js";

/** @import {Config, TokenizerInfo} from "../protocol" */
/** @import {Store} from "../store.js" */

/**
 * Every page's choices, with one tokenizer in place of another. One that is removed leaves a list.
 * @param {any} value
 * @param {string} key
 * @param {string} substitute
 * @param {boolean} isRemoved
 * @returns {any}
 */
function substituted(value, key, substitute, isRemoved) {
  const within = (/** @type {unknown} */ part) => substituted(part, key, substitute, isRemoved);
  if (typeof value === "string") return value.replaceAll(key, substitute);
  if (Array.isArray(value)) {
    const others = value.filter((each) => each !== key);
    return (isRemoved && others.length ? others : value).map(within);
  }
  if (!value || typeof value !== "object") return value;
  const entries = Object.entries(value).filter(([name]) => !(isRemoved && name.includes(key)));
  return Object.fromEntries(entries.map((entry) => entry.map(within)));
}

/** @param {TokenizerInfo} info */
function rowFor(info) {
  const name = element("input", {
    "aria-label": `Name of ${info.title}`,
    maxlength: String(LONGEST_NAME),
    spellcheck: "false",
  });
  Object.assign(name, { value: info.title, readOnly: !isOwn(info.key) });
  const toggle = () => {
    name.disabled = !name.disabled;
    remove.textContent = name.disabled ? "Keep" : "Remove";
    remove.ariaLabel = `${remove.textContent} ${info.title}`;
  };
  const remove = button("Remove", toggle, "tv-link");
  remove.ariaLabel = `Remove ${info.title}`;
  const facts = element("small", {}, `${info.algorithm} · ${number(info.vocabSize ?? 0)} ids`);
  return { info, name, node: element("li", {}, name, facts, remove) };
}

/**
 * @param {ReturnType<typeof rowFor>[]} rows
 * @param {Config} config
 */
function checkNames(rows, { catalogue }) {
  const fixed = rows.filter(({ name }) => name.readOnly).map(({ info }) => info);
  const taken = namesOf([...catalogue, ...fixed]);
  for (const { name } of rows.filter(({ name }) => !name.disabled && !name.readOnly)) {
    const typed = tidied(name.value);
    if (!typed || taken.has(typed.toLowerCase())) {
      name.focus();
      throw new Error(typed ? `Another tokenizer is called “${typed}”.` : "Each needs a name.");
    }
    taken.add(typed.toLowerCase());
  }
}

/**
 * @param {HTMLElement} container
 * @param {Config} config
 * @param {Store} store
 */
export async function manageOwn(container, config, store) {
  await listOwn(store);
  const rows = store.state.extras.map(rowFor);
  const problem = element("p", {
    role: "alert",
    class: "tv-notice",
    "data-tone": "error",
    hidden: "",
  });
  const save = element("button", { class: "tv-button tv-primary" }, "Save");
  const form = element(
    "form",
    {},
    element("h2", {}, "Your tokenizers"),
    element("small", {}, "This browser keeps them until you remove them."),
    element("ul", {}, ...rows.map(({ node }) => node)),
    problem,
    element(
      "footer",
      {},
      button("Cancel", () => dialog.close(), "tv-button"),
      save,
    ),
  );
  const dialog = element("dialog", { class: "tv-yours", "aria-label": "Your tokenizers" }, form);

  /** @type {(key: string, substitute: string | null) => void} */
  const replace = (key, substitute) => {
    const extras = store.state.extras.filter((info) => info.key !== key);
    const state = { ...store.state, extras };
    store.update(substituted(state, key, substitute ?? config.defaultTokenizer, !substitute));
  };
  const apply = async () => {
    checkNames(rows, config);
    for (const { info, name } of rows) {
      const typed = tidied(name.value);
      if (name.disabled) await removeOwn(info.key).then(() => replace(info.key, null));
      else if (typed !== info.title) replace(info.key, await renameOwn(config, info.key, typed));
    }
    // Every part of the page that names a tokenizer is drawn anew.
    await store.save();
    location.reload();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    save.ariaBusy = "true";
    apply().catch((error) => {
      save.ariaBusy = "false";
      Object.assign(problem, { hidden: false, textContent: messageOf(error) });
    });
  };
  dialog.onclose = () => dialog.remove();
  container.append(dialog);
  dialog.showModal();
}
