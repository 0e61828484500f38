//! Layers with a `density`: it is met, and an edit changes only what is near it.

use crate::support::land::{self, HILLS, batches, nearest, places, tiers};
use crate::support::{Project, art};
use bake_bundle::reader::Scene;
use glam::{DVec2, Vec3Swizzles, dvec2};
use std::collections::{BTreeMap, BTreeSet};

const WOOD: &str = "[layer.wood]\nvariants = ['trees/*']\n";

/// Three layers that hang on each other, and use every limit. Nothing reaches further than [`REACH`].
const VALLEY: &str = "[layer.wood]\nvariants = ['trees/Oak', 'trees/Ash']\ndensity = { high = 0.01, low = 0.004 }
    spacing = 3\nslope = [0, 35]\nmask = 'mask.png'\nscale = [0.8, 1.3]\ntint = {}\nexclude = []\nremove = []
    groves = { count = 60, radius = 18, singles = 0.4 }
    [layer.stones]\nvariants = ['rocks/Boulder']\ndensity = 0.02\nspacing = 5\nkeep_clear = { wood = 3 }
    [layer.litter]\nvariants = ['rocks/Pebble']\ndensity = 0.1\nkeep_near = { stones = 2 }\naltitude = [10, 50]\n";
const REACH: f64 = 3.0 + 2.0;

/// By layer and place: the variant, and the rest of the instance but its height.
type Plants = BTreeMap<(String, [i64; 2]), (String, String)>;

fn plants(scene: &Scene) -> Plants {
    let of_batches = scene.batches.iter().filter(|batch| batch.extras.layer != "terrain").flat_map(|batch| {
        batch.instances.iter().map(|one| {
            let place = (one.pivot.xz() * 1024.0).as_i64vec2().to_array();
            let look = format!("{:?}", (one.rotation, one.scale, one.tint));
            ((batch.extras.layer.clone(), place), (batch.extras.variant.clone(), look))
        })
    });
    of_batches.collect()
}

/// The layer and place of each plant that came, went or changed.
fn changed(a: &Plants, b: &Plants) -> Vec<(String, DVec2)> {
    let keys: BTreeSet<_> = a.keys().chain(b.keys()).filter(|key| a.get(key) != b.get(key)).collect();
    keys.into_iter().map(|(layer, [x, z])| (layer.clone(), dvec2(*x as f64, *z as f64) / 1024.0)).collect()
}

fn valley() -> Project {
    let project = land::project();
    project.write("mask.png", art::png(100, 100, |x, _| [150 + x as u8, 0, 0, 255]));
    land::manifest(&project, &format!("{HILLS}resolution = {{ high = 32, low = 16 }}\n{VALLEY}"));
    project
}

fn bake(project: &Project) -> Vec<Plants> {
    land::scenes(&project.bake("land")).iter().map(plants).collect()
}

fn edit(project: &Project, from: &str, to: &str) -> Vec<Plants> {
    bake(project.edit("manifests/land.toml", from, to))
}

#[track_caller]
fn assert_about(count: usize, expected: f64) {
    assert!((count as f64 / expected - 1.0).abs() < 0.03, "{count} is not about {expected}");
}

#[test]
fn the_density_is_met_in_every_tier_at_any_packing() {
    for (density, spacing) in [(0.02, 0.0), (0.02, 4.0), (0.1, 2.4), (30.0, 0.1), (0.000_02, 50.0)] {
        let side = f64::sqrt(6000.0 / density);
        let densities = format!("density = {{ high = {density}, low = {} }}", density / 3.0);
        let scenes = tiers(&format!("{WOOD}{densities}\nspacing = {spacing}\nsize = [{side}, {side}]"));
        let [high, low] = [0, 1].map(|tier| places(&scenes[tier], "wood"));
        assert_about(high.len(), 6000.0);
        assert_about(low.len(), 2000.0);
        assert!((1..2000).all(|i| nearest(high[i], &high[i + 1..]) >= f64::max(spacing, 1e-4)));
        let all = plants(&scenes[0]);
        assert!(plants(&scenes[1]).iter().all(|(key, plant)| all.get(key) == Some(plant)));
    }
}

