//! What the viewer draws.

use crate::support::{Project, art};
use bake_bundle::wind::Weather;
use bake_viewer::{Camera, Gpu, Look, Options, RgbaImage, Setup, Show, Viewer, direction};
use glam::{Vec3, vec3};
use serde_json::json;

const SIZE: [u32; 2] = [96, 96];
const MIDDLE: Vec3 = vec3(0.0, 4.0, 0.0);

/// An 8 m tree at the origin, from the pack `trees` or the atlas `far`.
fn lone(variant: &str, more: &str) -> Project {
    let project = Project::new();
    let manifest = format!(
        "[output]\ntextures = 'png'\n[wind]\n[atlas.far]\nsource = 'ArtSource/leaves.png'\nheight = 8\n\
         [layer.one]\ntable = 'ArtSource/one.csv'\n[pack.trees]\nsource = 'ArtSource/tree.glb'\n{more}"
    );
    project
        .manifest("scene", &manifest)
        .write("ArtSource/one.csv", format!("variant,x,y,z,yaw,scale\n{variant},0,0,0,0,1\n"))
        .write("ArtSource/tree.glb", art::tree("Oak", 8.0, "leaves.png").glb())
        .write("ArtSource/leaves.png", art::leaves(32, 20));
    project
}

fn viewer(project: &Project, look: Look) -> Viewer {
    let camera = Some(Camera::new(MIDDLE + Vec3::Z * 14.0, MIDDLE));
    let options = Options { look, camera, weather: Weather::STORM, size: SIZE, ..Default::default() };
    let setup = Setup { motion: true, ..options.setup() };
    Viewer::new(&Gpu::headless().unwrap(), setup, &project.bake("scene"), &options).unwrap()
}

fn picture(viewer: &mut Viewer) -> RgbaImage {
    viewer.picture(SIZE).unwrap().0
}

fn count(image: &RgbaImage, is: impl Fn([u8; 4]) -> bool) -> usize {
    image.pixels().filter(|pixel| is(pixel.0)).count()
}

fn area(image: &RgbaImage) -> usize {
    count(image, |pixel| pixel[3] > 0)
}

/// The pixels of the grey floor that the shadows darken.
fn shadow(viewer: &mut Viewer) -> Vec<usize> {
    let [lit, shadowed] = [false, true].map(|shadows| {
        viewer.view.shadows = shadows;
        picture(viewer)
    });
    let pairs = lit.pixels().zip(shadowed.pixels()).enumerate();
    pairs
        .filter(|(_, (lit, dark))| lit[0].abs_diff(lit[1]) < 8 && lit[0].saturating_sub(dark[0]) > 25)
        .map(|(at, _)| at)
        .collect()
}

#[test]
fn a_screenshot_frames_the_whole_model_and_its_camera_repeats_it() {
    let project = lone("trees/Oak", "");
    project.bake("scene");
    let shot = |file, more: &[&str]| {
        let args = ["view", "scene", "--json", "--size", "120x80", "--look", "neutral", "--screenshot", file];
        let report = project.run(&[&args, more].concat()).ok().json();
        (image::open(project.path(file)).unwrap().into_rgba8(), report)
    };
    let (first, report) = shot("a.png", &[]);
    assert_eq!(
        (first.dimensions(), &report["draws"], &report["triangles"]),
        ((120, 80), &json!(2), &json!(12))
    );
    let rows: Vec<_> =
        first.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(_, y, _)| y).collect();
    assert!(rows[0] > 0 && rows[rows.len() - 1] < 79 && rows[rows.len() - 1] - rows[0] > 40);
    let (second, _) = shot("b.png", &["--camera", report["camera"].as_str().unwrap()]);
    assert!(first.pixels().zip(second.pixels()).filter(|(a, b)| a[3] != b[3]).count() < 3);

    project.run(&["view", "scene", "--camera", "1,2,3"]).exits(2).says(&["the eye and then the target"]);
    project.run(&["view", "scene", "--tier", "ultra"]).fails(&["no tier `ultra`", "`default`"]);
}

#[test]
fn under_the_neutral_look_a_baked_texel_comes_out_as_it_went_in() {
    let bands = [[1, 7, 20, 255], [64, 118, 33, 255], [200, 150, 90, 255], [255, 254, 240, 255]];
    let project = lone("far/A", "");
    project.write("ArtSource/leaves.png", art::png(64, 64, |_, y| bands[y as usize / 16]));
    let mut viewer = viewer(&project, Look::Neutral);
    for yaw in [0.0, 110.0] {
        viewer.view.camera.eye = MIDDLE + direction(yaw, 0.0) * 12.0;
        let image = picture(&mut viewer);
        for (band, row) in bands.iter().zip([19, 38, 57, 76]) {
            let seen = image[(48, row)].0;
            assert!(seen.iter().zip(band).all(|(a, b)| a.abs_diff(*b) <= 1), "{seen:?} for {band:?}");
        }
    }
}

