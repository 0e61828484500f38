//! What sways, and how far.

use crate::support::art::{self, Gltf};
use crate::support::{Project, assert_valid_gltf, shared_art};
use bake_bundle::billboard::Eye;
use bake_bundle::reader::{Primitive, Scene};
use bake_bundle::wind::{Moment, Weather, Weights, Wind, WindKind};
use glam::Vec4;
use glam::{Vec3, vec3};
use serde_json::json;

type Quads = Vec<[[f32; 3]; 4]>;

const GREEN: [f32; 3] = [0.1, 0.4, 0.05];
const BROWN: [f32; 3] = [0.2, 0.1, 0.03];
const GREY: [f32; 3] = [0.3; 3];

/// An ellipsoid.
fn ball(y: f32, radius: f32, half_height: f32) -> Quads {
    let at = |around: u32, up: u32| {
        let (turn, rise) = ((around % 7) as f32 * std::f32::consts::TAU / 7.0, (up as f32 / 5.0 - 0.5) * 3.1);
        [radius * rise.cos() * turn.sin(), y + half_height * rise.sin(), radius * rise.cos() * turn.cos()]
    };
    (0..35).map(|i| [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| at(i % 7 + x, i / 7 + y))).collect()
}

fn blades(foot: f32, height: f32) -> Quads {
    let blade = |i: u32| {
        let out = vec3((i as f32).sin(), 0.0, (i as f32).cos()) * height;
        let (root, across) = (0.3 * out + Vec3::Y * foot, 0.04 * out.cross(Vec3::Y));
        let tip = root + 0.2 * out + Vec3::Y * height;
        [root, root + across, tip + across, tip].map(Into::into)
    };
    (0..16).map(blade).collect()
}

/// A slab with a lid.
fn plot(radius: f32, height: f32) -> Quads {
    let lid =
        [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| [x * radius, height, z * radius]);
    [&art::pillar(radius, height)[..], &[lid]].concat()
}

/// One node of opaque parts, whose materials have no names.
fn model(name: &str, parts: &[(Quads, [f32; 3])]) -> Gltf {
    let mut gltf = Gltf::new();
    let primitives = Vec::from_iter(parts.iter().map(|(quads, [r, g, b])| {
        let material =
            gltf.push("materials", json!({ "pbrMetallicRoughness": { "baseColorFactor": [r, g, b, 1] } }));
        gltf.quads(quads, material)
    }));
    gltf.push("meshes", json!({ "primitives": primitives }));
    gltf.root(json!({ "name": name, "mesh": 0 }));
    gltf
}

fn kind(gltf: &Gltf, keys: &str) -> WindKind {
    art::pack(gltf, &format!("{keys}\n[wind]")).bake("p").index.variants.pop_first().unwrap().1.wind.unwrap()
}

fn weights(scene: &Scene, primitive: &Primitive) -> Vec<(Vec3, Weights)> {
    let weights = scene.wind_weights(primitive).unwrap();
    primitive.positions().iter().enumerate().map(|(vertex, &at)| (at, weights(vertex).0)).collect()
}

/// The furthest that a vertex of the first batch moves in a minute of overcast weather.
fn furthest(scene: &Scene, lod: usize) -> f32 {
    let (batch, mut most) = (&scene.batches[0], 0f32);
    for primitive in &scene.meshes[batch.meshes().nth(lod).unwrap()].primitives {
        for step in 0..200 {
            let moment = Moment { time: step as f32 * 0.3, strength: 1.0, weather: Weather::NAMED[2].1 };
            let sway = scene.sway(primitive, &batch.instances[0], Wind::default(), moment);
            let posed = scene.pose(primitive, batch.instances[0], Eye { position: Vec4::Z, right: Vec3::X });
            for vertex in 0..primitive.positions().len() {
                most = most.max(sway(vertex, Vec3::ZERO, posed(vertex).1).length());
            }
        }
    }
    most
}

#[test]
fn shape_and_colour_tell_plants_from_props_that_have_no_names() {
    let trunk = || art::pillar(0.15, 2.5).to_vec();
    for (what, parts, expected) in [
        ("oak", vec![(trunk(), BROWN), (ball(3.5, 1.5, 1.4), GREEN)], WindKind::Tree),
        ("autumn oak", vec![(trunk(), BROWN), (ball(3.5, 1.5, 1.4), [0.8, 0.3, 0.02])], WindKind::Tree),
        ("bush", vec![(ball(0.6, 0.8, 0.6), GREEN)], WindKind::Bush),
        ("tuft", vec![(blades(0.0, 0.4), GREEN)], WindKind::Grass),
        ("straw", vec![(blades(0.0, 0.4), [0.6, 0.5, 0.2])], WindKind::Grass),
        ("rock", vec![(ball(0.6, 0.8, 0.6), GREY)], WindKind::None),
        ("cactus", vec![(ball(1.5, 0.3, 1.5), GREEN)], WindKind::None),
        ("mushroom", vec![(trunk(), [0.8; 3]), (ball(2.6, 1.6, 0.5), [0.7, 0.02, 0.02])], WindKind::None),
        ("hut", vec![(plot(2.0, 3.0), GREEN)], WindKind::None),
        ("post", vec![(trunk(), BROWN)], WindKind::None),
    ] {
        assert_eq!(kind(&model("Cube", &parts), ""), expected, "{what}");
    }
}

