import { InstancedBufferGeometry, type Mesh, type NodeMaterial } from 'three/webgpu';
import { type Distances, distancesOf } from './fade.js';
import type { Primitive } from './file.js';
import type { InstanceList } from './instances.js';
import { keywordsOf, type Materials } from './materials.js';

export type Draw = Mesh<InstancedBufferGeometry, NodeMaterial> & { distances: Distances };

/** An object that draws `primitive` for each of `instances`. It shares the primitive's vertices. */
export function createDraw(
  primitive: Primitive,
  instances: InstanceList,
  materials: Materials,
  distances = distancesOf(),
): Draw {
  const geometry = new InstancedBufferGeometry().setIndex(primitive.geometry.index);
  geometry.attributes = { ...primitive.geometry.attributes };
  geometry.instanceCount = instances.count;
  instances.attachTo(geometry);

  const Kind = primitive.constructor as typeof Mesh;
  const draw = Object.assign(new Kind(geometry, materials.of(primitive.material)), { distances });
  draw.name = primitive.name;
  draw.userData = primitive.userData;
  draw.matrixAutoUpdate = false;
  draw.castShadow = true;
  // An upright billboard's shadow is cast by a quad that crosses it, and would darken one half.
  const keywords = keywordsOf(primitive.material);
  draw.receiveShadow = !keywords.includes('BILLBOARD') || keywords.includes('IMPOSTOR');
  return draw;
}

export function disposeDraw(draw: Draw): void {
  draw.geometry.dispose();
  draw.dispose();
}
