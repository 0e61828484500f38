//! What bake decides of a material from its pictures and its triangles, and the keys that say otherwise.

use crate::materials::{AS_PNG, mask, material, picture};
use crate::support::art::{self, Gltf, png};
use crate::support::{Project, assert_valid_gltf};
use bake_bundle::extras::Keyword;
use bake_bundle::gltf::AlphaMode;
use serde_json::json;

fn oak() -> Gltf {
    art::tree("Oak", 5.0, "leaves.png")
}

fn notes(project: &Project) -> Vec<String> {
    let run = project.run(&["p", "--no-cache"]).ok();
    (run.stderr + &run.stdout).lines().filter(|line| line.starts_with("note:")).map(String::from).collect()
}

#[track_caller]
fn assert_notes(project: &Project, words: &[&str]) {
    let notes = notes(project);
    assert!(
        notes.len() == words.len() && words.iter().all(|word| notes.concat().contains(word)),
        "{notes:?}"
    );
}

fn encoded(image: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn exr(texel: impl Fn(u32) -> [f32; 3]) -> Vec<u8> {
    encoded(image::Rgb32FImage::from_fn(8, 8, |x, _| texel(x).into()), image::ImageFormat::OpenExr)
}

#[test]
fn bark_without_a_clear_texel_is_opaque_and_collides_whatever_it_is_marked() {
    for (mode, alpha, expected) in [
        ("BLEND", 255, AlphaMode::Opaque),
        ("MASK", 255, AlphaMode::Opaque),
        ("BLEND", 140, AlphaMode::Blend),
    ] {
        let mut gltf = oak();
        gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] =
            json!({ "index": gltf.texture("bark.png") });
        gltf.json["materials"][0]["alphaMode"] = mode.into();
        let project = art::pack(&gltf, "");
        let bark =
            material(project.write("ArtSource/bark.png", png(8, 8, |_, _| [90, 60, 30, alpha])), "Bark");
        assert_eq!((bark.alpha_mode, bark.double_sided), (expected, false));
        assert_eq!(project.bake("p").index.counts.colliders, u64::from(expected == AlphaMode::Opaque));
        assert_notes(&project, &[]);
    }
}

#[test]
fn a_jpeg_leaf_takes_the_alpha_map_beside_it_as_soon_as_there_is_one() {
    let project = art::pack(&art::tree("Oak", 5.0, "maps/oak_diff_1k.jpg"), AS_PNG);
    let green = image::RgbImage::from_pixel(8, 8, [10, 200, 30].into());
    project.write("ArtSource/maps/oak_diff_1k.jpg", encoded(green, image::ImageFormat::Jpeg));
    assert_notes(&project, &["`opacity`"]);
    project.bake("p");
    project
        .write("ArtSource/maps/Oak_Opacity_1k.png", mask(8))
        .run(&["check"])
        .fails(&["Oak_Opacity_1k.png"]);

    let texels = picture(&project, &material(&project, "Leaves").pbr.base_color_texture);
    assert!(texels[(0, 0)][1] > 190 && (texels[(0, 0)][3], texels[(7, 0)][3]) == (255, 0));
    assert_notes(&project, &["beside its picture"]);
}

#[test]
fn an_outline_on_opaque_cards_is_ignored_with_a_note() {
    let mut gltf = oak();
    gltf.json["materials"][1]["alphaMode"] = "OPAQUE".into();
    let project = art::pack(&gltf, "");
    assert_notes(&project, &["`cutoff = 0.5`"]);
    assert_eq!(material(&project, "Leaves").alpha_mode, AlphaMode::Opaque);
    assert_notes(&art::pack(&gltf, "material.Leaves.cutoff = 0"), &[]);
}

#[test]
fn one_sided_leaves_gain_a_back_unless_they_have_one_or_are_no_leaves() {
    let mut gltf = oak();
    gltf.json["materials"][1]["doubleSided"] = false.into();
    let project = art::pack(&gltf, "");
    assert!(material(&project, "Leaves").double_sided && !material(&project, "Bark").double_sided);
    assert_notes(&project, &["two-sided"]);
    assert!(!material(&art::pack(&gltf, "material.Leaves.double_sided = false"), "Leaves").double_sided);

    let front = [[-1.0, 2.0, 0.0], [1.0, 2.0, 0.0], [1.0, 5.0, 0.0], [-1.0, 5.0, 0.0]];
    gltf.json["meshes"][0]["primitives"][1] = gltf.quads(&[front, [3, 2, 1, 0].map(|i| front[i])], 1);
    assert!(!material(&art::pack(&gltf, ""), "Leaves").double_sided, "its backs would fight its copies");

    gltf.json["meshes"][0]["primitives"][1] = gltf.quads(&[front], 1);
    for (name, expected) in [("Sign", false), ("Leaves", true)] {
        gltf.json["materials"][1] = json!({ "name": name });
        assert_eq!(material(&art::pack(&gltf, ""), name).double_sided, expected);
    }
}

