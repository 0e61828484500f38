//! `bake validate` passes a sound bundle, and each check finds the damage that it is there for.

use crate::support::{Project, Run, art};
use serde_json::{Value, json};

const TIER: &str = "out/scene/high.gltf";

const MANIFEST: &str = r#"
[wind]

[terrain]
source = "ArtSource/height.png"
size = [120, 120]
height = [0, 6]

[pack.trees]
source = "ArtSource/tree.glb"
billboard = true

[pack.rocks]
source = "ArtSource/rock.glb"

[atlas.far]
source = "ArtSource/leaves.png"

[layer.wood]
variants = ["trees/*"]
count = { high = 12, low = 6 }
radius = 20

[layer.rocks]
variants = ["rocks/*"]
count = 3
radius = 20

[layer.far]
variants = ["far/*"]
count = 20

[layer.horizon]
variants = ["trees/*"]
count = 10
billboards = true

[tier.high]
max_draws = 40
"#;

fn baked() -> Project {
    let mut rock = art::Gltf::new();
    let stone =
        rock.push("materials", json!({ "name": "Stone", "pbrMetallicRoughness": { "metallicFactor": 0 } }));
    let primitives = [rock.quads(&art::pillar(1.0, 4.0), stone)];
    let mesh = rock.push("meshes", json!({ "primitives": primitives }));
    rock.root(json!({ "name": "Rock", "mesh": mesh }));
    let project = Project::new();
    project
        .manifest("scene", MANIFEST)
        .write("ArtSource/rock.glb", rock.glb())
        .write("ArtSource/tree.glb", art::tree("Oak", 8.0, "leaves.png").glb())
        .write("ArtSource/leaves.png", art::leaves(32, 20))
        .write("ArtSource/height.png", art::png(9, 9, |x, y| [(x * y * 3) as u8; 4]))
        .bake("scene");
    project
}

fn edit(project: &Project, file: &str, change: impl FnOnce(&mut Value)) {
    let mut json = project.json(file);
    change(&mut json);
    project.write(file, json.to_string());
}

/// The first node, mesh or material whose name begins so.
fn named<'a>(gltf: &'a mut Value, kind: &str, prefix: &str) -> &'a mut Value {
    let is_it = |item: &&mut Value| item["name"].as_str().is_some_and(|name| name.starts_with(prefix));
    gltf[kind].as_array_mut().unwrap().iter_mut().find(is_it).expect(prefix)
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn instance_accessor<'a>(gltf: &'a mut Value, node: &str, attribute: &str) -> &'a mut Value {
    let accessor =
        index(&named(gltf, "nodes", node)["extensions"]["EXT_mesh_gpu_instancing"]["attributes"][attribute]);
    &mut gltf["accessors"][accessor]
}

fn validate(project: &Project) -> Run {
    project.run(&["validate", "scene", "--json"])
}

/// Asserts a fault of `check` in tier `high`, on a node whose name begins with `node`, that says `cause`.
#[track_caller]
fn assert_fault(run: &Run, check: &str, node: &str, cause: &str) {
    let report = run.json();
    let matches = |fault: &Value| {
        (fault["check"] == check && fault["tier"] == "high")
            && fault["node"].as_str().unwrap_or("").starts_with(node)
            && fault["cause"].as_str().unwrap().contains(cause)
    };
    assert!(
        report["faults"].as_array().unwrap().iter().any(matches),
        "{check}, {node}, {cause}:\n{}",
        run.stderr
    );
    assert_eq!((run.status, &report["ok"]), (Some(1), &json!(false)));
}

#[test]
fn a_sound_bundle_passes_every_check_and_gets_a_contact_sheet() {
    let project = baked();
    let report = validate(&project).ok().json();
    let examined = report["examined"].as_object().unwrap();
    assert_eq!(report["warnings"], json!([]));
    assert!(examined.len() == 13 && examined.values().all(|count| index(count) > 0), "{examined:?}");
    let sheet = image::open(project.path(report["sheet"].as_str().unwrap())).unwrap().into_rgba8();
    let green = sheet.pixels().filter(|pixel| u32::from(pixel[1]) > 2 * u32::from(pixel[2]));
    assert!(green.count() > 10_000, "the sheet shows no leaves");
    project.run(&["check", "scene"]).ok();
}

