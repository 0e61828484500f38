//! Ground cover: what is stored of it, and what a loader grows from that.

use crate::support::land::{self, HILLS, nearest};
use crate::support::{Project, art};
use bake_bundle::reader::Instance;
use bake_bundle::streaming::{Event, Options, Streamer};
use bake_bundle::tiles::Rect;
use bake_bundle::{Bundle, World};
use glam::{DVec2, Vec3, Vec3Swizzles, dvec2, vec3};
use std::collections::BTreeMap;

const GRASS: &str = "[cover.grass]\nvariants = ['rocks/Pebble', 'trees/Ash']\nscale = 0.2\n";
const WOOD: &str = "[layer.wood]\nvariants = ['trees/Oak']\ndensity = { high = 0.01, low = 0.003 }\n";

/// Without tiles, and with.
fn both(project: &Project, tables: &str) -> [Bundle; 2] {
    [("whole", ""), ("tiled", "tile_size = 64\n")].map(|(name, tiles)| {
        let art = land::ART.replace("[output]\n", &format!("[output]\n{tiles}"));
        let art = art.replace("[pack.rocks]\n", "billboard = false\n[pack.rocks]\n");
        project.manifest(name, &format!("{art}{tables}")).bake(name)
    })
}

fn world(bundle: &Bundle, tier: usize) -> World {
    World::open(bundle, &bundle.index.tiers[tier]).unwrap()
}

/// Sorted by place, each with its variant.
fn grown(world: &World, rect: Rect) -> Vec<(String, Instance)> {
    let plants = world.cover(rect).unwrap().into_iter();
    let mut plants: Vec<_> =
        plants.map(|one| (world.scene.batches[one.batch].extras.variant.clone(), one.instance)).collect();
    plants.sort_by(|a, b| a.1.pivot.x.total_cmp(&b.1.pivot.x));
    plants
}

fn places(world: &World, rect: Rect) -> Vec<DVec2> {
    grown(world, rect).iter().map(|plant| plant.1.pivot.xz()).collect()
}

fn square(center: [f64; 2], half: f64) -> Rect {
    Rect::centered(center.into(), DVec2::splat(half))
}

#[track_caller]
fn assert_about(count: usize, expected: f64) {
    assert!((count as f64 / expected - 1.0).abs() < 0.03, "{count} is not about {expected}");
}

#[test]
fn cover_has_its_density_and_spacing_and_is_the_same_however_it_is_cut() {
    let project = land::project();
    project.write("mask.png", art::png(2, 1, |x, _| [[255, 85][x as usize], 0, 0, 255]));
    let keys =
        "density = { high = 8, low = 2 }\nspacing = 0.15\nmask = 'mask.png'\nweights = { 'trees/Ash' = 3 }";
    let [whole, tiled] = both(&project, &format!("{HILLS}{GRASS}{keys}\ntint = {{}}\nlean = 9"));
    let rect = square([0.0, 10.0], 30.0);
    let [high, low] = [0, 1].map(|tier| grown(&world(&whole, tier), rect));
    assert_about(high.iter().filter(|plant| plant.1.pivot.x < 0.0).count(), 8.0 * 1800.0);
    assert_about(high.iter().filter(|plant| plant.1.pivot.x > 0.0).count(), 8.0 * 600.0);
    assert_about(high.iter().filter(|plant| plant.0 == "trees/Ash").count(), 0.75 * high.len() as f64);
    assert_about(low.len(), 2.0 * 2400.0);
    assert!(
        low.iter()
            .all(|plant| high[high.partition_point(|other| other.1.pivot.x < plant.1.pivot.x)] == *plant)
    );
    let all = places(&world(&whole, 0), square([-20.0, 0.0], 8.0));
    assert!((0.15..0.16).contains(&(1..all.len()).map(|i| nearest(all[i], &all[..i])).fold(1.0, f64::min)));

    let halves = rect.halves().map(|half| grown(&world(&whole, 0), half)).concat();
    assert!(halves == high, "cutting it changed it");
    let in_tiles = grown(&world(&tiled, 0), rect);
    assert_eq!(in_tiles.len(), high.len());
    for ((variant, one), (expected, other)) in in_tiles.iter().zip(&high) {
        assert!(
            variant == expected
                && one.pivot.xz() == other.pivot.xz()
                && (one.pivot.y - other.pivot.y).abs() < 0.01
        );
        assert!((one.rotation, one.scale, one.tint) == (other.rotation, other.scale, other.tint));
    }
}

