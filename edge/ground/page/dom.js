// Describes elements with h() and brings the document in line with render(). Elements are kept between
// updates, and with them the keyboard's focus and half-typed text. Strings go in as text, never as markup.

export const $ = (selector) => document.querySelector(selector);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** `name` is a tag with any #id and .classes. A `key` among the `props` tells siblings apart. */
export const h = (name, props, ...children) => ({ name, props: props ?? {}, children });

const PROPERTIES = new Set(["value", "checked"]);
const drawn = new WeakMap();

export function render(parent, ...children) {
  const spare = group(parent.childNodes);
  const nodes = children.flat(Infinity).filter(Boolean).map((child) => {
    const node = spare.get(identity(child))?.shift() ?? create(child);
    update(node, child);
    return node;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  // Only what is out of place is moved, since a moved element loses the focus.
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

const identity = (child) => (child?.name ? `${child.name} ${child.props.key}` : "text");

function group(nodes) {
  const groups = new Map();
  for (const node of nodes) {
    const key = identity(drawn.get(node));
    if (groups.has(key)) groups.get(key).push(node);
    else groups.set(key, [node]);
  }
  return groups;
}

function create({ name }) {
  if (!name) return new Text();
  const [tag, ...parts] = name.split(/(?=[#.])/);
  const element = document.createElement(tag);
  for (const part of parts) {
    if (part[0] === "#") element.id = part.slice(1);
    else element.classList.add(part.slice(1));
  }
  return element;
}

function update(node, child) {
  if (!child.name) return setText(node, String(child));
  const before = drawn.get(node)?.props ?? {};
  const { props } = child;
  drawn.set(node, child);
  if (!props.svg && node.type !== "textarea") render(node, child.children);
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (PROPERTIES.has(name)) {
      if (node[name] !== value) node[name] = value;
    } else if (value === before[name] || name === "key") continue;
    else if (name.startsWith("on")) node[name] = value;
    else if (name === "style") node.style.cssText = value;
    else if (name === "svg") node.innerHTML = value; // the station's diagram, which holds no user's text
    else if (name.startsWith("aria-") && value != null) node.setAttribute(name, value);
    else if (value === false || value == null) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? "" : value);
  }
}
