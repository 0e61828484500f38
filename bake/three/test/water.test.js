// Lakes and rivers, against the viewer's. Functions given to `run` run in the page.
/* global stage */

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Harness, TIME } from './harness.js';
import { area, colorDifference } from './pictures.js';

const VIEWS = [
  [0, 9, 25, 0, 6, 13],
  [30, 26, -10, 25, 8, -35],
];

const harness = new Harness('lake', 'tiledLake');

harness.onEachBackend(({ run }) => {
  for (const name of ['lake', 'tiledLake']) {
    test(`water looks as it does in the viewer: ${name}`, async () => {
      await run(({ light, azimuth }) => {
        stage.sun.position.setFromSphericalCoords(
          1,
          ((90 - light.elevation) * Math.PI) / 180,
          (azimuth * Math.PI) / 180,
        );
        stage.sun.color.fromArray(light.sun);
        stage.sky.color.fromArray(light.sky);
        stage.sky.groundColor.fromArray(light.ground);
      }, harness.project.index(name).sky);
      const shots = await run(
        async ([name, views, time]) => {
          const [bundle, shots] = [await stage.load(name), []];
          for (const view of views) {
            await bundle.settle(stage.look(view));
            bundle.update(stage.camera, time);
            const pair = [];
            for (const visible of [true, false]) {
              for (const batch of bundle.batches) if (batch.extras.layer === 'water') batch.visible = visible;
              pair.push(await stage.picture());
            }
            shots.push(pair);
          }
          bundle.dispose();
          return shots;
        },
        [name, VIEWS, TIME],
      );
      shots.forEach(([wet, dry], i) => {
        // Only where there is water: three.js gives the ground a gloss that the viewer does not.
        const water = wet.map((byte, at) => (at % 4 === 3 && wet[at - 1] === dry[at - 1] ? 0 : byte));
        const difference = colorDifference(water, harness.viewerPicture(name, VIEWS[i], 'clear'));
        assert.ok(area(water) > 3000 && difference < 1.5, `view ${i} differs by ${difference}`);
      });
    });
  }

  test('the clock alone moves water, which is one draw and mirrors the sky that it is given', async () => {
    const { draws, shots } = await run(async (view) => {
      const { vec3 } = await import('three/tsl');
      const [draws, shots] = [[], []];
      for (const [options, times] of [
        [{}, [1, 1, 1.5]],
        [{ skyColor: () => vec3(3, 0, 0) }, [1]],
      ]) {
        const bundle = await stage.load('lake', options);
        draws.push(
          ...bundle.batches
            .filter(({ extras }) => extras.layer === 'water')
            .map(({ lods }) => lods.flat().length),
        );
        for (const time of times) {
          bundle.update(stage.look(view), time);
          shots.push(await stage.picture());
        }
        bundle.dispose();
      }
      return { draws, shots };
    }, VIEWS[0]);
    const [same, later, red] = shots.slice(1).map((shot) => colorDifference(shots[0], shot));
    assert.deepEqual(draws, [1, 1, 1, 1]);
    assert.ok(same === 0 && later > 0.3 && red > 5, `${same}, ${later}, ${red}`);
  });
});
