//! Mips that keep the look of each part of a picture that a mesh shows.

use crate::support::art::{self, Gltf};
use crate::support::{Project, shared_art};
use crate::textures::levels;
use bake_texture::{RgbaImage, srgb};
use glam::{Vec2, Vec4, vec2};
use serde_json::{Value, json};

/// The least and greatest UV of a card.
type Part = [[f32; 2]; 2];

const BOUGHS: Part = [[0.0, 0.0], [0.5, 1.0]];
const SPRIGS: Part = [[0.5, 0.0], [1.0, 1.0]];

/// Dark, dense boughs on the left and pale, thin sprigs on the right.
fn boughs_and_sprigs() -> Vec<u8> {
    art::png(256, 256, |x, y| {
        let (wave, lean) = (libm::sinf(y as f32 / 9.0 + (x / 13) as f32) * 4.0, y as f32 * 0.21);
        match x < 128 {
            true if (x % 64).abs_diff(32).pow(2) + (y % 64).abs_diff(32).pow(2) < 750 => [50, 110, 40, 255],
            false if (x as f32 + wave + lean) % 13.0 < 2.2 => [110, 170, 60, 255],
            _ => [0; 4],
        }
    })
}

/// One card of a metre for each part, in a row.
fn cards(parts: &[Part], alpha_mode: &str) -> Gltf {
    let mut gltf = Gltf::new();
    let pbr = json!({ "baseColorTexture": { "index": gltf.texture("leaves.png") } });
    let material = json!({ "name": "Leaves", "pbrMetallicRoughness": pbr, "alphaMode": alpha_mode });
    let material = gltf.push("materials", material);
    let card =
        |index| [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|[x, y]| [x, y, index as f32 / 64.0]);
    let primitive = gltf.quads(&Vec::from_iter((0..parts.len()).map(card)), material);
    let mesh = gltf.push("meshes", json!({ "primitives": [primitive] }));
    gltf.root(json!({ "name": "Bush", "mesh": mesh }));
    gltf.set(0, "TEXCOORD_0", |[x, y, z]| {
        let part = parts[(z * 64.0) as usize];
        [part[x as usize][0], part[y as usize][1]]
    });
    gltf
}

fn project(gltf: &Gltf, picture: &[u8], keys: &str) -> Project {
    let project = Project::new();
    project.write("ArtSource/bush.glb", gltf.glb()).write("ArtSource/leaves.png", picture);
    project.manifest("tree", &format!("[pack.bush]\nsource = 'ArtSource/bush.glb'\n{keys}"));
    project
}

/// Linear colour and alpha, as a repeating bilinear sampler gives them.
fn sample(level: &RgbaImage, uv: Vec2) -> Vec4 {
    let size = vec2(level.width() as f32, level.height() as f32);
    let (first, part) = ((uv * size - 0.5).floor(), (uv * size - 0.5).fract_gl());
    let texel = |x: f32, y: f32| {
        let at = (first + vec2(x, y)).rem_euclid(size).as_uvec2();
        let [r, g, b, a] = level[(at.x, at.y)].0;
        Vec4::new(srgb::to_linear(r), srgb::to_linear(g), srgb::to_linear(b), f32::from(a) / 255.0)
    };
    let row = |y| texel(0.0, y).lerp(texel(1.0, y), part.x);
    row(0.0).lerp(row(1.0), part.y)
}

/// The share of a card that passes the test, and its brightness there. `opacity` is by the card's height.
fn look(level: &RgbaImage, [least, most]: Part, opacity: &dyn Fn(f32) -> f32) -> [f32; 2] {
    const COUNT: u32 = 40_000;
    let (mut passing, mut light) = (0.0, 0.0);
    for index in 0..COUNT {
        let at = (glam::dvec2(0.754_877_666_2, 0.569_840_291) * f64::from(index)).fract().as_vec2();
        let color = sample(level, Vec2::from(least) + (Vec2::from(most) - Vec2::from(least)) * at);
        if color.w * opacity(at.y) >= 0.5 {
            (passing, light) = (passing + 1.0, light + color.dot(Vec4::new(0.2126, 0.7152, 0.0722, 0.0)));
        }
    }
    [passing / COUNT as f32, light / passing]
}

