/** Wind: a port of `bake/bundle/src/wind.rs`, which the tests compare it with. */

import { cos, dot, float, fract, renderGroup, round, saturate, sin, uniform, vec2, vec3 } from 'three/tsl';
import { MathUtils, type Node, Vector2 } from 'three/webgpu';
import { WEATHER, type Wind as WindSettings, type WindClass } from './format.js';

const TAU = 2 * Math.PI;

/** The steady and the gusting share of the wind. */
export interface Weather {
  mean: number;
  gust: number;
}

export type SwayingClass = Exclude<WindClass, 'still'>;

export class Wind {
  /** From 0 to the bundle's `max_strength`. More is taken as that, since bounds would not hold. */
  strength = 1;
  /** Where it blows to: degrees from +Z toward +X. */
  direction: number;

  /** @internal The wind as it carries drifts: shorter than 1 however strong it is. */
  readonly breeze = new Vector2();

  /** Weather changes in real time, whatever the clock's scale. */
  #realTime = 0;
  #change = { from: WEATHER.clear as Weather, to: WEATHER.clear as Weather, start: 0, seconds: 0 };
  readonly #time = uniform(0).setGroup(renderGroup);
  readonly #heading = uniform(new Vector2()).setGroup(renderGroup);
  /** The weather's mean and gust, both times the strength. */
  readonly #force = uniform(new Vector2()).setGroup(renderGroup);

  constructor(readonly settings: WindSettings) {
    this.direction = settings.direction;
  }

  /** As of the last update. */
  get weather(): Weather {
    const { from, to, start, seconds } = this.#change;
    const share = seconds > 0 ? MathUtils.smoothstep(this.#realTime, start, start + seconds) : 1;
    return {
      mean: MathUtils.lerp(from.mean, to.mean, share),
      gust: MathUtils.lerp(from.gust, to.gust, share),
    };
  }

  /** Eases to another weather. That changes amplitudes and never a phase, so plants do not jump. */
  setWeather(weather: keyof typeof WEATHER | Weather, seconds = 4): void {
    if (typeof weather === 'string' && !Object.hasOwn(WEATHER, weather)) {
      throw new Error(`there is no weather "${weather}": choose from ${Object.keys(WEATHER).join(', ')}`);
    }
    const to = typeof weather === 'string' ? WEATHER[weather] : weather;
    this.#change = { from: this.weather, to, start: this.#realTime, seconds };
  }

  /** @internal */
  update(time: number, clock = time): void {
    [this.#realTime, this.#time.value] = [time, clock];
    const { mean, gust } = this.weather;
    const angle = MathUtils.degToRad(this.direction);
    this.#heading.value.set(Math.sin(angle), Math.cos(angle));
    this.#force.value
      .set(mean, gust)
      .multiplyScalar(MathUtils.clamp(this.strength, 0, this.settings.max_strength));
    const force = this.#force.value.x + 0.5 * this.#force.value.y;
    this.breeze.copy(this.#heading.value).multiplyScalar(force / (force + 0.6));
  }

  /**
   * @internal How far a vertex with weights moves, from its pivot and its offset from that, in the bundle's space.
   * `height` is above the pivot, scaled but not turned.
   */
  bend(
    weights: Node<'vec4'>,
    pivot: Node<'vec3'>,
    offset: Node<'vec3'>,
    height: Node<'float'>,
  ): Node<'vec3'> {
    const { lean, branch, flutter, canopy_height: canopy } = this.settings;
    const slopes = weights.xyz.mul(weights.xyz, vec3(lean, branch, flutter), 8 / Math.max(canopy, 0.5));
    const ripple = dot(offset, vec3(1.3, 2, 0.9)).div(offset.length().max(1e-3));
    const swing = this.#time.mul(weights.w.mul(3).add(1), 1.1).add(ripple);
    const slope = this.#push(slopes, pivot, offset, swing);
    return vec3(slope.x, 1, slope.y)
      .normalize()
      .sub(vec3(0, 1, 0))
      .mul(height.max(0));
  }

  /** @internal How far a vertex without weights moves. */
  sway(windClass: SwayingClass, pivot: Node<'vec3'>, offset: Node<'vec3'>): Node<'vec3'> {
    const { lean, branch, flutter, canopy_height: canopy } = this.settings;
    const h = saturate(offset.y.div(Math.max(canopy, 0.5)));
    const metres = windClass === 'foliage' ? vec3(lean, branch, flutter) : vec3(lean, 0, 0);
    const d = this.#push(metres.mul(vec3(h, h, 1), h), pivot, offset, this.#time.mul(1.1).add(h.mul(2)));
    // A bent stem keeps its length, so its tip sinks.
    return vec3(d.x, dot(d, d).mul(-0.5).div(h.mul(canopy).max(0.5)), d.y);
  }

  /** The level sum of lean, swing and flutter. */
  #push(
    amplitudes: Node<'vec3'>,
    pivot: Node<'vec3'>,
    offset: Node<'vec3'>,
    swing: Node<'float'>,
  ): Node<'vec2'> {
    const along = this.#heading;
    const wave = (frequency: number, phase: Node<'float'>) =>
      wrappedSin(this.#time.mul(frequency).add(phase));
    const phase = dot(pivot.xz, vec2(0.137, 0.291));
    const gusting = float(0.5).add(wave(0.05, phase).mul(0.5), wave(0.13, phase.mul(1.7)).mul(0.25));
    const sizes = amplitudes.mul(this.#force.x.add(this.#force.y.mul(gusting)));
    const hash = fract(dot(offset, vec3(1.31, 1.73, 2.17)))
      .mul(2)
      .sub(1)
      .abs()
      .mul(0.999);
    const leaning = along.mul(sizes.x, wave(0.35, phase).mul(0.2).add(0.8));
    const swinging = along
      .add(vec2(along.y.negate(), along.x).mul(0.35))
      .mul(sizes.y, wrappedSin(swing.add(phase)));
    return leaning.add(
      swinging,
      vec2(cos(hash.mul(TAU)), sin(hash.mul(TAU))).mul(sizes.z, wave(6, hash.mul(7))),
    );
  }
}

/** A GPU's sine is accurate only within half a turn of zero, and both time and phase run to thousands. */
function wrappedSin(angle: Node<'float'>): Node<'float'> {
  return sin(angle.sub(round(angle.div(TAU)).mul(TAU)));
}
