// `bundle.json`, `extras.bake` and the format's constants; see docs/format.md.
// Generated from bake/bundle: UPDATE=1 cargo test --release -p bake-bundle --test typescript

export const FORMAT = 2;
export const INDEX_FILE = "bundle.json";
export const MATERIALS_FILE = "materials.gltf";
export const TERRAIN = "terrain";
export const WATER = "water";
export const HUE_CELL = 16;
export const COVER_SECTION = "cover/";
export const LEAST_CELL = 0.0078125;
export const MAX_CELLS = 32000000;
export const WEIGHTS_SECTION = "weights";
export const STROKE_CELL = 8;
export const STROKE_MARGIN = 2;
export const STROKE_TABLE_WIDTH = 2048;
export const MAX_RANK = 15;
export const MAX_PLANTS = 4194304;
export const MAX_LEVEL = 15;
export const TILE_SQUARES = [32, 248] as const;
export const MORPH_START = 0.8;
export const FULL_WEIGHT = 63;
export const FOCAL_LENGTH = 935;
export const KNEE_HEIGHT = 0.5;
export const FADE = 0.125;
export const LEAF_TRANSLUCENCY = 0.35;
export const MAX_PIECES = 2000;
export const MAX_CROWN = 12;
export const EXPOSURE = 1.8;
export const SHOULDER = 0.5;
export const PLAIN_SKY: Sky = {"light":{"sun":[1.24,1.13,0.95],"sky":[0.27,0.335,0.44],"ground":[0.12,0.135,0.085],"elevation":36.0},"azimuth":-82.0,"moon":false,"stars":0.0,"zenith":[0.05,0.14,0.38],"horizon":[0.31,0.4,0.52],"glow":[0.28,0.2,0.09],"clouds":{"coverage":0.185,"softness":1.212,"speed":0.0,"color":[0.72,0.7,0.69],"shade":[0.72,0.7,0.69]},"haze":14285.714,"fog":null,"rim":null};
export const ALL_EFFECTS: Effects = {"bloom":true,"light_shafts":true,"fxaa":true,"cloud_octaves":5,"plant_shadows":true};
export const WEATHER = {
  clear: { mean: 0.25, gust: 0.15 },
  snow: { mean: 0.35, gust: 0.2 },
  overcast: { mean: 0.6, gust: 0.35 },
  rain: { mean: 0.85, gust: 0.6 },
  storm: { mean: 1, gust: 0.75 },
} as const;
export const SUN_LIGHT = [1.24, 1.13, 0.95] as const;
export const SKY_LIGHT = [0.27, 0.335, 0.44] as const;
export const GROUND_LIGHT = [0.12, 0.135, 0.085] as const;

/** Pieces start around `from` and travel to around `to`, again and again. */
export interface Anchor {
  /** How far above or below they may start. */
  depth: number;
  from: [number, number, number];
  /** How far to the side they may start. */
  radius: number;
  to: [number, number, number];
}

/** Upper limits on a tier's counts. */
export interface Budget {
  /** The most bytes of files. */
  max_download_bytes: number | null;
  /** The most draws. */
  max_draws: number | null;
  /** The most bytes of buffers and textures on the GPU. */
  max_gpu_bytes: number | null;
  /** The most triangles, with every instance at LOD 0. */
  max_triangles: number | null;
  /** The most draws of any view from the ground. */
  max_view_draws?: number;
  /** The most triangles that any view from the ground draws. */
  max_view_triangles?: number;
}

/** One layer of clouds. */
export interface Clouds {
  /** Of their lit side. */
  color: [number, number, number];
  /** The share of the layer that is cloud. */
  coverage: number;
  shade: [number, number, number];
  /** Half the width of a cloud's edge, in standard deviations of its noise. */
  softness: number;
  /** How many times the layer's height they travel in a second, along the wind. */
  speed: number;
}

/** What a piece looks like. It has no texture. */
export interface Coat {
  /** Its width over its length, up to 1. */
  aspect: number;
  /** Linear. Each piece has a mix of the two. */
  colors: [[number, number, number], [number, number, number]];
  /** The factor on its colour that it emits. */
  emission: number;
  opacity: number;
  /** 0 has a sharp outline, and 1 fades from its middle. */
  softness: number;
  /** 0 is an ellipse, and 1 has pointed ends. */
  taper: number;
}

