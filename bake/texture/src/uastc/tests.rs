use std::collections::BTreeSet;

use basis_universal::{
    DecodeFlags, LowLevelUastcTranscoder, SliceParametersUastc, TranscoderBlockFormat, transcoder_init,
};
use basisu::uastc::unpack::{unpack_to_block, unpack_uastc};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::block::Block;
use super::modes::{Layout, Mode, SOLID, weight_stride};
use super::*;

const EVEN: Importance = Importance { shown_from: 0, hidden: 1.0, alpha: 1.0 };
const MODES: [u8; 17] = [0, 1, 2, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18];

fn encode(image: &RgbaImage, quality: Quality, importance: Importance) -> Vec<u8> {
    Encoder::new(quality, importance).encode(image).into_flattened()
}

/// Decodes a block with the Rust transcoder, and sees that the reference transcoder, in C++, makes the same
/// ASTC block of it.
fn decode(block: &[u8; 16]) -> [[u8; 4]; 16] {
    transcoder_init();
    let slice = SliceParametersUastc {
        num_blocks_x: 1,
        num_blocks_y: 1,
        has_alpha: true,
        original_width: 4,
        original_height: 4,
    };
    let astc = LowLevelUastcTranscoder::new()
        .transcode_slice(block, slice, DecodeFlags::empty(), TranscoderBlockFormat::ASTC_4x4)
        .expect("the reference transcoder takes the block");
    let mut from_astc = [0; 16];
    texture2ddecoder::decode_astc_block(&astc[..16], 4, 4, &mut from_astc);
    let texels = unpack_uastc(block, false).expect("the block is valid").map(|texel| texel.c);
    for (texel, astc) in texels.iter().zip(from_astc) {
        let [b, g, r, a] = astc.to_le_bytes();
        // This ASTC decoder rounds where the transcoder truncates.
        assert!(texel.iter().zip([r, g, b, a]).all(|(&ours, theirs)| ours.abs_diff(theirs) <= 1));
    }
    texels
}

/// What the encoder believes that a block decodes to.
fn meaning(block: &Block) -> [[u8; 4]; 16] {
    let mode = Mode::numbered(block.mode);
    let value = |step: u8| {
        let folded = u32::from(step).min(mode.range.steps() - 1 - u32::from(step));
        let (whole, digit) = (folded / u32::from(mode.range.base), folded % u32::from(mode.range.base));
        let value = (whole as f32 * mode.range.stride + digit as f32 * mode.range.digit_stride) as u32 / 4;
        if folded == u32::from(step) { value } else { 255 - value }
    };
    let channel = |texel: usize, c: usize| {
        let stored = if mode.channels == 2 { c / 3 } else { c };
        let (field, ends) = match mode.layout {
            _ if stored == mode.channels => return 255,
            Layout::Single => (texel, stored),
            Layout::DualPlane => (2 * texel + usize::from(c == usize::from(block.selector)), stored),
            Layout::Split(patterns) => (
                texel,
                stored + mode.channels * usize::from(patterns[usize::from(block.selector)] >> texel & 1),
            ),
        };
        let index = block.weights >> (field as u32 * mode.weight_bits) & ((1 << mode.weight_bits) - 1);
        let share = (index as f32 * weight_stride(mode.weight_bits)) as u32;
        let (share, [low, high]) = (share + u32::from(share > 32), block.ends[ends].map(value));
        (((low * (64 - share) + high * share) * 257 + 32) >> 14) as u8
    };
    std::array::from_fn(|texel| std::array::from_fn(|c| channel(texel, c)))
}

#[test]
fn random_blocks_of_every_mode_decode_as_meant() {
    let mut random = Pcg32::seed_from_u64(1);
    for mode in MODES.map(Mode::numbered) {
        for _ in 0..400 {
            let (selector, fields) = match mode.layout {
                Layout::Single => (0, 16),
                Layout::DualPlane if mode.channels > 2 => (random.random_range(0..mode.channels as u8), 32),
                Layout::DualPlane => (3, 32),
                Layout::Split(patterns) => (random.random_range(0..patterns.len() as u8), 16),
            };
            let ends = [(); 8].map(|()| [(); 2].map(|()| random.random_range(0..mode.range.steps()) as u8));
            let weights = random.random::<u128>() >> (128 - fields * mode.weight_bits);
            let mut block = Block { mode: mode.number, selector, ends, weights, hints: 13 << 8 | 0x1B << 13 };
            let meant = meaning(&block);
            block.orient();
            assert_eq!(decode(&block.pack()), meant, "{block:?}");
        }
    }
}

