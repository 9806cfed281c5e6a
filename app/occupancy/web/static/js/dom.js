// Build elements. A string always becomes a text node, so no name can turn into markup.

/** h("a.button.primary", { href, onclick }, "Text", child). The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

/** Replace an element's children. Lists are flattened, and null, undefined, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Handlers are looked up at each event, so that a redrawn element can be given new ones. */
export function setHandlers(element, handlers) {
  element.handlers = handlers;
  for (const type of Object.keys(handlers)) element.addEventListener(type, handle);
}

const handle = (event) => event.currentTarget.handlers[event.type]?.(event);

/** A name such as binary_sensor.hall_motion, which may wrap after a dot or an underscore. */
export const breakable = (name) => name.split(/(?<=[._])/).map((part) => [part, h("wbr")]);

function build(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const handlers = {};
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) handlers[name.slice(2)] = value;
    else if (name === "style") setStyle(element, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  setHandlers(element, handlers);
  return fill(element, rest);
}

/** The content security policy forbids the style attribute, but not this. */
export function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}
