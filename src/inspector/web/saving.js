// Opening and saving, following the files on disk, and warning of unsaved work.

import { call, Refusal } from './connection.js';
import { h } from './dom.js';
import { download } from './downloads.js';
import { allDrafts, drafts, resume } from './drafts.js';
import { emit, on } from './events.js';
import { commitTyping } from './focus.js';
import { dialog, messageOf, notify } from './overlays.js';
import { adopt, basesOf, inTurn, isDirty, load, snapshotToSave, store } from './store.js';

const POLL_MS = 700;

export const disk = {
  /** @type {string | null} Why a file there cannot be read. */
  error: null,
  /** @type {import('./store.js').File[]} Those that have changed both there and here. */
  conflicts: [],
};

/** Shows a kind's files as they are now, with any edits that were left in them. @param {number} kind */
export function openKind(kind) {
  return inTurn(async () => {
    const opened = await call('open', { kind });
    const kept = await allDrafts();
    load(opened, kind);
    emit('kind');
    await resume(kept);
  });
}

/** The same, but it asks first if the shown kind's edits would be lost. @param {number} kind */
export function switchKind(kind) {
  if (kind === store.kind) return;
  const run = () => openKind(kind).catch((error) => notify(messageOf(error)));
  if (isDirty() && drafts.failed) dialog('Discard your edits?', [h('p', {}, 'They have not been saved.')], [{ label: 'Discard', run }]);
  else run();
}

/** Takes the files that have changed on disk, but for those with edits here, unless it `discards` them. */
async function follow(discards = false) {
  /** @type {{versions: string[], error: string | null}} */
  const { versions, error } = await call('versions', { kind: store.kind });
  const changed = () => store.files.filter(({ id, version }) => version !== versions[id]);
  const wanted = () => changed().filter((file) => discards || !store.dirty.includes(file));
  if (wanted().length > 0) {
    const opened = await call('open', { kind: store.kind });
    adopt(opened, wanted());
  }
  Object.assign(disk, { error, conflicts: changed().filter((file) => store.dirty.includes(file)) });
  emit('disk');
}

/** Asks for as long as the page is open, which also shows when the connection is lost or is back. */
export async function followDisk() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    await inTurn(follow).catch((error) => error instanceof Refusal || reportError(error));
  }
}

/** @param {boolean} overwrite */
async function send(overwrite) {
  const { draft, markSaved } = snapshotToSave();
  try {
    /** @type {import('./protocol.js').Saved} */
    const saved = await call('save', { ...draft, overwrite });
    markSaved(saved);
    if (!store.opened.live) notify('Saved.');
    else if (!saved.reloaded) notify('Saved, but the crowd keeps its old tree until the errors are mended.');
    else notify(store.opened.onDisk ? 'Saved, and the crowd runs it.' : 'The crowd runs it. Download it to keep it.');
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 409)) return notify(`Not saved: ${messageOf(error)}`);
    await follow().catch(() => {});
    const sources = store.dirty.filter((file) => !disk.conflicts.includes(file) && file.base in basesOf(disk.conflicts));
    const warnings = sources.map(({ name }) => h('p', {}, `Your version has nodes from ${name}. If you take theirs, undo their removal there to keep them.`));
    dialog('The file has changed', [h('p', {}, `${error.message}. Edits in other files stay, whichever you choose.`), ...warnings], [
      { label: 'Take theirs', run: () => inTurn(() => follow(true)).catch((error) => notify(messageOf(error))) },
      { label: 'Overwrite with mine', run: () => inTurn(() => send(true)) },
      { label: 'Download my version', run: download },
    ]);
  }
}

/** Saves after any earlier save or rename has been answered. */
export function save() {
  commitTyping();
  inTurn(() => send(false));
}

on(['change', 'saved'], () => {
  document.body.toggleAttribute('data-dirty', isDirty());
  document.title = `${isDirty() ? '• ' : ''}${store.files[0].name.split(/[\\/]/).at(-1)} – phalanx`;
});
addEventListener('beforeunload', (event) => isDirty() && event.preventDefault());