#[test]
fn a_true_billboard_with_too_few_views_is_a_fault() {
    let project = baked();
    project
        .edit("manifests/scene.toml", "billboard = true", "billboard = true\nbillboard_views = 4")
        .bake("scene");
    assert_fault(&validate(&project), "switch", "wood", "differs from its mesh");
}

#[test]
fn lines_on_the_very_edge_of_their_bounds_are_no_fault() {
    let mut gltf = art::Gltf::new();
    let corners = gltf.floats(&[[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, 0.5, 0.0]]);
    let mesh =
        gltf.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": corners }, "mode": 2 }] }));
    gltf.root(json!({ "mesh": mesh }));
    let project = Project::new();
    project.write("scene.glb", gltf.glb()).bake("scene.glb");
    validate(&project).ok();
}

#[test]
fn alternative_materials_and_mirrored_copies_are_counted_as_they_were_baked() {
    let mut gltf = art::Gltf::new();
    let [summer, autumn] = ["summer.png", "autumn.png"].map(|file| {
        let pbr = json!({ "baseColorTexture": { "index": gltf.texture(file) } });
        gltf.push("materials", json!({ "name": file, "pbrMetallicRoughness": pbr }))
    });
    let mut primitive = gltf.quads(&art::pillar(1.0, 4.0), summer);
    primitive["extensions"]["KHR_materials_variants"]["mappings"] =
        json!([{ "material": autumn, "variants": [0] }]);
    let mesh = gltf.push("meshes", json!({ "primitives": [primitive] }));
    gltf.root(json!({ "mesh": mesh }));
    gltf.root(json!({ "mesh": mesh, "translation": [9, 0, 0], "scale": [-1, 1, 1] }));
    gltf.json["extensions"]["KHR_materials_variants"]["variants"] = json!([{ "name": "Autumn" }]);
    let project = Project::new();
    project.write("summer.png", art::leaves(32, 20)).write("autumn.png", art::leaves(16, 90));
    assert_eq!(project.write("scene.glb", gltf.glb()).scene("scene.glb").textures.len(), 2);
    validate(&project).ok();
}

#[test]
fn a_model_called_terrain_is_not_taken_for_the_ground() {
    let project = Project::new();
    project.write("terrain.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").bake("terrain.obj");
    let report = project.run(&["validate", "terrain", "--json"]).ok().json();
    assert_eq!(report["examined"]["variants"], 1);
}

#[test]
fn damaged_data_is_named_and_the_other_checks_still_run() {
    let project = baked();
    project.write("out/scene/nan.bin", bytemuck::cast_slice(&[f32::NAN; 9]));
    edit(&project, TIER, |gltf| {
        instance_accessor(gltf, "wood", "SCALE")["count"] = json!(5);

        let mut push = |kind: &str, item| {
            gltf[kind].as_array_mut().unwrap().push(item);
            gltf[kind].as_array().unwrap().len() - 1
        };
        let buffer = push("buffers", json!({ "uri": "nan.bin", "byteLength": 36 }));
        let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": 36 }));
        instance_accessor(gltf, "rocks", "TRANSLATION")["bufferView"] = json!(view);

        let mesh = index(&named(gltf, "nodes", "far")["mesh"]);
        for accessor in
            gltf["meshes"][mesh]["primitives"][0]["attributes"].clone().as_object().unwrap().values()
        {
            gltf["accessors"][index(accessor)]["count"] = json!(3);
        }
    });
    let run = validate(&project).fails(&["high.gltf: it does not match its hash"]);
    assert_fault(&run, "data", "wood", "`SCALE` has 5 elements");
    assert_fault(&run, "data", "rocks", "NaN");
    assert_fault(&run, "data", "far", "out of range");
    assert!(index(&run.json()["examined"]["switch"]) > 0);
}

