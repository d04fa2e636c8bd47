// What is painted and not built of elements: the grid, the edges, the nodes when they are too small to read, and the map.

import { severityOf } from './cards.js';
import { on } from './events.js';
import { camera, middle, overlap, scene, sight } from './scene.js';
import { view } from './view.js';

/** @typedef {import('./scene.js').Item} Item */
/** @typedef {CanvasRenderingContext2D} Pen */

const GRID = 28;
const CORNER = 9;
/** The least zoom at which a plain box shows its title. */
const TITLE_ZOOM = 0.16;

/** @type {Map<string, string>} */
const known = new Map();
on('theme', () => known.clear());

/** A variable of the theme. @param {string} name */
function themed(name) {
  if (!known.has(name)) known.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
  return known.get(name) ?? '';
}

/** @param {Item} item */
const colourOf = ({ face }) => themed(face.family === 'tree' ? 'text' : face.family);

/**
 * Clears a canvas, and gives a pen that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function penFor(canvas, width, height) {
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = /** @type {Pen} */ (canvas.getContext('2d', { alpha: false }));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.fillStyle = themed('canvas');
  pen.fillRect(0, 0, width + 1, height + 1);
  return pen;
}

/** @param {Pen} pen */
function paintGrid(pen) {
  const step = GRID * camera.zoom * 2 ** Math.max(0, Math.ceil(-Math.log2(camera.zoom) - 0.3));
  pen.fillStyle = themed('grid');
  for (let x = camera.x % step; x < camera.width; x += step) {
    for (let y = camera.y % step; y < camera.height; y += step) pen.fillRect(Math.round(x) - 1, Math.round(y) - 1, 2, 2);
  }
}

/**
 * @param {Pen} pen
 * @param {Item} parent
 * @param {Item} child
 * @param {number} [start] Where to join the line that siblings share, if an earlier edge has drawn the rest of it.
 */
function traceEdge(pen, parent, child, start) {
  const { sideways } = view;
  /** @type {(across: number, along: number) => [number, number]} */
  const point = (across, along) => (sideways ? [along, across] : [across, along]);
  const [from, to] = [parent, child].map((item) => middle(item)[sideways ? 'y' : 'x']);
  if (start === undefined) {
    pen.moveTo(...point(from, sideways ? parent.x + parent.width : parent.y + parent.height));
    pen.lineTo(...point(from, parent.fork));
  } else {
    pen.moveTo(...point(start, parent.fork));
  }
  const radius = camera.zoom < TITLE_ZOOM ? 0 : Math.min(CORNER, Math.abs(to - from));
  pen.lineTo(...point(to - Math.sign(to - from) * radius, parent.fork));
  if (radius > 0) pen.quadraticCurveTo(...point(to, parent.fork), ...point(to, parent.fork + radius));
  pen.lineTo(...point(to, sideways ? child.x : child.y));
}

/** @param {Pen} pen */
function paintEdges(pen) {
  const area = sight(4);
  const axis = view.sideways ? 'y' : 'x';
  /** @type {[Item, Item][]} */
  const edges = [];
  pen.strokeStyle = themed('edge');
  // Lines of one pixel are much the cheapest to draw.
  pen.lineWidth = Math.max(1.5, 1 / camera.zoom);
  for (const parent of scene.items.values()) {
    const from = middle(parent)[axis];
    parent.children.forEach((child, at) => {
      const [x, y] = [Math.min(parent.x, child.x), Math.min(parent.y, child.y)];
      const [right, bottom] = [Math.max(parent.x + parent.width, child.x + child.width), Math.max(parent.y + parent.height, child.y + child.height)];
      if (!overlap(area, { x, y, width: right - x, height: bottom - y })) return;
      edges.push([parent, child]);
      const side = Math.sign(child.offset);
      const inner = parent.children[at - side];
      const joins = side !== 0 && inner && inner.offset * side > CORNER;
      pen.beginPath();
      traceEdge(pen, parent, child, joins ? from + inner.offset - side * CORNER : undefined);
      pen.stroke();
    });
  }
  // The watched agent's path lies over the rest, and what is running over all.
  const live = edges.map(([parent, child]) => ({ parent, child, ...scene.decoration(child.node) }));
  const lit = live.filter(({ status, fresh }) => status && status !== 'idle' && (fresh !== false || status === 'running'));
  for (const { parent, child, status } of lit.sort((a, b) => Number(a.status === 'running') - Number(b.status === 'running'))) {
    pen.strokeStyle = themed(status ?? 'edge');
    pen.lineWidth = Math.max(status === 'running' ? 3 : 2, 1.5 / camera.zoom);
    pen.beginPath();
    traceEdge(pen, parent, child);
    pen.stroke();
  }
}

/** @param {Pen} pen */
function paintBoxes(pen) {
  const [area, selection, hasTitles] = [sight(), new Set(view.selection), camera.zoom >= TITLE_ZOOM];
  const size = Math.min(30, 11 / camera.zoom);
  Object.assign(pen, { font: `600 ${size}px ${themed('font')}`, textAlign: 'center', textBaseline: 'middle', lineWidth: 2 / camera.zoom });
  for (const item of scene.items.values()) {
    if (!overlap(area, item)) continue;
    const { node, x, y, width, height, face } = item;
    const { status } = scene.decoration(node) ?? {};
    pen.globalAlpha = view.matches && !view.matches.has(node) ? 0.2 : 1;
    pen.fillStyle = status && status !== 'idle' ? themed(status) : colourOf(item);
    if (hasTitles) {
      pen.beginPath();
      pen.roundRect(x, y, width, height, face.family === 'condition' ? 20 : 8);
      pen.fill();
      const room = Math.floor(width / (size * 0.54));
      pen.fillStyle = themed('canvas');
      pen.fillText(face.title.length > room ? `${face.title.slice(0, room - 1)}…` : face.title, x + width / 2, y + height / 2, width - 8);
    } else {
      pen.fillRect(x, y, width, height);
    }
    const outline = selection.has(node) ? 'accent' : severityOf(node);
    if (!outline) continue;
    const gap = 2 / camera.zoom;
    pen.strokeStyle = themed(outline);
    pen.strokeRect(x - gap, y - gap, width + 2 * gap, height + 2 * gap);
  }
  pen.globalAlpha = 1;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {boolean} withNodes
 */
export function paintBackdrop(canvas, withNodes) {
  const pen = penFor(canvas, camera.width, camera.height);
  paintGrid(pen);
  pen.transform(camera.zoom, 0, 0, camera.zoom, Math.round(camera.x), Math.round(camera.y));
  paintEdges(pen);
  if (withNodes) paintBoxes(pen);
}

/**
 * Paints the whole tree small. A long, thin tree is stretched, so that it does not become a line.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @returns {import('./scene.js').Rect} The part of the plane that the map shows.
 */
export function paintMap(canvas, width, height) {
  const pen = penFor(canvas, width, height);
  const fits = [(width - 16) / scene.bounds.width, (height - 16) / scene.bounds.height];
  const [across, down] = fits.map((fit) => Math.min(fit, 0.12));
  const centre = middle(scene.bounds);
  const shown = { x: centre.x - width / across / 2, y: centre.y - height / down / 2, width: width / across, height: height / down };
  for (const item of scene.items.values()) {
    pen.fillStyle = colourOf(item);
    pen.fillRect((item.x - shown.x) * across, (item.y - shown.y) * down, Math.max(1, item.width * across), Math.max(1, item.height * down));
  }
  return shown;
}
