//! What would not fit in memory, or in a loader, is refused before the work is done.

use bake_build::{Error, Result};
use bake_bundle::limits::MAX_TIER_BYTES;
use bake_bundle::stream::Encoding;

/// With plain geometry each plant of each tier is a node, and takes about 5 kB while it bakes.
const PLAIN_NODES: usize = 1_000_000;
/// Of all layers together. So many nodes fill a glTF of the largest size that loaders read.
const ALL_PLAIN_NODES: usize = 2_000_000;
/// The instanced batches of a layer over all tiers, which take about 10 kB each.
const BATCHES: usize = 200_000;
/// The finest tiles of one tier.
const TILES: f64 = 250_000.0;
/// The least that a loader decodes for each instance, and for each tree of a merged batch.
const INSTANCE_BYTES: u64 = 160;
const TREE_BYTES: u64 = 320;
/// A layer's mirrored and sheared copies of meshes, once decoded.
const RESHAPED_BYTES: u64 = 1 << 30;

/// How many plants a layer has.
pub struct LayerSize<'a> {
    pub name: &'a str,
    /// The manifest key that decides it, if one does.
    pub key: Option<&'a str>,
    /// By tier.
    pub counts: &'a [usize],
    /// Whether all are far billboards.
    pub is_merged: bool,
}

pub fn check_plants(layers: &[LayerSize], encoding: Encoding, tiers: &[String]) -> Result<()> {
    let nodes = |layer: &LayerSize| match encoding == Encoding::Plain && !layer.is_merged {
        true => layer.counts.iter().sum(),
        false => 0,
    };
    let all = layers.iter().map(nodes).sum();
    if let Some(layer) = layers.iter().max_by_key(|layer| nodes(layer)) {
        for (nodes, limit) in [(nodes(layer), PLAIN_NODES), (all, ALL_PLAIN_NODES)] {
            if nodes > limit {
                let cause = format!("with plain geometry these are {nodes} nodes, over the limit of {limit}");
                let hint = "lower the count, or use `geometry = \"meshopt\"`, which instances them";
                return Err(layer.blame(Error::new(cause).hint(hint)));
            }
        }
    }
    for (index, tier) in tiers.iter().enumerate() {
        let bytes = |layer: &LayerSize| {
            layer.counts[index] as u64 * if layer.is_merged { TREE_BYTES } else { INSTANCE_BYTES }
        };
        let all: u64 = layers.iter().map(bytes).sum();
        if let Some(layer) = layers.iter().max_by_key(|layer| bytes(layer)).filter(|_| all > MAX_TIER_BYTES) {
            let cause = format!(
                "tier `{tier}` would decode to {all} bytes or more, and loaders read at most {MAX_TIER_BYTES}"
            );
            return Err(layer.blame(
                Error::new(cause).hint("lower the count, or split the landscape into several bundles"),
            ));
        }
    }
    Ok(())
}

/// The most plants that one layer of a bundle without tiles can have.
pub fn most_plants(encoding: Encoding, is_merged: bool, tiers: usize) -> usize {
    match encoding {
        _ if is_merged => (MAX_TIER_BYTES / TREE_BYTES) as usize,
        Encoding::Plain => PLAIN_NODES / tiers,
        Encoding::Meshopt => (MAX_TIER_BYTES / INSTANCE_BYTES) as usize,
    }
}

pub fn check_tiles(tiles: f64) -> Result<()> {
    if tiles <= TILES {
        return Ok(());
    }
    let error = Error::new(format!("this makes {tiles:.0} tiles or more, and the limit is {TILES}"));
    Err(error.hint("each is a file: make them larger").key(&["output", "tile_size"]))
}

pub fn check_batches(batches: usize) -> Result<()> {
    if batches <= BATCHES {
        return Ok(());
    }
    Err(Error::new(format!("this makes {batches} batches over all tiers, and the limit is {BATCHES}"))
        .hint("each variant in each cell is a draw: make the cells larger")
        .key(&["cell_size"]))
}

pub fn check_reshaped(copies: usize, bytes: u64) -> Result<()> {
    if bytes <= RESHAPED_BYTES {
        return Ok(());
    }
    Err(Error::new(format!("its {copies} differently sheared plants need {bytes} bytes of meshes, over the limit of {RESHAPED_BYTES}"))
        .hint("each shear takes a copy of the mesh: apply the parents' scale before exporting"))
}

impl LayerSize<'_> {
    fn blame(&self, error: Error) -> Error {
        match self.key {
            Some(key) => error.key(&["layer", self.name, key]),
            None => error.item(format!("pack `{}`", self.name)),
        }
    }
}
