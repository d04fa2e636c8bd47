// The viewport. Only the cards in sight exist, and none when they are too small to read, so that a frame costs the
// same in a tree of any size.

import { paintBackdrop, paintMap } from './backdrop.js';
import { buildCard, paintLive, severityOf } from './cards.js';
import { h } from './dom.js';
import { on } from './events.js';
import { problems } from './problems.js';
import { MAX_ZOOM, MIN_ZOOM, arrange, camera, middle, overlap, scene, sight, toPlane } from './scene.js';
import { selected, view } from './view.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {import('./scene.js').Point} Point */

/** The least zoom at which nodes are cards. */
const CARD_ZOOM = 0.4;
/** A tree opens no smaller than this, even if it then does not fit. */
const OPENING_ZOOM = 0.6;
const MARGIN = 56;
const MAP = { width: 176, height: 104 };

const backdrop = h('canvas', { class: 'backdrop' });
export const plane = h('div', { class: 'plane' });
export const viewport = h('div', { class: 'viewport', tabindex: 0, role: 'tree', 'aria-label': 'Nodes', 'aria-multiselectable': 'true' }, backdrop, plane);
export const zoomLabel = h('span');

const mapCanvas = h('canvas');
const mapWindow = h('div');
export const minimap = h('div', { class: 'minimap floating', onpointerdown: steer, onpointermove: steer }, mapCanvas, mapWindow);
/** @type {import('./scene.js').Rect | null} Null when the map must be painted again. */
let mapped = null;

/** @type {Map<Element, {card: HTMLElement, look: string, item: import('./scene.js').Item | null}>} */
const cards = new Map();
/** @type {WeakMap<Element, {x: number, y: number, zoom: number}>} Where each tree was left. */
let cameras = new WeakMap();
/** @type {Element | undefined} */
let arrangedTree;
let isScheduled = false;
let cardCount = 0;

export function repaint() {
  if (!isScheduled) requestAnimationFrame(draw);
  isScheduled = true;
}

function draw() {
  isScheduled = false;
  const hasCards = camera.zoom >= CARD_ZOOM;
  paintBackdrop(backdrop, !hasCards);
  plane.style.transform = `translate(${Math.round(camera.x)}px, ${Math.round(camera.y)}px) scale(${camera.zoom})`;
  viewport.classList.toggle('sideways', view.sideways);
  const percent = `${Math.round(camera.zoom * 100)}%`;
  if (zoomLabel.textContent !== percent) zoomLabel.textContent = percent;

  const area = sight(40);
  const shown = new Set(hasCards ? [...scene.items.values()].filter((item) => overlap(area, item)).map(({ node }) => node) : []);
  for (const [node, { card }] of cards) if (!shown.has(node) && cards.delete(node)) card.remove();
  const selection = new Set(view.selection);
  for (const node of shown) {
    const card = cardOf(/** @type {import('./scene.js').Item} */ (scene.items.get(node)));
    if (card.ariaSelected !== String(selection.has(node))) card.ariaSelected = String(selection.has(node));
    if (node === selected()) viewport.setAttribute('aria-activedescendant', card.id);
    card.classList.toggle('faded', view.matches !== null && !view.matches.has(node));
    card.classList.toggle('match', view.matches?.has(node) ?? false);
    paintLive(card, scene.decoration(node) ?? {});
  }
  drawMap();
}

/** A node's card, which is built anew only if it would look different. @param {import('./scene.js').Item} item */
function cardOf(item) {
  const { node, face } = item;
  const old = cards.get(node);
  if (old?.item === item) return old.card;
  const look = JSON.stringify([face, severityOf(node), problems.at.get(node)?.map(({ message }) => message)]);
  const card = old?.look === look ? old.card : buildCard(node, face);
  if (!old) plane.append(card);
  else if (old.card !== card) old.card.replaceWith(card);
  card.id ||= `card-${cardCount++}`;
  card.ariaLevel = String(item.depth + 1);
  card.style.left = `${item.x}px`;
  card.style.top = `${item.y}px`;
  cards.set(node, { card, look, item });
  return card;
}

function drawMap() {
  const [area, { bounds }] = [sight(), scene];
  const seesAll = area.x <= bounds.x && area.y <= bounds.y && area.x + area.width >= bounds.x + bounds.width && area.y + area.height >= bounds.y + bounds.height;
  minimap.hidden = seesAll || scene.items.size < 2;
  if (minimap.hidden) return;
  mapped ??= paintMap(mapCanvas, MAP.width, MAP.height);
  const [across, down] = [MAP.width / mapped.width, MAP.height / mapped.height];
  mapWindow.style.translate = `${(area.x - mapped.x) * across}px ${(area.y - mapped.y) * down}px`;
  mapWindow.style.width = `${area.width * across}px`;
  mapWindow.style.height = `${area.height * down}px`;
}

