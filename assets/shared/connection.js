// The socket that carries keystrokes. It hands on only the answer to the newest question.

import { commonEnds } from "./diff.js";
import { doubtServer, restoreOwn } from "./picker/own-tokenizers.js";
import { UNREACHABLE } from "./server.js";
import { Socket } from "./socket.js";

/** @import {Options} from "./protocol" */

// While one question is being answered, newer ones wait and only the last is sent. Past this, it is overtaken.
const PATIENCE_MS = 1500;

/**
 * @typedef {object} Listener
 * @property {() => {options: Options} | null} question It is built as it is sent. Null declines.
 * @property {(message: any) => void} onMessage Progress, an early or a final reply, or a failure.
 */

export class Connection {
  #base;
  #socket;
  /** The question is waiting until the server holds the user's own tokenizers. */
  #isRestoring = false;
  #isOpen = false;
  /** The server keeps this, so only what differs from it is sent. */
  #sentText = "";
  #listener;
  #lastId = 0;
  /** @type {{id: number, since: number} | null} */
  #running = null;
  /** The question whose answer may be shown: zero once the input has moved on. */
  #wanted = 0;
  #outdated = false;
  #overtake = 0;
  /** The question whose answer is on screen, which look-ups refer to. Zero while a newer one is due. */
  #current = 0;
  /** @type {Map<number, (answer: any) => void>} */
  #lookUps = new Map();

  /**
   * @param {string} base
   * @param {Listener} listener
   * @param {AbortSignal} signal
   */
  constructor(base, listener, signal) {
    this.#base = base;
    this.#listener = listener;
    const url = new URL(`${base}/live`, location.href.replace(/^http/, "ws"));
    const onMessage = (/** @type {string} */ raw) => this.#receive(JSON.parse(raw));
    this.#socket = new Socket(url, onMessage, (isOpen) => this.#onConnection(isOpen), signal);
  }

  /**
   * The input has changed. `urgent` does not wait for the last answer, which may be a download.
   * Otherwise it waits at least `restMs` for another key.
   */
  ask(urgent = false, restMs = 0) {
    this.forget();
    this.#outdated = true;
    if (!this.#isOpen) return;
    const patience = this.#running ? this.#running.since + PATIENCE_MS - performance.now() : 0;
    const delay = urgent ? 0 : Math.max(patience, restMs);
    if (delay) this.#overtake = setTimeout(() => this.#sendQuestion(), delay);
    else this.#sendQuestion();
  }

  /** Drop whatever is still to come. */
  forget() {
    clearTimeout(this.#overtake);
    this.#current = 0;
    this.#outdated = false;
    this.#wanted = 0;
  }

  /**
   * Ask about the answer on screen. Null if it has been replaced in the meantime.
   * @param {string} lookUp One of the page's `look_ups`.
   * @param {object} request
   * @returns {Promise<any>}
   */
  async lookUp(lookUp, request) {
    const of = this.#current;
    if (!of) return null;
    const id = this.#send({ lookUp, request, of });
    const answer = await new Promise((resolve) => this.#lookUps.set(id, resolve));
    return answer && !answer.stale && of === this.#current ? answer : null;
  }

  /** @param {boolean} isOpen */
  #onConnection(isOpen) {
    this.#isOpen = isOpen;
    this.#sentText = "";
    if (isOpen) return this.ask(true);
    doubtServer();
    this.forget();
    this.#running = null;
    for (const resolve of this.#lookUps.values()) resolve(null);
    this.#lookUps.clear();
    this.#listener.onMessage({ error: `${UNREACHABLE} Reconnecting…`, code: "unreachable" });
  }

  /** @param {object} request */
  #send(request) {
    this.#socket.send(JSON.stringify({ ...request, id: ++this.#lastId }));
    return this.#lastId;
  }

  #sendQuestion() {
    this.forget();
    const question = this.#listener.question();
    if (!question || this.#waitsForOwnTokenizers(question.options)) return;
    const whole = question.options.text;
    const keep = commonEnds(this.#sentText, whole ?? "");
    const options = { ...question.options, text: whole?.slice(keep[0], whole.length - keep[1]) };
    this.#sentText = whole ?? "";
    this.#wanted = this.#send({ ...question, options, keep });
    this.#running = { id: this.#wanted, since: performance.now() };
  }

  /** @param {Options} options */
  #waitsForOwnTokenizers(options) {
    const restoring = this.#isRestoring ? null : restoreOwn(this.#base, options);
    restoring?.then(() => {
      this.#isRestoring = false;
      if (this.#outdated) this.ask(true);
    });
    this.#isRestoring ||= Boolean(restoring);
    this.#outdated = this.#isRestoring;
    return this.#isRestoring;
  }

  /** @param {any} answer */
  #receive(answer) {
    this.#lookUps.get(answer.id)?.(answer);
    this.#lookUps.delete(answer.id);
    if (answer.id !== this.#running?.id) return;
    if (answer.progress || answer.early) {
      if (answer.progress || answer.id === this.#wanted) this.#listener.onMessage(answer);
      return;
    }
    this.#running = null;
    if (this.#outdated) return this.#sendQuestion();
    if (answer.id !== this.#wanted) return;
    if (!answer.error) this.#current = answer.id;
    this.#listener.onMessage(answer);
  }
}
