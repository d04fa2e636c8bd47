// Building elements. A string is only ever text.

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * Makes an element. A function is a listener (`onclick`), `true` is an empty attribute, and `false` or null is none.
 * `value` and `checked` are set as properties.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} [attributes]
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value);
    else if (name === 'value' || name === 'checked') Object.assign(element, { [name]: value });
    else if (value === true) element.setAttribute(name, '');
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  }
}

/**
 * An icon of strokes on a grid of 16 by 16, in the colour of the text.
 * @param {string} path SVG path data.
 */
export function icon(path) {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('class', 'icon');
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(document.createElementNS(namespace, 'path')).setAttribute('d', path);
  return svg;
}

/**
 * A button that shows only an icon.
 * @param {string} path
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 */
export function iconButton(path, label, onclick) {
  return h('button', { type: 'button', class: 'quiet square', title: label, 'aria-label': label, onclick }, icon(path));
}
