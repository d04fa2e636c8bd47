// The watched agent's recent ticks, and which of them is shown.

/** @import {Tick, Watched} from '../protocol.js' */
/** @import {RunningTree} from './running-tree.js' */

/**
 * A tick with what it takes to read it, since a reload changes the tree and the variables.
 * @typedef {Tick & {tree: RunningTree, variables: Watched['variables'], actions: number[]}} Moment
 */

export const KEPT_STEPS = 600;

export class History {
  /** @type {Moment[]} Oldest first. It is replaced and never changed, so that the past can hold on to it. */
  #recent = [];
  /** @type {{moments: Moment[], index: number} | null} While the past is shown, newer ticks do not push it out. */
  #past = null;

  get moments() {
    return this.#past?.moments ?? this.#recent;
  }

  get index() {
    return this.#past?.index ?? this.#recent.length - 1;
  }

  /** @returns {Moment | undefined} */
  get shown() {
    return this.moments[this.index];
  }

  get latest() {
    return this.#recent.at(-1);
  }

  get isPast() {
    return this.#past !== null;
  }

  /**
   * @param {Watched} watched
   * @param {RunningTree} tree
   */
  add({ ticks, variables }, tree) {
    if (ticks.length === 0) return;
    const known = this.#recent.filter(({ edited }) => !edited);
    // After a reload the latest tick comes again, without the nodes that have gone.
    const again = known.at(-1);
    const isAgain = again?.step === ticks[0].step && again.tree !== tree;
    const added = ticks.slice(Number(isAgain)).map((tick) => ({ ...tick, tree, variables, actions: tree.actions(tick.statuses) }));
    const [first, last] = [ticks[0].step + Number(isAgain), ticks[ticks.length - 1].step];
    const kept = known.filter(({ step }) => step < first);
    this.#recent = [...kept, ...added].filter(({ step }) => step > last - KEPT_STEPS);
  }

  /**
   * Shows the moment at an index. Going past the last returns to the present.
   * @param {number} index
   */
  seek(index) {
    const { moments } = this;
    const isPresent = index >= moments.length || moments[Math.max(index, 0)] === undefined;
    const isLatest = moments[index]?.step === this.latest?.step && moments[index]?.edited === this.latest?.edited;
    this.#past = isPresent || isLatest ? null : { moments, index: Math.max(index, 0) };
  }
}
