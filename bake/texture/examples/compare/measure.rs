//! Measures a KTX2 file against its source, through other projects' decoders.

use bake_texture::{Alpha, Kind, RgbaImage, Settings, srgb};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use texture2ddecoder::{decode_astc_4_4, decode_bc3, decode_bc7, decode_etc2_rgba8};

use crate::Result;

type Decoder = fn(&[u8], usize, usize, &mut [u32]) -> std::result::Result<(), &'static str>;

/// BC3 holds the same colour block as BC1.
pub const TARGETS: [(&str, TargetFormat, Option<Decoder>); 5] = [
    ("RGBA", TargetFormat::Rgba32, None),
    ("BC7", TargetFormat::Bc7Rgba, Some(decode_bc7)),
    ("ASTC", TargetFormat::Astc4x4Rgba, Some(decode_astc_4_4)),
    ("ETC2", TargetFormat::Etc2Rgba, Some(decode_etc2_rgba8)),
    ("BC1/BC3", TargetFormat::Bc3Rgba, Some(decode_bc3)),
];

pub struct Figures {
    pub seconds: f64,
    pub bytes: usize,
    /// For each target, then for alpha, then for luma. A resampled texture has none.
    pub psnr: [Option<f64>; 7],
    /// The least and most among the levels down to 16 texels, as shares of the source's.
    pub coverage: Option<[f64; 2]>,
    pub brightness: Option<[f64; 2]>,
}

impl Figures {
    pub fn new(source: &[u8], ktx2: &[u8], seconds: f64, settings: &Settings) -> Result<Self> {
        let source = bake_texture::decode(source)?;
        let file = Transcoder::new(ktx2).map_err(|error| format!("{error:?}"))?;
        let cutoff = match settings.alpha {
            Alpha::Cutout { cutoff } => f64::from(cutoff) * 255.0,
            Alpha::Blend => 127.5,
            _ => 0.0,
        };
        let mut figures =
            Self { seconds, bytes: ktx2.len(), psnr: [None; 7], coverage: None, brightness: None };
        if file.base_dimensions() == source.dimensions() {
            for (index, (_, format, decoder)) in TARGETS.into_iter().enumerate() {
                let decoded = transcode(&file, 0, format, decoder)?;
                figures.psnr[index] =
                    Some(psnr(&source, &decoded, cutoff, |[r, g, b, _]| (r * r + g * g + b * b) / 3.0));
                if index == 0 && cutoff > 0.0 {
                    figures.psnr[5] = Some(psnr(&source, &decoded, 0.0, |[.., a]| a * a));
                }
                if index == 0 && settings.kind == Kind::Color {
                    let luma = |[r, g, b, _]: [f64; 4]| (0.2126 * r + 0.7152 * g + 0.0722 * b).powi(2);
                    figures.psnr[6] = Some(psnr(&source, &decoded, cutoff, luma));
                }
            }
        }
        if matches!(settings.alpha, Alpha::Cutout { .. }) {
            let levels =
                (0..file.level_count()).map(|level| transcode(&file, level, TargetFormat::Rgba32, None));
            let mut levels = levels.collect::<Result<Vec<_>>>()?;
            levels.retain(|level| level.width().min(level.height()) >= 16);
            let shares = |measure: fn(&RgbaImage, f64) -> f64| {
                let whole = measure(&source, cutoff);
                range(levels.iter().map(|level| measure(level, cutoff) / whole))
            };
            (figures.coverage, figures.brightness) = (shares(coverage), shares(brightness));
        }
        Ok(figures)
    }

    /// Sums of time and bytes, and means of PSNR.
    pub fn total(all: &[Self]) -> Self {
        let mean = |index: usize| {
            let values: Vec<f64> = all.iter().filter_map(|one| one.psnr[index]).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        Self {
            seconds: all.iter().map(|one| one.seconds).sum(),
            bytes: all.iter().map(|one| one.bytes).sum(),
            psnr: std::array::from_fn(mean),
            coverage: range(all.iter().filter_map(|one| one.coverage).flatten()),
            brightness: range(all.iter().filter_map(|one| one.brightness).flatten()),
        }
    }
}

fn range(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

fn transcode(
    file: &Transcoder,
    level: u32,
    format: TargetFormat,
    decoder: Option<Decoder>,
) -> Result<RgbaImage> {
    let (width, height) = file.base_dimensions();
    let (width, height) = ((width >> level).max(1), (height >> level).max(1));
    let mut bytes = file.transcode(level, format, DecodeFlags::NONE).map_err(|error| format!("{error:?}"))?;
    if let Some(decode) = decoder {
        let mut texels = vec![0; (width * height) as usize];
        decode(&bytes, width as usize, height as usize, &mut texels)?;
        bytes =
            texels.iter().map(|texel| texel.to_le_bytes()).flat_map(|[b, g, r, a]| [r, g, b, a]).collect();
    }
    Ok(RgbaImage::from_raw(width, height, bytes).ok_or("a level is cut short")?)
}

/// Over the texels that the source shows, and at most 60 dB. `square` takes a texel's differences.
fn psnr(source: &RgbaImage, decoded: &RgbaImage, cutoff: f64, square: impl Fn([f64; 4]) -> f64) -> f64 {
    let (mut sum, mut count) = (0.0, 0.0);
    for (a, b) in source.pixels().zip(decoded.pixels()).filter(|(a, _)| f64::from(a[3]) >= cutoff) {
        sum += square([0, 1, 2, 3].map(|c| f64::from(a[c]) - f64::from(b[c])));
        count += 1.0;
    }
    (10.0 * (65025.0 * count / sum).log10()).min(60.0)
}

fn coverage(image: &RgbaImage, cutoff: f64) -> f64 {
    let (width, height) = image.dimensions();
    let alpha = |x: u32, y: u32| f64::from(image[(x.min(width - 1), y.min(height - 1))][3]);
    let passing = |(x, y, _)| {
        let across = |y, u: f64| alpha(x, y) * (1.0 - u) + alpha(x + 1, y) * u;
        let samples = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)];
        samples.iter().filter(|&&(u, v)| across(y, u) * (1.0 - v) + across(y + 1, u) * v >= cutoff).count()
    };
    image.enumerate_pixels().map(passing).sum::<usize>() as f64 / f64::from(4 * width * height)
}

fn brightness(image: &RgbaImage, cutoff: f64) -> f64 {
    let shown = || image.pixels().filter(|texel| f64::from(texel[3]) >= cutoff);
    let luminance = shown()
        .map(|texel| texel.0.map(srgb::to_linear))
        .map(|[r, g, b, _]| 0.2126 * r + 0.7152 * g + 0.0722 * b);
    luminance.map(f64::from).sum::<f64>() / shown().count() as f64
}
