/** Turns the stock loader's materials into node materials, by their keywords. */

import {
  attribute,
  faceDirection,
  float,
  materialColor,
  materialNormal,
  renderGroup,
  texture,
  transformNormalToView,
  uniform,
  vec4,
} from 'three/tsl';
import {
  Color,
  DoubleSide,
  type Material,
  MeshBasicNodeMaterial,
  type MeshStandardMaterial,
  MeshStandardNodeMaterial,
  type Node,
  type NodeMaterial,
  type Renderer,
  Vector4,
} from 'three/webgpu';
import { expand } from './billboard.js';
import { detailed } from './close.js';
import { isWithin } from './fade.js';
import { type MaterialExtras, PLAIN_SKY, type Sky } from './format.js';
import { impostorMaterial } from './impostor-material.js';
import { letLightThrough } from './leaves.js';
import { Painter } from './paint/painted.js';
import { billboardFront, billboardUv, Placement, type Sway, tint, WIND_WEIGHTS } from './placement.js';
import { plainSkyColor, type SkyColor, Waters } from './water-material.js';
import type { Wind, SwayingClass } from './wind.js';

// `materialColor` is typed as three components, but has four where there is a map.
export const baseColor = vec4(materialColor as unknown as Node<'vec4'>);
const tintedColor = baseColor.mul(tint);
// three.js turns the whole normal of a back face round, and this turns it back.
const frontNormal = (materialNormal as unknown as Node<'vec3'>).mul(faceDirection);

/** How a material moves: by its vertices' weights, or else by its class. */
type Motion = 'weights' | SwayingClass | undefined;

export function keywordsOf(material: Material): string[] {
  return (material.userData.bake as MaterialExtras | undefined)?.keywords ?? [];
}

/** Whether it is a billboard that has no depth. */
export function isUpright(material: Material): boolean {
  return keywordsOf(material).includes('BILLBOARD') && !keywordsOf(material).includes('IMPOSTOR');
}

/** The materials of one bundle, and the uniforms that they share. */
export class Materials {
  readonly placement = new Placement();
  readonly bakedLight = uniform(new Color(1, 1, 1)).setGroup(renderGroup);
  /** What takes an artist's baked pictures from daylight to the bundle's own light. */
  readonly atlasLight = uniform(new Color(1, 1, 1)).setGroup(renderGroup);
  /** Without them only the terrain casts a shadow. */
  plantShadows = true;
  readonly waters: Waters;
  readonly #isDrawn = isWithin(this.placement.share);
  readonly #converted = new Map<Material, NodeMaterial>();
  /** three.js builds a shader once only for materials that hold the very same nodes. */
  readonly #meshPositions = new Map<Motion, Node<'vec3'>>();

  constructor(
    readonly renderer: Renderer,
    readonly wind: Wind | null,
    readonly onMaterial?: (material: NodeMaterial) => void,
    sky: Sky | SkyColor = PLAIN_SKY,
  ) {
    this.waters = new Waters(typeof sky === 'function' ? sky : plainSkyColor(sky, this.bakedLight.rgb));
  }

  of(source: Material): NodeMaterial {
    let material = this.#converted.get(source);
    if (!material) {
      const keywords = keywordsOf(source);
      const motion = (['weights', 'foliage', 'trunk'] as const).find((name) =>
        keywords.includes(`WIND_${name.toUpperCase()}`),
      );
      if (keywords.includes('WATER')) return this.own(this.waters.material(source), source);
      material = keywords.includes('BILLBOARD')
        ? this.#billboard(source as MeshStandardMaterial, motion)
        : this.#mesh(source, motion);
      this.own(material, source);
    }
    return material;
  }

  /** Shows a new material to `onMaterial`, and disposes of it with the others. */
  own(material: NodeMaterial, source: Material = material): NodeMaterial {
    this.onMaterial?.(material);
    this.#converted.set(source, material);
    return material;
  }

  dispose(): void {
    for (const material of this.#converted.values()) material.dispose();
    this.#converted.clear();
  }

  #sway(motion: Motion, source: Material): Sway | undefined {
    if (motion !== 'weights') return motion && this.wind?.sway.bind(this.wind, motion);
    const bytes = (source.userData.bake as MaterialExtras).wind_weights;
    // A uniform, so that billboards with the same keywords share a shader.
    const weights = bytes
      ? uniform(new Vector4(...bytes).divideScalar(255))
      : attribute<'vec4'>(WIND_WEIGHTS, 'vec4');
    return this.wind?.bend.bind(this.wind, weights);
  }

  #mesh(source: Material, motion: Motion): NodeMaterial {
    const positionNode = this.#meshPositions.get(motion) ?? this.placement.mesh(this.#sway(motion, source));
    this.#meshPositions.set(motion, positionNode);
    const material = this.renderer.library.fromMaterial(source);
    if (material.alphaTest > 0 && material instanceof MeshStandardNodeMaterial)
      letLightThrough(material, float(1));
    if (keywordsOf(source).includes('BENT_NORMALS') && !(source as MeshStandardMaterial).flatShading)
      material.normalNode = frontNormal;
    Object.assign(material, {
      positionNode,
      colorNode: detailed(tintedColor, source),
      maskNode: this.#isDrawn,
    });
    if (keywordsOf(source).includes('PAINTED'))
      new Painter(source).apply(material as MeshStandardNodeMaterial);
    return material;
  }

  /** The picture goes in a node and not in `map`, which the shadow pass would read without the view's shift. */
  #billboard(source: MeshStandardMaterial, motion: Motion): NodeMaterial {
    if (keywordsOf(source).includes('IMPOSTOR'))
      return impostorMaterial(source, this.placement, this.#sway(motion, source), this.bakedLight);
    const { name, userData, alphaTest, map, normalMap, roughness, metalness } = source;
    const uv = billboardUv((userData.bake as MaterialExtras).views);
    const picture = texture(map!, uv).mul(tint);
    const positionNode = this.placement.billboard(this.#sway(motion, source));
    // A shadow pass draws back faces by default, and a quad that faces the light shows it none.
    const common = {
      name,
      userData,
      alphaTest,
      positionNode,
      maskNode: this.#isDrawn,
      shadowSide: DoubleSide,
    };
    const unlit = (colorNode: Node<'vec4'>) => new MeshBasicNodeMaterial({ ...common, colorNode });
    if (keywordsOf(source).includes('BAKED_LIGHT'))
      return unlit(picture.mul(vec4(this.bakedLight, 1), vec4(this.atlasLight, 1)));
    if (keywordsOf(source).includes('UNLIT')) return unlit(picture);

    const front = billboardFront.toVarying();
    const surface = normalMap ? texture(normalMap, uv) : vec4(0.5, 0.5, 1, 1);
    const normal = surface.xyz.mul(2).sub(1);
    const normalNode = transformNormalToView(expand(front, normal.xy).add(front.mul(normal.z))).normalize();
    const material = new MeshStandardNodeMaterial({
      ...common,
      colorNode: picture,
      normalNode,
      roughness,
      metalness,
    });
    // The normal map's alpha tells leaves from bark.
    letLightThrough(material, surface.a);
    return material;
  }
}
