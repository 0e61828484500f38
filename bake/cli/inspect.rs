//! `bake inspect`.

use crate::context::Context;
use crate::summary::{counts_table, views_table};
use crate::terminal::{self, row, table};
use bake_build::Result;
use bake_bundle::index::{INDEX_FILE, Variant};
use bake_pipeline::overview::Overview;
use indicatif::{DecimalBytes, HumanCount};
use serde_json::{Value, json};

/// The smaller parts of a large bundle are summed up in one row.
const MAX_BYTE_ROWS: usize = 15;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bake inspect downloads/fir.glb\n  bake inspect alps --json\n  bake inspect alps --map plan.png"
)]
pub struct Args {
    /// A model, a bundle, or a manifest that has no bundle yet
    #[arg(value_name = "NAME or FILE")]
    target: String,
    /// Print a bundle's layer as a CSV table, from its richest tier
    #[arg(long, value_name = "LAYER", conflicts_with = "json")]
    table: Option<String>,
    /// Draw a bundle's richest tier from above
    #[cfg(feature = "viewer")]
    #[arg(long, value_name = "FILE.png", value_parser = crate::picture::png_path, conflicts_with = "table")]
    map: Option<std::path::PathBuf>,
}

#[cfg(feature = "viewer")]
fn save_map(context: &Context, target: &str, file: &std::path::Path) -> Result<()> {
    let (bundle, to) = (context.bundle(target)?, crate::picture::Destination::named(context, file)?);
    let draw = || bake_viewer::map(&bake_bundle::World::open(&bundle, bundle.tier(None)?)?);
    to.save(&draw().map_err(crate::view::explained)?)?;
    context.say("Saved", &file.display().to_string());
    if context.options.json {
        terminal::print_json(&json!({ "ok": true, "file": file.to_string_lossy() }));
    }
    Ok(())
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let Args { target, table, .. } = args;
    #[cfg(feature = "viewer")]
    if let Some(file) = &args.map {
        return save_map(context, target, file);
    }
    if let Some(layer) = table {
        return crate::table::print(context, &context.bundle(target)?, layer);
    }
    let path = context.project.current.join(target);
    let is_source = path.is_file() && !path.ends_with(INDEX_FILE) || context.bundle_folder(target).is_err();
    let overview = match is_source {
        true => Overview::of_sources(&context.project.job(target)?)?,
        false => Overview::of_bundle(&context.bundle(target)?)?,
    };
    if context.options.json {
        terminal::print_json(&overview);
        return Ok(());
    }
    overview.notes.iter().for_each(|note| context.say("note:", note));
    let mut tables = vec![variants(&overview), materials(&overview)];
    if let Some(richest) = overview.tiers.first() {
        tables.push(counts_table("tier", overview.tiers.iter().map(|tier| (&tier.name, &tier.counts))));
        tables.extend(Some(views_table(&overview.tiers)).filter(|rows| !rows.is_empty()));
        tables.push(counts_table(&format!("layer in {}", richest.name), richest.layers.iter()));
    }
    tables.push(bytes(&overview));
    terminal::print_lines(tables.join(&String::new()));
    Ok(())
}

pub fn size(variant: &Variant) -> String {
    format!("{:.2} x {:.2} x {:.2}", variant.size.x, variant.size.y, variant.size.z)
}

pub fn triangles(variant: &Variant) -> String {
    variant.triangles.iter().map(|&count| HumanCount(count).to_string()).collect::<Vec<_>>().join(" > ")
}

pub fn primitives(variant: &Variant) -> String {
    let parts =
        variant.primitives.iter().map(|part| format!("{} ({})", part.material, text(&json!(part.wind))));
    parts.collect::<Vec<_>>().join(", ")
}

pub fn distances(variant: &Variant) -> String {
    variant.distances.iter().map(|distance| format!("{distance:.0}")).collect::<Vec<_>>().join(", ")
}

fn variants(overview: &Overview) -> Vec<String> {
    let mut rows =
        vec![row!["variant", "size (m)", "triangles", "LODs from (m)", "wind", "materials (wind class)"]];
    rows.extend(overview.variants.iter().map(|(name, v)| {
        row![name, size(v), triangles(v), distances(v), text(&json!(v.wind)), primitives(v)]
    }));
    table(&rows, &[1, 2])
}

fn materials(overview: &Overview) -> Vec<String> {
    let mut rows = vec![row!["material", "alpha", "sides", "textures"]];
    for (name, material) in &overview.materials {
        let leaves = bake_build::lock::flatten(material);
        let images =
            leaves.iter().filter(|(key, _)| key.ends_with(".texture") || key.ends_with(".texture.image"));
        let images: Vec<_> = images.map(|(_, image)| text(image)).collect();
        let sides = if material["doubleSided"] == true { 2 } else { 1 };
        rows.push(row![name, material["alphaMode"].as_str().unwrap_or("OPAQUE"), sides, images.join(", ")]);
    }
    table(&rows, &[2])
}

fn bytes(overview: &Overview) -> Vec<String> {
    let total = overview.bytes.iter().fold(0u64, |sum, part| sum.saturating_add(part.bytes));
    let line = |kind: &str, name: &str, bytes: u64| {
        row![kind, name, DecimalBytes(bytes), format!("{:.0}%", 100.0 * bytes as f64 / total.max(1) as f64)]
    };
    let (large, small) = overview.bytes.split_at(overview.bytes.len().min(MAX_BYTE_ROWS));
    let mut rows = vec![row!["where the bytes go", "", "bytes", "share"]];
    rows.extend(large.iter().map(|part| line(part.kind, &part.name, part.bytes)));
    if !small.is_empty() {
        rows.push(line(
            "other",
            &format!("{} smaller parts", small.len()),
            small.iter().map(|part| part.bytes).sum(),
        ));
    }
    rows.push(line("total", "", total));
    table(&rows, &[2, 3])
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
