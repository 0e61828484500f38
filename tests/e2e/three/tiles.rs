//! Two tiles' files, and what a loader must make of them.

use super::far::spread;
use super::{assert_current, shortened};
use bake_bundle::cover::{Cover, CoverVariant, Points, Region, SECTION, Shapes};
use bake_bundle::reader::Instance;
use bake_bundle::streaming::{GroundUpload, Plant, Tile};
use bake_bundle::tiles::plants::{self, Lists, Record};
use bake_bundle::tiles::{
    Directory, Entry, GROUND, Grid, GroundVertex, Model, PLANTS, Rect, Sections, Terrain, TileGround, TileId,
};
use base64::prelude::*;
use glam::{DVec2, EulerRot, Quat, UVec2, dvec2, uvec2, vec2, vec3};
use serde_json::{Value, json};

const SQUARES: u32 = 32;
/// A root and its last quarter, in both of which the terrain ends on a narrow square.
const TILES: [TileId; 2] = [TileId { level: 1, x: 0, z: 0 }, TileId { level: 0, x: 1, z: 1 }];

#[test]
fn the_loaders_reference_tiles_are_current() {
    let terrain = Terrain {
        weights: None,
        size: vec2(91.5, 114.0),
        squares: uvec2(61, 57),
        tile_squares: SQUARES,
        uv_size: vec2(10.0, 8.0),
        palette: vec![[0.25, 0.5, 0.125], [0.75, 0.5, 0.25], [1.0; 3]],
    };
    let grid = Grid {
        origin: dvec2(-45.75, -57.0),
        tile_size: dvec2(48.0, 64.0),
        range: 140.0,
        terrain: Some(terrain),
    };
    let files = TILES.map(|tile| file(&grid, tile));
    let entry = |index: usize| {
        let (TileId { level, x, z }, file) = (TILES[index], &files[index]);
        let (bytes, crc32) = (file.len() as u64, Entry::checksum(file));
        Entry { level, x, z, file: format!("data/{level}.tile"), bytes, crc32, plants: 40 }
    };
    let models = vec![Model { max_scale: 2.0, ..Model::default() }; 3];
    let directory = Directory { grid, bounds: [[0.0; 3]; 2], models, tiles: vec![entry(1), entry(0)] };

    let indices: Vec<u8> = TileGround::indices(SQUARES).into_iter().flat_map(u16::to_le_bytes).collect();
    let mut rows =
        vec![json!({ "directory": directory, "cover": cover(), "indices": Entry::checksum(&indices) })];
    let mut parent = None;
    for (entry, file) in [entry(0), entry(1)].iter().zip(&files) {
        let stored = directory.decode(entry, file).unwrap();
        let (tile, GroundUpload { vertices, .. }) =
            Tile::new(&directory.grid, entry, stored, parent.as_ref());
        let of_run = |run: &bake_bundle::streaming::Run| {
            Vec::from_iter(
                tile.plants.instances[run.all()].iter().map(|one| plant(run.batch, run.quarter, one)),
            )
        };
        rows.push(json!({
            "file": entry.file, "bytes": BASE64_STANDARD.encode(file), "cover": cover_sums(&tile),
            "plants": shortened(tile.plants.runs.iter().flat_map(of_run).collect()),
            "vertices": shortened(vertices.iter().enumerate().step_by(29).map(vertex).collect()),
        }));
        parent = Some(tile);
    }
    assert_current("tiles.jsonl", &String::from_iter(rows.iter().map(|row| format!("{row}\n"))));
}

fn file(grid: &Grid, tile: TileId) -> Vec<u8> {
    let (terrain, rect) = (grid.terrain.as_ref().unwrap(), grid.rect(tile));
    let samples = |value: &dyn Fn(UVec2) -> u32| {
        Vec::from_iter(TileGround::corners(terrain, tile).map(|corner| value(corner) as i32))
    };
    let heights = samples(&|at| at.x * at.x / 9 + 5 * at.y + (at.x * 7 + at.y * at.y) % 8);
    let weights = [samples(&|at| at.x), samples(&|at| at.y / 5 % 2 * 40)];
    let mut lists = Lists::new();
    for case in (0..20).map(|case| case + 20 * tile.level as usize) {
        let spread = |prime, least, most| spread(case, prime, least, most);
        let at = rect.min + rect.size() * vec2(spread(2.0, 0.0, 0.98), spread(3.0, 0.0, 0.98)).as_dvec2();
        // One stands in the narrow last square of the next level.
        let at = if case == 0 { dvec2(45.25, 52.5) } else { at };
        let instance = Instance {
            pivot: glam::dvec3(at.x, spread(5.0, -0.5, 0.5).into(), at.y),
            rotation: Quat::from_euler(EulerRot::YXZ, spread(7.0, -3.0, 3.0), spread(11.0, -0.6, 0.6), 0.25),
            scale: vec3(spread(13.0, 0.5, 2.0), spread(17.0, 0.5, 2.0), spread(19.0, 0.5, 2.0)),
            tint: vec3(spread(23.0, 0.2, 1.0), spread(29.0, 0.2, 1.0), spread(31.0, 0.2, 1.0)),
        };
        lists.entry(1 + case % 2).or_default().push(Record::new(&instance, case as u32 % 5, false));
    }
    let mut sections = Sections::default();
    sections.0.insert(GROUND.into(), TileGround::encode(terrain, -4, &heights, &weights));
    sections.0.insert(PLANTS.into(), plants::encode(lists).0);
    sections.0.insert("unknown".into(), vec![1, 2, 3]);
    if tile.level == 0 {
        let (excluded, groves) = (Shapes::default(), Points::default());
        let region = Region { rect, mask: None, excluded, clear_of: vec![], near_to: vec![], groves };
        sections.0.insert(format!("{SECTION}grass"), region.encode());
    }
    sections.encode()
}

/// Limits on height and slope make it depend on the tile's ground.
fn cover() -> Cover {
    Cover {
        variants: vec![CoverVariant { name: "a".into(), chance: 1.0, foot: 0.2, hidden: false }],
        density: 2.0,
        cell: 0.5,
        radii: [0.0, Cover::NO_LIMIT],
        altitude: [20.0, 38.0],
        steepness: [0.1, 0.4],
        groves: [1.0; 2],
        ..Cover::default()
    }
}

/// From rank 0 and from rank 2: how many plants there are, and the sum of their heights.
fn cover_sums(tile: &Tile) -> Option<[[f64; 2]; 2]> {
    let region = tile.soil.regions.get("grass")?;
    Some([0, 2].map(|rank| {
        let mut sums = DVec2::ZERO;
        cover().grow(region, Rect::EVERYWHERE, tile.soil.ground.as_ref(), rank, |sprout| {
            sums += dvec2(1.0, (sprout.instance.pivot.y * f64::from(1 << 20)).floor());
        });
        assert!(sums.x > 100.0, "{sums} are too few to prove much");
        sums.into()
    }))
}

fn plant(model: usize, quarter: usize, plant: &Plant) -> Value {
    let Instance { pivot, rotation, scale, tint } = plant.instance();
    json!([[model, quarter, plant.rank()], pivot, rotation, scale, tint, plant.rise()])
}

fn vertex((index, vertex): (usize, &GroundVertex)) -> Value {
    json!([
        index,
        vertex.position,
        vertex.next_height,
        vertex.normals,
        vertex.color[..3],
        vertex.next_color[..3]
    ])
}
