//! Decides whether a KTX2 source can be kept: encoding it again would only lose quality.

use image::RgbaImage;
use ktx2::{ColorModel, SupercompressionScheme as Scheme, TransferFunction};

use crate::decode::ktx::Source;

use crate::mips::{self, Area, Frame, Islands, Look, mismatch};
use crate::{Format, Kind, Settings};

/// Where the colour primaries lie in a data format descriptor.
const PRIMARIES: usize = 13;

/// The file to use, if the source is fit. `image` is its first level.
pub fn fit(bytes: &[u8], image: &RgbaImage, settings: &Settings) -> Option<Vec<u8>> {
    let source = Source::open(bytes).ok().filter(|source| suits(source, settings))?;
    let header = source.reader.header();
    let looks = match (&settings.footprint, mips::cutoff(settings.alpha)) {
        (Some(footprint), _) => Islands::new(image, footprint, settings).into_looks(),
        (None, Some(cutoff)) => {
            vec![Look::new(image, Area::Frame(Frame::whole(source.size())), cutoff, false)]
        }
        (None, None) => Vec::new(),
    };
    for level in 1..header.level_count {
        let level = source.transcode(level).ok()?;
        let fades = |look: &Look| {
            let found = look.of(&level);
            let is_tinted = found.brightness.zip(look.brightness).is_some_and(|(a, b)| mismatch(a, b) > 1.1);
            look.area.is_measurable(level.dimensions())
                && (is_tinted || mismatch(found.coverage, look.coverage) > 1.05)
        };
        if level.width().min(level.height()) >= 16 && looks.iter().any(fades) {
            return None;
        }
    }
    // Basis Universal's own writer gives data the primaries of colour, which glTF forbids.
    let mut bytes = bytes.to_vec();
    *bytes.get_mut(header.index.dfd_byte_offset as usize + PRIMARIES)? =
        u8::from(settings.kind == Kind::Color);
    Some(bytes)
}

/// Whether the header meets the settings and the rules of `KHR_texture_basisu`.
fn suits(source: &Source, settings: &Settings) -> bool {
    let (reader, header) = (&source.reader, source.reader.header());
    let sizes = mips::level_sizes(source.size(), settings);
    let transfer =
        if settings.kind == Kind::Color { TransferFunction::SRGB } else { TransferFunction::Linear };
    let is_plain = |(key, value): (&str, &[u8])| match key {
        "KTXorientation" => value.starts_with(b"rd"),
        "KTXswizzle" => value.starts_with(b"rgba"),
        _ => true,
    };
    let codec_suits = matches!(
        (reader.color_model(), header.supercompression_scheme, settings.format),
        (Some(ColorModel::UASTC), None | Some(Scheme::Zstandard), Format::Uastc)
            | (Some(ColorModel::ETC1S), Some(Scheme::BasisLZ), Format::Uastc | Format::Etc1s)
    );
    codec_suits
        && settings.frames.is_empty()
        && header.layer_count == 0
        && (sizes[0], sizes.len()) == (source.size(), header.level_count as usize)
        && reader.transfer_function() == Some(transfer)
        && reader.is_alpha_premultiplied() == Some(false)
        && reader.key_value_data().all(is_plain)
}
