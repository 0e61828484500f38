import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import {
  type Camera,
  LoadingManager,
  type NodeMaterial,
  type Scene,
  type WebGPURenderer,
} from 'three/webgpu';
import { Bundle } from './bundle.js';
import { disposeTextures, fetchFile, fetchJson, type GltfFile, readGltf } from './file.js';
import { FORMAT, type Index, INDEX_FILE, MATERIALS_FILE, type Tier } from './format.js';
import { Materials } from './materials.js';
import { decodeRegion, type Region } from './region.js';
import { Representatives } from './representatives.js';
import { Wind } from './wind.js';

export interface LoadOptions {
  renderer: WebGPURenderer;
  /** The default is the richest. */
  tier?: string;
  /** Compile for this scene's lights and fog during the download, and not in the first frame. */
  warmUp?: { scene: Scene; camera: Camera };
  /** Called as each file arrives, with bytes of the tier's `download_bytes`. */
  onProgress?: (loaded: number, total: number) => void;
  /** Changes each material before it is compiled. */
  onMaterial?: (material: NodeMaterial) => void;
  /** Yours to set up and dispose of. The default lasts for this load. */
  ktx2Loader?: KTX2Loader;
}

/** Loads one tier. `url` is the bundle's folder, or its `bundle.json`. */
export async function loadBundle(url: string | URL, options: LoadOptions): Promise<Bundle> {
  const { renderer } = options;
  if (!renderer.isWebGPURenderer) throw new Error('bundles need the WebGPURenderer of "three/webgpu"');
  const indexUrl = new URL(url, globalThis.document?.baseURI ?? location.href);
  indexUrl.pathname = indexUrl.pathname.replace(/(\/|\/bundle\.json)?$/, `/${INDEX_FILE}`);
  const [index] = await Promise.all([fetchJson<Index>(indexUrl), renderer.init()]);
  if (!(index.format >= 1 && index.format <= FORMAT)) {
    throw new Error(`${indexUrl} has format ${index.format}, and this loader reads up to format ${FORMAT}`);
  }
  const tier = findTier(index, options.tier);
  if (tier.tiles) throw new Error(`${indexUrl} has tiles, which this loader does not stream: bake it without tile_size`);

  const materials = new Materials(renderer, index.wind && new Wind(index.wind), options.onMaterial);
  const loading = [download(indexUrl, index, tier, options), warmUp(indexUrl, materials, options), regionsOf(indexUrl, tier)] as const;
  const [file, representatives] = await Promise.allSettled(loading);
  try {
    return new Bundle(index, tier, await loading[0], materials, await loading[1], await loading[2]);
  } catch (error) {
    if (file.status === 'fulfilled') disposeTextures(file.value);
    if (representatives.status === 'fulfilled') representatives.value.dispose();
    materials.dispose();
    throw error;
  }
}

function findTier({ tiers }: Index, name = tiers[0].name): Tier {
  const tier = tiers.find((tier) => tier.name === name);
  if (tier) return tier;
  throw new Error(
    `the bundle has no tier "${name}": choose from ${tiers.map((tier) => tier.name).join(', ')}`,
  );
}

async function download(indexUrl: URL, index: Index, tier: Tier, options: LoadOptions): Promise<GltfFile> {
  const [folder, total] = [new URL('.', indexUrl).href, tier.counts.download_bytes];
  let loaded = index.files[tier.file]?.bytes ?? 0;
  const manager = new LoadingManager(undefined, (url) => {
    loaded += index.files[url.slice(folder.length)]?.bytes ?? 0;
    options.onProgress?.(loaded, total);
  });
  const ktx2Loader = options.ktx2Loader ?? new KTX2Loader(manager).detectSupport(options.renderer);
  try {
    const file = await readGltf(
      new URL(tier.file, folder),
      new GLTFLoader(manager).setKTX2Loader(ktx2Loader),
    );
    // A caller's own KTX2 loader reports to another manager.
    if (loaded < total) options.onProgress?.(total, total);
    return file;
  } finally {
    if (!options.ktx2Loader) ktx2Loader.dispose();
  }
}

/** By cover, for a tier without tiles. */
async function regionsOf(indexUrl: URL, { covers = {} }: Tier): Promise<Map<string, Region>> {
  const read = async (name: string, url: URL) => {
    const bytes = new Uint8Array(await (await fetchFile(url)).arrayBuffer());
    try {
      return [name, decodeRegion(bytes)] as const;
    } catch (cause) {
      throw new Error(`${url}, which says where the cover "${name}" grows, is damaged`, { cause });
    }
  };
  const regions = Object.entries(covers).flatMap(([name, { file }]) => (file ? read(name, new URL(file, indexUrl)) : []));
  return new Map(await Promise.all(regions));
}

async function warmUp(
  indexUrl: URL,
  materials: Materials,
  { renderer, warmUp }: LoadOptions,
): Promise<Representatives> {
  const representatives = await Representatives.load(new URL(MATERIALS_FILE, indexUrl), materials);
  if (warmUp) await renderer.compileAsync(representatives, warmUp.camera, warmUp.scene);
  return representatives;
}
