//! Layers whose transforms someone chose: in a table, in a scene, or in a pack's own source.

pub mod frame;
pub mod header;
mod meshes;
mod names;
pub mod numbers;
mod scene;
pub mod table;
mod transform;

use crate::LayerSettings;
use crate::catalog::{Entry, Prototype};
use crate::terrain::Extent;
use crate::tiers::Spot;
use bake_build::{Action, Blob, Caching, Context, Executor, Result, SourceFile, Stored, pod, text};
use bake_bundle::ground::Surface;
use bake_bundle::pose;
use bake_bundle::reader::Instance;
use bytemuck::{Pod, Zeroable};
use frame::Coordinates;
use glam::{DAffine3, DVec2, DVec3, Quat, Vec3, Vec3Swizzles, dvec3};
use names::Names;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use transform::Decomposed;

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
    /// In place of the layer's.
    pub tilt: Option<f64>,
    pub tint: Vec3,
}

impl Placement {
    pub fn new(entry: usize, transform: DAffine3, on_ground: bool) -> Self {
        Self { entry, transform, on_ground, tilt: None, tint: Vec3::ONE }
    }
}

/// A file's plants, and what the artist should know about it.
type Read = (Vec<Placement>, Option<String>);

/// Decides where a layer's plants stand.
#[derive(Serialize, Deserialize)]
struct Place {
    source: PlacementSource,
    /// What the layer may use.
    variants: Vec<Entry>,
    billboards: bool,
    tilt: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PlacementSource {
    Table {
        file: Blob,
        coordinates: Coordinates,
    },
    Scene(SourceFile),
    /// As each variant's own source shows it.
    Packs,
    Row {
        step: f64,
        back: f64,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Placed {
    pub placements: Stored<Placements>,
    /// What the placements' spots refer to.
    pub prototypes: Vec<Prototype>,
    pub count: usize,
    /// How many have a height of their own.
    pub given_heights: u32,
    /// Whether the ground decides any height or tilt.
    pub stands_on_ground: bool,
    /// By prototype.
    pub usages: Vec<Usage>,
    /// What the artist should know.
    pub note: Option<String>,
}

/// What a layer has of one prototype.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub count: f64,
    pub max_scale: f32,
}

/// A layer's key covers these and not the file's bytes, so saving it another way redoes nothing more.
#[derive(Default, Serialize, Deserialize)]
pub struct Placements {
    #[serde(with = "pod")]
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row {
    pivot: DVec3,
    rotation: [f32; 4],
    scale: Vec3,
    prototype: u32,
    tint: Vec3,
    on_ground: u16,
    /// In 65535ths.
    tilt: u16,
}

/// Reads a layer's table or scene.
pub fn from_file(
    executor: &Executor,
    name: &str,
    settings: &LayerSettings,
    entries: &[&Entry],
    terrain: Option<Extent>,
) -> Result<Placed> {
    let (key, path) = match (&settings.table, &settings.scene) {
        (Some(table), _) => ("table", table),
        (None, scene) => ("scene", scene.as_ref().expect("a placed layer has a table or a scene")),
    };
    let file = executor.sources.open(&path.0).map_err(|error| error.key(&[key]))?;
    let source = match settings.table {
        Some(_) => {
            let origin = settings.origin.map(|origin| DVec2::from(origin.map(|value| value.0)));
            PlacementSource::Table {
                file: file.blob,
                coordinates: Coordinates { origin, up: settings.up, terrain },
            }
        }
        None => PlacementSource::Scene(file.clone()),
    };
    let placed = place(executor, name, source, entries, settings).map_err(|error| error.file(&file.path))?;
    Ok(Placed { note: placed.note.map(|note| format!("{}: {note}", file.path)), ..placed })
}

pub fn as_in_source(executor: &Executor, name: &str, entries: &[&Entry]) -> Result<Placed> {
    place(executor, name, PlacementSource::Packs, entries, &LayerSettings::default())
}

pub fn in_a_row(executor: &Executor, name: &str, entries: &[&Entry], step: f64, back: f64) -> Result<Placed> {
    place(executor, name, PlacementSource::Row { step, back }, entries, &LayerSettings::default())
}

fn place(
    executor: &Executor,
    name: &str,
    source: PlacementSource,
    entries: &[&Entry],
    settings: &LayerSettings,
) -> Result<Placed> {
    // A table knows variants by their names alone, and is not read again when their meshes change.
    let is_table = matches!(source, PlacementSource::Table { .. });
    let entry = |&entry: &&Entry| Entry { in_source: entry.in_source.filter(|_| !is_table), ..entry.clone() };
    let (billboards, tilt) = (settings.billboards, settings.tilt.map_or(0.0, |tilt| tilt.0));
    executor.run(name, Place { source, variants: entries.iter().map(entry).collect(), billboards, tilt })
}

impl Action for Place {
    const STAGE: &'static str = "placement";
    type Output = Placed;

    fn run(&self, context: &Context) -> Result<Placed> {
        let in_source =
            self.variants.iter().map(|entry| entry.in_source.map(|stored| context.load(stored)).transpose());
        let in_source: Vec<_> = in_source.collect::<Result<_>>()?;
        match &self.source {
            PlacementSource::Table { file, coordinates } => {
                let text = text::decode_legacy(&context.read(*file)?);
                let (placements, note) = table::read(&text, &Names::new(&self.variants), *coordinates)?;
                self.finish(context, placements, note)
            }
            PlacementSource::Scene(file) => {
                let nodes = bake_import::scene_nodes(context, file)?;
                let (placements, note) = scene::read(&nodes, &Names::new(&self.variants), &in_source)?;
                self.finish(context, placements, note)
            }
            PlacementSource::Packs => {
                let variants =
                    in_source.iter().enumerate().filter_map(|(entry, shown)| Some((entry, shown.as_ref()?)));
                let placements = variants.flat_map(|(entry, shown)| {
                    let copies = shown.placements.iter().zip(&shown.tints);
                    copies.map(move |(&transform, &tint)| Placement {
                        tint,
                        ..Placement::new(entry, transform, false)
                    })
                });
                self.finish(context, placements, None)
            }
            PlacementSource::Row { step, back } => {
                let at = |entry: usize| {
                    dvec3((entry as f64 - 0.5 * (self.variants.len() - 1) as f64) * step, 0.0, -back)
                };
                let place = |entry| Placement::new(entry, DAffine3::from_translation(at(entry)), true);
                self.finish(context, (0..self.variants.len()).map(place), None)
            }
        }
    }

    fn caching(&self) -> Caching {
        if matches!(self.source, PlacementSource::Packs) { Caching::Output } else { Caching::Local }
    }
}

impl Place {
    fn finish(
        &self,
        context: &Context,
        placements: impl IntoIterator<Item = Placement>,
        note: Option<String>,
    ) -> Result<Placed> {
        let plain: Vec<_> = self.variants.iter().map(|entry| entry.prototype(self.billboards)).collect();
        let (mut prototypes, mut known) = (Vec::new(), FxHashMap::default());
        let row = |Placement { entry, transform, on_ground, tilt, tint }| {
            let Decomposed { rotation, scale, residual } = Decomposed::of(transform.matrix3);
            // A picture stays upright and faces the camera, whatever is done to its tree.
            let residual = residual.filter(|_| !plain[entry].merged);
            let key = (entry, residual.map(|residual| residual.to_cols_array().map(f32::to_bits)));
            let prototype = *known.entry(key).or_insert_with(|| {
                prototypes.push(Prototype { residual, ..plain[entry].clone() });
                prototypes.len() as u32 - 1
            });
            Row {
                pivot: transform.translation,
                rotation,
                scale,
                prototype,
                tint,
                on_ground: on_ground.into(),
                tilt: (tilt.unwrap_or(self.tilt) * f64::from(u16::MAX)).round() as u16,
            }
        };
        let rows: Vec<Row> = placements.into_iter().map(row).collect();
        let (count, stands_on_ground) =
            (rows.len(), rows.iter().any(|row| row.on_ground != 0 || row.tilt != 0));
        let given_heights = rows.iter().filter(|row| row.on_ground == 0).count() as u32;
        let mut usages = vec![Usage::default(); prototypes.len()];
        for row in &rows {
            let Usage { count, max_scale } = &mut usages[row.prototype as usize];
            (*count, *max_scale) = (*count + 1.0, max_scale.max(row.scale.max_element()));
        }
        Ok(Placed {
            usages,
            placements: context.put(Placements { rows })?,
            prototypes,
            count,
            given_heights,
            stands_on_ground,
            note,
        })
    }
}

impl Placements {
    pub fn spots(&self) -> Vec<Spot> {
        let spot = |(rank, row): (u32, &Row)| Spot {
            at: row.pivot.xz(),
            prototype: row.prototype,
            rank,
            ..Spot::default()
        };
        (0..).zip(&self.rows).map(spot).collect()
    }

    /// The rows of `spots`, in their order.
    pub fn of(&self, spots: &[Spot]) -> Self {
        Self { rows: spots.iter().map(|spot| self.rows[spot.rank as usize]).collect() }
    }

    /// Returns the row at which `more` begin.
    pub fn append(&mut self, more: &Self) -> u32 {
        self.rows.extend(&more.rows);
        (self.rows.len() - more.rows.len()) as u32
    }

    pub fn is_on_ground(&self, spot: &Spot) -> bool {
        self.rows[spot.rank as usize].on_ground != 0
    }

    pub fn instance(&self, spot: &Spot, ground: Surface) -> Instance {
        let Row { pivot, rotation, scale, tint, on_ground, tilt, .. } = self.rows[spot.rank as usize];
        let pivot = if on_ground != 0 { pivot.with_y(ground.height) } else { pivot };
        let mut rotation = Quat::from_array(rotation);
        if tilt > 0 {
            rotation =
                pose::rotation(0.0, DVec2::ZERO, f64::from(tilt) / f64::from(u16::MAX), ground) * rotation;
        }
        Instance { pivot, rotation, scale, tint }
    }
}
