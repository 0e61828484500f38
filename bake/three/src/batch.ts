import { Group, Vector3 } from 'three/webgpu';
import { Detail } from './detail.js';
import { createDraw, disposeDraw, type Draw } from './draw.js';
import { distancesOf } from './fade.js';
import type { Layer, NodeExtras } from './format.js';
import { MAX_DISTANCE } from './instances.js';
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

    const { lods, billboards = 0 } = this.extras;
    const isMerged = data.kind === 'mergedBillboards';
    const [byIndex, { ranks }] = [maxDistanceIn(layer), data];
    const maxDistance = ranks ? (index: number) => byIndex(1 << ranks[index]) : byIndex;
    // A merged batch is one instance, whose trees the vertex shader thins.
    const distances = lods.map(({ distance }) => distance);
    this.#detail = new Detail(data.instances, distances, isMerged ? () => Infinity : maxDistance);
    this.lods = data.lods.map((primitives, lod) =>
      primitives.map((primitive) =>
        createDraw(primitive, this.#detail.lists[lod], materials, distancesOf(layer, distances, lod)),
      ),
    );
    if (isMerged)
      this.lods[0][0].geometry.setAttribute(MAX_DISTANCE, maxDistancesOfTrees(billboards, maxDistance));

    for (const draw of this.lods.flat()) {
      draw.geometry.boundingBox = data.box;
      draw.geometry.boundingSphere = data.sphere;
      // Only the ground is where its vertices say.
      if (data.kind !== 'ground') draw.raycast = () => undefined;
      this.add(draw);
    }
    this.#showLists();
  }

  /** @internal `eye` is in the bundle's space. */
  update(eye: Vector3): void {
    this.#detail.update(localEye.subVectors(eye, this.position));
    this.#showLists();
  }

  override dispose(): void {
    this.lods.flat().forEach(disposeDraw);
    super.dispose();
  }

  #showLists(): void {
    this.#detail.lists.forEach(({ count }, lod) => {
      for (const draw of this.lods[lod]) {
        draw.geometry.instanceCount = count;
        draw.visible = count > 0;
      }
    });
  }
}