#[test]
fn cover_keeps_every_limit_of_a_layer_up_to_its_edge() {
    let limits = "density = 3\nradius = 90\ninner_radius = 6\naltitude = [15, 45]\nslope = [0, 30]
        keep_clear = { wood = 1.5 }\nkeep_near = { wood = 7 }\nexclude = [
            { path = [[-90, 20], [90, 20]], width = 3 }, { polygon = [[15, -15], [45, -15], [45, 15], [15, 15]] },
        ]";
    let rect = square([0.0, 0.0], 110.0);
    let project = land::project();
    for bundle in both(&project, &format!("{HILLS}{WOOD}{GRASS}{limits}")) {
        let trees = |world: &World| {
            Vec::from_iter(world.plants(rect).unwrap().iter().map(|one| one.instance.pivot.xz()))
        };
        let all_trees = trees(&world(&bundle, 0));
        for world in [0, 1].map(|tier| world(&bundle, tier)) {
            let (ground, own_trees) = (world.ground(rect).unwrap().unwrap(), trees(&world));
            let margins = |at: DVec2| {
                let (surface, inside) = (ground.surface(at), (at - dvec2(30.0, 0.0)).abs().max_element());
                let slope = surface.normal().y.acos().to_degrees();
                let [clear, near] = [nearest(at, &all_trees) - 1.5, 7.0 - nearest(at, &own_trees)];
                let ring = (90.0 - at.length()).min(at.length() - 6.0);
                let altitude = (45.0 - surface.height).min(surface.height - 15.0);
                [ring, altitude, 30.0 - slope, clear, near, (at.y - 20.0).abs() - 1.5, inside - 15.0]
            };
            let places = places(&world, rect);
            let least =
                places.iter().map(|&at| margins(at)).reduce(|a, b| std::array::from_fn(|i| a[i].min(b[i])));
            assert!(least.unwrap().iter().all(|margin| (0.0..0.5).contains(margin)), "{least:?}");
            let lattice = (0..440 * 440)
                .map(|i| rect.min + dvec2(f64::from(i % 440) + 0.3, f64::from(i / 440) + 0.5) * 0.5);
            let allowed = lattice.filter(|&at| margins(at).iter().all(|&margin| margin >= 0.0)).count();
            assert_about(places.len(), 3.0 * allowed as f64 / 4.0);
        }
    }
}

#[test]
fn groves_of_cover_keep_its_density_and_share_a_variant() {
    let keys = "density = 0.5\nsize = [200, 200]\ngroves = { count = 100, radius = 3, singles = 0 }";
    let project = land::project();
    for bundle in both(&project, &format!("{GRASS}{keys}")) {
        let plants = grown(&world(&bundle, 0), Rect::EVERYWHERE);
        assert_about(plants.len(), 20_000.0);
        let neighbours = plants.windows(30).flat_map(|all| all[1..].iter().map(|other| (&all[0], other)));
        let close: Vec<_> = neighbours.filter(|(a, b)| a.1.pivot.distance(b.1.pivot) < 0.3).collect();
        assert!(close.len() > 5000 && close.iter().filter(|(a, b)| a.0 != b.0).count() < 10);
    }
}

#[test]
fn its_bytes_do_not_follow_the_count_and_stock_loaders_show_none_of_it() {
    let project = land::project();
    let [sparse, dense] = [2, 40].map(|density| {
        let keys = format!("density = {density}\nkeep_clear = {{ wood = 1 }}\nground_tint = 0");
        both(&project, &format!("{HILLS}{WOOD}{GRASS}{keys}")).map(|bundle| bundle.index.counts)
    });
    assert_eq!(sparse, dense);
    let bundle = Bundle::open(project.path("out/whole")).unwrap();
    let (tier, scene) = (&bundle.index.tiers[0], &land::scenes(&bundle)[0]);
    assert!(
        bundle.index.files[tier.covers["grass"].file.as_ref().unwrap()].bytes < 3 * tier.counts.instances
    );
    assert!(land::batches(scene, "grass").count() == 0 && scene.cover_models.len() == 2);
    let document = bundle.document(&tier.file).unwrap();
    assert_eq!(document.scenes[document.scene.unwrap()].nodes.len(), scene.batches.len());
}

