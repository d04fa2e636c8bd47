// What stands between the page and its files: a lost connection, or a change on disk.

import { fill, h } from './dom.js';
import { download } from './downloads.js';
import { drafts } from './drafts.js';
import { on } from './events.js';
import { disk } from './saving.js';
import { isDirty } from './store.js';

export const banner = h('div', { class: 'banner', role: 'alert', hidden: true });
let [isLost, shown] = [false, ''];

function message() {
  if (isLost && !isDirty()) return 'The connection is lost. If phalanx has stopped, start it again and use its new page.';
  if (isLost && drafts.failed) return 'The connection is lost, and this browser stores nothing. Download your edits to keep them.';
  if (isLost) return 'The connection is lost. Your edits are kept in this browser: if phalanx has stopped, start it again, and its new page offers them.';
  if (disk.error) return `The page shows the last version that could be read. ${disk.error}`;
  const names = disk.conflicts.map(({ name }) => name).join(', ');
  return names && `${names} has changed elsewhere since you began to edit it. Saving will ask which to keep.`;
}

function show() {
  if (message() === shown) return;
  shown = message();
  banner.hidden = !shown;
  fill(banner, shown, isLost && isDirty() && h('button', { onclick: download }, 'Download my version'));
}

on('lost', () => (isLost = true));
on('found', () => (isLost = false));
on(['lost', 'found', 'disk', 'change', 'saved'], show);
