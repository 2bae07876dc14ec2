// The other half of socket.js.

const RETRY_MS = 1000;

addEventListener(
  "message",
  ({ data: { url, mailbox } }) => {
    const header = mailbox && new Int32Array(mailbox, 0, 2);
    let [messages, connections] = [0, 0];

    /** @param {string} raw */
    const leaveInMailbox = (raw) => {
      const bytes = new TextEncoder().encode(raw);
      if (bytes.length > mailbox.byteLength - header.byteLength) return;
      Atomics.store(header, 0, 0);
      new Uint8Array(mailbox, header.byteLength).set(bytes);
      header[1] = bytes.length;
      Atomics.store(header, 0, messages);
    };

    const connect = () => {
      const socket = new WebSocket(url);
      const connection = ++connections;
      socket.onopen = () => postMessage({ isOpen: true, connection });
      socket.onmessage = ({ data: raw }) => {
        messages += 1;
        if (mailbox) leaveInMailbox(raw);
        postMessage({ number: messages, raw });
      };
      socket.onclose = () => {
        postMessage({ isOpen: false, connection });
        setTimeout(connect, RETRY_MS);
      };
      // An edit means nothing to a connection that never saw the text before it.
      onmessage = ({ data }) => {
        if (data.connection === connection && socket.readyState === socket.OPEN)
          socket.send(data.raw);
      };
    };
    connect();
  },
  { once: true },
);
