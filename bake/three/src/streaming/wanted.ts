/** Which tiles a camera needs: a port of `streaming/wanted.rs`. */

import { distanceTo } from '../rect.js';
import type { Place } from '../tiles/directory.js';
import { memoryOf } from './tile.js';

/**
 * Tiles are fetched from this many times their range, so that they are there before they differ from their parents,
 * and kept to a little further, so that pacing to and fro loads nothing twice.
 */
const FETCHED = 1.1;
const KEPT = 1.2;

/** Nearest first, and each after its parent: always the roots, and as many of the rest as fit in `budget` bytes. */
export function wantedTiles(
  roots: Place[],
  eye: { x: number; z: number },
  budget: number,
  has: (place: Place) => boolean,
): Place[] {
  const found = roots.map((place) => ({ place, distance: -1 }));
  for (const { place: parent } of found) {
    for (const place of parent.children) {
      if (!place) continue;
      const distance = distanceTo(place.rect, eye.x, eye.z);
      if (distance < (has(place) ? KEPT : FETCHED) * place.range) found.push({ place, distance });
    }
  }
  found.sort((a, b) => a.distance - b.distance || b.place.entry.level - a.place.entry.level);
  let taken = 0;
  return found
    .map(({ place }) => place)
    .filter((place) => (taken += memoryOf(place)) <= budget || !place.parent);
}
