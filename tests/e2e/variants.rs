//! Which nodes make a variant, what it is called, and where its pivot and its copies are.

use crate::support::Project;
use crate::support::art::{self, Gltf, pillar};
use bake_build::values::Paths;
use bake_build::{Executor, Sources};
use bake_import::model::Mesh;
use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Value, json};
use std::sync::Arc;

pub const BARK: usize = 0;
pub const LEAVES: usize = 1;
pub const STONE: usize = 2;

/// A material, and the radius, bottom and top of a box of it.
pub type Block = (usize, [f32; 3]);
pub const TRUNK: Block = (BARK, [0.2, 0.0, 4.0]);
pub const CROWN: Block = (LEAVES, [2.0, 2.5, 6.0]);
pub const SKIRT: Block = (LEAVES, [2.0, 0.0, 5.0]);
pub const ROCK: Block = (STONE, [1.0, -0.4, 1.0]);

pub fn empty() -> Gltf {
    let mut gltf = Gltf::new();
    gltf.json["materials"] =
        json!([{ "name": "Brown" }, { "name": "Green", "alphaMode": "MASK" }, { "name": "Grey" }]);
    gltf
}

/// A node with a mesh of its own, whose vertices are moved by `shift` along X.
pub fn shifted(gltf: &mut Gltf, name: &str, blocks: &[Block], shift: f32) -> Value {
    let block = |&(material, [radius, bottom, top]): &Block| {
        let quads = pillar(radius, top - bottom).map(|quad| quad.map(|[x, y, z]| [x + shift, y + bottom, z]));
        gltf.quads(&quads, material)
    };
    let primitives: Vec<_> = blocks.iter().map(block).collect();
    json!({ "name": name, "mesh": gltf.push("meshes", json!({ "primitives": primitives })) })
}

pub fn with(mut node: Value, key: &str, value: Value) -> Value {
    node[key] = value;
    node
}

pub fn group(gltf: &mut Gltf, name: &str, children: impl IntoIterator<Item = Value>) -> Value {
    json!({ "name": name, "children": children.into_iter().map(|child| gltf.push("nodes", child)).collect::<Vec<_>>() })
}

/// A file of root nodes: name, blocks and position.
pub fn flat(nodes: &[(&str, &[Block], [f64; 3])]) -> Gltf {
    let mut gltf = empty();
    for (name, blocks, position) in nodes {
        let node = with(shifted(&mut gltf, name, blocks, 0.0), "translation", json!(position));
        gltf.root(node);
    }
    gltf
}

/// With its meshes and placements out of the store.
pub struct Variant {
    pub name: String,
    pub lods: Vec<Arc<Mesh>>,
    pub placements: Vec<DAffine3>,
}

pub fn import_files(files: &[(&str, Gltf)]) -> Vec<Variant> {
    let project = Project::new();
    files.iter().for_each(|(name, gltf)| _ = project.write(&format!("{name}.glb"), gltf.glb()));
    let (root, source) = (project.path(""), Paths(vec!["*.glb".into()]));
    let settings = bake_import::ImportSettings { source, ..Default::default() };
    let sources = Sources::new(&root, &root);
    let executor = Executor::uncached(&sources);
    let load = |variant: bake_import::model::Variant| Variant {
        lods: variant.lods.iter().map(|&mesh| executor.load(mesh).unwrap()).collect(),
        placements: executor.load(variant.in_source).unwrap().placements.clone(),
        name: variant.name,
    };
    bake_import::pack(&executor, "p", &settings).unwrap().variants.into_iter().map(load).collect()
}

pub fn import(gltf: Gltf) -> Vec<Variant> {
    import_files(&[("file", gltf)])
}

/// `Oak 2+1 x3` for a variant with two blocks, a LOD of one, and three placements.
pub fn summary(variants: &[Variant]) -> String {
    let one = |variant: &Variant| {
        let blocks: Vec<_> = variant.lods.iter().map(|mesh| (mesh.triangles() / 8).to_string()).collect();
        format!("{} {} x{}", variant.name, blocks.join("+"), variant.placements.len())
    };
    variants.iter().map(one).collect::<Vec<_>>().join(", ")
}

pub const HERE: [f64; 3] = [0.0; 3];

