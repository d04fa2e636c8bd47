// The selected node's name, ports, abort type and conditions.

import { SHARING, calleeOf, declarationOf, familyOf, inWords, isOld, isTree, modelOf, plainPort, portValues } from './catalog.js';
import { fill, h, icon } from './dom.js';
import { canAbort } from './edits.js';
import { attribute, make, nodesOf } from './elements.js';
import { on } from './events.js';
import { choiceField, codeField, portField, textField } from './fields.js';
import { refill } from './focus.js';
import { ICONS, iconOf } from './icons.js';
import { askName, below } from './overlays.js';
import { changeType } from './palette.js';
import { showPanel } from './panels.js';
import { problems } from './problems.js';
import { change, edit, mainTree, parentOf, setAttribute, store, treeOf } from './store.js';
import { askDeleteTree, askNewTree, askRenameTree, makeMain } from './trees.js';
import { refusePort } from './types.js';
import { openSubtree, selected, view } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {import('./protocol.js').Port} Port */

export const inspectorPanel = h('div');
const findings = h('div', { class: 'section' });

/** @type {(label: string, field: HTMLElement, aside?: string, help?: string) => HTMLElement} */
const labelled = (label, field, aside, help) =>
  h('div', { class: 'stack' }, h('div', { class: 'row', title: help }, h('span', { class: 'grow clip' }, label), h('small', { class: 'muted clip' }, aside)), field);

/** @param {import('./store.js').Tree | undefined} tree */
function treeSections(tree) {
  if (!tree) return [h('p', { class: 'empty' }, 'This file has no trees.'), h('div', { class: 'section' }, h('button', { onclick: askNewTree }, 'New tree'))];
  const isMain = mainTree()?.element === tree.element;
  return [
    h('div', { class: 'section' }, h('h2', { class: 'clip' }, tree.id), h('p', { class: 'muted' }, `${isMain ? 'The main tree' : 'A tree'} of ${nodesOf(tree.element).length} nodes, in ${tree.file.name}`),
      h('div', { class: 'row' },
        h('button', { onclick: () => askRenameTree(tree) }, 'Rename'),
        !isMain && h('button', { onclick: () => makeMain(tree) }, 'Make it main'),
        h('button', { onclick: () => askDeleteTree(tree) }, 'Delete'))),
    findings,
    h('p', { class: 'empty' }, 'Select a node to edit it. Right-click, or just type, to add one.'),
  ];
}

/** A port goes in the type's declaration if a file has that, and is else only an attribute. @param {Element} node */
function askPort(node) {
  const model = modelOf(node);
  const declaration = model.kind === 'subtree' ? undefined : declarationOf(model.id);
  askName({ title: 'New port', action: 'Add', value: '' }, (name) => {
    const refusal = refusePort(name, [...model.ports.map((port) => port.name), ...node.attributes.map(([own]) => own)]);
    if (refusal) return refusal;
    return edit('new port', () => {
      if (declaration) change(declaration, { children: [...declaration.children, make('input_port', [['name', name]])] });
      else setAttribute(node, name, `{${name}}`);
      return node;
    });
  });
}

/** @param {Element} node */
function portsSection(node) {
  const model = modelOf(node);
  const others = portValues(node).filter(([name]) => !model.ports.some((port) => port.name === name));
  const field = (/** @type {Port} */ port) => {
    const aside = [port.direction !== 'input' && port.direction, port.form === 'expression' ? 'script' : port.type].filter(Boolean).join(' · ');
    return labelled(port.name, portField({ element: node, name: port.name, label: port.name, hint: port.default ?? undefined }, port), aside, port.description);
  };
  const rows = [...model.ports, ...others.map(([name]) => plainPort(name))].map(field);
  const remaps = node.children.filter(({ tag }) => tag === 'remap').map((element) => {
    const label = attribute(element, 'internal') ?? '';
    return labelled(label, portField({ element, name: 'external', label }, plainPort(label, 'name')), 'remapped');
  });
  if (model.kind === 'subtree') {
    const name = SHARING.find((name) => attribute(node, name) !== undefined) ?? (isOld(node) ? '__shared_blackboard' : '_autoremap');
    rows.unshift(labelled('Shares variables', choiceField({ element: node, name, label: 'Shares variables', hint: 'false' }, ['true'])));
  }
  const grows = model.origin === 'file';
  return rows.length + Number(grows) > 0 && h('div', { class: 'section ports' }, h('h3', {}, 'Ports'), rows, remaps,
    grows && h('button', { onclick: () => askPort(node) }, icon(ICONS.add), 'Add a port'));
}

