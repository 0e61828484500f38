//! The far forest's pictures, rendered from the 3D firs by bake's own renderer so that near and far match.

use bake_build::values::Paths;
use bake_build::{Executor, Result, Sources};
use bake_import::model::Model;
use bake_plant::impostor;
use image::{RgbaImage, imageops};
use std::path::Path;

const FRAME: [u32; 2] = [256, 512];
const YAWS: [f32; 2] = [0.0, 100.0];
/// The `height` of the atlases in the manifest.
const HEIGHT: f32 = 19.7;
/// An atlas's default `cutoff`.
const CUTOFF: f32 = 0.5;

/// Every view of each of the `trees` of the pack `file`, in one row. `folder` is absolute.
pub fn render(folder: &Path, file: &str, trees: [&str; 2]) -> Result<RgbaImage> {
    let settings = bake_import::ImportSettings {
        source: Paths(vec![file.into()]),
        variants: Some(trees.map(String::from).into()),
        ..Default::default()
    };
    let sources = Sources::new(folder, folder);
    let executor = Executor::uncached(&sources);
    let (pack, context) = (bake_import::pack(&executor, file, &settings)?, executor.context());
    let views = pack.variants.iter().flat_map(|tree| YAWS.map(|yaw| (tree, yaw)));
    let mut atlas = RgbaImage::new(FRAME[0] * (trees.len() * YAWS.len()) as u32, FRAME[1]);
    for (column, (tree, yaw)) in (0..).zip(views) {
        let model = Model::load(&context, &tree.lods, &tree.appearance())?;
        let frame = impostor::baked_view(&context, &model, yaw, FRAME, HEIGHT, CUTOFF)?;
        imageops::replace(&mut atlas, &frame, (column * FRAME[0]).into(), 0);
    }
    Ok(atlas)
}
