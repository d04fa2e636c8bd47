// Edits of the nodes in a tree. Each is one step of the history.

import { capacity, familyOf, isOld, isTree, modelOf, portValues, titleOf } from './catalog.js';
import { KIND_TAGS, attribute, childNodes, isXmlName, make } from './elements.js';
import { ancestors, change, clone, detach, edit, parentOf, setAttribute } from './store.js';
import { select } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {import('./protocol.js').Model} Model */
/** @typedef {{where: 'inside' | 'before' | 'after' | 'around', node: Element}} Spot Where nodes go, told by a node. */

/** @param {Model['kind']} kind */
export const tagOfKind = (kind) => [...KIND_TAGS].find(([, other]) => other === kind)?.[0] ?? 'Action';

/**
 * A node that runs a tree with its caller's variables.
 * @param {string} id
 * @param {Element} near Any node of the file that it is for.
 */
export function callOf(id, near) {
  return make('SubTree', [['ID', id], [isOld(near) ? '__shared_blackboard' : '_autoremap', 'true']]);
}

/**
 * @param {Model} model
 * @param {Element} near
 */
export function nodeOf({ id, kind }, near) {
  if (kind === 'subtree') return callOf(id, near);
  return isXmlName(id) ? make(id) : make(tagOfKind(kind), [['ID', id]]);
}

/**
 * Where new nodes go when `node` is selected: into it, or else after it or the nearest node above it that can have a
 * sibling.
 * @param {Element} node
 * @returns {Spot}
 */
export function spotAt(node, count = 1) {
  const hasRoom = (/** @type {Element | undefined} */ parent) => parent && childNodes(parent).length + count <= capacity(parent);
  if (hasRoom(node)) return { where: 'inside', node };
  if (isTree(node)) return node.children.length > 0 ? spotAt(node.children[0], count) : { where: 'inside', node };
  const line = [node, ...ancestors(node).slice(0, -2)];
  const sibling = line.find((above) => hasRoom(parentOf(above)));
  return sibling ? { where: 'after', node: sibling } : { where: 'around', node: line[line.length - 1] };
}

/** @param {Spot} spot */
export const describeSpot = ({ where, node }) => `${where} ${titleOf(node)}`;

/**
 * @param {Element[]} nodes
 * @param {Spot} spot
 */
function put(nodes, { where, node }) {
  const parent = where === 'inside' ? node : parentOf(node);
  if (!parent) return;
  const at = where === 'inside' ? parent.children.length : parent.children.indexOf(node) + Number(where === 'after');
  if (where !== 'around') {
    const needsOne = isTree(parent) && nodes.length > 1;
    change(parent, { children: parent.children.toSpliced(at, 0, ...(needsOne ? [make('Sequence', [], nodes)] : nodes)) });
  } else if (nodes.length === 1 && nodes[0].children.length === 0 && capacity(nodes[0]) > 0) {
    change(nodes[0], { children: [node] });
    change(parent, { children: parent.children.with(at, nodes[0]) });
  } else {
    // A leaf cannot go around a node, so a sequence holds the two.
    change(parent, { children: parent.children.with(at, make('Sequence', [], [node, ...nodes])) });
  }
}

/**
 * @param {string} label
 * @param {Element[]} nodes New ones.
 * @param {Spot} spot
 * @param {() => void} [first] More of the same step.
 */
export function insert(label, nodes, spot, first) {
  edit(label, () => {
    first?.();
    put(nodes, spot);
    return spot.node;
  });
  select(...nodes);
}

/**
 * @param {Element[]} nodes
 * @param {Spot} spot
 */
export function canMove(nodes, { where, node }) {
  const parent = where === 'inside' ? node : parentOf(node);
  if (!parent || (where !== 'inside' && isTree(node))) return false;
  if ([node, ...ancestors(node)].some((above) => nodes.includes(above))) return false;
  return childNodes(parent).filter((child) => !nodes.includes(child)).length + nodes.length <= capacity(parent);
}

/**
 * @param {Element[]} nodes
 * @param {Spot} spot
 */
export function move(nodes, spot) {
  edit('move', () => {
    nodes.forEach(detach);
    put(nodes, spot);
    return nodes[0];
  });
  select();
  select(...nodes);
}

/**
 * Changes places with a sibling.
 * @param {Element} node
 * @param {-1 | 1} step
 */
