// The address may set `tier`, `weather`, `camera` (eye and target: six numbers) and `webgl`.

import { loadBundle, WEATHER } from '@bake/three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import * as THREE from 'three/webgpu';
import { Outdoors } from './outdoors.js';
import { viewpoint } from './viewpoint.js';

const query = new URLSearchParams(location.search);
const form = document.querySelector('form').elements;
const status = document.querySelector('#status');
const [message, progress] = status.children;

const renderer = new THREE.WebGPURenderer({ antialias: true, alpha: false, forceWebGL: query.has('webgl') });
renderer.shadowMap.enabled = true;
renderer.toneMapping = THREE.ACESFilmicToneMapping;
renderer.toneMappingExposure = 1.15;
document.body.prepend(renderer.domElement);

const scene = new THREE.Scene();
const outdoors = new Outdoors(scene);
const camera = new THREE.PerspectiveCamera(45, 1, 0.3, 20_000);
const controls = new OrbitControls(camera, renderer.domElement);
controls.enableDamping = true;
controls.screenSpacePanning = false;
const timer = new THREE.Timer();

// For a bundle without terrain.
const floor = new THREE.Mesh(
  new THREE.CircleGeometry(15_000).rotateX(-Math.PI / 2).translate(0, -0.01, 0),
  new THREE.MeshStandardNodeMaterial({ color: 0x5d7040 }),
);
floor.receiveShadow = true;
scene.add(floor);

let bundle;

async function show(tier) {
  status.hidden = progress.hidden = false;
  message.textContent = 'Loading';
  form.tier.disabled = true;
  try {
    const loaded = await loadBundle('/bundle', {
      renderer,
      tier,
      warmUp: { scene, camera },
      onProgress: (bytes, total) => (progress.value = bytes / total),
      onMaterial: (material) => (material.alphaToCoverage ||= material.alphaTest > 0),
    });
    if (bundle) bundle.dispose();
    else aimAt(loaded);
    scene.add((bundle = loaded));
    floor.visible = !bundle.tier.ground;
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

function aimAt(bundle) {
  const { eye, target } = viewpoint(bundle);
  const given = query.get('camera')?.split(',').map(Number);
  camera.position.copy(given ? eye.fromArray(given) : eye);
  controls.target.copy(given ? target.fromArray(given, 3) : target);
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
  controls.update();
  const { position } = camera;
  position.y = Math.max(position.y, bundle.groundHeight(position.x, position.z) + 2 * camera.near);
  outdoors.update(bundle, form.weather.value, timer.getDelta());
  if (bundle.wind) bundle.wind.strength = form.strength.valueAsNumber;
  bundle.update(camera, timer.getElapsed());
  renderer.render(scene, camera);

  const { drawCalls, triangles } = renderer.info.render;
  const backend = renderer.backend.isWebGPUBackend ? 'WebGPU' : 'WebGL2';
  form.counts.value = `${backend}, ${drawCalls} draws and ${triangles.toLocaleString()} triangles with shadows`;
}

offer(form.weather, Object.keys(WEATHER), query.get('weather'));
form.weather.onchange = () => bundle?.wind?.setWeather(form.weather.value);
form.tier.onchange = () => show(form.tier.value);
addEventListener('resize', resize);
resize();
await show(query.get('tier') ?? undefined);
renderer.setAnimationLoop(frame);
