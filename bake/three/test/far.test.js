// Fades, impostors, cover and worlds in headless Chromium, beside the Rust reference and the viewer.
/* global Stage, stage */

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Harness, SIZE } from './harness.js';
import { area, blurredDifference, colorDifference, overlap } from './pictures.js';
import { assertClose, fades, impostor, plantsInFades, sights } from './reference.js';

const harness = new Harness('world', 'cleared', 'tree', 'meadow');

/** The tree's impostor fades in from 21 m to 24 m, and out from 35 m to 40 m. */
const around = (distance, degrees) => {
  const [rise, run] = [Math.sin, Math.cos].map((of) => distance * of((degrees * Math.PI) / 180));
  return [0.6 * run, rise, 0.8 * run, 0, 6, 0];
};
const TREE = {
  'a level impostor': around(26, 12),
  'an impostor from 55 degrees': around(26, 55),
  'an impostor from above': around(26, 85),
  'half mesh, half impostor': around(22.5, 20),
  'half faded out': around(37.5, 20),
};
const WORLD = { 'on the ground': [310, 62, -190, 200, 50, -100], 'from the air': [330, 190, -330, 0, 0, 0] };
const MEADOW = { 'in a meadow': [303, 2, -195, 296, 0, -205] };

harness.onEachBackend(({ backend, run, pictures }) => {
  test('the shader fades, grows and seats a plant as Rust does', async () => {
    const found = await run(
      async (args) => (await import('/far.js')).fades(stage.renderer, ...args),
      [fades, plantsInFades],
    );
    plantsInFades.forEach(({ given, offset, levels, growth }, i) => {
      found[i].forEach(({ position, share }, lod) => {
        const [, expected] = levels.find(([drawn]) => drawn === lod) ?? [];
        if (!expected) return assert.ok(share[1] - share[0] < 1e-4, `case ${i} has LOD ${lod}`);
        assertClose(share, expected, 1e-4, `case ${i}`);
        assertClose(
          position,
          offset.map((at, axis) => at + given.scale[axis] * growth[axis]),
          2e-3,
          `case ${i}`,
        );
      });
    });
  });

  test("the shader finds an impostor's quad, views and light as Rust does", async () => {
    const found = await run(
      async (args) => (await import('/far.js')).sights(stage.renderer, ...args),
      [impostor, sights],
    );
    sights.forEach((expected, i) => {
      for (const key of ['toward', 'scale', 'corner', 'projected', 'lit', 'lift'])
        assertClose(found[i][key], expected[key], 2e-3, `${key} ${i}`);
      const seen = ({ views }) =>
        views
          .filter(([, , weight]) => weight > 0.01)
          .sort((a, b) => b[2] - a[2])
          .flat();
      assertClose(seen(found[i]), seen(expected), 2e-3, `views ${i}`);
    });
  });

  for (const [name, views] of Object.entries({ tree: TREE, meadow: MEADOW, world: WORLD })) {
    test(`the ${name} looks as it does in the viewer`, async (t) => {
      const ours = await pictures(name, Object.values(views));
      const faults = Object.entries(views).flatMap(([what, view], i) => {
        const theirs = harness.viewerPicture(name, view);
        const [size, apart] = [area(ours[i]) / area(theirs), blurredDifference(ours[i], theirs, SIZE[0])];
        const [shape, color] = [overlap(ours[i], theirs), colorDifference(ours[i], theirs)];
        const found = `${what}: area ${size.toFixed(3)}, overlap ${shape.toFixed(3)}, colours ${color.toFixed(1)} apart, ${apart.toFixed(1)} blurred`;
        t.diagnostic(found);
        // The ground keeps three.js's own gloss, which is brighter at grazing angles.
        const isAlike = Math.abs(size - 1) < 0.02 && apart < (name === 'world' ? 8 : 2.5);
        return area(theirs) > 100 && isAlike ? [] : found;
      });
      assert.deepEqual(faults, []);
    });
  }

  test('plants that were chosen a little way off are drawn as if they were chosen here', async () => {
    const from = (step) => WORLD['on the ground'].map((at, i) => (i === 1 ? at - step : at));
    const [, near, , fresh] = await pictures('world', [from(0), from(0.9), from(-40), from(0.9)]);
    assert.ok(overlap(near, fresh) > 0.9999 && colorDifference(near, fresh) < 0.05);
  });

  test('a world that is moved and turned looks the same to a camera that follows it', async () => {
    const [still, moved] = await run(async (view) => {
      const [bundle, pictures] = [await stage.load('world'), []];
      bundle.add(stage.look(view));
      for (const angle of [0, 2]) {
        bundle.rotateY(angle).position.set(-20, 12, 350).multiplyScalar(angle);
        await bundle.settle(stage.camera);
        bundle.update(stage.camera, 3);
        bundle.getObjectByName('terrain').visible = false;
        pictures.push(await stage.picture());
      }
      bundle.remove(stage.camera).dispose();
      return pictures;
    }, WORLD['on the ground']);
    assert.ok(overlap(still, moved) > 0.98, `${overlap(still, moved)}`);
  });

  test('the ground has no crack between levels, nor around tiles that are lost', async () => {
    const { whole, lost, errors } = await run(async () => (await import('/world.js')).cracks(stage));
    assert.deepEqual({ whole, lost }, { whole: 0, lost: 0 });
    assert.ok(errors > 2);
  });

  test('a tile has become its parent when that replaces it', async () => {
    const [before, after] = await run(async () => (await import('/world.js')).swap(stage));
    assert.ok(after.triangles < before.triangles && area(after.picture) > 20_000);
    const apart = colorDifference(before.picture, after.picture);
    assert.ok(apart < 0.1, `${apart}`);
  });

  test('a world leaks nothing over a flight and a new bake, which fetches few tiles', async () => {
    const { empty, first, back, left, fetched, same } = await run(async () =>
      (await import('/world.js')).flight(stage),
    );
    assert.ok(first.attributes > empty.attributes && back.attributes <= 1.2 * first.attributes);
    assert.deepEqual(left, empty);
    assert.ok(fetched > 0 && fetched <= 5 && same, `${fetched}`);
  });

  test('a coarse shadow map takes a coarse LOD, and impostors cast the shadows of their meshes', async (t) => {
    for (const name of ['tree', 'world']) {
      const { fine, coarse } = await run(
        async ([name, ...args]) =>
          (await import('/shadows.js')).coarserShadows(await Stage.create(...args), name),
        [name, backend, SIZE],
      );
      const found = `${name}: ${fine.triangles} triangles, then ${coarse.triangles}; area ${area(coarse.picture) / area(fine.picture)}`;
      t.diagnostic(found);
      assert.ok(coarse.triangles < fine.triangles / 4 && area(fine.picture) > 200, found);
      assertClose([area(coarse.picture) / area(fine.picture)], [1], 0.2, found);
    }
  });
});

