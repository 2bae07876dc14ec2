// The request's messages as a form. The JSON is the truth, and whatever else it holds is kept.

import { button, element, number, plural } from "../shared/dom.js";
import { applyEdit } from "../shared/line-ends.js";
import { imageButton } from "./image-sizes.js";

const ROLES = ["system", "user", "assistant", "tool"];
const MOST_ROWS = 200;
const MOST_CHARS = 500_000;

/** @typedef {Record<string, any>} Message */

/** Numbers keep their spelling where the browser allows: 1.0 and 1 are different tokens. */
function parsed(/** @type {string} */ text) {
  const raw = /** @type {any} */ (JSON).rawJSON;
  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const keep = (_, value, context) =>
    raw && typeof value === "number" ? raw(context?.source) : value;
  return JSON.parse(text, keep);
}

/** @param {string} kind */
const partName = (kind) => (kind.includes("image") ? "An image" : `A part of type ${kind}`);

export class MessageForm {
  #container;
  #onEdit;
  #openJson;
  #takeSize;
  /** @type {string | null} */
  #text = null;
  /** @type {any} */
  #body;
  /** @type {Message[]} */
  #messages = [];

  /**
   * @param {HTMLElement} container
   * @param {(text: string, losesText: boolean) => void} onEdit
   * @param {() => void} openJson
   * @param {(file: File) => Promise<boolean>} takeSize It gives false if the file is no image.
   */
  constructor(container, onEdit, openJson, takeSize) {
    this.#takeSize = takeSize;
    this.#container = container;
    this.#onEdit = onEdit;
    this.#openJson = openJson;
  }

  /** @param {string} text */
  show(text) {
    if (text === this.#text) return;
    this.#text = text;
    const obstacle = this.#read(text);
    if (!obstacle) return this.#draw();
    const open = button("Edit the JSON", this.#openJson, "tv-button");
    this.#container.replaceChildren(element("p", {}, obstacle), open);
  }

  /** Says why it cannot be a form, if it cannot. @param {string} text */
  #read(text) {
    if (text.length > MOST_CHARS) return "This request is too large for a form.";
    try {
      this.#body = text.trim() ? parsed(text) : { messages: [] };
    } catch {
      return "This is not plain JSON, so it cannot be shown as a form.";
    }
    const messages = Array.isArray(this.#body) ? this.#body : this.#body?.messages;
    const isPlain = Array.isArray(messages) && messages.every((m) => typeof m?.role === "string");
    if (!isPlain)
      return "This request is counted. It has no plain list of messages to show as a form.";
    this.#messages = messages;
    return messages.length > MOST_ROWS ? `A form holds ${number(MOST_ROWS)} messages.` : "";
  }

  #save(losesText = false) {
    this.#onEdit((this.#text = JSON.stringify(this.#body, null, 2)), losesText);
  }

  #draw() {
    const tools = this.#body.tools?.length;
    const definitions = tools ? plural(tools, "tool definition") : "Paste a request, or add tools";
    const actions = element(
      "div",
      { class: "tv-line" },
      button("+ Add a message", () => this.#add(), "tv-quiet tv-restore"),
      ...imageButton("+ Add an image", (file) => this.#addImage(file), "tv-quiet tv-restore"),
      button(definitions, this.#openJson, "tv-quiet"),
    );
    const rows = this.#messages.map((message, index) => this.#row(message, index));
    this.#container.replaceChildren(...this.#instructions(), ...rows, actions);
  }

  /** Anthropic and Bedrock keep the system prompt beside the messages. */
  #instructions() {
    const { system } = this.#body;
    if (!system) return [];
    const name = "the system prompt";
    const boxes = Array.isArray(system)
      ? this.#contents({ content: system }, name)
      : [this.#box(this.#body, "system", name)];
    return [element("div", { class: "tv-message" }, element("strong", {}, "system"), ...boxes)];
  }

  #add() {
    const role = this.#messages.at(-1)?.role === "user" ? "assistant" : "user";
    this.#messages.push({ role, content: "" });
    this.#draw();
    this.#save();
    [...this.#container.querySelectorAll("textarea")].at(-1)?.focus();
  }

  /** Only its name goes into the request, since its size is all that counts. @param {File} file */
  async #addImage(file) {
    if (!(await this.#takeSize(file))) return;
    if (this.#messages.at(-1)?.role !== "user") this.#messages.push({ role: "user", content: [] });
    const last = this.#messages[this.#messages.length - 1];
    const parts = Array.isArray(last.content)
      ? last.content
      : [{ type: "text", text: last.content ?? "" }];
    // A block of Bedrock's has no type, and cannot stand beside one that has.
    const isBedrocks = this.#messages.some(({ content }) => content?.[0]?.text && !content[0].type);
    const image = isBedrocks
      ? { image: { source: { s3Location: { uri: file.name } } } }
      : { type: "image_url", image_url: { url: file.name } };
    last.content = [...parts, image];
    this.#draw();
    this.#save();
  }

  /**
   * @param {Message} message
   * @param {number} index
   */
  #row(message, index) {
    const name = `message ${index + 1}`;
    const roles = [...new Set([...ROLES, message.role])].map((role) => new Option(role));
    const role = element("select", { "aria-label": `Role of ${name}` }, ...roles);
    role.value = message.role;
    role.onchange = () => {
      message.role = role.value;
      // The form has no field for it, and some formats insist on one.
      if (role.value === "tool") message.tool_call_id ??= "call00001";
      this.#save();
    };
    const remove = button(
      "✕",
      () => {
        this.#messages.splice(index, 1);
        this.#draw();
        this.#save(true);
        this.#container.querySelectorAll("button")[Math.max(0, index - 1)]?.focus();
      },
      "tv-quiet",
    );
    remove.ariaLabel = `Remove ${name}`;
    const head = element("div", { class: "tv-line" }, element("small", {}, `${index + 1}`), role);
    head.append(remove);
    return element("div", { class: "tv-message" }, head, ...this.#contents(message, name));
  }

  /**
   * @param {Message} message
   * @param {string} name
   */
  #contents(message, name) {
    const calls = Array.isArray(message.tool_calls) ? message.tool_calls : [];
    const notes = calls.map((call) => this.#note(`Calls ${call?.function?.name ?? "a tool"}`));
    if (!Array.isArray(message.content)) {
      const hasBox = typeof message.content === "string" || !calls.length;
      return hasBox ? [this.#box(message, "content", name), ...notes] : notes;
    }
    const parts = message.content.map((part, index) =>
      typeof part?.text === "string"
        ? this.#box(part, "text", `${name}, part ${index + 1}`)
        : this.#note(partName(String(part?.type ?? Object.keys(part ?? {})[0]))),
    );
    return [...parts, ...notes];
  }

  /** @param {string} text */
  #note(text) {
    return button(text, this.#openJson, "tv-quiet tv-note");
  }

  /**
   * @param {Message} holder
   * @param {string} key
   * @param {string} name
   */
  #box(holder, key, name) {
    const box = element("textarea", { "aria-label": `Text of ${name}`, spellcheck: "false" });
    box.value = typeof holder[key] === "string" ? holder[key] : "";
    box.oninput = () => {
      holder[key] = applyEdit(String(holder[key] ?? ""), box.value, Infinity, box.selectionEnd);
      this.#save();
    };
    return box;
  }
}
