import * as THREE from 'three/webgpu';

const CENTER = new THREE.Vector3(300, 0, -200);

/** Pictures of the wood's shadows alone, from above, and how many pipelines were built after the first. */
export async function shadows(stage) {
  const { scene, sun, renderer } = stage;
  renderer.shadowMap.enabled = sun.castShadow = true;
  Object.assign(sun.shadow.camera, { left: -70, right: 70, top: 70, bottom: -70, far: 300 });
  sun.target.position.copy(CENTER);
  addFloor(scene, CENTER);
  scene.add(sun.target);

  const invisible = (material) => (material.colorWrite = material.depthWrite = false);
  const bundle = await stage.load('wood', { onMaterial: invisible });
  const walker = new THREE.PerspectiveCamera();

  async function picture({ walkerHeight, cameraHeight, azimuth, strength }) {
    sun.position.setFromSphericalCoords(150, 0.9, azimuth).add(CENTER);
    walker.position.copy(CENTER).setY(walkerHeight);
    bundle.wind.strength = strength;
    bundle.update(walker, 5);
    stage.look([CENTER.x, cameraHeight, CENTER.z + 1, ...CENTER]);
    // three.js draws a shadow map once in an animation frame.
    await new Promise(requestAnimationFrame);
    return stage.picture();
  }

  bundle.wind.setWeather('storm', 0);
  const near = { walkerHeight: 2, cameraHeight: 70, azimuth: 1 };
  const calm = await picture({ ...near, strength: 0 });
  const afterFirstFrame = stage.pipelines;
  const storm = await picture({ ...near, strength: 2 });
  const far = [];
  for (const azimuth of [0, Math.PI / 2, Math.PI]) {
    far.push(await picture({ walkerHeight: 80, cameraHeight: 200, azimuth, strength: 0 }));
  }
  const built = stage.pipelines - afterFirstFrame;
  bundle.dispose();
  renderer.dispose();
  return { calm, storm, far, built };
}

/** The shadow of one near tree, and the triangles that it takes, in a fine map and in a coarse one. */
export async function coarserShadows(stage, name) {
  const { scene, sun, renderer } = stage;
  const invisible = (material) => (material.colorWrite = material.depthWrite = false);
  const bundle = await stage.load(name, { onMaterial: invisible });
  const { center } = (await bundle.collidersIn([-40, -40, 40, 40])).find(({ layer }) => layer === 'trees');
  for (const model of bundle.models) model.visible = model.extras.layer === 'trees';
  if (bundle.world) bundle.getObjectByName('terrain').visible = false;
  renderer.shadowMap.enabled = sun.castShadow = true;
  sun.position.setFromSphericalCoords(40, 0.7, 1).add(center);
  sun.target.position.copy(center);
  addFloor(scene, center.clone().setY(center.y + 2));
  scene.add(sun.target);

  const found = {};
  await bundle.settle(stage.look([center.x, center.y + 12, center.z + 12, ...center]));
  bundle.update(stage.camera, 0);
  stage.look([center.x, center.y + 35, center.z + 1, ...center]);
  Object.assign(sun.shadow.camera, { left: -10, right: 10, top: 10, bottom: -10 });
  // Texels of 2 cm and of 4 cm, where the impostor begins at 24 m.
  for (const [kind, size] of Object.entries({ fine: 1024, coarse: 512 })) {
    sun.shadow.mapSize.setScalar(size);
    await new Promise(requestAnimationFrame);
    const withShadows = stage.draw().triangles;
    // three.js draws a shadow map once in an animation frame.
    found[kind] = { triangles: withShadows - stage.draw().triangles, picture: await stage.picture() };
  }
  bundle.dispose();
  renderer.dispose();
  return found;
}

function addFloor(scene, at) {
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(300, 300).rotateX(-Math.PI / 2),
    new THREE.ShadowNodeMaterial(),
  );
  floor.position.copy(at);
  floor.receiveShadow = true;
  scene.add(floor);
}
