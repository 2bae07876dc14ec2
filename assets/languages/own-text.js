// The user's own translations: a box for each language, or uploaded files.

import { button, element, plural, ref, setText } from "../shared/dom.js";
import { FilesUpload } from "../shared/files-upload.js";
import { Notices } from "../shared/notices.js";
import { isAboutMoney, withSource } from "./choices.js";

/** @import {Controller} from "../shared/controller.js" */
/** @import {Options} from "../shared/protocol" */
/** @import {Box, Controls} from "./types" */

export class OwnText {
  #page;
  #notices;
  #uploader;
  /** @type {Box[] | null} */
  #drawn = null;

  /** @param {Controller} page */
  constructor(page) {
    const { root, config } = (this.#page = page);
    this.#notices = new Notices(ref(root, "ownNotices"));
    this.#uploader = new FilesUpload(config, this.#notices, {
      kind: "translations",
      onDone: (upload) => this.#replace({ upload, isTyping: false }),
    });
    for (const [opener, name] of Object.entries({ openFiles: "files", openFolder: "folder" })) {
      const input = ref(root, name, HTMLInputElement);
      ref(root, opener).onclick = () => input.click();
      input.onchange = () => {
        this.#upload([...(input.files ?? [])]);
        input.value = "";
      };
    }
    const card = ref(root, "own");
    root.ondragover =
      root.ondragleave =
      root.ondrop =
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          card.classList.toggle("tv-dropping", event.type === "dragover");
          if (event.type === "drop") this.#upload([...event.dataTransfer.files]);
        };
    ref(root, "addBox").onclick = () => {
      page.change({ boxes: [...page.options.boxes, ["", ""]] });
      ref(root, "boxes").lastElementChild?.querySelector("input")?.focus();
    };
    for (const [name, isTyping] of Object.entries({ typeInstead: true, backToUpload: false })) {
      ref(root, name).onclick = () => {
        this.#notices.keepOnly();
        this.#replace({ isTyping });
      };
    }
  }

  /** @param {{boxes: Box[]} & Options} options */
  showOptions({ boxes, upload, isTyping }) {
    const { root } = this.#page;
    const isUpload = Boolean(upload && !isTyping);
    ref(root, "uploaded").hidden = !isUpload;
    ref(root, "typing").hidden = isUpload;
    ref(root, "backToUpload").hidden = !upload;
    setText(
      ref(root, "uploadName"),
      upload?.files > 1 ? plural(upload.files, "file") : (upload?.title ?? ""),
    );
    if (boxes === this.#drawn) return;
    this.#drawn = boxes;
    ref(root, "boxes").replaceChildren(...boxes.map((box, index) => this.#box(box, index)));
  }

  /** @param {Controls["own"]} [own] */
  show(own) {
    const { root } = this.#page;
    setText(ref(root, "uploadSummary"), own?.summary ?? "");
    setText(ref(root, "uploadLanguages"), own?.languages.map(({ name }) => name).join(", ") ?? "");
    if (own?.notes.length)
      this.#notices.show("notes", "info", ...own.notes.map((note) => element("p", {}, note)));
    else this.#notices.hide("notes");
  }

  /** Another text begins at its first sentence. @param {Options} changes */
  #replace(changes) {
    const isInView = this.#page.options.source === "own";
    this.#page.change({ ...changes, ...(isInView && { sentence: 1 }) });
  }

  /** @param {Box[]} boxes */
  #offerToRestore(boxes) {
    const restore = button("Restore", () => {
      this.#notices.hide("restore");
      this.#replace({ boxes, isTyping: true });
    });
    this.#notices.show("restore", "info", "A language was removed.", restore);
  }

  /**
   * @param {Box} box
   * @param {number} index
   */
  #box([label, text], index) {
    const name = element("input", {
      value: label,
      maxlength: "60",
      placeholder: "Language, such as Hindi or hi",
      "aria-label": `Language ${index + 1}`,
    });
    const lines = element(
      "textarea",
      {
        spellcheck: "false",
        wrap: "off",
        placeholder: "One message to a line",
        "aria-label": `Messages ${index + 1}`,
      },
      text,
    );
    name.oninput = lines.oninput = () => {
      this.#drawn = this.#page.options.boxes.with(index, [name.value, lines.value]);
      this.#page.change({ boxes: this.#drawn });
    };
    const remove = button("✕", () => {
      const { boxes } = this.#page.options;
      this.#page.change({ boxes: boxes.toSpliced(index, 1) });
      if (lines.value.trim()) this.#offerToRestore(boxes);
      ref(this.#page.root, "addBox").focus();
    });
    remove.ariaLabel = `Remove language ${index + 1}`;
    return element("div", { class: "tv-box" }, name, remove, lines);
  }

  /** @param {File[]} files */
  #upload(files) {
    if (!files.length) return;
    const { root, options } = this.#page;
    // A drop may come while the card that reports on it is hidden.
    if (ref(root, "own").hidden) {
      const view = isAboutMoney(options) ? "premium" : options.view;
      this.#page.change({ ...withSource(options, "own"), view });
    }
    this.#uploader.send(files);
  }
}
