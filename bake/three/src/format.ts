/** The parts of `bundle.json` and `extras.bake` that this package reads; see docs/format.md. */

import type { Vector2Tuple, Vector3Tuple, Vector4Tuple } from 'three/webgpu';

export const FORMAT = 1;
/** The layer of the ground's nodes. */
export const TERRAIN = 'terrain';

/** The content of `bundle.json`. */
export interface Index {
  format: number;
  geometry: 'meshopt' | 'plain';
  /** The richest first. */
  tiers: Tier[];
  layers: Record<string, Layer | undefined>;
  wind: WindSettings | null;
  files: Record<string, { bytes: number } | undefined>;
}

export interface Tier {
  name: string;
  file: string;
  counts: Counts;
  layers: Record<string, Counts>;
  ground: GroundGrid | null;
}

/** What a tier costs with every instance at LOD 0. */
export interface Counts {
  draws: number;
  triangles: number;
  instances: number;
  billboards: number;
  colliders: number;
  gpu_bytes: number;
  download_bytes: number;
}

export interface GroundGrid {
  size: Vector2Tuple;
  samples: Vector2Tuple;
  /** An accessor. */
  heights: number;
}

export interface Layer {
  thinning: number[];
  draw_distance: number | null;
}

export interface WindSettings {
  lean: number;
  branch: number;
  flutter: number;
  canopy_height: number;
  direction: number;
  max_strength: number;
}

export interface NodeExtras {
  layer: string;
  variant: string;
  bounds: { min: Vector3Tuple; max: Vector3Tuple; center: Vector3Tuple; radius: number };
  lods: { mesh: number; distance: number }[];
  /** The number of trees, in a merged batch. */
  billboards?: number;
  colliders?: Disc[];
  tint?: Vector3Tuple;
}

export interface Disc {
  center: Vector2Tuple;
  radius: number;
  height: number;
}

export interface MaterialExtras {
  keywords: string[];
  views?: Views;
}

/** The pages of an atlas with several views around each tree. */
export interface Views {
  count: number;
  /** Columns and rows. */
  grid: Vector2Tuple;
}

export interface GltfNode {
  name: string;
  mesh: number;
  translation?: Vector3Tuple;
  rotation?: Vector4Tuple;
  scale?: Vector3Tuple;
  extensions?: { EXT_mesh_gpu_instancing?: { attributes: Record<string, number> } };
  extras: { bake: NodeExtras };
}
