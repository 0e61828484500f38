//! No edit leaves a bundle stale. The edits come from the manifest's schema and from the lock, so a new key or a new
//! kind of source cannot be missed.

use crate::support::{Project, art, repository};
use bake_bundle::Hash;
use bake_pipeline::manifest::{Manifest, schema::Schema};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;

/// Sets every key, in a place where it matters.
const EVERY_KEY: &str = include_str!("every-key.toml");
/// Another value can only make the bake fail.
const ONLY_REFUSED: [&str; 1] = ["pack/*/freeze"];

/// Every file but the provenance, which holds a digest of the settings and so changes with any.
type Outcome = Option<BTreeMap<String, Hash>>;

fn project() -> Project {
    let project = Project::new();
    project.copy_in(&repository().join("tests/stored/format-1/ArtSource"), "ArtSource");
    let mut moving = art::tree("Reed", 2.0, "trees/leaves.png");
    moving.set(1, "COLOR_0", |[x, y, _]| [0.5 + 0.5 * x, 0.5 * y, 0.2, 1.0]);
    moving.json["animations"] =
        json!([{ "channels": [{ "sampler": 0, "target": { "node": 0, "path": "scale" } }] }]);
    let heights: Vec<u16> = (0..17 * 33u32)
        .map(|i| (32000.0 + 25000.0 * libm::sinf((i % 17 + i / 17) as f32 * 0.3)) as u16)
        .collect();
    let road = |name, east| {
        let line = json!({ "type": "LineString", "coordinates": [[east, 80], [94, 44]] });
        json!({ "type": "Feature", "properties": { "name": name }, "geometry": line })
    };
    let roads = json!({ "type": "FeatureCollection", "features": [road("lane", 84), road("lane2", 100)] });
    project
        .write("ArtSource/reed.glb", moving.glb())
        .write("ArtSource/survey.csv", "variant,x,y,z\nrocks/Boulder,14,9,12")
        .write("ArtSource/roads.geojson", roads.to_string())
        .write("ArtSource/height.r16", bytemuck::cast_slice(&heights));
    for (path, _) in project.hashes("ArtSource") {
        project.write(&format!("ArtSource/{}", other(&path)), edited(&project, &format!("ArtSource/{path}")));
    }
    project
}

/// The name of a file's edited twin.
fn other(path: &str) -> String {
    path.replace('.', "-other.")
}

fn edited(project: &Project, path: &str) -> Vec<u8> {
    let bytes = fs::read(project.path(path)).unwrap();
    match path.rsplit('.').next().unwrap() {
        "png" => {
            let picture = bake_texture::decode(&bytes).unwrap();
            let (width, height) = picture.dimensions();
            art::png(width, height, |x, y| picture[(width - 1 - x, y.max(height / 4))].0)
        }
        "r16" => {
            // Lower, so that the lake still has a basin.
            let heights = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
            heights.flat_map(|height| (height - height / 8).to_le_bytes()).collect()
        }
        "glb" => {
            let (json, binary) = bake_bundle::glb::split(&bytes.into()).unwrap();
            let mut json: Value = serde_json::from_slice(&json).unwrap();
            json["nodes"][0]["scale"] = json!([1, 1.25, 1]);
            bake_bundle::glb::pack(json.to_string().as_bytes(), &binary.unwrap())
        }
        _ => String::from_utf8(bytes).unwrap().replace('4', "3").into(),
    }
}

/// Bakes with the cache and from nothing, which must agree in every byte and in the lock.
fn bake_both_ways(project: &Project, edit: &str) -> Outcome {
    let bake = |args: &[&str], bundle| {
        let is_baked = project.run(args).status == Some(0);
        is_baked.then(|| (project.hashes(bundle), project.read("manifests/all.lock")))
    };
    let cached = bake(&["all"], "out/all");
    let clean = bake(&["all", "--no-cache", "--out", "clean"], "clean/all");
    assert!(cached == clean, "stale after an edit to {edit}");
    cached.map(|(files, _)| files.into_iter().filter(|(path, _)| path != "provenance.json").collect())
}

/// The path and the forms of every key that holds no table of keys. `*` stands for a name or an index.
fn keys<'a>(schema: &'a Schema, of: &'a Value, path: &str) -> Vec<(String, Vec<&'a Value>)> {
    let forms = schema.forms(of);
    let is_table = |form: &Value| schema.forms(form).iter().any(|form| form["properties"].is_object());
    let mut listed = [&forms[0]["additionalProperties"], &forms[0]["items"]].into_iter();
    match (forms[0]["properties"].as_object(), listed.find(|inner| is_table(inner))) {
        (Some(own), _) => {
            own.iter().flat_map(|(key, inner)| keys(schema, inner, &format!("{path}/{key}"))).collect()
        }
        (None, Some(inner)) => keys(schema, inner, &format!("{path}/*")),
        (None, None) => vec![(path[1..].into(), forms)],
    }
}