#[test]
fn siblings_that_make_one_tree_are_one_variant() {
    let ball = (LEAVES, [2.0, -2.0, 2.0]);
    for (nodes, expected) in [
        ([("Trunk", &[TRUNK][..], HERE), ("Leaves", &[CROWN], HERE)], "file 2 x1"),
        ([("Oak_Leaves", &[CROWN], HERE), ("Oak_Trunk", &[TRUNK], HERE)], "Oak 2 x1"),
        ([("Cylinder", &[TRUNK], HERE), ("Sphere", &[ball], [0.3, 5.0, 0.0])], "file 2 x1"),
        ([("Stamm", &[TRUNK], HERE), ("Nadeln", &[SKIRT], HERE)], "Stamm 2 x1"),
        ([("", &[TRUNK], HERE), ("", &[SKIRT], HERE)], "file 2 x1"),
        ([("trunk", &[TRUNK], HERE), ("crown", &[(BARK, CROWN.1)], HERE)], "file 2 x1"),
    ] {
        assert_eq!(summary(&import(flat(&nodes))), expected, "{nodes:?}");
    }
}

#[test]
fn plants_in_one_spot_or_with_touching_crowns_stay_apart() {
    let (oak, pine) = (&[TRUNK, CROWN][..], &[TRUNK, SKIRT][..]);
    let fern = &[(LEAVES, [0.8, 0.0, 0.6])][..];
    let stacked =
        flat(&[("Oak", oak, HERE), ("Pine", pine, HERE), ("Rock", &[ROCK], HERE), ("Fern", fern, HERE)]);
    assert_eq!(summary(&import(stacked)), "Oak 2 x1, Pine 2 x1, Rock 1 x1, Fern 1 x1");
    let stumps = flat(&[("Trunk_1", &[TRUNK], HERE), ("Trunk_2", &[(STONE, TRUNK.1)], HERE)]);
    assert_eq!(summary(&import(stumps)), "Trunk_1 1 x1, Trunk_2 1 x1");
    let litter = flat(&[("Rock", &[ROCK], HERE), ("Branch_1", &[(BARK, [0.5, 0.0, 0.1])], HERE)]);
    assert_eq!(summary(&import(litter)), "Rock 1 x1, Branch_1 1 x1");
    let slope =
        flat(&[("Oak", oak, HERE), ("Pine", pine, [1.5, 2.0, 0.0]), ("Fern", fern, [-1.9, 1.0, 0.0])]);
    assert_eq!(summary(&import(slope)), "Oak 2 x1, Pine 2 x1, Fern 1 x1");
    let parts = [("Oak_Trunk", TRUNK), ("Pine_Trunk", TRUNK), ("Pine_Needles", SKIRT), ("Oak_Leaves", CROWN)];
    let parts: Vec<_> =
        parts.iter().map(|(name, block)| (*name, std::slice::from_ref(block), HERE)).collect();
    assert_eq!(summary(&import(flat(&parts))), "Oak 2 x1, Pine 2 x1");
}

#[test]
fn a_named_group_is_the_variant_and_wrappers_are_not() {
    let mut gltf = empty();
    let parts = [("Fir_Brown_0", TRUNK), ("Fir_Green_0", SKIRT)]
        .map(|(name, block)| shifted(&mut gltf, name, &[block], 0.0));
    let fronds =
        [-0.5, 0.5, 0.4].map(|shift| shifted(&mut gltf, "Plane", &[(LEAVES, [0.5, 0.0, 0.7])], shift));
    let plants = [
        group(&mut gltf, "Fir", parts),
        with(group(&mut gltf, "Fern", fronds), "translation", json!([9, 0, 0])),
    ];
    let halves = [("Fels", ROCK), ("Moos", (LEAVES, ROCK.1))]
        .map(|(name, block)| shifted(&mut gltf, name, &[block], 20.0));
    let boulder = group(&mut gltf, "Findling", halves);
    let inner = group(&mut gltf, "RootNode", plants.into_iter().chain([boulder]));
    let outer = group(&mut gltf, "Fruit Trees", [inner]);
    gltf.root(outer);
    let variants = import(gltf);
    assert_eq!(summary(&variants), "Fir 2 x1, Fern 3 x1, Findling 2 x1");
    assert_eq!(variants[1].lods[0].primitives.len(), 1, "parts of one material merge");
    assert_eq!(variants[1].placements[0].translation, DVec3::X * 9.0);
}

