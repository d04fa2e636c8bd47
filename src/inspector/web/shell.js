// All that surrounds the canvas: the toolbar, the way to the shown tree, the banner and the list of problems.

import { banner } from './banner.js';
import { bringIntoSight, fit, fitReadably, forgetCameras, minimap, viewport, zoomBy, zoomLabel } from './canvas.js';
import { titleOf } from './catalog.js';
import { listenToCommands, travel } from './commands.js';
import { fill, h, icon, iconButton } from './dom.js';
import { download } from './downloads.js';
import { emit, on } from './events.js';
import { ICONS } from './icons.js';
import { showKeys } from './keys.js';
import { below, menu } from './overlays.js';
import { showPanel, side } from './panels.js';
import { currentTheme, prefer, setTheme } from './preferences.js';
import { problems } from './problems.js';
import { save, switchKind } from './saving.js';
import { searchBox } from './search.js';
import { mainTree, nextRedo, nextUndo, redo, store, treeOf, undo } from './store.js';
import { askNewTree } from './trees.js';
import { returnTo, reveal, showTree, view } from './view.js';

const MOST_LISTED = 200;

export const liveToolbar = h('div', { class: 'row live-slot' });
export const dock = h('div', { class: 'dock' });

function fileGroup() {
  const group = h('div', { class: 'row file' });
  const chooseKind = (/** @type {MouseEvent} */ event) =>
    menu(below(event.currentTarget), store.opened.kinds.map((label, kind) => ({ label, run: () => switchKind(kind) })));
  on('load', () => {
    const [{ kinds }, { name }] = [store.opened, store.files[0]];
    fill(group, h('b', { class: 'brand' }, 'phalanx'), h('span', { class: 'clip name', title: name }, name.split(/[\\/]/).at(-1)),
      kinds.length > 1 && h('button', { class: 'quiet', onclick: chooseKind }, kinds[store.kind], icon(ICONS.down)));
  });
  return group;
}

function toolbar() {
  const history = [iconButton(ICONS.undo, 'Undo', () => travel(undo)), iconButton(ICONS.redo, 'Redo', () => travel(redo))];
  const saveButton = h('button', { class: 'primary', title: 'Ctrl+S', onclick: save }, 'Save');
  const chooseTheme = (/** @type {MouseEvent} */ event) =>
    menu(below(event.currentTarget), ['system', 'light', 'dark'].map((label) => ({ label, hint: label === currentTheme() ? '✓' : '', run: () => setTheme(label) })));
  on(['change', 'saved'], () => {
    [history[0].disabled, history[1].disabled] = [!nextUndo(), !nextRedo()];
    fill(saveButton, store.opened.onDisk ? 'Save' : 'Apply');
  });
  return h('header', { class: 'toolbar row' }, fileGroup(), history, liveToolbar, searchBox,
    iconButton(ICONS.keys, 'Keys', showKeys), iconButton(ICONS.theme, 'Theme', chooseTheme), iconButton(ICONS.download, 'Download', download), saveButton);
}

function crumbs() {
  const bar = h('nav', { class: 'crumbs floating row', 'aria-label': 'Trees' });
  const chooseTree = (/** @type {MouseEvent} */ event) => {
    const hint = (/** @type {import('./store.js').Tree} */ tree) => (tree === mainTree() ? 'main' : tree.file.id > 0 ? tree.file.name.split(/[\\/]/).at(-1) : '');
    const trees = store.trees.map((tree) => ({ label: tree.id, hint: hint(tree), run: () => showTree(tree.element) }));
    menu(below(event.currentTarget), [...trees, null, { label: 'New tree…', run: askNewTree }]);
  };
  on(['view', 'change'], () => {
    const above = view.calls.flatMap((call, depth) => [h('button', { class: 'quiet', onclick: () => returnTo(depth) }, treeOf(call)?.id), icon(ICONS.next)]);
    const name = h('b', { class: 'clip' }, view.tree ? titleOf(view.tree) : 'No tree');
    fill(bar, above, h('button', { class: 'quiet', title: 'Switch between trees', onclick: chooseTree }, icon(ICONS.tree), name,
      store.trees.length > 1 && h('small', { class: 'muted' }, `of ${store.trees.length}`), icon(ICONS.down)));
  });
  return bar;
}

function turn() {
  view.sideways = !view.sideways;
  prefer('direction', view.sideways ? 'right' : 'down');
  forgetCameras();
  emit('shape');
  fitReadably();
}

function problemList() {
  const [summary, list] = [h('summary'), h('div', { class: 'list' })];
  const box = h('details', { class: 'problems' }, summary, list);
  const row = (/** @type {import('./problems.js').Finding} */ { severity, message, element }) => {
    const onclick = () => {
      if (!element) return;
      showPanel(treeOf(element) ? 'Node' : element.tag === 'Variable' ? 'Blackboard' : 'Types');
      reveal(element);
      bringIntoSight(element, true);
    };
    const where = element && treeOf(element) && `${treeOf(element)?.id} › ${titleOf(element)}`;
    return h('button', { class: `quiet finding ${severity}`, onclick }, icon(ICONS[severity]), h('span', { class: 'grow clip', title: message }, message), h('small', { class: 'muted' }, where));
  };
  on('problems', () => {
    const counts = /** @type {const} */ (['error', 'warning']).map((severity) => {
      const count = problems.all.filter((finding) => finding.severity === severity).length;
      return count > 0 && h('span', { class: `finding ${severity}` }, icon(ICONS[severity]), `${count} ${severity}${count > 1 ? 's' : ''}`);
    });
    fill(summary, problems.all.length > 0 ? counts : h('span', { class: 'finding muted' }, icon(ICONS.check), 'No problems'));
    fill(list, problems.all.slice(0, MOST_LISTED).map(row));
  });
  return box;
}

export function buildShell() {
  const hint = h('p', { class: 'hint muted' }, 'This tree is empty. Right-click, or type a name such as Sequence, to add its first node.');
  on(['view', 'change'], () => (hint.hidden = view.tree?.children.length !== 0));
  const zoom = h('div', { class: 'zoom floating row' },
    iconButton(ICONS.minus, 'Zoom out', () => zoomBy(0.8)), zoomLabel, iconButton(ICONS.add, 'Zoom in', () => zoomBy(1.25)),
    iconButton(ICONS.fit, 'Show the whole tree', () => fit()), iconButton(ICONS.turn, 'Turn the layout', turn));
  const stage = h('div', { class: 'stage' }, viewport, hint, crumbs(), zoom, minimap);
  document.body.append(toolbar(), banner, h('main', {}, h('div', { class: 'middle' }, stage, problemList(), dock), side));
  listenToCommands();
}
