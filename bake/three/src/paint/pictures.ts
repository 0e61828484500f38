/** One ground's pictures at a place: a port of the first half of `bake/bundle/src/paint/paint.wgsl`. */

import {
  float,
  Fn,
  int,
  ivec2,
  Loop,
  mix,
  smoothstep,
  step,
  texture,
  uint,
  uvec2,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import type { Node, Texture } from 'three/webgpu';

/** Each larger copy of a picture is this many times the one before. */
const GROWTH = 9;

export interface Spot {
  at: Node<'vec3'>;
  /** How `at` changes to the next pixel, across and down. */
  steps: Node<'vec3'>[];
  normal: Node<'vec3'>;
  /** From the camera. */
  distance: Node<'float'>;
}

export interface Ground {
  /** With the roughness. */
  color: Node<'vec4'>;
  /** To the metre. */
  repeats: Node<'vec2'>;
  /** Negative if it is plain. */
  picture: Node<'float'>;
  colors: Texture;
  normals: Texture;
}

/** Colour and roughness, and what to add to the normal and the height. */
export type Painted = [Node<'vec4'>, Node<'vec4'>];

const hash = Fn(
  ([cell]: [Node<'vec2'>]) => {
    const whole = uvec2(ivec2(cell) as unknown as Node<'uvec2'>).toVar();
    const bits = whole.x
      .mul(uint(0x9e3779b1))
      .add(whole.y.mul(uint(0x85ebca77)))
      .toVar();
    bits.assign(bits.bitXor(bits.shiftRight(uint(15))).mul(uint(0x2c1b3c6d)));
    bits.assign(bits.bitXor(bits.shiftRight(uint(13))).mul(uint(0x297a2d39)));
    return vec2(float(bits.shiftRight(uint(20))), float(bits.shiftRight(uint(8)).bitAnd(uint(4095)))).div(
      4096,
    );
  },
  { cell: 'vec2', return: 'vec2' },
);

/** From -0.5 to 0.5. */
export const noise = Fn(
  ([at]: [Node<'vec2'>]) => {
    const cell = at.floor().toVar();
    const share = smoothstep(vec2(0), vec2(1), at.sub(cell)).toVar();
    const row = (z: number) => mix(hash(cell.add(vec2(0, z))).x, hash(cell.add(vec2(1, z))).x, share.x);
    return mix(row(0), row(1), share.y).sub(0.5);
  },
  { at: 'vec2', return: 'float' },
);

/** A loop whose index has a name of its own, so that it can stand in another. */
export function times(count: number | Node<'int'>, name: string, body: (index: Node<'int'>) => void): void {
  const range = { start: int(0), end: typeof count === 'number' ? int(count) : count, name };
  Loop(range, (indices) => body((indices as unknown as Record<string, Node<'int'>>)[name]));
}

/** Visits each axis whose share is above 0, the greatest first. */
function eachShare(
  given: Node<'vec3'>,
  name: string,
  visit: (axis: Node<'vec3'>, share: Node<'float'>) => void,
): void {
  const shares = vec3(given).toVar();
  times(int(shares.sign().dot(vec3(1))).toVar(), name, () => {
    const [isX, isY] = [step(shares.y.max(shares.z), shares.x), step(shares.z, shares.y)];
    const axis = vec3(isX, vec2(isY, isY.oneMinus()).mul(isX.oneMinus())).toVar();
    visit(axis, shares.dot(axis).toVar());
    shares.mulAssign(axis.oneMinus());
  });
}

function patches(
  { color: mean, picture, colors, normals }: Ground,
  uv: Node<'vec2'>,
  steps: Node<'vec2'>[],
): Painted {
  const skewed = vec2(uv.x.sub(uv.y.mul(0.57735)), uv.y.mul(1.1547))
    .mul(1.5)
    .toVar();
  const [cell, within] = [skewed.floor().toVar(), skewed.fract().toVar()];
  const upper = step(1, within.x.add(within.y)).toVar();
  const shares = vec3(within.x.add(within.y).oneMinus(), within.sub(upper)).abs().sub(0.2).max(0);
  const [color, surface, sum] = [vec4(0).toVar(), vec4(0).toVar(), float(0).toVar()];
  eachShare(shares, 'corner', (corner, share) => {
    const shifted = uv.add(hash(cell.add(corner.yz.sub(upper).abs()))).toVar();
    const read = (map: Texture) => texture(map, shifted).depth(int(picture)).grad(steps[0], steps[1]);
    const texel = read(colors).toVar();
    const weight = share.pow2().mul(texel.a.sub(0.75).mul(16).exp2()).toVar();
    color.addAssign(texel.mul(weight));
    surface.addAssign(read(normals).mul(weight));
    sum.addAssign(weight);
  });
  color.divAssign(sum);
  surface.assign(surface.div(sum).mul(2).sub(1));
  return [vec4(color.rgb.div(mean.rgb.max(1e-3)), surface.w), vec4(surface.xyz, color.a.mul(2).sub(1.5))];
}

function projected(ground: Ground, spot: Spot, repeats: Node<'vec2'>): Painted {
  const facing = spot.normal.abs();
  const shares = facing.sub(facing.x.max(facing.y).max(facing.z).mul(0.8)).max(0).toVar();
  const [color, relief] = [vec4(0).toVar(), vec4(0).toVar()];
  eachShare(shares.div(shares.dot(vec3(1))), 'axis', (axis, share) => {
    const right = vec3(axis.x.oneMinus(), 0, axis.x).toVar();
    const down = vec3(0, axis.y.sub(1), axis.y).toVar();
    const inPlane = (vector: Node<'vec3'>) => vec2(vector.dot(right), vector.dot(down)).mul(repeats).toVar();
    const [own, bump] = patches(ground, inPlane(spot.at), spot.steps.map(inPlane));
    color.addAssign(own.mul(share));
    relief.addAssign(vec4(right.mul(bump.x).sub(down.mul(bump.y)), bump.w).mul(share));
  });
  return [color, relief];
}

/** From afar its picture is one colour, so ever larger copies of it take over. */
export function groundAt(ground: Ground, spot: Spot): Painted {
  const [color, relief, growths] = [
    vec4(ground.color).toVar(),
    vec4(0).toVar(),
    vec3(1, GROWTH, GROWTH ** 2),
  ];
  const sizes = vec3(spot.distance.mul(ground.repeats.x)).div(growths).toVar();
  const begun = vec3(1, smoothstep(vec2(0.6), vec2(4), sizes.yz).mul(0.6));
  const strengths = begun.mul(
    vec3(smoothstep(vec2(24), vec2(48), sizes.xy).oneMinus(), 1),
    step(0, ground.picture),
  );
  eachShare(strengths, 'copy', (copy, strength) => {
    const [own, bump] = projected(ground, spot, ground.repeats.div(growths.dot(copy)).toVar());
    color.mulAssign(mix(vec4(1), own, strength));
    relief.addAssign(bump.mul(strength));
  });
  return [color, relief];
}
