/** Light that three.js's own model has no word for. */

import {
  diffuseColor,
  metalness,
  mix,
  normalView,
  roughness,
  specularColor,
  specularColorBlended,
  specularF90,
  vec3,
} from 'three/tsl';
import type { MeshStandardNodeMaterial, Node } from 'three/webgpu';
import { LEAF_TRANSLUCENCY } from './format.js';

/**
 * Lights foliage as the viewer does. `more` adds to the cosine of each light, whose direction is in view space, and
 * `gain` multiplies its colour.
 */
export function lightAsFoliage(
  material: MeshStandardNodeMaterial,
  more: (light: Node<'vec3'>) => Node<'float'>,
  gain?: (light: Node<'vec3'>) => Node<'float'>,
): void {
  if (!('isMeshPhysicalNodeMaterial' in material)) material.setupSpecular = dullGloss;
  const setupOpaque = material.setupLightingModel.bind(material);
  material.setupLightingModel = () => {
    const model = setupOpaque();
    const direct = model.direct.bind(model);
    model.direct = (given, builder) => {
      const factor = gain?.(given.lightDirection as Node<'vec3'>);
      const light = factor ? { ...given, lightColor: (given.lightColor as Node<'vec3'>).mul(factor) } : given;
      direct(light, builder);
      const share = more(light.lightDirection as Node<'vec3'>).div(Math.PI);
      (light.reflectedLight.directDiffuse as Node<'vec3'>).addAssign(
        diffuseColor.rgb.mul(light.lightColor as Node<'vec3'>, share),
      );
    };
    return model;
  };
}

/** A card's normal is that of many leaves, and Fresnel's gloss at grazing angles would turn it white. */
export function dullGloss(): void {
  const gloss = roughness.oneMinus().mul(0.04);
  specularColor.assign(vec3(gloss));
  specularColorBlended.assign(mix(vec3(gloss), diffuseColor.rgb, metalness));
  specularF90.assign(mix(gloss, 1, metalness));
}

/** Without this a crown seen against the sun is black, and darker than its own billboard. */
export function letLightThrough(material: MeshStandardNodeMaterial, leaf: Node<'float'>): void {
  lightAsFoliage(material, (light) => normalView.dot(light).negate().max(0).mul(leaf, LEAF_TRANSLUCENCY));
}
