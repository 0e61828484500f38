/** A tiled tier's ground, plants and colliders by region: a port of `bake/bundle/src/world.rs`. */

import { MathUtils, Quaternion, Vector3 } from 'three/webgpu';
import { type Collider, collidersOf, reachingInto } from './colliders.js';
import type { GltfNode } from './file.js';
import type { Directory, Tier } from './format.js';
import { PIVOT, ROTATION, SCALE, STRIDE, TINT } from './instances.js';
import { isWater } from './nodes.js';
import { grown, holds, type Rect } from './rect.js';
import { inSlices } from './slices.js';
import { Files, messageOf, type Source } from './source.js';
import { type Place, rectOf, rootsOf, touching } from './tiles/directory.js';
import { decodeTile, type StoredTile } from './tiles/file.js';

/** How many tiles one question reads at once. */
const READS = 8;

export interface Plant {
  layer: string;
  variant: string;
  pivot: Vector3;
  rotation: Quaternion;
  scale: Vector3;
  tint: Vector3;
}

/** The height of the ground at X and Z. */
export type HeightAt = (x: number, z: number) => number;

/** Opens a tier that has tiles. It needs no renderer, and reads no mesh or texture. */
export async function openWorld(
  from: string | URL | Source,
  { tier: name, signal }: { tier?: string; signal?: AbortSignal } = {},
): Promise<World> {
  const files = new Files(from);
  const { tier } = await files.index(name, signal);
  if (!tier.tiles) throw new Error('the bundle has no tiles: bake it with a tile_size, or use loadBundle');
  const { nodes = [] } = await files.json<{ nodes?: GltfNode[] }>(tier.file, signal);
  return World.open(files, tier, nodes, signal);
}

/** Each question reads the tiles that it needs, whatever is being drawn. */
export class World {
  /** @internal */
  readonly roots: Place[];

  /** @internal */
  static async open(files: Files, tier: Tier, nodes: GltfNode[], signal?: AbortSignal): Promise<World> {
    const directory = await files.json<Directory>(tier.tiles!, signal);
    const models = nodes.filter(
      (node) => !isWater(node) && !Object.hasOwn(tier.covers ?? {}, node.extras.bake.layer),
    );
    try {
      return new World(files, directory, models);
    } catch (cause) {
      throw new Error(`${files.nameOf(tier.tiles!)} is damaged: ${messageOf(cause)}`, { cause });
    }
  }

  private constructor(
    private readonly files: Files,
    readonly directory: Directory,
    /** One for each of the directory's models. */
    readonly nodes: GltfNode[],
  ) {
    this.roots = rootsOf(directory, nodes.length);
  }

  /** The ground, which is right within `rect`. Beyond the terrain it has the height of the nearest edge. */
  async ground(rect: Rect, signal?: AbortSignal): Promise<HeightAt> {
    const { terrain } = this.directory.grid;
    if (!terrain) return () => 0;
    const whole = rectOf(terrain);
    const part = rect.map((at, i) => MathUtils.clamp(at, whole[i & 1], whole[2 + (i & 1)]));
    const places = touching(this.roots, grown(part, 1e-6)).filter(
      ({ entry, terrain }) => terrain && !entry.level,
    );
    return this.#heights(await this.#readAll(places, signal), part);
  }

  /** The stored plants whose pivots lie in `rect`, or on its least edges. Ground cover is not stored. */
  async plants(rect: Rect, signal?: AbortSignal): Promise<Plant[]> {
    const plants: Plant[] = [];
    for (const { node, instances } of await this.#instances(rect, signal)) {
      const { layer, variant } = node.extras.bake;
      for (let at = 0; at < instances.length; at += STRIDE) {
        const [pivot, scale, tint] = [PIVOT, SCALE, TINT].map((i) =>
          new Vector3().fromArray(instances, at + i),
        );
        plants.push({
          layer,
          variant,
          pivot,
          rotation: new Quaternion().fromArray(instances, at + ROTATION),
          scale,
          tint,
        });
      }
    }
    return plants;
  }

