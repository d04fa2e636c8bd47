// Branches on the system's clipboard, as XML.

import { insert, remove, spotAt } from './edits.js';
import { make } from './elements.js';
import { notify } from './overlays.js';
import { clone } from './store.js';
import { selected, selectedBranches, view } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */

const MAX_DEPTH = 128;

/** The last copy. Pasting its own nodes, and not its text, keeps their comments. @type {{text: string, nodes: Element[]}} */
let held = { text: '', nodes: [] };

const ENTITIES = new Map([['&', '&amp;'], ['<', '&lt;'], ['"', '&quot;'], ['\n', '&#10;'], ['\r', '&#13;'], ['\t', '&#9;']]);

/** @type {(element: Element, indent: string) => string} */
function toXml({ tag, attributes, children }, indent) {
  const pairs = attributes.map(([name, value]) => ` ${name}="${value.replace(/[&<"\n\r\t]/g, (mark) => ENTITIES.get(mark) ?? mark)}"`);
  const start = `${indent}<${tag}${pairs.join('')}`;
  if (children.length === 0) return `${start}/>\n`;
  return `${start}>\n${children.map((child) => toXml(child, `${indent}  `)).join('')}${indent}</${tag}>\n`;
}

/**
 * The branches in a text, or those of its first tree if it is a whole file.
 * @param {string} text
 * @returns {Element[]} None if it is not XML.
 */
function fromXml(text) {
  if (!text.trimStart().startsWith('<')) return [];
  // Files of trees often have a bare `&&` or `<` in a script.
  const mended = text
    .replace(/<\?xml[^>]*>|<!--[^]*?-->/g, '')
    .replace(/&(?!#?\w+;)/g, '&amp;')
    .replace(/=\s*("[^"]*"|'[^']*')/g, (value) => value.replaceAll('<', '&lt;'));
  const parsed = new DOMParser().parseFromString(`<pasted>${mended}</pasted>`, 'text/xml');
  if (parsed.querySelector('parsererror')) return [];
  let isTooDeep = false;
  /** @type {(parent: globalThis.Element, depth: number) => Element[]} */
  const read = (parent, depth) => {
    isTooDeep ||= depth > MAX_DEPTH;
    if (isTooDeep) return [];
    return [...parent.children].map((e) => make(e.tagName, [...e.attributes].map(({ name, value }) => [name, value]), read(e, depth + 1)));
  };
  const nodes = read(parsed.querySelector('BehaviorTree') ?? parsed.documentElement, 0);
  return isTooDeep || nodes.some(({ tag }) => tag === 'root') ? [] : nodes;
}

/**
 * @param {boolean} cuts
 * @param {ClipboardEvent} [event] Without one, the browser may refuse, and the copy then stays in this page.
 */
export function copy(cuts, event) {
  const nodes = selectedBranches();
  if (nodes.length === 0) return;
  held = { text: nodes.map((node) => toXml(node, '')).join(''), nodes: nodes.map(clone) };
  event?.preventDefault();
  if (event) event.clipboardData?.setData('text/plain', held.text);
  else navigator.clipboard?.writeText(held.text).catch(() => {});
  if (cuts) remove(nodes);
}

/** @param {ClipboardEvent} [event] */
export async function paste(event) {
  const given = event ? event.clipboardData?.getData('text/plain') : await navigator.clipboard?.readText().catch(() => '');
  const text = (given || held.text).replaceAll('\r\n', '\n');
  const nodes = text === held.text ? held.nodes.map(clone) : fromXml(text);
  const target = selected() ?? view.tree;
  if (nodes.length === 0) notify('The clipboard holds no nodes.');
  else if (target) insert('paste', nodes, spotAt(target, nodes.length));
}