#[track_caller]
fn assert_kept(project: &Project, parts: &[Part], opacity: &dyn Fn(f32) -> f32) {
    let source = bake_texture::decode(&std::fs::read(project.path("ArtSource/leaves.png")).unwrap()).unwrap();
    let levels = levels(project);
    for &part in parts {
        // The source is black under its alpha, which the first level no longer is.
        let expected = [look(&source, part, opacity)[0], look(&levels[0], part, opacity)[1]];
        for level in levels.iter().filter(|level| level.width() >= 16) {
            let found = look(level, part, opacity);
            let [coverage, brightness] = [0, 1].map(|i| (found[i] / expected[i] - 1.0).abs());
            let size = level.width();
            assert!(coverage <= 0.03 && brightness <= 0.05, "{part:?} at {size}: {found:?} for {expected:?}");
        }
    }
}

#[test]
fn sprigs_keep_their_look_beside_boughs_whoever_else_shows_them() {
    let whole = [[0.0; 2], [1.0; 2]];
    for parts in [&[SPRIGS][..], &[BOUGHS, SPRIGS], &[whole, SPRIGS]] {
        for keys in ["", "textures = 'etc1s'"] {
            assert_kept(&project(&cards(parts, "MASK"), &boughs_and_sprigs(), keys), parts, &|_| 1.0);
        }
    }
}

#[test]
fn a_whole_picture_keeps_its_coverage_between_the_texels_under_a_high_cutoff() {
    let whole = [[[0.0; 2], [1.0; 2]]];
    let place = |leaf: u32| blake3::hash(&leaf.to_le_bytes()).as_bytes().map(u32::from);
    let leaves = Vec::from_iter((0..560).map(place));
    let is_leaf =
        |x: u32, y: u32| leaves.iter().any(|at| 3 * x.abs_diff(at[0]).pow(2) + y.abs_diff(at[1]).pow(2) < 16);
    let picture = art::png(256, 256, |x, y| if is_leaf(x, y) { [60, 200, 40, 255] } else { [0; 4] });
    let mut gltf = cards(&whole, "MASK");
    gltf.set(0, "COLOR_0", |_| [1.0, 1.0, 1.0, 0.6]);
    let levels = levels(&project(&gltf, &picture, ""));
    let coverage = |level| look(level, whole[0], &|_| 0.6)[0];
    for level in levels.iter().filter(|level| level.width() >= 32) {
        // The coverage on a regular grid comes first, and in smaller levels the two cannot agree.
        let ratio = coverage(level) / coverage(&levels[0]);
        assert!((ratio - 1.0).abs() < 0.03, "{ratio} at {}", level.width());
    }
}

#[test]
fn packs_that_share_a_picture_share_its_texture_and_keep_their_looks() {
    let keys = "[pack.other]\nsource = 'ArtSource/other.glb'";
    let project = project(&cards(&[SPRIGS], "MASK"), &boughs_and_sprigs(), keys);
    project.write("ArtSource/other.glb", cards(&[BOUGHS], "MASK").glb());
    assert_kept(&project, &[BOUGHS, SPRIGS], &|_| 1.0);
    assert_eq!(project.scene("tree").textures.len(), 1);
}

#[test]
fn vertex_alpha_counts_toward_the_cutoff() {
    let opacities: [&dyn Fn(f32) -> f32; 2] = [&|_| 0.7, &|height| 1.0 - 0.45 * height];
    for opacity in opacities {
        let mut gltf = cards(&[BOUGHS, SPRIGS], "MASK");
        gltf.set(0, "COLOR_0", |[_, y, _]| [1.0, 1.0, 1.0, opacity(y)]);
        assert_kept(&project(&gltf, &boughs_and_sprigs(), ""), &[BOUGHS, SPRIGS], opacity);
    }
}

