// What the page knows of the running world. It asks for frames, sends commands, and tells the views of each change.

import { Crowd, rowOf } from './crowd.js';
import { History } from './history.js';
import { Level } from './level.js';
import { RunningTree } from './running-tree.js';

/** @import {Editor} from '../editor-api.js' */
/** @import {Frame, Handle, Interest} from '../protocol.js' */

export const FRAME_MS = 66;
const RETRY_MS = 500;
/** After a silence this long, the host may have lifted the breakpoints. */
const SILENCE_MS = 4000;
/** The files are compared with the running tree once they have not been edited for this long. */
const QUIET_MS = 200;

export class Session {
  /** @type {RunningTree | null} Always that of `frame`. */
  tree = null;
  /** @type {Frame | null} */
  frame = null;
  /** @type {Crowd | null} */
  crowd = null;
  /** @type {Level | null} */
  level = null;
  /** @type {Handle | null} The watched agent. */
  agent = null;
  history = new History();
  /** Whether the watched agent has left the world. */
  gone = false;
  connected = true;
  /** Whether the server answers but the host does not, as when it is loading or stopped in a debugger. */
  stalled = false;
  /** @type {number | null} The node whose agents are asked for. */
  listed = null;

  #editor;
  /** Commands so far, and those of them that the host has been given. */
  #commands = { sent: 0, taken: 0 };
  #lastNotice = '';
  #heardAt = 0;
  /** Whether this page was edited since the running tree came, and no file has been read since. */
  #isAuthor = false;
  /** When the files were edited, if that was after they were last aligned. @type {number | null} */
  #editedAt = null;
  /** @type {Map<number, RunningTree>} Those of the other kinds, once they have stopped the world. */
  #otherTrees = new Map();
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    editor.on('kind', () => {
      this.tree = this.frame = this.crowd = this.listed = null;
      this.watch(null);
    });
    editor.on('change', () => {
      this.#editedAt = performance.now();
      this.#isAuthor = true;
    });
    editor.on('replace', () => queueMicrotask(() => (this.#isAuthor = false)));
  }

  /**
   * What people call the node of a breakpoint that was met.
   * @param {Frame['hits'][number]} hit
   */
  labelOf({ kind, revision, node }) {
    const tree = kind === this.frame?.kind ? this.tree : this.#otherTrees.get(kind);
    return tree?.revision === revision ? tree.label(node) : 'a node';
  }

  /** What the latest frame says of the watched agent. */
  get watched() {
    const watched = this.frame?.watched;
    return watched && watched.agent === this.agent ? watched : null;
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#listeners.push(listener);
  }

  changed() {
    for (const listener of this.#listeners) listener();
  }

  /** @param {Handle | null} agent */
  watch(agent) {
    if (agent !== this.agent) {
      this.agent = agent;
      this.history = new History();
      this.gone = false;
    }
    this.changed();
  }

  /** @param {1 | -1} direction */
  watchNext(direction) {
    const next = this.crowd?.from(this.agent === null ? Math.min(direction, 0) : rowOf(this.agent) + direction, direction);
    if (next) this.watch(next);
  }

  /** @param {number} index Among the history's moments. */
  seek(index) {
    this.history.seek(index);
    this.changed();
  }

  /**
   * @param {'pause' | 'resume' | 'step' | 'reset'} name
   * @param {Handle | null} agent Null for all.
   */
  control(name, agent) {
    if (name !== 'pause') this.seek(Infinity);
    return this.#send({ name, agent });
  }

  /**
   * @param {string} variable
   * @param {string} value
   */
  set(variable, value) {
    return this.#send({ name: 'set', agent: this.agent, variable, value });
  }

  /**
   * @param {number} node
   * @param {Handle | null} agent Null for any.
   * @param {boolean} on
   */
  setBreakpoint(node, agent, on) {
    return this.#send({ name: 'break', node, revision: this.tree?.revision, agent, on });
  }

  clearCounts() {
    return this.#send({ name: 'clear counts' });
  }

  /** Asks for frames for as long as the page is open. */
  async run() {
    for (;;) {
      const start = performance.now();
      try {
        await this.#refresh();
        this.connected = true;
      } catch (error) {
        // The editor shows a lost connection. Anything without a status is a fault of the page.
        if (!(error instanceof Error && 'status' in error)) reportError(error);
        this.connected = false;
      }
      this.changed();
      // A slow machine gets as long for input as a frame took.
      const spent = performance.now() - start;
      const rest = this.connected ? Math.max(FRAME_MS - spent, Math.min(spent, FRAME_MS)) : RETRY_MS;
      await new Promise((resolve) => setTimeout(resolve, rest));
    }
  }

  /** @param {object} command */
  async #send(command) {
    this.#commands.sent++;
    try {
      await this.#editor.call('command', { kind: this.#editor.kind, ...command });
    } catch (error) {
      this.#editor.notify(error instanceof Error ? error.message : String(error));
    }
    this.#commands.taken++;
  }

  async #refresh() {
    const { kind } = this.#editor;
    const { history } = this;
    const { taken } = this.#commands;
    const since = history.latest?.step ?? -1;
    /** @type {Interest} */
    const interest = { kind, agent: this.agent, listed: this.listed, map: !document.hidden, level: this.level?.content ?? null, since };
    /** @type {Frame | null} */
    const frame = await this.#editor.call('live', interest);
    this.stalled = frame === null;
    if (frame === null) return;
    if (taken === this.#commands.sent) this.#tell(frame.notice);
    const tree = this.tree?.revision === frame.revision ? this.tree : new RunningTree(await this.#editor.call('tree', { kind }));
    if (!(await this.#align(tree))) return;
    for (const { kind: other, revision } of frame.hits) {
      if (other !== kind && this.#otherTrees.get(other)?.revision !== revision) this.#otherTrees.set(other, new RunningTree(await this.#editor.call('tree', { kind: other })));
    }
    if (kind !== this.#editor.kind || tree.revision !== frame.revision) return;
    await this.#accept(frame, tree);
    if (this.agent === null || history !== this.history) return;
    const watched = frame.watched ?? frame.departed;
    if (watched) history.add(watched, tree);
    this.gone = frame.watched === null;
  }

  /**
   * Finds a tree's nodes in the page, if it is new or the page has changed. Gives false if it no longer runs.
   * @param {RunningTree} tree
   */
  async #align(tree) {
    const isDue = this.#editedAt !== null && performance.now() - this.#editedAt > QUIET_MS;
    if (tree === this.tree && !isDue) return true;
    const editedAt = this.#editedAt;
    const alignment = await this.#editor.align();
    if (alignment.revision !== tree.revision) return false;
    if (editedAt === this.#editedAt) this.#editedAt = null;
    tree.align(alignment, this.#editor.has);
    return true;
  }

  /**
   * Every frame repeats the latest notice, which is shown once for each command.
   * @param {string | null} notice
   */
  #tell(notice) {
    const told = `${this.#commands.sent} ${notice}`;
    if (notice !== null && this.#lastNotice !== '' && told !== this.#lastNotice) this.#editor.notify(notice);
    this.#lastNotice = told;
  }

  /**
   * @param {Frame} frame
   * @param {RunningTree} tree
   */
  async #accept(frame, tree) {
    const [before, old, now] = [this.frame, this.tree, performance.now()];
    this.crowd = frame.map ? new Crowd(frame.map) : tree === this.tree ? this.crowd : null;
    this.level = frame.level ? new Level(frame.level) : frame.hasLevel ? this.level : null;
    this.frame = frame;
    this.tree = tree;

    const isLifted = now - this.#heardAt > SILENCE_MS && frame.breakpoints.length === 0;
    const wanted = [];
    for (const { node, agent } of before?.breakpoints ?? []) {
      // The host tells nodes apart by what they say. The page that has saved knows which were edited and moved.
      const guess = tree.byId.get(old?.nodes[node].id ?? -1);
      const heir = (old && old !== tree && this.#isAuthor ? tree.heirOf(old, node) : undefined) ?? guess;
      if (heir === undefined) this.#editor.notify(`The breakpoint at ${old?.label(node)} has gone with its node.`);
      else if (isLifted || heir !== guess) wanted.push({ heir, agent });
      if (guess !== undefined && guess !== heir) await this.setBreakpoint(guess, agent, false);
    }
    for (const { heir, agent } of wanted) await this.setBreakpoint(heir, agent, true);
    if (old !== tree) this.#isAuthor = false;
    this.#heardAt = now;
  }
}
