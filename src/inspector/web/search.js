// Finding nodes in all the trees, by their types, names and values.

import { bringIntoSight, viewport } from './canvas.js';
import { fill, h, icon } from './dom.js';
import { nodesOf } from './elements.js';
import { emit, on } from './events.js';
import { ICONS } from './icons.js';
import { store } from './store.js';
import { reveal, selected, view } from './view.js';

/** @type {import('./protocol.js').Element[]} Those of the shown tree come first. */
let found = [];

const count = h('small', { class: 'muted' });
const input = h('input', { placeholder: 'Search', 'aria-label': 'Search', spellcheck: 'false', oninput: search, onkeydown });
export const searchBox = h('label', { class: 'search row' }, icon(ICONS.search), input, count);

function search() {
  const text = input.value.trim().toLowerCase();
  const trees = text ? store.trees.toSorted((a, b) => Number(b.element === view.tree) - Number(a.element === view.tree)) : [];
  const has = (/** @type {string} */ part) => part.toLowerCase().includes(text);
  found = trees.flatMap(({ element }) => nodesOf(element)).filter(({ tag, attributes }) => has(tag) || attributes.flat().some(has));
  view.matches = text ? new Set(found) : null;
  fill(count, text && String(found.length));
  emit('paint');
}

/** @param {KeyboardEvent} event */
function onkeydown({ key, shiftKey }) {
  if (key === 'Escape') {
    input.value = '';
    search();
    viewport.focus();
  } else if (key === 'Enter' && found.length > 0) {
    const now = found.findIndex((node) => node === selected());
    const next = shiftKey ? (now <= 0 ? found.length : now) - 1 : (now + 1) % found.length;
    reveal(found[next]);
    bringIntoSight(found[next], true);
    fill(count, `${next + 1}/${found.length}`);
  }
}

export const focusSearch = () => input.select();

on('change', search);
