/** A tile's ground, at its own level and at the next: a port of `bake/bundle/src/tiles/ground.rs`. */

import { MathUtils } from 'three/webgpu';
import type { Entry, Terrain } from '../format.js';
import type { Unpacker } from '../packing.js';
import { holds, type Rect } from '../rect.js';
import type { Steps } from '../slices.js';
import { rectOf } from './directory.js';

/** Samples beyond each edge, from which the normals of this level and the next follow. */
export const APRON = 2;

/** Three samples, and their shares of some place. */
export class Triangle {
  readonly samples = new Int32Array(3);
  readonly shares = new Float64Array(3);

  /** `values` has `size` for each sample. */
  mix(values: Float32Array, size = 1, offset = 0): number {
    const { samples, shares } = this;
    return (
      values[samples[0] * size + offset] * shares[0] +
      values[samples[1] * size + offset] * shares[1] +
      values[samples[2] * size + offset] * shares[2]
    );
  }
}

const triangle = new Triangle();

export class TileGround {
  /** Samples along a side, with the apron. */
  readonly width: number;
  /** For each column and each row of samples, its corner of the terrain's squares. */
  readonly columns: Int32Array;
  readonly rows: Int32Array;
  /** The terrain's. */
  readonly rect: Rect;

  static *decode(from: Unpacker, terrain: Terrain, entry: Entry): Steps<TileGround> {
    const width = terrain.tile_squares + 1 + 2 * APRON;
    const step = 2 ** MathUtils.clamp(from.signed(), -30, 0);
    const heights = new Float32Array(from.grid(width * width, width));
    for (let i = 0; i < heights.length; i++) heights[i] *= step;
    const weights: Uint8ClampedArray[] = [];
    while (weights.length < terrain.palette.length - 1) {
      yield;
      weights.push(new Uint8ClampedArray(from.grid(width * width, width)));
    }
    return new TileGround(terrain, entry, heights, weights);
  }

  /** `weights` are for each colour of the palette but the first. */
  constructor(
    readonly terrain: Terrain,
    readonly entry: Entry,
    readonly heights: Float32Array,
    readonly weights: Uint8ClampedArray[],
  ) {
    const { tile_squares, squares } = terrain;
    this.width = tile_squares + 1 + 2 * APRON;
    this.rect = rectOf(terrain);
    [this.columns, this.rows] = [entry.x, entry.z].map((at, axis) =>
      Int32Array.from({ length: this.width }, (_, i) =>
        MathUtils.clamp((at * tile_squares + i - APRON) * 2 ** entry.level, 0, squares[axis]),
      ),
    );
  }

  /** The height at a place in the tile: at its level with a `stride` of 1, and at the next with 2. */
  heightAt(x: number, z: number, stride: 1 | 2): number {
    return holds(this.rect, x, z) ? this.edgedHeightAt(x, z, stride) : 0;
  }

  /** The same on the terrain's greatest edges too, where plants stand on 0. */
  edgedHeightAt(x: number, z: number, stride: 1 | 2): number {
    const { rect, terrain } = this;
    const column = (x / (2 * rect[2]) + 0.5) * terrain.squares[0];
    const row = (z / (2 * rect[3]) + 0.5) * terrain.squares[1];
    const step = 2 << this.entry.level;
    if (stride === 1 || (column + step <= terrain.squares[0] && row + step <= terrain.squares[1])) {
      return this.triangle(column, row, stride).mix(this.heights);
    }
    // A narrower last square of the next level is not made of this level's triangles, which are what is drawn.
    const own = this.triangle(column, row, 1);
    const shares = [...own.shares];
    return [...own.samples].reduce((sum, sample, corner) => {
      const next = this.triangle(
        this.columns[sample % this.width],
        this.rows[Math.floor(sample / this.width)],
        2,
      );
      return sum + next.mix(this.heights) * shares[corner];
    }, 0);
  }

  /** Of a tile of level 0: the height of a corner of the terrain's squares, or of the nearest that it has. */
  cornerHeight(column: number, row: number): number {
    const { entry, terrain, width } = this;
    const i = MathUtils.clamp(column - entry.x * terrain.tile_squares + APRON, 0, width - 1);
    const j = MathUtils.clamp(row - entry.z * terrain.tile_squares + APRON, 0, width - 1);
    return this.heights[j * width + i];
  }

  /** That at a place in the terrain's squares. It holds until the next call. */
  triangle(column: number, row: number, stride: 1 | 2): Triangle {
    const { columns, rows, width } = this;
    const step = stride << this.entry.level;
    const last = this.terrain.tile_squares / stride - 1;
    const i = APRON + stride * MathUtils.clamp(Math.floor((column - columns[APRON]) / step), 0, last);
    const j = APRON + stride * MathUtils.clamp(Math.floor((row - rows[APRON]) / step), 0, last);
    // The last square before the terrain's edge may be narrower.
    const u = (column - columns[i]) / Math.max(columns[i + stride] - columns[i], 1);
    const v = (row - rows[j]) / Math.max(rows[j + stride] - rows[j], 1);
    const { samples, shares } = triangle;
    samples[0] = j * width + i;
    samples[1] = samples[0] + (u >= v ? stride : stride * width);
    samples[2] = samples[0] + stride * (width + 1);
    shares[0] = 1 - Math.max(u, v);
    shares[1] = Math.abs(u - v);
    shares[2] = Math.min(u, v);
    return triangle;
  }
}