export function shift(node, step) {
  const siblings = parentOf(node)?.children ?? [];
  const other = siblings[siblings.indexOf(node) + step];
  if (other && !isTree(node)) move([node], { where: step < 0 ? 'before' : 'after', node: other });
}

/** @param {Element[]} nodes */
export function remove(nodes) {
  const parent = nodes[0] && parentOf(nodes[0]);
  if (!parent) return;
  const at = parent.children.indexOf(nodes[0]);
  edit('delete', () => {
    nodes.forEach(detach);
    return nodes[0];
  });
  select(parent.children[at] ?? parent.children.at(-1) ?? parent);
}

/**
 * Puts the nodes that share a parent into one new node, in the place of the first. A decorator takes them as one
 * branch, which goes on from each to the next as their parent did.
 * @param {Element[]} nodes In the tree's order.
 * @param {Model} model
 * @param {() => void} [first] More of the same step.
 */
export function wrap(nodes, model, first) {
  /** @type {Element[]} */
  const wrappers = [];
  edit('wrap', () => {
    first?.();
    for (const parent of new Set(nodes.flatMap((node) => parentOf(node) ?? []))) {
      const taken = parent.children.filter((child) => nodes.includes(child));
      const { id } = modelOf(parent);
      const between = `${id.startsWith('Reactive') ? 'Reactive' : ''}${familyOf(modelOf(parent)) === 'fallback' ? 'Fallback' : 'Sequence'}`;
      const children = model.kind === 'decorator' && taken.length > 1 ? [make(between, [], taken)] : taken;
      const wrapper = { ...nodeOf(model, parent), children };
      wrappers.push(wrapper);
      handRank(taken[0], wrapper);
      change(parent, { children: parent.children.flatMap((child) => (child === taken[0] ? [wrapper] : taken.includes(child) ? [] : [child])) });
    }
    return nodes[0];
  });
  select(...wrappers);
}

/**
 * Moves a node's score and weight to the one that takes its place, since the parent reads them from its own child.
 * @param {Element} from
 * @param {Element} to
 */
export function handRank(from, to) {
  for (const name of ['_score', '_weight'].filter((name) => attribute(from, name) !== undefined)) {
    setAttribute(to, name, attribute(from, name) ?? null);
    setAttribute(from, name, null);
  }
}

/** Whether its parent has room for its children. @param {Element} node */
export function canUnwrap(node) {
  const [parent, count] = [parentOf(node), childNodes(node).length];
  return !isTree(node) && count > 0 && parent !== undefined && parent.children.length - 1 + count <= capacity(parent);
}

/** Deletes a node and leaves its children in its place. @param {Element} node */
export function unwrap(node) {
  const parent = parentOf(node);
  if (!parent) return;
  edit('delete', () => {
    handRank(node, childNodes(node)[0]);
    change(parent, { children: parent.children.toSpliced(parent.children.indexOf(node), 1, ...node.children) });
    return node;
  });
  select(node.children[0]);
}

/** @param {Element[]} nodes */
export function duplicate(nodes) {
  const last = nodes[nodes.length - 1];
  const parent = parentOf(last);
  if (parent) insert('duplicate', nodes.map(clone), capacity(parent) > 1 ? { where: 'after', node: last } : spotAt(parent, nodes.length));
}

/**
 * Gives a node another type. It keeps its children, and all but the ports that only the old type had.
 * @param {Element} node
 * @param {Model} model
 * @param {() => void} [first] More of the same step.
 */
export function retype(node, model, first) {
  const has = (/** @type {Model} */ { ports }, /** @type {string} */ name) => ports.some((port) => port.name === name);
  const [old, ports, fresh] = [modelOf(node), portValues(node), nodeOf(model, node)];
  const kept = node.attributes.filter((pair) => {
    const [name] = pair;
    if (attribute(fresh, name) !== undefined || /^(ID|_+autoremap|__shared_blackboard)$/.test(name)) return false;
    return name === '_abort' ? canAbort(model) : !ports.includes(pair) || has(model, name) || !has(old, name);
  });
  edit('change type', () => {
    first?.();
    change(node, { tag: fresh.tag, attributes: [...fresh.attributes, ...kept] });
    return node;
  });
}

/** @param {Model} model */
export const canAbort = ({ id }) => /^(Async)?(Sequence|Fallback)(WithMemory|Star)?$/.test(id);
