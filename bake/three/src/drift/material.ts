/** How a drift's pieces are drawn, as in `bake/bundle/src/drift/drift.wgsl`. */

import { attribute, float, mix, smoothstep, transformNormalToView, uniform, vec3, vec4 } from 'three/tsl';
import { DoubleSide, MeshStandardNodeMaterial, Vector3 } from 'three/webgpu';
import type { Drift } from '../format.js';
import { letLightThrough } from '../leaves.js';
import { type Moment, piece } from './motion.js';

/** The attributes of an anchor. A vertex's `position` is its corner, from -1 to 1, and the number of its piece. */
export const START = 'driftStart';
export const END = 'driftEnd';

export function driftMaterial(drift: Drift, moment: Moment): MeshStandardNodeMaterial {
  const { paint, motion } = drift;
  const [opacity, emission, aspect, taper, softness] = [
    paint.opacity,
    paint.emission,
    paint.aspect,
    paint.taper,
    paint.softness,
  ].map((value) => uniform(value));
  const [corner, end] = [attribute<'vec3'>('position', 'vec3'), attribute<'vec4'>(END, 'vec4')];
  const { center, right, up, life, shade } = piece(
    drift,
    attribute<'vec4'>(START, 'vec4'),
    end,
    corner.z,
    moment,
  );

  const toEye = moment.eye.sub(end.xyz).sub(center);
  const presence = smoothstep(0, mix(float(0.06), 0.5, softness), life.min(life.oneMinus())).mul(
    toEye.length().div(uniform(drift.draw_distance)).oneMinus().mul(4).saturate(),
    toEye
      .length()
      .div(uniform(Math.max(motion.size, 0.4)))
      .sub(0.5)
      .saturate(),
  );
  const rest = corner.y.mul(corner.y).oneMinus();
  const outline = rest.sub(
    corner.x.mul(corner.x).div(aspect.mul(aspect, mix(float(1), rest, taper).max(0.01))),
  );
  const edge = outline.div(softness.max(outline.fwidth().min(0.5))).saturate();
  const [first, second] = paint.colors.map((color) => uniform(new Vector3(...color)));
  const color = vec4(mix(first, second, shade), opacity.mul(presence)).toVarying();
  // Each is lit partly from above, as it would be by the light that its neighbours scatter.
  const normal = right.cross(up).normalize();
  const seen = normal
    .mul(normal.dot(toEye).sign())
    .add(vec3(0, 0.8, 0))
    .toVarying();

  const material = new MeshStandardNodeMaterial({
    name: 'drift',
    transparent: true,
    depthWrite: false,
    side: DoubleSide,
    forceSinglePass: true,
    positionNode: end.xyz.add(center, right.mul(corner.x).add(up.mul(corner.y)).mul(presence.sign())),
    normalNode: transformNormalToView(seen).normalize(),
    colorNode: vec4(color.rgb, color.a.mul(edge, mix(float(1), edge.mul(edge), softness))),
    emissiveNode: color.rgb.mul(emission),
  });
  letLightThrough(material, float(2));
  return material;
}
