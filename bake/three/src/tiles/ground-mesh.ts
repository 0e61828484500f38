/** The mesh that is drawn of a tile's ground: a port of `vertices` and `indices` in `tiles/ground.rs`. */

import { Box3, Vector3 } from 'three/webgpu';
import { FULL_WEIGHT } from '../format.js';
import type { Steps } from '../slices.js';
import { APRON, type TileGround } from './ground.js';

/** Each vertex at its own level and at the next: rows with X fastest, and then the lower edge of the skirts. */
export class GroundVertices {
  static readonly BYTES = 40;
  readonly positions: Float32Array;
  readonly nextHeights: Float32Array;
  readonly uvs: Float32Array;
  /** These four have four bytes for each vertex. */
  readonly normals: Int8Array;
  readonly nextNormals: Int8Array;
  readonly colors: Uint8Array;
  readonly nextColors: Uint8Array;
  /** Around each quarter, at both levels. */
  readonly bounds = [new Box3(), new Box3(), new Box3(), new Box3()];

  static count(squares: number): number {
    return (squares + 1) * (squares + 7);
  }

  constructor(squares: number) {
    const count = GroundVertices.count(squares);
    [this.positions, this.nextHeights, this.uvs] = [3, 1, 2].map((size) => new Float32Array(size * count));
    [this.normals, this.nextNormals] = [0, 1].map(() => new Int8Array(4 * count));
    [this.colors, this.nextColors] = [0, 1].map(() => new Uint8Array(4 * count));
  }
}

/** What each sample gives the vertices around it, three numbers each. */
interface Samples {
  colors: Float32Array;
  nextNormals: Float32Array;
}

const [normal, point] = [new Vector3(), new Vector3()];

export function* verticesOf(ground: TileGround): Steps<GroundVertices> {
  const squares = ground.terrain.tile_squares;
  const [colors, nextNormals] = [0, 1].map(() => new Float32Array(3 * ground.heights.length));
  const [samples, vertices] = [{ colors, nextNormals }, new GroundVertices(squares)];
  for (let z = 0; z <= squares; z++) yield sampleRow(ground, z, samples);
  for (let z = 0; z <= squares; z++) yield fillRow(ground, z, samples, vertices);
  hangSkirts(squares, vertices);
  for (let quarter = 0; quarter < 4; quarter++) yield bound(squares, quarter, vertices);
  return vertices;
}

function sampleRow(ground: TileGround, z: number, { colors, nextNormals }: Samples): void {
  const { terrain, weights, width } = ground;
  for (let x = 0; x <= terrain.tile_squares; x++) {
    const own = (z + APRON) * width + x + APRON;
    if (((x | z) & 1) === 0) normalAt(ground, x + APRON, z + APRON, 2).toArray(nextNormals, 3 * own);
    for (let channel = 0; channel < 3; channel++) {
      let value = terrain.palette[0][channel];
      for (let i = 0; i < weights.length; i++)
        value += (terrain.palette[i + 1][channel] - value) * Math.min(weights[i][own] / FULL_WEIGHT, 1);
      colors[3 * own + channel] = value;
    }
  }
}

function fillRow(ground: TileGround, z: number, samples: Samples, to: GroundVertices): void {
  const { terrain, columns, rows, rect, heights, width } = ground;
  for (let x = 0; x <= terrain.tile_squares; x++) {
    const own = (z + APRON) * width + x + APRON;
    const vertex = z * (terrain.tile_squares + 1) + x;
    const next = ground.triangle(columns[x + APRON], rows[z + APRON], 2);
    point.x = (columns[x + APRON] / terrain.squares[0] - 0.5) * 2 * rect[2];
    point.z = (rows[z + APRON] / terrain.squares[1] - 0.5) * 2 * rect[3];
    point.setY(heights[own]).toArray(to.positions, 3 * vertex);
    to.nextHeights[vertex] = next.mix(heights);
    to.uvs[2 * vertex] = (point.x - rect[0]) / terrain.uv_size[0];
    to.uvs[2 * vertex + 1] = (point.z - rect[1]) / terrain.uv_size[1];
    normalAt(ground, x + APRON, z + APRON, 1);
    for (let i = 0; i < 3; i++) {
      to.normals[4 * vertex + i] = Math.round(127 * normal.getComponent(i));
      to.nextNormals[4 * vertex + i] = Math.round(127 * next.mix(samples.nextNormals, 3, i));
      to.colors[4 * vertex + i] = toByte(samples.colors[3 * own + i]);
      to.nextColors[4 * vertex + i] = toByte(next.mix(samples.colors, 3, i));
    }
  }
}

