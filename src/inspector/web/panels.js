// The side panel and its tabs.

import { h } from './dom.js';

const tabs = h('div', { class: 'tabs', role: 'tablist' });
export const side = h('aside', { class: 'side' }, tabs);

/** @type {Map<string, {tab: HTMLElement, panel: HTMLElement, onShow?: () => void}>} */
const panels = new Map();

/**
 * Adds a tab, and gives its empty panel.
 * @param {string} title
 * @param {() => void} [onShow]
 */
export function sidePanel(title, onShow) {
  const tab = tabs.appendChild(h('button', { class: 'quiet', role: 'tab', onclick: () => showPanel(title) }, title));
  const panel = side.appendChild(h('div', { class: 'panel', role: 'tabpanel', hidden: true }));
  panels.set(title, { tab, panel, onShow });
  if (panels.size === 1) showPanel(title);
  return panel;
}

/** @param {string} title */
export function showPanel(title) {
  for (const [other, { tab, panel }] of panels) {
    tab.ariaSelected = String(other === title);
    panel.hidden = other !== title;
  }
  panels.get(title)?.onShow?.();
}
