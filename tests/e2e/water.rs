//! Lakes, rivers and falls: their meshes, their beds, and the plants around them.

use crate::paths::{ground, plants};
use crate::support::{Project, assert_valid_gltf, land};
use crate::tiles::{bake, open};
use bake_bundle::World;
use bake_bundle::reader::Primitive;
use bake_bundle::water::ATTRIBUTE;
use glam::{DVec2, Vec3, Vec3Swizzles, dvec2};

const LAKE: &str = "[water.lake]\nlevel = 8\ncenter = [0, 60]\n";
/// It is written from its mouth up, and passes through the lake.
const RIVER: &str = "[path.course]\npoints = [[0, 140], [0, 60], [6, 0], [0, -50], [-8, -110]]\nwidth = 6
    [water.river]\npath = 'course'\n";

/// Falls toward +Z, with a hump at Z = -80, a cliff of 14 m at Z = -30, and two cones whose lakes at 8 m are 20 m in
/// radius: one around (0, 60) with an island, and one around (-80, 60).
fn valley(at: DVec2) -> f64 {
    let cliff = 14.0 * ((-26.0 - at.y) / 8.0).clamp(0.0, 1.0);
    let hump = (3.0 - 0.2 * (at.y + 80.0).abs()).max(0.0);
    let cone = |x| 3.0 + 0.25 * at.distance(dvec2(x, 60.0));
    let island = 9.0 - 0.8 * at.distance(dvec2(10.0, 60.0));
    (13.0 - 0.04 * at.y + cliff + hump)
        .min(cone(0.0).max(island) + cliff * 9.0)
        .min(cone(-80.0) + cliff * 9.0)
}

fn project() -> (Project, &'static str) {
    let project = land::project();
    let terrain = land::sculpted(&project, valley);
    (project, terrain)
}

fn sheet<'a>(world: &'a World, name: &str) -> &'a Primitive {
    let batch = world.scene.batches.iter().find(|batch| batch.name == format!("water/{name}")).unwrap();
    &world.scene.meshes[batch.mesh].primitives[0]
}

fn triangles(sheet: &Primitive) -> impl Iterator<Item = [Vec3; 3]> {
    sheet
        .indices
        .as_chunks()
        .0
        .iter()
        .map(|corners: &[u32; 3]| corners.map(|i| sheet.positions()[i as usize]))
}

/// The height of the surface over a place.
fn surface(sheet: &Primitive, at: DVec2) -> Option<f64> {
    triangles(sheet).find_map(|[a, b, c]| {
        let weights =
            [[b, c], [c, a], [a, b]].map(|[p, q]| (q.xz() - at.as_vec2()).perp_dot(p.xz() - at.as_vec2()));
        let weights = Vec3::from(weights);
        (weights.min_element() >= 0.0 && weights.element_sum() > 0.0)
            .then(|| (weights.dot(Vec3::new(a.y, b.y, c.y)) / weights.element_sum()).into())
    })
}

#[test]
fn a_lake_fills_the_basin_of_its_center_and_no_other() {
    let (project, terrain) = project();
    for (center, dry) in [(0.0, -80.0), (-80.0, 0.0)] {
        let world =
            open(&bake(&project, 0, &format!("{terrain}[water.lake]\nlevel = 8\ncenter = [{center}, 60]")));
        let (lake, ground) = (sheet(&world, "lake"), ground(&world));
        assert!(surface(lake, dvec2(dry, 60.0)).is_none());
        for at in (0..2500).map(|i| dvec2(center - 24.9 + f64::from(i % 50), 35.3 + f64::from(i / 50))) {
            assert!(ground.surface(at).height >= 8.0 || surface(lake, at).is_some(), "a hole at {at}");
        }
        for (position, &[depth, shore, ..]) in
            lake.positions().iter().zip(lake.attribute::<4>(ATTRIBUTE).unwrap())
        {
            let at = position.xz().as_dvec2();
            assert!(
                position.y == 8.0 && (f64::from(depth) - (8.0 - valley(at))).abs() < 0.01,
                "{position}: {depth}"
            );
            let to_rim = 20.0 - at.distance(dvec2(center, 60.0));
            assert!(center == 0.0 || (f64::from(shore) - to_rim).abs() < 0.15, "{position}: {shore}");
        }
        let faces_up = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).y > 0.0;
        assert!(triangles(lake).all(faces_up) && lake.triangles() < 700, "{}", lake.triangles());
    }
}

