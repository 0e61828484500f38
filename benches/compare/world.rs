//! A streamed world of 100 square kilometres, beside one of a tenth the area.

use crate::measure::{self, Cost, cold, figure, size};
use crate::support::{Project, repository};
use bake_bundle::streaming::Streamer;
use bake_bundle::{Bundle, World};
use glam::{DVec2, dvec2, vec3};
use rayon::prelude::*;
use serde_json::Value;

/// Metres between the terrain's samples.
const SQUARE: f64 = 2.5;
/// On a hillside, with an open view to the horizon.
const STAND: &str = "1000,900,135";

/// Three million trees, and after `keep_clear` seven million bushes, to 100 square kilometres, and eight tufts to the square metre.
fn manifest(side: f64, clearing: &str) -> String {
    format!(
        "[output]\ntile_size = 256\n[wind]\n\
         [terrain]\nsource = 'ArtSource/height.r16'\nsize = [{side}, {side}]\nheight = [0, 900]\n\
         [pack.firs]\nsource = 'ArtSource/Alps/firs.glb'\nvariants = ['Fir_A', 'Fir_B']\nlods = [0.25, 0.1]\n\
         [pack.birches]\nsource = 'ArtSource/Alps/birches.glb'\nvariants = ['Birch_A', 'Birch_B']\nlods = [0.3]\n\
         [pack.bushes]\nsource = 'ArtSource/Alps/bushes.glb'\nlods = [0.3]\n\
         [layer.trees]\nvariants = ['firs/*', 'birches/*']\ndensity = 0.03\nspacing = 3\nscale = [0.6, 1.25]\n\
         stretch = [0.9, 1.1]\nlean = 2\ntint = {{}}\n{clearing}\n\
         [layer.bushes]\nvariants = ['bushes/*']\ndensity = 0.078\nspacing = 1.2\nkeep_clear = {{ trees = 1 }}\n\
         scale = [0.7, 1.3]\ntilt = 0.5\ntint = {{}}\n{clearing}\n\
         [pack.grasses]\nsource = 'ArtSource/Alps/grasses.glb'\n\
         [cover.grass]\nvariants = ['grasses/*']\ndensity = 8\nslope = [0, 40]\nkeep_clear = {{ trees = 1 }}\n\
         scale = [0.6, 1.1]\ntilt = 1\ntint = {{}}\n{clearing}\n"
    )
}

/// Hills from 4 km wide down to 8 m.
fn heights(squares: u32) -> Vec<u16> {
    let corner = |at: DVec2, octave: u64| {
        let key = (at.x as i64 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ (at.y as i64 as u64) << 20
            ^ octave << 50;
        let mixed = (key ^ key >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 29).wrapping_mul(0x94d0_49bb_1331_11eb) >> 40) as f64 / f64::from(1 << 24)
    };
    let noise = |at: DVec2, octave: u64| {
        let (first, share) = (at.floor(), (at - at.floor()).map(|t| t * t * (3.0 - 2.0 * t)));
        let row = |z: f64| {
            corner(first + dvec2(0.0, z), octave) * (1.0 - share.x)
                + corner(first + dvec2(1.0, z), octave) * share.x
        };
        row(0.0) * (1.0 - share.y) + row(1.0) * share.y
    };
    let height = |index: u32| {
        let at = (dvec2((index % (squares + 1)).into(), (index / (squares + 1)).into())
            - f64::from(squares / 2))
            * SQUARE;
        let octave = |n: u64| noise(at / f64::from(4096 >> n), n) / f64::from(2 << n);
        ((0..10).map(octave).sum::<f64>() * 65535.0) as u16
    };
    (0..(squares + 1).pow(2)).into_par_iter().map(height).collect()
}

/// What one size of world takes.
struct Figures {
    cold: Cost,
    /// With the plants' meshes and textures in the cache.
    landscape: Cost,
    /// Of `bake view --measure`.
    view: Value,
}

