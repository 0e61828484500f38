// Real bundles in headless Chromium, on each of three.js's back ends. Functions given to `run` run in the page.
/* global Stage, probe, stage */

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Harness, SIZE } from './harness.js';
import { area, colorDifference, overlap } from './pictures.js';
import { assertClose, settings, vertices } from './reference.js';

const VIEWS = {
  meshes: [300, 6, -168, 300, 7, -200],
  mixed: [345, 14, -225, 300, 6, -200],
  billboards: [215, 25, -130, 300, 4, -200],
};
const EVERYTHING = [0, 900, 1500, 0, 0, 0];

const harness = new Harness('hills', 'wood', 'plain', 'rocks');

harness.onEachBackend(({ backend, run, pictures, workers }) => {
  for (const kind of ['mesh', 'instanced', 'merged']) {
    test(`the shader puts a vertex where Rust does: ${kind}`, async () => {
      const cases = vertices.map(({ given }) => given);
      const found = await run((args) => probe(stage.renderer, ...args), [settings, kind, cases]);
      vertices.forEach(({ mesh, billboard, uv_shift }, i) => {
        assertClose(found[i].offset, kind === 'mesh' ? mesh : billboard, 2e-3, `case ${i}`);
        assertClose(found[i].uvShift, kind === 'mesh' ? [0, 0] : uv_shift, 1e-5, `case ${i}`);
      });
    });
  }

  test('draws, triangles, colliders and bytes are those of bundle.json, and plants stand on the ground', async () => {
    const { counts } = harness.project.index('hills').tiers[0];
    const { drawn, feet, progress } = await run(async (view) => {
      const progress = [];
      const bundle = await stage.load('hills', { onProgress: (...bytes) => progress.push(bytes) });
      stage.look(view);
      const drawn = stage.draw();
      const feet = bundle.colliders().map(({ center }) => center.y - bundle.groundHeight(center.x, center.z));
      bundle.dispose();
      return { drawn, feet, progress };
    }, EVERYTHING);
    assert.deepEqual(drawn, { draws: counts.draws, triangles: counts.triangles });
    assert.ok(counts.colliders > 0);
    assertClose(feet, Array(counts.colliders).fill(0), 0.3);
    assert.ok(progress.length > 3);
    assert.deepEqual(progress.at(-1), [counts.download_bytes, counts.download_bytes]);
  });

  test('a bundle of format 1 is drawn whole', async () => {
    const { drawn, counts } = await run(async (view) => {
      const bundle = await stage.load('../format-1/valley');
      stage.look(view);
      const drawn = stage.draw();
      bundle.dispose();
      return { drawn, counts: bundle.tier.counts };
    }, EVERYTHING);
    assert.deepEqual(drawn, { draws: counts.draws, triangles: counts.triangles });
  });

  test('the stock loader alone draws LOD 0', async () => {
    const { counts } = harness.project.index('hills').tiers[0];
    const drawn = await run(async (view) => {
      const scene = await stage.loadWithStockLoader('hills/default.gltf');
      stage.look(view);
      const drawn = stage.draw();
      scene.removeFromParent();
      return drawn;
    }, EVERYTHING);
    assert.deepEqual(drawn, { draws: counts.draws, triangles: counts.triangles });
  });

  test('still meshes are lit and tinted as by the stock loader', async () => {
    const [ours, stock] = await run(async () => {
      stage.look([0, 6, 10, 0, 0, 0]);
      const bundle = await stage.load('rocks');
      const ours = await stage.picture();
      bundle.dispose();
      const scene = await stage.loadWithStockLoader('rocks/default.gltf');
      // It flips green for a mesh without tangents, as it should, and then once more for an instanced one.
      scene.traverse(({ material }) => material?.normalScale.setY(-material.normalScale.x));
      const stock = await stage.picture();
      scene.removeFromParent();
      return [ours, stock];
    });
    assert.ok(overlap(ours, stock) > 0.995);
    assert.ok(colorDifference(ours, stock) < 0.5, `${colorDifference(ours, stock)}`);
  });

  test('a still camera sees no motion vectors', async () => {
    const { covered, fastest } = await run(
      async ([view, ...args]) => {
        const { motion } = await import('/motion.js');
        return motion(await Stage.create(...args), view);
      },
      [VIEWS.mixed, backend, SIZE],
    );
    assert.ok(covered > 1000 && fastest < 1e-3, `${covered} pixels, at up to ${fastest}`);
  });

  test("silhouettes and colours agree with the viewer's, and plain geometry looks the same", async (t) => {
    const views = Object.values(VIEWS);
    const [ours, plain] = [await pictures('wood', views), await pictures('plain', views)];
    Object.entries(VIEWS).forEach(([name, view], i) => {
      for (const [other, picture, leastOverlap, mostApart] of [
        ['the viewer', harness.viewerPicture('wood', view), 0.97, 4],
        ['plain', plain[i], 0.95, 4],
      ]) {
        const [shape, color] = [overlap(ours[i], picture), colorDifference(ours[i], picture)];
        const found = `${name} against ${other}: overlap ${shape.toFixed(3)}, colours ${color.toFixed(1)} apart`;
        t.diagnostic(found);
        assert.ok(shape > leastOverlap && color < mostApart, found);
      }
    });
  });

  test('a bundle that is moved and turned looks the same to a camera that follows it', async () => {
    const [still, moved] = await run(async (view) => {
      const bundle = await stage.load('wood');
      bundle.update(stage.look(view), 3);
      const still = await stage.picture();
      bundle.add(stage.camera).rotateY(2).position.set(-40, 25, 700);
      bundle.update(stage.camera, 3);
      const moved = await stage.picture();
      bundle.remove(stage.camera).dispose();
      return [still, moved];
    }, VIEWS.billboards);
    assert.ok(overlap(still, moved) > 0.99);
  });

  test('the representatives leave no pipeline to build', async () => {
    const built = await run(
      async (views) => {
        const atStart = stage.pipelines;
        const bundle = await stage.load('hills', { warmUp: stage });
        const whenLoaded = stage.pipelines;
        for (const view of views) {
          bundle.update(stage.look(view), 0);
          stage.draw();
        }
        bundle.dispose();
        return { warmUp: whenLoaded - atStart, afterWarmUp: stage.pipelines - whenLoaded };
      },
      [...Object.values(VIEWS), EVERYTHING],
    );
    assert.ok(built.warmUp > 0);
    assert.equal(built.afterWarmUp, 0);
  });

  test('shadows sway with their trees, and billboards cast theirs from any side', async () => {
    const { calm, storm, far, built } = await run(
      async (args) => {
        const { shadows } = await import('/shadows.js');
        return shadows(await Stage.create(...args));
      },
      [backend, SIZE],
    );
    assert.ok(overlap(calm, storm) > 0.3 && overlap(calm, storm) < 0.9, `${overlap(calm, storm)}`);
    const areas = far.map(area);
    assert.ok(Math.min(...areas) > 200 && Math.min(...areas) > 0.7 * Math.max(...areas), `${areas}`);
    assert.equal(built, 0, 'pipelines were built after the first frame');
  });

  test('nothing leaks over reloads', async () => {
    const { empty, loaded, left } = await run(async (view) => {
      const memory = () => ({ ...stage.renderer.info.memory });
      const [empty, left] = [memory(), []];
      let loaded;
      for (const name of ['wood', 'rocks', 'wood']) {
        const bundle = await stage.load(name);
        bundle.update(stage.look(view), 0);
        stage.draw();
        loaded = memory();
        bundle.dispose();
        left.push(memory());
      }
      return { empty, loaded, left };
    }, VIEWS.mixed);
    assert.ok(loaded.textures > empty.textures && loaded.attributes > empty.attributes);
    assert.deepEqual(left, [empty, empty, empty]);
    await Promise.all(workers().map((worker) => worker.waitForEvent('close', { timeout: 10_000 })));
  });
});

test('a load that fails names the cause', async () => {
  const { page } = await harness.open('');
  await page.evaluate(async (size) => void (globalThis.stage = await Stage.create('WebGL2', size)), SIZE);
  const load = (...args) => page.evaluate((args) => stage.load(...args).then(() => 'loaded'), args);
  await assert.rejects(load('none'), /cannot load .*out\/none\/bundle.json: HTTP status 404/);
  await assert.rejects(load('wood/', { tier: 'best' }), /no tier "best": choose from default/);
  await page.route('**/*.ktx2', (route) => route.fulfill({ body: 'damaged' }));
  await assert.rejects(load('wood/bundle.json'), /cannot load or decode the texture .*data\/.*ktx2/);
  await page.route('**/bundle.json', (route) => route.fulfill({ json: { format: 3 } }));
  await assert.rejects(load('wood'), /has format 3, and this loader reads up to format 2/);
  await page.close();
});

test('the example page shows a bundle', async () => {
  const { page, complaints } = await harness.open('example/');
  await page.waitForFunction(() => /[1-9]\d+ draws/.test(document.querySelector('output').value), null, {
    timeout: 120_000,
  });
  assert.ok(await page.locator('#status').isHidden());
  assert.deepEqual(complaints, []);
  await page.close();
});
