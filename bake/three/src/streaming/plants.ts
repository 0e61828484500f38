/** Plants as static buffers, which are culled and thinned whole: a port of `streaming/plants.rs`. */

import { Box3, Vector3 } from 'three/webgpu';
import { MAX_RANK } from '../format.js';
import { GPU_STRIDE, largestScale, PIVOT, RANGE, RISE, STRIDE } from '../instances.js';
import type { Steps } from '../slices.js';
import { type PlantList, STEP } from '../tiles/plants.js';

/** The plants of a tile, or of a patch of cover. */
export interface Plants {
  runs: Run[];
  /** X and Z of where its quarters meet. */
  center: number[];
  /** How far its tile is drawn. */
  range: number;
}

/** Gives the height of the ground under a pivot: at its tile's level for a `stride` of 1, and at the next for 2. */
export type Seat = (x: number, z: number, stride: 1 | 2) => number;

const pivot = new Vector3();

/** Those of one model, the highest rank first. */
export class Run {
  /** Of each plant, on the CPU. */
  static readonly BYTES = 4 * GPU_STRIDE + 4;
  /** As the GPU reads them, but for the distance up to which each is drawn. */
  readonly instances: Float32Array;
  /** How far above the ground each pivot is. */
  readonly lifts: Float32Array;
  /** By rank: how many have at least that. */
  readonly counts = new Uint32Array(MAX_RANK + 2);
  /** Around each quarter's pivots, at both levels. */
  readonly pivots = [new Box3(), new Box3(), new Box3(), new Box3()];
  /** The least and the greatest of each plant's largest scale. */
  leastScale = Infinity;
  mostScale = 0;

  constructor(
    readonly model: number,
    count: number,
  ) {
    this.instances = new Float32Array(count * GPU_STRIDE);
    this.lifts = new Float32Array(count);
  }
}

export function quarterOf(center: number[], x: number, z: number): number {
  return Number(x >= center[0]) + 2 * Number(z >= center[1]);
}

/** Stands each list's plants on the ground. The heights of their pivots are those above it. */
export function* seated(
  lists: Map<number, PlantList>,
  center: number[],
  range: number,
  seat: Seat,
): Steps<Plants> {
  // The vertex shader finds a plant's quarter too, and must agree.
  const plants = { runs: [] as Run[], center: center.map(Math.fround), range };
  for (const [model, list] of lists) {
    if (list.count === 0) continue;
    const run = new Run(model, list.count);
    for (let i = 0; i < list.count; i++) run.counts[list.ranks[i]]++;
    for (let rank = MAX_RANK; rank >= 0; rank--) run.counts[rank] += run.counts[rank + 1];
    const nextSlots = run.counts.slice(1);
    for (let i = 0; i < list.count; i++) {
      put(run, nextSlots[list.ranks[i]]++, list.instances, i * STRIDE, plants, seat);
      if (i % STEP === STEP - 1) yield;
    }
    plants.runs.push(run);
    yield;
  }
  return plants;
}

function put(
  run: Run,
  slot: number,
  from: Float32Array,
  start: number,
  { center, range }: Plants,
  seat: Seat,
): void {
  const { instances } = run;
  const at = slot * GPU_STRIDE;
  for (let i = 0; i < STRIDE; i++) instances[at + i] = from[start + i];
  const { x, y, z } = pivot.fromArray(from, start + PIVOT);
  const ground = seat(x, z, 1);
  run.lifts[slot] = y;
  instances[at + PIVOT + 1] = y + ground;
  instances[at + RISE] = seat(x, z, 2) - ground;
  instances[at + RANGE] = range;
  run.pivots[quarterOf(center, x, z)]
    .expandByPoint(pivot.setY(y + ground))
    .expandByPoint(pivot.setY(y + ground + instances[at + RISE]));
  run.leastScale = Math.min(run.leastScale, largestScale(instances, at));
  run.mostScale = Math.max(run.mostScale, largestScale(instances, at));
}
