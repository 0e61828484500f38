import { BufferAttribute, Group, Vector3 } from 'three/webgpu';
import { Detail, reachIn } from './detail.js';
import { createDraw, disposeDraw, type Draw } from './draw.js';
import { type Layer, type NodeExtras, TERRAIN } from './format.js';
import type { Materials } from './materials.js';
import type { BatchData } from './nodes.js';
import { REACH } from './placement.js';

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

    const { lods, billboards } = this.extras;
    const reach = reachIn(layer);
    // A merged batch is one instance, whose trees the vertex shader thins.
    const distances = lods.map(({ distance }) => distance);
    this.#detail = new Detail(data.instances, distances, billboards ? () => Infinity : reach);
    this.lods = data.lods.map((primitives, lod) =>
      primitives.map((primitive) => createDraw(primitive, this.#detail.lists[lod], materials)),
    );
    if (billboards) this.lods[0][0].geometry.setAttribute(REACH, reachOfTrees(billboards, reach));

    for (const draw of this.lods.flat()) {
      draw.geometry.boundingBox = data.box;
      draw.geometry.boundingSphere = data.sphere;
      // Only the ground is where its vertices say.
      if (this.extras.layer !== TERRAIN) draw.raycast = () => undefined;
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

/** The values of `REACH`: tree `i` is vertices `4 i` to `4 i + 3`. */
export function reachOfTrees(trees: number, reach: (index: number) => number): BufferAttribute {
  const values = new Float32Array(4 * trees);
  // Shaders need not support infinity.
  for (let vertex = 0; vertex < values.length; vertex++) values[vertex] = Math.min(reach(vertex >> 2), 1e30);
  return new BufferAttribute(values, 1);
}
