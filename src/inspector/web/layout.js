// A tidy layout: each branch is pushed against its earlier siblings, level by level, and a parent is centred on its
// children (Reingold and Tilford, "Tidier Drawings of Trees", 1981).

/**
 * @typedef {object} Box
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 * @property {Box[]} children
 * @property {number} offset Of its middle from its parent's, across the direction of growth.
 * @property {number} fork Where the edges to its children turn, along the direction of growth.
 */

const SIBLING_GAP = 16;
const COUSIN_GAP = 26;
const LEVEL_GAP = 48;

/**
 * Sets the places of boxes from their sizes.
 * @param {Box} root
 * @param {boolean} sideways
 */
export function layOut(root, sideways) {
  const [breadth, length] = /** @type {['width' | 'height', 'width' | 'height']} */ (sideways ? ['height', 'width'] : ['width', 'height']);
  /** @type {number[]} The longest box of each level. */
  const levels = [];

  /** @type {(box: Box, depth: number) => [number, number][]} The branch's extent at each level, from the box's middle. */
  const outline = (box, depth) => {
    levels[depth] = Math.max(levels[depth] ?? 0, box[length]);
    /** @type {[number, number][]} */
    const row = [];
    for (const child of box.children) {
      const extents = outline(child, depth + 1);
      child.offset = 0;
      extents.slice(0, row.length).forEach(([low], level) => {
        child.offset = Math.max(child.offset, row[level][1] - low + (level === 0 ? SIBLING_GAP : COUSIN_GAP));
      });
      extents.forEach(([low, high], level) => (row[level] = [row[level]?.[0] ?? low + child.offset, high + child.offset]));
    }
    const middle = Math.round((box.children.at(-1)?.offset ?? 0) / 2);
    for (const child of box.children) child.offset -= middle;
    /** @type {[number, number][]} */
    const centred = row.map(([low, high]) => [low - middle, high - middle]);
    return [[-box[breadth] / 2, box[breadth] / 2], ...centred];
  };

  /** @type {(box: Box, depth: number, across: number, along: number) => void} */
  const place = (box, depth, across, along) => {
    const start = across - box[breadth] / 2;
    [box.x, box.y] = sideways ? [along, start] : [start, along];
    box.fork = along + levels[depth] + LEVEL_GAP / 2;
    for (const child of box.children) place(child, depth + 1, across + child.offset, box.fork + LEVEL_GAP / 2);
  };

  outline(root, 0);
  place(root, 0, 0, 0);
}
