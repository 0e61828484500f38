//! Source files to variants.
//!
//! Each file is read into a [`Scene`], whose nodes are grouped into [`plants`]. Plants that repeat become one
//! [`shapes::Shape`], and the shapes of all files are joined with their LODs, named, and made into variants.

mod boxes;
mod chains;
mod gltf;
mod limits;
mod materials;
mod merge;
pub mod model;
mod names;
mod obj;
mod pivot;
mod plants;
mod repair;
mod scene;
mod settings;
mod shapes;
mod specular;
mod tangents;

pub use settings::{ImportSettings, MaterialSettings, Up};

use bake_build::sources::Sources;
use bake_build::steps::Stage;
use bake_build::{Error, Result, did_you_mean};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use scene::Scene;
use std::collections::{BTreeSet, HashSet};

pub const STAGE: Stage = Stage { name: "import", version: 1 };

/// A node of a glTF scene.
#[derive(Clone, Debug)]
pub struct SceneNode {
    /// Empty if it has none.
    pub name: String,
    /// From the node's space to the world's.
    pub transform: DAffine3,
    pub parent: Option<usize>,
    /// The least and greatest corner of its mesh, in its own space, as the file states them.
    pub mesh_box: Option<[DVec3; 2]>,
    /// Whether it only stands for its GPU instances, which are nodes of their own.
    pub is_template: bool,
}

/// Reads the files of a pack and finds their variants.
pub fn pack(sources: &Sources, settings: &ImportSettings) -> Result<model::Pack> {
    let at_source = |error: Error| error.key(&["source"]);
    let found = Error::gather(settings.source.0.iter().map(|path| sources.find(path))).map_err(at_source)?;
    let mut seen = HashSet::new();
    let paths: Vec<_> = found.iter().flatten().filter(|&path| seen.insert(path)).collect();
    let assigned = materials::Assigned::open(sources, settings)?;

    let import = |path: &&String| import_file(sources, path, settings, &assigned).map_err(|e| e.file(path));
    let files = Error::gather(paths.par_iter().map(import).collect::<Vec<_>>())?;
    check_names(&files, settings)?;

    let (mut pack, mut shapes) = (model::Pack::default(), Vec::new());
    for (path, file) in paths.iter().zip(files) {
        pack.credits.push(file.credit);
        pack.notes.extend(file.notes.iter().map(|note| format!("{path}: {note}")));
        shapes.extend(file.shapes);
    }
    if shapes.is_empty() {
        let error = Error::new("there is no mesh to bake").hint("export it with its meshes selected");
        return Err(if let [only] = paths[..] { error.file(only) } else { at_source(error) });
    }
    pack.variants = chains::link(shapes).into_par_iter().map(merge::variant).collect::<Result<_>>()?;
    Ok(pack)
}

/// The nodes of a glTF's default scene, parents before children. Its geometry is not read.
pub fn scene_nodes(sources: &Sources, path: &str) -> Result<Vec<SceneNode>> {
    let blob = sources.open(path)?;
    gltf::read_nodes(sources, &blob).map_err(|error| error.file(&blob.path))
}

/// What one file adds to its pack.
struct File {
    shapes: Vec<shapes::Shape>,
    credit: model::Credit,
    notes: BTreeSet<String>,
    material_names: Vec<String>,
    /// What `variants` may name. Gathered only if the manifest has that key.
    node_names: BTreeSet<String>,
}

fn import_file(
    sources: &Sources,
    path: &str,
    settings: &ImportSettings,
    assigned: &materials::Assigned,
) -> Result<File> {
    let (mut scene, drafts) = read(sources, path, settings)?;
    scene.materials = materials::finish(drafts, &mut scene.meshes, assigned, settings.keep_blend)?;
    scene.correct_axes(settings)?;
    scene.share_equal_meshes();
    let plants = plants::find(&mut scene, settings.variants.as_deref());
    Ok(File {
        material_names: scene.materials.iter().filter_map(|material| material.gltf.name.clone()).collect(),
        node_names: settings.variants.iter().flat_map(|_| plants::listable_names(&scene)).collect(),
        shapes: shapes::gather(&mut scene, plants)?,
        credit: scene.credit,
        notes: scene.notes,
    })
}

fn read(sources: &Sources, path: &str, settings: &ImportSettings) -> Result<(Scene, Vec<materials::Draft>)> {
    let blob = sources.open(path)?;
    let bytes = blob.bytes()?;
    let extension = path.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase());
    let export = "in Blender choose File > Export > glTF 2.0, and bake the .glb that it writes";
    match extension.as_str() {
        _ if bytes.starts_with(b"BLENDER") || extension == "blend" => {
            Err(Error::new("bake does not read .blend files").hint(export))
        }
        _ if bytes.starts_with(b"Kaydara FBX") || extension == "fbx" => {
            Err(Error::new("bake does not read FBX").hint(format!("import it into Blender; then {export}")))
        }
        "obj" => obj::read(sources, path, &bytes),
        _ => gltf::read(sources, path, &bytes, settings.freeze),
    }
}

/// A name in the manifest that matches nothing is a mistake, which would otherwise pass in silence.
fn check_names(files: &[File], settings: &ImportSettings) -> Result<()> {
    let nodes: BTreeSet<&str> = files.iter().flat_map(|file| &file.node_names).map(String::as_str).collect();
    let materials = files.iter().flat_map(|file| &file.material_names).map(String::as_str).collect();
    let check = |kind: &str, name: &str, valid: &BTreeSet<&str>, key: [&str; 2]| {
        let unknown = || Error::new(format!("the pack has no {kind} `{name}`")).key(&key);
        valid.get(name).map(drop).ok_or_else(|| unknown().hint(did_you_mean(name, valid.iter().copied())))
    };
    let listed = settings.variants.iter().flatten().enumerate();
    let listed = listed.map(|(index, name)| check("node", name, &nodes, ["variants", &index.to_string()]));
    let assigned =
        settings.material.keys().map(|name| check("material", name, &materials, ["material", name]));
    Error::gather(listed.chain(assigned)).map(drop)
}
