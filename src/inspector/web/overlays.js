// What lies over the page: menus, dialogs and passing messages.

import { fill, h } from './dom.js';

const NOTICE_MS = 4000;
const MARGIN = 8;

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{label: string, hint?: string, run: () => void} | null} MenuItem Null is a rule. */

const notice = document.body.appendChild(h('div', { class: 'notice', role: 'status', hidden: true }));
let noticeTimer = 0;

/** @param {string} text */
export function notify(text) {
  fill(notice, text);
  notice.hidden = false;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MS + 20 * text.length);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Shows a modal layer, which Escape closes. At a point it is a popup, which a press outside closes too.
 * @param {HTMLDialogElement} layer
 * @param {Point} [at]
 */
export function open(layer, at) {
  document.body.append(layer);
  layer.addEventListener('close', () => layer.remove());
  layer.showModal();
  if (!at) return;
  layer.style.left = `${Math.max(MARGIN, Math.min(at.x, innerWidth - layer.offsetWidth - MARGIN))}px`;
  layer.style.top = `${Math.max(MARGIN, Math.min(at.y, innerHeight - layer.offsetHeight - MARGIN))}px`;
  layer.addEventListener('pointerdown', (event) => event.target === layer && layer.close());
  layer.addEventListener('contextmenu', (event) => event.preventDefault());
}

/** The point under an element, for a menu. @param {EventTarget | null} target */
export function below(target) {
  const { left, bottom } = /** @type {HTMLElement} */ (target).getBoundingClientRect();
  return { x: left, y: bottom + 4 };
}

/**
 * @param {Point} at
 * @param {MenuItem[]} items
 */
export function menu(at, items) {
  const tidy = items.filter((item, index) => item || (items[index - 1] && items.slice(index).some(Boolean)));
  const rows = tidy.map((item) => {
    if (!item) return h('hr');
    const onclick = () => {
      layer.close();
      item.run();
    };
    const hint = item.hint && h('span', { class: 'muted', 'aria-hidden': 'true' }, item.hint);
    return h('button', { class: 'quiet', role: 'menuitem', onclick }, h('span', { class: 'grow clip' }, item.label), hint);
  });
  const buttons = rows.filter((row) => row instanceof HTMLButtonElement);
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    buttons.at((buttons.findIndex((button) => button === document.activeElement) + step) % buttons.length)?.focus();
  };
  const layer = h('dialog', { class: 'popup', onkeydown }, h('div', { class: 'menu', role: 'menu' }, rows));
  open(layer, at);
}

/**
 * A dialog whose last action is the default. An action that gives a text is refused with it, and the dialog stays.
 * @param {string} title
 * @param {import('./dom.js').Child[]} content
 * @param {{label: string, run: () => string | void | Promise<unknown>}[]} actions
 */
export function dialog(title, content, actions) {
  const refusal = h('p', { class: 'refusal', role: 'alert' });
  const act = (/** @type {(typeof actions)[number]} */ action) => {
    const outcome = action.run();
    if (typeof outcome === 'string') fill(refusal, outcome);
    else layer.close();
  };
  const buttons = actions.map((action) =>
    action === actions.at(-1)
      ? h('button', { class: 'primary' }, action.label)
      : h('button', { type: 'button', onclick: () => act(action) }, action.label),
  );
  const cancel = h('button', { type: 'button', onclick: () => layer.close() }, actions.length > 0 ? 'Cancel' : 'Close');
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    act(actions[actions.length - 1]);
  };
  const form = h('form', { onsubmit }, h('h2', {}, title), content, refusal, h('footer', { class: 'row' }, cancel, buttons));
  /** @type {HTMLDialogElement} */
  const layer = h('dialog', { class: 'dialog', 'aria-label': title }, form);
  open(layer);
}

/**
 * Asks for a name.
 * @param {{title: string, action: string, value: string, note?: string}} question
 * @param {(name: string) => string | void} accept It may refuse, as an action of `dialog` does.
 */
export function askName({ title, action, value, note }, accept) {
  const input = h('input', { value, 'aria-label': 'Name', spellcheck: 'false', autocomplete: 'off' });
  dialog(title, [note && h('p', { class: 'muted' }, note), input], [{ label: action, run: () => accept(input.value.trim()) }]);
  input.select();
}
