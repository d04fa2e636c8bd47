// Pause, step and reset, as buttons and keys: once for the world and once for the watched agent.

import { h, iconButton } from '../dom.js';
import { ICONS, setIcon } from './widgets.js';

/** @import {Editor} from '../editor-api.js' */
/** @import {Session} from './session.js' */

/**
 * @param {Editor} editor
 * @param {Session} session
 * @param {'all' | 'agent'} whom
 */
export function controls(editor, session, whom) {
  const [object, shift] = whom === 'all' ? ['all', ''] : ['this agent', 'Shift+'];
  const subject = () => (whom === 'all' ? session.frame : session.watched);
  const send = (/** @type {'pause' | 'resume' | 'step' | 'reset'} */ name) => {
    if (subject()) session.control(name, whom === 'all' ? null : session.agent);
    else if (whom === 'agent') editor.notify('Pick an agent first.');
  };

  /**
   * @param {string} path
   * @param {string} verb
   * @param {string} key
   * @param {() => void} run
   */
  const control = (path, verb, key, run) => {
    editor.addKey({ label: `${verb} ${whom === 'all' ? 'all' : 'the watched agent'}`, key: shift + key, run });
    return iconButton(path, `${verb} ${object} (${shift}${key})`, run);
  };
  const buttons = [
    control(ICONS.pause, 'Pause or resume', 'F8', () => send(subject()?.paused ? 'resume' : 'pause')),
    control(ICONS.step, 'Step', 'F10', () => send('step')),
    control(ICONS.reset, 'Reset', 'F4', () => send('reset')),
  ];

  session.onChange(() => {
    const isPaused = subject()?.paused ?? false;
    setIcon(buttons[0], isPaused ? ICONS.resume : ICONS.pause, `${isPaused ? 'Resume' : 'Pause'} ${object} (${shift}F8)`);
    buttons[0].classList.toggle('live-paused', isPaused);
    for (const button of buttons) button.disabled = !subject() || !session.connected;
  });
  return h('div', { class: 'live-controls' }, buttons);
}
