// Skies, drifts, the motion scale and the example page's look. Functions given to `run` run in the page.
/* global stage */

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PNG } from 'pngjs';
import { Vector3 } from 'three/webgpu';
import { anchorOf } from '../dist/drift/anchors.js';
import { relativeLight, skyInWeather } from '../dist/index.js';
import { Harness } from './harness.js';
import { area, overlap } from './pictures.js';
import { assertClose, pieces, settings, skies } from './reference.js';

const scene = (output) => `
[output]
max_texture = 32
textures = "png"
${output}
[wind]
[sky]
preset = "golden-hour"
horizon = "#e0a070"
azimuth = 180
[post]
bloom = 1
light_shafts = 0.3
fxaa = true
[pack.snags]
source = "art/dead-trees.glb"
variants = ["Snag_C"]
[layer.snags]
variants = ["snags/*"]
density = 0.01
radius = 40
[drift.leaves]
layer = "snags"
size = 1.2
count = { high = 30, low = 10 }
emissive_strength = 0.5
draw_distance = 200
[tier.low]
bloom = false
plant_shadows = false
`;
const VIEW = [0, 5, 50, 0, 4, 0];

const harness = new Harness({ leafy: scene('') }, { tiled: scene('tile_size = 32') });
const numbers = (value) =>
  value instanceof Object
    ? Object.keys(value)
        .sort()
        .flatMap((key) => numbers(value[key]))
    : [Number(value)];

test('weather changes a sky as it does in Rust', () => {
  for (const { clear, weather, sky, relative } of skies) {
    const found = skyInWeather(clear, weather);
    assertClose(numbers({ ...found, haze: found.haze / sky.haze }), numbers({ ...sky, haze: 1 }), 1e-5);
    assertClose(relativeLight(found.light, clear.light), relative, 1e-4);
  }
});

test('a tree gives the anchor that it does in Rust', () => {
  for (const { crown, plant, anchor } of pieces)
    assertClose(
      numbers(anchorOf(crown, { instances: plant.flat(), origin: new Vector3() }, 0)),
      numbers(anchor),
      1e-4,
    );
});

harness.onEachBackend(({ run, pictures }) => {
  test('the shader puts a piece where Rust does', async () => {
    const found = await run(
      async (args) => (await import('./pieces.js')).probePieces(stage.renderer, ...args),
      [settings.wind, pieces],
    );
    pieces.forEach(({ piece: { center, life, right, shade, up } }, i) =>
      assertClose(found[i], [...center, life, ...right, shade, ...up], 2e-3, `case ${i}`),
    );
  });

  for (const name of ['leafy', 'tiled']) {
    test(`a drift is where the viewer has it: ${name}`, async () => {
      const [ours] = await pictures(name, [VIEW]);
      const theirs = harness.viewerPicture(name, VIEW);
      assert.ok(
        area(theirs) > 4000 && overlap(ours, theirs) > 0.9,
        `${area(theirs)}, ${overlap(ours, theirs)}`,
      );
    });
  }

  test('a drift is one draw, a tier drops effects, and a motion scale of 0 stops all where it is', async () => {
    const found = await run(async (view) => {
      const bundle = await stage.load('leafy', { tier: 'low' });
      const at = async (time) => (bundle.update(stage.look(view), time), String(await stage.picture()));
      const [early, moved] = [await at(1), await at(2)];
      bundle.motionScale = 0;
      const [stopped, { draws }] = [await at(9), stage.draw()];
      bundle.motionScale = 0.5;
      await at(11);
      bundle.drifts[0].visible = false;
      const { clock, post, batches } = bundle;
      const casts = batches.some(({ lods }) => lods.flat().some((draw) => draw.castShadow));
      const result = [
        early !== moved,
        stopped === moved,
        clock,
        draws - stage.draw().draws,
        post.bloom,
        post.fxaa,
        casts,
      ];
      bundle.dispose();
      return result;
    }, VIEW);
    assert.deepEqual(found, [true, true, 3, 1, 0, true, false]);
  });
});

test('the example page shows the look, and stands still for those who prefer it', async () => {
  const { page, complaints } = await harness.open(`example/?camera=${VIEW}`);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await page.waitForFunction(() => /[1-9]\d* draws/.test(document.querySelector('output').value), null, {
    timeout: 120_000,
  });
  await page.addStyleTag({ content: 'form { display: none }' });
  const later = async () => {
    for (let frame = 0; frame < 2; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
    return PNG.sync.read(await page.screenshot()).data;
  };
  const still = await later();
  // The sky at the left edge, just above the horizon.
  const [red, , blue] = still.subarray(4 * 320 * 88);
  assert.ok(red > blue + 60, `${red}, ${blue}`);
  assert.ok(still.equals(await later()));
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  assert.ok(!still.equals(await later()));
  assert.deepEqual(complaints, []);
  await page.close();
});
