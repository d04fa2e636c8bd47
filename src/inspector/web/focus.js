// Keeping the keyboard in the field where the designer is typing, while panels are built anew.

import { fill } from './dom.js';

/** @typedef {import('./protocol.js').Element} Element */

/** @type {WeakMap<object, {element: Element, name: string}>} The attribute that each field edits. */
const subjects = new WeakMap();

/**
 * Says which attribute a field edits, so that its successor can be found.
 * @template {HTMLElement} Field
 * @param {Field} field
 * @param {Element} element
 * @param {string} name
 */
export function tracked(field, element, name) {
  subjects.set(field, { element, name });
  return field;
}

/**
 * As `fill`, but the focus goes on to the new field for the same attribute.
 * @param {HTMLElement} panel
 * @param {...(import('./dom.js').Child | import('./dom.js').Child[])} children
 */
export function refill(panel, ...children) {
  const old = /** @type {HTMLInputElement} */ (document.activeElement);
  const subject = panel.contains(old) ? subjects.get(old) : undefined;
  fill(panel, ...children);
  const isHeir = (/** @type {object} */ field) => subjects.get(field)?.element === subject?.element && subjects.get(field)?.name === subject?.name;
  const heir = subject && /** @type {HTMLInputElement | undefined} */ ([...panel.querySelectorAll('input, textarea, select')].find(isHeir));
  if (!heir) return;
  heir.closest('details')?.toggleAttribute('open', true);
  heir.focus();
  if (heir.value === old.value) heir.setSelectionRange?.(old.selectionStart, old.selectionEnd);
  else heir.setSelectionRange?.(heir.value.length, heir.value.length);
}

/** Whether the keyboard is in a field or a dialog. */
export const isTyping = () => Boolean(document.activeElement?.closest('input, textarea, select, dialog'));

/** Has a field that takes effect when it is left do so now. */
export function commitTyping() {
  if (document.activeElement?.matches('[data-commits]')) document.activeElement.dispatchEvent(new Event('change'));
}
