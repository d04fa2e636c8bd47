// The files as they are in the page, and their history.
//
// Elements keep their identity until their file is replaced. An edit replaces an element's tag or one of its lists and
// never changes a list in place, so the history only has to hold the old and the new.
//
// Keys refer to a file as it was read, its base, however often it has been saved since. Each save is made from that
// base, so whatever an undo brings back has its comments, text and layout.

import { emit } from './events.js';
import { attribute, descendants, withAttribute } from './elements.js';

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {import('./protocol.js').TreeFile} TreeFile */
/** @typedef {Partial<Pick<Element, 'tag' | 'attributes' | 'children'>>} Parts */
/** @typedef {{element: Element, before: Parts, after: Parts}} Change */
/** @typedef {{label: string, changes: Change[], files: Set<File>, field?: object, focus?: Element}} Step */
/** @typedef {{id: string, element: Element, file: File}} Tree */

/**
 * @typedef {object} File
 * @property {number} id
 * @property {string} name
 * @property {string} version Of the bytes that it was last read from or saved as.
 * @property {string} base
 * @property {number | null} format
 * @property {Element} root
 * @property {Map<Element, Parts>} saved Its elements as `version` has them.
 */

export const store = {
  kind: 0,
  opened: /** @type {import('./protocol.js').Opened} */ ({}),
  /** @type {File[]} */
  files: [],
  /** @type {File[]} Those with edits that are not saved. */
  dirty: [],
  /** @type {Map<string, string>} The bytes of each base, in Base64. */
  bases: new Map(),
  /** @type {Tree[]} */
  trees: [],
  /** Rises with each edit, so that a late answer from the server can be told. */
  revision: 0,
};

/** Saves, renames and the reading of changed files take turns. @type {Promise<unknown>} */
let pending = Promise.resolve();

/** @type {Step[]} */
let done = [];
/** @type {Step[]} */
let undone = [];
/** @type {Step | undefined} Typing into its field goes on in this step. */
let openStep;
/** @type {Change[]} */
let recording = [];
/** @type {Map<Element, Element>} */
let parents = new Map();

/** Runs after whatever else waits for the server. @param {() => Promise<unknown>} work */
export function inTurn(work) {
  const turn = pending.then(work);
  pending = turn.catch(() => {});
  return turn;
}

/** @type {(element: Element) => Parts} */
const partsOf = ({ tag, attributes, children }) => ({ tag, attributes, children });

/** @param {Element} root */
const allParts = (root) => new Map(descendants(root).map((element) => [element, partsOf(element)]));

/**
 * @param {TreeFile} theirs
 * @returns {File}
 */
function fileOf({ id, name, version, format, bytes, root }) {
  store.bases.set(version, bytes);
  for (const element of descendants(root)) Object.assign(element, { from: version, read: [element.tag, element.attributes] });
  return { id, name, version, base: version, format, root, saved: allParts(root) };
}

/**
 * @param {import('./protocol.js').Opened} opened
 * @param {number} kind
 */
export function load(opened, kind) {
  Object.assign(store, { opened, kind, files: opened.files.map(fileOf) });
  [done, undone, openStep] = [[], [], undefined];
  index();
  emit('load', 'change', 'rewrite');
}

/**
 * Takes some files as the server now has them, and drops their edits.
 * @param {import('./protocol.js').Opened} opened
 * @param {File[]} files
 */
export function adopt(opened, files) {
  store.opened = opened;
  for (const file of store.files) if (!store.dirty.includes(file)) file.format = opened.files[file.id].format;
  replace(files.map(({ id }) => fileOf(opened.files[id])));
}

/**
 * Gives new elements the identity of old ones that say the same in the same parent, so that they stay shown and selected.
 * @param {Element[]} olds
 * @param {Element[]} news
 * @returns {Element[]}
 */
