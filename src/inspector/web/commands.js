// What the keys and a node's menu do.

import { allowChildren, calleeOf, capacity, isTree, modelOf } from './catalog.js';
import { fit, pointAt, zoomBy } from './canvas.js';
import { copy, paste } from './clipboard.js';
import { canUnwrap, duplicate, remove, shift, unwrap } from './edits.js';
import { KIND_TAGS, childNodes } from './elements.js';
import { focusField } from './inspector.js';
import { addKey, isOnCanvas, listenToKeys, showKeys } from './keys.js';
import { menu } from './overlays.js';
import { addNode, changeType, wrapNodes } from './palette.js';
import { save } from './saving.js';
import { focusSearch } from './search.js';
import { parentOf, redo, undo } from './store.js';
import { askExtract } from './trees.js';
import { fold, openSubtree, returnTo, reveal, select, selected, selectedBranches, view } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */

/** The debugger's. @type {import('./editor-api.js').NodeAction[]} */
export const nodeActions = [];

/** Undoes or redoes, and shows where. @param {typeof undo} move */
export function travel(move) {
  const focus = move()?.focus;
  if (focus) reveal(focus);
}

/** Makes a command of what is done to the selected node, unless that is the tree itself. @param {(node: Element) => void} run */
const onNode = (run) => () => selectedBranches().slice(-1).forEach(run);

const toggleFold = (/** @type {Element} */ node) => fold(view.selection, !view.collapsed.has(node));
const enter = (/** @type {Element} */ node) => (calleeOf(node) ? openSubtree(node) : focusField());

/** @param {import('./overlays.js').Point} at */
export function nodeMenu(at) {
  const node = selected();
  if (!node) return;
  /** @type {(shown: unknown, label: string, hint: string, run: () => void) => import('./overlays.js').MenuItem[]} */
  const item = (shown, label, hint, run) => (shown ? [{ label, hint, run }] : []);
  const isNode = !isTree(node);
  const mayBeParent = modelOf(node).unknown && capacity(node) === 0 && !KIND_TAGS.has(node.tag);
  const addFirstChild = () => {
    allowChildren(node);
    addNode(at);
  };
  const debugging = nodeActions.flatMap(({ label, key, run }) => {
    const text = typeof label === 'string' ? label : label(node);
    return item(isNode && text, text ?? '', key ?? '', () => run(node));
  });
  menu(at, [
    ...item(true, childNodes(node).length < capacity(node) ? 'Add a child…' : 'Add a node after…', 'Space', () => addNode(at)),
    ...item(isNode && mayBeParent, 'Add a child…', '', addFirstChild),
    ...item(isNode, 'Wrap in…', '', () => wrapNodes(at, selectedBranches())),
    ...item(isNode, 'Change type…', '', () => changeType(at, node)),
    null,
    ...item(calleeOf(node), 'Open the subtree', 'Enter', () => openSubtree(node)),
    ...item(isNode, 'Extract into a subtree…', 'Ctrl+E', () => askExtract(node)),
    ...item(isNode && childNodes(node).length > 0, view.collapsed.has(node) ? 'Expand' : 'Collapse', '/', () => toggleFold(node)),
    null,
    ...debugging,
    null,
    ...item(isNode, 'Cut', 'Ctrl+X', () => copy(true)),
    ...item(isNode, 'Copy', 'Ctrl+C', () => copy(false)),
    ...item(true, 'Paste', 'Ctrl+V', () => paste()),
    ...item(isNode, 'Duplicate', 'Ctrl+D', () => duplicate(selectedBranches())),
    ...item(canUnwrap(node), 'Delete, keeping its children', '', () => unwrap(node)),
    ...item(isNode, 'Delete', 'Delete', () => remove(selectedBranches())),
  ]);
}

/** Moves the selection, by directions on the screen. @type {(dx: number, dy: number) => void} */
function walk(dx, dy) {
  const [node, [across, along]] = [selected(), view.sideways ? [dy, dx] : [dx, dy]];
  const parent = node && !isTree(node) ? parentOf(node) : undefined;
  const siblings = parent ? childNodes(parent) : [];
  const next = !node ? view.tree : along < 0 ? parent : along > 0 ? childNodes(node)[0] : siblings[siblings.indexOf(node) + across];
  if (next) select(next);
}

/** @type {[string, [string, string[], import('./keys.js').Key['scope'], (() => unknown)?][]][]} */
const KEYS = [
  ['Editing', [
    ['Add a node; or just type its name', ['Space'], 'canvas', () => addNode(pointAt(selected()))],
    ['Edit the node, or open its subtree', ['Enter'], 'canvas', onNode(enter)],
    ['Name the node', ['F2'], 'canvas', () => focusField('Name')],
    ['Delete', ['Delete', 'Backspace'], 'canvas', () => remove(selectedBranches())],
    ['Cut, copy, paste', ['Ctrl+X', 'Ctrl+C', 'Ctrl+V'], 'canvas'],
    ['Duplicate', ['Ctrl+D'], 'canvas', onNode(() => duplicate(selectedBranches()))],
    ['Move earlier', ['Shift+Left', 'Shift+Up'], 'canvas', onNode((node) => shift(node, -1))],
    ['Move later', ['Shift+Right', 'Shift+Down'], 'canvas', onNode((node) => shift(node, 1))],
    ['Extract into a subtree', ['Ctrl+E'], 'canvas', onNode(askExtract)],
    ['Undo', ['Ctrl+Z'], 'edits', () => travel(undo)],
    ['Redo', ['Ctrl+Shift+Z', 'Ctrl+Y'], 'edits', () => travel(redo)],
    ['Save', ['Ctrl+S'], 'page', save],
  ]],
  ['Looking', [
    ['Search', ['Ctrl+F'], 'page', focusSearch],
    ['Select above', ['Up'], 'canvas', () => walk(0, -1)],
    ['Select below', ['Down'], 'canvas', () => walk(0, 1)],
    ['Select to the left', ['Left'], 'canvas', () => walk(-1, 0)],
    ['Select to the right', ['Right'], 'canvas', () => walk(1, 0)],
    ['Collapse or expand', ['/'], 'canvas', onNode(toggleFold)],
    ['Select nothing, or leave the subtree', ['Escape'], 'canvas', () => (selected() ? select() : returnTo())],
    ['Show the whole tree', ['Home'], 'canvas', () => fit()],
    ['Zoom in', ['+', '='], 'canvas', () => zoomBy(1.25)],
    ['Zoom out', ['-'], 'canvas', () => zoomBy(0.8)],
    ['This list', ['?'], 'page', showKeys],
  ]],
];

export function listenToCommands() {
  for (const [group, keys] of KEYS) for (const [label, names, scope, run] of keys) addKey({ group, label, keys: names, scope, run });
  listenToKeys((letter) => addNode(pointAt(selected()), letter));
  document.addEventListener('cut', (event) => isOnCanvas() && copy(true, event));
  document.addEventListener('copy', (event) => isOnCanvas() && copy(false, event));
  document.addEventListener('paste', (event) => isOnCanvas() && paste(event));
}
