/** Where a bundle's bytes come from. */

import { FORMAT, type Index, INDEX_FILE, type Layer, type Tier } from './format.js';

/** Gives the file at a path in the bundle, or rejects. `signal` says when it is no longer wanted. */
export type Source = (path: string, signal?: AbortSignal) => Promise<ArrayBuffer | Uint8Array>;

/** The files of one bundle. Its errors name them. */
export class Files {
  readonly #source: Source;
  readonly #folder: URL | undefined;

  /** An address is the bundle's folder, or its `bundle.json`. */
  constructor(from: string | URL | Source) {
    if (typeof from === 'function') {
      this.#source = from;
      return;
    }
    const folder = new URL(from, globalThis.document?.baseURI ?? globalThis.location?.href);
    folder.pathname = folder.pathname.replace(/(\/|\/bundle\.json)?$/, '/');
    this.#folder = folder;
    this.#source = async (path, signal) => {
      const url = new URL(path, folder);
      if (path === INDEX_FILE) url.search = folder.search;
      // Only the files under data/ are named by their content.
      const response = await fetch(url, { signal, cache: path.startsWith('data/') ? 'default' : 'no-cache' });
      if (!response.ok) throw new Error(`HTTP status ${response.status}`);
      return response.arrayBuffer();
    };
  }

  nameOf(path: string): string {
    return this.#folder ? new URL(path, this.#folder).href : path;
  }

  /** It rejects as soon as `signal` aborts, even if the source goes on. */
  async bytes(path: string, signal?: AbortSignal): Promise<Uint8Array> {
    signal?.throwIfAborted();
    let stop = () => {};
    try {
      const bytes = await new Promise<ArrayBuffer | Uint8Array>((resolve, reject) => {
        signal?.addEventListener('abort', (stop = reject));
        Promise.resolve(this.#source(path, signal)).then(resolve, reject);
      });
      return ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes);
    } catch (cause) {
      signal?.throwIfAborted();
      throw new Error(`cannot load ${this.nameOf(path)}: ${messageOf(cause)}`, { cause });
    } finally {
      signal?.removeEventListener('abort', stop);
    }
  }

  async json<T>(path: string, signal?: AbortSignal): Promise<T> {
    const text = new TextDecoder().decode(await this.bytes(path, signal));
    try {
      return JSON.parse(text) as T;
    } catch (cause) {
      const hint = 'check that the server has the bundle at this address';
      throw new Error(`${this.nameOf(path)} is not JSON: ${hint}`, { cause });
    }
  }

  /** `bundle.json`, and the tier of that name or else the richest. */
  async index(name?: string, signal?: AbortSignal): Promise<{ index: Index; tier: Tier }> {
    const index = await this.json<Index>(INDEX_FILE, signal);
    if (!(index.format >= 1 && index.format <= FORMAT)) {
      const known = `this loader reads up to format ${FORMAT}`;
      throw new Error(`${this.nameOf(INDEX_FILE)} has format ${index.format}, and ${known}`);
    }
    const tier = index.tiers.find((tier) => name === undefined || tier.name === name);
    if (tier) return { index, tier };
    const names = index.tiers.map((tier) => tier.name).join(', ');
    throw new Error(`the bundle has no tier "${name}": choose from ${names}`);
  }
}

/** How a tier draws each layer. */
export function layersOf(index: Index, tier: Tier): Map<string, Layer> {
  return new Map(Object.entries({ ...index.layers, ...tier.layer_overrides }));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