#[test]
fn a_row_with_applied_transforms_gets_pivots_at_its_feet() {
    let mut gltf = empty();
    for (name, block, shift) in
        [("Trunk.1", TRUNK, 0.0), ("Trunk.2", TRUNK, 3.0), ("Leaves.2", CROWN, 3.5), ("Leaves.1", CROWN, 0.5)]
    {
        let node = shifted(&mut gltf, name, &[block], shift);
        gltf.root(node);
    }
    let pivots: Vec<_> = import(gltf).iter().map(|variant| variant.placements[0].translation).collect();
    assert!(
        pivots.len() == 2 && pivots[0] == DVec3::ZERO && pivots[1].distance(DVec3::X * 3.0) < 1e-6,
        "{pivots:?}"
    );
}

#[test]
fn an_origin_in_the_middle_is_the_pivot_of_a_boulder_but_not_of_a_tree() {
    let tree = [(BARK, [0.2, -3.0, 1.0]), (LEAVES, [2.0, -0.5, 3.0])];
    let gltf = flat(&[("Oak", &tree, HERE), ("Rock", &[(STONE, [1.0, -1.0, 1.0])], [9.0, 0.0, 0.0])]);
    let pivots: Vec<_> = import(gltf).iter().map(|variant| variant.placements[0].translation).collect();
    assert_eq!(pivots, [DVec3::Y * -3.0, DVec3::X * 9.0]);
}

#[test]
fn a_wood_of_repeats_is_one_upright_variant_that_needs_no_shear() {
    for count in [30, 600] {
        // Z is up in the meshes, as in an export from FBX, and every tree leans and is stretched its own way.
        let mut gltf = empty();
        let parts = [TRUNK, CROWN].map(|(material, [radius, bottom, top])| {
            let quads = pillar(radius, top - bottom).map(|quad| quad.map(|[x, y, z]| [x, -z, y + bottom]));
            let primitive = gltf.quads(&quads, material);
            gltf.push("meshes", json!({ "primitives": [primitive] }))
        });
        for tree in (1..=count).map(f64::from) {
            let rotation = DQuat::from_rotation_y(tree)
                * DQuat::from_rotation_x(0.1 * (tree % 3.0) - std::f64::consts::FRAC_PI_2);
            let (translation, scale) =
                ([tree % 7.0 * 3.0, tree % 4.0, tree], [1.0, 1.0 + tree % 2.0 * 0.2, 1.0 + tree % 5.0 * 0.1]);
            for (name, mesh) in ["Fir_Trunk", "Fir_Leaves"].iter().zip(parts) {
                gltf.root(json!({ "name": name, "mesh": mesh, "translation": translation, "rotation": rotation, "scale": scale }));
            }
        }
        let variants = import(gltf);
        assert_eq!(summary(&variants), format!("Fir 2 x{count}"));
        let [least, most] = variants[0].lods[0].extent().corners();
        assert!(least.y.abs() < 1e-5 && (most.y / most.x - 3.0).abs() < 1e-4, "it leans: {least} to {most}");
        for axes in variants[0].placements.iter().map(|placement| placement.matrix3) {
            assert!(
                axes.x_axis.dot(axes.y_axis).abs().max(axes.y_axis.dot(axes.z_axis).abs()) < 1e-9,
                "{axes} shears"
            );
        }
    }
}

#[test]
fn copies_of_a_mesh_that_was_modelled_askew_give_an_upright_variant() {
    let (mut gltf, askew) = (empty(), DQuat::from_rotation_z(0.6));
    let quads =
        pillar(0.1, 5.0).map(|quad| quad.map(|corner| (askew.as_quat() * glam::Vec3::from(corner)).into()));
    let primitive = gltf.quads(&quads, BARK);
    gltf.push("meshes", json!({ "primitives": [primitive] }));
    for (x, lean) in [(0, 0.2), (9, -0.2)] {
        gltf.root(json!({ "mesh": 0, "translation": [x, 0, 0], "rotation": DQuat::from_rotation_x(lean) * askew.inverse() }));
    }
    let [least, most] = import(gltf)[0].lods[0].extent().corners();
    assert!((most - least).abs_diff_eq([0.2, 5.0, 0.2].into(), 1e-4), "{least} to {most}");
}

