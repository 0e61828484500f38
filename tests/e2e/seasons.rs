//! A material's `color`, `snow`, `hide` and `detail`, and tints that are kept to leaves.

use crate::support::art::{self, Gltf};
use crate::support::assert_valid_gltf;
use crate::support::land::{self, HILLS};
use bake_bundle::reader::{Material, Scene};
use bake_bundle::tiles::Rect;
use bake_bundle::{Bundle, World};
use bake_texture::srgb;
use glam::{DVec2, Vec3};
use serde_json::json;
use std::collections::BTreeSet;

const PNG: &str = "[output]\ntextures = 'png'\n";

fn linear(texel: &[u8]) -> Vec3 {
    Vec3::from([0, 1, 2].map(|channel| srgb::to_linear(texel[channel])))
}

fn material<'a>(scene: &'a Scene, name: &str) -> &'a Material {
    scene.materials.iter().find(|material| material.name == name).expect(name)
}

/// The colours that a stock loader gives a material where it is not cut out, before vertex colours.
fn colors(bundle: &Bundle, name: &str) -> Vec<Vec3> {
    let scene = bundle.scene(bundle.tier(None).unwrap()).unwrap();
    let gltf = &material(&scene, name).gltf;
    let factor = Vec3::from_slice(&gltf.base_color());
    let Some(slot) = &gltf.pbr.base_color_texture else { return vec![factor] };
    let picture = bake_texture::decode(&bundle.read(&scene.textures[slot.index].uri).unwrap()).unwrap();
    picture.pixels().filter(|texel| texel[3] > 200).map(|texel| linear(&texel.0) * factor).collect()
}

fn mean(colors: &[Vec3]) -> Vec3 {
    colors.iter().sum::<Vec3>() / colors.len() as f32
}

/// A smooth ball of radius 1 that lies on the ground.
fn ball() -> Gltf {
    let mut gltf = Gltf::new();
    let stone = json!({ "baseColorFactor": [0.1, 0.1, 0.1, 1.0], "metallicFactor": 0 });
    let stone = gltf
        .push("materials", json!({ "name": "Stone", "doubleSided": true, "pbrMetallicRoughness": stone }));
    let at = |around: u32, up: u32| {
        let (pitch, yaw) =
            ((up as f32 * 14.0 - 84.0).to_radians(), (around % 16) as f32 * std::f32::consts::PI / 8.0);
        [yaw.sin() * pitch.cos(), 1.0 + pitch.sin(), yaw.cos() * pitch.cos()]
    };
    let quads = Vec::from_iter(
        (0..16 * 12).map(|i| [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[a, b]| at(i % 16 + a, i / 16 + b))),
    );
    let primitive = gltf.quads(&quads, stone);
    let mesh = gltf.push("meshes", json!({ "primitives": [primitive] }));
    gltf.root(json!({ "name": "Ball", "mesh": mesh }));
    gltf.set(0, "NORMAL", |[x, y, z]| [x, y - 1.0, z]);
    gltf
}

#[test]
fn a_color_becomes_the_mean_even_a_lighter_one_and_keeps_light_and_dark() {
    for (hex, bytes) in
        [("#d9822b", [0xd9, 0x82, 0x2b]), ("#f0e8e0", [0xf0, 0xe8, 0xe0]), ("#102060", [0x10, 0x20, 0x60])]
    {
        let settings = format!("material.Leaves.color = '{hex}'\nmaterial.Bark.color = '{hex}'\n{PNG}");
        let project = art::pack(&art::tree("Oak", 8.0, "leaves.png"), &settings);
        let bundle = project.write("ArtSource/leaves.png", art::leaves(32, 0)).bake("p");
        let leaves = colors(&bundle, "p/Leaves");
        for found in [mean(&leaves), colors(&bundle, "p/Bark")[0]] {
            assert!((found / linear(&bytes)).abs_diff_eq(Vec3::ONE, 0.06), "{hex}: {found}");
        }
        let light =
            |pick: fn(f32, f32) -> f32| leaves.iter().map(|color| color.element_sum()).reduce(pick).unwrap();
        assert!(light(f32::max) > 1.2 * light(f32::min), "{hex} is flat");
    }
}

#[test]
fn a_color_takes_the_hue_out_of_vertex_colours() {
    let mut gltf = ball();
    gltf.set(0, "COLOR_0", |[_, y, _]| [0.02, 0.1 + 0.1 * y, 0.01]);
    let project = art::pack(&gltf, "material.Stone.color = '#e0a0c0'");
    let (scene, factor) = (project.scene("p"), colors(&project.bake("p"), "p/Stone")[0]);
    let painted = scene.meshes[0].primitives[0].attribute::<3>("COLOR_0").unwrap();
    let shown = Vec::from_iter(painted.iter().map(|&color| Vec3::from(color) * factor));
    assert!((mean(&shown) / linear(&[0xe0, 0xa0, 0xc0])).abs_diff_eq(Vec3::ONE, 0.06), "{}", mean(&shown));
    assert!(painted.iter().any(|color| (color[0] - painted[0][0]).abs() > 0.05));
}

