//! The bytes of a source, fixed by their hash.

use crate::steps::Input;
use crate::{Error, Result};
use bake_bundle::Hash;
use bytes::Bytes;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// A source file, a part of one, or something made from several. Cheap to clone.
#[derive(Clone)]
pub struct Blob {
    /// The file to name in messages: relative to the project root, with forward slashes.
    pub path: String,
    pub hash: Hash,
    pub size: u64,
    pub(super) content: Content,
    /// For something made: the files that it was made from.
    pub(super) made_from: Option<BTreeSet<String>>,
}

#[derive(Clone)]
pub(super) enum Content {
    Memory(Bytes),
    /// Read again when needed, so that memory does not grow with the size of the project.
    Disk(PathBuf),
}

impl Blob {
    /// Bytes that lie inside the file `path`, such as an image in a GLB.
    pub fn inside(path: &str, bytes: Bytes) -> Self {
        let (hash, size) = (Hash::of(&bytes), bytes.len() as u64);
        Self { path: path.into(), hash, size, content: Content::Memory(bytes), made_from: None }
    }

    /// Bytes that a step made from `files`, such as a rendered atlas.
    pub fn made(name: &str, bytes: Bytes, files: BTreeSet<String>) -> Self {
        Self { made_from: Some(files), ..Self::inside(name, bytes) }
    }

    /// Exactly the bytes that were hashed.
    pub fn bytes(&self) -> Result<Bytes> {
        match &self.content {
            Content::Memory(bytes) => Ok(bytes.clone()),
            Content::Disk(path) => match std::fs::read(path) {
                Ok(bytes) if Hash::of(&bytes) == self.hash => Ok(bytes.into()),
                _ => Err(Error::new("it changed during the bake").file(&self.path).hint("bake again")),
            },
        }
    }

    /// The content as text: UTF-8, or UTF-16 with a byte-order mark.
    pub fn text(&self) -> Result<String> {
        decode_text(&self.bytes()?).map_err(|error| error.file(&self.path))
    }

    pub fn input(&self) -> Input {
        Input { hash: self.hash, files: self.made_from.clone().unwrap_or_else(|| [self.path.clone()].into()) }
    }
}

impl std::fmt::Debug for Blob {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} ({} bytes)", self.path, self.size)
    }
}

/// Text from UTF-8, or from UTF-16 with a byte-order mark.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::new("it is not UTF-8 text").hint("save it as UTF-8")),
    }
}

/// Like [`decode_text`], for what old Windows exporters write: whatever is not Unicode is taken as Western.
pub fn decode_legacy_text(bytes: &[u8]) -> String {
    decode_text(bytes).unwrap_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned())
}
