//! The ways in which glTF can say the same thing, and the ways in which exporters get it wrong.

use crate::support::art::{self, Gltf, pillar};
use crate::support::{Project, assert_faithful, assert_valid_gltf};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const QUARTER_TURN: [f64; 4] = [0.0, std::f64::consts::FRAC_1_SQRT_2, 0.0, std::f64::consts::FRAC_1_SQRT_2];

type Edit = fn(&mut Gltf);

fn tree_with(edit: impl FnOnce(&mut Gltf)) -> Gltf {
    let mut gltf = art::tree("Oak", 5.0, "leaves.png");
    edit(&mut gltf);
    gltf
}

/// The trunk of [`art::tree`]: 16 vertices.
fn trunk(gltf: &mut Gltf) -> &mut Value {
    &mut gltf.json["meshes"][0]["primitives"][0]
}

fn set_attribute(gltf: &mut Gltf, name: &str, accessor: usize) {
    trunk(gltf)["attributes"][name] = accessor.into();
}

/// Bakes the tree after each edit, and returns the project with each source and bundle.
fn bake_each(cases: &[(&str, Edit)]) -> (Project, Vec<[std::path::PathBuf; 2]>) {
    let project = art::pack(&Gltf::new(), "");
    let bake = |&(name, edit): &(&str, Edit)| {
        let source = format!("ArtSource/{name}.glb");
        project.write(&source, tree_with(edit).glb());
        project.manifest(name, &format!("[pack.p]\nsource = '{source}'\nfreeze = true")).run(&[name]).ok();
        [source, format!("out/{name}")].map(|path| project.path(&path))
    };
    let pairs = cases.iter().map(bake).collect();
    (project, pairs)
}

const TRANSFORMS: &[(&str, Edit)] = &[
    ("mirrored_and_not", |g| {
        let tangents = g.floats(&[[0.6, 0.0, 0.8, 1.0]; 16]);
        set_attribute(g, "TANGENT", tangents);
        g.root(json!({ "mesh": 0, "translation": [9, 0, 0], "scale": [-1, 1, 1] }));
    }),
    ("only_mirrored", |g| g.json["nodes"][0]["scale"] = json!([1, 2, -1])),
    ("sheared_by_its_parent", |g| {
        let child = g.push("nodes", json!({ "mesh": 0, "rotation": [0.0, 0.0, 0.28, 0.96] }));
        g.root(json!({ "children": [child], "translation": [9, 0, 0], "scale": [3, 1, 0.5] }));
    }),
    ("small_and_far", |g| {
        g.json["nodes"][0] =
            json!({ "mesh": 0, "translation": [20000.25, 3, -9000.5], "scale": [0.01, 0.01, 0.01] });
    }),
    ("matrix", |g| g.json["nodes"][0]["matrix"] = json!([0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 5, 6, 7, 1])),
    ("instanced", |g| {
        let translations = g.floats(&[[0.0, 0.0, 0.0], [7.0, 1.0, 0.0], [0.0, 0.0, 9.0]]);
        let rotations = g.floats(&[[0.0, 0.0, 0.0, 1.0], [0.28, 0.0, 0.0, 0.96], [0.0, 0.6, 0.0, 0.8]]);
        let scales = g.floats(&[[1.0, 1.0, 1.0], [1.0, 2.0, 1.0], [0.5, 0.5, 0.5]]);
        let attributes = json!({ "TRANSLATION": translations, "ROTATION": rotations, "SCALE": scales });
        g.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
        g.json["nodes"][0]["rotation"] = json!(QUARTER_TURN);
        g.json["extensionsUsed"] = json!(["EXT_mesh_gpu_instancing"]);
    }),
    ("second_scene_is_the_default", |g| {
        let node = g.push("nodes", json!({ "mesh": 0, "translation": [4, 0, 0] }));
        g.json["scene"] = g.push("scenes", json!({ "nodes": [node] })).into();
    }),
];

