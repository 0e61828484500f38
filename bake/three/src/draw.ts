import { InstancedBufferGeometry, type Mesh, type NodeMaterial } from 'three/webgpu';
import type { Primitive } from './file.js';
import type { InstanceList } from './instances.js';
import { keywordsOf, type Materials } from './materials.js';

export type Draw = Mesh<InstancedBufferGeometry, NodeMaterial>;

/** An object that draws `primitive` for each of `instances`. It shares the primitive's vertices. */
export function createDraw(primitive: Primitive, instances: InstanceList, materials: Materials): Draw {
  const geometry = new InstancedBufferGeometry().setIndex(primitive.geometry.index);
  geometry.attributes = { ...primitive.geometry.attributes };
  geometry.instanceCount = instances.count;
  instances.attachTo(geometry);

  const Kind = primitive.constructor as typeof Mesh;
  const draw = new Kind(geometry, materials.of(primitive.material));
  draw.name = primitive.name;
  draw.userData = primitive.userData;
  draw.matrixAutoUpdate = false;
  draw.castShadow = true;
  // A billboard's shadow is cast by a quad that crosses it, and would darken one half.
  draw.receiveShadow = !keywordsOf(primitive.material).includes('BILLBOARD');
  return draw;
}

export function disposeDraw(draw: Draw): void {
  draw.geometry.dispose();
  draw.dispose();
}
