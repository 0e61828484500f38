//! FBX: space, instances, levels of detail, materials and their pictures, and what is refused.

use crate::materials::{AS_PNG, material, picture};
use crate::support::fbx::{Fbx, ROOT, array, layer, property};
use crate::support::{Project, art, assert_valid_gltf, shared_art};
use bake_bundle::gltf::AlphaMode;
use bake_bundle::reader::{Primitive, Scene};
use base64::Engine;
use glam::{DVec3, Vec3};
use rand::{RngExt, SeedableRng};

fn project(fbx: &Fbx, settings: &str) -> Project {
    let project = Project::new();
    project.write("ArtSource/pack/FBX/plant.fbx", fbx.text());
    project.manifest("p", &format!("{AS_PNG}[pack.p]\nsource = 'ArtSource/pack/FBX/plant.fbx'\n{settings}"));
    project
}

fn primitive(scene: &Scene) -> &Primitive {
    &scene.meshes[scene.batches[0].mesh].primitives[0]
}

/// Asserts the corners of the box around all that is drawn.
#[track_caller]
fn assert_fills(scene: &Scene, min: [f64; 3], max: [f64; 3]) {
    let mut ends = (DVec3::MAX, DVec3::MIN);
    for batch in &scene.batches {
        for &position in
            scene.meshes[batch.mesh].primitives.iter().flat_map(|primitive| primitive.positions())
        {
            let places = batch.instances.iter().map(|instance| instance.place(position));
            ends = places.fold(ends, |(min, max), at| (min.min(at), max.max(at)));
        }
    }
    assert!(ends.0.abs_diff_eq(min.into(), 0.005) && ends.1.abs_diff_eq(max.into(), 0.005), "{ends:?}");
}

fn uvs() -> String {
    layer("UV", 0, "map1", "UV", &[0.0, 0.0, 1.0, 0.0, 1.0, 0.75, 0.0, 0.75])
}

/// A card 2 m tall, and its material `Leaf`.
fn card(properties: &str) -> (Fbx, usize) {
    let mut fbx = Fbx::new(100.0, 1);
    let (mesh, material) = (fbx.squares(1, 2.0, &uvs()), fbx.material("Leaf", properties));
    fbx.node("Fern", ROOT, "", &[mesh, material]);
    (fbx, material)
}

#[test]
fn any_unit_and_up_axis_give_metres_with_y_up() {
    for (unit, up) in [(1.0, 1), (100.0, 1), (2.54, 2)] {
        let (mut fbx, metre) = (Fbx::new(unit, up), 100.0 / unit);
        let mesh = fbx.squares(2, metre, "");
        let (turn, place) = if up == 1 { (0.0, [3.0, 0.0, 5.0]) } else { (90.0, [3.0, -5.0, 0.0]) };
        let pose = property("Lcl Rotation", &[turn, 0.0, 0.0])
            + &property("Lcl Translation", &place.map(|v| v * metre));
        fbx.node("Reed", ROOT, &pose, &[mesh]);
        let scene = project(&fbx, "").scene("p");
        assert_fills(&scene, [2.5, 0.0, 5.0], [3.5, 2.0, 5.0]);
        assert!(primitive(&scene).normals().unwrap().iter().all(|normal| normal.abs_diff_eq(Vec3::Z, 0.02)));
    }
}

#[test]
fn a_geometric_transform_moves_the_mesh_alone_and_a_mirror_keeps_its_front() {
    let mut fbx = Fbx::new(100.0, 1);
    let mesh = fbx.squares(1, 1.0, "");
    let pivot =
        property("GeometricScaling", &[-2.0, 2.0, 2.0]) + &property("GeometricTranslation", &[0.0, 0.0, 0.1]);
    let parent = fbx.node("Reed", ROOT, &pivot, &[mesh]);
    fbx.node("Top", parent, &property("Lcl Translation", &[0.0, 2.0, 0.0]), &[mesh]);
    let scene = project(&fbx, "").scene("p");
    assert_fills(&scene, [-1.0, 0.0, 0.0], [1.0, 3.0, 0.1]);
    for triangle in primitive(&scene).indices.chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| primitive(&scene).positions()[triangle[corner] as usize]);
        assert!((b - a).cross(c - a).z > 0.0);
    }
}

