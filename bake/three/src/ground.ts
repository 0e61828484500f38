/** The ground's height: a port of `bake/bundle/src/ground.rs`, which the tests compare it with. */

import { MathUtils } from 'three/webgpu';
import type { GroundGrid } from './format.js';

/** The height of the drawn triangle at X and Z. Beyond the terrain, that of its nearest edge. */
export function groundHeight(
  { size, samples }: GroundGrid,
  heights: ArrayLike<number>,
  x: number,
  z: number,
): number {
  const locate = (metres: number, axis: number) => {
    const squares = samples[axis] - 1;
    const at = MathUtils.clamp(metres / size[axis] + 0.5, 0, 1) * squares;
    const square = Math.min(Math.floor(at), squares - 1);
    return [square, at - square];
  };
  const [[column, u], [row, v]] = [locate(x, 0), locate(z, 1)];
  const corner = (right: number, down: number) => heights[(row + down) * samples[0] + column + right];
  // A square's triangles meet on the diagonal from its least corner to its greatest.
  const middle = u >= v ? corner(1, 0) : corner(0, 1);
  return corner(0, 0) + (middle - corner(0, 0)) * Math.max(u, v) + (corner(1, 1) - middle) * Math.min(u, v);
}
