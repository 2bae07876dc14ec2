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
  /** Each image's number in the request, and its address. @type {[number, string][]} */
  #shown = [];

  /** @param {Controller} page */
  constructor(page) {
    this.#page = page;
    this.#container = ref(page.root, "imageSizes");
  }

  /**
   * @param {[number, string][]} images
   * @param {string} problem
   */
  show(images, problem) {
    const page = this.#page;
    // Drawn again on each key, a field would lose the caret.
    if (String(images) !== String(this.#shown))
      this.#container.replaceChildren(...images.map((image) => this.#row(...image)));
    this.#shown = images;
    this.#container.hidden = !images.length;
    // A link gives its sizes in order. From then on, each stays with its image's address.
    if (!page.options.sizes) {
      const linked = images.map(([, address], place) => [address, page.options.image[place]]);
      page.keep({ sizes: Object.fromEntries(linked) });
    }
    const sizes = this.#sizes;
    this.#container.querySelectorAll("label input").forEach((field, place) => {
      Object.assign(field, { value: sizes[place] });
    });
    if (problem) page.notices.show("size", "warning", problem);
    else page.notices.hide("size");
    const isStale = sizes.some((size, place) => size !== (page.options.image[place] ?? ""));
    if (isStale) page.change({ image: sizes });
    else page.keep({ image: sizes.some(Boolean) ? sizes : [] });
  }

  /** @returns {string[]} */
  get #sizes() {
    const { sizes } = this.#page.options;
    return this.#shown.map(
      ([, address]) => (Object.hasOwn(sizes, address) && sizes[address]) || "",
    );
  }

  /**
   * @param {number} number
   * @param {string} address
   */
  #row(number, address) {
    const look = { placeholder: "width x height", maxlength: "30", autocomplete: "off" };
    const field = element("input", look);
    field.oninput = () => this.#change(address, field.value.toWellFormed());
    const label = element("label", { class: "tv-line tv-labelled" });
    label.append(element("span", {}, `Size of image ${number}`), field);
    const fromFile = imageButton("From a file", (file) => this.takeFile(file, address), "tv-quiet");
    return element("div", { class: "tv-line" }, label, ...fromFile);
  }

  /**
   * It gives false if the file is no image.
   * @param {File} file
   * @param {string} address
   */
  async takeFile(file, address) {
    const image = await createImageBitmap(file).catch(() => null);
    const message = `${file.name} is not an image that the browser can read. Use PNG, JPEG, GIF or WebP.`;
    if (!image) this.#page.notices.show("problem", "error", message);
    else this.#change(address, `${image.width}x${image.height}`);
    image?.close();
    return Boolean(image);
  }

  /**
   * @param {string} address
   * @param {string} size
   */
  #change(address, size) {
    this.#page.keep({ sizes: { ...this.#page.options.sizes, [address]: size } });
    this.#page.change({ image: this.#sizes }, {}, false);
  }
}