/** What the default scene costs, with every instance at LOD 0. */
export interface Counts {
  /** Trees in merged batches. */
  billboards: number;
  colliders: number;
  /** The tier's glTF and every file that it refers to. */
  download_bytes: number;
  /** Primitives of drawn nodes. */
  draws: number;
  /** Decompressed buffer views and textures with their mips, for every LOD. */
  gpu_bytes: number;
  /** Plants and props, far billboards included. */
  instances: number;
  triangles: number;
}

/** What grows as one ground cover in one tier. How it thins is under the same name in `layers`. */
export interface Cover {
  /** The least and greatest height of the ground. */
  altitude: [number, number];
  /** The side of a square that holds at most one plant, in metres. */
  cell: number;
  /** X and Z of the middle of `radii`. */
  center: [number, number];
  /** Plants a square metre. */
  density: number;
  /** In a tier without tiles, the file of its one region. Absent if it grows nowhere. */
  file?: string;
  /** Factors on the density inside a grove and outside all. */
  groves: [number, number];
  lean: number;
  /** The least and greatest distance from `center`. */
  radii: [number, number];
  scale: [number, number];
  seed: number;
  /** Metres that every plant stands lower than its foot needs. */
  sink: number;
  spacing: number;
  /** The least and greatest square of the ground's rise for each metre. */
  steepness: [number, number];
  stretch: [number, number];
  tilt: number;
  tint: Tint | null;
  variants: CoverVariant[];
  yaw: [number, number];
}

/** One kind of a cover's plants. */
export interface CoverVariant {
  /** That a plant is of this variant, if it is of no later one. */
  chance: number;
  /** The radius of its foot, in metres. */
  foot: number;
  /** Its places stay empty, and it has no node. */
  hidden?: boolean;
  /** `pack/name`. */
  name: string;
}

/** Where on a plant of scale 1 pieces start. They travel to its pivot's height. */
export interface Crown {
  depth: number;
  height: number;
  radius: number;
}

/** The content of the file that a tier's `tiles` names. */
export interface Directory {
  /** The least and greatest corner of the ground and all plants, before any has grown. */
  bounds: [[number, number, number], [number, number, number]];
  grid: Grid;
  /** One for each node of the tier's glTF, in their order. With terrain, the first is the ground's. */
  models: Model[];
  /** Sorted by level, X and Z. Every tile but those of the highest level has its parent here. */
  tiles: Entry[];
}

/** A trunk or boulder, as an upright cylinder standing on the pivot's level. */
export interface Disc {
  /** X and Z. */
  center: [number, number];
  height: number;
  radius: number;
}

/** One drift in one tier. */
export interface Drift {
  /** Those on water. */
  anchors: Anchor[];
  /** The least and the greatest corner of all that it sweeps, at any time and in any wind. */
  bounds: [[number, number, number], [number, number, number]];
  /** Pieces for each anchor. */
  count: number;
  /** By the variants of that layer. */
  crowns: Record<string, Crown>;
  /** Pieces fade over the last quarter of this many metres from the camera. */
  draw_distance: number;
  /** The layer whose plants are anchors, but for those of merged batches. */
  layer: string | null;
  motion: Motion;
  paint: Coat;
  seed: number;
}

/** What a tier spends on its look. It can only leave out what the sky and the post ask for. */
export interface Effects {
  bloom: boolean;
  cloud_octaves: number;
  fxaa: boolean;
  light_shafts: boolean;
  /** Without them only the terrain casts a shadow. */
  plant_shadows: boolean;
}

/** How geometry is stored. */
export type Encoding = "meshopt" | "plain";

/** One tile. */
export interface Entry {
  bytes: number;
  /** The file's CRC-32, as in gzip. */
  crc32: number;
  file: string;
  level: number;
  /** How many plants it draws: its own, and those of its ancestors that stand in it. */
  plants: number;
  x: number;
  z: number;
}

export interface File {
  blake3: string;
  bytes: number;
}

/** Haze that lies low. */
export interface Fog {
  /** The metres of it that leave 1/e of what is behind them, at and below `level`. */
  distance: number;
  /** The metres above `level` over which it thins to 1/e. */
  fade: number;
  level: number;
}

/** The outermost points of a variant that belong at or under the ground, in metres around its pivot. */
export type Foot = [number, number, number][];

export interface Grade {
  /** The power that exposed light is raised to, around 0.18. */
  contrast: number;
  highlights: [number, number, number];
  /** 0 is grey. */
  saturation: number;
  /** The factor on black. It gives way to `highlights` at an exposed luminance of 0.5. */
  shadows: [number, number, number];
}

