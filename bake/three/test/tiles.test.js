// Tiles are read as they are in Rust. `tests/e2e/three/tiles.rs` writes the reference.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crc32 } from 'node:zlib';
import { grow } from '../dist/cover/grow.js';
import { GPU_STRIDE, RISE } from '../dist/instances.js';
import { surfaceOf } from '../dist/streaming/patches.js';
import { quarterOf } from '../dist/streaming/plants.js';
import { buildTile } from '../dist/streaming/tile.js';
import { rootsOf } from '../dist/tiles/directory.js';
import { decodeTile } from '../dist/tiles/file.js';
import { skirtIndices, surfaceIndices } from '../dist/tiles/ground-mesh.js';
import { assertClose, rowsOf } from './reference.js';

const [{ directory, cover, indices }, ...expected] = rowsOf('tiles.jsonl');
const [root] = rootsOf(directory, 3);
const files = expected.map(({ bytes }) => Buffer.from(bytes, 'base64'));

function finish(steps) {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

const load = (place, file, parent) =>
  finish(buildTile(place, finish(decodeTile(directory, place, file)), parent));
const parent = load(root, files[0]);
const tiles = [parent, load(root.children[3], files[1], parent)];

test("a tile has the plants that it has in Rust, its parent's among them, on the ground of both levels", () => {
  tiles.forEach(({ plants: { runs, center } }, index) => {
    const found = runs.flatMap(({ model, instances, counts }) =>
      Array.from({ length: counts[0] }, (_, slot) => {
        const plant = instances.subarray(slot * GPU_STRIDE);
        const rank = counts.findLastIndex((count) => slot < count);
        return [
          [model, quarterOf(center, plant[0], plant[2]), rank],
          [...plant.subarray(0, 13), plant[RISE]],
        ];
      }),
    );
    const byPlace = (a, b) => a[1][0] - b[1][0] || a[1][2] - b[1][2];
    const plants = expected[index].plants.map(([kind, ...pose]) => [kind, pose.flat()]).sort(byPlace);
    assert.deepEqual(
      found.sort(byPlace).map(([kind]) => kind),
      plants.map(([kind]) => kind),
    );
    found.forEach(([, pose], i) => {
      assertClose(pose.slice(0, 7), plants[i][1].slice(0, 7), 5e-5);
      // Rust keeps these in bytes and half floats.
      assertClose(pose.slice(7), plants[i][1].slice(7), 2.5e-3);
    });
  });
});

test("a tile's ground has the vertices and triangles that it has in Rust", () => {
  tiles.forEach(({ vertices }, index) => {
    for (const [i, position, nextHeight, normals, color, nextColor] of expected[index].vertices) {
      const of = (name, size = 4) => [...vertices[name].subarray(size * i, size * i + 3)];
      assertClose(
        [...of('positions', 3), vertices.nextHeights[i]],
        [...position, nextHeight],
        2e-5,
        `vertex ${i}`,
      );
      const level = ([x, , z]) => [x, z];
      const bytes = [level(of('normals')), level(of('nextNormals')), of('colors'), of('nextColors')];
      assertClose(bytes.flat(), [normals, color, nextColor].flat(), 1, `vertex ${i}`);
    }
  });
  const parts = [surfaceIndices, skirtIndices].flatMap((of) =>
    [0, 1, 2, 3].flatMap((quarter) => [...of(32, quarter)]),
  );
  assert.equal(crc32(Buffer.from(new Uint16Array(parts).buffer)), indices);
});

test("cover grows on a tile's ground as it does in Rust, from any rank", () => {
  const region = tiles[1].regions.get('grass');
  const sums = [0, 2].map((rank) => {
    let [count, heights] = [0, 0];
    const add = ({ pivot }) => ([count, heights] = [count + 1, heights + Math.floor(pivot.y * 2 ** 20)]);
    finish(grow(cover, region, region.rect, surfaceOf(tiles[1]), rank, add));
    return [count, heights];
  });
  assert.deepEqual(sums, expected[1].cover);
});

test('a tile that is damaged is refused, and one that only matches its checksum is read or refused', () => {
  const [place, file] = [root.children[3], files[1]];
  assert.throws(() => load(place, file.subarray(1)), /does not match its checksum/);
  let refused = 0;
  for (let at = 0; at < file.length; at += 13) {
    const changed = file.with(at, file[at] ^ 0xc4);
    assert.throws(() => load(place, changed), /does not match its checksum/);
    for (const forged of [changed, file.subarray(0, at)]) {
      const entry = { ...place.entry, bytes: forged.length, crc32: crc32(forged) };
      try {
        finish(decodeTile(directory, { ...place, entry }, forged));
      } catch (error) {
        assert.match(error.message, /^its? /);
        refused++;
      }
    }
  }
  assert.ok(refused > file.length / 13);
});

test('a directory that makes no sense is refused', () => {
  const [child, top] = directory.tiles;
  const terrain = { ...directory.grid.terrain, tile_squares: 33 };
  assert.throws(() => rootsOf(directory, 2), /models are not those/);
  assert.throws(() => rootsOf({ ...directory, tiles: [{ ...child, x: 5 }, top] }, 3), /has no parent/);
  assert.throws(() => rootsOf({ ...directory, tiles: [top, child] }, 3), /out of order/);
  assert.throws(() => rootsOf({ ...directory, grid: { ...directory.grid, range: 0 } }, 3), /no size/);
  assert.throws(() => rootsOf({ ...directory, grid: { ...directory.grid, terrain } }, 3), /impossible/);
});
