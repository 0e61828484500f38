/** Turns the stock loader's materials into node materials, by their keywords. */

import {
  attribute,
  diffuseColor,
  faceDirection,
  float,
  materialColor,
  materialNormal,
  normalView,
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
  Vector3,
  Vector4,
} from 'three/webgpu';
import { expand } from './billboard.js';
import { LEAF_TRANSLUCENCY, type MaterialExtras } from './format.js';
import {
  billboardFront,
  billboardPosition,
  billboardUv,
  meshPosition,
  type Sway,
  tint,
  WIND_WEIGHTS,
} from './placement.js';
import type { Wind, SwayingClass } from './wind.js';

// `materialColor` is typed as three components, but has four where there is a map.
const tintedColor = vec4(materialColor as unknown as Node<'vec4'>).mul(tint);
// three.js turns the whole normal of a back face round, and this turns it back.
const frontNormal = (materialNormal as unknown as Node<'vec3'>).mul(faceDirection);

/** How a material moves: by its vertices' weights, or else by its class. */
type Motion = 'weights' | SwayingClass | undefined;

export function keywordsOf(material: Material): string[] {
  return (material.userData.bake as MaterialExtras | undefined)?.keywords ?? [];
}

/** The materials of one bundle, and the uniforms that they share. */
export class Materials {
  /** The camera of the last update, in the bundle's space. */
  readonly eye = uniform(new Vector3()).setGroup(renderGroup);
  readonly bakedLight = uniform(new Color(1, 1, 1)).setGroup(renderGroup);
  readonly #converted = new Map<Material, NodeMaterial>();
  /** three.js builds a shader once only for materials that hold the very same nodes. */
  readonly #meshPositions = new Map<Motion, Node<'vec3'>>();

  constructor(
    readonly renderer: Renderer,
    readonly wind: Wind | null,
    readonly onMaterial?: (material: NodeMaterial) => void,
  ) {}

  of(source: Material): NodeMaterial {
    let material = this.#converted.get(source);
    if (!material) {
      const keywords = keywordsOf(source);
      const motion = (['weights', 'foliage', 'trunk'] as const).find((name) =>
        keywords.includes(`WIND_${name.toUpperCase()}`),
      );
      material = keywords.includes('BILLBOARD')
        ? this.#billboard(source as MeshStandardMaterial, motion)
        : this.#mesh(source, motion);
      this.onMaterial?.(material);
      this.#converted.set(source, material);
    }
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
    const positionNode = this.#meshPositions.get(motion) ?? meshPosition(this.#sway(motion, source));
    this.#meshPositions.set(motion, positionNode);
    const material = this.renderer.library.fromMaterial(source);
    if (material.alphaTest > 0 && material instanceof MeshStandardNodeMaterial)
      letLightThrough(material, float(1));
    if (keywordsOf(source).includes('BENT_NORMALS') && !(source as MeshStandardMaterial).flatShading)
      material.normalNode = frontNormal;
    return Object.assign(material, { positionNode, colorNode: tintedColor });
  }

  /** The picture goes in a node and not in `map`, which the shadow pass would read without the view's shift. */
  #billboard(source: MeshStandardMaterial, motion: Motion): NodeMaterial {
    const { name, userData, alphaTest, map, normalMap, roughness, metalness } = source;
    const uv = billboardUv((userData.bake as MaterialExtras).views);
    const picture = texture(map!, uv).mul(tint);
    const positionNode = billboardPosition(this.#sway(motion, source), this.eye);
    // A shadow pass draws back faces by default, and a quad that faces the light shows it none.
    const common = { name, userData, alphaTest, positionNode, shadowSide: DoubleSide };
    const unlit = (colorNode: Node<'vec4'>) => new MeshBasicNodeMaterial({ ...common, colorNode });
    if (keywordsOf(source).includes('BAKED_LIGHT')) return unlit(picture.mul(vec4(this.bakedLight, 1)));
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

/** Without this a crown seen against the sun is black, and darker than its own billboard. */
function letLightThrough(material: MeshStandardNodeMaterial, leaf: Node<'float'>): void {
  const setupOpaque = material.setupLightingModel.bind(material);
  material.setupLightingModel = () => {
    const model = setupOpaque();
    const direct = model.direct.bind(model);
    model.direct = (light, builder) => {
      direct(light, builder);
      const behind = normalView
        .dot(light.lightDirection as Node<'vec3'>)
        .negate()
        .max(0);
      const through = diffuseColor.rgb.mul(
        light.lightColor as Node<'vec3'>,
        behind,
        leaf,
        LEAF_TRANSLUCENCY / Math.PI,
      );
      (light.reflectedLight.directDiffuse as Node<'vec3'>).addAssign(through);
    };
    return model;
  };
}
