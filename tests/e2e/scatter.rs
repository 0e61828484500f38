//! Where scattered plants stand, and how they are turned, sized and tinted.

use crate::support::art;
use crate::support::land::{self, HILLS, batches, instances, nearest, places, tiers};
use glam::{DVec2, Vec3, Vec3Swizzles, dvec2};
use std::collections::BTreeMap;

const WOOD: &str = "[layer.wood]\nvariants = ['trees/*']\n";

fn least_gap(places: &[DVec2]) -> f64 {
    (1..places.len()).map(|i| nearest(places[i], &places[..i])).fold(f64::INFINITY, f64::min)
}

#[test]
fn counts_are_exact_and_spacing_holds_with_and_without_groves() {
    for groves in ["", "groves = { count = 12, radius = 25, singles = 0.5 }"] {
        let count = "count = { high = 4000, low = 333 }";
        let scenes =
            tiers(&format!("{WOOD}{count}\ncenter = [500, -40]\nradius = 130\nspacing = 2\n{groves}"));
        let [high, low] = [0, 1].map(|tier| places(&scenes[tier], "wood"));
        assert_eq!((high.len(), low.len()), (4000, 333));
        assert!((2.0..2.1).contains(&least_gap(&high)));
        assert!(high.iter().all(|at| at.distance(dvec2(500.0, -40.0)) <= 130.0));
        assert!(low.iter().all(|at| high.contains(at)), "the poorer tier is no subset");
    }
}

#[test]
fn without_spacing_no_two_plants_share_a_place() {
    let places = places(&tiers(&format!("{WOOD}count = 3000\nradius = 0.2"))[0], "wood");
    assert!(places.len() == 3000 && least_gap(&places) > 0.0);
}

