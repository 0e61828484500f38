/** Where a cover grows: a port of `region.rs` and `shapes.rs` in `bake/bundle/src/cover`. */

import { Unpacker } from '../packing.js';
import type { Rect } from '../rect.js';

const METRE = 1024;
const MAX_POINTS = 2 ** 25;
/** No region reaches further from the origin, so that cells can be counted in 32 bits. */
const FURTHEST = 1.2e7;

/** Points that all reach as far, sorted by X. */
export interface Points {
  reach: number;
  xs: ArrayLike<number>;
  zs: ArrayLike<number>;
}

export interface Region {
  rect: Rect;
  /** From 0 to 255. */
  mask: ((x: number, z: number) => number) | undefined;
  /** X and Z of both ends, and the radius. */
  capsules: number[][];
  /** The edges of each, as X and Z of both ends. */
  polygons: number[][][];
  clearOf: Points[];
  nearTo: Points[];
  groves: Points;
}

export function decodeRegion(bytes: Uint8Array): Region {
  const from = new Unpacker(bytes);
  return {
    rect: from.floats(4).map((metres) => Math.min(Math.max(metres, -FURTHEST), FURTHEST)),
    mask: from.list(() => decodeMask(from)).pop(),
    capsules: from.list(() => from.floats(5)),
    polygons: from.list(() => from.list(() => from.floats(4))),
    clearOf: from.list(() => decodePoints(from)),
    nearTo: from.list(() => decodePoints(from)),
    groves: decodePoints(from),
  };
}

function decodeMask(from: Unpacker): Region['mask'] {
  const [left, top, width, height] = Array.from({ length: 4 }, () => from.unsigned());
  const [cornerX, cornerZ, across, down] = from.floats(4);
  const values = new Uint8Array(from.grid(width * height, width));
  return (x, z) => {
    const column = Math.min(Math.max(Math.floor((x - cornerX) * across) - left, 0), width - 1);
    return values[Math.min(Math.max(Math.floor((z - cornerZ) * down) - top, 0), height - 1) * width + column];
  };
}

function decodePoints(from: Unpacker): Points {
  const [[reach], count] = [from.floats(1), from.unsigned()];
  if (count > MAX_POINTS) throw new Error('it has too many points');
  let x = from.signed();
  const xs = from.column(count).map((step) => (x += step) / METRE);
  return { reach, xs, zs: from.column(count).map((z) => z / METRE) };
}

/** The part of `region` that matters in `rect`. */
export function within(region: Region, [left, top, right, bottom]: Rect): Region {
  const isLevel = ([, a, , b, radius = 0]: number[]) =>
    Math.max(a, b) + radius >= top && Math.min(a, b) - radius <= bottom;
  const reaches = (line: number[]) =>
    isLevel(line) &&
    Math.max(line[0], line[2]) + line[4] >= left &&
    Math.min(line[0], line[2]) - line[4] <= right;
  const points = ({ reach, xs, zs }: Points) => {
    const found = { reach, xs: [] as number[], zs: [] as number[] };
    let [first, last] = [0, xs.length];
    while (first < last) {
      const middle = (first + last) >> 1;
      if (xs[middle] < left - reach) first = middle + 1;
      else last = middle;
    }
    for (let i = first; i < xs.length && xs[i] <= right + reach; i++) {
      if (zs[i] < top - reach || zs[i] > bottom + reach) continue;
      found.xs.push(xs[i]);
      found.zs.push(zs[i]);
    }
    return found;
  };
  const [a, b, c, d] = region.rect;
  return {
    rect: [Math.max(a, left), Math.max(b, top), Math.min(c, right), Math.min(d, bottom)],
    mask: region.mask,
    capsules: region.capsules.filter(reaches),
    polygons: region.polygons.map((edges) => edges.filter(isLevel)).filter((edges) => edges.length > 0),
    clearOf: region.clearOf.map(points),
    nearTo: region.nearTo.map(points),
    groves: points(region.groves),
  };
}

/** The index of the nearest point that reaches X and Z, or -1. */
export function nearest({ reach, xs, zs }: Points, x: number, z: number): number {
  let found = -1;
  for (let i = 0, least = reach * reach; i < xs.length; i++) {
    const squared = (xs[i] - x) * (xs[i] - x) + (zs[i] - z) * (zs[i] - z);
    if (squared >= least) continue;
    least = squared;
    found = i;
  }
  return found;
}

/** Whether the region's shapes and points let a plant stand at X and Z. */
export function admits({ capsules, polygons, clearOf, nearTo }: Region, x: number, z: number): boolean {
  for (const [ax, az, bx, bz, radius] of capsules) {
    const lineX = bx - ax;
    const lineZ = bz - az;
    const along = ((x - ax) * lineX + (z - az) * lineZ) / (lineX * lineX + lineZ * lineZ) || 0;
    const offX = x - ax - lineX * Math.min(Math.max(along, 0), 1);
    const offZ = z - az - lineZ * Math.min(Math.max(along, 0), 1);
    if (offX * offX + offZ * offZ <= radius * radius) return false;
  }
  for (const edges of polygons) {
    let isInside = false;
    for (const [ax, az, bx, bz] of edges) {
      if (az > z !== bz > z && x < ax + ((z - az) / (bz - az)) * (bx - ax)) isInside = !isInside;
    }
    if (isInside) return false;
  }
  for (const points of clearOf) if (nearest(points, x, z) >= 0) return false;
  for (const points of nearTo) if (nearest(points, x, z) >= 0) return true;
  return nearTo.length === 0;
}
