// Unsaved edits in the browser's storage, where they outlast the page and the program.
//
// Each page keeps a draft for each kind, and holds a lock while it can save them. The drafts of other pages are
// offered only once their lock is free.

import { h } from './dom.js';
import { offer } from './downloads.js';
import { on } from './events.js';
import { dialog } from './overlays.js';
import { basesOf, isPristine, replace, store } from './store.js';
import { fileXml } from './writer.js';

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {string} owner
 * @property {string} subject
 * @property {number} time
 * @property {boolean} isApplied It has no edits but those that trees in memory were given.
 * @property {import('./store.js').File[]} files
 * @property {Record<string, string>} bases
 */

/** A page that has just been closed or reloaded lets go of its lock within this time. */
const LOCK_PATIENCE_MS = 500;

const owner = crypto.randomUUID();
const subject = () => `${store.opened.identity} ${store.opened.onDisk ? store.kind : store.opened.kinds[store.kind]}`;

export const drafts = {
  /** Whether the browser refused the latest one. */
  failed: false,
};

/** @type {Promise<IDBDatabase>} */
const database = new Promise((resolve, reject) => {
  const request = indexedDB.open('phalanx', 1);
  request.onupgradeneeded = () => request.result.createObjectStore('drafts', { keyPath: 'id' });
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});
database.catch(() => (drafts.failed = true));

/**
 * Transactions run in the order in which they are asked for.
 * @template T
 * @param {(table: IDBObjectStore) => IDBRequest<T>} ask
 * @returns {Promise<T>}
 */
async function transact(ask) {
  const transaction = (await database).transaction('drafts', 'readwrite');
  const request = ask(transaction.objectStore('drafts'));
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

function keep() {
  // Trees in memory are gone with the program, even once they are applied.
  const unsaved = store.opened.onDisk ? store.dirty : store.files.filter((file) => !isPristine(file));
  const files = unsaved.map((file) => ({ ...file, saved: new Map() }));
  /** @type {Draft} */
  const draft = { id: `${owner} ${subject()}`, owner, subject: subject(), time: Date.now(), isApplied: store.dirty.length === 0, files, bases: basesOf(unsaved) };
  const written = files.length > 0 ? transact((table) => table.put(draft)) : transact((table) => table.delete(draft.id));
  return written.then(() => (drafts.failed = false), () => (drafts.failed = true));
}

/** @returns {Promise<Draft[]>} The newest first. */
export async function allDrafts() {
  /** @type {Draft[]} */
  const all = await transact((table) => table.getAll()).catch(() => []);
  return all.sort((a, b) => b.time - a.time);
}

/** @param {Draft} draft */
const forget = (draft) => transact((table) => table.delete(draft.id)).catch(() => {});

/** @param {Draft} draft */
async function restore(draft) {
  for (const [version, bytes] of Object.entries(draft.bases)) store.bases.set(version, bytes);
  const files = draft.files.flatMap((file) => {
    const present = store.files.find(({ name }) => name === file.name);
    // It is no longer included.
    if (!present) offer(file.name, fileXml(file));
    return present ? [{ ...file, id: present.id, version: present.version === file.base ? file.base : file.version }] : [];
  });
  replace(files);
  await keep();
  if (draft.owner !== owner && !drafts.failed) await forget(draft);
}

/** Whether the server has all of it. @param {Draft} draft */
const isKnown = ({ isApplied, files }) => isApplied && files[0].version === store.files[0].version;

/**
 * Takes up this page's own draft of the files that were just loaded, or else offers another's.
 * @param {Draft[]} all
 * @returns {Promise<unknown>}
 */
export async function resume(all) {
  const wanted = subject();
  const found = all.filter((draft) => draft.subject === wanted && !isKnown(draft));
  const own = found.find((draft) => draft.owner === owner);
  if (own) return restore(own);
  for (const draft of found) {
    const isFree = await navigator.locks.request(draft.owner, { signal: AbortSignal.timeout(LOCK_PATIENCE_MS) }, () => true).catch(() => false);
    if (!isFree || wanted !== subject() || store.dirty.length > 0) continue;
    const text = `${draft.files.map(({ name }) => name).join(', ')} had edits that were not saved, from ${new Date(draft.time).toLocaleString()}.`;
    const older = found.slice(found.indexOf(draft) + 1);
    const content = [h('p', {}, text), older.length > 0 && h('p', {}, 'Older edits from another tab are offered once these are discarded, or saved and the page is reloaded.')];
    return dialog('Restore unsaved edits?', content, [{ label: 'Discard them', run: () => forget(draft).then(() => resume(older)) }, { label: 'Restore', run: () => restore(draft) }]);
  }
  return undefined;
}

let unlock = () => {};

function lock() {
  const held = new Promise((resolve) => (unlock = () => resolve(undefined)));
  navigator.locks.request(owner, () => held);
}

lock();
on('found', lock);
on('lost', () => unlock());
on(['change', 'saved'], keep);
