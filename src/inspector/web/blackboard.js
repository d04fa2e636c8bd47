// The variables that the files declare, and the host's.

import { declaredVariables } from './catalog.js';
import { call } from './connection.js';
import { askDelete } from './deleting.js';
import { fill, h, icon, iconButton } from './dom.js';
import { attribute, make } from './elements.js';
import { on } from './events.js';
import { choiceField, nameField, textField } from './fields.js';
import { refill } from './focus.js';
import { ICONS } from './icons.js';
import { askName, messageOf } from './overlays.js';
import { problems } from './problems.js';
import { renameVariable } from './renaming.js';
import { detach, edit, inTurn, snapshot, store } from './store.js';
import { addEntry } from './trees.js';

/** @typedef {import('./protocol.js').Element} Element */

export const blackboardPanel = h('div');

/** @type {Map<Element, HTMLElement>} Where each variable's problems go. */
let findings = new Map();

/** @param {string} name */
const isDeclared = (name) => declaredVariables().some((other) => attribute(other, 'name') === name);

/** @param {Element} element */
async function remove(element) {
  const [name, { draft, elementAt }] = [attribute(element, 'name') ?? '', snapshot()];
  /** @type {{uses?: import('./protocol.js').Place[], warning?: string}} */
  const { uses = [], warning } = await call('uses', { ...draft, from: name }).catch((error) => ({ warning: `Its uses are not known: ${messageOf(error)}.` }));
  const subject = { name, uses: uses.flatMap((place) => elementAt(place) ?? []), warning, isBack: () => isDeclared(name) };
  askDelete(subject, () => edit('delete variable', () => detach(element)));
}

/** @param {Element} element */
function variableRow(element) {
  const name = attribute(element, 'name') ?? '';
  const field = nameField({ element, name: 'name', label: `Name of ${name}` }, (from, to) => renameVariable({ from, to }));
  const found = h('div', { class: 'stack' });
  findings.set(element, found);
  return h('div', { class: 'section variable' },
    h('div', { class: 'row' }, field, iconButton(ICONS.trash, `Delete ${name}`, () => inTurn(() => remove(element)))),
    h('div', { class: 'row' },
      choiceField({ element, name: 'type', label: `Type of ${name}` }, store.opened.types),
      choiceField({ element, name: 'scope', label: `Scope of ${name}`, hint: 'agent' }, ['team', 'global']),
      textField('input', { element, name: 'default', label: `Default of ${name}`, hint: 'unset' })),
    found);
}

function askVariable() {
  askName({ title: 'New variable', action: 'Add', value: '' }, (name) => {
    if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name)) return 'A name has only letters, digits and _, and starts with no digit.';
    if (isDeclared(name)) return `There is a variable named ${name} already.`;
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
  refill(blackboardPanel,
    declaredVariables().map(variableRow),
    h('div', { class: 'section' }, h('button', { onclick: askVariable }, icon(ICONS.add), 'Add a variable')),
    hosts.length > 0 && h('div', { class: 'section' }, h('h3', {}, "The game's own"), hosts));
  showFindings();
});
on('problems', showFindings);
