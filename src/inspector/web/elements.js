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

/**
 * Whether the library reads a file as version 3, in which subtrees are wired otherwise.
 * @param {Element} root
 * @param {Element} [includer] Decides where the file gives no sign.
 * @returns {boolean}
 */
export function isVersion3(root, includer) {
  const format = attribute(root, 'BTCPP_format');
  if (format !== undefined) return format.trim().split('.')[0] === '3';
  const nodes = root.children.filter(({ tag }) => tag === 'BehaviorTree').flatMap((tree) => descendants(tree));
  const signs = nodes.flatMap(({ tag, attributes }) => [`${tag} `, ...attributes.map((pair) => `${tag} ${pair.join('=')}`)]);
  if (signs.some((sign) => ONLY_IN_3.test(sign))) return true;
  if (signs.some((sign) => ONLY_IN_4.test(sign)) || root.children.some(({ tag }) => tag === 'Blackboard')) return false;
  return !includer || includer === root || isVersion3(includer);
}

const ONLY_IN_3 =
  /^(SubTreePlus |remap |RetryUntilSuccesful |FallbackStar |Parallel \w*threshold=|\S+ (__shared_blackboard=|__autoremap=|[^=]+=\$\{))/;
const ONLY_IN_4 =
  /^(SequenceWithMemory |ScriptCondition |Async(Sequence|Fallback) |Script code=|Precondition if=|Parallel \w+_count=|SubTree [^=]+=\{|\S+ _(?!description=)[a-z])/;
