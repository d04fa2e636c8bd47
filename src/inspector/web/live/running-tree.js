// The tree that the world runs, and how its nodes answer to those that the editor shows.

/** @import {LiveTree, Status} from '../protocol.js' */
/** @import {Alignment, Node} from '../editor-api.js' */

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
  /** Whether the page's files describe just this tree. */
  same = true;
  /** @type {(Node | undefined)[]} The page's node for each. */
  #shown = [];
  /** @type {Map<Node | undefined, number[]>} The reverse: one for each call. */
  #instances = new Map();
  /** @type {string[]} */
  #labels = [];

  /** @param {LiveTree} tree */
  constructor({ revision, nodes, jointParents }) {
    this.revision = revision;
    this.nodes = nodes;
    this.jointParents = jointParents;
    /** The node of each id. */
    this.byId = new Map(nodes.map(({ id }, node) => [id, node]));
    this.leaves = [...nodes.keys()].filter((node) => nodes[node + 1]?.parent !== node);

    /** @type {string[]} The nearest name at or above each node. */
    const branches = [];
    /** @type {Map<string, number>} */
    const uses = new Map();
    for (const [node, { type, name, parent }] of nodes.entries()) {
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
   * Learns which of the page's nodes are its own. While the two differ, those that it knows keep their part through any
   * edit, and no node that was made in the page gets one.
   * @param {Alignment} alignment
   * @param {(node: Node) => boolean} stillKnown
   */
  align({ same, nodes }, stillKnown) {
    const known = this.#shown.map((node) => (node && !same && stillKnown(node) ? node : undefined));
    const taken = new Set(known);
    this.same = same;
    this.#shown = nodes.map((node, at) => known[at] ?? (same || (node?.key !== null && !taken.has(node)) ? node : undefined));
    this.#instances = new Map();
    for (const node of this.#shown) this.#instances.set(node, []);
    this.#shown.forEach((node, at) => this.#instances.get(node)?.push(at));
  }

  /**
   * The nodes that run a shown one. A subtree that was opened directly stands for all of its calls.
   * @param {Node} shown
   * @param {Node[]} calls The `SubTree` nodes through which it was opened, outermost first.
   */
  at(shown, calls) {
    const running = calls.filter((call) => this.#instances.has(call));
    const instances = this.#instances.get(shown) ?? [];
    if (running.length === 0) return instances;
    return instances.filter((node) => {
      const own = this.pathTo(node).slice(-running.length - 1, -1);
      return running.every((call, depth) => call === own[depth]);
    });
  }

  /**
   * The page's nodes for the `SubTree` nodes above one, outermost first, and then for that one.
   * @param {number} node
   */
  pathTo(node) {
    const path = [];
    for (let at = /** @type {number | null} */ (node); at !== null; at = this.nodes[at].call) path.unshift(this.#shown[at]);
    return path;
  }

  /**
   * The node that runs what an older tree's did in this page. It is undefined if the page cannot tell.
   * @param {RunningTree} old
   * @param {number} node
   */
  heirOf(old, node) {
    const path = old.pathTo(node);
    const isSame = (/** @type {number} */ own) => this.pathTo(own).length === path.length && this.pathTo(own).every((shown, at) => shown === path[at]);
    return path.includes(undefined) ? undefined : this.#instances.get(path.at(-1))?.find(isSame);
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
