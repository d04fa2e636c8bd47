// The head of the dock: whether the world runs, where and for whom it stopped, and the breakpoints.

import { h, iconButton } from '../dom.js';
import { rowOf } from './crowd.js';
import { formatCount, ICONS, keyedList, setText } from './widgets.js';

/** @import {Frame} from '../protocol.js' */
/** @import {Overlay} from './overlay.js' */
/** @import {Session} from './session.js' */
/** @typedef {Frame['breakpoints'][number] & {label: string}} Breakpoint */

/** @param {Session} session */
function stateOf({ connected, stalled, frame }) {
  if (!connected) return 'Disconnected';
  if (stalled || !frame) return 'Waiting';
  return frame.stoppedAt ? 'Stopped' : frame.paused ? 'Paused' : 'Running';
}

/**
 * @param {Session} session
 * @param {Overlay} overlay
 * @param {Breakpoint} breakpoint
 */
function chip(session, overlay, { node, agent, label }) {
  const text = agent === null ? label : `${label} · ${rowOf(agent)}`;
  const title = `Breakpoint for ${agent === null ? 'any agent' : `agent ${rowOf(agent)}`} at ${label}`;
  const mark = h('span', { class: agent === null ? 'live-mark' : 'live-mark ring' });
  const show = h('button', { type: 'button', class: 'quiet', title, onclick: () => overlay.reveal(node) }, mark, text);
  const remove = iconButton(ICONS.close, `Remove the breakpoint at ${label}`, () => session.setBreakpoint(node, agent, false));
  return { element: h('span', { class: 'live-chip' }, show, remove) };
}

/**
 * @param {Session} session
 * @param {Overlay} overlay
 */
export function statusBar(session, overlay) {
  const goToStop = () => {
    const stop = session.frame?.stoppedAt;
    if (!stop) return;
    overlay.reveal(stop.node);
    session.watch(stop.agent);
  };
  const state = h('span', { class: 'live-state', role: 'status' });
  const step = h('span', { class: 'live-step' });
  const population = h('span', { class: 'live-population' });
  const stop = h('button', { type: 'button', class: 'live-small live-stop', title: 'Show the node and the agent', onclick: goToStop });
  const chips = h('div', { class: 'live-chips grow' });
  const showChips = keyedList(chips, ({ node, agent, label }) => `${node} ${agent} ${label}`, (/** @type {Breakpoint} */ point) => chip(session, overlay, point));
  const clear = h('button', { type: 'button', class: 'quiet live-small', title: 'Count successes and failures afresh', onclick: () => session.clearCounts() }, 'Clear counts');

  let lastStop = '';
  session.onChange(() => {
    const { frame, tree } = session;
    const stoppedAt = frame?.stoppedAt;
    setText(state, stateOf(session));
    state.dataset.state = stateOf(session).toLowerCase();
    setText(step, frame ? `Step ${formatCount(frame.step)}` : '');
    setText(population, frame ? `${formatCount(frame.population)} ${frame.population === 1 ? 'agent' : 'agents'}` : '');
    setText(stop, stoppedAt ? `Agent ${rowOf(stoppedAt.agent)} entered ${tree?.label(stoppedAt.node)}` : '');
    stop.hidden = !stoppedAt;
    showChips(frame?.breakpoints.map((point) => ({ ...point, label: tree?.label(point.node) ?? '' })) ?? []);

    const thisStop = stoppedAt ? `${frame.step} ${stoppedAt.agent}` : '';
    // This changes the session, so it waits until every view has heard of the frame.
    if (thisStop !== lastStop) queueMicrotask(goToStop);
    lastStop = thisStop;
  });
  return h('div', { class: 'live-status' }, state, step, population, stop, chips, clear);
}
