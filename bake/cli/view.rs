//! `bake view`.

use crate::context::Context;
use crate::picture::{Destination, png_path};
use crate::terminal::{self, row};
use bake_build::{Error, Result};
use bake_bundle::Bundle;
use bake_bundle::wind::Weather;
use bake_viewer::{Camera, Gpu, KEYS, Look, Notice, Options, Show, Size, Stand, Viewer};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  bake view alps
  bake view world --stand 400,-250,90
  bake view alps --screenshot storm.png --weather storm --time 12 --size 1920x1080
  bake view tree --screenshot tree.png --camera 0,5,30,0,8,0 --look neutral";

const LOOKS: [(&str, Look); 3] =
    [("scenic", Look::Scenic), ("studio", Look::Studio), ("neutral", Look::Neutral)];
const SHOWS: [(&str, Show); 6] = [
    ("color", Show::Color),
    ("lods", Show::Lods),
    ("motion", Show::Motion),
    ("overdraw", Show::Overdraw),
    ("ground", Show::Ground),
    ("density", Show::Density),
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{EXAMPLES}\n\nIn the window:\n{KEYS}"))]
pub struct Args {
    /// A bundle in out/, or the path of one
    name: String,
    /// Save one frame instead of opening a window; needs no display
    #[arg(long, value_name = "FILE.png", value_parser = png_path)]
    screenshot: Option<PathBuf>,
    /// Time frames on the GPU instead of opening a window
    #[arg(long, conflicts_with = "screenshot")]
    measure: bool,
    /// Name the plant at a pixel, counted from the top left, instead of opening a window
    #[arg(long, value_name = "X,Y", value_parser = pixel, conflicts_with_all = ["screenshot", "measure", "lineup"])]
    pick: Option<[u32; 2]>,
    /// The eye and the point it looks at; the field of view is 45 degrees from top to bottom
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", allow_hyphen_values = true)]
    camera: Option<Camera>,
    /// A camera on the ground, or that far above it. The heading is degrees from +Z toward +X
    #[arg(long, value_name = "X,Z,HEADING[,HEIGHT]", allow_hyphen_values = true, conflicts_with = "camera")]
    stand: Option<Stand>,
    /// The tier to show [default: the richest]
    #[arg(long)]
    tier: Option<String>,
    /// The clock of wind, water, drifts and clouds
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = seconds)]
    time: f32,
    /// Multiplies that clock: 0 stops everything [default: the bundle's, or 1]
    #[arg(long, value_name = "FACTOR", value_parser = factor)]
    motion_scale: Option<f32>,
    /// How hard the wind blows, and how grey a `[sky]` turns
    #[arg(long, default_value = "clear", value_parser = one_of(Weather::NAMED))]
    weather: Weather,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: Size,
    /// `studio` leaves out sky, haze and post; `neutral` also shadows, tone mapping and anti-aliasing
    #[arg(long, default_value = "scenic", value_parser = one_of(LOOKS))]
    look: Look,
    /// What the pixels stand for
    #[arg(long, default_value = "color", value_parser = one_of(SHOWS))]
    show: Show,
    /// Show the density of this layer or cover
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// Show one of each variant and LOD instead of the scene
    #[arg(long)]
    lineup: bool,
    /// Outline each batch's baked box
    #[arg(long)]
    bounds: bool,
    /// Draw no shadows
    #[arg(long)]
    no_shadows: bool,
    /// For slow adapters: no anti-aliasing, and coarser shadows
    #[arg(long)]
    fast: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let bundle = context.bundle(&args.name)?;
    let Args { camera, stand, time, weather, size, look, show, lineup, bounds, no_shadows, fast, .. } = *args;
    let tier = args.tier.clone();
    let options = Options {
        tier,
        lineup,
        camera,
        stand,
        time,
        motion_scale: args.motion_scale,
        weather,
        look,
        show: if args.layer.is_some() { Show::Density } else { show },
        layer: args.layer.clone(),
        shadows: !no_shadows,
        bounds,
        fast,
        size,
    };
    if let Some(file) = &args.screenshot {
        return screenshot(context, &bundle, &options, &Destination::named(context, file)?);
    }
    if let Some(pixel) = args.pick {
        return pick(context, &bundle, &options, pixel);
    }
    if args.measure {
        return measure(context, &bundle, &options);
    }
    let notify = |notice| match notice {
        Notice::Reloaded => context.say("Reloaded", &context.show(bundle.folder())),
        Notice::Failed(error) => terminal::show_error(&explained(error)),
        Notice::Camera(camera) => terminal::print(&format!("--camera {camera}")),
        Notice::Picked(picked) => terminal::print(&picked.to_string()),
    };
    bake_viewer::open_window(&bundle, &options, &notify).map_err(explained)
}

