use super::*;
use crate::raster::specimens::*;
use crate::raster::{Camera, Sample};
use crate::switch;
use bake_bundle::gltf::Mode;
use bake_import::model::{Attribute, Primitive};
use glam::{Vec3, vec3};
use std::sync::Arc;

fn chain(variant: &Model, shares: &[f64]) -> LodChain {
    let settings = Settings { shares: shares.to_vec(), billboard_views: Some(8) };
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
    let chain = chain(&tree, &[0.25, 0.1]);
    assert_eq!((chain.meshes.len(), chain.notes.len()), (2, 0));
    for (mesh, budget, tolerance) in [(&chain.meshes[0], 580, 0.05), (&chain.meshes[1], 232, 0.1)] {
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
    cards.indices.extend(cards.indices.clone().into_iter().rev());
    let bush = variant([(cards, plain([1.0; 3]))]);
    let lod = &chain(&bush, &[0.25]).meshes[0];
    let scene = scene(&bush, lod);
    let camera = Camera::framing(&scene.positions, Camera::orbit(0.3, 0.0), 0.03, 0);
    assert_eq!(scene.render(&camera, true).area(), scene.render(&camera, false).area());
    assert!(lod.triangles() <= 400 && (ratio(&bush, lod, |_| true) - 1.0).abs() < 0.05);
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
        assert!(chain.meshes.is_empty() && chain.notes[0].starts_with("no LOD at 0.5"), "{:?}", chain.notes);
        assert!(distances(&chain)[0] > 0.0 && distances(&chain)[0].is_finite());
    }
    let chain = chain(&tree(), &[0.001]);
    let count = chain.meshes[0].triangles();
    assert_eq!(
        chain.notes,
        [format!("the LOD at 0.001 has {count} triangles, not 2: fewer would lose its shape")]
    );
}

#[test]
fn a_flat_patch_of_ground_is_simplified_too() {
    let patch = variant([(sheets(1, [20, 20], |_, uv| vec3(uv.x, 0.0, -uv.y)), plain([1.0; 3]))]);
    let lod = &chain(&patch, &[0.1]).meshes[0];
    assert!(lod.triangles() <= 80 && lod.extent().max.abs_diff_eq(Vec3::X, 0.02));
}

#[test]
fn the_artists_lods_come_first_and_a_worse_one_begins_farther_away() {
    let distance = |cards: u32| {
        let mut tree = tree();
        let mut own = Mesh::clone(&tree.lods[0]);
        own.primitives[1].indices.truncate(6 * cards as usize);
        tree.lods.extend([own.clone().into(), own.clone().into()]);
        let chain = chain(&tree, &[0.99, 0.1]);
        assert!(
            chain.meshes.len() == 2 && chain.meshes[0] == own && chain.notes.len() == 2,
            "{:?}",
            chain.notes
        );
        distances(&chain)[0]
    };
    assert!(distance(300) > 2.0 * distance(900));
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
