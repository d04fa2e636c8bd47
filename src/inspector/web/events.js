// How the parts of the page hear of one another.

/**
 * `change` is any edit, and `rewrite` one that was not typed into a field, so that fields must be filled anew.
 * `replace` is for files that have other elements now, and `disk` for news of the files there.
 * `shape` is for what moves cards without an edit, and `paint` for what only redraws them.
 * @typedef {'load' | 'change' | 'rewrite' | 'saved' | 'problems' | 'select' | 'view' | 'shape' | 'paint' | 'theme'
 *   | 'kind' | 'replace' | 'disk' | 'lost' | 'found'} Topic
 */

const bus = new EventTarget();

/**
 * @param {Topic | Topic[]} topics
 * @param {() => void} listener
 */
export function on(topics, listener) {
  for (const topic of [topics].flat()) bus.addEventListener(topic, () => listener());
}

/** @param {...Topic} topics */
export function emit(...topics) {
  for (const topic of topics) bus.dispatchEvent(new Event(topic));
}
