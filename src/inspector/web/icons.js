// Path data for `icon`, on a grid of 16 by 16.

import { familyOf } from './catalog.js';

const RING = 'M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0';

export const ICONS = {
  tree: 'M6 2h4v3.5H6zM1.5 10.5h4V14h-4zM10.5 10.5h4V14h-4zM8 5.5V8M3.5 10.5V8h9v2.5',
  subtree: 'M5.5 5.5h8.5v8.5H5.5zM2.5 10.5H2V2h8.5v.5M8 9.75h3.5M9.75 8v3.5',
  sequence: 'M2.5 8h11M9.5 4l4 4-4 4',
  fallback: 'M5 5.5a3 3 0 1 1 4.5 2.6C8.5 8.7 8 9.2 8 10.5M8 13.4v.1',
  composite: 'M2 8h4l3-4h5M6 8l3 4h5M12 2l2 2-2 2M12 10l2 2-2 2',
  parallel: 'M2 5h11M2 11h11M11 2.5 13.5 5 11 7.5M11 8.5l2.5 2.5-2.5 2.5',
  decorator: 'M8 1.8 14.2 8 8 14.2 1.8 8z',
  condition: `${RING}M5.5 8.2l1.8 1.8 3.2-3.7`,
  action: 'M9 1.5 3.5 9H8l-1 5.5L12.5 7H8z',
  script: 'M5 4.5 1.5 8 5 11.5M11 4.5 14.5 8 11 11.5M9 3 7 13',
  repeat: 'M13.5 8A5.5 5.5 0 1 1 11.8 4L13.5 5.6M13.5 2.2v3.4h-3.4',
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  invert: 'M3 5.5h10L10.5 3M13 10.5H3L5.5 13',
  dice: 'M2.5 2.5h11v11h-11zM5.5 5.5h.1M10.5 10.5h.1M8 8h.1',
  play: 'M4.5 2.8v10.4L13 8z',
  add: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
  check: 'M3 8.5 6.5 12 13 4.5',
  undo: 'M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7',
  redo: 'M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.4 10.4 14 14',
  fit: 'M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4',
  turn: 'M2 6h3.5v4H2zM10.5 1.5H14v4h-3.5zM10.5 10.5H14v4h-3.5zM5.5 8H8M10.5 3.5H8v9h2.5',
  theme: `${RING}M8 2v12M8 5h4.5M8 8h6M8 11h4.5`,
  keys: 'M1.5 4h13v8.5h-13zM4.5 7h.1M7 7h.1M9.3 7h.1M11.6 7h.1M5 10h6',
  download: 'M8 2v8M4.8 7 8 10.2 11.2 7M2.5 13.5h11',
  trash: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
  more: 'M3 8h.3M7.85 8h.3M12.7 8h.3',
  comment: 'M2 3h12v8H7.5l-3 2.5V11H2z',
  error: `${RING}M8 5v3.5M8 11v.1`,
  warning: 'M8 2.2 14.5 13.5h-13zM8 6.5v3M8 11.6v.1',
  down: 'M4 6l4 4 4-4',
  up: 'M4 10l4-4 4 4',
  next: 'M6 4l4 4-4 4',
  variable: 'M6 2.5C3 2.5 5.5 8 2.5 8c3 0 .5 5.5 3.5 5.5M10 2.5c3 0 .5 5.5 3.5 5.5-3 0-.5 5.5-3.5 5.5',
  file: 'M3.5 1.8H9l3.5 3.5v8.9h-9zM9 1.8v3.5h3.5',
};

/** @type {[RegExp, string][]} */
const BY_NAME = [
  [/^Parallel/, ICONS.parallel],
  [/^(Script|SetBlackboard|UnsetBlackboard)$/, ICONS.script],
  [/^(Repeat|Retry|Loop|KeepRunning|RoundRobin)/, ICONS.repeat],
  [/^(Timeout|Delay|Cooldown|Sleep|Wait)$/, ICONS.clock],
  [/^(Random|Chance)/, ICONS.dice],
  [/^Inverter$/, ICONS.invert],
];

/** @param {import('./protocol.js').Model} model */
export function iconOf(model) {
  if (model.origin === 'animation' && model.kind === 'action') return ICONS.play;
  const special = model.origin === 'builtin' && BY_NAME.find(([pattern]) => pattern.test(model.id));
  return special ? special[1] : ICONS[familyOf(model)];
}
