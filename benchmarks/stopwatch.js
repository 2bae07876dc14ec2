// Times from an event to the end of the first frame that is painted with its result.

(() => {
  const area = /** @type {HTMLTextAreaElement} */ (document.querySelector("textarea"));
  const results = document.querySelector("[data-ref=results]");
  let began = 0;
  /** @type {(milliseconds: number) => void} */
  let finish = () => {};

  // A resize is observed in the first frame to be laid out from now on, even one already under
  // way, and a message posted from there arrives once that frame has been painted.
  const probe = document.body.appendChild(document.createElement("div"));
  probe.style.cssText = "position: fixed; contain: strict; width: 1px; height: 1px";
  const channel = new MessageChannel();
  channel.port1.onmessage = () => finish(performance.now() - began);
  const frames = new ResizeObserver(() => {
    frames.disconnect();
    channel.port2.postMessage(null);
  });
  const afterPaint = () => frames.observe(probe);

  // With Ctrl+V, the last key to go down is the V.
  addEventListener(
    "keydown",
    (event) => {
      began = event.timeStamp;
      Object.assign(window, { lap: new Promise((resolve) => (finish = resolve)) });
    },
    true,
  );
  if (results) {
    const observer = new MutationObserver(() => results.ariaBusy === "false" && afterPaint());
    observer.observe(results, { attributeFilter: ["aria-busy"] });
  } else area.addEventListener("input", afterPaint);
})();
