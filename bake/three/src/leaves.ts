/** Light that three.js's own model has no word for. */

import { diffuseColor, normalView } from 'three/tsl';
import type { MeshStandardNodeMaterial, Node } from 'three/webgpu';
import { LEAF_TRANSLUCENCY } from './format.js';

/** Adds to the cosine of each light, whose direction is in view space. */
export function addDiffuse(
  material: MeshStandardNodeMaterial,
  more: (light: Node<'vec3'>) => Node<'float'>,
): void {
  const setupOpaque = material.setupLightingModel.bind(material);
  material.setupLightingModel = () => {
    const model = setupOpaque();
    const direct = model.direct.bind(model);
    model.direct = (light, builder) => {
      direct(light, builder);
      const share = more(light.lightDirection as Node<'vec3'>).div(Math.PI);
      (light.reflectedLight.directDiffuse as Node<'vec3'>).addAssign(
        diffuseColor.rgb.mul(light.lightColor as Node<'vec3'>, share),
      );
    };
    return model;
  };
}

/** Without this a crown seen against the sun is black, and darker than its own billboard. */
export function letLightThrough(material: MeshStandardNodeMaterial, leaf: Node<'float'>): void {
  addDiffuse(material, (light) => normalView.dot(light).negate().max(0).mul(leaf, LEAF_TRANSLUCENCY));
}
