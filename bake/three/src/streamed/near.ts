/** The plants that are nearer than their last LOD, chosen one by one: a port of `select/streamed.rs`. */

import {
  type ArrayCamera,
  Box3,
  type Camera,
  Frustum,
  type InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  Matrix4,
  Sphere,
  Vector3,
} from 'three/webgpu';
import { createDraw, type Draw, instancedGeometry } from '../draw.js';
import { morphAt } from '../fade.js';
import { GPU_STRIDE, largestScale, PIVOT, REACH, RISE } from '../instances.js';
import { type Plants, quarterOf, type Run } from '../streaming/plants.js';
import type { Model } from './model.js';

/** Cameras and shadow maps that keep buffers of their own. */
const MAX_PASSES = 8;

const [pivot, frustum, clipFromBundle] = [new Vector3(), new Frustum(), new Matrix4()];

/** An update finds each plant's LODs. Each pass then culls them, so its draws hold only what it sees. */
export class NearPlants {
  count = 0;
  instances = new Float32Array(0);
  /** For each plant: a bit for each of its LODs, and how far it reaches. */
  lods = new Uint32Array(0);
  reaches = new Float32Array(0);
  /** Around them all. */
  readonly box = new Box3();
  readonly sphere = new Sphere();
  /** A bit for each LOD that any has. */
  #inUse = 0;
  readonly #levels: NearLevel[];

  constructor(readonly model: Model) {
    this.#levels = model.lods.slice(0, -1).map((_, lod) => new NearLevel(this, lod));
  }

  clear(): void {
    this.count = this.#inUse = 0;
    this.box.makeEmpty();
  }

  /** Looks through the first `count` of a run, for those in its `quarters`. */
  gather({ center, range }: Plants, { instances }: Run, count: number, quarters: number, eye: Vector3): void {
    const { levels, rule } = this.model;
    const last = levels.starts.at(-1)!;
    const growth = rule.mostGrowth(last * levels.maxScale);
    for (let at = 0; at < count * GPU_STRIDE; at += GPU_STRIDE) {
      const { x, z } = pivot.fromArray(instances, at + PIVOT);
      const level = (x - eye.x) * (x - eye.x) + (z - eye.z) * (z - eye.z);
      const scale = largestScale(instances, at);
      if (level >= last * scale * last * scale || !(quarters & (1 << quarterOf(center, x, z)))) continue;
      pivot.y += instances[at + RISE] * morphAt(Math.sqrt(level), range);
      const distance = pivot.distanceTo(eye);
      if (distance >= Math.min(last * scale, instances[at + REACH])) continue;

      if (this.count === this.lods.length) this.#grow();
      const [own, to] = [this.count++, this.instances];
      for (let i = 0; i < GPU_STRIDE; i++) to[own * GPU_STRIDE + i] = instances[at + i];
      to[own * GPU_STRIDE + PIVOT + 1] = pivot.y;
      to[own * GPU_STRIDE + RISE] = 0;
      this.#inUse |= this.lods[own] = levels.at(distance, scale);
      this.reaches[own] = this.model.reach(scale * growth);
      this.box.expandByPoint(pivot);
    }
  }

  /** Call it when all are gathered. */
  show(): void {
    const { levels, rule, materials } = this.model;
    if (this.count > 0) {
      const growth = rule.mostGrowth(levels.starts.at(-1)! * levels.maxScale);
      this.box.expandByScalar(this.model.reach(levels.maxScale * growth)).getBoundingSphere(this.sphere);
    }
    for (const { lod, draws } of this.#levels) {
      const isUsed = this.#inUse & (materials.renderer.shadowMap.enabled ? (2 << lod) - 1 : 1 << lod);
      for (const draw of draws) draw.visible = isUsed > 0;
    }
  }

  dispose(): void {
    for (const level of this.#levels) level.dispose();
  }

  #grow(): void {
    const [{ instances, lods, reaches }, room] = [this, Math.max(2 * this.count, 64)];
    (this.instances = new Float32Array(room * GPU_STRIDE)).set(instances);
    (this.lods = new Uint32Array(room)).set(lods);
    (this.reaches = new Float32Array(room)).set(reaches);
  }
}

