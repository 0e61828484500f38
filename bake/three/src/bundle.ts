import { Box3, type Camera, type Color, Group } from 'three/webgpu';
import { Batch } from './batch.js';
import { type Collider, collidersOf } from './colliders.js';
import { disposeTextures, type GltfFile } from './file.js';
import type { Index, Tier } from './format.js';
import { groundHeight } from './ground.js';
import type { Materials } from './materials.js';
import { readBatches } from './nodes.js';
import type { Representatives } from './representatives.js';
import type { Wind } from './wind.js';

/** A loaded tier. Add it to a scene, and call `update` before each frame. */
export class Bundle extends Group {
  readonly batches: Batch[];
  /** Holds everything that can be drawn, in the bundle's space. */
  readonly bounds = new Box3();
  /** `null` where nothing sways. */
  readonly wind: Wind | null;
  /** Multiplies pictures with baked light. Set it to what a level white surface shows under your lights. */
  readonly bakedLight: Color;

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
  ) {
    super();
    this.#file = file;
    this.#materials = materials;
    this.#representatives = representatives;
    this.wind = materials.wind;
    this.bakedLight = materials.bakedLight.value;
    this.batches = readBatches(file).map((data) => {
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
    for (const batch of this.batches) batch.dispose();
    this.#representatives.dispose();
    this.#materials.dispose();
    disposeTextures(this.#file);
    super.dispose();
  }
}
