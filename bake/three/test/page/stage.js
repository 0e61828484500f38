import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import * as THREE from 'three/webgpu';
import { GROUND_LIGHT, loadBundle, SKY_LIGHT, SUN_LIGHT } from '/loader/index.js';

/** A renderer, and daylight and a camera like the viewer's, drawing off screen. */
export class Stage {
  scene = new THREE.Scene();
  sun = new THREE.DirectionalLight(new THREE.Color(...SUN_LIGHT), Math.PI);
  sky = new THREE.HemisphereLight(new THREE.Color(...SKY_LIGHT), new THREE.Color(...GROUND_LIGHT), Math.PI);
  /** How many pipelines the back end has been asked to build. */
  pipelines = 0;

  static async create(backend, size) {
    const renderer = await new THREE.WebGPURenderer({ forceWebGL: backend === 'WebGL2' }).init();
    if (backend === 'WebGPU' && !renderer.backend.isWebGPUBackend)
      throw new Error('this browser has no WebGPU');
    return new Stage(renderer, size);
  }

  constructor(renderer, [width, height]) {
    this.renderer = renderer;
    this.target = new THREE.RenderTarget(width, height, { colorSpace: THREE.SRGBColorSpace });
    this.camera = new THREE.PerspectiveCamera(45, width / height, 0.5, 5000);
    this.sun.position.setFromSphericalCoords(
      1,
      THREE.MathUtils.degToRad(90 - 36),
      THREE.MathUtils.degToRad(-82),
    );
    this.scene.add(this.sun, this.sky);
    renderer.setRenderTarget(this.target);

    const create = renderer.backend.createRenderPipeline.bind(renderer.backend);
    renderer.backend.createRenderPipeline = (...args) => (this.pipelines++, create(...args));
  }

  async load(name, options) {
    const bundle = await loadBundle(`/out/${name}`, { renderer: this.renderer, ...options });
    this.scene.add(bundle);
    return bundle;
  }

  async loadWithStockLoader(file) {
    const ktx2 = new KTX2Loader().detectSupport(this.renderer);
    const loader = new GLTFLoader().setKTX2Loader(ktx2).setMeshoptDecoder(MeshoptDecoder);
    const { scene } = await loader.loadAsync(`/out/${file}`);
    ktx2.dispose();
    this.scene.add(scene);
    return scene;
  }

  /** Takes an eye and a target, as `bake view --camera` does. */
  look(view) {
    this.camera.position.fromArray(view);
    this.camera.lookAt(...view.slice(3));
    return this.camera;
  }

  draw() {
    this.renderer.info.reset();
    this.renderer.render(this.scene, this.camera);
    const { drawCalls, triangles } = this.renderer.info.render;
    return { draws: drawCalls, triangles };
  }

  /** The pictures of a bundle from each view in turn, in a storm. */
  async pictures(name, views, time) {
    const [bundle, pictures] = [await this.load(name), []];
    bundle.wind.setWeather('storm', 0);
    for (const view of views) {
      await bundle.settle(this.look(view));
      bundle.update(this.camera, time);
      pictures.push(await this.picture());
    }
    bundle.dispose();
    return pictures;
  }

  /** RGBA bytes, top row first. */
  async picture() {
    this.draw();
    const { width, height } = this.target;
    const bytes = await this.renderer.readRenderTargetPixelsAsync(this.target, 0, 0, width, height);
    const rows = Array.from({ length: height }, (_, y) => [
      ...bytes.subarray(4 * width * y, 4 * width * (y + 1)),
    ]);
    return Uint8Array.from((this.renderer.backend.isWebGLBackend ? rows.reverse() : rows).flat());
  }
}
