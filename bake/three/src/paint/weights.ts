/** A tile's weight map: a port of `bake/bundle/src/paint/weights.rs`. */

import type { WeightLayout } from '../format.js';
import type { Unpacker } from '../packing.js';
import type { Rect } from '../rect.js';
import type { Steps } from '../slices.js';

/** Between the values that a tile keeps: of the tint, of the light, and of every weight. */
const STEPS = [2, 2, 2, 5, 17];

/** An array texture. Each layer has three channels, and under them the same at the next level. */
export interface TileWeights {
  texels: Uint8Array;
  size: [number, number, number];
  /** Of its own level and of the next. */
  placements: number[][];
}

export function sizeOf({ squares, channels }: WeightLayout): [number, number, number] {
  return [squares + 1, 1.5 * squares + 2, Math.ceil(channels / 3)];
}

/** The scale and offset from X and Z to UVs, for `samples` that cover `rect` and begin at `row` of a texture. */
export function placement(rect: Rect, samples: number[], row: number, texture: number[]): number[] {
  const scale = [0, 1].map((axis) => (samples[axis] - 1) / (rect[axis + 2] - rect[axis]));
  const offset = [0.5, 0.5 + row].map((start, axis) => start - rect[axis] * scale[axis]);
  return [...scale, ...offset].map((texels, index) => texels / texture[index % 2]);
}

export function* decodeWeights(from: Unpacker, layout: WeightLayout, rect: Rect): Steps<TileWeights> {
  const [size, side, half] = [sizeOf(layout), layout.squares + 1, layout.squares / 2 + 1];
  const texels = new Uint8Array(4 * size[0] * size[1] * size[2]);
  for (let channel = 0; channel < layout.channels; channel++) {
    const page = texels.subarray(4 * size[0] * size[1] * Math.floor(channel / 3) + (channel % 3));
    const step = STEPS[Math.min(channel, STEPS.length - 1)];
    const values = from.grid(side * side, side).map((steps) => Math.min(steps * step, 255));
    values.forEach((value, index) => (page[4 * index] = value));
    for (let z = 0; z < half; z++) {
      for (let x = 0; x < side; x++)
        page[4 * ((side + z) * side + x)] = halved(values, side, Math.min(x, half - 1), z);
    }
    yield;
  }
  const placements = [placement(rect, [side, side], 0, size), placement(rect, [half, half], side, size)];
  return { texels, size, placements };
}

/** A sample of the next level. An edge is filtered only along itself. */
function halved(values: Int32Array, side: number, x: number, z: number): number {
  const [across, down] = [Number(x > 0 && 2 * x + 1 < side), Number(z > 0 && 2 * z + 1 < side) * side];
  const row = (middle: number) => values[middle - across] + 2 * values[middle] + values[middle + across];
  const middle = 2 * (z * side + x);
  return (row(middle - down) + 2 * row(middle) + row(middle + down) + 8) >> 4;
}
