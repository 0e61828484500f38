//! How time and memory grow with the work and with the cores.

use crate::inputs::{self, Order};
use crate::measure::{self, Cost, cold, figure, size};
use crate::support::{Project, art};
use rayon::prelude::*;
use std::time::Instant;

fn growth([small, large]: [Cost; 2]) {
    figure("times the time for ten times the work", large.wall / small.wall, "at most 11");
    figure("times the memory", large.peak / small.peak, "at most 11");
}

pub fn small_files(project: &Project) {
    project.manifest("rocks", "[pack.rocks]\nsource = 'ArtSource/*.glb'");
    growth([1_000, 10_000].map(|files| {
        (0..files).for_each(|i| {
            _ = project.write(&format!("ArtSource/{i}.glb"), inputs::rocks(i, 1, 200, 1, Order::Rows).glb())
        });
        let cost = cold(project, &format!("{files} files"), &["rocks"]);
        measure::bake(project, "unchanged", &["rocks"], || {});
        cost
    }));
}

pub fn scatter(project: &Project) {
    project
        .write("ArtSource/tree.glb", art::tree("Tree", 8.0, "leaves.png").glb())
        .write("ArtSource/leaves.png", art::leaves(16, 0));
    project
        .write("ArtSource/rocks.glb", inputs::rocks(5, 4, 200, 4, Order::Rows).glb())
        .write("ArtSource/height.png", inputs::photo(5, 256));
    growth([1_000_000, 10_000_000].map(|count: u32| {
        let side = 4.0 * f64::from(count).sqrt();
        let manifest = format!(
            "[pack.all]\nsource = 'ArtSource/*.glb'\n[wind]\n\
             [terrain]\nsource = 'ArtSource/height.png'\nsize = [{side}, {side}]\nheight = [0, 200]\n\
             [layer.plants]\nvariants = ['all/*']\ncount = {count}\nspacing = 2\n\
             scale = [0.8, 1.3]\nstretch = [0.9, 1.1]\ntilt = 0.5\ntint = {{}}"
        );
        let cost = cold(
            project.manifest("field", &manifest),
            &format!("{count} instances, one job"),
            &["field", "--jobs", "1"],
        );
        let bytes = project.bake("field").index.tiers[0].layers["plants"].download_bytes;
        figure(
            "bytes an instance",
            bytes as f64 / f64::from(count),
            "at most 16; a million in 1 s and 300 MB",
        );
        cost
    }));
}

pub fn lods(project: &Project) {
    project.write("leaves.png", art::leaves(256, 30));
    project.manifest("tree", "[pack.tree]\nsource = 'tree.glb'\nlods = [0.25, 0.1]\nbillboard = true");
    growth([20_000, 200_000].map(|triangles| {
        project.write("tree.glb", inputs::leafy_tree(triangles).glb());
        let cost = cold(project, &format!("{triangles} triangles, 2 LODs and a billboard"), &["tree"]);
        if triangles == 20_000 {
            figure("seconds", cost.wall, "under 1 on two cores");
        }
        cost
    }));
}

/// Writes `count` pictures of `side` texels, and the manifest `gallery` that bakes them.
fn gallery(project: &Project, count: u64, side: u32) {
    let uris: Vec<_> = (0..count).map(|i| format!("{i}.png")).collect();
    uris.par_iter().enumerate().for_each(|(i, uri)| _ = project.write(uri, inputs::photo(i as u64, side)));
    project.write("gallery.glb", inputs::gallery(&uris).glb());
    project.manifest("gallery", "[output]\nmax_texture = 8192\n[pack.gallery]\nsource = 'gallery.glb'");
}

pub fn embedded_pictures(project: &Project) {
    project.manifest("scans", "[pack.scans]\nsource = 'ArtSource/*.glb'");
    let [beside, inside] = [false, true].map(|is_inside| {
        (0..16).into_par_iter().for_each(|i| {
            let mut gltf = inputs::rocks(i, 1, 200, 1, Order::Rows);
            // What a scan's file holds besides: other scenes, and pictures that no material uses.
            gltf.view(&vec![i as u8; 40 << 20]);
            if !is_inside {
                project.write(&format!("ArtSource/{i}.png"), inputs::photo(i, 4));
                gltf.json["images"][0] = serde_json::json!({ "uri": format!("{i}.png") });
            }
            project.write(&format!("ArtSource/{i}.glb"), gltf.glb());
        });
        cold(
            project,
            &format!("16 x 40 MB, picture {}", if is_inside { "inside" } else { "beside" }),
            &["scans"],
        )
    });
    figure("times the memory with the picture inside", inside.peak / beside.peak, "about 1");
}

pub fn jobs(project: &Project) {
    for (count, side) in [(24, 1024), (1, 4096), (1, 8192)] {
        gallery(project, count, side);
        let [one, two] = ["1", "2"].map(|jobs| {
            cold(project, &format!("{count} x {side} px, --jobs {jobs}"), &["gallery", "--jobs", jobs])
        });
        figure("times as fast with two jobs", one.wall / two.wall, "at least 1.9");
        figure("% serial, by Amdahl's law", 100.0 * (2.0 * two.wall / one.wall - 1.0), "under 3");
    }
}

pub fn hundred_textures(project: &Project) {
    gallery(project, 100, 4096);
    figure("peak MB", cold(project, "100 x 4096 px, cold", &["gallery"]).peak / 1e6, "under 1500");
    let unchanged = measure::bake(project, "unchanged", &["gallery"], || {});
    let is_cache = |file: &&std::path::PathBuf| file.starts_with("out/.bake");
    let files = bake_build::files::list(&project.path("")).unwrap();
    let start = Instant::now();
    files
        .par_iter()
        .filter(|file| !is_cache(file))
        .for_each(|file| _ = bake_build::files::hash(&project.path("").join(file)));
    figure("GB of art and bundle", (size(project, "") - size(project, "out/.bake")) / 1e9, "");
    figure("times the time to hash them", unchanged.wall / start.elapsed().as_secs_f64(), "about 1");
    let mut seed = 100;
    measure::bake(project, "one texture edited", &["gallery"], || {
        seed += 1;
        project.write("0.png", inputs::photo(seed, 4096));
    });
}
