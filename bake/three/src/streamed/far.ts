/** A static buffer of plants, drawn with their last LOD. The vertex shader fades each in and out. */

import { Box3, InstancedInterleavedBuffer, Sphere, Vector3 } from 'three/webgpu';
import { createDraw, type Draw, dropDraw } from '../draw.js';
import { type Distances, placeInTile } from '../fade.js';
import { FADE, MAX_RANK } from '../format.js';
import { GPU_STRIDE, REACH } from '../instances.js';
import type { Plants, Run } from '../streaming/plants.js';
import type { Model } from './model.js';

const corner = new Vector3();

export class FarPlants {
  /** A bit for each that is drawn. */
  quarters = 0;
  /** Whether its model's pool draws it. */
  readonly isPooled: boolean;
  readonly box = new Box3();
  readonly sphere = new Sphere();
  /** One for each primitive, made when first needed. */
  #draws: Draw[] = [];
  readonly #distances: Distances;
  /** How many from the first are near enough to be drawn, and how many the camera needs. */
  #count = 0;
  #shown = 0;
  /** Of the largest plant. */
  #size = 0;

  constructor(
    readonly plants: Plants,
    readonly run: Run,
    readonly model: Model,
  ) {
    this.#distances = model.levels.distancesOf(model.lods.length - 1);
    this.isPooled = model.pool.takes(run);
    // A run may outlast its bake, so it knows ranks and not distances.
    for (let slot = 0, rank = MAX_RANK; slot < run.counts[0]; slot++) {
      while (slot >= run.counts[rank]) rank--;
      run.instances[slot * GPU_STRIDE + REACH] = model.rule.maxDistances[rank];
    }
  }

  /** Chooses for an eye within its model's slack of `eye`, and gives the near ones to that model. */
  update(eye: Vector3): void {
    const { plants, run, model, box, quarters } = this;
    const { rule, levels } = model;
    let nearest = Infinity;
    box.makeEmpty();
    for (let quarter = 0; quarter < 4; quarter++) {
      if (!(quarters & (1 << quarter)) || run.pivots[quarter].isEmpty()) continue;
      nearest = Math.min(nearest, run.pivots[quarter].distanceToPoint(eye) - model.slack);
      box.union(run.pivots[quarter]);
    }
    this.#count = run.counts[rule.rankAt(nearest)];
    if (this.#count === 0) return this.#show(false);

    const start = levels.starts.at(-1) ?? 0;
    if (nearest < start * run.mostScale) model.near.gather(plants, run, this.#count, quarters, eye);
    const { min, max } = box;
    const furthest =
      corner
        .set(
          Math.max(eye.x - min.x, max.x - eye.x),
          Math.max(eye.y - min.y, max.y - eye.y),
          Math.max(eye.z - min.z, max.z - eye.z),
        )
        .length() + model.slack;
    this.#shown = furthest > (1 - FADE) * start * run.leastScale ? this.#count : 0;
    const scale = run.mostScale * rule.mostGrowth(furthest);
    this.#size = model.size * scale;
    box.expandByScalar(model.reach(scale)).getBoundingSphere(this.sphere);
    placeInTile(this.#distances, plants, quarters);
    this.#show(this.#shown > 0 || model.materials.renderer.shadowMap.enabled);
  }

  get isInReach(): boolean {
    return this.#count > 0;
  }

  dispose(): void {
    this.#draws.forEach(dropDraw);
  }

  #show(isVisible: boolean): void {
    if (isVisible && this.#draws.length === 0 && !this.isPooled) this.#createDraws();
    for (const draw of this.#draws) {
      draw.visible = isVisible;
      draw.geometry.instanceCount = this.#shown;
    }
  }

  #createDraws(): void {
    const { run, model } = this;
    const [lod, buffer] = [model.lods.length - 1, new InstancedInterleavedBuffer(run.instances, GPU_STRIDE)];
    this.#draws = model.lods[lod].map((primitive) => {
      const draw = createDraw(primitive, buffer, model.materials, this.#distances, this);
      model.levels.castCoarser(draw, lod, (finest, texel) => {
        // Many shadows under a texel wide still darken a forest as they should.
        draw.geometry.instanceCount =
          finest > lod || this.#size < texel ? 0 : finest === lod ? this.#count : this.#shown;
      });
      model.add(draw);
      return draw;
    });
  }
}