#[test]
fn a_count_that_cannot_fit_says_how_many_do_and_they_do() {
    let project = land::project();
    for groves in ["", "groves = { count = 3, radius = 10 }"] {
        let layer = |count: usize| format!("{WOOD}count = {count}\nradius = 30\nspacing = 3\n{groves}");
        let run = land::manifest(&project, &layer(20_000_000)).run(&["land"]);
        let run = run.fails(&["of 20000000 plants fit", "`spacing`", "land.toml:15"]);
        let fit = run.stderr.split("only ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        // Darts jam at 0.7 plants for each square of the spacing: 220 here.
        assert!(fit > if groves.is_empty() { 190 } else { 50 }, "only {fit} fit");
        assert_eq!(places(&land::manifest(&project, &layer(fit)).scene("land"), "wood").len(), fit);
    }
    land::manifest(&project, &format!("{HILLS}{WOOD}count = 5\naltitude = [100, 200]"))
        .run(&["land"])
        .fails(&["only 0 of 5", "`altitude`"]);
}

#[test]
fn limits_on_altitude_and_slope_hold_on_the_ground_of_every_tier() {
    let project = land::project();
    let layer = "count = 500\naltitude = [20, 40]\nslope = [10, 25]";
    let tables = format!("{HILLS}resolution = {{ high = 32, low = 11 }}\n{WOOD}{layer}");
    let bundle = land::manifest(&project, &tables).bake("land");
    for scene in &land::scenes(&bundle) {
        let (ground, places) = (scene.ground.as_ref().unwrap(), places(scene, "wood"));
        assert_eq!(places.len(), 500);
        for surface in places.into_iter().map(|at| ground.surface(at)) {
            assert!((20.0..=40.0).contains(&surface.height));
            assert!((10.0..=25.0).contains(&surface.normal().y.acos().to_degrees()));
        }
    }
}

#[test]
fn density_follows_the_mask() {
    let project = land::project();
    let shades = [[0, 0, 0, 255], [255; 4], [255, 255, 255, 0], [85, 85, 85, 255]];
    project.write("mask.png", art::png(2, 2, |x, y| shades[(2 * y + x) as usize]));
    let scene =
        land::manifest(&project, &format!("{HILLS}{WOOD}count = 4000\nmask = 'mask.png'")).scene("land");
    let places = places(&scene, "wood");
    assert!(places.iter().all(|at| at.x >= 0.0), "black or transparent is not empty");
    assert!((2900..3100).contains(&places.iter().filter(|at| at.y < 0.0).count()));

    project.write("mask.png", art::png(512, 512, |x, y| shades[usize::from((x, y) == (256, 0))]));
    let speck = land::places(&project.scene("land"), "wood");
    assert!(speck.len() == 4000 && speck.iter().all(|at| at.distance(dvec2(0.4, -199.6)) < 0.6));
}

#[test]
fn exclusions_are_empty_and_no_larger_than_stated() {
    let scene = &tiers(&format!(
        "{WOOD}count = 20000\nsize = [100, 100]\ninner_radius = 5\nexclude = [
            {{ center = [-30, -30], radius = 10 }},
            {{ path = [[-50, 20], [0, 20], [0, 50]], width = 6 }},
            {{ polygon = [[10, -40], [40, -40], [40, -10], [30, -10], [30, -30], [10, -30]] }},
        ]"
    ))[0];
    let places = places(scene, "wood");
    let to_box =
        |at: DVec2, least: [f64; 2], most: [f64; 2]| at.distance(at.clamp(least.into(), most.into()));
    let margins: [&dyn Fn(DVec2) -> f64; 6] = [
        &|at| at.length() - 5.0,
        &|at| at.distance(dvec2(-30.0, -30.0)) - 10.0,
        &|at| to_box(at, [-50.0, 20.0], [0.0, 20.0]) - 3.0,
        &|at| to_box(at, [0.0, 20.0], [0.0, 50.0]) - 3.0,
        &|at| to_box(at, [10.01, -39.99], [39.99, -30.01]) - 0.005,
        &|at| to_box(at, [30.01, -39.99], [39.99, -10.01]) - 0.005,
    ];
    for margin in margins {
        let least = places.iter().map(|&at| margin(at)).fold(f64::INFINITY, f64::min);
        assert!((0.0..0.2).contains(&least), "{least}");
    }
    assert!(nearest(dvec2(25.0, -25.0), &places) < 2.0, "the polygon's hollow is empty too");
}

#[test]
fn layers_keep_clear_of_and_near_to_the_plants_of_the_same_tier() {
    for groves in ["", "groves = { count = 6, radius = 3 }"] {
        let scenes = tiers(&format!(
            "{WOOD}count = {{ high = 60, low = 10 }}\nradius = 2000\n[layer.litter]\nvariants = ['rocks/Pebble']
            count = {{ high = 1200, low = 200 }}\nkeep_near = {{ wood = 2 }}\nkeep_clear = {{ wood = 0.5 }}\n{groves}"
        ));
        for (scene, count) in scenes.iter().zip([1200, 200]) {
            let (wood, litter) = (places(scene, "wood"), places(scene, "litter"));
            assert_eq!(litter.len(), count);
            assert!(litter.iter().all(|&at| (0.5..=2.0).contains(&nearest(at, &wood))));
            let under = |tree: &DVec2| litter.iter().filter(|at| at.distance(*tree) <= 2.0).count();
            assert!(
                !groves.is_empty() || wood.iter().all(|tree| (4..45).contains(&under(tree))),
                "it is uneven"
            );
        }
    }
}

#[test]
fn the_members_of_a_grove_share_a_variant() {
    let groves = "groves = { count = 8, radius = 5, singles = 0.25 }";
    let scene = &tiers(&format!("{WOOD}count = 400\nradius = 5000\n{groves}"))[0];
    let plants: Vec<_> = batches(scene, "wood")
        .flat_map(|batch| batch.instances.iter().map(|instance| (instance.pivot, &batch.extras.variant)))
        .collect();
    let mut members = 0;
    for (pivot, variant) in &plants {
        let near: Vec<_> = plants.iter().filter(|other| other.0.distance(*pivot) <= 10.0).collect();
        members += usize::from(near.len() > 5);
        assert!(near.len() <= 5 || near.iter().all(|other| other.1 == *variant));
    }
    assert_eq!(members, 300);
}

