// The parts that need no GPU.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MathUtils, Vector3 } from 'three/webgpu';
import { collidersOf } from '../dist/colliders.js';
import { Detail } from '../dist/detail.js';
import { growingDistances, morphAt } from '../dist/fade.js';
import { WEATHER } from '../dist/format.js';
import { gridSurface } from '../dist/ground.js';
import { GPU_STRIDE, PIVOT, STRIDE, TINT } from '../dist/instances.js';
import { Levels, lodsAt } from '../dist/levels.js';
import { Rule } from '../dist/streamed/rule.js';
import { readBatches } from '../dist/nodes.js';
import { maxDistanceIn } from '../dist/thinning.js';
import { Wind } from '../dist/wind.js';
import {
  assertClose,
  fades,
  ground,
  plantsInFades,
  settings,
  thinning,
  vertices,
  weather,
} from './reference.js';

test('the ground is as high as in Rust', () => {
  const heights = ground.points.map(([x, , z]) => gridSurface(ground, ground.heights)(x, z).height);
  assertClose(
    heights,
    ground.points.map(([, y]) => y),
    1e-5,
  );
});

test('colliders stand where they do in Rust, unless under the knee', () => {
  const node = { extras: { bake: {} } };
  for (const { given, collider } of vertices) {
    const instances = Float32Array.of(0, 0, 0, ...given.rotation, ...given.scale, 1, 1, 1);
    const found = collidersOf({
      node,
      discs: [settings.disc],
      origin: new Vector3(...given.pivot),
      instances,
    });
    assertClose(
      found.flatMap(({ center, radius, height }) => [...center, radius, height]),
      collider?.flat() ?? [],
      1e-3,
    );
  }
});

test('weather blends as in Rust, and turns back from where it is', () => {
  assert.deepEqual(Object.entries(WEATHER), weather.named);
  const wind = new Wind(settings.wind);
  wind.update(100);
  wind.setWeather('storm', 8);
  for (const [progress, expected] of weather.blend) {
    wind.update(100 + 8 * progress);
    assertClose([wind.weather.mean, wind.weather.gust], [expected.mean, expected.gust], 1e-5);
  }
  wind.update(104);
  const halfway = wind.weather;
  wind.setWeather('clear');
  assert.deepEqual(wind.weather, halfway);
  assert.throws(() => wind.setWeather('fog'), /no weather "fog": choose from clear, snow/);
});

test('thinning keeps the instances that Rust keeps', () => {
  const maxDistance = maxDistanceIn(thinning.layer);
  for (const [distance, kept] of thinning.kept) {
    assert.deepEqual(
      [...Array(9).keys()].filter((index) => distance <= maxDistance(index)),
      kept,
    );
  }
});

test("a world's plants have the LODs, reach and ground that they have in Rust, and bounds that hold their growth", () => {
  const { layer, model, lods, range } = fades;
  const [rule, starts] = [
    new Rule(layer, model, growingDistances(layer)),
    lods.map(({ distance }) => distance),
  ];
  for (const { given, offset, max_distance, levels, growth } of plantsInFades) {
    const distance = Math.hypot(...offset);
    const height = given.pivot[1] + given.rise * morphAt(given.pivot[0], range);
    assertClose([rule.maxDistances[given.rank], height], [max_distance, offset[1]], 1e-3);
    const drawn =
      given.rank >= rule.rankAt(distance) ? lodsAt(starts, distance, Math.max(...given.scale)) : 0;
    assert.equal(
      drawn,
      levels.reduce((bits, [lod]) => bits | (1 << lod), 0),
    );
    assert.ok(!drawn || rule.mostGrowth(distance) > Math.max(...growth) - 1e-4);
  }
});

test('shadows take the LOD that they take in Rust, unless that is an upright billboard', () => {
  const levels = (...keywords) =>
    new Levels(fades, [[], [], [], [{ material: { userData: { bake: { keywords } } } }]], undefined, 2);
  for (const [texel, lod] of fades.shadows) {
    assert.equal(levels('BILLBOARD', 'IMPOSTOR').finestIn(texel), lod);
    assert.equal(levels('BILLBOARD').finestIn(texel), Math.min(lod, 2));
  }
});

// Browsers have this, and Node.js from version 21.
Map.groupBy ??= (items, key) =>
  items.reduce((groups, item) => groups.set(key(item), [...(groups.get(key(item)) ?? []), item]), new Map());

