//! Prints CPU time, bytes and quality for some images, beside those of `gltfpack -cc -tu`, or `-tc` for ETC1S.
//!
//! `cargo run --release -p bake-texture --example compare -- [--etc1s] [--quality Q] [--cache DIR] IMAGE...`
//!
//! An image is sRGB colour unless its name ends in `.normal`, `.data`, `.blend` or, for a cutoff of 0.38,
//! `.cutout38`, before the extension. `GLTFPACK` names a native gltfpack with texture compression; without one,
//! the baseline is `basis-universal`. The baseline's results are kept in the cache folder, if there is one.

mod baseline;
mod measure;

use std::error::Error;
use std::path::{Path, PathBuf};

use bake_texture::{Alpha, Format, Kind, Quality, Settings};
use baseline::Baseline;
use cpu_time::ProcessTime;
use measure::{Figures, TARGETS};
use serde::Deserialize;
use serde::de::value::{Error as ValueError, StringDeserializer};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    // One thread, so that no time goes to waiting for work.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (mut quality, mut cache, mut images) = (Quality::Default, None, Vec::new());
    let mut format = Format::Uastc;
    let mut args = std::env::args().skip(1);
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--quality" => {
                quality = Quality::deserialize(StringDeserializer::<ValueError>::new(
                    args.next().unwrap_or_default(),
                ))?
            }
            "--etc1s" => format = Format::Etc1s,
            "--cache" => cache = args.next().map(PathBuf::from),
            _ => images.push(PathBuf::from(arg)),
        }
    }

    let baseline = Baseline::find();
    println!("Ours, and how it stands to {}. PSNR is of the RGB that shows, in dB.", baseline.name(format));
    print!("{:36} {:>7} {:>6} {:>8} {:>5}", "", "CPU ms", "faster", "bytes", "ratio");
    TARGETS.iter().for_each(|(name, ..)| print!(" {name:>11}"));
    println!(" {:>11} {:>11} {:>9} {:>10}", "alpha", "luma", "coverage", "brightness");
    let mut rows = Vec::new();
    for path in &images {
        let settings = Settings { format, quality, ..settings_for(path) };
        let source = std::fs::read(path)?;
        let start = ProcessTime::now();
        let baked = bake_texture::bake(&source, &settings)?;
        let ours = Figures::new(&source, &baked.bytes, start.elapsed().as_secs_f64(), &settings)?;
        let theirs = baseline.figures(path, &settings, cache.as_deref())?;
        print_row(&path.file_name().unwrap_or_default().to_string_lossy(), &ours, &theirs);
        rows.push((ours, theirs));
    }
    let (ours, theirs): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    print_row("all", &Figures::total(&ours), &Figures::total(&theirs));
    Ok(())
}

fn settings_for(path: &Path) -> Settings {
    let stem = Path::new(path.file_stem().unwrap_or_default());
    let usage = stem.extension().unwrap_or_default().to_string_lossy();
    let cutoff = usage.strip_prefix("cutout").and_then(|percent| percent.parse::<f32>().ok());
    let (kind, alpha) = match (&*usage, cutoff) {
        (_, Some(percent)) => (Kind::Color, Alpha::Cutout { cutoff: percent / 100.0 }),
        ("blend", _) => (Kind::Color, Alpha::Blend),
        ("normal", _) => (Kind::Normal, Alpha::Ignored),
        ("data", _) => (Kind::Data, Alpha::Ignored),
        _ => (Kind::Color, Alpha::Ignored),
    };
    Settings { kind, alpha, ..Settings::default() }
}

fn print_row(name: &str, ours: &Figures, theirs: &Figures) {
    print!("{name:36.36} {:7.1} {:6.1}", ours.seconds * 1000.0, theirs.seconds / ours.seconds);
    print!(" {:8} {:5.2}", ours.bytes, ours.bytes as f64 / theirs.bytes as f64);
    for (ours, theirs) in ours.psnr.iter().zip(&theirs.psnr) {
        match ours.zip(*theirs) {
            Some((ours, theirs)) => print!(" {ours:5.1} {:+5.1}", ours - theirs),
            None => print!(" {:11}", ""),
        }
    }
    match (ours.coverage, ours.brightness) {
        (Some([a, b]), Some([c, d])) => println!(" {a:.2}-{b:.2}  {c:.2}-{d:.2}"),
        _ => println!(),
    }
}