/** @param {Element} node */
function conditionsSection(node) {
  const parent = modelOf(parentOf(node) ?? node).id;
  const ranks = [/Utility/.test(parent) && '_score', /Random|Weighted/.test(parent) && '_weight'].flatMap((name) => name || []);
  const names = [...store.opened.conditions, ...['_score', '_weight'].filter((name) => ranks.includes(name) || attribute(node, name) !== undefined)];
  const field = (/** @type {string} */ name) => labelled(inWords(name), codeField({ element: node, name, label: inWords(name) }), name);
  const [set, unset] = [true, false].map((wanted) => names.filter((name) => (attribute(node, name) !== undefined) === wanted));
  return h('div', { class: 'section' }, h('h3', {}, 'Pre- and post-conditions'), set.map(field),
    unset.length > 0 && h('details', {}, h('summary', { class: 'muted' }, 'Add a condition'), unset.map(field)));
}

/** @param {Element} node */
function nodeSections(node) {
  const model = modelOf(node);
  const aborts = (canAbort(model) || attribute(node, '_abort') !== undefined) &&
    labelled('Abort type', choiceField({ element: node, name: '_abort', label: 'Abort type', hint: 'none' }, store.opened.aborts.filter((word) => word !== 'none')));
  return [
    h('div', { class: 'section' },
      h('div', { class: `row ${familyOf(model)}` }, h('span', { class: 'glyph' }, icon(iconOf(model))), h('h2', { class: 'grow clip' }, model.id),
        calleeOf(node) && h('button', { onclick: () => openSubtree(node) }, 'Open'),
        h('button', { class: 'quiet', onclick: (event) => changeType(below(event.currentTarget), node) }, 'Change')),
      h('p', { class: 'muted' }, model.unknown ? 'No file declares this type.' : model.description),
      node.comment && h('p', { class: 'comment' }, node.comment.trim())),
    findings,
    h('div', { class: 'section' },
      labelled('Name', textField('input', { element: node, name: 'name', label: 'Name', hint: model.id })),
      labelled('Description', textField('textarea', { element: node, name: '_description', label: 'Description' })),
      aborts),
    portsSection(node),
    conditionsSection(node),
  ];
}

function showFindings() {
  const subject = selected() ?? view.tree;
  const found = (subject && problems.at.get(subject)) ?? [];
  const bound = (subject && problems.bound.get(subject)) ?? [];
  findings.hidden = found.length + bound.length === 0;
  fill(findings, found.map(({ severity, message }) => h('p', { class: `finding ${severity}` }, icon(ICONS[severity]), message)),
    bound.map((port) => h('p', { class: 'finding muted' }, icon(ICONS.variable), `The port ${port} is not set, so it is bound to the variable of that name.`)));
}

on(['select', 'rewrite'], () => {
  const node = selected();
  refill(inspectorPanel, node && !isTree(node) ? nodeSections(node) : treeSections(view.tree && treeOf(view.tree)));
  showFindings();
});
on('problems', showFindings);

/** Goes to a field of the selected node: by default its first port, or else its name. @param {string} [label] */
export function focusField(label) {
  showPanel('Node');
  const port = label ? null : inspectorPanel.querySelector('.ports [data-edits]');
  /** @type {HTMLElement | null} */ (port ?? inspectorPanel.querySelector(`[aria-label="${label ?? 'Name'}"]`))?.focus();
}
