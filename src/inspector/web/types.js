// The types of node that the files declare, and the ports of those and of subtrees. Groot repeats a declaration in
// every file, so an edit changes all of one ID.

import { PORT_TAGS, SHARING, allNodes, modelNamed, modelOf } from './catalog.js';
import { askDelete } from './deleting.js';
import { h, icon, iconButton } from './dom.js';
import { KIND_TAGS, attribute, isXmlName, make } from './elements.js';
import { on } from './events.js';
import { nameField } from './fields.js';
import { refill, tracked } from './focus.js';
import { ICONS } from './icons.js';
import { askName } from './overlays.js';
import { problems } from './problems.js';
import { renameVariable } from './renaming.js';
import { change, detach, edit, entriesOf, mainTree, setAttribute, store, treeNamed } from './store.js';
import { addEntry } from './trees.js';

/** @typedef {import('./protocol.js').Element} Element */

export const typesPanel = h('div');

const declarations = () => entriesOf('TreeNodesModel').filter((entry) => attribute(entry, 'ID') && KIND_TAGS.has(entry.tag));
const declarationsOf = (/** @type {string} */ id) => declarations().filter((entry) => attribute(entry, 'ID') === id);
const usesOf = (/** @type {string} */ id) => allNodes().filter((node) => modelOf(node).id === id);
const isTrue = (/** @type {Element} */ node, /** @type {string} */ name) => /^(true|1)$/i.test(attribute(node, name) ?? '');
const nameOf = (/** @type {Element} */ port) => attribute(port, 'name') ?? '';

/** @param {string} id */
function portsOf(id) {
  return declarationsOf(id).flatMap(({ children }) => children).filter((port) => PORT_TAGS.has(port.tag) && nameOf(port) && !SHARING.includes(nameOf(port)));
}

/** @type {(id: string, name: string) => Element[]} */
const portsNamed = (id, name) => portsOf(id).filter((port) => nameOf(port) === name);

/**
 * Why a port cannot have a name, if it cannot.
 * @param {string} name
 * @param {string[]} taken
 */
export function refusePort(name, taken) {
  if (!isXmlName(name) || /^(_|ID$|name$)/.test(name)) return 'A port needs a name that starts with a letter, has no spaces, and is not ID or name.';
  return taken.includes(name) ? 'It has that port already.' : undefined;
}

/** @type {(from: string, to: string) => void} */
function renameType(from, to) {
  if (!isXmlName(to)) throw new Error('A type needs a name that starts with a letter and has no spaces.');
  if (modelNamed(to) || treeNamed(to) || KIND_TAGS.has(to)) throw new Error(`There is a type or a tree named ${to} already.`);
  edit('rename type', () => {
    for (const element of [...usesOf(from), ...declarationsOf(from)]) {
      if (KIND_TAGS.has(element.tag)) setAttribute(element, 'ID', to);
      else change(element, { tag: to });
    }
  });
}

/** @type {(id: string, from: string, to: string) => unknown} */
function renamePort(id, from, to) {
  const uses = usesOf(id);
  const refusal = refusePort(to, [...portsOf(id).map(nameOf), ...uses.flatMap(({ attributes }) => attributes.map(([name]) => name))]);
  if (refusal) throw new Error(refusal);
  if (uses.some((node) => isTrue(node, '__shared_blackboard') || node.children.some(({ tag }) => tag === 'remap'))) {
    throw new Error(`A call of ${id} is wired in a way of version 3 that cannot follow.`);
  }
  // These stand for the variable of the port's own name.
  const kept = (/** @type {string} */ value) => (['=', '{=}'].includes(value.trim()) ? `{${from}}` : value);
  const rename = () => {
    for (const port of portsNamed(id, from)) {
      change(port, { attributes: port.attributes.map(([name, value]) => [name, name === 'name' ? to : name === 'default' ? kept(value) : value]) });
    }
    for (const node of uses) {
      if (attribute(node, from) !== undefined) change(node, { attributes: node.attributes.map(([name, value]) => (name === from ? [to, kept(value)] : [name, value])) });
      else if (SHARING.some((name) => isTrue(node, name)) || problems.bound.get(node)?.includes(from)) setAttribute(node, to, `{${from}}`);
    }
  };
  return treeNamed(id) ? renameVariable({ from, to, tree: id }, rename) : edit('rename port', rename);
}

/**
 * Chooses the tag of some elements.
 * @param {string} label
 * @param {[string, string][]} choices Each tag, and what it is called.
 * @param {Element} shown
 * @param {() => Element[]} all
 */
