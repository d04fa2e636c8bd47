// The types of node and the variables that the files and the host have now, and what a node is among them.

import { on } from './events.js';
import { KIND_TAGS, attribute, childNodes, nodesOf } from './elements.js';
import { entriesOf, store, treeNamed, treeOf } from './store.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {import('./protocol.js').Model} Model */
/** @typedef {import('./protocol.js').Port} Port */
/** @typedef {'tree' | 'sequence' | 'fallback' | Model['kind']} Family What gives a card its colour and shape. */

/** @type {Map<string, Port['direction']>} */
export const PORT_TAGS = new Map([
  ['input_port', 'input'],
  ['output_port', 'output'],
  ['inout_port', 'inout'],
  ['bidirectional_port', 'inout'],
]);

/** The attributes by which a subtree shares its caller's variables, in each version. */
export const SHARING = ['_autoremap', '__autoremap', '__shared_blackboard'];

const OLD_NAMES = new Map([
  ['RetryUntilSuccesful', 'RetryUntilSuccessful'],
  ['FallbackStar', 'Fallback'],
  ['ParallelNode', 'Parallel'],
]);

/** @type {Map<string, Model>} */
let types = new Map();
/** @type {Map<string, Model>} */
let subtrees = new Map();
/** @type {Set<string>} The types that have been seen with children. One that nothing declares is known only by that. */
const parentTypes = new Set();

/** Lets the nodes of an undeclared type take children. @param {Element} node */
export const allowChildren = (node) => parentTypes.add(node.tag);

on('change', () => {
  for (const node of allNodes()) if (childNodes(node).length > 0) allowChildren(node);
  const given = new Map(store.opened.models.map((model) => [model.id, model]));
  types = new Map([...given].filter(([, model]) => model.origin !== 'file'));
  subtrees = new Map(store.trees.map(({ id }) => [id, blank(id, 'subtree')]));
  for (const element of entriesOf('TreeNodesModel')) {
    const [kind, id] = [KIND_TAGS.get(element.tag), attribute(element, 'ID')];
    if (!kind || !id || (kind === 'subtree' && !subtrees.has(id))) continue;
    const models = kind === 'subtree' ? subtrees : types;
    const known = models.get(id) ?? { ...blank(id, kind), description: given.get(id)?.description ?? '' };
    const ports = portsOf(element, given.get(id)).filter(({ name }) => !known.ports.some((port) => port.name === name));
    models.set(id, { ...known, ports: [...known.ports, ...ports] });
  }
});

/** @type {(id: string, kind: Model['kind']) => Model} */
const blank = (id, kind) => ({ id, kind, origin: 'file', description: '', ports: [] });

/** A port that no model has. @type {(name: string, form?: Port['form']) => Port} */
export const plainPort = (name, form = 'value') => ({ name, direction: 'input', type: '', form, default: null, choices: [], description: '', computed: false, fixed: false });

/**
 * @param {Element} declaration
 * @param {Model | undefined} given What the server made of it, which has the descriptions.
 * @returns {Port[]}
 */
function portsOf(declaration, given) {
  return declaration.children.flatMap((element) => {
    const [direction, name] = [PORT_TAGS.get(element.tag), attribute(element, 'name')];
    if (!direction || !name || SHARING.includes(name)) return [];
    const known = given?.ports.find((port) => port.name === name) ?? plainPort(name);
    return [{ ...known, direction, type: attribute(element, 'type') ?? '', default: attribute(element, 'default') || null }];
  });
}

export const allNodes = () => store.trees.flatMap(({ element }) => nodesOf(element));

export const allModels = () => [...types.values(), ...subtrees.values()];

/** @param {string} id */
export const modelNamed = (id) => types.get(id);

/** Where a file declares a type. @param {string} id */
export function declarationOf(id) {
  return entriesOf('TreeNodesModel').find((e) => attribute(e, 'ID') === id && KIND_TAGS.get(e.tag) !== 'subtree');
}

/**
 * A node's model. One is made up for a type that nothing declares.
 * @param {Element} node
 * @returns {Model & {unknown?: boolean}}
 */
export function modelOf(node) {
  const kind = KIND_TAGS.get(node.tag);
  const id = (kind && attribute(node, 'ID')) || node.tag;
  const known = kind === 'subtree' ? subtrees.get(id) : (types.get(id) ?? types.get(OLD_NAMES.get(id) ?? ''));
  if (known) return known;
  const count = childNodes(node).length;
  const called = count === 0 && treeOf(node)?.id !== id && subtrees.get(id);
  return called || { ...blank(id, kind ?? (count > 0 || parentTypes.has(node.tag) ? 'composite' : 'action')), unknown: true };
}

/** @param {Element} node */
export const isTree = (node) => node.tag === 'BehaviorTree';

/** The tree that a subtree node runs. @param {Element} node */
export function calleeOf(node) {
  const model = modelOf(node);
  return !isTree(node) && model.kind === 'subtree' ? treeNamed(model.id) : undefined;
}

/** @type {(model: Model) => Family} */
export function familyOf({ id, kind }) {
  if (kind !== 'composite') return kind;
  if (/Sequence/.test(id)) return 'sequence';
  return /Fallback|Selector/.test(id) ? 'fallback' : kind;
}

/** How many children it may have. @param {Element} node */
export function capacity(node) {
  const { kind } = modelOf(node);
  if (isTree(node) || kind === 'decorator') return 1;
  return kind === 'composite' ? Infinity : 0;
}

/** @param {Element} node */
export function titleOf(node) {
  return isTree(node) ? (treeOf(node)?.id ?? '') : attribute(node, 'name') || modelOf(node).id;
}

/** The attributes that are a node's ports. @param {Element} node */
export function portValues(node) {
  return node.attributes.filter(([name]) => !name.startsWith('_') && name !== 'name' && !(name === 'ID' && KIND_TAGS.has(node.tag)));
}

/** Whether it is in a file of version 3. @param {Element} node */
export const isOld = (node) => treeOf(node)?.file.format === 3;

export const declaredVariables = () => entriesOf('Blackboard').filter(({ tag }) => tag === 'Variable');

/**
 * The variables to offer at a node: the declared, the host's, and those that its tree uses.
 * @param {Element} node
 * @returns {Map<string, string>} Their types, which are empty if unknown.
 */
export function variablesAt(node) {
  const found = new Map(declaredVariables().map((e) => [attribute(e, 'name') ?? '', attribute(e, 'type') ?? '']));
  for (const { name, type } of store.opened.hostVariables) found.set(name, type);
  const tree = treeOf(node);
  for (const [, value] of tree ? nodesOf(tree.element).flatMap(({ attributes }) => attributes) : []) {
    for (const [, used, assigned] of value.matchAll(/^\{([^{}="]+)\}$|(?<![\p{L}\p{N}_])([\p{L}_][\p{L}\p{N}_]*)\s*:=/gu)) {
      if (!found.has(used ?? assigned)) found.set(used ?? assigned, '');
    }
  }
  return found;
}

/** `_skipIf` as "skip if". @param {string} name */
export const inWords = (name) => name.replace(/^_+/, '').replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
