//! A tier's covers, ready to grow.

use super::{Cover, Region, SECTION};
use crate::Bundle;
use crate::Malformed;
use crate::ground::Ground;
use crate::index::{INDEX_FILE, Layer, Tier};
use crate::reader::{Error, Scene};
use crate::tiles::Sections;
use std::collections::BTreeMap;

#[derive(Debug, Default)]
pub struct Covers {
    pub kinds: Vec<Kind>,
    /// In a tier without tiles, the whole world's.
    pub soil: Soil,
}

/// One cover.
#[derive(Debug, PartialEq)]
pub struct Kind {
    pub name: String,
    pub cover: Cover,
    /// It has a `draw_distance`.
    pub layer: Layer,
    /// For each of the cover's variants, its model in [`Scene::batches`]. A hidden one has none.
    pub batches: Vec<Option<usize>>,
}

/// What covers grow from, in one tile or in all of a world without tiles.
#[derive(Debug, Default)]
pub struct Soil {
    /// By cover.
    pub regions: BTreeMap<String, Region>,
    /// `None` stands for y = 0.
    pub ground: Option<Ground>,
}

impl Covers {
    /// Moves the models of the tier's covers to the end of the scene's batches.
    pub(crate) fn open(bundle: &Bundle, tier: &Tier, scene: &mut Scene) -> Result<Self, Error> {
        let (mut covers, first) = (Self::default(), scene.batches.len());
        scene.batches.append(&mut scene.cover_models);
        for (name, cover) in &tier.covers {
            let fault = |file: &str, cause| bundle.error(file, format!("cover `{name}`: {cause}"));
            let layer = bundle.index.layers.get(name).cloned().unwrap_or_default();
            cover.check(layer.draw_distance).map_err(|cause| fault(INDEX_FILE, cause))?;
            let model = |variant: &super::CoverVariant| {
                let is_model = |&index: &usize| {
                    let extras = &scene.batches[index].extras;
                    extras.layer == *name && extras.variant == variant.name
                };
                let missing = || fault(&tier.file, Malformed(format!("`{}` has no node", variant.name)));
                (!variant.hidden)
                    .then(|| (first..scene.batches.len()).find(is_model).ok_or_else(missing))
                    .transpose()
            };
            let batches = cover.variants.iter().map(model).collect::<Result<_, _>>()?;
            if let Some(file) = &cover.file {
                let region = Region::decode(&bundle.read(file)?).map_err(|cause| fault(file, cause))?;
                covers.soil.regions.insert(name.clone(), region);
            }
            covers.kinds.push(Kind { name: name.clone(), cover: cover.clone(), layer, batches });
        }
        covers.soil.ground = scene.ground.as_ref().filter(|_| !covers.soil.regions.is_empty()).cloned();
        Ok(covers)
    }

    /// Whether a batch is the model of some cover's variant.
    pub fn has_model(&self, batch: usize) -> bool {
        self.kinds.iter().any(|kind| kind.batches.contains(&Some(batch)))
    }
}

impl Soil {
    /// `ground` is asked for only if the tile has any cover.
    pub(crate) fn of_tile(
        sections: &Sections,
        ground: impl FnOnce() -> Option<Ground>,
    ) -> Result<Self, Malformed> {
        let region = |(section, bytes): (&String, &Vec<u8>)| {
            let name = section.strip_prefix(SECTION)?;
            let region = Region::decode(bytes).map_err(|cause| Malformed(format!("cover `{name}`: {cause}")));
            Some(region.map(|region| (name.to_owned(), region)))
        };
        let regions: BTreeMap<_, _> = sections.0.iter().filter_map(region).collect::<Result<_, _>>()?;
        Ok(Self { ground: if regions.is_empty() { None } else { ground() }, regions })
    }
}
