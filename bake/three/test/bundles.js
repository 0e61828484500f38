// Small bundles, baked from the sample art by the binary that BAKE names.

import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const repository = fileURLToPath(new URL('../../..', import.meta.url));

const WOOD = `
[wind]
lean = 1.0

[pack.firs]
source = "art/firs.glb"
variants = ["Fir_A"]
lods = [0.2]
lod_distances = [30]
billboard = "summer"
billboard_distance = 60

[pack.birches]
source = "art/birches.glb"
variants = ["Birch_A"]
billboard = true
billboard_views = 4
billboard_size = 64
billboard_distance = 50

[pack.grasses]
source = "art/grasses.glb"
variants = ["Grass_Lush"]

[atlas.summer]
source = "art/fir-summer.png"
grid = [4, 1]
variants = ["A", "B"]
height = 19.7
cutoff = 0.24

[layer.near]
variants = ["firs/*", "birches/*"]
count = 6
center = [300, -200]
radius = 22
spacing = 8
scale = [0.6, 1.0]
stretch = [0.8, 1.2]
lean = 10
tint = { brightness = 0.5 }

[layer.grass]
variants = ["grasses/*"]
count = 60
center = [300, -200]
radius = 20
scale = [2, 3]
thinning = [30, 45]
draw_distance = 70

[layer.far]
variants = ["summer/*", "birches/*"]
billboards = true
count = 24
center = [300, -200]
inner_radius = 30
radius = 60
scale = [0.4, 0.7]
thinning = [110]
tint = { brightness = 0.5 }
`;

const TERRAIN = `
[terrain]
source = "art/height.png"
size = [800, 800]
height = [0, 100]
resolution = 32
cell_size = 400
`;

const ROCKS = `
[pack.rocks]
source = "art/rocks.glb"

[layer.rocks]
variants = ["rocks/*"]
count = 12
radius = 5
stretch = [0.4, 2]
lean = 40
tint = { brightness = 0.7, hue = 0.5 }
`;

const MEADOW = `
[pack.grasses]
source = "art/grasses.glb"

[cover.grass]
variants = ["grasses/*"]
density = 0.4
draw_distance = 30
exclude = [{ path = [[300, -300], [300, -100]], width = 4 }]
size = [2000, 2000]
scale = [1.5, 2]
tint = { hue = 0.6 }
`;

const TREE = `
[pack.birches]
source = "art/birches.glb"
variants = ["Birch_A"]
billboard = true
billboard_size = 64
billboard_distance = 24
`;

/** Eight tiles a side, in four levels. */
const world = (cleared) => `
[output]
max_texture = 128
tile_size = 100

[wind]

[terrain]
source = "art/height.png"
texture = "art/ground.jpg"
normal_map = "art/ground-normals.jpg"
size = [800, 800]
height = [0, 100]
resolution = 256

[atlas.summer]
source = "art/fir-summer.png"
grid = [4, 1]
variants = ["A"]
height = 19.7
cutoff = 0.24

[layer.trees]
variants = ["birches/*"]
density = 0.002
spacing = 6
scale = [0.7, 1]
thinning = [300]
tint = { brightness = 0.4 }
exclude = [${cleared}]

[layer.far]
variants = ["summer/*"]
billboards = true
density = 0.0005
scale = [0.4, 0.7]
tint = { brightness = 0.5 }
${TREE}${MEADOW}`;

const lake = (output) => `
[output]
${output}
[wind]
[sky]
clouds = { coverage = 0 }
[terrain]
source = "art/height.png"
size = [200, 200]
height = [0, 40]
resolution = 64
[path.river]
points = [[60, -70], [20, -30], [0, 13]]
width = 6
[water.lake]
level = 6
center = [0, 13]
[water.river]
path = "river"
color = "#503020"
clarity = 0.7
`;

const painted = (output) => `
[output]
max_texture = 128
${output}

[wind]

[terrain]
source = "art/height.png"
size = [800, 800]
height = [0, 100]
resolution = 128

[ground.turf]
base_color = "art/turf.jpg"
normal = "art/turf-normals.jpg"

[ground.rock]
base_color = "art/crag.jpg"
normal = "art/crag-normals.jpg"
size = 12
slope = [20, 90]

[ground.snow]
color = "#e0e0f0"
priority = 1
altitude = [45, 100]

[ground.gravel]
base_color = "art/gravel.jpg"

[path.road]
points = [[0, 260], [5, 200], [-20, 120]]
width = 3
ground = "gravel"
`;

const MANIFESTS = {
  painted: painted(''),
  'painted-tiles': painted('tile_size = 100'),
  'painted-png': painted('textures = "png"'),
  lake: lake(''),
  tiledLake: lake('tile_size = 100'),
  world: world(''),
  cleared: world('{ center = [250, -150], radius = 30 }'),
  tree: `[output]\nmax_texture = 128\n[wind]\n${TREE}[layer.trees]\nvariants = ["birches/*"]\ncount = 1\nradius = 0.01\nscale = [1, 1]\ndraw_distance = 40`,
  meadow: `[output]\nmax_texture = 128\n[wind]\n${MEADOW}`,
  rocks: `[output]\nmax_texture = 64\ntextures = "png"\n${ROCKS}`,
  wood: `[output]\nmax_texture = 256\n${WOOD}`,
  plain: `[output]\nmax_texture = 256\ngeometry = "plain"\n${WOOD}`,
  hills: `[output]\nmax_texture = 256\n${WOOD}${TERRAIN}`,
};

export class Project {
  root = mkdtempSync(join(tmpdir(), 'bake-three-'));
  out = join(this.root, 'out');

  /** Each is the name of a bundle above, or the texts of manifests by name. */
  constructor(...bundles) {
    cpSync(join(repository, 'ArtSource/Alps'), join(this.root, 'art'), { recursive: true });
    mkdirSync(join(this.root, 'manifests'));
    const entries = (bundle) =>
      bundle in MANIFESTS ? [[bundle, MANIFESTS[bundle]]] : Object.entries(bundle);
    for (const [name, text] of bundles.flatMap(entries)) {
      writeFileSync(join(this.root, 'manifests', `${name}.toml`), text);
    }
    this.bake('build', '--quiet');
  }

  bake(...args) {
    const binary = resolve(process.env.BAKE ?? join(repository, 'target/release/bake'));
    execFileSync(binary, args.map(String), { cwd: this.root, stdio: 'pipe' });
  }

  index(name) {
    return JSON.parse(readFileSync(join(this.out, name, 'bundle.json')));
  }

  remove() {
    rmSync(this.root, { recursive: true });
  }
}
