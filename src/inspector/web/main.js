// Starts the editor, and gives the debugger what it needs of it.

import { blackboardPanel } from './blackboard.js';
import { measureViewport, repaint, viewport } from './canvas.js';
import { nodeActions } from './commands.js';
import { call, keepInTouch } from './connection.js';
import { fill, h } from './dom.js';
import { on } from './events.js';
import { listenToPointer } from './gestures.js';
import { inspectorPanel } from './inspector.js';
import { addKey } from './keys.js';
import { startLive } from './live/index.js';
import { messageOf, notify } from './overlays.js';
import { showPanel, sidePanel } from './panels.js';
import { openKind } from './saving.js';
import { scene } from './scene.js';
import { buildShell, dock, liveToolbar } from './shell.js';
import { nodeAt, placeOf, store, treeOf } from './store.js';
import { select, selected, showTree, view } from './view.js';

/** @param {import('./editor-api.js').Place[]} path */
function revealPath(path) {
  const nodes = path.flatMap((place) => nodeAt(place) ?? []);
  const node = nodes.at(-1);
  const tree = node && treeOf(node);
  if (nodes.length < path.length || !node || !tree) return notify('That node has been deleted here.');
  const calls = nodes.slice(0, -1);
  const isShown = tree.element === view.tree && calls.length === view.calls.length && calls.every((call, at) => call === view.calls[at]);
  if (!isShown) showTree(tree.element, calls);
  return select(node);
}

/** @type {import('./editor-api.js').Editor} */
const editor = {
  call,
  get kind() {
    return store.kind;
  },
  notify,
  toolbar: liveToolbar,
  sidePanel,
  showPanel,
  dock,
  placeOf,
  callPath: () => view.calls.flatMap((node) => placeOf(node) ?? []),
  shownTree: () => (view.tree && treeOf(view.tree)?.id) ?? null,
  selected: () => selected() ?? null,
  reveal: revealPath,
  on,
  decorate(decoration) {
    scene.decoration = decoration;
    repaint();
  },
  addNodeAction(action) {
    nodeActions.push(action);
    const run = () => view.selection.slice(-1).forEach(action.run);
    const label = typeof action.label === 'string' ? action.label : `Breakpoint for ${action.key === 'F9' ? 'any' : 'the watched'} agent`;
    if (action.key) addKey({ group: 'Debugging', label, keys: [action.key], scope: 'page', run });
  },
  addKey: ({ label, key, run }) => addKey({ group: 'Debugging', label, keys: [key], scope: 'page', run }),
};

try {
  sidePanel('Node').append(inspectorPanel);
  sidePanel('Blackboard').append(blackboardPanel);
  buildShell();
  measureViewport();
  await openKind(0);
  if (store.opened.live) startLive(editor);
  measureViewport();
  listenToPointer();
  viewport.focus();
  document.body.dataset.ready = '';
  keepInTouch();
} catch (error) {
  fill(document.body, h('p', { class: 'empty' }, `The editor could not start: ${messageOf(error)}`));
}
