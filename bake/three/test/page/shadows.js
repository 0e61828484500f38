import * as THREE from 'three/webgpu';

const CENTER = new THREE.Vector3(300, 0, -200);

/** Pictures of the wood's shadows alone, from above, and how many pipelines were built after the first. */
export async function shadows(stage) {
  const { scene, sun, renderer } = stage;
  renderer.shadowMap.enabled = sun.castShadow = true;
  Object.assign(sun.shadow.camera, { left: -70, right: 70, top: 70, bottom: -70, far: 300 });
  sun.target.position.copy(CENTER);
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(300, 300).rotateX(-Math.PI / 2),
    new THREE.ShadowNodeMaterial(),
  );
  floor.position.copy(CENTER);
  floor.receiveShadow = true;
  scene.add(floor, sun.target);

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
