// The keyboard, and the list of what it does.

import { viewport } from './canvas.js';
import { h } from './dom.js';
import { dialog } from './overlays.js';

/**
 * @typedef {object} Key
 * @property {string} group
 * @property {string} label
 * @property {string[]} keys Such as `Ctrl+Shift+Z`. `Ctrl` is also the command key.
 * @property {'canvas' | 'page' | 'edits'} scope Only on the canvas; anywhere that it would not be text; or there and in
 *   the fields that edit the tree as one types.
 * @property {() => unknown} [run] Without it, the key is only listed.
 */

/** @type {Key[]} */
const all = [];

/** @param {Key} key */
export function addKey(key) {
  all.push(key);
}

/**
 * Whether keys and the clipboard are meant for the nodes. They are not when the focus has fallen to the page, as it does
 * when its field goes.
 * @param {EventTarget | null} focus
 */
export const isOnCanvas = (focus = document.activeElement) => focus === viewport;

/** @param {KeyboardEvent} event */
function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  // Shift is a part of a mark such as `?`, and is not named with it.
  const isMark = key.length === 1 && !/\p{L}/u.test(key);
  const name = key === ' ' ? 'Space' : key.length === 1 ? key.toUpperCase() : key.replace('Arrow', '');
  return [(ctrlKey || metaKey) && 'Ctrl', altKey && 'Alt', shiftKey && !isMark && 'Shift', name].filter(Boolean).join('+');
}

/**
 * @param {Key} key
 * @param {KeyboardEvent} event
 */
function applies({ scope }, event) {
  const field = /** @type {HTMLElement} */ (event.target).closest('input, textarea, select');
  if (scope === 'canvas') return isOnCanvas(event.target);
  if (scope === 'edits') return !field || field.matches('[data-edits]');
  return !field || event.ctrlKey || event.metaKey || /^F\d/.test(event.key);
}

/** @param {(letter: string) => void} typed For a letter on the canvas that no key has taken. */
export function listenToKeys(typed) {
  addEventListener('keydown', (event) => {
    if (event.defaultPrevented || document.querySelector('dialog[open]')) return;
    const name = nameOf(event);
    const key = all.find((key) => key.run && key.keys.includes(name) && applies(key, event));
    const isLetter = isOnCanvas(event.target) && /^(Shift\+)?\p{L}$/u.test(name);
    if (key || isLetter) event.preventDefault();
    if (key) key.run?.();
    else if (isLetter) typed(event.key);
  });
}

export function showKeys() {
  const row = (/** @type {Key} */ { label, keys }) => h('div', { class: 'row' }, h('span', { class: 'grow' }, label), keys.map((key) => h('kbd', {}, key)));
  const groups = [...new Set(all.map(({ group }) => group))];
  const sections = groups.map((name) => h('section', {}, h('h3', {}, name), all.filter(({ group }) => group === name).map(row)));
  dialog('Keys', [h('div', { class: 'keys' }, sections)], []);
}
