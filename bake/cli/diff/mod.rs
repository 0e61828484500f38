//! `bake diff`.

mod plants;

use crate::context::Context;
use crate::{inspect, terminal};
use bake_build::Result;
use bake_build::lock::{changes, flatten};
use bake_bundle::cover::Cover;
use bake_bundle::drift::COUNTS_PREFIX;
use bake_bundle::index::{Index, Tier, Variant};
use bake_pipeline::overview::Overview;
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bake diff ../release/alps alps")]
pub struct Args {
    /// The earlier bundle: a name or a folder
    a: String,
    /// The later bundle
    b: String,
}

#[derive(Serialize)]
struct Change {
    /// `variant`, `material`, `layer`, `drift`, `tier` or `bundle`.
    kind: &'static str,
    name: String,
    change: String,
    /// Of a layer: what became of its plants in each tier.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    tiers: BTreeMap<String, plants::InTier>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let (a, b) = (context.bundle(&args.a)?, context.bundle(&args.b)?);
    let (old, new) = (Overview::of_bundle(&a)?, Overview::of_bundle(&b)?);
    let mut found = compare("variant", &old.variants, &new.variants, variant_changes);
    found.extend(compare("material", &old.materials, &new.materials, material_changes));
    let mut layers = compare("layer", &layers(&a.index), &layers(&b.index), value_changes);
    for (name, tiers) in plants::changes([&a, &b], [&old, &new])? {
        let index = layers.partition_point(|change| change.name < name);
        if layers.get(index).is_none_or(|change| change.name != name) {
            layers
                .insert(index, Change { kind: "layer", name, change: String::new(), tiers: BTreeMap::new() });
        }
        let Change { change, .. } = &layers[index];
        let lead = if change.contains("instances") { "" } else { "it is placed or shaped differently" };
        let details = plants::describe(&tiers, b.index.tiers.len() > 1);
        let own = joined([lead, &details], ": ");
        layers[index] = Change {
            change: joined([change, &own], "; "),
            tiers,
            name: layers[index].name.clone(),
            kind: "layer",
        };
    }
    found.extend(layers);
    found.extend(compare("drift", &drifts(&a.index), &drifts(&b.index), value_changes));
    let tiers = |index: &Index| index.tiers.iter().map(|tier| (tier.name.clone(), tier.clone())).collect();
    let figures = |tier: &Tier| json!({ "": tier.counts, "budget": tier.budget, "effects": tier.effects, "worst view": tier.views, "layer": tier.layer_overrides.iter().map(|(name, own)| (name, json!({ "thinning": own.thinning, "draw_distance": own.draw_distance }))).collect::<BTreeMap<_, _>>() });
    found.extend(compare("tier", &tiers(&a.index), &tiers(&b.index), |old, new| {
        value_changes(&figures(old), &figures(new))
    }));
    let settings = |index: &Index| json!({ "wind": index.wind, "sky": index.sky, "post": index.post, "geometry": index.geometry, "generator": index.generator });
    let mut rest = value_changes(&settings(&a.index), &settings(&b.index));
    if found.is_empty() && rest.is_empty() && a.index.files != b.index.files {
        rest.push("only names, extras or credits differ".into());
    }
    found.extend(rest.into_iter().map(|change| Change {
        kind: "bundle",
        name: args.b.clone(),
        change,
        tiers: BTreeMap::new(),
    }));

    if context.options.json {
        terminal::print_json(&json!({ "ok": true, "changes": found }));
    } else if found.is_empty() {
        terminal::print("The bundles draw the same.");
    } else {
        terminal::print_lines(found.iter().map(|c| format!("{} {}: {}", c.kind, c.name, c.change)));
    }
    Ok(())
}

