//! The action that imports a pack, and its steps in their order.

use crate::assign::Assigned;
use crate::merge::{self, Merger};
use crate::model::{self, Pack};
use crate::scene::{SceneNode, SourceScene};
use crate::{
    ImportSettings, chains, fbx, gltf, materials, names, obj, plants, privacy, settle, shapes, units,
};
use bake_build::{
    Action, Caching, Context, Error, Executor, Result, SourceFile, Sources, did_you_mean, parallel,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
struct Import {
    models: Vec<SourceFile>,
    /// For each model, what it is called if its own name says nothing.
    titles: Vec<Option<String>>,
    /// With the paths under which its pictures were found.
    settings: ImportSettings,
}

/// Reads the files of a pack and finds their variants.
pub fn pack(executor: &Executor, name: &str, settings: &ImportSettings) -> Result<Pack> {
    let sources = executor.sources;
    let found = Error::gather(settings.source.0.iter().map(|path| sources.find(path))).map_err(at_source)?;
    let mut seen = HashSet::new();
    let paths: Vec<_> = found.iter().flatten().filter(|&path| seen.insert(path)).collect();
    let models =
        Error::gather(paths.par_iter().map(|&path| sources.open_found(path.clone())).collect::<Vec<_>>());
    let (models, mut settings) = Error::both(models, with_found_pictures(sources, settings.clone()))?;
    // A model that is baked by itself has no folder in its path, and its pack has that folder's name.
    let title = |SourceFile { path, .. }: &SourceFile| match path.contains('/') {
        true => names::file_title(path).map(str::to_owned),
        false => names::file_title(&format!("{name}/{path}")).map(str::to_owned),
    };
    let titles = models.iter().map(title).collect();
    for listed in settings.variants.iter_mut().flatten() {
        *listed = listed.strip_prefix(&format!("{name}/")).unwrap_or(listed).into();
    }

    let mut pack = executor.run(name, Import { models, titles, settings })?;
    let materials = pack.variants.par_iter_mut().flat_map_iter(|variant| &mut variant.materials);
    let textures = materials.flat_map_iter(|material| &mut Arc::make_mut(material).textures);
    let opened: Vec<_> = textures.map(|texture| texture.image.pixels.open(sources)).collect();
    // Many variants share a picture, which is one fault.
    let mut named = HashSet::new();
    Error::any(opened.into_iter().filter_map(Result::err).filter(|error| named.insert(error.to_string())))?;
    Ok(pack)
}

/// The nodes of a glTF's default scene, parents before children. Its geometry is not read.
pub fn scene_nodes(context: &Context, file: &SourceFile) -> Result<Vec<SceneNode>> {
    gltf::read_nodes(context, file).map_err(|error| error.file(&file.path))
}

fn with_found_pictures(sources: &Sources, mut settings: ImportSettings) -> Result<ImportSettings> {
    let pictures = settings.material.iter_mut().flat_map(|(name, material)| {
        material.pictures().map(move |(key, path)| (["material", name, key], path))
    });
    Error::gather(pictures.map(|(key, path)| {
        sources.open(&path.0).map(|file| path.0 = file.path).map_err(|error| error.key(&key))
    }))?;
    Ok(settings)
}

fn at_source(error: Error) -> Error {
    error.key(&["source"])
}

impl Action for Import {
    const STAGE: &'static str = "import";
    type Output = Pack;

    fn run(&self, context: &Context) -> Result<Pack> {
        let assigned = Assigned::new(context, &self.settings)?;
        let import = |(file, title): (&SourceFile, &Option<String>)| {
            import_file(context, file, title, &self.settings, &assigned)
                .map_err(|error| error.file(&file.path))
        };
        let files =
            Error::gather(parallel::map_by_job(self.models.iter().zip(&self.titles).collect(), import))?;
        check_names(&files, &self.settings)?;

        let (mut pack, mut shapes) = (Pack::default(), Vec::new());
        for (model, file) in self.models.iter().zip(files) {
            pack.credits.push(file.credit);
            pack.notes.extend(file.notes.iter().map(|note| format!("{}: {note}", model.path)));
            shapes.extend(file.shapes);
        }
        if shapes.is_empty() {
            let error = Error::new("there is no mesh to bake").hint("export it with its meshes selected");
            return Err(if let [only] = &self.models[..] {
                error.file(&only.path)
            } else {
                at_source(error)
            });
        }
        if let Some((scale, note)) = units::doubt(shapes.iter().map(|(shape, _)| shape), &self.settings) {
            pack.likely_scale = Some(scale);
            pack.notes.push(note);
        }
        let variants: Vec<_> = chains::link(shapes)
            .into_par_iter()
            .map(|chain| surveyed(context, merge::finish(context, chain)?, self.settings.is_judged))
            .collect();
        pack.variants = variants.into_iter().collect::<Result<_>>()?;
        Ok(pack)
    }

    fn caching(&self) -> Caching {
        Caching::Output
    }
}

fn surveyed(context: &Context, variant: model::Variant, is_judged: bool) -> Result<model::Variant> {
    let lods = model::Model::load(context, &variant.lods, &[])?.lods;
    let is_needed = is_judged || lods.iter().any(|mesh| settle::needs_survey(&variant, mesh));
    let survey = model::Survey::of(if is_needed { &lods } else { &[] }, &variant.materials);
    Ok(model::Variant { survey, ..variant })
}

/// What one file adds to its pack.
struct ImportedFile {
    /// Those of LOD 0 have begun to be variants.
    shapes: Vec<(shapes::SourcePlant, Option<Merger>)>,
    credit: model::Credit,
    notes: BTreeSet<String>,
    material_names: Vec<String>,
    /// What `variants` may name. Gathered only if the manifest has that key.
    node_names: BTreeSet<String>,
}

fn import_file(
    context: &Context,
    file: &SourceFile,
    title: &Option<String>,
    settings: &ImportSettings,
    assigned: &Assigned,
) -> Result<ImportedFile> {
    let (mut scene, mut drafts) = read(context, file, settings)?;
    scene.title = title.clone();
    privacy::hide_folders(&mut scene, &mut drafts);
    scene.materials = materials::finish(drafts, &mut scene.meshes, assigned, settings.keep_blend)?;
    scene.correct_axes(settings)?;
    scene.share_equal_meshes();
    let (plants, node_names) = plants::find(&mut scene, settings.variants.as_deref());
    let begin = |mut shape: shapes::SourcePlant| {
        let begun = (shape.level == 0).then(|| Merger::begin(context, &mut shape)).transpose()?;
        Ok((shape, begun))
    };
    let shapes: Vec<_> = shapes::gather(&mut scene, plants)?.into_par_iter().map(begin).collect();
    Ok(ImportedFile {
        material_names: scene.materials.iter().filter_map(|material| material.gltf.name.clone()).collect(),
        node_names,
        shapes: shapes.into_iter().collect::<Result<_>>()?,
        credit: scene.credit,
        notes: scene.notes,
    })
}

fn read(
    context: &Context,
    file: &SourceFile,
    settings: &ImportSettings,
) -> Result<(SourceScene, Vec<materials::SourceMaterial>)> {
    let bytes = context.read(file.blob)?;
    let extension =
        file.path.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase());
    let export = "in Blender choose File > Export > glTF 2.0, and bake the .glb that it writes";
    match extension.as_str() {
        _ if bytes.starts_with(b"BLENDER") || extension == "blend" => {
            Err(Error::new("bake does not read .blend files").hint(export))
        }
        _ if fbx::is_fbx(&bytes) || extension == "fbx" => fbx::read(context, file, &bytes, settings),
        "obj" => obj::read(context, file, &bytes, settings),
        _ => gltf::read(context, file, &bytes, settings.freeze),
    }
}

/// A name in the manifest that matches nothing is a mistake, which would otherwise pass in silence.
fn check_names(files: &[ImportedFile], settings: &ImportSettings) -> Result<()> {
    let nodes: BTreeSet<&str> = files.iter().flat_map(|file| &file.node_names).map(String::as_str).collect();
    let materials = files.iter().flat_map(|file| &file.material_names).map(String::as_str).collect();
    let check = |kind: &str, name: &str, valid: &BTreeSet<&str>, key: [&str; 2]| {
        let unknown = || Error::new(format!("the pack has no {kind} `{name}`")).key(&key);
        valid.get(name).map(drop).ok_or_else(|| unknown().hint(did_you_mean(name, valid.iter().copied())))
    };
    let listed = settings.variants.iter().flatten().enumerate();
    let listed =
        listed.map(|(index, name)| check("variant or node", name, &nodes, ["variants", &index.to_string()]));
    let assigned =
        settings.material.keys().map(|name| check("material", name, &materials, ["material", name]));
    Error::gather(listed.chain(assigned)).map(drop)
}
