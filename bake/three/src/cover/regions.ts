/** Checks a tier's covers, and reads where they grow: a port of `covers.rs`. */

import type { GltfNode } from '../file.js';
import { type Cover, type Index, LEAST_CELL, MAX_CELLS, type Tier } from '../format.js';
import { type Files, layersOf, messageOf } from '../source.js';
import { decodeRegion, type Region } from './region.js';

/** By cover. A tier with tiles has none: its tiles do. */
export async function readRegions(
  files: Files,
  index: Index,
  tier: Tier,
  nodes: GltfNode[],
  signal?: AbortSignal,
): Promise<Map<string, Region>> {
  const regions = new Map<string, Region>();
  const read = async ([name, cover]: [string, Cover]) => {
    const bytes = cover.file && (await files.bytes(cover.file, signal));
    try {
      const models = nodes.filter(({ extras }) => extras.bake.layer === name);
      check(cover, layersOf(index, tier).get(name)?.draw_distance, models);
      if (bytes) regions.set(name, decodeRegion(bytes));
    } catch (cause) {
      throw new Error(`the cover "${name}" is damaged: ${messageOf(cause)}`, { cause });
    }
  };
  await Promise.all(Object.entries(tier.covers ?? {}).map(read));
  return regions;
}

/** Refuses what could not be grown, or not in a reasonable time. */
function check(
  { cell, variants, tint }: Cover,
  drawDistance: number | null | undefined,
  models: GltfNode[],
): void {
  const across = (drawDistance ?? Infinity) / cell;
  if (!(cell >= LEAST_CELL && across > 0 && Math.PI * across * across <= MAX_CELLS))
    throw new Error('it has too many plants within its `draw_distance`');
  if (
    variants.length === 0 ||
    !variants.every(({ name, hidden }) => hidden || models.some(({ extras }) => extras.bake.variant === name))
  )
    throw new Error('its variants do not all have a node');
  if (tint && tint.colors.length < 2) throw new Error('its `tint` has fewer than two colours');
}
