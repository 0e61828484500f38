//! `[drift]`.

use super::{OAK, SIZE, difference, options, picture, picture_of, project, viewer};
use crate::support::land::{self, HILLS};
use crate::support::{Project, assert_valid_gltf};
use bake_bundle::wind::Weather;
use bake_viewer::{Look, Options, Stand};
use glam::vec2;
use serde_json::{Value, json};

const WOOD: &str =
    "[wind]\n[layer.wood]\nvariants = ['trees/*']\ndensity = 0.004\nscale = [0.6, 2]\nlean = 10\n";
const PETALS: &str = "[drift.petals]\nlayer = 'wood'\ncount = { high = 30, low = 10 }\n";

/// A river that falls 14 m at x = 0, and a pond in a pit at (40, 40).
fn waters(more: &str) -> Project {
    let height = |x: f32, z: f32| {
        let pit = 3.0 * (1.0 - vec2(x - 40.0, z - 40.0).length() / 14.0).max(0.0);
        8.0 - 0.02 * x + 14.0 * (-x / 4.0).clamp(0.0, 1.0) - pit
    };
    let sample =
        |i: i32| (height((i % 65 * 2 - 64) as f32, (i / 65 * 2 - 64) as f32) / 30.0 * 65535.0) as u16;
    let project = project(&format!(
        "[terrain]\nsource = 'ArtSource/step.r16'\nsize = [128, 128]\nheight = [0, 30]\n\
         [path.river]\npoints = [[-60, 0], [0, 4], [60, 0]]\nwidth = 6\n[water.river]\npath = 'river'\nspeed = 2\n\
         [water.pond]\nlevel = 6.8\ncenter = [40, 40]\n{OAK}{more}"
    ));
    project.write("ArtSource/step.r16", bytemuck::cast_slice(&Vec::from_iter((0..65 * 65).map(sample))));
    project
}

#[test]
fn a_drift_is_one_counted_draw_and_the_same_with_tiles() {
    let project = project(&format!("{HILLS}{WOOD}"));
    let options = Options {
        camera: None,
        stand: Some(Stand::new(vec2(10.0, 20.0), 30.0)),
        ..options([0.0; 3], [1.0; 3])
    };
    let mut viewer = viewer(&project, &options);
    let (bare, before) = (project.bake("land").index.counts, viewer.picture(SIZE).unwrap().1);
    let added = ["", "\ntile_size = 100"].map(|tiles| {
        [String::new(), format!("{PETALS}[tier.high]\nmax_view_draws = 1000")].map(|drift| {
            land::manifest(&project, &format!("{HILLS}{WOOD}{drift}")).edit(
                "manifests/land.toml",
                "[output]",
                &format!("[output]{tiles}"),
            );
            viewer.reload(&project.bake("land"), &options).unwrap();
            viewer.picture(SIZE).unwrap().1
        })
    });
    assert_eq!(added[0][0], before);
    let [whole, tiled] =
        added.map(|[without, with]| (with.draws - without.draws, with.triangles - without.triangles));
    assert!(whole.0 == 1 && whole.1 > 0 && whole == tiled, "{whole:?} {tiled:?}");

    let tiers = project.bake("land").index.tiers;
    assert_eq!(tiers[0].layers["drift/petals"].triangles, 2 * 30 * bare.instances);
    assert_eq!((tiers[0].counts.draws, &*tiers[1].name), (tiers[1].counts.draws, "low"));
    project.run(&["validate", "land"]).ok().says(&["drifts"]);
}

#[test]
fn pieces_leave_their_tree_downwind_and_go_with_it() {
    let scene =
        format!("{OAK}[wind]\ndirection = 90\n[drift.leaves]\nlayer = 'oak'\ncount = 300\nsize = 0.6");
    let project = project(&scene);
    let options = Options { look: Look::Neutral, ..options([0.0, 4.0, 35.0], [0.0, 4.0, 0.0]) };
    let mut viewer = viewer(project.write("ArtSource/oak.csv", "variant,x,y,z\ntrees/Oak,0,,0\n"), &options);
    let middle = |image: &image::RgbaImage| {
        let columns = Vec::from_iter(
            image.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(x, ..)| x as f32),
        );
        columns.iter().sum::<f32>() / columns.len() as f32
    };
    viewer.view.moment.strength = 0.0;
    let calm = picture(&mut viewer);
    (viewer.view.moment.strength, viewer.view.moment.weather) = (1.0, Weather::STORM);
    let storm = middle(&picture(&mut viewer));
    assert!((middle(&calm) - 64.0).abs() < 2.0 && storm > middle(&calm) + 3.0, "{} {storm}", middle(&calm));

    viewer.view.moment.strength = 0.0;
    assert!(
        difference(&picture_of(&mut viewer, &project, &options, &format!("{scene}\nseed = 1")), &calm) > 50
    );
    project.write("ArtSource/oak.csv", "variant,x,y,z\ntrees/Oak,-12,,0\n");
    assert!(middle(&picture_of(&mut viewer, &project, &options, &scene)) < 40.0);
}

