//! Worlds: what their tiles hold, and what an edit does to them.

use crate::support::land::{self, HILLS};
use crate::support::{Project, assert_valid_gltf};
use bake_bundle::tiles::Rect;
use bake_bundle::world::Placed;
use bake_bundle::{Bundle, World};
use glam::{DVec2, Vec3, Vec3Swizzles, dvec2};
use std::collections::BTreeSet;

const EVERYWHERE: Rect = Rect { min: DVec2::splat(-1e5), max: DVec2::splat(1e5) };

/// Layers of every kind. The table has rows on the ground, in the air and far beyond the terrain.
const LAYERS: &str = "
[layer.wood]
variants = ['trees/*']
density = 0.03
spacing = 3
slope = [0, 40]
keep_clear = { stones = 4 }
scale = [0.7, 1.3]
stretch = [0.9, 1.1]
lean = 4
tint = {}
[layer.boulders]
variants = ['rocks/*']
count = 700
keep_near = { wood = 5 }
tilt = 1
[layer.stones]
table = 'ArtSource/stones.csv'
";
const STONES: &str =
    "variant,x,y,z,yaw,scale\nBoulder,10.123,,-20.5,33,1.37\nBoulder,-150,90.25,3,0,2\nOak,-5000,7,900,200,1";

/// Bakes [`land::ART`] and `tables` as the manifest `land`, with tiles of `size` metres unless that is 0.
pub fn bake(project: &Project, size: u32, tables: &str) -> Bundle {
    land::manifest(project.write("ArtSource/stones.csv", STONES), tables);
    if size > 0 {
        project.edit("manifests/land.toml", "[output]", &format!("[output]\ntile_size = {size}"));
    }
    // Small pictures keep the billboards that a world adds quick to bake.
    project.edit(
        "manifests/land.toml",
        "\nsource = \"ArtSource/trees",
        "\nbillboard_size = 16\nsource = \"ArtSource/trees",
    );
    project.edit(
        "manifests/land.toml",
        "\nsource = \"ArtSource/rocks",
        "\nbillboard = false\nsource = \"ArtSource/rocks",
    );
    project.bake("land")
}

pub fn open(bundle: &Bundle) -> World {
    World::open(bundle, bundle.tier(None).unwrap()).unwrap()
}

fn sorted_plants(world: &World) -> Vec<(String, Placed)> {
    let name = |plant: &Placed| {
        let extras = &world.scene.batches[plant.batch].extras;
        format!("{} {}", extras.layer, extras.variant)
    };
    let mut plants: Vec<_> =
        world.plants(EVERYWHERE).unwrap().into_iter().map(|one| (name(&one), one)).collect();
    plants.sort_by_key(|(name, one)| {
        (name.clone(), (one.instance.pivot.xz() * 512.0).round().as_i64vec2().to_array())
    });
    plants
}

#[test]
fn tiles_of_any_size_hold_the_plants_colliders_and_ground_of_the_untiled_bundle() {
    let (project, tables) = (land::project(), format!("{HILLS}resolution = 150\n{LAYERS}"));
    let whole = open(&bake(&project, 0, &tables));
    let (expected, counts) = (sorted_plants(&whole), whole.bundle.index.counts);
    assert!(expected.len() > 3000);
    for size in [40, 100, 2000] {
        let world = open(&bake(&project, size, &tables));
        let found = sorted_plants(&world);
        assert_eq!(found.len(), expected.len());
        for ((name, Placed { instance: ours, .. }), (theirs_name, Placed { instance: theirs, .. })) in
            found.iter().zip(&expected)
        {
            let turned = Vec3::AXES.map(|axis| (ours.rotation * axis).distance(theirs.rotation * axis));
            let is_same = name == theirs_name
                && ours.pivot.abs_diff_eq(theirs.pivot, 0.006)
                && ours.scale.abs_diff_eq(theirs.scale, 1e-4)
                && ours.tint.abs_diff_eq(theirs.tint, 1e-3)
                && turned.iter().all(|&moved| moved < if name.starts_with("stones") { 2e-4 } else { 0.025 });
            assert!(is_same, "{name}: {ours:?} against {theirs:?}");
        }
        let tiled = world.bundle.index.counts;
        assert_eq!((tiled.instances, tiled.colliders), (counts.instances, counts.colliders));

        let region = Rect { min: dvec2(-61.0, 130.0), max: dvec2(18.0, 230.0) };
        let [ours, theirs] = [&world, &whole].map(|world| world.colliders(region).unwrap().len());
        assert!(ours == theirs && ours > 50, "{ours} against {theirs}");
        let [ours, theirs] = [&world, &whole].map(|world| world.ground(region).unwrap().unwrap());
        for at in
            (0..=400).map(|i| region.min + region.size() * dvec2(f64::from(i % 21), f64::from(i / 20)) / 20.0)
        {
            assert!((ours.surface(at).height - theirs.surface(at).height).abs() < 0.005, "{at}");
        }
    }
    assert_valid_gltf([project.path("out/land")]);
    project.run(&["check", "--rebuild"]).ok();
    project.run(&["inspect", "land"]).ok().says(&["tiles"]);
}