/// The JSON pointer of each place in `value` that `path` stands for.
fn places(value: &Value, path: &[&str]) -> Vec<String> {
    let Some((&first, rest)) = path.split_first() else { return vec![String::new()] };
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    let children =
        items.chain(value.as_object().into_iter().flatten().map(|(key, child)| (key.clone(), child)));
    let children = children.filter(|(key, _)| first == "*" || key == first);
    children
        .flat_map(|(key, child)| places(child, rest).into_iter().map(move |place| format!("/{key}{place}")))
        .collect()
}

/// Other values of the same kind, the likeliest to be valid first.
fn others(value: &Value, choices: &[&Value]) -> Vec<Value> {
    let changed = |pointer: String| {
        let replaced = others(value.pointer(&pointer).unwrap(), &[]).into_iter();
        replaced.map(move |other| {
            let mut value = value.clone();
            *value.pointer_mut(&pointer).unwrap() = other;
            value
        })
    };
    match value {
        _ if !choices.is_empty() => {
            choices.iter().filter(|&&choice| choice != value).map(|&choice| choice.clone()).collect()
        }
        Value::Bool(truth) => vec![json!(!truth)],
        Value::Number(number) => match number.as_i64() {
            Some(whole) => vec![json!(whole + whole / 2 + 1), json!(whole / 2)],
            None => [0.5, 1.5].map(|factor| json!(number.as_f64().unwrap() * factor)).into(),
        },
        Value::String(text) if text.starts_with("ArtSource/") => vec![json!(other(text))],
        Value::String(text) if text.starts_with('#') => vec![json!("#406080")],
        Value::String(text) => vec![json!(format!("{text}2"))],
        Value::Array(items) => {
            let rearranged = [json!(items.iter().rev().collect::<Vec<_>>()), json!(items[1..]), json!([])];
            changed("/0".into()).chain(rearranged).collect()
        }
        Value::Object(table) => {
            changed(format!("/{}", table.keys().next().unwrap().replace('/', "~1"))).collect()
        }
        Value::Null => unreachable!("TOML has none"),
    }
}

#[test]
fn after_an_edit_to_any_key_a_cached_bake_equals_a_clean_one() {
    let (project, schema) = (project(), Schema(Manifest::schema()));
    let base: Value = toml::from_str(EVERY_KEY).unwrap();
    let before = bake_both_ways(project.manifest("all", EVERY_KEY), "nothing");
    project.run(&["all"]).ok();

    let (keys, mut idle) = (keys(&schema, &schema.0, ""), Vec::new());
    assert!(keys.len() > 100, "only {} keys", keys.len());
    for (key, forms) in &keys {
        // Tiles would leave the keys that cut a tier into cells with nothing to do, and views would slow every bake.
        let (mut base, shared) = (base.clone(), &base);
        match key.rsplit_once('/') {
            // These two name other manifests, and `extends.rs` edits them.
            None if ["extends", "drop"].contains(&key.as_str()) => continue,
            Some(("output", "tile_size")) => base["output"]["tile_size"] = json!(64),
            Some(("tier/*", name)) if name.starts_with("max_view") => {
                base["tier"]["low"][name] = json!(9_000_000)
            }
            _ => {}
        }
        let before = match base != *shared {
            true => bake_both_ways(project.manifest("all", &toml::to_string(&base).unwrap()), key),
            false => before.clone(),
        };
        let places = places(&base, &Vec::from_iter(key.split('/')));
        assert!(!places.is_empty(), "every-key.toml does not set `{key}`");
        let choices: Vec<_> = forms.iter().filter_map(|form| form.get("const")).collect();
        let mut edits = places.iter().flat_map(|place| {
            others(base.pointer(place).unwrap(), &choices).into_iter().map(move |other| (place, other))
        });
        let has_effect = edits.any(|(place, other)| {
            let mut manifest = base.clone();
            *manifest.pointer_mut(place).unwrap() = other;
            let after = bake_both_ways(project.manifest("all", &toml::to_string(&manifest).unwrap()), place);
            after != before && (after.is_some() || ONLY_REFUSED.contains(&key.as_str()))
        });
        idle.extend((!has_effect).then_some(key));
    }
    assert!(idle.is_empty(), "no edit to these changes the bundle, so they prove nothing: {idle:?}");
}

