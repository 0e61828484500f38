//! Billboards, from an artist's atlas or rendered from meshes.

use crate::lods::{oak, triangles};
use crate::support::{art, assert_valid_gltf, shared_art};
use bake_bundle::extras::Keyword;
use bake_bundle::reader::{Batch, Primitive, Scene};
use glam::{Vec2, vec2};

/// Without layers, an atlas's own trees are shown too.
fn tree(scene: &Scene) -> &Batch {
    scene.batches.iter().find(|batch| batch.extras.variant == "trees/Oak").unwrap()
}

fn last_lod(scene: &Scene) -> &Primitive {
    &scene.meshes[tree(scene).meshes().last().unwrap()].primitives[0]
}

/// Two frames of 64 x 128. Each has a cone from row 16 down to row 112.
fn cones() -> Vec<u8> {
    art::png(128, 128, |x, y| {
        if y < 112 && 4 * (x % 64).abs_diff(32) + 16 <= y { [30, 90, 40, 255] } else { [0; 4] }
    })
}

/// The offset in metres at which a quad shows `uv`.
fn offset_of(quad: &Primitive, uv: Vec2) -> Vec2 {
    let (uvs, offsets) = (quad.uvs(0).unwrap(), quad.uvs(1).unwrap());
    offsets[0] + (uv - uvs[0]) / (uvs[2] - uvs[0]) * (offsets[2] - offsets[0])
}

#[test]
fn a_rendered_billboard_is_the_last_lod_and_is_lit_at_run_time() {
    let project = oak("billboard = true\nbillboard_views = 6\nbillboard_size = 64");
    let scene = project.scene("oak");
    assert_eq!(triangles(&scene, tree(&scene)), [1208, 2]);
    let material = &scene.materials[last_lod(&scene).material].extras;
    let has = [Keyword::BILLBOARD, Keyword::MULTI_VIEW, Keyword::NORMAL_MAP, Keyword::BAKED_LIGHT]
        .map(|word| material.keywords.has(word));
    assert_eq!((has, material.views.unwrap().count), ([true, true, true, false], 6));
    assert_valid_gltf([project.path("out/oak")]);
}

#[test]
fn baked_light_is_never_lit_again() {
    let atlas =
        "billboard = 'firs'\n[atlas.firs]\nsource = 'ArtSource/firs.png'\ngrid = [2, 1]\nexposure_ev = 13";
    for (keys, scale) in
        [("billboard = true\nbillboard_size = 32\nbillboard_light = 'baked'", None), (atlas, Some(9830.4))]
    {
        let project = oak(keys);
        let scene = project.write("ArtSource/firs.png", cones()).scene("oak");
        let material = &scene.materials[last_lod(&scene).material];
        let [base, emission] = [&material.gltf.pbr.base_color_texture, &material.gltf.emissive_texture]
            .map(|slot| slot.as_ref().unwrap().index);
        assert_eq!(
            (material.gltf.base_color(), material.gltf.emissive_factor),
            ([0.0, 0.0, 0.0, 1.0], [1.0; 3])
        );
        assert!(base == emission && material.extras.keywords.has(Keyword::BAKED_LIGHT));
        assert_eq!(material.extras.radiance_scale, scale);
        assert_valid_gltf([project.path("out/oak")]);
    }
}

#[test]
fn a_variant_takes_the_tree_of_its_name_on_its_foot_and_at_its_height() {
    let project = oak(
        "billboard = 'firs'\n[atlas.firs]\nsource = 'ArtSource/firs.png'\ngrid = [2, 1]\nvariants = ['Elm', 'Oak']",
    );
    let scene = project.write("ArtSource/firs.png", cones()).scene("oak");
    let mesh = scene.meshes[tree(&scene).mesh].primitives.iter().flat_map(|part| part.positions());
    let height = mesh.map(|position| position.y).fold(0.0, f32::max);
    let [foot, top] = [112.0, 16.0].map(|row| offset_of(last_lod(&scene), vec2(96.5, row) / 128.0));
    assert!(foot.abs_diff_eq(Vec2::ZERO, 0.01) && top.abs_diff_eq(vec2(0.0, height), 0.01), "{foot} {top}");
}

#[test]
fn a_wrong_grid_is_pointed_at() {
    let project = oak("billboard = 'firs'\n[atlas.firs]\nsource = 'ArtSource/firs.png'\ngrid = [1, 8]");
    project.write("ArtSource/firs.png", cones()).run(&["oak"]).fails(&[
        "oak.toml:6",
        "frame 1 of",
        "nothing that passes",
    ]);
}

#[test]
fn a_painted_leaf_is_rendered_again() {
    let project = oak("billboard = true\nbillboard_size = 32");
    let picture = || {
        let scene = project.scene("oak");
        let slot = scene.materials[last_lod(&scene).material].gltf.pbr.base_color_texture.clone().unwrap();
        scene.textures[slot.index].uri.clone()
    };
    let before = picture();
    project.write("ArtSource/leaves.png", art::leaves(32, 200));
    assert_ne!(picture(), before);
}

#[test]
#[ignore = "needs ../shared/art"]
fn the_quad_of_a_real_spruce_takes_half_its_frame() {
    let art = shared_art("atlases/trigger-rally-spruce");
    for name in ["spruce", "snowy-spruce"] {
        let project = oak(&format!("billboard = 'firs'\n[atlas.firs]\nsource = 'ArtSource/{name}.png'"));
        let scene = project.copy_in(&art, "ArtSource").scene("oak");
        let uvs = last_lod(&scene).uvs(0).unwrap();
        let area = (uvs[2] - uvs[0]).perp_dot(uvs[1] - uvs[3]).abs() / 2.0;
        assert!((0.4..=0.5).contains(&area), "{name}: {area}");
    }
}
