// The sizes of the images that a request gives only by their address. No image is ever sent.

import { button, element, ref } from "../shared/dom.js";
import { onFileChosen } from "../shared/server.js";

/** @import {Controller} from "../shared/controller.js" */

/**
 * A button that asks for an image file.
 * @param {string} label
 * @param {(file: File) => void} onChosen
 * @param {string} look
 */
export function imageButton(label, onChosen, look) {
  const chooser = element("input", { type: "file", accept: "image/*", hidden: "" });
  onFileChosen(chooser, onChosen);
  return [button(label, () => chooser.click(), look), chooser];
}

export class ImageSizes {
  #page;
  #container;
  /** The images' numbers in the request. @type {number[]} */
  #shown = [];

  /** @param {Controller} page */
  constructor(page) {
    this.#page = page;
    this.#container = ref(page.root, "imageSizes");
  }

  /**
   * @param {number[]} numbers
   * @param {string} problem
   */
  show(numbers, problem) {
    const { options, notices } = this.#page;
    // Drawn again on each key, a field would lose the caret.
    if (String(numbers) !== String(this.#shown))
      this.#container.replaceChildren(...numbers.map((number, place) => this.#row(number, place)));
    this.#shown = numbers;
    this.#container.hidden = !numbers.length;
    this.#container.querySelectorAll("label input").forEach((field, place) => {
      Object.assign(field, { value: options.image[place] ?? "" });
    });
    if (problem) notices.show("size", "warning", problem);
    else notices.hide("size");
  }

  /** Takes the size of an image that is to be the request's last. @param {File} file */
  async add(file) {
    return this.#takeFile(this.#shown.length, file);
  }

  /**
   * @param {number} number
   * @param {number} place
   */
  #row(number, place) {
    const field = element("input", {
      placeholder: "width x height",
      maxlength: "30",
      autocomplete: "off",
    });
    field.oninput = () => this.#change(place, field.value.toWellFormed());
    const label = element("label", { class: "tv-line tv-labelled" });
    label.append(element("span", {}, `Size of image ${number}`), field);
    const fromFile = imageButton("From a file", (file) => this.#takeFile(place, file), "tv-quiet");
    return element("div", { class: "tv-line" }, label, ...fromFile);
  }

  /**
   * @param {number} place
   * @param {File} file
   */
  async #takeFile(place, file) {
    const image = await createImageBitmap(file).catch(() => null);
    const message = `${file.name} is not an image that the browser can read. Use PNG, JPEG, GIF or WebP.`;
    if (!image) this.#page.notices.show("problem", "error", message);
    else this.#change(place, `${image.width}x${image.height}`);
    image?.close();
    return Boolean(image);
  }

  /**
   * @param {number} place
   * @param {string} size
   */
  #change(place, size) {
    const { image } = this.#page.options;
    const length = Math.max(image.length, place + 1);
    const sizes = Array.from({ length }, (_, n) => (n === place ? size : (image[n] ?? "")));
    this.#page.change({ image: sizes }, {}, false);
  }
}
