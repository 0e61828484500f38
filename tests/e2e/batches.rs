//! What a layer's batches promise: draws, order, bounds, colliders and size.

use crate::support::land::{self, HILLS, batches, places, tiers};
use crate::support::{art, assert_valid_gltf};
use bake_bundle::billboard::Eye;
use bake_bundle::collider::Collider;
use bake_bundle::reader::{Batch, Instance, Scene};
use bake_bundle::wind::{Moment, Weather, Wind};
use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use std::collections::BTreeMap;

#[test]
fn tiers_change_counts_and_never_the_draws() {
    let scenes = tiers(&format!(
        "{HILLS}resolution = {{ high = 32, low = 3 }}
        [layer.rare]\nvariants = ['*']\nweights = {{ 'trees/Oak' = 1000 }}\ncount = {{ high = 30, low = 6 }}
        [layer.cells]\nvariants = ['trees/*']\ncount = {{ high = 500, low = 40 }}\ncell_size = 100
        [layer.far]\nvariants = ['far/*']\ncount = {{ high = 40000, low = 3 }}"
    ));
    let names = |scene: &Scene| scene.batches.iter().map(|batch| batch.name.clone()).collect::<Vec<_>>();
    assert_eq!(names(&scenes[0]), names(&scenes[1]));
    for (layer, nodes, plants) in [("rare", 5, 6), ("cells", 32, 40), ("far", 3, 3)] {
        assert_eq!((batches(&scenes[1], layer).count(), places(&scenes[1], layer).len()), (nodes, plants));
    }
}

#[test]
fn a_meadow_of_23_variants_is_28_draws_in_every_tier() {
    let (project, mut tables) = (land::project(), String::new());
    // A birch has bark and leaves; a plant of the others is one primitive.
    for (layer, variants) in [("birches", 5), ("dead", 5), ("bushes", 5), ("flowers", 5), ("grasses", 3)] {
        for variant in 0..variants {
            let mut plant = art::tree(&format!("V{variant}"), 2.0 + variant as f32, "../trees/leaves.png");
            let primitives = plant.json["meshes"][0]["primitives"].as_array_mut().unwrap();
            primitives.truncate(if layer == "birches" { 2 } else { 1 });
            project.write(&format!("ArtSource/{layer}/{variant}.glb"), plant.glb());
        }
        tables += &format!(
            "[pack.{layer}]\nsource = 'ArtSource/{layer}/*.glb'\n[layer.{layer}]\nvariants = ['{layer}/*']
            count = {{ enhanced = 760, standard = 12, compatible = 5 }}\nradius = 300\n"
        );
    }
    let tiers = land::manifest(&project, &tables).bake("land").index.tiers;
    let counts: Vec<_> = tiers.iter().map(|tier| (tier.counts.draws, tier.counts.instances)).collect();
    assert_eq!(counts, [(28, 3800), (28, 60), (28, 25)]);
}

#[test]
fn every_fourth_instance_is_an_even_share_of_every_patch() {
    let scene = &tiers("[layer.lawn]\nvariants = ['rocks/Pebble']\ncount = 16000\nsize = [100, 100]")[0];
    let mut patches = BTreeMap::<_, [f64; 2]>::new();
    for (index, at) in places(scene, "lawn").into_iter().enumerate() {
        let patch = patches.entry((at / 10.0).as_ivec2().to_array()).or_default();
        *patch = [patch[0] + 1.0, patch[1] + f64::from(index % 4 == 0)];
    }
    // In a random order, a patch of 160 would be out by 5.5 on average.
    let squares: f64 = patches.values().map(|[all, kept]| (kept - all / 4.0).powi(2)).sum();
    assert!((squares / patches.len() as f64).sqrt() < 2.5);
}

