/** Which LODs draw an instance, for a camera and for a shadow map: a port of `bake/bundle/src/detail.rs`. */

import type { Camera, OrthographicCamera, Renderer } from 'three/webgpu';
import type { Draw } from './draw.js';
import { type Distances, distancesOf } from './fade.js';
import type { Primitive } from './file.js';
import { FADE, FOCAL_LENGTH, type Layer, type NodeExtras } from './format.js';
import { isUpright, keywordsOf } from './materials.js';

/** Texels of a shadow map. */
const LOWEST_CASTER = 5;

/** A bit for each LOD that draws an instance: two while one fades into the other. With `slack`, any within it. */
export function lodsAt(starts: number[], distance: number, scale: number, slack = 0): number {
  let lods = 1;
  for (let lod = 0; lod < starts.length; lod++) {
    if (distance + slack > starts[lod] * scale * (1 - FADE)) lods |= 2 << lod;
    if (distance - slack >= starts[lod] * scale) lods = (lods & ~(1 << lod)) | (2 << lod);
  }
  return lods;
}

/** The LODs of a batch or a model. */
export class Levels {
  /** Where each LOD from 1 begins, at a scale of 1. */
  readonly starts: number[];
  /** The last that may cast a finer one's shadow. An upright billboard would darken half of the mesh. */
  readonly coarsest: number;
  /** Of the tallest plant, in a layer that ends at some distance. */
  readonly #height: number;

  constructor(
    extras: NodeExtras,
    lods: Primitive[][],
    readonly layer: Layer | undefined,
    readonly maxScale: number,
    readonly horizon: number | null = null,
  ) {
    this.starts = extras.lods.map(({ distance }) => distance);
    const isMeshes =
      layer?.draw_distance && !lods[0].some(({ material }) => keywordsOf(material).includes('BILLBOARD'));
    this.#height = isMeshes
      ? maxScale * Math.max(...lods[0].map(({ geometry }) => geometry.boundingBox!.max.y))
      : Infinity;
    this.coarsest = Math.max(
      lods.findLastIndex((primitives) => !primitives.some(({ material }) => isUpright(material))),
      0,
    );
  }

  distancesOf(lod: number): Distances {
    return distancesOf(this.layer, this.starts, lod, this.horizon);
  }

  /** The finest that a shadow map with texels of so many metres can tell from the next, if it needs any. */
  finestIn(texel: number): number {
    // Its filter would blur away the shadows of thousands of tufts.
    if (texel > 0 && this.#height < LOWEST_CASTER * texel) return Infinity;
    let lod = 0;
    while (lod < this.coarsest && this.starts[lod] * this.maxScale <= FOCAL_LENGTH * texel) lod++;
    return lod;
  }

  /**
   * In each shadow map, lets the finest LOD that it needs stand in for all before it. `choose` sets the draw's
   * instances, before the map and after it. For a camera, `finest` and `texel` are 0.
   */
  castCoarser(draw: Draw, lod: number, choose: (finest: number, texel: number) => void): void {
    const prepare = (texel: number) => {
      const finest = this.finestIn(texel);
      draw.distances.level.x = lod === finest ? 0 : (this.starts[lod - 1] ?? 0);
      choose(finest, texel);
    };
    draw.onBeforeShadow = (renderer, _, camera) => prepare(texelOf(renderer as unknown as Renderer, camera));
    draw.onAfterShadow = () => prepare(0);
  }
}

/** The texels of a spot or point light's map have no one size. */
function texelOf(renderer: Renderer, camera: Camera): number {
  if (!(camera as OrthographicCamera).isOrthographicCamera) return 0;
  return 2 / (camera.projectionMatrix.elements[0] * renderer.getRenderTarget()!.viewport.width);
}
