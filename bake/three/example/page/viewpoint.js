import { Box3, Vector3 } from 'three/webgpu';

const EYE_HEIGHT = 2.2;

/** A first view: on terrain, from within the layer with the most 3D plants; else from in front of everything. */
export function viewpoint(bundle) {
  const layers = Object.entries(bundle.tier.layers);
  const models = ([, { instances, billboards }]) => instances - billboards;
  const [fullest] = layers.toSorted((a, b) => models(b) - models(a))[0] ?? [];
  const box = new Box3();
  for (const batch of bundle.batches) {
    if (batch.extras.layer === fullest) box.expandByObject(batch);
  }
  const [target, size] = [box.getCenter(new Vector3()), box.getSize(new Vector3())];

  if (!bundle.tier.ground) {
    const back = size.z / 2 + Math.max(1.6 * size.y, 0.3 * size.x, 0.1);
    return { eye: new Vector3(0, 0.15 * back, back).add(target), target };
  }
  const z = target.z + Math.min(0.3 * size.z, 60);
  const eye = new Vector3(target.x, bundle.groundHeight(target.x, z) + EYE_HEIGHT, z);
  return { eye, target: target.setY(eye.y) };
}
