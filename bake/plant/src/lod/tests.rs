use super::*;
use crate::raster::specimens::*;
use crate::raster::{Camera, Sample};
use crate::switch;
use bake_bundle::gltf::Mode;
use bake_import::model::{Attribute, Primitive};
use glam::{Vec3, vec3};
use std::sync::Arc;

fn chain(variant: &Model, shares: &[f64]) -> LodChain {
    let settings = Settings { shares: shares.to_vec(), billboard: Some(Picture::Atlas) };
    build(&context(), variant, &settings).unwrap()
}

fn distances(chain: &LodChain) -> Vec<f32> {
    switch::distances(
        &chain.measurements,
        &switch::Settings { billboard_texel: Some(7.0 / 256.0), ..Default::default() },
    )
}

/// What is seen of a mesh from three sides that no LOD was made from.
fn seen(variant: &Model, mesh: &Mesh) -> Vec<Sample> {
    let scene = scene(variant, mesh);
    let view = |yaw| {
        let camera = Camera::framing(&scene.positions, Camera::orbit(yaw, 0.01), 0.03, 0);
        let render = scene.render(&camera, true);
        render.triangles().filter_map(|(pixel, _)| render.sample(pixel)).collect::<Vec<_>>()
    };
    [0.07, 0.39, 0.76].into_iter().flat_map(view).collect()
}

/// How much more of what `counts` a LOD shows than the full mesh.
fn ratio(variant: &Model, lod: &Mesh, counts: impl Fn(&Sample) -> bool) -> f32 {
    let [lod, full] =
        [lod, &variant.lods[0]].map(|mesh| seen(variant, mesh).into_iter().filter(&counts).count());
    lod as f32 / full as f32
}

#[test]
fn a_crown_keeps_its_area_outline_and_trunk_within_the_budget() {
    let tree = tree();
    let chain = chain(&tree, &[0.5, 0.25]);
    assert_eq!((chain.meshes.len(), &chain.shortfall), (2, &None));
    for (mesh, budget, tolerance) in [(&chain.meshes[0], 1160, 0.05), (&chain.meshes[1], 580, 0.05)] {
        assert!((budget * 9 / 10..=budget).contains(&mesh.triangles()), "{}", mesh.triangles());
        let (area, trunk) =
            (ratio(&tree, mesh, |_| true), ratio(&tree, mesh, |sample| sample.position.y < 2.5));
        assert!((area - 1.0).abs() < tolerance && (trunk - 1.0).abs() < 0.2, "{area}, trunk {trunk}");
        let ([least, most], [full_least, full_most]) =
            (mesh.extent().corners(), tree.lods[0].extent().corners());
        assert!(least.abs_diff_eq(full_least, 0.4) && most.abs_diff_eq(full_most, 0.4), "{least} {most}");
        assert_eq!(least.y, 0.0);
    }
    let [first, second, billboard] = distances(&chain).try_into().unwrap();
    assert!(7.0 <= first && first < second && second < billboard, "{first} {second}");
}

#[test]
fn a_few_flowers_among_the_leaves_keep_their_share_of_the_colour() {
    let centre = vec3(0.0, 2.0, 0.0);
    let bush = variant([
        (crown(900, 0.4, centre, 1.8), leaf([0.0, 0.4, 0.0])),
        (crown(150, 0.25, centre, 2.0), leaf([0.9, 0.0, 0.0])),
    ]);
    let flowers = ratio(&bush, &chain(&bush, &[0.2]).meshes[0], |sample| sample.color.x > 0.5);
    assert!((0.7..1.3).contains(&flowers), "{flowers}");
}

#[test]
fn what_is_hidden_goes_first() {
    let inside = crown(300, 0.2, vec3(0.0, 5.0, 0.0), 0.5);
    let mut shell = plain([1.0; 3]);
    shell.gltf.double_sided = true;
    let tree = variant([(trunk(1.0, 10.0), shell), (inside, leaf([1.0; 3]))]);
    let triangles = |mesh: &Mesh, material| {
        mesh.primitives
            .iter()
            .filter(|part| part.material == material)
            .map(Primitive::triangles)
            .sum::<usize>()
    };
    let lod = &chain(&tree, &[0.05]).meshes[0];
    assert!(triangles(lod, 0) > 3 * triangles(lod, 1), "{} {}", triangles(lod, 0), triangles(lod, 1));
}

#[test]
fn leaves_with_copied_back_faces_are_still_seen_from_behind() {
    let mut cards = crown(400, 0.4, vec3(0.0, 2.0, 0.0), 2.0);
    cards.attributes.remove("NORMAL");
    cards.indices.extend(cards.indices.clone().into_iter().rev());
    let bush = variant([(cards, plain([1.0; 3]))]);
    let lod = &chain(&bush, &[0.25]).meshes[0];
    let scene = scene(&bush, lod);
    let camera = Camera::framing(&scene.positions, Camera::orbit(0.3, 0.0), 0.03, 0);
    assert_eq!(scene.render(&camera, true).area(), scene.render(&camera, false).area());
    assert!(lod.triangles() <= 1200 && (ratio(&bush, lod, |_| true) - 1.0).abs() < 0.05);
}

