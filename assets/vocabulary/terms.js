// The user's own list of terms, read from a file into its box.

import { ref } from "../shared/dom.js";
import { Notices } from "../shared/notices.js";
import { onFileChosen, upload } from "../shared/server.js";

/** @import {Config} from "../shared/protocol" */

/**
 * @param {HTMLElement} box
 * @param {Config} config
 * @param {(terms: string) => void} onChange
 */
export function setUpTermFiles(box, { base, limits }, onChange) {
  const notices = new Notices(ref(box, "notices"));
  const chooser = ref(box, "file", HTMLInputElement);
  ref(box, "choose").onclick = () => chooser.click();
  onFileChosen(chooser, (file) =>
    notices.attempt(async () => {
      const { text } = await upload(`${base}/text`, file, limits.typedBytes);
      const typed = ref(box, "terms", HTMLTextAreaElement).value;
      onChange(`${typed.trimEnd()}\n${text.replace(/\r\n?/g, "\n")}`.trim());
    }),
  );
}
