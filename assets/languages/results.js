// The results card, with what the Languages page puts around a panel.

import { ref, setHtml } from "../shared/dom.js";
import { PanelView } from "../shared/panel.js";

/** @import {Page} from "../shared/page.js" */
/** @import {Panel} from "../shared/protocol" */
/** @import {Answer} from "./types" */

export class Results extends PanelView {
  #root;

  /**
   * @param {Page} page
   * @param {(code: string) => void} onPick
   */
  constructor(page, onPick) {
    super(page, onPick);
    this.#root = page.root;
  }

  /**
   * @param {Answer & {panel: Panel}} answer
   * @param {string} view
   * @param {boolean} moreToCome
   */
  showAnswer({ panel, facts, sample, more, sentence }, view, moreToCome) {
    const root = this.#root;
    ref(root, "side").hidden = facts === undefined;
    setHtml(ref(root, "facts"), facts ?? "");
    setHtml(ref(root, "sample"), sample ?? "");
    Object.assign(ref(root, "more"), { hidden: !more, textContent: more ?? "" });
    ref(root, "pager").hidden = sentence === undefined;
    return this.show(panel, view, moreToCome);
  }

  withdraw() {
    super.withdraw();
    for (const name of ["side", "pager", "more", "focusField"]) ref(this.#root, name).hidden = true;
  }
}
