// Small parts that the debugger's views share.

import { fill, h, icon } from '../dom.js';

export const ICONS = {
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  resume: 'M5 3l8 5-8 5z',
  step: 'M3.5 3.5l6.5 4.5-6.5 4.5zM12.5 3.5v9',
  reset: 'M3 8a5 5 0 1 0 1.6-3.7L3 5.8M3 2.8v3h3',
  previous: 'M10 3.5L5.5 8l4.5 4.5',
  next: 'M6 3.5L10.5 8 6 12.5',
  close: 'M4.5 4.5l7 7M11.5 4.5l-7 7',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  follow: 'M8 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M8 1.5v3.5M8 11v3.5M1.5 8H5M11 8h3.5',
  lower: 'M3.5 6L8 10.5 12.5 6',
  raise: 'M3.5 10L8 5.5l4.5 4.5',
};

const COUNT = new Intl.NumberFormat('en');

/** @param {number} count */
export function formatCount(count) {
  return COUNT.format(count);
}

/**
 * Sets text only if it differs, so that a frame does not undo a selection.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {HTMLButtonElement} button
 * @param {string} path
 * @param {string} label
 */
export function setIcon(button, path, label) {
  if (button.title === label) return;
  button.title = button.ariaLabel = label;
  fill(button, icon(path));
}

/**
 * Makes a function that keeps an element's children in step with a list. A child that stays is never moved unless the
 * order changes, so that frames do not disturb a click or an edit.
 * @template Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => {element: HTMLElement, update?: (item: Item) => void}} make
 * @returns {(items: Item[]) => void}
 */
export function keyedList(parent, keyOf, make) {
  /** @type {Map<string, ReturnType<typeof make>>} */
  let rows = new Map();
  return (items) => {
    const old = rows;
    rows = new Map(items.map((item) => [keyOf(item), old.get(keyOf(item)) ?? make(item)]));
    for (const [key, row] of old) if (!rows.has(key)) row.element.remove();
    let next = parent.firstElementChild;
    for (const row of rows.values()) {
      if (row.element === next) next = next.nextElementSibling;
      else parent.insertBefore(row.element, next);
    }
    for (const item of items) rows.get(keyOf(item))?.update?.(item);
  };
}

const ACTION_COLOURS = 10;
/** @type {Map<string, string>} */
const colours = new Map();

/**
 * The CSS variable of an action's colour. It goes by the label, so it outlasts a reload.
 * @param {string} label
 */
export function actionColour(label) {
  const colour = colours.get(label) ?? `--action-${colours.size % ACTION_COLOURS}`;
  colours.set(label, colour);
  return colour;
}

/** @param {string} colour A CSS variable. */
export function swatch(colour) {
  const element = h('span', { class: 'live-swatch' });
  element.style.background = `var(${colour})`;
  return element;
}
