/** Lakes and rivers under the scene's own lights: `water_color` of `bake/bundle/src/water.wgsl`, taken apart by light. */

import {
  attribute,
  cameraPosition,
  cameraViewMatrix,
  Fn,
  mix,
  modelWorldMatrix,
  modelWorldMatrixInverse,
  normalGeometry,
  positionGeometry,
  positionViewDirection,
  positionWorld,
  property,
  renderGroup,
  smoothstep,
  tangentGeometry,
  uniform,
  uv,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import {
  DoubleSide,
  LightingModel,
  type Material,
  MathUtils,
  type Node,
  NodeMaterial,
  Vector3,
} from 'three/webgpu';
import type { MaterialExtras, Sky } from './format.js';
import { caustics, foam, waves } from './water.js';

type Vec3 = Node<'vec3'>;

/** The light that comes from a direction in world space, without the sun's disc. */
export type SkyColor = (direction: Vec3) => Vec3;

const BED = vec3(0.2, 0.19, 0.13);
const LAND = vec3(0.05, 0.07, 0.035);

// What the surface makes of light. Each is already divided by its alpha.
const [ofAmbient, ofSunlit, ofSun] = ['Ambient', 'Sunlit', 'Sun'].map((name) =>
  property('vec3', `water${name}`),
);
const [ofGlint, roughness] = ['Glint', 'Roughness'].map((name) => property('float', `water${name}`));
const [rippled, mirroredSky] = ['Normal', 'Sky'].map((name) => property('vec3', `water${name}`));

const inWorld = (direction: Vec3) => modelWorldMatrix.mul(vec4(direction, 0)).xyz.toVarying().normalize();
const inView = (direction: Vec3) => cameraViewMatrix.mul(vec4(direction, 0)).xyz;
const [normal, alongU] = [inWorld(normalGeometry), inWorld(tangentGeometry.xyz)];
const alongV = alongU.cross(normal).normalize();

const look = (material: Material | null) => (material!.userData.bake as MaterialExtras).water!;
const own = (key: 'clarity' | 'speed' | 'waves' | 'foam' | 'caustics') =>
  uniform(0).onObjectUpdate(({ material }) => look(material)[key]);

class WaterLighting extends LightingModel {
  override direct({
    lightDirection,
    lightColor,
    reflectedLight,
  }: Parameters<LightingModel['direct']>[0]): void {
    const toLight = lightDirection as Vec3;
    const aligned = inView(rippled).dot(toLight.add(positionViewDirection).normalize()).max(0);
    const glint = aligned.sub(1).div(roughness).exp().mul(0.25).div(roughness).min(80);
    const share = ofSunlit.mul(inView(normal).dot(toLight).max(0)).add(ofSun).add(glint.mul(ofGlint));
    (reflectedLight.directDiffuse as Vec3).addAssign(share.mul(lightColor as Vec3).div(Math.PI));
  }

  override indirect(builder: Parameters<LightingModel['indirect']>[0]): void {
    const { irradiance, reflectedLight } = builder.context as {
      irradiance: Vec3;
      reflectedLight: { indirectDiffuse: Vec3 };
    };
    reflectedLight.indirectDiffuse.addAssign(irradiance.mul(ofAmbient).div(Math.PI).add(mirroredSky));
  }
}

/** The gradient of a bundle's sky, without its clouds. */
export function plainSkyColor({ zenith, horizon, glow, azimuth, light }: Sky, brightness: Vec3): SkyColor {
  const toSun = new Vector3().setFromSphericalCoords(
    1,
    MathUtils.degToRad(90 - light.elevation),
    MathUtils.degToRad(azimuth),
  );
  return (direction) => {
    const low = vec3(...glow)
      .mul(direction.dot(vec3(toSun)).max(0).pow(3))
      .add(vec3(...horizon));
    return mix(vec3(...zenith), low, direction.y.mul(-3.2).exp()).mul(brightness);
  };
}

/** The waters of one bundle. They all share one shader. */
export class Waters {
  /** In seconds. */
  readonly clock = uniform(0).setGroup(renderGroup);
  /** Beyond this many metres a world's tiles are too coarse to have a river's bed, and would bury the river. */
  readonly range = uniform(1e30).setGroup(renderGroup);
  readonly #position: Vec3;
  readonly #color: Node<'vec4'>;

  constructor(skyColor: SkyColor) {
    this.#color = Fn(() => this.#surface(skyColor))();
    const eye = modelWorldMatrixInverse.mul(vec4(cameraPosition, 1)).xyz;
    const beyond = eye.distance(positionGeometry).div(this.range).sub(1).saturate();
    this.#position = mix(positionGeometry, eye, beyond.mul(own('speed').sign(), 0.025));
  }

  material({ name, userData }: Material): NodeMaterial {
    const blending = { transparent: true, depthWrite: false, side: DoubleSide, forceSinglePass: true };
    const lighting = { lights: true, setupLightingModel: () => new WaterLighting() };
    return Object.assign(
      new NodeMaterial(),
      { name, userData, colorNode: this.#color, positionNode: this.#position },
      blending,
      lighting,
    );
  }

  /** Sets what the lights are multiplied by, and gives the alpha. */
  #surface(skyColor: SkyColor): Node<'vec4'> {
    const color = uniform(new Vector3()).onObjectUpdate(({ material }, { value }) =>
      value.fromArray(look(material).color),
    );
    const { x: depth, y: shore, z: churn, w: presence } = attribute<'vec4'>('_water', 'vec4');
    const toEye = cameraPosition.sub(positionWorld).normalize();
    const at = uv().sub(vec2(0, own('speed').mul(this.clock)));

    const surface = waves(at, own('waves').mul(0.07).add(churn.mul(0.06)), this.clock);
    roughness.assign(surface.roughness);
    rippled.assign(normal.sub(alongU.mul(surface.slope.x)).sub(alongV.mul(surface.slope.y)).normalize());
    const reflected = toEye.negate().reflect(rippled);
    const mirrored = vec3(reflected.x, reflected.y.abs().add(roughness.sqrt()), reflected.z).normalize();

    const facing = rippled.dot(toEye).abs();
    const fresnel = facing.add(roughness.sqrt()).oneMinus().saturate().pow(5).mul(0.98).add(0.02);
    const way = depth.max(0).mul(facing.mul(facing, 0.565).add(0.435).inverseSqrt().add(1), 0.5);
    const clear = way.mul(-3).div(own('clarity')).exp();
    const white = foam(at, own('foam'), shore, churn, this.clock);
    const alpha = clear.mul(fresnel.oneMinus(), white.oneMinus()).oneMinus();

    const [below, above, froth] = [
      fresnel.oneMinus().mul(white.oneMinus()),
      fresnel.mul(white.oneMinus()),
      white.mul(0.75),
    ].map((share) => share.div(alpha));
    const body = color.mul(mix(vec3(1), vec3(2.4, 2, 1.2), clear.sqrt()), clear.oneMinus());
    const bed = at.sub(vec2(toEye.dot(alongU), toEye.dot(alongV)).mul(depth, 0.9));
    const lines = BED.mul(clear, caustics(bed, own('caustics'), depth, this.clock));
    const land = shore
      .div(32)
      .oneMinus()
      .saturate()
      .mul(smoothstep(0.1, 0.45, mirrored.y).oneMinus(), 0.85);
    ofAmbient.assign(body.mul(below).add(LAND.mul(land, above)).add(froth));
    ofSunlit.assign(body.add(lines).mul(below).add(froth.mul(0.6)));
    ofSun.assign(LAND.mul(land, above, 0.5).add(froth.mul(0.3)));
    ofGlint.assign(above);
    mirroredSky.assign(skyColor(mirrored).mul(land.oneMinus(), above));

    const fringe = churn.mul(white.oneMinus(), 0.6).add(0.1);
    return vec4(0, 0, 0, alpha.mul(depth.mul(25).saturate(), shore.div(fringe).saturate(), presence));
  }
}