#[test]
fn the_density_holds_within_limits_and_follows_the_mask_and_groves() {
    let project = land::project();
    project.write("mask.png", art::png(2, 1, |x, _| [[200, 50][x as usize], 0, 0, 255]));
    let scene = land::manifest(
        &project,
        &format!(
            "{HILLS}{WOOD}density = 0.1\nspacing = 2\nmask = 'mask.png'
            [layer.posts]\nvariants = ['rocks/*']\ndensity = 0.002\nspacing = 8\nsize = [390, 390]
            [layer.ring]\nvariants = ['rocks/*']\ndensity = 0.5\nspacing = 0.8
            keep_near = {{ posts = 4 }}\nkeep_clear = {{ posts = 3 }}
            [layer.groves]\nvariants = ['trees/*']\ndensity = 0.02\nspacing = 2
            groves = {{ count = 30, radius = 20, singles = 0.1 }}"
        ),
    )
    .scene("land");
    let left = places(&scene, "wood").iter().filter(|at| at.x < 0.0).count();
    assert_about(left, 8000.0 * 200.0 / 255.0);
    assert_about(places(&scene, "wood").len() - left, 8000.0 * 50.0 / 255.0);
    let (posts, ring) = (places(&scene, "posts"), places(&scene, "ring"));
    assert_about(ring.len(), posts.len() as f64 * 0.5 * 7.0 * std::f64::consts::PI);
    assert!(ring.iter().all(|&at| (3.0..4.0).contains(&nearest(at, &posts))));
    let groves = places(&scene, "groves");
    assert_about(groves.len(), 3200.0);
    let is_crowded = |at: &&DVec2| groves.iter().filter(|other| other.distance(**at) < 8.0).count() > 4;
    assert!((2650..3000).contains(&groves.iter().filter(is_crowded).count()));
}

#[test]
fn a_density_that_cannot_fit_says_which_does_and_it_does() {
    let project = land::project();
    for groves in ["", "groves = { count = 20, radius = 25 }"] {
        let layer =
            |density: f64| format!("{WOOD}density = {density}\nsize = [400, 400]\nspacing = 3\n{groves}");
        let run = land::manifest(&project, &layer(1.0)).run(&["land"]);
        let run = run.fails(&["a density of 1 does not fit", "`spacing`", "land.toml:15"]);
        let fit = run.stderr.split("only ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        assert_about(
            places(&land::manifest(&project, &layer(fit)).scene("land"), "wood").len(),
            fit * 160_000.0,
        );
    }
    for (keys, cause) in [
        ("density = 1\ncount = 1\nradius = 9", "not both"),
        ("density = -1", "from 0 to 1,000 plants a square metre"),
        ("density = 900\nradius = 1e6", "make the area smaller"),
        ("density = 1\nradius = 9\ngroves = { count = 50, radius = 8 }", "of 50 groves fit"),
    ] {
        land::manifest(&project, &format!("{WOOD}{keys}")).run(&["land"]).fails(&[cause]);
    }
}

#[test]
fn a_clearing_a_path_a_stroke_or_a_hill_changes_nothing_beyond_its_reach() {
    let project = valley();
    let mut before = bake(&project);
    let mut check = |after: Vec<Plants>, distance: &dyn Fn(DVec2) -> f64| {
        for (before, after) in before.iter().zip(&after) {
            let changed = changed(before, after);
            assert!(changed.iter().any(|(layer, _)| layer == "wood"), "the edit proves nothing");
            for (layer, at) in changed {
                assert!(distance(at) <= if layer == "wood" { 0.0 } else { REACH }, "{layer} changed at {at}");
            }
        }
        before = after;
    };
    let to_box =
        |at: DVec2, least: [f64; 2], most: [f64; 2]| at.distance(at.clamp(least.into(), most.into()));

    let cleared = edit(&project, "exclude = []", "exclude = [{ center = [-90, -60], radius = 40 }]");
    check(cleared, &|at| at.distance(dvec2(-90.0, -60.0)) - 40.0);
    let road = edit(&project, "exclude = [", "exclude = [{ path = [[-200, 90], [200, 90]], width = 10 }, ");
    check(road, &|at| (at.y - 90.0).abs() - 5.0);
    check(edit(&project, "[200, 90]", "[0, 90], [200, 120]"), &|at| to_box(at, [0.0, 85.0], [200.0, 125.0]));

    // It holds both the darkest texel and the brightest.
    let stroke = |x: u32, y: u32| if y / 10 == 1 && x < 50 { 255 * (x % 2) as u8 } else { 150 + x as u8 };
    project.write("mask.png", art::png(100, 100, |x, y| [stroke(x, y), 0, 0, 255]));
    check(bake(&project), &|at| to_box(at, [-200.0, -160.0], [0.0, -120.0]));

    let mut hills = land::hills();
    (0..25).for_each(|i| hills[(8 + i / 5) * 33 + 20 + i % 5] = 65535 * (i / 5 == 2) as u16);
    project.write("ArtSource/hills.r16", bytemuck::cast_slice(&hills));
    check(bake(&project), &|at| to_box(at, [25.0, -125.0], [125.0, -25.0]));
}

