//! What `bake diff` says of plants, and `bake inspect --table`.

use crate::support::Project;
use crate::support::land::{self, HILLS};
use glam::Vec3Swizzles;
use serde_json::{Value, json};

const VALLEY: &str =
    "[layer.wood]\nvariants = ['trees/*']\ndensity = 0.01\nexclude = []\nremove = []\nscale = [1, 2]
    [layer.far]\nvariants = ['far/*']\ndensity = 0.005\nexclude = [{ radius = 1 }]
    [layer.stones]\nvariants = ['rocks/*']\ndensity = 0.01\ndraw_distance = 50\ntint = { hue = 0.1 }
    [layer.placed]\ntable = 'placed.csv'
    [cover.grass]\nvariants = ['rocks/Pebble']\ndensity = 2\nexclude = [{ radius = 2 }]\n";

fn valley(is_tiled: bool) -> Project {
    let project = land::project();
    project.write("placed.csv", "variant,x,z,yaw\nOak,10,20,30\nAsh,-50,60,0\nAsh,0,0,0");
    land::manifest(&project, &format!("{HILLS}{VALLEY}"));
    project.edit("manifests/land.toml", "[pack.rocks]", "billboard = false\n[pack.rocks]");
    if is_tiled {
        project.edit("manifests/land.toml", "[output]", "[output]\ntile_size = 50");
    }
    project
}

/// The changes to layers that `edit` makes, by name.
fn layers_after(project: &Project, edit: impl FnOnce()) -> Value {
    project.run(&["land", "--out", "before"]).ok();
    edit();
    project.run(&["land"]).ok();
    let found = project.run(&["diff", "before/land", "land", "--json"]).ok().json();
    let layers = found["changes"].as_array().unwrap().iter().filter(|change| change["kind"] == "layer");
    layers.map(|change| (change["name"].as_str().unwrap(), change.clone())).collect()
}

fn counts(layer: &Value) -> [u64; 4] {
    ["came", "went", "moved", "changed"].map(|key| layer["tiers"]["default"][key].as_u64().unwrap())
}

#[test]
fn diff_counts_the_plants_that_came_went_moved_or_changed_and_says_where() {
    for project in [false, true].map(valley) {
        let only = |name: &str, file: &str, from: &str, to: &str| {
            let mut layers = layers_after(&project, || _ = project.edit(file, from, to));
            assert_eq!(Vec::from_iter(layers.as_object().unwrap().keys()), [name], "{layers:#}");
            layers[name].take()
        };
        let manifest = "manifests/land.toml";
        let count = |layer: &str| project.bake("land").index.tiers[0].layers[layer].instances;
        let before = count("wood");
        let wood = only("wood", manifest, "exclude = []", "exclude = [{ center = [90, -60], radius = 30 }]");
        assert_eq!(counts(&wood), [0, before - count("wood"), 0, 0]);
        let [place] = &wood["tiers"]["default"]["places"].as_array().unwrap()[..] else { panic!("{wood}") };
        let near = |value: &Value, expected: f64| (value.as_f64().unwrap() - expected).abs() < 8.0;
        assert!(
            near(&place["center"][0], 90.0)
                && near(&place["center"][1], -60.0)
                && near(&place["radius"], 36.0)
        );

        let wood = only("wood", manifest, "remove = []", "remove = [[-150, 0], [150, 150]]");
        assert!(wood["change"].as_str().unwrap().contains("; 2 went at [-1"), "{wood}");
        let far = only("far", manifest, "density = 0.005", "density = 0.006");
        assert!(matches!(counts(&far), [130..190, 0, 0, 0]), "{far}");
        let stones = only("stones", manifest, "hue = 0.1", "hue = 0.9");
        assert!(matches!(counts(&stones), [0, 0, 0, 1400..1700]), "{stones}");
        let placed = only("placed", "placed.csv", "Oak,10,20", "Oak,16,28");
        assert_eq!(placed["change"], "it is placed or shaped differently: 1 moved within 5 m of [13, 24]");
        let grass = layers_after(&project, || _ = project.edit(manifest, "radius = 2 }", "radius = 3 }"));
        assert!(grass["grass"].is_object() && grass["wood"].is_null(), "{grass}");
    }
}

#[test]
fn diff_reads_only_the_tiles_that_differ_and_finds_the_same_plants_with_and_without_tiles() {
    let project = valley(true);
    layers_after(&project, || _ = project.edit("manifests/land.toml", "remove = []", "remove = [[0, 9]]"));
    let (before, after) = (project.hashes("before/land"), project.hashes("out/land"));
    let shared =
        Vec::from_iter(before.keys().filter(|file| file.ends_with(".tile") && after.contains_key(*file)));
    assert!(shared.len() > 50);
    shared
        .iter()
        .for_each(|file| std::fs::remove_file(project.path(&format!("before/land/{file}"))).unwrap());
    project.run(&["diff", "before/land", "land"]).ok().says(&["1 went at"]);

    let project = valley(true);
    for (from, to) in [("tile_size = 50", "tile_size = 130"), ("tile_size = 130", "")] {
        assert_eq!(layers_after(&project, || _ = project.edit("manifests/land.toml", from, to)), json!({}));
    }
}

#[test]
fn a_released_layer_keeps_its_arrangement_as_a_table() {
    let project = Project::new();
    project.copy_in(&crate::support::repository().join("tests/stored/format-1"), ".");
    let wood = |bundle: &bake_bundle::Bundle| {
        let scene = &land::scenes(bundle)[0];
        let plants = land::batches(scene, "wood")
            .flat_map(|batch| batch.instances.iter().map(|&one| (batch.extras.variant.clone(), one)));
        let mut plants: Vec<_> = plants.collect();
        plants.sort_by(|a, b| a.1.pivot.x.total_cmp(&b.1.pivot.x));
        plants
    };
    let before = wood(&bake_bundle::Bundle::open(project.path("out/valley")).unwrap());
    project.write("wood.csv", project.run(&["inspect", "valley", "--table", "wood"]).ok().stdout);
    project.run(&["inspect", "valley", "--table", "wod"]).fails(&["did you mean `wood`?"]);

    let mut manifest: toml::Table = toml::from_str(&project.read("manifests/valley.toml")).unwrap();
    let layer = manifest["layer"]["wood"].as_table_mut().unwrap();
    layer.retain(|key, _| key == "tint");
    layer.insert("table".into(), "wood.csv".into());
    let after = wood(&project.manifest("valley", &manifest.to_string()).bake("valley"));
    assert!(after.len() == before.len() && !after.is_empty());
    for ((variant, old), (kept, new)) in before.iter().zip(&after) {
        let yaw = |one: &bake_bundle::reader::Instance| (one.rotation * glam::Vec3::Z).xz().normalize();
        assert!(variant == kept && old.pivot.xz().abs_diff_eq(new.pivot.xz(), 2e-3));
        // Format 1 did not bed its plants.
        assert!((-2e-3..0.3).contains(&(old.pivot.y - new.pivot.y)) && yaw(old).distance(yaw(new)) < 1e-3);
        assert!((old.scale.x - new.scale.x).abs() < 1e-3 && old.tint == new.tint);
    }
    let again = project.run(&["inspect", "valley", "--table", "wood"]).ok().stdout;
    assert!(again.lines().skip(1).all(|row| row.split(',').nth(2) == Some("")), "{again}");
}
