/** A terrain of several grounds: a port of the second half of `bake/bundle/src/paint/paint.wgsl`. */

import {
  diffuseColor,
  float,
  Fn,
  If,
  int,
  ivec2,
  mat4,
  materialNormal,
  mix,
  modelViewMatrix,
  normalGeometry,
  positionLocal,
  positionView,
  select,
  step,
  texture,
  textureLoad,
  uniform,
  uniformArray,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import {
  DataArrayTexture,
  DataTexture,
  FloatType,
  LinearFilter,
  type Material,
  type Mesh,
  type MeshStandardNodeMaterial,
  type Node,
  RGBAFormat,
  type Texture,
  type TextureNode,
  Vector4,
} from 'three/webgpu';
import { extensionTextures } from '../file.js';
import { type MaterialExtras, type Paint, STROKE_CELL, STROKE_TABLE_WIDTH } from '../format.js';
import { dullGloss } from '../leaves.js';
import { arrayOf } from './arrays.js';
import { groundAt, noise, type Painted, type Spot, times } from './pictures.js';
import { strokeTable } from './strokes.js';
import { placement, type TileWeights } from './weights.js';

/** A smaller weight, in 1,024ths, is the noise of compression. */
const LEAST = 40;

/** What a terrain's material is painted with. */
export class Painter {
  readonly #paint: Paint;
  readonly #colors: Texture;
  readonly #normals: Texture;
  readonly #whole: Texture;
  readonly #strokes: DataTexture;
  readonly #cells: number;
  readonly #weights: TextureNode<'vec4'>;
  readonly #placements = [uniform(new Vector4()), uniform(new Vector4())];

  constructor(source: Material) {
    const [paint, slots] = [
      (source.userData.bake as MaterialExtras).paint!,
      extensionTextures.get(source) ?? {},
    ];
    const listed = (key: (index: number) => string) =>
      Object.keys(slots).flatMap((_, index) => slots[key(index)] ?? []);
    this.#paint = paint;
    this.#colors = arrayOf(
      listed((index) => `ground${index}ColorTexture`),
      'colors',
    );
    this.#normals = arrayOf(
      listed((index) => `ground${index}NormalTexture`),
      'normals',
    );
    this.#whole = arrayOf(
      listed((index) => `weights${index}Texture`),
      'weights',
    );
    this.#weights = texture(this.#whole);
    const [[x, z], { width, height }] = [paint.size, this.#whole];
    this.#placements[0].value.fromArray(
      placement([-x / 2, -z / 2, x / 2, z / 2], [width, height], 0, [width, height]),
    );

    const { cells, texels } = strokeTable(paint.strokes);
    const rows = texels.length / (4 * STROKE_TABLE_WIDTH);
    [this.#cells, this.#strokes] = [
      cells,
      new DataTexture(texels, STROKE_TABLE_WIDTH, rows, RGBAFormat, FloatType),
    ];
    this.#strokes.needsUpdate = true;
  }

  /** Draws a tile's ground with its own weights, which are disposed of with its geometry. */
  paintTile(ground: Mesh, { texels, size, placements }: TileWeights): void {
    const filters = { minFilter: LinearFilter, magFilter: LinearFilter, needsUpdate: true };
    const weights = Object.assign(new DataArrayTexture(texels, ...size), filters);
    ground.geometry.addEventListener('dispose', () => weights.dispose());
    ground.onBeforeRender = () => {
      this.#weights.value = weights;
      this.#placements.forEach(({ value }, level) => value.fromArray(placements[level]));
    };
  }

  /** `morph` is how far a tile has become the next level. The painter is disposed of with the material. */
  apply(material: MeshStandardNodeMaterial, morph?: Node<'float'>): void {
    const painted = Fn(() => mat4(...this.#blended(morph), vec4(0), vec4(0)))().toVar();
    const [color, relief] = [painted.mul(vec4(1, 0, 0, 0)), painted.mul(vec4(0, 1, 0, 0))];
    const [normal, bump] = [materialNormal, modelViewMatrix.mul(vec4(relief.xyz, 0)).xyz];
    material.normalNode = normal
      .add(bump)
      .sub(normal.mul(normal.dot(bump)))
      .normalize();
    Object.assign(material, { roughnessNode: color.a, setupSpecular: dullGloss });
    // Not as `colorNode` and `map`, which a shadow pass would work out for their alpha.
    material.setupDiffuseColor = () => void diffuseColor.assign(vec4(color.rgb, 1));
    Object.assign(material, { colorNode: null, map: null });
    material.addEventListener('dispose', () => {
      for (const own of [this.#colors, this.#normals, this.#whole, this.#strokes]) own.dispose();
    });
  }

  #blended(morph?: Node<'float'>): Painted {
    const { grounds, bottom } = this.#paint;
    const at = vec3(positionLocal).toVar();
    const steps = [at.dFdx().toVar(), at.dFdy().toVar()];
    const spot = {
      at,
      steps,
      normal: normalGeometry.normalize().toVar(),
      distance: positionView.length().toVar(),
    };
    const table = uniformArray<'vec4'>(
      grounds.flatMap(({ color, roughness, size, picture, tinted }) => [
        new Vector4(...color, roughness),
        new Vector4(1 / size[0], 1 / size[1], picture ?? -1, Number(tinted)),
      ]),
    );
    const [stroke, pixel] = [this.#stroke(spot), steps[0].length().max(steps[1].length()).toVar()];
    const [isOnPath, nextLevel] = [step(0.01, stroke.x), morph?.toVar()];
    const fraying = vec2(7, 9)
      .mul(
        vec2(1.5)
          .sub(vec2(pixel).div(vec2(0.9, 6)))
          .saturate(),
        isOnPath.mul(0.8).oneMinus(),
      )
      .toVar();
    const sharpness = select(stroke.x.greaterThan(0), pixel.reciprocal().clamp(1, 3), float(3)).toVar();
    const page = (index: number) => this.#page(spot, index, nextLevel).toVar();
    const pages = Array.from({ length: Math.ceil((4 + bottom) / 3) }, (_, index) => page(index));
    const octaves = pages[0].mul(255).sub(128).div(40).mul(stroke.x.oneMinus()).toVar();
    const strongest = this.#strongest(pages, stroke);
    const [color, relief, sum] = [vec4(0).toVar(), vec4(0).toVar(), float(0).toVar()];
    times(int(step(vec3(LEAST), strongest).dot(vec3(1)).max(1)).toVar(), 'ground', () => {
      const index = strongest.x.fract().mul(32).toVar();
      const [mean, shape] = [0, 1].map((half) => table.element(int(index).mul(2).add(half)).toVar());
      const ground = {
        color: mean,
        repeats: shape.xy,
        picture: shape.z,
        colors: this.#colors,
        normals: this.#normals,
      };
      const [own, bump] = groundAt(ground, spot);
      const place = at.xz.add(at.y.mul(0.7)).add(index.mul(37)).toVar();
      const frayed = fraying.dot(vec2(noise(place.div(0.9)), noise(place.div(6)))).toVar();
      const mottled = frayed.mul(0.03, step(shape.z, -0.5)).add(1);
      const weight = strongest.x
        .sub(LEAST)
        .max(1)
        .div(1024)
        .pow(sharpness)
        .mul(bump.w.mul(14).add(frayed).exp2())
        .toVar();
      color.addAssign(vec4(own.rgb.mul(mottled, octaves.mul(shape.w).exp2(), pages[1].x), own.a).mul(weight));
      relief.addAssign(bump.mul(weight));
      sum.addAssign(weight);
      strongest.assign(vec3(strongest.yz, 0));
    });
    return [color.div(sum).min(1), relief.div(sum)];
  }

  /** The three grounds that have the most weight: that in 1,024ths, and their number in 32nds of one of those. */
  #strongest(pages: Node<'vec3'>[], stroke: Node<'vec2'>): Node<'vec3'> {
    const { grounds, bottom } = this.#paint;
    const weights: Node<'float'>[] = pages.flatMap(({ x, y, z }) => [x, y, z]).slice(4, 4 + bottom);
    weights.push(weights.reduce((rest, weight) => rest.sub(weight), float(1)).max(0));
    const best = vec3(0).toVar();
    grounds.forEach((_, index) => {
      const weight = mix(weights[index] ?? float(0), stroke.y.sub(index).abs().min(1).oneMinus(), stroke.x);
      const own = weight
        .mul(1024)
        .floor()
        .add(index / 32)
        .toVar();
      best.assign(vec3(best.x.max(own), vec2(own).clamp(best.yz, best.xy)));
    });
    return best;
  }

  /** Three channels of the weight map. */
  #page({ at, steps }: Spot, page: number, morph?: Node<'float'>): Node<'vec3'> {
    const [own, next] = this.#placements;
    const read = (placement: Node<'vec4'>) =>
      this.#weights.sample(at.xz.mul(placement.xy).add(placement.zw)).depth(int(page));
    if (morph) return mix(read(own).level(float(0)).rgb, read(next).level(float(0)).rgb, morph);
    return read(own).grad(steps[0].xz.mul(own.xy), steps[1].xz.mul(own.xy)).rgb;
  }

  /** The share of a pixel that a stroke covers, and its ground. */
  #stroke({ at, steps }: Spot): Node<'vec2'> {
    const [best, cells] = [vec2(0).toVar(), this.#cells];
    if (cells === 0) return best;
    const read = (index: Node<'int'>) =>
      textureLoad(this.#strokes, ivec2(index.mod(STROKE_TABLE_WIDTH), index.div(STROKE_TABLE_WIDTH))).toVar();
    const cell = at.xz.div(STROKE_CELL).floor().div(cells).fract().mul(cells).toVar();
    const list = read(int(cell.y.mul(cells).add(cell.x)).toVar());
    times(int(list.y), 'stretch', (index) => {
      const first = int(list.x).add(index.mul(2)).toVar();
      const [ends, kind] = [read(first), read(first.add(1))];
      const [line, offset] = [ends.zw.sub(ends.xy).toVar(), at.xz.sub(ends.xy).toVar()];
      const aside = offset.sub(line.mul(offset.dot(line).div(line.lengthSq().max(1e-9)).saturate())).toVar();
      const away = aside.length().toVar();
      const pixel = steps[0].xz.dot(aside).abs().add(steps[1].xz.dot(aside).abs()).div(away.max(1e-6));
      const blur = pixel.clamp(kind.x.min(0.3), 4).toVar();
      const covered = kind.x.sub(away).add(blur.mul(0.5)).min(kind.x.mul(2)).div(blur).saturate().toVar();
      If(covered.greaterThan(best.x), () => void best.assign(vec2(covered, kind.y)));
    });
    return best;
  }
}
