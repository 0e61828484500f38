/** Builds every pipeline of a bundle ahead of need, from `materials.gltf`. */

import { DataTexture, Group } from 'three/webgpu';
import { createDraw, disposeDraw, type Draw } from './draw.js';
import { disposeTextures, type GltfFile, type GltfJson, readGltf } from './file.js';
import { MATERIALS_FILE } from './format.js';
import { InstanceList, MAX_DISTANCE, STRIDE } from './instances.js';
import type { Materials } from './materials.js';
import { TREE } from './placement.js';
import type { Files } from './source.js';
import { maxDistancesOfTrees } from './thinning.js';

/**
 * Draws of no instances. They take part in the first frame, which builds their pipelines for each of its passes,
 * and then hide. They stay in the scene because three.js frees a pipeline with its last user.
 */
export class Representatives extends Group {
  readonly #draws: Draw[];

  /** A pipeline does not depend on texels, so it can be built while the real ones download. */
  static async read(files: Files, signal?: AbortSignal): Promise<GltfFile> {
    const blank = () =>
      Promise.resolve(Object.assign(new DataTexture(new Uint8Array(4), 1, 1), { needsUpdate: true }));
    return readGltf(
      await files.json<GltfJson>(MATERIALS_FILE, signal),
      (path) => files.bytes(path, signal),
      blank,
    );
  }

  constructor(
    readonly file: GltfFile,
    materials: Materials,
  ) {
    super();
    this.name = 'representatives';
    const none = new InstanceList(new Float32Array(STRIDE)).buffer;
    this.#draws = file.meshes.flat().map((primitive) => createDraw(primitive, none, materials));
    for (const draw of this.#draws) {
      if (draw.geometry.hasAttribute(TREE))
        draw.geometry.setAttribute(
          MAX_DISTANCE,
          maxDistancesOfTrees(1, () => 0),
        );
      draw.frustumCulled = false;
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
