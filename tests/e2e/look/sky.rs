//! `[sky]`.

use super::{OAK, SIZE, difference, mean, options, picture, picture_of, project, viewer};
use crate::support::land::{self, HILLS};
use bake_bundle::wind::Weather;
use bake_viewer::{Look, Options, RgbaImage};

#[test]
fn clouds_cover_the_share_asked_for_at_any_number_of_octaves() {
    let black = "[sky]\nzenith = '#000000'\nhorizon = '#000000'\nglow = '#000000'\nsun_strength = 0\n\
                 clouds = { color = '#bcbcbc', shade = '#bcbcbc' }";
    let mut viewer =
        viewer(&project(&format!("{OAK}{black}")), &options([0.0, 50.0, 0.0], [0.0, 150.0, 1.0]));
    viewer.view.shadows = false;
    viewer.view.camera.field_of_view = 120.0;
    for coverage in [0.2, 0.5, 0.8] {
        viewer.view.sky.as_mut().unwrap().clouds.coverage = coverage;
        let shares = [1, 2, 5, 8].map(|octaves| {
            viewer.view.effects.cloud_octaves = octaves;
            let clouded = (0..150).map(|moment| {
                // Far enough apart to show other clouds.
                viewer.view.moment.time = 600.0 * moment as f32;
                // Half of a whole cloud's light.
                viewer.picture([16; 2]).unwrap().0.pixels().filter(|pixel| pixel[1] > 127).count()
            });
            clouded.sum::<usize>() as f32 / (150 * 16 * 16) as f32
        });
        println!("{coverage}: {shares:?}");
        assert!(shares.iter().all(|share| (share - coverage).abs() < 0.025), "{coverage}: {shares:?}");
    }
}

/// The greatest step between two pixels of a column.
fn steepest_step(image: &RgbaImage) -> u8 {
    let pairs = image.pixels().zip(image.pixels().skip(image.width() as usize));
    pairs.flat_map(|(above, below)| (0..3).map(|c| above[c].abs_diff(below[c]))).max().unwrap()
}

#[test]
fn the_rim_of_the_world_has_no_seam_under_any_preset_with_or_without_tiles() {
    let flat = HILLS.replace("[0, 60]", "[0, 0.01]")
        + "[layer.none]\nvariants = ['rocks/*']\ncount = 1\nradius = 1\n";
    // Down at the edge toward the sun, through so long a lens that only a seam is a step.
    let mut options = options([-100.0, 60.0, 0.0], [-200.0, 0.0, 0.0]);
    options.camera.as_mut().unwrap().field_of_view = 1.0;
    let project = project(&flat);
    let mut viewer = viewer(&project, &options);
    assert!(steepest_step(&picture(&mut viewer)) > 20, "without a sky the edge is in the picture");
    for (preset, tiled) in [("noon", false), ("golden-hour", true), ("overcast", false), ("moonlight", true)]
    {
        land::manifest(&project, &format!("{flat}[sky]\npreset = '{preset}'"));
        if tiled {
            project.edit("manifests/land.toml", "[output]", "[output]\ntile_size = 200");
        }
        viewer.reload(&project.bake("land"), &options).unwrap();
        for weather in [Weather::CLEAR, Weather::STORM] {
            viewer.view.moment.weather = weather;
            // The dither alone makes steps of 1.
            assert!(steepest_step(&picture(&mut viewer)) <= 2, "{preset}");
        }
    }
}

#[test]
fn the_horizon_shows_as_written_and_fog_and_sky_meet_in_it() {
    let sky = "[sky]\nhorizon = '#e8c090'\nazimuth = 180\nelevation = 5\nclouds.coverage = 0\nfog = { distance = 20, level = 80 }";
    let image = picture(&mut viewer(
        &project(&format!("{HILLS}{OAK}{sky}")),
        &options([0.0, 400.0, 0.0], [0.0, 400.0, 9.0]),
    ));
    let below = image.rows().skip(SIZE[1] as usize / 2).flatten();
    assert!(below.into_iter().all(|pixel| (0..3).all(|c| pixel[c].abs_diff([0xe8, 0xc0, 0x90][c]) <= 1)));
}

