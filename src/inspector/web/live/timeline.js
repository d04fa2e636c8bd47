// The watched agent's recent ticks, with a lane for each thing that it did. A drag goes back in time.

import { h, iconButton } from '../dom.js';
import { KEPT_STEPS } from './history.js';
import { clamp, roundLength, Surface } from './surface.js';
import { actionColour, formatCount, ICONS, setText } from './widgets.js';

/** @import {Moment} from './history.js' */
/** @import {Session} from './session.js' */
/** @typedef {{from: number, to: number, end?: string}} Run Its first and last steps, and the letter that ended it. */
/** @typedef {{label: string, node: number, runs: Run[]}} Lane */

const RULER = 22;
const MARGIN = 14;
const LANE_HEIGHT = { least: 14, most: 24 };
/** A short history is stretched, up to this few steps across. */
const LEAST_SPAN = 60;

/**
 * The lanes that were used last, in the order of the tree.
 * @param {Moment[]} moments
 * @param {number} most
 */
function lanesOf(moments, most) {
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  for (const [index, { step, tree, actions }] of moments.entries()) {
    const next = moments[index + 1];
    for (const node of actions) {
      const label = tree.label(node);
      const runs = lanes.get(label)?.runs ?? [];
      lanes.delete(label);
      lanes.set(label, { label, node, runs });
      if (runs.at(-1)?.to !== step - 1) runs.push({ from: step, to: step });
      Object.assign(runs[runs.length - 1], { to: step, end: next?.statuses[next.tree.byId.get(tree.nodes[node].id) ?? -1] });
    }
  }
  return [...lanes.values()].slice(-most).sort((a, b) => a.node - b.node);
}

export class Timeline {
  #session;
  #surface = new Surface('Timeline', (context) => this.#draw(context));

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    const { canvas } = this.#surface;
    const move = (/** @type {number} */ ticks) => session.seek(session.history.index + ticks);
    const when = h('span', { class: 'grow clip muted' });
    const back = iconButton(ICONS.previous, 'Back a tick (,)', () => move(-1));
    const forward = iconButton(ICONS.next, 'Forward a tick (.)', () => move(1));
    const present = h('button', { type: 'button', class: 'live-small primary', onclick: () => move(Infinity) }, 'Back to now');
    const empty = h('p', { class: 'empty' }, 'Pick an agent to go back through its recent ticks.');
    const stage = h('div', { class: 'live-lanes' }, canvas);
    this.element = h('section', { class: 'live-timeline' }, h('header', {}, h('h3', {}, 'Timeline'), when, present, back, forward), stage, empty);