#[test]
fn bent_normals_get_a_keyword_or_with_plain_geometry_a_copy_of_each_face() {
    let keyword = |project: &Project| {
        project
            .scene("p")
            .materials
            .iter()
            .any(|material| material.extras.keywords.has(Keyword::BENT_NORMALS))
    };
    let mut gltf = oak();
    assert!(!keyword(&art::pack(&gltf, "")));
    gltf.set(1, "NORMAL", |_| [0.0, 1.0, 0.0]);
    assert!(
        keyword(&art::pack(&gltf, "")) && !keyword(&art::pack(&gltf, "material.Leaves.back_faces = 'flip'"))
    );

    let plain = art::pack(&gltf, "[output]\ngeometry = 'plain'");
    let scene = plain.scene("p");
    let leaves = &scene.meshes[0].primitives[1];
    let face = |triangle: &[u32]| {
        let [a, b, c] = [0, 1, 2].map(|corner| leaves.positions()[triangle[corner] as usize]);
        (b - a).cross(c - a)
    };
    assert_eq!(
        (leaves.triangles(), leaves.indices.chunks(3).map(face).sum::<glam::Vec3>().length().round()),
        (8, 0.0)
    );
    assert!(leaves.normals().unwrap().iter().all(|normal| normal.y == 1.0));
    assert!(!keyword(&plain) && !material(&plain, "Leaves").double_sided);
    assert_valid_gltf([plain.path("out/p")]);
}

#[test]
fn a_normal_map_has_its_green_turned_up_by_its_name_or_by_a_key() {
    for (file, key, green) in [
        ("bark_nor_dx.png", "", 195),
        ("Bark_NormalDX.png", "", 195),
        ("bark_nor_gl.png", "", 60),
        ("bark_nor_dx.png", ", normal_green = 'up'", 60),
        ("bark.png", ", normal_green = 'down'", 195),
    ] {
        let project =
            art::pack(&oak(), &format!("material.Bark = {{ normal = 'ArtSource/{file}'{key} }}\n{AS_PNG}"));
        project.write(&format!("ArtSource/{file}"), png(4, 4, |_, _| [128, 60, 236, 255]));
        let found = picture(&project, &material(&project, "Bark").normal_texture)[(0, 0)][1];
        assert!(found.abs_diff(green) <= 1, "{file}{key}: {found}");
    }
}

#[test]
fn an_assigned_picture_lies_as_the_one_that_it_replaces() {
    let mut gltf = oak();
    gltf.json["textures"][0]["sampler"] = gltf.push("samplers", json!({ "wrapS": 33071 })).into();
    gltf.json["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": { "scale": [16, 16] } });
    let project = art::pack(
        &gltf,
        "material.Leaves = { base_color = 'ArtSource/leaves.png', normal = 'ArtSource/leaves.png' }",
    );
    let (leaves, scene) = (material(&project, "Leaves"), project.scene("p"));
    for slot in [leaves.pbr.base_color_texture.unwrap(), leaves.normal_texture.unwrap()] {
        assert_eq!(slot.mapping().1.matrix2.x_axis.x, 16.0);
        assert_eq!(scene.textures[slot.index].sampler.wrap_s, bake_bundle::gltf::Wrap::Clamp);
    }
}