#[test]
fn a_region_is_read_from_the_few_tiles_that_it_touches_and_a_plant_takes_under_ten_bytes() {
    let wood = "[layer.wood]\nvariants = ['trees/*']\ndensity = 0.05\nspacing = 2\nscale = [0.7, 1.3]\n\
                stretch = [0.9, 1.1]\ntilt = 0.5\nlean = 4\ntint = {}";
    let project = land::project();
    let bundle = bake(&project, 128, &format!("{}{wood}", HILLS.replace("400, 400", "1600, 1600")));
    let (world, counts) = (open(&bundle), bundle.index.tiers[0].layers["wood"]);
    assert!(counts.instances > 120_000 && counts.download_bytes < 10 * counts.instances, "{counts:?}");
    let before = bundle.bytes_read();
    assert!(!world.colliders(Rect::centered(dvec2(300.0, -300.0), DVec2::splat(15.0))).unwrap().is_empty());
    assert!(bundle.bytes_read() - before < bundle.index.counts.download_bytes / 5);
}

#[test]
fn an_edit_bakes_and_changes_only_the_tiles_that_it_reaches() {
    let project = land::project();
    let tables = format!(
        "{HILLS}resolution = 512\n[layer.wood]\nvariants = ['trees/*']\ndensity = 0.03\nspacing = 3\n"
    );
    let tiles = |bundle: &Bundle| open(bundle).directory.unwrap();
    let redone = || {
        let why = project.run(&["why", "land", "--json"]).ok().json();
        why["bundles"][0]["redone"].as_array().unwrap().iter().filter(|step| step["stage"] == "tile").count()
    };
    let before = tiles(&bake(&project, 25, &tables));
    let cleared = format!("{tables}exclude = [{{ center = [110, 110], radius = 9 }}]");
    let after = tiles(&bake(&project, 25, &cleared));
    let changed = before.tiles.iter().zip(&after.tiles).filter(|(old, new)| old.file != new.file);
    let changed: BTreeSet<_> = changed.map(|(old, _)| old.id()).collect();
    assert!(before.tiles.len() > 300 && !changed.is_empty() && redone() <= 10, "{} redone", redone());
    assert!(changed.iter().all(|&tile| before.grid.rect(tile).distance(dvec2(110.0, 110.0)) < 9.0));

    // Neither a mesh nor a picture is any part of a tile.
    project.write("ArtSource/trees/Oak.glb", crate::support::art::tree("Oak", 8.1, "leaves.png").glb());
    assert_eq!((tiles(&bake(&project, 25, &cleared)).tiles == after.tiles, redone()), (true, 0));

    let mut hills = land::hills();
    hills[5 * 33 + 5] += 3000;
    bake(project.write("ArtSource/hills.r16", bytemuck::cast_slice(&hills)), 25, &cleared);
    assert!((1..before.tiles.len() / 2).contains(&redone()), "{} redone", redone());
    project.run(&["check", "--rebuild"]).ok();
}

#[test]
fn a_world_needs_no_terrain_and_may_have_far_trees_tiers_and_plain_geometry() {
    let tables = "[tier.high]\n[tier.low]\n[layer.far]\nvariants = ['far/*']\nradius = 300\n\
                  density = { high = 0.01, low = 0.004 }\n[layer.stones]\ntable = 'ArtSource/stones.csv'";
    let project = land::project();
    let whole = bake(&project, 0, tables).index;
    bake(&project, 64, tables);
    let bundle = project.edit("manifests/land.toml", "[output]", "[output]\ngeometry = 'plain'").bake("land");
    for (tier, expected) in bundle.index.tiers.iter().zip(&whole.tiers) {
        let plants = World::open(&bundle, tier).unwrap().plants(EVERYWHERE).unwrap();
        assert_eq!(
            (plants.len() as u64, tier.counts.billboards),
            (expected.counts.instances, expected.counts.billboards)
        );
        assert!(plants.iter().any(|plant| plant.instance.pivot == glam::dvec3(-5000.0, 7.0, 900.0)));
    }
}

#[test]
fn too_many_tiles_and_a_huge_untiled_terrain_are_refused() {
    let project = land::project();
    let wide = "[layer.wood]\nvariants = ['trees/*']\ndensity = 0.0001\nradius = 9000";
    land::manifest(&project, wide).edit("manifests/land.toml", "[output]", "[output]\ntile_size = 8");
    project.run(&["land"]).fails(&["tile_size = 8", "tiles or more"]);
    land::manifest(&project, &format!("{HILLS}resolution = 5000"))
        .run(&["land"])
        .fails(&["4096", "tile_size"]);
}