#[test]
fn instances_are_copies_unless_their_materials_differ_and_hidden_nodes_are_left_out() {
    let mut fbx = Fbx::new(100.0, 1);
    let mesh = fbx.squares(1, 1.0, "");
    let [green, red] = ["Green", "Red"].map(|name| fbx.material(name, ""));
    let at = |x| property("Lcl Translation", &[x, 0.0, 0.0]);
    for (name, x, material) in [("Reed", 0.0, green), ("Reed2", 10.0, green), ("Sedge", 20.0, red)] {
        fbx.node(name, ROOT, &at(x), &[mesh, material]);
    }
    let hidden = fbx.node("Drafts", ROOT, &property("Visibility", &[0.0]), &[]);
    fbx.node("Rush", hidden, &at(30.0), &[mesh, red]);
    let project = project(&fbx, "");
    project.run(&["p"]).ok().says(&["hidden", "`Drafts`"]);
    let copies: Vec<_> = project.scene("p").batches.iter().map(|batch| batch.instances.len()).collect();
    assert_eq!(copies, [2, 1]);
}

#[test]
fn the_children_of_a_lod_group_are_levels_whatever_they_are_called() {
    let mut fbx = Fbx::new(100.0, 1);
    let attribute = fbx.add("NodeAttribute/LodGroup", "", "", "");
    let group = fbx.node("Oak", ROOT, "", &[attribute]);
    for (name, squares) in [("High", 8), ("Middling", 4), ("Far", 1)] {
        let level = fbx.node("", group, &property("Visibility", &[f64::from(squares == 8)]), &[]);
        let mesh = fbx.squares(squares, 8.0 / squares as f64, "");
        fbx.node(name, level, "", &[mesh]);
    }
    let scene = project(&fbx, "").scene("p");
    let [oak] = &scene.batches[..] else { panic!("{} batches", scene.batches.len()) };
    let triangles: Vec<_> = oak.meshes().map(|mesh| scene.meshes[mesh].primitives[0].triangles()).collect();
    assert_eq!((oak.extras.variant.as_str(), triangles), ("p/Oak", vec![16, 8, 2]));
}

#[test]
fn uvs_count_from_the_top_and_colours_are_linear_with_their_alpha_apart() {
    let mut fbx = Fbx::new(100.0, 1);
    let unpainted = layer("Color", 0, "empty", "Colors", &[0.0; 16]);
    let colors = layer("Color", 1, "paint", "Colors", &[1.0, 0.5, 0.0, 0.25].repeat(4));
    let mesh = fbx.squares(1, 1.0, &(uvs() + &unpainted + &colors));
    fbx.node("Reed", ROOT, "", &[mesh]);
    let scene = project(&fbx, "").scene("p");
    let primitive = primitive(&scene);
    for (position, uv) in primitive.positions().iter().zip(primitive.uvs(0).unwrap()) {
        assert!((uv.y - (1.0 - 0.75 * position.y)).abs() < 1e-3);
    }
    let color = Vec3::from(primitive.attribute::<3>("COLOR_0").unwrap()[0]);
    assert!(color.abs_diff_eq(Vec3::new(1.0, 0.216, 0.0), 0.005), "{color}");
    assert_eq!(primitive.attribute::<1>("_ALPHA_0").unwrap()[0], [0.25]);
}

#[test]
fn transparency_is_read_however_it_is_split() {
    let (factor, color) =
        (|v| property("TransparencyFactor", &[v]), |v| property("TransparentColor", &[v; 3]));
    for (properties, alpha) in [
        (factor(1.0) + &color(0.0), 1.0),
        (factor(0.0) + &color(1.0), 1.0),
        (factor(1.0) + &color(1.0), 1.0),
        (factor(1.0) + &color(0.25), 0.75),
        (factor(0.5) + &color(0.1) + &property("Opacity", &[0.5]), 0.5),
    ] {
        let (fbx, _) = card(&(properties + &property("DiffuseColor", &[0.2, 0.4, 0.1])));
        let leaf = material(&project(&fbx, ""), "Leaf");
        assert_eq!(leaf.pbr.base_color_factor, Some([0.2, 0.4, 0.1, alpha]));
        assert_eq!(leaf.alpha_mode == AlphaMode::Opaque, alpha == 1.0);
    }
}