#[test]
fn wind_works_without_shadows_and_shadows_move_with_it() {
    let mut viewer = viewer(&lone("trees/Oak", ""), Look::Scenic);
    viewer.view.camera = Camera::new(vec3(4.0, 24.0, 6.0), vec3(4.0, 0.0, -2.0));
    let [(calm, before), (gusty, after)] = [0.0, 30.0].map(|time| {
        (viewer.view.moment.time, viewer.view.shadows) = (time, false);
        (picture(&mut viewer), shadow(&mut viewer))
    });
    assert!(calm != gusty);
    // Only the floor well away from the tree, where nothing but the shadow can change.
    let [before, after] =
        [before, after].map(|all| all.into_iter().filter(|at| at % 96 > 56).collect::<Vec<_>>());
    assert!(before.len() > 50 && before != after, "{} pixels of shadow", before.len());
}

#[test]
fn a_billboard_casts_a_whole_shadow_wherever_the_camera_stands() {
    let mut viewer = viewer(&lone("far/A", ""), Look::Scenic);
    viewer.view.sun = direction(0.0, 45.0);
    let areas = [0.0, 90.0, 180.0].map(|yaw| {
        viewer.view.camera = Camera::new(direction(yaw, 85.0) * 26.0, Vec3::ZERO);
        shadow(&mut viewer).len()
    });
    assert!(areas.iter().all(|&area| area > 400 && area.abs_diff(areas[0]) < areas[0] / 4), "{areas:?}");
}

#[test]
fn motion_follows_the_wind_and_turns_billboards_to_the_previous_camera() {
    let moving =
        |viewer: &mut Viewer| count(&picture(viewer), |[x, _, _, alpha]| alpha > 0 && x.abs_diff(128) > 3);
    let [mesh, billboard] = ["trees/Oak", "far/A"].map(|variant| {
        let mut viewer = viewer(&lone(variant, ""), Look::Neutral);
        (viewer.view.show, viewer.view.previous.1) = (Show::Motion, 22.0);
        assert!(moving(&mut viewer) > 100, "{variant} does not sway");
        viewer.view.previous = (Camera::new(MIDDLE + direction(25.0, 0.0) * 14.0, MIDDLE), 0.0);
        viewer.view.moment.strength = 0.0;
        moving(&mut viewer)
    });
    // Seen from a camera that circles it, a billboard stands still.
    assert!(mesh > 100 && billboard == 0, "{mesh}, {billboard}");
}

#[test]
fn each_instance_takes_the_lod_of_its_own_distance_and_scale() {
    let project = lone("trees/Oak", "billboard = 'far'");
    let switch = 9.0 * project.scene("scene").batches[0].extras.lods[0].distance;
    project.write("ArtSource/one.csv", "variant,x,y,z,scale\ntrees/Oak,0,0,0,9\ntrees/Oak,0,0,-1,1\n");
    let mut viewer = viewer(&project, Look::Neutral);
    let triangles = [0.87, 0.95, 1.01].map(|share| {
        viewer.view.camera = Camera::new(Vec3::Z * share * switch, Vec3::ZERO);
        viewer.picture(SIZE).unwrap().1.triangles
    });
    assert_eq!(triangles, [12 + 2, 12 + 2 + 2, 2 + 2]);
}

/// The pixels that are covered from `distance`, through a lens that keeps `radius` metres in the picture.
fn cover(viewer: &mut Viewer, distance: f32, radius: f32) -> f32 {
    let field_of_view = 2.0 * (radius / distance).atan().to_degrees();
    viewer.view.camera = Camera { eye: direction(0.0, 40.0) * distance, target: Vec3::ZERO, field_of_view };
    viewer.picture([256; 2]).unwrap().0.pixels().map(|pixel| f32::from(pixel[3]) / 255.0).sum()
}

#[test]
fn levels_cross_fade_and_the_last_fades_out() {
    let project = lone("trees/Oak", "billboard = 'far'\nbillboard_distance = 800");
    project.edit("manifests/scene.toml", "[layer.one]", "[layer.one]\ndraw_distance = 1600");
    let mut viewer = viewer(&project, Look::Neutral);
    let [mesh, both, billboard, fading, gone] =
        [700.0, 750.0, 800.0, 1500.0, 1600.1].map(|distance| cover(&mut viewer, distance, 10.0));
    assert!((billboard / mesh - 1.0).abs() > 0.1, "the levels must differ for this to show a fade");
    assert!((2.0 * both / (mesh + billboard) - 1.0).abs() < 0.02, "{mesh}, {both}, {billboard}");
    assert!((fading / billboard - 0.5).abs() < 0.02 && gone == 0.0, "{billboard}, {fading}, {gone}");
}

