//! Dresses the settled variants as their materials' `color`, `snow`, `hide` and `detail` say.
//!
//! How a variant moves, and which are its leaves, is judged before that, so no season changes either.

use crate::catalog::{PackVariant, motions};
use crate::manifest::Manifest;
use bake_build::{Error, Executor, Result};
use bake_bundle::VariantId;
use bake_bundle::wind::WindKind;
use bake_import::dress::{self, Dressed, Origin};
use bake_import::model::Variant;
use bake_plant::wind::{self, Motion, WindRule};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// A variant as it is baked.
pub struct UsedVariant<'a> {
    pub id: &'a VariantId,
    /// Its place among all of the pack's variants.
    pub index: usize,
    pub variant: Variant,
    pub motion: Motion,
    /// For each material: whether it takes no tint.
    pub untinted: Vec<bool>,
    source: &'a Variant,
}

/// `settled` is sorted by pack. Those of `leaf_tinted` keep a tint to their leaves.
pub fn dress<'a>(
    executor: &Executor,
    manifest: &Manifest,
    settled: &'a [PackVariant<'a>],
    wind: &WindRule,
    leaf_tinted: &BTreeSet<&VariantId>,
) -> Result<Vec<UsedVariant<'a>>> {
    let tinted: Vec<_> = settled.iter().filter(|own| leaf_tinted.contains(&own.id)).cloned().collect();
    let as_plants = motions(executor, manifest, &WindRule::everything(), &tinted)?;
    let leaves = |(own, motion): (&PackVariant, Motion)| {
        (own.id.clone(), wind::leaves(own.variant, motion.kind != Some(WindKind::None)))
    };
    let leaves: BTreeMap<_, _> = tinted.iter().zip(as_plants).map(leaves).collect();

    let of_pack = |variants: &[PackVariant]| {
        let (pack, variants) =
            (variants[0].id.pack(), Vec::from_iter(variants.iter().map(|own| own.variant)));
        dress::variants(executor, pack, &variants, &manifest.pack[pack].material)
            .map_err(|error| error.key(&["pack", pack]))
    };
    let packs: Vec<_> = settled.par_chunk_by(|a, b| a.id.pack() == b.id.pack()).map(of_pack).collect();
    let dressed =
        Error::gather(packs)?.into_iter().flatten().zip(motions(executor, manifest, wind, settled)?);

    let used = |(own, (Dressed { variant, origins }, motion)): (&'a PackVariant, (Dressed, Motion))| {
        let is_untinted = |&Origin { material, is_snow }: &Origin| {
            leaves.get(&own.id).is_some_and(|leaves| is_snow || leaves.contains(&true) && !leaves[material])
        };
        let classes = origins.iter().map(|origin| motion.classes[origin.material]).collect();
        let (motion, untinted) = (Motion { classes, ..motion }, origins.iter().map(is_untinted).collect());
        UsedVariant { id: &own.id, index: own.index, variant, motion, untinted, source: own.variant }
    };
    Ok(settled.iter().zip(dressed).map(used).collect())
}

impl UsedVariant<'_> {
    /// What its LODs are made from. While its triangles are the source's, every season shares them.
    pub fn shape(&self) -> &Variant {
        let blobs = |variant: &Variant| Vec::from_iter(variant.lods.iter().map(|mesh| mesh.blob));
        if blobs(&self.variant) == blobs(self.source) { self.source } else { &self.variant }
    }

    /// What the artist should know.
    pub fn note(&self) -> Option<String> {
        let kept = self.variant.lods.len();
        (kept < self.source.lods.len()).then(|| {
            format!(
                "variant `{}` leaves out its own LODs from {kept} on, whose materials do not show the season \
                 (`lods` and `billboard` on the pack make others)",
                self.id
            )
        })
    }
}
