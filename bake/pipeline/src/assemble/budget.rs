//! Fails a bake that is over budget, and says where the excess is.

use bake_build::{Error, Result};
use bake_bundle::index::{Counts, Excess, Tier, ViewExcess};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// `variants` has the counts of each variant in each layer.
pub fn check(tier: &Tier, variants: &BTreeMap<String, BTreeMap<String, Counts>>) -> Result<()> {
    let refuse = |Excess { key, limit, figure }| {
        let mut layers: Vec<_> = tier.layers.iter().collect();
        layers.sort_by_key(|(_, counts)| Reverse(figure(counts)));
        let describe = |(layer, counts): &(&String, &Counts)| {
            let largest =
                variants.get(*layer).into_iter().flatten().rev().max_by_key(|(_, counts)| figure(counts));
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
    let refuse_view = |ViewExcess { key, limit, figure, view }| {
        let (name, what, stand) = (&tier.name, key.trim_start_matches("max_view_"), view.stand());
        let remedy = match key {
            "max_view_draws" => "use fewer variants and layers, or lower the tier's `draw_distance_bias`",
            _ => "lower the tier's `lod_bias`, `draw_distance_bias` or densities, or give packs `lods`",
        };
        Error::new(format!(
            "a view in tier `{name}` has {figure} {what}, over its budget of {limit}: `{stand}`"
        ))
        .hint(format!("{remedy}; to look at it, raise the budget and give `bake view` those words"))
        .key(&["tier", name, key])
    };
    let of_views = tier.views.iter().flat_map(|views| tier.budget.exceeded_in(views)).map(refuse_view);
    Error::any(tier.budget.exceeded_by(&tier.counts).into_iter().map(refuse).chain(of_views))
}
