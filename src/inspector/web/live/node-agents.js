// The selected node in the crowd: how it tends to end, who is in it, and its breakpoints.

import { h } from '../dom.js';
import { rowOf } from './crowd.js';
import { total } from './overlay.js';
import { formatCount, keyedList, setText } from './widgets.js';

/** @import {Editor} from '../editor-api.js' */
/** @import {Handle} from '../protocol.js' */
/** @import {Overlay} from './overlay.js' */
/** @import {Session} from './session.js' */

/**
 * @param {string} name
 * @param {string} caption
 */
function figure(name, caption) {
  const value = h('b');
  return { value, element: h('div', { class: `live-figure live-${name}` }, value, h('span', {}, caption)) };
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/**
 * @param {Editor} editor
 * @param {Session} session
 * @param {Overlay} overlay
 */
export function nodeAgents(editor, session, overlay) {
  const selected = () => overlay.running(editor.selected());
  const title = h('h3', { class: 'grow clip' });
  const figures = { inside: figure('inside', 'inside'), successes: figure('successes', 'succeeded'), failures: figure('failures', 'failed') };
  const breaks = [false, true].map((isForWatched) => {
    const agent = () => (isForWatched ? session.agent : null);
    const attributes = {
      type: 'button',
      class: 'live-small',
      title: `Stop the world when ${isForWatched ? 'the watched agent enters (Shift+F9)' : 'any agent enters (F9)'}`,
      onclick: () => overlay.toggleBreakpoint(selected(), agent()),
    };
    const mark = h('span', { class: isForWatched ? 'live-mark ring' : 'live-mark' });
    return { isForWatched, agent, button: h('button', attributes, mark, isForWatched ? 'Watched' : 'Any') };
  });

  // The host lists one node, so a subtree that is called from several places is listed a call at a time.
  const calls = h('select', { 'aria-label': 'Call whose agents are listed', onchange: () => session.changed() });
  const showCalls = keyedList(calls, ({ node, label }) => `${node} ${label}`, (/** @type {{node: number, label: string}} */ { node, label }) => ({
    element: h('option', { value: node }, `Called by ${label}`),
  }));

  const list = h('div', { class: 'live-agents', role: 'group', 'aria-label': 'Agents in the node' });
  const showAgents = keyedList(list, String, (/** @type {Handle} */ agent) => {
    const element = h('button', { type: 'button', class: 'live-small', onclick: () => session.watch(agent) }, rowOf(agent));
    return { element, update: () => element.setAttribute('aria-pressed', String(agent === session.agent)) };
  });
  const note = h('p', { class: 'live-note' });
  const empty = h('p', { class: 'empty' });
  const body = h(
    'div',
    { class: 'live-node-body' },
    h('div', { class: 'live-figures' }, Object.values(figures).map(({ element }) => element)),
    h('div', { class: 'row' }, h('span', { class: 'grow muted' }, 'Break on'), breaks.map(({ button }) => button)),
    calls,
    list,
    note,
  );

  /** @type {{node: number | null, agents: Handle[]}} */
  let shown = { node: null, agents: [] };
  session.onChange(() => {
    const [{ frame, tree }, nodes] = [session, selected()];
    body.hidden = nodes.length === 0;
    empty.hidden = !body.hidden;
    setText(title, tree && nodes.length > 0 ? tree.label(nodes[0]) : 'Node');
    setText(empty, editor.selected() ? 'The world does not run this node. New nodes run once they are saved.' : 'Click a node to list its agents.');
    if (!frame || !tree || nodes.length === 0) {
      session.listed = null;
      return;
    }

    for (const name of /** @type {const} */ (['inside', 'successes', 'failures'])) {
      const count = total(frame.nodes[name], nodes);
      setText(figures[name].value, count < 100_000 ? formatCount(count) : COMPACT.format(count));
    }
    for (const { isForWatched, agent, button } of breaks) {
      button.disabled = isForWatched && !session.watched;
      button.ariaPressed = String(!button.disabled && overlay.hasBreakpoint(nodes, agent()));
    }

    const wasOffered = nodes.includes(session.listed ?? -1);
    calls.hidden = nodes.length === 1;
    showCalls(nodes.map((node) => ({ node, label: tree.label(tree.nodes[node].call ?? node) })));
    if (!wasOffered) calls.value = String(nodes.reduce((a, b) => (frame.nodes.inside[b] > frame.nodes.inside[a] ? b : a)));
    session.listed = Number(calls.value);

    const listed = frame.listed?.node === session.listed ? frame.listed : null;
    // The list keeps still under the pointer, or nobody could hit an entry.
    const isHeld = shown.node === session.listed && shown.agents.length > 0 && !frame.paused && list.matches(':hover');
    if (!isHeld) shown = { node: session.listed, agents: listed?.agents ?? [] };
    showAgents(shown.agents);
    const more = (listed?.count ?? 0) - (listed?.agents.length ?? 0);
    setText(note, listed?.count === 0 ? 'No agent is running in it.' : more > 0 ? `and ${formatCount(more)} more` : '');
  });
  return h('section', { class: 'live-node' }, h('header', {}, title), body, empty);
}
