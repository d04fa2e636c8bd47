// The tree that the world runs, and how its nodes answer to those that the editor shows.

/** @import {LiveTree, Status} from '../protocol.js' */
/** @import {Place} from '../editor-api.js' */

/** @type {Record<string, Status>} */
const STATUSES = { r: 'running', s: 'success', f: 'failure', k: 'skipped' };

/**
 * Reads a node's letter in a tick. It is `fresh` if the node was ticked in that very step.
 * @param {string} letter
 */
export function readStatus(letter) {
  const lower = letter.toLowerCase();
  return { status: STATUSES[lower] ?? 'idle', fresh: lower !== letter };
}

export class RunningTree {
  /** @type {Map<string, number[][]>} For each tree and position, the nodes made from it: one for each call. */
  #instances = new Map();
  /** @type {string[]} */
  #labels = [];

  /** @param {LiveTree} tree */
  constructor({ revision, nodes, jointParents }) {
    this.revision = revision;
    this.nodes = nodes;
    this.jointParents = jointParents;
    this.leaves = [...nodes.keys()].filter((node) => nodes[node + 1]?.parent !== node);

    /** @type {string[]} The nearest name at or above each node. */
    const branches = [];
    /** @type {Map<string, number>} */
    const uses = new Map();
    for (const [node, { type, name, parent, tree, position }] of nodes.entries()) {
      const positions = this.#instances.get(tree) ?? [];
      this.#instances.set(tree, positions);
      (positions[position] ??= []).push(node);

      const own = name === type ? '' : name;
      const called = nodes[node + 1]?.call === node ? nodes[node + 1].tree : '';
      const branch = parent === null ? '' : branches[parent];
      branches.push(own || called || branch);
      const label = own || called || (branch ? `${branch} › ${type}` : type);
      const use = (uses.get(label) ?? 0) + 1;
      uses.set(label, use);
      this.#labels.push(use > 1 ? `${label} (${use})` : label);
    }
  }

  /**
   * What people call a node: its name, or its type with the name of its branch.
   * @param {number} node
   */
  label(node) {
    return this.#labels[node];
  }

  /**
   * The nodes that run a shown one. A subtree that was opened directly stands for all of its calls.
   * @param {Place} place
   * @param {Place[]} calls The `SubTree` nodes through which it was opened, outermost first.
   */
  at(place, calls) {
    const instances = this.#instances.get(place.tree)?.[place.position] ?? [];
    if (calls.length === 0) return instances;
    return instances.filter((node) => {
      const own = this.pathTo(node).slice(-calls.length - 1, -1);
      return calls.every((call, depth) => call.tree === own[depth]?.tree && call.position === own[depth].position);
    });
  }

  /**
   * The `SubTree` nodes above a node, outermost first, and then the node.
   * @param {number} node
   */
  pathTo(node) {
    /** @type {Place[]} */
    const path = [];
    for (let at = /** @type {number | null} */ (node); at !== null; at = this.nodes[at].call) {
      path.unshift({ tree: this.nodes[at].tree, position: this.nodes[at].position });
    }
    return path;
  }

  /**
   * What an agent was doing in a tick: its running leaves, or else the last leaf that it ticked.
   * @param {string} statuses
   */
  actions(statuses) {
    const running = this.leaves.filter((node) => statuses[node] === 'r' || statuses[node] === 'R');
    return running.length > 0 ? running : this.leaves.filter((node) => 'SF'.includes(statuses[node])).slice(-1);
  }
}
