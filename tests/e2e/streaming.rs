//! Streaming a world, and choosing what to draw of it, with no renderer.

use crate::support::land::{self, HILLS};
use crate::tiles::{bake, open};
use bake_bundle::detail::Level;
use bake_bundle::reader::Instance;
use bake_bundle::select::{Draws, Selector, Sight};
use bake_bundle::source::{Cancel, Folder, Source};
use bake_bundle::streaming::{Drawn, Event, Job, Options, Streamer};
use bake_bundle::tiles::{Grid, Rect, TileGround, TileId, morphed};
use bake_bundle::{Bundle, World};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles, dvec2, vec3};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

const WOOD: &str = "[layer.wood]\nvariants = ['trees/*']\ndensity = 0.02\nspacing = 3\nscale = [0.7, 1.3]\n";

/// Rough hills whose squares no level divides evenly, in 17 x 17 tiles of five levels.
fn hills() -> String {
    format!("{HILLS}resolution = 523\n{WOOD}")
}

fn settled(world: &World, options: Options, eye: Vec3) -> (Streamer, Vec<Event>) {
    let (mut streamer, mut events) = (Streamer::new(world, options), Vec::new());
    streamer.settle(eye, |event| events.push(event));
    (streamer, events)
}

fn quarters(drawn: &Drawn) -> impl Iterator<Item = Rect> {
    let (rect, half) = (drawn.tile.rect, 0.5 * drawn.tile.rect.size());
    let corner = move |quarter: usize| rect.min + half * dvec2((quarter & 1) as f64, (quarter >> 1) as f64);
    (0..4)
        .filter(|&quarter| drawn.quarters[quarter])
        .map(move |q| Rect { min: corner(q), max: corner(q) + half })
}

fn assert_covered_once(streamer: &Streamer) {
    let terrain = streamer.directory().unwrap().grid.terrain.as_ref().unwrap().rect();
    let area: f64 =
        streamer.drawn().iter().flat_map(quarters).map(|rect| rect.intersection(terrain).area()).sum();
    assert!((area / terrain.area() - 1.0).abs() < 1e-9, "{area} square metres are drawn");
}

/// The triangles that a GPU draws of a tile.
fn triangles(grid: &Grid, drawn: &Drawn, eye: Vec3) -> Vec<[Vec3; 3]> {
    let (squares, vertices) =
        (grid.terrain.as_ref().unwrap().tile_squares, drawn.tile.ground.as_ref().unwrap().vertices());
    let place = |index: u16| {
        let vertex = vertices[usize::from(index)];
        let morph = morphed(grid.morph(), drawn.tile.entry.level, vertex.position.xz().distance(eye.xz()));
        vertex.position.lerp(vertex.position.with_y(vertex.next_height), morph)
    };
    let indices = TileGround::indices(squares);
    let ranges = (0..4)
        .filter(|&q| drawn.quarters[q as usize])
        .map(|q| TileGround::index_range(squares, q..q + 1, false));
    let corners =
        ranges.flat_map(|range| indices[range.start as usize..range.end as usize].as_chunks::<3>().0);
    corners.map(|triangle| triangle.map(place)).collect()
}

