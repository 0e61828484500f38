/** The short runs of one model, in one buffer. A draw costs three.js more than culling a few plants would save. */

import { Box3, InstancedInterleavedBuffer, Sphere } from 'three/webgpu';
import { createDraw, type Draw, dropDraw } from '../draw.js';
import { GPU_STRIDE, PIVOT } from '../instances.js';
import { quarterOf, type Run } from '../streaming/plants.js';
import type { FarPlants } from './far.js';
import type { Model } from './model.js';

/** Of the longest run that joins it: 256 billboards. */
const MAX_INDICES = 1536;

export class Pool {
  readonly box = new Box3();
  readonly sphere = new Sphere();
  /** What the buffer holds: runs, and their quarters. */
  #held = new Map<FarPlants, number>();
  #buffer = new InstancedInterleavedBuffer(new Float32Array(0), GPU_STRIDE);
  #draws: Draw[] = [];
  #count = 0;

  constructor(readonly model: Model) {}

  takes({ counts }: Run): boolean {
    const indices = this.model.lods.at(-1)!.reduce((sum, { geometry }) => sum + geometry.index!.count, 0);
    return counts[0] * indices <= MAX_INDICES;
  }

  /** It copies plants only when a run or a quarter has come or gone. */
  show(runs: FarPlants[]): void {
    this.box.makeEmpty();
    for (const { box } of runs) this.box.union(box);
    this.box.getBoundingSphere(this.sphere);
    if (runs.length === this.#held.size && runs.every((run) => this.#held.get(run) === run.quarters)) return;

    this.#held = new Map(runs.map((run) => [run, run.quarters]));
    const room = runs.reduce((sum, { run }) => sum + run.counts[0], 0);
    if (room > this.#buffer.count) this.#createDraws(2 * room);
    this.#count = 0;
    for (const run of runs) this.#copy(run);
    this.#buffer.clearUpdateRanges();
    this.#buffer.addUpdateRange(0, this.#count * GPU_STRIDE);
    this.#buffer.needsUpdate = true;
    for (const draw of this.#draws) {
      draw.geometry.instanceCount = this.#count;
      draw.visible = this.#count > 0;
    }
  }

  dispose(): void {
    this.#draws.forEach(dropDraw);
  }

  #copy({ plants, run: { instances }, quarters }: FarPlants): void {
    const to = this.#buffer.array;
    for (let at = 0; at < instances.length; at += GPU_STRIDE) {
      if (!(quarters & (1 << quarterOf(plants.center, instances[at + PIVOT], instances[at + PIVOT + 2]))))
        continue;
      const start = this.#count++ * GPU_STRIDE;
      for (let i = 0; i < GPU_STRIDE; i++) to[start + i] = instances[at + i];
    }
  }

  #createDraws(room: number): void {
    this.dispose();
    this.#buffer = new InstancedInterleavedBuffer(new Float32Array(room * GPU_STRIDE), GPU_STRIDE);
    const [{ model }, lod] = [this, this.model.lods.length - 1];
    this.#draws = model.lods[lod].map((primitive) => {
      const draw = createDraw(primitive, this.#buffer, model.materials, model.levels.distancesOf(lod), this);
      model.levels.castCoarser(
        draw,
        lod,
        (finest) => (draw.geometry.instanceCount = finest > lod ? 0 : this.#count),
      );
      model.add(draw);
      return draw;
    });
  }
}
