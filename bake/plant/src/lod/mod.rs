//! Simpler meshes that keep a plant's crown.

mod action;
mod candidate;
mod choose;
mod cluster;
mod dense;
mod difference;
mod grow;
mod judge;
mod kinds;
mod look;
mod notes;
mod paint;
mod pieces;
mod probes;
mod relight;
mod search;
mod shading;
mod simplify;
#[cfg(test)]
mod tests;
mod tint;
mod trunk;
mod twins;
mod upright;
mod views;

use crate::geometry;
use crate::switch::Measurements;
use bake_build::{Context, Result};
use bake_bundle::gltf::AlphaMode;
use bake_bundle::index::Picture;
use bake_import::model::{Mesh, Model, Primitive};
use judge::{Judge, Source};
use look::Look;
use rayon::prelude::*;
use search::Maker;
use serde::{Deserialize, Serialize};

pub use action::{BakedLods, bake};
pub use notes::notes;

/// The keys of a pack that decide its LODs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Shares of the triangles, falling.
    pub shares: Vec<f64>,
    /// What follows the last LOD.
    pub billboard: Option<Picture>,
}

/// What follows a variant's full mesh.
#[derive(Default)]
struct LodChain {
    /// LOD 1 onward, the artist's own included.
    meshes: Vec<Mesh>,
    measurements: Measurements,
    notes: Vec<String>,
    shortfall: Option<String>,
    /// Of the last of `meshes`.
    look: Option<Look>,
}

/// A LOD that needs more than was asked for is left out unless it has at most this share of the one before.
const WORTHWHILE: f64 = 0.75;

/// Makes a model's LODs, and measures how far they and its billboard are from the full mesh.
fn build(context: &Context, model: &Model, settings: &Settings) -> Result<LodChain> {
    let primitives = model.lods[0].primitives.par_iter().map(geometry::optimize).collect();
    let full = &Mesh { primitives, extras: model.lods[0].extras.clone() };
    let (mut chain, mut shares) = (LodChain::default(), settings.shares.clone());
    chain.measurements.size = full.extent().longest_side();
    let is_opaque = |part: &Primitive| model.materials[part.material].gltf.alpha_mode == AlphaMode::Opaque;
    if model.lods.len() == 1 && full.triangles() >= dense::FEWEST && full.primitives.iter().all(is_opaque) {
        (chain.meshes, chain.measurements.errors) = dense::lods(full, &shares).into_iter().unzip();
        shares.drain(..chain.meshes.len());
    }
    let is_judged = !shares.is_empty() || model.lods.len() > 1;
    let is_upright = settings.billboard == Some(Picture::Atlas);
    if !is_judged && !is_upright {
        return Ok(chain);
    }
    let source = Source::new(context, full, &model.materials)?;
    chain.measurements.billboard = is_upright.then(|| upright::billboard_error(&source)).transpose()?;
    if is_judged {
        let judge = Judge::new(&source, settings.billboard == Some(Picture::Rendered))?;
        chain.add_own(model, &judge, &mut shares)?;
        chain.add_simplified(&judge, &shares)?;
    }
    Ok(chain)
}

impl LodChain {
    fn push(&mut self, mut mesh: Mesh, error: f32, look: Look) {
        mesh.primitives.retain(|primitive| !primitive.indices.is_empty());
        self.meshes.push(mesh);
        self.measurements.errors.push(error);
        self.look = Some(look);
    }

    /// Adds the artist's LODs. If bake is asked for any, it also makes those that would be seen to switch: they
    /// join the `shares`.
    fn add_own(&mut self, model: &Model, judge: &Judge, shares: &mut Vec<f64>) -> Result<()> {
        let mut is_said = false;
        for (number, [before, own]) in (1..).zip(model.lods.array_windows()) {
            if own.primitives == before.primitives {
                self.notes
                    .push(format!("its own LOD {number} is left out: it is the same as the one before"));
                continue;
            }
            let look = judge.look_at(own)?;
            let verdict = judge.verdict(&look, self.look.as_ref());
            if verdict.is_seen() && !shares.is_empty() {
                self.notes
                    .push(format!("its own LOD {number} changes its look, so bake makes them from there on"));
                let share = |own: &Mesh| {
                    notes::rounded(own.triangles() as f64 / model.lods[0].triangles().max(1) as f64)
                };
                shares.extend(model.lods[number..].iter().map(|own| share(own)));
                shares.sort_by(|a, b| b.total_cmp(a));
                shares.dedup_by(|next, before| *next > *before * WORTHWHILE);
                break;
            }
            if verdict.is_seen() && !std::mem::replace(&mut is_said, true) {
                self.notes
                    .push(format!("its own LOD {number} changes its look; with `lods`, bake makes it anew"));
            }
            self.push(Mesh::clone(own), verdict.error, look);
        }
        Ok(())
    }

    /// Adds a LOD for each share. Where that is too few triangles to keep the plant's look, it gets more.
    fn add_simplified(&mut self, judge: &Judge, shares: &[f64]) -> Result<()> {
        let full = judge.source.mesh;
        let asked = |share: f64| (share * full.triangles() as f64) as usize;
        let mut before = self.meshes.last().unwrap_or(full).triangles();
        let (needless, wanted) =
            shares.split_at(shares.partition_point(|&share| asked(share) >= before.max(1)));
        if !needless.is_empty() {
            let shares = notes::listed(needless);
            self.notes.push(format!("no LOD at {shares}: the one before has only {before} triangles"));
        }
        let mut made = Vec::new();
        if judge.is_visible() && !wanted.is_empty() {
            let mut maker = Maker::new(judge);
            for &share in wanted {
                let found =
                    maker.search(asked(share), (before as f64 * WORTHWHILE) as usize, self.look.as_ref())?;
                // Fewer triangles would do no better than a LOD that is left out. So only the end of a chain is
                // ever missing, and each given distance stays with its LOD.
                let Some(lod) = found.filter(|lod| lod.candidate.owners.len() < before) else { break };
                before = lod.candidate.owners.len();
                made.push(before as f64 / full.triangles() as f64);
                self.push(lod.candidate.mesh(full), lod.verdict.error, lod.look);
            }
        }
        self.shortfall = notes::shortfall(wanted, &made);
        Ok(())
    }
}