#[test]
fn bounds_that_forget_the_wind_or_cut_a_batch_are_found() {
    let (meshes, impostors) = (baked(), baked());
    let manifest = MANIFEST.replace("billboard = true", "").replace("billboards = true", "");
    meshes.manifest("scene", &manifest).bake("scene");
    // An impostor's bounds let its widest corner sway as its top does, which no pose reaches.
    for (project, cut) in [(meshes, 1.0), (impostors, 2.0)] {
        edit(&project, TIER, |gltf| {
            for (node, metres) in [("wood", cut), ("rocks", 0.5)] {
                let most = &mut named(gltf, "nodes", node)["extras"]["bake"]["bounds"]["max"][0];
                *most = json!(most.as_f64().unwrap() - metres);
            }
        });
        let run = validate(&project);
        assert_fault(&run, "vertices", "wood", "leaves the bounds");
        assert_fault(&run, "culling", "rocks", "culled while in view");
    }
}

#[test]
fn a_swaying_rock_is_found_and_has_no_representative() {
    let project = baked();
    edit(&project, TIER, |gltf| {
        named(gltf, "materials", "rocks/Stone")["extras"]["bake"]["keywords"] = json!(["WIND_FOLIAGE"]);
    });
    let run = validate(&project);
    assert_fault(&run, "clock", "rocks", "`rocks/Stone` moves with the clock");
    assert_fault(&run, "materials", "rocks", "pink");
}

