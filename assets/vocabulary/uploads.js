// The files that the Vocabulary page takes: a corpus, translations and a list of terms.

import { ref, setText } from "../shared/dom.js";
import { FilesUpload } from "../shared/files-upload.js";
import { Notices } from "../shared/notices.js";
import { onFileChosen, upload } from "../shared/server.js";

/** @import {Controller} from "../shared/controller.js" */

/**
 * The box that says whether a view works on the stock text or on an upload.
 * @param {Controller} page
 * @param {string} kind The name of the `UploadKind`, and of the option that holds its handle.
 * @param {object} [resets] The other options that a new text changes.
 */
export function uploadBox(page, kind, resets) {
  const box = ref(page.root, `${kind}Source`);
  const notices = new Notices(ref(box, "notices"));
  const onDone = ({ key = "", title = "" }) =>
    page.change({ [kind]: key, [`${kind}Title`]: title, ...resets });
  const uploader = new FilesUpload(page.config, notices, { kind, onDone });
  const chooser = ref(box, "files", HTMLInputElement);
  ref(box, "choose").onclick = () => chooser.click();
  chooser.onchange = () => {
    uploader.send([...(chooser.files ?? [])]);
    chooser.value = "";
  };
  ref(box, "reset").onclick = () => {
    notices.keepOnly();
    onDone({});
  };
  page.root.addEventListener("dragover", (event) => box.hidden || event.preventDefault());
  page.root.addEventListener("drop", (event) => {
    if (box.hidden || !event.dataTransfer?.files.length) return;
    event.preventDefault();
    uploader.send([...event.dataTransfer.files]);
  });
  return {
    isInUse: () => !box.hidden && Boolean(page.options[kind]),
    show() {
      const title = ref(box, "title");
      setText(title, page.options[`${kind}Title`] || (title.dataset.stock ?? ""));
      ref(box, "reset").hidden = !page.options[kind];
    },
  };
}

/** A file's terms are added to those that the user has typed. @param {Controller} page */
export function setUpTermsFile(page) {
  const box = ref(page.root, "ownTerms");
  const notices = new Notices(ref(box, "notices"));
  const chooser = ref(box, "file", HTMLInputElement);
  ref(box, "choose").onclick = () => chooser.click();
  onFileChosen(chooser, (file) =>
    notices.attempt(async () => {
      const { text } = await upload(`${page.config.base}/text`, file, page.config.termsBytes);
      const terms = `${page.options.terms.trimEnd()}\n${text.replace(/\r\n?/g, "\n")}`;
      page.change({ terms: terms.trim() });
    }),
  );
}
