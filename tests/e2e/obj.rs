//! OBJ and MTL as each modelling tool writes them.

use crate::materials::{AS_PNG, material, picture};
use crate::support::Project;
use crate::support::art::{self, png};
use bake_bundle::gltf::AlphaMode;
use bake_bundle::reader::Primitive;
use glam::Vec3;

const CORNERS: &str = "v -1 0 0\nv 1 0 0\nv 1 2 0\nv -1 2 0\n";
const CARD: &str = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n";

fn project(obj: &str, settings: &str) -> Project {
    let project = Project::new();
    project
        .write("ArtSource/a.obj", obj)
        .manifest("p", &format!("{AS_PNG}[pack.p]\nsource = 'ArtSource/a.obj'\n{settings}"));
    project
}

/// A card whose material `m` has these `statements`.
fn card(statements: &str) -> Project {
    let project = project(&format!("mtllib a.mtl\n{CORNERS}{CARD}"), "");
    project
        .write("ArtSource/a.mtl", format!("newmtl m\n{statements}"))
        .write("ArtSource/bark.png", png(8, 8, |x, _| [90, 20 * x as u8, 30, 255]))
        .write("ArtSource/my normals.png", png(8, 8, |_, _| [128, 128, 255, 255]))
        .write("ArtSource/maps/leaf.png", art::leaves(16, 20));
    project
}

fn primitive(obj: &str, settings: &str) -> Primitive {
    let scene = project(obj, settings).scene("p");
    scene.meshes[scene.batches[0].mesh].primitives[0].clone()
}

#[test]
fn colours_and_opacity_are_read_in_every_spelling() {
    for (statements, expected) in [
        ("Kd 0.2 0.5 0.1\nKs 0\nKa\nmap_Kd \nNs x", [0.2, 0.5, 0.1, 1.0]),
        ("\tKD 0,25\n\tTr 1.000000", [0.25, 0.25, 0.25, 1.0]),
        ("Kd 1 1 1 # white\nd 0.75\nTr 1\nmap_Kd C:\\maps\\", [1.0, 1.0, 1.0, 0.75]),
        ("Tr 0.25\nKd spectral leaf.rfl", [1.0, 1.0, 1.0, 0.75]),
    ] {
        let material = material(&card(statements), "m");
        assert_eq!(material.pbr.base_color_factor, Some(expected), "{statements}");
        assert_eq!(material.alpha_mode == AlphaMode::Opaque, expected[3] == 1.0);
    }
}

#[test]
fn a_colour_picture_cuts_out_by_its_own_alpha_and_never_by_its_brightness() {
    assert_eq!(material(&card("map_kd E:\\trees\\leaf.png"), "m").alpha_mode, AlphaMode::Mask);
    let project = card("map_Kd bark.png\nmap_d ./Bark.PNG");
    let texels = picture(&project, &material(&project, "m").pbr.base_color_texture);
    assert!(texels.pixels().all(|texel| texel[3] == 255));
    let project = card("map_Kd bark.png");
    project.edit("manifests/p.toml", "[pack.p]", "[pack.p]\nkeep_blend = true");
    assert_eq!(material(&project, "m").alpha_mode, AlphaMode::Opaque);
}

#[test]
fn a_bump_map_is_used_if_it_holds_normals_with_options_on_either_side() {
    for line in [
        "bump my normals.png -bm 0.2",
        "map_Bump -bm 0.2 -o 0 0 my normals.png",
        "norm -bm 0.2 my normals.png",
    ] {
        assert_eq!(material(&card(line), "m").normal_texture.unwrap().scale, Some(0.2), "{line}");
    }
    let project = card("map_bump bark.png");
    project.run(&["p"]).ok().says(&["height map is left out of material `m`"]);
    assert_eq!(material(&project, "m").normal_texture, None);
}

#[test]
fn a_missing_library_gives_way_to_that_of_the_models_own_name() {
    let project = card("Kd 0.5");
    project.edit("ArtSource/a.obj", "a.mtl", "old.mtl").run(&["p"]).ok().says(&["`old.mtl` is missing"]);
    assert_eq!(material(&project, "m").base_color(), [0.5, 0.5, 0.5, 1.0]);
}

#[test]
fn faces_of_one_smoothing_group_share_normals() {
    let roof = "v 0 1 -1\nv 0 1 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nv -1 0 1\ns 1\nf 1 2 3 4\n";
    for (group, up) in [("1", 1.0), ("2", 0.707), ("off", 0.707)] {
        let roof = primitive(&format!("{roof}s {group}\nf 2 1 5 6"), "");
        let ridge = roof.positions().iter().zip(roof.normals().unwrap()).filter(|(at, _)| at.y > 0.5);
        assert!(ridge.map(|(_, normal)| normal.y).all(|y| (y - up).abs() < 0.01), "s {group}");
    }
}

#[test]
fn vertex_colours_may_be_bytes_and_may_have_alpha() {
    for color in ["1 0.5 0", "255 128 0", "1 0.5 0 1", "255 128 0 255"] {
        let card = primitive(&(CORNERS.replace('\n', &format!(" {color}\n")) + "f 1 2 3 4"), "");
        let read = Vec3::from(card.attribute::<3>("COLOR_0").unwrap()[0]);
        assert!(read.abs_diff_eq(Vec3::new(1.0, 0.216, 0.0), 0.005), "{color}: {read}");
    }
}

#[test]
fn a_stated_unit_counts_unless_it_is_unlikely_or_the_pack_has_a_scale() {
    let maya = "# This file uses centimeters as units for non-parametric coordinates.";
    for (comment, top, settings, metres) in [
        (maya, "1200", "", 12.0),
        (maya, "1200", "scale = 0.01", 12.0),
        (maya, "12", "", 12.0),
        ("# File units = inches", "100", "", 2.54),
    ] {
        let card = primitive(&format!("{comment}\n{}f 1 2 3 4", CORNERS.replace('2', top)), settings);
        assert!((card.positions().iter().map(|at| at.y).fold(0.0, f32::max) - metres).abs() < 0.01, "{top}");
    }
}

#[test]
fn sketchups_groups_name_the_plant() {
    let obj = format!("g Mesh1 Trunk Oak Model\n{CORNERS}f 1 2 3\ng Mesh2 Crown Oak Model\nf 1 3 4");
    assert_eq!(project(&obj, "variants = ['Oak']").scene("p").batches[0].extras.variant, "p/Oak");
}

#[test]
fn what_is_no_number_is_mended_or_named() {
    let card = primitive(&format!("{CORNERS}vn -1.#IND 1.#QNAN 0\nf 1//1 2//1 3//1"), "");
    assert!(card.normals().unwrap()[0].abs_diff_eq(Vec3::Z, 0.01));
    for (line, cause) in [
        ("f 1 2 x", "line 5"),
        ("f 1 2 -9", "`-9`"),
        ("v 1 2", "three numbers"),
        ("f 1/7 2/7 3/7", "UV 7 of 0"),
    ] {
        project(&format!("{CORNERS}{line}"), "").run(&["p"]).fails(&["a.obj", cause]);
    }
}
