// Reads back what the loader's own materials compute for one vertex.

import { positionLocal, varying, vec4, vertexIndex } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { maxDistancesOfTrees } from '/loader/thinning.js';
import { createDraw, disposeDraw } from '/loader/draw.js';
import { InstanceList, MAX_DISTANCE } from '/loader/instances.js';
import { Materials } from '/loader/materials.js';
import { billboardUv, TREE, WIND_WEIGHTS } from '/loader/placement.js';
import { Wind } from '/loader/wind.js';

/** Part of each pivot goes in its batch's origin. */
const ORIGIN = new THREE.Vector3(64, 8, -128);

/** `kind` is `mesh`, `instanced` or `merged`. Returns each case's position less its pivot, and its UV shift. */
export async function probe(renderer, settings, kind, cases) {
  const materials = new Materials(renderer, new Wind(settings.wind), (material) =>
    report(material, kind, settings.views),
  );
  const sources = new Map();
  const sourceOf = (given) => {
    const key = String([given.class, kind === 'mesh' ? !given.weights : given.weights]);
    if (!sources.has(key)) sources.set(key, source(kind, given, settings.views));
    return sources.get(key);
  };
  const [previous, target] = [
    renderer.getRenderTarget(),
    new THREE.RenderTarget(2, 1, { type: THREE.FloatType }),
  ];
  const [scene, batch, results] = [new THREE.Scene(), new THREE.Group(), []];
  scene.add(batch);
  batch.position.copy(ORIGIN);
  renderer.setRenderTarget(target);

  for (const given of cases) {
    const pivot = new THREE.Vector3(...given.pivot).sub(ORIGIN);
    const { geometry, instances } = (kind === 'merged' ? merged : instanced)(kind, given, pivot);
    const draw = createDraw(new THREE.Mesh(geometry, sourceOf(given)), instances.buffer, materials);
    draw.geometry.instanceCount = 1;
    if (kind === 'merged')
      draw.geometry.setAttribute(
        MAX_DISTANCE,
        maxDistancesOfTrees(1, () => Infinity),
      );
    draw.frustumCulled = false;
    batch.children.forEach((earlier) => (earlier.visible = false));
    batch.add(draw);
    materials.wind.strength = given.strength;
    materials.wind.setWeather(given.weather, 0);
    materials.wind.update(given.time);
    renderer.render(scene, camera(given));
    const [x, y, z, , u, v] = await renderer.readRenderTargetPixelsAsync(target, 0, 0, 2, 1);
    results.push({ offset: new THREE.Vector3(x, y, z).sub(pivot).toArray(), uvShift: [u, v] });
  }

  renderer.setRenderTarget(previous);
  batch.children.forEach(disposeDraw);
  materials.dispose();
  return results;
}

function source(kind, { class: windClass, weights }, views) {
  const keywords = [
    `WIND_${windClass.toUpperCase()}`,
    ...(weights ? ['WIND_WEIGHTS'] : []),
    ...(kind === 'mesh' ? [] : ['BILLBOARD', 'MULTI_VIEW']),
  ];
  return new THREE.MeshStandardMaterial({
    map: new THREE.Texture(),
    userData: { bake: { keywords, views, wind_weights: kind === 'mesh' ? undefined : weights } },
  });
}

/** Covers the target with the triangle, and writes the position to its left pixel and the UV to its right. */
function report(material, kind, views) {
  const corner = (index) => vertexIndex.equal(index).toFloat().mul(4).sub(1);
  const uv = billboardUv(kind === 'mesh' ? undefined : views);
  material.vertexNode = vec4(corner(1), corner(2), 0, 1);
  material.fragmentNode = varying(corner(1))
    .lessThan(0)
    .select(vec4(positionLocal, 1), vec4(uv, 0, 1));
  material.blending = THREE.NoBlending;
}

function instanced(kind, { position, rotation, scale, weights }, pivot) {
  const geometry = triangle({
    position: kind === 'mesh' ? position : [0, 0, 0],
    uv1: position.slice(0, 2),
    [WIND_WEIGHTS]: (weights ?? [0, 0, 0, 0]).map((byte) => byte / 255),
  });
  return { geometry, instances: one([...pivot, ...rotation, ...scale]) };
}

function merged(_, { position: [right, up], scale: [x, y, z], yaw }, pivot) {
  const geometry = triangle({
    position: [...pivot],
    uv1: [(right * (x + z)) / 2, up * y],
    [TREE]: [1, 1, 1, yaw],
  });
  return { geometry, instances: one([0, 0, 0, 0, 0, 0, 1, 1, 1, 1]) };
}

/** The same vertex three times. */
function triangle(vertex) {
  const geometry = new THREE.BufferGeometry();
  for (const [name, values] of Object.entries({ uv: [0, 0], ...vertex })) {
    geometry.setAttribute(
      name,
      new THREE.Float32BufferAttribute([values, values, values].flat(), values.length),
    );
  }
  return geometry;
}

function one(transform) {
  const list = new InstanceList(Float32Array.of(...transform, 1, 1, 1));
  list.add(0);
  return list;
}

function camera({ pivot, back, right, orthographic }) {
  const camera = orthographic ? new THREE.OrthographicCamera() : new THREE.PerspectiveCamera();
  const [x, z] = [new THREE.Vector3(...right), new THREE.Vector3(...back)];
  camera.quaternion.setFromRotationMatrix(new THREE.Matrix4().makeBasis(x, z.clone().cross(x), z));
  // Where a light stands must not matter.
  if (!orthographic) camera.position.fromArray(pivot).addScaledVector(z, 40);
  return camera;
}
