// The text that a view works on: the stock one, or an upload.

import { ref, setText } from "../shared/dom.js";
import { FilesUpload } from "../shared/files-upload.js";
import { Notices } from "../shared/notices.js";

/** @import {Upload} from "../shared/files-upload.js" */
/** @import {Config} from "../shared/protocol" */

/**
 * Returns the function that shows which is in use.
 * @param {HTMLElement} box
 * @param {HTMLElement} dropZone
 * @param {Config} config
 * @param {{route: string, limit: number, onDone: (upload: Upload | null) => void}} destination
 */
export function sourceBox(box, dropZone, config, destination) {
  const notices = new Notices(ref(box, "notices"));
  const uploader = new FilesUpload(config, notices, destination);
  const chooser = ref(box, "files", HTMLInputElement);
  ref(box, "choose").onclick = () => chooser.click();
  chooser.onchange = () => {
    uploader.send([...(chooser.files ?? [])]);
    chooser.value = "";
  };
  ref(box, "reset").onclick = () => {
    notices.keepOnly();
    destination.onDone(null);
  };
  dropZone.addEventListener("dragover", (event) => box.hidden || event.preventDefault());
  dropZone.addEventListener("drop", (event) => {
    if (box.hidden || !event.dataTransfer?.files.length) return;
    event.preventDefault();
    uploader.send([...event.dataTransfer.files]);
  });
  const title = ref(box, "title");
  return (/** @type {Upload | null} */ upload) => {
    setText(title, upload?.title ?? title.dataset.stock ?? "");
    ref(box, "reset").hidden = !upload;
  };
}
