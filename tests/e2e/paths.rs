//! Paths: what they do to the terrain, and to the plants that name them.

use crate::support::{art, land};
use crate::tiles::{bake, open};
use bake_bundle::World;
use bake_bundle::ground::Ground;
use bake_bundle::reader::Instance;
use bake_bundle::tiles::Rect;
use bake_bundle::world::Placed;
use glam::{DVec2, Vec3, Vec3Swizzles, dvec2};
use serde_json::json;

/// A bumpy hillside of about 12 degrees.
fn hillside(at: DVec2) -> f64 {
    32.0 + 0.2 * at.y + 0.05 * at.x + 0.6 * (0.4 * at.x).sin() * (0.3 * at.y).cos()
}

pub fn ground(world: &World) -> Ground {
    world.ground(Rect::EVERYWHERE).unwrap().unwrap().into_owned()
}

/// Those of a layer or of a cover.
pub fn plants(world: &World, layer: &str) -> Vec<Instance> {
    let all = [world.plants(Rect::EVERYWHERE).unwrap(), world.cover(Rect::EVERYWHERE).unwrap()].concat();
    let is_own = |plant: &Placed| world.scene.batches[plant.batch].extras.layer == layer;
    all.into_iter().filter(is_own).map(|plant| plant.instance).collect()
}

/// A loop of radius 60 around the origin, on which the distance to the middle of the path is known.
fn ring() -> String {
    let point = |i: u32| 60.0 * DVec2::from_angle(f64::from(i % 24) * std::f64::consts::TAU / 24.0);
    format!("[path.ring]\nwidth = 6\npoints = {}\n", json!(Vec::from_iter((0..=24).map(point))))
}

fn from_ring(plant: &Instance) -> f64 {
    (plant.pivot.xz().length() - 60.0).abs()
}

#[test]
fn a_road_is_level_across_with_soft_banks_in_every_tier_and_its_plants_stand_on_it() {
    let project = land::project();
    let terrain = land::sculpted(&project, hillside);
    let posts =
        "[layer.posts]\nvariants = ['rocks/Pebble']\nalong = { path = 'ring', every = 5, offset = 2 }";
    let tables = format!("{terrain}resolution = {{ high = 128, low = 64 }}\n{}level = true\n{posts}", ring());
    for tile_size in [0, 64] {
        let bundle = bake(&project, tile_size, &tables);
        for tier in &bundle.index.tiers {
            let world = World::open(&bundle, tier).unwrap();
            let ground = ground(&world);
            for outward in (0..90).map(|i| DVec2::from_angle(f64::from(i) * 0.07)) {
                let surface = |radius: f64| ground.surface(radius * outward);
                let tilt = [57.0, 58.5, 61.5, 63.0]
                    .map(|radius| (surface(radius).height - surface(60.0).height).abs());
                assert!(tilt.iter().all(|&tilt| tilt < 0.1), "{} at {outward}: {tilt:?}", tier.name);
                assert!(
                    (30..90).all(|radius| surface(radius.into()).gradient.length() < 0.65),
                    "a bank at {outward}"
                );
            }
            for at in [dvec2(0.0, 0.0), dvec2(24.0, -8.0), dvec2(-92.0, 0.0)] {
                assert!((ground.surface(at).height - hillside(at)).abs() < 0.01, "{at}");
            }
            let posts = plants(&world, "posts");
            // Each is bedded a little, as the road climbs.
            let stands = |post: &Instance| {
                (-0.06..0.005).contains(&(post.pivot.y - ground.surface(post.pivot.xz()).height))
            };
            assert!(posts.len() > 140 && posts.iter().all(stands));
        }
    }
}

#[test]
fn roads_that_cross_on_a_slope_are_both_level_where_they_meet() {
    let project = land::project();
    let roads = "[path.a]\npoints = [[-120, 0], [120, 0]]\nwidth = 6\nlevel = true
        [path.b]\npoints = [[0, -120], [0, 120]]\nwidth = 4\nlevel = true";
    let ground = ground(&open(&bake(&project, 0, &format!("{}{roads}", land::sculpted(&project, hillside)))));
    for along in (-40..=40).map(f64::from) {
        let height = |x, z| ground.surface(dvec2(x, z)).height;
        let tilts = [height(along, 3.0) - height(along, -3.0), height(2.0, along) - height(-2.0, along)];
        assert!(tilts.iter().all(|tilt| tilt.abs() < 0.06), "{along}: {tilts:?}");
        assert!((height(0.0, along + 1.0) - height(0.0, along)).abs() < 0.4, "a step at {along}");
    }
}

