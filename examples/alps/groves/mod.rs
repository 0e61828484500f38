//! What the small samples need beyond the Alps' plants: cherries, ferns and three terrains.

mod plants;
mod relief;
mod twigs;

use crate::{encode, glb};

/// By their paths in the art's folder.
pub fn files() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("groves/cherries.glb", glb::write(&plants::cherries())),
        ("groves/petals.glb", glb::write(&plants::petals())),
        ("groves/ferns.glb", glb::write(&plants::ferns())),
        ("groves/blossom.png", encode::png(relief::heightmap(512.0, 80.0, relief::blossom))),
        ("groves/falls.png", encode::png(relief::heightmap(256.0, 60.0, relief::falls))),
        ("groves/glade.png", encode::png(relief::heightmap(320.0, 40.0, relief::glade))),
    ]
}
