//! Finds the files that an OBJ or FBX names. Exporters write the paths of the artist's own disk, and packs are
//! rearranged before they are sold, so little but the file's name can be trusted.

use bake_build::sources::{ART_FOLDER, paths};
use bake_build::{Context, Error, Result};

/// Where packs and modelling tools keep pictures.
const FOLDERS: [&str; 9] = [
    "",
    "textures/",
    "texture/",
    "tex/",
    "maps/",
    "images/",
    "sourceimages/",
    "materials/",
    "materials/textures/",
];
/// What a picture may have been converted to, those with alpha first.
const EXTENSIONS: [&str; 6] = ["png", "tga", "tif", "webp", "jpg", "jpeg"];
/// Modelling tools read these, and bake does not. An export beside one is preferred.
const UNREADABLE: [&str; 4] = ["psd", "dds", "tx", "gif"];

/// The file that `from` calls `written`: at that path, or else beside `from`.
pub fn file(context: &Context, from: &str, written: &str) -> Result<String> {
    let written = written.trim_matches('"');
    let beside = |error| context.find_beside(from, file_name(written)).map_err(|_| error);
    context.find_beside(from, written).or_else(beside)
}

/// Like [`file`], but also in the usual folders of pictures, and then in another format.
pub fn picture(context: &Context, from: &str, written: &str) -> Result<String> {
    let written = written.trim_matches('"').replace('\\', "/");
    let (name, stem) = (file_name(&written), paths::stem(&written));
    // The lock lists every place that was tried in vain, so the likeliest come first.
    let own = (!paths::is_absolute(&written)).then(|| paths::folder(&written));
    let likely: Vec<String> =
        own.into_iter().chain(["", "textures/", "../textures/"]).map(String::from).collect();
    let search = |folders: &[String], name: &str| {
        folders.iter().find_map(|folder| context.find_beside(from, &format!("{folder}{name}")).ok())
    };
    let others = other_folders(paths::stem(from), &written);
    let named = || search(&likely, name).or_else(|| search(&others, name));
    let converted =
        |folders| EXTENSIONS.iter().find_map(|extension| search(folders, &format!("{stem}.{extension}")));
    let found = match UNREADABLE.contains(&&*name[stem.len()..].trim_start_matches('.').to_lowercase()) {
        true => converted(&likely).or_else(|| converted(&others)).or_else(named),
        false => named().or_else(|| converted(&likely)),
    };
    found.ok_or_else(|| {
        Error::new(format!("its picture `{name}` is neither beside it nor in a folder of textures")).hint(
            format!(
                "put the picture beside the model, or name another in the material's table of a manifest; \
             folders above the model's own are searched only inside {ART_FOLDER}/"
            ),
        )
    })
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Each with its final slash.
fn other_folders(model: &str, written: &str) -> Vec<String> {
    let last =
        written.rsplit('/').nth(1).filter(|last| !matches!(*last, "" | "." | "..") && !last.contains(':'));
    // SketchUp exports into a folder of the model's name, and FBX tools unpack into one.
    let own = last.into_iter().chain([model]).flat_map(|own| [format!("{own}/"), format!("textures/{own}/")]);
    let near: Vec<_> = own.chain([format!("{model}.fbm/")]).chain(FOLDERS.map(String::from)).collect();
    let above = near.iter().map(|folder| format!("../{folder}"));
    near.iter().cloned().chain(above).chain(["../../textures/".into()]).collect()
}
