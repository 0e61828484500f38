// Lakes and rivers, against the viewer's. Functions given to `run` run in the page.
/* global stage */

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Harness } from './harness.js';
import { area, colorDifference } from './pictures.js';

const VIEWS = [
  [0, 9, 25, 0, 6, 13],
  [30, 26, -10, 25, 8, -35],
];

const harness = new Harness('lake', 'tiledLake');

harness.onEachBackend(({ run, pictures }) => {
  for (const name of ['lake', 'tiledLake']) {
    test(`water looks as it does in the viewer: ${name}`, async () => {
      const ours = await pictures(name, VIEWS);
      VIEWS.forEach((view, i) => {
        const difference = colorDifference(ours[i], harness.viewerPicture(name, view));
        assert.ok(area(ours[i]) > 20_000 && difference < 4, `view ${i} differs by ${difference}`);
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
