// Painted ground, against the Rust reference and the viewer.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Unpacker } from '../dist/packing.js';
import { strokeTable } from '../dist/paint/strokes.js';
import { decodeWeights } from '../dist/paint/weights.js';
import { Harness } from './harness.js';
import { colorDifference, overlap } from './pictures.js';
import { assertClose, rowsOf } from './reference.js';

const [weights, strokes] = rowsOf('paint.jsonl');

test("a tile's weights become the texture that they do in Rust", () => {
  const steps = decodeWeights(
    new Unpacker(Buffer.from(weights.section, 'base64')),
    weights.layout,
    weights.rect,
  );
  let step = steps.next();
  while (!step.done) step = steps.next();
  const colors = step.value.texels.filter((_, index) => index % 4 < 3);
  assert.equal(Buffer.from(colors).toString('base64'), weights.colors);
  assertClose(step.value.placements.flat(), weights.placements.flat(), 1e-6);
});

test('strokes are listed as they are in Rust', () => {
  const { cells, texels } = strokeTable(strokes.strokes);
  const all = Array.from({ length: texels.length / 4 }, (_, index) => [
    index,
    [...texels.subarray(4 * index, 4 * index + 4)],
  ]);
  assert.deepEqual([cells, all.filter(([, texel]) => texel.some(Boolean))], [strokes.cells, strokes.used]);
});

const BUNDLES = ['painted', 'painted-tiles', 'painted-png'];
const VIEWS = [
  [3, 18, 206, 5, 9, 200],
  [0, 260, 330, 0, 20, 0],
];

const harness = new Harness(...BUNDLES);

harness.onEachBackend(({ pictures }) => {
  for (const name of BUNDLES) {
    test(`painted ground looks as it does in the viewer: ${name}`, async (t) => {
      const ours = await pictures(name, VIEWS);
      VIEWS.forEach((view, index) => {
        const theirs = harness.viewerPicture(name, view);
        const [shape, color] = [overlap(ours[index], theirs), colorDifference(ours[index], theirs)];
        const found = `overlap ${shape.toFixed(3)}, colours ${color.toFixed(1)} apart`;
        t.diagnostic(found);
        assert.ok(shape > 0.97 && color < 4, found);
      });
    });
  }
});
