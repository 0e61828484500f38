/** Which LOD draws each instance, and which instances are thinned away. */

import type { Vector3 } from 'three/webgpu';
import { FADE } from './format.js';
import { InstanceList, largestScale, PIVOT, STRIDE } from './instances.js';
import { lodsAt } from './levels.js';

/** In place of an instance's LODs until it is measured: it is in the first list, and no other knows of it. */
const FIRST = 2 ** 31;

/**
 * Keeps each instance in the list of its LOD, and in two while one fades into the other.
 *
 * An instance that is 20 m from its nearest threshold cannot cross it before the eye has travelled 20 m, so it
 * is not measured again until then. The result is exact, and a frame visits only those near a threshold.
 */
export class Detail {
  /** From LOD 0, which holds every instance until the first update. */
  readonly lists: InstanceList[];
  /** For each instance, a bit for each LOD that draws it. */
  readonly #lodsOf: Uint32Array;
  /** How far the eye will have travelled when each instance is next measured. */
  readonly #due: Float64Array;
  #firstDue = 0;
  #travelled = 0;
  #eye: Vector3 | undefined;

  /** `distances` are where each LOD from 1 begins. */
  constructor(
    readonly instances: Float32Array,
    readonly distances: number[],
    readonly maxDistance: (index: number) => number,
  ) {
    const count = instances.length / STRIDE;
    this.lists = Array.from({ length: distances.length + 1 }, () => new InstanceList(instances, maxDistance));
    this.#lodsOf = new Uint32Array(count).fill(FIRST);
    this.#due = new Float64Array(count);
    for (let index = 0; index < count; index++) this.lists[0].add(index);
  }

  /** `eye` is in the space of the pivots. */
  update(eye: Vector3): void {
    const step = this.#eye?.distanceTo(eye) ?? 0;
    // One frame with a broken camera must not stop the count for good.
    if (!Number.isFinite(step + eye.lengthSq())) return;
    this.#eye = this.#eye?.copy(eye) ?? eye.clone();
    const travelled = (this.#travelled += step);
    if (travelled < this.#firstDue) return;

    const due = this.#due;
    let firstDue = Infinity;
    for (let index = 0; index < due.length; index++) {
      if (due[index] <= travelled) due[index] = travelled + this.#assign(index, eye);
      if (due[index] < firstDue) firstDue = due[index];
    }
    this.#firstDue = firstDue;
  }

  /** Returns the metres to the instance's nearest threshold. */
  #assign(index: number, eye: Vector3): number {
    const [all, at] = [this.instances, index * STRIDE + PIVOT];
    const distance = Math.sqrt(
      (all[at] - eye.x) ** 2 + (all[at + 1] - eye.y) ** 2 + (all[at + 2] - eye.z) ** 2,
    );
    const maxDistance = this.maxDistance(index);
    let margin = Math.abs(distance - maxDistance);
    let lods = 0;
    if (distance <= maxDistance) {
      const scale = largestScale(all, index * STRIDE);
      lods = lodsAt(this.distances, distance, scale);
      for (const start of this.distances) {
        const whole = start * scale;
        margin = Math.min(margin, Math.abs(distance - whole), Math.abs(distance - whole * (1 - FADE)));
      }
    }
    if (lods !== this.#lodsOf[index]) this.#move(index, lods);
    return margin;
  }

  #move(index: number, lods: number): void {
    const before = this.#lodsOf[index];
    for (let lod = 0; lod < this.lists.length; lod++) {
      const [list, was, is] = [
        this.lists[lod],
        before === FIRST ? (lod === 0 ? 'add' : undefined) : placeIn(lod, before),
        placeIn(lod, lods),
      ];
      if (was === is) continue;
      if (was) list.remove(index);
      if (is) list[is](index);
    }
    this.#lodsOf[index] = lods;
  }
}

/** How the list of `lod` holds an instance that `lods` draw. */
function placeIn(lod: number, lods: number): 'add' | 'addFiner' | undefined {
  if (lods & (1 << lod)) return 'add';
  return lods > 0 && lods < 1 << lod ? 'addFiner' : undefined;
}
