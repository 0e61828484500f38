/** The list of a tier's tiles: a port of `bake/bundle/src/tiles/directory.rs`. */

import { type Directory, type Entry, type Grid, MAX_LEVEL, type Terrain, TILE_SQUARES } from '../format.js';
import { type Rect, touches } from '../rect.js';

/** A tile's place in the quadtree. */
export interface Place {
  entry: Entry;
  /** Names it in errors, and is the same in every bake. */
  name: string;
  rect: Rect;
  /** How far from the camera it is drawn. */
  range: number;
  /** Absent where it has no ground. */
  terrain: Terrain | undefined;
  parent?: Place;
  /** Which of its parent's it is. Quarters count X first. */
  quarter: number;
  /** By quarter. */
  children: (Place | undefined)[];
}

const nameOf = (level: number, x: number, z: number) => `${x},${z} of level ${level}`;

/** Checks a directory, and gives the tiles of its highest level. */
export function rootsOf({ grid, tiles, models }: Directory, nodes: number): Place[] {
  if (![...grid.tile_size, grid.range].every(isSize) || !grid.origin.every(Number.isFinite))
    throw new Error('its grid has no size');
  if (grid.terrain && !isPossible(grid.terrain)) throw new Error('its terrain is impossible');
  if (models.length !== nodes || !models.every(({ horizon }) => horizon === null || horizon > 0))
    throw new Error("its models are not those of the tier's nodes");

  const places = new Map(tiles.map((entry) => placeOf(grid, entry)).map((place) => [place.name, place]));
  const [top, roots] = [tiles.at(-1)?.level ?? 0, [] as Place[]];
  for (const place of places.values()) {
    const { level, x, z } = place.entry;
    if (!(level >= 0 && level <= Math.min(top, MAX_LEVEL)))
      throw new Error('its tiles are out of range or out of order');
    place.parent = places.get(nameOf(level + 1, x >> 1, z >> 1));
    if (place.parent) place.parent.children[place.quarter] = place;
    else if (level === top) roots.push(place);
    else throw new Error('a tile has no parent');
  }
  return roots;
}

/** The tiles of every level that touch `rect`, each before its children. */
export function touching(places: (Place | undefined)[], rect: Rect): Place[] {
  return places.flatMap((place) =>
    place && touches(place.rect, rect) ? [place, ...touching(place.children, rect)] : [],
  );
}

/** The terrain's own rectangle. */
export function rectOf({ size }: Terrain): Rect {
  const [width, depth] = size.map(Math.fround);
  return [-width / 2, -depth / 2, width / 2, depth / 2];
}

function placeOf({ origin, tile_size, range, terrain }: Grid, entry: Entry): Place {
  const { level, x, z } = entry;
  const edge = (at: number, axis: number) => origin[axis] + at * 2 ** level * tile_size[axis];
  const hasGround =
    terrain &&
    [x, z].every((at, axis) => at >= 0 && at * terrain.tile_squares * 2 ** level < terrain.squares[axis]);
  return {
    entry,
    name: nameOf(level, x, z),
    rect: [edge(x, 0), edge(z, 1), edge(x + 1, 0), edge(z + 1, 1)],
    range: range * 2 ** level,
    terrain: hasGround ? terrain : undefined,
    quarter: (x & 1) | ((z & 1) << 1),
    children: [undefined, undefined, undefined, undefined],
  };
}

const isSize = (metres: number) => metres >= 1e-6 && metres <= 1e9;

function isPossible({ size, uv_size, squares, tile_squares, palette, weights }: Terrain): boolean {
  return (
    [...size, ...uv_size].every(isSize) &&
    squares.every((count) => count > 0 && count < 2 ** 24) &&
    tile_squares >= TILE_SQUARES[0] &&
    tile_squares <= TILE_SQUARES[1] &&
    tile_squares % 2 === 0 &&
    palette.length > 0 &&
    (!weights ||
      (weights.squares >= 2 && weights.squares <= 512 && weights.squares % 2 === 0 && weights.channels <= 20))
  );
}
