// Reads back the loader's shader maths for fades, growth and impostors.

import {
  float,
  Fn,
  positionLocal,
  screenCoordinate,
  step,
  uniform,
  vec3,
  vec4,
  vertexIndex,
} from 'three/tsl';
import * as THREE from 'three/webgpu';
import { createDraw, disposeDraw } from '/loader/draw.js';
import { distancesOf, placeInTile } from '/loader/fade.js';
import { facing, ImpostorViews, lift } from '/loader/impostor.js';
import { GPU_STRIDE } from '/loader/instances.js';
import { Materials } from '/loader/materials.js';

/** Makes a material cover the target with a triangle, and write one of `values` to each column. */
function report(material, values) {
  const corner = (index) => vertexIndex.equal(index).toFloat().mul(4).sub(1);
  const inColumn = (value, index) =>
    vec4(value, 1).mul(step(screenCoordinate.x.sub(index + 0.5).abs(), 0.25));
  material.vertexNode = vec4(corner(1), corner(2), 0, 1);
  material.fragmentNode = Fn(() => values.map(inColumn).reduce((sum, value) => sum.add(value)))();
  material.blending = THREE.NoBlending;
  return material;
}

/** Draws a mesh with such a material, and gives its values. */
async function read(renderer, mesh, count) {
  const [previous, target] = [
    renderer.getRenderTarget(),
    (read.target ??= new THREE.RenderTarget(9, 1, { type: THREE.FloatType })),
  ];
  mesh.frustumCulled = false;
  renderer.setRenderTarget(target);
  renderer.render(new THREE.Scene().add(mesh), new THREE.PerspectiveCamera());
  renderer.setRenderTarget(previous);
  const pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, count, 1);
  return Array.from({ length: count }, (_, i) => [...pixels.subarray(4 * i, 4 * i + 3)]);
}

/** The vertex (1, 1, 1), three times. */
const triangle = () =>
  new THREE.BufferGeometry().setAttribute('position', new THREE.Float32BufferAttribute(Array(9).fill(1), 3));

/** For each case and each LOD: where the vertex goes, and the share of pixels. The eye is at the origin. */
export async function fades(renderer, { layer, model, lods, range }, cases) {
  const materials = new Materials(renderer, null, (material) =>
    report(material, [positionLocal, vec3(materials.placement.share, 0)]),
  );
  materials.placement.hasEye.value = 1;
  const buffer = new THREE.InstancedInterleavedBuffer(new Float32Array(GPU_STRIDE), GPU_STRIDE);
  const draw = createDraw(new THREE.Mesh(triangle(), new THREE.MeshStandardMaterial()), buffer, materials);
  draw.geometry.instanceCount = 1;
  const [starts, found] = [lods.map(({ distance }) => distance), []];
  for (const { given, max_distance } of cases) {
    buffer.set([
      ...given.pivot,
      0,
      0,
      0,
      1,
      ...given.scale,
      1,
      1,
      1,
      max_distance,
      given.rise,
      range,
    ]).needsUpdate = true;
    found.push([]);
    for (let lod = 0; lod <= starts.length; lod++) {
      draw.distances = distancesOf(layer, starts, lod, model.horizon);
      // Every pivot is in the second quarter.
      placeInTile(draw.distances, { center: [-1, 1], range }, 0b0010);
      const [position, share] = await read(renderer, draw, 2);
      found.at(-1).push({ position, share: share.slice(0, 2) });
    }
  }
  disposeDraw(draw);
  materials.dispose();
  return found;
}

export async function sights(renderer, impostor, cases) {
  const views = new ImpostorViews(impostor, { grid: [7, 6] }, { width: 64, height: 64 });
  const [eye, offset, sharpness] = [new THREE.Vector4(), new THREE.Vector2(), 0].map((value) =>
    uniform(value),
  );
  const [normal, light] = [0, 1].map(() => uniform(new THREE.Vector3()));
  const sight = views.sight(eye);
  const [corner, blend] = [views.corner(sight, offset), views.blend(sight, sharpness)];
  const [along, middle] = views.axes(blend[0]);
  const values = [
    sight.toward,
    views.scale(offset),
    corner,
    along(corner.sub(views.center)).add(middle),
    vec3(facing(normal, light, sight.toward), views.sunGain(light, sight.toward, sight.toward.y)),
    lift(normal, float(0.75), light, sight.toward),
    ...blend,
  ];
  const [mesh, found] = [new THREE.Mesh(triangle(), report(new THREE.NodeMaterial(), values)), []];
  for (const { given } of cases) {
    eye.value.fromArray(given.eye);
    offset.value.fromArray(given.offset);
    normal.value.fromArray(given.normal);
    light.value.fromArray(given.light);
    sharpness.value = given.sharpness;
    const [toward, scale, corner, projected, lit, lift, ...views] = await read(renderer, mesh, values.length);
    found.push({ toward, scale, corner, projected, lit, lift, views });
  }
  mesh.geometry.dispose();
  mesh.material.dispose();
  return found;
}
