// The variables that the files declare, and the host's.

import { declaredVariables } from './catalog.js';
import { call } from './connection.js';
import { fill, h, icon, iconButton } from './dom.js';
import { attribute, make } from './elements.js';
import { on } from './events.js';
import { choiceField, textField } from './fields.js';
import { ICONS } from './icons.js';
import { askName, messageOf, notify } from './overlays.js';
import { problems } from './problems.js';
import { detach, edit, setAttribute, snapshot, store } from './store.js';
import { addEntry } from './trees.js';

/** @typedef {import('./protocol.js').Element} Element */

export const blackboardPanel = h('div');

/** @type {Map<Element, HTMLElement>} Where each variable's problems go. */
let findings = new Map();

/** The server finds the uses, with the real parser. @type {(from: string, to: string) => Promise<void>} */
async function rename(from, to) {
  const [{ draft, elements }, { revision }] = [snapshot(), store];
  /** @type {{changes: import('./protocol.js').Change[]}} */
  const { changes } = await call('rename', { ...draft, from, to });
  if (revision !== store.revision) throw new Error('The tree changed meanwhile, so nothing was renamed.');
  edit('rename variable', () => {
    for (const { file, element, attribute: name, value } of changes) {
      const changed = elements.get(file)?.[element];
      if (changed) setAttribute(changed, name, value);
    }
  });
}

/** @param {Element} element */
function variableRow(element) {
  const name = attribute(element, 'name') ?? '';
  const onchange = () => {
    store.pending = rename(name, field.value.trim()).catch((error) => {
      field.value = name;
      notify(messageOf(error));
    });
  };
  const field = h('input', { class: 'mono grow', value: name, 'aria-label': `Name of ${name}`, spellcheck: 'false', onchange });
  const found = h('div', { class: 'stack' });
  findings.set(element, found);
  return h('div', { class: 'section variable' },
    h('div', { class: 'row' }, field, iconButton(ICONS.trash, `Delete ${name}`, () => edit('delete variable', () => detach(element)))),
    h('div', { class: 'row' },
      choiceField({ element, name: 'type', label: `Type of ${name}` }, store.opened.types),
      choiceField({ element, name: 'scope', label: `Scope of ${name}`, hint: 'agent' }, ['team', 'global']),
      textField('input', { element, name: 'default', label: `Default of ${name}`, hint: 'unset' })),
    found);
}

function askVariable() {
  askName({ title: 'New variable', action: 'Add', value: '' }, (name) => {
    if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name)) return 'A name has only letters, digits and _, and starts with no digit.';
    if (declaredVariables().some((other) => attribute(other, 'name') === name)) return `There is a variable named ${name} already.`;
    return edit('new variable', () => addEntry('Blackboard', make('Variable', [['name', name], ['type', 'f32'], ['default', '0']])));
  });
}

function showFindings() {
  for (const [element, place] of findings) {
    const found = problems.at.get(element) ?? [];
    place.hidden = found.length === 0;
    fill(place, found.map(({ severity, message }) => h('p', { class: `finding ${severity}` }, icon(ICONS[severity]), message)));
  }
}

on('rewrite', () => {
  findings = new Map();
  const hosts = store.opened.hostVariables.map(({ name, type, scope }) =>
    h('div', { class: 'row' }, h('code', { class: 'grow clip' }, name), h('small', { class: 'muted' }, scope === 'agent' ? type : `${scope} ${type}`)));
  fill(blackboardPanel,
    declaredVariables().map(variableRow),
    h('div', { class: 'section' }, h('button', { onclick: askVariable }, icon(ICONS.add), 'Add a variable')),
    hosts.length > 0 && h('div', { class: 'section' }, h('h3', {}, "The game's own"), hosts));
  showFindings();
});
on('problems', showFindings);