const ATTRIBUTES: &[(&str, Edit)] = &[
    ("sparse", |g| {
        let (at, new) = (g.view(&[2]), g.view(bytemuck::cast_slice(&[1.0f32, 4.0, 1.0])));
        let indices = json!({ "bufferView": at, "componentType": 5121 });
        g.json["accessors"][0]["sparse"] =
            json!({ "count": 1, "indices": indices, "values": { "bufferView": new } });
    }),
    ("interleaved_and_normalized", |g| {
        let view = g.view(&(0..128).map(|byte| byte * 2).collect::<Vec<u8>>());
        g.json["bufferViews"][view]["byteStride"] = 8.into();
        for (name, offset, component, kind) in [("COLOR_0", 0, 5121, "VEC3"), ("TEXCOORD_1", 4, 5123, "VEC2")]
        {
            let accessor = json!({ "bufferView": view, "byteOffset": offset, "componentType": component, "normalized": true, "count": 16, "type": kind });
            let accessor = g.push("accessors", accessor);
            set_attribute(g, name, accessor);
        }
    }),
    ("uvs_in_the_thousands_and_data_that_no_material_reads", |g| {
        let uvs = g.floats(&std::array::from_fn::<_, 16, _>(|i| [4000.123 + i as f32, -0.3]));
        let masks = g.floats(&std::array::from_fn::<_, 16, _>(|i| [i as f32 / 7.0, -2.5, 0.001, 1.0]));
        for (name, accessor) in [("TEXCOORD_0", uvs), ("TEXCOORD_1", uvs), ("_SWAY", masks)] {
            set_attribute(g, name, accessor);
        }
    }),
    ("parts_of_one_material_with_other_attributes", |g| {
        let mut other = g.quads(&pillar(0.5, 1.0), 0);
        other["attributes"]["COLOR_0"] = g.floats(&[[0.1, 0.2, 0.3]; 16]).into();
        let mut flat = g.quads(&pillar(0.7, 0.5), 0);
        flat["attributes"].as_object_mut().unwrap().remove("NORMAL");
        g.json["meshes"][0]["primitives"].as_array_mut().unwrap().extend([other, flat]);
    }),
    ("every_mode_without_indices_or_material", |g| {
        let primitives: Vec<_> =
            (0..7).map(|mode| json!({ "attributes": { "POSITION": 0 }, "mode": mode })).collect();
        g.json["meshes"][0]["primitives"] = primitives.into();
    }),
    ("transform_second_set_and_extensions", |g| {
        let transform =
            json!({ "KHR_texture_transform": { "offset": [0.5, 0.25], "rotation": 1.5, "texCoord": 1 } });
        let uvs = g.floats(&[[0.25, 0.5]; 16]);
        set_attribute(g, "TEXCOORD_1", uvs);
        let sheen = json!({ "sheenColorFactor": [0.1, 0.2, 0.3], "sheenColorTexture": { "index": 0, "extensions": transform } });
        g.json["materials"][0]["extensions"] = json!({ "KHR_materials_sheen": sheen });
    }),
    ("morphed_and_skinned", |g| {
        let lift = g.floats(&std::array::from_fn::<_, 16, _>(|i| [0.0, i as f32 * 0.1, 0.0]));
        let (weights, view) = (g.floats(&[[0.25, 0.75, 0.0, 0.0]; 16]), g.view(&[0, 1, 0, 0].repeat(16)));
        let joints = g.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5121, "count": 16, "type": "VEC4" }),
        );
        set_attribute(g, "JOINTS_0", joints);
        set_attribute(g, "WEIGHTS_0", weights);
        trunk(g)["targets"] = json!([{ "POSITION": lift }]);
        g.json["meshes"][0] = json!({ "primitives": [trunk(g)], "weights": [1.0] });
        let joints = [
            json!({ "translation": [50, 0, 0] }),
            json!({ "translation": [50, 2, 0], "rotation": QUARTER_TURN }),
        ];
        let joints = joints.map(|joint| g.root(joint));
        let skin = g.push("skins", json!({ "joints": joints }));
        g.json["nodes"][0] = json!({ "mesh": 0, "skin": skin, "weights": [0.5], "translation": [0, 99, 0] });
    }),
];

#[test]
fn every_form_of_transform_and_attribute_draws_as_in_the_source() {
    let (_project, pairs) = bake_each(&[TRANSFORMS, ATTRIBUTES].concat());
    assert_faithful(&pairs);
}

