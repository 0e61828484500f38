//! Sorts models into packs, each of one kind, from one folder and at one scale.

use super::survey::{File, Model};
use super::{comment, extension};
use bake_build::Sources;
use bake_build::sources::{ART_FOLDER, paths};
use bake_plant::role::Role;
use glam::Vec3Swizzles;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// With fewer triangles, a model gains nothing from LODs.
const FEW_TRIANGLES: u64 = 600;

pub struct Pack<'a> {
    pub name: String,
    pub role: Role,
    pub models: Vec<&'a Model>,
    files: Vec<&'a File>,
    /// Beyond that of its files: what brings a toy or a giant to the size of its kind.
    fit: f64,
}

/// Sorted by kind. A file that holds several kinds has packs of its own, which name their variants.
pub fn sort<'a>(files: &'a [File]) -> Vec<Pack<'a>> {
    let mut sorted = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for file in files {
        let roles: BTreeSet<_> = file.models.iter().map(|model| model.role).collect();
        let folder = paths::folder(&file.path).trim_end_matches('/');
        let home = if folder == ART_FOLDER || roles.len() > 1 { &file.path } else { folder };
        for role in roles {
            let (files, models) = sorted.entry((role, home, file.scale.to_bits())).or_default();
            files.push(file);
            models.extend(file.models.iter().filter(|model| model.role == role));
        }
    }
    let mut kinds = BTreeMap::<_, BTreeSet<_>>::new();
    sorted.keys().for_each(|&(role, home, _)| _ = kinds.entry(home).or_default().insert(role));
    let mut names = BTreeSet::new();
    let kin = |role, one: &File| {
        let beside = files.iter().filter(|file| paths::folder(&file.path) == paths::folder(&one.path));
        Vec::from_iter(beside.flat_map(|file| &file.models).filter(|model| model.role == role))
    };
    let pack = |((role, home, _), (files, models)): ((Role, &str, u64), (Vec<&'a File>, Vec<_>))| {
        let base = if kinds[home].len() > 1 {
            format!("{}-{}", pack_name(home), plural(role))
        } else {
            pack_name(home)
        };
        let mut numbered = (1..).map(|n| if n == 1 { base.clone() } else { format!("{base}-{n}") });
        // The ground and the water have these names.
        let name =
            numbered.find(|name| !["terrain", "water"].contains(&&**name) && names.insert(name.clone()));
        let fit = fit(role, &models, &kin(role, files[0]));
        Pack { name: name.expect("some number is free"), role, fit, files, models }
    };
    sorted.into_iter().map(pack).collect()
}

pub fn plural(role: Role) -> &'static str {
    match role {
        Role::Tree => "trees",
        Role::Snag => "snags",
        Role::Bush => "bushes",
        Role::Grass => "grass",
        Role::Flower => "flowers",
        Role::Rock => "rocks",
        Role::Prop => "props",
    }
}

/// 1 if the largest of `models` has a size that its kind may have, and otherwise what gives it a usual one. They
/// keep their proportion to their `kin` in the same folder, unless that is far off.
fn fit(role: Role, models: &[&Model], kin: &[&Model]) -> f64 {
    let (possible, usual) = match role {
        Role::Tree | Role::Snag => (4.5..40.0, 10.0),
        Role::Bush => (0.35..3.5, 1.2),
        Role::Grass | Role::Flower => (0.15..1.0, 0.55),
        Role::Rock => (0.1..8.0, 2.0),
        Role::Prop => return 1.0,
    };
    let size = |model: &&Model| if role == Role::Rock { model.size.max_element() } else { model.size.y };
    let [own, all] = [models, kin].map(|models| f64::from(models.iter().map(size).fold(1e-6, f32::max)));
    let factor = |largest| if possible.contains(&largest) { 1.0 } else { two_digits(usual / largest) };
    let is_in_proportion = !possible.contains(&own) && own * factor(all) > 0.4 * possible.start;
    factor(if is_in_proportion { all } else { own })
}

pub fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

impl Pack<'_> {
    /// Of each model as it is baked, in metres.
    pub fn widths(&self) -> impl Iterator<Item = f64> {
        self.models.iter().map(|model| f64::from(model.size.xz().max_element()) * self.fit)
    }

    pub fn table(&self, root: &Path) -> String {
        let Self { name, role, models, files, fit } = self;
        let names: Vec<_> = models.iter().map(|model| model.name.as_str()).collect();
        let more = if names.len() > 6 { format!(" and {} more", names.len() - 6) } else { String::new() };
        let height = models.iter().map(|model| f64::from(model.size.y) * fit).fold(0.0, f64::max);
        let listed = names[..names.len().min(6)].join(", ");
        let mut text = comment(&format!("\n{}: {listed}{more}; up to {height:.1} m tall", plural(*role)));
        text += &format!("[pack.{name}]\nsource = {}\n", self.source(root));
        if files[0].models.iter().any(|model| model.role != *role) {
            text += &format!("variants = {}\n", toml::Value::from(names));
        }
        if files.iter().any(|file| file.needs_freeze) {
            text += "freeze = true # it is skinned or animated, so its default pose is baked\n";
        }
        let scale = two_digits(files[0].scale * fit).clamp(1e-6, 1e6);
        if scale != 1.0 {
            text += &format!("scale = {scale} # as it was made, it is {:.2} m tall\n", height / scale);
        }
        let is_detailed = models.iter().any(|model| model.triangles > FEW_TRIANGLES);
        if is_detailed && matches!(role, Role::Tree | Role::Snag | Role::Bush | Role::Rock) {
            text += "lods = [0.3] # a simpler mesh for the distance\n";
        }
        if is_detailed && *role == Role::Tree {
            text += "billboard = true # and a picture beyond that\n";
        }
        // A material of the same name may have its colour in another file.
        if models.iter().all(|model| !model.colors.is_empty()) {
            for (material, color) in BTreeMap::from_iter(models.iter().flat_map(|model| model.colors.clone()))
            {
                // As TOML, it might be a string of several lines, which no key can be.
                let key = serde_json::Value::from(material);
                text += &format!("material.{key}.color = \"{color}\" # it came without one\n");
            }
        }
        text
    }

    fn source(&self, root: &Path) -> toml::Value {
        let paths: Vec<_> = self.files.iter().map(|file| file.path.clone()).collect();
        let glob = format!("{}*.{}", glob::Pattern::escape(paths::folder(&paths[0])), extension(&paths[0]));
        match &paths[..] {
            [only] => only.as_str().into(),
            _ if Sources::new(root, root).search(&glob).is_ok_and(|matched| matched == paths) => glob.into(),
            _ => paths.into(),
        }
    }
}

/// A bare TOML key from the path of a folder or a file.
fn pack_name(home: &str) -> String {
    let folder = || home.rsplit('/').find(|part| !bake_import::is_format_folder(part));
    let title = bake_import::file_title(home).filter(|title| *title != ART_FOLDER);
    let stem = title.or_else(|| folder().map(paths::stem)).unwrap_or(home).to_lowercase();
    let words: Vec<_> = stem
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { "models".into() } else { words.join("-") }
}
