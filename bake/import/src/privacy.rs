//! Takes the folders of the artist's machine out of names and extras, where exporters leave them.

use crate::materials::SourceMaterial;
use crate::model::Credit;
use crate::scene::SourceScene;
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

/// The folders at the root of a Unix disk that hold people's work. An engine's own paths, such as `/Game/Oak`, stay.
const ROOTS: &[&str] = &[
    "Users", "home", "root", "mnt", "media", "Volumes", "tmp", "var", "private", "opt", "srv", "net", "run",
];
const ART_EXTENSIONS: &[&str] = &[
    "blend", "fbx", "obj", "mtl", "gltf", "glb", "bin", "dae", "max", "ma", "mb", "c4d", "skp", "spm", "usd",
    "usdz", "png", "jpg", "jpeg", "tga", "tif", "tiff", "bmp", "exr", "psd", "dds", "webp", "ktx2",
];
const SEPARATORS: [char; 2] = ['/', '\\'];

/// Cleans all the text of a file that can reach a bundle, and notes if there was anything to take out.
pub fn hide_folders(scene: &mut SourceScene, drafts: &mut [SourceMaterial]) {
    let mut cleaner = Cleaner { found_any: false };
    for node in &mut scene.nodes {
        cleaner.text(&mut node.name);
        node.extras.iter_mut().for_each(|extras| cleaner.shared(extras));
    }
    for source in &mut scene.meshes {
        cleaner.text(&mut source.name);
        let mesh = Arc::make_mut(&mut source.mesh);
        mesh.extras.iter_mut().for_each(|extras| cleaner.value(extras));
        for primitive in &mut mesh.primitives {
            primitive.extras.iter_mut().for_each(|extras| cleaner.value(extras));
            primitive.alternatives.iter_mut().for_each(|(name, _)| cleaner.text(name));
        }
    }
    for draft in drafts {
        let mut material = json!(draft.gltf);
        cleaner.value(&mut material);
        draft.gltf = Deserialize::deserialize(material).unwrap_or_else(|_| draft.gltf.clone());
        draft.textures.iter_mut().flatten().for_each(|texture| cleaner.text(&mut texture.image.name));
    }
    let Credit { title, author, licence, copyright, source, .. } = &mut scene.credit;
    [title, author, licence, copyright, source].into_iter().flatten().for_each(|text| cleaner.text(text));
    if cleaner.found_any {
        scene.notes.insert(
            "the folders of the machine that exported it are left out of its names and extras".into(),
        );
    }
}

struct Cleaner {
    found_any: bool,
}

impl Cleaner {
    fn text(&mut self, text: &mut String) {
        if let Some(clean) = without_folders(text) {
            (*text, self.found_any) = (clean, true);
        }
    }

    fn value(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(values) => values.iter_mut().for_each(|value| self.value(value)),
            Value::Object(object) => {
                let clean = |(mut key, mut value)| {
                    self.text(&mut key);
                    self.value(&mut value);
                    (key, value)
                };
                *object = std::mem::take(object).into_iter().map(clean).collect();
            }
            _ => {}
        }
    }

    /// The instances of a node share its extras, and go on doing so if those are clean.
    fn shared(&mut self, extras: &mut Arc<Value>) {
        let mut clean = Value::clone(extras);
        self.value(&mut clean);
        if clean != **extras {
            *extras = Arc::new(clean);
        }
    }
}

/// `None` if there is no such path in `text`. Of one that leads to a file of art, the file's name stays.
fn without_folders(text: &str) -> Option<String> {
    if !text.contains(SEPARATORS) {
        return None;
    }
    let mut clean = String::new();
    // Folders have spaces in their names, so a path ends only where none can go on.
    for piece in text.split_inclusive(['\n', '\r', '\t', '"', '|', ';', '<', '>']) {
        let starts = piece.char_indices().filter(|&(at, _)| !piece[..at].ends_with(is_inside_a_word));
        let last = &piece[piece.rfind(SEPARATORS).map_or(0, |at| at + 1)..];
        let is_art = last.split('.').skip(1).any(|rest| {
            let extension = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            ART_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
        });
        match starts.map(|(at, _)| at).find(|&at| begins_a_path(&piece[at..], is_art)) {
            None => clean += piece,
            Some(at) if is_art => clean.extend([&piece[..at], last]),
            Some(at) => {
                clean.extend([&piece[..at], "…", last.trim_start_matches(|c| !"\n\r\t\"|;<>".contains(c))])
            }
        }
    }
    (clean != text).then_some(clean)
}

fn is_inside_a_word(before: char) -> bool {
    before.is_alphanumeric() || "/\\:.-".contains(before)
}

fn begins_a_path(text: &str, leads_to_art: bool) -> bool {
    let is_drive =
        matches!(text.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let is_marked = ["\\\\", "file:/", "~/", "~\\"].iter().any(|mark| text.starts_with(mark));
    let is_rooted = text.starts_with('/') || text.starts_with("../") || text.starts_with("..\\");
    let is_known = || {
        let first = text.split(SEPARATORS).find(|folder| !matches!(*folder, "" | "..")).unwrap_or_default();
        ROOTS.contains(&first)
    };
    is_drive || is_marked || is_rooted && !text.starts_with("/ ") && (leads_to_art || is_known())
}

#[cfg(test)]
mod tests {
    use super::without_folders;

    #[test]
    fn folders_go_and_other_text_stays() {
        for (text, expected) in [
            (r"C:\Users\ann\Secret Client\bark.png", "bark.png"),
            (r"made from D:/work/oak.blend (v2)", "made from oak.blend (v2)"),
            (r"\\studio\projects\X\oak.FBX", "oak.FBX"),
            ("/home/ann.lee", "…"),
            ("a = \"/Users/ann/Trees\"; b = \"~/leaf.tga\"", "a = \"…\"; b = \"leaf.tga\""),
            ("file:///data/ann/leaf.jpg.001", "leaf.jpg.001"),
            ("//../../ann/textures/leaf.png", "leaf.png"),
        ] {
            assert_eq!(without_folders(text).as_deref(), Some(expected));
        }
        for text in [
            "Oak/Leaves",
            "/Game/Trees/Oak.Oak",
            "https://example.com/home/oak.glb",
            "1/2 and 3 / 4",
            "maps/bark.png",
        ] {
            assert_eq!(without_folders(text), None, "{text}");
        }
    }
}
