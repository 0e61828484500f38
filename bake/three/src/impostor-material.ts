/** The material of an impostor: the counterpart of the viewer's `impostor.wgsl`. */

import {
  cameraProjectionMatrix,
  float,
  Fn,
  If,
  mat4,
  mix,
  modelViewMatrix,
  modelWorldMatrix,
  normalView,
  positionViewDirection,
  renderGroup,
  screenCoordinate,
  step,
  texture,
  uniform,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import {
  CustomBlending,
  type DirectionalLight,
  type LightsNode,
  type NodeBuilder,
  Vector3,
  DoubleSide,
  MaxEquation,
  MeshBasicNodeMaterial,
  type MeshStandardMaterial,
  MeshStandardNodeMaterial,
  type Node,
  NodeMaterial,
  OneFactor,
  type Texture,
  WebGLCoordinateSystem,
  ZeroFactor,
} from 'three/webgpu';
import { dither, isWithin } from './fade.js';
import { extensionTextures } from './file.js';
import { LEAF_TRANSLUCENCY, type MaterialExtras } from './format.js';
import { facing, ImpostorViews, lift } from './impostor.js';
import { lightAsFoliage } from './leaves.js';
import { type ImpostorQuad, type Placement, rotate, type Sway, tint } from './placement.js';

export function impostorMaterial(
  source: MeshStandardMaterial,
  placement: Placement,
  sway: Sway | undefined,
  bakedLight: Node<'color'>,
): NodeMaterial {
  const { keywords, impostor, views: grid, tint_mask: mask } = source.userData.bake as MaterialExtras;
  const views = new ImpostorViews(impostor!, grid!, source.map!, extensionTextures.get(source)!.depthTexture);
  const quad = placement.impostor(views, sway);
  const isLit = !keywords.includes('BAKED_LIGHT') && !keywords.includes('UNLIT');
  const material = isLit ? new MeshStandardNodeMaterial() : new MeshBasicNodeMaterial();

  const seen = blended(source, views, quad).toVar();
  const column = (index: number) =>
    seen.mul(vec4(...([0, 1, 2, 3].map((i) => Number(i === index)) as [number, number, number, number])));
  const [color, normal, finish, emission] = [0, 1, 2, 3].map(column);
  const samples = uniform(1).onRenderUpdate(({ renderer }) =>
    material.alphaToCoverage && renderer!.currentSamples > 1 ? 4 : 1,
  );
  const covered = rounded(color.a, quad, samples);
  const light = keywords.includes('BAKED_LIGHT') ? (bakedLight as unknown as Node<'vec3'>) : vec3(1);
  const isMasked = uniform(Number(mask === 'normal' || mask === 'depth'));
  const taken = mix(vec3(1), tint.rgb, mix(1, mask === 'depth' ? emission.a : normal.a, isMasked));
  Object.assign(material, {
    name: source.name,
    userData: source.userData,
    positionNode: quad.position,
    colorNode: vec4(color.rgb.mul(taken, light), covered),
    maskNode: covered.greaterThan(0).and(isWithin(placement.share)),
    alphaToCoverage: true,
    // Alpha chooses samples, and must leave no hole in a canvas that has alpha.
    blending: CustomBlending,
    blendSrc: OneFactor,
    blendDst: ZeroFactor,
    blendEquationAlpha: MaxEquation,
    blendDstAlpha: OneFactor,
  });
  castShadow(material, views, quad, placement);
  if (!(material instanceof MeshStandardNodeMaterial)) return material;

  const mean = rotate(normal.xyz.mul(2).sub(1), quad.rotation);
  material.receivedShadowPositionNode = Fn((builder) => {
    const inWorld = (vector: Node<'vec3'>, w: number) => modelWorldMatrix.mul(vec4(vector, w)).xyz;
    const off = lift(inWorld(mean, 0), normal.a, towardSun(builder), inWorld(quad.toward, 0).normalize());
    return inWorld(quad.there.add(quad.toward.mul(finish.a)), 1).add(
      off.mul(views.shadowBias, quad.toward.length()),
    );
  })();
  material.normalNode = modelViewMatrix
    .mul(vec4(mean, 0))
    .xyz.add(vec3(0, 0, 1e-6))
    .normalize();
  // Many highlights make one wide one.
  const spread = mean.lengthSq().oneMinus().saturate().mul(0.4);
  material.roughnessNode = finish.g.mul(uniform(source.roughness)).pow4().add(spread).pow(0.25).min(1);
  material.metalnessNode = finish.b.mul(uniform(source.metalness));
  material.aoNode = finish.r;
  if (source.emissiveMap) material.emissiveNode = emission.rgb.mul(taken, uniform(source.emissiveIntensity));
  lightAsFoliage(
    material,
    (light) => {
      const sides = facing(normalView.mul(mean.length()), light, positionViewDirection);
      return sides.x.sub(normalView.dot(light).max(0)).add(sides.y.mul(normal.a, LEAF_TRANSLUCENCY));
    },
    (light) => views.sunGain(light, positionViewDirection, quad.ray.y),
  );
  return material;
}

const target = new Vector3();

/** In the world, toward the first light that casts shadows from afar. Zero if there is none. */
function towardSun(builder: NodeBuilder): Node<'vec3'> {
  const { lightsNode } = builder as { lightsNode?: LightsNode };
  const isSun = (light: object) => 'isDirectionalLight' in light || 'isSunLight' in light;
  const sun = lightsNode?.getLights().find((light) => light.castShadow && isSun(light)) as
    DirectionalLight | undefined;
  if (!sun) return vec3(0);
  const toward = new Vector3();
  return uniform(toward)
    .setGroup(renderGroup)
    .onRenderUpdate(() => {
      toward.setFromMatrixPosition(sun.matrixWorld);
      return (
        sun.target ? toward.sub(target.setFromMatrixPosition(sun.target.matrixWorld)) : toward
      ).normalize();
    });
}

/**
 * Columns of colour and coverage; normal and leaf; occlusion, roughness, metalness and the hit; and emission and the
 * share that is tinted.
 */
function blended(source: MeshStandardMaterial, views: ImpostorViews, quad: ImpostorQuad): Node<'mat4'> {
  const tintMap =
    (source.userData.bake as MaterialExtras).tint_mask === 'depth'
      ? extensionTextures.get(source)!.depthTexture
      : null;
  return Fn(() => {
    const mip = views.mip(quad.views[0], quad.point).toVar();
    const [color, normal, finish, emission] = [0, 1, 2, 3].map(() => vec4(0).toVar());
    const [sum, most] = [float(0).toVar(), float(1e-4).toVar()];
    for (const view of quad.views) {
      If(view.z.greaterThan(0), () => {
        const hit = views.trace(view, quad.point, quad.ray, mip);
        const read = (map: Texture | null | undefined, halvings: number) =>
          map ? texture(map, hit.uv, mip.sub(halvings).max(0)) : vec4(1);
        const weight = view.z.mul(hit.color.a.add(1e-3));
        sum.addAssign(view.z.mul(hit.color.a));
        most.assign(most.max(hit.color.a));
        color.addAssign(vec4(hit.color.rgb, 1).mul(weight));
        normal.addAssign(read(source.normalMap, 0).mul(weight));
        finish.addAssign(vec4(read(source.roughnessMap, 2).rgb, hit.along).mul(weight));
        emission.addAssign(vec4(read(source.emissiveMap, 1).rgb, read(tintMap, 1).a).mul(weight));
      });
    }
    const all = color.a;
    return mat4(
      vec4(color.rgb.div(all), views.coverage(sum, most)),
      normal.div(all),
      finish.div(all),
      emission.div(all),
    );
  })();
}

/** Coverage as a whole number of `samples`, rounded up as often as down. */
function rounded(share: Node<'float'>, { own }: ImpostorQuad, samples: Node<'float'>): Node<'float'> {
  const noise = dither(screenCoordinate.yx).add(own).fract();
  return share.mul(1.04).sub(0.02).mul(samples).sub(noise).ceil().div(samples).saturate();
}

/** The shadow has the plant's own depth. Depths cannot be blended, so each texel draws lots for a view. */
function castShadow(
  material: NodeMaterial,
  views: ImpostorViews,
  quad: ImpostorQuad,
  placement: Placement,
): void {
  const hit = Fn(() => {
    const [first, second, third] = quad.views;
    const lot = dither(screenCoordinate.xy.mul(vec2(1, -1)))
      .add(quad.own)
      .fract();
    const view = mix(first, mix(second, third, step(third.z.oneMinus(), lot)), step(first.z, lot));
    const { color, along } = views.trace(
      view.toVar(),
      quad.point,
      quad.ray,
      views.mip(first, quad.point).toVar(),
    );
    return vec2(color.a, along);
  })().toVar();
  material.maskShadowNode = rounded(hit.x, quad, float(1)).greaterThan(0).and(isWithin(placement.share));
  material.depthNode = Fn(({ renderer }) => {
    const met = quad.there.add(quad.toward.mul(hit.y.sub(views.shadowBias)));
    const clip = cameraProjectionMatrix.mul(modelViewMatrix.mul(vec4(met, 1)));
    const isSigned = renderer.coordinateSystem === WebGLCoordinateSystem && !renderer.reversedDepthBuffer;
    return isSigned ? clip.z.div(clip.w).mul(0.5).add(0.5) : clip.z.div(clip.w);
  })();
  // Only shadows read `depthNode` then: the camera keeps the quad's depth, and so its early test.
  const plain = new NodeMaterial();
  material.setupDepth = (builder) => plain.setupDepth(builder);
  // A shadow pass draws back faces by default, and a quad that faces the light shows it none.
  material.shadowSide = DoubleSide;
}