#[test]
fn a_depth_digs_the_bed_of_a_lake_that_the_heightmap_has_flat() {
    let project = land::project();
    let terrain = land::sculpted(&project, |at| 7.95f64.max(valley(at)));
    land::manifest(&project, &format!("{terrain}{LAKE}")).run(&["land"]).ok().says(&["too shallow to see"]);
    let ground = ground(&open(&bake(&project, 0, &format!("{terrain}{LAKE}depth = 1"))));
    let heights = [0.0, -16.0, -24.0, -80.0].map(|x| ground.surface(dvec2(x, 60.0)).height);
    assert!(
        heights.iter().zip([7.0, 7.25, 9.0, 7.95]).all(|(own, wanted)| (own - wanted).abs() < 0.08),
        "{heights:?}"
    );
}

#[test]
fn a_river_runs_down_a_bed_of_its_own_and_falls_into_a_pool() {
    let (project, terrain) = project();
    let tables = format!("{terrain}resolution = {{ high = 128, low = 48 }}\n{LAKE}{RIVER}");
    for tile_size in [0, 64] {
        let bundle = bake(&project, tile_size, &tables);
        for tier in &bundle.index.tiers {
            let world = World::open(&bundle, tier).unwrap();
            let (river, ground) = (sheet(&world, "river"), ground(&world));
            let (rows, data) =
                (river.positions().as_chunks::<5>().0, river.attribute::<4>(ATTRIBUTE).unwrap());
            let (flow, middles) = (
                |row: usize| river.uvs(0).unwrap()[5 * row].y,
                Vec::from_iter(rows.iter().map(|row| row[2])),
            );
            for (row, [from, to]) in middles.array_windows().enumerate() {
                assert!(to.y <= from.y && to.z >= from.z, "it runs uphill at {to}");
                let (metres, is_gap) = (flow(row + 1) - flow(row), (40.0..80.0).contains(&to.z));
                assert!(
                    is_gap || from.z < -108.0 || to.z > 124.0 || (metres - from.distance(*to)).abs() < 0.005,
                    "V at {to}"
                );
                let depth = f64::from(from.y) - ground.surface(from.xz().as_dvec2()).height;
                assert!((depth - f64::from(data[5 * row + 2][0])).abs() < 0.02, "{from}");
                assert!(depth > 0.3 || from.z < -110.0, "{} runs dry at {from}", tier.name);
            }
            let nearest = |z: f32| {
                (0..rows.len())
                    .min_by(|&a, &b| (middles[a].z - z).abs().total_cmp(&(middles[b].z - z).abs()))
                    .unwrap()
            };
            let [lip, fall, pool, below] = [-38.0, -30.0, -19.0, 10.0].map(nearest);
            let (width, depth) =
                (|row: usize| rows[row][0].distance(rows[row][4]), |row: usize| data[5 * row + 2][0]);
            assert!(
                middles[lip].y - middles[pool].y > 13.0
                    && data[5 * fall + 2][2] == 1.0
                    && data[5 * below + 2][2] == 0.0
            );
            assert!(middles[pool].y == middles[pool + 1].y && depth(pool) > 1.8 * depth(below));
            assert!(
                tier.name == "low" || width(pool) > 1.5 * width(below) && (width(below) - 6.5).abs() < 1.0
            );
            // Its edges lie under its banks, and it meets the lake at the lake's level without draining it.
            let is_tucked = |edge: &Vec3| ground.surface(edge.xz().as_dvec2()).height >= f64::from(edge.y);
            assert!(
                [nearest(-100.0), nearest(-80.0), pool, below].iter().all(|&row| [
                    rows[row][0],
                    rows[row][4]
                ]
                .iter()
                .all(is_tucked))
            );
            assert!([nearest(42.0), nearest(78.0)].iter().all(|&row| middles[row].y == 8.0));
            assert!(sheet(&world, "lake").positions().iter().all(|corner| corner.z < 90.0));
        }
    }
}