#[test]
fn instances_plain_nodes_and_merged_billboards_thin_with_distance_and_keep_their_cover() {
    for (variant, geometry) in [("trees/Oak", "meshopt"), ("trees/Oak", "plain"), ("far/A", "meshopt")] {
        for (keeps, expected) in [(true, 0.85..1.15), (false, 0.4..0.65)] {
            let project = lone(variant, "");
            project.edit("manifests/scene.toml", "[output]", &format!("[output]\ngeometry = '{geometry}'"));
            let scatter = format!(
                "variants = ['{variant}']\ncount = 32\nradius = 150\nspacing = 20\nthinning = [2000]\n\
                 draw_distance = 4000\nkeep_cover = {keeps}"
            );
            project.edit("manifests/scene.toml", "table = 'ArtSource/one.csv'", &scatter);
            let mut viewer = viewer(&project, Look::Neutral);
            let [all, thinned, none] =
                [1500.0, 3000.0, 4500.0].map(|distance| cover(&mut viewer, distance, 170.0));
            assert!(
                expected.contains(&(thinned / all)) && none == 0.0,
                "{variant}, {geometry}: {all}, {thinned}, {none}"
            );
        }
    }
}

#[test]
fn leaves_dissolve_near_the_camera() {
    let mut viewer = viewer(&lone("far/A", ""), Look::Scenic);
    viewer.view.moment.strength = 0.0;
    let green = [2.0, 0.9, 0.3].map(|distance| {
        viewer.view.camera = Camera::new(MIDDLE + Vec3::Z * distance, MIDDLE - Vec3::Z * 20.0);
        count(&picture(&mut viewer), |[_, g, b, _]| g / 3 * 2 > b) as f32 / (96.0 * 96.0)
    });
    assert!(green[0] == 1.0 && (0.3..0.7).contains(&green[1]) && green[2] == 0.0, "{green:?}");
}

#[test]
fn a_draw_without_a_representative_is_pink() {
    let project = lone("trees/Oak", "");
    let mut viewer = viewer(&project, Look::Neutral);
    let pink = |viewer: &mut Viewer| count(&picture(viewer), |pixel| pixel == [255, 0, 255, 255]);
    assert_eq!(pink(&mut viewer), 0);
    let bundle = project.bake("scene");
    project.edit("out/scene/materials.gltf", "WIND_TRUNK", "SOMETHING_ELSE");
    viewer.reload(&bundle, &Options::default()).unwrap();
    assert!((50..area(&picture(&mut viewer)) / 2).contains(&pink(&mut viewer)));
}

#[test]
fn a_normal_map_has_red_right_and_green_up_and_is_mirrored_on_a_back_face() {
    let project = lone("trees/Card", "");
    let mut gltf = art::Gltf::new();
    let pbr = json!({ "baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0 });
    let normals = json!({ "index": gltf.texture("normals.png") });
    let material = json!({ "pbrMetallicRoughness": pbr, "normalTexture": normals, "doubleSided": true });
    let material = gltf.push("materials", material);
    let primitives = [gltf.quads(&[[[-4., 0., 0.], [4., 0., 0.], [4., 8., 0.], [-4., 8., 0.]]], material)];
    let mesh = gltf.push("meshes", json!({ "primitives": primitives }));
    gltf.root(json!({ "name": "Card", "mesh": mesh }));
    let halves = art::png(16, 16, |_, y| if y < 8 { [128, 240, 190, 255] } else { [240, 128, 190, 255] });
    project.write("ArtSource/tree.glb", gltf.glb()).write("ArtSource/normals.png", halves);
    let mut viewer = viewer(&project, Look::Neutral);
    for (side, row, toward) in
        [(1.0, 36, Vec3::Y), (1.0, 60, Vec3::X), (-1.0, 36, -Vec3::Y), (-1.0, 60, -Vec3::X)]
    {
        viewer.view.camera.eye.z = 14.0 * side;
        let [facing, away] = [toward, -toward].map(|sun| {
            viewer.view.sun = sun;
            picture(&mut viewer)[(48, row)][1]
        });
        assert!(facing > away.saturating_add(60), "side {side}, sun {toward}: {facing}, {away}");
    }
}

#[test]
fn a_card_with_bent_normals_and_its_billboard_are_as_bright_from_behind() {
    let mut gltf = art::tree("Oak", 8.0, "leaves.png");
    let card = gltf.quads(&[[[-3.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 8.0, 0.0], [-3.0, 8.0, 0.0]]], 1);
    gltf.json["meshes"][0]["primitives"] = serde_json::json!([card]);
    gltf.set(0, "NORMAL", |_| [0.0, 1.0, 0.0]);
    let backs = ["flip", "copy"].map(|how| format!("material.Leaves.back_faces = '{how}'"));
    for (keys, is_alike) in [
        ("", true),
        (&backs[0], false),
        (&backs[1], true),
        ("billboard = true\nbillboard_distance = 1", true),
    ] {
        let project = lone("trees/Oak", keys);
        let mut viewer = viewer(project.write("ArtSource/tree.glb", gltf.glb()), Look::Neutral);
        viewer.view.shadows = false;
        let [front, back] = [14.0, -14.0].map(|z| {
            viewer.view.camera = Camera::new(MIDDLE + Vec3::Z * z, MIDDLE);
            let picture = picture(&mut viewer);
            let green: f32 =
                picture.pixels().filter(|pixel| pixel[3] == 255).map(|pixel| f32::from(pixel[1])).sum();
            green / count(&picture, |pixel| pixel[3] == 255) as f32
        });
        assert_eq!((back / front - 1.0).abs() < 0.05, is_alike, "{keys}: {front} and {back}");
    }
}
