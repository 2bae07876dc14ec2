// The input card: the editor, files, examples, and the way back to a text that they replaced.

import { button, element, messageOf, ref } from "./dom.js";
import { Editor } from "./editor.js";
import { onFileChosen, overLimit, upload } from "./server.js";

/** @import {Notices} from "./notices.js" */
/** @import {ExploreConfig} from "./protocol" */
/** @import {Store} from "./store.js" */

export class TextInput {
  #config;
  #store;
  #notices;
  #onChange;
  #editor;
  #editedSinceReplacing = true;
  /** Counts changes, so that a slow upload cannot overwrite what came after it. */
  #version = 0;

  /**
   * @param {HTMLElement} root
   * @param {ExploreConfig} config
   * @param {Store} store
   * @param {Notices} notices
   * @param {() => void} onChange
   */
  constructor(root, config, store, notices, onChange) {
    this.#config = config;
    this.#store = store;
    this.#notices = notices;
    this.#onChange = onChange;
    this.#editor = new Editor(ref(root, "text", HTMLTextAreaElement), config.limits.textBytes, {
      onEdit: (text) => {
        this.#editedSinceReplacing = true;
        this.#version += 1;
        store.update({ text });
        onChange();
        notices.hide("problem", "source");
        this.#showTextNotices();
      },
      onHugePaste: (text) => this.replace(text),
      onRefuse: () => {
        const message = overLimit("With that paste, the text", config.limits.textBytes);
        notices.show("problem", "error", `${message} Nothing was changed.`);
      },
      onUndo: () => !this.#editedSinceReplacing && this.#restore(),
    });
    this.#editor.load(store.state.text);
    this.#showTextNotices();

    for (const { title, text, tip } of config.examples) {
      const choose = () => {
        this.replace(text);
        notices.show("source", "info", tip);
      };
      ref(root, "examples").append(button(title, choose));
    }
    const chooser = ref(root, "file", HTMLInputElement);
    ref(root, "open").onclick = () => chooser.click();
    onFileChosen(chooser, (file) => this.#open(file));
    this.#acceptDrops(ref(root, "inputCard"));
  }

  get caret() {
    return this.#editor.caret;
  }

  /** Put another text in the editor, keeping a way back to the user's own. @param {string} text */
  replace(text) {
    const { state } = this.#store;
    const stock = ["", text, this.#config.opening, ...this.#config.examples.map((e) => e.text)];
    const isOwn = !stock.includes(state.text);
    // Of a typed text and the file that took its place, the typed one has no other copy.
    const keepsOlder = state.replaced !== null && !this.#editedSinceReplacing;
    if (isOwn && !keepsOlder) this.#store.update({ replaced: state.text });
    this.#editedSinceReplacing = false;
    this.#set(text);
  }

  /** @param {string} text */
  #set(text) {
    this.#version += 1;
    this.#editor.load(text);
    this.#store.update({ text });
    this.#notices.hide("problem", "source", "replaced");
    this.#showTextNotices();
    this.#onChange();
  }

  #restore() {
    const { replaced, text } = this.#store.state;
    if (replaced === null) return false;
    // A swap, when the text on screen has been worked on too.
    this.#store.update({ replaced: this.#editedSinceReplacing && text ? text : null });
    this.#editedSinceReplacing = true;
    this.#set(replaced);
    return true;
  }

  #showTextNotices() {
    const { text, replaced } = this.#store.state;
    this.#offer("returns", text.includes("\r"), "Line ends are counted as saved, CR included.", [
      ["Convert to LF", () => this.#set(this.#store.state.text.replace(/\r\n?/g, "\n"))],
    ]);
    this.#offer(
      "preview",
      this.#editor.isPreview,
      "Too large to edit smoothly: its opening is shown, and all of it is counted.",
      [
        [
          "Edit it all (slow)",
          () => {
            this.#editor.load(this.#store.state.text, { whole: true });
            this.#showTextNotices();
          },
        ],
      ],
    );
    this.#offer("replaced", replaced !== null, "Your earlier text is kept.", [
      ["Restore", () => this.#restore()],
      [
        "Discard",
        () => {
          this.#store.update({ replaced: null });
          this.#showTextNotices();
        },
      ],
    ]);
  }

  /**
   * @param {string} topic
   * @param {boolean} applies
   * @param {string} message
   * @param {[string, () => void][]} actions
   */
  #offer(topic, applies, message, actions) {
    if (!applies) return this.#notices.hide(topic);
    this.#notices.show(
      topic,
      "info",
      message,
      ...actions.map(([label, act]) => button(label, act)),
    );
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
      this.replace(read.text);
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
