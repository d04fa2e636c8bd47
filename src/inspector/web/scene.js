// The shown tree as boxes on a plane, and the camera that looks at them.

import { faceOf } from './cards.js';
import { childNodes } from './elements.js';
import { layOut } from './layout.js';
import { view } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {width: number, height: number}} Rect */
/**
 * @typedef {Omit<import('./layout.js').Box, 'children'> & {
 *   node: Element, face: import('./cards.js').Face, parent: Item | null, children: Item[], depth: number,
 * }} Item
 */

export const MIN_ZOOM = 0.01;
export const MAX_ZOOM = 2;

export const scene = {
  /** @type {Map<Element, Item>} Depth first. */
  items: new Map(),
  /** @type {Rect} */
  bounds: { x: 0, y: 0, width: 1, height: 1 },
  /** @type {(node: Element) => import('./editor-api.js').Decoration | null} */
  decoration: () => null,
};

/** A point of the plane is at `point * zoom + camera` in a viewport of this width and height. */
export const camera = { x: 0, y: 0, zoom: 1, width: 1, height: 1 };

export function arrange() {
  scene.items = new Map();
  if (!view.tree) return;
  /** @type {(node: Element, parent: Item | null, depth: number) => Item} */
  const add = (node, parent, depth) => {
    const face = faceOf(node);
    /** @type {Item} */
    const item = { node, face, parent, depth, children: [], x: 0, y: 0, width: face.width, height: face.height, offset: 0, fork: 0 };
    scene.items.set(node, item);
    if (!face.hidden) item.children = childNodes(node).map((child) => add(child, item, depth + 1));
    return item;
  };
  layOut(add(view.tree, null, 0), view.sideways);
  let [left, top, right, bottom] = [0, 0, 0, 0];
  for (const { x, y, width, height } of scene.items.values()) {
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x + width), Math.max(bottom, y + height)];
  }
  scene.bounds = { x: left, y: top, width: right - left, height: bottom - top };
}

/** @param {Point} point In the viewport. */
export const toPlane = ({ x, y }) => ({ x: (x - camera.x) / camera.zoom, y: (y - camera.y) / camera.zoom });

/** @param {Rect} rect */
export const middle = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

/** The part of the plane that is in sight, and a margin in pixels. */
export function sight(margin = 0) {
  const corner = toPlane({ x: -margin, y: -margin });
  return { ...corner, width: (camera.width + 2 * margin) / camera.zoom, height: (camera.height + 2 * margin) / camera.zoom };
}

/** @type {(a: Rect, b: Rect) => boolean} */
export const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * The item nearest to a point of the plane.
 * @param {Point} point
 * @param {number} reach How far from its edge the point may be.
 */
export function itemNear(point, reach) {
  let nearest;
  for (const item of scene.items.values()) {
    const dx = Math.max(item.x - point.x, 0, point.x - item.x - item.width);
    const dy = Math.max(item.y - point.y, 0, point.y - item.y - item.height);
    const distance = Math.hypot(dx, dy);
    if (distance <= reach) [nearest, reach] = [item, distance];
  }
  return nearest;
}
