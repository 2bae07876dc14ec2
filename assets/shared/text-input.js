// The input card: the editor, files, examples, and the way back to a text that they replaced.

import { button, element, messageOf, ref } from "./dom.js";
import { Editor } from "./editor.js";
import { withLineFeeds } from "./line-ends.js";
import { onFileChosen, overLimit, upload } from "./server.js";

/** @import {Notices} from "./notices.js" */
/** @import {Config, Example} from "./protocol" */
/** @import {Store} from "./store.js" */

const KEPT_TEXTS = 20;
const KEPT_CHARS = 20_000_000;

/**
 * Keeps the user's own among `texts` as the way back from the text at `field` of the store.
 * @param {Store} store
 * @param {Config} config
 * @param {string} field
 * @param {string[]} texts The oldest comes first.
 */
function keep(store, { stockTexts }, field, texts) {
  const earlier = [...new Set(texts)]
    .filter((text) => !stockTexts.includes(text))
    .slice(-KEPT_TEXTS);
  // The largest goes first: it came from a file or the clipboard, not from typing.
  while (earlier.reduce((sum, text) => sum + text.length, 0) > KEPT_CHARS) {
    const sizes = earlier.map((text) => text.length);
    earlier.splice(sizes.indexOf(Math.max(...sizes)), 1);
  }
  store.update({ earlierTexts: { ...store.state.earlierTexts, [field]: earlier } });
}

/**
 * Puts a text in any page's editor, and keeps a way back to what was there.
 * @param {Store} store
 * @param {Config} config
 * @param {string} field
 * @param {string} text
 */
export function replaceStoredText(store, config, field, text) {
  const before = [...(store.state.earlierTexts[field] ?? []), store.state[field] ?? ""];
  keep(
    store,
    config,
    field,
    before.filter((kept) => kept !== text),
  );
  store.update({ [field]: text });
}

export class TextInput {
  #field;
  #isCounted;
  #config;
  #store;
  #notices;
  #onChange;
  #editor;
  #restoreButton;
  /** The text that last took another's place. While it is unchanged, Ctrl+Z goes back. */
  #placed = /** @type {string | null} */ (null);
  /** Counts changes, so that a slow upload cannot overwrite what came after it. */
  #version = 0;

  /**
   * @param {HTMLElement} root The card.
   * @param {Config} config
   * @param {Store} store
   * @param {Notices} notices
   * @param {() => void} onChange
   * @param {string} field Where the store keeps this text.
   * @param {boolean} isCounted Whether it is counted as it is, and not first tidied or parsed.
   */
  constructor(root, config, store, notices, onChange, field, isCounted) {
    this.#isCounted = isCounted;
    this.#field = field;
    this.#config = config;
    this.#store = store;
    this.#notices = notices;
    this.#onChange = onChange;
    this.#editor = new Editor(ref(root, "text", HTMLTextAreaElement), config.limits.textBytes, {
      onEdit: (text) => {
        this.#version += 1;
        store.update({ [field]: text });
        onChange();
        notices.hide("problem", "source");
        this.#showTextNotices();
      },
      onHugePaste: (text) => this.replace(text),
      onRefuse: () => {
        const message = overLimit("With that paste, the text", config.limits.textBytes);
        notices.show("problem", "error", `${message} Nothing was changed.`);
      },
      onReturnsDropped: (exact) => {
        if (!this.#isCounted) return;
        const keep = button("Count the CRs too", () => this.overwrite(exact));
        notices.show("source", "info", "The pasted line ends are counted as LF.", keep);
      },
    });
    this.#restoreButton = ref(root, "restore");
    this.#restoreButton.onclick = () => this.#restore();
    root.addEventListener("keydown", (event) => {
      if (!ref(root, "text").checkVisibility()) return;
      const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
      if (!isUndo || this.text !== this.#placed) return;
      event.preventDefault();
      this.#restore();
    });
    this.#editor.load(this.text);
    this.#showTextNotices();
    ref(root, "clear").onclick = () => {
      ref(root, "text").focus();
      this.replace("");
    };
    const chooser = ref(root, "file", HTMLInputElement);
    ref(root, "open").onclick = () => chooser.click();
    onFileChosen(chooser, (file) => this.#open(file));
    this.#acceptDrops(root);
  }

  /** @returns {string} */
  get text() {
    return this.#store.state[this.#field] ?? "";
  }

  /** Whether the user has no work in it. */
  get isStock() {
    return this.#config.stockTexts.includes(this.text);
  }

  get #earlier() {
    return this.#store.state.earlierTexts[this.#field] ?? [];
  }

