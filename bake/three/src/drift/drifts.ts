/** A tier's drifts: one instanced draw each. */

import { renderGroup, uniform } from 'three/tsl';
import {
  Box3,
  Float32BufferAttribute,
  Group,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  type NodeMaterial,
  Sphere,
  Vector2,
  Vector3,
} from 'three/webgpu';
import { cullByBox } from '../draw.js';
import type { Drift, Tier } from '../format.js';
import type { Materials } from '../materials.js';
import { anchorsNear, type Stand, standsNear } from './anchors.js';
import { driftMaterial, END, START } from './material.js';

/** The metres that the camera travels before anchors are chosen again. */
const MARGIN = 4;
/** Floats of an anchor. */
const STRIDE = 8;

/** Set `visible` to hide one. */
export class DriftDraw extends Mesh<InstancedBufferGeometry, NodeMaterial> {
  #anchors!: InstancedInterleavedBuffer;
  #chosen = { eye: new Vector3(Infinity), stands: [] as Stand[] };

  /** @internal */
  constructor(
    name: string,
    readonly drift: Drift,
    material: NodeMaterial,
  ) {
    super(undefined, material);
    // After water, which hides nothing by its depth.
    Object.assign(this, { name, receiveShadow: true, renderOrder: 2, raycast: () => undefined });
    this.#makeRoom(64);
    cullByBox(this);
  }

  /** @internal */
  update(eye: Vector3, all: Stand[]): void {
    const [stands, chosen] = [standsNear(this.drift, all, eye, MARGIN), this.#chosen];
    const isSame = ({ instances, quarters }: Stand, i: number) =>
      instances === chosen.stands[i].instances && quarters === chosen.stands[i].quarters;
    if (eye.distanceTo(chosen.eye) < MARGIN && stands.length === chosen.stands.length && stands.every(isSame))
      return;
    this.#chosen = { eye: eye.clone(), stands };
    const anchors = anchorsNear(this.drift, stands, eye, MARGIN);
    if (anchors.length > this.#anchors.count) this.#makeRoom(2 * anchors.length);
    anchors.forEach(({ from, radius, to, depth }, i) =>
      this.#anchors.set([...from, radius, ...to, depth], i * STRIDE),
    );
    this.#anchors.needsUpdate = true;
    this.geometry.instanceCount = anchors.length;
  }

  #makeRoom(anchors: number): void {
    const pieces = Array.from({ length: this.drift.count }, (_, piece) => piece);
    const corners = pieces.flatMap((piece) => [-1, -1, piece, 1, -1, piece, -1, 1, piece, 1, 1, piece]);
    const boundingBox = new Box3().setFromArray(this.drift.bounds.flat());
    this.#anchors = new InstancedInterleavedBuffer(new Float32Array(anchors * STRIDE), STRIDE);
    this.geometry.dispose();
    this.geometry = new InstancedBufferGeometry()
      .setIndex(pieces.flatMap((piece) => [0, 1, 2, 2, 1, 3].map((corner) => 4 * piece + corner)))
      .setAttribute('position', new Float32BufferAttribute(corners, 3))
      .setAttribute(START, new InterleavedBufferAttribute(this.#anchors, 4, 0))
      .setAttribute(END, new InterleavedBufferAttribute(this.#anchors, 4, 4));
    Object.assign(this.geometry, {
      instanceCount: 0,
      boundingBox,
      boundingSphere: boundingBox.getBoundingSphere(new Sphere()),
    });
  }
}

export class Drifts extends Group {
  readonly draws: DriftDraw[];
  readonly #time = uniform(0).setGroup(renderGroup);
  readonly #breeze = uniform(new Vector2()).setGroup(renderGroup);

  constructor(
    { drifts = {} }: Tier,
    private readonly materials: Materials,
  ) {
    super();
    this.name = 'drifts';
    const moment = { time: this.#time, breeze: this.#breeze, eye: materials.placement.eye };
    this.draws = Object.entries(drifts).map(
      ([name, drift]) => new DriftDraw(name, drift, materials.own(driftMaterial(drift, moment))),
    );
    for (const draw of this.draws) this.add(draw);
  }

  /** `eye` is in the bundle's space, and the wind has been updated. */
  update(eye: Vector3, time: number, stands: () => Stand[]): void {
    if (this.draws.length === 0) return;
    this.#time.value = time;
    if (this.materials.wind) this.#breeze.value.copy(this.materials.wind.breeze);
    const all = stands();
    for (const draw of this.draws) draw.update(eye, all);
  }

  override dispose(): void {
    for (const draw of this.draws) {
      draw.geometry.dispose();
      draw.dispose();
    }
    super.dispose();
  }
}