#[test]
fn weights_set_the_shares_and_the_narrowest_key_counts() {
    let weights = "weights = { 'trees/*' = 3, 'trees/Ash' = 6 }";
    let variants = "variants = ['trees/*', 'rocks/Pebble']";
    let scene = &tiers(&format!("[layer.wood]\n{variants}\ncount = 10000\nradius = 99\n{weights}"))[0];
    let counts: Vec<_> =
        batches(scene, "wood").map(|b| (&*b.extras.variant, (b.instances.len() + 250) / 500)).collect();
    assert_eq!(counts, [("rocks/Pebble", 2), ("trees/Ash", 12), ("trees/Oak", 6)]);
}

#[test]
fn poses_fill_their_ranges_and_stay_inside_them() {
    let project = land::project();
    let tables = format!(
        "{HILLS}{WOOD}count = 2000\nscale = [0.8, 1.3]\nstretch = [0.9, 1.1]\nyaw = [30, 120]\nlean = 5
        [layer.rocks]\nvariants = ['rocks/*']\ncount = 300\nscale = 1.7\ntilt = 1"
    );
    let bundle = land::manifest(&project, &tables).bake("land");
    let scene = &land::scenes(&bundle)[0];
    let ground = scene.ground.as_ref().unwrap();
    let wood = instances(scene, "wood");
    let fills = |values: &mut dyn Iterator<Item = f32>, [least, most]: [f32; 2], slack: f32| {
        let (a, b) = values.fold((f32::MAX, f32::MIN), |(a, b), value| (a.min(value), b.max(value)));
        let tenth = 0.1 * (most - least);
        assert!(
            (least - slack..least + tenth).contains(&a) && (most - tenth..most + slack).contains(&b),
            "{a} {b}"
        );
    };
    fills(&mut wood.iter().map(|one| one.scale.x), [0.8, 1.3], 1e-4);
    fills(&mut wood.iter().map(|one| one.scale.y / one.scale.z), [0.9, 1.1], 1e-4);
    fills(
        &mut wood.iter().map(|one| bake_bundle::billboard::instance_yaw(one.rotation) * 360.0),
        [30.0, 120.0],
        0.7,
    );
    fills(
        &mut wood.iter().map(|one| (one.rotation * Vec3::Y).angle_between(Vec3::Y).to_degrees()),
        [0.0, 5.0],
        0.7,
    );
    for rock in instances(scene, "rocks") {
        let normal = ground.surface(rock.pivot.xz()).normal().as_vec3();
        assert!((rock.rotation * Vec3::Y).angle_between(normal).to_degrees() < 0.7);
        assert!(rock.scale.abs_diff_eq(Vec3::splat(1.7), 1e-4) && rock.tint == Vec3::ONE);
    }
}

#[test]
fn plants_in_one_16_m_cell_share_a_hue_but_not_a_brightness() {
    let scene = &tiers(&format!("{WOOD}count = 3000\nsize = [128, 128]\ntint = {{ hue = 0.3 }}"))[0];
    let mut cells = BTreeMap::<_, Vec<Vec3>>::new();
    for one in instances(scene, "wood") {
        assert!(one.tint.max_element() <= 1.0);
        cells.entry((one.pivot.xz() / 16.0).floor().as_ivec2().to_array()).or_default().push(one.tint);
    }
    let spread =
        |values: Vec<f32>| values.iter().flat_map(|a| values.iter().map(move |b| a - b)).fold(0.0, f32::max);
    for tints in cells.values().filter(|tints| tints.len() > 20) {
        assert!(spread(tints.iter().map(|tint| tint.x / tint.z).collect()) < 0.07);
        assert!(spread(tints.iter().map(|tint| tint.max_element()).collect()) > 0.1);
    }
    assert!(spread(cells.values().map(|tints| tints[0].x / tints[0].z).collect()) > 0.5);
}

