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
billboard_views = 20 # two crossed cards change much from side to side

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
    assert!(examined.len() == 12 && examined.values().all(|count| index(count) > 0), "{examined:?}");
    let sheet = image::open(project.path(report["sheet"].as_str().unwrap())).unwrap().into_rgba8();
    let green = sheet.pixels().filter(|pixel| u32::from(pixel[1]) > 2 * u32::from(pixel[2]));
    assert!(green.count() > 10_000, "the sheet shows no leaves");
    project.run(&["check", "scene"]).ok();
}

#[test]
fn a_true_billboard_with_too_few_views_is_a_warning() {
    let project = baked();
    project.edit("manifests/scene.toml", "billboard_views = 20", "billboard_views = 4").bake("scene");
    project
        .run(&["validate", "scene"])
        .ok()
        .says(&["warning: switch: tier `high`", "more `billboard_views`"]);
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
    let project = baked();
    edit(&project, TIER, |gltf| {
        for (node, metres) in [("wood", 1.0), ("rocks", 0.5)] {
            let most = &mut named(gltf, "nodes", node)["extras"]["bake"]["bounds"]["max"][0];
            *most = json!(most.as_f64().unwrap() - metres);
        }
    });
    let run = validate(&project);
    assert_fault(&run, "vertices", "wood", "leaves the bounds");
    assert_fault(&run, "culling", "rocks", "culled while in view");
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

#[cfg(target_os = "linux")]
#[test]
fn without_an_adapter_the_error_says_what_to_install() {
    let project = baked();
    for args in [&["validate", "scene"][..], &["view", "scene", "--screenshot", "a.png"]] {
        let mut command = project.command(args);
        Run::of(command.env("WGPU_BACKEND", "metal")).fails(&["no graphics adapter", "mesa-vulkan-drivers"]);
    }
}
