// The head of the dock: whether the world runs, where and for whom it stopped, and the breakpoints.

import { h, iconButton } from '../dom.js';
import { rowOf } from './crowd.js';
import { formatCount, ICONS, keyedList, setText } from './widgets.js';

/** @import {Editor} from '../editor-api.js' */
/** @import {Frame} from '../protocol.js' */
/** @import {Overlay} from './overlay.js' */
/** @import {Session} from './session.js' */
/** @typedef {Frame['breakpoints'][number] & {label: string}} Breakpoint */
/** @typedef {Frame['hits'][number]} Hit */

/** @param {Session} session */
function stateOf({ connected, stalled, frame }) {
  if (!connected) return 'Disconnected';
  if (stalled || !frame) return 'Waiting';
  return frame.hits.length > 0 ? 'Stopped' : frame.paused ? 'Paused' : 'Running';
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

const MOST_NAMED = 3;

/** Such as "agents 3, 7, 9 and 12 more". @param {Hit} hit */
function whom({ agents, count }) {
  const more = count > MOST_NAMED ? ` and ${formatCount(count - MOST_NAMED)} more` : '';
  return `${count > 1 ? 'agents' : 'agent'} ${agents.slice(0, MOST_NAMED).map(rowOf).join(', ')}${more}`;
}

/**
 * A button for each breakpoint that was met, in any kind. A new stop returns to the present and goes to its node.
 * @param {Editor} editor
 * @param {Session} session
 * @param {Overlay} overlay
 */
function stops(editor, session, overlay) {
  const goTo = (/** @type {Hit} */ { kind, node, agents }) => {
    if (kind !== editor.kind) return editor.switchKind(kind);
    overlay.reveal(node);
    session.watch(session.agent !== null && agents.includes(session.agent) ? session.agent : agents[0]);
    return session.seek(Infinity);
  };
  const list = h('div', { class: 'live-stops' });
  const textOf = (/** @type {Hit} */ hit) => `${editor.kinds[hit.kind]}: ${whom(hit)} entered ${session.labelOf(hit)}`;
  const show = keyedList(list, (hit) => `${hit.node} ${textOf(hit)}`, (/** @type {Hit} */ hit) => {
    const title = `Show the node and the agent. Rows: ${hit.agents.map(rowOf).join(', ')}`;
    return { element: h('button', { type: 'button', class: 'live-small live-stop', title, onclick: () => goTo(hit) }, h('span', { class: 'clip' }, textOf(hit))) };
  });
  // The designer's next key must not go to another field or node than the one that it was meant for.
  const mayFollow = (/** @type {Hit} */ { node }) => !editor.isTyping() && (!editor.selected() || overlay.running(editor.selected()).includes(node));
  let last = '';
  session.onChange(() => {
    const { hits = [], step, kind } = session.frame ?? {};
    show(hits);
    const [own, stop] = [hits.find((hit) => hit.kind === kind), hits.length > 0 ? `${step} ${kind}` : ''];
    // This changes the session, so it waits until every view has heard of the frame.
    if (stop && stop !== last) queueMicrotask(() => (own && mayFollow(own) ? goTo(own) : session.seek(Infinity)));
    last = stop;
  });
  return list;
}

/**
 * @param {Editor} editor
 * @param {Session} session
 * @param {Overlay} overlay
 */
export function statusBar(editor, session, overlay) {
  const state = h('span', { class: 'live-state', role: 'status' });
  const step = h('span', { class: 'live-step' });
  const population = h('span', { class: 'live-population' });
  const differs = h('span', { class: 'live-differs', role: 'status', title: 'Only the nodes that the running tree has too show its state.' });
  const held = h('button', { type: 'button', class: 'live-small', onclick: () => session.control('resume', null) });
  const chips = h('div', { class: 'live-chips grow' });
  const showChips = keyedList(chips, ({ node, agent, label }) => `${node} ${agent} ${label}`, (/** @type {Breakpoint} */ point) => chip(session, overlay, point));
  const clear = h('button', { type: 'button', class: 'quiet live-small', title: 'Count successes and failures afresh', onclick: () => session.clearCounts() }, 'Clear counts');

  session.onChange(() => {
    const { frame, tree } = session;
    setText(state, stateOf(session));
    state.dataset.state = stateOf(session).toLowerCase();
    setText(step, frame ? `Step ${formatCount(frame.step)}` : '');
    setText(population, frame ? `${formatCount(frame.population)} ${frame.population === 1 ? 'agent' : 'agents'}` : '');
    setText(differs, !tree || tree.same ? '' : editor.isDirty() ? 'Your edits do not run yet' : 'The crowd runs another version');
    held.hidden = !frame?.held || frame.paused;
    setText(held, `Resume ${formatCount(frame?.held ?? 0)} paused`);
    showChips(frame?.breakpoints.map((point) => ({ ...point, label: tree?.label(point.node) ?? '' })) ?? []);
  });
  const wrapping = h('div', { class: 'live-news grow' }, state, step, population, differs, held, stops(editor, session, overlay), chips);
  return h('div', { class: 'live-status' }, wrapping, clear);
}
