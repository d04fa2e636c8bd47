// What the library finds wrong with the files as they are in the page.

import { call } from './connection.js';
import { emit, on } from './events.js';
import { messageOf } from './overlays.js';
import { ancestors, snapshot, store } from './store.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {'error' | 'warning'} Severity */
/** @typedef {{severity: Severity, message: string, element: Element | undefined}} Finding */

const QUIET_MS = 200;

export const problems = {
  /** @type {Finding[]} Errors first. */
  all: [],
  /** @type {Map<Element, Finding[]>} */
  at: new Map(),
  /** @type {Map<Element, Severity>} The worst at or below each element. */
  within: new Map(),
};

/** @param {Finding[]} findings */
function show(findings) {
  problems.all = findings.toSorted((a, b) => a.severity.localeCompare(b.severity));
  problems.at = new Map();
  problems.within = new Map();
  for (const finding of problems.all) {
    const { element, severity } = finding;
    if (!element) continue;
    problems.at.set(element, [...(problems.at.get(element) ?? []), finding]);
    for (const above of [element, ...ancestors(element)]) if (!problems.within.has(above)) problems.within.set(above, severity);
  }
  emit('problems');
}

async function check() {
  const [{ draft, elements }, { revision }] = [snapshot(), store];
  try {
    /** @type {{problems: import('./protocol.js').Problem[]}} */
    const answer = await call('check', draft);
    if (revision !== store.revision) return;
    show(answer.problems.map(({ severity, message, file, element }) => ({ severity, message, element: elements.get(file)?.[element ?? -1] })));
  } catch (error) {
    const wasAnswered = /** @type {import('./connection.js').Refusal} */ (error).status !== 0;
    if (wasAnswered && revision === store.revision) show([{ severity: 'error', message: messageOf(error), element: undefined }]);
  }
}

let timer = 0;
on(['change', 'saved', 'found'], () => {
  clearTimeout(timer);
  timer = setTimeout(check, QUIET_MS);
});
on('load', () => show([]));
