// Files as downloads. They need no server.

import { call } from './connection.js';
import { h } from './dom.js';
import { notify } from './overlays.js';
import { basesOf, snapshot, store, treeOf } from './store.js';
import { view } from './view.js';
import { fileXml } from './writer.js';

/** @typedef {import('./store.js').File} File */

/**
 * @param {string} path
 * @param {string} text
 */
export function offer(path, text) {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/xml' }));
  const name = path.split(/[\\/]/).filter((part) => /[^.]/.test(part)).slice(-2).join('-');
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** What saving would write, or the page's own rendering of that. @param {File} file */
async function textOf(file) {
  const draft = { ...snapshot().draft, bases: basesOf(store.files), file: file.id };
  return call('text', draft).then(({ text }) => text, () => fileXml(file));
}

/** Offers every file that has unsaved edits, or else that of the shown tree. */
export async function download() {
  const files = store.dirty.length > 0 ? store.dirty : [(view.tree && treeOf(view.tree)?.file) ?? store.files[0]];
  for (const file of files) offer(file.name, await textOf(file));
  if (files.length > 1) notify(`Downloading ${files.length} files. Your browser may ask to allow that.`);
}
