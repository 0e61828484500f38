/** The anchors near a camera: a port of `bake/bundle/src/drift/anchors.rs`. */

import { Box3, Quaternion, Vector3 } from 'three/webgpu';
import { type Anchor, type Crown, type Drift, MAX_CROWN } from '../format.js';
import { PIVOT, ROTATION, SCALE } from '../instances.js';

/** Plants of one variant: a batch's, or a tile's. */
export interface Stand {
  variant: string;
  layer: string;
  instances: Float32Array;
  stride: number;
  /** What its pivots are relative to. */
  origin: Vector3;
  /** Around its plants, in the bundle's space. */
  box: Box3;
  /** A tile's plants that another tile draws are left out. */
  isDrawn?: (x: number, z: number) => boolean;
  /** Changes when that does. */
  quarters?: number;
}

const [point, other, rotation, box] = [new Vector3(), new Vector3(), new Quaternion(), new Box3()];

export function anchorOf(
  { height, radius, depth }: Crown,
  { instances, origin }: Pick<Stand, 'instances' | 'origin'>,
  at: number,
): Anchor {
  const [pivot, wide, tall] = [
    other.fromArray(instances, at + PIVOT).add(origin),
    instances[at + SCALE],
    instances[at + SCALE + 1],
  ];
  point
    .set(0, height * tall, 0)
    .applyQuaternion(rotation.fromArray(instances, at + ROTATION))
    .add(pivot);
  return {
    from: point.toArray(),
    radius: Math.min(radius * Math.abs(wide), MAX_CROWN),
    to: pivot.toArray(),
    depth: Math.min(depth * Math.abs(tall), MAX_CROWN),
  };
}

/** How far from an anchor's way the camera sees a piece of it, less the anchor's own radius and depth. */
function rangeOf({ draw_distance, motion }: Drift): number {
  return draw_distance + motion.carry + Math.SQRT2 * motion.flutter;
}

export function standsNear(drift: Drift, stands: Stand[], eye: Vector3, margin: number): Stand[] {
  const range = rangeOf(drift) + 2 * MAX_CROWN + margin;
  return stands.filter(
    ({ layer, variant, box }) =>
      layer === drift.layer && Object.hasOwn(drift.crowns, variant) && box.distanceToPoint(eye) < range,
  );
}

/** All that can show from within `margin` of the eye. */
export function anchorsNear(drift: Drift, stands: Stand[], eye: Vector3, margin: number): Anchor[] {
  const range = rangeOf(drift) + margin;
  const isNear = ({ from, to, radius, depth }: Anchor) =>
    box.setFromPoints([point.fromArray(from), other.fromArray(to)]).distanceToPoint(eye) <
    range + Math.hypot(radius, depth);
  const anchors = drift.anchors.filter(isNear);
  for (const stand of stands) {
    const { instances, stride, origin, isDrawn } = stand;
    const crown = drift.crowns[stand.variant];
    for (let at = 0; at < instances.length; at += stride) {
      const [x, z] = [instances[at + PIVOT] + origin.x, instances[at + PIVOT + 2] + origin.z];
      const reach = range + 2 * MAX_CROWN;
      if (Math.abs(x - eye.x) > reach || Math.abs(z - eye.z) > reach || isDrawn?.(x, z) === false) continue;
      const anchor = anchorOf(crown, stand, at);
      if (isNear(anchor)) anchors.push(anchor);
    }
  }
  return anchors;
}
