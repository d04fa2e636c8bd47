// What a node's card says and how large it is, which is worked out without the DOM, and the card itself.

import { SHARING, familyOf, inWords, isTree, modelOf, portValues, titleOf } from './catalog.js';
import { h, icon } from './dom.js';
import { attribute, childNodes, nodesOf } from './elements.js';
import { ICONS, iconOf } from './icons.js';
import { problems } from './problems.js';
import { store } from './store.js';
import { view } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {{label: string, value: string, style: 'port' | 'variable' | 'code' | 'guard' | 'abort' | 'more', lines: number}} Row */

// These agree with canvas.css.
const HEAD = 34;
const SUBTITLE = 10;
const LINE = 17;
const LIVE_FOOT = 20;
const PADDING = 22;
const MAX_WIDTH = 264;
const MAX_PORTS = 5;
const MAX_LINES = 3;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));

/**
 * @param {string} size
 * @param {string} family A variable of the theme.
 */
function measurer(size, family) {
  const font = `${size} ${getComputedStyle(document.documentElement).getPropertyValue(family)}`;
  /** @type {Map<string, number>} */
  const known = new Map();
  return (/** @type {string} */ text) => {
    if (!known.has(text)) {
      ruler.font = font;
      known.set(text, Math.ceil(ruler.measureText(text.slice(0, 200)).width) + 2);
    }
    return known.get(text) ?? 0;
  };
}

const [titleWidth, labelWidth, codeWidth] = [measurer('600 13px', '--font'), measurer('11px', '--font'), measurer('11px', '--mono')];

/**
 * @param {Element} node
 * @param {import('./protocol.js').Model} model
 */
function rowsOf(node, model) {
  /** @type {(label: string, value: string, style: Row['style']) => Row} */
  const row = (label, value, style) => ({ label, value, style, lines: 1 });
  const remaps = node.children.filter(({ tag }) => tag === 'remap');
  const values = [...portValues(node), ...remaps.map((e) => [attribute(e, 'internal') ?? '', `{${attribute(e, 'external')}}`])];
  const ports = values.map(([name, value]) => {
    const port = model.ports.find((other) => other.name === name);
    if (name === 'code' && port?.form === 'expression') {
      const code = value.trim().replace(/\s+/g, ' ');
      const lines = codeWidth(code) <= MAX_WIDTH - PADDING ? 1 : Math.ceil((codeWidth(code) * 1.15) / (MAX_WIDTH - PADDING));
      return { ...row('', code, 'code'), lines: Math.min(lines, MAX_LINES) };
    }
    const arrow = { input: '', output: ' →', inout: ' ↔' }[port?.direction ?? 'input'];
    return row(name + arrow, value, /^\$?\{.*\}$/.test(value) ? 'variable' : 'port');
  });
  ports.push(...(problems.bound.get(node) ?? []).map((name) => row(`${name}, by name`, `{${name}}`, 'variable')));
  if (ports.length > MAX_PORTS) ports.splice(MAX_PORTS - 1, Infinity, row(`${ports.length - MAX_PORTS + 1} more`, '', 'more'));
  const badges = node.attributes.flatMap(([name, value]) => {
    if (name === '_abort') return [row(`aborts ${value}`, '', 'abort')];
    if (SHARING.includes(name)) return /^(true|1)$/i.test(value) ? [row('shares variables', '', 'more')] : [];
    const isGuard = store.opened.conditions.includes(name) || name === '_score' || name === '_weight';
    return isGuard && value ? [row(inWords(name), value, 'guard')] : [];
  });
  return [...ports, ...badges];
}

