//! Layers whose transforms someone chose: in a table, in a scene, or in a pack's own source.

mod names;
mod numbers;
mod scene;
mod table;
mod transform;

use crate::landscape::copies::Instance;
use crate::landscape::layer::Model;
use crate::landscape::tiers::Spot;
use crate::landscape::{Entry, LayerSettings};
use crate::terrain;
use bake_build::sources::{Sources, decode_legacy_text};
use bake_build::steps::Input;
use bake_build::{Error, Result};
use bake_bundle::Hash;
use bake_bundle::ground::Surface;
use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};
use names::Names;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use transform::Parts;

/// Nothing may stand further from the origin, nor be scaled by more.
const MAX_VALUE: f64 = 1e7;

/// One plant, as a file gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// An index into the variants that the layer may use.
    pub entry: usize,
    pub transform: DAffine3,
    /// Whether its height is the ground's.
    pub on_ground: bool,
    pub tint: Vec3,
}

impl Placement {
    pub fn new(entry: usize, transform: DAffine3, on_ground: bool) -> Self {
        Self { entry, transform, on_ground, tint: Vec3::ONE }
    }
}

/// A file's plants, and what the artist should know about it.
type Read = (Vec<Placement>, Option<String>);

/// A variant has one model for each mirror or shear of it.
pub type Placed = (Placements, Vec<Model>);

#[derive(Clone)]
pub struct Placements {
    rows: Vec<Row>,
    /// Covers the rows, not the file's bytes: saving it another way redoes nothing.
    pub input: Input,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row {
    pivot: DVec3,
    rotation: [f32; 4],
    scale: Vec3,
    model: u32,
    tint: Vec3,
    on_ground: u32,
}

/// Reads a layer's table or scene. With the placements and their models comes any note for the artist.
pub fn read(
    sources: &Sources,
    settings: &LayerSettings,
    entries: &[&Entry],
    terrain: Option<&terrain::Settings>,
) -> Result<(Placed, Option<String>)> {
    let (key, path) = match (&settings.table, &settings.scene) {
        (Some(table), _) => ("table", table),
        (None, scene) => ("scene", scene.as_ref().expect("a placed layer has a table or a scene")),
    };
    let file = sources.open(&path.0).map_err(|error| error.key(&[key]))?;
    let names = Names::new(entries);
    let read = match settings.table {
        Some(_) => {
            let size = terrain.map(|terrain| terrain.size().as_dvec2());
            table::read(&decode_legacy_text(&file.bytes()?), &names, size)
        }
        None => scene::read(&bake_import::scene_nodes(sources, &file.path)?, &names),
    };
    let (placements, note) = read.map_err(|error: Error| error.file(&file.path))?;
    let placed = Placements::new(placements, entries, settings, file.input().files);
    Ok((placed, note.map(|note| format!("{}: {note}", file.path))))
}

impl Placements {
    /// With them come the models that their spots refer to.
    pub fn new(
        placements: impl IntoIterator<Item = Placement>,
        entries: &[&Entry],
        settings: &LayerSettings,
        files: BTreeSet<String>,
    ) -> (Self, Vec<Model>) {
        let plain: Vec<Model> = entries.iter().map(|entry| entry.model(settings)).collect();
        let (mut models, mut known) = (Vec::new(), FxHashMap::default());
        let row = |Placement { entry, transform, on_ground, tint }| {
            let Parts { rotation, scale, residual } = Parts::of(transform.matrix3);
            // A picture stays upright and faces the camera, whatever is done to its tree.
            let residual = residual.filter(|_| !plain[entry].merged);
            let key = (entry, residual.map(|residual| residual.to_cols_array().map(f32::to_bits)));
            let model = *known.entry(key).or_insert_with(|| {
                models.push(Model { residual, ..plain[entry].clone() });
                models.len() as u32 - 1
            });
            Row { pivot: transform.translation, rotation, scale, model, tint, on_ground: on_ground.into() }
        };
        let rows: Vec<Row> = placements.into_iter().map(row).collect();
        (Self { input: Input { hash: Hash::of(cast_slice(&rows)), files }, rows }, models)
    }

    pub fn any_on_ground(&self) -> bool {
        self.rows.iter().any(|row| row.on_ground != 0)
    }

    pub fn spots(&self) -> Vec<Spot> {
        let spot = |(rank, row): (u32, &Row)| Spot {
            at: row.pivot.xz(),
            model: row.model,
            rank,
            floor: 0,
            level: 0,
        };
        (0..).zip(&self.rows).map(spot).collect()
    }

    pub fn instance(&self, spot: &Spot, ground: Surface) -> Instance {
        let Row { pivot, rotation, scale, tint, on_ground, .. } = self.rows[spot.rank as usize];
        let pivot = if on_ground != 0 { pivot.with_y(ground.height) } else { pivot };
        Instance { pivot, rotation, scale, tint }
    }
}