#[test]
fn two_materials_of_one_solid_do_not_come_apart() {
    let whole = trunk(1.0, 3.0);
    let (low, high) = whole.indices.split_at(whole.indices.len() / 2);
    let rock = variant([(whole.subset(low), plain([0.2; 3])), (whole.subset(high), plain([0.9; 3]))]);
    let lod = &chain(&rock, &[0.2]).meshes[0];
    let [low, high] = [0, 1].map(|part| &lod.primitives[part].positions);
    let rim: Vec<_> = low.iter().filter(|position| position.y > 1.4).collect();
    assert!(rim.len() >= 3 && rim.iter().all(|position| high.contains(position)));
}

#[test]
fn other_attributes_and_lines_survive() {
    let mut tree = tree();
    let leaves = &mut Arc::make_mut(&mut tree.lods[0]).primitives[1];
    let values = leaves.attributes["TEXCOORD_0"].values.iter().step_by(2).map(|u| 5.0 + u).collect();
    leaves.attributes.insert("_SWAY".into(), Attribute { width: 1, values });
    let line = Primitive {
        mode: Mode::Lines,
        positions: vec![Vec3::ZERO, Vec3::Y],
        indices: vec![0, 1],
        ..Default::default()
    };
    Arc::make_mut(&mut tree.lods[0]).primitives.push(line.clone());
    let lod = &chain(&tree, &[0.25]).meshes[0];
    let (uvs, sway) = (lod.primitives[1].uvs(0).unwrap(), &lod.primitives[1].attributes["_SWAY"].values);
    assert!(uvs.len() == sway.len() && uvs.iter().zip(sway).all(|(uv, &sway)| sway == 5.0 + uv.x));
    assert_eq!(lod.primitives[2], line);
}

#[test]
fn what_cannot_be_simplified_is_said_and_not_listed() {
    let mut invisible = leaf([1.0; 3]);
    invisible.gltf.alpha_cutoff = Some(2.0);
    let card = || sheets(1, [1, 1], |_, uv| uv.extend(0.0));
    let point = sheets(3, [2, 2], |_, _| Vec3::ONE);
    let lines = Primitive { mode: Mode::Lines, ..card() };
    for part in [
        (card(), leaf([1.0; 3])),
        (crown(50, 1.0, Vec3::Y, 1.0), invisible),
        (point, plain([1.0; 3])),
        (lines, plain([1.0; 3])),
    ] {
        let chain = chain(&variant([part]), &[0.5]);
        assert!(chain.meshes.is_empty() && chain.shortfall.as_deref() == Some("no LOD at 0.5"));
        assert!(distances(&chain)[0] > 0.0 && distances(&chain)[0].is_finite());
    }
    let chain = chain(&tree(), &[0.001]);
    let share = notes::rounded(chain.meshes[0].triangles() as f64 / 2320.0);
    assert_eq!(chain.shortfall, Some(format!("the LOD at 0.001 has {share}")));
}

#[test]
fn a_flat_patch_of_ground_is_simplified_too() {
    let patch = variant([(sheets(1, [20, 20], |_, uv| vec3(uv.x, 0.0, -uv.y)), plain([1.0; 3]))]);
    let lod = &chain(&patch, &[0.1]).meshes[0];
    assert!(lod.triangles() <= 80 && lod.extent().max.abs_diff_eq(Vec3::X, 0.02));
}

/// A tree whose own LOD has only its first `cards`, twice.
fn with_own_lod(cards: usize) -> Model {
    let mut tree = tree();
    let mut own = Mesh::clone(&tree.lods[0]);
    own.primitives[1].indices.drain(..6 * (1000 - cards));
    tree.lods.extend([own.clone().into(), own.into()]);
    tree
}

#[test]
fn the_artists_lods_come_first_and_a_worse_one_begins_farther_away() {
    let tree = with_own_lod(950);
    let good = chain(&tree, &[0.99, 0.25]);
    assert!(
        good.meshes.len() == 2 && good.meshes[0] == *tree.lods[1] && good.notes.len() == 2,
        "{:?}",
        good.notes
    );
    let bald = chain(&with_own_lod(300), &[]);
    assert!(
        bald.meshes[0].triangles() == 920 && bald.notes[0].contains("changes its look"),
        "{:?}",
        bald.notes
    );
    assert!(distances(&bald)[0] > 2.0 * distances(&good)[0]);
}

