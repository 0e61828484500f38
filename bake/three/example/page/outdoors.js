// A bundle's `sky` as three.js's own lights, background and fog, following the weather.

import { PLAIN_SKY, relativeLight, skyInWeather, WEATHER } from '@bake/three';
import { SunLight } from 'three/addons/lights/SunLight.js';
import { SunLightNode } from 'three/addons/lights/SunLightNode.js';
import { HemisphereLight, MathUtils } from 'three/webgpu';
import { SkyNodes } from './sky.js';

SunLight.registerNode(SunLightNode);

export class Outdoors {
  sun = new SunLight(0xffffff, Math.PI);
  #ambient = new HemisphereLight(0xffffff, 0xffffff, Math.PI);
  sky = new SkyNodes();
  /** It eases here, since a bundle without wind has no weather of its own. */
  #weather = { ...WEATHER.clear };

  constructor(scene) {
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(2048);
    this.sun.shadow.camera.far = 220;
    this.sun.shadow.normalBias = 0.05;
    scene.add(this.sun, this.#ambient);
    scene.backgroundNode = this.sky.background();
    scene.fogNode = this.sky.fog();
  }

  /** Drifts toward `weather`, and dims the bundle's baked pictures along with the sun. */
  update(bundle, weather, seconds) {
    this.#weather.mean = MathUtils.damp(this.#weather.mean, WEATHER[weather].mean, 1, seconds);
    const clear = bundle.sky ?? PLAIN_SKY;
    const now = skyInWeather(clear, this.#weather);
    const { light, azimuth } = now;
    this.sun.position.setFromSphericalCoords(1, ...[90 - light.elevation, azimuth].map(MathUtils.degToRad));
    this.sun.color.fromArray(light.sun);
    this.#ambient.color.fromArray(light.sky);
    this.#ambient.groundColor.fromArray(light.ground);
    bundle.bakedLight.fromArray(relativeLight(light, clear.light));
    this.sky.update(now, this.sun.position, bundle);
  }
}
