// Choosing a type of node, from a list that narrows as one types.

import { allModels, familyOf, modelNamed, titleOf } from './catalog.js';
import { viewport } from './canvas.js';
import { fill, h, icon } from './dom.js';
import { describeSpot, insert, nodeOf, retype, spotAt, tagOfKind, wrap } from './edits.js';
import { childNodes, make } from './elements.js';
import { iconOf } from './icons.js';
import { notify, open } from './overlays.js';
import { treeOf } from './store.js';
import { addEntry } from './trees.js';
import { selected, view } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {import('./protocol.js').Model} Model */
/** @typedef {import('./overlays.js').Point} Point */

/** @type {Map<Model['kind'], string>} */
const GROUPS = new Map([
  ['composite', 'Composites'],
  ['decorator', 'Decorators'],
  ['condition', 'Conditions'],
  ['action', 'Actions'],
  ['subtree', 'Subtrees'],
]);

/**
 * The types that a text finds, best first, or with no text all of them, by kind.
 * @param {Model[]} models
 * @param {string} text
 * @returns {[string, Model[]][]}
 */
function sections(models, text) {
  const isOwn = (/** @type {Model} */ { origin }) => Number(origin === 'host' || origin === 'file');
  if (!text) return [...GROUPS].map(([kind, title]) => [title, models.filter((model) => model.kind === kind).sort((a, b) => isOwn(b) - isOwn(a))]);
  const lower = text.toLowerCase();
  const rank = (/** @type {Model} */ { id }) => [id === text, id.toLowerCase() === lower, id.toLowerCase().startsWith(lower), true].indexOf(true);
  const found = models.filter(({ id }) => id.toLowerCase().includes(lower));
  return [['Matches', found.sort((a, b) => rank(a) - rank(b) || a.id.length - b.id.length)]];
}

/**
 * @param {Point} at
 * @param {{title: string, text?: string, fits: (kind: Model['kind']) => boolean}} question
 * @param {(model: Model, declare?: () => void) => void} choose `declare` is given for a new type.
 */
function ask(at, { title, text = '', fits }, choose) {
  const shownId = view.tree && treeOf(view.tree)?.id;
  const models = allModels().filter(({ id, kind }) => fits(kind) && !(kind === 'subtree' && id === shownId));
  const [list, about] = [h('div', { class: 'choices', role: 'listbox' }), h('p', { class: 'about muted' })];
  /** @type {{model: Model, row: HTMLElement}[]} */
  let rows = [];
  let current = 0;

  const point = (/** @type {number} */ index) => {
    current = index;
    rows.forEach(({ row }, at) => (row.ariaSelected = String(at === index)));
    fill(about, rows[index]?.model.description);
  };
  /** @type {(model: Model, isNew: boolean) => HTMLElement} */
  const rowOf = (model, isNew) => {
    const index = rows.length;
    const onclick = () => {
      layer.close();
      choose(model, isNew ? () => addEntry('TreeNodesModel', make(tagOfKind(model.kind), [['ID', model.id]])) : undefined);
      viewport.focus();
    };
    const tag = isNew ? `new ${model.kind}` : model.origin !== 'builtin' && model.origin;
    const parts = [h('span', { class: 'glyph' }, icon(iconOf(model))), h('span', { class: 'grow clip' }, model.id), tag && h('small', {}, tag)];
    const row = h('div', { class: `row ${familyOf(model)}`, role: 'option', onclick, onpointermove: () => point(index) }, parts);
    rows.push({ model, row });
    return row;
  };
  const narrow = () => {
    const id = input.value.trim();
    /** @type {Model[]} */
    const fresh = /** @type {const} */ (['action', 'condition', 'decorator', 'composite'])
      .filter((kind) => id && fits(kind) && !modelNamed(id))
      .map((kind) => ({ id, kind, origin: 'file', ports: [], description: 'Declares a type of your own, which the game provides.' }));
    rows = [];
    const section = (/** @type {[string, Model[]]} */ [name, found]) => (found.length > 0 ? [h('h3', {}, name), ...found.map((model) => rowOf(model, found === fresh))] : []);
    fill(list, sections(models, id).flatMap(section), section(['Declare', fresh]));
    point(0);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || event.key === 'Enter') event.preventDefault();
    if (event.key === 'Enter') rows[current]?.row.click();
    if (!step || rows.length === 0) return;
    point((current + step + rows.length) % rows.length);
    rows[current].row.scrollIntoView({ block: 'nearest' });
  };
  const input = h('input', { value: text, placeholder: 'Search, or name a new type', 'aria-label': 'Type of node', spellcheck: 'false', oninput: narrow, onkeydown });
  const layer = h('dialog', { class: 'popup' }, h('div', { class: 'palette' }, h('b', { class: 'clip' }, title), input, list, about));
  narrow();
  open(layer, at);
  input.setSelectionRange(text.length, text.length);
}

/** Adds a node at the selected one. @param {Point} at */
export function addNode(at, text = '') {
  const near = selected() ?? view.tree;
  if (!near) return notify('Make a tree first.');
  const spot = spotAt(near);
  return ask(at, { title: `Add ${describeSpot(spot)}`, text, fits: () => true }, (model, declare) => insert('add', [nodeOf(model, near)], spot, declare));
}

/** @type {(at: Point, nodes: Element[]) => void} */
export function wrapNodes(at, nodes) {
  const title = `Wrap ${nodes.length > 1 ? `${nodes.length} nodes` : titleOf(nodes[0])} in`;
  ask(at, { title, fits: (kind) => kind === 'composite' || kind === 'decorator' }, (model, declare) => wrap(nodes, model, declare));
}

/** @type {(at: Point, node: Element) => void} */
export function changeType(at, node) {
  const count = childNodes(node).length;
  const fits = (/** @type {Model['kind']} */ kind) => count === 0 || kind === 'composite' || (count === 1 && kind === 'decorator');
  ask(at, { title: `Change ${titleOf(node)} to`, fits }, (model, declare) => retype(node, model, declare));
}
