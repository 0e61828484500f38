//! `[post]`, and what tiers drop.

use super::{OAK, SIZE, difference, mean, options, picture, picture_of, project, viewer};
use bake_viewer::{Gpu, Options, Viewer};

/// The sun stands behind the oak.
const SKY: &str = "[wind]\n[sky]\npreset = 'golden-hour'\nazimuth = 180\n";
const GLOWING: &str = "[pack.rocks.material.Stone]\nemissive = '#ff8040'\nemissive_strength = 4\n";

fn toward_the_sun() -> Options {
    options([0.0, 2.0, 25.0], [0.0, 4.0, 0.0])
}

#[test]
fn neutral_controls_change_nothing_and_each_other_value_does_with_no_new_pipeline() {
    let (scene, options) = (format!("{OAK}{GLOWING}{SKY}"), Options { fast: false, ..toward_the_sun() });
    let (project, gpu) = (project(&scene), Gpu::headless().unwrap());
    let mut viewer = Viewer::new(&gpu, options.setup(), &project.bake("land"), &options).unwrap();
    let without = picture(&mut viewer);
    let mut with = |keys| picture_of(&mut viewer, &project, &options, &format!("{scene}[post]\n{keys}"));
    let neutral = "exposure = 0\nbloom = 0\nlight_shafts = 0\nvignette = 0\nfxaa = false\n\
                   grade = { contrast = 1, saturation = 1, shadows = '#ffffff', highlights = '#808080' }";
    assert!(difference(&with(neutral), &without) <= 1);

    let pipelines = gpu.pipelines_built();
    for key in [
        "exposure = 0.5",
        "bloom = 0.5",
        "light_shafts = 0.5",
        "vignette = 0.4",
        "fxaa = true",
        "grade.contrast = 1.2",
        "grade.saturation = 0.5",
        "grade.shadows = '#c0d0ff'",
        "grade.highlights = '#ffd0a0'",
        "[tier.default]\ncloud_octaves = 2",
        "[tier.default]\nplant_shadows = false",
    ] {
        assert!(difference(&with(key), &without) > 5, "{key}");
    }
    assert_eq!(gpu.pipelines_built(), pipelines);
}

#[test]
fn only_emission_that_is_seen_blooms() {
    let (project, options) = (project(OAK), toward_the_sun());
    let mut viewer = viewer(&project, &options);
    let mut bloom = |more: &str| {
        let [without, with] = [0, 2].map(|bloom| {
            picture_of(
                &mut viewer,
                &project,
                &options,
                &format!("{OAK}{more}{SKY}sun_strength = 10\n[post]\nbloom = {bloom}"),
            )
        });
        difference(&without, &with)
    };
    // The sun, all that it lights, and a picture whose light is stored as emission.
    assert_eq!(bloom("[layer.far]\nvariants = ['far/A']\ncount = 1\nradius = 3\n"), 0);
    assert!(bloom(GLOWING) > 10);
    project.write("ArtSource/wall.csv", "variant,x,y,z,scale\nwall/Boulder,4,0,10,4\n");
    let wall = "[pack.wall]\nsource = 'ArtSource/rocks.glb'\n[layer.wall]\ntable = 'ArtSource/wall.csv'\n";
    assert_eq!(bloom(&format!("{GLOWING}{wall}")), 0);
}

#[test]
fn light_shafts_are_missing_in_a_shadow_and_show_no_bands() {
    let table = "variant,x,y,z,scale\nrocks/Boulder,0,0,0,8\n";
    let project =
        project(&format!("{OAK}{SKY}sun_strength = 3\nambient_strength = 0\n[post]\nlight_shafts = 3"));
    // Across the shadow of a wall, and down at a floor that lies in it.
    let options = options([0.0, 40.0, 45.0], [0.0, 0.0, 45.1]);
    let mut viewer = viewer(project.write("ArtSource/oak.csv", table), &options);
    viewer.view.camera.field_of_view = 8.0;
    let shadowed = picture(&mut viewer);
    viewer.view.effects.plant_shadows = false;
    assert!(mean(&shadowed).x < mean(&picture(&mut viewer)).x - 20.0);

    // The shadow's roof slopes, so the air's light rises evenly. Sixteen bare steps would show as a stair.
    viewer.view.effects.plant_shadows = true;
    viewer.view.camera.field_of_view = 45.0;
    let image = picture(&mut viewer);
    let column = Vec::from_iter((2..SIZE[1] - 2).map(|y| image[(SIZE[0] / 2, y)][0]));
    let levels = std::collections::BTreeSet::from_iter(&column).len();
    assert!(levels >= 8 && column.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 2), "{column:?}");
}

#[test]
fn a_poor_tier_runs_none_of_the_passes_that_it_drops() {
    let tiers = "[tier.high]\n[tier.low]\nbloom = false\nlight_shafts = false\nfxaa = false\n";
    let project =
        project(&format!("{OAK}{GLOWING}{SKY}[post]\nbloom = 1\nlight_shafts = 1\nfxaa = true\n{tiers}"));
    let bundle = project.bake("land");
    assert_eq!(bundle.index.tiers[0].name, "high");
    let passes = ["high", "low"].map(|tier| {
        let options = Options { tier: Some(tier.into()), size: [32, 18], ..toward_the_sun() };
        Vec::from_iter(bake_viewer::measure(&bundle, &options).unwrap().gpu_ms.into_keys())
    });
    assert_eq!(passes[0], ["bloom", "color", "display", "frame", "fxaa", "light_shafts", "shadows"]);
    assert_eq!(passes[1], ["color", "display", "frame", "shadows"]);
}

#[test]
fn the_motion_scale_slows_every_clock_and_zero_stops_them() {
    let project = project(&format!("{OAK}{SKY}[post]\nmotion_scale = 0.5"));
    let at = |time, motion_scale| {
        picture(&mut viewer(&project, &Options { time, motion_scale, ..toward_the_sun() }))
    };
    let (start, later) = (at(0.0, None), at(20.0, Some(1.0)));
    assert!(difference(&start, &later) > 5);
    assert_eq!([difference(&at(40.0, None), &later), difference(&at(40.0, Some(0.0)), &start)], [0, 0]);
}
