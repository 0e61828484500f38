//! Nothing floats: each plant is set into the ground by its own foot.

use crate::support::{Project, art, land};
use bake_bundle::tiles::Rect;
use bake_bundle::world::Placed;
use bake_bundle::{Bundle, World};
use glam::{DVec2, Vec3, Vec3Swizzles};
use serde_json::json;

/// 200 m that rise by 30 degrees toward +X.
const SLOPE: &str = "[terrain]\nsource = 'ArtSource/slope.r16'\nsize = [200, 200]\nheight = [0, 115.47]\n";
const PLANTS: &str = "
[layer.wood]
variants = ['trees/*', 'rocks/*']
density = 0.004
size = [180, 180]
scale = [0.5, 2]
lean = 8
[layer.table]
table = 'placed.csv'
[cover.stones]
variants = ['rocks/Pebble']
density = 0.01
size = [180, 180]
scale = [1, 4]
";

fn project(tiled: bool, tables: &str) -> Project {
    let project = land::project();
    let heights: Vec<u16> = (0..33 * 33u32).map(|i| (i % 33 * 65535 / 32) as u16).collect();
    project
        .write("ArtSource/slope.r16", bytemuck::cast_slice(&heights))
        .write("placed.csv", "variant,x,z,yaw,scale\nBoulder,10,5,30,2\nOak,-20,0,0,1\nBoulder,40,0,0,-1\n");
    land::manifest(&project, tables);
    if tiled {
        project.edit("manifests/land.toml", "[output]", "[output]\ntile_size = 50");
    }
    project
}

/// For each plant of a layer or cover, how far the highest of its lowest vertices is above the ground.
fn gaps(bundle: &Bundle, layer: &str) -> Vec<f64> {
    let (world, all) = (
        World::open(bundle, bundle.tier(None).unwrap()).unwrap(),
        Rect::centered(DVec2::ZERO, DVec2::splat(300.0)),
    );
    let ground = world.ground(all).unwrap().unwrap();
    let plants = [world.plants(all).unwrap(), world.cover(all).unwrap()].concat();
    let gap = |Placed { batch, instance }: Placed| {
        let primitives = &world.scene.meshes[world.scene.batches[batch].mesh].primitives;
        let lowest = primitives.iter().flat_map(|own| own.positions()).filter(|vertex| vertex.y < 1e-3);
        let places = lowest.map(|&vertex| instance.place(vertex));
        places.map(|at| at.y - ground.surface(at.xz()).height).fold(f64::MIN, f64::max)
    };
    let gaps: Vec<_> = plants
        .into_iter()
        .filter(|one| world.scene.batches[one.batch].extras.layer == layer)
        .map(gap)
        .collect();
    assert!(!gaps.is_empty(), "`{layer}` has no plant");
    gaps
}

#[test]
fn every_foot_just_meets_the_ground_and_sink_adds_to_that() {
    for (tiled, terrain) in [(false, SLOPE), (true, SLOPE), (false, land::HILLS), (true, land::HILLS)] {
        for sink in [0.0, 0.5] {
            let tables =
                PLANTS.replace("]\nvariants", "]\nSINK\nvariants").replace("table =", "SINK\ntable =");
            let project =
                project(tiled, &format!("{terrain}{}", tables.replace("SINK", &format!("sink = {sink}"))));
            let bundle = project.bake("land");
            // A cover is bedded by the slope at its pivot, as if its foot were round. In a hollow every foot is buried.
            for (layer, range) in [("wood", -0.05..0.03), ("table", -0.03..0.005), ("stones", -0.25..0.1)] {
                let range =
                    if terrain == SLOPE { range.start..f64::min(range.end, 0.03) } else { -2.0..range.end };
                for gap in gaps(&bundle, layer) {
                    assert!(range.contains(&(gap + sink)), "{layer}, tiled {tiled}, sink {sink}: {gap}");
                }
            }
        }
    }
}

#[test]
fn a_foundation_below_the_pivot_takes_up_the_slope() {
    let tables = "[pack.huts]\nsource = 'hut.glb'\n[layer.huts]\ntable = 'huts.csv'\n";
    let project = project(false, &format!("{SLOPE}{tables}"));
    let mut hut = art::Gltf::new();
    let wall = hut.push("materials", json!({ "name": "Wall" }));
    let storey = |y| art::pillar(2.0, 1.5).into_iter().map(move |quad| quad.map(|[x, up, z]| [x, up + y, z]));
    let primitive = hut.quads(&Vec::from_iter((-1..6).flat_map(|floor| storey(1.5 * floor as f32))), wall);
    let mesh = hut.push("meshes", json!({ "primitives": [primitive] }));
    hut.root(json!({ "name": "Hut", "mesh": mesh }));
    project.write("hut.glb", hut.glb()).write("huts.csv", "variant,x,z\nHut,0,0\n");
    let pivot = land::instances(&land::scenes(&project.bake("land"))[0], "huts")[0].pivot;
    assert!((pivot.y - 115.47 / 2.0).abs() < 0.02, "{pivot}");
}

#[test]
fn a_table_tilts_by_its_layer_or_its_column_and_a_given_height_is_kept() {
    let project = project(false, &format!("{SLOPE}[layer.table]\ntable = 'placed.csv'\ntilt = 1"));
    project.write(
        "placed.csv",
        "variant,x,y,z,tilt,title\nBoulder,0,,0,,a\nBoulder,0,,20,0,b\nBoulder,0,70,40,0.5,c\n",
    );
    let mut rocks = land::instances(&project.scene("land"), "table");
    rocks.sort_by(|a, b| a.pivot.z.total_cmp(&b.pivot.z));
    for (rock, (degrees, height)) in rocks.iter().zip([(30.0, 57.735), (0.0, 57.735 - 0.577), (15.0, 70.0)]) {
        assert!(
            ((rock.rotation * Vec3::Y).angle_between(Vec3::Y).to_degrees() - degrees).abs() < 0.1,
            "{rock:?}"
        );
        assert!((rock.pivot.y - height).abs() < 0.02, "{rock:?}");
    }
    project
        .edit("placed.csv", "0.5", "15")
        .run(&["land"])
        .fails(&["placed.csv:4", "`tilt` is not from 0 to 1"]);
}

#[test]
#[cfg(feature = "viewer")]
fn validate_fails_a_plant_that_floats_and_warns_of_one_that_was_put_in_the_air() {
    for tiled in [false, true] {
        let project = project(tiled, &format!("{SLOPE}[layer.table]\ntable = 'placed.csv'\n"));
        project
            .write("placed.csv", "variant,x,y,z\nBoulder,0,,0\nBoulder,0,57.735,20\nPebble,49.99,,0")
            .bake("land");
        let report =
            project.run(&["validate", "land", "--json"]).ok().says(&["1 of the plants", "by 0.58 m"]).json();
        assert_eq!(report["examined"]["bedding"], 3);

        // As a baker that beds nothing would have written it.
        project.edit("out/land/bundle.json", "\"given_heights\":1", "\"given_heights\":0");
        let report = project.run(&["validate", "land", "--json"]).exits(1).json();
        assert_eq!(report["faults"][0]["check"], "bedding");
    }
}