#[test]
fn the_streamer_grows_all_that_is_in_sight_a_little_at_a_time_and_drops_what_is_behind() {
    let project = land::project();
    for bundle in both(&project, &format!("{HILLS}{GRASS}density = 8\ndraw_distance = 30")) {
        let (world, mut buffers) = (world(&bundle, 0), BTreeMap::new());
        let spawn = std::sync::Arc::new(|job: bake_bundle::streaming::Job| job.run());
        let mut streamer = Streamer::new(&world, Options { spawn, jobs: 64, ..Options::default() });
        let ground = world.ground(Rect::EVERYWHERE).unwrap().unwrap();
        let eye_at = |x: f64| vec3(x as f32, ground.surface(dvec2(x, 7.0)).height as f32 + 2.0, 7.0);
        let mut take = |event| match event {
            Event::Loaded { plants, .. } => _ = buffers.insert(plants.id, plants.instances.len()),
            Event::Dropped { id } => _ = buffers.remove(&id).unwrap(),
            Event::Failed { error, .. } => panic!("{error}"),
        };
        streamer.settle(eye_at(-150.0), &mut take);
        for step in 0..=600 {
            let (eye, mut sprouted) = (eye_at(-150.0 + 0.5 * f64::from(step)), 0);
            for event in streamer.update(eye) {
                sprouted +=
                    if let Event::Loaded { plants, .. } = &event { plants.instances.len() } else { 0 };
                take(event);
            }
            assert!(sprouted < 8000, "{sprouted} in one frame");
            if step % 100 == 0 {
                // By the default thinning, a plant of rank 0 is drawn to 10 m, of rank 1 to 20 m, and any other to 30 m.
                let is_drawn = |pivot: Vec3, rank: u32| pivot.distance(eye) < 10.0 * (rank.min(2) + 1) as f32;
                let (mut expected, kind) = (0, &world.covers.kinds[0]);
                for soil in streamer.drawn().iter().map(|drawn| &drawn.tile.soil).chain([&world.covers.soil])
                {
                    for region in soil.regions.values() {
                        kind.cover.grow(
                            region,
                            square([eye.x.into(), 7.0], 30.0),
                            soil.ground.as_ref(),
                            0,
                            |sprout| {
                                expected +=
                                    usize::from(is_drawn(sprout.instance.pivot.as_vec3(), sprout.rank));
                            },
                        );
                    }
                }
                let plants = streamer.patches().flat_map(|patch| &patch.instances);
                assert_eq!(
                    plants.filter(|plant| is_drawn(plant.pivot, plant.rank() as u32)).count(),
                    expected
                );
                assert!(expected > 6000);
            }
        }
        assert!(buffers.values().sum::<usize>() < 70_000, "{buffers:?}");
        streamer.settle(eye_at(150.0) + Vec3::Y * 200.0, |_| ());
        assert_eq!(streamer.patches().count(), 0);
    }
}

#[test]
fn the_ground_takes_the_covers_colour_where_it_grows_at_every_level() {
    let project = land::project();
    let terrain = format!("{HILLS}resolution = 128\ncolors = [{{ color = '#ff0000' }}]\n");
    let cover = "[cover.moss]\nvariants = ['rocks/Boulder']\ndensity = 4\ntint = { colors = ['#0000ff'], brightness = 0 }
        exclude = [{ center = [100, 100], radius = 50 }]";
    let [whole, tiled] = both(&project, &format!("{terrain}{cover}"));
    let check = |at: Vec3, [red, blue]: [f32; 2]| match at.xz().distance([100.0, 100.0].into()) {
        ..46.0 => assert!(red > 0.99 && blue < 0.01, "{red} and {blue} at {at}"),
        54.0.. => assert!(red < 0.02 && blue > 0.98, "{red} and {blue} at {at}"),
        _ => {}
    };
    let scene = &land::scenes(&whole)[0];
    for cell in land::batches(scene, "terrain").map(|batch| &scene.meshes[batch.mesh].primitives[0]) {
        let colors = cell.attribute::<3>("COLOR_0").unwrap();
        cell.positions().iter().zip(colors).for_each(|(&at, color)| check(at, [color[0], color[2]]));
    }
    let directory = world(&tiled, 0).directory.unwrap();
    assert!(directory.roots()[0].level > 1);
    for entry in &directory.tiles {
        for vertex in directory
            .read(&tiled, entry, &Default::default())
            .unwrap()
            .ground
            .iter()
            .flat_map(|ground| ground.vertices())
        {
            check(vertex.position, [0, 2].map(|channel| f32::from(vertex.color[channel]) / 255.0));
        }
    }
}

