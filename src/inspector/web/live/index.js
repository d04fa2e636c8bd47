// The debugger: it adds the running world to the editor's toolbar, side panel, dock and nodes.

import { h, iconButton } from '../dom.js';
import { addAgentPanel } from './agent-panel.js';
import { controls } from './controls.js';
import { MapView } from './map.js';
import { nodeAgents } from './node-agents.js';
import { Overlay } from './overlay.js';
import { Session } from './session.js';
import { statusBar } from './status-bar.js';
import { clamp } from './surface.js';
import { Timeline } from './timeline.js';
import { ICONS, setIcon } from './widgets.js';

/** @import {Editor} from '../editor-api.js' */

/** @param {Editor} editor */
export function startLive(editor) {
  const session = new Session(editor);
  const overlay = new Overlay(editor, session);
  editor.toolbar.append(controls(editor, session, 'all'));
  fillDock(editor, session, overlay);
  addAgentPanel(editor, session, overlay);
  addBreakpointActions(editor, session, overlay);

  editor.addKey({ label: 'Watch the previous agent', key: '[', run: () => session.watchNext(-1) });
  editor.addKey({ label: 'Watch the next agent', key: ']', run: () => session.watchNext(1) });
  editor.addKey({ label: 'Go back a tick', key: ',', run: () => session.seek(session.history.index - 1) });
  editor.addKey({ label: 'Go forward a tick', key: '.', run: () => session.seek(session.history.index + 1) });
  for (const event of /** @type {const} */ (['select', 'view', 'saved'])) editor.on(event, () => session.changed());
  session.changed();
  session.run();
}

/**
 * @param {Editor} editor
 * @param {Session} session
 * @param {Overlay} overlay
 */
function fillDock(editor, session, overlay) {
  const views = [new MapView(session, overlay).element, nodeAgents(editor, session, overlay), new Timeline(session).element];
  const body = h('div', { class: 'live-views' }, views);

  const fold = iconButton(ICONS.lower, 'Hide the map and the timeline', () => {
    body.hidden = grip.hidden = !body.hidden;
    setIcon(fold, body.hidden ? ICONS.raise : ICONS.lower, `${body.hidden ? 'Show' : 'Hide'} the map and the timeline`);
  });
  const grip = h('div', { class: 'live-grip', title: 'Drag to resize' });
  grip.addEventListener('pointerdown', (event) => grip.setPointerCapture(event.pointerId));
  grip.addEventListener('pointermove', ({ pointerId, clientY }) => {
    if (!grip.hasPointerCapture(pointerId)) return;
    const height = body.offsetHeight + editor.dock.getBoundingClientRect().top - clientY;
    editor.dock.style.setProperty('--live-height', `${clamp(height, 140, innerHeight - 200)}px`);
  });

  const bar = statusBar(editor, session, overlay);
  bar.append(fold);
  editor.dock.append(h('div', { class: 'live-dock' }, grip, bar, body));
  session.onChange(() => body.classList.toggle('live-stale', !session.connected));
}

/**
 * @param {Editor} editor
 * @param {Session} session
 * @param {Overlay} overlay
 */
function addBreakpointActions(editor, session, overlay) {
  for (const isForWatched of [false, true]) {
    const agent = () => (isForWatched ? session.agent : null);
    const whom = isForWatched ? 'the watched agent' : 'any agent';
    editor.addNodeAction({
      key: isForWatched ? 'Shift+F9' : 'F9',
      label: (node) => {
        const nodes = overlay.running(node);
        return overlay.hasBreakpoint(nodes, agent()) && (!isForWatched || session.agent) ? `Do not break for ${whom}` : `Break for ${whom}`;
      },
      run: (node) => {
        const nodes = overlay.running(node);
        if (nodes.length === 0) editor.notify('The world does not run this node.');
        else if (isForWatched && !session.watched) editor.notify('Pick an agent first.');
        else overlay.toggleBreakpoint(nodes, agent());
      },
    });
  }
}