#[test]
fn a_picture_is_found_by_its_name_wherever_packs_keep_them() {
    let (mut fbx, leaf) = card(&property("DiffuseColor", &[0.0; 3]));
    fbx.texture(leaf, "DiffuseColor", r"D:\Work\Ann\ferns\Leaf.psd", &property("Scaling", &[2.0, 0.5, 1.0]));
    for place in ["FBX/leaf.png", "Textures/Leaf.png", "FBX/plant.fbm/Leaf.png", "Textures/ferns/Leaf.png"] {
        let project = project(&fbx, "");
        project.run(&["p"]).fails(&["plant.fbx", "`Leaf`", "`Leaf.psd`", "hint"]);
        project.write(&format!("ArtSource/pack/{place}"), art::leaves(16, 20));
        let leaf = material(&project, "Leaf");
        assert_eq!((leaf.alpha_mode, leaf.base_color()), (AlphaMode::Mask, [1.0; 4]));
        let (_, mapping) = leaf.pbr.base_color_texture.unwrap().mapping();
        assert_eq!(mapping.transform_point2([1.0, 0.0].into()).to_array(), [2.0, 0.5]);
        assert!(!project.read("manifests/p.lock").contains("Ann"));
    }
}

#[test]
fn a_picture_outside_the_art_folder_is_not_read() {
    let outside = Project::new();
    outside.write("private.png", art::leaves(16, 20));
    for path in [outside.path("private.png").to_str().unwrap(), "../../../private.png"] {
        let (mut fbx, leaf) = card("");
        fbx.texture(leaf, "DiffuseColor", path, "");
        project(&fbx, "").write("private.png", art::leaves(16, 20)).run(&["p"]).fails(&["`private.png`"]);
    }
}

/// A card whose colour is embedded, and whose opacity is `mask.png`.
fn embedded() -> Fbx {
    let (mut fbx, leaf) = card("");
    let texture = fbx.texture(leaf, "DiffuseColor", r"C:\gone\leaf.png", "");
    let content = base64::prelude::BASE64_STANDARD.encode(art::png(8, 8, |_, _| [10, 200, 30, 255]));
    let video = fbx.add("Video/Clip", "leaf", "", &format!("Content: , \"{content}\"\n"));
    fbx.connect(video, texture);
    fbx.texture(leaf, "TransparentColor", "mask.png", "");
    fbx
}

#[test]
fn an_embedded_picture_takes_its_alpha_from_the_transparency_map() {
    let project = project(&embedded(), "");
    project.write("ArtSource/pack/FBX/mask.png", crate::materials::mask(8));
    let leaf = material(&project, "Leaf");
    let texels = picture(&project, &leaf.pbr.base_color_texture);
    assert_eq!((leaf.alpha_mode, leaf.double_sided), (AlphaMode::Mask, true));
    assert_eq!((texels[(0, 0)].0, texels[(7, 0)][3]), ([10, 200, 30, 255], 0));
    assert_valid_gltf([project.path("out/p")]);
}

/// A reed whose take moves it between two `places`.
fn animated(places: [f64; 2]) -> Fbx {
    let mut fbx = Fbx::new(100.0, 1);
    let mesh = fbx.squares(1, 1.0, "");
    let node = fbx.node("Reed", ROOT, "", &[mesh]);
    let keys = array("KeyTime", &[0, 46186158000u64]) + &array("KeyValueFloat", &places);
    let flags =
        array("KeyAttrFlags", &[4]) + &array("KeyAttrDataFloat", &[0; 4]) + &array("KeyAttrRefCount", &[2]);
    let curve = fbx.add("AnimationCurve", "", "", &(keys + &flags));
    let [value, layer, take] =
        ["CurveNode", "Layer", "Stack"].map(|kind| fbx.add(&format!("Animation{kind}"), "Gust", "", ""));
    fbx.connect(layer, take);
    fbx.connect(value, layer);
    fbx.drive(value, node, "Lcl Translation");
    fbx.drive(curve, value, "d|X");
    fbx
}

/// A reed whose top follows a bone that has risen by 1 m since it was bound.
fn skinned() -> Fbx {
    let mut fbx = Fbx::new(100.0, 1);
    let mesh = fbx.squares(1, 1.0, "");
    fbx.node("Reed", ROOT, "", &[mesh]);
    let bone = fbx.node("Tip", ROOT, &property("Lcl Translation", &[0.0, 1.0, 0.0]), &[]);
    let bind = ["Transform", "TransformLink"].map(|name| array(name, &glam::DMat4::IDENTITY.to_cols_array()));
    let weights = array("Indexes", &[2, 3]) + &array("Weights", &[1, 1]) + &bind.concat();
    let (skin, cluster) =
        (fbx.add("Deformer/Skin", "", "", ""), fbx.add("Deformer/Cluster", "", "", &weights));
    [(skin, mesh), (cluster, skin), (bone, cluster)]
        .into_iter()
        .for_each(|(child, parent)| _ = fbx.connect(child, parent));
    fbx
}