#[test]
fn a_colour_replaces_the_picture_but_not_its_outline_and_factors_are_set() {
    let keys = "material.Leaves.base_color = '#ff8000'\n\
        material.Bark = { base_color_factor = '#00ff00', alpha = 0.5, roughness = 0.25, metallic = 1, emissive = '#ff0000', emissive_strength = 3 }";
    let project = art::pack(&oak(), &format!("{keys}\n{AS_PNG}"));
    let (leaves, bark) = (material(&project, "Leaves"), material(&project, "Bark"));
    let texels = picture(&project, &leaves.pbr.base_color_texture);
    assert_eq!((texels[(4, 4)].0, texels[(0, 0)][3]), ([255; 4], 0));
    assert_eq!(
        (leaves.pbr.base_color_factor, leaves.alpha_mode),
        (Some([1.0, 0.21586, 0.0, 1.0]), AlphaMode::Mask)
    );
    assert_eq!((bark.base_color(), bark.alpha_mode), ([0.0, 1.0, 0.0, 0.5], AlphaMode::Blend));
    assert_eq!((bark.pbr.roughness_factor, bark.pbr.metallic_factor), (Some(0.25), Some(1.0)));
    let strength = &bark.extensions["KHR_materials_emissive_strength"]["emissiveStrength"];
    assert_eq!((bark.emissive_factor, strength), ([1.0, 0.0, 0.0], &json!(3.0)));
    assert_valid_gltf([project.path("out/p")]);
    art::pack(&oak(), "material.Bark.base_color = '#70a0'").run(&["p"]).fails(&["p.toml:3", "not a colour"]);
}

#[test]
fn an_extension_is_left_out_if_it_holds_an_index() {
    let mut gltf = oak();
    let kept = json!({ "level": 2, "glowTexture": { "index": 0 } });
    gltf.json["materials"][1]["extensions"] =
        json!({ "MSFT_lod": { "ids": [0] }, "MOZ_lightmap": { "index": 0 }, "ACME_glow": kept });
    gltf.json["extensionsUsed"] = json!(["MSFT_lod", "MOZ_lightmap", "ACME_glow"]);
    let project = art::pack(&gltf, "");
    assert_eq!(Vec::from_iter(material(&project, "Leaves").extensions.keys()), ["ACME_glow"]);
    assert_notes(&project, &["MSFT_lod", "MOZ_lightmap"]);
}

#[test]
fn an_opacity_or_a_mask_can_be_one_channel_and_is_noted_where_it_should_be() {
    let splat = png(8, 8, |x, _| if x < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 255] });
    let project = |value: &str| {
        let layer = format!("[layer.l]\nvariants = ['p/*']\ncount = 50\nsize = [80, 80]\nmask = {value}");
        let project = art::pack(&oak(), &format!("material.Leaves.opacity = {value}\n{AS_PNG}{layer}"));
        project.write("ArtSource/splat.png", &splat);
        project
    };
    assert_notes(&project("'ArtSource/splat.png'"), &["`mask = {", "`opacity = {"]);
    for (channel, side, alphas) in [("r", -1.0, [255, 0]), ("g", 1.0, [0, 255])] {
        let project = project(&format!("{{ source = 'ArtSource/splat.png', channel = '{channel}' }}"));
        assert!(project.scene("p").batches[0].instances.iter().all(|one| one.pivot.x * side >= 0.0));
        let texels = picture(&project, &material(&project, "Leaves").pbr.base_color_texture);
        assert_eq!([0, 7].map(|x| texels[(x, 0)][3]), alphas);
        assert_notes(&project, &[]);
    }
    project("{ source = 'ArtSource/splat.png', channel = 'red' }").run(&["p"]).fails(&["p.toml:3", "`r`"]);
}

#[test]
fn a_float_opacity_is_data_and_float_light_keeps_its_hue_and_strength() {
    let keys = "material.Leaves = { opacity = 'ArtSource/o.exr', emissive = 'ArtSource/light.exr' }";
    let project = art::pack(&oak(), &format!("{keys}\n{AS_PNG}"));
    project
        .write("ArtSource/o.exr", exr(|x| [x as f32 / 7.0; 3]))
        .write("ArtSource/light.exr", exr(|_| [8.0, 4.0, 0.0]));
    let leaves = material(&project, "Leaves");
    let texels = picture(&project, &leaves.pbr.base_color_texture);
    assert_eq!((0..8).filter(|&x| texels[(x, 0)][3] >= 128).count(), 4);
    assert_eq!(picture(&project, &leaves.emissive_texture)[(0, 0)].0, [255, 188, 0, 255]);
    assert_eq!(leaves.extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 8.0);
    assert_notes(&project, &[]);
    assert_notes(project.edit("manifests/p.toml", "emissive", "base_color"), &["clipped"]);
}
