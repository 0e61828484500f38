// What is not in a bundle: sun, sky and haze, each following the weather.

import { GROUND_LIGHT, SKY_LIGHT, SUN_LIGHT } from '@bake/three';
import { SunLight } from 'three/addons/lights/SunLight.js';
import { SunLightNode } from 'three/addons/lights/SunLightNode.js';
import {
  fog,
  mix,
  mx_fractal_noise_float,
  positionView,
  positionWorldDirection,
  smoothstep,
  uniform,
  vec3,
} from 'three/tsl';
import { Color, HemisphereLight, MathUtils } from 'three/webgpu';

/** The share of the sky under cloud, and of light scattered in a kilometre. */
const AIR = {
  clear: { cloud: 0, haze: 0.09 },
  snow: { cloud: 0.7, haze: 0.8 },
  overcast: { cloud: 0.75, haze: 0.2 },
  rain: { cloud: 0.9, haze: 0.6 },
  storm: { cloud: 1, haze: 0.9 },
};

SunLight.registerNode(SunLightNode);

export class Outdoors {
  // The daylight that bake renders billboards in.
  #sun = new SunLight(new Color(...SUN_LIGHT), Math.PI);
  #sky = new HemisphereLight(new Color(...SKY_LIGHT), new Color(...GROUND_LIGHT), Math.PI);
  #cloud = uniform(AIR.clear.cloud);
  #haze = uniform(AIR.clear.haze);

  constructor(scene) {
    this.#sun.position.set(-0.73, 0.59, 0.34);
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(2048);
    this.#sun.shadow.camera.far = 220;
    this.#sun.shadow.normalBias = 0.05;
    scene.add(this.#sun, this.#sky);

    const horizon = mix(vec3(0.31, 0.42, 0.58), vec3(0.2, 0.22, 0.25), this.#cloud);
    scene.backgroundNode = skyColor(horizon, this.#cloud);
    scene.fogNode = fog(horizon, positionView.length().mul(this.#haze, -0.001).exp().oneMinus());
  }

  /** Drifts toward `weather`, and dims the bundle's baked pictures along with the sun. */
  update(bundle, weather, seconds) {
    this.#cloud.value = MathUtils.damp(this.#cloud.value, AIR[weather].cloud, 1, seconds);
    this.#haze.value = MathUtils.damp(this.#haze.value, AIR[weather].haze, 1, seconds);
    const cloud = this.#cloud.value;
    this.#sun.intensity = Math.PI * (1 - 0.92 * cloud);
    this.#sky.intensity = Math.PI * (1 + 0.4 * cloud);
    bundle.bakedLight.setScalar(1 - 0.45 * cloud);
  }
}

function skyColor(horizon, cloud) {
  const height = positionWorldDirection.y.max(0);
  const clear = mix(vec3(0.04, 0.13, 0.4), horizon, height.mul(-3.2).exp());
  const density = mx_fractal_noise_float(vec3(positionWorldDirection.xz.div(height.add(0.18)), 3), 5);
  const cover = smoothstep(0.1, 0.7, density.add(cloud.mul(1.3)));
  const clouds = mix(vec3(0.75), horizon.mul(density.mul(0.4).add(0.9)), cloud);
  return mix(horizon, mix(clear, clouds, cover), smoothstep(0, 0.15, height));
}
