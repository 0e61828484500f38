//! A first landscape, from the models in the art folder.

mod hills;
mod landscape;
mod packs;
mod survey;

use crate::project::MANIFESTS;
use bake_build::sources::ART_FOLDER;
use bake_build::{Error, Result};
use bake_plant::role::Role;
use std::path::Path;

/// Beside the manifests.
pub const SCHEMA_FILE: &str = "bake.schema.json";

pub struct Starter {
    /// Commented, and bakes as it is.
    pub manifest: String,
    /// The path and the bytes of the heightmap that it names, if it has a landscape.
    pub heightmap: Option<(String, Vec<u8>)>,
    /// How many variants of each kind it has, in words.
    pub summary: String,
}

pub fn starter(root: &Path, name: &str) -> Result<Starter> {
    let (found, mut refused) = survey::art_folder(root);
    if found.is_empty() {
        let none = Error::new(format!("{ART_FOLDER}/ has no model that bake can read"))
            .hint(format!("put .glb, .gltf, .fbx or .obj files in {ART_FOLDER}/, and run this again"));
        refused.extend(none.0);
        return Err(Error(refused));
    }
    let packs = packs::sort(&found);
    let mut manifest = format!(
        "#:schema ./{SCHEMA_FILE}\n# `bake {name}` bakes this into out/{name}/. Metres, degrees, Y up.\n\nseed = 1\n"
    );
    manifest.extend(packs.iter().map(|pack| pack.table(root)));
    for fault in refused {
        let hint: String = fault.hint.iter().map(|hint| format!("\n{hint}")).collect();
        manifest += &comment(&format!("\nLeft out: {fault}{hint}"));
    }
    manifest += "\n# Trees, bushes and grass sway. Remove this table for still plants.\n[wind]\n";

    // Without a layer, each pack is shown as its file shows it.
    let has_landscape = packs.iter().any(|pack| pack.role != Role::Prop);
    let heightmap = has_landscape.then(|| (format!("{MANIFESTS}/{name}-hills.r16"), hills::heightmap()));
    manifest.extend(heightmap.iter().map(|(path, _)| landscape::tables(&packs, path)));
    let count = |alike: &[packs::Pack]| {
        format!(
            "{} {}",
            packs::plural(alike[0].role),
            alike.iter().map(|pack| pack.models.len()).sum::<usize>()
        )
    };
    let summary = Vec::from_iter(packs.chunk_by(|a, b| a.role == b.role).map(count)).join(", ");
    Ok(Starter { manifest, heightmap, summary })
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
