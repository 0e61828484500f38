export type { Batch } from './batch.js';
export type { Bundle } from './bundle.js';
export type { Collider } from './colliders.js';
export type { CoverPatches } from './cover.js';
export type { Counts, Index, MaterialExtras, NodeExtras, Tier } from './format.js';
export { GROUND_LIGHT, SKY_LIGHT, SUN_LIGHT, WEATHER } from './format.js';
export { loadBundle, type LoadOptions } from './load.js';
export type { Weather, Wind } from './wind.js';
