//! Imports each model of the art folder, to see what it holds.

use super::extension;
use bake_build::sources::{ART_FOLDER, paths};
use bake_build::values::{Paths, Positive};
use bake_build::{Executor, Fault, Result, Sources, files, text};
use bake_bundle::VariantId;
use bake_bundle::wind::WindKind;
use bake_import::model::Variant;
use bake_import::{ImportSettings, SettleSettings};
use bake_plant::role::Role;
use bake_plant::wind::WindRule;
use glam::Vec3;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The best first. Those that bake cannot read are tried too, so that the manifest says what to do about them.
const MODEL_EXTENSIONS: [&str; 5] = ["glb", "gltf", "fbx", "obj", "blend"];

/// What importing one file showed.
pub struct File {
    pub path: String,
    pub models: Vec<Model>,
    /// What brings it to metres.
    pub scale: f64,
    pub needs_freeze: bool,
}

/// A variant.
pub struct Model {
    pub name: String,
    pub role: Role,
    /// In metres.
    pub size: Vec3,
    pub triangles: u64,
    /// By material, if it came without any.
    pub colors: Vec<(String, &'static str)>,
}

/// Sorted by path, and why the others cannot be read. Of a model in several formats, only the best counts.
pub fn art_folder(root: &Path) -> (Vec<File>, Vec<Fault>) {
    let listed = files::list(&root.join(ART_FOLDER)).unwrap_or_default();
    let all = listed.iter().map(|path| format!("{ART_FOLDER}/{}", text::composed(&files::portable(path))));
    let mut formats = BTreeMap::<_, BTreeSet<_>>::new();
    for path in all.filter(|path| !path.contains("/.")) {
        if let Some(rank) = MODEL_EXTENSIONS.iter().position(|known| *known == extension(&path)) {
            let folders = paths::folder(&path).split('/').filter(|part| !bake_import::is_format_folder(part));
            let model: Vec<_> = folders.chain([paths::stem(&path)]).map(String::from).collect();
            formats.entry(model).or_default().insert((rank, path));
        }
    }
    let best = |(_, formats): (_, BTreeSet<(usize, String)>)| {
        let mut faults = Vec::new();
        let read = |(_, path): &(_, String)| {
            file(root, path).map_err(|error| faults.extend(error.file(path).0)).ok()
        };
        (formats.iter().find_map(read), faults)
    };
    let (found, faults): (Vec<_>, Vec<_>) = formats.into_par_iter().map(best).unzip();
    let mut found: Vec<File> = found.into_iter().flatten().collect();
    found.sort_by(|a, b| a.path.cmp(&b.path));
    (found, faults.concat())
}

fn file(root: &Path, path: &str) -> Result<File> {
    let sources = Sources::new(root, root);
    let executor = Executor::uncached(&sources);
    let import = |freeze, scale: Option<f64>| {
        let (source, scale) = (Paths(vec![path.into()]), scale.map(Positive));
        bake_import::pack(
            &executor,
            "art",
            &ImportSettings { source, freeze, scale, is_judged: true, ..Default::default() },
        )
    };
    let (mut pack, needs_freeze) = match import(false, None) {
        Ok(pack) => (pack, false),
        Err(_) => (import(true, None)?, true),
    };
    let scale = pack.likely_scale;
    if scale.is_some() {
        // A bush of 200 m would be taken for a tree.
        pack = import(needs_freeze, scale)?;
    }
    let settings = SettleSettings {
        material: &BTreeMap::new(),
        vertex_colors: None,
        wind_channel: None,
        is_plain: false,
    };
    bake_import::settle(
        &executor,
        &mut Vec::from_iter(pack.variants.iter_mut().map(|own| ("art", own))),
        |_| settings,
    )?;

    let ids: Vec<_> = pack.variants.iter().map(|variant| VariantId::new("art", &variant.name)).collect();
    let asked: Vec<_> = ids.iter().zip(&pack.variants).map(|(id, variant)| (id, variant, None)).collect();
    let kinds = WindRule::everything().motions(&executor, &asked)?.into_iter().map(|motion| motion.kind);
    let model = |(variant, kind): (&Variant, Option<WindKind>)| {
        let role = Role::of(variant, kind.unwrap_or(WindKind::None));
        Model {
            name: variant.name.clone(),
            role,
            size: variant.extent.size(),
            triangles: variant.triangles[0],
            colors: role.missing_colors(variant),
        }
    };
    let models = pack.variants.iter().zip(kinds).map(model).collect();
    Ok(File { path: path.into(), models, scale: scale.unwrap_or(1.0), needs_freeze })
}
