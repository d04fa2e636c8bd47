// The side panel's tab for the watched agent: who it is, what it does, its skeleton and its values.

import { h, iconButton } from '../dom.js';
import { controls } from './controls.js';
import { rowOf } from './crowd.js';
import { layersView } from './layers.js';
import { SkeletonView } from './skeleton.js';
import { valuesView } from './values.js';
import { actionColour, formatCount, ICONS, keyedList, setText, swatch } from './widgets.js';

/** @import {Editor} from '../editor-api.js' */
/** @import {Overlay} from './overlay.js' */
/** @import {Session} from './session.js' */

const TITLE = 'Agent';

/**
 * @param {Editor} editor
 * @param {Session} session
 */
function picker(editor, session) {
  const input = h('input', { class: 'grow', inputmode: 'numeric', placeholder: 'Row', 'aria-label': 'Row of the agent to watch' });
  input.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter') return;
    const text = input.value.replace(/[\s,]/g, '');
    const agent = /^\d+$/.test(text) ? session.crowd?.from(Number(text), 1) : null;
    if (!agent || rowOf(agent) !== Number(text)) editor.notify(`The map has no agent in row “${input.value}”.`);
    else session.watch(agent);
    input.blur();
  });
  const stop = iconButton(ICONS.close, 'Stop watching', () => session.watch(null));
  session.onChange(() => {
    if (document.activeElement !== input) input.value = session.agent === null ? '' : String(rowOf(session.agent));
    input.title = session.watched ? `Handle ${session.watched.label}` : '';
    stop.disabled = session.agent === null;
  });
  const previous = iconButton(ICONS.previous, 'Previous agent ([)', () => session.watchNext(-1));
  const next = iconButton(ICONS.next, 'Next agent (])', () => session.watchNext(1));
  return h('div', { class: 'live-picker' }, previous, input, next, stop, controls(editor, session, 'agent'));
}

/**
 * What sets the moment shown apart from an agent that simply runs.
 * @param {Session} session
 */
function remark({ history, gone, watched }) {
  if (history.isPast && history.shown) return `At step ${formatCount(history.shown.step)}`;
  if (gone) return history.latest ? `Gone after step ${formatCount(history.latest.step)}` : 'Gone';
  return watched?.paused ? 'Paused' : '';
}

/**
 * @param {Editor} editor
 * @param {Session} session
 * @param {Overlay} overlay
 */
export function addAgentPanel(editor, session, overlay) {
  const badge = h('span', { class: 'live-badge' });
  const stage = new SkeletonView(session).element;
  const actions = h('div', { class: 'live-doing' });
  stage.append(actions, badge);
  const showActions = keyedList(actions, String, (/** @type {string} */ label) => {
    const reveal = () => {
      const node = session.tree?.leaves.find((leaf) => session.tree?.label(leaf) === label);
      if (node !== undefined) overlay.reveal(node);
    };
    const attributes = { type: 'button', class: 'quiet live-small', title: 'Show this node', onclick: reveal };
    return { element: h('button', attributes, swatch(actionColour(label)), h('span', { class: 'clip' }, label)) };
  });

  const details = h('div', {}, stage, layersView(session), valuesView(session));
  const empty = h(
    'div',
    { class: 'empty live-unpicked' },
    h('p', {}, 'Click a dot on the map, choose from a node’s agents, or type a row.'),
    h('button', { type: 'button', onclick: () => session.watchNext(1) }, 'Watch the first agent'),
  );
  editor.sidePanel(TITLE).append(picker(editor, session), empty, details);

  let { agent } = session;
  session.onChange(() => {
    if (session.agent !== agent && session.agent !== null) editor.showPanel(TITLE);
    agent = session.agent;
    details.hidden = agent === null;
    empty.hidden = agent !== null;
    setText(badge, remark(session));
    const { shown } = session.history;
    showActions(shown?.actions.map((node) => shown.tree.label(node)) ?? []);
  });
}
