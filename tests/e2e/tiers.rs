//! A tier's own settings, and budgets for its views.

use crate::support::land::{self, HILLS};
use crate::support::{Project, assert_valid_gltf};
use crate::tiles::bake;
use bake_bundle::select::Selector;
use bake_bundle::{Bundle, World};

const VALLEY: &str = "[layer.wood]\nvariants = ['trees/*']\ndensity = 0.01\nspacing = 3
    [layer.stones]\nvariants = ['rocks/*']\ndensity = 0.02\nthinning = [20]\ndraw_distance = 50
    [cover.grass]\nvariants = ['rocks/Pebble']\ndensity = 0.5\ndraw_distance = 30\n";

/// With billboards whether or not it has tiles.
fn valley(project: &Project, tile_size: u32, tiers: &str) -> Bundle {
    bake(project, tile_size, &format!("{HILLS}{VALLEY}{tiers}"));
    project.edit("manifests/land.toml", "billboard_size", "billboard = true\nbillboard_size").bake("land")
}

#[test]
fn a_tiers_settings_are_in_its_own_data_and_leave_the_richer_alone() {
    let project = land::project();
    for tile_size in [0, 64] {
        let plain =
            valley(&project, tile_size, "[tier.basic]\n[tier.high]").tier(Some("high")).unwrap().clone();
        let gltf = project.read("out/land/high.gltf");
        let poorer = "[tier.high]\n[tier.basic]\nlod_bias = 0.5\ndraw_distance_bias = 0.25\nmax_texture = 8";
        let bundle = valley(&project, tile_size, poorer);
        assert!(bundle.index.tiers[0] == plain && project.read("out/land/high.gltf") == gltf);

        let [high, low] = [0, 1].map(|tier| World::open(&bundle, &bundle.index.tiers[tier]).unwrap());
        let switches = |world: &World| {
            Vec::from_iter(
                world.scene.batches.iter().flat_map(|one| &one.extras.lods).map(|lod| lod.distance),
            )
        };
        assert!(
            !switches(&low).is_empty() && switches(&low).iter().map(|near| 2.0 * near).eq(switches(&high))
        );
        for (ours, theirs) in Selector::new(&low).rules.iter().zip(Selector::new(&high).rules) {
            for (near, far) in ours.max_distances.into_iter().zip(theirs.max_distances) {
                // A world's own distances go by steps.
                assert!(
                    near == far && far.is_infinite() || (0.2..0.3).contains(&(near / far)),
                    "{near}, {far}"
                );
            }
        }
        let longest = |world: &World| {
            let pictures = world.scene.textures.iter().map(|texture| bundle.read(&texture.uri).unwrap());
            let sizes = pictures.map(|png| bake_texture::decode(&png).unwrap().dimensions());
            sizes.map(|(width, height)| width.max(height)).max().unwrap()
        };
        assert!(longest(&low) == 8 && longest(&high) > 16);
        assert_valid_gltf([project.path("out/land")]);
        #[cfg(feature = "viewer")]
        {
            let report = project.run(&["validate", "land", "--json"]).json();
            let faults = report["faults"].as_array().unwrap().iter();
            let checks: Vec<_> = faults.map(|fault| fault["check"].as_str().unwrap()).collect();
            // Eight texels make no billboard.
            assert!(checks.iter().all(|check| ["switch", "billboards"].contains(check)), "{report:#}");
        }
    }
}

#[test]
fn the_worst_view_is_found_in_a_small_crowd_and_over_budget_fails_the_bake() {
    let project = land::project();
    let tables = |limit: u64| {
        let crowd = "[layer.crowd]\nvariants = ['rocks/*']\ncount = 3000\ncenter = [730, -410]\nradius = 6";
        let hills = HILLS.replace("400, 400", "3000, 3000");
        format!("{hills}{crowd}\ndraw_distance = 25\n[tier.default]\nmax_view_triangles = {limit}")
    };
    for tile_size in [0, 200] {
        let index = bake(&project, tile_size, &tables(1 << 30)).index;
        let worst = index.tiers[0].views.unwrap().triangles.unwrap();
        assert!((worst.x - 730).abs().max((worst.z + 410).abs()) < 25, "{worst:?}");
        assert!(worst.triangles > index.tiers[0].layers["crowd"].triangles);
        project.run(&["inspect", "land"]).ok().says(&[&worst.stand()]);
        project.run(&["check", "--rebuild"]).ok();

        let with_limit = |from: u64, to: u64| {
            project.edit("manifests/land.toml", &format!("triangles = {from}"), &format!("triangles = {to}"))
        };
        let report = with_limit(1 << 30, worst.triangles).run(&["land", "--json"]).ok().json();
        assert_eq!(report["bundles"][0]["stages"]["views"]["cached"], 1);
        let words = [&format!("{} triangles", worst.triangles), &worst.stand(), "land.toml:"];
        with_limit(worst.triangles, worst.triangles - 1).run(&["land"]).fails(&words);
    }
    let report = land::manifest(&project, HILLS).run(&["land", "--json"]).ok().json();
    assert!(report["bundles"][0]["stages"]["views"].is_null());
}

#[test]
#[cfg(feature = "viewer")]
fn the_viewer_draws_what_the_worst_views_say_and_no_more_elsewhere() {
    let project = land::project();
    for tile_size in [0, 64] {
        let bundle =
            valley(&project, tile_size, "[tier.default]\nmax_view_triangles = 9999999\nmax_view_draws = 999");
        let views = bundle.index.tiers[0].views.unwrap();
        let [triangles, draws] = [views.triangles, views.draws].map(Option::unwrap);
        let drawn = |stand: &str| {
            let view = [
                "view",
                "land",
                "--size",
                "32x18",
                "--no-shadows",
                "--fast",
                "--json",
                "--screenshot",
                "a.png",
            ];
            let report = project.run(&[&view[..], &Vec::from_iter(stand.split(' '))].concat()).ok().json();
            ["triangles", "draws"].map(|key| report[key].as_u64().unwrap())
        };
        for view in [triangles, draws] {
            assert_eq!(drawn(&view.stand()), [view.triangles, view.draws], "{view:?}");
        }
        for stand in ["-120,90,100", "170,-180,320"] {
            let found = drawn(&format!("--stand {stand}"));
            assert!(
                found[0] <= triangles.triangles && found[1] <= draws.draws,
                "{found:?} against {views:?}"
            );
        }
        project.edit("out/land/bundle.json", "\"max_view_draws\":999", "\"max_view_draws\":2");
        project.run(&["validate", "land"]).fails(&[&draws.stand(), "over `max_view_draws = 2`"]);
    }
}
