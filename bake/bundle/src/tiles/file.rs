//! A tile's file: named sections. A loader skips those that it does not know.

use super::packing::{Packer, Unpacker};
use super::{Directory, Entry, TileGround, plants};
use crate::cover::Soil;
use crate::paint::{self, WeightMap};
use crate::reader::Error;
use crate::source::Cancel;
use crate::{Bundle, Malformed};
use std::collections::BTreeMap;

const MAGIC: &[u8] = b"bakeTILE";

/// The section of a [`super::TileGround`].
pub const GROUND: &str = "ground";
/// The section of [`super::plants`].
pub const PLANTS: &str = "plants";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sections(pub BTreeMap<String, Vec<u8>>);

impl Sections {
    /// Empty sections are left out.
    pub fn encode(&self) -> Vec<u8> {
        let mut packer = Packer(MAGIC.into());
        for (name, bytes) in self.0.iter().filter(|(_, bytes)| !bytes.is_empty()) {
            packer.bytes(name.as_bytes());
            packer.bytes(bytes);
        }
        packer.0
    }

    pub fn decode(file: &[u8]) -> Result<Self, Malformed> {
        let mut rest = Unpacker(file.strip_prefix(MAGIC).ok_or(Malformed("it is not a tile".into()))?);
        let mut sections = BTreeMap::new();
        while !rest.0.is_empty() {
            sections.insert(String::from_utf8_lossy(rest.bytes()?).into(), rest.bytes()?.into());
        }
        Ok(Self(sections))
    }

    /// Empty if there is no such section.
    pub fn get(&self, name: &str) -> &[u8] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

/// What one tile's file holds.
pub struct StoredTile {
    pub ground: Option<TileGround>,
    /// If its ground is painted.
    pub weights: Option<WeightMap>,
    /// Without those of its ancestors.
    pub plants: plants::Lists,
    pub soil: Soil,
    pub sections: Sections,
}

impl Directory {
    /// Reads, checks and decodes one of its tiles.
    pub fn read(&self, bundle: &Bundle, entry: &Entry, cancel: &Cancel) -> Result<StoredTile, Error> {
        let file = bundle.read_at_most(&entry.file, entry.bytes as usize, cancel);
        let file = file.map_err(|error| entry.error(bundle, error.cause))?;
        self.decode(entry, &file).map_err(|cause| entry.error(bundle, cause))
    }

    /// Checks and decodes the file of one of its tiles.
    pub fn decode(&self, entry: &Entry, file: &[u8]) -> Result<StoredTile, Malformed> {
        if file.len() as u64 != entry.bytes || Entry::checksum(file) != entry.crc32 {
            return Err(Malformed("it is damaged: it does not match its checksum".into()));
        }
        let (sections, terrain) = (Sections::decode(file)?, self.grid.terrain.as_ref());
        let ground = |terrain| TileGround::decode(sections.get(GROUND), terrain, entry.id());
        let ground = terrain.filter(|_| self.grid.has_ground(entry.id())).map(ground).transpose()?;
        let models = usize::from(terrain.is_some())..self.models.len();
        let plants = plants::decode(sections.get(PLANTS), models, entry.plants as usize)?;
        let soil = Soil::of_tile(&sections, || ground.as_ref()?.window())?;
        let layout = terrain.and_then(|terrain| terrain.weights).filter(|_| ground.is_some());
        let weights =
            layout.map(|layout| WeightMap::decode(sections.get(paint::SECTION), layout)).transpose()?;
        Ok(StoredTile { ground, weights, plants, soil, sections })
    }
}

impl Entry {
    /// An error about this tile of `bundle`.
    pub fn error(&self, bundle: &Bundle, cause: impl std::fmt::Display) -> Error {
        bundle.error(&self.file, format!("tile {}: {cause}", self.id()))
    }
}
