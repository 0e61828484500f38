/** The plants of a cover: a port of `bake/bundle/src/cover/grow.rs`, which the tests compare it with. */

import { MathUtils, Quaternion, Vector3 } from 'three/webgpu';
import { type Cover, HUE_CELL, MAX_RANK, type Tint } from '../format.js';
import type { Surface, SurfaceAt } from '../ground.js';
import type { Rect } from '../rect.js';
import type { Steps } from '../slices.js';
import { admits, nearest, type Region, within } from './region.js';

const TURNS = [0, 2, 3, 1];
/** What a plant takes each of its chances for. */
const [TURN, X, Z, SCALE, STRETCH, YAW, LEAN, BEARING, SHADE, VARIANT] = Array(10).keys();
/** What is added to the seed for each use of it. */
const [CELL, ROW, FOUR, GROVE, HUE] = Array(5).keys();

/** One object serves every plant in turn. */
export interface Sprout {
  /** In the cover's `variants`. */
  variant: number;
  /** How many of its layer's `thinning` distances it outlasts. */
  rank: number;
  pivot: Vector3;
  /** How far that is under the ground. */
  depth: number;
  rotation: Quaternion;
  scale: Vector3;
  tint: Vector3;
}

const [pivot, scale, tint, up] = Array.from({ length: 4 }, () => new Vector3());
const sprout: Sprout = { variant: 0, rank: 0, pivot, depth: 0, rotation: new Quaternion(), scale, tint };
const turned = new Quaternion();

function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x7feb352d);
  value = Math.imul(value ^ (value >>> 15), 0x846ca68b);
  return value ^ (value >>> 16);
}

const keyOf = (cover: Cover, use: number, x: number, z: number) =>
  mix(mix(mix((cover.seed + use) | 0) ^ z) ^ x);
const chance = (key: number, number: number) =>
  (mix((key + Math.imul(number, 0x9e3779b9)) | 0) >>> 0) / 2 ** 32;
const between = (key: number, number: number, range: number[]) =>
  range[0] + (range[1] - range[0]) * chance(key, number);

/** Gives `visit` the plants of `region` that stand in `rect`, less its greatest edges, and have at least `leastRank`. */
export function* grow(
  cover: Cover,
  region: Region,
  rect: Rect,
  surfaceAt: SurfaceAt,
  leastRank: number,
  visit: (sprout: Sprout) => void,
): Steps {
  const patch = within(region, rect);
  const [left, top, right, bottom] = patch.rect.map((metres) => Math.floor(metres / cover.cell));
  const hueAt = cover.tint && hues(cover, cover.tint);
  for (let z = top - 1; z < bottom + 2; z++) {
    const edges = [z * cover.cell - 1e-6, (z + 1) * cover.cell + 1e-6];
    const row = within(patch, [patch.rect[0], edges[0], patch.rect[2], edges[1]]);
    const isBare = row.nearTo.length > 0 && row.nearTo.every(({ xs }) => xs.length === 0);
    if (!isBare)
      growRow(
        cover,
        row,
        z,
        left - 2,
        right + 2,
        surfaceAt,
        hueAt,
        2 ** Math.min(leastRank, MAX_RANK),
        visit,
      );
    yield;
  }
}

