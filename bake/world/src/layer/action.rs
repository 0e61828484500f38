//! The action that makes one layer's batches.

use crate::batching::groups::{self, Group};
use crate::batching::{Batcher, Bedding, Poser};
use crate::catalog::Prototype;
use crate::landmarks::LandmarkLimits;
use crate::paint::GroundLimit;
use crate::placed::Placements;
use crate::random::Purpose;
use crate::scatter::mask::MaskBlocks;
use crate::scatter::remove::remove;
use crate::scatter::{Edits, Occupancy, Poses, Scatter, ScatterInputs, Surroundings};
use crate::terrain::{Heights, grounds};
use crate::tiers::TierLevels;
use crate::{LayerSettings, TierBatches, limits};
use bake_build::{Action, Blob, Context, Result, Stored};
use bake_bundle::VariantId;
use bake_bundle::ground::Ground;
use bake_bundle::stream::Encoding;
use bake_bundle::wind::Wind;
use bake_plant::library::VariantGeometry;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// 32-bit floats keep the millimetre over this many metres.
const EXACT_SPAN: f64 = 32_000.0;

#[derive(Serialize, Deserialize)]
pub struct BakeLayer {
    pub settings: LayerSettings,
    /// From the manifest's seed, the layer's own and its name.
    pub seed: u64,
    pub tiers: Vec<String>,
    pub levels: TierLevels,
    pub encoding: Encoding,
    pub wind: Option<Wind>,
    pub variants: Vec<Prototype>,
    pub geometry: BTreeMap<VariantId, VariantGeometry>,
    pub placement: PlantSource,
    pub landmarks: LandmarkLimits,
    pub bedding: Bedding,
    /// By tier. Empty without a terrain, or if nothing here stands on it.
    pub ground: Vec<Stored<Heights>>,
    pub on_ground: Option<GroundLimit<MaskBlocks>>,
    /// The layers that it waits for.
    pub neighbours: BTreeMap<String, Stored<Occupancy>>,
    /// Whether another layer has this one among its neighbours.
    pub is_neighbour: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(clippy::large_enum_variant, reason = "there is one for each layer")]
pub enum PlantSource {
    Scattered { inputs: ScatterInputs, mask: Option<Blob> },
    Placed(Stored<Placements>),
}

impl PlantSource {
    fn mask(&self) -> Option<Blob> {
        if let Self::Scattered { mask, .. } = self { *mask } else { None }
    }
}

/// Where a layer's plants stand.
pub struct Sown {
    pub groups: Vec<Group>,
    pub poser: Poser,
    /// The points of `remove` that have no plant.
    pub missed: Vec<DVec2>,
}

impl Action for BakeLayer {
    const STAGE: &'static str = "layer";
    /// Last come the points of `remove` that have no plant.
    type Output = (Stored<TierBatches>, Option<Stored<Occupancy>>, Vec<DVec2>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let (grounds, batcher, levels) =
            (grounds(context, &self.ground)?, self.batcher(context)?, &self.levels);
        let Sown { groups, poser, missed } = self.sow(context, &batcher, &grounds, &self.others(context)?)?;
        if self.encoding == Encoding::Meshopt || self.is_merged() {
            let poorest = groups.iter().filter_map(|group| group.spots.iter().map(|spot| spot.level).min());
            limits::check_batches(
                poorest.map(|poorest| levels.levels.iter().filter(|&&level| level >= poorest).count()).sum(),
            )?;
        }
        let random = [Purpose::Tint, Purpose::View].map(|purpose| purpose.of(self.seed));
        let batches = batcher.batches(&groups, levels, &grounds, (&poser, &self.bedding), random);
        let spots = groups.iter().flat_map(|group| &group.spots);
        let occupancy = self.is_neighbour.then(|| Occupancy::new(levels.clone(), spots));
        drop(groups);
        Ok((
            context.put(batches)?,
            occupancy.map(|occupancy| context.put_from(occupancy, &self.deciding_places())).transpose()?,
            missed,
        ))
    }
}

/// The layers that one keeps clear of or near to, or that its grounds do, each with the distance.
pub fn neighbours<'a>(
    settings: &'a LayerSettings,
    on_ground: &'a Option<GroundLimit<MaskBlocks>>,
) -> impl Iterator<Item = (&'a String, f64)> {
    settings.neighbours().chain(on_ground.iter().flat_map(|limit| limit.rules.layers()))
}

