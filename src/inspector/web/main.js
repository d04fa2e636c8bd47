// Starts the editor, and gives the debugger what it needs of it.

import { blackboardPanel } from './blackboard.js';
import { bringIntoSight, measureViewport, repaint, viewport } from './canvas.js';
import { calleeOf } from './catalog.js';
import { nodeActions } from './commands.js';
import { call } from './connection.js';
import { fill, h } from './dom.js';
import { on } from './events.js';
import { isTyping } from './focus.js';
import { listenToPointer } from './gestures.js';
import { inspectorPanel } from './inspector.js';
import { addKey } from './keys.js';
import { startLive } from './live/index.js';
import { messageOf, notify } from './overlays.js';
import { showPanel, sidePanel } from './panels.js';
import { followDisk, openKind, switchKind } from './saving.js';
import { scene } from './scene.js';
import { buildShell, dock, liveToolbar } from './shell.js';
import { isDirty, snapshot, store, treeOf } from './store.js';
import { showTypes, typesPanel } from './types.js';
import { select, selected, showTree, view } from './view.js';

/** @param {(import('./protocol.js').Element | undefined)[]} path */
function revealPath(path) {
  const node = path.at(-1);
  const tree = node && treeOf(node);
  if (!node || !tree) return notify('The files in this page do not have that node.');
  const isWhole = path.every((call, at) => call && (at + 1 === path.length || calleeOf(call) === treeOf(path[at + 1] ?? call)));
  const nodes = isWhole ? path.flatMap((call) => call ?? []) : [node];
  const calls = nodes.slice(0, -1);
  const isShown = tree.element === view.tree && calls.length === view.calls.length && calls.every((call, at) => call === view.calls[at]);
  if (!isShown) showTree(tree.element, calls);
  // What has just been shown below the canvas may have made that smaller.
  measureViewport();
  select(node);
  return bringIntoSight(node);
}

/** @type {import('./editor-api.js').Editor} */
const editor = {
  call,
  get kind() {
    return store.kind;
  },
  get kinds() {
    return store.opened.kinds;
  },
  switchKind,
  notify,
  toolbar: liveToolbar,
  sidePanel,
  showPanel,
  dock,
  async align() {
    const { draft, elementAt } = snapshot();
    /** @type {import('./protocol.js').Aligned} */
    const { revision, same, elements } = await call('align', draft);
    return { revision, same, nodes: elements.map(elementAt) };
  },
  has: (node) => treeOf(node) !== undefined,
  isDirty,
  isTyping,
  callPath: () => view.calls,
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
  sidePanel('Types', showTypes).append(typesPanel);
  buildShell();
  measureViewport();
  viewport.focus();
  await openKind(0);
  if (store.opened.live) startLive(editor);
  measureViewport();
  listenToPointer();
  document.body.dataset.ready = '';
  followDisk();
} catch (error) {
  fill(document.body, h('p', { class: 'empty' }, `The editor could not start: ${messageOf(error)}`));
}