/** What one camera sees of one LOD. A shadow map is drawn in the midst of another pass, so each has its own. */
interface Pass {
  buffer: InstancedInterleavedBuffer;
  /** For each primitive. */
  geometries: InstancedBufferGeometry[];
  /** The renderer's number for the call that it was filled in. */
  call: number;
}

class NearLevel {
  readonly draws: Draw[];
  /** The latest last. */
  readonly #passes = new Map<Camera, Pass>();
  /** The finest LOD that the pass draws. */
  #finest = 0;

  constructor(
    readonly near: NearPlants,
    readonly lod: number,
  ) {
    const { model } = near;
    const none = new InstancedInterleavedBuffer(new Float32Array(GPU_STRIDE), GPU_STRIDE);
    this.draws = model.lods[lod].map((primitive, index) => {
      const draw = createDraw(primitive, none, model.materials, model.levels.distancesOf(lod), near);
      model.levels.castCoarser(draw, lod, (finest) => (this.#finest = finest));
      draw.onBeforeRender = (_renderer, _scene, camera) => {
        draw.geometry = this.#passOf(camera).geometries[index];
      };
      draw.visible = false;
      model.add(draw);
      return draw;
    });
  }

  dispose(): void {
    for (const draw of this.draws) draw.dispose();
    for (const camera of this.#passes.keys()) this.#drop(camera);
  }

  #passOf(camera: Camera): Pass {
    const { near, lod } = this;
    const call = near.model.materials.renderer.info.render.calls;
    let pass = this.#passes.get(camera);
    if (pass?.call === call) return pass;

    // In a shadow, the finest LOD stands in for all before it.
    const wanted = lod < this.#finest ? 0 : lod === this.#finest ? (2 << lod) - 1 : 1 << lod;
    const seen = cull(near, wanted, camera);
    if (!pass || pass.buffer.count < seen.length) {
      this.#drop(camera);
      if (this.#passes.size >= MAX_PASSES) this.#drop(this.#passes.keys().next().value!);
      const buffer = new InstancedInterleavedBuffer(
        new Float32Array((2 * seen.length + 16) * GPU_STRIDE),
        GPU_STRIDE,
      );
      const geometries = near.model.lods[lod].map((primitive) => instancedGeometry(primitive, buffer, near));
      pass = { buffer, geometries, call };
    }
    this.#passes.delete(camera);
    this.#passes.set(camera, pass);
    pass.call = call;
    for (const geometry of pass.geometries) geometry.instanceCount = seen.length;
    if (seen.length === 0) return pass;

    const [from, { buffer }] = [near.instances, pass];
    const to = buffer.array;
    for (let slot = 0; slot < seen.length; slot++) {
      for (let i = 0; i < GPU_STRIDE; i++) to[slot * GPU_STRIDE + i] = from[seen[slot] * GPU_STRIDE + i];
    }
    buffer.clearUpdateRanges();
    buffer.addUpdateRange(0, seen.length * GPU_STRIDE);
    buffer.needsUpdate = true;
    return pass;
  }

  #drop(camera: Camera): void {
    const geometries = this.#passes.get(camera)?.geometries ?? [];
    this.#passes.delete(camera);
    // Draws that are already in this frame's commands may share their vertices.
    if (geometries.length > 0) queueMicrotask(() => geometries.forEach((geometry) => geometry.dispose()));
  }
}

let found = new Uint32Array(0);

/** Those that have any of `lods`, and are within the four sides of a camera's view. It holds until the next call. */
function cull(
  { model, count, instances, lods, reaches }: NearPlants,
  wanted: number,
  camera: Camera,
): Uint32Array {
  if (found.length < count) found = new Uint32Array(lods.length);
  clipFromBundle
    .multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse)
    .multiply(model.matrixWorld);
  const { planes } = frustum.setFromProjectionMatrix(clipFromBundle);
  const sides = (camera as ArrayCamera).isArrayCamera ? 0 : 4;
  let length = 0;
  for (let plant = 0; wanted && plant < count; plant++) {
    if (!(lods[plant] & wanted)) continue;
    pivot.fromArray(instances, plant * GPU_STRIDE + PIVOT);
    let side = 0;
    while (side < sides && planes[side].distanceToPoint(pivot) >= -reaches[plant]) side++;
    if (side === sides) found[length++] = plant;
  }
  return found.subarray(0, length);
}
