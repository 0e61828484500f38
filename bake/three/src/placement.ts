/** Where vertices go. Colour and shadow passes share these nodes, so they cannot disagree. */

import {
  attribute,
  cameraProjectionMatrix,
  cross,
  Fn,
  mix,
  modelViewMatrix,
  normalLocal,
  positionGeometry,
  positionPrevious,
  reference,
  renderGroup,
  step,
  tangentLocal,
  uniform,
  uv,
  varying,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import {
  type BufferGeometry,
  type Material,
  type Mesh,
  type Node,
  type NodeBuilder,
  Vector2,
  Vector3,
} from 'three/webgpu';
import { expand, eye, facing, instanceScale, turns, uvShift } from './billboard.js';
import { growth, horizonGrowth, morph, share } from './fade.js';
import type { MaterialExtras, Views } from './format.js';
import type { ImpostorViews } from './impostor.js';
import { MAX_DISTANCE } from './instances.js';

/** Tint and yaw in a merged batch: `_TREE`, as the stock loader spells it. */
export const TREE = '_tree';
/** `_WIND_WEIGHTS`, likewise. */
export const WIND_WEIGHTS = '_wind_weights';

/** Gives how far the wind moves a vertex. */
export type Sway = (pivot: Node<'vec3'>, offset: Node<'vec3'>, height: Node<'float'>) => Node<'vec3'>;

const instance = {
  pivot: attribute<'vec3'>('instancePivot', 'vec3'),
  rotation: attribute<'vec4'>('instanceRotation', 'vec4'),
  scale: attribute<'vec3'>('instanceScale', 'vec3'),
  tint: attribute<'vec3'>('instanceTint', 'vec3'),
  morph: attribute<'vec2'>('instanceMorph', 'vec2'),
};
/** The `Distances` of the draw. */
const distances = {
  level: reference('distances.level', 'vec2', null),
  growing: reference('distances.growing', 'vec4', null),
  tile: reference('distances.tile', 'vec4', null),
  quarters: reference('distances.quarters', 'vec4', null),
};
const side = step(distances.tile.xy, instance.pivot.xz);
const row = mix(distances.quarters.xy, distances.quarters.zw, side.y);
/** 0 where a finer tile draws the instance. */
const isOwn = mix(row.x, row.y, side.x);
const tree = attribute<'vec4'>(TREE, 'vec4');
/** Of the batch being drawn, in the bundle's space. */
const origin = reference('parent.position', 'vec3', null);

const isMerged = (builder: NodeBuilder) => builder.geometry?.hasAttribute(TREE);

export function rotate(vector: Node<'vec3'>, q: Node<'vec4'> = instance.rotation): Node<'vec3'> {
  return vector.add(cross(q.xyz, cross(q.xyz, vector).add(vector.mul(q.w))).mul(2));
}

/** Without this, motion vectors would run from the unplaced vertex. */
export function withoutMotion(position: Node<'vec3'>, builder: NodeBuilder): Node<'vec3'> {
  if (builder.renderer.getMRT()?.has('velocity')) positionPrevious.assign(position);
  return position;
}

/** A uniform, so that materials with the same keywords share a shader. */
const isUntinted = uniform(0).onObjectUpdate(({ object }) => {
  const extras = (object as Mesh<BufferGeometry, Material>).material.userData.bake as
    MaterialExtras | undefined;
  return Number(extras?.tint_mask === 'none');
});

/** A factor on the colour. */
export const tint = Fn((builder) =>
  vec4(mix(isMerged(builder) ? tree.rgb : instance.tint, vec3(1), isUntinted).toVarying(), 1),
)();

/** A mesh's place in its variant's axes, in metres. */
export const ownPlace = positionGeometry.mul(instance.scale).toVarying();

// Either term is zero: an instanced quad has no positions, and a merged batch is one instance at the origin.
export const billboardFront = facing(instance.pivot.add(positionGeometry));

const size = new Vector2();
/** Of what is being drawn to. */
const rows = uniform(1)
  .setGroup(renderGroup)
  .onRenderUpdate(
    ({ renderer }) => renderer!.getRenderTarget()?.height ?? renderer!.getDrawingBufferSize(size).y,
  );

/** An impostor's quad, and what its fragments are told. */
export interface ImpostorQuad {
  position: Node<'vec3'>;
  /** On the quad, and from there toward the eye, in the variant's space. */
  point: Node<'vec3'>;
  ray: Node<'vec3'>;
  /** The same in the batch's space, and the turn from one to the other. */
  there: Node<'vec3'>;
  toward: Node<'vec3'>;
  rotation: Node<'vec4'>;
  views: Node<'vec3'>[];
  /** A number of the tree's own: trees that drew the same pixels would not add up. */
  own: Node<'float'>;
}

/** Places the vertices of one bundle. */
export class Placement {
  /** What distances are measured from, in the bundle's space: the same point in every pass. */
  readonly eye = uniform(new Vector3()).setGroup(renderGroup);
  /** 0 until there is an eye, which keeps everything whole. */
  readonly hasEye = uniform(0).setGroup(renderGroup);

  readonly #pivot = instance.pivot.add(
    vec3(0, instance.morph.x.mul(this.morph(instance.pivot, instance.morph.y.max(1e-6))), 0),
  );
  readonly #quadPivot = this.#pivot.add(positionGeometry);
  readonly #fromEye = Fn((builder) => (isMerged(builder) ? this.#quadPivot : this.#pivot))()
    .add(origin)
    .sub(this.eye)
    .mul(this.hasEye);
  readonly #distance = this.#fromEye.length();
  readonly #scale = instance.scale.mul(
    growth(this.#distance, distances.growing),
    horizonGrowth(this.#fromEye, distances.tile.w),
  );
  readonly #share = share(
    this.#distance,
    instance.scale,
    distances.level,
    attribute<'float'>(MAX_DISTANCE, 'float'),
  ).mul(isOwn);
  /** The pixels that this level draws: see `fade.ts`. */
  readonly share = flat(this.#share);

  /** How far what a tile has at `place` has become what the next level has. By default it is the draw's tile. */
  morph(place: Node<'vec3'>, range: Node<'float'> = distances.tile.z): Node<'float'> {
    return morph(place.xz.distance(this.eye.xz), range);
  }

  mesh(sway: Sway | undefined): Node<'vec3'> {
    return Fn((builder) => {
      if (builder.geometry?.hasAttribute('normal'))
        normalLocal.assign(rotate(normalLocal.div(this.#scale)).normalize());
      if (builder.geometry?.hasAttribute('tangent'))
        tangentLocal.assign(rotate(tangentLocal.mul(this.#scale)));
      const scaled = positionGeometry.mul(this.#scale);
      return withoutMotion(this.#placed(this.#pivot, rotate(scaled), scaled.y, sway), builder);
    })();
  }

  billboard(sway: Sway | undefined): Node<'vec3'> {
    return this.#quad(expand(billboardFront, uv(1).mul(instanceScale(this.#scale))), sway);
  }

  impostor(views: ImpostorViews, sway: Sway | undefined): ImpostorQuad {
    const rotation = Fn((builder) => {
      const half = tree.a.mul(Math.PI);
      return isMerged(builder) ? vec4(0, half.sin(), 0, half.cos()) : instance.rotation;
    })();
    const scale = this.#scale.mul(views.scale(uv(1)));
    const away = eye.xyz.sub(this.#quadPivot.mul(eye.w));
    const sight = views.sight(vec4(rotate(away, rotation.mul(vec4(-1, -1, -1, 1))).div(scale), eye.w));
    const point = views.corner(sight, uv(1));
    const from = (at: Node<'vec3'>) => sight.eye.xyz.sub(at.mul(sight.eye.w));
    const ray = from(point).div(from(views.center).length());
    const position = this.#quad(rotate(point.mul(scale), rotation), sway);

    // Under about 16 pixels nobody sees one view give way to the next, and one costs a third.
    const clip = cameraProjectionMatrix.mul(
      vec4(0, views.depth.mul(scale.y), modelViewMatrix.mul(vec4(this.#quadPivot, 1)).z, 1),
    );
    const pixels = clip.y.div(clip.w).abs().mul(rows, 0.5);
    const sharpness = mix(0.95, 0.15, pixels.div(16).sub(0.5).saturate());
    return {
      position,
      point: point.toVarying(),
      ray: ray.toVarying(),
      there: position.toVarying(),
      toward: rotate(ray.mul(scale), rotation).toVarying(),
      rotation: flat(rotation),
      views: views.blend(sight, sharpness).map(flat),
      own: flat(this.#quadPivot.add(origin).xz.div(64).fract().dot(vec2(1933.7, 2671.3)).fract()),
    };
  }

  #quad(offset: Node<'vec3'>, sway: Sway | undefined): Node<'vec3'> {
    const position = this.#placed(this.#quadPivot, offset, offset.y, sway);
    return Fn((builder) => withoutMotion(position, builder))();
  }

  /**
   * `height` is what the wind bends the vertex by. A plant that is not drawn shrinks to its pivot, since merged
   * batches and the buffers of tiles are drawn whole.
   */
  #placed(
    pivot: Node<'vec3'>,
    offset: Node<'vec3'>,
    height: Node<'float'>,
    sway: Sway | undefined,
  ): Node<'vec3'> {
    const swayed = sway ? offset.add(sway(pivot.add(origin), offset, height)) : offset;
    return pivot.add(swayed.mul(step(this.#share.y, this.#share.x).oneMinus()));
  }
}

function flat<T extends 'float' | 'vec2' | 'vec3' | 'vec4'>(value: Node<T>): Node<T> {
  return varying(value).setInterpolation('flat');
}

export function billboardUv(views: Views | undefined): Node<'vec2'> {
  if (!views) return uv();
  const yaw = Fn((builder) => (isMerged(builder) ? tree.a : turns(rotate(vec3(0, 0, 1)))))();
  return uv()
    .add(uvShift(views, billboardFront, yaw))
    .toVarying();
}