/** Where tiles lie. */
export interface Grid {
  /** X and Z of the least corner of tile 0, 0 of every level. */
  origin: [number, number];
  /** Level 0 is drawn to this many metres from the camera, and each further level twice as far. */
  range: number;
  /** Absent where the ground is y = 0. */
  terrain: Terrain | null;
  /** Metres along X and Z of a tile of level 0. */
  tile_size: [number, number];
}

/** The grid of heights that a tier's terrain is drawn from, centred on the origin. */
export interface GroundGrid {
  /** The accessor in the tier's glTF with the heights: X fastest, from the corner of least X and Z. */
  heights: number;
  /** Samples along X and Z. */
  samples: [number, number];
  /** Metres along X and Z. */
  size: [number, number];
}

/** One of the materials that a terrain is painted with. */
export interface GroundMaterial {
  /** The mean of its picture, linear. */
  color: [number, number, number];
  name: string;
  /** The number of its pair of pictures. Absent if it is plain. */
  picture: number | null;
  /** A factor on that of its picture. */
  roughness: number;
  /** The metres that its pictures cover, across and down. */
  size: [number, number];
  /** Whether the weight map's tint is for it. */
  tinted: boolean;
}

/** `extras.bake.impostor` of a material. */
export interface Impostor {
  /** How many of its rings are below the horizon: 0 or 1. */
  below: number;
  /** What every view looks at. */
  center: [number, number, number];
  /** How far in front of and behind `center` the depths 1 and 0 are. */
  depth: number;
  /** `TEXCOORD_1` at a scale of 1: to the right, at the bottom, and at the top. */
  offsets: [number, number, number];
  /** Half the width of every view. */
  radius: number;
  /** From the lowest upward, [`ring_step`] apart. Their views fill the atlas's pages in order. */
  rings: Ring[];
  /** How much further from a light than its depth says it casts its shadow. */
  shadow_bias: number;
  /** The share of what is seen of it that is not leaves. */
  solid: number;
  /** Makes up for the shadows and highlights within its texels: see [`Impostor::sun_gain`]. */
  sunlit: [number, number, number, number];
}

/** The content of `bundle.json`. */
export interface Index {
  /** Discs by variant, in the variant's space. A node lists those that apply to its instances. */
  colliders: Record<string, Disc[]>;
  /** Those of the richest tier. */
  counts: Counts;
  /** Every glTF and data file, by its path in the bundle. */
  files: Record<string, File>;
  format: number;
  generator: string;
  geometry: Encoding;
  layers: Record<string, Layer>;
  post?: Post;
  sky?: Sky;
  /** The richest first. */
  tiers: Tier[];
  /** By `pack/name` or `atlas/name`. */
  variants: Record<string, Variant>;
  /** Absent when nothing sways. */
  wind: Wind | null;
}

/** How a layer is drawn at a distance. */
export interface Layer {
  /** Beyond this distance draw none. */
  draw_distance: number | null;
  /** For a layer placed by hand: how many of its plants were given a height, and so are not bedded. */
  given_heights?: number;
  /** Whether the instances that thinning leaves grow, to cover as much as all did. */
  keeps_cover?: boolean;
  /** Distances, nearest first. Beyond the first keep every second instance of a batch, beyond the next every fourth, and so on. */
  thinning: number[];
  variants: string[];
}

/** What shades a surface. Baked-light billboards are rendered in that of their bundle's sky. */
export interface Light {
  /** Of the sun, in degrees above the horizon. */
  elevation: number;
  /** What a surface that faces straight down gets from the ground. */
  ground: [number, number, number];
  /** What a surface that faces straight up gets from the sky. */
  sky: [number, number, number];
  /** What a surface that faces the sun or the moon gets from it. */
  sun: [number, number, number];
}

/** A mesh that replaces a node's own for the instances far enough away. */
export interface Lod {
  /** Metres from the camera to the instance's pivot, from which this mesh is drawn. */
  distance: number;
  /** An index into the same file's meshes. */
  mesh: number;
}

/** `extras.bake` of a material. */
export interface MaterialExtras {
  /** With `BAKED_LIGHT`: the exposure that the picture was made at. */
  exposure_ev?: number;
  /** With `IMPOSTOR`: what each of those views shows. */
  impostor?: Impostor;
  keywords: string[];
  /** With `PAINTED`: the terrain's grounds. */
  paint?: Paint;
  /** 1.2 x 2^`exposure_ev`: what a physically exposed engine multiplies the emission by. */
  radiance_scale?: number;
  /** How much of an instance's tint it takes. Without this, all. */
  tint_mask?: TintMask;
  /** With `MULTI_VIEW`: where the views are in the atlas. */
  views?: Views;
  /** With `WATER`: how it looks. */
  water?: Water;
  /** With `BILLBOARD` and `WIND_WEIGHTS`: the bytes that stand for every vertex's `_WIND_WEIGHTS`. */
  wind_weights?: Weights;
}

