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
  /** @type {Map<Element, string[]>} Each node's ports that have no attribute, and are bound to the variable of their name. */
  bound: new Map(),
};

/** @type {(Finding & {element: Element, holds: () => boolean})[]} The uses of what has been deleted. */
let marks = [];

/**
 * Marks what used a variable, a tree or a type, until each is edited or that is back.
 * @param {Element[]} uses
 * @param {string} name
 * @param {() => unknown} isBack
 */
export function markUses(uses, name, isBack) {
  for (const element of uses) {
    const { attributes, tag } = element;
    const holds = () => element.attributes === attributes && element.tag === tag && ancestors(element).length > 0 && !isBack();
    marks.push({ severity: 'warning', message: `It uses ${name}, which has been deleted.`, element, holds });
  }
}

/** @param {[Element | undefined, string][]} ports */
function showBound(ports) {
  const before = problems.bound;
  problems.bound = new Map();
  for (const [element, port] of ports) if (element) problems.bound.set(element, [...(problems.bound.get(element) ?? []), port]);
  const isSame = before.size === problems.bound.size && [...before].every(([node, names]) => String(names) === String(problems.bound.get(node)));
  if (!isSame) emit('shape');
}

/** @param {Finding[]} findings */
function show(findings) {
  problems.all = [...findings, ...marks.filter(({ holds }) => holds())].sort((a, b) => a.severity.localeCompare(b.severity));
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
  const [{ draft, elementAt }, { revision }] = [snapshot(), store];
  try {
    /** @type {import('./protocol.js').Checked} */
    const answer = await call('check', draft);
    if (revision !== store.revision) return;
    showBound(answer.bindings.map(([place, port]) => [elementAt(place), port]));
    show(answer.problems.map(({ severity, message, file, element }) => ({ severity, message, element: elementAt([file, element ?? -1]) })));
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
on('load', () => {
  marks = [];
  show([]);
});
