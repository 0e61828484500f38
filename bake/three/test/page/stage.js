import * as THREE from 'three/webgpu';
import { loadBundle } from '/loader/index.js';

/** A renderer, a lit scene and a camera like the viewer's, drawing off screen. */
export class Stage {
  scene = new THREE.Scene();
  sun = new THREE.DirectionalLight(0xffffff, 4);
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
    this.sun.position.set(-0.72, 0.59, 0.36);
    this.scene.add(this.sun, new THREE.AmbientLight(0xffffff, 1.5));
    renderer.setRenderTarget(this.target);

    const create = renderer.backend.createRenderPipeline.bind(renderer.backend);
    renderer.backend.createRenderPipeline = (...args) => (this.pipelines++, create(...args));
  }

  async load(name, options) {
    const bundle = await loadBundle(`/out/${name}`, { renderer: this.renderer, ...options });
    this.scene.add(bundle);
    return bundle;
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
