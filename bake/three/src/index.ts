export type { Batch } from './batch.js';
export type { Bundle } from './bundle.js';
export type { Collider } from './colliders.js';
export type { DriftDraw } from './drift/drifts.js';
export type {
  Counts,
  Directory,
  Drift,
  Effects,
  Index,
  Light,
  MaterialExtras,
  NodeExtras,
  Post,
  Sky,
  Tier,
} from './format.js';
export { EXPOSURE, GROUND_LIGHT, PLAIN_SKY, SHOULDER, SKY_LIGHT, SUN_LIGHT, WEATHER } from './format.js';
export { loadBundle, type LoadOptions } from './load.js';
export type { Rect } from './rect.js';
export { relativeLight, skyInWeather } from './sky.js';
export type { Source } from './source.js';
export type { Model } from './streamed/model.js';
export type { SkyColor } from './water-material.js';
export type { Weather, Wind } from './wind.js';
export { type HeightAt, openWorld, type Plant, type World } from './world.js';