#[test]
fn an_artists_lod_that_would_pop_is_made_anew_when_lods_are_asked_for() {
    let tree = with_own_lod(300);
    let chain = chain(&tree, &[0.2]);
    let counts: Vec<_> = chain.meshes.iter().map(Mesh::triangles).collect();
    assert!(
        matches!(counts[..], [850..=930, 420..=520]) && chain.notes.len() == 1,
        "{counts:?} {:?}",
        chain.notes
    );
    assert!((ratio(&tree, &chain.meshes[0], |_| true) - 1.0).abs() < 0.03);
}

#[test]
fn a_trunk_is_as_thick_at_its_top_in_every_lod() {
    let pole = sheets(1, [4, 1], |_, uv| {
        glam::Quat::from_rotation_y(uv.x.fract() * std::f32::consts::TAU) * vec3(0.0, 6.0 * uv.y, 0.15)
    });
    let tree = variant([
        (pole, plain([1.0, 0.0, 0.0])),
        (crown(400, 0.5, Vec3::Y * 2.5, 2.0), leaf([0.0, 1.0, 0.0])),
    ]);
    let chain = chain(&tree, &[0.25, 0.1]);
    assert!(!chain.meshes.is_empty());
    for lod in &chain.meshes {
        let top = ratio(&tree, lod, |sample| sample.color.x > 0.5 && sample.position.y > 5.0);
        assert!((0.7..1.4).contains(&top), "{top}");
    }
}

#[test]
fn a_solid_painted_from_a_palette_gets_no_other_colours() {
    // Bands of the first and last texel. Between them lies red.
    let picture = bake_texture::RgbaImage::from_fn(4, 4, |x, _| match x {
        0 => [0, 120, 0, 255].into(),
        3 => [0, 160, 40, 255].into(),
        _ => [255, 0, 0, 255].into(),
    });
    let mut material = textured(&picture, [1.0; 3]);
    material.gltf.double_sided = true;
    let smooth = ball([24, 24]);
    let mut ball = smooth.rearranged(&smooth.indices, (0..smooth.indices.len() as u32).collect());
    let uvs = (0..ball.indices.len()).flat_map(|corner| [[0.1, 0.9][corner / (6 * 24 * 3) % 2], 0.5]);
    ball.attributes.insert("TEXCOORD_0".into(), Attribute { width: 2, values: uvs.collect() });
    let bush = variant([(ball, material)]);
    let lod = &chain(&bush, &[0.1]).meshes[0];
    assert!(lod.triangles() < 250, "{}", lod.triangles());
    assert!(seen(&bush, lod).iter().all(|sample| sample.color.x == 0.0));
}

/// Of radius 1, on the ground, and open at its poles.
fn ball(quads: [u32; 2]) -> Primitive {
    sheets(1, quads, |_, uv| {
        let turn = Camera::orbit(uv.x.fract(), 0.48 * (uv.y - 0.5));
        turn.row(2) + Vec3::Y
    })
}

#[test]
fn a_scan_keeps_its_surface_and_has_no_cracks_between_chunks() {
    let scan = variant([(ball([300, 200]), plain([1.0; 3]))]);
    let lods = dense::lods(&scan.lods[0], &[0.25, 0.1, 0.0001]);
    assert_eq!(lods.len(), 2, "twelve triangles are no ball");
    for ((lod, error), budget) in lods.iter().zip([30_000, 12_000]) {
        assert!((budget * 9 / 10..=budget).contains(&lod.triangles()) && *error < 0.005, "{error}");
        let Primitive { positions, indices, .. } = &lod.primitives[0];
        let corners = |triangle: &[u32; 3]| triangle.map(|index| positions[index as usize]);
        let edges = indices.as_chunks().0.iter().map(corners).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let key = |ends: [Vec3; 2]| ends.map(|end| end.to_array().map(f32::to_bits));
        let all: std::collections::BTreeSet<_> = edges.clone().map(key).collect();
        for [from, to] in edges {
            assert!(all.contains(&key([to, from])) || (from.y - 1.0).abs() > 0.99, "a crack at {from}");
            assert!(from.midpoint(to).distance(Vec3::Y) > 0.994);
        }
    }
}

#[test]
fn a_simplified_trunk_is_not_lit_with_normals_that_lean_away_from_its_faces() {
    let mut bark = trunk(0.2, 6.0);
    let values =
        bark.positions.iter().flat_map(|position| position.with_y(0.0).normalize().to_array()).collect();
    bark.attributes.insert("NORMAL".into(), Attribute { width: 3, values });
    let snag = variant([(bark, plain([1.0; 3]))]);
    let samples = seen(&snag, &chain(&snag, &[0.025]).meshes[0]);
    let alignment =
        samples.iter().map(|sample| sample.normal.dot(sample.face).abs()).sum::<f32>() / samples.len() as f32;
    assert!(alignment > 0.94, "{alignment}");
}
