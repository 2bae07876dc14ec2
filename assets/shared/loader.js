// Streamlit runs this from a blob, where relative imports fail, so it only fetches the real module.

/** @type {WeakMap<Element, AbortController>} */
const mounted = new WeakMap();

/**
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 */
function keepStreamlitOut(root, signal) {
  // Streamlit's one-key shortcuts, such as R to rerun, would fire as the user types.
  for (const type of ["keydown", "keyup", "keypress"])
    root.addEventListener(type, (event) => event.stopPropagation(), { signal });
  // Without its server, Streamlit opens a dialog that blocks typing. The page reports that itself.
  const dismiss = () => {
    if (document.querySelector("[data-test-connection-state=CONNECTED]")) return;
    const close = document.querySelector("[data-testid=stDialog] button[aria-label=Close]");
    if (close instanceof HTMLElement) close.click();
  };
  const timer = setInterval(dismiss, 250);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** @param {{data: Uint8Array, parentElement: HTMLElement}} component */
export default function ({ data, parentElement }) {
  return loadPage(JSON.parse(new TextDecoder().decode(data)), parentElement);
}

/**
 * @param {import("./protocol").Config} given
 * @param {HTMLElement} parentElement
 */
export function loadPage(given, parentElement) {
  // Behind a proxy that strips a prefix, only the browser knows the whole path.
  const { tokvizRoot } = /** @type {{tokvizRoot?: string}} */ (window);
  const data = tokvizRoot ? { ...given, base: `${tokvizRoot}_tokviz` } : given;
  const root = /** @type {HTMLElement} */ (parentElement.querySelector(".tv-app"));
  // It is called again on every rerun and change of theme.
  let life = mounted.get(root);
  if (!life || life.signal.aborted) {
    const { signal } = (life = new AbortController());
    mounted.set(root, life);
    keepStreamlitOut(root, signal);
    const load = (/** @type {string} */ name) =>
      import(new URL(`${data.base}/assets/${name}.js`, location.href).href);
    // Plotly takes longest, so it starts first. If it fails, the chart tries again and says so.
    if (data.plotly)
      load("shared/chart")
        .then((chart) => chart.loadPlotly(data.base, data.plotly))
        .catch(() => {});
    load(`${data.name}/page`)
      .then((module) => signal.aborted || module.mount(root, data, signal))
      .catch((error) => {
        console.error(error);
        root.replaceChildren(
          `The page could not be loaded (${error}). Is the server running? Reload.`,
        );
      });
  }
  return () => mounted.get(root)?.abort();
}
