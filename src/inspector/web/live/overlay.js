// The running world on the editor's nodes: their states, counts and breakpoints.

import { readStatus } from './running-tree.js';

/** @import {Decoration, Editor, Node} from '../editor-api.js' */
/** @import {Handle} from '../protocol.js' */
/** @import {Session} from './session.js' */

/** Where a shown node stands for several calls, the letter that comes first here speaks for them. */
const PRECEDENCE = 'RrFSKfsk.';

/**
 * @param {number[]} counts
 * @param {number[]} nodes
 */
export function total(counts, nodes) {
  return nodes.reduce((sum, node) => sum + counts[node], 0);
}

export class Overlay {
  #editor;
  #session;

  /**
   * @param {Editor} editor
   * @param {Session} session
   */
  constructor(editor, session) {
    this.#editor = editor;
    this.#session = session;
    session.onChange(() => editor.decorate((node) => this.#decoration(node)));
  }

  /**
   * The nodes of the running tree that a shown node stands for.
   * @param {Node | null} node
   */
  running(node) {
    return (node && this.#session.tree?.at(node, this.#editor.callPath())) ?? [];
  }

  /**
   * Shows and selects a node of the running tree.
   * @param {number} node
   */
  reveal(node) {
    if (this.#session.tree) this.#editor.reveal(this.#session.tree.pathTo(node));
  }

  /**
   * @param {number[]} nodes
   * @param {Handle | null} agent Null for any.
   */
  hasBreakpoint(nodes, agent) {
    return this.#session.frame?.breakpoints.some((point) => point.agent === agent && nodes.includes(point.node)) ?? false;
  }

  /**
   * @param {number[]} nodes
   * @param {Handle | null} agent Null for any.
   */
  toggleBreakpoint(nodes, agent) {
    const on = !this.hasBreakpoint(nodes, agent);
    for (const node of nodes) this.#session.setBreakpoint(node, agent, on);
  }

  /**
   * @param {Node} node
   * @returns {Decoration | null}
   */
  #decoration(node) {
    const { frame, tree, history, gone } = this.#session;
    const nodes = this.running(node);
    if (!frame || !tree || nodes.length === 0) return null;

    const moment = history.shown;
    // A tick from before a reload has the nodes in another order.
    const letters = moment && (!gone || history.isPast) ? nodes.map((own) => moment.statuses[moment.tree.byId.get(tree.nodes[own].id) ?? -1]) : [];
    const letter = [...PRECEDENCE].find((candidate) => letters.includes(candidate));
    const inside = total(frame.nodes.inside, nodes);
    const breakpoints = frame.breakpoints.filter((point) => nodes.includes(point.node));
    return {
      ...(letter && readStatus(letter)),
      inside,
      share: Math.min(1, inside / Math.max(1, frame.population)),
      successes: total(frame.nodes.successes, nodes),
      failures: total(frame.nodes.failures, nodes),
      breakpoint: breakpoints.some((point) => point.agent === null) ? 'any' : breakpoints.length > 0 && 'agent',
      stopped: frame.hits.some(({ kind, node: own }) => kind === frame.kind && nodes.includes(own)),
    };
  }
}
