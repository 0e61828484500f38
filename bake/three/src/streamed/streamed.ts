/** What a bundle loads and grows around the camera, and its draws. */

import { Box3, Group, Vector3 } from 'three/webgpu';
import { type Collider, collidersOf } from '../colliders.js';
import type { Stand } from '../drift/anchors.js';
import type { GltfFile } from '../file.js';
import type { Index, Tier } from '../format.js';
import { GPU_STRIDE } from '../instances.js';
import type { Materials } from '../materials.js';
import { isModel } from '../nodes.js';
import { layersOf } from '../source.js';
import { type Kind, Patches, type Soil } from '../streaming/patches.js';
import { type Plants, quarterOf } from '../streaming/plants.js';
import { ALL_QUARTERS, type Streamer } from '../streaming/streamer.js';
import { FarPlants } from './far.js';
import { Model } from './model.js';
import { Terrain } from './terrain.js';

export interface Loaded {
  index: Index;
  tier: Tier;
  file: GltfFile;
  materials: Materials;
  /** Absent without tiles. */
  streamer: Streamer | undefined;
  /** Of a tier without tiles. */
  soil: Soil;
}

export class Streamed extends Group {
  /** By the index of their node. */
  readonly models = new Map<number, Model>();
  readonly terrain: Terrain | undefined;
  readonly streamer: Streamer | undefined;
  readonly #soil: Soil;
  readonly #patches: Patches;
  readonly #far = new Map<Plants, FarPlants[]>();
  #eye: Vector3 | undefined;
  #isDisposed = false;

  constructor({ index, tier, file, materials, streamer, soil }: Loaded, earlier?: Streamed) {
    super();
    this.name = 'streamed';
    [this.streamer, this.#soil] = [streamer, soil];
    const [layers, covers] = [layersOf(index, tier), new Map(Object.entries(tier.covers ?? {}))];
    const terrain = streamer?.world.directory.grid.terrain;
    if (terrain)
      this.add(
        (this.terrain = new Terrain(file.meshes[file.nodes[0].mesh][0], terrain.tile_squares, materials)),
      );

    file.nodes.forEach((node, number) => {
      const { layer: name, variant } = node.extras.bake;
      const [layer, cover] = [layers.get(name), covers.get(name)];
      const horizon = cover
        ? {
            horizon: null,
            draw_distance: layer?.draw_distance ?? 0,
            max_scale: cover.scale[1] * Math.max(cover.stretch[1], 1),
          }
        : streamer?.world.directory.models[number];
      if (!horizon || !isModel(node, tier)) return;
      const model = new Model(node, file, { layer, horizon, variant: index.variants[variant] }, materials);
      this.models.set(number, model);
      this.add(model);
    });
    const kinds = Array.from(covers, ([name, cover]): Kind => {
      const models = cover.variants.map((variant) =>
        file.nodes.findIndex(({ extras: { bake } }) => bake.layer === name && bake.variant === variant.name),
      );
      return { name, cover, layer: layers.get(name)!, models };
    });
    this.#patches = new Patches(kinds, earlier && earlier.#patches);
  }

  /** `eye` is in the bundle's space. */
  update(eye: Vector3): void {
    if (!Number.isFinite(eye.lengthSq()) || !this.#stream(eye)) return;
    const { streamer } = this;
    const tiles = new Set(streamer?.loaded.values());
    if (streamer) this.terrain?.update(streamer, tiles);

    const quartersOf = new Map<Plants, number>();
    for (const tile of tiles) quartersOf.set(tile.plants, streamer!.drawn.get(tile) ?? 0);
    for (const patch of this.#patches.plants()) quartersOf.set(patch, ALL_QUARTERS);
    for (const plants of this.#far.keys()) if (!quartersOf.has(plants)) this.#drop(plants);

    for (const [plants, quarters] of quartersOf) {
      if (quarters && !this.#far.has(plants))
        this.#far.set(
          plants,
          plants.runs.map((run) => new FarPlants(plants, run, this.models.get(run.model)!)),
        );
      for (const far of this.#far.get(plants) ?? []) far.model.draw(far, quarters);
    }
    for (const model of this.models.values()) model.update(eye);
  }

  /** Waits until all that is needed at `eye`, or at that of a later update, has arrived, grown or failed. */
  async settle(eye: Vector3): Promise<void> {
    for (let at = eye; Number.isFinite(at.lengthSq()) && this.#stream(at); at = this.#eye!) {
      const jobs = [...(this.streamer?.jobs ?? []), ...(this.#patches.job ? [this.#patches.job] : [])];
      if (jobs.length === 0) return;
      await Promise.race(jobs);
    }
  }

  /** Those of the tiles of level 0 that are loaded. */
  colliders(): Collider[] {
    const finest = [...(this.streamer?.loaded.values() ?? [])].filter(({ level }) => level === 0);
    const runs = finest.flatMap(({ plants }) => plants.runs);
    return runs.flatMap(({ model, instances }) =>
      collidersOf({ node: this.streamer!.world.nodes[model], instances }, GPU_STRIDE),
    );
  }

  /** The plants of the tiles that are drawn. */
  stands(): Stand[] {
    return [...(this.streamer?.drawn ?? [])].flatMap(([{ plants }, quarters]) =>
      plants.runs.map(({ model, instances, pivots, mostScale }) => {
        const { layer, variant, bounds } = this.streamer!.world.nodes[model].extras.bake;
        const box = pivots.reduce((all, quarter) => all.union(quarter), new Box3());
        box.max.y += bounds.max[1] * mostScale;
        const isDrawn = (x: number, z: number) => ((quarters >> quarterOf(plants.center, x, z)) & 1) === 1;
        return {
          layer,
          variant,
          instances,
          stride: GPU_STRIDE,
          origin: new Vector3(),
          box,
          isDrawn,
          quarters,
        };
      }),
    );
  }

  override dispose(): void {
    this.#isDisposed = true;
    for (const plants of this.#far.keys()) this.#drop(plants);
    for (const part of [this.streamer, this.#patches, this.terrain, ...this.models.values()]) part?.dispose();
    super.dispose();
  }

  /** False once there is nothing to stream for good. */
  #stream(eye: Vector3): boolean {
    if (this.#isDisposed || this.children.length === 0) return false;
    this.#eye = this.#eye?.copy(eye) ?? eye.clone();
    this.streamer?.update(eye);
    this.#patches.update(this.streamer?.drawn.keys() ?? [this.#soil], eye);
    return true;
  }

  #drop(plants: Plants): void {
    for (const far of this.#far.get(plants)!) far.model.drop(far);
    this.#far.delete(plants);
  }
}
