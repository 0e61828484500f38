/** Impostors: a port of `bake/bundle/src/impostor.wgsl`. All of it is in the variant's own space. */

import {
  atan,
  dFdx,
  dFdy,
  float,
  If,
  mix,
  smoothstep,
  step,
  texture,
  uniform,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import { Matrix4, type Node, type Texture, Vector2, Vector3, Vector4 } from 'three/webgpu';
import { turns } from './billboard.js';
import type { Impostor, Views } from './format.js';

/** The sine of the lowest elevation that it is seen from. */
const LOWEST = -0.35;

/** Where it is seen from. */
export interface Sight {
  toward: Node<'vec3'>;
  /** A position with `w` 1, or a direction with `w` 0. */
  eye: Node<'vec4'>;
  /** The ring below the eye, and how far it is toward the next. */
  ring: Node<'float'>;
  part: Node<'float'>;
}

/** Where a ray meets the plant in one view. */
export interface Hit {
  uv: Node<'vec2'>;
  /** The multiple of the ray that leads there. */
  along: Node<'float'>;
  /** Its alpha is the share that is covered. */
  color: Node<'vec4'>;
}

function level(direction: Node<'vec3'>): Node<'vec2'> {
  return direction.xz.add(vec2(0, 1e-15)).normalize();
}

/** One impostor's layout. It is all uniforms, so that every impostor has the same shader. */
export class ImpostorViews {
  readonly center: Node<'vec3'>;
  readonly radius: Node<'float'>;
  readonly depth: Node<'float'>;
  readonly shadowBias: Node<'float'>;
  readonly #sunlit: Node<'vec4'>;
  readonly #solid: Node<'float'>;
  readonly #lastRing: Node<'float'>;
  readonly #below: Node<'float'>;
  /** The radians from one ring to the next. */
  readonly #step: Node<'float'>;
  readonly #offsets: Node<'vec3'>;
  readonly #grid: Node<'vec2'>;
  /** Texels across and down a page. */
  readonly #page: Node<'vec2'>;
  /** A column for each ring: its count, its first page, its bottom and its top. */
  readonly #rings: Node<'mat4'>[];

  constructor(
    { center, radius, depth, shadow_bias, sunlit, solid, offsets, below, rings }: Impostor,
    { grid }: Views,
    readonly colors: Texture,
    readonly depths: Texture,
  ) {
    const numbers = uniform(new Vector4(radius, depth, shadow_bias, rings.length - 1));
    [this.radius, this.depth, this.shadowBias, this.#lastRing] = [numbers.x, numbers.y, numbers.z, numbers.w];
    this.center = uniform(new Vector3(...center));
    this.#sunlit = uniform(new Vector4(...sunlit));
    const more = uniform(new Vector3(solid, below, Math.PI / 2 / (rings.length - below - 0.5)));
    [this.#solid, this.#below, this.#step] = [more.x, more.y, more.z];
    this.#offsets = uniform(new Vector3(...offsets));
    this.#grid = uniform(new Vector2(...grid));
    this.#page = uniform(new Vector2(colors.width / grid[0], colors.height / grid[1]));
    let pages = 0;
    const table = new Float32Array(32);
    rings.forEach(({ count, bottom, top }, ring) => {
      table.set([count, pages, bottom, top], 4 * ring);
      pages += count;
    });
    this.#rings = [0, 16].map((start) => uniform(new Matrix4().fromArray(table, start)));
  }

  #ring(index: Node<'float'>): Node<'vec4'> {
    const column = (first: number) => step(vec4(0, 1, 2, 3).add(first).sub(index).abs(), vec4(0.5));
    return this.#rings[0].mul(column(0)).add(this.#rings[1].mul(column(4)));
  }

  sight(eye: Node<'vec4'>): Sight {
    const away = eye.xyz.sub(this.center.mul(eye.w));
    const distance = away.length().max(1e-12);
    const rise = away.y.div(distance).max(LOWEST);
    const run = mix(away.xz.length().div(distance), Math.sqrt(1 - LOWEST ** 2), step(rise, LOWEST));
    const around = level(away.div(distance)).mul(run);
    const toward = vec3(around.x, rise, around.y);
    const place = atan(rise, run.add(1e-20)).div(this.#step).add(this.#below).max(0);
    const ring = place.floor().min(this.#lastRing.sub(1));
    return {
      toward,
      eye: vec4(this.center.mul(eye.w).add(toward.mul(distance)), eye.w),
      ring,
      part: place.sub(ring).min(1),
    };
  }

  /** From a vertex's `TEXCOORD_1`: the scale that a merged batch has given it. */
  scale(offset: Node<'vec2'>): Node<'vec3'> {
    const own = offset
      .div(vec2(this.#offsets.x, mix(this.#offsets.y, this.#offsets.z, step(0, offset.y))))
      .abs();
    return vec3(own, own.x);
  }

  /** The corner of the quad whose `TEXCOORD_1` is `offset`. */
  corner({ toward, ring, part }: Sight, offset: Node<'vec2'>): Node<'vec3'> {
    const around = level(toward);
    const right = vec3(around.y, 0, around.x.negate());
    const edges = mix(this.#ring(ring), this.#ring(ring.add(1)), part);
    const bulge = float(0.4).div(this.#lastRing.sub(this.#below).pow2()).add(1);
    const below = offset.y.sign().mul(this.radius, toward.y.add(this.#below.mul(0.2)).min(0));
    const up = mix(edges.z, edges.w, step(0, offset.y)).mul(bulge).sub(below);
    const across = right.mul(offset.x.sign()).add(toward.mul(toward.xz.length()));
    return this.center.add(across.mul(this.radius)).add(toward.cross(right).mul(up));
  }

  /** Three views as ring, step and weight, the strongest first. `sharpness`, from 0 to 1, favours that one. */
  blend({ toward, ring, part }: Sight, sharpness: Node<'float'>): Node<'vec3'>[] {
    const pairs = [part.oneMinus(), part].map((share, above) => {
      const [own, count] = [ring.add(above), this.#ring(ring.add(above)).x];
      const place = turns(toward).fract().mul(count);
      const nearest = place.add(0.5).floor();
      const off = place.sub(nearest).abs();
      const wrapped = (view: Node<'float'>) => view.sub(view.add(0.5).div(count).floor().mul(count));
      const other = nearest.add(step(nearest, place).mul(2).sub(1));
      return [
        vec3(own, wrapped(nearest), share.mul(off.oneMinus())),
        vec3(own, wrapped(other), share.mul(off)),
      ];
    });
    const ordered = (a: Node<'vec3'>, b: Node<'vec3'>) => [
      mix(b, a, step(b.z, a.z)),
      mix(a, b, step(b.z, a.z)),
    ];
    const [first, second] = ordered(pairs[0][0], pairs[1][0]);
    const [third, fourth] = ordered(pairs[0][1], pairs[1][1]);
    const [kept, dropped] = ordered(second, fourth);
    const cut = dropped.z.max(first.z.mul(sharpness)).mul(0.999);
    const weights = [first, kept, third].map((view) => view.z.sub(cut).max(0));
    const sum = weights[0].add(weights[1], weights[2]);
    return [first, kept, third].map((view, index) => vec3(view.xy, weights[index].div(sum)));
  }

  /** The share of a pixel that is covered, from the blended alpha and the greatest of the views'. */
  coverage(blended: Node<'float'>, most: Node<'float'>): Node<'float'> {
    return mix(blended, most.mul(smoothstep(0.1, 0.9, blended.div(most))), most.pow2().mul(this.#solid));
  }

  /** The factor on the sunlight of a point. `rise` is the Y of `toEye` in the variant's space. */
  sunGain(light: Node<'vec3'>, toEye: Node<'vec3'>, rise: Node<'float'>): Node<'float'> {
    const behind = light.dot(toEye);
    return this.#sunlit.dot(vec4(1, behind, behind.max(0).pow4(), rise.max(0))).add(1);
  }

  /** The mip at which a texel of the colour map is a pixel. A page never shrinks under two texels. */
  mip(view: Node<'vec3'>, point: Node<'vec3'>): Node<'float'> {
    const [ring, page] = [this.#ring(view.x), this.#page];
    const density = page.x.mul(page.y).div(this.radius.mul(2, ring.w.sub(ring.z)));
    const texels = dFdx(point).lengthSq().min(dFdy(point).lengthSq()).mul(density);
    return texels.log2().mul(0.5).min(page.x.min(page.y).log2().sub(1)).max(0);
  }

  /** What takes a direction to one across a view's page, down it, and toward its eye; and where `center` is there. */
  axes(view: Node<'vec3'>): [(direction: Node<'vec3'>) => Node<'vec3'>, Node<'vec3'>] {
    const ring = this.#ring(view.x);
    const angles = vec2(view.x.sub(this.#below).mul(this.#step), view.y.div(ring.x).mul(2 * Math.PI));
    const [sines, cosines, height] = [angles.sin(), angles.cos(), ring.w.sub(ring.z)];
    const along = (direction: Node<'vec3'>) => {
      const forward = direction.x.mul(sines.y).add(direction.z.mul(cosines.y));
      return vec3(
        direction.x.mul(cosines.y).sub(direction.z.mul(sines.y)).div(this.radius.mul(2)),
        forward.mul(sines.x).sub(direction.y.mul(cosines.x)).div(height),
        forward.mul(cosines.x).add(direction.y.mul(sines.x)).div(this.depth.mul(2)),
      );
    };
    return [along, vec3(0.5, ring.w.div(height), 0.5)];
  }

  /** Follows `ray`, which points from `point` toward the eye, into a view. Call it inside a `Fn`. */
  trace(view: Node<'vec3'>, point: Node<'vec3'>, ray: Node<'vec3'>, mip: Node<'float'>): Hit {
    const [along, middle] = this.axes(view);
    const [start, slope] = [along(point.sub(this.center)).add(middle).toVar(), along(ray).toVar()];
    const page = this.#ring(view.x).y.add(view.y);
    const row = page.add(0.5).div(this.#grid.x).floor();
    const origin = vec2(page.sub(row.mul(this.#grid.x)), row).toVar();
    // Over the page, for each unit of depth.
    const drift = slope.xy.div(slope.z).toVar();
    const shift = drift.mul(this.#page).length().mul(mip.negate().exp2()).toVar();
    const onPage = (depth: Node<'float'>) => start.xy.add(drift.mul(depth.sub(start.z)));
    const inAtlas = (at: Node<'vec2'>) => origin.add(at).div(this.#grid);
    const depthAt = (depth: Node<'float'>) =>
      texture(this.depths, inAtlas(onPage(depth).clamp(0.02, 0.98)), mip.sub(1).max(0)).g;
    const colorAt = (depth: Node<'float'>) => {
      const at = onPage(depth);
      const color = texture(this.colors, inAtlas(at.saturate()), mip);
      return vec4(color.rgb, color.a.mul(step(at.distance(at.saturate()), 0)));
    };
    const [depth, color] = [float(0.5).toVar(), vec4(-1).toVar()];
    If(shift.greaterThan(6), () => {
      for (const from of [0.72, 0.28]) {
        const first = depthAt(float(from)).toVar();
        const met = secant(float(from), first, depthAt(first)).toVar();
        const found = colorAt(met).toVar();
        found.a.mulAssign(depthAt(met).sub(met).abs().mul(shift, -0.5).add(2).saturate());
        If(found.a.greaterThan(color.a.add(0.2)), () => {
          depth.assign(met);
          color.assign(found);
        });
      }
    }).Else(() => {
      depth.assign(depthAt(float(0.5)));
      color.assign(colorAt(depth));
    });
    return { uv: inAtlas(onPage(depth).saturate()), along: depth.sub(start.z).div(slope.z), color };
  }
}

/** Where a ray meets a flat surface that has the depth `first` at `from`, and `second` at `first`. */
function secant(from: Node<'float'>, first: Node<'float'>, second: Node<'float'>): Node<'float'> {
  const [before, after] = [first.sub(from), second.sub(first)];
  const slant = after.mul(before).div(before.pow2().add(1e-5));
  return first.add(after.div(slant.min(0.6).oneMinus()));
}

/**
 * Where to look up a shadow, in units of `shadowBias` from the hit: off what is solid, and for leaves toward a light
 * behind the eye, which reaches all that the eye does.
 */
export function lift(
  normal: Node<'vec3'>,
  leaf: Node<'float'>,
  light: Node<'vec3'>,
  toEye: Node<'vec3'>,
): Node<'vec3'> {
  return mix(normal.mul(0.7), light.mul(light.dot(toEye).saturate().pow3().pow2(), 2), leaf);
}

/** The mean of max(n . light, 0) and of max(-n . light, 0), over the normals n whose mean is `normal`. */
export function facing(normal: Node<'vec3'>, light: Node<'vec3'>, toEye: Node<'vec3'>): Node<'vec2'> {
  const [front, agreement] = [normal.dot(light), normal.lengthSq().min(1)];
  const across = front.pow2().div(agreement.add(0.1)).oneMinus().mul(light.dot(toEye).pow2().oneMinus());
  const either = front.pow2().add(agreement.oneMinus().mul(across, 0.32)).max(0).sqrt();
  return vec2(either.add(front), either.sub(front)).mul(0.5);
}
