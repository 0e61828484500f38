import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import type { Camera, NodeMaterial, Object3D, Scene, WebGPURenderer } from 'three/webgpu';
import { Bundle } from './bundle.js';
import { readRegions } from './cover/regions.js';
import { Drifts } from './drift/drifts.js';
import { disposeTextures, type GltfFile, type GltfJson, readGltf, textureDecoder } from './file.js';
import { ALL_EFFECTS, type Index, PLAIN_SKY, type Tier } from './format.js';
import { gridSurface } from './ground.js';
import { Materials } from './materials.js';
import { isModel, withoutMergedTrees } from './nodes.js';
import { Representatives } from './representatives.js';
import { relativeLight } from './sky.js';
import { Files, type Source } from './source.js';
import { Streamer, type StreamingOptions } from './streaming/streamer.js';
import type { SkyColor } from './water-material.js';
import { Wind } from './wind.js';
import { World } from './world.js';

export interface LoadOptions extends StreamingOptions {
  renderer: WebGPURenderer;
  /** The default is the richest. */
  tier?: string;
  /** Compile for this scene's lights and fog during the download, and not in the first frame. */
  warmUp?: { scene: Scene; camera: Camera };
  /** Called as each file arrives. The total is the tier's `download_bytes`, less those of any tiles. */
  onProgress?: (loaded: number, total: number) => void;
  /** Changes each material before it is compiled. */
  onMaterial?: (material: NodeMaterial) => void;
  /** What water mirrors. The default is the gradient of the bundle's sky, times `bakedLight`. */
  skyColor?: SkyColor;
  /** Yours to set up and dispose of. The default lasts for this load. */
  ktx2Loader?: KTX2Loader;
  /** Cancels the load. */
  signal?: AbortSignal;
  /** An earlier bake of the same world, whose tiles are kept where they have not changed. Dispose of it after. */
  previous?: Bundle;
}

/** Loads one tier, from the bundle's folder, its `bundle.json`, or a function that gives its files. */
export async function loadBundle(from: string | URL | Source, options: LoadOptions): Promise<Bundle> {
  const { renderer, signal } = options;
  if (!renderer.isWebGPURenderer) throw new Error('bundles need the WebGPURenderer of "three/webgpu"');
  const files = new Files(from);
  const [{ index, tier }] = await Promise.all([files.index(options.tier, signal), renderer.init()]);

  const materials = new Materials(
    renderer,
    index.wind && new Wind(index.wind),
    options.onMaterial,
    options.skyColor ?? index.sky,
  );
  materials.plantShadows = (tier.effects ?? ALL_EFFECTS).plant_shadows;
  if (index.sky) materials.atlasLight.value.fromArray(relativeLight(index.sky.light, PLAIN_SKY.light));
  const json = files.json<GltfJson>(tier.file, signal);
  const loading = [
    json.then((json) => download(files, json, index, tier, options)),
    warmUp(files, tier, materials, options),
    json.then((json) => (tier.tiles ? startStreaming(files, json, tier, options) : undefined)),
    json.then((json) => readRegions(files, index, tier, json.nodes ?? [], signal)),
  ] as const;
  const [file, representatives] = await Promise.allSettled(loading);
  try {
    const [file, representatives, streamer, regions] = await Promise.all(loading);
    representatives.includeTier(
      file,
      file.nodes.filter((node) => isModel(node, tier)),
    );
    const drifts = new Drifts(tier, materials);
    await compile(representatives, options);
    if (drifts.draws.length > 0) await compile(drifts, options);
    signal?.throwIfAborted();
    const surfaceAt = tier.ground
      ? gridSurface(tier.ground, file.accessors[tier.ground.heights].array)
      : undefined;
    const loaded = { index, tier, file, materials, streamer, soil: { regions, surfaceAt } };
    return new Bundle(loaded, representatives, drifts, options.previous);
  } catch (error) {
    if (file.status === 'fulfilled') disposeTextures(file.value);
    if (representatives.status === 'fulfilled') representatives.value.dispose();
    materials.dispose();
    throw error;
  }
}

async function download(
  files: Files,
  json: GltfJson,
  index: Index,
  tier: Tier,
  options: LoadOptions,
): Promise<GltfFile> {
  const bytesOf = (path?: string) => (path && index.files[path]?.bytes) || 0;
  const paths = new Set([
    tier.file,
    ...[...(json.buffers ?? []), ...(json.images ?? [])].map(({ uri }) => uri),
  ]);
  const total = tier.tiles
    ? [...paths].reduce((sum, path) => sum + bytesOf(path), 0)
    : tier.counts.download_bytes;
  let loaded = bytesOf(tier.file);
  const read = async (path: string) => {
    const bytes = await files.bytes(path, options.signal);
    if (paths.delete(path)) options.onProgress?.((loaded += bytesOf(path)), total);
    return bytes;
  };
  const ktx2Loader = options.ktx2Loader ?? new KTX2Loader().detectSupport(options.renderer);
  try {
    const file = await readGltf(json, read, textureDecoder(files, read, ktx2Loader, options.signal));
    // The files of covers count too.
    if (loaded < total) options.onProgress?.(total, total);
    return tier.tiles ? withoutMergedTrees(file) : file;
  } finally {
    if (!options.ktx2Loader) ktx2Loader.dispose();
  }
}

async function startStreaming(
  files: Files,
  { nodes = [] }: GltfJson,
  tier: Tier,
  options: LoadOptions,
): Promise<Streamer> {
  // Not all of the options, or each bundle would keep its `previous` alive.
  const { budget, jobs, patience, onTileError, previous, signal } = options;
  const streamer = new Streamer(await World.open(files, tier, nodes, signal), {
    budget,
    jobs,
    patience,
    onTileError,
  });
  await streamer.start(previous?.streamed.streamer, signal);
  return streamer;
}

async function warmUp(
  files: Files,
  tier: Tier,
  materials: Materials,
  options: LoadOptions,
): Promise<Representatives> {
  const file = await Representatives.read(files, options.signal);
  const representatives = new Representatives(tier.tiles ? withoutMergedTrees(file) : file, materials);
  await compile(representatives, options);
  return representatives;
}

async function compile(object: Object3D, { renderer, warmUp }: LoadOptions): Promise<void> {
  if (warmUp) await renderer.compileAsync(object, warmUp.camera, warmUp.scene);
}
