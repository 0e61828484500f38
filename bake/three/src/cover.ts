/** Ground cover around the camera, in patches that are grown a little in each frame and dropped behind it. */

import { Box3, Group, Sphere, Vector3 } from 'three/webgpu';
import { Batch } from './batch.js';
import type { Primitive } from './file.js';
import type { Cover, Layer } from './format.js';
import type { SurfaceAt } from './ground.js';
import { grow } from './grow.js';
import { PIVOT, ROTATION, SCALE, STRIDE, TINT } from './instances.js';
import type { Materials } from './materials.js';
import type { BatchData } from './nodes.js';
import type { Rect, Region } from './region.js';

/** Cells along a patch's side, if no more than `MOST_ACROSS` patches then span the draw distance. */
const CELLS = 80;
const MOST_ACROSS = 4;
/** Shares of the draw distance: by how much a patch is grown before it is needed, and kept after. */
const LEAD = 0.15;
const KEPT = 0.3;

/** One cover in one region, and the ground that it stands on. */
export interface Field {
  cover: Cover;
  layer: Layer;
  region: Region;
  surfaceAt: SurfaceAt;
  /** For each of the cover's variants. */
  models: BatchData[];
}

interface Patch {
  rect: Rect;
  batches: Batch[];
  /** What is left to do, in steps that each yield their cost in cells. */
  work?: Generator<number>;
}

/** Its children are a batch for each variant of each patch. */
export class CoverPatches extends Group {
  readonly #patches = new Map<string, Patch>();

  /** @internal */
  constructor(
    readonly field: Field,
    readonly materials: Materials,
  ) {
    super();
  }

  /** @internal Grows the nearest of what is missing, and returns how many of `cells` are left. */
  update(eye: Vector3, cells: number): number {
    if (!Number.isFinite(eye.lengthSq())) return cells;
    const { cover, layer, region, surfaceAt } = this.field;
    const reach = layer.draw_distance ?? 0;
    const side = Math.max(CELLS * cover.cell, reach / MOST_ACROSS);
    const distance = ([left, top, right, bottom]: Rect) => {
      // Unless the ground is steeper than 45 degrees, no plant is nearer than this.
      const above = Math.abs(eye.y - surfaceAt((left + right) / 2, (top + bottom) / 2).height) - side;
      const [x, z] = [Math.max(left - eye.x, eye.x - right, 0), Math.max(top - eye.z, eye.z - bottom, 0)];
      return Math.hypot(x, z, Math.max(above, 0));
    };
    for (const [key, patch] of this.#patches) {
      if (distance(patch.rect) > reach * (1 + KEPT)) this.#drop(key, patch);
    }

    const span = (axis: number, at: number) => [
      Math.floor(Math.max(at - reach * (1 + LEAD), region.rect[axis]) / side),
      Math.floor(Math.min(at + reach * (1 + LEAD), region.rect[axis + 2]) / side),
    ];
    const [[left, right], [top, bottom]] = [span(0, eye.x), span(1, eye.z)];
    for (let z = top; z <= bottom; z++) {
      for (let x = left; x <= right; x++) {
        const [key, rect] = [`${x} ${z}`, [x * side, z * side, (x + 1) * side, (z + 1) * side]];
        if (this.#patches.has(key) || distance(rect) > reach * (1 + LEAD)) continue;
        const patch: Patch = { rect, batches: [] };
        this.#patches.set(key, Object.assign(patch, { work: this.#grow(patch) }));
      }
    }

    const unfinished = [...this.#patches.values()].filter(({ work }) => work);
    for (const patch of unfinished.sort((a, b) => distance(a.rect) - distance(b.rect))) {
      while (patch.work && cells > 0) {
        const step = patch.work.next();
        if (step.done) patch.work = undefined;
        else cells -= step.value;
      }
    }
    for (const batch of this.children as Batch[]) batch.update(eye);
    return cells;
  }

  override dispose(): void {
    for (const [key, patch] of this.#patches) this.#drop(key, patch);
    super.dispose();
  }

  *#grow({ rect, batches }: Patch): Generator<number> {
    const { cover, layer, region, surfaceAt, models } = this.field;
    const origin = new Vector3(rect[0], 0, rect[1]);
    const lists = models.map(() => new Sprouts());
    yield* grow(cover, region, rect, surfaceAt, ({ variant, rank, pivot, rotation, scale, tint }) => {
      const list = lists[variant];
      const at = list.push(rank);
      list.box.expandByPoint(pivot.sub(origin));
      pivot.toArray(list.instances, at + PIVOT);
      rotation.toArray(list.instances, at + ROTATION);
      scale.toArray(list.instances, at + SCALE);
      tint.toArray(list.instances, at + TINT);
    });
    // Those that thinning leaves double their area at each of up to four distances.
    const growth = layer.keeps_cover ? Math.SQRT2 ** Math.min(layer.thinning.length, 4) : 1;
    const largest = cover.scale[1] * Math.max(cover.stretch[1], 1) * growth;
    for (const [variant, { ranks, box, instances }] of lists.entries()) {
      if (ranks.length === 0) continue;
      const model = models[variant];
      box.expandByScalar(largest * (model.sphere.center.length() + model.sphere.radius));
      const data = {
        ...model,
        origin,
        box,
        sphere: box.getBoundingSphere(new Sphere()),
        instances: instances.subarray(0, ranks.length * STRIDE),
        ranks,
        lods: model.lods.map((primitives) => primitives.map(withOwnVertices)),
      };
      const batch = new Batch(data, layer, this.materials);
      batches.push(batch);
      this.add(batch);
      yield ranks.length;
    }
  }

  #drop(key: string, { batches }: Patch): void {
    for (const batch of batches) batch.removeFromParent().dispose();
    this.#patches.delete(key);
  }
}

/** The plants of one variant of a patch. */
class Sprouts {
  instances = new Float32Array(256 * STRIDE);
  readonly ranks: number[] = [];
  /** Around their pivots. */
  readonly box = new Box3();

  /** Makes room for one more, and returns where it begins. */
  push(rank: number): number {
    const at = (this.ranks.push(rank) - 1) * STRIDE;
    if (at === this.instances.length) {
      const full = this.instances;
      (this.instances = new Float32Array(2 * at)).set(full);
    }
    return at;
  }
}

/** Disposing of a draw frees its vertices, so patches cannot share them. */
function withOwnVertices(primitive: Primitive): Primitive {
  return Object.assign(primitive.clone(false), { geometry: primitive.geometry.clone() });
}
