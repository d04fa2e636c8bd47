// What each layer of the watched agent plays: its state, and its clips with their weights.

import { h } from '../dom.js';
import { keyedList, setText } from './widgets.js';

/** @import {Layer} from '../protocol.js' */
/** @import {Session} from './session.js' */

/** @typedef {{key: string, depth: number, label: string, note: string, weight: number}} Row */

/**
 * A blend may have one clip at two of its points.
 * @param {[string, number][]} mix
 */
function byClip(mix) {
  /** @type {Map<string, number>} */
  const shares = new Map();
  for (const [clip, share] of mix) shares.set(clip, (shares.get(clip) ?? 0) + share);
  return [...shares];
}

/**
 * @param {Layer} layer
 * @returns {Row[]}
 */
function rowsOf({ name, state, weight, players }) {
  const clips = players.flatMap(({ clip, weight, time, mix }, at) => [
    { key: `${name} ${at}`, depth: 1, label: clip, note: mix.length > 0 ? `phase ${time.toFixed(2)}` : `${time.toFixed(2)} s`, weight },
    ...byClip(mix).map(([label, share], part) => ({ key: `${name} ${at} ${part}`, depth: 2, label, note: '', weight: share * weight })),
  ]);
  return [{ key: name, depth: 0, label: name, note: state ?? '', weight }, ...clips];
}

/** @param {Row} row */
function rowView({ depth }) {
  const [label, note] = [h('span', { class: 'clip' }), h('span', { class: depth === 0 ? 'clip live-layer-state' : 'clip muted' })];
  const [bar, percent] = [h('progress', { max: 1, 'aria-label': 'Weight' }), h('span', { class: 'muted' })];
  const update = (/** @type {Row} */ row) => {
    setText(label, row.label);
    setText(note, row.note);
    setText(percent, `${Math.round(100 * row.weight)}%`);
    bar.value = row.weight;
  };
  return { element: h('div', { class: `live-layer live-depth-${depth}` }, label, note, bar, percent), update };
}

/** @param {Session} session */
export function layersView(session) {
  const list = h('div', { class: 'live-layers', role: 'group', 'aria-label': 'Layers' });
  const show = keyedList(list, (/** @type {Row} */ { depth, key }) => `${depth} ${key}`, rowView);
  session.onChange(() => show(session.history.shown?.layers.flatMap(rowsOf) ?? []));
  return h('div', { class: 'section' }, h('h3', {}, 'Layers'), list);
}
