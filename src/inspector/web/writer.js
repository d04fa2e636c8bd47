// Elements as XML, for the clipboard, and for a download while the server does not answer.

import { attribute, withAttribute } from './elements.js';

/** @typedef {import('./protocol.js').Element} Element */

const ENTITIES = new Map([['&', '&amp;'], ['<', '&lt;'], ['"', '&quot;'], ['\n', '&#10;'], ['\r', '&#13;'], ['\t', '&#9;']]);

/** An opening tag without its end. @param {Element} element */
function opening({ tag, attributes }) {
  const pairs = attributes.map(([name, value]) => ` ${name}="${value.replace(/[&<"\n\r\t]/g, (mark) => ENTITIES.get(mark) ?? mark)}"`);
  return `<${tag}${pairs.join('')}`;
}

/** A branch without its comments. @type {(element: Element, indent?: string) => string} */
export function branchXml(element, indent = '') {
  const { tag, children } = element;
  if (children.length === 0) return `${indent}${opening(element)}/>\n`;
  return `${indent}${opening(element)}>\n${children.map((child) => branchXml(child, `${indent}  `)).join('')}${indent}</${tag}>\n`;
}

/** @type {(element: Element, indent: string) => string} */
function inPlace(element, indent) {
  const { tag, attributes, children, read, source } = element;
  const [before, open, head, tail, close, after] = source ?? [`\n${indent}`, '', '', '', '', ''];
  const inside = children.map((child) => inPlace(child, `${indent}  `)).join('');
  const isAsRead = JSON.stringify(read) === JSON.stringify([tag, attributes]);
  if (!close && !inside) return before + (isAsRead ? open : `${opening(element)}/>`) + after;
  const start = isAsRead && close ? open : `${opening(element)}>`;
  return `${before}${start}${head}${inside}${close ? tail : `\n${indent}`}</${tag}>${after}`;
}

/** A whole file, with its comments and text. It says its version, which an edit may have disguised. @param {import('./store.js').File} file */
export function fileXml({ root, format }) {
  const declared = attribute(root, 'BTCPP_format') ?? String(format ?? 4);
  return inPlace({ ...root, attributes: withAttribute(root.attributes, 'BTCPP_format', declared) }, '');
}
