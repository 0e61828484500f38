//! A streamed world of 100 square kilometres, beside one of a tenth the area.

use crate::measure::{self, cold, figure, size};
use crate::support::{Project, repository};
use bake_bundle::streaming::Streamer;
use bake_bundle::{Bundle, World};
use glam::{DVec2, dvec2, vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Metres between the terrain's samples.
const SQUARE: f64 = 2.5;

/// Three million trees and seven million bushes to 100 square kilometres, and eight tufts to the square metre.
fn manifest(side: f64, clearing: &str) -> String {
    format!(
        "[output]\ntile_size = 256\n[wind]\n\
         [terrain]\nsource = 'ArtSource/height.r16'\nsize = [{side}, {side}]\nheight = [0, 900]\n\
         [pack.firs]\nsource = 'ArtSource/Alps/firs.glb'\nvariants = ['Fir_A', 'Fir_B']\nlods = [0.25, 0.1]\n\
         [pack.birches]\nsource = 'ArtSource/Alps/birches.glb'\nvariants = ['Birch_A', 'Birch_B']\nlods = [0.3]\n\
         [pack.bushes]\nsource = 'ArtSource/Alps/bushes.glb'\nlods = [0.3]\n\
         [layer.trees]\nvariants = ['firs/*', 'birches/*']\ndensity = 0.03\nspacing = 3\nscale = [0.6, 1.25]\n\
         stretch = [0.9, 1.1]\nlean = 2\ntint = {{}}\n{clearing}\n\
         [layer.bushes]\nvariants = ['bushes/*']\ndensity = 0.07\nspacing = 1.2\nkeep_clear = {{ trees = 1 }}\n\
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

pub fn world(project: &Project) {
    project.copy_in(&repository().join("ArtSource/Alps"), "ArtSource/Alps");
    let [small, large] = [1265, 4000].map(|squares| {
        let side = f64::from(squares) * SQUARE;
        project.write("ArtSource/height.r16", bytemuck::cast_slice(&heights(squares)));
        let cost =
            cold(project.manifest("world", &manifest(side, "")), &format!("{side} m, cold"), &["world"]);
        let view = ["view", "world", "--stand", "130,-70,40", "--size", "1920x1080", "--measure", "--json"];
        let view = cfg!(feature = "viewer").then(|| project.run(&view).ok().json()).unwrap_or_default();
        let of_view = ["bytes_read", "cpu_ms", "gpu_bytes", "streamed_gpu_bytes"]
            .map(|key| view[key].as_f64().unwrap_or(f64::NAN));
        let [draws, triangles, gpu] = [&view["draws"], &view["triangles"], &view["gpu_ms"]["frame"]];
        println!(
            "  a view: {draws} draws, {triangles} triangles, {gpu} ms on {}; {of_view:?}",
            view["adapter"]
        );
        (cost, of_view)
    });
    let ((cost, [read, cpu, gpu, streamed]), bundle) =
        (large, Bundle::open(project.path("out/world")).unwrap());
    figure("seconds, cold", cost.wall, "under 20 on two cores");
    figure("peak MB", cost.peak / 1e6, "under 1000");
    figure("times the time for ten times the area", cost.wall / small.0.wall, "at most 11");
    figure("times the memory", cost.peak / small.0.peak, "at most 1.5");
    let (tier, plants) = (&bundle.index.tiers[0], bundle.index.counts.instances as f64);
    let tiles =
        bundle.index.files.iter().filter(|(path, _)| path.ends_with(".tile")).map(|(_, file)| file.bytes);
    figure("million plants", plants / 1e6, "");
    figure(
        "bytes a plant",
        (tiles.sum::<u64>() - tier.layers["terrain"].download_bytes) as f64 / plants,
        "at most 10",
    );
    figure("bytes a plant, of the whole bundle", size(project, "out/world") / plants, "");
    figure("MB read for a view", read / 1e6, "under 30");
    figure("ms of CPU a frame", cpu, "under 2");
    figure("times the CPU's time of the small world", cpu / small.1[1], "at most 1.5");
    figure("times its GPU memory", gpu / small.1[2], "at most 1.5");
    figure("times its GPU memory for tiles alone", streamed / small.1[3], "");
    flight(&bundle);
    clearing(project, cost.wall);
}

/// Across the middle of the world, where the view is full all the way.
fn flight(bundle: &Bundle) {
    let world = World::open(bundle, bundle.tier(None).unwrap()).unwrap();
    let mut streamer = Streamer::new(&world, Default::default());
    let held = (-15..=15).map(|step| {
        streamer.settle(vec3(100.0, 0.0, 60.0) * step as f32, drop);
        streamer.memory() as f64
    });
    let held: Vec<_> = held.collect();
    figure(
        "times the first place's memory, at most, over a flight",
        held.iter().fold(0.0, |a, &b| b.max(a)) / held[0],
        "about 1",
    );
}

fn clearing(project: &Project, cold: f64) {
    let (mut before, mut place) = (BTreeMap::new(), 0);
    let cost = measure::bake(project, "a clearing of 50 m", &["world"], || {
        // From the world without any, and each time somewhere new.
        project.manifest("world", &manifest(10_000.0, "")).bake("world");
        (before, place) = (project.hashes("out/world"), place + 310);
        project.manifest(
            "world",
            &manifest(10_000.0, &format!("exclude = [{{ center = [{place}, 100], radius = 50 }}]")),
        );
    });
    let changed =
        project.hashes("out/world").into_iter().filter(|(path, hash)| before.get(path) != Some(hash));
    let changed: f64 = changed.map(|(path, _)| size(project, &format!("out/world/{path}"))).sum();
    figure("of the cold time", cost.wall / cold, "at most 0.1");
    figure("% of the bundle's bytes changed", 100.0 * changed / size(project, "out/world"), "under 2");
}