#[test]
fn snow_lies_on_what_faces_up_in_every_lod_and_takes_no_area_away() {
    let area = |scene: &Scene| {
        let of = |primitive: &bake_bundle::reader::Primitive| -> f32 {
            let corners = primitive
                .indices
                .as_chunks::<3>()
                .0
                .iter()
                .map(|own| own.map(|i| primitive.positions()[i as usize]));
            corners.map(|[a, b, c]| (b - a).cross(c - a).length()).sum()
        };
        scene.meshes[0].primitives.iter().map(of).sum::<f32>()
    };
    let bare = area(&art::pack(&ball(), "").scene("p"));
    for (amount, edge) in [(0.4, 0.866), (0.8, 0.5)] {
        let project = art::pack(&ball(), &format!("lods = [0.5]\nmaterial.Stone.snow = {amount}"));
        let scene = project.scene("p");
        assert!(scene.meshes.len() == 2 && (area(&scene) / bare - 1.0).abs() < 1e-3);
        for (mesh, slack) in scene.meshes.iter().zip([0.15, 0.25]) {
            assert_eq!(mesh.primitives.len(), 2);
            for primitive in &mesh.primitives {
                let side =
                    if scene.materials[primitive.material].gltf.base_color()[0] > 0.8 { 1.0 } else { -1.0 };
                assert!(
                    primitive.positions().iter().all(|at| side * (at.y - 1.0 - edge) > -slack),
                    "{amount}"
                );
            }
        }
        assert_valid_gltf([project.path("out/p")]);
    }
}

#[test]
fn a_season_moves_no_plant_and_redoes_only_what_differs() {
    let summer = "[wind]\n[layer.wood]\nvariants = ['trees/*', 'rocks/*']\ndensity = 0.002\ntint = {}\n\
                  [layer.near]\nvariants = ['trees/Ash']\ndensity = 0.01\nkeep_near = { wood = 6 }\n\
                  [cover.bits]\nvariants = ['rocks/Pebble', 'trees/Ash']\ndensity = 0.01\nground_tint = 0\n";
    for output in ["[output]", "[output]\ntile_size = 200"] {
        let project = land::project();
        land::manifest(&project, &format!("{HILLS}{summer}"))
            .edit("manifests/land.toml", "[output]", output)
            .edit("manifests/land.toml", "*.glb\"", "*.glb\"\nbillboard = true\nbillboard_views = 4\nbillboard_size = 16")
            .manifest("autumn", "extends = 'land'\npack.trees.material.Leaves.color = '#d9822b'")
            .manifest("winter", "extends = 'autumn'\npack.trees.material.Leaves.hide = true\npack.rocks.material.Stone.hide = true");
        let plants = |name: &str, pack: &str| {
            let (bundle, all) = (project.bake(name), Rect::centered(DVec2::ZERO, DVec2::splat(200.0)));
            let world = World::open(&bundle, bundle.tier(None).unwrap()).unwrap();
            let plants = [world.plants(all).unwrap(), world.cover(all).unwrap()].concat().into_iter();
            let named = plants
                .map(|one| format!("{} {:?}", world.scene.batches[one.batch].extras.variant, one.instance));
            BTreeSet::from_iter(named.filter(|name| name.starts_with(pack)))
        };
        assert!(plants("land", "rocks").len() > 100 && plants("land", "") == plants("autumn", ""));
        let redone = project.run(&["why", "autumn", "--json"]).ok().json()["bundles"][0]["redone"].clone();
        // The cache keeps no source geometry, so what is rendered again is read again.
        for step in redone.as_array().unwrap().iter().filter(|step| step["item"] != "trees") {
            let is_of_trees = step["item"].as_str().unwrap().starts_with("trees/");
            assert!(
                is_of_trees && ["tone", "texture", "impostor"].iter().any(|&stage| step["stage"] == stage),
                "{step}"
            );
        }
        assert!(plants("winter", "rocks").is_empty() && plants("winter", "trees") == plants("land", "trees"));
        assert_eq!(project.bake("winter").index.variants["trees/Oak"].triangles, [8, 2]);
    }
}

#[test]
fn a_material_that_is_not_there_is_pointed_at_in_the_season() {
    let project = art::forest();
    project.manifest("fall", "extends = 'forest'\n[pack.trees.material.Leafs]\nsnow = 1\n");
    project.run(&["fall"]).fails(&["manifests/fall.toml:2", "did you mean `Leaves`?"]);
    project
        .edit("manifests/fall.toml", "Leafs]", "Bark]\ndetail = 'no.png'")
        .run(&["fall"])
        .fails(&["fall.toml:3", "no.png"]);
}

