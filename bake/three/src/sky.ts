/** A sky's values in any weather: a port of `bake/bundle/src/sky.rs`, which the tests compare it with. */

import { MathUtils } from 'three/webgpu';
import { type Light, type Sky, WEATHER } from './format.js';
import type { Weather } from './wind.js';

type Rgb = [number, number, number];

const each = (channel: (i: number) => number): Rgb => [channel(0), channel(1), channel(2)];
const scaled = (color: Rgb, by: number) => each((i) => color[i] * by);
const mixed = (from: Rgb, to: Rgb, share: number) => each((i) => MathUtils.lerp(from[i], to[i], share));

function grey(color: Rgb): Rgb {
  const luminance = 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2];
  return mixed(color, [luminance, luminance, luminance], 0.7);
}

/** As the wind rises, clouds close, the sun dims, colours grey and the air thickens. */
export function skyInWeather(sky: Sky, { mean }: Weather): Sky {
  const gloom = Math.sqrt(
    MathUtils.clamp(MathUtils.inverseLerp(WEATHER.clear.mean, WEATHER.storm.mean, mean), 0, 1),
  );
  const closed = Math.min(1.35 * gloom, 1);
  const { light, clouds } = sky;
  const dull = scaled(grey(sky.horizon), 1 - 0.55 * gloom);
  const scattered = scaled(grey(each((i) => light.sky[i] + 0.25 * light.sun[i])), 1 - 0.45 * gloom);
  return {
    ...sky,
    light: {
      ...light,
      sun: scaled(light.sun, 1 - 0.92 * closed),
      sky: mixed(light.sky, scattered, closed),
      ground: scaled(light.ground, 1 - 0.4 * gloom),
    },
    stars: sky.stars * (1 - closed),
    zenith: mixed(sky.zenith, scaled(dull, 0.7), closed),
    horizon: mixed(sky.horizon, dull, closed),
    glow: scaled(sky.glow, 1 - 0.9 * closed),
    clouds: {
      ...clouds,
      coverage: MathUtils.lerp(clouds.coverage, 1, closed),
      color: mixed(clouds.color, scaled(dull, 1.15), closed),
      shade: mixed(clouds.shade, scaled(dull, 0.5), closed),
    },
    haze: sky.haze / (1 + 4 * gloom * gloom),
  };
}

/** The factor that takes a picture of a tree from the light it was made in to another. */
export function relativeLight(light: Light, madeIn: Light): Rgb {
  const onACrown = ({ sun, sky, ground }: Light, i: number) =>
    MathUtils.lerp(ground[i], sky[i], 0.65) + 0.4 * sun[i] + 1e-4;
  return each((i) => onACrown(light, i) / onACrown(madeIn, i));
}