#[test]
fn an_edit_moves_only_what_it_must() {
    let (project, area) = (land::project(), "radius = 80\nspacing = 2\nscale = [1, 2]\ntint = {}\n");
    let bake = |tables: String| instances(&land::manifest(&project, &tables).scene("land"), "wood");
    let before = bake(format!("{WOOD}{area}count = 900"));
    let other = format!("[layer.a]\nvariants = ['trees/*']\n{area}count = 900\n");
    assert_eq!(bake(format!("{other}{WOOD}{area}count = 900")), before, "another layer moved it");
    assert_ne!(places(&project.scene("land"), "a"), places(&project.scene("land"), "wood"));
    assert_ne!(bake(format!("{WOOD}{area}count = 900\nseed = 1")), before);

    let more = bake(format!("{WOOD}{area}count = 2000"));
    assert!(before.iter().all(|plant| more.contains(plant)), "a higher count moved plants");
    let cleared = bake(format!("{WOOD}{area}count = 900\nexclude = [{{ radius = 10 }}]"));
    let mut far = before.iter().filter(|plant| plant.pivot.length() > 20.0);
    assert!(far.all(|plant| cleared.contains(plant)), "a clearing moved plants far from it");
}

#[test]
fn an_edit_redoes_its_layer_and_those_that_depend_on_it() {
    let (project, layer) = (land::project(), "variants = ['rocks/*']\ncount = 30");
    let tables = format!(
        "{HILLS}{WOOD}count = 20\n[layer.near]\n{layer}\nkeep_near = {{ wood = 5 }}\n[layer.free]\n{layer}"
    );
    land::manifest(&project, &tables).bake("land");
    for (from, to, expected) in [
        ("count = 20", "count = 21", &["near", "wood"][..]),
        ("wood = 5", "wood = 6", &["near"]),
        ("[0, 60]", "[0, 60]\ncell_size = 200", &["terrain"]),
    ] {
        let scene = project.edit("manifests/land.toml", from, to).scene("land");
        let redone = project.run(&["why", "land", "--json"]).ok().json()["bundles"][0]["redone"].take();
        let items: Vec<_> =
            redone.as_array().unwrap().iter().map(|step| step["item"].as_str().unwrap()).collect();
        assert_eq!(items, expected);
        let clean = land::project();
        clean.manifest("land", &project.read("manifests/land.toml")).run(&["land", "--jobs", "1"]).ok();
        assert!(clean.scene("land") == scene);
    }
}

#[test]
fn every_mistake_in_the_layers_is_reported_at_once() {
    let tables = "[layer.a]\nvariants = ['trees/Oka']\ncount = { high = 2, low = 1 }\nradius = 9\nkeep_clear = { b = 1 }
        [layer.b]\nvariants = ['rocks/*']\ncount = { high = 2 }\nkeep_near = { a = 1, cc = 1 }\nexclude = [{ width = 1 }]
        [layer.c]\nvariants = ['rocks/*']\ncount = 1\nweights = { Peble = 2 }\nthinning = [9, 3]\nslope = 30
        [layer.d]\ntable = 'none.csv'\nspacing = 1
        [layer.e]\nvariants = ['rocks/*']\ncount = 1\nradius = 1\nbillboards = true";
    land::manifest(&land::project(), tables).run(&["land"]).fails(&[
        "did you mean `trees/Oak`?",
        "tier `low` has no value",
        "each have to be scattered first",
        "there is no layer `cc`",
        "do not make one shape",
        "no area to scatter over",
        "did you mean `rocks/Pebble`?",
        "out of order",
        "write `[0, 30]`",
        "`none.csv` does not exist",
        "`spacing` is for scattering",
        "`rocks/Boulder` has no billboard",
    ]);
}
