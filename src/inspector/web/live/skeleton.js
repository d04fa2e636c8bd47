// The watched agent as a stick figure on a ground grid. A drag turns it, and the wheel comes closer.

import { h } from '../dom.js';
import { FRAME_MS } from './session.js';
import { clamp, roundLength, Surface } from './surface.js';
import { actionColour } from './widgets.js';

/** @import {History, Moment} from './history.js' */
/** @import {Session} from './session.js' */
/** @typedef {{x: number, y: number, nearness: number}} Projected */
/** @typedef {(x: number, y: number, z: number) => Projected} Projection */
/** @typedef {{from: Projected, to: Projected, size: number}} Bone Its size is in heights of the figure. */

/** The camera's distance and the grid's radius, in heights of the figure. */
const DISTANCE = 4;
const GRID_RADIUS = 1.1;
/** The ground is at the lowest joint of this many ticks, since the world does not say where it is. */
const GROUND_TICKS = 40;

export class SkeletonView {
  #session;
  #surface = new Surface('Skeleton of the watched agent', (context) => this.#draw(context));
  #camera = { yaw: 0.6, pitch: 0.3, zoom: 1 };
  /** @type {{history: History, height: number} | null} Measured once for each agent, so that the picture keeps still. */
  #figure = null;
  /** A frame brings several ticks, which are played one by one until the next. */
  #arrival = { step: 0, count: 1, time: 0 };

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    const camera = this.#camera;
    this.element = h('div', { class: 'live-stage live-skeleton', title: 'Drag to turn, scroll to zoom' }, this.#surface.canvas);
    this.#surface.onDrag((dx, dy) => {
      camera.yaw += dx * 0.012;
      camera.pitch = clamp(camera.pitch + dy * 0.012, 0, Math.PI / 2);
    });
    this.#surface.onZoom((factor) => (camera.zoom = clamp(camera.zoom * factor, 0.4, 4)));
    session.onChange(() => {
      const step = session.history.latest?.step ?? 0;
      const count = clamp(step - this.#arrival.step, 1, 12);
      if (step !== this.#arrival.step) this.#arrival = { step, count, time: performance.now() };
      this.#surface.redraw();
    });
  }

  /** @param {CanvasRenderingContext2D} context */
  #draw(context) {
    const { moments, index, isPast } = this.#session.history;
    const left = 1 - (performance.now() - this.#arrival.time) / FRAME_MS;
    const behind = isPast ? 0 : clamp(Math.floor(left * this.#arrival.count), 0, Math.min(this.#arrival.count - 1, index));
    const moment = moments[index - behind];
    if (!moment?.joints.length) return;
    if (behind > 0) this.#surface.redraw();

    let ground = Infinity;
    for (const { joints } of moments.slice(Math.max(0, index - GROUND_TICKS), index + 1)) {
      for (let y = 1; y < joints.length; y += 3) ground = Math.min(ground, joints[y]);
    }
    const height = this.#measure(moment, ground);
    if (!Number.isFinite(height + moment.joints[0] + moment.joints[2])) return;
    const project = this.#projection(moment.joints[0], ground + 0.46 * height, moment.joints[2], height);
    this.#drawGround(context, project, moment.joints, ground, height);
    context.globalAlpha = 0.16;
    this.#drawBones(context, bonesOf(moment, (x, _, z) => project(x, ground, z), ground, height), '--muted');
    context.globalAlpha = this.#session.gone && !isPast ? 0.4 : 1;
    const [action] = moment.actions;
    const bones = bonesOf(moment, project, ground, height);
    this.#drawBones(context, bones, action === undefined ? '--edge' : actionColour(moment.tree.label(action)));
    this.#drawJoints(context, bones);
  }

  /**
   * @param {Moment} moment
   * @param {number} ground
   */
  #measure({ joints }, ground) {
    const { history } = this.#session;
    if (this.#figure?.history === history) return this.#figure.height;
    let height = 0;
    for (let at = 0; at < joints.length; at += 3) {
      height = Math.max(height, joints[at + 1] - ground, Math.hypot(joints[at] - joints[0], joints[at + 2] - joints[2]));
    }
    this.#figure = { history, height: height || 1 };
    return this.#figure.height;
  }

  /**
   * @param {number} centreX
   * @param {number} centreY
   * @param {number} centreZ
   * @param {number} height
   * @returns {Projection}
   */
  #projection(centreX, centreY, centreZ, height) {
    const [{ yaw, pitch, zoom }, surface] = [this.#camera, this.#surface];
    const scale = (0.7 * zoom * surface.height) / height;
    return (x, y, z) => {
      const right = (x - centreX) * Math.cos(yaw) + (z - centreZ) * Math.sin(yaw);
      const toward = (z - centreZ) * Math.cos(yaw) - (x - centreX) * Math.sin(yaw);
      const up = (y - centreY) * Math.cos(pitch) - toward * Math.sin(pitch);
      const depth = (y - centreY) * Math.sin(pitch) + toward * Math.cos(pitch);
      const nearness = DISTANCE / Math.max(DISTANCE - depth / height, 0.5);
      return { x: surface.width / 2 + right * scale * nearness, y: surface.height / 2 - up * scale * nearness, nearness };
    };
  }

  /**
   * The grid is fixed in the world, so it slides under an agent that walks. It fades away from the agent.
   * @param {CanvasRenderingContext2D} context
   * @param {Projection} project
   * @param {number[]} joints
   * @param {number} ground
   * @param {number} height
   */
  #drawGround(context, project, [x, , z], ground, height) {
    const [radius, spacing] = [GRID_RADIUS * height, roundLength(height / 6)];
    const cells = Math.ceil(radius / spacing);
    context.strokeStyle = this.#surface.style('--edge');
    for (let row = -cells; row <= cells; row++) {
      for (let column = -cells; column <= cells; column++) {
        const [cornerX, cornerZ] = [(Math.floor(x / spacing) + column) * spacing, (Math.floor(z / spacing) + row) * spacing];
        for (const [dx, dz] of [[spacing, 0], [0, spacing]]) {
          context.globalAlpha = 0.9 * Math.max(0, 1 - Math.hypot(cornerX + dx / 2 - x, cornerZ + dz / 2 - z) / radius);
          if (context.globalAlpha > 0) line(context, project(cornerX, ground, cornerZ), project(cornerX + dx, ground, cornerZ + dz));
        }
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Bone[]} bones
   * @param {string} colour
   */
  #drawBones(context, bones, colour) {
    Object.assign(context, { strokeStyle: this.#surface.style(colour), lineCap: 'round' });
    for (const { from, to, size } of bones) {
      context.lineWidth = clamp(70 * size, 1.5, 5) * to.nearness ** 2;
      line(context, from, to);
    }
  }

  /**
   * Fingers and the like are too small for these.
   * @param {CanvasRenderingContext2D} context
   * @param {Bone[]} bones
   */
  #drawJoints(context, bones) {
    context.fillStyle = this.#surface.style('--canvas');
    for (const end of bones.filter(({ size }) => size > 0.08).flatMap(({ from, to }) => [from, to])) {
      context.beginPath();
      context.arc(end.x, end.y, 1.4 * end.nearness, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

/**
 * The bones, farthest first. A root on the ground is no part of the body, so its bone is left out.
 * @param {Moment} moment
 * @param {Projection} project
 * @param {number} ground
 * @param {number} height
 * @returns {Bone[]}
 */
function bonesOf({ joints, tree: { jointParents } }, project, ground, height) {
  const at = (/** @type {number} */ joint) => /** @type {[number, number, number]} */ (joints.slice(3 * joint, 3 * joint + 3));
  const bones = jointParents.flatMap((parent, joint) => {
    if (parent === null) return [];
    const [from, to] = [at(parent), at(joint)];
    if (jointParents[parent] === null && from[1] < ground + 0.05 * height) return [];
    const size = Math.hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]) / height;
    return [{ from: project(...from), to: project(...to), size }];
  });
  return bones.sort((a, b) => a.to.nearness - b.to.nearness);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projected} from
 * @param {Projected} to
 */
function line(context, from, to) {
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
  context.stroke();
}
