//! Materials that bake has to make or convert: from OBJ, specular-glossiness, or the manifest.

use crate::support::art::{self, png};
use crate::support::{Project, assert_valid_gltf};
use bake_bundle::gltf::{AlphaMode, Material, Mode, TextureInfo};
use bake_texture::RgbaImage;
use glam::Vec3;
use serde_json::json;

pub const AS_PNG: &str = "[output]\ntextures = 'png'\n";

pub fn material(project: &Project, name: &str) -> Material {
    project
        .scene("p")
        .materials
        .into_iter()
        .find(|material| material.name == format!("p/{name}"))
        .unwrap()
        .gltf
}

pub fn picture(project: &Project, slot: &Option<TextureInfo>) -> RgbaImage {
    let uri = &project.scene("p").textures[slot.as_ref().unwrap().index].uri;
    bake_texture::decode(&project.bake("p").read(uri).unwrap()).unwrap()
}

/// White on the left and black on the right.
pub fn mask(size: u32) -> Vec<u8> {
    png(size, size, |x, _| if x < size / 2 { [255; 4] } else { [0, 0, 0, 255] })
}

#[test]
fn specular_glossiness_becomes_the_same_surface_in_metallic_roughness() {
    let mut gltf = art::tree("Oak", 5.0, "leaves.png");
    let old = json!({
        "diffuseFactor": [0.5, 0.4, 0.3, 1], "diffuseTexture": { "index": 0 }, "specularFactor": [0.02, 0.04, 0.08],
        "glossinessFactor": 0.5, "specularGlossinessTexture": { "index": gltf.texture("gloss.png") },
    });
    gltf.json["materials"][0]["extensions"] = json!({ "KHR_materials_pbrSpecularGlossiness": old });
    gltf.json["extensionsRequired"] = json!(["KHR_materials_pbrSpecularGlossiness"]);
    let project = art::pack(&gltf, AS_PNG);
    project.write("ArtSource/gloss.png", png(4, 4, |_, _| [90, 90, 90, 200]));

    let Material { pbr, extensions, .. } = material(&project, "Bark");
    assert_eq!((pbr.base_color_factor, pbr.metallic_factor), (Some([0.5, 0.4, 0.3, 1.0]), Some(0.0)));
    assert_eq!(
        (picture(&project, &pbr.metallic_roughness_texture)[(0, 0)][1], pbr.roughness_factor),
        (155, None)
    );
    assert_eq!(extensions.keys().collect::<Vec<_>>(), ["KHR_materials_specular"]);
    assert_eq!(extensions["KHR_materials_specular"]["specularColorFactor"], json!([0.5, 1.0, 2.0]));
    assert_valid_gltf([project.path("out/p")]);
}

#[test]
fn the_manifest_assigns_pictures_opacity_cutoff_and_sides() {
    let settings = "material.Leaves = { base_color = 'ArtSource/green.png', opacity = 'ArtSource/mask.png', cutoff = 0.3, double_sided = false }";
    let project = art::pack(&art::tree("Oak", 5.0, "lost.png"), &format!("{settings}\n{AS_PNG}"));
    project
        .write("ArtSource/green.png", png(4, 4, |_, _| [10, 200, 30, 255]))
        .write("ArtSource/mask.png", mask(8));
    let leaves = material(&project, "Leaves");
    assert_eq!(
        (leaves.alpha_mode, leaves.alpha_cutoff, leaves.double_sided),
        (AlphaMode::Mask, Some(0.3), false)
    );
    let texels = picture(&project, &leaves.pbr.base_color_texture);
    assert_eq!((texels[(3, 0)].0, texels[(4, 0)][3]), ([10, 200, 30, 255], 0));

    project.write("ArtSource/mask.png", png(8, 8, |x, _| [9, 9, 9, if x < 4 { 0 } else { 255 }]));
    assert_eq!(
        picture(&project, &leaves.pbr.base_color_texture)[(4, 0)][3],
        255,
        "a mask's own alpha counts"
    );
    project.edit("manifests/p.toml", "material.Leaves", "material.Leafs").edit(
        "manifests/p.toml",
        "mask.png",
        "msk.png",
    );
    project.run(&["p"]).fails(&["p.toml:3", "`mask.png`?"]);
}

