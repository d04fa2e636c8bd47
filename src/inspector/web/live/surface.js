// A canvas that fills its box at the screen's resolution, and is redrawn when its size or the theme changes.

import { h } from '../dom.js';

export class Surface {
  width = 0;
  height = 0;
  #draw;
  #isDue = false;
  /** @type {Map<string, string>} */
  #styles = new Map();

  /**
   * @param {string} label
   * @param {(context: CanvasRenderingContext2D) => void} draw In CSS pixels, on a cleared canvas.
   */
  constructor(label, draw) {
    this.canvas = h('canvas', { class: 'live-surface', role: 'img', 'aria-label': label });
    this.#draw = draw;
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
      this.#paint();
    }).observe(this.canvas);
    new MutationObserver(() => {
      this.#styles.clear();
      this.redraw();
    }).observe(document.documentElement, { attributeFilter: ['data-theme'] });
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#paint();
    });
  }

  /** @param {string} variable Of the theme, such as `--accent`. */
  style(variable) {
    const value = this.#styles.get(variable) || getComputedStyle(this.canvas).getPropertyValue(variable);
    this.#styles.set(variable, value);
    return value;
  }

  /**
   * Reports a drag with the main button in steps, and a press that hardly moved as a click.
   * @param {(dx: number, dy: number) => void} drag
   * @param {(event: PointerEvent) => void} [click]
   */
  onDrag(drag, click) {
    /** @type {{x: number, y: number, moved: boolean} | null} */
    let press = null;
    this.canvas.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      press = { x: event.clientX, y: event.clientY, moved: false };
      this.canvas.setPointerCapture(event.pointerId);
    });
    this.canvas.addEventListener('pointermove', ({ clientX: x, clientY: y }) => {
      if (!press || (!press.moved && Math.hypot(x - press.x, y - press.y) < 4)) return;
      drag(x - press.x, y - press.y);
      press = { x, y, moved: true };
      this.redraw();
    });
    this.canvas.addEventListener('pointerup', (event) => press?.moved === false && click?.(event));
    this.canvas.addEventListener('lostpointercapture', () => (press = null));
  }

  /** @param {(factor: number, event: WheelEvent) => void} zoom */
  onZoom(zoom) {
    const listener = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event);
      this.redraw();
    };
    this.canvas.addEventListener('wheel', listener, { passive: false });
  }

  #paint() {
    const { canvas } = this;
    const [width, height] = [this.width, this.height].map((length) => Math.round(length * devicePixelRatio));
    const context = canvas.getContext('2d');
    if (!context || width === 0 || height === 0) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${this.style('--font')}`;
    this.#draw(context);
  }
}

/**
 * The least of 1, 2, 5, 10, 20 and so on, up and down, that is no less than a length.
 * @param {number} length
 */
export function roundLength(length) {
  const power = 10 ** Math.floor(Math.log10(length));
  return power * ([1, 2, 5].find((factor) => factor * power >= length) ?? 10);
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
