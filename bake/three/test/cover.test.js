// Ground cover grows as it does in Rust. `tests/e2e/three.rs` writes the reference.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gridSurface } from '../dist/ground.js';
import { grow } from '../dist/cover/grow.js';
import { decodeRegion } from '../dist/cover/region.js';
import { assertClose, rowsOf } from './reference.js';

const [{ cover, ground, ...given }, ...expected] = rowsOf('cover.jsonl');
const bytes = Buffer.from(given.region, 'base64');

function plantsOf(rects, visit) {
  const [region, surfaceAt] = [decodeRegion(bytes), gridSurface(ground, ground.heights)];
  for (const rect of rects) Array.from(grow(cover, region, rect, surfaceAt, 0, visit));
}

test('cover has the same plants as in Rust, to the bit', () => {
  const found = [];
  plantsOf([given.sample], ({ variant, rank, pivot, rotation, scale, tint }) => {
    found.push({ exact: [variant, rank, ...pivot], pose: [...rotation, ...scale, ...tint] });
  });
  assert.deepEqual(
    found.map(({ exact }) => exact),
    expected.map(({ exact }) => exact),
  );
  found.forEach(({ pose }, index) => assertClose(pose, expected[index].pose, 1e-5));
});

test('and the same in all of its region, however that is cut', () => {
  const sums = [0, 0, 0, 0, 0];
  const strips = [-99, -3.3, 0, 7.25, 99].flatMap((x, i, all) => (i ? [[all[i - 1], -99, x, 99]] : []));
  plantsOf(strips, ({ variant, rank, pivot }) => {
    const terms = [1, variant, rank, Math.floor(pivot.x * 2 ** 20), Math.floor(pivot.z * 2 ** 20)];
    terms.forEach((term, i) => (sums[i] += term));
  });
  assert.deepEqual(sums, given.sums);
});

test('a region that is cut short is refused', () => {
  for (let end = 0; end < bytes.length; end++) assert.throws(() => decodeRegion(bytes.subarray(0, end)));
});