impl BakeLayer {
    /// The layers that it waits for, each with how far away their plants count.
    pub fn asks(&self) -> impl Iterator<Item = (&String, f64)> {
        neighbours(&self.settings, &self.on_ground)
    }

    pub fn batcher(&self, context: &Context) -> Result<Batcher<'_>> {
        Batcher::new(context, &self.settings, &self.variants, &self.geometry, self.encoding, self.wind)
    }

    /// All of them, for a layer that is scattered.
    pub fn edits(&self, context: &Context) -> Result<Edits> {
        let mut edits = Edits::new(&self.settings, self.placement.mask())?;
        self.landmarks.exclude(context, &mut edits.exclusions)?;
        let on_ground = self.on_ground.as_ref().map(|limit| limit.within(limit.rules.terrain));
        Ok(Edits { near: self.landmarks.near(context)?, on_ground, ..edits })
    }

    /// Its neighbours.
    pub fn others(&self, context: &Context) -> Result<BTreeMap<String, Arc<Occupancy>>> {
        self.neighbours.iter().map(|(name, &other)| Ok((name.clone(), context.load(other)?))).collect()
    }

    /// `others` are the layers that it keeps clear of or near to.
    pub fn sow(
        &self,
        context: &Context,
        batcher: &Batcher,
        grounds: &[Arc<Ground>],
        others: &BTreeMap<String, Arc<Occupancy>>,
    ) -> Result<Sown> {
        let (settings, levels) = (&self.settings, &self.levels);
        let mut cell_size = settings.cell_size.map(|size| size.0);
        let (spots, poser, removals) = match &self.placement {
            PlantSource::Scattered { inputs, .. } => {
                let (edits, random) = (&self.edits(context)?, Purpose::Scatter.of(self.seed));
                let scatter = Scatter { settings, inputs, edits, levels, random };
                let most = limits::most_plants(self.encoding, self.is_merged(), self.tiers.len());
                let stations = self.landmarks.stations.map(|stations| context.load(stations)).transpose()?;
                let stations = stations.as_deref().map(Vec::as_slice);
                let around = Surroundings { grounds, others, tiers: &self.tiers, stations };
                let poser = Poser::Scattered(Poses::new(settings), Purpose::Pose.of(self.seed));
                let mut spots = scatter.spots(context, around, inputs.area.bounds(), most)?;
                if stations.is_some() {
                    let crosswise = spots
                        .iter_mut()
                        .flatten()
                        .filter(|spot| batcher.lies_along_z(spot.prototype as usize));
                    crosswise.for_each(|spot| spot.heading += std::f32::consts::FRAC_PI_2);
                }
                (spots, poser, scatter.removals())
            }
            PlantSource::Placed(placements) => {
                let placements = context.load(*placements)?;
                let spots = placements.spots();
                if groups::extent(&spots).longest_side() > EXACT_SPAN {
                    cell_size = Some(cell_size.map_or(EXACT_SPAN, |size| size.min(EXACT_SPAN)));
                }
                (vec![spots], Poser::Placed(placements), Vec::new())
            }
        };
        // Grouping fills each tier up to its count, so removing comes after it.
        let mut groups = groups::group(spots, levels, &self.variants, &batcher.names(), cell_size);
        let missed = remove(groups.iter_mut().flat_map(|group| &mut group.spots), &removals);
        Ok(Sown { groups, poser, missed })
    }

    fn is_merged(&self) -> bool {
        self.variants.iter().all(|prototype| prototype.merged)
    }

    /// What decides where the plants stand. Their meshes do not, and so are no source of a neighbour's.
    fn deciding_places(&self) -> Vec<Blob> {
        let own = match &self.placement {
            PlantSource::Scattered { mask, .. } => *mask,
            PlantSource::Placed(placements) => Some(placements.blob),
        };
        let ground = self.ground.iter().map(|grid| grid.blob);
        own.into_iter()
            .chain(self.landmarks.blobs())
            .chain(ground)
            .chain(self.neighbours.values().map(|other| other.blob))
            .collect()
    }
}
