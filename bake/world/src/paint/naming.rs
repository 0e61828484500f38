//! The grounds that paths, layers and covers name.

use super::PaintPlan;
use super::limit::{GroundLimit, GroundSet};
use super::rules::{Rule, Rules};
use crate::layer::Inputs;
use crate::scatter::mask::MaskBlocks;
use bake_build::{Error, Result, did_you_mean};
use bake_bundle::cover::Shapes;
use bake_bundle::paint::Paint;
use std::collections::BTreeSet;

pub fn check_names(inputs: Inputs) -> Result<()> {
    let paths = inputs.paths.iter().map(|(name, path)| ("path", name, path.ground.as_slice()));
    let layers = inputs.layers.iter().map(|(name, layer)| ("layer", name, &layer.ground.0[..]));
    let covers = inputs.covers.iter().map(|(name, cover)| ("cover", name, &cover.ground.0[..]));
    Error::any(paths.chain(layers).chain(covers).flat_map(|(table, name, grounds)| {
        grounds.iter().filter(|ground| !inputs.grounds.contains_key(*ground)).map(move |ground| {
            let hint = did_you_mean(ground, inputs.grounds.keys().map(String::as_str));
            let hint = hint.unwrap_or(format!("add a `[ground.{ground}]`"));
            Error::new(format!("there is no ground `{ground}`")).hint(hint).key(&[table, name, "ground"])
        })
    }))
}

pub fn index(paint: &Paint, name: &str) -> Option<usize> {
    paint.grounds.iter().position(|ground| ground.name == name)
}

impl PaintPlan {
    /// What keeps a cover to the grounds that it `names`.
    pub(crate) fn cover_limit(&self, names: &[String]) -> GroundLimit<MaskBlocks> {
        let grounds = GroundSet::of(self.paint.grounds.iter().map(|ground| names.contains(&ground.name)));
        let [paths, other_paths] = [true, false].map(|is_named| {
            let strokes =
                self.paint.strokes.iter().filter(|stroke| grounds.has(stroke.ground as usize) == is_named);
            let capsules = strokes.flat_map(|stroke| {
                stroke
                    .points
                    .array_windows()
                    .map(|ends: &[_; 2]| (ends.map(|end| end.as_dvec2()), stroke.half_width.into()))
            });
            Shapes { capsules: capsules.collect(), polygons: Vec::new() }
        });
        GroundLimit {
            grounds,
            paths,
            other_paths,
            rules: Rules { terrain: self.rules.terrain, grounds: Vec::new() },
        }
    }

    /// The same for a layer. One that a ground waits for sees through the grounds that wait for any.
    pub(crate) fn layer_limit(
        &self,
        inputs: Inputs,
        layer: &str,
        names: &[String],
    ) -> Result<GroundLimit<MaskBlocks>> {
        let (mut limit, is_host) = (self.cover_limit(names), self.hosts(inputs).contains(layer));
        // What lies under all of its grounds is nothing to it, and so scatters nothing again.
        let lowest = (0..=self.rules.grounds.len()).rfind(|&ground| limit.grounds.has(ground));
        let last_rank =
            lowest.map(|lowest| self.rules.grounds.get(lowest).map_or(u32::MAX, |rule| rule.limits.rank));
        for (ground, rule) in self.rules.grounds.iter().enumerate() {
            let waits = is_host && !rule.limits.layers.is_empty();
            if waits && limit.grounds.has(ground) {
                let name = &self.paint.grounds[ground].name;
                return Err(Error::new(format!(
                    "ground `{name}` is painted around plants, and so only after this layer's stand"
                ))
                .hint("name the grounds that lie under it")
                .key(&["ground"]));
            }
            let counts = !waits && Some(rule.limits.rank) <= last_rank;
            limit.rules.grounds.push(if counts { rule.clone() } else { Rule::bare(rule.limits.rank) });
        }
        Ok(limit)
    }

    /// The layers that grounds keep near or clear of, and all that those wait for.
    fn hosts<'a>(&'a self, inputs: Inputs<'a>) -> BTreeSet<&'a str> {
        let (mut hosts, mut pending) = (BTreeSet::new(), Vec::from_iter(self.rules.layers()));
        while let Some((name, _)) = pending.pop() {
            if hosts.insert(name.as_str()) {
                pending.extend(inputs.layers.get(name).into_iter().flat_map(|layer| layer.neighbours()));
            }
        }
        hosts
    }
}
