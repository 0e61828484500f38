import { Group, Vector3 } from 'three/webgpu';
import { growingDistances } from '../fade.js';
import type { GltfFile, GltfNode, Primitive } from '../file.js';
import type { Layer, Model as Horizon, NodeExtras, Variant } from '../format.js';
import { Levels } from '../levels.js';
import type { Materials } from '../materials.js';
import { lodsOf } from '../nodes.js';
import type { FarPlants } from './far.js';
import { NearPlants } from './near.js';
import { Pool } from './pool.js';
import { Rule } from './rule.js';

/** The share of a model's first distance that the camera may move by before its plants are chosen again. */
const SLACK = 0.04;

/** One variant of one layer of a world, or of a cover. Its children draw all of its plants. */
export class Model extends Group {
  readonly extras: NodeExtras;
  /** @internal From LOD 0. */
  readonly lods: Primitive[][];
  /** @internal */
  readonly levels: Levels;
  /** @internal */
  readonly rule: Rule;
  /** @internal */
  readonly near: NearPlants;
  /** @internal */
  readonly pool = new Pool(this);
  /** @internal Of a plant of scale 1. */
  readonly size: number;
  /** @internal What is chosen holds for an eye within so many metres. The vertex shader does the rest exactly. */
  readonly slack: number;
  /** Its plants in each tile or patch. */
  readonly #runs = new Set<FarPlants>();
  /** What they were last chosen for, unless they have changed since. */
  #chosen: { eye: Vector3; hasShadows: boolean } | undefined;
  readonly #radius: number;
  /** Wind without weights moves a small plant as far as a large one. */
  readonly #sway: number;

  /** @internal */
  constructor(
    node: GltfNode,
    file: GltfFile,
    { layer, horizon, variant }: { layer?: Layer; horizon: Horizon; variant?: Variant },
    readonly materials: Materials,
  ) {
    super();
    this.name = node.name;
    this.userData = node.extras;
    this.extras = node.extras.bake;
    this.matrixAutoUpdate = false;
    this.lods = lodsOf(node, file);
    this.levels = new Levels(this.extras, this.lods, layer, horizon.max_scale, horizon.horizon);
    this.rule = new Rule(layer, horizon, growingDistances(layer));

    const { center, radius, min, max } = this.extras.bounds;
    const corner = new Vector3(...max).max(new Vector3(...min).negate());
    this.#radius = Math.min(Math.hypot(...center) + radius, corner.length());
    this.size = variant ? Math.hypot(...variant.size) : this.#radius;
    const wind = materials.wind?.settings;
    this.#sway = wind ? 2 * wind.max_strength * (wind.lean + wind.branch + wind.flutter) : 0;
    this.slack =
      SLACK *
      Math.min((this.levels.starts[0] ?? Infinity) * horizon.max_scale, this.rule.maxDistances[0], 100);
    this.near = new NearPlants(this);
  }

  /** @internal Says which `quarters` of a run are drawn, with a bit for each. */
  draw(run: FarPlants, quarters: number): void {
    if (run.quarters === quarters) return;
    run.quarters = quarters;
    this.#runs.add(run);
    this.#chosen = undefined;
  }

  /** @internal */
  drop(run: FarPlants): void {
    this.draw(run, 0);
    this.#runs.delete(run);
    run.dispose();
  }

  /** @internal */
  update(eye: Vector3): void {
    const hasShadows = this.materials.renderer.shadowMap.enabled;
    if (this.#chosen?.hasShadows === hasShadows && this.#chosen.eye.distanceTo(eye) <= this.slack) return;
    this.#chosen = { eye: eye.clone(), hasShadows };
    this.near.clear();
    for (const run of this.#runs) run.update(eye);
    this.near.show(eye);
    this.pool.show([...this.#runs].filter((run) => run.isPooled && run.isInReach));
  }

  /** @internal How far a plant of this scale reaches from its pivot, in any wind. */
  reach(scale: number): number {
    return this.#radius * scale + this.#sway;
  }

  override dispose(): void {
    this.near.dispose();
    this.pool.dispose();
    super.dispose();
  }
}
