// The watched agent's variables at the moment shown. Those of the present can be edited.

import { h } from '../dom.js';
import { keyedList } from './widgets.js';

/** @import {Watched} from '../protocol.js' */
/** @import {Session} from './session.js' */
/** @typedef {Watched['variables'][number] & {value: string | null, changed: boolean}} Entry */

const FILTER_FROM = 12;
const ROUNDED_TYPES = /^(f32|f64|vec[234]|quat)$/;

/**
 * A value in short. The whole of it is shown while it is edited.
 * @param {Entry} entry
 */
function brief({ type, value }) {
  if (value === null || !ROUNDED_TYPES.test(type)) return value ?? '';
  const short = value.replace(/-?\d+\.\d+(?![\de])/g, (digits) => {
    const number = Number(digits);
    return String(Number(Math.abs(number) < 0.1 && !value.includes('(') ? number.toPrecision(2) : number.toFixed(2)));
  });
  return short.replace(/^\w+\((.*)\)$/, '$1');
}

/**
 * @param {Session} session
 * @param {Entry} entry
 */
function row(session, entry) {
  const { name, type, scope } = entry;
  const input = h('input', { class: 'mono', 'aria-label': `Value of ${name}`, placeholder: 'unset', spellcheck: 'false' });
  /** @type {{agent: string | null, text: string} | null} Whose value is being edited, and what it was. */
  let edit = null;

  const abandon = () => {
    edit = null;
    input.blur();
  };
  input.addEventListener('focus', () => {
    if (input.readOnly || edit) return;
    edit = { agent: session.agent, text: entry.value ?? '' };
    input.value = edit.text;
    input.select();
  });
  input.addEventListener('blur', () => {
    // Going to another window is not the end of an edit.
    if (edit && document.activeElement === input) return;
    if (edit && input.value !== edit.text) session.set(name, input.value);
    edit = null;
  });
  input.addEventListener('keydown', (event) => {
    if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
    if (event.key === 'Enter' && edit) session.set(name, input.value);
    event.stopPropagation();
    abandon();
  });

  const kind = h('span', { class: 'live-type' }, scope === 'agent' ? type : `${scope} ${type}`);
  const element = h('label', { class: 'live-value' }, h('span', { class: 'clip', title: name }, name), kind, input);
  const update = (/** @type {Entry} */ latest) => {
    entry = latest;
    input.readOnly = !entry.editable;
    element.classList.toggle('changed', entry.changed);
    if (edit && (edit.agent !== session.agent || session.gone)) abandon();
    if (!edit && input.value !== brief(entry)) input.value = brief(entry);
  };
  return { element, update };
}

/** @param {Session} session */
export function valuesView(session) {
  const filter = h('input', { type: 'search', placeholder: 'Filter', 'aria-label': 'Filter the values', oninput: () => session.changed() });
  const list = h('div', { class: 'live-values' });
  const none = h('p', { class: 'muted' }, 'No variables.');
  const show = keyedList(list, ({ name, type, scope }) => `${scope} ${type} ${name}`, (/** @type {Entry} */ entry) => row(session, entry));

  session.onChange(() => {
    const { moments, index, shown, isPast } = session.history;
    const before = moments[index - 1];
    const isStill = isPast || session.frame?.paused === true;
    const entries = (shown?.variables ?? []).map((variable, at) => {
      const value = shown?.values[at] ?? null;
      const changed = isStill && before?.variables[at]?.name === variable.name && before.values[at] !== value;
      return { ...variable, value, changed, editable: variable.editable && !isPast && !session.gone };
    });
    filter.hidden = entries.length < FILTER_FROM;
    const wanted = filter.hidden ? '' : filter.value.toLowerCase();
    show(entries.filter(({ name }) => name.toLowerCase().includes(wanted)));
    none.hidden = !shown || list.childElementCount > 0;
  });
  return h('div', { class: 'section' }, h('div', { class: 'row live-values-head' }, h('h3', { class: 'grow' }, 'Values'), filter), list, none);
}
