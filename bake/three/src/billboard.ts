/** Billboards: a port of `bake/bundle/src/billboard.rs`, which the tests compare it with. */

import {
  atan,
  cameraProjectionMatrix,
  cameraWorldMatrix,
  floor,
  fract,
  modelWorldMatrixInverse,
  select,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import type { Node } from 'three/webgpu';
import type { Views } from './format.js';

const fromCamera = (vector: Node<'vec4'>) => modelWorldMatrixInverse.mul(cameraWorldMatrix.mul(vector));
// Asked of the matrix, because one shader may serve both kinds of camera.
const orthographic = cameraProjectionMatrix.mul(vec4(0, 0, 0, 1)).w;

/**
 * The camera of the pass, in the object's space: its position with `w` 1, or the direction toward it with `w` 0. In a
 * shadow pass that is the light, so a shadow never thins to a line.
 */
export const eye = fromCamera(vec4(0, 0, orthographic, orthographic.oneMinus()));

/** The horizontal unit vector from `pivot` toward the eye. */
export function facing(pivot: Node<'vec3'>): Node<'vec3'> {
  const right = fromCamera(vec4(1, 0, 0, 0));
  const overhead = unlessZero(vec2(right.z.negate(), right.x), vec2(0, 1));
  const toward = unlessZero(eye.xz.sub(pivot.xz.mul(eye.w)), overhead).normalize();
  return vec3(toward.x, 0, toward.y);
}

function unlessZero(vector: Node<'vec2'>, otherwise: Node<'vec2'>): Node<'vec2'> {
  return select(vector.dot(vector).greaterThan(1e-8), vector, otherwise).uniformFlow();
}

/** From metres right and up to a corner's position less its pivot. */
export function expand(front: Node<'vec3'>, offset: Node<'vec2'>): Node<'vec3'> {
  return vec3(front.z.mul(offset.x), offset.y, front.x.mul(offset.x).negate());
}

/** What an instance's scale does to its quad's offsets. */
export function instanceScale(scale: Node<'vec3'>): Node<'vec2'> {
  return vec2(scale.x.add(scale.z).mul(0.5), scale.y);
}

/** Turns from +Z toward +X. */
export function turns(direction: Node<'vec3'>): Node<'float'> {
  // Shading languages leave this undefined where its second argument is zero.
  return atan(direction.x, direction.z.add(1e-20)).div(2 * Math.PI);
}

/** What to add to a quad's UVs to show the page nearest to what is seen of a tree turned by `yaw` turns. */
export function uvShift({ count, grid }: Views, front: Node<'vec3'>, yaw: Node<'float'>): Node<'vec2'> {
  // In integers: a GPU's division can put a whole quotient just under itself.
  const page = floor(fract(turns(front).sub(yaw)).mul(count).add(0.5))
    .toInt()
    .mod(count);
  return vec2(page.mod(grid[0]).toFloat(), page.div(grid[0]).toFloat()).div(vec2(...grid));
}
