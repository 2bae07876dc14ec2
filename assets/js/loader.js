// Streamlit runs this from a blob, where relative imports fail, so it only fetches the real module.

/** @type {WeakMap<Element, AbortController>} */
const mounted = new WeakMap();

/** @param {{data: import("./protocol").Config, parentElement: HTMLElement}} component */
export default function ({ data, parentElement }) {
  const root = /** @type {HTMLElement} */ (parentElement.querySelector(".tv-app"));
  // It is called again on every rerun and change of theme.
  let life = mounted.get(root);
  if (!life || life.signal.aborted) {
    const { signal } = (life = new AbortController());
    mounted.set(root, life);
    import(new URL(`${data.base}/js/${data.module}.js`, location.href).href).then(
      (module) => signal.aborted || module.mount(root, data, signal),
      () => root.replaceChildren("The page could not be loaded. Is the server running? Reload."),
    );
  }
  return () => mounted.get(root)?.abort();
}
