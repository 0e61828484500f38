import { Box3, type Camera, type Color, Group } from 'three/webgpu';
import { Batch } from './batch.js';
import { type Collider, collidersOf } from './colliders.js';
import { CoverPatches } from './cover.js';
import { disposeTextures, type GltfFile } from './file.js';
import type { Index, Tier } from './format.js';
import { groundHeight, groundSurface, levelGround } from './ground.js';
import type { Materials } from './materials.js';
import { readBatches } from './nodes.js';
import type { Region } from './region.js';
import type { Representatives } from './representatives.js';
import type { Wind } from './wind.js';

/** A loaded tier. Add it to a scene, and call `update` before each frame. */
export class Bundle extends Group {
  readonly batches: Batch[];
  /** Ground cover, each named after its `[cover]`. */
  readonly covers: CoverPatches[];
  /** How many places an update tries for ground cover. The first grows all that the camera needs. */
  coverCells = 3000;
  /** Holds everything but cover that can be drawn, in the bundle's space. */
  readonly bounds = new Box3();
  /** `null` where nothing sways. */
  readonly wind: Wind | null;
  /** Multiplies pictures with baked light. Set it to what a level white surface shows under your lights. */
  readonly bakedLight: Color;

  #updates = 0;
  readonly #file: GltfFile;
  readonly #materials: Materials;
  readonly #representatives: Representatives;

  /** @internal */
  constructor(
    readonly index: Index,
    readonly tier: Tier,
    file: GltfFile,
    materials: Materials,
    representatives: Representatives,
    regions: Map<string, Region>,
  ) {
    super();
    this.#file = file;
    this.#materials = materials;
    this.#representatives = representatives;
    this.wind = materials.wind;
    this.bakedLight = materials.bakedLight.value;
    const all = readBatches(file);
    const [covers, { ground }] = [new Map(Object.entries(tier.covers ?? {})), tier];
    const surfaceAt = ground ? groundSurface(ground, file.accessors[ground.heights].array) : levelGround;
    this.covers = [...covers].flatMap(([name, cover]) => {
      const [region, own] = [regions.get(name), all.filter(({ node }) => node.extras.bake.layer === name)];
      if (!region) return [];
      const models = cover.variants.flatMap((variant) => own.filter(({ node }) => node.extras.bake.variant === variant.name));
      const patches = new CoverPatches({ cover, layer: index.layers[name], region, surfaceAt, models }, materials);
      this.add(Object.assign(patches, { name }));
      return patches;
    });
    const stored = all.filter(({ node }) => !covers.has(node.extras.bake.layer));
    this.batches = stored.map((data) => {
      const batch = new Batch(data, index.layers[data.node.extras.bake.layer], materials);
      this.bounds.union(data.box.clone().translate(data.origin));
      this.add(batch);
      return batch;
    });
    this.add(representatives);
    representatives.hideAfterNextFrame();
  }

  /** Chooses LODs and thins for `camera`, and moves the wind to `time`, in seconds. */
  update(camera: Camera, time: number): void {
    const { placement } = this.#materials;
    const eye = this.worldToLocal(camera.getWorldPosition(placement.eye.value));
    placement.hasEye.value = 1;
    for (const batch of this.batches) batch.update(eye);
    // The cover that goes first changes, so that none waits for all of another.
    let cells = this.#updates > 0 ? this.coverCells : Infinity;
    const first = this.#updates++;
    for (let i = 0; i < this.covers.length; i++) cells = this.covers[(first + i) % this.covers.length].update(eye, cells);
    this.wind?.update(time);
  }

  /** The height of the ground as it is drawn, in the bundle's space: 0 without terrain. */
  groundHeight(x: number, z: number): number {
    const { ground } = this.tier;
    return ground ? groundHeight(ground, this.#file.accessors[ground.heights].array, x, z) : 0;
  }

  /** Lists every trunk and boulder anew. */
  colliders(): Collider[] {
    return this.batches.flatMap(({ data }) => collidersOf(data));
  }

  /** Leaves the scene, and frees all that it holds on the GPU. */
  override dispose(): void {
    this.removeFromParent();
    for (const part of [...this.batches, ...this.covers]) part.dispose();
    this.#representatives.dispose();
    this.#materials.dispose();
    disposeTextures(this.#file);
    super.dispose();
  }
}
