// Several files as one upload, which can be cancelled, or sent again in another encoding.

import { button, element, messageOf } from "./dom.js";
import { overLimit, request } from "./server.js";

/** @import {Notices} from "./notices.js" */
/** @import {Config} from "./protocol" */

/** @typedef {{key: string, title: string, files?: number}} Upload */
/**
 * @typedef {object} Destination
 * @property {string} kind The name of one of the page's `UploadKind`s.
 * @property {(upload: Upload) => void} onDone
 */

export class FilesUpload {
  #config;
  #notices;
  #destination;
  /** @type {AbortController | null} */
  #uploading = null;

  /**
   * @param {Config} config
   * @param {Notices} notices
   * @param {Destination} destination
   */
  constructor(config, notices, destination) {
    this.#config = config;
    this.#notices = notices;
    this.#destination = destination;
  }

  /**
   * @param {File[]} files
   * @param {string} [encoding]
   */
  async send(files, encoding) {
    if (!files.length) return;
    const { kind, onDone } = this.#destination;
    const limit = this.#config.uploads[kind];
    this.#uploading?.abort();
    const controller = (this.#uploading = new AbortController());
    const subject = files.length > 1 ? "The set of files" : files[0].name;
    const cancel = button("Cancel", () => controller.abort());
    this.#notices.hide("encoding");
    this.#notices.show(
      "upload",
      "info",
      `Reading ${files.length > 1 ? "the files" : subject}…`,
      cancel,
    );
    try {
      if (files.reduce((sum, file) => sum + file.size, 0) > limit)
        throw new Error(`${overLimit(subject, limit)} Use a sample of it.`);
      await Promise.all(files.map((file) => file.slice(0, 1).arrayBuffer())).catch(() => {
        throw new Error(`${subject} cannot be read. Is it a folder? Choose its files instead.`);
      });
      const manifest = files.map((file) => [file.webkitRelativePath || file.name, file.size]);
      const body = new Blob([`${JSON.stringify(manifest)}\n`, ...files]);
      const url = `${this.#config.base}/upload/${kind}?${new URLSearchParams(encoding ? { encoding } : {})}`;
      const { key, title, guessed } = await (await request(url, body, controller.signal)).json();
      this.#notices.hide("upload");
      onDone({ key, title, files: files.length });
      if (guessed || encoding) this.#offerEncodings(files, encoding);
    } catch (error) {
      if (this.#uploading !== controller) return;
      if (controller.signal.aborted) return this.#notices.hide("upload");
      this.#notices.show("upload", "error", messageOf(error));
      if (encoding) this.#offerEncodings(files, encoding);
    }
  }

  /** @param {File[]} files */
  #offerEncodings(files, encoding = "") {
    const options = Object.entries({ "": "As guessed", ...this.#config.encodings });
    const select = element(
      "select",
      { "aria-label": "Encoding" },
      ...options.map(([key, name]) => new Option(name, key)),
    );
    select.value = encoding;
    select.onchange = () => this.send(files, select.value);
    this.#notices.show("encoding", "warning", "If the text looks garbled, read it as", select);
  }
}
