/** Builds every pipeline of a bundle ahead of need, from `materials.gltf`. */

import { DataTexture, Group } from 'three/webgpu';
import { createDraw, disposeDraw, type Draw } from './draw.js';
import {
  disposeTextures,
  type GltfFile,
  type GltfJson,
  type GltfNode,
  type Primitive,
  readGltf,
} from './file.js';
import { MATERIALS_FILE } from './format.js';
import { InstanceList, MAX_DISTANCE, STRIDE } from './instances.js';
import { keywordsOf, type Materials } from './materials.js';
import { lodsOf } from './nodes.js';
import { TREE } from './placement.js';
import type { Files } from './source.js';
import { maxDistancesOfTrees } from './thinning.js';

/**
 * Draws of no instances. They take part in the first frame, which builds their pipelines for each of its passes,
 * and then hide. They stay in the scene because three.js frees a pipeline with its last user.
 */
export class Representatives extends Group {
  readonly #draws: Draw[] = [];
  readonly #none = new InstanceList(new Float32Array(STRIDE)).buffer;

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
    readonly materials: Materials,
  ) {
    super();
    this.name = 'representatives';
    // Drifts have no downloads to wait for, and are compiled as they are.
    this.include(file.meshes.flat().filter(({ material }) => !keywordsOf(material).includes('DRIFT')));
  }

  /**
   * Adds what a tier has of two kinds. Billboards that share a pipeline still have nodes of their own, which take
   * three.js tens of milliseconds to build. And the vertices of `models` must outlast the draws that come and go.
   */
  includeTier(file: GltfFile, models: GltfNode[]): void {
    const billboards = file.meshes
      .flat()
      .filter(({ material }) => keywordsOf(material).includes('BILLBOARD'));
    const ofEachMaterial = new Map(billboards.map((primitive) => [primitive.material, primitive])).values();
    this.include(new Set([...ofEachMaterial, ...models.flatMap((node) => lodsOf(node, file).flat())]));
  }

  private include(primitives: Iterable<Primitive>): void {
    for (const primitive of primitives) {
      const draw = createDraw(primitive, this.#none, this.materials);
      this.#draws.push(draw);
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
