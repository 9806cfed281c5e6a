// Bring what is on the page into line with a new drawing of it, keeping the focus, typed text and open menus.

import { fill, h, setHandlers } from "./dom.js";

// Attributes that the user or a running action sets, and a drawing knows nothing of.
const NOT_DRAWN = new Set(["open", "aria-busy", "aria-disabled", "style"]);

/**
 * The new elements serve only as a pattern where old ones match, so a handler in them must find elements through its
 * event. Siblings that must never be mistaken for each other need a `data-key`. The inside of a `.trouble` is left alone.
 */
export function redraw(element, ...children) {
  matchChildren(element, fill(h("div"), children));
  return element;
}

const kindOf = (node) => [node.nodeName, node.classList?.[0], node.dataset?.key].join();

function matchChildren(element, pattern) {
  const spare = Map.groupBy(element.childNodes, kindOf);
  const nodes = [...pattern.childNodes].map((wanted) => {
    const old = spare.get(kindOf(wanted))?.shift();
    return old ? match(old, wanted) : wanted;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = element.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else element.insertBefore(node, next);
  }
}

function match(node, pattern) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== pattern.data) node.data = pattern.data;
    return node;
  }
  for (const name of new Set([...node.getAttributeNames(), ...pattern.getAttributeNames()])) {
    const value = pattern.getAttribute(name);
    if (NOT_DRAWN.has(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
    if (name === "checked" || name === "selected") node[name] = value !== null;
  }
  if (node.style.cssText !== pattern.style.cssText) node.style.cssText = pattern.style.cssText;
  setHandlers(node, pattern.handlers);
  if (!node.matches(".trouble")) matchChildren(node, pattern);
  return node;
}
