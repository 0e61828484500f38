// The first view of a bundle, as an eye and a target.

import { Box3, Vector3 } from 'three/webgpu';

const EYE_HEIGHT = 2.2;

export function viewpoint(bundle) {
  return bundle.tier.ground ? amongThePlants(bundle) : inFront(bundle);
}

/** Within the layer that has the most 3D plants. */
function amongThePlants(bundle) {
  const models = ([, { instances, billboards }]) => instances - billboards;
  const [[fullest]] = Object.entries(bundle.tier.layers).sort((a, b) => models(b) - models(a));
  const box = new Box3();
  for (const batch of bundle.batches) {
    if (batch.extras.layer === fullest) box.expandByObject(batch);
  }
  const target = box.getCenter(new Vector3());
  const z = target.z + Math.min(0.3 * (box.max.z - box.min.z), 60);
  const eye = new Vector3(target.x, bundle.groundHeight(target.x, z) + EYE_HEIGHT, z);
  return { eye, target: target.setY(eye.y + 0.05 * (z - target.z)) };
}

/** Facing the median batch: the middle of the bounds may be empty ground between two groups. */
function inFront({ batches, bounds }) {
  const across = batches.map(({ extras }) => extras.bounds.center[0]).sort((a, b) => a - b);
  const size = bounds.getSize(new Vector3());
  const target = bounds.getCenter(new Vector3()).setX(across[across.length >> 1] ?? 0);
  target.z = Math.max(target.z, bounds.max.z - size.y);
  const back = bounds.max.z - target.z + Math.max(1.4 * size.y, Math.min(size.x, 15));
  return { eye: new Vector3(0, 0.1 * back, back).add(target), target };
}
