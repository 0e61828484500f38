/** Keeps the tiles around a camera loaded, without ever waiting for one: a port of `streaming/mod.rs`. */

import { MathUtils } from 'three/webgpu';
import { distanceTo } from '../rect.js';
import { inSlices } from '../slices.js';
import { type Place, rectOf } from '../tiles/directory.js';
import type { World } from '../world.js';
import { buildTile, isMadeOf, memoryOf, type Tile } from './tile.js';
import { wantedTiles } from './wanted.js';

export interface StreamingOptions {
  /** The most bytes of tiles, on the CPU and the GPU together. Beyond it, the furthest are left to their parents. */
  budget?: number;
  /** How many tiles are loaded at once. */
  jobs?: number;
  /** A tile that takes more seconds to arrive has failed. */
  patience?: number;
  /** Told of each tile that is missing, damaged or late. Its parent is drawn in its place. */
  onTileError?: (error: Error) => void;
}

type Eye = { x: number; z: number };

/** A bit for each quarter. */
export const ALL_QUARTERS = 15;

export class Streamer {
  /** By the name of their place. */
  readonly loaded = new Map<string, Tile>();
  /** What covers the world as of the last update: tiles, and which of their quarters are not left to children. */
  readonly drawn = new Map<Tile, number>();
  readonly #loading = new Map<string, { cancel: AbortController; done: Promise<void> }>();
  readonly #failed = new Set<string>();
  #wanted: Place[] = [];

  constructor(
    readonly world: World,
    readonly options: StreamingOptions,
  ) {}

  /**
   * Loads the roots, which stand in for every other tile. From an `earlier` bake it takes all tiles instead, unless
   * the grid or the models have changed; each is drawn until its successor has arrived.
   */
  async start(earlier?: Streamer, signal?: AbortSignal): Promise<void> {
    const outline = ({ world }: Streamer) =>
      JSON.stringify([
        world.directory.grid,
        world.nodes.map(({ extras: { bake } }) => [bake.layer, bake.variant]),
      ]);
    if (earlier && outline(earlier) === outline(this))
      earlier.loaded.forEach((tile, name) => this.loaded.set(name, tile));
    const missing = this.world.roots.filter(({ name }) => !this.loaded.has(name));
    await Promise.all(missing.map((root) => this.#load(root, signal)));
  }

  /** Drops, cancels and asks for tiles as a camera at `eye` needs. */
  update(eye: Eye): void {
    const has = ({ name }: Place) => this.loaded.has(name) || this.#loading.has(name);
    this.#wanted = wantedTiles(this.world.roots, eye, this.options.budget ?? 512 * 2 ** 20, has);
    this.#dropAllBut(new Set(this.#wanted.map(({ name }) => name)));
    this.#request();
    this.drawn.clear();
    for (const root of this.world.roots) this.#draw(root, eye);
  }

  /** Each is over when its tile has arrived, has failed or is cancelled. */
  get jobs(): Promise<void>[] {
    return Array.from(this.#loading.values(), ({ done }) => done);
  }

  /** What the tiles take of the budget. */
  get memory(): number {
    return this.#wanted.reduce((sum, place) => sum + (this.loaded.has(place.name) ? memoryOf(place) : 0), 0);
  }

  retry(): void {
    this.#failed.clear();
  }

  /** That of the finest ground that is loaded. Beyond the terrain, that of its nearest edge. */
  heightAt(x: number, z: number): number {
    const { terrain } = this.world.directory.grid;
    if (!terrain) return 0;
    const [left, top, right, bottom] = rectOf(terrain);
    [x, z] = [MathUtils.clamp(x, left, right), MathUtils.clamp(z, top, bottom)];
    const isUnder = (place?: Place) =>
      place?.terrain && this.loaded.has(place.name) && distanceTo(place.rect, x, z) < 1e-6;
    let finest: Place | undefined;
    for (let next = this.world.roots.find(isUnder); next; next = next.children.find(isUnder)) finest = next;
    return (finest && this.loaded.get(finest.name)!.ground?.edgedHeightAt(x, z, 1)) ?? 0;
  }

  dispose(): void {
    this.#dropAllBut(new Set());
    this.drawn.clear();
  }

  #dropAllBut(wanted: Set<string>): void {
    for (const [name, { cancel }] of this.#loading) if (!wanted.has(name)) cancel.abort();
    for (const all of [this.loaded, this.#loading, this.#failed]) {
      for (const name of all.keys()) if (!wanted.has(name)) all.delete(name);
    }
  }

  #request(): void {
    // A tile is made of its parent too, so it waits until that is up to date.
    const current = new Set<Place>();
    for (const place of this.#wanted) {
      const { name, parent } = place;
      if (parent && !current.has(parent)) continue;
      const tile = this.loaded.get(name);
      if (tile && isMadeOf(tile, place, parent && this.loaded.get(parent.name))) current.add(place);
      else if (
        this.#loading.size < Math.max(this.options.jobs ?? 4, 1) &&
        !this.#loading.has(name) &&
        !this.#failed.has(name)
      ) {
        const cancel = new AbortController();
        this.#loading.set(name, { cancel, done: this.#job(place, cancel.signal) });
      }
    }
  }

  async #job(place: Place, signal: AbortSignal): Promise<void> {
    const error = await this.#load(place, signal).catch((error: Error) => error);
    if (signal.aborted) return;
    this.#loading.delete(place.name);
    if (error) this.#failed.add(place.name);
    // The next need not wait for a frame.
    this.#request();
    if (error) (this.options.onTileError ?? console.error)(error);
  }

  async #load(place: Place, signal?: AbortSignal): Promise<void> {
    const parent = place.parent && this.loaded.get(place.parent.name);
    const stored = await this.world.read(place, signal, this.options.patience);
    const tile = await inSlices(buildTile(place, stored, parent), signal);
    if (!signal?.aborted) this.loaded.set(place.name, tile);
  }

  /** Lists a tile and what is drawn in its place. False if it is not loaded. */
  #draw(place: Place, eye: Eye): boolean {
    const tile = this.loaded.get(place.name);
    if (!tile) return false;
    let quarters = ALL_QUARTERS;
    for (const child of place.children) {
      if (!child || distanceTo(child.rect, eye.x, eye.z) >= child.range) continue;
      if (this.#draw(child, eye)) quarters &= ~(1 << child.quarter);
    }
    if (quarters) this.drawn.set(tile, quarters);
    return true;
  }
}