    Object.assign(canvas, { role: 'slider', tabIndex: 0 });
    canvas.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#scrubTo(event.offsetX);
    });
    canvas.addEventListener('pointermove', (event) => canvas.hasPointerCapture(event.pointerId) && this.#scrubTo(event.offsetX));
    canvas.addEventListener('keydown', (event) => {
      const stride = event.shiftKey ? 10 : 1;
      const ticks = { ArrowLeft: -stride, ArrowRight: stride, Home: -Infinity, End: Infinity, Escape: Infinity }[event.key];
      if (ticks === undefined) return;
      event.preventDefault();
      event.stopPropagation();
      move(ticks);
    });

    session.onChange(() => {
      const { moments, index, shown, latest, isPast } = session.history;
      const ago = shown?.edited ? ', edited since' : shown && latest && isPast ? `, ${formatCount(latest.step - shown.step)} ago` : '';
      const isOlder = shown && isPast && shown.tree !== session.tree;
      setText(when, shown ? `Step ${formatCount(shown.step)}${ago}${isOlder ? ', before a reload' : ''}` : '');
      Object.assign(canvas, { ariaValueMin: moments[0]?.step, ariaValueMax: moments.at(-1)?.step, ariaValueNow: shown?.step });
      back.disabled = index <= 0;
      forward.disabled = present.hidden = !isPast;
      stage.hidden = session.agent === null;
      empty.hidden = !stage.hidden;
      this.#surface.redraw();
    });
  }

  /** The steps in sight, and where they are drawn. */
  #axis() {
    const { moments } = this.#session.history;
    const last = moments.at(-1)?.step ?? 0;
    const span = clamp(last - (moments[0]?.step ?? 0) + 1, LEAST_SPAN, KEPT_STEPS);
    const left = Math.min(150, Math.round(this.#surface.width * 0.34));
    return { first: last - span + 1, last, left, pitch: (this.#surface.width - MARGIN - left) / span };
  }

  /** @param {number} x */
  #scrubTo(x) {
    const { first, left, pitch } = this.#axis();
    const wanted = first + Math.floor((x - left) / pitch);
    const index = this.#session.history.moments.findIndex(({ step }) => step >= wanted);
    this.#session.seek(index < 0 ? Infinity : index);
  }

  /** @param {CanvasRenderingContext2D} context */
  #draw(context) {
    const { moments, shown, isPast } = this.#session.history;
    if (!shown) return;
    const surface = this.#surface;
    const { first, last, left, pitch } = this.#axis();
    const xOf = (/** @type {number} */ step) => left + (step - first) * pitch;
    context.textBaseline = 'middle';

    const room = surface.height - RULER - 6;
    const lanes = lanesOf(moments.filter(({ edited }) => !edited), Math.max(1, Math.floor(room / LANE_HEIGHT.least)));
    const height = Math.min(Math.floor(room / lanes.length), LANE_HEIGHT.most);
    const current = shown.actions.map((node) => shown.tree.label(node));

    const interval = roundLength(70 / pitch);
    context.textAlign = 'center';
    for (let step = Math.max(0, Math.ceil(first / interval) * interval); step <= last; step += interval) {
      const x = Math.round(xOf(step + 0.5));
      context.fillStyle = surface.style('--grid');
      context.fillRect(x, RULER - 4, 1, surface.height);
      context.fillStyle = surface.style('--muted');
      if (x < surface.width - 22) context.fillText(formatCount(step), x, 10);
    }

    context.textAlign = 'left';
    for (const [row, lane] of lanes.entries()) {
      const top = RULER + row * height;
      context.fillStyle = surface.style(current.includes(lane.label) ? '--text' : '--muted');
      context.fillText(shorten(context, lane.label, left - 20), 12, top + height / 2);
      context.globalAlpha = 0.6;
      context.fillStyle = surface.style('--hover');
      context.fillRect(left, top + 2, xOf(last + 1) - left, height - 4);
      context.globalAlpha = 1;
      for (const run of lane.runs) this.#drawRun(context, lane, run, xOf, top + 2, height - 4);
    }

    context.fillStyle = surface.style('--muted');
    for (const [index, { tree, step }] of moments.entries()) {
      if (index === 0 || tree === moments[index - 1].tree) continue;
      for (let y = RULER; y < surface.height; y += 6) context.fillRect(Math.round(xOf(step)), y, 1, 3);
      context.fillText('reload', xOf(step) + 4, surface.height - 8);
    }

    const x = Math.round(xOf(shown.step + 0.5));
    context.fillStyle = surface.style(isPast ? '--accent' : '--text');
    context.fillRect(x - 1, RULER - 4, 2, surface.height);
    context.beginPath();
    for (const [dx, y] of [[-5, RULER - 8], [5, RULER - 8], [0, RULER - 1]]) context.lineTo(x + dx, y);
    context.fill();
  }

  /**
   * A bar, with a dot after it if the action succeeded or failed, and none if it was halted.
   * @param {CanvasRenderingContext2D} context
   * @param {Lane} lane
   * @param {Run} run
   * @param {(step: number) => number} xOf
   * @param {number} top
   * @param {number} height
   */
  #drawRun(context, { label }, { from, to, end }, xOf, top, height) {
    context.fillStyle = this.#surface.style(actionColour(label));
    context.beginPath();
    context.roundRect(xOf(from), top, Math.max(xOf(to + 1) - xOf(from), 1.5), height, 3);
    context.fill();
    if (end !== 'S' && end !== 'F') return;
    context.beginPath();
    context.arc(xOf(to + 1), top + height / 2, 3.5, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: this.#surface.style('--panel'), lineWidth: 3 });
    context.stroke();
    context.fillStyle = this.#surface.style(end === 'S' ? '--success' : '--failure');
    context.fill();
  }
}

/**
 * Cuts the start off a label that is too wide, since its end says most.
 * @param {CanvasRenderingContext2D} context
 * @param {string} label
 * @param {number} width
 */
function shorten(context, label, width) {
  let text = label.slice(-60);
  while (text.length > 2 && context.measureText(text).width > width) text = `…${text.slice(2)}`;
  return text;
}