#[test]
fn a_name_outweighs_shape_and_the_pack_outweighs_both() {
    let lump = |name| model(name, &[(ball(0.6, 0.8, 0.6), GREEN)]);
    for (name, expected) in [
        ("MossyRock_2", WindKind::None),
        ("Barrel cactus", WindKind::None),
        ("Pine_Stump", WindKind::None),
        ("DeadTree", WindKind::None),
        ("cliff_grass", WindKind::None),
        ("Stone pine", WindKind::Tree),
        ("Bush_Flowers", WindKind::Bush),
    ] {
        assert_eq!(kind(&lump(name), ""), expected, "{name}");
    }
    assert_eq!(kind(&lump("Rock"), "wind = 'grass'"), WindKind::Grass);
    assert_eq!(kind(&art::tree("Oak", 8.0, "leaves.png"), "wind = 'none'"), WindKind::None);
    art::pack(&lump("Bush"), "").run(&["inspect", "ArtSource/model.glb"]).ok().says(&["wind", "bush"]);
    art::pack(&lump("Bush"), "wind = 'tree'").run(&["p"]).ok().says(&["`[wind]`"]);
}

#[test]
fn a_fern_and_an_oak_each_move_by_a_share_of_their_height_and_so_do_their_billboards() {
    for (name, height) in [("Fern", 0.4), ("Grass", 0.2), ("Oak", 18.0), ("Oak", 1.5)] {
        let project = art::pack(
            &art::tree(name, height, "leaves.png"),
            "billboard = true\nbillboard_size = 32\n[wind]",
        );
        let scene = project.scene("p");
        let [mesh, billboard] = [0, 1].map(|lod| furthest(&scene, lod) / height);
        assert!((0.03..0.35).contains(&mesh), "{name} moves by {mesh} of its height");
        assert!((0.65..1.1).contains(&(billboard / mesh)), "{name}: {billboard} and {mesh}");
        assert_valid_gltf([project.path("out/p")]);
    }
}

#[test]
fn in_one_material_only_leaves_flutter_and_soil_stays_put() {
    let parts = [plot(3.0, 0.4), art::pillar(0.15, 4.0).to_vec(), blades(3.0, 2.0)].concat();
    let scene = art::pack(&model("Tree", &[(parts, GREEN)]), "[wind]").scene("p");
    for (at, weights) in weights(&scene, &scene.meshes[0].primitives[0]) {
        let (gains, is_trunk) = (weights.gains(), at.x.abs().max(at.z.abs()) < 0.2);
        assert_eq!((gains.x > 0.0, gains.z > 0.0), (at.y > 0.5, at.y > 0.5 && !is_trunk), "at {at}");
    }
}

#[test]
fn painted_weights_move_a_plant_and_do_not_tint_it() {
    let mut gltf = art::tree("Oak", 5.0, "leaves.png");
    for primitive in 0..2 {
        gltf.set(primitive, "COLOR_0", |[x, y, _]| [if x < -1.0 { 0.0 } else { y / 5.0 }, 0.0, 0.1, 0.0]);
    }
    let leaves = |keys: &str| {
        let scene = art::pack(&gltf, &format!("{keys}\n[wind]")).scene("p");
        let leaves = &scene.meshes[0].primitives[1];
        let pinned = weights(&scene, leaves).into_iter().filter(|(_, weights)| weights.gains() == Vec3::ZERO);
        (leaves.attributes.contains_key("COLOR_0"), pinned.count())
    };
    let keys = ["", "vertex_colors = 'ignore'", "vertex_colors = 'color'", "wind_channel = 'g'"];
    assert_eq!(keys.map(leaves), [(false, 2), (false, 0), (true, 0), (false, 8)]);
    art::pack(&gltf, "").run(&["p"]).ok().says(&["wind weights", "`vertex_colors"]);

    gltf.set(1, "COLOR_0", |[_, y, _]| [y / 5.0; 3]);
    let shaded = art::pack(&gltf, "[wind]").scene("p");
    assert!(shaded.meshes[0].primitives[1].attributes.contains_key("COLOR_0"), "grey is shading");
}

#[test]
fn trees_of_every_height_share_their_materials_and_one_far_batch() {
    let project = Project::new();
    for height in 4..12 {
        let tree = art::tree(&format!("Oak{height}"), height as f32, "leaves.png");
        project.write(&format!("ArtSource/{height}.glb"), tree.glb());
    }
    let layer = |name, more| format!("[layer.{name}]\nvariants = ['p/*']\ncount = 80\nradius = 99\n{more}\n");
    let pack = "[wind]\n[pack.p]\nsource = 'ArtSource/*.glb'\nbillboard = 'far'\n[atlas.far]\nsource = 'ArtSource/leaves.png'\n";
    project.write("ArtSource/leaves.png", art::leaves(8, 0));
    let scene = project
        .manifest("p", &(pack.to_owned() + &layer("near", "") + &layer("far", "billboards = true")))
        .scene("p");
    assert_eq!((scene.materials.len(), scene.batches.len()), (3, 8 + 1));
}

#[test]
#[ignore = "needs ../shared/art"]
fn what_is_labelled_to_sway_does_and_the_rest_does_not() {
    let labels = std::fs::read_to_string(shared_art("labels.tsv")).unwrap();
    let (project, mut wrong) = (Project::new(), Vec::new());
    for row in labels.lines().skip(1) {
        let [file, count, sways, ..] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let path = shared_art(file);
        // Which nodes make a plant is another test's matter.
        let whole = if count == "1" {
            format!("variants = [{:?}]", path.file_stem().unwrap())
        } else {
            String::new()
        };
        project.manifest("p", &format!("[pack.p]\nsource = {path:?}\n{whole}"));
        let overview = project.run(&["inspect", "p", "--json"]).ok().json();
        let still = Vec::from_iter(
            overview["variants"].as_object().unwrap().values().map(|one| one["wind"] == "none"),
        );
        let is_right = match sways {
            "yes" => !still.contains(&true),
            "no" => !still.contains(&false),
            _ => still.contains(&false),
        };
        wrong.extend((!is_right).then_some(file));
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}
