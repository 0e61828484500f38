//! ETC1S through the Basis Universal library, repacked from its `.basis` file into the parts of a KTX2 file.

use basis_universal::{BasisTextureFormat, ColorSpace, Compressor, CompressorParams};
use image::RgbaImage;

use crate::container::{Codec, Payload};
use crate::{Error, Kind, Quality, Settings};

pub fn encode(levels: &[RgbaImage], settings: &Settings) -> Result<Payload, Error> {
    let mut params = CompressorParams::new();
    params.set_basis_format(BasisTextureFormat::ETC1S);
    params.set_color_space(if settings.kind == Kind::Color { ColorSpace::Srgb } else { ColorSpace::Linear });
    params.set_etc1s_quality_level(match settings.quality {
        Quality::Fast => 64,
        Quality::Default => 192,
        Quality::Best => 255,
    });
    if settings.kind == Kind::Normal {
        params.tune_for_normal_maps();
    }
    for (level, image) in (0..).zip(levels) {
        let mut slot = match level {
            0 => params.source_image_mut(0),
            _ => params.source_mipmap_image_mut(0, level - 1),
        };
        slot.init(image, image.width(), image.height(), 4);
    }

    // The library divides its work by thread count, so only one thread gives the same bytes everywhere.
    let mut compressor = Compressor::new(1);
    // SAFETY: the settings are within their documented ranges, and every level has texels.
    if !unsafe { compressor.init(&params) && compressor.process().is_ok() } {
        return Err(Error::Encode("the ETC1S encoder refused the image".into()));
    }
    Ok(BasisFile(compressor.basis_file()).repack(levels.len()))
}

/// A `.basis` file as the library wrote it. Offsets are those of its specification.
struct BasisFile<'a>(&'a [u8]);

impl BasisFile<'_> {
    fn number(&self, offset: usize, bytes: usize) -> usize {
        self.0[offset..offset + bytes].iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte))
    }

    /// The section whose position is stored at `offset`, followed by its length in `length_bytes`.
    fn section(&self, offset: usize, length_bytes: usize) -> &[u8] {
        &self.0[self.number(offset, 4)..][..self.number(offset + 4, length_bytes)]
    }

    /// Each level's colour slice, followed by its alpha slice if the texture has alpha.
    fn slices(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.number(14, 3)).map(|slice| self.section(self.number(65, 4) + slice * 23 + 13, 4))
    }

    fn repack(&self, level_count: usize) -> Payload {
        let slices: Vec<_> = self.slices().collect();
        let levels = slices.chunks(slices.len() / level_count);
        let codebooks = [self.section(41, 3), self.section(50, 3), self.section(57, 4)];

        let mut words = vec![self.number(39, 2) | self.number(48, 2) << 16];
        words.extend(codebooks.map(<[u8]>::len));
        words.push(0);
        for level in levels.clone() {
            let alpha = level.get(1).map_or([0, 0], |alpha| [level[0].len(), alpha.len()]);
            words.extend([0, 0, level[0].len(), alpha[0], alpha[1]]);
        }
        let mut global_data: Vec<u8> = words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect();
        global_data.extend(codebooks.concat());
        Payload {
            codec: Codec::Etc1s { global_data },
            has_alpha: slices.len() > level_count,
            levels: levels.map(<[_]>::concat).collect(),
        }
    }
}
