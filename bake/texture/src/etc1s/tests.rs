use image::RgbaImage;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::codes::{Code, Codebooks, Endpoint};
use super::decode::decode;
use super::*;
use crate::decode::ktx::Source;
use crate::{Format, Kind, Quality, bake_pixels, container};

fn settings(alpha: Alpha, quality: Quality) -> Settings {
    Settings { alpha, quality, format: Format::Etc1s, ..Settings::default() }
}

/// The size of the file, and its levels as the transcoder gives them.
fn baked(image: &RgbaImage, alpha: Alpha, quality: Quality) -> (usize, Vec<RgbaImage>) {
    let baked = bake_pixels(image.clone(), &settings(alpha, quality)).unwrap();
    let source = Source::open(&baked.bytes).unwrap();
    (baked.bytes.len(), (0..baked.info.levels).map(|level| source.transcode(level).unwrap()).collect())
}

/// Grainy, in slowly changing hues, with a soft-edged disc for alpha.
fn bark(size: u32) -> RgbaImage {
    let mut random = Pcg32::seed_from_u64(1);
    RgbaImage::from_fn(size, size, |x, y| {
        let grain = random.random_range(0..24) + (x * 7 + y * y / 9) % 40;
        let distance = (x.abs_diff(size / 2).pow(2) + y.abs_diff(size / 2).pow(2)).isqrt();
        let alpha = ((size / 3).saturating_sub(distance) * 40).min(255);
        [60 + grain + x * 90 / size, 50 + grain + y * 60 / size, grain, alpha].map(|value| value as u8).into()
    })
}

/// The mean squared error of some channels.
fn error(source: &RgbaImage, baked: &RgbaImage, channels: std::ops::Range<usize>) -> f64 {
    let texels = source.pixels().zip(baked.pixels());
    let sum: f64 =
        texels.flat_map(|(a, b)| channels.clone().map(|c| f64::from(a[c].abs_diff(b[c])).powi(2))).sum();
    sum / (source.len() / 4 * channels.len()) as f64
}

fn random_books(random: &mut Pcg32, endpoints: usize, selectors: usize, is_grey: bool) -> Codebooks {
    let mut endpoint = || {
        let [r, g, b, table] = random.random::<[u8; 4]>().map(|value| value % 32);
        Endpoint { base: if is_grey { [g; 3] } else { [r, g, b] }, table: table % 8 }
    };
    let endpoints = (0..endpoints).map(|_| endpoint()).collect();
    Codebooks { endpoints, selectors: (0..selectors).map(|_| random.random()).collect() }
}

/// With runs of every length, blocks like those above them, and a few entries far more common than the rest.
fn random_slice(random: &mut Pcg32, books: &Codebooks, columns: usize, rows: usize) -> Slice {
    let mut codes = Vec::new();
    while codes.len() < columns * rows {
        let mut entry = |count: usize| (random.random_range(0..count) >> random.random_range(0..12)) as u16;
        let code = Code { endpoint: entry(books.endpoints.len()), selector: entry(books.selectors.len()) };
        match random.random_range(0..2000) {
            0 => codes.extend(vec![code; random.random_range(60..3000)]),
            1..40 => codes.extend(vec![code; random.random_range(2..80)]),
            40..600 if codes.len() > columns => {
                codes.push(codes[codes.len() - columns - random.random_range(0..2)])
            }
            _ => codes.push(code),
        }
    }
    codes.truncate(columns * rows);
    Slice { columns, codes }
}

#[test]
fn the_transcoder_reads_back_any_codes_at_any_size() {
    let (mut random, most) = (Pcg32::seed_from_u64(2), Effort::new(Quality::Best, Kind::Color, Level::new()));
    let cases = [
        ((4, 4), 1, 1, true),
        ((12, 20), 2, 3, false),
        ((4, 300), 40, 70, true),
        ((300, 4), 300, 20, false),
        ((2052, 2044), most.endpoints, most.selectors, false),
    ];
    for (size, endpoints, selectors, is_grey) in cases {
        let color = random_books(&mut random, endpoints, selectors, is_grey);
        let books = [&color, &random_books(&mut random, endpoints.div_ceil(2), selectors.div_ceil(2), true)];
        let sizes = mips::level_sizes(size, &Settings::default());
        let level = |&(width, height): &(u32, u32)| {
            let [columns, rows] = [width, height].map(|side| side.div_ceil(4) as usize);
            books.map(|books| random_slice(&mut random, books, columns, rows)).to_vec()
        };
        let levels: Vec<_> = sizes.iter().map(level).collect();
        let file = container::write(size, true, &pack::pack(most.vectors, &books, levels.clone()));
        let source = Source::open(&file).unwrap();
        for ((index, slices), size) in (0..).zip(&levels).zip(sizes) {
            assert!(source.transcode(index).unwrap() == decode(size, books, slices), "at {size:?}");
        }
    }
}

