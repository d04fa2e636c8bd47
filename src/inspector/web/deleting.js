// Deleting what nodes refer to: a variable, a tree, a type or a port.

import { titleOf } from './catalog.js';
import { h } from './dom.js';
import { attribute } from './elements.js';
import { dialog } from './overlays.js';
import { markUses } from './problems.js';
import { treeOf } from './store.js';

/** @typedef {import('./protocol.js').Element} Element */

const MOST_LISTED = 8;

/** @param {Element} element */
function describe(element) {
  const tree = treeOf(element);
  return tree ? `${tree.id} › ${titleOf(element)}` : `The default of the port ${attribute(element, 'name')}`;
}

/**
 * Deletes at once what nothing uses. Otherwise it asks first, and marks the uses.
 * @param {{name: string, uses: Element[], warning?: string | false, isBack: () => unknown}} subject
 * @param {() => void} remove
 */
export function askDelete({ name, uses, warning, isBack }, remove) {
  if (uses.length === 0 && !warning) return remove();
  const run = () => {
    markUses(uses, name, isBack);
    remove();
  };
  const more = uses.length - MOST_LISTED;
  const list = h('ul', {}, uses.slice(0, MOST_LISTED).map((use) => h('li', {}, describe(use))), more > 0 && h('li', {}, `and ${more} more`));
  const content = [warning && h('p', {}, warning), uses.length > 0 && h('p', {}, 'These use it, and will be marked:'), uses.length > 0 && list];
  return dialog(`Delete ${name}?`, content, [{ label: 'Delete', run }]);
}
