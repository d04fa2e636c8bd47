// The pointer on the canvas: selecting, panning, zooming, and dragging nodes.

import { calleeOf, isTree, titleOf } from './catalog.js';
import { bringIntoSight, pan, plane, viewport, zoomBy } from './canvas.js';
import { nodeMenu } from './commands.js';
import { fill, h } from './dom.js';
import { canMove, describeSpot, move } from './edits.js';
import { focusField } from './inspector.js';
import { addNode } from './palette.js';
import { camera, itemNear, scene, toPlane } from './scene.js';
import { fold, openSubtree, select, selectedBranches, view } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {import('./edits.js').Spot} Spot */
/** @typedef {import('./scene.js').Point} Point */
/** @typedef {{follow: (point: Point) => void, end: (completes: boolean) => void}} Drag */

/** How far a press moves before it is a drag, in pixels. */
const SLACK = 5;
/** The share of a card, at each side, where a drop goes beside it and not into it. */
const SIDE = 0.22;
const DROP_REACH = 90;
/** A drag this near the viewport's edge pans. */
const EDGE = 32;

/** @param {MouseEvent} event */
function pointOf(event) {
  const { left, top } = viewport.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** @param {MouseEvent} event */
const nodeUnder = (event) => itemNear(toPlane(pointOf(event)), 3 / camera.zoom)?.node;

/** @type {(from: Point) => Drag} */
function panning(from) {
  viewport.classList.add('panning');
  return {
    follow(point) {
      pan(point.x - from.x, point.y - from.y);
      from = point;
    },
    end: () => viewport.classList.remove('panning'),
  };
}

/**
 * @param {Element[]} nodes
 * @param {Point} point Of the plane.
 * @returns {Spot | undefined}
 */
function dropSpot(nodes, point) {
  const item = itemNear(point, DROP_REACH);
  if (!item) return undefined;
  const [x, y] = [(point.x - item.x) / item.width, (point.y - item.y) / item.height];
  const [across, along] = view.sideways ? [y, x] : [x, y];
  const beside = across < 0.5 ? 'before' : 'after';
  /** @type {Spot['where'][]} */
  const wishes = along > 1 || Math.abs(across - 0.5) < 0.5 - SIDE ? ['inside', beside] : [beside, 'inside'];
  return wishes.map((where) => ({ where, node: item.node })).find((spot) => canMove(nodes, spot));
}

/**
 * Outlines the new parent, or draws a bar in the gap beside a sibling.
 * @param {HTMLElement} marker
 * @param {Spot | undefined} spot
 */
function markSpot(marker, spot) {
  const item = spot && scene.items.get(spot.node);
  marker.hidden = !item;
  if (!spot || !item) return;
  const rect = { x: item.x - 5, y: item.y - 5, width: item.width + 10, height: item.height + 10 };
  if (spot.where !== 'inside') {
    const [start, size] = view.sideways ? /** @type {const} */ (['y', 'height']) : /** @type {const} */ (['x', 'width']);
    rect[start] = spot.where === 'before' ? item[start] - 10 : item[start] + item[size] + 6;
    rect[size] = 4;
  }
  Object.assign(marker.style, { left: `${rect.x}px`, top: `${rect.y}px`, width: `${rect.width}px`, height: `${rect.height}px` });
}

/** @type {(nodes: Element[], point: Point) => Drag} */
function carrying(nodes, point) {
  const marker = plane.appendChild(h('div', { class: 'drop' }));
  const ghost = viewport.appendChild(h('div', { class: 'ghost floating' }));
  const aim = () => {
    const spot = dropSpot(nodes, toPlane(point));
    markSpot(marker, spot);
    const name = nodes.length > 1 ? `${nodes.length} nodes` : titleOf(nodes[0]);
    fill(ghost, h('b', {}, name), spot && h('span', { class: 'muted' }, ` ${describeSpot(spot)}`));
    ghost.style.translate = `${point.x + 14}px ${point.y + 14}px`;
    return spot;
  };
  const push = (/** @type {number} */ at, /** @type {number} */ size) => 12 * (Number(at < EDGE) - Number(at > size - EDGE));
  const timer = setInterval(() => {
    const [dx, dy] = [push(point.x, camera.width), push(point.y, camera.height)];
    if (dx === 0 && dy === 0) return;
    pan(dx, dy);
    aim();
  }, 16);
  return {
    follow(to) {
      point = to;
      aim();
    },
    end(completes) {
      const spot = aim();
      clearInterval(timer);
      marker.remove();
      ghost.remove();
      if (completes && spot) move(nodes, spot);
    },
  };
}

/** @param {MouseEvent} event */
const isOnFold = (event) => event.target instanceof HTMLElement && event.target.matches('.fold');

/** @param {PointerEvent} down */
function press(down) {
  if (down.button === 2) return;
  viewport.focus();
  const start = pointOf(down);
  if (down.button === 0 && isOnFold(down)) {
    const owner = itemNear(toPlane(start), 24)?.node;
    if (owner) select(owner);
    if (owner) fold([owner], !view.collapsed.has(owner));
    return;
  }
  const node = down.button === 0 ? nodeUnder(down) : undefined;
  const adds = down.shiftKey || down.ctrlKey || down.metaKey;
  viewport.classList.add('pressed');
  if (node && adds) select(...(view.selection.includes(node) ? view.selection.filter((other) => other !== node) : [...view.selection, node]));
  else if (node && !view.selection.includes(node)) select(node);

  /** @type {Drag | undefined} */
  let drag;
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  const finish = (/** @type {boolean} */ completes) => {
    listening.abort();
    if (!drag && completes && !adds && down.button === 0) select(...(node ? [node] : []));
    viewport.classList.remove('pressed');
    drag?.end(completes);
  };
  const follow = (/** @type {PointerEvent} */ event) => {
    const point = pointOf(event);
    if (!drag && Math.hypot(point.x - start.x, point.y - start.y) < SLACK) return;
    drag ??= node && !isTree(node) && view.selection.includes(node) ? carrying(selectedBranches(), point) : panning(start);
    drag.follow(point);
  };
  const cancel = (/** @type {KeyboardEvent} */ event) => {
    event.stopPropagation();
    if (event.key === 'Escape') finish(false);
  };
  addEventListener('pointermove', follow, options);
  addEventListener('pointerup', () => finish(true), options);
  addEventListener('pointercancel', () => finish(false), options);
  addEventListener('keydown', cancel, options);
}

/** A wheel or a pinch zooms. Sideways scrolling, or a wheel with Shift, pans. @param {WheelEvent} event */
function wheel(event) {
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
  if (event.shiftKey) pan(-(dx || dy), 0);
  else if (dx !== 0 && !event.ctrlKey) pan(-dx, -dy);
  else zoomBy(2 ** (-Math.max(-120, Math.min(120, dy * (event.ctrlKey ? 5 : 1))) / 450), pointOf(event));
}

export function listenToPointer() {
  viewport.addEventListener('pointerdown', press);
  viewport.addEventListener('wheel', wheel, { passive: false });
  viewport.addEventListener('dblclick', (event) => {
    const node = nodeUnder(event);
    if (isOnFold(event)) return;
    if (!node) addNode({ x: event.clientX, y: event.clientY });
    else if (calleeOf(node)) openSubtree(node);
    else {
      bringIntoSight(node, true);
      focusField();
    }
  });
  viewport.addEventListener('contextmenu', (event) => {
    event.preventDefault();
    const [node, at] = [nodeUnder(event), { x: event.clientX, y: event.clientY }];
    if (node && !view.selection.includes(node)) select(node);
    if (node) nodeMenu(at);
    else addNode(at);
  });
}
