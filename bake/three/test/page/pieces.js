// Reads back what the loader's nodes compute for one piece of a drift.

import { screenCoordinate, uniform, vec4 } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { piece } from '/loader/drift/motion.js';
import { Wind } from '/loader/wind.js';

/** Each case's centre and life, its right and shade, and its up. */
export async function probePieces(renderer, settings, cases) {
  const [previous, target] = [
    renderer.getRenderTarget(),
    new THREE.RenderTarget(3, 1, { type: THREE.FloatType }),
  ];
  const results = [];
  renderer.setRenderTarget(target);
  for (const given of cases) {
    const wind = Object.assign(new Wind(settings), { strength: given.strength });
    wind.setWeather(given.weather, 0);
    wind.update(0);
    const { from, radius, to, depth } = given.anchor;
    const [start, end] = [
      [...from, radius],
      [...to, depth],
    ].map((values) => uniform(new THREE.Vector4(...values)));
    const moment = {
      time: uniform(given.time),
      breeze: uniform(wind.breeze),
      eye: uniform(new THREE.Vector3(...given.eye)),
    };
    const { center, right, up, life, shade } = piece(given, start, end, uniform(given.number), moment);
    const pixels = [vec4(center, life), vec4(right, shade), vec4(up, 0)].map((value, x) =>
      value.mul(screenCoordinate.x.floor().equal(x).toFloat()),
    );
    const material = Object.assign(new THREE.NodeMaterial(), {
      fragmentNode: pixels[0].add(pixels[1], pixels[2]),
      blending: THREE.NoBlending,
    });
    new THREE.QuadMesh(material).render(renderer);
    results.push([...(await renderer.readRenderTargetPixelsAsync(target, 0, 0, 3, 1))].slice(0, 11));
    material.dispose();
  }
  renderer.setRenderTarget(previous);
  return results;
}
