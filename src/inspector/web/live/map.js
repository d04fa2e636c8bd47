// The crowd from above, with x to the right and z down: a dot for each agent, in the colour of its action.

import { h, iconButton } from '../dom.js';
import { NO_ACTION, rowOf } from './crowd.js';
import { drawJourney } from './level.js';
import { clamp, roundLength, Surface } from './surface.js';
import { actionColour, formatCount, ICONS, keyedList, setText, swatch } from './widgets.js';

/** @import {Overlay} from './overlay.js' */
/** @import {Session} from './session.js' */
/** @typedef {{action: number, label: string, colour: string, count: number}} LegendEntry */

/** How near to a dot a click must be, in pixels. */
const REACH = 14;
const BODY_RADIUS = 0.35;
/** Dots of a smaller radius than this many pixels are drawn as squares, which is several times faster. */
const ROUND_FROM = 2.2;

export class MapView {
  #session;
  #surface = new Surface('Map of the crowd', (context) => this.#draw(context));
  /** The point of the world in the middle, and pixels to a metre. */
  #view = { x: 0, z: 0, scale: 1 };
  /** @type {string | null} The size of canvas that the crowd was fitted to; null once the view was moved by hand. */
  #fitted = '';
  #isFollowing = false;
  /** @type {{x: number, y: number} | null} */
  #pointer = null;
  /** @type {number | null} The action whose entry in the legend is under the pointer. */
  #singledOut = null;
  /** @type {Set<number>} Actions stay in the legend once seen, so that it keeps still. */
  #seen = new Set();
  #follow = iconButton(ICONS.follow, 'Follow the watched agent', () => this.#setFollowing(!this.#isFollowing));

