//! LODs, from the manifest to the bundle.

use crate::support::art::{self, Gltf};
use crate::support::{Project, assert_valid_gltf, shared_art};
use bake_bundle::reader::{Batch, Scene};
use glam::{Quat, Vec3, vec3};
use rand::{RngExt, SeedableRng};
use serde_json::json;

/// A trunk under a ball of 600 cards that show `leaves.png`.
pub fn leafy(name: &str) -> Gltf {
    let (mut gltf, mut random) = (art::tree(name, 8.0, "leaves.png"), rand_pcg::Pcg32::seed_from_u64(5));
    let card = |_| {
        let [place, turn] =
            [(); 2].map(|()| Quat::from_array(random.random::<[f32; 4]>().map(|c| c - 0.5)).normalize());
        let middle = vec3(0.0, 5.5, 0.0) + place * Vec3::Z * 2.0 * random.random::<f32>().sqrt();
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, y]| (middle + turn * vec3(x, y, 0.0) * 0.25).to_array())
    };
    let cards: Vec<_> = (0..600).map(card).collect();
    gltf.json["meshes"][0]["primitives"] =
        json!([gltf.quads(&art::pillar(0.2, 5.0), 0), gltf.quads(&cards, 1)]);
    gltf
}

/// A project whose manifest `oak` has one pack, of a [`leafy`] tree, with these further `keys`.
pub fn oak(keys: &str) -> Project {
    let project = Project::new();
    project.write("ArtSource/oak.glb", leafy("Oak").glb()).write("ArtSource/leaves.png", art::leaves(32, 20));
    project.manifest("oak", &format!("[pack.trees]\nsource = 'ArtSource/oak.glb'\n{keys}\n"));
    project
}

pub fn triangles(scene: &Scene, batch: &Batch) -> Vec<u64> {
    batch
        .meshes()
        .map(|mesh| scene.meshes[mesh].primitives.iter().map(|part| part.triangles()).sum())
        .collect()
}

#[test]
fn lods_meet_their_shares_begin_ever_farther_and_stay_in_bounds() {
    let project = oak("lods = [0.5, 0.25]");
    let scene = project.scene("oak");
    let batch = &scene.batches[0];
    let counts = triangles(&scene, batch);
    assert!(matches!(counts[..], [1208, 570..=604, 280..=302]), "{counts:?}");
    assert!(
        0.0 < batch.extras.lods[0].distance && batch.extras.lods[0].distance < batch.extras.lods[1].distance
    );
    for primitive in batch.meshes().flat_map(|mesh| &scene.meshes[mesh].primitives) {
        assert!(primitive.positions().iter().all(|&position| batch.extras.bounds.contains(position, 1e-4)));
    }
    assert_valid_gltf([project.path("out/oak")]);
}

#[test]
fn a_crown_that_is_painted_dark_inside_keeps_its_colour_at_a_quarter() {
    let (project, mut gltf) = (oak("lods = [0.5, 0.25]"), leafy("Oak"));
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().remove(0);
    gltf.set(0, "COLOR_0", |at| [0.1 + Vec3::from(at).distance_squared(Vec3::Y * 5.5) / 7.0; 3]);
    let scene = project.write("ArtSource/oak.glb", gltf.glb()).scene("oak");
    let counts = triangles(&scene, &scene.batches[0]);
    assert!(matches!(counts[..], [1200, _, ..=420]), "{counts:?}");
    project.run(&["validate", "oak"]).ok();
}

#[test]
fn given_distances_reach_the_bundle() {
    let scene = oak("lods = [0.3]\nlod_distances = [12.5]\nbillboard = true\nbillboard_size = 32\nbillboard_distance = 70").scene("oak");
    assert_eq!(scene.batches[0].extras.lods.iter().map(|lod| lod.distance).collect::<Vec<_>>(), [12.5, 70.0]);
}

#[test]
fn a_share_that_cannot_be_met_is_reported() {
    oak("lods = [0.001]").run(&["oak"]).ok().says(&[
        "trees/Oak",
        "the LOD at 0.001 has",
        "would change its look",
    ]);
}

/// A pole with 40 drooping boughs, each one card: too few for a tenth to look like them.
fn conifer(name: &str) -> Gltf {
    let mut gltf = art::tree(name, 8.0, "leaves.png");
    let bough = |index: u8| {
        let (turn, up) = (Quat::from_rotation_y(2.4 * f32::from(index)), f32::from(index) / 40.0);
        [[-0.4, 0.0], [0.4, 0.0], [0.4, 1.0], [-0.4, 1.0]].map(|[x, out]| {
            (Vec3::Y * (2.5 + 5.0 * up) + turn * vec3(x, -0.6 * out, out) * (3.0 - 2.2 * up)).to_array()
        })
    };
    let boughs: Vec<_> = (0..40).map(bough).collect();
    gltf.json["meshes"][0]["primitives"] =
        json!([gltf.quads(&art::pillar(0.2, 8.0), 0), gltf.quads(&boughs, 1)]);
    gltf
}

