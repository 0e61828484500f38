// What the tests that draw have in common. Functions given to `run` run in the page.
/* global Stage */

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, describe } from 'node:test';
import { fileURLToPath } from 'node:url';
import { PNG } from 'pngjs';
import { serve } from '../example/server.js';
import { launch } from './browser.js';
import { Project } from './bundles.js';

export const SIZE = [256, 160];
export const TIME = 12.5;

const folder = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Bakes and serves some bundles for the tests of one file. The example page shows the first. */
export class Harness {
  #viewerPictures = new Map();

  constructor(...names) {
    before(async () => {
      this.project = new Project(...names);
      const [first] = typeof names[0] === 'string' ? names : Object.keys(names[0]);
      const example = { '/example': folder('../example/page'), '/bundle': join(this.project.out, first) };
      Object.assign(
        this,
        await serve({
          '/out': this.project.out,
          '/format-1': folder('../../../tests/stored/format-1/out'),
          '/': folder('page'),
          ...example,
        }),
      );
      this.browser = await launch();
    });
    after(async () => {
      await this.browser?.close();
      this.server?.close();
      this.project?.remove();
    });
  }

  /** A page, and a list that collects its errors and warnings. */
  async open(path) {
    const page = await this.browser.newPage({ viewport: { width: 320, height: 200 } });
    const complaints = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => {
      const isComplaint =
        ['error', 'warning'].includes(message.type()) && !message.text().includes('GPU stall');
      if (isComplaint) complaints.push(message.text());
    });
    await page.goto(this.url + path);
    return { page, complaints };
  }

  /** Declares `tests` for each of three.js's back ends, on a page that has a `stage` and must not complain. */
  onEachBackend(tests) {
    for (const backend of ['WebGL2', 'WebGPU']) {
      describe(backend, () => {
        let page, complaints;
        const run = (inPage, argument) => page.evaluate(inPage, argument);
        before(async () => {
          ({ page, complaints } = await this.open(''));
          await run(async (args) => void (globalThis.stage = await Stage.create(...args)), [backend, SIZE]);
        });
        afterEach(() => assert.deepEqual(complaints.splice(0), []));
        after(() => page.close());
        const pictures = (name, views) =>
          run((args) => globalThis.stage.pictures(...args), [name, views, TIME]);
        tests({ backend, run, pictures, workers: () => page.workers() });
      });
    }
  }

  /** What `bake view` shows where `pictures` does. */
  viewerPicture(name, view, weather = 'storm') {
    const key = `${name} ${view} ${weather}`;
    if (!this.#viewerPictures.has(key)) {
      const file = join(this.project.root, 'view.png');
      const moment = ['--time', TIME, '--weather', weather, `--camera=${view}`];
      this.project.bake(
        'view',
        name,
        '--screenshot',
        file,
        '--look',
        'neutral',
        '--size',
        SIZE.join('x'),
        ...moment,
      );
      this.#viewerPictures.set(key, PNG.sync.read(readFileSync(file)).data);
    }
    return this.#viewerPictures.get(key);
  }
}
