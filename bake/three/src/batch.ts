import { Group, Vector3 } from 'three/webgpu';
import { Detail } from './detail.js';
import { createDraw, disposeDraw, type Draw } from './draw.js';
import type { Layer, NodeExtras } from './format.js';
import { largestScale, MAX_DISTANCE, STRIDE } from './instances.js';
import { Levels } from './levels.js';
import type { Materials } from './materials.js';
import type { BatchData } from './nodes.js';
import { maxDistanceIn, maxDistancesOfTrees } from './thinning.js';

const localEye = new Vector3();

/** One variant of one layer, or one cell of it. Its children are a draw for each primitive of each LOD. */
export class Batch extends Group {
  readonly extras: NodeExtras;
  /** The draws of each LOD, from LOD 0. */
  readonly lods: Draw[][];
  readonly #detail: Detail;
  readonly #levels: Levels;
  readonly #materials: Materials;
  /** Until then, LOD 0 has every instance and casts every shadow. */
  #isUpdated = false;

  /** @internal */
  constructor(
    readonly data: BatchData,
    layer: Layer | undefined,
    materials: Materials,
  ) {
    super();
    this.name = data.node.name;
    this.userData = data.node.extras;
    this.extras = data.node.extras.bake;
    this.position.copy(data.origin);
    this.#materials = materials;

    const { instances } = data;
    let maxScale = 0;
    for (let at = 0; at < instances.length; at += STRIDE)
      maxScale = Math.max(maxScale, largestScale(instances, at));
    const levels = (this.#levels = new Levels(this.extras, data.lods, layer, maxScale));
    const [isMerged, maxDistance] = [data.kind === 'mergedBillboards', maxDistanceIn(layer)];
    // A merged batch is one instance, whose trees the vertex shader thins.
    this.#detail = new Detail(instances, levels.starts, isMerged ? () => Infinity : maxDistance);
    this.lods = this.#detail.lists.map((list, lod) =>
      data.lods[lod].map((primitive) => {
        const draw = createDraw(primitive, list.buffer, materials, levels.distancesOf(lod), data);
        levels.castCoarser(draw, lod, (finest) => {
          if (this.#isUpdated)
            draw.geometry.instanceCount = lod < finest ? 0 : lod === finest ? list.total : list.count;
        });
        if (isMerged)
          draw.geometry.setAttribute(MAX_DISTANCE, maxDistancesOfTrees(this.extras.billboards!, maxDistance));
        // Only ground and water are where their vertices say.
        if (data.kind === 'ground' || data.kind === 'water') draw.raycast = primitive.raycast.bind(draw);
        draw.castShadow ||= data.kind === 'ground';
        this.add(draw);
        return draw;
      }),
    );
    this.#showLists();
  }

  /** @internal `eye` is in the bundle's space. */
  update(eye: Vector3): void {
    this.#detail.update(localEye.subVectors(eye, this.position));
    this.#isUpdated = true;
    this.#showLists();
  }

  override dispose(): void {
    this.lods.flat().forEach(disposeDraw);
    super.dispose();
  }

  #showLists(): void {
    const coarsest = this.#materials.renderer.shadowMap.enabled ? this.#levels.coarsest : 0;
    this.#detail.lists.forEach(({ count, total }, lod) => {
      for (const draw of this.lods[lod]) {
        draw.geometry.instanceCount = count;
        draw.visible = (lod <= coarsest ? total : count) > 0;
      }
    });
  }
}
