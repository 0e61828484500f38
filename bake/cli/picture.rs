//! Saves screenshots and contact sheets, over no file but an earlier one of their kind.

use crate::context::Context;
use bake_build::{Error, Result, files};
use bake_viewer::RgbaImage;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

/// The text in a PNG by which bake knows its own pictures.
const MARK: (&str, &str) = ("Software", "bake viewer");

/// A place where a picture may be saved.
pub struct Destination(PathBuf);

impl Destination {
    /// A file that the user named. It is checked before anything is drawn.
    pub fn named(context: &Context, file: &Path) -> Result<Self> {
        let destination = Self::own(context, file)?;
        let is_free = file.metadata().map_or(true, |metadata| metadata.is_file() && metadata.len() == 0);
        if is_free || is_marked(file) {
            return Ok(destination);
        }
        Err(Error::new(format!("{} exists, and is not a picture that bake saved", file.display()))
            .hint("choose another name, or delete it"))
    }

    /// A file whose name is bake's own.
    pub fn own(context: &Context, file: &Path) -> Result<Self> {
        match context.project.reader_of(file) {
            Some(name) => {
                Err(Error::new(format!("{} is a source of `{name}`", file.display()))
                    .hint("choose another name"))
            }
            None => Ok(Self(file.into())),
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn save(&self, image: &RgbaImage) -> Result<()> {
        let write = || {
            self.0.parent().map_or(Ok(()), fs::create_dir_all)?;
            files::replace(&std::path::absolute(&self.0)?, &[encode(image)?])
        };
        write().map_err(|cause| Error::io("write", &self.0, cause))
    }
}

pub fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_png =
        |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    Some(text.into()).filter(is_png).ok_or("the name must end in `.png`")
}

fn encode(image: &RgbaImage) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk(MARK.0.into(), MARK.1.into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image)?;
    writer.finish().map(|()| bytes)
}

fn is_marked(file: &Path) -> bool {
    let open = || png::Decoder::new(BufReader::new(File::open(file).ok()?)).read_info().ok();
    file.is_file()
        && open().is_some_and(|png| {
            png.info()
                .uncompressed_latin1_text
                .iter()
                .any(|chunk| (chunk.keyword.as_str(), chunk.text.as_str()) == MARK)
        })
}