function growRow(
  cover: Cover,
  row: Region,
  cellZ: number,
  first: number,
  end: number,
  surfaceAt: SurfaceAt,
  hueAt: ((x: number, z: number) => Vector3) | null,
  thinned: number,
  visit: (sprout: Sprout) => void,
): void {
  const { cell, groves, center, radii, altitude, steepness, variants } = cover;
  const [play, full] = [1 - cover.spacing / cell, cover.density * cell * cell];
  const most = full * (row.groves.xs.length > 0 ? Math.max(...groves) : groves[1]);
  const [shift, [left, top, right, bottom]] = [chance(keyOf(cover, ROW, 0, cellZ), 0), row.rect];
  for (let cellX = first; cellX < end; cellX++) {
    const key = keyOf(cover, CELL, cellX, cellZ);
    const place = ((cellX & 1) | ((cellZ & 1) << 1)) ^ (keyOf(cover, FOUR, cellX >> 1, cellZ >> 1) & 3);
    const turn = (TURNS[place] + chance(key, TURN)) / 4;
    if (turn * thinned >= most) continue;
    const x = (cellX + shift + play * chance(key, X)) * cell;
    const z = (cellZ + play * chance(key, Z)) * cell;
    if (x < left || x >= right || z < top || z >= bottom) continue;
    const grove = nearest(row.groves, x, z);
    const fill = full * groves[grove < 0 ? 1 : 0] * (row.mask ? row.mask(x, z) / 255 : 1);
    if (turn * thinned >= fill || !admits(row, x, z)) continue;

    const surface = surfaceAt(x, z);
    const away = (x - center[0]) * (x - center[0]) + (z - center[1]) * (z - center[1]);
    const steep = surface.riseX * surface.riseX + surface.riseZ * surface.riseZ;
    if (away < radii[0] * radii[0] || away > radii[1] * radii[1]) continue;
    if (surface.height < altitude[0] || surface.height > altitude[1]) continue;
    if (steep < steepness[0] || steep > steepness[1]) continue;

    for (sprout.rank = 0; sprout.rank < MAX_RANK && turn * (2 << sprout.rank) < fill;) sprout.rank++;
    const { xs, zs } = row.groves;
    const kind =
      grove < 0 ? key : keyOf(cover, GROVE, Math.floor(xs[grove] * 32), Math.floor(zs[grove] * 32));
    let variant = variants.length - 1;
    while (variant > 0 && chance(kind, VARIANT + variant) >= variants[variant].chance) variant--;
    if (variants[variant].hidden) continue;
    sprout.variant = variant;
    pose(cover, key, surface);
    const lift =
      (1 - cover.tilt) * Math.sqrt(steep) + cover.lean * MathUtils.DEG2RAD * Math.sqrt(chance(key, LEAN));
    sprout.depth = variants[variant].foot * scale.x * lift + cover.sink;
    pivot.set(x, surface.height - sprout.depth, z);
    if (hueAt && cover.tint)
      tint.copy(hueAt(x, z)).multiplyScalar(1 - cover.tint.brightness * chance(key, SHADE));
    else tint.setScalar(1);
    visit(sprout);
  }
}

function pose(cover: Cover, key: number, { riseX, riseZ }: Surface): void {
  const width = between(key, SCALE, cover.scale);
  scale.set(width, width * between(key, STRETCH, cover.stretch), width);
  const half = 0.5 * MathUtils.DEG2RAD * between(key, YAW, cover.yaw);
  const rotation = sprout.rotation.set(0, Math.sin(half), 0, Math.cos(half));
  if (cover.lean > 0) {
    const bearing = 2 * Math.PI * chance(key, BEARING);
    const lean = Math.sin(0.5 * MathUtils.DEG2RAD * cover.lean) * Math.sqrt(chance(key, LEAN));
    const rest = Math.sqrt(1 - lean * lean);
    rotation.premultiply(turned.set(lean * Math.cos(bearing), 0, lean * Math.sin(bearing), rest));
  }
  if (cover.tilt > 0) {
    up.set(-riseX, 1, -riseZ).setLength(cover.tilt).y += 1 - cover.tilt;
    up.normalize();
    rotation.premultiply(turned.set(up.z, 0, -up.x, 1 + up.y).normalize());
  }
}

/** Gives the colour of a place, blended from those at the corners of its square. */
function hues(cover: Cover, { colors, hue }: Tint): (x: number, z: number) => Vector3 {
  const corner = (x: number, z: number) => {
    const key = keyOf(cover, HUE, x, z);
    const [along, warmth] = [chance(key, 0) * (colors.length - 1), (2 * chance(key, 1) - 1) * hue];
    const [from, to] = [0, 1].map((next) => new Vector3(...colors[Math.floor(along) + next]));
    const [cool, warm] = [Math.max(-warmth, 0), Math.max(warmth, 0)];
    return from.lerp(to, along % 1).multiply(new Vector3(1 - cool, 1 - 0.3 * warm, 1 - warm));
  };
  const [near, far] = [new Vector3(), new Vector3()];
  let [column, row, corners] = [NaN, NaN, [] as Vector3[]];
  return (x, z) => {
    if (Math.floor(x / HUE_CELL) !== column || Math.floor(z / HUE_CELL) !== row) {
      [column, row] = [Math.floor(x / HUE_CELL), Math.floor(z / HUE_CELL)];
      corners = [0, 1, 2, 3].map((i) => corner(column + (i & 1), row + (i >> 1)));
    }
    near.lerpVectors(corners[0], corners[1], x / HUE_CELL - column);
    far.lerpVectors(corners[2], corners[3], x / HUE_CELL - column);
    return near.lerp(far, z / HUE_CELL - row);
  };
}
