//! Cards that are cut to their picture's outline, and drawn in an order that hides most.

use crate::lods;
use crate::support::art::{self, Gltf};
use crate::support::{Project, assert_valid_gltf};
use bake_bundle::reader::Primitive;
use bake_viewer::{Camera, Options};
use glam::{Vec2, Vec3, vec2, vec3};
use serde_json::json;

const SIDE: u32 = 128;

/// A leaf that stands on the picture's lower side, with a hair of one texel to its left.
fn shows(x: u32, y: u32) -> bool {
    let from_middle = (vec2(x as f32, y as f32) - vec2(70.0, 80.0)) / vec2(34.0, 50.0);
    from_middle.length() < 1.0 || y == 90 && (25..70).contains(&x)
}

/// Two metres square, and folded by `fold` metres along a diagonal.
fn place(uv: Vec2, fold: f32) -> Vec3 {
    vec3(2.0 * uv.x, 2.0 - 2.0 * uv.y, fold * (uv.x + uv.y - 1.0).abs())
}

fn card(fold: f32) -> [[f32; 3]; 4] {
    [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|uv| place(uv.into(), fold).to_array())
}

/// Its vertex colours are its place.
fn project(cards: &[[[f32; 3]; 4]], keys: &str) -> Project {
    let mut gltf: Gltf = art::tree("Fern", 2.0, "leaves.png");
    gltf.json["meshes"][0]["primitives"] = json!([gltf.quads(cards, 1)]);
    gltf.set(0, "COLOR_0", |[x, y, _]| [x / 4.0, 1.0, y / 2.0]);
    let project = art::pack(&gltf, keys);
    project.write("ArtSource/leaves.png", picture());
    project
}

fn picture() -> Vec<u8> {
    art::png(SIDE, SIDE, |x, y| [60, 140, 40, 255 * u8::from(shows(x, y))])
}

fn leaves(project: &Project) -> Primitive {
    let mut scene = project.scene("p");
    let mesh = scene.batches[0].meshes().next().unwrap();
    scene.meshes[mesh].primitives.pop().unwrap()
}

fn corners<T: Copy>(primitive: &Primitive, values: &[T]) -> Vec<[T; 3]> {
    primitive.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| values[at as usize])).collect()
}

/// The share of the picture that the triangles cover.
fn area(primitive: &Primitive) -> f32 {
    let triangles = corners(primitive, primitive.uvs(0).unwrap());
    triangles.into_iter().map(|[a, b, c]| (c - a).perp_dot(b - a) / 2.0).sum()
}

/// Where the card shows a UV, if it does.
fn find(primitive: &Primitive, uv: Vec2) -> Option<Vec3> {
    let triangles = corners(primitive, primitive.uvs(0).unwrap());
    triangles.into_iter().zip(corners(primitive, primitive.positions())).find_map(|([a, b, c], places)| {
        let at = glam::Mat2::from_cols(b - a, c - a).inverse() * (uv - a);
        let is_inside = at.min_element() >= -1e-4 && at.element_sum() <= 1.0001;
        is_inside.then(|| places[0] + (places[1] - places[0]) * at.x + (places[2] - places[0]) * at.y)
    })
}

#[test]
fn a_cut_card_shows_every_texel_where_it_was_in_less_area() {
    for (keys, fold, most_area, triangles) in [
        ("cards = 'trim'", 0.0, 0.6, 2..=2),
        ("cards = 'cut'", 0.0, 0.52, 3..=8),
        ("cards = 'trim'", 0.6, 0.75, 2..=2),
        ("cards = 'cut'", 0.6, 0.55, 3..=8),
    ] {
        let project = project(&[card(fold)], &format!("{keys}\n[wind]"));
        let (leaves, case) = (leaves(&project), format!("{keys}, folded by {fold}"));
        assert!(
            triangles.contains(&leaves.triangles()) && area(&leaves) < most_area,
            "{case}: {}",
            area(&leaves)
        );
        let shift = vec3(1.0, 0.0, 0.0) * (leaves.positions()[0].x - 2.0 * leaves.uvs(0).unwrap()[0].x);
        let shift = shift.with_z(leaves.positions()[0].z - place(leaves.uvs(0).unwrap()[0], fold).z);
        for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)).filter(|&(x, y)| shows(x, y))
        {
            for corner in [vec2(0.01, 0.01), vec2(0.99, 0.01), vec2(0.01, 0.9), vec2(0.99, 0.9)] {
                let uv = (vec2(x as f32, y as f32) + corner) / SIDE as f32;
                let found = find(&leaves, uv).unwrap_or_else(|| panic!("{case}: texel {x}, {y} is lost"));
                let allowed = if fold == 0.0 { 0.001 } else { 0.045 };
                assert!((found - shift).distance(place(uv, fold)) < allowed, "{case}: {uv} is at {found}");
            }
        }
        let (colors, uvs) = (leaves.attribute::<3>("COLOR_0").unwrap(), leaves.uvs(0).unwrap());
        let weights = leaves.attribute::<4>(bake_bundle::wind::WEIGHTS_ATTRIBUTE).unwrap();
        let top = (0..uvs.len()).min_by(|&a, &b| uvs[a].y.total_cmp(&uvs[b].y)).unwrap();
        for ((color, uv), own) in colors.iter().zip(uvs).zip(weights) {
            assert!(Vec3::from(*color).distance(vec3(uv.x / 2.0, 1.0, 1.0 - uv.y)) < 1e-3, "{case}");
            // Its foot stays put, and its lean rises evenly from there.
            let lean = weights[top][0] * (1.0 - uv.y) / (1.0 - uvs[top].y);
            assert!(weights[top][0] > 0.1 && (own[0] - lean).abs() < 0.01, "{case}: {own:?} at {uv}");
        }
        assert_valid_gltf([project.path("out/p")]);
    }
}

