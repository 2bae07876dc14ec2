// A WebSocket that reconnects, and whose answer to a key can be drawn in that key's own frame.
//
// After a key press, Chromium delivers no message until it has painted, so an answer that takes
// 2 ms would still miss the frame. The socket therefore lives in a worker, which also leaves each
// message in shared memory. Just before painting, the page looks there once, and never waits.
// Where shared memory is not allowed (plain HTTP from another computer), answers are a frame later.

const MAILBOX_BYTES = 1 << 19;

export class Socket {
  #worker = new Worker(new URL("socket-worker.js", import.meta.url));
  /** The number and size of the latest message, then its UTF-8. */
  #mailbox = crossOriginIsolated ? new SharedArrayBuffer(MAILBOX_BYTES) : null;
  #delivered = 0;
  #connection = 0;
  #onMessage;

  /**
   * @param {URL} url
   * @param {(raw: string) => void} onMessage
   * @param {(isOpen: boolean) => void} onConnection
   * @param {AbortSignal} signal
   */
  constructor(url, onMessage, onConnection, signal) {
    this.#onMessage = onMessage;
    this.#worker.postMessage({ url: url.href, mailbox: this.#mailbox });
    this.#worker.onerror = () => onConnection(false);
    this.#worker.onmessage = ({ data }) => {
      if ("raw" in data) return this.#deliver(data.number, data.raw);
      this.#connection = data.connection;
      onConnection(data.isOpen);
    };
    signal.addEventListener("abort", () => this.#worker.terminate());
  }

  /** @param {string} raw */
  send(raw) {
    this.#worker.postMessage({ raw, connection: this.#connection });
    if (this.#mailbox) requestAnimationFrame(() => this.#peek());
  }

  #peek() {
    if (!this.#mailbox) return;
    const header = new Int32Array(this.#mailbox, 0, 2);
    const number = Atomics.load(header, 0);
    if (number !== this.#delivered + 1) return;
    const copy = new Uint8Array(this.#mailbox, header.byteLength, header[1]).slice();
    // The worker may have begun the next message while this one was copied.
    if (Atomics.load(header, 0) === number) this.#deliver(number, new TextDecoder().decode(copy));
  }

  /**
   * @param {number} number
   * @param {string} raw
   */
  #deliver(number, raw) {
    if (number <= this.#delivered) return;
    this.#delivered = number;
    this.#onMessage(raw);
  }
}
