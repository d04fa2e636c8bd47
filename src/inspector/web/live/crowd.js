// Where the agents stand and what they do, unpacked from a frame.

/** @import {CrowdMap, Handle} from '../protocol.js' */

export const NO_ACTION = 65535;

/** @param {Handle} agent */
export function rowOf(agent) {
  return Number(BigInt(agent) & 0xffffffffn);
}

/** @param {string} base64 */
export function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

export class Crowd {
  #packedHandles;
  /** @type {BigUint64Array | undefined} */
  #unpackedHandles;

  /** @param {CrowdMap} map */
  constructor(map) {
    this.#packedHandles = map.handles;
    /** x and z of each dot. */
    this.places = new Float32Array(unpack(map.places));
    const actions = new Uint16Array(unpack(map.actions));
    this.size = actions.length;
    /** @type {Map<number, number[]>} */
    const groups = new Map();
    for (let dot = 0; dot < actions.length; dot++) {
      const group = groups.get(actions[dot]);
      if (group) group.push(dot);
      else groups.set(actions[dot], [dot]);
    }
    this.actions = actions;
    /** The dots of each action, in the order of the tree. */
    this.groups = new Map([...groups].sort(([a], [b]) => a - b));
  }

  /** Most frames are only drawn, so these are unpacked when asked for. */
  get #handles() {
    return (this.#unpackedHandles ??= new BigUint64Array(unpack(this.#packedHandles)));
  }

  /**
   * @param {number} dot
   * @returns {Handle}
   */
  agent(dot) {
    return String(this.#handles[dot]);
  }

  /**
   * The dot nearest to a point, or null if none is within reach.
   * @param {number} x
   * @param {number} z
   * @param {number} reach
   */
  nearest(x, z, reach) {
    let [best, least] = [/** @type {number | null} */ (null), reach * reach];
    for (let dot = 0; dot < this.size; dot++) {
      const squared = (this.places[2 * dot] - x) ** 2 + (this.places[2 * dot + 1] - z) ** 2;
      if (squared < least) [best, least] = [dot, squared];
    }
    return best;
  }

  /**
   * The first agent at or beyond a row, going round at the ends.
   * @param {number} row
   * @param {1 | -1} direction
   */
  from(row, direction) {
    if (this.size === 0) return null;
    const rows = Array.from(this.#handles, (bits) => Number(bits & 0xffffffffn));
    const dot = direction > 0 ? rows.findIndex((own) => own >= row) : rows.findLastIndex((own) => own <= row);
    return this.agent(dot >= 0 ? dot : direction > 0 ? 0 : this.size - 1);
  }

  /** The box around the dots that have a finite place; null if none has. */
  bounds() {
    const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
    for (let dot = 0; dot < this.size; dot++) {
      const [x, z] = [this.places[2 * dot], this.places[2 * dot + 1]];
      if (!Number.isFinite(x + z)) continue;
      box.left = Math.min(box.left, x);
      box.right = Math.max(box.right, x);
      box.top = Math.min(box.top, z);
      box.bottom = Math.max(box.bottom, z);
    }
    return box.left <= box.right ? box : null;
  }
}