#[test]
fn the_comparison_notices_a_moved_flipped_or_recoloured_source() {
    let (project, pairs) = bake_each(&[("tree", |_| ())]);
    let edits: [Edit; 3] = [
        |g| g.json["nodes"][0]["translation"] = json!([0.004, 0, 0]),
        |g| {
            trunk(g)["indices"] = g
                .indices(&(0..4).flat_map(|q| [2, 1, 0, 3, 2, 0].map(|i| 4 * q + i)).collect::<Vec<_>>())
                .into()
        },
        |g| g.json["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] = 0.1.into(),
    ];
    let paths = edits.iter().enumerate().flat_map(|(index, edit)| {
        let source = format!("ArtSource/other{index}.glb");
        [project.write(&source, tree_with(edit).glb()).path(&source), pairs[0][1].join("default.gltf")]
    });
    crate::support::node("compare.mjs", paths).fails(&[
        "other0.glb: nothing",
        "other1.glb: nothing",
        "other2.glb: nothing",
    ]);
}

#[test]
fn harmless_violations_give_valid_gltf_with_every_triangle() {
    let (project, pairs) = bake_each(&[
        ("no_scene", |g| _ = g.json.as_object_mut().unwrap().remove("scenes")),
        ("no_nodes", |g| g.json.as_object_mut().unwrap().retain(|key, _| key != "scenes" && key != "nodes")),
        ("root_that_is_a_child", |g| _ = g.push("nodes", json!({ "children": [0] }))),
        ("root_listed_twice", |g| g.json["scenes"][0]["nodes"] = json!([0, 0])),
        ("nulls_and_floats_for_integers", |g| g.json["nodes"][0] = json!({ "mesh": 0.0, "children": null })),
        ("directions_of_no_length", |g| {
            let (normals, tangents) = (g.floats(&[[0.0; 3]; 16]), g.floats(&[[f32::NAN, 0.0, 0.0, 0.5]; 16]));
            set_attribute(g, "NORMAL", normals);
            set_attribute(g, "TANGENT", tangents);
            g.json["accessors"][tangents]
                .as_object_mut()
                .unwrap()
                .retain(|key, _| key != "min" && key != "max");
        }),
        ("gaps_and_names", |g| {
            let (uvs, colors) = (g.floats(&[[0.5; 2]; 16]), g.floats(&[[7.0, -1.0, 0.5]; 16]));
            for (name, accessor) in
                [("TEXCOORD_3", uvs), ("COLOR_0", colors), ("COLOR_2", colors), ("wind", uvs)]
            {
                set_attribute(g, name, accessor);
            }
        }),
        ("factors_out_of_range", |g| {
            let pbr = json!({ "baseColorFactor": [1.2, 0, -0.1, 1], "roughnessFactor": 30 });
            g.json["materials"][0] =
                json!({ "pbrMetallicRoughness": pbr, "emissiveFactor": [4, 2, 0], "alphaCutoff": -1 });
            g.json["textures"][0]["sampler"] =
                g.push("samplers", json!({ "magFilter": 9987, "minFilter": 0 })).into();
        }),
        ("unused_material_with_a_missing_image", |g| {
            let texture = g.texture("gone.png");
            g.push("materials", json!({ "emissiveTexture": { "index": texture } }));
        }),
    ]);
    for [source, bundle] in &pairs {
        let variants = bake_bundle::Bundle::open(bundle).unwrap().index.variants;
        assert_eq!(
            variants.values().map(|variant| variant.triangles[0]).collect::<Vec<_>>(),
            [12],
            "{source:?}"
        );
    }
    assert_valid_gltf(pairs.iter().map(|[_, bundle]| bundle));
    let scene = project.scene("factors_out_of_range");
    let glowing = &scene.materials.iter().find(|material| material.name == "p/material_0").unwrap().gltf;
    assert_eq!(glowing.emissive_factor, [1.0, 0.5, 0.0]);
    assert_eq!(glowing.extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 4.0);
}

#[test]
fn uvs_that_a_transform_magnifies_keep_their_texels() {
    // As gltfpack writes them: twelve bits at the bottom of sixteen, and a scale that makes up for it.
    let stored: [[f32; 2]; 16] = std::array::from_fn(|i| [(i * 257 + 1) as f32 / 65535.0; 2]);
    let gltf = tree_with(|g| {
        let uvs = g.floats(&stored);
        set_attribute(g, "TEXCOORD_0", uvs);
        let transform = json!({ "KHR_texture_transform": { "scale": [16.004, 16.004] } });
        g.json["materials"][0]["emissiveTexture"] = json!({ "index": 0, "extensions": transform });
    });
    let scene = art::pack(&gltf, "").scene("p");
    for uv in scene.meshes[scene.batches[0].mesh].primitives[0].uvs(0).unwrap() {
        let texels_off =
            stored.iter().map(|[u, _]| (u - uv.x).abs() * 16.004 * 4096.0).fold(f32::MAX, f32::min);
        assert!(texels_off <= 0.125, "{texels_off} texels of a 4K texture");
    }
}

#[test]
fn a_material_that_needs_tangents_gets_those_of_its_uvs() {
    let coat = json!({ "KHR_materials_clearcoat": { "clearcoatNormalTexture": { "index": 0 } } });
    let project = art::pack(&tree_with(|g| g.json["materials"][0]["extensions"] = coat), "");
    let scene = project.scene("p");
    let trunk = &scene.meshes[scene.batches[0].mesh].primitives[0];
    for (tangent, normal) in trunk.attribute::<4>("TANGENT").unwrap().iter().zip(trunk.normals().unwrap()) {
        // The top of each side's picture is up, and so is the bitangent.
        assert!((normal.cross(glam::Vec3::from_slice(tangent)) * tangent[3]).y > 0.99);
    }
    assert_valid_gltf([project.path("out/p")]);
}

#[test]
fn a_file_is_found_however_an_exporter_spells_it() {
    let picture = art::leaves(8, 0);
    let embedded = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&picture));
    let expected = art::pack(&tree_with(|_| ()), "").scene("p").textures;
    for (uri, on_disk) in [
        ("My%20Maps/gr%C3%BCn.png", "My Maps/grün.png"),
        ("My Maps/grün.png", "My Maps/gru\u{308}n.png"),
        ("maps\\LEAVES.PNG", "Maps/leaves.png"),
        ("./maps/../100%.png", "100%.png"),
        ("a%20b.png", "a%20b.png"),
        (&embedded, "unused"),
    ] {
        let project = art::pack(&art::tree("Oak", 5.0, uri), "");
        assert_eq!(
            project.write(&format!("ArtSource/{on_disk}"), &picture).scene("p").textures,
            expected,
            "{uri}"
        );
    }
}

