// Values from the Rust reference. `tests/e2e/three.rs` writes them, and fails when they are out of date.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

export function rowsOf(file) {
  const lines = readFileSync(new URL(file, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line));
}

const rows = rowsOf('reference.jsonl');
const all = (kind) => rows.filter((row) => row.kind === kind);
const only = (kind) => all(kind)[0];

export const [settings, ground, weather, thinning] = ['settings', 'ground', 'weather', 'thinning'].map(only);
export const [fades, { impostor }] = ['fades', 'impostor'].map(only);
export const [vertices, plantsInFades, sights] = ['vertex', 'fade', 'sight'].map(all);
export const [skies, pieces] = ['sky', 'piece'].map(all);

export function assertClose(actual, expected, tolerance, what = '') {
  const isClose =
    actual.length === expected.length && actual.every((v, i) => Math.abs(v - expected[i]) <= tolerance);
  assert.ok(isClose, `${what}: [${actual}] is not within ${tolerance} of [${expected}]`);
}
