// The user's own translations: a box for each language, or uploaded files.

import { button, element, ref, setText } from "../shared/dom.js";
import { FilesUpload } from "../shared/files-upload.js";
import { Notices } from "../shared/notices.js";

/** @import {Choices} from "./choices.js" */
/** @import {Controls, LanguagesConfig} from "./types" */

export class OwnText {
  #root;
  #choices;
  #onChange;
  #notices;
  /** @type {Choices["boxes"] | null} */
  #drawn = null;
  #uploader;

  /**
   * @param {HTMLElement} root
   * @param {LanguagesConfig} config
   * @param {() => Choices} choices
   * @param {(changes: Partial<Choices>, kind: "typed" | "replaced") => void} onChange
   */
  constructor(root, config, choices, onChange) {
    this.#root = root;
    this.#choices = choices;
    this.#onChange = onChange;
    this.#notices = new Notices(ref(root, "ownNotices"));
    this.#uploader = new FilesUpload(config, this.#notices, {
      route: "translations",
      limit: config.limits.translationBytes,
      onDone: (upload) => onChange({ upload, isTyping: false }, "replaced"),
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
      onChange({ boxes: [...choices().boxes, ["", ""]] }, "typed");
      ref(root, "boxes").lastElementChild?.querySelector("input")?.focus();
    };
    for (const [name, isTyping] of Object.entries({ typeInstead: true, backToUpload: false })) {
      ref(root, name).onclick = () => {
        this.#notices.keepOnly();
        onChange({ isTyping }, "replaced");
      };
    }
  }

  showState() {
    const { boxes, upload, isTyping } = this.#choices();
    const isUpload = Boolean(upload && !isTyping);
    ref(this.#root, "uploaded").hidden = !isUpload;
    ref(this.#root, "typing").hidden = isUpload;
    ref(this.#root, "backToUpload").hidden = !upload;
    setText(ref(this.#root, "uploadName"), upload?.title.replace(/^your /, "") ?? "");
    if (boxes === this.#drawn) return;
    this.#drawn = boxes;
    ref(this.#root, "boxes").replaceChildren(...boxes.map((box, index) => this.#box(box, index)));
  }

  /** @param {Controls["own"]} own */
  show(own) {
    setText(ref(this.#root, "uploadSummary"), own?.summary ?? "");
    setText(
      ref(this.#root, "uploadLanguages"),
      own?.languages.map(({ name }) => name).join(", ") ?? "",
    );
    if (own?.notes.length)
      this.#notices.show("notes", "info", ...own.notes.map((note) => element("p", {}, note)));
    else this.#notices.hide("notes");
  }

  /** @param {Choices["boxes"]} boxes */
  #offerToRestore(boxes) {
    const restore = button("Restore", () => {
      this.#notices.hide("restore");
      this.#onChange({ boxes, isTyping: true }, "replaced");
    });
    this.#notices.show("restore", "info", "A language was removed.", restore);
  }

  /**
   * @param {[string, string]} box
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
      this.#drawn = this.#choices().boxes.with(index, [name.value, lines.value]);
      this.#onChange({ boxes: this.#drawn }, "typed");
    };
    const remove = button("✕", () => {
      const { boxes } = this.#choices();
      this.#onChange({ boxes: boxes.toSpliced(index, 1) }, "typed");
      if (lines.value.trim()) this.#offerToRestore(boxes);
      ref(this.#root, "addBox").focus();
    });
    remove.ariaLabel = `Remove language ${index + 1}`;
    return element("div", { class: "tv-box" }, name, remove, lines);
  }

  /** @param {File[]} files */
  #upload(files) {
    if (!files.length) return;
    const { source, view } = this.#choices();
    // A drop may come while the card that reports on it is hidden.
    if (source !== "own" || ref(this.#root, "own").hidden) {
      this.#onChange(
        { source: "own", view: ["bill", "models"].includes(view) ? "premium" : view },
        "typed",
      );
    }
    this.#uploader.send(files);
  }
}
