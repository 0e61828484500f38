//! Bakes the variants that are used: their meshes, billboards, textures and materials.

mod catalog;
mod materials;
mod model;
mod sway;

pub use catalog::Catalog;
pub use materials::{BakedMaterial, Materials};
pub use model::{Draw, Model};
pub use sway::wind_classes;

use crate::manifest::Manifest;
use bake_build::output::Staging;
use bake_build::sources::Sources;
use bake_build::steps::Steps;
use bake_build::{Error, Result};
use bake_import::model::Variant;
use bake_plant::atlas::{self, Atlas};
use bake_plant::raster::Images;
use bake_plant::settings::Billboard;
use bake_plant::shape::Shape;
use bake_plant::textures::{Request, Textures};
use bake_plant::{impostor, mesh};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Everything that batches can draw.
#[derive(Default)]
pub struct Art {
    /// By `pack/Name` or `atlas/Name`.
    pub models: BTreeMap<String, Model>,
    /// What placing needs to know of each model.
    pub shapes: BTreeMap<String, Shape>,
    pub materials: Materials,
    /// The material of merged billboards, by [`bake_plant::shape::Billboard::atlas`].
    pub far_materials: BTreeMap<String, usize>,
    pub notes: Vec<String>,
}

/// A variant of a pack that some layer shows.
struct Used<'a> {
    /// `pack/Name`.
    name: String,
    pack: &'a str,
    /// Its place among all of the pack's variants.
    index: usize,
    variant: &'a Variant,
}

pub fn bake(
    manifest: &Manifest,
    catalog: &Catalog,
    wanted: &BTreeSet<String>,
    sources: &Sources,
    steps: &Steps,
    staging: &Staging,
) -> Result<Art> {
    let used: Vec<_> = catalog.variants().filter(|used| wanted.contains(&used.name)).collect();
    let sway = sway::Rule::new(manifest, catalog)?;
    let images = Images::default();
    let bake_mesh = |used: &Used| {
        let lods = manifest.pack[used.pack].lod_settings();
        mesh::bake(steps, &used.name, used.variant, &lods, &images, manifest.output.geometry)
    };
    let bake_pictures = || {
        let atlases = bake_atlases(manifest, &used, wanted, sources, steps, &images)?;
        let of_variants =
            used.iter().flat_map(|used| used.variant.materials.iter().map(|m| (used.pack, &**m)));
        let of_atlases = atlases.iter().map(|(name, atlas)| (name.as_str(), &atlas.material));
        let requests: Vec<_> =
            of_variants.chain(of_atlases).map(|(owner, m)| request(manifest, owner, m)).collect();
        let mut textures = Textures::default();
        textures.bake(steps, staging, &requests)?;
        Ok::<_, Error>((atlases, textures))
    };
    let (pictures, meshes) =
        rayon::join(bake_pictures, || used.par_iter().map(bake_mesh).collect::<Vec<_>>());
    let (atlases, textures) = pictures?;

    let art = Art { materials: Materials::new(textures), ..Art::default() };
    let mut builder = model::Builder { manifest, atlases: &atlases, sway, art };
    for (used, (baked, origin)) in used.iter().zip(Error::gather(meshes)?) {
        builder.add_variant(used, baked, origin);
    }
    for (name, atlas) in atlases.iter().filter(|(name, _)| manifest.atlas.contains_key(*name)) {
        for tree in atlas.trees.iter().filter(|tree| wanted.contains(&format!("{name}/{}", tree.name))) {
            builder.add_tree(name, tree);
        }
    }
    Ok(builder.art)
}

/// The artists' atlases that are needed, by name, and the rendered ones, by the name of their pack.
fn bake_atlases(
    manifest: &Manifest,
    used: &[Used],
    wanted: &BTreeSet<String>,
    sources: &Sources,
    steps: &Steps,
    images: &Images,
) -> Result<BTreeMap<String, Atlas>> {
    let of_trees = wanted
        .iter()
        .filter_map(|name| Some(manifest.atlas.get_key_value(name.split_once('/')?.0)?.0.as_str()));
    let names: BTreeSet<_> =
        used.iter().filter_map(|used| atlas_of(manifest, used.pack)).chain(of_trees).collect();
    let build = |name: &str| match manifest.atlas.get(name) {
        Some(settings) => {
            let picture =
                sources.open(&settings.source.0).map_err(|error| error.key(&["atlas", name, "source"]))?;
            atlas::build(steps, name, &picture, settings, manifest.output.max_texture.0)
                .map_err(|error| error.key(&["atlas", name]))
        }
        None => {
            let variants: Vec<_> =
                used.iter().filter(|used| used.pack == name).map(|used| used.variant).collect();
            let settings = manifest.pack[name].impostor_settings(manifest.output);
            impostor::build(steps, name, &variants, &settings, images)
                .map_err(|error| error.key(&["pack", name]))
        }
    };
    let atlases: Vec<_> = names.into_par_iter().map(|name| Ok((name.to_owned(), build(name)?))).collect();
    Ok(Error::gather(atlases)?.into_iter().collect())
}

/// The name of the atlas that a pack's billboards show.
fn atlas_of<'a>(manifest: &'a Manifest, pack: &'a str) -> Option<&'a str> {
    match manifest.pack[pack].billboard.as_ref()? {
        Billboard::Atlas(name) => Some(name),
        Billboard::Render(render) => render.then_some(pack),
    }
}

/// Asks for a material's textures as its owner stores them.
pub fn request<'a>(
    manifest: &Manifest,
    owner: &'a str,
    material: &'a bake_import::model::Material,
) -> Request<'a> {
    let output = manifest.pack.get(owner).map_or(manifest.output, |pack| pack.output(manifest.output));
    Request { owner, material, output }
}
