/** The ground of a world's tiles, each of which turns into the next level before it is replaced by it. */

import { attribute, Fn, mix, normalLocal, positionGeometry, positionLocal, vec3, vec4 } from 'three/tsl';
import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  Group,
  Mesh,
  type MeshStandardNodeMaterial,
  type NodeMaterial,
  Sphere,
} from 'three/webgpu';
import { cullByBox } from '../draw.js';
import { distancesOf, placeInTile } from '../fade.js';
import type { Primitive } from '../file.js';
import { baseColor, keywordsOf, type Materials } from '../materials.js';
import { Painter } from '../paint/painted.js';
import { withoutMotion } from '../placement.js';
import type { Streamer } from '../streaming/streamer.js';
import type { Tile } from '../streaming/tile.js';
import { skirtIndices, surfaceIndices } from '../tiles/ground-mesh.js';

type Ground = ReturnType<typeof groundOf>;

/** Its children are a mesh for each tile. */
export class Terrain extends Group {
  readonly #material: NodeMaterial;
  readonly #painter: Painter | undefined;
  readonly #grounds = new Map<Tile, Ground>();
  /** The triangles of each quarter, and then those of each quarter's skirt. */
  readonly #parts: Uint16Array[];
  /** By the quarters that they draw. Their skirts come last. */
  readonly #indices = new Map<number, { index: BufferAttribute; surface: number }>();

  /** @internal `sketch` is the tier's coarse ground, which gives the material. */
  constructor(sketch: Primitive, squares: number, materials: Materials) {
    super();
    this.name = 'terrain';
    this.#painter = keywordsOf(sketch.material).includes('PAINTED')
      ? new Painter(sketch.material)
      : undefined;
    this.#material = materials.own(groundMaterial(sketch, materials, this.#painter));
    this.#parts = [surfaceIndices, skirtIndices].flatMap((of) =>
      [0, 1, 2, 3].map((quarter) => of(squares, quarter)),
    );
  }

  /** @internal */
  update({ drawn }: Streamer, loaded: Set<Tile>): void {
    for (const [tile, ground] of this.#grounds) {
      ground.visible = drawn.has(tile);
      if (!loaded.has(tile)) this.#drop(tile);
    }
    for (const [tile, quarters] of drawn) {
      if (!tile.vertices) continue;
      if (!this.#grounds.has(tile))
        this.add(this.#grounds.set(tile, groundOf(tile, this.#material, this.#painter)).get(tile)!);
      const [ground, { index, surface }] = [this.#grounds.get(tile)!, this.#indexOf(quarters)];
      const { geometry } = ground;
      if (geometry.index === index) continue;
      geometry.setIndex(index);
      ground.surface = surface;
      const box = geometry.boundingBox.makeEmpty();
      tile.vertices.bounds.forEach((part, quarter) => quarters & (1 << quarter) && box.union(part));
      box.getBoundingSphere(geometry.boundingSphere);
    }
  }

  override dispose(): void {
    for (const tile of this.#grounds.keys()) this.#drop(tile);
    for (const { index } of this.#indices.values()) index.dispose();
    super.dispose();
  }

  #indexOf(quarters: number): { index: BufferAttribute; surface: number } {
    if (!this.#indices.has(quarters)) {
      const parts = this.#parts.filter((_, part) => quarters & (1 << (part % 4)));
      const indices = new Uint16Array(parts.reduce((sum, { length }) => sum + length, 0));
      parts.reduce((start, part) => (indices.set(part, start), start + part.length), 0);
      const surface = (parts.length / 2) * parts[0].length;
      this.#indices.set(quarters, { index: new BufferAttribute(indices, 1), surface });
    }
    return this.#indices.get(quarters)!;
  }

  #drop(tile: Tile): void {
    const ground = this.#grounds.get(tile)!;
    ground.removeFromParent().dispose();
    // Other tiles share it.
    ground.geometry.setIndex(null).dispose();
    this.#grounds.delete(tile);
  }
}

function groundOf({ vertices, weights, plants }: Tile, material: NodeMaterial, painter?: Painter) {
  const { positions, nextHeights, uvs, normals, nextNormals, colors, nextColors } = vertices!;
  const geometry = Object.assign(new BufferGeometry(), {
    boundingBox: new Box3(),
    boundingSphere: new Sphere(),
  });
  geometry.attributes = {
    position: new BufferAttribute(positions, 3),
    nextHeight: new BufferAttribute(nextHeights, 1),
    uv: new BufferAttribute(uvs, 2),
    normal: new BufferAttribute(normals, 4, true),
    nextNormal: new BufferAttribute(nextNormals, 4, true),
    color: new BufferAttribute(colors, 4, true),
    nextColor: new BufferAttribute(nextColors, 4, true),
  };
  const ground = Object.assign(new Mesh(geometry, material), { distances: distancesOf(), surface: 0 });
  placeInTile(ground.distances, plants, 0);
  cullByBox(ground);
  ground.matrixAutoUpdate = false;
  ground.castShadow = ground.receiveShadow = true;
  // The camera always sees skirts, which also close the pinholes where levels meet. They would cast false shadows.
  ground.onBeforeShadow = () => geometry.setDrawRange(0, ground.surface);
  ground.onAfterShadow = () => geometry.setDrawRange(0, Infinity);
  if (weights) painter?.paintTile(ground, weights);
  return ground;
}

function groundMaterial(
  { material: source, geometry }: Primitive,
  { renderer, placement }: Materials,
  painter?: Painter,
): NodeMaterial {
  const material = renderer.library.fromMaterial(source) as MeshStandardNodeMaterial;
  const morph = placement.morph(positionGeometry);
  const morphed = (own: string, next: string) =>
    mix(attribute<'vec4'>(own, 'vec4'), attribute<'vec4'>(next, 'vec4'), morph).xyz;
  material.positionNode = Fn((builder) => {
    normalLocal.assign(morphed('normal', 'nextNormal').normalize());
    // Exact at both ends, so that neighbours of two levels agree.
    const height = positionGeometry.y
      .mul(morph.oneMinus())
      .add(attribute<'float'>('nextHeight', 'float').mul(morph));
    return withoutMotion(vec3(positionGeometry.x, height, positionGeometry.z), builder);
  })();
  if (source.vertexColors)
    material.colorNode = baseColor.mul(vec4(morphed('color', 'nextColor').toVarying(), 1));
  material.vertexColors = false;
  // Tiles have no tangents, and without them green points the other way.
  if (geometry.hasAttribute('tangent') && material.normalMap)
    material.normalScale = material.normalScale.clone().setY(-material.normalScale.y);
  painter?.apply(material, placement.morph(positionLocal));
  return material;
}
