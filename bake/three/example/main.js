// Shows a bundle in a browser: `npm run example -- path/to/out/forest`. The default is the Alps.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serve } from './server.js';

const PORT = 8173;

const here = fileURLToPath(new URL('.', import.meta.url));
const [path = join(here, '../../../out/alps')] = process.argv.slice(2);
// npm runs scripts in the package's folder, and keeps the user's in INIT_CWD.
const bundle = resolve(process.env.INIT_CWD ?? '.', path.replace(/bundle\.json$/, ''));
if (!existsSync(join(bundle, 'bundle.json'))) {
  console.error(`error: ${bundle} has no bundle.json`);
  console.error('hint: run `bake NAME`, then name its folder: `npm run example -- path/to/out/NAME`');
  process.exit(1);
}

const routes = { '/bundle': bundle, '/': join(here, 'page') };
const { url } = await serve(routes, PORT).catch(() => serve(routes));
console.log(`Showing ${bundle} at ${url} (Ctrl+C stops)`);