/** @param {PointerEvent} event */
function steer(event) {
  if (event.buttons !== 1 || !mapped) return;
  if (event.type === 'pointerdown') minimap.setPointerCapture(event.pointerId);
  if (!minimap.hasPointerCapture(event.pointerId)) return;
  const { left, top } = mapCanvas.getBoundingClientRect();
  const [across, down] = [(event.clientX - left) / MAP.width, (event.clientY - top) / MAP.height];
  centreOn({ x: mapped.x + across * mapped.width, y: mapped.y + down * mapped.height });
}

/** @type {(dx: number, dy: number) => void} */
export function pan(dx, dy) {
  camera.x += dx;
  camera.y += dy;
  repaint();
}

/** @param {Point} point Of the plane. */
function centreOn({ x, y }) {
  pan(camera.width / 2 - x * camera.zoom - camera.x, camera.height / 2 - y * camera.zoom - camera.y);
}

/**
 * @param {number} factor
 * @param {Point} about The point of the viewport that stays.
 */
export function zoomBy(factor, about = { x: camera.width / 2, y: camera.height / 2 }) {
  const fixed = toPlane(about);
  camera.zoom = Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, camera.zoom * factor));
  pan(about.x - fixed.x * camera.zoom - camera.x, about.y - fixed.y * camera.zoom - camera.y);
}

/** Shows the whole tree, or its root if that would take a zoom below `least`. */
export function fit(least = MIN_ZOOM) {
  const { bounds } = scene;
  const [across, down] = [(camera.width - MARGIN) / bounds.width, (camera.height - 2 * MARGIN) / bounds.height];
  camera.zoom = Math.max(least, Math.min(1, across, down));
  centreOn(middle(bounds));
  // The root's middle is at 0 across the direction of growth, and its start at 0 along it.
  if (across < least) camera.x = view.sideways ? MARGIN / 2 : camera.width / 2;
  if (down < least) camera.y = view.sideways ? camera.height / 2 : MARGIN + 16;
  if (!view.sideways && least > MIN_ZOOM) camera.y = Math.min(camera.y, 2 * MARGIN);
}

export const fitReadably = () => fit(OPENING_ZOOM);

/** Pans as little as will show a node, or to its middle if it is far away. @param {Element | undefined} node */
export function bringIntoSight(node, readable = false) {
  const item = node && scene.items.get(node);
  if (!item) return;
  const isTooSmall = readable && camera.zoom < OPENING_ZOOM;
  if (isTooSmall) camera.zoom = 1;
  if (isTooSmall || !overlap(sight(200), item)) return centreOn(middle(item));
  const area = sight(-MARGIN);
  const dx = Math.max(0, area.x - item.x) - Math.max(0, item.x + item.width - area.x - area.width);
  const dy = Math.max(0, area.y - item.y) - Math.max(0, item.y + item.height - area.y - area.height);
  pan(dx * camera.zoom, dy * camera.zoom);
}

/** Where in the window a popup about a node belongs. @param {Element | undefined} node */
export function pointAt(node) {
  const { left, top } = viewport.getBoundingClientRect();
  const item = node && scene.items.get(node);
  if (!item) return { x: left + camera.width / 2 - 180, y: top + 120 };
  return { x: left + camera.x + item.x * camera.zoom, y: top + camera.y + (item.y + item.height) * camera.zoom + 12 };
}

/** Lays the tree out again. What the user is working on stays where it is, and the rest moves. */
function rearrange() {
  const before = scene.items;
  const { x, y, zoom } = camera;
  arrange();
  mapped = null;
  if (view.tree === arrangedTree) {
    let anchor = before.get(selected() ?? /** @type {Element} */ (view.tree)) ?? null;
    while (anchor && (!scene.items.has(anchor.node) || hasMoved(anchor))) anchor = anchor.parent;
    const now = anchor && scene.items.get(anchor.node);
    if (anchor && now) pan((middle(anchor).x - middle(now).x) * zoom, (anchor.y - now.y) * zoom);
  } else {
    if (arrangedTree) cameras.set(arrangedTree, { x, y, zoom });
    arrangedTree = view.tree;
    const left = view.tree && cameras.get(view.tree);
    if (left) Object.assign(camera, left);
    else fitReadably();
  }
  repaint();
}

/** Whether a node has another parent or place than in an earlier layout. @param {import('./scene.js').Item} old */
function hasMoved(old) {
  const now = scene.items.get(old.node);
  return !now || now.parent?.node !== old.parent?.node || now.parent?.children.indexOf(now) !== old.parent?.children.indexOf(old);
}

export function forgetCameras() {
  cameras = new WeakMap();
}

export function measureViewport() {
  const [width, height] = [viewport.clientWidth, viewport.clientHeight];
  camera.x += (width - camera.width) / 2;
  Object.assign(camera, { width, height });
  draw();
}

new ResizeObserver(measureViewport).observe(viewport);
on(['change', 'view', 'shape'], rearrange);
on('select', () => viewport.matches('.pressed') || bringIntoSight(selected()));
on(['select', 'paint'], repaint);
on(['theme', 'problems'], () => {
  mapped = null;
  for (const entry of cards.values()) entry.item = null;
  repaint();
});
