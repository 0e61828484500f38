/** Which LOD draws each instance, and which instances are thinned away. */

import type { Vector3 } from 'three/webgpu';
import { InstanceList, PIVOT, STRIDE } from './instances.js';

const HIDDEN = -1;

/**
 * Keeps each instance in the list of its LOD.
 *
 * An instance that is 20 m from its nearest threshold cannot cross it before the eye has travelled 20 m, so it
 * is not measured again until then. The result is exact, and a frame visits only those near a threshold.
 */
export class Detail {
  /** From LOD 0, which holds every instance until the first update. */
  readonly lists: InstanceList[];
  readonly #lodOf: Int8Array;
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
    this.lists = Array.from({ length: distances.length + 1 }, () => new InstanceList(instances));
    this.#lodOf = new Int8Array(count);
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
    let lod = HIDDEN;
    if (distance <= maxDistance) {
      lod = 0;
      for (const start of this.distances) {
        if (start <= distance) lod++;
        margin = Math.min(margin, Math.abs(distance - start));
      }
    }

    const previous = this.#lodOf[index];
    if (lod !== previous) {
      if (previous !== HIDDEN) this.lists[previous].remove(index);
      if (lod !== HIDDEN) this.lists[lod].add(index);
      this.#lodOf[index] = lod;
    }
    return margin;
  }
}
