// The address may set `tier`, `weather`, `camera` (eye and target: six numbers), `stand` (see walker.js) and `webgl`.

import { loadBundle, WEATHER } from '@bake/three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import * as THREE from 'three/webgpu';
import { Outdoors } from './outdoors.js';
import { Post } from './post.js';
import { viewpoint } from './viewpoint.js';
import { Walker } from './walker.js';

const query = new URLSearchParams(location.search);
const form = document.querySelector('form').elements;
const status = document.querySelector('#status');
const [message, progress] = status.children;

const renderer = new THREE.WebGPURenderer({ antialias: true, alpha: false, forceWebGL: query.has('webgl') });
renderer.shadowMap.enabled = true;
document.body.prepend(renderer.domElement);

const scene = new THREE.Scene();
const outdoors = new Outdoors(scene);
const camera = new THREE.PerspectiveCamera(45, 1, 0.3, 20_000);
const post = new Post(renderer, scene, camera);
const timer = new THREE.Timer();
const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

// For a bundle without terrain.
const floor = new THREE.Mesh(
  new THREE.CircleGeometry(15_000).rotateX(-Math.PI / 2).translate(0, -0.01, 0),
  new THREE.MeshStandardNodeMaterial({ color: 0x5d7040 }),
);
floor.receiveShadow = true;
scene.add(floor);

/** One of `orbit` and `walker` moves the camera. */
let bundle, orbit, walker;

async function show(tier) {
  status.hidden = progress.hidden = false;
  message.textContent = 'Loading';
  form.tier.disabled = true;
  try {
    const loaded = await loadBundle('/bundle', {
      renderer,
      tier,
      previous: bundle,
      warmUp: { scene, camera },
      skyColor: (direction) => outdoors.sky.color(direction),
      onProgress: (bytes, total) => (progress.value = bytes / total),
      onMaterial: (material) => (material.alphaToCoverage ||= material.alphaTest > 0),
    });
    if (!bundle) await aimAt(loaded);
    bundle?.dispose();
    scene.add((bundle = loaded));
    floor.visible = !bundle.tier.ground && !bundle.world?.directory.grid.terrain;
    bundle.wind?.setWeather(form.weather.value, 0);
    form.strength.disabled = !bundle.wind;
    form.strength.max = bundle.wind?.settings.max_strength ?? 2;
    offer(
      form.tier,
      bundle.index.tiers.map(({ name }) => name),
      bundle.tier.name,
    );
    status.hidden = true;
  } catch (error) {
    console.error(error);
    message.textContent = error.message;
    progress.hidden = true;
  }
  form.tier.disabled = false;
}

function offer(select, names, chosen) {
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

async function aimAt(bundle) {
  const [given, stand] = ['camera', 'stand'].map((key) => query.get(key)?.split(',').map(Number));
  if (stand || (bundle.world && !given)) {
    const { x, z } = bundle.bounds.getCenter(new THREE.Vector3());
    walker = new Walker(camera, renderer.domElement, stand ?? [x, z, 0, 40]);
    // The first wait brings the exact ground, and the second the cover around an eye on it.
    for (let wait = 0; wait < 2; wait++) {
      walker.update(bundle, 0);
      await bundle.settle(camera);
    }
    return;
  }
  const { eye, target } = given
    ? { eye: new THREE.Vector3(...given), target: new THREE.Vector3(...given.slice(3)) }
    : viewpoint(bundle);
  camera.position.copy(eye);
  orbit = Object.assign(new OrbitControls(camera, renderer.domElement), {
    target,
    enableDamping: true,
    screenSpacePanning: false,
  });
  await bundle.settle(camera);
}

/** Follows `bake watch`, or any other bake. */
async function follow() {
  const read = () =>
    fetch('/bundle/bundle.json', { cache: 'no-cache' })
      .then((response) => response.json())
      .then(JSON.stringify, () => '');
  for (let shown = JSON.stringify(bundle?.index); ;) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const latest = await read();
    if (!latest || latest === shown || form.tier.disabled) continue;
    shown = latest;
    await show(form.tier.value || undefined);
  }
}

function resize() {
  renderer.setPixelRatio(Math.min(devicePixelRatio, 1.5));
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}

function frame() {
  timer.update();
  if (!bundle) return;
  orbit?.update();
  walker?.update(bundle, timer.getDelta());
  const { position } = camera;
  position.y = Math.max(position.y, bundle.groundHeight(position.x, position.z) + 2 * camera.near);
  if (bundle.wind) bundle.wind.strength = form.strength.valueAsNumber;
  bundle.motionScale = reducedMotion.matches ? 0 : (bundle.post?.motion_scale ?? 1);
  bundle.update(camera, timer.getElapsed());
  outdoors.update(bundle, form.weather.value, timer.getDelta());
  post.render(bundle.post, outdoors.sun);

  const { drawCalls, triangles } = renderer.info.render;
  const backend = renderer.backend.isWebGPUBackend ? 'WebGPU' : 'WebGL2';
  form.counts.value = `${walker ? `${walker}, ` : ''}${backend}, ${drawCalls} draws and ${triangles.toLocaleString()} triangles with shadows`;
}

offer(form.weather, Object.keys(WEATHER), query.get('weather'));
form.weather.onchange = () => bundle?.wind?.setWeather(form.weather.value);
form.tier.onchange = () => show(form.tier.value);
addEventListener('resize', resize);
resize();
await show(query.get('tier') ?? undefined);
renderer.setAnimationLoop(frame);
follow();
