import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import express from 'express';

/** Serves folders by route, beside the built loader and three.js, to this computer alone. */
export async function serve(routes, port = 0) {
  const local = (path) => fileURLToPath(new URL(path, import.meta.url));
  const app = express();
  const libraries = { '/loader': local('../dist'), '/three': local('../node_modules/three') };
  for (const [route, folder] of Object.entries({ ...libraries, ...routes })) {
    app.use(route, express.static(folder));
  }
  const server = app.listen(port, '127.0.0.1');
  await once(server, 'listening');
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}
