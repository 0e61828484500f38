/** Colliders: a port of `bake/bundle/src/collider.rs`, which the tests compare it with. */

import { Quaternion, Vector3 } from 'three/webgpu';
import { KNEE_HEIGHT } from './format.js';
import { PIVOT, ROTATION, SCALE, STRIDE } from './instances.js';
import type { BatchData } from './nodes.js';
import { distanceTo, type Rect } from './rect.js';

/** An upright cylinder in the bundle's space. */
export interface Collider {
  /** The middle of its foot. */
  center: Vector3;
  radius: number;
  height: number;
  layer: string;
  variant: string;
}

type Placed = Pick<BatchData, 'node' | 'instances'> & Partial<BatchData>;

export function collidersOf(placed: Placed, stride = STRIDE): Collider[] {
  const { node, instances, discs = node.extras.bake.colliders ?? [], origin = new Vector3() } = placed;
  const { layer, variant } = node.extras.bake;
  const [pivot, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()];
  const colliders: Collider[] = [];
  for (const disc of discs) {
    for (let at = 0; at < instances.length; at += stride) {
      pivot.fromArray(instances, at + PIVOT).add(origin);
      rotation.fromArray(instances, at + ROTATION);
      scale.fromArray(instances, at + SCALE);
      // In single precision, as bake counts them.
      const height = Math.fround(Math.fround(disc.height) * scale.y);
      if (height < KNEE_HEIGHT) continue;
      const center = new Vector3(disc.center[0], 0, disc.center[1])
        .multiply(scale)
        .applyQuaternion(rotation)
        .add(pivot);
      colliders.push({ center, radius: disc.radius * Math.max(scale.x, scale.z), height, layer, variant });
    }
  }
  return colliders;
}

export function reachingInto(rect: Rect, colliders: Collider[]): Collider[] {
  return colliders.filter(({ center, radius }) => distanceTo(rect, center.x, center.z) <= radius);
}
