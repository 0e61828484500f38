//! Instances of one prototype become a batch or, with plain geometry, a node each.

use super::tint;
use crate::bounds::{Body, Sweep, enclose};
use crate::quantizer::{MILLIMETRE, Quantizer, written};
use crate::{Batch, BatchContent};
use bake_bundle::VariantId;
use bake_bundle::collider::Collider;
use bake_bundle::extras::Disc;
use bake_bundle::reader::Instance;
use bake_bundle::stream::{Encoding, Stream, Streams};
use bake_bundle::wind::Wind;
use glam::{DQuat, DVec3, Mat3, Quat, Vec3};

/// What the batches of one prototype in one layer have in common.
pub struct Copies<'a> {
    pub variant: &'a VariantId,
    pub residual: Option<Mat3>,
    pub body: Body,
    pub discs: Vec<Disc>,
    pub wind: Option<Wind>,
    /// What thinning can do to their scale.
    pub growths: Vec<Vec3>,
    /// For a transform that someone chose and that must be kept: the variant's size.
    pub exact: Option<f32>,
}

impl Copies<'_> {
    /// One batch that draws them all.
    pub fn instanced(&self, name: &str, instances: Vec<Instance>) -> Batch {
        let encoding = Encoding::Meshopt;
        let smallest = instances.iter().map(|one| one.scale.min_element()).fold(f32::MAX, f32::min);
        let pivot_grid = self.pivot_grid(&instances, smallest);
        let (origin, pivots) = pivot_grid.split(instances.iter().map(|one| one.pivot));
        let column = |pick: fn(&Instance) -> Vec3| instances.iter().map(pick).collect::<Vec<_>>();
        let scale_grid = Quantizer::within(f64::from(smallest) / 32768.0);
        // Nine bits turn a scattered plant to within half a degree.
        let bits = if self.exact.is_some() { 16 } else { 9 };
        let tint_exponent = if self.exact.is_some() { -12 } else { tint::EXPONENT };
        let turns = || instances.iter().map(|one| one.rotation.to_array()).collect::<Vec<_>>();
        let ((translation, rotation), (scale, color)) = rayon::join(
            || (pivot_grid.store(encoding, &pivots), Stream::rotations(encoding, &turns(), bits)),
            || {
                let color = Quantizer::new(tint_exponent).store(encoding, &column(|one| one.tint));
                (scale_grid.store(encoding, &column(|one| one.scale)), color)
            },
        );
        drop(instances);

        let (rotations, scales) = (rotation.decode(), written(&scale));
        let rotations = rotations.as_chunks::<4>().0;
        let sweeps = |i: usize| self.sweeps(pivots[i], rotations[i], scales[i]);
        let streams =
            [("TRANSLATION", translation), ("ROTATION", rotation), ("SCALE", scale), ("_COLOR_0", color)];
        let content = BatchContent::Copies {
            variant: self.variant.clone(),
            residual: self.residual,
            translation: origin,
            rotation: DQuat::IDENTITY,
            scale: DVec3::ONE,
            instances: streams.into_iter().map(|(name, stream)| (name.into(), stream)).collect(),
            tint: None,
        };
        self.batch(name.into(), enclose(origin, pivots.len(), sweeps), &scales, content)
    }

    /// A node that draws one.
    pub fn single(&self, name: String, instance: &Instance) -> Batch {
        let Instance { pivot, rotation, scale, tint } = *instance;
        let content = BatchContent::Copies {
            variant: self.variant.clone(),
            residual: self.residual,
            translation: pivot,
            rotation: rotation.as_dquat(),
            scale: scale.as_dvec3(),
            instances: Streams::new(),
            tint: (tint != Vec3::ONE).then_some(tint.into()),
        };
        let bounds = enclose(pivot, 1, |_| self.sweeps(Vec3::ZERO, rotation.to_array(), scale));
        self.batch(name, bounds, &[scale], content)
    }

    fn sweeps(&self, pivot: Vec3, rotation: [f32; 4], scale: Vec3) -> impl Iterator<Item = Sweep> {
        self.growths
            .iter()
            .flat_map(move |growth| self.body.sweeps(pivot, rotation, scale * growth, self.wind))
    }

    /// A millimetre, or less for small things that were placed near the origin.
    fn pivot_grid(&self, instances: &[Instance], smallest_scale: f32) -> Quantizer {
        let finer = self.exact.map(|size| {
            let farthest = instances.iter().map(|one| one.pivot.abs().max_element()).fold(0.0, f64::max);
            let wanted = Quantizer::within(f64::from(size * smallest_scale) / 32768.0);
            wanted.exponent.max(Quantizer::holding(farthest).exponent)
        });
        Quantizer::new(finer.map_or(MILLIMETRE, |finer| finer.min(MILLIMETRE)))
    }

    fn batch(
        &self,
        name: String,
        bounds: bake_bundle::Bounds,
        scales: &[Vec3],
        content: BatchContent,
    ) -> Batch {
        let stands = |disc, &scale| Collider::of(disc, Vec3::ZERO, Quat::IDENTITY, scale).is_some();
        let standing = |disc| scales.iter().filter(|scale| stands(disc, scale)).count() as u32;
        let colliders = self.discs.iter().map(standing).sum();
        let discs = if colliders > 0 { self.discs.clone() } else { Vec::new() };
        Batch { name, bounds, count: scales.len() as u32, discs, colliders, content }
    }
}
