/** The ground's shape: a port of `bake/bundle/src/ground.rs`, which the tests compare it with. */

import { MathUtils } from 'three/webgpu';
import type { GroundGrid } from './format.js';

/** The drawn triangle at some place, with its rise for each metre along X and Z. */
export interface Surface {
  height: number;
  riseX: number;
  riseZ: number;
}

/** What it gives holds until the next call. */
export type SurfaceAt = (x: number, z: number) => Surface;

const LEVEL = { height: 0, riseX: 0, riseZ: 0 };
export const levelGround: SurfaceAt = () => LEVEL;

/** Beyond the terrain it gives the nearest edge. The steps are Rust's, so that cover finds the same limits. */
export function groundSurface(
  size: number[],
  [columns, rows]: number[],
  heightOf: (column: number, row: number) => number,
): SurfaceAt {
  const [width, depth] = size.map(Math.fround);
  const [across, down, surface] = [columns / width, rows / depth, { ...LEVEL }];
  return (x, z) => {
    const gridX = MathUtils.clamp((x + 0.5 * width) * across, 0, columns);
    const gridZ = MathUtils.clamp((z + 0.5 * depth) * down, 0, rows);
    const column = Math.min(Math.floor(gridX), columns - 1);
    const row = Math.min(Math.floor(gridZ), rows - 1);
    const u = gridX - column;
    const v = gridZ - row;
    const first = heightOf(column, row);
    const last = heightOf(column + 1, row + 1);
    // A square's triangles meet on the diagonal from its least corner to its greatest.
    const middle = u >= v ? heightOf(column + 1, row) : heightOf(column, row + 1);
    const riseX = u >= v ? middle - first : last - middle;
    const riseZ = u >= v ? last - middle : middle - first;
    surface.height = first + (riseX * u + riseZ * v);
    surface.riseX = riseX * across;
    surface.riseZ = riseZ * down;
    return surface;
  };
}

/** That of a tier without tiles. */
export function gridSurface({ size, samples }: GroundGrid, heights: ArrayLike<number>): SurfaceAt {
  return groundSurface(
    size,
    [samples[0] - 1, samples[1] - 1],
    (column, row) => heights[row * samples[0] + column],
  );
}