fn screenshot(context: &Context, bundle: &Bundle, options: &Options, to: &Destination) -> Result<()> {
    let file = to.path();
    let viewer = Gpu::headless().and_then(|gpu| Viewer::new(&gpu, options.setup(), bundle, options));
    let mut viewer = viewer.map_err(explained)?;
    let (image, stats) = viewer.picture(options.size).map_err(explained)?;
    to.save(&image)?;
    let (camera, draws, triangles) = (viewer.view.camera.to_string(), stats.draws, stats.triangles);
    context.say(
        "Saved",
        &format!("{}: {draws} draws, {triangles} triangles, --camera {camera}", file.display()),
    );
    if context.options.json {
        let file = file.to_string_lossy();
        terminal::print_json(
            &json!({ "ok": true, "file": file, "camera": camera, "draws": draws, "triangles": triangles }),
        );
    }
    Ok(())
}

fn pick(context: &Context, bundle: &Bundle, options: &Options, [x, y]: [u32; 2]) -> Result<()> {
    let [width, height] = options.size;
    if x >= width || y >= height {
        return Err(Error::new(format!("a picture of {width}x{height} has no pixel {x},{y}"))
            .hint("`--size` sets another"));
    }
    let viewer = || Viewer::new(&Gpu::headless()?, options.setup(), bundle, options);
    let camera =
        options.camera.map_or_else(|| viewer().map(|viewer| viewer.view.camera), Ok).map_err(explained)?;
    let middle = [x, y].map(|pixel| pixel as f32 + 0.5).into();
    match bake_viewer::pick(bundle, options.tier.as_deref(), camera, options.size, middle)
        .map_err(explained)?
    {
        picked if context.options.json => terminal::print_json(&json!({ "ok": true, "plant": picked })),
        Some(picked) => terminal::print(&picked.to_string()),
        None => terminal::print("no plant is there"),
    }
    Ok(())
}

fn measure(context: &Context, bundle: &Bundle, options: &Options) -> Result<()> {
    let found = bake_viewer::measure(bundle, options).map_err(explained)?;
    if context.options.json {
        terminal::print_json(&found);
        return Ok(());
    }
    let passes = found.gpu_ms.iter().map(|(pass, &ms)| (format!("GPU, {pass}"), ms));
    let others = [
        ("GPU, added by wind", found.wind_ms),
        ("CPU, frame", found.cpu_ms),
        ("opening the adapter", found.adapter_ms),
        ("first frame, in all", found.first_frame_ms),
    ];
    let times = passes.chain(others.map(|(what, ms)| (what.into(), ms)));
    let sizes = [("read", found.bytes_read), ("on the GPU", found.gpu_bytes)];
    let sizes = sizes.map(|(what, bytes)| row![what, indicatif::DecimalBytes(bytes)]);
    let rows: Vec<_> = times.map(|(what, ms)| row![what, format!("{ms:.3} ms")]).chain(sizes).collect();
    let ([width, height], stats) = (found.size, found.stats);
    terminal::print(&format!(
        "{}, {width}x{height}, {} draws, {} triangles, {} fragments, median of {} frames",
        found.adapter, stats.draws, stats.triangles, found.fragments, found.frames,
    ));
    terminal::print_lines(terminal::table(&rows, &[1]));
    Ok(())
}

/// Where there is no login session, as in CI, Mesa's search for a Wayland display prints a line that begins
/// with `error:`. This skips that search. Call it before any thread is started.
pub fn hush_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: there is no other thread to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

pub fn explained(error: bake_viewer::Error) -> Error {
    error.hint().into_iter().fold(Error::new(&error), Error::hint)
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    named: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    let value =
        move |chosen: String| named.iter().find(|(name, _)| *name == chosen).expect("clap checked it").1;
    PossibleValuesParser::new(named.map(|(name, _)| name)).map(value)
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|seconds: &f32| seconds.is_finite()).ok_or("it is not a number")
}

fn factor(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|factor| (0.0..=10.0).contains(factor)).ok_or("write a number from 0 to 10")
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    let pixel =
        text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pixel.ok_or("write the column and the row, as in `640,360`")
}

fn size(text: &str) -> Result<Size, &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=16384).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("write width and height from 1 to 16384, as in `1920x1080`")
}