#[test]
fn what_no_triangle_shows_never_bleeds_in_however_the_uvs_reach_it() {
    const GREEN: [u8; 4] = [40, 120, 30, 255];
    let is_green = |x, y| (37..59).contains(&x) && (10..200).contains(&y);
    let picture = art::png(256, 256, |x, y| if is_green(x, y) { GREEN } else { [255; 4] });
    let strip = [[37.0, 10.0], [59.0, 200.0]].map(|uv: [f32; 2]| uv.map(|texels| texels / 256.0));
    let moved = |change: fn([f32; 2]) -> [f32; 2]| strip.map(change);
    let transform = json!({ "KHR_texture_transform": { "offset": [0.125, 0.0], "scale": [0.5, 2.0] } });
    let cases = [
        (strip, 10497, Value::Null, ""),
        (strip, 10497, Value::Null, "max_texture = 50"),
        (moved(|[u, v]| [u + 3.0, v - 7.0]), 10497, Value::Null, ""),
        (moved(|[u, v]| [2.0 - u, -v]), 33648, Value::Null, ""),
        (moved(|[u, v]| [2.0 * u - 0.25, v / 2.0]), 33071, transform, ""),
        // A gradient's line, and a palette's point.
        (moved(|[_, v]| [0.2, v]), 10497, Value::Null, ""),
        (moved(|_| [0.2, 0.3]), 10497, Value::Null, ""),
    ];
    for (index, (part, wrap, extensions, keys)) in cases.into_iter().enumerate() {
        let mut gltf = cards(&[part], "OPAQUE");
        gltf.json["textures"][0]["sampler"] =
            gltf.push("samplers", json!({ "wrapS": wrap, "wrapT": wrap })).into();
        if !extensions.is_null() {
            gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = extensions;
        }
        for level in levels(&project(&gltf, &picture, keys)).iter().filter(|level| level.width() < 256) {
            let edges = if index < 5 { &strip[..] } else { &[] };
            for &uv in edges.iter().chain(&[[0.2, 0.3]]) {
                // A sampler that does not repeat reads nothing of the far side.
                let margin = if wrap == 10497 { 0.0 } else { 0.5 / level.width() as f32 };
                let uv = Vec2::from(uv).max(Vec2::splat(margin)).min(Vec2::splat(1.0 - margin));
                let found = sample(level, uv).to_array().map(srgb::from_linear);
                let is_green = (0..3).all(|c| found[c].abs_diff(GREEN[c]) <= 6);
                assert!(is_green, "case {index}: {found:?} at {uv:?} of {} texels", level.width());
            }
        }
    }
}

#[test]
fn a_mesh_edit_redoes_the_texture_only_if_it_shows_other_texels() {
    let project = project(&cards(&[BOUGHS, SPRIGS], "MASK"), &boughs_and_sprigs(), "");
    let redoes_texture = |parts: &[Part]| {
        project.write("ArtSource/bush.glb", cards(parts, "MASK").glb()).bake("tree");
        let steps = project.run(&["why", "tree", "--json"]).ok().json()["bundles"][0]["redone"].take();
        steps.as_array().unwrap().iter().any(|step| step["stage"] == "texture")
    };
    project.bake("tree");
    assert!(!redoes_texture(&[SPRIGS, BOUGHS, SPRIGS, [[1.5, 1.0], [1.0, 0.0]]]));
    assert!(redoes_texture(&[SPRIGS]));
}

#[test]
fn wild_uvs_bake() {
    let parts = [[[-1e30, 0.0], [1e30, 1e-30]], [[0.1, -4e4], [0.2, 4e4]], [[0.9, 0.5], [7.3, 0.5]]];
    for alpha_mode in ["MASK", "OPAQUE"] {
        let mut gltf = cards(&parts, alpha_mode);
        gltf.set(0, "COLOR_0", |[x, ..]| [1.0, 1.0, 1.0, x]);
        assert_eq!(levels(&project(&gltf, &art::leaves(36, 0), "")).len(), 6);
    }
}

#[test]
#[ignore = "needs ../shared/art"]
fn real_grass_on_a_white_palette_stays_green() {
    let project = Project::new();
    let source = shared_art("nature/quaternius-draco/grass-1.glb");
    project.manifest("tree", &format!("[pack.grass]\nsource = {source:?}"));
    for level in levels(&project) {
        let color = sample(&level, vec2(0.19, 0.6));
        assert!(color.z < 0.15 && color.y > 2.0 * color.z, "{color} at {} texels", level.width());
    }
}
