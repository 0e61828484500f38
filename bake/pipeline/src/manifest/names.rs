//! The names in a manifest: which tiers there are, and whether each name can be used.

use super::Manifest;
use bake_build::{Error, Result, did_you_mean};
use bake_bundle::index::{DEFAULT_TIER, TERRAIN};
use bake_bundle::water::WATER;
use bake_plant::settings::BillboardSource;
use bake_world::values::ByTier;

impl Manifest {
    /// The tiers, sorted: those that counts, densities and resolutions name, else those with a table, else `default`.
    pub fn tiers(&self) -> Vec<String> {
        fn named<T>(value: &Option<ByTier<T>>) -> Option<Vec<String>> {
            match value {
                Some(ByTier::Each(table)) if !table.is_empty() => Some(table.keys().cloned().collect()),
                _ => None,
            }
        }
        let resolution = self.terrain.iter().map(|terrain| named(&terrain.resolution));
        let tables: Vec<_> = self
            .layer
            .values()
            .flat_map(|layer| [named(&layer.count), named(&layer.density)])
            .chain(self.cover.values().map(|cover| named(&Some(cover.density.clone()))))
            .chain(self.drift.values().map(|drift| named(&drift.count)))
            .chain(resolution)
            .flatten()
            .collect();
        // Tables should agree. Where they do not, the odd one out is the one to blame.
        let support = |tiers: &&Vec<String>| {
            let budgets = tiers.iter().filter(|&tier| self.tier.contains_key(tier)).count();
            (budgets, tables.iter().filter(|other| other == tiers).count(), tiers.len())
        };
        match tables.iter().max_by_key(support) {
            Some(tiers) => tiers.clone(),
            None if self.tier.is_empty() => vec![DEFAULT_TIER.into()],
            None => self.tier.keys().cloned().collect(),
        }
    }

    /// Finds the mistakes that need no source to be read.
    pub(super) fn check(&self) -> Result<()> {
        let mut mistakes = self.check_tiers();
        let mut refuse = |key: &[&str], error: Error| mistakes.push(error.key(key));
        let groups =
            self.pack.keys().map(|name| ("pack", name)).chain(self.atlas.keys().map(|name| ("atlas", name)));
        let plants = self
            .layer
            .keys()
            .map(|name| ("layer", name))
            .chain(self.cover.keys().map(|name| ("cover", name)));
        let grounds = self.ground.keys().map(|name| ("ground", name));
        for (table, name) in
            groups.chain(grounds).chain(plants).chain(self.water.keys().map(|name| ("water", name)))
        {
            if name.is_empty() || name.contains(|c: char| "/*?".contains(c) || c.is_control()) {
                refuse(
                    &[table, name],
                    Error::new(format!("`{name}` cannot be a name")).hint("leave out `/`, `*` and `?`"),
                );
            } else if table == "water" {
                continue;
            } else if name == WATER && !self.water.is_empty() && ["layer", "cover"].contains(&table) {
                refuse(
                    &[table, name],
                    Error::new("lakes and rivers have the name `water`").hint("choose another"),
                );
            } else if name == TERRAIN && self.terrain.is_some() {
                refuse(
                    &[table, name],
                    Error::new("the ground has the name `terrain`").hint("choose another"),
                );
            } else if table == "atlas" && self.pack.contains_key(name)
                || table == "cover" && self.layer.contains_key(name)
            {
                let other = if table == "atlas" { "pack" } else { "layer" };
                refuse(
                    &[table, name],
                    Error::new(format!("a {other} is called `{name}` too")).hint("rename one of them"),
                );
            }
        }
        for (name, pack) in &self.pack {
            if let (Some(lod), Some(billboard)) = (pack.lod_distances.last(), &pack.billboard_distance)
                && lod >= billboard
            {
                let error = Error::new(format!(
                    "the billboard would begin at {} m, but a LOD only at {} m",
                    billboard.0, lod.0
                ));
                refuse(
                    &["pack", name, "billboard_distance"],
                    error.hint("make it greater than all of `lod_distances`"),
                );
            }
            if let Some(BillboardSource::Atlas(atlas)) = &pack.billboard
                && !self.atlas.contains_key(atlas)
            {
                let hint = did_you_mean(atlas, self.atlas.keys().map(String::as_str));
                refuse(
                    &["pack", name, "billboard"],
                    Error::new(format!("there is no atlas `{atlas}`")).hint(hint),
                );
            }
        }
        Error::any(mistakes)
    }

    fn check_tiers(&self) -> Vec<Error> {
        let tiers = self.tiers();
        let unknown = self.tier.keys().filter(|&name| !tiers.contains(name)).map(|name| {
            let hint = did_you_mean(name, tiers.iter().map(String::as_str));
            Error::new(format!("no count names a tier `{name}`")).hint(hint).key(&["tier", name])
        });
        let is_twin =
            |name: &String| tiers.iter().any(|other| other < name && other.eq_ignore_ascii_case(name));
        let unfit = tiers.iter().filter(|name| !is_file_name(name) || is_twin(name)).map(|name| {
            let counted =
                |(_, layer): &(_, &bake_world::LayerSettings)| matches!(layer.count, Some(ByTier::Each(_)));
            let error = Error::new(format!("a tier's name is its file's, and `{name}.gltf` cannot be used"))
                .hint("choose another name, of letters, digits, `-` and `_`");
            match self.layer.iter().find(counted) {
                Some((layer, _)) => error.key(&["layer", layer, "count", name]),
                None => error.key(&["tier", name]),
            }
        });
        unknown.chain(unfit).collect()
    }
}

/// Whether `NAME.gltf` is a plain file on every system, and not one that the bundle has already.
fn is_file_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let is_port = lower.len() == 4 && ["com", "lpt"].contains(&lower.trim_end_matches(char::is_numeric));
    (1..=64).contains(&name.len())
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        && !["materials", "con", "prn", "aux", "nul"].contains(&lower.as_str())
        && !is_port
}
