/** Reads a tier's nodes as batches of instances, whichever way the bundle stores them. */

import { Box3, type BufferAttribute, Quaternion, Sphere, Vector3 } from 'three/webgpu';
import type { GltfFile, GltfNode, Primitive } from './file.js';
import { type Disc, type NodeExtras, TERRAIN, type Tier, WATER } from './format.js';
import { PIVOT, ROTATION, SCALE, STRIDE, TINT } from './instances.js';
import { TREE } from './placement.js';

export type BatchKind = 'ground' | 'mergedBillboards' | 'meshes' | 'water';

export interface BatchData {
  kind: BatchKind;
  /** The first of the nodes, which differ only in place, tint, bounds and colliders. */
  node: GltfNode;
  /** Those of any node that has them: a plant under knee height lists none. */
  discs: Disc[];
  /** What pivots and bounds are relative to, in the bundle's space. */
  origin: Vector3;
  box: Box3;
  sphere: Sphere;
  instances: Float32Array;
  /** From LOD 0. */
  lods: Primitive[][];
}

export function readBatches(file: GltfFile): BatchData[] {
  // Plain geometry has a node for each plant, and a draw for each would be too many.
  const key = (node: GltfNode) => {
    const isPlain = kindOf(node.extras.bake) === 'meshes' && !instancing(node);
    return isPlain ? `${node.mesh} ${node.extras.bake.layer}` : node;
  };
  return Array.from(Map.groupBy(file.nodes, key).values(), (nodes) => {
    const [node] = nodes;
    const origin = new Vector3().fromArray(node.translation ?? [0, 0, 0]);
    const attributes = instancing(node);
    return {
      kind: kindOf(node.extras.bake),
      node,
      discs: nodes.find(({ extras }) => extras.bake.colliders)?.extras.bake.colliders ?? [],
      origin,
      ...joinBounds(
        nodes.map(({ extras }) => extras.bake.bounds),
        origin,
      ),
      instances: attributes ? fromAccessors(attributes, file.accessors) : fromNodes(nodes, origin),
      lods: lodsOf(node, file),
    };
  });
}

/** Whether a node is not drawn itself, but is what tiles or a cover have copies of. */
export function isModel({ extras: { bake } }: GltfNode, { tiles, covers = {} }: Tier): boolean {
  return (
    !['ground', 'water'].includes(kindOf(bake)) && (tiles !== undefined || Object.hasOwn(covers, bake.layer))
  );
}

/** Whether a node is a lake or a river, which a world draws whole beside its tiles. */
export function isWater({ extras: { bake } }: GltfNode): boolean {
  return kindOf(bake) === 'water';
}

/** From LOD 0. */
export function lodsOf(node: GltfNode, { meshes }: GltfFile): Primitive[][] {
  return [node, ...node.extras.bake.lods].map(({ mesh }) => meshes[mesh]);
}

/** In a world a merged batch is one white tree at the origin, and is instanced like any other billboard. */
export function withoutMergedTrees(file: GltfFile): GltfFile {
  for (const { geometry } of file.meshes.flat()) geometry.deleteAttribute(TREE);
  return file;
}

function kindOf({ billboards, variant }: NodeExtras): BatchKind {
  if (billboards !== undefined) return 'mergedBillboards';
  if (variant === WATER) return 'water';
  return variant === TERRAIN ? 'ground' : 'meshes';
}

function instancing(node: GltfNode): Record<string, number> | undefined {
  return node.extensions?.EXT_mesh_gpu_instancing?.attributes;
}

function fromAccessors(attributes: Record<string, number>, accessors: BufferAttribute[]): Float32Array {
  const { count } = accessors[attributes.TRANSLATION];
  const instances = new Float32Array(count * STRIDE);
  for (const [name, offset] of Object.entries({ TRANSLATION: PIVOT, SCALE, _COLOR_0: TINT })) {
    const { array } = accessors[attributes[name]];
    for (let index = 0; index < count; index++) {
      for (let i = 0; i < 3; i++) instances[index * STRIDE + offset + i] = array[index * 3 + i];
    }
  }
  const [rotation, { array }] = [new Quaternion(), accessors[attributes.ROTATION]];
  for (let index = 0; index < count; index++) {
    // Normalising also undoes the scale of the integers.
    rotation
      .fromArray(array, index * 4)
      .normalize()
      .toArray(instances, index * STRIDE + ROTATION);
  }
  return instances;
}

function fromNodes(nodes: GltfNode[], origin: Vector3): Float32Array {
  const instances = new Float32Array(nodes.length * STRIDE);
  const pivot = new Vector3();
  nodes.forEach(({ translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1], extras }, index) => {
    pivot
      .fromArray(translation)
      .sub(origin)
      .toArray(instances, index * STRIDE + PIVOT);
    instances.set(rotation, index * STRIDE + ROTATION);
    instances.set(scale, index * STRIDE + SCALE);
    instances.set(extras.bake.tint ?? [1, 1, 1], index * STRIDE + TINT);
  });
  return instances;
}

function joinBounds(all: NodeExtras['bounds'][], origin: Vector3): { box: Box3; sphere: Sphere } {
  const [box, sphere, part] = [new Box3(), new Sphere(), new Sphere()];
  for (const { min, max, center, radius } of all) {
    box.expandByPoint(part.center.fromArray(min)).expandByPoint(part.center.fromArray(max));
    sphere.union(part.set(part.center.fromArray(center), radius));
  }
  const shift = origin.clone().negate();
  return { box: box.translate(shift), sphere: sphere.translate(shift) };
}
