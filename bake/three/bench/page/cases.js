import { viewpoint } from '/example/viewpoint.js';
import { Stage } from '/stage.js';

const SIZE = [256, 160];
const FRAMES = 600;

/** From the first request until the pixels are read back, with everything in view. */
async function firstFrame(backend, load) {
  const stage = await Stage.create(backend, SIZE);
  stage.look([0, 2500, 3000, 0, 0, 0]).far = 20_000;
  stage.camera.updateProjectionMatrix();
  const start = performance.now();
  await load(stage);
  const loaded = performance.now();
  await stage.picture();
  const drawn = performance.now();
  await stage.picture();
  return {
    'loaded ms': loaded - start,
    'first frame ms': drawn - start,
    'next frame ms': performance.now() - drawn,
  };
}

/** Without `update`, it draws as many triangles as the stock loader. */
export const bake = (backend, tier) =>
  firstFrame(backend, (stage) => stage.load('bundle', { tier, warmUp: stage }));

export const stock = (backend, tier) =>
  firstFrame(backend, async (stage) => {
    const { tiers } = await (await fetch('/out/bundle/bundle.json')).json();
    const { file } = tiers.find(({ name }) => name === tier) ?? tiers[0];
    await stage.loadWithStockLoader(`bundle/${file}`);
  });

/** Milliseconds a frame, at 60 frames a second. Nothing is drawn. */
export async function update(backend, tier) {
  const stage = await Stage.create(backend, SIZE);
  const bundle = await stage.load('bundle', { tier });
  const { eye } = viewpoint(bundle);
  const time = (metresPerSecond, frames) => {
    const start = performance.now();
    for (let frame = 0; frame < frames; frame++) {
      const angle = (frame * metresPerSecond) / 60 / 30;
      stage.camera.position.set(30 * Math.sin(angle), 0, 30 * Math.cos(angle) - 30).add(eye);
      bundle.update(stage.camera, frame / 60);
    }
    return (performance.now() - start) / frames;
  };
  const { instances, billboards } = bundle.tier.counts;
  return {
    '3D instances': instances - billboards,
    'first ms': time(0, 1),
    'still ms': time(0, FRAMES),
    '5 m/s ms': time(5, FRAMES),
    '50 m/s ms': time(50, FRAMES),
  };
}
