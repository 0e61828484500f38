/** Builds every pipeline of a bundle ahead of need, from `materials.gltf`. */

import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { Box3, DataTexture, Group, Loader, LoadingManager, Sphere, type Texture } from 'three/webgpu';
import { createDraw, disposeDraw, type Draw } from './draw.js';
import { disposeTextures, type GltfFile, readGltf } from './file.js';
import { InstanceList, MAX_DISTANCE, STRIDE } from './instances.js';
import type { Materials } from './materials.js';
import { TREE } from './placement.js';
import { maxDistancesOfTrees } from './thinning.js';

/** A pipeline does not depend on texels, so it can be built while the real ones download. */
class BlankLoader extends Loader<Texture> {
  override load(_url: string, onLoad: (texture: Texture) => void): void {
    const texture = new DataTexture(new Uint8Array(4), 1, 1);
    texture.needsUpdate = true;
    onLoad(texture);
  }
}

/**
 * Draws of no instances. They take part in the first frame, which builds their pipelines for each of its passes,
 * and then hide. They stay in the scene because three.js frees a pipeline with its last user.
 */
export class Representatives extends Group {
  readonly #draws: Draw[];

  static async load(url: URL, materials: Materials): Promise<Representatives> {
    const blank = new BlankLoader();
    const loader = new GLTFLoader(new LoadingManager().addHandler(/./, blank)).setKTX2Loader(
      blank as KTX2Loader,
    );
    return new Representatives(await readGltf(url, loader), materials);
  }

  constructor(
    readonly file: GltfFile,
    materials: Materials,
  ) {
    super();
    this.name = 'representatives';
    const none = new InstanceList(new Float32Array(STRIDE));
    this.#draws = file.meshes.flat().map((primitive) => createDraw(primitive, none, materials));
    for (const draw of this.#draws) {
      if (draw.geometry.hasAttribute(TREE))
        draw.geometry.setAttribute(
          MAX_DISTANCE,
          maxDistancesOfTrees(1, () => 0),
        );
      draw.geometry.boundingBox = new Box3();
      draw.geometry.boundingSphere = new Sphere();
      draw.frustumCulled = false;
      draw.raycast = () => undefined;
      this.add(draw);
    }
  }

  hideAfterNextFrame(): void {
    for (const draw of this.#draws) {
      draw.onAfterRender = () => queueMicrotask(() => (this.visible = false));
    }
  }

  override dispose(): void {
    this.#draws.forEach(disposeDraw);
    disposeTextures(this.file);
    super.dispose();
  }
}