function inherit(olds, news) {
  const keyOf = (/** @type {Element} */ it) => JSON.stringify([it.tag, it.tag === 'BehaviorTree' ? attribute(it, 'ID') : it.attributes]);
  /** @type {Map<string, Element[]>} */
  const free = new Map();
  for (const old of olds.toReversed()) free.get(keyOf(old))?.push(old) ?? free.set(keyOf(old), [old]);
  return news.map((fresh) => {
    const old = free.get(keyOf(fresh))?.pop();
    return old ? Object.assign(old, { comment: undefined }, fresh, { children: inherit(old.children, fresh.children) }) : fresh;
  });
}

/** Puts other contents in the place of some files. The history loses the steps that changed them. @param {File[]} files */
export function replace(files) {
  for (const fresh of files) {
    const file = store.files[fresh.id];
    fresh.root.children = inherit(file.root.children, fresh.root.children);
    Object.assign(file, fresh, fresh.saved.size > 0 && { saved: allParts(fresh.root) });
    // Steps in other files can no longer be reached past one that changed both.
    const end = (/** @type {Step[]} */ steps) => steps.findLastIndex((step) => step.files.has(file) && step.files.size > 1) + 1;
    [done, undone] = [done, undone].map((steps) => steps.slice(end(steps)).filter((step) => !step.files.has(file)));
  }
  openStep = undefined;
  index();
  emit('replace', 'change', 'rewrite');
}

/** @param {File} file */
function differs({ root, saved }) {
  return descendants(root).some((element) => {
    const { tag, attributes, children } = saved.get(element) ?? {};
    const isSame = attributes === element.attributes || JSON.stringify(attributes) === JSON.stringify(element.attributes);
    return tag !== element.tag || !isSame || children?.length !== element.children.length || children.some((child, at) => child !== element.children[at]);
  });
}

function index() {
  store.revision++;
  store.dirty = store.files.filter(differs);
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
  const roots = new Set(recording.map(({ element }) => ancestors(element).at(-1) ?? element));
  const files = new Set(store.files.filter(({ root }) => roots.has(root)));
  if (field && openStep?.field === field) openStep.changes.push(...recording);
  else done.push((openStep = { label, changes: recording, files, field, focus }));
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
  recording.push({ element, before: partsOf(element), after });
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
export const isDirty = () => store.dirty.length > 0;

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
 * A copy, which the server will give the same layout.
 * @param {Element} element
 * @returns {Element}
 */
export const clone = (element) => ({ ...element, children: element.children.map(clone) });

/** Whether a file is its base. @param {File} file */
export const isPristine = (file) => file.version === file.base && !store.dirty.includes(file);

/** The bases that some files are made from. @param {File[]} files */
export function basesOf(files) {
  const versions = new Set(files.flatMap(({ base, root }) => [base, ...descendants(root).flatMap(({ from }) => from ?? [])]));
  return Object.fromEntries([...store.bases].filter(([version]) => versions.has(version)));
}

/** The files for the server, with what is needed to understand its answer after further edits. */
export function snapshot() {
  /** @type {(element: Element, base: string) => Element} */
  const send = ({ key, from, tag, attributes, children }, base) =>
    ({ key, from: from === base ? undefined : from, tag, attributes, children: children.map((child) => send(child, base)) });
  const files = store.files.map((file) => {
    const { id, version, base, format, root } = file;
    return { id, version, base, format, pristine: isPristine(file), root: send(root, base) };
  });
  const elements = store.files.map(({ root }) => descendants(root));
  return {
    draft: { kind: store.kind, files },
    /** @type {(place: import('./protocol.js').Place | null) => Element | undefined} */
    elementAt: (place) => (place ? elements[place[0]]?.[place[1]] : undefined),
  };
}

/** A draft to save, and what to call with the answer. Its step takes no more typing. */
export function snapshotToSave() {
  openStep = undefined;
  const [files, parts] = [store.files, store.files.map(({ root }) => allParts(root))];
  /** @param {import('./protocol.js').Saved} saved */
  const markSaved = (saved) => {
    for (const file of files) {
      file.saved = parts[file.id];
      if (!saved.untouched.includes(file.id)) file.version = saved.files[file.id].version;
    }
    index();
    emit('saved');
  };
  return { draft: { ...snapshot().draft, bases: basesOf(files.filter((file) => !isPristine(file))) }, markSaved };
}