  /** The colliders that reach into `rect`. */
  async colliders(rect: Rect, signal?: AbortSignal): Promise<Collider[]> {
    const reaches = this.nodes.flatMap(({ extras }, model) =>
      (extras.bake.colliders ?? []).map(
        ({ center, radius }) => this.directory.models[model].max_scale * (Math.hypot(...center) + radius),
      ),
    );
    const lists = await this.#instances(grown(rect, Math.max(0, ...reaches)), signal);
    return reachingInto(
      rect,
      lists.flatMap(({ node, instances }) => collidersOf({ node, instances })),
    );
  }

  /** @internal Reads, checks and decodes one tile. One that takes more than `patience` seconds to arrive has failed. */
  async read(place: Place, signal?: AbortSignal, patience = 30): Promise<StoredTile> {
    const [late, { file }] = [new AbortController(), place.entry];
    const giveUp = () =>
      late.abort(new Error(`${this.files.nameOf(file)} has not arrived after ${patience} s`));
    const timer = setTimeout(giveUp, Math.min(1000 * patience, 2 ** 31 - 1));
    let name = '';
    try {
      const bytes = await this.files.bytes(
        file,
        AbortSignal.any(signal ? [signal, late.signal] : [late.signal]),
      );
      name = `${this.files.nameOf(file)}: `;
      return await inSlices(decodeTile(this.directory, place, bytes), signal);
    } catch (cause) {
      signal?.throwIfAborted();
      throw new Error(`tile ${place.name}: ${name}${messageOf(cause)}`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  async #readAll(places: Place[], signal?: AbortSignal): Promise<StoredTile[]> {
    const tiles = [];
    for (let first = 0; first < places.length; first += READS) {
      tiles.push(
        ...(await Promise.all(places.slice(first, first + READS).map((place) => this.read(place, signal)))),
      );
    }
    return tiles;
  }

  /** From those of `tiles` that are of level 0, and hold the terrain's `part`. */
  #heights(tiles: StoredTile[], part: Rect): HeightAt {
    const { size, squares, tile_squares } = this.directory.grid.terrain!;
    const finest = tiles.flatMap(({ ground }) => (ground?.entry.level === 0 ? ground : []));
    const grounds = new Map(finest.map((ground) => [`${ground.entry.x} ${ground.entry.z}`, ground]));
    const tileAt = (at: number, axis: number) =>
      Math.floor(
        MathUtils.clamp((at / Math.fround(size[axis]) + 0.5) * squares[axis], 0, squares[axis] - 1) /
          tile_squares,
      );
    return (x, z) => {
      [x, z] = [MathUtils.clamp(x, part[0], part[2]), MathUtils.clamp(z, part[1], part[3])];
      return grounds.get(`${tileAt(x, 0)} ${tileAt(z, 1)}`)?.edgedHeightAt(x, z, 1) ?? 0;
    };
  }

  async #instances(rect: Rect, signal?: AbortSignal): Promise<{ node: GltfNode; instances: Float32Array }[]> {
    // A pivot is rounded after its tile is chosen.
    const tiles = await this.#readAll(touching(this.roots, grown(rect, 1e-3)), signal);
    const whole = this.directory.grid.terrain && rectOf(this.directory.grid.terrain);
    const heightAt = whole && this.#heights(tiles, whole);
    return tiles.flatMap(({ plants }) =>
      Array.from(plants, ([model, { instances, count }]) => {
        let kept = 0;
        for (let at = 0; at < count * STRIDE; at += STRIDE) {
          const [x, z] = [instances[at + PIVOT], instances[at + PIVOT + 2]];
          if (!holds(rect, x, z)) continue;
          if (heightAt && holds(whole, x, z)) instances[at + PIVOT + 1] += heightAt(x, z);
          instances.copyWithin(kept++ * STRIDE, at, at + STRIDE);
        }
        return { node: this.nodes[model], instances: instances.subarray(0, kept * STRIDE) };
      }),
    );
  }
}