#[test]
fn json_with_a_byte_order_mark_or_western_letters_is_read() {
    let mut gltf = art::tree("Föhre", 5.0, "leaves.png");
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&gltf.bin));
    gltf.json["buffers"] = json!([{ "byteLength": gltf.bin.len(), "uri": uri }]);
    let text = gltf.json.to_string();
    for bytes in [format!("\u{feff}{text}").into_bytes(), text.chars().map(|c| c as u8).collect()] {
        let project = art::pack(&gltf, "");
        assert!(
            project
                .write("ArtSource/t.gltf", bytes)
                .bake("ArtSource/t.gltf")
                .index
                .variants
                .contains_key("t/Föhre")
        );
    }
}

#[test]
fn extras_and_material_variants_are_carried() {
    let project = art::pack(
        &tree_with(|g| {
            let texture = g.texture("autumn.png");
            let autumn =
                g.push("materials", json!({ "name": "Red", "emissiveTexture": { "index": texture } }));
            trunk(g)["extensions"] = json!({ "KHR_materials_variants": { "mappings": [{ "material": autumn, "variants": [0] }] } });
            g.json["extensions"] =
                json!({ "KHR_materials_variants": { "variants": [{ "name": "Autumn" }] } });
            trunk(g)["extras"] = json!({ "from": "primitive" });
            ["nodes", "meshes", "materials"]
                .iter()
                .for_each(|&kind| g.json[kind][0]["extras"] = json!({ "from": kind }));
        }),
        "",
    );
    project.write("ArtSource/autumn.png", art::leaves(8, 200)).bake("p");
    let gltf = project.json("out/p/default.gltf");
    let primitive = &gltf["meshes"][0]["primitives"][0];
    let material = |index: &Value| &gltf["materials"][index.as_u64().unwrap() as usize];
    let carriers = [&gltf["nodes"][0], &gltf["meshes"][0], material(&primitive["material"]), primitive];
    assert_eq!(
        carriers.map(|item| item["extras"]["from"].as_str()),
        ["nodes", "meshes", "materials", "primitive"].map(Some)
    );
    let autumn = material(&primitive["extensions"]["KHR_materials_variants"]["mappings"][0]["material"]);
    assert!(autumn["name"] == "p/Red" && autumn["emissiveTexture"].is_object());
    assert_eq!(gltf["extensions"]["KHR_materials_variants"]["variants"][0]["name"], "Autumn");
}

