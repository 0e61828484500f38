//! A tier's counts are true, and within its budget.

use super::counts::Recount;
use super::report::Findings;
use crate::Result;
use bake_bundle::index::{Counts, Tier, ViewExcess};
use bake_bundle::views::WorstViews;
use bake_bundle::{Bundle, World, drift};
use std::collections::BTreeSet;

/// Where the tier could not be counted, which is a fault of its own, the figures of `bundle.json` are believed.
pub fn check(
    found: &mut Findings,
    bundle: &Bundle,
    tier: &Tier,
    mut recounted: Result<Option<Recount>>,
) -> Result<()> {
    found.examined(1);
    let mut counted = tier.counts;
    if let Ok(Some((whole, layers))) = &mut recounted {
        drift::count(&tier.drifts, whole, layers);
        counted = *whole;
        compare(found, "it", &tier.counts, whole);
        if bundle.index.tiers[0].name == tier.name && bundle.index.counts != tier.counts {
            compare(found, "the richest tier", &bundle.index.counts, whole);
        }
        for layer in tier.layers.keys().chain(layers.keys()).collect::<BTreeSet<_>>() {
            let [stated, counted] =
                [&tier.layers, &*layers].map(|all| all.get(layer).copied().unwrap_or_default());
            compare(found, &format!("layer `{layer}`"), &stated, &counted);
        }
    }
    for excess in tier.budget.exceeded_by(&counted) {
        let figure = (excess.figure)(&counted);
        found.fault(None, format!("{figure} is over `{} = {}`", excess.key, excess.limit));
    }
    let is_whole = recounted?.is_some();
    if is_whole && tier.budget.limits_views() { check_views(found, bundle, tier) } else { Ok(()) }
}

fn check_views(found: &mut Findings, bundle: &Bundle, tier: &Tier) -> Result<()> {
    let [triangles, draws] =
        [tier.budget.max_view_triangles, tier.budget.max_view_draws].map(|limit| limit.is_some());
    let views = WorstViews::find(&World::open(bundle, tier)?, triangles, draws)?;
    for ViewExcess { key, limit, figure, view } in tier.budget.exceeded_in(&views) {
        found.fault(None, format!("{figure} from `{}` is over `{key} = {limit}`", view.stand()));
    }
    Ok(())
}

fn compare(found: &mut Findings, subject: &str, stated: &Counts, counted: &Counts) {
    for ((what, stated), (_, counted)) in figures(stated).into_iter().zip(figures(counted)) {
        if stated != counted {
            found.fault(None, format!("{subject} has {counted} {what}, and bundle.json says {stated}"));
        }
    }
}

fn figures(counts: &Counts) -> [(&str, u64); 7] {
    // Taken apart in full, so that a new figure cannot go unchecked.
    let Counts { draws, triangles, instances, billboards, colliders, gpu_bytes, download_bytes } = *counts;
    [
        ("draws", draws),
        ("triangles", triangles),
        ("instances", instances),
        ("billboards", billboards),
        ("colliders", colliders),
        ("GPU bytes", gpu_bytes),
        ("download bytes", download_bytes),
    ]
}
