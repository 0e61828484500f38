/** Instances as the GPU reads them: one interleaved array of floats. */

import { type BufferGeometry, InstancedInterleavedBuffer, InterleavedBufferAttribute } from 'three/webgpu';
import { NEVER } from './fade.js';

/** Where each value begins among an instance's floats. The pivot is relative to its batch's origin. */
export const PIVOT = 0;
export const ROTATION = 3;
export const SCALE = 7;
export const TINT = 10;
export const STRIDE = 13;
/** On the GPU, the distance up to which it is drawn follows. A merged batch has that for each vertex instead. */
export const GPU_STRIDE = STRIDE + 1;
export const MAX_DISTANCE = 'maxDistance';

/** With more changes than this waiting, one upload of everything is cheaper. */
const MAX_UPLOADS = 256;

/** The instances that one LOD draws, in no order, so that one joins or leaves in constant time. */
export class InstanceList {
  count = 0;
  readonly #buffer: InstancedInterleavedBuffer;
  readonly #instanceAt: Uint32Array;
  readonly #slotOf: Uint32Array;
  /** The slots that the next upload is known to cover. */
  #covered = 0;

  /** Empty, with room for each of `all`. */
  constructor(
    readonly all: Float32Array,
    readonly maxDistance: (index: number) => number = () => NEVER,
  ) {
    this.#buffer = new InstancedInterleavedBuffer(
      new Float32Array((all.length / STRIDE) * GPU_STRIDE),
      GPU_STRIDE,
    );
    this.#instanceAt = new Uint32Array(all.length / STRIDE);
    this.#slotOf = new Uint32Array(all.length / STRIDE);
  }

  attachTo(geometry: BufferGeometry): void {
    const view = (size: number, offset: number) => new InterleavedBufferAttribute(this.#buffer, size, offset);
    geometry.setAttribute('instancePivot', view(3, PIVOT));
    geometry.setAttribute('instanceRotation', view(4, ROTATION));
    geometry.setAttribute('instanceScale', view(3, SCALE));
    geometry.setAttribute('instanceTint', view(3, TINT));
    geometry.setAttribute(MAX_DISTANCE, view(1, STRIDE));
  }

  add(instance: number): void {
    this.#put(instance, this.count++);
  }

  remove(instance: number): void {
    this.#put(this.#instanceAt[--this.count], this.#slotOf[instance]);
  }

  #put(instance: number, slot: number): void {
    const { all } = this;
    const { array } = this.#buffer;
    for (let i = 0; i < STRIDE; i++) array[slot * GPU_STRIDE + i] = all[instance * STRIDE + i];
    array[slot * GPU_STRIDE + STRIDE] = Math.min(this.maxDistance(instance), NEVER);
    this.#instanceAt[slot] = instance;
    this.#slotOf[instance] = slot;
    this.#upload(slot);
  }

  /** The renderer empties `updateRanges` when it uploads, which it does not while the batch is out of view. */
  #upload(slot: number): void {
    const buffer = this.#buffer;
    const ranges = buffer.updateRanges;
    buffer.needsUpdate = true;
    if (ranges.length === 0) this.#covered = 0;
    if (this.#covered === 0 && ranges.length < MAX_UPLOADS) {
      buffer.addUpdateRange(slot * GPU_STRIDE, GPU_STRIDE);
    } else if (slot >= this.#covered) {
      this.#covered = Math.max(this.count, slot + 1);
      ranges.length = 1;
      ranges[0].start = 0;
      ranges[0].count = this.#covered * GPU_STRIDE;
    }
  }
}
