// Times the first frame beside the stock loader's, and `update`: `npm run bench -- path/to/out/NAME [TIER]`.

import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serve } from '../example/server.js';
import { launch } from '../test/browser.js';

const folder = (path) => fileURLToPath(new URL(path, import.meta.url));
const [path = folder('../../../out/alps'), tier] = process.argv.slice(2);
const bundle = resolve(process.env.INIT_CWD ?? '.', path);
const routes = { '/out/bundle': bundle, '/bench': folder('page'), '/example': folder('../example/page') };
const { server, url } = await serve({ ...routes, '/': folder('../test/page') });

/** Runs in a new browser, so that no download or shader is cached. */
async function measure(name, backend) {
  const browser = await launch();
  const page = await browser.newPage();
  const session = await browser.newBrowserCDPSession();
  const cpuSeconds = async () =>
    (await session.send('SystemInfo.getProcessInfo')).processInfo.reduce(
      (sum, { cpuTime }) => sum + cpuTime,
      0,
    );
  await page.goto(url);
  const before = await cpuSeconds();
  const run = async ([name, ...args]) => (await import('/bench/cases.js'))[name](...args);
  const figures = {
    ...(await page.evaluate(run, [name, backend, tier])),
    'CPU s': (await cpuSeconds()) - before,
  };
  await browser.close();
  return Object.fromEntries(Object.entries(figures).map(([key, value]) => [key, Number(value.toFixed(2))]));
}

const firstFrames = {};
for (const backend of ['WebGL2', 'WebGPU']) {
  for (const name of ['stock', 'bake']) firstFrames[`${name}, ${backend}`] = await measure(name, backend);
}
console.table(firstFrames);
console.table({ update: await measure('update', 'WebGL2') });
server.close();
