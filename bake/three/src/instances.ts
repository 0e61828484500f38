/** Instances as the GPU reads them: one interleaved array of floats. */

import { type BufferGeometry, InstancedInterleavedBuffer, InterleavedBufferAttribute } from 'three/webgpu';
import { NEVER } from './fade.js';

/** Where each value begins among an instance's floats. The pivot is relative to its batch's origin. */
export const PIVOT = 0;
export const ROTATION = 3;
export const SCALE = 7;
export const TINT = 10;
export const STRIDE = 13;
/**
 * On the GPU three more follow: the distance up to which it is drawn, how much higher the ground of the next level is,
 * and how far its tile is drawn.
 */
export const REACH = 13;
export const RISE = 14;
export const RANGE = 15;
export const GPU_STRIDE = 16;
/** The attribute of `REACH`. A merged batch has it for each vertex instead. */
export const MAX_DISTANCE = 'maxDistance';

/** With more changes than this waiting, one upload of everything is cheaper. */
const MAX_UPLOADS = 256;

export function largestScale(instances: Float32Array, at: number): number {
  return Math.max(instances[at + SCALE], instances[at + SCALE + 1], instances[at + SCALE + 2]);
}

export function attachInstances(geometry: BufferGeometry, buffer: InstancedInterleavedBuffer): void {
  const view = (size: number, offset: number) => new InterleavedBufferAttribute(buffer, size, offset);
  geometry.setAttribute('instancePivot', view(3, PIVOT));
  geometry.setAttribute('instanceRotation', view(4, ROTATION));
  geometry.setAttribute('instanceScale', view(3, SCALE));
  geometry.setAttribute('instanceTint', view(3, TINT));
  geometry.setAttribute(MAX_DISTANCE, view(1, REACH));
  geometry.setAttribute('instanceMorph', view(2, RISE));
}

/**
 * The instances that one LOD draws, and after them those of finer LODs, whose shadows it may cast. Neither has an
 * order, so that one joins or leaves in constant time.
 */
export class InstanceList {
  count = 0;
  /** With those of finer LODs. */
  total = 0;
  readonly buffer: InstancedInterleavedBuffer;
  readonly #instanceAt: Uint32Array;
  readonly #slotOf: Uint32Array;
  /** The slots that the next upload is known to cover. */
  #covered = 0;

  /** Empty, with room for each of `all`. */
  constructor(
    readonly all: Float32Array,
    readonly maxDistance: (index: number) => number = () => NEVER,
  ) {
    const room = all.length / STRIDE;
    this.buffer = new InstancedInterleavedBuffer(new Float32Array(room * GPU_STRIDE), GPU_STRIDE);
    this.#instanceAt = new Uint32Array(room);
    this.#slotOf = new Uint32Array(room);
  }

  add(instance: number): void {
    this.#move(this.count, this.total++);
    this.#put(instance, this.count++);
  }

  addFiner(instance: number): void {
    this.#put(instance, this.total++);
  }

  remove(instance: number): void {
    let gap = this.#slotOf[instance];
    if (gap < this.count) {
      this.#move(--this.count, gap);
      gap = this.count;
    }
    this.#move(--this.total, gap);
  }

  #move(from: number, to: number): void {
    if (from !== to) this.#put(this.#instanceAt[from], to);
  }

  #put(instance: number, slot: number): void {
    const { all } = this;
    const { array } = this.buffer;
    for (let i = 0; i < STRIDE; i++) array[slot * GPU_STRIDE + i] = all[instance * STRIDE + i];
    array[slot * GPU_STRIDE + REACH] = Math.min(this.maxDistance(instance), NEVER);
    this.#instanceAt[slot] = instance;
    this.#slotOf[instance] = slot;
    this.#upload(slot);
  }

  /** The renderer empties `updateRanges` when it uploads, which it does not while the batch is out of view. */
  #upload(slot: number): void {
    const { buffer } = this;
    const ranges = buffer.updateRanges;
    buffer.needsUpdate = true;
    if (ranges.length === 0) this.#covered = 0;
    if (this.#covered === 0 && ranges.length < MAX_UPLOADS) {
      buffer.addUpdateRange(slot * GPU_STRIDE, GPU_STRIDE);
    } else if (slot >= this.#covered) {
      this.#covered = Math.max(this.total, slot + 1);
      ranges.length = 1;
      ranges[0].start = 0;
      ranges[0].count = this.#covered * GPU_STRIDE;
    }
  }
}