/// What was added and removed, and what `differences` finds in the rest.
fn compare<T>(
    kind: &'static str,
    old: &BTreeMap<String, T>,
    new: &BTreeMap<String, T>,
    differences: impl Fn(&T, &T) -> Vec<String>,
) -> Vec<Change> {
    let of_name = |name: &String| {
        let change = match (old.get(name), new.get(name)) {
            (Some(old), Some(new)) => differences(old, new).join("; "),
            (Some(_), None) => "removed".into(),
            _ => "added".into(),
        };
        (!change.is_empty()).then(|| Change { kind, name: name.clone(), change, tiers: BTreeMap::new() })
    };
    old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(of_name).collect()
}

fn variant_changes(old: &Variant, new: &Variant) -> Vec<String> {
    let describe = |variant: &Variant| {
        let facts = [
            ("size in metres", inspect::size(variant)),
            ("triangles", inspect::triangles(variant)),
            ("LOD distances", inspect::distances(variant)),
            ("materials", inspect::primitives(variant)),
        ];
        facts
            .into_iter()
            .filter(|(_, fact)| !fact.is_empty())
            .map(|(what, fact)| (what.to_owned(), fact))
            .collect()
    };
    let mut found: Vec<_> =
        changes(&describe(old), &describe(new)).map(|(what, change)| format!("{what} {change}")).collect();
    if found.is_empty() && old.geometry != new.geometry {
        found.push("its vertices changed".into());
    }
    found
}

fn material_changes(old: &serde_json::Value, new: &serde_json::Value) -> Vec<String> {
    let (old, new) = (flatten(old), flatten(new));
    let describe = |(key, change): (&str, String)| {
        let short = key.trim_start_matches("pbrMetallicRoughness.").trim_start_matches("extras.bake.");
        match key.strip_suffix(".content").filter(|_| old.contains_key(key) && new.contains_key(key)) {
            Some(slot) => Some(format!("texture {} changed", new.get(&format!("{slot}.image"))?)),
            None => (!key.ends_with(".content"))
                .then(|| format!("{} {change}", short.trim_end_matches(".texture.image"))),
        }
    };
    changes(&old, &new).filter_map(describe).collect()
}

/// Each layer's settings and counts.
fn layers(index: &Index) -> BTreeMap<String, serde_json::Value> {
    let layer = |name: &String| {
        let mut facts = json!({ "": index.layers.get(name) });
        for tier in &index.tiers {
            let instances = tier.layers.get(name).map(|counts| counts.instances);
            let (key, fact) = match tier.covers.get(name) {
                Some(cover) => ("cover", json!(Cover { file: None, ..cover.clone() })),
                None => ("instances", json!(instances)),
            };
            facts[format!("{key} in {}", tier.name)] = fact;
        }
        (name.clone(), facts)
    };
    let counted = index.tiers.iter().flat_map(|tier| tier.layers.keys());
    counted.filter(|name| !name.starts_with(COUNTS_PREFIX)).chain(index.layers.keys()).map(layer).collect()
}

/// Each drift's values, as the richest tier that has it lists them, and its count in each.
fn drifts(index: &Index) -> BTreeMap<String, serde_json::Value> {
    let mut all = BTreeMap::new();
    for (tier, (name, drift)) in
        index.tiers.iter().flat_map(|tier| tier.drifts.iter().map(move |own| (tier, own)))
    {
        let facts = all.entry(name.clone()).or_insert_with(|| {
            json!({ "": drift.motion, "look": drift.paint, "seed": drift.seed, "layer": drift.layer, "anchors": drift.anchors.len() })
        });
        facts[format!("in {}", tier.name)] =
            json!({ "count": drift.count, "draw_distance": drift.draw_distance });
    }
    all
}

fn joined(parts: [&str; 2], separator: &str) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(separator)
}

fn value_changes(old: &serde_json::Value, new: &serde_json::Value) -> Vec<String> {
    changes(&flatten(old), &flatten(new))
        .map(|(key, change)| format!("{} {change}", key.replace(['_', '.'], " ")))
        .collect()
}
