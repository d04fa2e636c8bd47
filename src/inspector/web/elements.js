// Reading the elements of a file. Nothing here changes one.

/** @typedef {import('./protocol.js').Element} Element */
/** @typedef {[string, string][]} Attributes */

/** @type {Map<string, import('./protocol.js').Model['kind']>} The tags that give a kind, and have the type in `ID`. */
export const KIND_TAGS = new Map([
  ['Action', 'action'],
  ['Condition', 'condition'],
  ['Decorator', 'decorator'],
  ['Control', 'composite'],
  ['SubTree', 'subtree'],
  ['SubTreePlus', 'subtree'],
]);

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Element[]} children
 * @returns {Element}
 */
export function make(tag, attributes = [], children = []) {
  return { key: null, tag, attributes, children };
}

/**
 * @param {Element} element
 * @param {string} name
 */
export function attribute(element, name) {
  return element.attributes.find(([other]) => other === name)?.[1];
}

/**
 * The list with one attribute set in its place, or taken out if `value` is null.
 * @param {Attributes} attributes
 * @param {string} name
 * @param {string | null} value
 * @returns {Attributes}
 */
export function withAttribute(attributes, name, value) {
  if (value === null) return attributes.filter(([other]) => other !== name);
  const at = attributes.findIndex(([other]) => other === name);
  return at < 0 ? [...attributes, [name, value]] : attributes.with(at, [name, value]);
}

/**
 * An element's children that are nodes, as the `<remap>` of an old subtree is not.
 * @param {Element} element
 */
export function childNodes(element) {
  return element.children.filter((child) => child.tag !== 'remap');
}

/**
 * It and all below it, depth first.
 * @param {Element} element
 * @param {Element[]} found
 */
export function descendants(element, found = []) {
  found.push(element);
  for (const child of element.children) descendants(child, found);
  return found;
}

/**
 * The nodes of a `<BehaviorTree>`, depth first.
 * @param {Element} tree
 */
export function nodesOf(tree) {
  return descendants(tree).filter((node) => node !== tree && node.tag !== 'remap');
}

/** Whether XML allows it as the name of an element or an attribute. @param {string} name */
export function isXmlName(name) {
  return /^[\p{L}_][\p{L}\p{N}_.-]*$/u.test(name);
}