function tagField(label, choices, shown, all) {
  const onchange = () => edit(`edit ${label}`, () => all().forEach((element) => change(element, { tag: field.value })));
  const offered = choices.filter(([tag, word], at) => tag === shown.tag || choices.findIndex(([, other]) => other === word) === at);
  const field = h('select', { value: shown.tag, 'aria-label': label, 'data-edits': true, onchange }, offered.map(([value, word]) => h('option', { value }, word)));
  return tracked(field, shown, '');
}

/** @type {(id: string, port: Element) => HTMLElement} */
function portRow(id, port) {
  const [name, all] = [nameOf(port), () => portsNamed(id, nameOf(port))];
  const text = (/** @type {string} */ key, /** @type {string} */ label) => {
    /** @type {() => void} */
    const oninput = () => edit(`edit ${key}`, () => all().forEach((each) => setAttribute(each, key, field.value || null)), field);
    const list = key === 'type' && 'port-types';
    const field = h('input', { class: 'mono grow', value: attribute(port, key) ?? '', placeholder: key, list, 'aria-label': `${label} of ${id}.${name}`, spellcheck: 'false', 'data-edits': true, oninput });
    return tracked(field, port, key);
  };
  const remove = () => {
    const uses = usesOf(id).filter((node) => attribute(node, name) !== undefined);
    askDelete({ name: `the port ${name}`, uses, isBack: () => portsNamed(id, name).length }, () => edit('delete port', () => all().forEach(detach)));
  };
  return h('div', { class: 'stack port' },
    h('div', { class: 'row' },
      nameField({ element: port, name: 'name', label: `Name of ${id}.${name}` }, (from, to) => renamePort(id, from, to)),
      tagField(`Direction of ${id}.${name}`, [...PORT_TAGS], port, all),
      iconButton(ICONS.trash, `Delete ${id}.${name}`, remove)),
    h('div', { class: 'row' }, text('type', 'Type'), text('default', 'Default')));
}

/** @type {(id: string, element: Element) => HTMLElement} */
function typeRow(id, element) {
  const remove = () => askDelete({ name: id, uses: usesOf(id), isBack: () => declarationsOf(id).length }, () => edit('delete type', () => declarationsOf(id).forEach(detach)));
  const kinds = [...KIND_TAGS].filter(([, kind]) => kind !== 'subtree');
  const tagged = () => [...declarationsOf(id), ...usesOf(id).filter(({ tag }) => KIND_TAGS.has(tag))];
  return h('div', { class: 'row' },
    nameField({ element, name: 'ID', label: `Name of the type ${id}` }, renameType),
    tagField(`Kind of ${id}`, kinds, element, tagged),
    iconButton(ICONS.trash, `Delete the type ${id}`, remove));
}

/** @type {(id: string, heading: HTMLElement) => HTMLElement} */
function section(id, heading) {
  const add = (/** @type {Element} */ port) => {
    const declaration = declarationsOf(id).at(-1);
    if (declaration) change(declaration, { children: [...declaration.children, port] });
    else addEntry('TreeNodesModel', make('SubTree', [['ID', id]], [port]));
  };
  const askPort = () =>
    askName({ title: 'New port', action: 'Add', value: '' }, (name) =>
      refusePort(name, portsOf(id).map(nameOf)) ?? edit('new port', () => add(make('input_port', [['name', name]]))));
  const ports = new Map(portsOf(id).map((port) => [nameOf(port), port]));
  return h('div', { class: 'section type' }, heading, [...ports.values()].map((port) => portRow(id, port)),
    h('button', { class: 'quiet', 'aria-label': `New port of ${id}`, onclick: askPort }, icon(ICONS.add), 'New port'));
}

/** Builds the panel, which a file of many types makes large, only while it is in sight. */
export function showTypes() {
  if (typesPanel.closest('[hidden]')) return;
  const declared = declarations().filter(({ tag }) => KIND_TAGS.get(tag) !== 'subtree');
  const types = new Map(declared.map((element) => [attribute(element, 'ID') ?? '', element]));
  const subtrees = store.trees.filter((tree) => tree !== mainTree() && !types.has(tree.id));
  refill(typesPanel,
    [...types].map(([id, element]) => section(id, typeRow(id, element))),
    subtrees.map(({ id }) => section(id, h('div', { class: 'row' }, h('b', { class: 'grow clip' }, id), h('small', { class: 'muted' }, 'subtree')))),
    types.size === 0 && h('p', { class: 'empty' }, 'The files declare no types. To declare one, type a new name on the canvas.'),
    h('datalist', { id: 'port-types' }, store.opened.types.map((value) => h('option', { value }))));
}

on('rewrite', showTypes);
