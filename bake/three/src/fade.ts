/** Fades and growth in the shaders: a port of `detail.rs`, `thinning.rs` and `tiles/tiles.wgsl` in `bake/bundle`. */

import { fract, screenCoordinate, vec2, vec3, vec4 } from 'three/tsl';
import { MathUtils, type Node, Vector2, Vector4 } from 'three/webgpu';
import { FADE, type Layer, MORPH_START } from './format.js';

/** Shaders need not support infinity. */
export const NEVER = 1e30;

/** What a draw's shaders are told of its distances. */
export interface Distances {
  /** From where its level is whole, and from where the next is, at a scale of 1. */
  level: Vector2;
  /** Where those that thinning leaves grow. */
  growing: Vector4;
  /** X and Z of where its tile's quarters meet, how far that tile is drawn, and its model's horizon. */
  tile: Vector4;
  /** 1 for each quarter that it draws. */
  quarters: Vector4;
}

/** `starts` are where each LOD from 1 begins. */
export function distancesOf(
  layer?: Layer,
  starts: number[] = [],
  lod = 0,
  horizon?: number | null,
): Distances {
  return {
    level: new Vector2(starts[lod - 1] ?? 0, starts[lod] ?? NEVER),
    growing: new Vector4().fromArray(growingDistances(layer)),
    tile: new Vector4(0, 0, 1, horizon ?? NEVER),
    quarters: new Vector4(1, 1, 1, 1),
  };
}

/** There are always four. */
export function growingDistances(layer?: Layer): number[] {
  const limit = layer?.keeps_cover ? (layer.draw_distance ?? Infinity) : 0;
  return [...(layer?.thinning.filter((band) => band < limit) ?? []), NEVER, NEVER, NEVER, NEVER].slice(0, 4);
}

/** `quarters` has a bit for each. */
export function placeInTile(
  to: Distances,
  { center, range }: { center: number[]; range: number },
  quarters: number,
): void {
  to.tile.set(center[0], center[1], range, to.tile.w);
  to.quarters.set(quarters & 1, (quarters >> 1) & 1, (quarters >> 2) & 1, quarters >> 3);
}

/** How far what a tile draws has become what the next level does, from 0 to 1. `distance` is on the level. */
export function morph(distance: Node<'float'>, range: Node<'float'>): Node<'float'> {
  return distance
    .div(range)
    .sub(MORPH_START)
    .div(1 - MORPH_START)
    .saturate();
}

/** `morph` on the CPU. */
export function morphAt(distance: number, range: number): number {
  return MathUtils.clamp((distance / range - MORPH_START) / (1 - MORPH_START), 0, 1);
}

/** `passed` on the CPU. */
export function passedAt(distance: number, threshold: number): number {
  return distance >= threshold ? 1 : Math.max((distance / threshold - 1) / FADE + 1, 0);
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

/** The further factor on the scale of a world's plant that is `offset` from the camera. */
export function horizonGrowth(offset: Node<'vec3'>, horizon: Node<'float'>): Node<'vec3'> {
  const away = offset.length().max(1e-6);
  const halvings = away.div(horizon).max(0.5).log2().mul(2).floor().add(1).max(0);
  const fading = passed(vec4(away), vec4(horizon.mul(halvings.mul(0.5).exp2())))
    .x.mul(-0.5)
    .add(1);
  const lean = offset.y.div(away).pow2().oneMinus().mul(0.5);
  return vec3(1, -1, 1).mul(lean).add(1).mul(halvings.sub(fading.log2()), 0.5).exp2();
}

/** An even spread of numbers in [0, 1) over the screen: Roberts' R2 sequence. */
export function dither(pixel: Node<'vec2'> = screenCoordinate.xy): Node<'float'> {
  return fract(pixel.dot(vec2(0.7548777, 0.5698403)));
}

export function isWithin(share: Node<'vec2'>): Node<'bool'> {
  const noise = dither();
  return noise.greaterThanEqual(share.x).and(noise.lessThan(share.y));
}