/// Every vertex of every LOD, in storms from all sides and under eyes all around, with and without its weights.
fn drawn(scene: &Scene, batch: &Batch, wind: Wind) -> Vec<Vec3> {
    let swayed = |instances: &[Instance], steps| swayed(scene, batch, instances, wind, steps);
    if batch.instances.len() <= 100 {
        return swayed(&batch.instances, 960);
    }
    // A plant needs many tries to be caught in its strongest gust. Of a crowd, the outermost get those.
    let each = Vec::from_iter(batch.instances.iter().map(|&one| (one, swayed(&[one], 48))));
    let outermost = |toward: Vec3| {
        let reach = |points: &[Vec3]| points.iter().map(|point| point.dot(toward)).fold(f32::MIN, f32::max);
        let reaches = each.iter().map(|(one, points)| (*one, reach(points)));
        reaches.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
    };
    let outermost = Vec::from_iter(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(outermost));
    each.into_iter().flat_map(|(_, points)| points).chain(swayed(&outermost, 960)).collect()
}

fn swayed(scene: &Scene, batch: &Batch, instances: &[Instance], wind: Wind, steps: u32) -> Vec<Vec3> {
    let mut points = Vec::new();
    for primitive in batch.meshes().flat_map(|mesh| &scene.meshes[mesh].primitives) {
        let keywords = &scene.materials[primitive.material].extras.keywords;
        for (instance, step) in instances.iter().flat_map(|one| (0..steps).map(move |step| (one, step))) {
            let wind = Wind { direction: step as f32 * 45.0, ..wind };
            let moment =
                Moment { time: step as f32 * 17.3, strength: wind.max_strength, weather: Weather::STORM };
            let toward = Vec2::from_angle(step as f32 * 2.4);
            let eye = Eye { position: vec3(toward.x, 0.0, toward.y).extend(0.0), right: Vec3::X };
            let sway = scene.sway(primitive, instance, wind, moment);
            let posed = scene.pose(primitive, *instance, eye);
            points.extend((0..primitive.positions().len()).map(posed).enumerate().flat_map(
                |(vertex, (foot, offset))| {
                    let pivot = instance.pivot.as_vec3() + foot;
                    [sway(vertex, pivot, offset), wind.sway(keywords.wind_class(), moment, pivot, offset)]
                        .map(|moved| pivot + offset + moved)
                },
            ));
        }
    }
    points
}

