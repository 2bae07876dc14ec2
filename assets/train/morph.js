// Brings an element up to date with new HTML, keeping the nodes that are the same. From one step to
// the next most are, and laying them all out again would take more than a frame.

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * @param {Element} target
 * @param {string} html Escaped already.
 */
export function morph(target, html) {
  if (shown.get(target) === html) return;
  shown.set(target, html);
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(target, template.content);
}

/**
 * @param {Element} target
 * @param {Element | DocumentFragment} wanted
 */
function morphChildren(target, wanted) {
  const [old, fresh] = [[...target.childNodes], [...wanted.childNodes]];
  /** @type {ChildNode | null} */
  let kept = null;
  while (old.length && fresh.length && old[old.length - 1].isEqualNode(fresh[fresh.length - 1])) {
    kept = old.pop() ?? null;
    fresh.pop();
  }
  for (const node of old.splice(fresh.length)) node.remove();
  fresh.forEach((node, index) => {
    if (!old[index]) target.insertBefore(node, kept);
    else if (!old[index].isEqualNode(node)) morphNode(old[index], node);
  });
}

/**
 * @param {ChildNode} node
 * @param {ChildNode} wanted
 */
function morphNode(node, wanted) {
  if (node.nodeName !== wanted.nodeName) return node.replaceWith(wanted);
  if (!(node instanceof Element && wanted instanceof Element))
    return void (node.nodeValue = wanted.nodeValue);
  for (const name of node.getAttributeNames())
    if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  morphChildren(node, wanted);
}
