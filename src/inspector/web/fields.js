// Fields that edit an attribute as one types. An empty one takes the attribute away.

import { variablesAt } from './catalog.js';
import { viewport } from './canvas.js';
import { call } from './connection.js';
import { fill, h, iconButton } from './dom.js';
import { attribute } from './elements.js';
import { tracked } from './focus.js';
import { ICONS } from './icons.js';
import { below, menu, messageOf, notify } from './overlays.js';
import { edit, setAttribute } from './store.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {{element: Element, name: string, label: string, hint?: string}} Binding */

/**
 * @template {'input' | 'textarea'} Tag
 * @param {Tag} tag
 * @param {Binding} binding
 */
export function textField(tag, { element, name, label, hint }) {
  /** @type {() => void} */
  const oninput = () =>
    edit(`edit ${label}`, () => {
      setAttribute(element, name, field.value || null);
      return element;
    }, field);
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== 'Escape' && (event.key !== 'Enter' || event.shiftKey)) return;
    event.preventDefault();
    viewport.focus();
  };
  const value = attribute(element, name) ?? '';
  const field = h(tag, { value, placeholder: hint, 'aria-label': label, rows: 1, spellcheck: 'false', 'data-edits': true, oninput, onkeydown });
  return tracked(field, element, name);
}

/**
 * A name that others refer to, and that so changes only once it is whole.
 * @param {Binding} binding
 * @param {(from: string, to: string) => unknown} rename It throws to refuse.
 */
export function nameField({ element, name, label }, rename) {
  let from = attribute(element, name) ?? '';
  const onchange = async () => {
    const [before, to] = [from, field.value.trim()];
    if (to === before) return;
    from = to;
    try {
      await rename(before, to);
    } catch (error) {
      field.value = from = before;
      notify(messageOf(error));
    }
  };
  const field = h('input', { class: 'mono grow', value: from, 'aria-label': label, spellcheck: 'false', 'data-commits': true, onchange });
  return tracked(field, element, name);
}

/**
 * @param {Binding} binding Its hint, if it has one, stands for no attribute.
 * @param {string[]} choices
 */
export function choiceField({ element, name, label, hint }, choices) {
  const value = attribute(element, name) ?? '';
  const onchange = () =>
    edit(`edit ${label}`, () => {
      setAttribute(element, name, field.value || null);
      return element;
    }, {});
  const words = [...new Set([...(hint === undefined ? [] : ['']), ...choices, value])];
  const options = words.map((word) => h('option', { value: word }, word || hint));
  const field = h('select', { value, 'aria-label': label, 'data-edits': true, onchange }, options);
  return tracked(field, element, name);
}

/** A script, with the parser's complaint below it. @param {Binding} binding */
export function codeField(binding) {
  const [field, complaint] = [textField('textarea', binding), h('p', { class: 'complaint', role: 'alert', hidden: true })];
  field.classList.add('mono');
  const check = async () => {
    const code = field.value;
    /** @type {{error: import('./protocol.js').ExpressionError | null}} */
    const { error } = code ? await call('expression', { code }).catch(() => ({ error: null })) : { error: null };
    if (code !== field.value) return;
    complaint.hidden = !error;
    field.ariaInvalid = String(Boolean(error));
    if (!error) return;
    const { start, end, message } = error;
    const place = h('code', {}, code.slice(Math.max(0, start - 24), start), h('mark', {}, code.slice(start, end) || ' '), code.slice(end, end + 12));
    fill(complaint, message, place);
  };
  field.addEventListener('input', check);
  check();
  return h('div', { class: 'stack' }, field, complaint);
}

/**
 * A constant, or a variable from a list.
 * @param {Binding} binding
 * @param {import('./protocol.js').Port} port
 */
export function portField(binding, { form, choices, fixed, type }) {
  if (form === 'expression') return codeField(binding);
  if (fixed && choices.length > 0) return choiceField({ ...binding, hint: binding.hint ?? 'not set' }, choices);
  const field = textField('input', binding);
  field.classList.add('mono', 'grow');
  const take = (/** @type {string} */ value) => () => {
    field.value = value;
    field.dispatchEvent(new Event('input'));
  };
  const pick = (/** @type {MouseEvent} */ event) => {
    const variables = [...variablesAt(binding.element)].sort((a, b) => Number(b[1] === type) - Number(a[1] === type));
    const items = variables.map(([name, hint]) => ({ label: name, hint, run: take(form === 'name' ? name : `{${name}}`) }));
    if (items.length + choices.length === 0) notify('There are no variables yet. Add some under Blackboard.');
    else menu(below(event.currentTarget), [...choices.map((word) => ({ label: word, run: take(word) })), null, ...items]);
  };
  return h('div', { class: 'row' }, field, !fixed && iconButton(ICONS.variable, `Choose a variable for ${binding.label}`, pick));
}
