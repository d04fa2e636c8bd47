// The theme and the like. They are cookies, since other storage belongs to a port, and each run may have another.

import { emit } from './events.js';

const YEAR_SECONDS = 365 * 24 * 60 * 60;
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** @param {string} name */
export function preference(name) {
  return document.cookie.match(new RegExp(`(?:^|; )phalanx-${name}=(\\w+)`))?.[1];
}

/**
 * @param {string} name
 * @param {string} value
 */
export function prefer(name, value) {
  document.cookie = `phalanx-${name}=${value}; path=/; max-age=${YEAR_SECONDS}; samesite=strict`;
}

let theme = preference('theme') ?? 'system';

function applyTheme() {
  const isDark = theme === 'system' ? systemIsDark.matches : theme === 'dark';
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
  emit('theme');
}

export const currentTheme = () => theme;

/** @param {string} chosen `system`, `light` or `dark`. */
export function setTheme(chosen) {
  theme = chosen;
  prefer('theme', chosen);
  applyTheme();
}

systemIsDark.addEventListener('change', applyTheme);
applyTheme();