/** The batches of plain nodes that stand a metre apart. Each is given as its mesh and its `extras.bake`. */
function batchesOf(...plants) {
  const bounds = { min: [0, 0, 0], max: [1, 1, 1], center: [0, 0, 0], radius: 2 };
  const nodes = plants.map(({ mesh = 0, ...ours }, x) => ({
    mesh,
    translation: [x, 0, 0],
    extras: { bake: { layer: 'wood', variant: 'trees/Oak', bounds, lods: [], ...ours } },
  }));
  return readBatches({ nodes, meshes: [[], []], accessors: [] });
}

test('plain nodes that share a layer and a mesh are numbered together for thinning', () => {
  const places = ({ origin, instances }) =>
    Array.from(
      instances.filter((_, i) => i % STRIDE === PIVOT),
      (x) => x + origin.x,
    );
  const batches = batchesOf({}, { mesh: 1 }, {}, { layer: 'park' }, { mesh: 1 }, {});
  assert.deepEqual(batches.map(places), [[0, 2, 5], [1, 4], [3]]);
});

test('plain nodes keep their colliders when the first of them has none', () => {
  const [batch] = batchesOf({}, { colliders: [settings.disc] });
  assert.deepEqual(batch.discs, [settings.disc]);
});

test('the ground is known by its variant, and not by its layer', () => {
  const batches = batchesOf(
    { layer: 'terrain', variant: 'terrain' },
    { layer: 'terrain', variant: 'terrain/Rock' },
    { variant: 'far/*', billboards: 3 },
  );
  assert.deepEqual(
    batches.map(({ kind }) => kind),
    ['ground', 'meshes', 'mergedBillboards'],
  );
});

/** Takes uploads as the renderer does. Returns the number in the tint of each instance that the GPU then has:
 * its own, and those of finer LODs. */
function uploader(list) {
  const { buffer } = list;
  const gpu = buffer.array.slice();
  return () => {
    for (const { start, count } of buffer.updateRanges)
      gpu.set(buffer.array.subarray(start, start + count), start);
    buffer.clearUpdateRanges();
    const all = Array.from({ length: list.total }, (_, slot) => gpu[slot * GPU_STRIDE + TINT]);
    return [all.slice(0, list.count), all.slice(list.count)].map((part) => part.sort((a, b) => a - b));
  };
}

test('after any walk, the GPU has each instance at the LODs of its distance, and in reserve for those after', () => {
  MathUtils.seededRandom(1);
  const anywhere = (span) =>
    new Vector3().fromArray([0, 0, 0].map(() => Math.fround(span * (MathUtils.seededRandom() - 0.5))));
  const pivots = Array.from({ length: 3000 }, () => anywhere(120));
  const instances = new Float32Array(
    pivots.flatMap((pivot, index) => [...pivot, 0, 0, 0, 1, 1, 1, 1, index, 0, 0]),
  );
  const [distances, maxDistance] = [[25, 60], maxDistanceIn(thinning.layer)];
  const detail = new Detail(instances, distances, maxDistance);
  const uploads = detail.lists.map(uploader);

  const eye = new Vector3();
  for (let frame = 0; frame < 300; frame++) {
    if (frame === 50) detail.update(new Vector3(NaN, 0, 0));
    detail.update(frame % 40 === 39 ? eye.copy(anywhere(200)) : eye.add(anywhere(2)));
    // A batch that is out of view is not uploaded.
    if (frame % 30 > 20) continue;
    const expected = [0, 1, 2].map(() => [[], []]);
    pivots.forEach((pivot, index) => {
      const distance = pivot.distanceTo(eye);
      if (distance > maxDistance(index)) return;
      expected.forEach(([own, finer], lod) => {
        if (distance >= distances[lod]) return;
        (distance > 0.875 * (distances[lod - 1] ?? -1) ? own : finer).push(index);
      });
    });
    assert.deepEqual(
      uploads.map((upload) => upload()),
      expected,
    );
  }
});

test('a step of the camera measures few instances', () => {
  const instances = new Float32Array(10_000 * STRIDE).map((_, i) => (i % STRIDE === 0 ? i / STRIDE / 50 : 0));
  let measured = 0;
  const detail = new Detail(instances, [60], () => (measured++, 150));
  detail.update(new Vector3());
  measured = 0;
  detail.update(new Vector3(0.1, 0, 0));
  assert.ok(measured > 0 && measured < 30, `${measured} were measured`);
});
