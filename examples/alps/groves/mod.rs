//! What the small samples need beyond the Alps' plants: cherries, ferns, ground and three terrains.

mod ground;
mod plants;
mod twigs;

use crate::{encode, glb};

/// By their paths in the art's folder.
pub fn files() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("groves/cherries.glb", glb::write(&plants::cherries())),
        ("groves/petals.glb", glb::write(&plants::petals())),
        ("groves/ferns.glb", glb::write(&plants::ferns())),
        ("groves/turf.jpg", encode::jpeg(&ground::turf())),
        ("groves/cliff.jpg", encode::jpeg(&ground::cliff())),
        ("groves/blossom.png", encode::png(ground::heightmap(512.0, 80.0, ground::blossom))),
        ("groves/falls.png", encode::png(ground::heightmap(256.0, 60.0, ground::falls))),
        ("groves/glade.png", encode::png(ground::heightmap(320.0, 40.0, ground::glade))),
    ]
}
