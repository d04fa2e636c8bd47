// The files as they are in the page, and their history.
//
// Elements keep their identity for as long as the page is open. An edit replaces an element's tag or one of its lists
// and never changes a list in place, so the history only has to hold the old and the new.

import { emit } from './events.js';
import { attribute, descendants, nodesOf, withAttribute } from './elements.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {import('./protocol.js').TreeFile} TreeFile */
/** @typedef {import('./editor-api.js').Place} Place */
/** @typedef {Partial<Pick<Element, 'tag' | 'attributes' | 'children'>>} Parts */
/** @typedef {{element: Element, before: Parts, after: Parts}} Change */
/** @typedef {{label: string, changes: Change[], field?: object, focus?: Element}} Step */
/** @typedef {{id: string, element: Element, file: TreeFile}} Tree */

export const store = {
  kind: 0,
  opened: /** @type {import('./protocol.js').Opened} */ ({}),
  /** @type {TreeFile[]} */
  files: [],
  /** @type {Tree[]} */
  trees: [],
  /** Rises with each edit, so that a late answer from the server can be told. */
  revision: 0,
  /** An edit that waits for the server, and for which saving waits in turn. @type {Promise<unknown>} */
  pending: Promise.resolve(),
};

/** @type {Step[]} */
let done = [];
/** @type {Step[]} */
let undone = [];
/** @type {Step | undefined} The last step that the saved files have. */
let savedStep;
/** @type {Step | undefined} Typing into its field goes on in this step. */
let openStep;
/** @type {Change[]} */
let recording = [];
/** @type {Map<Element, Element>} */
let parents = new Map();
/** @type {WeakMap<Element, {file: number, key: number | null}>} Whose comments and layout the server gives each. */
let origins = new WeakMap();
/** @type {Map<Element, Place>} */
let places = new Map();

/**
 * @param {import('./protocol.js').Opened} opened
 * @param {number} kind
 */
export function load(opened, kind) {
  Object.assign(store, { opened, kind, files: opened.files });
  [done, undone, savedStep] = [[], [], undefined];
  index();
  const now = snapshot();
  rekey(now.elements, opened.files);
  places = now.places;
  emit('load', 'change', 'rewrite');
}

function index() {
  store.revision++;
  parents = new Map();
  for (const element of store.files.flatMap(({ root }) => descendants(root))) {
    for (const child of element.children) parents.set(child, element);
  }
  let unnamed = 0;
  store.trees = store.files.flatMap((file) =>
    file.root.children
      .filter(({ tag }) => tag === 'BehaviorTree')
      .map((element) => ({ id: attribute(element, 'ID') || `BehaviorTree_${unnamed++}`, element, file })),
  );
}

/** Undefined for a root, and for what has been deleted. @param {Element} element */
export const parentOf = (element) => parents.get(element);

/** Nearest first. @param {Element} element */
export function ancestors(element) {
  const found = [];
  for (let above = parents.get(element); above; above = parents.get(above)) found.push(above);
  return found;
}

/** @param {Element} element */
export function treeOf(element) {
  const section = [element, ...ancestors(element)].at(-2);
  return store.trees.find((tree) => tree.element === section);
}

/** @param {string | undefined} id */
export const treeNamed = (id) => store.trees.find((tree) => tree.id === id);

export function mainTree() {
  const chosen = store.files.map(({ root }) => treeNamed(attribute(root, 'main_tree_to_execute'))).find(Boolean);
  return chosen ?? (store.trees.length === 1 ? store.trees[0] : undefined);
}

/** The children of all the files' sections with this tag. @param {string} tag */
export function entriesOf(tag) {
  return store.files.flatMap(({ root }) => root.children.filter((child) => child.tag === tag)).flatMap((s) => s.children);
}

/**
 * Runs `body`, whose changes become one step of the history.
 * @param {string} label
 * @param {() => Element | void} body It may give the element to show when the step is undone or done again.
 * @param {object} [field] The field that is being typed into. Its keystrokes make one step.
 */
