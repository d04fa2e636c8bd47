// Opening, saving and downloading, and warning of unsaved work.

import { call, Refusal } from './connection.js';
import { h } from './dom.js';
import { emit, on } from './events.js';
import { dialog, messageOf, notify } from './overlays.js';
import { isDirty, load, markSaved, snapshot, snapshotToSave, store, treeOf } from './store.js';
import { view } from './view.js';

/** Shows a kind's files as they are now, and drops all edits. @param {number} kind */
export async function openKind(kind) {
  load(await call('open', { kind }), kind);
  emit('kind');
}

/** The same, but asks first if there is work to lose. @param {number} kind */
export function switchKind(kind) {
  const run = () => openKind(kind).catch((error) => notify(messageOf(error)));
  if (isDirty()) dialog('Discard your edits?', [h('p', {}, 'They have not been saved.')], [{ label: 'Discard', run }]);
  else run();
}

/** Offers the shown tree's file, as saving would write it. */
export async function download() {
  try {
    const file = (view.tree && treeOf(view.tree)?.file.id) ?? 0;
    /** @type {{name: string, text: string}} */
    const { name, text } = await call('text', { ...snapshot().draft, file });
    const href = URL.createObjectURL(new Blob([text], { type: 'application/xml' }));
    h('a', { href, download: name.split(/[\\/]/).at(-1) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    notify(`Not downloaded: ${messageOf(error)}`);
  }
}

async function send() {
  const sent = snapshotToSave();
  try {
    /** @type {import('./protocol.js').Saved} */
    const saved = await call('save', sent.draft);
    markSaved(sent, saved);
    if (!store.opened.live) notify('Saved.');
    else if (!saved.reloaded) notify('Saved, but the crowd keeps its old tree until the errors are mended.');
    else notify(store.opened.onDisk ? 'Saved, and the crowd runs it.' : 'The crowd runs it. Download it to keep it.');
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 409)) return notify(`Not saved: ${messageOf(error)}`);
    const reload = () => openKind(store.kind).catch((error) => notify(messageOf(error)));
    const actions = [{ label: 'Discard my edits and reload', run: reload }, { label: 'Download my version', run: download }];
    dialog('The file has changed on disk', [h('p', {}, error.message)], actions);
  }
}

/** Saves after any earlier save or rename has been answered. */
export function save() {
  // A name that is still being typed counts.
  if (document.activeElement?.matches('.variable input:not([data-edits])')) /** @type {HTMLElement} */ (document.activeElement).blur();
  store.pending = store.pending.then(send);
}

on(['change', 'saved'], () => {
  document.body.toggleAttribute('data-dirty', isDirty());
  document.title = `${isDirty() ? '• ' : ''}${store.files[0].name.split(/[\\/]/).at(-1)} – phalanx`;
});
addEventListener('beforeunload', (event) => isDirty() && event.preventDefault());
