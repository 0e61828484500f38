// usage: node validate.mjs FILE.gltf...   Prints each error that the Khronos validator finds, and exits 1 if there is one.
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import validator from 'gltf-validator';

for (const file of process.argv.slice(2)) {
  const report = await validator.validateBytes(await readFile(file), {
    maxIssues: 0,
    externalResourceFunction: (uri) => readFile(join(dirname(file), decodeURIComponent(uri))),
  });
  for (const { code, pointer, message } of report.issues.messages.filter((issue) => issue.severity === 0)) {
    console.log(`${file}: ${code} at ${pointer}: ${message}`);
    process.exitCode = 1;
  }
}
