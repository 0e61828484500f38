/** Thinning: a port of `bake/bundle/src/thinning.rs`, which the tests compare it with. */

import { BufferAttribute } from 'three/webgpu';
import { NEVER } from './fade.js';
import type { Layer } from './format.js';

/** Gives how far from the camera the pivot of each instance of a batch may be for it to be drawn. */
export function maxDistanceIn(layer: Layer | undefined): (index: number) => number {
  const bands = layer?.thinning.toSorted((a, b) => a - b) ?? [];
  const limit = layer?.draw_distance ?? Infinity;
  return (index) => {
    const trailingZeros = index === 0 ? Infinity : 31 - Math.clz32(index & -index);
    return trailingZeros < bands.length ? Math.min(bands[trailingZeros], limit) : limit;
  };
}

/** The values of `MAX_DISTANCE`: tree `i` is vertices `4 i` to `4 i + 3`. */
export function maxDistancesOfTrees(trees: number, maxDistance: (index: number) => number): BufferAttribute {
  const values = new Float32Array(4 * trees);
  for (let vertex = 0; vertex < values.length; vertex++) {
    values[vertex] = Math.min(maxDistance(vertex >> 2), NEVER);
  }
  return new BufferAttribute(values, 1);
}