#[test]
fn motion_is_refused_or_frozen_and_a_still_take_is_none() {
    project(&animated([0.0, 0.0]), "").run(&["p"]).ok();
    project(&animated([0.0, 1.0]), "").run(&["p"]).fails(&["the animation `Gust`", "freeze = true"]);
    project(&animated([0.0, 1.0]), "freeze = true").run(&["p"]).ok();
    project(&skinned(), "").run(&["p"]).fails(&["`Reed` has a skin", "freeze = true"]);
    assert_fills(&project(&skinned(), "freeze = true").scene("p"), [-0.5, 0.0, 0.0], [0.5, 2.0, 0.0]);
}

#[test]
fn init_and_inspect_take_fbx() {
    let project = project(&skinned(), "");
    project.run(&["init", "wood"]).ok();
    assert!(project.read("manifests/wood.toml").contains("freeze = true"));
    project.run(&["inspect", "wood"]).ok().says(&["Reed"]);
}

#[test]
fn nodes_too_deep_are_refused() {
    let mut fbx = Fbx::new(100.0, 1);
    (0..1100).fold(ROOT, |parent, _| fbx.node("Link", parent, "", &[]));
    project(&fbx, "").run(&["p"]).fails(&["plant.fbx", "limit"]);
}

#[test]
fn a_damaged_file_never_crashes() {
    let (mut random, project) =
        (rand_pcg::Pcg32::seed_from_u64(1), project(&Fbx::default(), "freeze = true"));
    for text in [skinned().text(), embedded().text(), animated([0.0, 1.0]).text()] {
        let digits: Vec<_> = text.match_indices(char::is_numeric).map(|(index, _)| index).collect();
        for _ in 0..20 {
            let (mut text, at) = (text.clone(), digits[random.random_range(0..digits.len())]);
            text.replace_range(
                at..=at,
                ["", "-7", "99999", "1e300", "nan", "}"][random.random_range(0..6usize)],
            );
            project.write("ArtSource/pack/FBX/plant.fbx", text).run(&["p", "--no-cache"]);
        }
    }
}

#[test]
#[ignore = "needs ../shared/art"]
fn a_plant_from_fbx_matches_its_gltf_twin() {
    let project = Project::new();
    project.copy_in(&shared_art("fbx/quaternius-megakit"), "ArtSource/fbx");
    project.copy_in(&shared_art("nature/quaternius-megakit/glTF"), "ArtSource/gltf");
    let [fbx, gltf] = ["fbx/FBX/Bush_Common_Flowers.fbx", "gltf/Bush_Common_Flowers.gltf"].map(|path| {
        project.manifest("p", &format!("{AS_PNG}[pack.p]\nsource = 'ArtSource/{path}'")).scene("p")
    });
    let [ours, twins] = [&fbx, &gltf].map(|scene| &scene.meshes[scene.batches[0].mesh].primitives);
    assert_eq!((ours.len(), twins.len()), (2, 2));
    for (own, twin) in ours.iter().zip(twins) {
        let [own_material, twin_material] = [&fbx.materials[own.material], &gltf.materials[twin.material]];
        assert_eq!((&own_material.name, own.triangles()), (&twin_material.name, twin.triangles()));
        assert_eq!(own_material.gltf.alpha_mode, twin_material.gltf.alpha_mode);
        let vertex =
            |of: &Primitive, i: usize| (of.positions()[i], of.normals().unwrap()[i], of.uvs(0).unwrap()[i]);
        for (position, normal, uv) in (0..own.positions().len()).map(|i| vertex(own, i)) {
            assert!((0..twin.positions().len()).map(|i| vertex(twin, i)).any(|other| {
                position.distance(other.0) < 0.001
                    && normal.distance(other.1) < 0.03
                    && uv.distance(other.2) < 0.001
            }));
        }
    }
}

#[test]
#[ignore = "needs ../shared/art"]
fn mayas_lod_groups_are_two_variants_of_three_levels() {
    for name in ["maya_lod_group_6100_ascii.fbx", "maya_lod_group_7500_binary.fbx"] {
        let file = std::fs::read(shared_art(&format!("fbx/ufbx-lod-groups/{name}"))).unwrap();
        let scene = Project::new().write(name, file).scene(name);
        assert_eq!(
            scene.batches.iter().map(|batch| batch.meshes().count()).collect::<Vec<_>>(),
            [3, 3],
            "{name}"
        );
    }
}
