//! A first manifest, from the models in the art folder.

use bake_build::sources::{ART_FOLDER, paths};
use bake_build::values::Paths;
use bake_build::{Error, Executor, Result, Sources, files, text};
use bake_import::ImportSettings;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Beside the manifests.
pub const SCHEMA_FILE: &str = "bake.schema.json";
/// Those that bake cannot read are tried too, so that the manifest says what to do about them.
const MODEL_EXTENSIONS: [&str; 5] = ["glb", "gltf", "obj", "fbx", "blend"];

/// What importing one file showed.
struct Found {
    path: String,
    variants: Vec<String>,
    height: f32,
    likely_scale: Option<f64>,
    needs_freeze: bool,
}

/// A commented manifest that bakes as it is. A model in the art folder itself is a pack, and so is each
/// folder of models.
pub fn manifest(root: &Path, name: &str) -> Result<String> {
    let listed = files::list(&root.join(ART_FOLDER)).unwrap_or_default();
    let paths = listed.iter().map(|path| format!("{ART_FOLDER}/{}", text::composed(&files::portable(path))));
    let models: Vec<_> =
        paths.filter(|path| !path.contains("/.") && MODEL_EXTENSIONS.contains(&&*extension(path))).collect();
    let (mut packs, mut refused) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for tried in models.par_iter().map(|path| try_import(root, path)).collect::<Vec<_>>() {
        match tried {
            Ok(found) => packs.entry(group(&found.path).to_owned()).or_default().push(found),
            Err(error) => refused.extend(error.0),
        }
    }
    if packs.is_empty() {
        let none = Error::new(format!("{ART_FOLDER}/ has no model that bake can read"))
            .hint(format!("put .glb, .gltf, .fbx or .obj files in {ART_FOLDER}/, and run this again"));
        return Err(Error([refused, none.0].concat()));
    }

    let mut text = format!(
        "#:schema ./{SCHEMA_FILE}\n# `bake {name}` bakes this into out/{name}/. Metres, degrees, Y up.\n\nseed = 1\n"
    );
    let mut names = BTreeSet::new();
    for (group, found) in &packs {
        let base = pack_name(group);
        let name = (1..)
            .map(|n| if n == 1 { base.clone() } else { format!("{base}-{n}") })
            .find(|name| !names.contains(name));
        let name = name.expect("some number is free");
        text += &pack_table(root, &name, found);
        names.insert(name);
    }
    for fault in refused {
        text += &comment(&format!(
            "\nLeft out: {fault}{}",
            fault.hint.iter().map(|hint| format!("\n{hint}")).collect::<String>()
        ));
    }
    let everything = toml::Value::from(names.iter().map(|name| format!("{name}/*")).collect::<Vec<_>>());
    Ok(text
        + "\n# Trees, bushes and grass sway. Remove this table for still plants.\n[wind]\n\n\
           # Without a layer, each pack is shown as its file shows it. Uncomment this one for a forest.\n"
        + &comment(&format!(
            "[layer.forest]\nvariants = {everything}\ncount = 500\nradius = 80\nspacing = 3\nscale = [0.8, 1.3]"
        )))
}

fn try_import(root: &Path, path: &str) -> Result<Found> {
    let sources = Sources::new(root, root);
    let executor = Executor::uncached(&sources);
    let import = |freeze| {
        bake_import::pack(
            &executor,
            path,
            &ImportSettings { source: Paths(vec![path.into()]), freeze, ..ImportSettings::default() },
        )
    };
    let (pack, needs_freeze) = match import(false) {
        Ok(pack) => (pack, false),
        Err(_) => (import(true).map_err(|error| error.file(path))?, true),
    };
    let height = pack.variants.iter().map(|variant| variant.extent.max.y).fold(0.0, f32::max);
    Ok(Found {
        path: path.into(),
        variants: pack.variants.into_iter().map(|v| v.name).collect(),
        height,
        likely_scale: pack.likely_scale,
        needs_freeze,
    })
}

fn pack_table(root: &Path, name: &str, found: &[Found]) -> String {
    let paths: Vec<_> = found.iter().map(|found| found.path.clone()).collect();
    let glob = format!("{}*.{}", glob::Pattern::escape(paths::folder(&paths[0])), extension(&paths[0]));
    let source: toml::Value = match &paths[..] {
        [only] => only.as_str().into(),
        _ if Sources::new(root, root).search(&glob).is_ok_and(|matched| matched == paths) => glob.into(),
        _ => paths.into(),
    };
    let variants: Vec<_> = found.iter().flat_map(|found| &found.variants).map(String::as_str).collect();
    let more = if variants.len() > 6 { format!(" and {} more", variants.len() - 6) } else { String::new() };
    let height = found.iter().map(|found| found.height).fold(0.0, f32::max);
    let mut text = comment(&format!(
        "\n{}{more}; up to {height:.1} m tall",
        variants[..variants.len().min(6)].join(", ")
    ));
    text += &format!("[pack.{name}]\nsource = {source}\n");
    if found.iter().any(|found| found.needs_freeze) {
        text += "freeze = true          # it is skinned or animated, so its default pose is baked\n";
    }
    if let Some(scale) = found.iter().find_map(|found| found.likely_scale) {
        text += &format!("# scale = {scale:<12} # its size can hardly be in metres\n");
    }
    text + "# lods = [0.25, 0.1]   # simpler meshes for the distance\n# billboard = true     # and a picture beyond them\n"
}

/// The file itself if it lies directly in the art folder, or else its folder.
fn group(path: &str) -> &str {
    let folder = paths::folder(path).trim_end_matches('/');
    if folder == ART_FOLDER { path } else { folder }
}

/// A bare TOML key from a group's path.
fn pack_name(group: &str) -> String {
    let part =
        Path::new(group.rsplit('/').find(|part| !bake_import::is_format_folder(part)).unwrap_or(group));
    let stem = part.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> = stem
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { "models".into() } else { words.join("-") }
}

fn extension(path: &str) -> String {
    path.rsplit('.').next().unwrap_or_default().to_lowercase()
}

/// Every line of `text` as a TOML comment, whatever the names in it hold.
fn comment(text: &str) -> String {
    let line = |line: &str| {
        if line.is_empty() { "\n".into() } else { format!("# {}\n", line.replace(char::is_control, " ")) }
    };
    text.split('\n').map(line).collect()
}
