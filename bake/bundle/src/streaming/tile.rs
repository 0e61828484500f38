//! A tile that is ready to draw: its own plants and those of its ancestors, on its own ground.

use super::{Plant, Plants};
use crate::cover::{self, Soil};
use crate::tiles::{Entry, Grid, GroundVertex, Rect, Sections, StoredTile, TileGround, TileId};
use crate::{Aabb, Hash, paint};
use glam::{DVec2, Vec3, Vec3Swizzles};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Debug)]
pub struct Tile {
    pub entry: Entry,
    pub rect: Rect,
    pub ground: Option<TileGround>,
    /// Around each quarter's ground, at both levels.
    pub ground_bounds: [Aabb<Vec3>; 4],
    pub plants: Arc<Plants>,
    pub soil: Soil,
    /// Those of its file's sections that are neither ground, weights, plants nor cover.
    pub sections: Sections,
    /// The digest of its parent's plants that stand in it, and of its own in each quarter. After a new bake, these
    /// say whether a change in an ancestor reaches it.
    inherited: Option<Hash>,
    bequests: [Hash; 4],
}

/// What only a GPU needs of a tile's ground.
#[derive(Clone, Debug, Default)]
pub struct GroundUpload {
    pub vertices: Vec<GroundVertex>,
    /// If it is painted: the tile, and [`paint::WeightMap::tile_texels`].
    pub weights: Option<(TileId, Vec<[u8; 4]>)>,
}

impl Tile {
    pub fn new(
        grid: &Grid,
        entry: &Entry,
        stored: StoredTile,
        parent: Option<&Self>,
    ) -> (Self, GroundUpload) {
        let (id, StoredTile { ground, weights, plants: own, soil, mut sections }) = (entry.id(), stored);
        let (rect, mut lists) = (grid.rect(id), BTreeMap::<_, Vec<_>>::new());
        let mut add = |batch: usize, plant: Plant| {
            let at = plant.pivot.xz().as_dvec2();
            let seated = plant.seated(id.level, heights(&ground, at));
            lists.entry((batch, at.cmpge(rect.center()).bitmask() as usize)).or_default().push(seated);
        };
        for (batch, records) in &own {
            records.iter().for_each(|record| add(*batch, Plant::new(&record.instance(0.0), record.rank())));
        }
        if let Some(parent) = parent {
            for run in parent.plants.runs.iter().filter(|run| run.quarter == id.quarter()) {
                for &plant in &parent.plants.instances[run.all()] {
                    let under = heights(&parent.ground, plant.pivot.xz().as_dvec2())[0];
                    add(run.batch, Plant { pivot: plant.pivot - Vec3::Y * under, ..plant });
                }
            }
        }
        let plants = Arc::new(Plants::new(lists));
        let bequests = std::array::from_fn(|quarter| {
            let runs = plants.runs.iter().filter(|run| run.quarter == quarter && id.level > 0);
            Hash::of_parts(runs.flat_map(|run| {
                [bytemuck::bytes_of(&run.batch), bytemuck::cast_slice(&plants.instances[run.all()])]
            }))
        });
        let vertices = ground.as_ref().map(TileGround::vertices).unwrap_or_default();
        let side = grid.terrain.as_ref().map_or(0, |terrain| terrain.tile_squares as usize);
        let ground_bounds = std::array::from_fn(|quarter| {
            let [x, z] = [quarter & 1, quarter >> 1].map(|second| second * side / 2);
            let rows = vertices.chunks(side + 1).skip(z).take(side / 2 + 1);
            let corners = rows.flat_map(|row| &row[x..=x + side / 2]);
            corners.flat_map(|vertex| [vertex.position, vertex.position.with_y(vertex.next_height)]).collect()
        });
        sections.0.retain(|name, _| {
            ![crate::tiles::GROUND, crate::tiles::PLANTS, paint::SECTION].contains(&name.as_str())
        });
        sections.0.retain(|name, _| !name.starts_with(cover::SECTION));
        let (entry, inherited) = (entry.clone(), Self::inheritance(id, parent));
        let upload = GroundUpload { vertices, weights: weights.map(|weights| (id, weights.tile_texels())) };
        (Self { entry, rect, ground, ground_bounds, plants, soil, sections, inherited, bequests }, upload)
    }

    /// Whether it is what [`Self::new`] would make of these.
    pub fn is_made_of(&self, entry: &Entry, parent: Option<&Self>) -> bool {
        self.entry.file == entry.file && self.inherited == Self::inheritance(entry.id(), parent)
    }

    /// What a tile's plants, vertices and weights take.
    pub fn gpu_bytes(grid: &Grid, entry: &Entry) -> u64 {
        let terrain = grid.terrain.as_ref().filter(|_| grid.has_ground(entry.id()));
        let vertices = terrain.map_or(0, |terrain| (terrain.tile_squares + 1) * (terrain.tile_squares + 7));
        u64::from(vertices) * size_of::<GroundVertex>() as u64
            + terrain.and_then(|terrain| terrain.weights).map_or(0, paint::WeightLayout::gpu_bytes)
            + u64::from(entry.plants) * size_of::<Plant>() as u64
    }

    /// No less than a tile takes while it is loaded, here and on the GPU together.
    pub fn memory(grid: &Grid, entry: &Entry) -> u64 {
        2 * Self::gpu_bytes(grid, entry) + size_of::<Self>() as u64
    }

    fn inheritance(tile: TileId, parent: Option<&Self>) -> Option<Hash> {
        parent.map(|parent| parent.bequests[tile.quarter()])
    }
}

fn heights(ground: &Option<TileGround>, at: DVec2) -> [f32; 2] {
    ground.as_ref().map_or([0.0; 2], |ground| ground.heights_at(at))
}
