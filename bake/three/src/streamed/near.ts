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
  type Vector3,
} from 'three/webgpu';
import { createDraw, disposeInstances, type Draw, instancedGeometry } from '../draw.js';
import { morphAt } from '../fade.js';
import { GPU_STRIDE, largestScale, PIVOT, REACH, RISE } from '../instances.js';
import { lodsAt } from '../levels.js';
import { type Plants, quarterOf, type Run } from '../streaming/plants.js';
import type { Model } from './model.js';

/** Cameras and shadow maps that keep buffers of their own. */
const MAX_PASSES = 8;

const [frustum, clipFromBundle] = [new Frustum(), new Matrix4()];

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
  }

  /** Looks through the first `count` of a run, for those in its `quarters`. */
  gather({ center, range }: Plants, run: Run, count: number, quarters: number, eye: Vector3): void {
    const { model } = this;
    const [{ instances, mostScale }, { starts }, { slack }] = [run, model.levels, model];
    const { x: eyeX, y: eyeY, z: eyeZ } = eye;
    const last = starts[starts.length - 1];
    const within = (last * mostScale + slack) ** 2;
    const growth = model.rule.mostGrowth(last * mostScale);
    for (let at = 0; at < count * GPU_STRIDE; at += GPU_STRIDE) {
      const x = instances[at + PIVOT];
      const z = instances[at + PIVOT + 2];
      const level = (x - eyeX) * (x - eyeX) + (z - eyeZ) * (z - eyeZ);
      if (level >= within || !(quarters & (1 << quarterOf(center, x, z)))) continue;
      const y = instances[at + PIVOT + 1] + instances[at + RISE] * morphAt(Math.sqrt(level), range);
      const distance = Math.sqrt(level + (y - eyeY) * (y - eyeY));
      const scale = largestScale(instances, at);
      if (distance - slack >= Math.min(last * scale, instances[at + REACH])) continue;

      if (this.count === this.lods.length) this.#grow();
      const own = this.count++;
      const to = this.instances;
      for (let i = 0; i < GPU_STRIDE; i++) to[own * GPU_STRIDE + i] = instances[at + i];
      this.#inUse |= this.lods[own] = lodsAt(starts, distance, scale, slack);
      this.reaches[own] = model.reach(scale * growth);
    }
  }

  /** Call it when all are gathered. */
  show(eye: Vector3): void {
    const { levels, rule, materials, slack } = this.model;
    const end = (levels.starts.at(-1) ?? 0) * levels.maxScale;
    this.sphere
      .set(eye, end + slack + this.model.reach(levels.maxScale * rule.mostGrowth(end)))
      .getBoundingBox(this.box);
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
    for (const { geometries } of this.#passes.values()) geometries.forEach(disposeInstances);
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
    // This frame's commands may still use them.
    if (geometries.length > 0) queueMicrotask(() => geometries.forEach(disposeInstances));
  }
}

/** Four planes. */
const sides = new Float64Array(16);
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
  // The sides of an array of cameras are those of its members.
  const isCulled = !(camera as ArrayCamera).isArrayCamera;
  for (let side = 0; side < 4; side++) {
    planes[side].normal.toArray(sides, 4 * side);
    sides[4 * side + 3] = isCulled ? planes[side].constant : Infinity;
  }
  let length = 0;
  for (let plant = 0; wanted && plant < count; plant++) {
    if (!(lods[plant] & wanted)) continue;
    const at = plant * GPU_STRIDE + PIVOT;
    let i = 0;
    for (; i < 16; i += 4) {
      const along =
        sides[i] * instances[at] + sides[i + 1] * instances[at + 1] + sides[i + 2] * instances[at + 2];
      if (along + sides[i + 3] < -reaches[plant]) break;
    }
    if (i === 16) found[length++] = plant;
  }
  return found.subarray(0, length);
}
