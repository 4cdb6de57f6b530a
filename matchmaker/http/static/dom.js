// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

function present(children) {
  return [children].flat(Infinity).filter((child) => child != null && child !== false && child !== "");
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

let showingOwnAction = 0;

// No list is held still during `refresh`, which shows what the reader has just done.
export async function withoutHolding(refresh) {
  showingOwnAction++;
  try {
    await refresh();
  } finally {
    showingOwnAction--;
  }
}

function isSelected(element) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.containsNode(element, true);
}

// A touch leaves :hover behind, with no pointer there.
function inUse(element) {
  const pointedAt = element.matches(":hover") && matchMedia("(hover: hover)").matches;
  return pointedAt || element.contains(document.activeElement) || element.contains(returnTo);
}

function patch(old, wanted) {
  if (old.isEqualNode(wanted)) return;
  // A link must not become another while somebody is about to follow it, nor words while they are being copied.
  const aimedAt = old.classList?.contains("steady") && inUse(old) && targets(old) !== targets(wanted);
  const copied = old.classList?.contains("told") && wanted.classList?.contains("told") && isSelected(old);
  if ((aimedAt || copied) && !showingOwnAction) return old.classList.add("held");
  const another = old.nodeName !== wanted.nodeName || old.dataset?.action !== wanted.dataset?.action;
  if (another || old.nodeType === Node.TEXT_NODE) return old.replaceWith(wanted);
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) old.setAttribute(name, value);
  patchChildren(old, wanted);
}
