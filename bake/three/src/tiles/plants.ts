/** A tile's plants: a port of `bake/bundle/src/tiles/plants.rs`. */

import { MathUtils } from 'three/webgpu';
import { MAX_PLANTS, MAX_RANK } from '../format.js';
import { PIVOT, ROTATION, SCALE, STRIDE, TINT } from '../instances.js';
import type { Unpacker } from '../packing.js';
import type { Steps } from '../slices.js';

/** How many steps make a metre, a turn or a tangent, a factor of 1, and white. */
const [METRE, TURN, FACTOR, WHITE] = [1024, 65536, 2 ** 20, 4096];
const COLUMNS = 13;
/** How many plants are handled in one step. */
export const STEP = 1024;

/** Some plants of one model, in any order. */
export class PlantList {
  count = 0;
  instances = new Float32Array(0);
  /** How many thinning distances each outlasts. */
  ranks = new Uint8Array(0);

  /** Makes room for one more, and returns where it begins in `instances`. */
  push(rank: number): number {
    if (this.count === this.ranks.length) this.reserve(Math.max(this.count, 64));
    this.ranks[this.count] = rank;
    return this.count++ * STRIDE;
  }

  reserve(more: number): void {
    const { instances, ranks, count } = this;
    if (count + more <= ranks.length) return;
    (this.instances = new Float32Array((count + more) * STRIDE)).set(instances);
    (this.ranks = new Uint8Array(count + more)).set(ranks);
  }
}

export function listOf(lists: Map<number, PlantList>, model: number): PlantList {
  return lists.get(model) ?? lists.set(model, new PlantList()).get(model)!;
}

/** Refuses a model that is not from the first of `models` up to the second, and more than `most` plants. */
export function* decodePlants(from: Unpacker, models: number[], most: number): Steps<Map<number, PlantList>> {
  const lists = new Map<number, PlantList>();
  let room = Math.min(most, MAX_PLANTS);
  while (!from.isDone) {
    const [model, count] = [from.unsigned(), from.unsigned()];
    if (model < models[0] || model >= models[1])
      throw new Error(`it has plants of model ${model}, which does not exist`);
    if ((room -= count) < 0) throw new Error('it has more plants than it may');
    let x = from.signed();
    const columns: Float64Array[] = [];
    while (columns.length < COLUMNS) yield void columns.push(from.column(count));
    const list = listOf(lists, model);
    list.reserve(count);
    for (let i = 0; i < count; i++) {
      add(list, (x += columns[0][i]), columns, i);
      if (i % STEP === STEP - 1) yield;
    }
  }
  return lists;
}

function add(list: PlantList, x: number, columns: Float64Array[], i: number): void {
  const at = list.push(MathUtils.clamp(columns[12][i], 0, MAX_RANK));
  const to = list.instances;
  to[at + PIVOT] = x / METRE;
  to[at + PIVOT + 1] = columns[2][i] / METRE;
  to[at + PIVOT + 2] = columns[1][i] / METRE;

  // A turn about Y, and then one about a level axis.
  const half = (Math.PI * columns[3][i]) / TURN;
  const a = columns[4][i] / TURN;
  const b = columns[5][i] / TURN;
  const sin = Math.sin(half) / (1 + a * a + b * b);
  const cos = Math.cos(half) / (1 + a * a + b * b);
  to[at + ROTATION] = 2 * (a * cos - b * sin);
  to[at + ROTATION + 1] = (1 - a * a - b * b) * sin;
  to[at + ROTATION + 2] = 2 * (a * sin + b * cos);
  to[at + ROTATION + 3] = (1 - a * a - b * b) * cos;

  to[at + SCALE] = columns[6][i] / FACTOR;
  to[at + SCALE + 1] = (columns[6][i] + columns[7][i]) / FACTOR;
  to[at + SCALE + 2] = (columns[6][i] + columns[8][i]) / FACTOR;
  to[at + TINT] = (columns[9][i] + columns[10][i]) / WHITE;
  to[at + TINT + 1] = columns[9][i] / WHITE;
  to[at + TINT + 2] = (columns[9][i] + columns[11][i]) / WHITE;
}
