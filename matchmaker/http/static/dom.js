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
  document.dispatchEvent(new Event("rendered"));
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

const targets = (element) =>
  [...element.querySelectorAll("a, button")].map((one) => one.href ?? one.dataset.subject).join();

let returnTo = null;

// While a dialog has the focus, this is where it will go back to.
export function keepPlace(element) {
  returnTo = element;
}

const actedOn = new WeakSet();

// A list must show what its own button has just done, though the focus is back in it.
export function expectChange(button) {
  const list = button.closest(".steady");
  if (list) actedOn.add(list);
}

// A touch leaves :hover behind, with no pointer there.
function inUse(element) {
  const pointedAt = element.matches(":hover") && matchMedia("(hover: hover)").matches;
  return pointedAt || element.contains(document.activeElement) || element.contains(returnTo);
}

function patch(old, wanted) {
  if (old.isEqualNode(wanted)) return;
  // A link must not become another while somebody is about to follow it.
  if (old.classList?.contains("steady") && inUse(old) && targets(old) !== targets(wanted)) {
    if (!actedOn.delete(old)) return old.classList.add("held");
  }
  const another = old.nodeName !== wanted.nodeName || old.dataset?.action !== wanted.dataset?.action;
  if (another || old.nodeType === Node.TEXT_NODE) return old.replaceWith(wanted);
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) old.setAttribute(name, value);
  patchChildren(old, wanted);
}