#[test]
fn weather_greys_a_sky_and_leaves_a_bundle_without_one_alone() {
    let (project, options) = (project(OAK), options([0.0, 2.0, 30.0], [0.0, 8.0, 0.0]));
    let mut viewer = viewer(&project, &options);
    let [plain, sky] = ["", "[sky]"].map(|table| {
        viewer.view.moment.weather = Weather::CLEAR;
        let clear = picture_of(&mut viewer, &project, &options, &format!("{OAK}{table}"));
        viewer.view.moment.weather = Weather::STORM;
        [clear, picture(&mut viewer)]
    });
    assert_eq!(difference(&plain[0], &plain[1]), 0);
    let [clear, storm] = sky.each_ref().map(mean);
    assert!(storm.y < 0.85 * clear.y && storm.z - storm.x < 0.6 * (clear.z - clear.x), "{clear} {storm}");
}

#[test]
fn a_terrain_of_111_km_shows_through_the_haze() {
    let vast = HILLS.replace("400", "111000").replace("60]", "3000]") + "colors = [{ color = '#508020' }]\n";
    for sky in ["", "[sky]"] {
        let project = project(&format!("{vast}[layer.one]\nvariants = ['rocks/*']\ncount = 1\n{sky}"));
        let image = picture(&mut viewer(&project, &Options { camera: None, ..options([0.0; 3], [1.0; 3]) }));
        let [red, green, blue, _] = image[(SIZE[0] / 2, SIZE[1] / 2)].0;
        assert!(image[(0, SIZE[1] / 2 - 12)][2] > blue + 20 && green > red, "{red} {green} {blue}");
    }
}

#[test]
fn baked_light_is_the_skys_and_only_the_light_renders_it_again() {
    let baked = "[pack.baked]\nsource = 'ArtSource/trees/Oak.glb'\nbillboard = true\nbillboard_light = 'baked'\n\
                 billboard_size = 48\n[layer.one]\nvariants = ['baked/*']\ncount = 1\nradius = 0.1\n";
    let project = project(&format!("{baked}[sky]\npreset = 'golden-hour'\nsun_color = '#ff4020'"));
    let redone = |from: &str, to: &str| {
        project.edit("manifests/land.toml", from, to).bake("land");
        project.run(&["why", "land", "--json"]).ok().json()["bundles"][0]["redone"].to_string()
    };
    project.bake("land");
    project.run(&["validate", "land"]).ok();
    assert!(
        !redone("[sky]", "[post]\nbloom = 1\n[sky]\nzenith = '#102030'\nazimuth = 9").contains("impostor")
    );
    assert!(redone("#ff4020", "#2040ff").contains("impostor"));
}

#[test]
fn an_artists_baked_pictures_dim_under_the_moon() {
    let far = "[layer.far]\nvariants = ['far/A']\ncount = 1\nradius = 0.1\n";
    let options = Options { look: Look::Neutral, ..options([0.0, 6.0, 16.0], [0.0, 6.0, 0.0]) };
    let project = project(far);
    let mut viewer = viewer(&project, &options);
    let day = mean(&picture(&mut viewer));
    let night =
        mean(&picture_of(&mut viewer, &project, &options, &format!("{far}[sky]\npreset = 'moonlight'")));
    assert!(night.y > 0.0 && night.y < 0.5 * day.y, "{day} {night}");
}

#[test]
fn a_mistake_in_a_sky_names_its_key() {
    let project =
        project("[sky]\npreset = 'sunset'\nelevation = -5\nhorizon = 'pink'\n[tier.low]\ncloud_octaves = 0");
    project.run(&["land"]).fails(&[
        "`golden-hour`",
        "sky.elevation",
        "sky.horizon",
        "tier.low.cloud_octaves",
    ]);
}