#[test]
fn layers_and_covers_keep_clear_of_a_path_and_near_to_it() {
    let (project, limits) =
        (land::project(), "variants = ['rocks/Pebble']\nexclude = [{ path = 'ring', margin = 2 }]");
    let tables = format!(
        "{}[layer.wide]\n{limits}\ndensity = 0.3\nradius = 80\n[layer.verge]\n{limits}\ndensity = 1\nkeep_near = {{ ring = 5 }}
        [layer.counted]\n{limits}\ncount = 2000\nkeep_near = {{ ring = 5 }}\n[cover.weeds]\n{limits}\ndensity = 1\nkeep_near = {{ ring = 5 }}",
        ring()
    );
    for tile_size in [0, 64] {
        let world = open(&bake(&project, tile_size, &tables));
        for (layer, furthest) in [("wide", 60.0), ("verge", 8.0), ("counted", 8.0), ("weeds", 8.0)] {
            let mut distances: Vec<_> = plants(&world, layer).iter().map(from_ring).collect();
            distances.sort_by(f64::total_cmp);
            let (least, most) = (distances[0], distances[distances.len() - 1]);
            assert!(
                distances.len() >= 2000 && (least - 5.0).abs() < 0.06,
                "{layer}: {least} of {}",
                distances.len()
            );
            assert!(most < furthest + 0.06 && most > 7.9, "{layer}: {most}");
        }
    }
}

#[test]
fn a_world_does_not_take_a_verge_for_a_forest_and_thin_it() {
    let tables = "[path.lane]\npoints = [[0, 0], [50, 0]]\nwidth = 2
        [layer.verge]\nvariants = ['rocks/Boulder']\ndensity = 0.2\nsize = [4000, 4000]\nkeep_near = { lane = 2 }";
    let project = land::project();
    let world = open(&bake(&project, 64, tables));
    assert!(plants(&world, "verge").len() > 40 && world.directory.unwrap().models[0].horizon.is_none());
}

#[test]
fn along_plants_rows_that_turn_with_the_path_whichever_way_the_model_lies() {
    let (project, mut panels) = (land::project(), art::Gltf::new());
    let wood = panels.push("materials", json!({ "name": "Wood" }));
    for (name, scale, x) in [("Wide", [3.0, 1.0, 0.1], 0), ("Deep", [0.2, 1.5, 3.0], 10)] {
        let primitive = panels.quads(
            &art::pillar(0.5, 1.0).map(|quad| quad.map(|at| (Vec3::from(at) * Vec3::from(scale)).into())),
            wood,
        );
        let mesh = panels.push("meshes", json!({ "primitives": [primitive] }));
        panels.root(json!({ "name": name, "mesh": mesh, "translation": [x, 0, 0] }));
    }
    project.write("ArtSource/panels.glb", panels.glb());
    let tables = format!(
        "[pack.panels]\nsource = 'ArtSource/panels.glb'\n{}[path.lane]\npoints = [[0, 0], [48, 0]]\nwidth = 3
        [layer.avenue]\nvariants = ['rocks/Boulder']\nalong = {{ path = 'lane', every = 12, offset = 5 }}\nremove = [[24, 5]]
        [layer.left]\nvariants = ['rocks/Pebble']\nalong = {{ path = 'lane', every = 24, offset = 2, side = 'left' }}
        [layer.wide]\nvariants = ['panels/Wide']\nalong = {{ path = 'ring', every = 3, offset = 4 }}
        [layer.deep]\nvariants = ['panels/Deep']\nalong = {{ path = 'ring', every = 3 }}\nexclude = [{{ center = [60, 0], radius = 10 }}]",
        ring()
    );
    for tile_size in [0, 64] {
        let world = open(&bake(&project, tile_size, &tables));
        let places = |layer| {
            let mut all = Vec::from_iter(
                plants(&world, layer).iter().map(|one| one.pivot.xz().round().as_ivec2().to_array()),
            );
            all.sort();
            all
        };
        let pairs = (0..5).flat_map(|i| [[12 * i, -5], [12 * i, 5]]);
        assert_eq!(places("avenue"), Vec::from_iter(pairs.filter(|&place| place != [24, 5])));
        assert_eq!(places("left"), [[0, -2], [24, -2], [48, -2]]);
        for (layer, length, offset, count) in [("wide", Vec3::X, 4.0, 251), ("deep", Vec3::Z, 0.0, 119)] {
            let panels = plants(&world, layer);
            assert_eq!(panels.len(), count, "{layer}");
            for panel in &panels {
                let outward = (panel.rotation * length).xz().dot(panel.pivot.xz().normalize().as_vec2());
                assert!(
                    outward.abs() < 0.03 && (from_ring(panel) - offset).abs() < 0.06,
                    "{layer}: {panel:?}"
                );
            }
        }
    }
}