/// Blocks of many kinds: flat, smooth, two-toned and noisy, in colour and grey, with and without alpha.
fn assortment(seed: u64, size: u32, noise: i32) -> RgbaImage {
    let mut random = Pcg32::seed_from_u64(seed);
    let mut image = RgbaImage::new(size, size);
    for (left, top) in (0..size / 4).flat_map(|y| (0..size / 4).map(move |x| (x * 4, y * 4))) {
        let (kind, alpha) = (random.random_range(0..5), random.random_range(0..4));
        let contrast = [0, 6, 30, 120][random.random_range(0..4usize)];
        let lines = [(); 2].map(|()| {
            [(); 4].map(|()| (random.random_range(0..256), random.random_range(-contrast..=contrast)))
        });
        let apart = random.random_range(0..4usize);
        let pattern = match Mode::numbered(if apart == 0 { 7 } else { 4 }).layout {
            Layout::Split(patterns) if kind == 0 => patterns[random.random_range(0..patterns.len())],
            _ => 0,
        };
        let steps = [1, 3, 7, 100][random.random_range(0..4usize)];
        for texel in 0..16 {
            let along = [(); 2].map(|()| random.random_range(0..=steps));
            let mut rgba: [u8; 4] = std::array::from_fn(|c| {
                let (start, slope) = lines[usize::from(pattern >> texel & 1)][c];
                let along = along[usize::from(kind == 1 && c == apart)];
                (start + slope * along / steps + random.random_range(-noise..=noise)).clamp(0, 255) as u8
            });
            match alpha {
                0 => rgba = [rgba[0], rgba[0], rgba[0], rgba[3]],
                1 => (),
                _ => rgba[3] = 255,
            }
            image[(left + texel % 4, top + texel / 4)] = rgba.into();
        }
    }
    image
}

fn psnr(image: &RgbaImage, blocks: &[u8]) -> f64 {
    let mut error = 0;
    for (block, index) in blocks.as_chunks::<16>().0.iter().zip(0..) {
        for (texel, at) in decode(block).into_iter().zip(0..) {
            let columns = image.width() / 4;
            let source = image[(index % columns * 4 + at % 4, index / columns * 4 + at / 4)].0;
            error += texel.iter().zip(source).map(|(a, b)| u64::from(a.abs_diff(b)).pow(2)).sum::<u64>();
        }
    }
    10.0 * (65025.0 * image.len() as f64 / error as f64).log10()
}

#[test]
fn the_best_quality_uses_every_mode() {
    let blocks = encode(&assortment(2, 256, 0), Quality::Best, EVEN);
    let mode = |block| unpack_to_block(block, false, false).expect("the block is valid").mode as u8;
    let used: BTreeSet<_> = blocks.as_chunks::<16>().0.iter().map(mode).collect();
    assert_eq!(used, MODES.into_iter().chain([SOLID]).collect());
}

#[test]
fn more_effort_leaves_less_error_and_the_best_matches_the_reference_encoder() {
    let image = assortment(3, 128, 2);
    let [fast, default, best] = [Quality::Fast, Quality::Default, Quality::Best]
        .map(|quality| psnr(&image, &encode(&image, quality, EVEN)));
    assert!(fast < default && default < best, "{fast} {default} {best}");

    let mut params = basis_universal::CompressorParams::new();
    params.set_basis_format(basis_universal::BasisTextureFormat::UASTC4x4);

    params.source_image_mut(0).init(&image, 128, 128, 4);
    let mut compressor = basis_universal::Compressor::new(1);
    // SAFETY: the settings are within their documented ranges.
    assert!(unsafe { compressor.init(&params) && compressor.process().is_ok() });
    let file = compressor.basis_file();
    let reference = psnr(&image, &file[file.len() - 128 * 128..]);
    assert!(best > reference - 0.5, "{best} against {reference}");
}

#[test]
fn every_vector_width_gives_the_same_bytes() {
    let cutout = Importance { shown_from: 128, hidden: 0.04, alpha: 0.25 };
    for (noise, quality, importance) in
        [(0, Quality::Best, EVEN), (1, Quality::Default, cutout), (200, Quality::Default, EVEN)]
    {
        let (image, mut encoder) = (assortment(4, 200, noise), Encoder::new(quality, importance));
        let expected = encoder.encode(&image);
        for level in crate::vectors::narrower() {
            encoder.vectors = level;
            assert!(encoder.encode(&image) == expected, "{level:?} at {quality:?}");
        }
    }
}

#[test]
fn flat_colours_are_exact() {
    let mut random = Pcg32::seed_from_u64(5);
    // Neighbours differ by one, which a repeated block would lose.
    let start: [u8; 4] = random.random();
    let image = RgbaImage::from_fn(256, 4, |x, _| start.map(|value| value.wrapping_add(x as u8 / 4)).into());
    assert_eq!(psnr(&image, &encode(&image, Quality::Default, EVEN)), f64::INFINITY);
}