#[test]
fn at_every_level_the_ground_has_no_crack_and_plants_stand_on_it() {
    let project = land::project();
    let world = open(&bake(&project, 25, &hills()));
    let grid = &world.directory.as_ref().unwrap().grid;
    let all = Rect::centered(DVec2::ZERO, DVec2::splat(201.0));
    let ground = world.ground(all).unwrap().unwrap();
    // How deep each plant is bedded in the finest ground, which it must stay in every other.
    let depths = Vec::from_iter(world.plants(all).unwrap().iter().map(|plant| {
        let pivot = plant.instance.pivot;
        (pivot.xz().as_vec2(), (ground.surface(pivot.xz()).height - pivot.y) as f32)
    }));
    let depth = |at: Vec2| depths.iter().find(|(own, _)| own.distance_squared(at) < 1e-4).unwrap().1;
    for eye in [vec3(-190.0, 50.0, -171.0), vec3(33.0, 30.0, 120.0)] {
        let streamer = settled(&world, Options::default(), eye).0;
        assert_covered_once(&streamer);
        assert!(BTreeSet::from_iter(streamer.drawn().iter().map(|drawn| drawn.tile.entry.level)).len() >= 3);
        let all: Vec<_> = streamer.drawn().iter().flat_map(|drawn| triangles(grid, drawn, eye)).collect();
        let (mut cells, cell) = (HashMap::<_, Vec<_>>::new(), |at: Vec2| (at / 4.0).floor().as_ivec2());
        for triangle @ [a, b, c] in &all {
            let [first, last] = [a.min(*b).min(*c) - 0.01, a.max(*b).max(*c) + 0.01].map(|at| cell(at.xz()));
            let under = (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |z| glam::ivec2(x, z)));
            under.for_each(|key| cells.entry(key).or_default().push(triangle));
        }
        // How far a point is above or below any triangle that it lies on.
        let gap = |point: Vec3| {
            let of = |[a, b, c]: &&[Vec3; 3]| {
                let weights =
                    [(b, c), (c, a), (a, b)].map(|(p, q)| (p - point).xz().perp_dot((q - point).xz()));
                let weights = Vec3::from(weights) / weights.iter().sum::<f32>();
                weights
                    .cmpge(Vec3::splat(-1e-4))
                    .all()
                    .then(|| (weights.dot(vec3(a.y, b.y, c.y)) - point.y).abs())
            };
            cells[&cell(point.xz())].iter().filter_map(of).reduce(f32::max).unwrap()
        };
        let widest = all.iter().step_by(3).flatten().map(|&corner| gap(corner)).fold(0.0, f32::max);
        assert!(widest < 0.002, "a crack of {widest} m");

        let (mut worst, mut most_risen) = (0f32, 0f32);
        for Drawn { tile, quarters } in streamer.drawn() {
            let runs = tile.plants.runs.iter().filter(|run| quarters[run.quarter]);
            for plant in runs.flat_map(|run| &tile.plants.instances[run.all()]) {
                let rise =
                    plant.rise() * morphed(grid.morph(), plant.level(), plant.pivot.xz().distance(eye.xz()));
                let pixel = plant.pivot.distance(eye) / bake_bundle::detail::FOCAL_LENGTH;
                let foot = plant.pivot + Vec3::Y * (rise + depth(plant.pivot.xz()));
                (worst, most_risen) = (worst.max(gap(foot) / pixel), most_risen.max(rise.abs()));
            }
        }
        assert!(
            worst < 0.25 && most_risen > 0.3,
            "a plant is {worst} pixels off, and they move by {most_risen} m"
        );
    }
}

/// Options whose jobs wait until the test takes them.
fn by_hand() -> (Options, Arc<Mutex<Vec<Job>>>) {
    let jobs = Arc::new(Mutex::new(Vec::new()));
    let queue = jobs.clone();
    (Options { spawn: Arc::new(move |job| queue.lock().unwrap().push(job)), ..Options::default() }, jobs)
}

#[test]
fn tiles_come_nearest_first_and_those_left_behind_are_cancelled() {
    let project = land::project();
    let (world, (options, jobs)) = (open(&bake(&project, 25, &hills())), by_hand());
    let (mut streamer, eye) =
        (Streamer::new(&world, Options { jobs: 1, ..options }), vec3(-150.0, 0.0, -140.0));
    let (directory, mut distances) = (world.directory.as_ref().unwrap(), Vec::new());
    while distances.len() < 30 {
        streamer.update(eye);
        let job = jobs.lock().unwrap().pop().unwrap();
        distances.push(directory.grid.rect(job.entry.id()).distance(eye.xz().as_dvec2()));
        // As an engine that fetches for itself would.
        let file = world.bundle.read(&job.entry.file).unwrap();
        job.finish(Ok(&file));
    }
    assert!(distances[directory.roots().len()..].is_sorted(), "{distances:?}");
    streamer.update(eye);
    assert!(streamer.has_stand_ins() && !streamer.is_settled());
    assert_covered_once(&streamer);

    let left = jobs.lock().unwrap().pop().unwrap();
    assert!(!left.cancel.is_set());
    streamer.update(-eye);
    assert!(left.cancel.is_set());
    drop(streamer);
    assert!(jobs.lock().unwrap().pop().unwrap().cancel.is_set());
}

#[test]
fn a_flight_stays_within_the_budget_and_frees_what_it_loaded() {
    let project = land::project();
    let world = open(&bake(&project, 25, &hills()));
    let budget = settled(&world, Options::default(), Vec3::ZERO).0.memory() / 2;
    let (mut streamer, mut held) =
        (Streamer::new(&world, Options { budget, ..Options::default() }), BTreeSet::new());
    for eye in (-10..=10).map(|step| vec3(19.0, 0.0, 11.0) * step as f32) {
        streamer.settle(eye, |event| match event {
            Event::Loaded { plants, .. } => assert!(held.insert(plants.id)),
            Event::Dropped { id } => assert!(held.remove(&id)),
            Event::Failed { error, .. } => panic!("{error}"),
        });
        assert!(streamer.memory() <= budget && held.len() == streamer.loaded().count());
        assert!(
            streamer.loaded().any(|tile| tile.entry.level == 0 && tile.rect.contains(eye.xz().as_dvec2()))
        );
        assert_covered_once(&streamer);
    }
}