#[test]
fn mistakes_in_a_cover_and_damage_to_its_file_are_named() {
    let project = land::project();
    for (tables, cause) in [
        (format!("{GRASS}radius = 9"), "`density`"),
        (format!("{GRASS}density = 1\nradius = 9\ncount = 5"), "unknown key `count`"),
        (format!("{GRASS}density = 1"), "no area to scatter over"),
        (format!("{GRASS}density = 9\nradius = 9\nspacing = 0.5"), "only 2.4 does"),
        (format!("{GRASS}density = 100\nradius = 9\ndraw_distance = 900"), "`draw_distance` to 319"),
        (format!("{GRASS}density = 1\nradius = 9\nkeep_clear = {{ wood = 1 }}"), "there is no layer `wood`"),
        (
            format!("{GRASS}density = 1\nradius = 9\n[layer.grass]\ncount = 1"),
            "a layer is called `grass` too",
        ),
        ("[cover.far]\nvariants = ['far/A']\ndensity = 1\nradius = 9".into(), "is a picture"),
    ] {
        land::manifest(&project, &tables).run(&["land"]).fails(&[cause, "land.toml:"]);
    }
    project.write("mask.png", art::leaves(8, 9));
    let keys = "density = 1\nmask = 'mask.png'\nkeep_clear = { wood = 1 }\nexclude = [{ radius = 3 }]";
    let bundle =
        land::manifest(&project, &format!("{WOOD}radius = 30\n{GRASS}radius = 30\n{keys}")).bake("land");
    let (tier, file) = (&bundle.index.tiers[0], bundle.index.tiers[0].covers["grass"].file.as_ref().unwrap());
    let bytes = bundle.read(file).unwrap();
    for index in 0..bytes.len() {
        assert!(bake_bundle::cover::Region::decode(&bytes[..index]).is_err());
        let mut damaged = bytes.clone();
        damaged[index] ^= 0x85;
        if let Ok(region) = bake_bundle::cover::Region::decode(&damaged) {
            tier.covers["grass"].grow(&region, square([0.0, 0.0], 9.0), None, 0, |_| ());
        }
    }
    project.write(&format!("out/land/{file}"), &bytes[..40]);
    assert!(
        World::open(&bundle, tier).err().unwrap().to_string().contains("cover `grass`: its data ends early")
    );
}

#[test]
#[cfg(feature = "viewer")]
fn the_viewer_draws_cover_around_any_camera_and_it_validates() {
    let project = land::project();
    let cover = "[cover.moss]\nvariants = ['rocks/Pebble']\ndensity = 6\ndraw_distance = 20\nground_tint = 0
        tint = { colors = ['#ff0000'] }";
    both(&project, &format!("{HILLS}{cover}"));
    for name in ["whole", "tiled"] {
        project.run(&["validate", name]).ok();
        // Both face uphill, so that the ground in sight is near.
        for stand in ["-120,90,0", "150,-40,20"] {
            project
                .run(&[
                    "view",
                    name,
                    &format!("--stand={stand}"),
                    "--size",
                    "160x90",
                    "--screenshot",
                    "view.png",
                ])
                .ok();
            let picture = image::open(project.path("view.png")).unwrap().into_rgb8();
            let red = picture.pixels().filter(|pixel| pixel[0] / 2 > pixel[1]).count();
            assert!(red > 160 * 90 / 10, "{red} pixels of {name} show cover from {stand}");
        }
    }
}

#[test]
fn a_textured_ground_is_tinted_by_the_colour_that_it_has_under_the_cover() {
    let project = land::project();
    // Most of the ground is white, but where the cover grows it has the cover's colour already.
    project.write("ground.png", art::png(4, 4, |x, _| if x == 0 { [128, 255, 64, 255] } else { [255; 4] }));
    project.write("mask.png", art::png(4, 1, |x, _| if x == 0 { [255; 4] } else { [0; 4] }));
    let cover = "[cover.moss]\nvariants = ['rocks/Boulder']\ndensity = 4\nmask = 'mask.png'
        tint = { colors = ['#80ff40'], brightness = 0 }";
    let [_, tiled] = both(&project, &format!("{HILLS}texture = 'ground.png'\n{cover}"));
    let palette = world(&tiled, 0).directory.unwrap().grid.terrain.clone().unwrap().palette;
    assert!(palette.last().unwrap().iter().all(|&factor| factor > 0.95), "{palette:?}");

    project.write("ground.png", art::png(4, 4, |_, _| [60, 120, 30, 255]));
    project.run(&["tiled"]).ok().says(&["cover `moss` is 5.", "times as light"]);
}