#[test]
fn flecks_float_at_their_rivers_speed_and_mist_rises_at_its_fall() {
    let project = waters(
        "[drift.foam]\nwater = 'river'\n[drift.mist]\nwater = 'river'\n[drift.petals]\nwater = 'pond'",
    );
    let bundle = project.bake("land");
    let drifts = &bundle.index.tiers[0].drifts;
    let (foam, mist, petals) = (&drifts["foam"], &drifts["mist"], &drifts["petals"]);
    assert!(foam.motion.speed == 2.0 && foam.anchors.len() > 15, "{foam:?}");
    assert!(
        foam.anchors
            .iter()
            .all(|one| one.to.x > one.from.x && one.to.y <= one.from.y && one.to.z.abs() < 6.0)
    );
    assert!(
        matches!(mist.anchors[..], [one] if one.from.x.abs() < 6.0 && one.from.y < 9.5 && one.to.y > one.from.y + 2.0),
        "{mist:?}"
    );
    let ground = bundle.scene(&bundle.index.tiers[0]).unwrap().ground.unwrap();
    let is_afloat = |at: glam::Vec3| {
        (at.y - 6.8).abs() < 0.05 && ground.surface(glam::dvec2(at.x.into(), at.z.into())).height < 6.8
    };
    assert!(
        !petals.anchors.is_empty()
            && petals.anchors.iter().all(|one| is_afloat(one.from) && is_afloat(one.to)),
        "{petals:?}"
    );
    assert_valid_gltf([bundle.folder()]);
    project.run(&["validate", "land"]).ok();

    project
        .edit("manifests/land.toml", "[drift.mist]", "[drift.mist]\ncolor = '#c0d0ff'\ncount = 9")
        .bake("land");
    let redone = project.run(&["why", "land", "--json"]).ok().json()["bundles"][0]["redone"].take();
    assert!(redone.as_array().unwrap().iter().all(|step| step["stage"] == "digest"), "{redone}");
}

#[test]
fn validate_finds_false_bounds_false_counts_and_a_missing_representative() {
    let project = project(&format!("{OAK}[drift.petals]\nlayer = 'oak'"));
    project.bake("land");
    let mut index: Value = project.json("out/land/bundle.json");
    let drift = &mut index["tiers"][0]["drifts"]["petals"];
    (drift["bounds"][1][0], drift["count"]) = (json!(8), json!(41));
    project.write("out/land/bundle.json", index.to_string()).edit(
        "out/land/materials.gltf",
        "\"DRIFT\"",
        "\"OTHER\"",
    );
    project.run(&["validate", "land"]).fails(&[
        "leaves its bounds",
        "is pink",
        "layer `drift/petals` has 164 triangles",
    ]);
}

#[test]
fn a_drift_with_nothing_to_come_from_is_refused() {
    let drifts = "[layer.far]\nvariants = ['far/*']\ncount = 3\n[drift.a]\nlayer = 'oaks'\n[drift.b]\n\
                  [drift.c]\nlayer = 'far'\n[drift.mist]\nwater = 'pond'";
    waters(drifts).run(&["land"]).fails(&[
        "no layer `oaks`",
        "one layer or one water",
        "only far pictures",
        "has no fall",
    ]);
}

#[test]
fn diff_tells_of_a_change_of_look() {
    let project = project(&format!(
        "{OAK}[sky]\nazimuth = 10\n[post]\nbloom = 1\n[drift.petals]\nlayer = 'oak'\nsize = 1"
    ));
    project.run(&["land", "--out", "before"]).ok();
    project.edit("manifests/land.toml", "= 1", "= 2").bake("land");
    project.run(&["diff", "before/land", "land"]).ok().says(&[
        "drift petals: size",
        "sky azimuth",
        "post bloom",
    ]);
}