#[test]
fn a_path_is_the_same_from_points_tables_and_geojson() {
    let project = land::project();
    let posts = |source: &str| {
        let layer = "[layer.posts]\nvariants = ['rocks/Pebble']\nalong = { path = 'lane', every = 4 }";
        plants(&open(&bake(&project, 0, &format!("[path.lane]\nwidth = 2\n{source}\n{layer}"))), "posts")
    };
    let expected = posts("points = [[-20.5, 0], [0, 12.25], [30, -8]]");
    let feature = |name, kind, coordinates| json!({ "type": "Feature", "properties": { "Name": name }, "geometry": { "type": kind, "coordinates": coordinates } });
    let features = [
        feature("other", "LineString", json!([[0, 0], [9, 9]])),
        feature(
            "lane",
            "MultiLineString",
            json!([[[979.5, 2000, 7], [1000, 1987.75, 7]], [[1000, 1987.75], [1030, 2008]]]),
        ),
    ];
    for (text, keys) in [
        ("x,z\n-20.5,0\n0,12.25\n30,-8", ""),
        ("\u{feff}Id;X (m);Y (m);Z (m)\r\n1;-20,5;3;0\r\n2;0;3;12,25\r\n\r\n3;30;3;-8\r\n", ""),
        ("-20.5\t0\n0\t12.25\n0\t12.25\n30\t-8", ""),
        ("easting,northing\n979.5,2000\n1000,1987.75\n1030,2008", "origin = [1000, 2000]"),
        (
            &format!("\u{feff}{}", json!({ "type": "FeatureCollection", "features": features })),
            "origin = [1000, 2000]\nfeature = 'lane'",
        ),
    ] {
        project.write("ArtSource/lane.txt", text);
        assert!(
            expected.len() == 16 && posts(&format!("source = 'ArtSource/lane.txt'\n{keys}")) == expected,
            "{text}"
        );
    }
}

#[test]
fn moving_one_end_of_a_path_bakes_again_only_the_tiles_near_it() {
    let project = land::project();
    let terrain = land::sculpted(&project, hillside);
    let tables = |end: i32| {
        format!(
            "{terrain}[path.road]\npoints = [[-120, -90], [-60, -100], [0, -90], [40, -100], [80, -90], [120, {end}]]\nwidth = 4\nlevel = true
            [layer.stones]\nvariants = ['rocks/*']\ndensity = 0.05\nexclude = [{{ path = 'road', margin = 1 }}]
            [layer.verge]\nvariants = ['rocks/Pebble']\ndensity = 0.2\nkeep_near = {{ road = 3 }}
            [layer.posts]\nvariants = ['rocks/Pebble']\nalong = {{ path = 'road', every = 7, offset = 3 }}
            [cover.weeds]\nvariants = ['rocks/Pebble']\ndensity = 0.1\nexclude = [{{ path = 'road' }}]"
        )
    };
    let finest = |end| {
        let directory = open(&bake(&project, 64, &tables(end))).directory.unwrap();
        Vec::from_iter(
            directory
                .tiles
                .iter()
                .filter(|tile| tile.level == 0)
                .map(|tile| ([tile.x, tile.z], tile.file.clone())),
        )
    };
    let (before, after) = (finest(-100), finest(-108));
    let changed: Vec<_> = before.iter().zip(&after).filter(|(a, b)| a != b).map(|(tile, _)| tile.0).collect();
    assert!(
        before.len() == 16 && changed.contains(&[3, 0]) && changed.iter().all(|&[x, z]| x >= 2 && z == 0),
        "{changed:?}"
    );
}

#[test]
fn a_mistake_in_a_path_or_in_its_use_is_explained() {
    let project = land::project();
    project.write("ArtSource/bad.csv", "x,z\n0,0\n5,north\n");
    project
        .write("ArtSource/degrees.json", r#"{"type":"LineString","coordinates":[[8.1,47.2],[8.12,47.21]]}"#);
    let (lane, layer) =
        ("[path.lane]\nwidth = 2\n", "points = [[0, 0], [9, 0]]\n[layer.a]\nvariants = ['rocks/*']\n");
    for (rest, words) in [
        ("".into(), &["either `points` or a `source`"][..]),
        ("points = [[1, 1], [1, 1]]".into(), &["at least 2 different points", "points = "]),
        ("points = [[0, 0], [9, 0]]\nlevel = true".into(), &["no terrain to level"]),
        ("points = [[0, 0], [9, 0]]\nbanks = 3".into(), &["`banks` is for a path with `level = true`"]),
        ("source = 'ArtSource/bad.csv'".into(), &["bad.csv:3", "`north` is not a number"]),
        ("source = 'ArtSource/degrees.json'".into(), &["degrees.json", "as if it were in degrees"]),
        ("source = 'ArtSource/degrees.json'\nfeature = 'x'".into(), &["no feature `x`"]),
        (
            format!("{layer}along = {{ path = 'lame', every = 2 }}"),
            &["no path `lame`", "did you mean `lane`?"],
        ),
        (format!("{layer}along = {{ path = 'lane', every = 2 }}\ncount = 3"), &["`count` is for scattering"]),
        (format!("{layer}along = {{ path = 'lane', every = 2, offset = -1 }}"), &["side = "]),
        (format!("{layer}count = 3\nkeep_near = {{ lame = 2 }}"), &["no layer, path or water `lame`"]),
        (
            format!("{layer}count = 3\nradius = 9\nexclude = [{{ path = 'lane', width = 2 }}]"),
            &["one shape", "margin"],
        ),
    ] as [(String, _); _]
    {
        land::manifest(&project, &format!("{lane}{rest}")).run(&["land"]).fails(words);
    }
}