#[test]
fn bounds_hold_every_lod_yaw_and_gust_and_little_more() {
    let project = land::project();
    let poses = "scale = [0.5, 2]\nstretch = [0.7, 1.4]\ntilt = 1\nlean = 20";
    let tables = format!(
        "[wind]\n{HILLS}[layer.few]\nvariants = ['*']\ncount = 6\n{poses}
        [layer.cells]\nvariants = ['trees/*', 'far/*']\ncount = 60\ncell_size = 100\n{poses}
        [layer.many]\nvariants = ['trees/Oak']\ncount = 9000\n{poses}"
    );
    for geometry in ["meshopt", "plain"] {
        let tables = if geometry == "plain" { tables.replace("9000", "9") } else { tables.clone() };
        land::manifest(&project, &tables)
            .edit("manifests/land.toml", "[pack.trees]", "[pack.trees]\nbillboard = 'far'")
            .edit("manifests/land.toml", "[output]", &format!("[output]\ngeometry = '{geometry}'"));
        let bundle = project.bake("land");
        let scene = &land::scenes(&bundle)[0];
        for batch in &scene.batches {
            let (bounds, points) = (batch.extras.bounds, drawn(scene, batch, bundle.index.wind.unwrap()));
            assert!(
                points.iter().all(|&point| bounds.contains(point, 0.0)),
                "{} leaves its bounds",
                batch.name
            );
            let [least, most] =
                [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
            let slack = (least - bounds.min).max(bounds.max - most).max_element();
            let allowed = if batch.extras.variant.contains(['A', 'O', '*']) { 3.0 } else { 0.002 };
            assert!(slack < allowed, "{} has {slack} m to spare", batch.name);
        }
        assert_valid_gltf([project.path("out/land")]);
    }
}

#[test]
fn far_trees_merge_into_disjoint_cells_of_16_bit_indices_and_124_bytes_a_tree() {
    let scene = &tiers(&format!("{HILLS}[layer.far]\nvariants = ['far/*']\ncount = 50000\ntint = {{}}"))[0];
    let (mut area, mut views) = (0.0, BTreeMap::<_, usize>::new());
    for batch in batches(scene, "far") {
        let [primitive] = &scene.meshes[batch.mesh].primitives[..] else { panic!("more than one draw") };
        assert_eq!((batch.extras.billboards, primitive.indices.len()), (Some(12500), 6 * 12500));
        assert!(primitive.indices.iter().all(|&index| index < 65535));
        let vertex: usize = primitive.layout().values().map(|format| format.size()).sum();
        assert_eq!(4 * vertex + 6 * 2, 124);
        area += (batch.extras.bounds.max - batch.extras.bounds.min).xz().element_product();
        for quad in primitive.uvs(0).unwrap().chunks(4) {
            *views.entry(((quad[0].x + quad[2].x) * 2.0) as u32).or_default() += 1;
        }
    }
    assert!(area < 1.1 * 400.0 * 400.0);
    assert!(views.len() == 4 && views.values().all(|count| (12000..13000).contains(count)), "{views:?}");
}

#[test]
fn colliders_are_those_of_the_tiers_own_trunks_and_boulders() {
    let (project, layer) =
        (land::project(), "count = { high = 200, low = 50 }\nradius = 99\nscale = [0.1, 2]");
    let tables = format!(
        "[layer.solid]\nvariants = ['*']\n{layer}\n[layer.soft]\nvariants = ['trees/*']\ncolliders = false\n{layer}"
    );
    let bundle = land::manifest(&project, &tables).bake("land");
    for (tier, scene) in bundle.index.tiers.iter().zip(land::scenes(&bundle)) {
        let mut total = 0;
        for (batch, one) in
            scene.batches.iter().flat_map(|batch| batch.instances.iter().map(move |one| (batch, one)))
        {
            let discs = batch.extras.colliders.iter();
            let colliders: Vec<_> = discs
                .filter_map(|disc| Collider::of(disc, one.pivot.as_vec3(), one.rotation, one.scale))
                .collect();
            let (half_width, height) = match (&*batch.extras.layer, &*batch.extras.variant) {
                ("solid", "trees/Oak") => (0.2, 4.8),
                ("solid", "trees/Ash") => (0.2, 3.6),
                ("solid", "rocks/Boulder") => (1.0, 2.0),
                _ => (0.0, 0.0),
            };
            assert_eq!(colliders.len(), usize::from(height * one.scale.y >= 0.5), "{}", batch.name);
            for collider in &colliders {
                assert!((collider.radius / one.scale.x - half_width * 2f32.sqrt()).abs() < 0.01);
                assert!(collider.center.distance(one.pivot.as_vec3()) < 0.01);
            }
            total += colliders.len() as u64;
        }
        assert!(total > 10 && total == tier.counts.colliders);
    }
}

#[test]
fn an_instance_with_every_feature_takes_at_most_16_bytes() {
    let project = land::project();
    let bytes = |count: u64| {
        let features = "spacing = 2\nscale = [0.5, 2]\nstretch = [0.7, 1.3]\ntilt = 1\nlean = 9\ntint = { brightness = 0.4 }";
        let hills = HILLS.replace("400", "1500").replace("60", "300");
        let tables =
            format!("{hills}[layer.all]\nvariants = ['trees/*', 'rocks/*']\ncount = {count}\n{features}");
        land::manifest(&project, &tables).bake("land").index.tiers[0].counts.download_bytes
    };
    let each = (bytes(100_004) - bytes(4)) as f64 / 1e5;
    assert!(each <= 16.0, "{each}");
}
