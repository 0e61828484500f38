/** Waves, foam and caustics: a port of `bake/bundle/src/water.wgsl`, which gives the reasons. */

import { dFdx, dFdy, float, max, mix, smoothstep, uv, vec2, vec4 } from 'three/tsl';
import type { Node } from 'three/webgpu';

type Float = Node<'float'>;
type Vec2 = Node<'vec2'>;

const WAVES = 10;

/** Metres of U and V from one pixel to the next. */
const [across, down] = [dFdx(uv()), dFdy(uv())];
const pixel = across.length().mul(down.length()).sqrt();

/** The slope of the waves at `at` along U and V, and the variance of the slopes of those too small to draw. */
export function waves(at: Vec2, steepness: Float, time: Float): { slope: Vec2; roughness: Float } {
  let [sum, lost]: [Vec2, Float] = [vec2(0), float(0)];
  for (let [i, x, y] = [0, 0.55, 0.7]; i < WAVES; i++) {
    const [wave, number] = [vec2(x, y), Math.hypot(x, y)];
    const phase = wave
      .dot(at)
      .add(sum.x.sub(sum.y).mul(0.9))
      .sub(time.mul(1.6 * Math.sqrt(number)));
    const shown = float(1.5)
      .sub(vec2(wave.dot(across), wave.dot(down)).length())
      .saturate();
    sum = sum.add(vec2(x / number, y / number).mul(shown, phase.cos()));
    lost = lost.add(shown.mul(shown).oneMinus());
    [x, y] = [1.48 * (-0.7374 * x - 0.6755 * y), 1.48 * (0.6755 * x - 0.7374 * y)];
  }
  return { slope: sum.mul(steepness), roughness: steepness.mul(steepness, lost, 0.5).add(0.00015) };
}

/** The share of the surface that is white. `at` moves with the water. */
export function foam(at: Vec2, strength: Float, shore: Float, churn: Float, time: Float): Float {
  const reach = time
    .mul(1.3)
    .add(uv().dot(vec2(0.7, 0.4)))
    .sin()
    .mul(0.25)
    .add(0.7);
  const lapping = shore.div(reach).oneMinus().saturate();
  const amount = max(lapping.mul(0.5), churn.mul(0.8)).mul(strength, 2).saturate();
  const streaks = noise(at.mul(vec2(2.6, 0.45)), pixel.mul(2.6));
  const bubbles = noise(at.mul(vec2(8, 2.5)).add(streaks.mul(2)), pixel.mul(8));
  const surges = noise(at.mul(vec2(0.45, 0.09)), pixel.mul(0.45));
  const thickness = amount.add(0.2).sub(streaks.mul(0.45)).sub(bubbles.mul(0.35)).sub(surges.mul(0.4));
  return amount
    .mul(4)
    .saturate()
    .mul(smoothstep(-0.1, 0.75, thickness));
}

/** The sunlight that waves gather on the bed. `bed` is the place on it that is seen, and moves with the water. */
export function caustics(bed: Vec2, strength: Float, depth: Float, time: Float): Float {
  const [at, drift] = [bed.mul(2.2), time.mul(0.4)];
  const first = noise(at.add(drift), float(0));
  const second = noise(vec2(at.x.add(at.y), at.y.sub(at.x)).mul(0.8).sub(drift), float(0));
  const lines = first.sub(second).abs().mul(-14).exp();
  return lines.mul(strength, depth.mul(4).saturate(), pixel.mul(5).oneMinus().saturate());
}

function noise(at: Vec2, cellsAPixel: Float): Float {
  const cell = at.floor();
  const corners = vec4(cell, cell.add(1));
  const wrapped = corners.sub(corners.div(71).floor().mul(71)).add(vec4(26, 161, 26, 161));
  const squares = wrapped.mul(wrapped);
  const values = squares.xzxz.mul(squares.yyww).div(951.1357).fract();
  const [x, y] = [smoothstep(0, 1, at.x.sub(cell.x)), smoothstep(0, 1, at.y.sub(cell.y))];
  const rows = mix(values.xz, values.yw, x);
  return mix(mix(rows.x, rows.y, y), 0.5, cellsAPixel.mul(2).sub(0.5).saturate());
}
