//! The action that makes one layer's batches.

use crate::batching::{Batcher, Poser, groups};
use crate::catalog::Prototype;
use crate::placed::Placements;
use crate::random::Random;
use crate::scatter::{Occupancy, Poses, Scatter, ScatterInputs};
use crate::terrain::{Heights, grounds};
use crate::tiers::{Spot, TierLevels};
use crate::{LayerSettings, TierBatches, limits};
use bake_build::{Action, Blob, Context, Result, Stored};
use bake_bundle::VariantId;
use bake_bundle::stream::Encoding;
use bake_bundle::wind::Wind;
use bake_plant::library::VariantGeometry;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// 32-bit floats keep the millimetre over this many metres.
const EXACT_SPAN: f64 = 32_000.0;

#[derive(Serialize, Deserialize)]
pub struct BakeLayer {
    pub settings: LayerSettings,
    /// From the manifest's seed, the layer's own and its name.
    pub seed: u64,
    pub tiers: Vec<String>,
    pub encoding: Encoding,
    pub wind: Option<Wind>,
    pub variants: Vec<Prototype>,
    pub geometry: BTreeMap<VariantId, VariantGeometry>,
    pub placement: PlantSource,
    /// By tier. Empty without a terrain, or if nothing here stands on it.
    pub ground: Vec<Stored<Heights>>,
    /// The layers that it keeps clear of or near to.
    pub neighbours: BTreeMap<String, Stored<Occupancy>>,
    /// Whether another layer has this one among its neighbours.
    pub is_neighbour: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlantSource {
    Scattered(ScatterInputs),
    Placed(Stored<Placements>),
}

/// The uses of a layer's random stream.
enum Purpose {
    Scatter,
    Pose,
    Tint,
    View,
}

impl Action for BakeLayer {
    const STAGE: &'static str = "layer";
    type Output = (Stored<TierBatches>, Option<Stored<Occupancy>>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let grounds = grounds(context, &self.ground)?;
        let batcher =
            Batcher::new(context, &self.settings, &self.variants, &self.geometry, self.encoding, self.wind)?;
        let mut cell_size = self.settings.cell_size.map(|size| size.0);
        let (spots, levels, poser): (Vec<Vec<Spot>>, _, _) = match &self.placement {
            PlantSource::Scattered(inputs) => {
                let scatter = Scatter::new(&self.settings, inputs)?;
                let spots = scatter.spots(
                    context,
                    self.stream(Purpose::Scatter),
                    &grounds,
                    &self.neighbours,
                    &self.tiers,
                )?;
                (
                    spots,
                    scatter.levels,
                    Poser::Scattered(Poses::new(&self.settings), self.stream(Purpose::Pose)),
                )
            }
            PlantSource::Placed(placements) => {
                let placements = context.load(*placements)?;
                let spots = placements.spots();
                if groups::extent(&spots).longest_side() > EXACT_SPAN {
                    cell_size = Some(cell_size.map_or(EXACT_SPAN, |size| size.min(EXACT_SPAN)));
                }
                let levels = TierLevels::new(&vec![spots.len(); self.tiers.len()]);
                (vec![spots], levels, Poser::Placed(placements))
            }
        };
        let groups = groups::group(spots, &levels, &self.variants, &batcher.names(), cell_size);
        if self.encoding == Encoding::Meshopt || self.variants.iter().all(|prototype| prototype.merged) {
            let poorest = groups.iter().filter_map(|group| group.spots.iter().map(|spot| spot.level).min());
            limits::check_batches(
                poorest.map(|poorest| levels.levels.iter().filter(|&&level| level >= poorest).count()).sum(),
            )?;
        }
        let random = [Purpose::Tint, Purpose::View].map(|purpose| self.stream(purpose));
        let batches = batcher.batches(&groups, &levels, &grounds, &poser, random);
        let occupancy =
            self.is_neighbour.then(|| Occupancy::new(levels, groups.iter().flat_map(|group| &group.spots)));
        drop(groups);
        Ok((
            context.put(batches)?,
            occupancy.map(|occupancy| context.put_from(occupancy, &self.deciding_places())).transpose()?,
        ))
    }
}

impl BakeLayer {
    /// What decides where the plants stand. Their meshes do not, and so are no source of a neighbour's.
    fn deciding_places(&self) -> Vec<Blob> {
        let own = match &self.placement {
            PlantSource::Scattered(inputs) => inputs.mask,
            PlantSource::Placed(placements) => Some(placements.blob),
        };
        let ground = self.ground.iter().map(|grid| grid.blob);
        own.into_iter().chain(ground).chain(self.neighbours.values().map(|other| other.blob)).collect()
    }

    fn stream(&self, purpose: Purpose) -> Random {
        Random(self.seed).fork(purpose as u64)
    }
}
