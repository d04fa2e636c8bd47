// Renaming a variable. The server finds its uses, with the real parser.

import { call } from './connection.js';
import { edit, inTurn, setAttribute, snapshot, store } from './store.js';

/**
 * @param {{from: string, to: string, tree?: string}} renaming With `tree`, it is that subtree's own.
 * @param {() => void} [more] More of the same step.
 */
export function renameVariable(renaming, more) {
  return inTurn(async () => {
    const [{ draft, elementAt }, { revision }] = [snapshot(), store];
    /** @type {{changes: import('./protocol.js').Change[]}} */
    const { changes } = await call('rename', { ...draft, ...renaming });
    if (revision !== store.revision) throw new Error('The tree changed meanwhile, so nothing was renamed.');
    edit('rename variable', () => {
      for (const { file, element, attribute: name, value } of changes) {
        const changed = elementAt([file, element]);
        if (changed) setAttribute(changed, name, value);
      }
      more?.();
    });
  });
}
