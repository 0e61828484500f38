//! Fails a bake that is over budget, and says where the excess is.

use bake_build::{Error, Result};
use bake_bundle::index::{Counts, Excess, Tier};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// `variants` has the counts of each variant in each layer.
pub fn check(tier: &Tier, variants: &BTreeMap<String, BTreeMap<String, Counts>>) -> Result<()> {
    let refuse = |Excess { key, limit, figure }| {
        let mut layers: Vec<_> = tier.layers.iter().collect();
        layers.sort_by_key(|(_, counts)| Reverse(figure(counts)));
        let describe = |(layer, counts): &(&String, &Counts)| {
            let largest = variants[*layer].iter().rev().max_by_key(|(_, counts)| figure(counts));
            let largest = largest.filter(|(variant, _)| variant != layer);
            let largest = largest.map(|(variant, counts)| format!(" (`{variant}` {})", figure(counts)));
            format!("layer `{layer}` {}{}", figure(counts), largest.unwrap_or_default())
        };
        let largest: Vec<_> = layers.iter().take(3).map(describe).collect();
        let (name, what) =
            (&tier.name, key.trim_start_matches("max_").replace('_', " ").replace("gpu", "GPU"));
        Error::new(format!("tier `{name}` has {} {what}, over its budget of {limit}", figure(&tier.counts)))
            .hint(format!("the largest are {}", largest.join(", ")))
            .key(&["tier", name, key])
    };
    Error::any(tier.budget.exceeded_by(&tier.counts).into_iter().map(refuse))
}
