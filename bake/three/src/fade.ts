/** Fades and growth in the shaders: a port of `bake/bundle/src/detail.rs` and `thinning.rs`. */

import { fract, screenCoordinate, vec2, vec3, vec4 } from 'three/tsl';
import { type Node, Vector2, Vector4 } from 'three/webgpu';
import { FADE, type Layer } from './format.js';

/** Shaders need not support infinity. */
export const NEVER = 1e30;

/** What a draw's shaders are told of its distances. */
export interface Distances {
  /** From where its level is whole, and from where the next is, at a scale of 1. */
  level: Vector2;
  /** Where those that thinning leaves grow. */
  growing: Vector4;
}

/** `starts` are where each LOD from 1 begins. */
export function distancesOf(layer?: Layer, starts: number[] = [], lod = 0): Distances {
  const limit = layer?.keeps_cover ? (layer.draw_distance ?? Infinity) : 0;
  const bands = layer?.thinning.filter((band) => band < limit) ?? [];
  return {
    level: new Vector2(starts[lod - 1] ?? 0, starts[lod] ?? NEVER),
    growing: new Vector4().fromArray([...bands, NEVER, NEVER, NEVER, NEVER]),
  };
}

/** How far each fade that is over at a threshold has come, from 0 to 1. */
function passed(distance: Node<'vec4'>, thresholds: Node<'vec4'>): Node<'vec4'> {
  return distance.max(1e-10).div(thresholds.max(1e-20)).sub(1).div(FADE).add(1).saturate();
}

/** The pixels whose noise is at least the first of these, and under the second, draw this level. */
export function share(
  distance: Node<'float'>,
  scale: Node<'vec3'>,
  level: Node<'vec2'>,
  maxDistance: Node<'float'>,
): Node<'vec2'> {
  const unscaled = distance.div(scale.x.max(scale.y).max(scale.z));
  const fades = passed(vec4(unscaled, unscaled, distance, 0), vec4(level, maxDistance, 1));
  return fades.yx.mul(fades.z.oneMinus());
}

/** The factor on an instance's scale. */
export function growth(distance: Node<'float'>, growing: Node<'vec4'>): Node<'vec3'> {
  const left = passed(vec4(distance), growing).mul(-0.5).add(1);
  const across = left.x.mul(left.y, left.z, left.w).inverseSqrt();
  return vec3(across, across.min(2), across);
}

/** An even spread of numbers in [0, 1) over the screen: Roberts' R2 sequence. */
export function dither(pixel: Node<'vec2'> = screenCoordinate.xy): Node<'float'> {
  return fract(pixel.dot(vec2(0.7548777, 0.5698403)));
}

export function isWithin(share: Node<'vec2'>): Node<'bool'> {
  const noise = dither();
  return noise.greaterThanEqual(share.x).and(noise.lessThan(share.y));
}
