// A bundle's `post` as three.js's own nodes. Values are uniforms: only a pass that comes or goes builds anything.

import { EXPOSURE, SHOULDER } from '@bake/three';
import { bloom } from 'three/addons/tsl/display/BloomNode.js';
import { fxaa } from 'three/addons/tsl/display/FXAANode.js';
import { gaussianBlur } from 'three/addons/tsl/display/GaussianBlurNode.js';
import { godrays } from 'three/addons/tsl/display/GodraysNode.js';
import {
  emissive,
  getViewPosition,
  luminance,
  mix,
  mrt,
  output,
  pass,
  renderOutput,
  saturation,
  screenUV,
  smoothstep,
  uniform,
  vec3,
  vec4,
} from 'three/tsl';
import { BlendMode, DirectionalLight, NormalBlending, RenderPipeline, Vector3 } from 'three/webgpu';

const NEUTRAL = {
  bloom: 0,
  light_shafts: 0,
  light_shaft_distance: 80,
  exposure: 0,
  grade: { contrast: 1, saturation: 1, shadows: [1, 1, 1], highlights: [1, 1, 1] },
  vignette: 0,
  fxaa: false,
};

export class Post {
  #numbers = Object.fromEntries(
    ['bloom', 'gain', 'contrast', 'saturation', 'vignette', 'density'].map((name) => [name, uniform(0)]),
  );
  #vectors = Object.fromEntries(
    ['shadows', 'highlights', 'shafts', 'toSun'].map((name) => [name, uniform(new Vector3())]),
  );
  /** It gives no light. `godrays` needs one shadow map, and the sun has cascades. */
  #shaftLight = Object.assign(new DirectionalLight(0xffffff, 0), { castShadow: true });
  #passes = '';
  #owned = [];

  constructor(renderer, scene, camera) {
    Object.assign(this, { renderer, scene, camera, pipeline: new RenderPipeline(renderer) });
    this.pipeline.outputColorTransform = false;
    this.#shaftLight.shadow.mapSize.setScalar(1024);
  }

  render(given, sun) {
    const post = given ?? NEUTRAL;
    const { grade, light_shaft_distance: range } = post;
    const numbers = { ...post, ...grade, gain: EXPOSURE * 2 ** post.exposure, density: 100 / range };
    for (const [name, node] of Object.entries(this.#numbers)) node.value = numbers[name];
    this.#vectors.shadows.value.fromArray(grade.shadows);
    this.#vectors.highlights.value.fromArray(grade.highlights);
    this.#vectors.shafts.value.setFromColor(sun.color).multiplyScalar(post.light_shafts);
    this.camera.updateMatrixWorld();
    this.#vectors.toSun.value.copy(sun.position).transformDirection(this.camera.matrixWorldInverse);

    const { position, target, shadow } = this.#shaftLight;
    position.copy(target.position.copy(this.camera.position)).addScaledVector(sun.position, 2 * range);
    Object.assign(shadow.camera, { left: -range, right: range, bottom: -range, top: range, far: 3 * range });
    shadow.camera.updateProjectionMatrix();

    const passes = [post.bloom > 0, post.light_shafts > 0, post.fxaa];
    if (String(passes) !== this.#passes) this.#build(...passes);
    this.#passes = String(passes);
    this.pipeline.render();
  }

  #build(hasBloom, hasShafts, hasFxaa) {
    for (const node of this.#owned.splice(0)) node.dispose();
    const own = (node) => (this.#owned.push(node), node);
    const scene = own(pass(this.scene, this.camera));
    let light = scene.getTextureNode('output').rgb;
    if (hasBloom) {
      const outputs = mrt({ output, emissive: vec4(emissive, output.a) });
      scene.setMRT(outputs.setBlendMode('emissive', new BlendMode(NormalBlending)));
      // three.js adds up five blurs, which weigh 3 together.
      light = light.add(own(bloom(scene.getTextureNode('emissive'), this.#numbers.bloom.div(3))).rgb);
    }
    this.scene[hasShafts ? 'add' : 'remove'](this.#shaftLight, this.#shaftLight.target);
    if (hasShafts) light = light.add(this.#shafts(scene.getTextureNode('depth'), own));
    const encoded = renderOutput(vec4(toneMapped(this.#graded(light)), 1));
    Object.assign(this.pipeline, { outputNode: hasFxaa ? own(fxaa(encoded)) : encoded, needsUpdate: true });
  }

  #shafts(depth, own) {
    // The node reads the shadow map as it is built, and only a frame makes one.
    if (!this.#shaftLight.shadow.map) this.renderer.render(this.scene, this.camera);
    const rays = own(godrays(depth, this.camera, this.#shaftLight));
    rays.density = this.#numbers.density;
    [rays.raymarchSteps.value, rays.maxDensity.value, rays.distanceAttenuation.value] = [24, 1, 0.01];
    const direction = getViewPosition(
      screenUV,
      0.5,
      uniform(this.camera.projectionMatrixInverse),
    ).normalize();
    const phase = direction.dot(this.#vectors.toSun).mul(-1.1).add(1.3025).pow(-1.5).mul(0.03);
    return own(gaussianBlur(rays.getTextureNode(), 1, 2)).r.mul(this.#vectors.shafts, phase);
  }

  #graded(light) {
    const [{ gain, contrast, vignette }, { shadows, highlights }] = [this.#numbers, this.#vectors];
    const exposed = light.mul(gain).div(0.18).max(1e-9).pow(vec3(contrast)).mul(0.18);
    const cast = mix(shadows, highlights, smoothstep(0, 0.5, luminance(exposed)));
    const corner = smoothstep(0.05, 0.5, screenUV.sub(0.5).lengthSq());
    return saturation(exposed, this.#numbers.saturation).max(0).mul(cast, vignette.mul(corner).oneMinus());
  }
}

/** The curve of `bake view`, under which the sky's colours show as the manifest has them. */
function toneMapped(light) {
  const over = light.sub(SHOULDER).max(0);
  return light.sub(over).add(
    over
      .div(SHOULDER - 1)
      .exp()
      .oneMinus()
      .mul(1 - SHOULDER),
  );
}