#[test]
fn plants_keep_out_of_water_unless_they_are_let_in_and_can_keep_near_it() {
    let (project, terrain) = project();
    let stones = "variants = ['rocks/Pebble']\ndensity = 0.3\ncenter = [0, 50]\nsize = [70, 100]";
    let tables = format!(
        "{terrain}resolution = {{ high = 128, low = 64 }}\n{LAKE}{RIVER}[layer.dry]\n{stones}\n[cover.grass]\n{stones}\n[layer.wet]\n{stones}\nin_water = true
        [layer.reeds]\n{stones}\nkeep_near = {{ lake = 3 }}\n[layer.far]\n{stones}\nexclude = [{{ water = 'lake', margin = 5 }}]"
    );
    for tile_size in [0, 32] {
        let bundle = bake(&project, tile_size, &tables);
        for tier in &bundle.index.tiers {
            let world = World::open(&bundle, tier).unwrap();
            let (sheets, ground) = ([sheet(&world, "lake"), sheet(&world, "river")], ground(&world));
            let places = |layer| Vec::from_iter(plants(&world, layer).iter().map(|plant| plant.pivot.xz()));
            let is_wet = |at: &&DVec2| {
                sheets
                    .iter()
                    .filter_map(|sheet| surface(sheet, **at))
                    .any(|level| level > ground.surface(**at).height + 0.02)
            };
            let [dry, grass, wet] =
                ["dry", "grass", "wet"].map(|layer| places(layer).iter().filter(is_wet).count());
            assert!(dry == 0 && grass == 0 && wet > 400, "{dry}, {grass} and {wet} are wet");
            assert!(places("dry").len() > 1400 && places("grass").len() > 1400);
            let from_center = |layer| places(layer).into_iter().map(|at| at.distance(dvec2(0.0, 60.0)));
            assert!(from_center("reeds").count() > 70 && from_center("reeds").all(|radius| radius < 24.0));
            assert!(from_center("far").all(|radius| radius > 24.5));
        }
    }
}

#[test]
fn water_is_valid_gltf_that_passes_validate_until_it_is_damaged() {
    let (project, terrain) = project();
    for tile_size in [128, 0] {
        bake(
            &project,
            tile_size,
            &format!(
                "{terrain}resolution = 32\n{LAKE}{RIVER}[cover.grass]\nvariants = ['rocks/Pebble']\ndensity = 0.001"
            ),
        );
        assert_valid_gltf([project.path("out/land")]);
        #[cfg(feature = "viewer")]
        project.run(&["validate", "land"]).ok();
    }
    #[cfg(feature = "viewer")]
    {
        let (mut tier, mut materials) =
            (project.json("out/land/default.gltf"), project.json("out/land/materials.gltf"));
        let lake = tier["nodes"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .find(|node| node["name"] == "water/lake")
            .unwrap();
        lake["extras"]["bake"]["bounds"]["max"][0] = 5.into();
        let nodes = materials["nodes"].as_array().unwrap();
        let others = Vec::from_iter(
            (0..nodes.len()).filter(|&i| !nodes[i]["name"].as_str().unwrap().contains("WATER")),
        );
        materials["scenes"][0]["nodes"] = others.into();
        project
            .write("out/land/default.gltf", tier.to_string())
            .write("out/land/materials.gltf", materials.to_string());
        project.run(&["validate", "land"]).fails(&[
            "water/lake",
            "leaves the bounds",
            "water/river",
            "representative",
            "does not move with the clock",
        ]);
    }
}

#[test]
fn a_new_colour_redoes_only_the_water() {
    let (project, terrain) = project();
    bake(&project, 0, &format!("{terrain}{LAKE}[layer.stones]\nvariants = ['rocks/*']\ndensity = 0.01"));
    let before = project.hashes("out/land/data");
    project.edit("manifests/land.toml", "level = 8", "level = 8\ncolor = '#305030'").run(&["land"]).ok();
    assert_eq!(project.hashes("out/land/data").keys().filter(|file| !before.contains_key(*file)).count(), 1);
}

#[test]
fn a_mistake_in_a_water_is_explained() {
    let (project, terrain) = project();
    land::manifest(&project, LAKE).run(&["land"]).fails(&["no terrain to hold it"]);
    let run = |tables: &str| land::manifest(&project, &format!("{terrain}{tables}")).run(&["land"]);
    run("[water.a]\ncenter = [0, 0]").fails(&["either a `level` or a `path`"]);
    run("[water.a]\nlevel = 8\ncenter = [60, 0]").fails(&["is 13.00 m high, and so is dry", "level = 8"]);
    run("[water.a]\nlevel = 8\ncenter = [600, 0]").fails(&["not on the terrain"]);
    run(&format!("{LAKE}speed = 2")).fails(&["a lake has no `speed`"]);
    run(&format!("{LAKE}[water.pond]\nlevel = 6\ncenter = [-3, 60]")).fails(&["lies in the lake `lake`"]);
    run(&RIVER.replace("'course'", "'coarse'")).fails(&["no path `coarse`", "did you mean `course`?"]);
    run(&format!("{LAKE}[layer.lake]\nvariants = ['rocks/*']\ncount = 1\n[layer.a]\nvariants = ['rocks/*']\ncount = 1\nkeep_near = {{ lake = 2 }}"))
        .fails(&["name of a layer, and of a path or water too"]);
    run(&LAKE.replace("level = 8", "level = 12"))
        .ok()
        .says(&["water `lake` reaches the edge of the terrain"]);
    run(&format!("resolution = 16\n{RIVER}")).ok().says(&["water `river` is 33.9 m wide"]);
}
