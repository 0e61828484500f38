//! Which plants a file holds, however its nodes and meshes divide them, and the names that address them.

use crate::support::art::{self, Gltf, pillar};
use crate::support::{Project, land};
use crate::variants::*;
use glam::{DQuat, DVec3, dvec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::{Value, json};

const LEAF: Block = (LEAVES, [0.15, 0.0, 0.2]);

fn any_turn(random: &mut Pcg32) -> DQuat {
    DQuat::from_array(random.random::<[f64; 4]>().map(|c| c - 0.5)).normalize()
}

/// A bare pole at `x`, and `count` instances of `leaf` in a ball around its top.
fn leafy(gltf: &mut Gltf, trunk: &str, leaf: &Value, count: usize, x: f64) -> Vec<Value> {
    let mut random = Pcg32::seed_from_u64(count as u64);
    let leaves = (0..count).map(|_| {
        let at = dvec3(x, 4.5, 0.0) + any_turn(&mut random) * DVec3::Z * 2.5 * random.random::<f64>().cbrt();
        with(with(leaf.clone(), "translation", json!(at)), "rotation", json!(any_turn(&mut random)))
    });
    leaves.chain([with(shifted(gltf, trunk, &[TRUNK], 0.0), "translation", json!([x, 0, 0]))]).collect()
}

/// Each of `trees` at its X, all in the one mesh of the node `Birches`.
fn merged(trees: &[(&[Block], f32)]) -> Gltf {
    let mut gltf = empty();
    let primitives = [BARK, LEAVES].map(|material| {
        let blocks = trees.iter().flat_map(|&(blocks, x)| blocks.iter().map(move |&block| (block, x)));
        let quads =
            blocks.filter(|(block, _)| block.0 == material).flat_map(|((_, [radius, bottom, top]), x)| {
                pillar(radius, top - bottom).map(|quad| quad.map(|at| [at[0] + x, at[1] + bottom, at[2]]))
            });
        gltf.quads(&Vec::from_iter(quads), material)
    });
    let mesh = gltf.push("meshes", json!({ "primitives": primitives }));
    gltf.root(json!({ "name": "Birches", "mesh": mesh }));
    gltf
}

fn variants_of(project: &Project) -> Vec<String> {
    project.bake("p").index.variants.into_keys().collect()
}

#[test]
fn a_tree_of_many_leaf_nodes_is_one_plant_whatever_they_are_called() {
    for (trunk, leaf) in [("Trunk", "Leaf"), ("Cylinder", "Plane.001"), ("Stamm", "Blatt"), ("", "")] {
        for count in [30, 3000] {
            let mut gltf = empty();
            let leaf = shifted(&mut gltf, leaf, &[LEAF], 0.0);
            leafy(&mut gltf, trunk, &leaf, count, 0.0).into_iter().for_each(|node| _ = gltf.root(node));
            let found = summary(&import(gltf));
            assert!(
                found.ends_with(&format!(" {} x1", count + 1)) && !found.contains(','),
                "{trunk}: {found}"
            );
        }
    }
}

#[test]
fn leaves_go_to_the_trunk_of_their_group_or_else_to_the_nearest() {
    for (step, is_grouped) in [(0.0, true), (3.0, true), (9.0, true), (6.0, false)] {
        let mut gltf = empty();
        let leaf = shifted(&mut gltf, "Leaf", &[LEAF], 0.0);
        for (index, name) in ["Oak_A", "Oak_B", "Oak_C"].into_iter().enumerate() {
            let trunk = if is_grouped { "Trunk" } else { name };
            let nodes = leafy(&mut gltf, trunk, &leaf, 40 + index, step * index as f64);
            let roots = if is_grouped { vec![group(&mut gltf, name, nodes)] } else { nodes };
            roots.into_iter().for_each(|node| _ = gltf.root(node));
        }
        assert_eq!(summary(&import(gltf)), "Oak_A 41 x1, Oak_B 42 x1, Oak_C 43 x1", "{step} m apart");
    }
}

#[test]
fn sprigs_that_interlock_are_a_bush_and_blades_that_stand_close_a_tuft() {
    for (block, radius) in [((LEAVES, [0.5, 0.0, 1.0]), 0.4), ((LEAVES, [0.02, 0.0, 1.0]), 0.3)] {
        let mut gltf = empty();
        let sprig = shifted(&mut gltf, "Plane", &[block], 0.0);
        for (x, count) in [(-4.0, 7), (4.0, 9)] {
            for turn in (0..count).map(|i| DQuat::from_rotation_y(f64::from(i) * 2.4)) {
                gltf.root(with(sprig.clone(), "translation", json!(DVec3::X * x + turn * DVec3::Z * radius)));
            }
        }
        assert_eq!(summary(&import(gltf)), "Plane 7 x1, Plane_2 9 x1");
    }
}

#[test]
fn copies_that_touch_by_chance_stay_instances() {
    for (count, step, slope) in [(40, 2.0, 0.0), (200, 1.0, 0.4), (200, 4.0, 0.2), (5000, 1.0, 0.3)] {
        let (mut gltf, mut random) = (empty(), Pcg32::seed_from_u64(count));
        let kinds = [&[TRUNK, CROWN][..], &[(LEAVES, [0.8, 0.0, 0.6])], &[ROCK]];
        for node in kinds.map(|blocks| shifted(&mut gltf, "Object", blocks, 0.0)) {
            for _ in 0..count {
                let [x, z] = random.random::<[f64; 2]>().map(|c| c * step * (3.0 * count as f64).sqrt());
                let node = with(node.clone(), "rotation", json!(DQuat::from_rotation_y(x * z)));
                gltf.root(with(node, "translation", json!([x, slope * x, z])));
            }
        }
        let expected = format!("Object 2 x{count}, Object_2 1 x{count}, Object_3 1 x{count}");
        assert_eq!(summary(&import(gltf)), expected, "{step} m apart, on a slope of {slope}");
    }
}

#[test]
fn numbered_rocks_that_touch_are_not_parts_of_each_other() {
    let rocks = [("Rock_1", &[(STONE, [2.0, -2.0, 2.0])][..], HERE), ("Rock_2", &[ROCK], [3.0, 0.1, 0.0])];
    assert_eq!(summary(&import(flat(&rocks))), "Rock_1 1 x1, Rock_2 1 x1");
}

#[test]
fn trees_in_one_mesh_are_split_but_a_patch_of_flowers_is_not() {
    for step in [3.5, 8.0] {
        let variants = import(merged(&[0.0, 1.0, 2.0].map(|x| (&[TRUNK, CROWN][..], step * x))));
        assert_eq!(summary(&variants), "Birches_1 2 x1, Birches_2 2 x1, Birches_3 2 x1");
        assert!(variants[1].placements[0].translation.distance(DVec3::X * f64::from(step)) < 1e-3);
    }
    let flower = [(BARK, [0.01, 0.0, 0.3]), (LEAVES, [0.05, 0.28, 0.33])];
    assert_eq!(summary(&import(merged(&[0.0, 0.3, 0.5, 0.9].map(|x| (&flower[..], x))))), "Birches 8 x1");
}

#[test]
fn a_split_is_told_and_can_be_chosen_from_or_undone() {
    let gltf = merged(&[(&[TRUNK, CROWN], 0.0), (&[TRUNK, CROWN], 8.0)]);
    art::pack(&gltf, "").run(&["p"]).ok().says(&["`Birches_2`", "`variants`"]);
    assert_eq!(variants_of(&art::pack(&gltf, "variants = ['Birches_2']")), ["p/Birches_2"]);
    assert_eq!(variants_of(&art::pack(&gltf, "variants = ['Birches']")), ["p/Birches"]);
    let layer = "[layer.l]\nvariants = ['p/Birches']\ncount = 20\nradius = 50";
    assert_eq!(variants_of(&art::pack(&gltf, layer)), ["p/Birches_1", "p/Birches_2"]);
}

#[test]
fn a_plot_belongs_to_its_one_plant_and_ground_under_several_does_not() {
    let (tree, other) = (&[TRUNK, CROWN][..], &[TRUNK, SKIRT][..]);
    let plot = ("Cube", &[(STONE, [4.0, -0.5, 0.0])][..], HERE);
    assert_eq!(summary(&import(flat(&[plot, ("Cone", tree, HERE)]))), "file 3 x1");
    let two = flat(&[plot, ("Oak", tree, [-2.5, 0.0, 0.0]), ("Fir", other, [2.5, 0.0, 0.0])]);
    art::pack(&two, "").run(&["p"]).ok().says(&["`Cube` seems to be the ground"]);
    assert_eq!(summary(&import(two)), "Cube 1 x1, Oak 2 x1, Fir 2 x1");
}

#[test]
fn what_nobody_is_meant_to_see_is_left_out() {
    let oak = ("Oak", &[TRUNK, CROWN][..], HERE);
    for name in ["UCX_Oak_00", "Oak-colonly", "Oak_Collider"] {
        assert_eq!(summary(&import(flat(&[oak, (name, &[ROCK], HERE)]))), "Oak 2 x1", "{name}");
    }
    let mut gltf = flat(&[oak]);
    let rock = shifted(&mut gltf, "Rock", &[ROCK], 9.0);
    let hidden = json!({ "KHR_node_visibility": { "visible": false } });
    let hidden = with(group(&mut gltf, "Spare", [rock]), "extensions", hidden);
    gltf.root(hidden);
    let edge = json!({ "attributes": { "POSITION": gltf.floats(&[[0.0; 3], [1.0; 3]]) }, "mode": 1 });
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(edge);
    let variants = import(gltf);
    assert_eq!((summary(&variants).as_str(), variants[0].lods[0].primitives.len()), ("Oak 2 x1", 2));
}

#[test]
fn a_plants_own_billboard_is_its_last_level() {
    let (oak, card) = (&[TRUNK, CROWN, CROWN][..], &[SKIRT][..]);
    let levels = [("Oak_Billboard", card, HERE), ("Oak_LOD0", oak, HERE), ("Oak_LOD1", &oak[..2], HERE)];
    assert_eq!(summary(&import(flat(&levels))), "Oak 3+2+1 x1");
    let files = [("Oak", flat(&[("Oak", oak, HERE)])), ("Oak_Billboard", flat(&[("Plane", card, HERE)]))];
    assert_eq!(summary(&import_files(&files)), "Oak 3+1 x1");
    let others = flat(&[("Oak", oak, HERE), ("Grass_Billboard", card, [9.0, 0.0, 0.0])]);
    assert_eq!(summary(&import(others)), "Oak 3 x1, Grass_Billboard 1 x1");
}

#[test]
fn each_name_that_inspect_prints_is_accepted_everywhere() {
    let gltf = flat(&[
        ("Oak_Trunk", &[TRUNK], HERE),
        ("Oak_Leaves", &[CROWN], HERE),
        ("Fir", &[TRUNK, SKIRT], [9.0, 0.0, 0.0]),
        ("Fir", &[TRUNK, SKIRT, CROWN], [19.0, 0.0, 0.0]),
    ]);
    let printed = art::pack(&gltf, "").run(&["inspect", "ArtSource/model.glb", "--json"]).ok().json();
    let printed = printed["variants"].as_object().unwrap();
    assert_eq!(Vec::from_iter(printed.keys()), ["model/Fir", "model/Fir_2", "model/Oak"]);
    for (full, variant) in printed {
        let bare = full.strip_prefix("model/").unwrap();
        for name in [full, bare, &format!("p/{bare}")] {
            let project = art::pack(&gltf, &format!("variants = ['{name}']"));
            let index = project.bake("p").index;
            assert_eq!(json!(index.variants[&format!("p/{bare}")].triangles), variant["triangles"]);
            assert_eq!(index.variants.len(), 1, "{name}");
            let uses = format!(
                "[wind]\nexclude = ['{name}']\n[layer.b]\ntable = 't.csv'\n\
                 [layer.a]\nvariants = ['{name}']\nweights = {{ '{name}' = 2 }}\ncount = 3\nradius = 9"
            );
            let project = art::pack(&gltf, &uses);
            assert_eq!(
                variants_of(project.write("t.csv", format!("variant,x,y,z\n{name},0,0,0"))),
                [format!("p/{bare}")]
            );
            assert!(!project.run(&["inspect", "p"]).ok().stdout.contains("(foliage)"), "{name} sways");
        }
    }
}

#[test]
fn a_download_called_scene_takes_its_folders_name() {
    let project = Project::new();
    project.write("ArtSource/old_elm/scene.gltf", flat(&[("Cube", &[TRUNK, CROWN], HERE)]).glb());
    project.run(&["ArtSource/old_elm/scene.gltf"]).ok();
    assert!(project.json("out/old_elm/bundle.json")["variants"]["old_elm/old_elm"].is_object());
    let manifest = "[pack.p]\nsource = 'ArtSource/*/scene.gltf'\n[layer.l]\nvariants = ['p/scene']\ncount = 1\nradius = 9";
    assert_eq!(variants_of(project.manifest("p", manifest)), ["p/old_elm"]);
}

#[test]
fn a_size_that_cannot_be_metres_gets_a_likely_scale() {
    let says = |name: &str, height: f32, settings: &str| {
        let gltf = flat(&[(name, &[(BARK, [0.1 * height, 0.0, height])], HERE)]);
        art::pack(&gltf, settings).run(&["p"]).ok().stderr
    };
    for (name, height, scale) in
        [("Oak", 600.0, "0.01"), ("Oak", 9e3, "0.001"), ("Fern", 60.0, "0.01"), ("Oak", 0.08, "100")]
    {
        assert!(says(name, height, "").contains(&format!("`scale = {scale}`")), "{name} of {height}");
    }
    assert!(!says("Oak", 60.0, "").contains("scale") && !says("Oak", 600.0, "scale = 1").contains("scale"));
}

#[test]
fn a_scenes_node_places_the_variant_whose_mesh_it_holds() {
    let mut gltf = flat(&[("Oak_Trunk", &[TRUNK], HERE), ("Oak_Leaves", &[CROWN], HERE)]);
    let project = art::pack(&gltf, "[layer.l]\nscene = 'scene.glb'");
    gltf.json["scenes"][0]["nodes"] = json!([]);
    for (x, mesh) in [(5, 0), (5, 1), (20, 1), (20, 0)] {
        gltf.root(json!({ "name": "GN Instance", "mesh": mesh, "translation": [x, 0, 0] }));
    }
    let scene = project.write("scene.glb", gltf.glb()).scene("p");
    assert_eq!(land::places(&scene, "l"), [[5.0, 0.0].into(), [20.0, 0.0].into()]);
}