#[test]
fn remove_takes_exactly_the_nearest_plant_and_nothing_takes_its_place() {
    for amount in ["density = { high = 0.01, low = 0.004 }", "count = { high = 900, low = 400 }"] {
        let project = valley();
        let before = edit(&project, "density = { high = 0.01, low = 0.004 }", amount);
        let wood: Vec<_> =
            changed(&before[0], &Plants::new()).into_iter().filter(|one| one.0 == "wood").collect();
        let points = [dvec2(12.5, -40.0), wood[50].1, wood[50].1 + 0.5, dvec2(-150.0, 150.0)];
        let nearest = |to: &DVec2| wood.iter().min_by(|a, b| a.1.distance(*to).total_cmp(&b.1.distance(*to)));
        let mut expected: Vec<_> = points.iter().filter_map(nearest).cloned().collect();
        expected.dedup();
        let after = edit(&project, "remove = []", &format!("remove = {:?}", points.map(|at| at.to_array())));
        let gone = changed(&before[0], &after[0]);
        assert!(gone.len() == 3 && expected.iter().all(|plant| gone.contains(plant)), "{gone:?}");
        assert!(changed(&before[1], &after[1]).iter().all(|plant| expected.contains(plant)));
    }
}

#[test]
fn a_point_of_remove_whose_plant_was_cleared_takes_no_other() {
    let project = valley();
    let first = bake(&project)[0].keys().filter(|key| key.0 == "wood").nth(300).unwrap().1;
    let at = first.map(|value| (value as f64 / 10.24).round() / 100.0);
    let cleared = edit(&project, "exclude = []", &format!("exclude = [{{ center = {at:?}, radius = 5 }}]"));
    project.edit("manifests/land.toml", "remove = []", &format!("remove = [{at:?}]"));
    project.run(&["land"]).ok().says(&["layer `wood` has no plant to `remove` at"]);
    assert!(bake(&project) == cleared);
}

#[test]
fn a_new_variant_takes_only_its_share_and_a_replaced_one_only_its_own_plants() {
    let project = land::project();
    let bake = |variants: &str| {
        let layer = format!("[layer.wood]\nvariants = [{variants}]\ndensity = 0.1\nsize = [300, 300]");
        plants(&land::manifest(&project, &layer).scene("land"))
    };
    let trades = |before: &Plants, after: &Plants| {
        assert!(before.keys().eq(after.keys()));
        let pairs = before.values().zip(after.values()).filter(|(a, b)| a.0 != b.0);
        Vec::from_iter(pairs.map(|(a, b)| (a.0.clone(), b.0.clone())))
    };
    let three = bake("'trees/Oak', 'rocks/Boulder', 'trees/Ash'");
    let replaced = trades(&three, &bake("'trees/Oak', 'rocks/Pebble', 'trees/Ash'"));
    assert!(replaced.iter().all(|(from, to)| from == "rocks/Boulder" && to == "rocks/Pebble"));
    assert_eq!(replaced.len(), three.values().filter(|plant| plant.0 == "rocks/Boulder").count());

    let added = trades(&three, &bake("'trees/Oak', 'rocks/Boulder', 'trees/Ash', 'rocks/Pebble'"));
    assert!(added.iter().all(|(_, to)| to == "rocks/Pebble") && (2130..2370).contains(&added.len()));

    let two = bake("'trees/*'");
    project.write("ArtSource/trees/Elm.glb", art::tree("Elm", 7.0, "leaves.png").glb());
    let grown = trades(&two, &bake("'trees/*'"));
    assert!(grown.iter().all(|(_, to)| to == "trees/Elm") && (2860..3140).contains(&grown.len()));
}

#[test]
fn a_poorer_tier_is_a_subset_and_its_settings_never_change_the_richer() {
    let project = valley();
    let before = bake(&project);
    for (from, to) in [("low = 16", "low = 5"), ("low = 0.004", "low = 0.01"), ("low = 0.01", "low = 0")] {
        let after = edit(&project, from, to);
        assert!(after[0] == before[0] && after[1] != before[1], "{to}");
        assert!(after[1].iter().all(|(key, plant)| after[0].get(key) == Some(plant)));
    }
    // Each tier keeps the limits on its own ground, and near its own plants.
    project.edit("manifests/land.toml", "density = 0.02", "density = { high = 0.02, low = 0.005 }");
    for scene in land::scenes(&project.bake("land")) {
        let (ground, stones) = (scene.ground.as_ref().unwrap(), places(&scene, "stones"));
        assert!(batches(&scene, "litter").count() > 0);
        for at in places(&scene, "litter") {
            assert!((10.0..=50.0).contains(&ground.surface(at).height) && nearest(at, &stones) < 2.0);
        }
    }
}

#[test]
fn a_higher_density_or_a_wider_area_only_adds_plants_and_a_count_takes_the_same_ones() {
    let project = land::project();
    let bake =
        |keys: &str| plants(&land::manifest(&project, &format!("{WOOD}spacing = 2\n{keys}")).scene("land"));
    let first = bake("density = 0.03\nradius = 100");
    for keys in ["density = 0.1\nradius = 100", "density = 0.03\nradius = 150"] {
        let more = bake(keys);
        assert!(
            more.len() > 2 * first.len() && first.iter().all(|(key, plant)| more.get(key) == Some(plant))
        );
    }
    // They differ at the edge, where a count finds room that plants outside would have taken.
    assert!(changed(&first, &bake(&format!("count = {}\nradius = 100", first.len()))).len() < 20);
}
