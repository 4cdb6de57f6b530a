// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

function present(children) {
  return [children].flat(Infinity).filter((child) => child != null && child !== false);
}

export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Changes only what differs, so that focus, selection and scrolling survive a refresh.
export function render(target, children) {
  patchChildren(target, html("div", {}, children));
}

function patchChildren(old, wanted) {
  const nodes = [...wanted.childNodes];
  while (old.childNodes.length > nodes.length) old.lastChild.remove();
  nodes.forEach((node, index) => {
    const existing = old.childNodes[index];
    if (existing) patch(existing, node);
    else old.append(node);
  });
}

function patch(old, wanted) {
  if (old.isEqualNode(wanted)) return;
  if (old.nodeName !== wanted.nodeName || old.nodeType === Node.TEXT_NODE) return old.replaceWith(wanted);
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) old.setAttribute(name, value);
  patchChildren(old, wanted);
}
