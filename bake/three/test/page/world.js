import { loadBundle } from '/loader/index.js';

const AERIAL = [330, 190, -330, 0, 0, 0];

const fetchFrom = (name, path) => fetch(`/out/${name}/${path}`).then((response) => response.arrayBuffer());

async function show(stage, bundle, view) {
  await bundle.settle(stage.look(view));
  bundle.update(stage.camera, 0);
  return stage.picture();
}

/** How many pixels show the background through the ground: with every tile, and with every third lost. */
export async function cracks(stage) {
  const found = { errors: 0 };
  for (const state of ['whole', 'lost']) {
    let tiles = 0;
    const source = (path) =>
      state === 'lost' && path.endsWith('.tile') && tiles++ > 5 && tiles % 3 === 0
        ? Promise.reject(new Error('lost'))
        : fetchFrom('world', path);
    const bundle = await loadBundle(source, { renderer: stage.renderer, onTileError: () => found.errors++ });
    stage.scene.add(bundle);
    for (const model of bundle.models) model.visible = false;
    await show(stage, bundle, AERIAL);
    found[state] = 0;
    // Each of these sees only ground, and together they see the seams of every level.
    for (const [x, z] of [
      [150, -150],
      [-50, -150],
      [150, 50],
      [-100, 100],
    ]) {
      stage.look([x - 50, 250, z + 50, x, 50, z]);
      found[state] += (await stage.picture()).filter((byte, i) => i % 4 === 3 && byte < 255).length;
    }
    bundle.dispose();
  }
  return found;
}

/** The same view of the ground, chosen for two eyes 2 cm apart, between which a tile gives way to its parent. */
export async function swap(stage) {
  const [bundle, found] = [await stage.load('world'), []];
  for (const model of bundle.models) model.visible = false;
  for (const step of [-0.01, 0.01]) {
    await show(stage, bundle, [bundle.world.directory.grid.range + step, 150, -250, 0, 0, -250]);
    stage.look([30, 150, -250, -50, 50, -250]);
    found.push({ ...stage.draw(), picture: await stage.picture() });
  }
  bundle.dispose();
  return found;
}

/** What the renderer holds before, during and after a flight there and back, and a new bake. */
export async function flight(stage) {
  const memory = () => ({ ...stage.renderer.info.memory });
  const [empty, previous] = [memory(), await stage.load('world')];
  const at = async (x) => (await show(stage, previous, [x, 120, -190, x - 100, 50, 0]), memory());
  const first = await at(310);
  await at(-3000);
  const back = await at(310);

  let fetched = 0;
  const source = (path) => ((fetched += Number(path.endsWith('.tile'))), fetchFrom('cleared', path));
  const next = await loadBundle(source, { renderer: stage.renderer, previous });
  previous.dispose();
  stage.scene.add(next);
  const view = [310, 120, -190, 210, 50, 0];
  const followed = await show(stage, next, view);
  next.dispose();
  const fresh = await stage.load('cleared');
  const same = (await show(stage, fresh, view)).filter((byte, i) => byte !== followed[i]).length < 100;
  fresh.dispose();
  return { empty, first, back, left: memory(), fetched, same };
}
