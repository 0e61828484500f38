/** How one model's plants thin out toward the horizon: a port of `tiles/model.rs` and `select`'s `Rule`. */

import { NEVER, passedAt } from '../fade.js';
import { FADE, type Layer, MAX_RANK, type Model as Horizon } from '../format.js';

export class Rule {
  /** How far from the camera a plant of each rank is drawn. */
  readonly maxDistances: number[];
  readonly horizon: number;
  readonly #growing: number[];

  /** `growing` are the layer's distances at which its plants grow. */
  constructor(layer: Layer | undefined, { horizon, draw_distance }: Horizon, growing: number[]) {
    const bands = layer?.thinning ?? [];
    this.horizon = horizon ?? NEVER;
    this.#growing = growing.filter((band) => band < NEVER);
    this.maxDistances = Array.from({ length: MAX_RANK + 1 }, (_, rank) =>
      Math.min(bands[rank] ?? this.horizon * 2 ** ((rank - bands.length) / 2), draw_distance ?? NEVER, NEVER),
    );
  }

  /** The least rank that is still drawn at `distance`. */
  rankAt(distance: number): number {
    let rank = 0;
    while (rank <= MAX_RANK && this.maxDistances[rank] <= distance) rank++;
    return rank;
  }

  /** The most that the vertex shader grows a plant by, up to `distance`. */
  mostGrowth(distance: number): number {
    distance = Math.min(distance, this.maxDistances[MAX_RANK]);
    let left = 1;
    for (const band of this.#growing) left *= 1 - 0.5 * passedAt(distance, band);
    if (distance <= this.horizon * (1 - FADE)) return 1 / Math.sqrt(left);
    const halvings = Math.floor(2 * Math.log2(distance / this.horizon)) + 1;
    const fading = 1 - 0.5 * passedAt(distance, this.horizon * 2 ** (halvings / 2));
    return (2 ** halvings / fading) ** 0.75 / Math.sqrt(left);
  }
}