test('a load can be cancelled, and fails without its roots', async () => {
  const { page } = await harness.open('');
  await page.evaluate(async (size) => void (globalThis.stage = await Stage.create('WebGL2', size)), SIZE);
  const cancelled = page.evaluate(() => {
    const cancel = new AbortController();
    return stage.load('world', {
      signal: cancel.signal,
      onProgress: () => cancel.abort(new Error('enough')),
    });
  });
  await assert.rejects(cancelled, /enough/);
  await page.route('**/*.tile', (route) => route.fulfill({ status: 404 }));
  await assert.rejects(
    page.evaluate(() => stage.load('world')),
    /tile 0,0 of level \d: cannot load .*: HTTP status 404/,
  );
  await page.close();
});

test('the example page walks in a world, and follows a new bake', async () => {
  const { page, complaints } = await harness.open('example/?stand=310,-190,-90');
  const shows = (pattern) =>
    page.waitForFunction((pattern) => pattern.test(document.querySelector('output').value), pattern, {
      timeout: 120_000,
    });
  await shows(/stand=310,-190,-90.* [1-9]\d+ draws/);
  await page.keyboard.down('w');
  await shows(/stand=30\d,-190/);
  await page.keyboard.up('w');

  const [before, after] = ['world', 'cleared'].map((name) => harness.project.index(name).tiers[0].tiles);
  assert.notEqual(before, after);
  const followed = page.waitForResponse(`**/${after}`, { timeout: 120_000 });
  cpSync(join(harness.project.out, 'cleared'), join(harness.project.out, 'world'), { recursive: true });
  await followed;
  await page.locator('#status').waitFor({ state: 'hidden', timeout: 120_000 });
  assert.deepEqual(complaints, []);
  await page.close();
});
