// Times from an event to the end of the first frame that is painted with its result.

(() => {
  const area = /** @type {HTMLTextAreaElement} */ (document.querySelector("textarea"));
  const results = document.querySelector("[data-ref=results]");
  let began = 0;
  /** @type {(milliseconds: number) => void} */
  let finish = () => {};

  // A message posted from an animation frame arrives once that frame has been painted.
  const afterPaint = () =>
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => finish(performance.now() - began);
      channel.port2.postMessage(null);
    });

  // With Ctrl+V, the last key to go down is the V.
  addEventListener("keydown", (event) => (began = event.timeStamp), true);
  if (results) {
    const observer = new MutationObserver(() => results.ariaBusy === "false" && afterPaint());
    observer.observe(results, { attributeFilter: ["aria-busy"] });
  } else area.addEventListener("input", afterPaint);

  Object.assign(window, {
    arm() {
      Object.assign(window, { lap: new Promise((resolve) => (finish = resolve)) });
    },
  });
})();
