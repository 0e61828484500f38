//! The stages in their order: manifest in, a staged bundle and its lock out. Data flows one way.

use crate::assemble::{Assembly, Terrain};
use crate::catalog::Catalog;
use crate::credits;
use crate::manifest::{Manifest, TierSettings};
use crate::progress::Clock;
use crate::season::{self, UsedVariant};
use bake_build::lock::Lock;
use bake_build::publish::CREDITS_FILE;
use bake_build::staging::{MadeFrom, Staging};
use bake_build::values::TextureSize;
use bake_build::{Error, Executor, Result, Sources, provenance};
use bake_bundle::VariantId;
use bake_bundle::extras::Keyword;
use bake_bundle::index::{Index, TERRAIN};
use bake_bundle::light::Light;
use bake_bundle::wind::WindKind;
use bake_import::model::Material;
use bake_plant::atlas::{self, Atlas};
use bake_plant::library::{LibraryBuilder, StageResults};
use bake_plant::lod::{self, BakedLods};
use bake_plant::mesh::BakedMesh;
use bake_plant::settings::Output;
use bake_plant::textures::{Request, Textures, User};
use bake_plant::wind::WindRule;
use bake_plant::{impostor, swatch, switch};
use bake_world::{Entry, Inputs, Plan};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

pub struct StagedBundle {
    pub index: Index,
    pub lock: Lock,
    /// What the artist should know.
    pub notes: Vec<String>,
}

/// An artist's by its name, and a rendered one by that of its variant.
type Atlases = BTreeMap<String, Atlas>;

