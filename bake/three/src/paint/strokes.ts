/** Paths as the shader finds them: a port of `bake/bundle/src/paint/strokes.rs`. */

import { STROKE_CELL, STROKE_MARGIN, STROKE_TABLE_WIDTH, type Stroke } from '../format.js';

export interface StrokeTable {
  /** Along a side: a power of two, or 0 if there is no stroke. */
  cells: number;
  /** Four to a texel, in at least one row. */
  texels: Float32Array;
}

export function strokeTable(strokes: Stroke[]): StrokeTable {
  const entries: { x: number; z: number; stretch: number[] }[] = [];
  for (const { ground, half_width, points } of strokes) {
    const reach = half_width + STROKE_MARGIN;
    points.slice(1).forEach((b, index) => {
      const a = points[index];
      const span = (axis: number) =>
        [Math.min(a[axis], b[axis]) - reach, Math.max(a[axis], b[axis]) + reach].map((at) =>
          Math.floor(at / STROKE_CELL),
        );
      const [[left, right], [top, bottom], stretch] = [
        span(0),
        span(1),
        [...a, ...b, half_width, ground, 0, 0],
      ];
      for (let z = top; z <= bottom; z++) for (let x = left; x <= right; x++) entries.push({ x, z, stretch });
    });
  }
  const wanted = 2 * Math.floor(Math.sqrt(entries.length));
  const cells = wanted && Math.min(2 ** Math.ceil(Math.log2(wanted)), 1024);
  const indexOf = ({ x, z }: { x: number; z: number }) => (z & (cells - 1)) * cells + (x & (cells - 1));
  entries.sort((a, b) => indexOf(a) - indexOf(b));

  const rows = Math.max(Math.ceil((cells * cells + 2 * entries.length) / STROKE_TABLE_WIDTH), 1);
  const texels = new Float32Array(4 * rows * STROKE_TABLE_WIDTH);
  entries.forEach((entry, number) => {
    const [list, first] = [4 * indexOf(entry), cells * cells + 2 * number];
    if (texels[list + 1]++ === 0) texels[list] = first;
    texels.set(entry.stretch, 4 * first);
  });
  return { cells, texels };
}