#[test]
fn after_an_edit_to_any_source_a_cached_bake_equals_a_clean_one() {
    let project = project();
    let mut before = bake_both_ways(project.manifest("all", EVERY_KEY), "nothing");
    let lock: Value = toml::from_str(&project.read("manifests/all.lock")).unwrap();
    let sources = lock["inputs"].as_object().unwrap();
    assert!(sources.len() > 10, "{sources:?}");
    for path in sources.keys() {
        let after = bake_both_ways(project.write(path, edited(&project, path)), path);
        assert!(after.is_some() && after != before, "the edit to {path} proves nothing");
        before = after;
    }
}

/// Makes a change that `check` must report, and that the next bake must follow.
fn assert_followed(project: &Project, change: impl FnOnce(), reported: &str) {
    let before = bake_both_ways(project, "nothing");
    change();
    project.run(&["check"]).fails(&[reported]);
    assert!(bake_both_ways(project, reported) != before);
}

#[test]
fn a_file_that_was_looked_for_in_vain_counts_once_it_exists() {
    let project = project();
    project
        .edit("ArtSource/rocks.mtl", "Kd", "map_Kd maps/ground.png\nKd")
        .manifest("all", "[pack.p]\nsource = 'ArtSource/rocks.obj'");
    let add = || _ = project.write("ArtSource/maps/ground.png", art::leaves(8, 1));
    assert_followed(&project, add, "new source: ArtSource/maps/ground.png");
}

#[test]
fn an_empty_list_is_not_the_same_as_none() {
    let (project, pack) = (project(), "[pack.p]\nsource = 'ArtSource/rocks.obj'\n");
    let empty = || _ = project.manifest("all", &format!("{pack}variants = []"));
    assert_followed(project.manifest("all", pack), empty, "pack.p.variants (was not set, is [])");
}

#[test]
fn an_absolute_source_is_checked_where_the_manifest_says_even_in_a_copy() {
    let (original, copy) = (project(), Project::new());
    original
        .manifest("all", &format!("[pack.p]\nsource = {:?}", original.path("ArtSource/rocks.obj")))
        .bake("all");
    copy.copy_in(&original.path(""), ".");
    original.edit("ArtSource/rocks.obj", "1.4", "2.4");
    copy.run(&["check"]).fails(&["rocks.obj"]);
    assert!((copy.bake("all").index.variants["p/Boulder"].size.y - 2.4).abs() < 1e-3);
}

#[test]
fn a_weight_follows_the_file_that_it_names() {
    let project = project();
    let layer = "[layer.l]\nvariants = ['p/*']\nweights = { 'p/a' = 50 }\ncount = 99\nradius = 50";
    project.manifest("all", &format!("[pack.p]\nsource = 'ArtSource/?.glb'\n{layer}"));
    let write = |names: [&str; 2]| {
        for (file, name) in ["a", "b"].into_iter().zip(names) {
            project.write(&format!("ArtSource/{file}.glb"), art::tree(name, 5.0, "trees/leaves.png").glb());
        }
    };
    write(["Oak", "Ash"]);
    assert_followed(&project, || write(["Ash", "Oak"]), "changed source");
}

#[test]
fn a_bundle_that_another_build_made_is_baked_again_and_its_lock_stays() {
    let project = art::forest();
    project.bake("forest");
    let lock = project.read("manifests/forest.lock");
    project.write("out/.bake/bundles/forest/receipt", [0; 32]).run(&["check"]).ok();
    for word in ["Baked", "Unchanged"] {
        project.run(&["forest"]).ok().says(&[word]);
    }
    assert_eq!(project.read("manifests/forest.lock"), lock);
}

#[test]
#[cfg(target_os = "linux")]
fn an_edit_reads_an_untouched_source_once() {
    const SIZE: usize = 20 << 20;
    let project = art::forest();
    let mut large = art::tree("Elm", 9.0, "oak.png");
    large.view(&vec![7; SIZE]);
    project.write("ArtSource/trees/Elm.glb", large.glb()).bake("forest");
    project.write("ArtSource/trees/oak.png", art::leaves(32, 200));
    // A shell's count of the bytes that it has read takes in those of its children.
    let counted = ["sh", "-c", "\"$@\" && grep rchar /proc/$$/io", "sh"];
    let run = crate::support::Run::of(&mut project.command_through(&counted, &["forest"])).ok();
    let bytes: usize = run.stdout.trim().trim_start_matches("rchar: ").parse().unwrap();
    assert!((SIZE..SIZE * 5 / 4).contains(&bytes), "{bytes}");
}