/** What a world adds to its layer's way of drawing the plants of one node. */
export interface Model {
  /** Beyond this distance draw none. It is no further than the layer's. */
  draw_distance: number | null;
  /** From here, and after the layer's own `thinning`, half of the plants go each time that the distance grows by the root of two, and the others grow to cover for them. */
  horizon: number | null;
  /** No plant has a greater scale. */
  max_scale: number;
}

export interface Motion {
  /** The metres that an endless wind would carry a piece on its way. */
  carry: number;
  /** The metres that a piece swings along X and along Z. */
  flutter: number;
  pose: Pose;
  /** The greatest length of a piece, in metres. */
  size: number;
  /** Metres a second. */
  speed: number;
}

/** `extras.bake` of a drawn node. */
export interface NodeExtras {
  /** The trees in a merged batch of billboards: tree `i` is vertices `4 i` to `4 i + 3`. */
  billboards?: number;
  bounds: {
    center: [number, number, number];
    max: [number, number, number];
    min: [number, number, number];
    radius: number;
  };
  /** Discs in the variant's space. Each instance of this node has its own copy of them. */
  colliders?: Disc[];
  layer: string;
  /** LOD 1 onward, nearest first. */
  lods: Lod[];
  /** With plain geometry, where a node is one instance: its linear tint. */
  tint?: [number, number, number];
  /** `pack/name`; `atlas/*` for merged billboards; `terrain` for the ground; `water` for a lake or a river. */
  variant: string;
}

/** `extras.bake.paint` of the terrain's material. */
export interface Paint {
  /** The ground that lies wherever no other does. Those before it have weights, and those after it only strokes. */
  bottom: number;
  grounds: GroundMaterial[];
  /** The terrain's metres along X and Z. */
  size: [number, number];
  strokes: Stroke[];
}

/** Where a billboard's picture came from. */
export type Picture = "atlas" | "rendered";

/** How a piece is turned. */
export type Pose = "tumbling" | "floating" | "facing";

/** In linear light, in this order. The default changes nothing. */
export interface Post {
  /** The factor on the blurred emission that is added. */
  bloom: number;
  /** Stops. */
  exposure: number;
  /** Whether edges are smoothed, after tones are mapped and encoded. */
  fxaa: boolean;
  grade: Grade;
  /** The metres of air that do so. */
  light_shaft_distance: number;
  /** The factor on the sunlight that the air adds where no shadow falls. */
  light_shafts: number;
  /** The factor on every clock: those of wind, water, drifts and clouds. */
  motion_scale: number;
  /** The share of the light that the corners lose. */
  vignette: number;
}

/** One primitive of a variant. */
export interface PrimitiveSummary {
  material: string;
  wind: WindClass;
}

/** The terrain's edge, toward which all that lies below the horizon fades into the haze. */
export interface Rim {
  /** Metres along X and Z, around the origin. */
  size: [number, number];
  /** Metres. */
  width: number;
}

/** The views at one elevation. View `k` is from `k / count` of a turn from +Z toward +X. */
export interface Ring {
  /** The lower and upper edge of each view, up its picture from `center`. */
  bottom: number;
  count: number;
  top: number;
}

/** The sky in clear weather. */
export interface Sky {
  /** Of the sun, in degrees from +Z toward +X. */
  azimuth: number;
  clouds: Clouds;
  fog: Fog | null;
  /** Added to `horizon`, times the cube of the cosine of the angle to the sun. */
  glow: [number, number, number];
  /** The metres of air that leave 1/e of what is behind them. */
  haze: number;
  /** Also the colour of haze and fog. */
  horizon: [number, number, number];
  light: Light;
  /** Whether the sun's place is taken by the moon. */
  moon: boolean;
  rim: Rim | null;
  /** How bright the stars are: 0 for none. */
  stars: number;
  zenith: [number, number, number];
}

/** A line of one ground, over all that the weights paint. */
export interface Stroke {
  /** An index into the grounds. */
  ground: number;
  half_width: number;
  /** X and Z. */
  points: [number, number][];
}

