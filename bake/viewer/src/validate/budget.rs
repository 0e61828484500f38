//! A tier's counts are true, and within its budget.

use super::report::Findings;
use bake_bundle::index::{Counts, Tier};
use bake_bundle::reader::{BatchKind, Scene};

/// Without a whole `scene` to count, the figures of `bundle.json` are believed.
pub fn check(found: &mut Findings, tier: &Tier, scene: Option<&Scene>) {
    found.examined(1);
    let (stated, counted) = (tier.counts, scene.map_or(tier.counts, |scene| recount(scene, tier.counts)));
    for (what, stated, counted) in [
        ("draws", stated.draws, counted.draws),
        ("triangles", stated.triangles, counted.triangles),
        ("instances", stated.instances, counted.instances),
    ] {
        if stated != counted {
            found.fault(None, format!("it has {counted} {what}, and bundle.json says {stated}"));
        }
    }
    for excess in tier.budget.exceeded_by(&counted) {
        let figure = (excess.figure)(&counted);
        found.fault(None, format!("{figure} is over `{} = {}`", excess.key, excess.limit));
    }
}

fn recount(scene: &Scene, stated: Counts) -> Counts {
    let mut counts = Counts { draws: 0, triangles: 0, instances: 0, ..stated };
    for batch in &scene.batches {
        let (primitives, instances) = (&scene.meshes[batch.mesh].primitives, batch.instances.len() as u64);
        counts.draws += primitives.len() as u64;
        counts.triangles += instances * primitives.iter().map(|primitive| primitive.triangles()).sum::<u64>();
        counts.instances += match batch.kind {
            BatchKind::Ground => 0,
            BatchKind::MergedBillboards { trees } => trees.into(),
            BatchKind::Meshes => instances,
        };
    }
    counts
}