#[test]
fn a_broken_model_is_refused_with_its_file_item_cause_and_fix() {
    let cases: &[(Edit, &[&str])] = &[
        (
            |g| g.json["images"][0]["uri"] = "leafs.png".into(),
            &["material `Leaves`", "leafs.png", "`leaves.png`?"],
        ),
        (|g| g.json["images"][0]["uri"] = "model.glb".into(), &["not an image"]),
        (|g| g.json["textures"][0] = json!({}), &["texture `0` has no image"]),
        (
            |g| g.json["materials"][0]["normalTexture"] = json!({ "index": 0, "texCoord": 1 }),
            &["`TEXCOORD_1`", "`Bark`"],
        ),
        (|g| trunk(g)["indices"] = g.indices(&[0, 1, 16]).into(), &["mesh `0`", "index 16"]),
        (|g| g.bin[..4].copy_from_slice(&f32::NAN.to_le_bytes()), &["not a finite number"]),
        (|g| g.json["accessors"][1]["count"] = 15.into(), &["`NORMAL` has 15 values for 16"]),
        (|g| g.json["bufferViews"][0]["byteOffset"] = 9999.into(), &["buffer view 0", "past the end"]),
        (|g| g.json["nodes"][0]["children"] = json!([0]), &["own ancestor"]),
        (|g| g.json["nodes"][0]["scale"] = "big".into(), &["nodes[0].scale"]),
        (|g| g.json["nodes"][0]["scale"] = json!([1e300, 1, 1]), &["node `Oak`"]),
        (|g| g.json["asset"]["version"] = "1.0".into(), &["glTF 1.0"]),
        (|g| g.json["extensionsRequired"] = json!(["ACME_magic"]), &["`ACME_magic`"]),
        (|g| g.json["nodes"][0]["skin"] = 0.into(), &["node `Oak` has a skin", "freeze = true"]),
        (|g| trunk(g)["targets"] = json!([{ "POSITION": 0 }]), &["morph targets", "freeze = true"]),
        (
            |g| g.json["animations"] = json!([{ "name": "Sway", "channels": [{}] }]),
            &["`Sway`", "freeze = true"],
        ),
        (|g| g.json["scenes"][0]["nodes"] = json!([]), &["no mesh"]),
    ];
    for (edit, words) in cases {
        art::pack(&tree_with(edit), "").run(&["p"]).fails(words).says(&["ArtSource/model.glb", "hint"]);
    }
}

#[test]
fn what_is_not_a_model_is_named_for_what_it_is() {
    for (file, content, words) in [
        ("a.fbx", "Kaydara FBX Binary  \0", ["not valid FBX", "download it again"]),
        ("a.blend", "BLENDER-v405", [".blend", "Export"]),
        (
            "a.glb",
            "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
            ["Git LFS pointer", "git lfs pull"],
        ),
        ("a.glb", "<!DOCTYPE html>", ["not a glTF", "download it again"]),
        ("a.gltf", "", ["empty", "hint"]),
    ] {
        Project::new().write(file, content).run(&[file]).fails(&words).says(&[file]);
    }
}
