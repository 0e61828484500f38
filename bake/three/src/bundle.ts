import { Box3, type Camera, type Color, Group, Vector3 } from 'three/webgpu';
import { Batch } from './batch.js';
import { Clock } from './clock.js';
import { type Collider, collidersOf, reachingInto } from './colliders.js';
import type { Stand } from './drift/anchors.js';
import type { DriftDraw, Drifts } from './drift/drifts.js';
import { disposeTextures } from './file.js';
import { ALL_EFFECTS, type Effects, type Index, type Post, type Sky, type Tier } from './format.js';
import { STRIDE } from './instances.js';
import { isModel, isWater, readBatches } from './nodes.js';
import type { Rect } from './rect.js';
import type { Representatives } from './representatives.js';
import { layersOf } from './source.js';
import type { Model } from './streamed/model.js';
import { type Loaded, Streamed } from './streamed/streamed.js';
import type { Wind } from './wind.js';
import type { HeightAt, World } from './world.js';

/** A loaded tier. Add it to a scene, and call `update` before each frame. */
export class Bundle extends Group {
  readonly index: Index;
  readonly tier: Tier;
  /** `null` without tiles. */
  readonly world: World | null;
  /** What a tier without tiles stores, and the water of any. */
  readonly batches: Batch[];
  /** What a world's tiles, and ground cover, have copies of. */
  readonly models: Model[];
  /** Holds everything but cover, in the bundle's space. A world's far plants grow beyond it. */
  readonly bounds = new Box3();
  /** `null` where nothing sways. */
  readonly wind: Wind | null;
  /** One draw for each drift, with its name. */
  readonly drifts: DriftDraw[];
  /** In clear weather; see `skyInWeather`. The loader draws none of it. */
  readonly sky: Sky | null;
  /** With 0 or `false` for the passes that the tier drops. The loader runs none of it. */
  readonly post: Post | null;
  readonly effects: Effects;
  /** Multiplies pictures with baked light. Set it to your light over that of `sky`, or without one over daylight. */
  readonly bakedLight: Color;
  /** @internal */
  readonly streamed: Streamed;

  readonly #loaded: Loaded;
  readonly #representatives: Representatives;
  readonly #drifts: Drifts;
  readonly #clock: Clock;
  readonly #stands: Stand[] = [];

  /** @internal */
  constructor(loaded: Loaded, representatives: Representatives, drifts: Drifts, previous?: Bundle) {
    super();
    const { index, tier, file, materials, streamer } = loaded;
    [this.index, this.tier, this.#loaded, this.#representatives] = [index, tier, loaded, representatives];
    this.world = streamer?.world ?? null;
    if (this.world) materials.waters.range.value = this.world.directory.grid.range;
    this.wind = materials.wind;
    this.bakedLight = materials.bakedLight.value;
    [this.#drifts, this.drifts] = [drifts, drifts.draws];
    [this.sky, this.effects] = [index.sky ?? null, tier.effects ?? ALL_EFFECTS];
    this.post = index.post ? within(index.post, this.effects) : null;
    this.#clock = new Clock(index.post?.motion_scale ?? 1);
    if (previous) this.#clock.continue(previous.#clock);
    this.streamed = new Streamed(loaded, previous?.streamed);
    this.models = [...this.streamed.models.values()];

    const layers = layersOf(index, tier);
    const nodes = file.nodes.filter((node) => (streamer ? isWater(node) : !isModel(node, tier)));
    this.batches = readBatches({ ...file, nodes }).map((data) => {
      const batch = new Batch(data, layers.get(data.node.extras.bake.layer), materials);
      const box = data.box.clone().translate(data.origin);
      this.bounds.union(box);
      const [{ layer, variant }, { instances, origin }] = [batch.extras, data];
      if (data.kind === 'meshes')
        this.#stands.push({ layer, variant, instances, origin, stride: STRIDE, box });
      this.add(batch);
      return batch;
    });
    if (this.world) this.bounds.setFromArray(this.world.directory.bounds.flat());
    this.add(this.streamed, drifts, representatives);
    representatives.hideAfterNextFrame();
  }

  /** The factor on the pace of wind, water and drifts: 0 stops them where they are. It starts as the manifest's. */
  get motionScale(): number {
    return this.#clock.scale;
  }

  set motionScale(scale: number) {
    this.#clock.scale = scale;
  }

  /** The seconds that those have run, as of the last update. Move your clouds by it. */
  get clock(): number {
    return this.#clock.seconds;
  }

  /** Streams, chooses LODs and thins for `camera`, and moves all that moves to `time`, in seconds. It never waits. */
  update(camera: Camera, time: number): void {
    const { placement } = this.#loaded.materials;
    const eye = this.worldToLocal(camera.getWorldPosition(placement.eye.value));
    placement.hasEye.value = 1;
    for (const batch of this.batches) batch.update(eye);
    this.streamed.update(eye);
    const clock = this.#clock.update(time);
    this.wind?.update(time, clock);
    this.#drifts.update(eye, clock, () => (this.world ? this.streamed.stands() : this.#stands));
    this.#loaded.materials.waters.clock.value = clock;
  }

  /** Waits until the tiles and the cover that `camera` needs have arrived or failed. The next update shows them. */
  settle(camera: Camera): Promise<void> {
    return this.streamed.settle(this.worldToLocal(camera.getWorldPosition(new Vector3())));
  }

  /** Asks again for the tiles that failed. */
  retry(): void {
    this.#loaded.streamer?.retry();
  }

  /** The bytes that tiles take of the budget. */
  get tileMemory(): number {
    return this.#loaded.streamer?.memory ?? 0;
  }

  /** The height of the ground, in the bundle's space: 0 without terrain. In a world, of the finest that is loaded. */
  groundHeight(x: number, z: number): number {
    const { streamer, soil } = this.#loaded;
    return streamer?.heightAt(x, z) ?? soil.surfaceAt?.(x, z).height ?? 0;
  }

  /** The exact ground within `rect`, wherever the camera is. */
  async groundIn(rect: Rect, signal?: AbortSignal): Promise<HeightAt> {
    return this.world?.ground(rect, signal) ?? this.groundHeight.bind(this);
  }

  /** Lists every trunk and boulder anew. In a world, those of the finest tiles that are loaded. */
  colliders(): Collider[] {
    return [...this.batches.flatMap(({ data }) => collidersOf(data)), ...this.streamed.colliders()];
  }

  /** The colliders that reach into `rect`, wherever the camera is. */
  async collidersIn(rect: Rect, signal?: AbortSignal): Promise<Collider[]> {
    return this.world?.colliders(rect, signal) ?? reachingInto(rect, this.colliders());
  }

  /** Leaves the scene, cancels what it is loading, and frees all that it holds on the GPU. */
  override dispose(): void {
    this.removeFromParent();
    for (const part of [
      ...this.batches,
      this.streamed,
      this.#drifts,
      this.#representatives,
      this.#loaded.materials,
    ])
      part.dispose();
    disposeTextures(this.#loaded.file);
    super.dispose();
  }
}

function within(post: Post, { bloom, light_shafts, fxaa }: Effects): Post {
  return {
    ...post,
    bloom: bloom ? post.bloom : 0,
    light_shafts: light_shafts ? post.light_shafts : 0,
    fxaa: fxaa && post.fxaa,
  };
}
