/** A tile that is ready to draw, with the plants of its ancestors: a port of `streaming/tile.rs`. */

import type { Region } from '../cover/region.js';
import { MAX_RANK } from '../format.js';
import { GPU_STRIDE, PIVOT, STRIDE } from '../instances.js';
import { sizeOf, type TileWeights } from '../paint/weights.js';
import type { Steps } from '../slices.js';
import type { Place } from '../tiles/directory.js';
import type { StoredTile } from '../tiles/file.js';
import { GroundVertices, verticesOf } from '../tiles/ground-mesh.js';
import type { TileGround } from '../tiles/ground.js';
import { listOf, type PlantList, STEP } from '../tiles/plants.js';
import { type Plants, quarterOf, Run, seated } from './plants.js';

/** Nothing in it changes, so bundles can share it. */
export interface Tile {
  file: string;
  level: number;
  ground: TileGround | undefined;
  vertices: GroundVertices | undefined;
  weights: TileWeights | undefined;
  plants: Plants;
  regions: Map<string, Region>;
  /**
   * Digests of its parent's plants that stand in it, and of its own in each quarter. After a new bake, these say
   * whether a change in an ancestor reaches it.
   */
  inherited: number | undefined;
  bequests: Int32Array;
}

export function* buildTile(place: Place, stored: StoredTile, parent: Tile | undefined): Steps<Tile> {
  const [{ entry, rect, range, quarter }, { ground, weights, plants: lists, regions }] = [place, stored];
  for (const run of parent?.plants.runs ?? []) {
    if (!run.pivots[quarter].isEmpty())
      yield* inherit(run, parent!.plants.center, quarter, listOf(lists, run.model));
  }
  const center = [(rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2];
  const bequests = new Int32Array(4);
  const plants = yield* seated(lists, center, range, (x, z, stride) => ground?.heightAt(x, z, stride) ?? 0);
  if (entry.level > 0) for (const [model, list] of lists) yield* digest(model, list, plants.center, bequests);
  const vertices = ground && (yield* verticesOf(ground));
  const inherited = parent?.bequests[quarter];
  return {
    file: entry.file,
    level: entry.level,
    ground,
    vertices,
    weights,
    plants,
    regions,
    inherited,
    bequests,
  };
}

/** Whether `tile` is what `buildTile` would make of these. */
export function isMadeOf(tile: Tile, { entry, quarter }: Place, parent: Tile | undefined): boolean {
  return tile.file === entry.file && tile.inherited === parent?.bequests[quarter];
}

/** The bytes that a tile takes while it is loaded, here and on the GPU together. */
export function memoryOf({ entry, terrain }: Place): number {
  const vertices = terrain ? GroundVertices.count(terrain.tile_squares) : 0;
  const sample = 4 + (terrain?.palette.length ?? 0);
  const weights = terrain?.weights ? sizeOf(terrain.weights).reduce((bytes, side) => bytes * side, 2 * 4) : 0;
  return (
    weights + vertices * (2 * GroundVertices.BYTES + sample) + entry.plants * 2 * Run.BYTES + entry.bytes
  );
}

function* inherit(run: Run, center: number[], quarter: number, list: PlantList): Steps {
  const { instances, lifts, counts } = run;
  for (let slot = 0, rank = MAX_RANK; slot < lifts.length; slot++) {
    if (slot % (4 * STEP) === 0) yield;
    while (slot >= counts[rank]) rank--;
    const from = slot * GPU_STRIDE;
    if (quarterOf(center, instances[from + PIVOT], instances[from + PIVOT + 2]) !== quarter) continue;
    const at = list.push(rank);
    for (let i = 0; i < STRIDE; i++) list.instances[at + i] = instances[from + i];
    list.instances[at + PIVOT + 1] = lifts[slot];
  }
}

/** Adds each plant's hash to its quarter's sum. */
function* digest(model: number, list: PlantList, center: number[], sums: Int32Array): Steps {
  const [{ instances, ranks }, bits] = [list, new Int32Array(list.instances.buffer)];
  for (let plant = 0; plant < list.count; plant++) {
    if (plant % (4 * STEP) === 0) yield;
    const at = plant * STRIDE;
    let hash = (model << 4) | ranks[plant];
    for (let i = 0; i < STRIDE; i++) hash = Math.imul(hash ^ (hash >>> 15) ^ bits[at + i], 0x7feb352d);
    sums[quarterOf(center, instances[at + PIVOT], instances[at + PIVOT + 2])] += hash ^ (hash >>> 15);
  }
}
