/** One glTF file of a bundle, decoded by the stock loader. */

import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import {
  type BufferAttribute,
  type BufferGeometry,
  type Material,
  type Mesh,
  type Object3D,
  Texture,
  type Vector3Tuple,
  type Vector4Tuple,
} from 'three/webgpu';
import type { NodeExtras } from './format.js';
import type { Files } from './source.js';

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

export interface GltfJson {
  nodes?: GltfNode[];
  buffers?: { uri?: string }[];
  images?: { uri: string }[];
}

/** The format's own extensions of a material. */
/** By name, their keys. Those that end in `Texture` are slots. */
type Extensions = Record<string, Record<string, { index: number }>>;

type Read<T> = (path: string) => Promise<T>;

/** The stock loader fetches nothing itself, so that files can come from anywhere. */
export async function readGltf(
  json: GltfJson,
  read: Read<Uint8Array>,
  readTexture: Read<Texture>,
): Promise<GltfFile> {
  const { nodes = [], buffers = [], images = [] } = json;
  const decoded: Promise<Texture>[] = [];
  // It asks whether there is a KTX2 loader, but `loadImageSource` is what would call it.
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setKTX2Loader({} as KTX2Loader);
  // The stock scene would be thrown away, and costs a matrix or an object for each instance.
  const { parser } = await loader.parseAsync(JSON.stringify({ ...json, nodes: [], scenes: [] }), '');
  parser.loadBuffer = async (index) => copyOf(await read(buffers[index].uri!));
  parser.loadImageSource = async (index) =>
    (await (decoded[index] ??= readTexture(images[index].uri))).clone();
  const [textures, accessors, meshes] = await Promise.all([
    parser.getDependencies('texture') as Promise<Texture[]>,
    parser.getDependencies('accessor') as Promise<BufferAttribute[]>,
    parser.getDependencies('mesh') as Promise<Object3D[]>,
  ]);
  // It goes on without a texture that fails, and leaves would be drawn as whole cards.
  await Promise.all(decoded);
  const primitives = (mesh: Object3D) => (mesh.children.length > 0 ? mesh.children : [mesh]) as Primitive[];
  for (const { material } of meshes.flatMap(primitives)) {
    const extensions = (material.userData.gltfExtensions ?? {}) as Extensions;
    const slots = Object.entries(extensions).flatMap(([name, own]) =>
      name.startsWith('BAKE_') ? Object.entries(own) : [],
    );
    const own = slots.flatMap(([key, slot]) =>
      key.endsWith('Texture') ? [[key, textures[slot.index]] as const] : [],
    );
    extensionTextures.set(material, Object.fromEntries(own));
  }
  return { nodes, meshes: meshes.map(primitives), accessors, textures };
}

/** Those of our own extensions, by their keys. The stock loader has no slot for them. */
export const extensionTextures = new WeakMap<Material, Record<string, Texture>>();

/** Its errors name the texture. */
export function textureDecoder(
  files: Files,
  read: Read<Uint8Array>,
  ktx2: KTX2Loader,
  signal?: AbortSignal,
): Read<Texture> {
  return async (path) => {
    try {
      const bytes = copyOf(await read(path));
      if (path.endsWith('.ktx2'))
        return await new Promise((resolve, reject) => ktx2.parse(bytes, resolve, reject));
      const options = { premultiplyAlpha: 'none', colorSpaceConversion: 'none' } as const;
      return Object.assign(new Texture(await createImageBitmap(new Blob([bytes]), options)), {
        needsUpdate: true,
      });
    } catch (cause) {
      signal?.throwIfAborted();
      throw new Error(`cannot load or decode the texture ${files.nameOf(path)}`, { cause });
    }
  };
}

/** A source may keep its bytes, and decoders take theirs away. */
function copyOf(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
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
