// The level's walls and links, and the watched agent's route, on the map.

import { unpack } from './crowd.js';

/** @import {LevelMap, Journey} from '../protocol.js' */
/** @typedef {(x: number, z: number) => readonly [number, number]} ToCanvas */

/** @param {string} column Of segments: x and z of one end, and then of the other. */
function pathOf(column) {
  const [ends, path] = [new Float32Array(unpack(column)), new Path2D()];
  for (let at = 0; at + 3 < ends.length; at += 4) {
    path.moveTo(ends[at], ends[at + 1]);
    path.lineTo(ends[at + 2], ends[at + 3]);
  }
  return path;
}

export class Level {
  #walls;
  #links;

  /** @param {LevelMap} map */
  constructor({ content, bounds: [left, top, right, bottom], walls, links }) {
    this.content = content;
    this.bounds = { left, top, right, bottom };
    this.#walls = pathOf(walls);
    this.#links = pathOf(links);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {readonly [number, number]} origin Where the world's origin is on the canvas.
   * @param {number} scale Pixels to a metre.
   * @param {string} colour
   */
  draw(context, origin, scale, colour) {
    context.save();
    context.translate(...origin);
    context.scale(scale, scale);
    Object.assign(context, { strokeStyle: colour, lineWidth: 1.5 / scale, lineCap: 'square' });
    context.stroke(this.#walls);
    context.lineCap = 'butt';
    context.setLineDash([2 / scale, 3 / scale]);
    context.stroke(this.#links);
    context.restore();
  }
}

/**
 * A dashed line along the route, and a cross at its goal.
 * @param {CanvasRenderingContext2D} context
 * @param {Journey} journey
 * @param {ToCanvas} toCanvas
 * @param {string} colour
 */
export function drawJourney(context, { route, goal }, toCanvas, colour) {
  context.save();
  Object.assign(context, { strokeStyle: colour, lineWidth: 2, lineJoin: 'round' });
  if (goal) {
    const [x, y] = toCanvas(...goal);
    context.stroke(new Path2D(`M${x - 5} ${y - 5}l10 10m0 -10l-10 10`));
  }
  context.beginPath();
  for (const point of route) context.lineTo(...toCanvas(...point));
  context.setLineDash([6, 4]);
  context.stroke();
  context.restore();
}