/// A folder in which one file never arrives.
struct Stalling(Folder, String);

impl Source for Stalling {
    fn read(&self, path: &str, limit: usize, cancel: &Cancel) -> Result<Vec<u8>, String> {
        while path == self.1 && !cancel.is_set() {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.0.read(path, limit, cancel)
    }
}

#[test]
fn a_missing_damaged_or_stalled_tile_is_an_error_and_its_parent_stands_in() {
    let project = land::project();
    let directory = open(&bake(&project, 25, &hills())).directory.unwrap();
    let file = |x| directory.entry(TileId { level: 0, x, z: 8 }).unwrap().file.clone();
    let [missing, damaged] = [7, 8].map(|x| project.path(&format!("out/land/{}", file(x))));
    let whole = std::fs::read(&missing).unwrap();
    std::fs::remove_file(&missing).unwrap();
    let mut bytes = std::fs::read(&damaged).unwrap();
    bytes[100] ^= 1;
    std::fs::write(&damaged, bytes).unwrap();

    let source = Arc::new(Stalling(Folder(project.path("out/land")), file(9)));
    let world = open(&Bundle::from_source("land", source).unwrap());
    let (mut streamer, events) =
        settled(&world, Options { patience: Duration::from_secs(2), ..Options::default() }, Vec3::ZERO);
    let failure = |event| {
        if let Event::Failed { tile, error } = event { Some((tile.x, error.to_string())) } else { None }
    };
    let errors = BTreeMap::from_iter(events.into_iter().filter_map(failure));
    assert_eq!(errors.len(), 3, "{errors:?}");
    for (x, cause) in [(7, "cannot be read"), (8, "damaged"), (9, "has not arrived")] {
        assert!(
            [&file(x), &format!("tile {x},8"), cause].iter().all(|word| errors[&x].contains(word)),
            "{errors:?}"
        );
    }
    assert_covered_once(&streamer);

    std::fs::write(&missing, whole).unwrap();
    streamer.options.patience = Duration::from_secs(1);
    streamer.retry();
    streamer.settle(Vec3::ZERO, drop);
    assert!(streamer.loaded().any(|tile| tile.entry.file == file(7)));
}

#[test]
fn a_new_bake_replaces_only_the_tiles_that_it_changed() {
    let (project, eye) = (land::project(), vec3(100.0, 0.0, 100.0));
    let mut streamer = settled(&open(&bake(&project, 25, &hills())), Options::default(), eye).0;
    let world =
        open(&bake(&project, 25, &format!("{}exclude = [{{ center = [110, 110], radius = 12 }}]", hills())));
    let before: BTreeSet<_> = streamer.loaded().map(|tile| tile.plants.id).collect();
    streamer.continue_as(Streamer::new(&world, Options::default()));
    streamer.settle(eye, drop);
    let new: Vec<_> = streamer.loaded().filter(|tile| !before.contains(&tile.plants.id)).collect();
    assert!(!new.is_empty() && new.iter().all(|tile| tile.rect.distance(DVec2::splat(110.0)) < 12.0));
    let plants =
        |streamer: &Streamer| Vec::from_iter(streamer.loaded().map(|tile| tile.plants.instances.clone()));
    assert!(plants(&streamer) == plants(&settled(&world, Options::default(), eye).0));
}

#[derive(Default)]
struct Chosen {
    one_by_one: usize,
    ranges: Vec<(usize, u64, Range<u32>)>,
}

impl Draws for Chosen {
    fn instance(&mut self, _: usize, _: &Instance, _: Level) {
        self.one_by_one += 1;
    }

    fn plants(&mut self, batch: usize, buffer: u64, plants: Range<u32>) {
        self.ranges.push((batch, buffer, plants));
    }

