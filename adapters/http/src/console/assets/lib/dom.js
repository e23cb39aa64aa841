// @ts-check
// Builds and updates elements. A string always becomes text, never markup.

/**
 * @typedef {Node | string | false | null | undefined} Leaf
 * @typedef {Leaf | Children} Child
 * @typedef {Array<Child>} Children
 * @typedef {Record<string, string | number | boolean | undefined>} Attributes
 */

/** These would show a text in another order than the one in which a model reads it. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

/** @param {string} text */
export const printable = (text) => text.replace(REORDERING, '\ufffd');

/** @param {Child} child @returns {Node[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (!child) return [];
  return [typeof child === 'string' ? new Text(printable(child)) : child];
}

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {Child[]} children */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {string} href @param {Child} text */
export const link = (href, text) => h('a', { href }, text);

/** @param {string} text @param {() => unknown} onClick @param {Attributes} attributes */
export function button(text, onClick, attributes = {}) {
  const element = h('button', { type: 'button', ...attributes }, text);
  element.addEventListener('click', onClick);
  return element;
}

/**
 * Hears the buttons in `parent` that have `data-action`, which unlike others may be [patched]{@link patch}.
 * @param {HTMLElement} parent @param {(data: Record<string, string>, pressed: HTMLElement) => void} onPress
 */
export function onAction(parent, onPress) {
  parent.addEventListener('click', ({ target }) => {
    const pressed = /** @type {Element} */ (target).closest('button[data-action]');
    if (pressed instanceof HTMLElement) onPress(/** @type {Record<string, string>} */ (pressed.dataset), pressed);
  });
}

/**
 * Makes `parent` show `children`, touching only what differs, so that a poll keeps focus, selection, scroll and
 * open disclosures. An old node may stand in for a new one, so `children` must carry no listeners.
 * @param {Element} parent @param {Child[]} children
 */
export function patch(parent, ...children) {
  const wanted = nodes(children);
  const existing = [...parent.childNodes];
  wanted.forEach((node, index) => {
    const old = existing[index];
    if (!old) parent.append(node);
    else if (old instanceof Element && node instanceof Element && isAlike(old, node)) patch(old, ...node.childNodes);
    else if (!old.isEqualNode(node)) old.replaceWith(node);
  });
  for (const old of existing.slice(wanted.length)) old.remove();
}

/** The same tag and attributes, but for `open`, which is the reader's to set. @param {Element} a @param {Element} b */
function isAlike(a, b) {
  const names = [...a.getAttributeNames(), ...b.getAttributeNames()];
  return (
    a.tagName === b.tagName && names.every((name) => name === 'open' || a.getAttribute(name) === b.getAttribute(name))
  );
}