#[test]
fn an_assigned_picture_with_holes_makes_a_two_sided_cutout() {
    let gltf = art::tree("Oak", 5.0, "leaves.png");
    for (file, mode) in [("leaves.png", AlphaMode::Mask), ("bark.png", AlphaMode::Opaque)] {
        let project = art::pack(&gltf, &format!("material.Bark.base_color = 'ArtSource/{file}'"));
        let bark = material(project.write("ArtSource/bark.png", mask(4)), "Bark");
        assert_eq!(
            (bark.alpha_mode, bark.double_sided, bark.base_color()),
            (mode, mode == AlphaMode::Mask, [1.0; 4])
        );
    }
    art::pack(&gltf, "material.Brak.cutoff = 0.5").run(&["p"]).fails(&["p.toml:3", "`Bark`?"]);
}

const OBJ: &str = "# A concave leaf over a stem.\r\nmtllib My Plant.MTL\r\n\
    v 0 0 0\nv 0.1 0 0\nv 0.1 1 0\nv 0 1 0 # top\nv -1 1 0\nv 0 1.5 0\nv 1 1 0\nv 0 3 0\n\
    vt 0 0\nvt 1 0\nvt 1 0.75\nvt 0\nvn 0 0 1\n\
    o Herb_Stem\nusemtl Stem\nf 1//1 2//1 \\\n 3//1 4//1\nl 1 2 3\n\
    o Herb_Leaf\nusemtl Leaf green\nf -4/1 -3/2 -2/3 -1/4\n";
const MTL: &str = "newmtl Stem\nKd 0.2 0.4 0.1\nNs 250\n\
    newmtl Leaf green\nKd 0 0 0\nmap_Kd -s 2 0.5 1 -clamp on C:\\Users\\Ann\\my leaf.png\nmap_d maps\\mask.png\n\
    map_Bump -bm 0.5 maps/mask.png\n";

fn herb() -> Project {
    let project = Project::new();
    project.write("ArtSource/herb.obj", OBJ).write("ArtSource/My Plant.mtl", MTL);
    project
        .write("ArtSource/my leaf.png", png(8, 8, |_, _| [10, 200, 30, 255]))
        .write("ArtSource/maps/mask.png", mask(8));
    project.manifest("p", &format!("{AS_PNG}[pack.p]\nsource = 'ArtSource/herb.obj'"));
    project
}

#[test]
fn obj_faces_lines_and_uvs_keep_their_shape() {
    let project = herb();
    let scene = project.scene("p");
    assert_eq!((scene.batches.len(), scene.batches[0].extras.variant.as_str()), (1, "p/Herb"));
    let [stem, lines, leaf] = &scene.meshes[scene.batches[0].mesh].primitives[..] else {
        panic!("{scene:?}")
    };
    assert_eq!((stem.triangles(), lines.mode, lines.indices.len()), (2, Mode::Lines, 4));
    assert!(stem.normals().is_some() && leaf.normals().is_none());
    let area = |triangle: &[u32]| {
        let [a, b, c] = [0, 1, 2].map(|corner| leaf.positions()[triangle[corner] as usize]);
        (b - a).cross(c - a).z / 2.0
    };
    assert_eq!(leaf.indices.chunks(3).map(area).collect::<Vec<_>>(), [0.75; 2], "a fan would fill the notch");
    let corner = leaf.positions().iter().position(|&position| position == Vec3::new(1.0, 1.0, 0.0)).unwrap();
    assert_eq!(leaf.uvs(0).unwrap()[corner].to_array(), [1.0, 0.25]);
    assert_valid_gltf([project.path("out/p")]);
}

#[test]
fn mtl_colours_and_maps_become_gltf_materials() {
    let project = herb();
    project.run(&["p"]).ok().says(&["height map is left out"]);
    let stem = material(&project, "Stem").pbr;
    assert_eq!(stem.base_color_factor, Some([0.2, 0.4, 0.1, 1.0]));
    assert_eq!((stem.metallic_factor, stem.roughness_factor), (Some(0.0), Some(0.5)));

    let leaf = material(&project, "Leaf green");
    assert_eq!(
        (leaf.alpha_mode, leaf.base_color(), &leaf.normal_texture),
        (AlphaMode::Mask, [1.0; 4], &None)
    );
    let texels = picture(&project, &leaf.pbr.base_color_texture);
    assert_eq!((texels[(0, 0)].0, texels[(7, 0)][3]), ([10, 200, 30, 255], 0));
    let (_, mapping) = leaf.pbr.base_color_texture.unwrap().mapping();
    assert_eq!(mapping.transform_point2([1.0, 0.0].into()).to_array(), [2.0, 0.5]);

    project
        .edit("ArtSource/herb.obj", "My Plant.MTL", "Gone.mtl")
        .run(&["p"])
        .fails(&["herb.obj", "Gone.mtl"]);
    project.edit("ArtSource/herb.obj", "-4/1", "99/1").run(&["p"]).fails(&["herb.obj", "not valid OBJ"]);
}