#[test]
fn plants_that_are_children_of_the_ground_are_variants() {
    let mut gltf = empty();
    let trees = [-20, 5, 30]
        .map(|x| with(shifted(&mut gltf, "Oak", &[TRUNK, CROWN], 0.0), "translation", json!([x, 1, 0])));
    let children = group(&mut gltf, "", trees)["children"].take();
    let ground = with(shifted(&mut gltf, "Ground", &[(STONE, [50.0, 0.0, 1.0])], 0.0), "children", children);
    gltf.root(ground);
    assert_eq!(summary(&import(gltf)), "Ground 1 x1, Oak 2 x3");
}

#[test]
fn names_that_clash_give_way_to_the_file_and_then_get_numbers() {
    let one = |block: Block| flat(&[("Tree", &[block], HERE)]);
    let twins = flat(&[
        ("Rock", &[ROCK], HERE),
        ("Rock", &[TRUNK], [9.0, 0.0, 0.0]),
        ("Rock_2", &[SKIRT], [19.0, 0.0, 0.0]),
    ]);
    let variants = import_files(&[("ash", one(TRUNK)), ("elm", one(SKIRT)), ("rocks", twins)]);
    assert_eq!(summary(&variants), "ash 1 x1, elm 1 x1, Rock 1 x1, Rock_3 1 x1, Rock_2 1 x1");
}

#[test]
fn the_artists_lods_are_levels_of_one_variant_around_one_pivot() {
    let (fine, coarse) = (&[TRUNK, CROWN][..], &[SKIRT][..]);
    let cases = [
        vec![("file", flat(&[("Oak_LOD0", fine, HERE), ("Oak_LOD1", coarse, HERE)]))],
        vec![("file", flat(&[("Oak_lod2", coarse, [0.0, 0.0, 30.0]), ("Oak", fine, [5.0, 0.0, 0.0])]))],
        vec![("a", flat(&[("Oak_LOD1", coarse, [7.0, 0.0, 0.0])])), ("b", flat(&[("Oak_LOD0", fine, HERE)]))],
        vec![("Oak_LOD0", flat(&[("Cube", fine, HERE)])), ("Oak_LOD1", flat(&[("Low", coarse, HERE)]))],
    ];
    for files in cases {
        let variants = import_files(&files);
        assert_eq!(summary(&variants), "Oak 2+1 x1");
        assert_eq!(
            variants[0].lods[1].extent().corners(),
            [[-2.0, 0.0, -2.0], [2.0, 5.0, 2.0]].map(glam::Vec3::from)
        );
    }
    let shared_trunk = flat(&[
        ("Oak_Trunk", &[TRUNK], HERE),
        ("Oak_Leaves_LOD0", &[CROWN, CROWN], HERE),
        ("Oak_Leaves_LOD1", &[CROWN], HERE),
    ]);
    assert_eq!(summary(&import(shared_trunk)), "Oak 3+2 x1");
}

#[test]
fn the_manifest_overrides_the_choice_and_its_mistakes_are_named() {
    let gltf =
        flat(&[("Trunk", &[TRUNK], HERE), ("Leaves", &[CROWN], HERE), ("Rock", &[ROCK], [9.0, 0.0, 0.0])]);
    let names = |settings| Vec::from_iter(art::pack(&gltf, settings).bake("p").index.variants.into_keys());
    assert_eq!(names("variants = ['Trunk', 'Leaves']"), ["p/Leaves", "p/Trunk"]);
    assert_eq!(names("variants = ['model']"), ["p/model"]);
    art::pack(&gltf, "variants = ['Trunk', 'Rok']").run(&["p"]).fails(&["p.toml:3:22", "`Rock`?"]);
}

#[test]
fn scale_and_up_correct_centimetres_and_z() {
    let mut gltf = flat(&[("Post", &[(BARK, [10.0, 0.0, 200.0])], [300.0, 400.0, 0.0])]);
    gltf.json["nodes"][0]["rotation"] = json!(DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2));
    let project = art::pack(&gltf, "scale = 0.01\nup = 'z'");
    assert!(project.bake("p").index.variants["p/Post"].size.abs_diff_eq([0.2, 2.0, 0.2].into(), 1e-3));
    assert!(project.scene("p").batches[0].instances[0].pivot.distance([3.0, 0.0, -4.0].into()) < 1e-3);
}