/** The grid of heights that tiles are cut from. It is centred on the origin. */
export interface Terrain {
  /** Linear colours. Each after the first is painted over those before it, by a weight for each vertex. */
  palette: [number, number, number][];
  /** Metres along X and Z. */
  size: [number, number];
  /** Squares along X and Z. */
  squares: [number, number];
  /** Squares along a side of a tile of any level. It is even. */
  tile_squares: number;
  /** The metres along X and Z over which UVs go from 0 to 1. */
  uv_size: [number, number];
  /** If it is painted with grounds, each tile has a weight map. */
  weights?: WeightLayout;
}

/** One level of richness, in a glTF of its own. */
export interface Tier {
  budget: Budget;
  counts: Counts;
  /** What a loader grows around the camera, by name. */
  covers?: Record<string, Cover>;
  /** What rides the wind or the water, by name. */
  drifts?: Record<string, Drift>;
  /** Absent if it drops nothing. */
  effects?: Effects;
  file: string;
  /** Absent with tiles, which hold the ground. */
  ground: GroundGrid | null;
  /** In this tier these replace their namesakes in the index's `layers`. */
  layer_overrides?: Record<string, Layer>;
  /** Each layer's share of `counts`. What layers share is counted in each of them. */
  layers: Record<string, Counts>;
  name: string;
  /** For a streamed world, the file that lists its tiles. */
  tiles?: string;
  /** Absent unless its budget limits a view. */
  views?: WorstViews;
}

/** The colours that may multiply a plant's own. */
export interface Tint {
  /** How much darker than the lightest a plant may be. */
  brightness: number;
  /** A gradient of at least two linear colours. */
  colors: [number, number, number][];
  /** How far a place may shift toward warm or cool. */
  hue: number;
}

/** The share of an instance's tint that a material takes. */
export type TintMask = "none" | "normal" | "depth";

/** One plant or prop. */
export interface Variant {
  /** What its billboard shows, if it has one. */
  billboard: Picture | null;
  /** Where each LOD from 1 begins. */
  distances: number[];
  /** What of it is set into the ground. Absent if it lies flat, hangs, or is only a picture. */
  foot?: Foot;
  /** Changes whenever its geometry does. */
  geometry: string | null;
  /** The material and wind class of each primitive of LOD 0. */
  primitives: PrimitiveSummary[];
  /** Extent in metres. */
  size: [number, number, number];
  /** Of each LOD, from LOD 0. */
  triangles: number[];
  /** What the wind takes it for. Absent without wind. */
  wind?: WindKind;
}

/** What one view draws, shadows aside. */
export interface View {
  draws: number;
  /** Degrees from +Z toward +X. */
  heading: number;
  triangles: number;
  x: number;
  z: number;
}

/** The layout of an atlas with several views around each tree. The atlas is a grid of equal pages in reading order, and a quad's UVs are those of page 0. Page `k` shows the trees from `k / count` of a turn from +Z toward +X. Its normal map has X right, Y up, Z toward the eye. */
export interface Views {
  count: number;
  /** Columns and rows of pages. */
  grid: [number, number];
}

/** How one water looks. */
export interface Water {
  caustics: number;
  /** Through this many metres of depth, a twentieth of the bed shows. */
  clarity: number;
  /** Linear, where it is deep. */
  color: [number, number, number];
  foam: number;
  /** Metres of V a second. */
  speed: number;
  /** From 0 to 1, as are `foam` and `caustics`. */
  waves: number;
}

/** That of every tile's weight map. */
export interface WeightLayout {
  channels: number;
  /** Along a side. It is even. */
  squares: number;
}

/** How freely a vertex leans, swings and flutters, and how quickly it swings. */
export type Weights = [number, number, number, number];

/** A bundle's wind. Amplitudes are metres at the top of a tree that is `canopy_height` tall. */
export interface Wind {
  branch: number;
  canopy_height: number;
  /** Where it blows to: degrees from +Z toward +X. Bounds hold for any direction. */
  direction: number;
  flutter: number;
  lean: number;
  /** The greatest strength for which bounds hold. */
  max_strength: number;
}

/** How a primitive moves. */
export type WindClass = "still" | "trunk" | "foliage";

/** What a variant is, to the wind. */
export type WindKind = "tree" | "bush" | "grass" | "none";

/** The worst views that were found. Each is looked for only if a budget limits it. */
export interface WorstViews {
  draws: View | null;
  triangles: View | null;
}