pub fn run(
    manifest: &Manifest,
    executor: &Executor,
    staging: &Staging,
    clock: &mut Clock,
) -> Result<StagedBundle> {
    let (encoding, with_missing) =
        (manifest.output.geometry, |error| with_missing_files(manifest, executor.sources, error));

    clock.begin("import");
    let mut catalog = Catalog::import(executor, manifest).map_err(with_missing)?;
    let (tiers, entries) = (manifest.tiers(), catalog.entries(manifest));
    let biases = Vec::from_iter(manifest.tier_settings().iter().map(TierSettings::draw_distance_bias));
    let largest = manifest.output.max_texture.0;
    let texture_limits =
        Vec::from_iter(manifest.tier_settings().iter().map(|tier| tier.max_texture().min(largest)));
    let plan =
        plan(executor, manifest, &tiers, (&biases, &texture_limits), &entries).map_err(with_missing)?;
    let (wanted, wind) =
        (plan.used(), WindRule::new(catalog.wind(manifest, &entries).as_ref(), || catalog.names(manifest))?);
    let (as_written, manifest) = (manifest, &*manifest.with_billboards(plan.far_packs()));

    clock.begin("settle materials");
    let mut notes: Vec<String> = catalog.packs.values().flat_map(|pack| pack.notes.clone()).collect();
    notes.extend(catalog.settle(executor, manifest, |id| wanted.contains(id))?);
    let settled: Vec<_> = catalog.variants().filter(|used| wanted.contains(&used.id)).collect();
    let used = season::dress(executor, manifest, &settled, &wind, &plan.leaf_tinted())?;
    notes.extend(used.iter().filter_map(UsedVariant::note));
    notes.extend(as_written.unlike_their_atlas().map(|pack| {
        format!("pack `{pack}` gets rendered billboards, since its atlas does not show the season (`color` or `snow` on the atlas keeps it)")
    }));
    if !wind.blows()
        && manifest.pack.values().any(|pack| pack.wind.is_some_and(|kind| kind != WindKind::None))
    {
        notes.push("a pack has `wind`, but nothing sways without a `[wind]` table".into());
    }

    clock.begin("meshes and textures");
    let ground_material = plan.terrain.as_ref().map(|terrain| &terrain.material);
    let pictures = || {
        let atlases = bake_atlases(executor, manifest, &used, &wanted)?;
        Ok::<_, Error>((
            bake_textures(executor, staging, manifest, &used, &atlases, ground_material)?,
            atlases,
        ))
    };
    let (digests, (pictures, meshes)) = rayon::join(
        || provenance::digest(executor, &Default::default()),
        || rayon::join(pictures, || bake_meshes(executor, manifest, &used, &plan.fading())),
    );
    let ((textures, atlases), meshes) = (pictures?, meshes?);
    catalog.variants().flat_map(|all| &all.variant.lods).for_each(|mesh| executor.release(mesh.blob));
    notes.extend(textures.notes.iter().cloned());

    let mut builder = LibraryBuilder::new(&textures, &wind, encoding);
    for (UsedVariant { id, index, variant, motion, untinted, .. }, (lods, mesh)) in used.iter().zip(&meshes) {
        let atlas = atlases.get(id.as_str()).or_else(|| atlases.get(manifest.atlas_of(id.pack())?));
        let tree = atlas.map(|atlas| atlas.tree_for(&variant.name, *index, variant.extent.max.y));
        let settings = manifest.pack[id.pack()].switch_settings(tree.as_ref().map(|tree| tree.texel));
        let distances = switch::distances(&lods.measurements, &settings);
        let billboard = atlas.zip(tree.map(|tree| tree.views));
        let (stored, top_lean) = (lods.mesh, lods.top_lean);
        builder.add_variant(
            id,
            variant,
            StageResults { stored, mesh, billboard, distances, motion, untinted, top_lean },
        );
    }
    notes.extend(lod::notes(&Vec::from_iter(
        used.iter().zip(&meshes).map(|(used, (lods, _))| (used.id, lods)),
    )));
    for atlas in atlases.values().filter(|atlas| manifest.atlas.contains_key(&atlas.name)) {
        let trees = atlas.trees.iter().map(|tree| (VariantId::new(&atlas.name, &tree.name), tree));
        trees.filter(|(id, _)| wanted.contains(id)).for_each(|(id, tree)| builder.add_tree(id, atlas, tree));
    }
    let ground_material = plan.terrain.as_ref().map(|terrain| {
        builder.add_material(
            TERRAIN,
            &terrain.material,
            terrain.has_vertex_colors().then_some(Keyword::VERTEX_COLOR),
        )
    });
    for (name, own) in &plan.landmarks.waters {
        builder.add_water(&bake_world::water::material(name, &own.look), own.look);
    }
    let mut library = builder.library;

    clock.begin("terrain and layers");
    let tinting = plan.tinting();
    let swatches = used.par_iter().filter(|used| tinting.contains(used.id)).map(
        |UsedVariant { id, variant, .. }| {
            Ok(((*id).clone(), swatch::measure(executor, id.as_str(), variant)?))
        },
    );
    let swatches = Error::gather(swatches.collect::<Vec<_>>())?.into_iter().collect();
    let mut landscape = plan.bake(executor, staging, &library, &swatches)?;
    notes.extend(plan.notes().chain(landscape.notes.drain(..)));
    let mut by_tier = Vec::from_iter(ground_material.into_iter().cycle().take(tiers.len()));
    if let Some(paint) = &plan.paint {
        let paint = |(weights, &limit)| {
            let output = Output { max_texture: TextureSize(limit), ..manifest.output };
            paint.material((executor, staging), &library.materials.all[by_tier[0]], weights, output)
        };
        let painted =
            Error::gather(landscape.weights.par_iter().zip(&texture_limits).map(paint).collect::<Vec<_>>())?;
        by_tier = painted.iter().map(|material| library.materials.add(material, None)).collect();
    }
    let terrain = landscape
        .cells
        .map(|cells| Terrain::load(executor, cells, &landscape.heights, by_tier))
        .transpose()?;
    let drifts = plan.bake_drifts(executor, &manifest.drift, &library, &landscape)?;

    clock.begin("assemble");
    let mut lock = Lock { reads: executor.sources.reads(), ..Lock::new(as_written) };
    let credited =
        catalog.packs.values().flat_map(|pack| &pack.credits).map(|credit| lock.reads.inputs[&credit.file]);
    staging.add(CREDITS_FILE, credits::markdown(manifest, &catalog.packs).as_bytes(), &credited.collect())?;
    let sky = manifest.sky.map(|sky| sky.sky(plan.terrain.as_ref().map(|terrain| terrain.size())));
    let index = Assembly::new(executor, manifest, &library, terrain.as_ref(), &landscape, staging)?
        .write(sky, &drifts)?;
    let statement =
        provenance::statement(executor, &lock, &provenance::digest(executor, &digests?)?, &staging.files());
    staging.add(provenance::FILE, &statement, &MadeFrom::new())?;
    lock.outputs = staging.files().into_iter().map(|(path, file)| (path, file.digest.blob.hash)).collect();

    // Two packs can read one file, and would each say the same of it.
    let mut said = HashSet::new();
    notes.retain(|note| said.insert(note.clone()));
    Ok(StagedBundle { index, lock, notes })
}

