// The socket that carries keystrokes. It hands on only the answer to the newest question.

import { UNREACHABLE } from "./server.js";

/** @import {Failure, Progress, SplitAnswer} from "./protocol" */

// While one split runs, newer ones wait and only the last is sent. Past this, it is overtaken.
const PATIENCE_MS = 1500;
const RETRY_MS = 1000;

/**
 * @typedef {object} Listener
 * @property {() => object} question Builds the request, at the moment it is sent.
 * @property {(answer: SplitAnswer) => void} onAnswer
 * @property {(failure: Failure) => void} onFailure
 * @property {(progress: Progress) => void} onProgress
 */

export class Live {
  /** @type {WebSocket | undefined} */
  #socket;
  #listener;
  #lastId = 0;
  /** @type {{id: number, since: number} | null} */
  #running = null;
  /** The split whose answer may be shown: zero once the input has moved on. */
  #wanted = 0;
  #outdated = false;
  #overtake = 0;
  /** The split on screen, which look-ups refer to. Zero while a newer one is due. */
  #current = 0;
  /** @type {Map<number, (answer: any) => void>} */
  #lookUps = new Map();

  /**
   * @param {string} base
   * @param {Listener} listener
   * @param {AbortSignal} signal
   */
  constructor(base, listener, signal) {
    this.#listener = listener;
    this.#connect(new URL(`${base}/live`, location.href.replace(/^http/, "ws")), signal);
    signal.addEventListener("abort", () => this.#socket?.close());
  }

  /** The input has changed. `urgent` does not wait for a running split, such as a download. */
  ask(urgent = false) {
    this.forget();
    this.#outdated = true;
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    const patience = this.#running ? this.#running.since + PATIENCE_MS - performance.now() : 0;
    if (urgent || patience <= 0) this.#sendSplit();
    else this.#overtake = setTimeout(() => this.#sendSplit(), patience);
  }

  /** Drop whatever is still to come. */
  forget() {
    clearTimeout(this.#overtake);
    this.#current = 0;
    this.#outdated = false;
    this.#wanted = 0;
  }

  /**
   * Ask about the split on screen. Null if it has been replaced in the meantime.
   * @param {{op: "window" | "inspect"} & Record<string, unknown>} request
   * @returns {Promise<any>}
   */
  async lookUp(request) {
    const of = this.#current;
    if (!of) return null;
    const id = this.#send({ ...request, of });
    const answer = await new Promise((resolve) => this.#lookUps.set(id, resolve));
    return answer && !answer.stale && of === this.#current ? answer : null;
  }

  /**
   * @param {URL} url
   * @param {AbortSignal} signal
   */
  #connect(url, signal) {
    if (signal.aborted) return;
    const socket = (this.#socket = new WebSocket(url));
    socket.onopen = () => this.ask(true);
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = () => {
      this.forget();
      this.#running = null;
      for (const resolve of this.#lookUps.values()) resolve(null);
      this.#lookUps.clear();
      if (signal.aborted) return;
      this.#listener.onFailure({ error: `${UNREACHABLE} Reconnecting…` });
      setTimeout(() => this.#connect(url, signal), RETRY_MS);
    };
  }

  /** @param {object} request */
  #send(request) {
    this.#socket?.send(JSON.stringify({ ...request, id: ++this.#lastId }));
    return this.#lastId;
  }

  #sendSplit() {
    this.forget();
    this.#wanted = this.#send({ op: "split", ...this.#listener.question() });
    this.#running = { id: this.#wanted, since: performance.now() };
  }

  /** @param {any} answer */
  #receive(answer) {
    this.#lookUps.get(answer.id)?.(answer);
    this.#lookUps.delete(answer.id);
    if (answer.id !== this.#running?.id) return;
    if (answer.progress) return this.#listener.onProgress(answer.progress);
    this.#running = null;
    if (this.#outdated) return this.#sendSplit();
    if (answer.id !== this.#wanted) return;
    if (answer.error) return this.#listener.onFailure(answer);
    this.#current = answer.id;
    this.#listener.onAnswer(answer);
  }
}
