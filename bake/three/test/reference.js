// Values from the Rust reference. `tests/e2e/three.rs` writes them, and fails when they are out of date.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const lines = readFileSync(new URL('reference.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n');
const rows = lines.map((line) => JSON.parse(line));
const only = (kind) => rows.find((row) => row.kind === kind);

export const [settings, ground, weather, thinning] = ['settings', 'ground', 'weather', 'thinning'].map(only);
export const vertices = rows.filter((row) => row.kind === 'vertex');

export function assertClose(actual, expected, tolerance, what = '') {
  const isClose =
    actual.length === expected.length && actual.every((v, i) => Math.abs(v - expected[i]) <= tolerance);
  assert.ok(isClose, `${what}: [${actual}] is not within ${tolerance} of [${expected}]`);
}