#[test]
fn a_blank_variant_a_darkened_billboard_and_a_broken_budget_are_found() {
    let project = baked();
    edit(&project, TIER, |gltf| {
        named(gltf, "materials", "far")["alphaCutoff"] = json!(2);
        let mesh = index(&named(gltf, "nodes", "wood")["extras"]["bake"]["lods"][0]["mesh"]);
        let material = index(&gltf["meshes"][mesh]["primitives"][0]["material"]);
        gltf["materials"][material]["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.8, 0.8, 0.8, 1]);
    });
    edit(&project, "out/scene/bundle.json", |index| {
        index["tiers"][0]["budget"]["max_draws"] = json!(2);
        index["tiers"][0]["counts"]["draws"] = json!(2);
    });
    let run = validate(&project);
    assert_fault(&run, "variants", "far", "draws no pixels");
    assert_fault(&run, "switch", "wood", "differs from its mesh");
    assert_fault(&run, "budget", "", "over `max_draws = 2`");
    assert_fault(&run, "budget", "", "bundle.json says 2");
}

#[test]
fn a_picture_that_is_lit_again_is_found() {
    let project = baked();
    edit(&project, TIER, |gltf| {
        // A glossy picture catches the sun from one side only.
        let keywords = json!(["ALPHA_TEST", "BASE_COLOR_MAP", "BILLBOARD"]);
        let material = named(gltf, "materials", "far");
        material["extras"]["bake"]["keywords"] = keywords;
        material["pbrMetallicRoughness"] =
            json!({ "baseColorTexture": material["emissiveTexture"], "roughnessFactor": 0.6 });
    });
    edit(&project, "out/scene/materials.gltf", |gltf| {
        named(gltf, "materials", "far")["extras"]["bake"]["keywords"] =
            json!(["ALPHA_TEST", "BASE_COLOR_MAP", "BILLBOARD"]);
    });
    assert_fault(&validate(&project), "billboards", "far", "as the camera circles it");
}

#[test]
fn every_false_count_is_found() {
    let project = baked();
    let figures = project.json("out/scene/bundle.json")["counts"].as_object().unwrap().clone();
    edit(&project, "out/scene/bundle.json", |index| {
        for (counts, lie) in [("/counts", 9001), ("/tiers/0/counts", 1), ("/tiers/0/layers/wood", 9002)] {
            let counts = index.pointer_mut(counts).unwrap().as_object_mut().unwrap();
            counts.values_mut().for_each(|figure| *figure = json!(lie));
        }
        index["tiers"][0]["budget"]["max_gpu_bytes"] = json!(1000);
    });
    let run = validate(&project);
    for (key, truth) in figures {
        let what = key.replace('_', " ").replace("gpu", "GPU");
        assert_fault(&run, "budget", "", &format!("it has {truth} {what}, and bundle.json says 1"));
        assert_fault(&run, "budget", "", &format!("tier has {truth} {what}, and bundle.json says 9001"));
        assert_fault(&run, "budget", "", &format!("{what}, and bundle.json says 9002"));
    }
    assert_fault(&run, "budget", "", "over `max_gpu_bytes = 1000`");
}

#[test]
fn what_bundle_json_leaves_out_does_not_escape_its_checks() {
    let project = baked();
    edit(&project, "out/scene/bundle.json", |index| {
        index["files"].as_object_mut().unwrap().retain(|path, _| !path.ends_with(".ktx2"));
        index["variants"].as_object_mut().unwrap().retain(|name, _| name != "rocks/Rock");
        index["variants"]["trees/Oak"]["billboard"] = json!(null);
    });
    let run = validate(&project).fails(&[".ktx2: it has no hash"]);
    assert_fault(&run, "variants", "rocks", "does not list `rocks/Rock`");
    assert_fault(&run, "variants", "wood", "wrong about the billboard of `trees/Oak`");
}

#[test]
fn a_texture_that_is_wrong_in_a_later_tier_alone_is_found() {
    let project = baked();
    project.write("out/scene/blank.png", art::png(4, 4, |_, _| [0; 4]));
    edit(&project, "out/scene/low.gltf", |gltf| {
        gltf["images"].as_array_mut().unwrap().iter_mut().for_each(|image| image["uri"] = json!("blank.png"));
    });
    validate(&project).fails(&["variants: tier `low`", "draws no pixels"]);
}

/// Bakes with PNG textures, and repaints view 3 of the trees' billboard: no side of `switch` shows that one.
fn with_a_repainted_view(edits: &[[&str; 2]], node: &str, paint: fn(&mut [u8; 4])) -> Project {
    let project = baked();
    project.edit("manifests/scene.toml", "[wind]", "[output]\ntextures = 'png'\n[wind]");
    for [from, to] in edits {
        project.edit("manifests/scene.toml", from, to);
    }
    let scene = project.scene("scene");
    let faults = validate(&project).json()["faults"].take();
    assert!(faults.as_array().unwrap().iter().all(|fault| fault["check"] != "billboards"), "{faults}");

    let batch = scene.batches.iter().find(|batch| batch.name.starts_with(node)).unwrap();
    let material = &scene.materials[scene.meshes[batch.meshes().last().unwrap()].primitives[0].material];
    let slot = material.gltf.emissive_texture.as_ref().or(material.gltf.pbr.base_color_texture.as_ref());
    let path = project.path(&format!("out/scene/{}", scene.textures[slot.unwrap().index].uri));
    let mut atlas = image::open(&path).unwrap().into_rgba8();
    let [columns, rows] = material.extras.views.unwrap().grid;
    let [width, height] = [atlas.width() / columns, atlas.height() / rows];
    let page = atlas.enumerate_pixels_mut().filter(|(x, y, _)| y / height * columns + x / width == 3);
    page.for_each(|(.., pixel)| paint(&mut pixel.0));
    atlas.save(path).unwrap();
    project
}

#[test]
fn a_billboard_that_is_dark_from_one_side_is_found() {
    for light in ["relightable", "baked"] {
        let lit = format!("billboard = true\nbillboard_light = '{light}'");
        let project = with_a_repainted_view(&[["billboard = true", &lit]], "wood", |pixel| {
            pixel[..3].iter_mut().for_each(|channel| *channel = *channel / 3 * 2);
        });
        assert_fault(&validate(&project), "billboards", "wood", "differs in view 3 from its mesh");
    }
}

#[test]
fn a_far_tree_without_a_mesh_that_vanishes_from_one_side_is_found() {
    let only_far = ["[layer.wood]\n", "[layer.wood]\nbillboards = true\n"];
    let project = with_a_repainted_view(&[only_far], "wood", |pixel| pixel[3] = 0);
    assert_fault(&validate(&project), "billboards", "", "differs in view 3 from the opposite view");
}

#[cfg(target_os = "linux")]
#[test]
fn without_an_adapter_the_error_says_what_to_install() {
    let project = baked();
    for args in [&["validate", "scene"][..], &["view", "scene", "--screenshot", "a.png"]] {
        let mut command = project.command(args);
        Run::of(command.env("WGPU_BACKEND", "metal")).fails(&["no graphics adapter", "mesa-vulkan-drivers"]);
    }
}
