// Every element is made here. Text is only ever added as text nodes, so no name can become markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), value);
    } else if (name === "style") {
      // The content security policy refuses a style attribute, but not this.
      Object.assign(element.style, value);
    } else if (value !== undefined && value !== null && value !== false) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  return fill(element, children);
}

/** Makes an HTML element. An attribute whose value is a function is a listener, such as onclick. */
export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const flatten = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Replaces an element's children. They may be nested in lists, and false, null and undefined are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...flatten(children));
  return element;
}

/** Is as fill, for children that are elements, but those that it has already never leave the page. */
export function arrange(element, ...children) {
  const wanted = flatten(children);
  for (const child of [...element.children]) {
    if (!wanted.includes(child)) child.remove();
  }
  for (const [i, child] of wanted.entries()) {
    const present = element.children.item(i);
    if (present !== child) element.insertBefore(child, present);
  }
  return element;
}
