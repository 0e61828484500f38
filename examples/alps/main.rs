//! Makes `ArtSource/Alps` from a seed: `cargo run --release --example alps [FOLDER]`.
//!
//! Only `placed.csv` there is not generated.

mod atlas;
mod dice;
mod encode;
mod glb;
mod groves;
mod land;
mod maths;
mod mesh;
mod pack;
mod paint;
mod plants;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use paint::{ground, surface};
use plants::{birch, bush, fir, meadow, props, rock, snag};

fn main() -> Result<(), Box<dyn Error>> {
    let in_repository = || Path::new(env!("CARGO_MANIFEST_DIR")).join("ArtSource/Alps");
    let folder = std::path::absolute(std::env::args_os().nth(1).map_or_else(in_repository, PathBuf::from))?;
    fs::create_dir_all(folder.join("groves")).map_err(|error| format!("{}: {error}", folder.display()))?;

    let land = land::relief::land();
    let files = [
        ("height.png", encode::png(land::relief::heightmap(&land))),
        ("ground.jpg", encode::jpeg(&land::cover::ground_colour(&land))),
        ("ground-normals.jpg", encode::jpeg(&land::relief::normal_map(&land))),
        ("splat.png", encode::png(land::cover::splat(&land))),
        ("forest-mask.png", encode::png(land::cover::forest_mask(&land))),
        ("lichen.png", encode::png(surface::lichen())),
        ("firs.glb", glb::write(&fir::pack())),
        ("birches.glb", glb::write(&birch::pack())),
        ("dead-trees.glb", glb::write(&snag::pack())),
        ("bushes.glb", glb::write(&bush::pack())),
        ("flowers.glb", glb::write(&meadow::flowers())),
        ("grasses.glb", glb::write(&meadow::grasses())),
        ("litter.glb", glb::write(&meadow::litter())),
        ("rocks.glb", glb::write(&rock::pack())),
        ("props.glb", glb::write(&props::pack())),
    ];
    for (name, bytes) in files.into_iter().chain(groves::files()) {
        save(&folder.join(name), &bytes)?;
    }
    let grounds = [
        ("turf", ground::turf()),
        ("needles", ground::needles()),
        ("gravel", ground::gravel()),
        ("crag", ground::crag()),
        ("snow", ground::snow()),
    ];
    for (name, surface) in grounds {
        save(&folder.join(format!("{name}.jpg")), &encode::jpeg(&surface.colour))?;
        save(&folder.join(format!("{name}-normals.jpg")), &encode::jpeg(&surface.normals))?;
    }
    for (name, trees) in
        [("fir-summer.png", ["Fir_A", "Fir_B"]), ("fir-winter.png", ["SnowFir_A", "SnowFir_B"])]
    {
        save(&folder.join(name), &encode::png(atlas::render(&folder, "firs.glb", trees)?))?;
    }
    Ok(())
}

fn save(path: &Path, bytes: &[u8]) -> Result<(), String> {
    fs::write(path, bytes).map_err(|error| format!("{}: {error}", path.display()))?;
    eprintln!("{:>6} kB  {}", bytes.len() / 1000, path.display());
    Ok(())
}
