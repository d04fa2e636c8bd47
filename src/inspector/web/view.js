// What is shown and selected. None of it is saved.

import { emit, on } from './events.js';
import { calleeOf } from './catalog.js';
import { childNodes, descendants } from './elements.js';
import { ancestors, mainTree, parentOf, store, treeNamed, treeOf } from './store.js';
import { preference } from './preferences.js';

/** @typedef {import('./protocol.js').Element} Element */

export const view = {
  /** @type {Element | undefined} The `<BehaviorTree>`. */
  tree: undefined,
  /** @type {Element[]} The subtree nodes through which it was opened. */
  calls: [],
  /** @type {Element[]} The last is the one that the inspector shows. */
  selection: [],
  /** @type {WeakSet<Element>} */
  collapsed: new WeakSet(),
  /** @type {Set<Element> | null} What the search has found, while there is one. */
  matches: null,
  /** Whether trees grow to the right, and not down. */
  sideways: preference('direction') === 'right',
};

let shownId = '';

on('change', () => {
  if (!view.tree || !treeOf(view.tree)) showTree((treeNamed(shownId) ?? mainTree() ?? store.trees[0])?.element);
  if (view.calls.some((call, at) => calleeOf(call) !== treeOf(view.calls[at + 1] ?? view.tree) || !parentOf(call))) showTree(view.tree);
  const left = view.selection.filter((node) => treeOf(node)?.element === view.tree);
  if (left.length < view.selection.length) select(...left);
});
on('kind', () => showTree((mainTree() ?? store.trees[0])?.element));

export const selected = () => view.selection.at(-1);

/**
 * @param {Element | undefined} tree
 * @param {Element[]} calls
 */
export function showTree(tree, calls = []) {
  Object.assign(view, { tree, calls, selection: [] });
  shownId = (tree && treeOf(tree)?.id) ?? '';
  emit('view', 'select');
}

/** Selects nodes, and unfolds what hides them. @param {...Element} nodes */
export function select(...nodes) {
  if (nodes.length === view.selection.length && nodes.every((node, at) => node === view.selection[at])) return;
  view.selection = nodes;
  const unfolded = nodes.flatMap(ancestors).filter((above) => view.collapsed.delete(above));
  if (unfolded.length > 0) emit('shape');
  emit('select');
}

/** Selects a node in whichever tree it is. @param {Element} node */
export function reveal(node) {
  const tree = treeOf(node)?.element;
  if (!tree) return;
  if (tree !== view.tree) showTree(tree);
  select(node.tag === 'remap' ? (parentOf(node) ?? tree) : node);
}

/** The selected nodes that are not within another, in the tree's order. */
export function selectedBranches() {
  const chosen = new Set(view.selection.filter((node) => node !== view.tree));
  const isTop = (/** @type {Element} */ node) => chosen.has(node) && !ancestors(node).some((above) => chosen.has(above));
  return view.tree ? descendants(view.tree).filter(isTop) : [];
}

/** @param {Element} call */
export function openSubtree(call) {
  const callee = calleeOf(call);
  if (callee) showTree(callee.element, [...view.calls, call]);
}

/** Goes back to the tree of one of the calls. */
export function returnTo(depth = view.calls.length - 1) {
  const call = view.calls[depth];
  if (!call) return;
  showTree(treeOf(call)?.element, view.calls.slice(0, depth));
  select(call);
}

/**
 * @param {Element[]} nodes
 * @param {boolean} collapsed
 */
export function fold(nodes, collapsed) {
  for (const node of nodes) {
    if (collapsed && node !== view.tree && childNodes(node).length > 0) view.collapsed.add(node);
    else view.collapsed.delete(node);
  }
  emit('shape');
  select(...new Set(view.selection.map((node) => ancestors(node).findLast((above) => view.collapsed.has(above)) ?? node)));
}