pub fn world(project: &Project) {
    project.copy_in(&repository().join("ArtSource/Alps"), "ArtSource/Alps");
    let [small, large] = [1265, 4000].map(|squares| bake_and_view(project, squares));
    let ratio = |of: &dyn Fn(&Figures) -> f64| of(&large) / of(&small);
    figure("seconds, cold", large.cold.wall, "under 20 on two cores");
    figure("peak MB", large.cold.peak / 1e6, "under 1000");
    figure("times the time for ten times the area", ratio(&|one| one.cold.wall), "at most 11");
    figure("times the memory", ratio(&|one| one.cold.peak), "at most 1.5");
    figure("times the time, of the landscape alone", ratio(&|one| one.landscape.wall), "");
    figure("times the memory, of the landscape alone", ratio(&|one| one.landscape.peak), "");

    let bundle = Bundle::open(project.path("out/world")).unwrap();
    let (tier, plants) = (&bundle.index.tiers[0], bundle.index.counts.instances as f64);
    let tiles = bundle.index.files.iter().filter(|(path, _)| path.ends_with(".tile"));
    let stored = tiles.map(|(_, file)| file.bytes).sum::<u64>() - tier.layers["terrain"].download_bytes;
    figure("million plants", plants / 1e6, "");
    figure("bytes a plant, with the cover's regions", stored as f64 / plants, "at most 10");
    figure("MB in all", size(project, "out/world") / 1e6, "");

    let seen = |one: &Figures, key: &str| one.view[key].as_f64().unwrap_or(f64::NAN);
    figure("MB read for a view", seen(&large, "bytes_read") / 1e6, "under 30");
    figure("ms of CPU a frame", seen(&large, "cpu_ms"), "under 2");
    figure("times that of the small world", ratio(&|one| seen(one, "cpu_ms")), "at most 1.5");
    figure("MB on the GPU", seen(&large, "gpu_bytes") / 1e6, "");
    figure("times that of the small world", ratio(&|one| seen(one, "gpu_bytes")), "at most 1.5");
    figure("times its tiles and cover alone", ratio(&|one| seen(one, "streamed_gpu_bytes")), "");
    let frame = large.view["gpu_ms"]["frame"].as_f64().unwrap_or(f64::NAN);
    figure("ms of the GPU a frame", frame, "under 15 on an H100");
    flight(&bundle);

    measure::bake(project, "check", &["check", "world"], || {});
    measure::bake(project, "inspect", &["inspect", "world"], || {});
    // In the last, four tiles of every level but the highest meet.
    for center in [[310, 100], [0, 0], [-920, -920]] {
        clearing(project, center, large.cold.wall);
    }
    measure::bake(project, "diff", &["diff", "before/world", "world"], || {});
    let budget = "[tier.default]\nmax_view_triangles = 99_000_000\nmax_view_draws = 9_000";
    once(project.manifest("world", &(manifest(10_000.0, "") + budget)), "finding the worst views");
}

fn bake_and_view(project: &Project, squares: u32) -> Figures {
    let side = f64::from(squares) * SQUARE;
    project.write("ArtSource/height.r16", bytemuck::cast_slice(&heights(squares)));
    let lower = manifest(side, "").replace("[0, 900]", "[0, 899]");
    let cold = cold(project.manifest("world", &lower), &format!("{side} m, cold"), &["world"]);
    let landscape = once(project.manifest("world", &manifest(side, "")), "  the landscape alone");
    let measure = |size: &str| {
        let view = ["view", "world", "--stand", STAND, "--size", size, "--measure", "--json"];
        cfg!(feature = "viewer").then(|| project.run(&view).ok().json()).unwrap_or_default()
    };
    // A software adapter would take minutes over one large frame.
    let is_software = |view: &Value| view["adapter"].as_str().is_none_or(|name| name.contains("llvmpipe"));
    let view = Some(measure("64x36")).filter(is_software).unwrap_or_else(|| measure("1920x1080"));
    let [adapter, size, draws, triangles] = ["adapter", "size", "draws", "triangles"].map(|key| &view[key]);
    println!("  a view of {size} on {adapter}: {draws} draws, {triangles} triangles");
    Figures { cold, landscape, view }
}

/// For a bake that takes long, and that would be cached if it ran again.
fn once(project: &Project, label: &str) -> Cost {
    measure::once(project, label, &[env!("CARGO_BIN_EXE_bake"), "world"])
}

/// There and back across the middle of the world, where the view is full all the way.
fn flight(bundle: &Bundle) {
    let world = World::open(bundle, bundle.tier(None).unwrap()).unwrap();
    let mut streamer = Streamer::new(&world, Default::default());
    let held = (-25..25).chain((-25..=25).rev()).map(|step| {
        streamer.settle(vec3(100.0, 0.0, 60.0) * step as f32, drop);
        streamer.memory() as f64
    });
    let held: Vec<_> = held.collect();
    let (most, mean) =
        (held.iter().fold(0.0, |a, &b| b.max(a)), held.iter().sum::<f64>() / held.len() as f64);
    figure("most memory over a flight of 12 km, by the mean", most / mean, "about 1");
    figure("memory at its end, by that at its start", held[held.len() - 1] / held[0], "about 1");
}

/// Of 50 m radius. It leaves the world without it in `before`.
fn clearing(project: &Project, [x, z]: [i32; 2], cold: f64) {
    project.manifest("world", &manifest(10_000.0, "")).bake("world");
    let before = project.copy_in(&project.path("out/world"), "before/world").hashes("out/world");
    project.manifest(
        "world",
        &manifest(10_000.0, &format!("exclude = [{{ center = [{x}, {z}], radius = 50 }}]")),
    );
    let cost = once(project, &format!("a clearing at {x}, {z}"));
    let changed =
        project.hashes("out/world").into_iter().filter(|(path, hash)| before.get(path) != Some(hash));
    let changed: f64 = changed.map(|(path, _)| size(project, &format!("out/world/{path}"))).sum();
    figure("of the cold time", cost.wall / cold, "at most 0.1");
    figure("% of the bundle's bytes changed", 100.0 * changed / size(project, "out/world"), "under 2");
}
