import {
  Box3,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  type Mesh,
  type NodeMaterial,
  Sphere,
} from 'three/webgpu';
import { type Distances, distancesOf } from './fade.js';
import type { Primitive } from './file.js';
import { attachInstances } from './instances.js';
import { isUpright, keywordsOf, type Materials } from './materials.js';

export type Draw = Mesh<InstancedBufferGeometry, NodeMaterial> & { distances: Distances };

/** What a draw is culled by. It follows their changes. */
export interface Bounds {
  box: Box3;
  sphere: Sphere;
}

/** It shares the primitive's vertices, and has no instance until its count is set. */
export function instancedGeometry(
  primitive: Primitive,
  instances: InstancedInterleavedBuffer,
  { box, sphere }: Bounds,
): InstancedBufferGeometry {
  const geometry = new InstancedBufferGeometry().setIndex(primitive.geometry.index);
  geometry.attributes = { ...primitive.geometry.attributes };
  attachInstances(geometry, instances);
  return Object.assign(geometry, { instanceCount: 0, boundingBox: box, boundingSphere: sphere });
}

/** An object that draws `primitive` for each of `instances`. */
export function createDraw(
  primitive: Primitive,
  instances: InstancedInterleavedBuffer,
  materials: Materials,
  distances = distancesOf(),
  bounds: Bounds = { box: new Box3(), sphere: new Sphere() },
): Draw {
  const Kind = primitive.constructor as typeof Mesh;
  const geometry = instancedGeometry(primitive, instances, bounds);
  const draw = Object.assign(new Kind(geometry, materials.of(primitive.material)), { distances });
  draw.name = primitive.name;
  draw.userData = primitive.userData;
  draw.matrixAutoUpdate = false;
  draw.matrixWorldNeedsUpdate = true;
  const isWater = keywordsOf(primitive.material).includes('WATER');
  draw.castShadow = materials.plantShadows && !isWater;
  // Whatever else is translucent mostly stands above water.
  if (isWater) draw.renderOrder = -1;
  // An upright billboard's shadow is cast by a quad that crosses it, and would darken one half.
  draw.receiveShadow = !isUpright(primitive.material);
  // Nothing is where its vertices say.
  draw.raycast = () => undefined;
  cullByBox(draw);
  return draw;
}

const inWorld = new Box3();

/** A sphere alone would keep much of what lies flat. */
export function cullByBox(mesh: Mesh): void {
  mesh.intersectsFrustum = (frustum) =>
    frustum.intersectsObject(mesh) &&
    frustum.intersectsBox(inWorld.copy(mesh.geometry.boundingBox!).applyMatrix4(mesh.matrixWorld));
}

/** Frees a geometry's instances but not its vertices, which other draws of a model go on using. */
export function disposeInstances(geometry: InstancedBufferGeometry): void {
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    if (!('data' in attribute && attribute.data instanceof InstancedInterleavedBuffer))
      geometry.deleteAttribute(name);
  }
  geometry.setIndex(null).dispose();
}

/** For a draw of a model, whose vertices belong to the representatives. */
export function dropDraw(draw: Draw): void {
  draw.removeFromParent().dispose();
  disposeInstances(draw.geometry);
}

export function disposeDraw(draw: Draw): void {
  draw.geometry.dispose();
  draw.dispose();
}
