/** Ground cover around the camera, in patches that are dropped behind it: a port of `streaming/patches.rs`. */

import type { Vector3 } from 'three/webgpu';
import { grow } from '../cover/grow.js';
import type { Region } from '../cover/region.js';
import type { Cover, Layer } from '../format.js';
import { groundSurface, levelGround, type SurfaceAt } from '../ground.js';
import { PIVOT, ROTATION, SCALE, TINT } from '../instances.js';
import { distanceTo, type Rect } from '../rect.js';
import { inSlices, type Steps } from '../slices.js';
import type { TileGround } from '../tiles/ground.js';
import { listOf, type PlantList } from '../tiles/plants.js';
import { type Plants, seated } from './plants.js';

/**
 * About how many cells a patch has along a side, if no more than `MOST_ACROSS` patches then span the draw distance.
 * They are larger than in Rust, since a draw costs three.js more.
 */
const CELLS = 80;
const MOST_ACROSS = 4;
/** Shares of the draw distance: by how much a patch is grown before it is needed, and kept after. */
const LEAD = 0.1;
const KEPT = 0.2;

/** One cover. */
export interface Kind {
  name: string;
  cover: Cover;
  layer: Layer;
  /** For each of its variants. */
  models: number[];
}

/** What covers grow from: a tile, or all of a tier without tiles. */
export interface Soil {
  regions: Map<string, Region>;
  ground?: TileGround;
  /** Where there is no tile's `ground`. The default is y = 0. */
  surfaceAt?: SurfaceAt;
  /** Of the tile's own. */
  plants?: Plants;
}

interface Patch {
  kind: Kind;
  soil: Soil;
  rect: Rect;
  /** That of the ground in its middle. */
  height: number;
  /** As a share of the draw distance. */
  distance: number;
  /** It should have the plants of this rank and above. */
  rank: number;
  grown?: { plants: Plants; rank: number };
}

export class Patches {
  /** By region, and then by their place in it. */
  #all = new Map<Region, Map<number, Patch>>();
  /** Over when the patch that is being grown is. */
  job: Promise<void> | undefined;

  /** It takes what an `earlier` bake has grown, if its covers were the same. */
  constructor(
    readonly kinds: Kind[],
    earlier?: Patches,
  ) {
    if (!earlier || JSON.stringify(earlier.kinds) !== JSON.stringify(kinds)) return;
    for (const [region, patches] of earlier.#all)
      this.#all.set(region, new Map(Array.from(patches, ([place, patch]) => [place, { ...patch }])));
  }

  *plants(): Generator<Plants> {
    for (const patches of this.#all.values())
      for (const { grown } of patches.values()) if (grown) yield grown.plants;
  }

  /** Drops what a camera at `eye` has left, and has what it needs grown, nearest first. */
  update(soils: Iterable<Soil>, eye: Vector3): void {
    const all = new Map<Region, Map<number, Patch>>();
    for (const soil of soils) {
      for (const kind of this.kinds) {
        const [region, reach] = [soil.regions.get(kind.name), kind.layer.draw_distance ?? 0];
        if (region && distanceTo(region.rect, eye.x, eye.z) < reach * (1 + KEPT))
          all.set(region, around(eye, kind, soil, this.#all.get(region)));
      }
    }
    this.#all = all;
    this.#growNext();
  }

  dispose(): void {
    this.#all.clear();
  }

  #growNext(): void {
    if (this.job) return;
    let next: Patch | undefined;
    for (const patches of this.#all.values()) {
      for (const patch of patches.values()) {
        const isDue = patch.rank < (patch.grown?.rank ?? Infinity);
        if (isDue && patch.distance < (next?.distance ?? 1)) next = patch;
      }
    }
    if (!next) return;
    const [patch, { rank }] = [next, next];
    this.job = inSlices(growPatch(patch, rank)).then((plants) => {
      patch.grown = { plants, rank };
      this.job = undefined;
      this.#growNext();
    });
  }
}

/** Those patches of a region, which they divide evenly, that are near enough to keep. */
function around(eye: Vector3, kind: Kind, soil: Soil, before?: Map<number, Patch>): Map<number, Patch> {
  const [{ rect: whole }, reach] = [soil.regions.get(kind.name)!, kind.layer.draw_distance ?? 0];
  const side = Math.max(CELLS * kind.cover.cell, reach / MOST_ACROSS);
  const [across, down] = [eye.x, eye.z].map((at, axis) => {
    const [start, end] = [whole[axis], whole[axis + 2]];
    const count = Math.max(Math.round((end - start) / side), 1);
    const index = (metres: number) => Math.floor(((metres - start) / (end - start)) * count);
    // The last ends exactly where the region does.
    const edge = (i: number) => (i === count ? end : start + ((end - start) * i) / count);
    const [first, last] = [index(at - reach * (1 + KEPT)), index(at + reach * (1 + KEPT))];
    return { count, edge, first: Math.max(first, 0), last: Math.min(last, count - 1) };
  });
  const patches = new Map<number, Patch>();
  for (let z = down.first; z <= down.last; z++) {
    for (let x = across.first; x <= across.last; x++) {
      let patch = before?.get(z * across.count + x);
      if (!patch) {
        const rect = [across.edge(x), down.edge(z), across.edge(x + 1), down.edge(z + 1)];
        const { height } = surfaceOf(soil)((rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2);
        patch = { kind, soil, rect, height, distance: 0, rank: 0 };
      }
      // No plant is nearer than this, unless the ground is steeper than 45 degrees.
      const { rect } = patch;
      const above = Math.abs(eye.y - patch.height) - Math.hypot(rect[2] - rect[0], rect[3] - rect[1]);
      const distance = Math.hypot(distanceTo(rect, eye.x, eye.z), Math.max(above, 0)) - LEAD * reach;
      patch.distance = distance / reach;
      patch.rank = kind.layer.thinning.reduce((rank, band) => rank + Number(band <= distance), 0);
      if (patch.distance >= 1 + KEPT - LEAD) patch.grown = undefined;
      patches.set(z * across.count + x, patch);
    }
  }
  return patches;
}

export function surfaceOf({ ground, surfaceAt = levelGround }: Soil): SurfaceAt {
  return ground
    ? groundSurface(ground.terrain.size, ground.terrain.squares, ground.cornerHeight.bind(ground))
    : surfaceAt;
}

function* growPatch({ kind, soil, rect }: Patch, leastRank: number): Steps<Plants> {
  const [lists, { ground }] = [new Map<number, PlantList>(), soil];
  yield* grow(kind.cover, soil.regions.get(kind.name)!, rect, surfaceOf(soil), leastRank, (sprout) => {
    const list = listOf(lists, kind.models[sprout.variant]);
    const at = list.push(sprout.rank);
    // A tile's ground seats them below.
    sprout.pivot.setY(ground ? -sprout.depth : sprout.pivot.y).toArray(list.instances, at + PIVOT);
    sprout.rotation.toArray(list.instances, at + ROTATION);
    sprout.scale.toArray(list.instances, at + SCALE);
    sprout.tint.toArray(list.instances, at + TINT);
  });
  const center = [(rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2];
  return yield* seated(
    lists,
    center,
    soil.plants?.range ?? 0,
    (x, z, stride) => ground?.heightAt(x, z, stride) ?? 0,
  );
}
