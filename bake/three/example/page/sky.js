// The sky and the air as nodes. Every value is a uniform, so no change of weather or bundle builds a shader.

import {
  cameraPosition,
  float,
  fog,
  mix,
  mx_cell_noise_float,
  mx_fractal_noise_float,
  mx_noise_float,
  positionWorld,
  positionWorldDirection,
  smoothstep,
  uniform,
  vec3,
} from 'three/tsl';
import { MathUtils, Vector2, Vector3 } from 'three/webgpu';

/** The standard deviation of one octave of three.js's noise. */
const DEVIATION = 0.26;

export class SkyNodes {
  #vectors = uniforms(['toSun', 'sun', 'zenith', 'horizon', 'glow', 'cloud', 'shade'], () => new Vector3());
  #pairs = uniforms(['edge', 'shift', 'rim'], () => new Vector2());
  #numbers = uniforms(
    ['octaves', 'deviation', 'moon', 'stars', 'haze', 'fog', 'level', 'fade', 'rimWidth'],
    () => 0,
  );

  update(
    { light, zenith, horizon, glow, clouds, moon, stars, haze, fog, rim },
    toSun,
    { effects, wind, clock },
  ) {
    const vectors = {
      toSun: toSun.toArray(),
      sun: light.sun,
      zenith,
      horizon,
      glow,
      cloud: clouds.color,
      shade: clouds.shade,
    };
    for (const [name, value] of Object.entries(vectors)) this.#vectors[name].value.fromArray(value);
    // In standard deviations of the noise, so that clouds cover as much at any number of octaves.
    const middle = 4.91 * ((1 - clouds.coverage) ** 0.14 - clouds.coverage ** 0.14);
    this.#pairs.edge.value.set(middle - clouds.softness, middle + clouds.softness);
    const heading = MathUtils.degToRad(wind?.settings.direction ?? 225);
    this.#pairs.shift.value.set(Math.sin(heading), Math.cos(heading)).multiplyScalar(clouds.speed * clock);
    this.#pairs.rim.value.fromArray(rim?.size ?? [1e9, 1e9]).multiplyScalar(0.5);
    const numbers = {
      octaves: effects.cloud_octaves,
      deviation: DEVIATION * Math.sqrt((1 - 0.25 ** effects.cloud_octaves) / 0.75),
      moon: Number(moon),
      stars,
      haze: 1 / haze,
      fog: fog ? 1 / fog.distance : 0,
      level: fog?.level ?? 0,
      fade: fog?.fade ?? 1,
      rimWidth: rim?.width ?? 1,
    };
    for (const [name, value] of Object.entries(numbers)) this.#numbers[name].value = value;
  }

  background() {
    const [{ toSun, sun }, { moon, stars }] = [this.#vectors, this.#numbers];
    const direction = positionWorldDirection;
    const toward = direction.dot(toSun);
    const seas = smoothstep(-0.2, 0.3, mx_noise_float(direction.mul(110)));
    const face = vec3(0.34, 0.37, 0.4).mul(mix(1, 0.4, seas), smoothstep(0.99972, 0.99975, toward));
    const disc = mix(sun.mul(4, smoothstep(0.9998, 0.9999, toward)), face, moon);
    const cells = direction.mul(220);
    const point = smoothstep(0.1, 0.4, cells.fract().sub(0.5).length()).oneMinus();
    const star = mx_cell_noise_float(cells).pow(60).mul(point, stars, direction.y.max(0).sqrt());
    return this.color(direction, disc.add(star));
  }

  /** With the light of whatever lies `beyond` the clouds. */
  color(direction, beyond = vec3(0)) {
    const { zenith, cloud, shade } = this.#vectors;
    const [{ edge, shift }, { octaves, deviation }] = [this.#pairs, this.#numbers];
    const height = direction.y.max(0);
    const clear = mix(zenith, this.#horizon(direction), height.mul(-3.2).exp()).add(this.#halo(direction));

    const at = direction.xz.div(height.add(0.18)).sub(shift);
    const density = mx_fractal_noise_float(vec3(at.mul(0.8), 0.37), octaves.toInt()).div(deviation);
    const cover = smoothstep(edge.x, edge.y, density).mul(smoothstep(0.02, 0.25, height));
    const lit = density.sub(edge.y.max(-0.5)).mul(-0.3).add(0.75).saturate();
    const clouds = mix(shade, cloud.add(this.#halo(direction).mul(1.5)), lit);
    const color = mix(clear.add(beyond.mul(cover.oneMinus())), clouds, cover.mul(0.85));
    return mix(this.#haze(direction), color, this.#throughFog(direction.mul(1e5)).mul(height.sign()));
  }

  /** It has the colour of the sky at the horizon, so the terrain's edge has no seam. */
  fog() {
    const [{ haze, rimWidth }, relative] = [this.#numbers, positionWorld.sub(cameraPosition)];
    const [away, direction] = [relative.length(), relative.normalize()];
    const inside = smoothstep(
      0,
      1,
      this.#pairs.rim.sub(positionWorld.xz.abs()).div(rimWidth.min(away.mul(0.5))),
    );
    const withinRim = mix(inside.x.mul(inside.y), 1, smoothstep(0, 0.04, direction.y));
    return fog(
      this.#haze(direction),
      away.mul(haze).negate().exp().mul(this.#throughFog(relative), withinRim).oneMinus(),
    );
  }

  #horizon(direction) {
    const { toSun, horizon, glow } = this.#vectors;
    return horizon.add(glow.mul(direction.dot(toSun).max(0).pow3()));
  }

  #halo(direction) {
    return this.#vectors.sun.mul(0.2, direction.dot(this.#vectors.toSun).max(1e-6).pow(64));
  }

  #haze(direction) {
    return this.#horizon(direction).add(this.#halo(direction));
  }

  #throughFog(relative) {
    const { fog, level, fade } = this.#numbers;
    const column = (height) => height.min(0).add(fade.mul(height.max(0).div(fade).negate().exp().oneMinus()));
    const [eye, rise] = [
      cameraPosition.y.sub(level),
      relative.y.abs().lessThan(0.01).select(float(0.01), relative.y),
    ];
    return fog
      .mul(
        relative.length(),
        column(eye)
          .sub(column(eye.add(rise)))
          .div(rise),
      )
      .exp();
  }
}

function uniforms(names, initial) {
  return Object.fromEntries(names.map((name) => [name, uniform(initial())]));
}
