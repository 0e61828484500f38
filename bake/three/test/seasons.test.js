// Tint that is kept to leaves, and detail pictures, against the viewer.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Harness } from './harness.js';
import { colorDifference } from './pictures.js';

const birch = (tint) => `
[output]
max_texture = 128

[wind]

[pack.birches]
source = "art/birches.glb"
variants = ["Birch_A"]
billboard = true
billboard_size = 64
billboard_distance = 24

[layer.trees]
variants = ["birches/*"]
count = 1
radius = 0.01
scale = [1, 1]
tint = { colors = ["#ff3010"], brightness = 0, ${tint} }
`;

const rock = (material) => `
[output]
max_texture = 256

[wind]

[pack.rocks]
source = "art/rocks.glb"
variants = ["Boulder_A"]
material.Granite = { color = "#d0d0d0", ${material} }

[layer.rocks]
variants = ["rocks/*"]
count = 1
radius = 0.01
stretch = [1.5, 1.5]
`;

const harness = new Harness({
  leaves: birch('hue = 0'),
  whole: birch('leaves_only = false'),
  detailed: rock('detail = "art/fir-summer.png", detail_size = 2'),
  bare: rock('snow = 0'),
});

harness.onEachBackend(({ pictures }) => {
  for (const [what, name, other, view] of [
    ["a mesh's tint is kept to its leaves", 'leaves', 'whole', [0, 2, 8, 0, 3, 0]],
    ["an impostor's tint is kept to its leaves", 'leaves', 'whole', [0, 3, 26, 0, 6, 0]],
    ['a detail picture is laid on', 'detailed', 'bare', [2, 2.5, 3, 0, 0.8, 0]],
  ]) {
    test(`${what}, as in the viewer`, async (t) => {
      const [ours] = await pictures(name, [view]);
      const [same, unlike] = [name, other].map((one) =>
        colorDifference(ours, harness.viewerPicture(one, view)),
      );
      t.diagnostic(`${same.toFixed(1)} from the viewer's, and ${unlike.toFixed(1)} from ${other}`);
      assert.ok(same < 4 && unlike > same + 1.5, `${same} and ${unlike}`);
    });
  }
});
