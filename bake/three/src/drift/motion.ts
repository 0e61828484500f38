/** Where a piece of a drift is: a port of `bake/bundle/src/drift/motion.rs`, which the tests compare it with. */

import { cos, float, mix, round, sin, uint, uniform, vec2, vec3 } from 'three/tsl';
import type { Node } from 'three/webgpu';
import type { Drift } from '../format.js';

const TAU = 2 * Math.PI;

type Float = Node<'float'>;
type Uint = Node<'uint'>;

/** What all drifts of a bundle follow. */
export interface Moment {
  time: Float;
  breeze: Node<'vec2'>;
  eye: Node<'vec3'>;
}

export interface Piece {
  /** Less its anchor's `to`. */
  center: Node<'vec3'>;
  /** From the middle to a side, and to an end. */
  right: Node<'vec3'>;
  up: Node<'vec3'>;
  life: Float;
  shade: Float;
}

function hash(key: Uint): Uint {
  const folded = (bits: Uint, by: number) => bits.bitXor(bits.shiftRight(uint(by)));
  const once = folded(key.toVar(), 16).mul(uint(0x7feb352d)).toVar();
  return folded(folded(once, 15).mul(uint(0x846ca68b)).toVar(), 16).toVar();
}

const keyed = (key: Uint, whole: Float) => hash(key.bitXor(whole.toInt().toUint()));

const chanceOf = (key: Uint, which: number): Float =>
  hash(key.add(uint(which)))
    .shiftRight(uint(8))
    .toFloat()
    .div(2 ** 24);

/** A GPU's sine is accurate only within half a turn of zero. */
function level(turns: Float): Node<'vec3'> {
  const angle = turns.sub(round(turns)).mul(TAU);
  return vec3(cos(angle), 0, sin(angle));
}

/** `start` is the anchor's `from` and radius, and `end` its `to` and depth. Values are uniforms, so drifts share a shader. */
export function piece(
  { seed, motion }: Pick<Drift, 'seed' | 'motion'>,
  start: Node<'vec4'>,
  end: Node<'vec4'>,
  number: Float,
  { time, breeze, eye }: Moment,
): Piece {
  const [size, speed, carry, flutter] = [motion.size, motion.speed, motion.carry, motion.flutter].map(
    (value) => uniform(value),
  );
  const [floats, faces] = ['floating', 'facing'].map((pose) => uniform(Number(motion.pose === pose)));
  const [way, place] = [end.xyz.sub(start.xyz), end.xz.mul(4).floor()];
  const own = keyed(keyed(keyed(uniform(seed, 'uint'), place.x), place.y), number);
  const period = way
    .length()
    .max(0.01)
    .div(speed)
    .mul(mix(chanceOf(own, 0).mul(0.5).add(0.75), 1, floats));
  const lives = time.div(period).add(chanceOf(own, 1));
  const [life, key] = [lives.sub(lives.floor()), keyed(own, lives.floor())];
  const chance = (which: number) => chanceOf(key, which);
  const either = (which: number) => chance(which).mul(2).sub(1);

  const inCrown = level(chance(1))
    .mul(start.w, chance(0).sqrt())
    .add(vec3(0, end.w.mul(either(2), life.oneMinus()), 0));
  const abreast = vec3(way.z.negate(), 0, way.x).div(way.xz.length().max(1e-6)).mul(start.w, either(0));
  const beat = life.mul(period, speed.add(0.3));
  const wave = (pace: number, which: number) => level(beat.mul(pace / TAU).add(chance(which)));
  const blown = breeze.mul(carry, life).add(vec2(wave(1.7, 3).z, wave(1.1, 4).z).mul(flutter));
  const center = mix(inCrown, abreast, floats)
    .sub(way.mul(life.oneMinus()))
    .add(vec3(blown.x, 0, blown.y));

  const turned = level(chance(5).add(beat.mul(mix(float(0.15), 0.02, floats))));
  const pitch = mix(wave(2.6, 6), vec3(1, 0, 0), floats);
  const toward = eye
    .sub(end.xyz)
    .sub(center)
    .add(vec3(1e-4, 0, 0))
    .normalize();
  const across = vec3(toward.z, 0, toward.x.negate()).normalize();
  const tipped = vec3(turned.z.negate().mul(pitch.x), pitch.z, turned.x.mul(pitch.x));
  const half = size.mul(chance(7).mul(0.2).add(0.3));
  const [right, up] = [mix(turned, across, faces), mix(tipped, toward.cross(across), faces)];
  return { center, right: right.mul(half), up: up.mul(half), life, shade: chance(8) };
}
