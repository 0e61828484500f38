/** Where vertices go. Colour and shadow passes share these nodes, so they cannot disagree. */

import {
  attribute,
  cross,
  Fn,
  normalLocal,
  positionGeometry,
  positionPrevious,
  reference,
  select,
  tangentLocal,
  uv,
  vec3,
  vec4,
} from 'three/tsl';
import type { Node, NodeBuilder } from 'three/webgpu';
import { expand, facing, instanceScale, turns, uvShift } from './billboard.js';
import type { Views } from './format.js';

/** Tint and yaw in a merged batch: `_TREE`, as the stock loader spells it. */
export const TREE = '_tree';
/** `_WIND_WEIGHTS`, likewise. */
export const WIND_WEIGHTS = '_wind_weights';
/** In a merged batch, the distance up to which a vertex's tree is drawn. */
export const MAX_DISTANCE = 'treeMaxDistance';

/** Gives how far the wind moves a vertex. */
export type Sway = (pivot: Node<'vec3'>, offset: Node<'vec3'>, height: Node<'float'>) => Node<'vec3'>;

const instance = {
  pivot: attribute<'vec3'>('instancePivot', 'vec3'),
  rotation: attribute<'vec4'>('instanceRotation', 'vec4'),
  scale: attribute<'vec3'>('instanceScale', 'vec3'),
  tint: attribute<'vec3'>('instanceTint', 'vec3'),
};
const tree = attribute<'vec4'>(TREE, 'vec4');
/** Of the batch being drawn, in the bundle's space. */
const origin = reference('parent.position', 'vec3', null);

const isMerged = (builder: NodeBuilder) => builder.geometry?.hasAttribute(TREE);

function rotate(vector: Node<'vec3'>): Node<'vec3'> {
  const q = instance.rotation;
  return vector.add(cross(q.xyz, cross(q.xyz, vector).add(vector.mul(q.w))).mul(2));
}

/** `y` is the vertex's height before the instance's scale. */
function swayed(
  pivot: Node<'vec3'>,
  offset: Node<'vec3'>,
  y: Node<'float'>,
  sway: Sway | undefined,
): Node<'vec3'> {
  return pivot.add(sway ? offset.add(sway(pivot.add(origin), offset, y.mul(instance.scale.y))) : offset);
}

/** Without this, motion vectors would run from the unplaced vertex. */
function withoutMotion(position: Node<'vec3'>, builder: NodeBuilder): Node<'vec3'> {
  if (builder.renderer.getMRT()?.has('velocity')) positionPrevious.assign(position);
  return position;
}

/** A factor on the colour. */
export const tint = Fn((builder) => vec4((isMerged(builder) ? tree.rgb : instance.tint).toVarying(), 1))();

export function meshPosition(sway: Sway | undefined): Node<'vec3'> {
  return Fn((builder) => {
    if (builder.geometry?.hasAttribute('normal'))
      normalLocal.assign(rotate(normalLocal.div(instance.scale)).normalize());
    if (builder.geometry?.hasAttribute('tangent'))
      tangentLocal.assign(rotate(tangentLocal.mul(instance.scale)));
    const offset = rotate(positionGeometry.mul(instance.scale));
    return withoutMotion(swayed(instance.pivot, offset, positionGeometry.y, sway), builder);
  })();
}

// Either term is zero: an instanced quad has no positions, and a merged batch is one instance at the origin.
const billboardPivot = instance.pivot.add(positionGeometry);

export const billboardFront = facing(billboardPivot);

/** `eye` is what thinning measures from, in the bundle's space: the same point in every pass. */
export function billboardPosition(sway: Sway | undefined, eye: Node<'vec3'>): Node<'vec3'> {
  return Fn((builder) => {
    const offset = expand(billboardFront, uv(1).mul(instanceScale(instance.scale)));
    const position = swayed(billboardPivot, offset, uv(1).y, sway);
    if (!isMerged(builder)) return withoutMotion(position, builder);
    const isThinned = billboardPivot
      .add(origin)
      .distance(eye)
      .greaterThan(attribute<'float'>(MAX_DISTANCE, 'float'));
    return withoutMotion(select(isThinned, billboardPivot, position).uniformFlow(), builder);
  })();
}

export function billboardUv(views: Views | undefined): Node<'vec2'> {
  if (!views) return uv();
  const yaw = Fn((builder) => (isMerged(builder) ? tree.a : turns(rotate(vec3(0, 0, 1)))))();
  return uv()
    .add(uvShift(views, billboardFront, yaw))
    .toVarying();
}