#[test]
fn a_painted_atlas_takes_a_season_or_gives_way_to_rendered_billboards() {
    let project = land::project();
    land::manifest(&project, "[layer.wood]\nvariants = ['trees/Oak', 'far/*']\ncount = 9\nradius = 40\n")
        .edit("manifests/land.toml", "*.glb\"", "*.glb\"\nbillboard = 'far'\nbillboard_size = 16")
        .manifest("fall", "extends = 'land'\npack.trees.material.Leaves.color = '#d9822b'\n");
    let picture = |bundle: &Bundle| json!(bundle.index.variants["trees/Oak"].billboard);
    project.run(&["fall"]).ok().says(&["pack `trees` gets rendered billboards"]);
    assert_eq!(picture(&project.bake("fall")), "rendered");

    let far = |keys: &str| {
        let bundle = project
            .manifest("late", &format!("extends = 'fall'\n[atlas.far]\nbaked_light = false\n{keys}"))
            .bake("late");
        assert_eq!(picture(&bundle), "atlas");
        colors(&bundle, "far/far")
    };
    assert!(mean(&far("color = '#d9822b'")).abs_diff_eq(linear(&[0xd9, 0x82, 0x2b]), 0.02));
    let snowed = far("snow = 0.6");
    let white = snowed.iter().filter(|color| color.x > 0.35).count() as f32 / snowed.len() as f32;
    assert!((0.5..0.7).contains(&white), "{white}");
}

#[test]
#[cfg(feature = "viewer")]
fn a_tint_is_kept_to_leaves_on_meshes_and_billboards() {
    // With leaves that are cut out, and with solid ones.
    for cutoff in [0.5, 0.0] {
        let settings = format!(
            "billboard = true\nbillboard_views = 4\nbillboard_distance = 40\n\
             material.Bark.color = '#c0c0c0'\nmaterial.Leaves = {{ color = '#c0c0c0', cutoff = {cutoff} }}\n\
             [layer.one]\nvariants = ['p/*']\ncount = 1\nradius = 0.01\nyaw = 0\ntint = {{ colors = ['#ff2020'] }}"
        );
        let project = art::pack(&art::tree("Oak", 4.0, "leaves.png"), &settings);
        // How much redder than green the trunk and the crown are.
        let reds = |edits: &[[&str; 2]]| {
            edits.iter().for_each(|[from, to]| _ = project.edit("manifests/p.toml", from, to));
            project.bake("p");
            let picture = project.picture("p", "0,2,6,0,2,0");
            [(80, 125), (92, 55)].map(|at| linear(&picture[at].0)).map(|color| color.x > 3.0 * color.y)
        };
        assert_eq!(reds(&[]), [false, true]);
        assert_eq!(reds(&[["distance = 40", "distance = 1"]]), [false, true], "billboard, cutoff {cutoff}");
        assert_eq!(reds(&[["colors", "leaves_only = false, colors"]]), [true, true]);
    }
    let rock = art::pack(&ball(), "[layer.one]\nvariants = ['p/*']\ncount = 1\nradius = 1\ntint = {}");
    assert_eq!(material(&rock.scene("p"), "p/Stone").extras.tint_mask, None);
}

#[test]
#[cfg(feature = "viewer")]
fn a_detail_picture_shows_up_close_by_its_alpha_and_is_gone_from_afar() {
    let mut wall = Gltf::new();
    let paint = json!({ "name": "Paint", "pbrMetallicRoughness": { "baseColorFactor": [0.1, 0.4, 0.1, 1], "metallicFactor": 0 } });
    let paint = wall.push("materials", paint);
    let primitive = wall.quads(&art::pillar(30.0, 60.0), paint);
    let mesh = wall.push("meshes", json!({ "primitives": [primitive] }));
    wall.root(json!({ "name": "Barn", "mesh": mesh }));
    let project = art::pack(&wall, "");
    project
        .write("ArtSource/boards.png", art::png(128, 128, |x, _| [255, 0, 0, if x < 64 { 255 } else { 0 }]))
        .manifest(
            "d",
            "extends = 'p'\npack.p.material.Paint = { detail = 'ArtSource/boards.png', detail_size = 2 }",
        )
        .run(&["p", "d"])
        .ok();
    let [near, far] = ["0,30,32,0,30,0", "0,30,200,0,30,0"]
        .map(|camera| ["p", "d"].map(|name| project.picture(name, camera)));
    let [bare, painted] =
        [(40, 80), (120, 80)].map(|at| near.each_ref().map(|picture| linear(&picture[at].0)));
    assert!(bare[0] == bare[1] && painted[1].x > 20.0 * painted[1].y, "{bare:?} {painted:?}");
    assert!(linear(&far[0][(80, 80)].0).abs_diff_eq(linear(&far[1][(80, 80)].0), 0.004));
    assert!(bare[0].y > 2.0 * bare[0].x);
    assert_valid_gltf([project.path("out/d")]);
}