  /**
   * @param {Session} session
   * @param {Overlay} overlay
   */
  constructor(session, overlay) {
    this.#session = session;
    const legend = h('div', { class: 'live-legend', role: 'group', 'aria-label': 'Actions' });
    const sample = h('p', { class: 'live-note' });
    const status = h('p', { class: 'live-note' });
    const showLegend = keyedList(legend, (entry) => `${entry.action} ${entry.label}`, (/** @type {LegendEntry} */ entry) => this.#legendRow(entry, overlay));
    const tools = h('div', { class: 'live-map-tools' }, iconButton(ICONS.fit, 'Show the whole crowd', () => this.#showAll()), this.#follow);
    this.element = h(
      'section',
      { class: 'live-map' },
      h('div', { class: 'live-stage' }, this.#surface.canvas, tools),
      h('div', { class: 'live-key' }, h('header', {}, h('h3', {}, 'Actions')), legend, sample, status),
    );
    this.#listen();

    let { tree } = session;
    session.onChange(() => {
      const { crowd, frame } = session;
      if (session.tree !== tree) this.#seen.clear();
      if (tree && !session.tree) this.#showAll();
      tree = session.tree;
      showLegend(this.#legend());
      setText(sample, crowd && frame && crowd.size < frame.population ? `A sample of ${formatCount(crowd.size)}` : '');
      const journey = this.#journey();
      setText(status, journey ? `Watched agent: ${journey.status}` : '');
      this.#follow.disabled = session.agent === null;
      this.#surface.redraw();
    });
  }

  #listen() {
    const surface = this.#surface;
    surface.onDrag(
      (dx, dy) => {
        this.#setFollowing(false);
        this.#fitted = null;
        this.#view.x -= dx / this.#view.scale;
        this.#view.z -= dy / this.#view.scale;
      },
      ({ offsetX, offsetY }) => {
        const dot = this.#dotAt(offsetX, offsetY);
        if (dot !== null) this.#session.watch(this.#session.crowd?.agent(dot) ?? null);
      },
    );
    surface.onZoom((factor, { offsetX, offsetY }) => {
      const [x, z] = this.#toWorld(offsetX, offsetY);
      const scale = clamp(this.#view.scale * factor, 1e-4, 400);
      const kept = this.#view.scale / scale;
      this.#view = { x: x + (this.#view.x - x) * kept, z: z + (this.#view.z - z) * kept, scale };
      this.#fitted = null;
    });
    for (const type of /** @type {const} */ (['pointermove', 'pointerleave'])) {
      surface.canvas.addEventListener(type, ({ offsetX: x, offsetY: y, buttons }) => {
        this.#pointer = type === 'pointermove' && buttons === 0 ? { x, y } : null;
        surface.redraw();
      });
    }
  }

  #showAll() {
    this.#fitted = '';
    this.#setFollowing(false);
  }

  /** @param {boolean} isFollowing */
  #setFollowing(isFollowing) {
    this.#isFollowing = isFollowing;
    this.#follow.ariaPressed = String(isFollowing);
    if (isFollowing) {
      this.#fitted = null;
      this.#view.scale = Math.max(this.#view.scale, 10);
    }
    this.#surface.redraw();
  }

  /** @param {number} action */
  #describe(action) {
    const label = action === NO_ACTION ? undefined : this.#session.tree?.label(action);
    return label === undefined ? { label: 'Nothing running', colour: '--edge' } : { label, colour: actionColour(label) };
  }

  /** @returns {LegendEntry[]} */
  #legend() {
    const groups = this.#session.crowd?.groups;
    for (const action of groups?.keys() ?? []) this.#seen.add(action);
    const actions = [...this.#seen].sort((a, b) => a - b);
    return actions.map((action) => ({ action, ...this.#describe(action), count: groups?.get(action)?.length ?? 0 }));
  }

  /**
   * @param {LegendEntry} entry
   * @param {Overlay} overlay
   */
  #legendRow({ action, label, colour }, overlay) {
    const count = h('span', { class: 'live-count' });
    const singleOut = (/** @type {number | null} */ one) => {
      this.#singledOut = one;
      this.#surface.redraw();
    };
    const attributes = {
      type: 'button',
      class: 'quiet',
      title: label,
      onclick: () => action !== NO_ACTION && overlay.reveal(action),
      onpointerenter: () => singleOut(action),
      onpointerleave: () => singleOut(null),
    };
    return {
      element: h('button', attributes, swatch(colour), h('span', { class: 'grow clip' }, label), count),
      update: (/** @type {LegendEntry} */ entry) => setText(count, formatCount(entry.count)),
    };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #toWorld(x, y) {
    const [view, { width, height }] = [this.#view, this.#surface];
    return [view.x + (x - width / 2) / view.scale, view.z + (y - height / 2) / view.scale];
  }

  /**
   * @param {number} x
   * @param {number} z
   */
  #toCanvas(x, z) {
    const [view, { width, height }] = [this.#view, this.#surface];
    return /** @type {const} */ ([width / 2 + (x - view.x) * view.scale, height / 2 + (z - view.z) * view.scale]);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #dotAt(x, y) {
    const [worldX, worldZ] = this.#toWorld(x, y);
    return this.#session.crowd?.nearest(worldX, worldZ, REACH / this.#view.scale) ?? null;
  }

  /** The watched agent's, unless an earlier moment is shown. */
  #journey() {
    const { watched, frame, history } = this.#session;
    return watched && history.shown === history.latest ? (frame?.journey ?? null) : null;
  }

  #aim() {
    const { width, height } = this.#surface;
    const joints = this.#session.history.shown?.joints;
    if (this.#isFollowing && joints?.length) Object.assign(this.#view, { x: joints[0], z: joints[2] });
    const size = `${width} ${height}`;
    const { crowd, level } = this.#session;
    const box = this.#fitted !== null && this.#fitted !== size && crowd && (level?.bounds ?? crowd.bounds());
    if (!box) return;
    const scale = 0.9 * Math.min(width / (box.right - box.left + 4), height / (box.bottom - box.top + 4));
    this.#view = { x: (box.left + box.right) / 2, z: (box.top + box.bottom) / 2, scale };
    this.#fitted = size;
  }

  /** @param {CanvasRenderingContext2D} context */
  #draw(context) {
    this.#aim();
    const spacing = roundLength(40 / this.#view.scale);
    const radius = clamp(BODY_RADIUS * this.#view.scale, (this.#session.crowd?.size ?? 0) > 1000 ? 0.8 : 2.4, 9);
    this.#drawGrid(context, spacing);
    this.#session.level?.draw(context, this.#toCanvas(0, 0), this.#view.scale, this.#surface.style('--muted'));
    this.#drawDots(context, radius);
    this.#drawWatched(context, radius);
    this.#drawScale(context, spacing);
    this.#drawPointed(context, radius);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} spacing In metres.
   */
  #drawGrid(context, spacing) {
    const { width, height } = this.#surface;
    const [originX, originY] = this.#toCanvas(0, 0);
    const pitch = spacing * this.#view.scale;
    context.fillStyle = this.#surface.style('--grid');
    context.globalAlpha = 0.55;
    for (let x = originX % pitch; x < width; x += pitch) context.fillRect(Math.round(x), 0, 1, height);
    for (let y = originY % pitch; y < height; y += pitch) context.fillRect(0, Math.round(y), width, 1);
    context.globalAlpha = 1;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} radius
   */
  #drawDots(context, radius) {
    const { crowd } = this.#session;
    if (!crowd) return;
    const [{ places }, { width, height }, { scale }] = [crowd, this.#surface, this.#view];
    const [originX, originY] = this.#toCanvas(0, 0);
    const singledOut = this.#singledOut !== null && this.#seen.has(this.#singledOut) ? this.#singledOut : null;
    // Rare actions go on top, where they can be seen.
    for (const [action, dots] of [...crowd.groups].sort(([, a], [, b]) => b.length - a.length)) {
      context.fillStyle = this.#surface.style(this.#describe(action).colour);
      context.globalAlpha = singledOut === null || singledOut === action ? 1 : 0.1;
      for (const dot of dots) {
        const x = originX + places[2 * dot] * scale;
        const y = originY + places[2 * dot + 1] * scale;
        if (x < -radius || y < -radius || x > width + radius || y > height + radius) continue;
        if (radius < ROUND_FROM) {
          context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
        } else {
          context.beginPath();
          context.arc(x, y, radius, 0, 2 * Math.PI);
          context.fill();
        }
      }
    }
    context.globalAlpha = 1;
  }

  /**
   * The watched agent's trail, and a ring where it was at the moment shown.
   * @param {CanvasRenderingContext2D} context
   * @param {number} radius
   */
  #drawWatched(context, radius) {
    const { moments, shown } = this.#session.history;
    if (!shown?.joints.length) return;
    const journey = this.#journey();
    if (journey) drawJourney(context, journey, (x, z) => this.#toCanvas(x, z), this.#surface.style('--accent'));
    context.beginPath();
    for (const { joints } of moments) context.lineTo(...this.#toCanvas(joints[0], joints[2]));
    Object.assign(context, { strokeStyle: this.#surface.style('--text'), lineWidth: 1.25, lineJoin: 'round' });
    context.stroke();
    this.#drawRing(context, ...this.#toCanvas(shown.joints[0], shown.joints[2]), radius + 5, this.#session.gone ? '--muted' : '--text');
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} x
   * @param {number} y
   * @param {number} radius
   * @param {string} colour
   */
  #drawRing(context, x, y, radius, colour) {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: this.#surface.style('--canvas'), lineWidth: 5 });
    context.stroke();
    Object.assign(context, { strokeStyle: this.#surface.style(colour), lineWidth: 2 });
    context.stroke();
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} spacing In metres.
   */
  #drawScale(context, spacing) {
    const [length, y] = [Math.round(spacing * this.#view.scale), Math.round(this.#surface.height) - 9];
    context.fillStyle = this.#surface.style('--canvas');
    context.globalAlpha = 0.85;
    context.fillRect(5, y - 17, length + 10, 22);
    context.globalAlpha = 1;
    context.fillStyle = this.#surface.style('--muted');
    context.fillRect(10, y, length, 1);
    for (const x of [10, 9 + length]) context.fillRect(x, y - 3, 1, 3);
    context.fillText(`${formatCount(spacing)} m`, 15, y - 4);
  }

  /**
   * Names the agent that a click would pick.
   * @param {CanvasRenderingContext2D} context
   * @param {number} radius
   */
  #drawPointed(context, radius) {
    const { crowd } = this.#session;
    const dot = this.#pointer && this.#dotAt(this.#pointer.x, this.#pointer.y);
    this.#surface.canvas.style.cursor = dot === null ? '' : 'pointer';
    if (dot === null || !crowd) return;
    const [x, y] = this.#toCanvas(crowd.places[2 * dot], crowd.places[2 * dot + 1]);
    this.#drawRing(context, x, y, radius + 3, '--accent');

    const text = `Agent ${rowOf(crowd.agent(dot))} · ${this.#describe(crowd.actions[dot]).label}`;
    const width = context.measureText(text).width + 14;
    const left = clamp(x - width / 2, 2, this.#surface.width - width - 2);
    const top = y > radius + 32 ? y - radius - 28 : y + radius + 8;
    context.fillStyle = this.#surface.style('--text');
    context.beginPath();
    context.roundRect(left, top, width, 20, 4);
    context.fill();
    context.fillStyle = this.#surface.style('--panel');
    context.fillText(text, left + 7, top + 14);
  }
}