const toByte = (value: number) => Math.min(255 * value + 0.5, 255);

function normalAt(
  { terrain, columns, rows, rect, heights, width }: TileGround,
  i: number,
  j: number,
  stride: number,
) {
  const own = j * width + i;
  const across = (Math.max(columns[i + stride] - columns[i - stride], 1) * 2 * rect[2]) / terrain.squares[0];
  const down = (Math.max(rows[j + stride] - rows[j - stride], 1) * 2 * rect[3]) / terrain.squares[1];
  normal.x = (heights[own - stride] - heights[own + stride]) / across;
  normal.z = (heights[own - stride * width] - heights[own + stride * width]) / down;
  return normal.setY(1).normalize();
}

function hangSkirts(squares: number, vertices: GroundVertices): void {
  const { positions, nextHeights, uvs, normals, nextNormals, colors, nextColors } = vertices;
  const surface = (squares + 1) ** 2;
  let rise = 0;
  for (let i = 0; i < surface; i++) rise = Math.max(rise, Math.abs(nextHeights[i] - positions[3 * i + 1]));
  const depth = 4 * rise + positions[3] - positions[0];
  for (const values of [positions, nextHeights, uvs, normals, nextNormals, colors, nextColors]) {
    const size = values.length / nextHeights.length;
    for (let i = 0; surface + i < nextHeights.length; i++) {
      const top = skirtTop(squares, i);
      for (let part = 0; part < size; part++) values[(surface + i) * size + part] = values[top * size + part];
    }
  }
  for (let foot = surface; foot < nextHeights.length; foot++) {
    positions[3 * foot + 1] -= depth;
    nextHeights[foot] -= depth;
  }
}

function bound(squares: number, quarter: number, { positions, nextHeights, bounds }: GroundVertices): void {
  const half = squares / 2;
  const first = (quarter >> 1) * half * (squares + 1) + (quarter & 1) * half;
  for (let z = 0; z <= half; z++) {
    for (let x = 0; x <= half; x++) {
      const vertex = first + z * (squares + 1) + x;
      bounds[quarter].expandByPoint(point.fromArray(positions, 3 * vertex));
      bounds[quarter].expandByPoint(point.setY(nextHeights[vertex]));
    }
  }
}

/** Skirts hang from the first, middle and last row, and then from those columns. */
function skirtTop(squares: number, index: number): number {
  const line = Math.floor(index / (squares + 1));
  const [along, across] = [index % (squares + 1), ((line % 3) * squares) / 2];
  return line < 3 ? across * (squares + 1) + along : along * (squares + 1) + across;
}

/** The triangles of one quarter of any tile. */
export function surfaceIndices(squares: number, quarter: number): Uint16Array {
  // Bands keep a row's vertices in the GPU's cache for the next.
  const BAND = 7;
  const [half, row, indices] = [squares / 2, squares + 1, [] as number[]];
  for (let band = 0; band < half; band += BAND) {
    for (let z = 0; z < half; z++) {
      for (let x = band; x < Math.min(band + BAND, half); x++) {
        const at = ((quarter >> 1) * half + z) * row + (quarter & 1) * half + x;
        indices.push(at, at + row, at + row + 1, at, at + row + 1, at + 1);
      }
    }
  }
  return new Uint16Array(indices);
}

/** Those of its skirt, which hides the gaps to neighbours that stand in for tiles which have not arrived. */
export function skirtIndices(squares: number, quarter: number): Uint16Array {
  const [half, row, indices] = [squares / 2, squares + 1, [] as number[]];
  const [x, z] = [quarter & 1, quarter >> 1];
  // Each with whether it runs clockwise around the quarter, so that all face outward.
  for (const [line, start, flips] of [
    [z, x, 0],
    [z + 1, x, 1],
    [3 + x, z, 1],
    [4 + x, z, 0],
  ]) {
    for (let step = start * half; step < (start + 1) * half; step++) {
      const [a, b] = [line * row + step + flips, line * row + step + 1 - flips];
      const [topA, topB] = [skirtTop(squares, a), skirtTop(squares, b)];
      indices.push(topA, topB, row * row + b, topA, row * row + b, row * row + a);
    }
  }
  return new Uint16Array(indices);
}