#[test]
fn every_vector_width_gives_the_same_bytes() {
    for quality in [Quality::Fast, Quality::Default, Quality::Best] {
        let file = |vectors| {
            let chain = Chain::new(bark(200), &settings(Alpha::Cutout { cutoff: 0.5 }, quality));
            container::write(
                (200, 200),
                true,
                &compress_with(chain, Effort::new(quality, Kind::Color, vectors)),
            )
        };
        let expected = file(Level::new());
        for vectors in crate::vectors::narrower() {
            assert!(file(vectors) == expected, "{vectors:?} at {quality:?}");
        }
    }
}

#[test]
fn each_quality_leaves_less_error_than_the_one_below() {
    let image = bark(768);
    let error = |quality| error(&image, &baked(&image, Alpha::Ignored, quality).1[0], 0..3);
    let errors = [Quality::Fast, Quality::Default, Quality::Best].map(error);
    assert!(errors[0] > 1.05 * errors[1] && errors[1] > 1.05 * errors[2], "{errors:?}");
}

#[test]
fn a_flat_picture_is_tiny_and_as_near_as_the_format_allows() {
    let mut random = Pcg32::seed_from_u64(3);
    let extremes: [[u8; 3]; 4] = [[0, 0, 0], [255, 255, 255], [128, 128, 255], [255, 90, 0]];
    for color @ [r, g, b] in extremes.into_iter().chain((0..12).map(|_| random.random())) {
        let miss = |other: &[u8]| (0..3).map(|c| u32::from(color[c].abs_diff(other[c])).pow(2)).sum::<u32>();
        let endpoint = |key: usize| Endpoint {
            base: [0, 5, 10].map(|shift| (key >> shift & 31) as u8),
            table: (key >> 15) as u8,
        };
        let least = (0..Endpoint::KEYS)
            .flat_map(|key| endpoint(key).palette())
            .map(|color| miss(&color))
            .min()
            .unwrap();
        let (bytes, levels) =
            baked(&RgbaImage::from_pixel(256, 256, [r, g, b, 255].into()), Alpha::Ignored, Quality::Default);
        let worst = levels.iter().flat_map(|level| level.pixels()).map(|texel| miss(&texel.0)).max().unwrap();
        assert!(bytes < 800 && worst <= least + 3, "{color:?}: {bytes} bytes, {worst} for {least}");
    }
}

#[test]
fn clear_and_opaque_blocks_stay_exactly_so() {
    let image = bark(256);
    let level = &baked(&image, Alpha::Blend, Quality::Fast).1[0];
    assert!(error(&image, level, 3..4) < 10.0);
    for (x, y, texel) in level.enumerate_pixels() {
        let block = || (0..16).map(|index| image[(x / 4 * 4 + index % 4, y / 4 * 4 + index / 4)][3]);
        for alpha in [0, 255] {
            assert!(texel[3] == alpha || block().any(|other| other != alpha), "at {x}, {y}");
        }
    }
    let nothing = baked(&RgbaImage::new(64, 64), Alpha::Blend, Quality::Default).1;
    assert!(nothing.iter().flat_map(|level| level.pixels()).all(|texel| texel[3] == 0));
}

#[test]
fn what_nobody_sees_costs_next_to_nothing() {
    let (small, mut large) = (bark(128), RgbaImage::new(1024, 1024));
    image::imageops::replace(&mut large, &small, 512, 256);
    let [alone, amid] = [small, large].map(|image| baked(&image, Alpha::Blend, Quality::Default).0);
    // What remains is three more levels, and runs to end on each row of the disc.
    assert!(amid < alone + 1000, "{amid} bytes for {alone}");
}

#[test]
fn one_small_flower_keeps_its_colour_in_a_large_picture() {
    let (mut image, flower) = (bark(1024), RgbaImage::from_pixel(4, 4, [200, 40, 230, 255].into()));
    image::imageops::replace(&mut image, &flower, 404, 608);
    let level = &baked(&image, Alpha::Ignored, Quality::Fast).1[0];
    let found = image::imageops::crop_imm(level, 404, 608, 4, 4).to_image();
    assert!(error(&flower, &found, 0..3) < 16.0, "{:?}", found.as_raw());
}

#[test]
fn a_channel_varies_alone_while_the_others_are_at_their_ends() {
    // As in a map of roughness, with neither occlusion nor metal.
    for end in [0, 255] {
        let mut image = bark(128);
        image.pixels_mut().for_each(|texel| texel.0 = [end, texel[1], end, 255]);
        let data = Settings { kind: Kind::Data, ..settings(Alpha::Ignored, Quality::Default) };
        let level = &crate::decode(&bake_pixels(image.clone(), &data).unwrap().bytes).unwrap();
        let errors = [0..1, 1..2].map(|channel| error(&image, level, channel));
        assert!(errors[0] < 5.0 && errors[1] < 50.0, "{errors:?}");
    }
}

#[test]
fn alpha_is_grey_as_transcoders_differ_in_the_channel_that_they_read() {
    let effort = Effort::new(Quality::Default, Kind::Color, Level::new());
    let endpoints = Plane::train(&[bark(256)], Channels::Alpha, effort).0.books.endpoints;
    assert!(endpoints.len() > 4 && endpoints.iter().all(|endpoint| endpoint.base == [endpoint.base[0]; 3]));
}