#[test]
fn lods_that_would_pop_are_left_out_in_one_note_and_given_distances_stay_with_theirs() {
    let project = oak("");
    project.write("ArtSource/a.glb", conifer("A").glb()).write("ArtSource/b.glb", conifer("B").glb());
    let keys = "lods = [0.9, 0.1, 0.05]\nlod_distances = [90, 120, 150]";
    project.manifest("firs", &format!("[pack.firs]\nsource = 'ArtSource/?.glb'\n{keys}"));
    let run = project.run(&["firs"]);
    assert_eq!(run.stderr.matches("look").count(), 1, "{}", run.stderr);
    run.ok().says(&["2 variants have larger or fewer LODs", "no LOD at"]);
    let scene = project.scene("firs");
    let distances: Vec<_> = scene.batches[0].extras.lods.iter().map(|lod| lod.distance).collect();
    assert!(distances == [90.0] || distances == [90.0, 120.0], "{distances:?}");
    assert_eq!(project.run(&["validate", "firs", "--json"]).ok().json()["warnings"], json!([]));
}

#[test]
fn no_switch_is_seen_unless_it_is_made_to_begin_too_near() {
    let project = oak("lods = [0.25, 0.1]");
    project.bake("oak");
    let report = project.run(&["validate", "oak", "--json"]).ok().json();
    assert_eq!((&report["warnings"], &report["examined"]["switch"]), (&json!([]), &json!(2)));
    // In a sparse crown, it shows that leaves are elsewhere.
    let is_leaf = |x: u32, y: u32| (9..23).contains(&x) && (9..23).contains(&y);
    project
        .write("ArtSource/leaves.png", art::png(32, 32, |x, y| [20, 140, 40, 255 * u8::from(is_leaf(x, y))]));
    project
        .edit("manifests/oak.toml", "[0.25, 0.1]", "[0.1]\nlod_distances = [18]\ncards = 'keep'")
        .bake("oak");
    project.run(&["validate", "oak"]).ok().says(&[
        "warning: switch",
        "LOD 1 of `trees/Oak`",
        "begins too near",
    ]);
}

#[test]
fn a_lod_that_differs_only_from_above_is_a_fault() {
    let mut gltf = art::tree("Oak_LOD0", 8.0, "leaves.png");
    let bare = gltf.json["meshes"][0].clone();
    let roof = [[-4.0, 5.0, 4.0], [4.0, 5.0, 4.0], [4.0, 5.0, -4.0], [-4.0, 5.0, -4.0]];
    let roof = gltf.quads(&[roof], 1);
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(roof);
    let mesh = gltf.push("meshes", bare);
    gltf.root(json!({ "name": "Oak_LOD1", "mesh": mesh }));
    let project = oak("");
    project
        .write("ArtSource/oak.glb", gltf.glb())
        .run(&["oak"])
        .ok()
        .says(&["its own LOD 1 changes its look"]);
    project.run(&["validate", "oak"]).fails(&["switch", "LOD 1 of `trees/Oak` differs from LOD 0"]);
}

#[test]
fn an_atlas_that_is_unlike_its_mesh_is_a_warning() {
    let project = oak("billboard = 'far'\n[atlas.far]\nsource = 'ArtSource/far.png'");
    project.write("ArtSource/far.png", art::png(32, 32, |_, _| [255; 4])).bake("oak");
    project.run(&["validate", "oak"]).ok().says(&[
        "warning: switch",
        "billboard of `trees/Oak`",
        "paint the atlas",
    ]);
}

#[test]
fn wrong_keys_are_pointed_at() {
    for (keys, words) in [
        ("lods = [25, 10]", ["oak.toml:3", "0.25 for a quarter"]),
        ("lods = [0.1, 0.25]", ["oak.toml:3", "smaller than the one before"]),
        ("lod_distances = [80, 30]", ["oak.toml:3", "greater than the one before"]),
        ("lod_distances = [80]\nbillboard_distance = 50", ["oak.toml:4", "a LOD only at 80 m"]),
        ("billboard = 8", ["oak.toml:3", "the name of an atlas, or `true`"]),
    ] {
        oak(keys).run(&["oak"]).fails(&words);
    }
}

#[test]
fn lods_and_billboards_are_the_same_at_any_thread_count() {
    let bake = |jobs| {
        let project = oak("lods = [0.25]\nbillboard = true\nbillboard_size = 64");
        project.run(&["oak", "--jobs", jobs]).ok();
        project.hashes("out/oak")
    };
    assert_eq!(bake("1"), bake("5"));
}

#[test]
#[ignore = "needs ../shared/art"]
fn real_trees_meet_a_quarter_and_a_tenth() {
    let art = shared_art("nature/quaternius-draco");
    let project = Project::new();
    let manifest =
        "[output]\nmax_texture = 64\n[pack.trees]\nsource = 'ArtSource/tree-[dop]*.glb'\nlods = [0.25, 0.1]";
    let scene = project.copy_in(&art, "ArtSource").manifest("real", manifest).scene("real");
    assert_eq!(scene.batches.len(), 3);
    for batch in &scene.batches {
        let counts = triangles(&scene, batch);
        // With a tenth, the sun would shine through the oak's crown.
        let part = if batch.name.contains("CommonTree") { 5 } else { 10 };
        assert!(
            counts.len() == 3 && 4 * counts[1] <= counts[0] && part * counts[2] <= counts[0],
            "{}: {counts:?}",
            batch.name
        );
    }
}