/** @param {Element} node */
export function faceOf(node) {
  const [model, title, isRoot] = [modelOf(node), titleOf(node), isTree(node)];
  /** @type {import('./catalog.js').Family} */
  const family = isRoot ? 'tree' : familyOf(model);
  const subtitle = isRoot || title === model.id ? '' : model.id;
  const rows = isRoot ? [] : rowsOf(node, model);
  const comment = node.comment && /[\p{L}\p{N}]/u.test(node.comment) ? node.comment.trim() : '';
  const note = [attribute(node, '_description'), comment].filter(Boolean).join('\n');
  const hasFoot = store.opened.live && !isRoot;

  const head = 28 + Math.max(titleWidth(title), labelWidth(subtitle)) + (note ? 20 : 0);
  const widths = rows.map(({ label, value, style }) => labelWidth(label) + codeWidth(value) + { guard: 18, abort: 10, code: 0, port: 8, variable: 8, more: 8 }[style]);
  const lines = rows.reduce((sum, row) => sum + row.lines, 0);
  const even = (/** @type {number} */ size) => size + (size % 2);
  return {
    family,
    icon: isRoot ? ICONS.tree : iconOf(model),
    title,
    subtitle,
    note,
    rows,
    hasFoot,
    /** How many nodes are folded away in it, or null if it has no children to fold. */
    hidden: isRoot || childNodes(node).length === 0 ? null : view.collapsed.has(node) ? nodesOf(node).length : 0,
    width: even(Math.min(MAX_WIDTH, PADDING + Math.max(hasFoot ? 136 : 70, head, ...widths))),
    height: even(HEAD + (subtitle ? SUBTITLE : 0) + (lines > 0 ? lines * LINE + 6 : 0) + (hasFoot ? LIVE_FOOT : 0)),
  };
}

/** @typedef {ReturnType<typeof faceOf>} Face */

/** The worst problem of a node, or of what is folded away in it. @param {Element} node */
export function severityOf(node) {
  return view.collapsed.has(node) ? problems.within.get(node) : problems.at.get(node)?.[0].severity;
}

/** @param {Row} row */
function rowElement({ label, value, style, lines }) {
  const element = h('div', { class: `line ${style}`, title: value }, label && h('span', {}, label), value && h('code', {}, value));
  element.style.setProperty('--lines', String(lines));
  return element;
}

/**
 * @param {Element} node
 * @param {Face} face
 */
export function buildCard(node, { family, title, subtitle, note, rows, hidden, width, height, ...face }) {
  const severity = severityOf(node);
  const messages = problems.at.get(node)?.map(({ message }) => message).join('\n') ?? 'There are problems inside';
  const card = h(
    'div',
    { class: `card ${family}`, role: 'treeitem', 'aria-label': title, 'aria-expanded': hidden !== null && String(!hidden), 'data-problem': severity },
    h(
      'div',
      { class: subtitle ? 'head tall' : 'head' },
      h('span', { class: 'glyph' }, icon(face.icon)),
      h('span', { class: 'grow' }, h('b', { class: 'clip', title }, title), subtitle && h('small', { class: 'clip' }, subtitle)),
      note && h('span', { class: 'note', title: note }, icon(ICONS.comment)),
    ),
    rows.length > 0 && h('div', { class: 'lines' }, rows.map(rowElement)),
    face.hasFoot && h('div', { class: 'foot' }, ['inside', 'successes', 'failures'].map((name) => h('span', { class: name })), h('i')),
    severity && h('span', { class: `flag ${severity}`, title: messages }, '!'),
    hidden !== null && h('span', { class: 'fold', title: hidden ? 'Expand' : 'Collapse' }, hidden ? `+${hidden}` : '−'),
  );
  card.style.width = `${width}px`;
  card.style.height = `${height}px`;
  return card;
}

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/**
 * Shows a running world's state on a card, and touches only what has changed.
 * @param {HTMLElement} card
 * @param {import('./editor-api.js').Decoration} live
 */
export function paintLive(card, live) {
  const status = live.status !== 'idle' && live.status;
  const marks = { status, stale: status && live.fresh === false, breakpoint: live.breakpoint, stopped: live.stopped };
  for (const [name, value] of Object.entries(marks)) {
    if (!value) delete card.dataset[name];
    else if (card.dataset[name] !== String(value)) card.dataset[name] = String(value);
  }
  const foot = card.querySelector('.foot');
  if (!foot) return;
  [live.inside, live.successes, live.failures].forEach((count, at) => {
    const text = count ? compact.format(count) : '';
    if (foot.children[at].textContent !== text) foot.children[at].textContent = text;
  });
  /** @type {HTMLElement} */ (foot.lastElementChild).style.width = `${Math.round((live.share ?? 0) * 100)}%`;
}
