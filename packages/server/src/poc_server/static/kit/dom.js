/** Builds elements. A string is always inserted as text, never as markup. */

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, any>} Attributes */

/**
 * Replaces what an element holds. If the keyboard's focus was in there, it stays there.
 * @template {Element} T
 * @param {T} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const shown = children.flat(2).filter((child) => child || child === 0);
  const focused = document.activeElement;
  const heldFocus = focused && focused !== element && element.contains(focused);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  if (heldFocus) refocus(element, focused);
  return element;
}

/**
 * Focuses the control that stands for `lost`, or else the place where it was.
 * @type {(place: Element, lost: Element) => void}
 */
function refocus(place, lost) {
  const name = (/** @type {Element} */ one) => one.ariaLabel ?? one.textContent;
  const same = lost.isConnected
    ? lost
    : [...place.querySelectorAll(lost.localName)].find((one) => name(one) && name(one) === name(lost));
  /** @type {HTMLElement | undefined} */ (same)?.focus({ preventScroll: true });
  for (
    let near = /** @type {HTMLElement | null} */ (place);
    near && document.activeElement === document.body;
    near = near.parentElement
  ) {
    if (!near.hasAttribute("tabindex")) near.tabIndex = -1;
    near.focus({ preventScroll: true });
  }
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {string | Attributes} attributes A string is the class. `onclick` and the like take a function.
 * @param {Child[]} children
 */
function built(element, attributes, children) {
  const given = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(given)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes
 * @param {...Child} children
 */
export const h = (tag, attributes = "", ...children) => built(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes, ...children) =>
  built(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
