// usage: node transcode.mjs FILE.ktx2 FOLDER   Transcodes every level to every GPU format with the reference Basis
// transcoder, as three.js ships it, and writes each level's texels to FOLDER/LEVEL.rgba.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const script = require.resolve('three/examples/jsm/libs/basis/basis_transcoder.js');
// The script is neither kind of module, so it is run as a function.
const load = new Function(
  'require',
  '__dirname',
  '__filename',
  `${readFileSync(script, 'utf8')}\nreturn BASIS;`,
);
const basis = await load(
  require,
  dirname(script),
  script,
)({ wasmBinary: readFileSync(script.replace(/js$/, 'wasm')) });
basis.initializeBasis();

const FORMATS = { ETC2: 1, BC1: 2, BC3: 3, BC7: 7, ASTC: 10, RGBA: 13 };
const [path, folder] = process.argv.slice(2);
const file = new basis.KTX2File(new Uint8Array(readFileSync(path)));
if (!file.isValid() || !file.startTranscoding()) throw new Error(`${path} is refused`);
for (let level = 0; level < file.getLevels(); level++) {
  for (const [name, format] of Object.entries(FORMATS)) {
    const out = new Uint8Array(file.getImageTranscodedSizeInBytes(level, 0, 0, format));
    if (!file.transcodeImage(out, level, 0, 0, format, 0, -1, -1))
      throw new Error(`level ${level} fails as ${name}`);
    if (name === 'RGBA') writeFileSync(join(folder, `${level}.rgba`), out);
  }
}
