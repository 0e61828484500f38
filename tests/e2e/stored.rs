//! What users stored with a released version opens whole. `tests/stored/format-N` is a project as the release of
//! that format baked it, and is never baked again or edited.

use crate::support::{Project, repository};
use bake_bundle::Bundle;
use bake_bundle::index::Layer;

/// Each bundle, with the instances and the merged billboards of its richest tier.
const BUNDLES: [(&str, u64, u64); 2] = [("valley", 214, 101), ("plain", 7, 4)];

fn stored() -> Project {
    let project = Project::new();
    project.copy_in(&repository().join("tests/stored/format-1"), ".");
    project
}

#[test]
fn a_stored_bundle_is_inspected_and_agrees_with_its_lock() {
    let project = stored();
    project.run(&["check"]).ok();
    for (name, instances, billboards) in BUNDLES {
        let overview = project.run(&["inspect", name, "--json"]).ok().json();
        let counts = &overview["tiers"][0]["counts"];
        assert_eq!((&counts["instances"], &counts["billboards"]), (&instances.into(), &billboards.into()));
        assert_eq!(overview["variants"]["trees/Oak"]["triangles"][0], 496);

        let bundle = Bundle::open(project.path(&format!("out/{name}"))).unwrap();
        let scene = bundle.scene(bundle.tier(None).unwrap()).unwrap();
        let plants = scene.batches.iter().filter(|batch| batch.extras.variant != "terrain");
        let counts =
            plants.map(|batch| batch.extras.billboards.map_or(batch.instances.len() as u64, u64::from));
        assert_eq!(counts.sum::<u64>(), instances);
    }
    project.edit("manifests/valley.toml", "spacing = 4", "spacing = 5");
    project.run(&["check"]).fails(&["changed setting: layer.wood.spacing"]);
}

#[test]
#[cfg(feature = "viewer")]
fn a_stored_bundle_is_drawn_and_validates() {
    let project = stored();
    for (name, ..) in BUNDLES {
        project.run(&["validate", name]).ok();
    }
    let from_above =
        ["--camera", "0,260,120,0,0,0", "--size", "320x180", "--screenshot", "view.png", "--json"];
    let drawn = project.run(&[&["view", "valley"], &from_above[..]].concat()).ok().json();
    assert!(drawn["draws"].as_u64().unwrap() >= 15, "{drawn}");
    let picture = image::open(project.path("view.png")).unwrap().into_rgb8();
    let green = picture.pixels().filter(|pixel| pixel[1] > pixel[0] && pixel[1] > pixel[2]).count();
    assert!(green > 320 * 180 / 5, "{green} pixels show the valley");
}

#[test]
fn a_stored_project_is_baked_again_in_place() {
    let project = stored();
    for (name, instances, billboards) in BUNDLES {
        let before = Bundle::open(project.path(&format!("out/{name}"))).unwrap().index;
        let after = project.bake(name).index;
        assert_eq!((after.counts.instances, after.counts.billboards), (instances, billboards));
        assert!(after.variants.keys().eq(before.variants.keys()));
        let grown = |(name, layer): (String, Layer)| {
            let given_heights = after.layers[&name].given_heights;
            (name, Layer { keeps_cover: !layer.thinning.is_empty(), given_heights, ..layer })
        };
        assert_eq!(after.layers, before.layers.into_iter().map(grown).collect());
    }
    project.run(&["check", "--rebuild"]).ok();
}