  /**
   * @template {Example} E
   * @param {HTMLElement} container
   * @param {E[]} examples
   * @param {(example: E) => void} [prepare] Sets whatever else an example needs.
   */
  offerExamples(container, examples, prepare) {
    for (const example of examples) {
      const { title, text, tip } = example;
      const choose = () => {
        prepare?.(example);
        this.replace(text);
        this.#notices.show("source", "info", tip);
      };
      container.append(button(title, choose));
    }
  }

  get caret() {
    return this.#editor.caret;
  }

  /** Put another text in the editor, keeping a way back to the user's own. @param {string} text */
  replace(text) {
    replaceStoredText(this.#store, this.#config, this.#field, text);
    this.overwrite((this.#placed = text));
  }

  /** Like `replace`, with no way back. @param {string} text */
  overwrite(text) {
    this.#version += 1;
    this.#editor.load(text);
    this.#store.update({ [this.#field]: text });
    this.#notices.hide("problem", "source");
    this.#showTextNotices();
    this.#onChange();
  }

  /** Go back one text. The one on screen joins the far end of the queue, so none is lost. */
  #restore() {
    const [earlier, text] = [this.#earlier, this.text];
    const restored = earlier.at(-1);
    if (restored === undefined) return;
    keep(this.#store, this.#config, this.#field, [text, ...earlier.slice(0, -1)]);
    this.#placed = null;
    this.overwrite(restored);
  }

  #showTextNotices() {
    const [earlier, text] = [this.#earlier, this.text];
    this.#restoreButton.hidden = !earlier.length;
    const convert = () => this.overwrite(withLineFeeds(this.text));
    const returns = "Each carriage return in the text is counted.";
    this.#offer(
      "returns",
      this.#isCounted && text.includes("\r"),
      returns,
      "Convert to LF",
      convert,
    );
    const editAll = () => {
      this.#editor.load(this.text, { whole: true });
      this.#showTextNotices();
    };
    const preview = `Too large to edit smoothly: its opening is shown${this.#isCounted ? ", and all of it is counted" : ""}.`;
    this.#offer("preview", this.#editor.isPreview, preview, "Edit it all (slow)", editAll);
  }

  /**
   * @param {string} topic
   * @param {boolean} applies
   * @param {string} message
   * @param {string} label
   * @param {() => void} action
   */
  #offer(topic, applies, message, label, action) {
    if (applies) this.#notices.show(topic, "info", message, button(label, action));
    else this.#notices.hide(topic);
  }

  /**
   * @param {File} file
   * @param {string} [encoding]
   */
  async #open(file, encoding) {
    const { base, limits } = this.#config;
    const version = ++this.#version;
    try {
      const read = await upload(
        `${base}/text`,
        file,
        limits.textBytes,
        encoding ? { encoding } : {},
      );
      if (version !== this.#version) return;
      if (encoding) this.overwrite(read.text);
      else this.replace(read.text);
      if (read.guessed || encoding) this.#offerEncodings(file, read.encoding);
      else
        this.#notices.show(
          "source",
          "info",
          `${file.name}, read as ${read.encoding.toUpperCase()}.`,
        );
    } catch (error) {
      this.#notices.show("problem", "error", messageOf(error));
    }
  }

  /**
   * @param {File} file
   * @param {string} current
   */
  #offerEncodings(file, current) {
    const options = Object.entries({ [current]: current, ...this.#config.encodings });
    const choice = element(
      "select",
      { "aria-label": "Encoding" },
      ...options.map(([value, label]) => element("option", { value }, label)),
    );
    choice.value = current;
    choice.onchange = () => this.#open(file, choice.value);
    const message = `${file.name} is not UTF-8. If letters look wrong, change the encoding:`;
    this.#notices.show("source", "warning", message, choice);
  }

  /** @param {HTMLElement} card */
  #acceptDrops(card) {
    card.ondragover = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      card.classList.add("tv-dropping");
    };
    card.ondragleave = () => card.classList.remove("tv-dropping");
    card.ondrop = (event) => {
      const file = event.dataTransfer?.files[0];
      card.classList.remove("tv-dropping");
      if (!file) return;
      event.preventDefault();
      this.#open(file);
    };
  }
}
