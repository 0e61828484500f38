/** A tile's file: a port of `bake/bundle/src/tiles/file.rs`. */

import { decodeRegion, type Region } from '../cover/region.js';
import { COVER_SECTION, type Directory, WEIGHTS_SECTION } from '../format.js';
import { Unpacker } from '../packing.js';
import { decodeWeights, type TileWeights } from '../paint/weights.js';
import type { Steps } from '../slices.js';
import type { Place } from './directory.js';
import { TileGround } from './ground.js';
import { decodePlants, type PlantList } from './plants.js';

const MAGIC = 'bakeTILE';

export interface StoredTile {
  ground: TileGround | undefined;
  /** If its ground is painted. */
  weights: TileWeights | undefined;
  /** By model, without those of its ancestors. The height of each pivot is that above the ground. */
  plants: Map<number, PlantList>;
  /** Where each cover grows. */
  regions: Map<string, Region>;
}

/** Throws if the file is damaged. */
export function* decodeTile({ grid, models }: Directory, place: Place, file: Uint8Array): Steps<StoredTile> {
  const { entry, terrain } = place;
  if (file.length !== entry.bytes || (yield* crc32(file)) !== entry.crc32)
    throw new Error('it is damaged: it does not match its checksum');

  const [from, text, sections] = [new Unpacker(file), new TextDecoder(), new Map<string, Uint8Array>()];
  if (text.decode(from.take(MAGIC.length)) !== MAGIC) throw new Error('it is not a tile');
  while (!from.isDone) sections.set(text.decode(from.take(from.unsigned())), from.take(from.unsigned()));
  const section = (name: string) => new Unpacker(sections.get(name) ?? new Uint8Array());

  const ground = terrain && (yield* TileGround.decode(section('ground'), terrain, entry));
  const weights = terrain?.weights
    ? yield* decodeWeights(section(WEIGHTS_SECTION), terrain.weights, place.rect)
    : undefined;
  const plants = yield* decodePlants(section('plants'), [grid.terrain ? 1 : 0, models.length], entry.plants);
  const regions = new Map<string, Region>();
  for (const [name, bytes] of sections) {
    if (name.startsWith(COVER_SECTION)) regions.set(name.slice(COVER_SECTION.length), decodeRegion(bytes));
    yield;
  }
  return { ground, weights, plants, regions };
}

const REMAINDERS = Int32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = (byte >>> 1) ^ (byte & 1 ? 0xedb88320 : 0);
  return byte;
});

/** That of gzip. */
function* crc32(bytes: Uint8Array): Steps<number> {
  const STEP = 1 << 16;
  let crc = -1;
  for (let start = 0; start < bytes.length; start += STEP) {
    crc = continued(crc, bytes.subarray(start, start + STEP));
    yield;
  }
  return ~crc >>> 0;
}

function continued(crc: number, bytes: Uint8Array): number {
  for (let i = 0; i < bytes.length; i++) crc = REMAINDERS[(crc ^ bytes[i]) & 255] ^ (crc >>> 8);
  return crc;
}