    fn ground(&mut self, _: u64, _: Range<u32>) {}
}

#[test]
fn far_plants_are_few_and_not_visited_yet_cover_as_much_as_the_real_ones() {
    let bushes = "[layer.wood]\nvariants = ['trees/*']\ndensity = 0.06\nradius = 1500\nscale = [0.1, 0.15]";
    let project = land::project();
    let (world, eye) = (open(&bake(&project, 128, bushes)), vec3(0.0, 2.0, 0.0));
    let (streamer, selector, mut chosen) =
        (settled(&world, Options::default(), eye).0, Selector::new(&world), Chosen::default());
    selector.select(
        &world.scene,
        &streamer,
        &Sight { eye, frustum: None, shadow: None, only_batch: None },
        &mut chosen,
    );

    // The area that plants show from the side, in rings 300 m wide.
    let ring = |pivot: Vec3| (pivot.distance(eye) / 300.0) as usize;
    let (mut real, mut drawn, mut count) = ([0.0; 6], [0.0; 6], 0);
    let all = world.plants(Rect::centered(DVec2::ZERO, DVec2::splat(1500.0))).unwrap();
    all.iter().for_each(|one| {
        real[ring(one.instance.pivot.as_vec3())] += one.instance.scale.xy().element_product()
    });
    for (batch, buffer, range) in chosen.ranges {
        let (tile, rule) =
            (streamer.loaded().find(|tile| tile.plants.id == buffer).unwrap(), &selector.rules[batch]);
        for plant in &tile.plants.instances[range.start as usize..range.end as usize] {
            let distance = plant.pivot.distance(eye);
            let presence = 1.0 - bake_bundle::detail::passed(distance, rule.max_distances[plant.rank()]);
            drawn[ring(plant.pivot)] +=
                presence * (plant.scale() * rule.growth(distance, 0.0)).xy().element_product();
            count += 1;
        }
    }
    assert!(
        (0..5).all(|ring| (drawn[ring] / real[ring] - 1.0f32).abs() < 0.05),
        "{drawn:?} against {real:?}"
    );
    assert!(
        count < all.len() / 3 && (1..all.len() / 100).contains(&chosen.one_by_one),
        "{count}, {}",
        chosen.one_by_one
    );
}

#[test]
#[cfg(feature = "viewer")]
fn a_world_looks_as_its_untiled_twin_does_and_validates() {
    let (project, tables) = (land::project(), format!("[wind]\n{HILLS}resolution = 256\n{WOOD}"));
    let picture = |stand: &str| {
        project.run(&["view", "land", "--stand", stand, "--size", "160x90", "--screenshot", "view.png"]).ok();
        image::open(project.path("view.png")).unwrap().into_rgb8()
    };
    let stands = ["-150,20,80", "0,-190,10,120"];
    // Most trees are then billboards, which a world draws from its static buffers.
    let with_billboards = |tile_size: u32| {
        bake(&project, tile_size, &tables);
        let keys = "billboard = true\nbillboard_distance = 40\nbillboard_size";
        project.edit("manifests/land.toml", "billboard_size", keys).bake("land")
    };
    with_billboards(0);
    let whole = stands.map(picture);
    let bundle = with_billboards(50);
    for (ours, theirs) in stands.map(picture).iter().zip(&whole) {
        let differences = ours.iter().zip(theirs.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)));
        let mean = differences.sum::<f64>() / ours.len() as f64;
        assert!(mean < 3.0, "they differ by {mean} of 255");
    }
    let report = project.run(&["validate", "land", "--json"]).json();
    let faults = report["faults"].as_array().unwrap();
    assert!(
        faults.iter().all(|fault| ["switch", "billboards"].contains(&fault["check"].as_str().unwrap())),
        "{faults:?}"
    );
    let directory = open(&bundle).directory.unwrap();
    assert_eq!(report["examined"]["tiles"], directory.tiles.len());

    let under = &directory.entry(TileId { level: 0, x: 4, z: 4 }).unwrap().file;
    std::fs::remove_file(project.path(&format!("out/land/{under}"))).unwrap();
    project
        .run(&["view", "land", "--stand", "0,0,0", "--screenshot", "view.png"])
        .fails(&[under, "tile 4,4"]);
    project.run(&["validate", "land"]).fails(&["tile 4,4"]);
}

#[test]
fn a_landmark_among_many_plants_neither_thins_nor_grows() {
    let project = land::project();
    let pebbles = (0..60_000).map(|i| format!("Pebble,{},{},3\n", i % 250, i / 250));
    project.write(
        "stones.csv",
        String::from_iter(["variant,x,z,scale\nBoulder,1,1,1\n".into()].into_iter().chain(pebbles)),
    );
    let world = open(&bake(&project, 256, "[layer.stones]\ntable = 'stones.csv'"));
    let models = world.scene.batches.iter().zip(&world.directory.as_ref().unwrap().models);
    let thins =
        BTreeMap::from_iter(models.map(|(batch, model)| (&*batch.extras.variant, model.horizon.is_some())));
    assert_eq!(thins, [("rocks/Boulder", false), ("rocks/Pebble", true)].into());
}
