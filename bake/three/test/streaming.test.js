// A baked world, streamed from a source that the tests control. Nothing is drawn.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { openWorld } from '../dist/index.js';
import { distanceTo } from '../dist/rect.js';
import { Streamer } from '../dist/streaming/streamer.js';
import { touching } from '../dist/tiles/directory.js';
import { Project } from './bundles.js';
import { assertClose } from './reference.js';

const EVERYWHERE = [-1e4, -1e4, 1e4, 1e4];
const EYE = { x: 310, z: -190 };
let project;

before(() => (project = new Project('world', 'cleared')));
after(() => project?.remove());

/** `answer` may stand in for a tile's bytes. Returns a started streamer, and lists of its requests and errors. */
async function stream({ name = 'world', answer = () => undefined, earlier, ...options } = {}) {
  const [asked, errors] = [[], []];
  let places = [];
  const world = await openWorld(async (path, signal) => {
    const bytes = readFileSync(join(project.out, name, path));
    const place = places.find(({ entry }) => entry.file === path);
    if (place) asked.push({ place, signal });
    return (place && answer(place, bytes)) ?? bytes;
  });
  places = touching(world.roots, EVERYWHERE);
  const streamer = new Streamer(world, { onTileError: (error) => errors.push(error.message), ...options });
  await streamer.start(earlier);
  return { world, places, streamer, asked, errors };
}

/** At each step, every place must be drawn, and none twice. */
async function settle({ streamer, places }, eye = EYE) {
  const draws = (place, quarter) =>
    ((streamer.drawn.get(streamer.loaded.get(place.name)) ?? 0) >> quarter) & 1;
  const byAncestors = ({ parent, quarter }) => (parent ? draws(parent, quarter) + byAncestors(parent) : 0);
  for (;;) {
    streamer.update(eye);
    for (const place of places.filter(({ entry }) => entry.level === 0))
      assert.equal(draws(place, 0) + byAncestors(place), 1, place.name);
    if (streamer.jobs.length === 0) return;
    await Promise.race(streamer.jobs);
  }
}

const away = ({ rect }) => distanceTo(rect, EYE.x, EYE.z);
/** The tiles that are near enough to be drawn, but are not there. */
const due = ({ places, streamer }) =>
  places.filter((place) => away(place) < place.range && !streamer.loaded.has(place.name));
const isUnderEye = (place) => place.entry.level === 0 && away(place) === 0;

test('tiles arrive nearest first, each with as many plants as Rust counts, and only where they are needed', async () => {
  const all = await stream({ jobs: 1 });
  await settle(all);
  const distances = all.asked.flatMap(({ place }) => (place.parent ? away(place) : []));
  assert.deepEqual(
    distances,
    distances.toSorted((a, b) => a - b),
  );
  assert.ok(distances.length > 10 && distances.length < all.places.length / 2, `${distances.length}`);
  assert.ok(due(all).length === 0 && all.errors.length === 0);
  for (const { place } of all.asked) {
    const { runs } = all.streamer.loaded.get(place.name).plants;
    assert.equal(
      runs.reduce((sum, { counts }) => sum + counts[0], 0),
      place.entry.plants,
    );
  }
});

test('a budget leaves the furthest to their parents, and holds over a flight', async () => {
  const all = await stream();
  await settle(all);
  const budget = all.streamer.memory / 2;
  const half = await stream({ budget });
  for (const x of [-350, -100, 100, EYE.x]) {
    await settle(half, { ...EYE, x });
    assert.ok(half.streamer.memory <= budget && half.streamer.memory > 0.8 * budget);
  }
  assert.ok(due(half).length > 0 && half.streamer.loaded.has(half.places.find(isUnderEye).name));
});

test('tiles that the camera has left are cancelled, and so are all on disposal, without an error', async () => {
  const { streamer, asked, errors } = await stream({
    answer: ({ parent }) => parent && new Promise(() => {}),
  });
  for (const leave of [() => streamer.update({ x: 1e6, z: 0 }), () => streamer.dispose()]) {
    asked.length = 0;
    streamer.update(EYE);
    const { jobs } = streamer;
    await setImmediate();
    leave();
    await Promise.all(jobs);
    assert.ok(asked.length > 0 && asked.every(({ signal }) => signal.aborted));
  }
  assert.deepEqual(errors, []);
});

for (const [fault, answer, message] of [
  ['missing', () => Promise.reject(new Error('gone')), /cannot load data\/.*: gone$/],
  ['damaged', (bytes) => bytes.with(40, ~bytes[40]), /data\/.*: it is damaged/],
  ['late', () => new Promise(() => {}), /data\/.* has not arrived after 0.2 s$/],
]) {
  test(`a tile that is ${fault} is one error, its parent stands in, and it can be tried again`, async () => {
    let isBroken = true;
    const all = await stream({
      patience: 0.2,
      answer: (place, bytes) => (isBroken && isUnderEye(place) ? answer(bytes) : undefined),
    });
    await settle(all);
    assert.equal(all.errors.length, 1);
    assert.match(all.errors[0], /^tile 7,2 of level 0: /);
    assert.match(all.errors[0], message);
    assert.deepEqual(due(all), all.places.filter(isUnderEye));
    isBroken = false;
    all.streamer.retry();
    await settle(all);
    assert.ok(due(all).length === 0 && all.errors.length === 1);
  });
}

test('after a new bake, only the tiles that changed are loaded, and all are as in a fresh load', async () => {
  const [first, fresh] = [await stream(), await stream({ name: 'cleared' })];
  await Promise.all([settle(first), settle(fresh)]);
  const next = await stream({ name: 'cleared', earlier: first.streamer });
  first.streamer.dispose();
  await settle(next);
  // One tile of each level at most.
  assert.ok(next.asked.length > 0 && next.asked.length <= 5, `${next.asked.length} of ${fresh.asked.length}`);
  assert.deepEqual(next.streamer.loaded, fresh.streamer.loaded);
});

test('plants, colliders and ground are found by region, and add up to what Rust counts', async () => {
  const all = await stream();
  const [{ world, streamer }, { counts }] = [all, project.index('world').tiers[0]];
  const halves = [EVERYWHERE.with(2, 12.5), EVERYWHERE.with(0, 12.5)];
  const plants = (await Promise.all(halves.map((rect) => world.plants(rect)))).flat();
  const colliders = await world.colliders(EVERYWHERE);
  assert.deepEqual([plants.length, colliders.length], [counts.instances, counts.colliders]);

  const rect = [EYE.x - 40, EYE.z - 40, EYE.x + 40, EYE.z + 40];
  const near = colliders.filter(({ center, radius }) => distanceTo(rect, center.x, center.z) <= radius);
  assert.ok(near.length > 5);
  assert.deepEqual(new Set(await world.colliders(rect)), new Set(near));

  await settle(all);
  const [heightAt, pivots] = [await world.ground(rect), (await world.plants(rect)).map(({ pivot }) => pivot)];
  const heights = pivots.map(({ x, z }) => heightAt(x, z));
  assertClose(
    heights,
    pivots.map(({ x, z }) => streamer.heightAt(x, z)),
    1e-6,
  );
  assertClose(
    heights,
    pivots.map(({ y }) => y),
    0.5,
  );
  assert.equal(
    (await world.ground([900, 900, 999, 999]))(950, 950),
    (await world.ground(EVERYWHERE))(400, 400),
  );
});
