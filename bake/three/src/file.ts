/** One glTF file of a bundle, decoded by the stock loader. */

import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import type { GLTFLoader, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import type {
  BufferAttribute,
  BufferGeometry,
  Material,
  Mesh,
  Object3D,
  Texture,
  Vector3Tuple,
  Vector4Tuple,
} from 'three/webgpu';
import type { NodeExtras } from './format.js';

/** A `Mesh`, `LineSegments` or `Points`. */
export type Primitive = Mesh<BufferGeometry, Material>;

export interface GltfNode {
  name: string;
  mesh: number;
  translation?: Vector3Tuple;
  rotation?: Vector4Tuple;
  scale?: Vector3Tuple;
  extensions?: { EXT_mesh_gpu_instancing?: { attributes: Record<string, number> } };
  extras: { bake: NodeExtras };
}

/** Items keep their glTF indices. */
export interface GltfFile {
  nodes: GltfNode[];
  meshes: Primitive[][];
  accessors: BufferAttribute[];
  textures: Texture[];
}

export async function fetchFile(url: URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (!response.ok) throw new Error(`cannot load ${url}: HTTP status ${response.status}`);
  return response;
}

export async function fetchJson<T>(url: URL): Promise<T> {
  // Only the files under data/ are named by their content.
  const response = await fetchFile(url, { cache: 'no-cache' });
  return (response.json() as Promise<T>).catch((cause: unknown) => {
    throw new Error(`${url} is not JSON: check that the server has the bundle at this address`, { cause });
  });
}

export async function readGltf(url: URL, loader: GLTFLoader): Promise<GltfFile> {
  const { nodes = [], ...json } = await fetchJson<{ nodes?: GltfNode[] }>(url);
  // The stock scene would be thrown away, and costs a matrix or an object for each instance.
  const withoutScene = JSON.stringify({ ...json, scenes: [] });
  const { parser } = await loader
    .setMeshoptDecoder(MeshoptDecoder)
    .parseAsync(withoutScene, new URL('.', url).href);
  const [textures, accessors, meshes] = await Promise.all([
    readTextures(parser, url),
    parser.getDependencies('accessor') as Promise<BufferAttribute[]>,
    parser.getDependencies('mesh') as Promise<Object3D[]>,
  ]);
  const primitives = (mesh: Object3D) => (mesh.children.length > 0 ? mesh.children : [mesh]) as Primitive[];
  for (const { material } of meshes.flatMap(primitives)) {
    const extensions = material.userData.gltfExtensions as
      { BAKE_impostor?: { depthTexture: { index: number } } } | undefined;
    if (extensions?.BAKE_impostor)
      depthMaps.set(material, textures[extensions.BAKE_impostor.depthTexture.index]);
  }
  return { nodes, meshes: meshes.map(primitives), accessors, textures };
}

/** The stock loader has no slot for these. */
export const depthMaps = new WeakMap<Material, Texture>();

/** The stock loader goes on without a texture that fails, and leaves would be drawn as whole cards. */
async function readTextures(parser: GLTFParser, url: URL): Promise<Texture[]> {
  const textures = (await parser.getDependencies('texture')) as (Texture | null)[];
  return textures.map((texture, index) => {
    if (texture) return texture;
    const json = parser.json as {
      textures: { source: number; extensions?: { KHR_texture_basisu: { source: number } } }[];
      images: { uri: string }[];
    };
    const { source } = json.textures[index].extensions?.KHR_texture_basisu ?? json.textures[index];
    throw new Error(`cannot load or decode the texture ${new URL(json.images[source].uri, url)}`);
  });
}

/** Frees the textures, with the copies that the stock loader makes for a transform or a second UV set. */
export function disposeTextures({ textures, meshes }: GltfFile): void {
  const slots = meshes.flat().flatMap(({ material }) => Object.values(material) as (Texture | null)[]);
  for (const texture of new Set([...textures, ...slots])) {
    if (!texture?.isTexture) continue;
    texture.dispose();
    if (texture.image instanceof ImageBitmap) texture.image.close();
  }
}