/// Checks the terrain and the layers, which say what is worth baking.
fn plan<'a>(
    executor: &Executor,
    manifest: &'a Manifest,
    tiers: &'a [String],
    (draw_distance_biases, texture_limits): (&'a [f32], &'a [u32]),
    catalog: &'a [Entry],
) -> Result<Plan<'a>> {
    if catalog.is_empty() && manifest.terrain.is_none() {
        return Err(Error::new("there is nothing to bake")
            .hint("add a `[pack]`, an `[atlas]` or a `[terrain]`")
            .key(&["pack"]));
    }
    let inputs = Inputs {
        seed: manifest.seed,
        encoding: manifest.output.geometry,
        tile_size: manifest.output.tile_size.map(|size| size.0),
        wind: manifest.wind.as_ref().map(|settings| settings.wind()),
        tiers,
        draw_distance_biases,
        terrain: manifest.terrain.as_ref(),
        paths: &manifest.path,
        waters: &manifest.water,
        layers: &manifest.layer,
        covers: &manifest.cover,
        grounds: &manifest.ground,
        texture_limits,
        catalog,
    };
    Plan::new(executor, inputs)
}

fn bake_meshes(
    executor: &Executor,
    manifest: &Manifest,
    used: &[UsedVariant],
    fading: &BTreeSet<&VariantId>,
) -> Result<Vec<(BakedLods, Arc<BakedMesh>)>> {
    let bake = |used @ UsedVariant { id, motion, .. }: &UsedVariant| {
        let lods = lod::bake(
            executor,
            id,
            used.shape(),
            manifest.pack[id.pack()].lod_settings(),
            manifest.pack[id.pack()].cards(fading.contains(id)),
            motion.bending(),
            manifest.output.geometry,
        )?;
        executor.load(lods.mesh).map(|mesh| (lods, mesh))
    };
    Error::gather(used.par_iter().map(bake).collect::<Vec<_>>())
}

fn bake_atlases(
    executor: &Executor,
    manifest: &Manifest,
    used: &[UsedVariant],
    wanted: &BTreeSet<VariantId>,
) -> Result<Atlases> {
    let of_packs = used.iter().filter_map(|used| manifest.atlas_of(used.id.pack()));
    let names: BTreeSet<_> = of_packs.chain(wanted.iter().map(VariantId::pack)).collect();
    let painted = names.into_par_iter().filter_map(|name| manifest.atlas.get_key_value(name)).map(
        |(name, settings)| {
            let picture = executor
                .sources
                .open(&settings.source.0)
                .map_err(|error| error.key(&["atlas", name, "source"]))?;
            let atlas = atlas::build(executor, name, picture.blob, settings, manifest.output.max_texture.0);
            Ok((name.clone(), atlas.map_err(|error| error.key(&["atlas", name]))?))
        },
    );
    let light = manifest.sky.map_or(Light::DAY, |sky| sky.light());
    let rendered = used.par_iter().filter_map(|UsedVariant { id, variant, untinted, .. }| {
        let settings = manifest.pack[id.pack()].impostor_settings(manifest.output, light)?;
        let atlas = impostor::build(executor, id, variant, untinted, settings)
            .map_err(|error| error.key(&["pack", id.pack()]));
        Some(atlas.map(|atlas| (id.to_string(), atlas)))
    });
    Ok(Error::gather(painted.chain(rendered).collect::<Vec<_>>())?.into_iter().collect())
}

fn bake_textures(
    executor: &Executor,
    staging: &Staging,
    manifest: &Manifest,
    used: &[UsedVariant],
    atlases: &Atlases,
    ground: Option<&Material>,
) -> Result<Textures> {
    let of_variants =
        used.iter().map(|used| (used.id.pack(), User::Variant(used.id.as_str(), &used.variant)));
    let of_atlases = atlases.values().map(|atlas| (atlas.name.as_str(), User::Material(&atlas.material)));
    let users =
        of_variants.chain(of_atlases).chain(ground.map(|material| (TERRAIN, User::Material(material))));
    let mut limits = BTreeSet::from_iter(manifest.tier_settings().iter().map(TierSettings::max_texture));
    let largest = limits.pop_last().unwrap_or(u32::MAX);
    let request = |(owner, user)| {
        let mut output =
            manifest.pack.get(owner).map_or(manifest.output, |pack| pack.output(manifest.output));
        output.max_texture.0 = output.max_texture.0.min(largest);
        Request { owner, user, output }
    };
    Textures::bake(executor, staging, &Vec::from_iter(users.map(request)), &limits)
}

/// Adds the pictures and tables that later stages would miss, so that the user hears of all of them at once.
fn with_missing_files(manifest: &Manifest, sources: &Sources, mut error: Error) -> Error {
    for (key, path) in manifest.files() {
        if let Err(missing) = sources.locate(&path.0)
            && error.0.iter().all(|fault| fault.key != key)
        {
            error.0.extend(missing.key(&key).0);
        }
    }
    error
}
