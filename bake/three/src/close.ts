/** A material's picture for close views: a port of the viewer's `close.wgsl`. */

import { cross, mix, step, texture, uniform, vec2, vec3, vec4 } from 'three/tsl';
import { type Material, type Node, SRGBColorSpace } from 'three/webgpu';
import { extensionTextures } from './file.js';
import { ownPlace } from './placement.js';

// Unequal, so that rounding does not choose for a face at 45 degrees.
const facing = cross(ownPlace.dFdx(), ownPlace.dFdy())
  .abs()
  .mul(vec3(1.03, 1, 1.06));
const upright = vec2(mix(ownPlace.z, ownPlace.x, step(facing.x, facing.z)), ownPlace.y.negate());
const metres = mix(ownPlace.xz, upright, step(facing.y, facing.x.max(facing.z)));

/** `base` with the detail picture of `source` over it, if that has one. */
export function detailed(base: Node<'vec4'>, source: Material): Node<'vec4'> {
  const map = extensionTextures.get(source)?.detailTexture;
  if (!map) return base;
  map.colorSpace = SRGBColorSpace;
  const { size } = (source.userData.gltfExtensions as { BAKE_detail: { size: number } }).BAKE_detail;
  const picture = texture(map, metres.div(uniform(size)));
  return vec4(mix(base.rgb, picture.rgb, picture.a), base.a);
}