export function edit(label, body, field) {
  recording = [];
  const focus = body() ?? undefined;
  if (recording.length === 0) return;
  if (field && openStep?.field === field) openStep.changes.push(...recording);
  else done.push((openStep = { label, changes: recording, field, focus }));
  undone = [];
  index();
  emit('change');
  if (!field) emit('rewrite');
}

/**
 * Only within `edit`, which brings `parentOf` and `store.trees` up to date at its end.
 * @param {Element} element
 * @param {Parts} after
 */
export function change(element, after) {
  const { tag, attributes, children } = element;
  recording.push({ element, before: { tag, attributes, children }, after });
  Object.assign(element, after);
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string | null} value
 */
export function setAttribute(element, name, value) {
  if ((attribute(element, name) ?? null) === value) return;
  change(element, { attributes: withAttribute(element.attributes, name, value) });
}

/** @param {Element} element */
export function detach(element) {
  const parent = parents.get(element);
  if (parent) change(parent, { children: parent.children.filter((child) => child !== element) });
}

export const nextUndo = () => done.at(-1);
export const nextRedo = () => undone.at(-1);
export const isDirty = () => done.at(-1) !== savedStep;

export function undo() {
  const step = done.pop();
  for (const { element, before } of step?.changes.toReversed() ?? []) Object.assign(element, before);
  return travelled(step, undone);
}

export function redo() {
  const step = undone.pop();
  for (const { element, after } of step?.changes ?? []) Object.assign(element, after);
  return travelled(step, done);
}

/**
 * @param {Step | undefined} step
 * @param {Step[]} to
 */
function travelled(step, to) {
  if (!step) return undefined;
  to.push(step);
  openStep = undefined;
  index();
  emit('change', 'rewrite');
  return step;
}

/**
 * A copy, which the server will give the same comments and layout.
 * @param {Element} element
 * @returns {Element}
 */
export function clone(element) {
  const copy = { ...element, children: element.children.map(clone) };
  const origin = origins.get(element);
  if (origin) origins.set(copy, origin);
  return copy;
}

/** The files for the server, with what is needed to understand its answer after further edits. */
export function snapshot() {
  /** @type {(element: Element, file: number) => Element} */
  const send = (element, file) => {
    const origin = origins.get(element);
    const children = element.children.map((child) => send(child, file));
    return { key: origin?.file === file ? origin.key : null, tag: element.tag, attributes: element.attributes, children };
  };
  /** @type {Map<Element, Place>} */
  const places = new Map();
  for (const { id, element } of store.trees) nodesOf(element).forEach((node, position) => places.set(node, { tree: id, position }));
  return {
    draft: { kind: store.kind, files: store.files.map((file) => ({ ...file, root: send(file.root, file.id) })) },
    elements: new Map(store.files.map(({ id, root }) => [id, descendants(root)])),
    places,
    step: done.at(-1),
  };
}

/** A snapshot whose step takes no more typing, since it is about to be the saved one. */
export function snapshotToSave() {
  openStep = undefined;
  return snapshot();
}

/**
 * @param {ReturnType<typeof snapshot>} sent
 * @param {import('./protocol.js').Saved} saved
 */
export function markSaved(sent, saved) {
  rekey(sent.elements, saved.files);
  savedStep = sent.step;
  store.revision++;
  // A world that refused the trees still runs the old ones.
  if (saved.reloaded || !store.opened.live) places = sent.places;
  emit('saved');
}

/**
 * @param {Map<number, Element[]>} elements Those of each file, depth first, when it was sent.
 * @param {TreeFile[]} files What the server now has.
 */
function rekey(elements, files) {
  origins = new WeakMap();
  for (const file of store.files) {
    const theirs = files.find(({ id }) => id === file.id);
    if (!theirs) continue;
    file.version = theirs.version;
    const keys = descendants(theirs.root).map(({ key }) => key);
    elements.get(file.id)?.forEach((element, at) => origins.set(element, { file: file.id, key: keys[at] ?? null }));
  }
}

/** @param {Element} node */
export const placeOf = (node) => places.get(node) ?? null;

/** @param {Place} place */
export function nodeAt({ tree, position }) {
  for (const [node, place] of places) if (place.tree === tree && place.position === position) return node;
  return undefined;
}