#[test]
fn by_default_only_what_is_meant_for_a_distance_is_cut_and_it_gains_no_triangles() {
    let layer = "[layer.ferns]\nvariants = ['p/*']\ncount = 3\nradius = 9";
    for (keys, is_cut, has_more) in [
        ("", false, false),
        (layer, false, false),
        (&format!("{layer}\ndraw_distance = 50"), true, false),
        ("lods = [0.5]", true, false),
        ("lods = [0.5]\ncards = 'cut'", true, true),
        ("lods = [0.5]\ncards = 'keep'", false, false),
    ] {
        let leaves = leaves(&project(&[card(0.0)], keys));
        assert_eq!((area(&leaves) < 0.999, leaves.triangles() > 2), (is_cut, has_more), "{keys}");
    }
}

#[test]
fn a_card_with_a_modelled_back_is_cut_alike_on_both_sides() {
    let mut gltf: Gltf = art::tree("Fern", 2.0, "leaves.png");
    let mut quad = gltf.quads(&[card(0.0)], 1);
    quad["indices"] = gltf.indices(&[0, 1, 2, 0, 2, 3, 2, 1, 0, 3, 2, 0]).into();
    gltf.json["meshes"][0]["primitives"] = json!([quad]);
    let project = art::pack(&gltf, "cards = 'trim'");
    project.write("ArtSource/leaves.png", picture());
    let leaves = leaves(&project);
    let turns = corners(&leaves, leaves.uvs(0).unwrap()).into_iter().map(|[a, b, c]| (c - a).perp_dot(b - a));
    let both_sides = turns.map(f32::abs).sum::<f32>() / 2.0;
    assert!(leaves.triangles() == 4 && both_sides < 1.2 && area(&leaves).abs() < 1e-4, "{both_sides}");
}

#[test]
fn the_viewer_counts_the_fragments_that_cutting_saves() {
    let fragments = |keys| {
        let project = project(&[card(0.0)], keys);
        let options = Options {
            camera: Some(Camera::new(vec3(1.0, 1.0, 10.0), vec3(1.0, 1.0, 0.0))),
            size: [100, 100],
            fast: true,
            ..Default::default()
        };
        bake_viewer::measure(&project.bake("p"), &options).unwrap().fragments as f32
    };
    let (whole, side) = (fragments("cards = 'keep'"), 10.0 / 22.5f32.to_radians().tan());
    assert!((whole / (side * side) - 1.0).abs() < 0.05, "{whole}");
    assert!(fragments("cards = 'trim'") < 0.62 * whole);
}

#[test]
fn a_seam_between_cards_stays_shut() {
    let beside = card(0.0).map(|[x, y, z]| [x + 2.0, y, z]);
    let leaves = leaves(&project(&[card(0.0), beside], "cards = 'trim'"));
    let on_sides = leaves.uvs(0).unwrap().iter().filter(|uv| uv.fract() == Vec2::ZERO);
    assert!(area(&leaves) < 1.9 && on_sides.count() >= 4, "{:?}", leaves.uvs(0));
}

#[test]
fn the_outer_leaves_of_a_crown_are_drawn_first() {
    let project = art::pack(&lods::leafy("Oak"), "");
    let leaves = leaves(&project);
    let depths: Vec<_> = corners(&leaves, leaves.positions())
        .iter()
        .map(|[a, ..]| 2.0 - a.distance(vec3(0.0, 5.5, 0.0)))
        .collect();
    let [first, last] = [&depths[..300], &depths[900..]].map(|depths| depths.iter().sum::<f32>() / 300.0);
    assert!(depths.len() == 1200 && last > first + 0.5, "{first} m and {last} m deep");
}
