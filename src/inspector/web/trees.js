// Edits of a file's trees and sections, with the questions that they ask.

import { allNodes, calleeOf, declaredVariables, titleOf } from './catalog.js';
import { askDelete } from './deleting.js';
import { callOf, handRank } from './edits.js';
import { KIND_TAGS, attribute, descendants, make, nodesOf } from './elements.js';
import { askName, notify } from './overlays.js';
import { change, detach, edit, entriesOf, mainTree, parentOf, setAttribute, store, treeNamed, treeOf } from './store.js';
import { select, showTree } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {import('./store.js').Tree} Tree */

/** The order in which new sections are placed. */
const SECTIONS = ['include', 'Blackboard', 'BehaviorTree', 'TreeNodesModel'];

/**
 * @param {Element} root
 * @param {Element} section
 */
function addSection(root, section) {
  const earlier = SECTIONS.slice(0, SECTIONS.indexOf(section.tag) + 1);
  const at = root.children.findLastIndex(({ tag }) => earlier.includes(tag)) + 1;
  change(root, { children: root.children.toSpliced(at, 0, section) });
}

/**
 * Adds to a section of the opened file, which is made if need be. Only within `edit`.
 * @param {'Blackboard' | 'TreeNodesModel'} tag
 * @param {Element} entry
 */
export function addEntry(tag, entry) {
  const { root } = store.files[0];
  const section = root.children.findLast((child) => child.tag === tag);
  if (section) change(section, { children: [...section.children, entry] });
  else addSection(root, make(tag, [], [entry]));
}

/**
 * @param {string} stem
 * @param {(name: string) => unknown} isTaken
 */
function freeName(stem, isTaken) {
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}${number}`;
  return name;
}

/** @param {string} id */
function refuseName(id) {
  if (id === '') return 'A tree needs a name.';
  return treeNamed(id) && `There is a tree named ${id} already.`;
}

/**
 * @param {Element} root
 * @param {Element} tree
 */
function addTree(root, tree) {
  // A lone tree is the main one without saying so, and must stay it.
  const main = mainTree();
  if (main && store.trees.length === 1) {
    setAttribute(main.element, 'ID', main.id);
    setAttribute(store.files[0].root, 'main_tree_to_execute', main.id);
  }
  addSection(root, tree);
}

export function askNewTree() {
  askName({ title: 'New tree', action: 'Create', value: freeName('Tree', treeNamed) }, (id) => {
    const refusal = refuseName(id);
    if (refusal) return refusal;
    const tree = make('BehaviorTree', [['ID', id]]);
    edit('new tree', () => addTree(store.files[0].root, tree));
    return showTree(tree);
  });
}

/** The nodes that run a tree. @param {Tree} tree */
function callersOf(tree) {
  const names = (/** @type {Element} */ node) => node.tag === tree.id || attribute(node, 'ID') === tree.id;
  return allNodes().filter((node) => names(node) && calleeOf(node)?.id === tree.id);
}

/** @param {Tree} tree */
const modelsOf = ({ id }) => entriesOf('TreeNodesModel').filter((e) => KIND_TAGS.get(e.tag) === 'subtree' && attribute(e, 'ID') === id);

/** @param {Tree} tree */
const rootsChoosing = ({ id }) => store.files.map(({ root }) => root).filter((root) => attribute(root, 'main_tree_to_execute') === id);

/** @param {Tree} tree */
export function askRenameTree(tree) {
  askName({ title: 'Rename tree', action: 'Rename', value: tree.id, note: 'The nodes that run it will follow.' }, (id) => {
    if (id === tree.id) return undefined;
    const refusal = refuseName(id);
    if (refusal) return refusal;
    return edit('rename tree', () => {
      for (const element of [...callersOf(tree), ...modelsOf(tree)]) {
        if (KIND_TAGS.get(element.tag) !== 'subtree') change(element, { tag: 'SubTree' });
        setAttribute(element, 'ID', id);
      }
      for (const root of rootsChoosing(tree)) setAttribute(root, 'main_tree_to_execute', id);
      setAttribute(tree.element, 'ID', id);
      return tree.element;
    });
  });
}

/** @param {Tree} tree */
export function makeMain(tree) {
  edit('choose main tree', () => {
    setAttribute(tree.element, 'ID', tree.id);
    setAttribute(store.files[0].root, 'main_tree_to_execute', tree.id);
  });
}

/** @param {Tree} tree */
export function askDeleteTree(tree) {
  const run = () =>
    edit('delete tree', () => {
      for (const root of rootsChoosing(tree)) setAttribute(root, 'main_tree_to_execute', null);
      [tree.element, ...modelsOf(tree)].forEach(detach);
      return tree.element;
    });
  const warning = mainTree()?.element === tree.element && 'It is the main tree.';
  askDelete({ name: tree.id, uses: callersOf(tree), warning, isBack: () => treeNamed(tree.id) }, run);
}

/** The names starting with `_` in some nodes' values. A subtree cannot share these. @param {Element[]} nodes */
function privateNames(nodes) {
  const values = nodes.flatMap(({ attributes }) => attributes).filter(([name]) => !['name', 'ID', '_description'].includes(name));
  return new Set(values.flatMap(([, value]) => value.match(/(?<![\p{L}\p{N}_@'"])_[\p{L}\p{N}_]+/gu) ?? []));
}

/** Moves a branch into a tree of its own, which shares its caller's variables. @param {Element} node */
export function askExtract(node) {
  const [tree, parent] = [treeOf(node), parentOf(node)];
  if (!tree || !parent) return;
  const branch = new Set(descendants(node));
  const outside = privateNames([...nodesOf(tree.element).filter((other) => !branch.has(other)), ...callersOf(tree)]);
  for (const variable of declaredVariables()) outside.add(attribute(variable, 'name') ?? '');
  const shared = [...privateNames([...branch])].find((name) => outside.has(name));
  if (shared) {
    notify(`This branch shares ${shared} with the rest, and a subtree cannot share a name that starts with _. Rename it first.`);
    return;
  }
  const value = freeName(attribute(node, 'name') ? titleOf(node) : 'Branch', treeNamed);
  askName({ title: 'Extract into a subtree', action: 'Extract', value, note: 'It will share the variables of this tree.' }, (id) => {
    const refusal = refuseName(id);
    if (refusal) return refusal;
    const call = callOf(id, node);
    edit('extract', () => {
      handRank(node, call);
      change(parent, { children: parent.children.with(parent.children.indexOf(node), call) });
      addTree(tree.file.root, make('BehaviorTree', [['ID', id]], [node]));
      return parent;
    });
    return select(call);
  });
}
