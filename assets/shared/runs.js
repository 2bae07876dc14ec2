// Work that goes on in the server while this tab looks at something else.

import { button } from "./dom.js";

/** @import {Notices} from "./notices.js" */

/** @typedef {{id: string, title: string}} Run */

export class RunNotices {
  /** The id of the run whose progress is on screen, or nothing for other work. */
  inView = "";
  #notices;
  #cancel;
  /** @type {string[]} */
  #listed = [];

  /**
   * @param {Notices} notices
   * @param {(id: string) => void} cancel
   */
  constructor(notices, cancel) {
    this.#notices = notices;
    this.#cancel = cancel;
  }

  /** Give each run that is out of sight a notice. @param {{run?: string, runs?: Run[]}} answer */
  show({ run = "", runs = [] }) {
    this.inView = run;
    const hidden = runs.filter(({ id }) => id !== run);
    this.#notices.hide(...this.#listed.filter((id) => !hidden.some((each) => each.id === id)));
    // Drawn anew, a button would lose the focus or a click that is under way.
    for (const { id, title } of hidden.filter(({ id }) => !this.#listed.includes(id))) {
      const cancel = button("Cancel it", () => this.#cancel(id));
      this.#notices.show(id, "info", `${title} goes on in the background.`, cancel);
    }
    this.#listed = hidden.map(({ id }) => id);
  }
}
