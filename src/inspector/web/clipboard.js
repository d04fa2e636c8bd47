// Branches on the system's clipboard, as XML.

import { isOld, modelOf, portValues } from './catalog.js';
import { insert, remove, spotAt } from './edits.js';
import { KIND_TAGS, attribute, descendants, make, withAttribute } from './elements.js';
import { notify } from './overlays.js';
import { clone } from './store.js';
import { selected, selectedBranches, view } from './view.js';
import { branchXml } from './writer.js';

/** @typedef {import('./protocol.js').Element} Element */

const MAX_DEPTH = 128;

/**
 * The last copy. Pasting its own nodes, and not its text, keeps their comments.
 * @type {{text: string, nodes: Element[], isOld: boolean}}
 */
let held = { text: '', nodes: [], isOld: false };

/**
 * Rewrites a copy from a file of the other version, so that it means what it did.
 * @param {Element} node
 * @param {boolean} wasOld
 */
function translate(node, wasOld) {
  const type = KIND_TAGS.get(node.tag) === 'subtree' ? node.tag : modelOf(node).id;
  const isShared = /^(true|1)$/i.test(attribute(node, '__shared_blackboard') ?? '');
  for (const [name, written] of wasOld ? portValues(node) : []) {
    let value = written.replace(/^\$(?=\{.+\}$)/, '');
    if (/^(Set|Unset)Blackboard$/.test(type) && name.endsWith('key')) value = value.replace(/^\{(.+)\}$/, '$1');
    if (type === 'SubTree' && /^(?!(true|false)$)[\p{L}_][\p{L}\p{N}_./:-]*$/iu.test(value)) value = `{${value}}`;
    node.attributes = withAttribute(node.attributes, name, type === 'SubTree' && (isShared || !value) ? null : value);
  }
  if (!wasOld && type === 'SubTree' && portValues(node).length > 0) node.tag = 'SubTreePlus';
  if (/^(Repeat|RetryUntilSuccessful|SequenceStar|Parallel|Switch\d|BlackboardCheckString)$/.test(type)) {
    node.attributes = withAttribute(node.attributes, '_version', attribute(node, '_version') ?? (wasOld ? '3' : '4'));
  }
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
  held = { text: nodes.map((node) => branchXml(node)).join(''), nodes: nodes.map(clone), isOld: isOld(nodes[0]) };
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
  if (target && text === held.text && isOld(target) !== held.isOld) nodes.flatMap((node) => descendants(node)).forEach((node) => translate(node, held.isOld));
  if (nodes.length === 0) notify('The clipboard holds no nodes.');
  else if (target) insert('paste', nodes, spotAt(target, nodes.length));
}
