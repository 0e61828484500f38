// A frame's CPU time among a million trees, beside `@three.ez/instanced-mesh`: `npm run bench:world`.

import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serve } from '../example/server.js';
import { launch } from '../test/browser.js';
import { Project } from '../test/bundles.js';

const MOST = 0.5;
const MANIFEST = `
[output]
tile_size = 256
max_texture = 256

[terrain]
source = "art/height.png"
size = [5800, 5800]
height = [0, 300]
resolution = 1472

[wind]

[pack.firs]
source = "art/firs.glb"
variants = ["Fir_A", "Fir_B"]
lods = [0.25, 0.1]

[layer.firs]
variants = ["firs/*"]
density = 0.03
spacing = 3
scale = [0.6, 1.25]
`;

const folder = (path) => fileURLToPath(new URL(path, import.meta.url));
const project = new Project({ million: MANIFEST });
const routes = { '/bundle': join(project.out, 'million'), '/modules': folder('../node_modules') };
const { server, url } = await serve({ ...routes, '/test': folder('../test/page'), '/': folder('page') });
const browser = await launch();

/** Milliseconds of the page's thread for each frame of each path. That counts streaming and garbage too. */
async function measure(name, backend) {
  const page = await browser.newPage();
  page.on('pageerror', console.error);
  await page.goto(url + name + '.html');
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable');
  const threadTime = async () =>
    1000 *
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime').value;
  const call = (method, ...args) =>
    page.evaluate(
      async ([name, method, args]) => (await import(`/${name}.js`))[method](...args),
      [name, method, args],
    );

  const figures = { trees: await call('setUp', backend) };
  for (const path of ['walk', 'flight']) {
    await call('prepare', path);
    const before = await threadTime();
    const { frames, drawn } = await call('travel', path);
    figures[`${path} ms`] = Number((((await threadTime()) - before) / frames).toFixed(2));
    figures[`${path} draws`] = drawn;
  }
  await page.close();
  return figures;
}

const peer = await measure('peer');
const table = { '@three.ez/instanced-mesh': peer };
for (const backend of ['WebGL2', 'WebGPU']) {
  const ours = (table[`bake, ${backend}`] = await measure('ours', backend));
  for (const path of ['walk', 'flight']) {
    ours[`${path} ratio`] = Number((ours[`${path} ms`] / peer[`${path} ms`]).toFixed(2));
    if (!(ours[`${path} ratio`] <= MOST)) process.exitCode = 1;
  }
}
console.table(table);
if (process.exitCode) console.error(`error: a ratio is over ${MOST}`);
await browser.close();
server.close();
project.remove();
