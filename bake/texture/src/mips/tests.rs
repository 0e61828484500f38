use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::decode::ktx::Source;
use crate::{bake_pixels, srgb};

const GREEN: [u8; 3] = [60, 150, 40];

fn cutouts(cutoff: f32) -> [Settings; 2] {
    [Format::Uastc, Format::Etc1s].map(|format| Settings {
        alpha: Alpha::Cutout { cutoff },
        format,
        ..Settings::default()
    })
}

/// Soft-edged needles over black, darker where they crowd.
fn needles(width: u32, height: u32, count: u32) -> RgbaImage {
    let mut random = Pcg32::seed_from_u64(count.into());
    let mut image = RgbaImage::new(width, height);
    for _ in 0..count {
        let depth = random.random::<f32>();
        let (left, top) = (random.random_range(0..width), (depth * depth * height as f32) as u32);
        let slope = random.random_range(-1.0..1.0f32);
        for along in 0..24 {
            let y = top as f32 + 30.0 + slope * along as f32;
            for (row, alpha) in [(0, 1.0 - y.fract()), (1, y.fract())] {
                let texel = &mut image[((left + along) % width, (y as u32 + row) % height)];
                let [r, g, b] = GREEN.map(|value| (f32::from(value) * (0.5 + depth)) as u8);
                texel.0 = [r, g, b, texel[3].saturating_add((alpha * 400.0) as u8)];
            }
        }
    }
    image
}

/// The levels as a GPU gets them.
fn compressed(image: &RgbaImage, settings: &Settings) -> Vec<RgbaImage> {
    let baked = bake_pixels(image.clone(), settings).unwrap();
    let source = Source::open(&baked.bytes).unwrap();
    (0..baked.info.levels).map(|level| source.transcode(level).unwrap()).collect()
}

/// Coverage and brightness, worked out the plain way.
fn look(image: &RgbaImage, cutoff: f32) -> [f32; 2] {
    let (width, height) = image.dimensions();
    let alpha = |x: u32, y: u32| f32::from(image[(x.min(width - 1), y.min(height - 1))][3]);
    let (mut passing, mut light, mut shown) = (0, 0.0, 0.0);
    for (x, y, texel) in image.enumerate_pixels() {
        for (u, v) in [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)] {
            let across = |y| alpha(x, y) * (1.0 - u) + alpha(x + 1, y) * u;
            passing += u32::from(across(y) * (1.0 - v) + across(y + 1) * v >= cutoff * 255.0);
        }
        if alpha(x, y) >= cutoff * 255.0 {
            let [r, g, b, _] = texel.0.map(srgb::to_linear);
            (light, shown) = (light + 0.2126 * r + 0.7152 * g + 0.0722 * b, shown + 1.0);
        }
    }
    [passing as f32 / (4 * width * height) as f32, light / shown]
}

#[track_caller]
fn assert_looks_kept(source: &RgbaImage, levels: impl IntoIterator<Item = RgbaImage>, cutoff: f32) {
    let [coverage, brightness] = look(source, cutoff);
    for level in levels.into_iter().filter(|level| level.width().min(level.height()) >= 16) {
        let ([c, b], size) = (look(&level, cutoff), level.dimensions());
        // A level cannot come nearer than one of its samples.
        let slack = (0.05 * coverage).max(0.25 / (size.0 * size.1) as f32);
        assert!((c - coverage).abs() <= slack, "coverage {c} for {coverage} at {size:?}, cutoff {cutoff}");
        assert!(
            (b / brightness - 1.0).abs() <= 0.1,
            "brightness {b} for {brightness} at {size:?}, cutoff {cutoff}"
        );
    }
}

#[test]
fn cutouts_keep_their_coverage_and_brightness_after_compression() {
    for (width, height, count) in [(512, 512, 300), (512, 256, 2500), (299, 399, 900)] {
        let image = needles(width, height, count);
        for cutoff in [0.05, 0.24, 0.5, 0.9] {
            for settings in cutouts(cutoff) {
                assert_looks_kept(&image, compressed(&image, &settings), cutoff);
            }
        }
    }
}

#[test]
fn a_regular_pattern_neither_vanishes_nor_turns_solid() {
    for (period, cutoff) in [(8, 0.5), (4, 0.2), (2, 0.5), (16, 0.7)] {
        let image =
            RgbaImage::from_fn(256, 256, |x, _| [60, 150, 40, if x % period == 0 { 255 } else { 0 }].into());
        for settings in cutouts(cutoff) {
            assert_looks_kept(&image, compressed(&image, &settings), cutoff);
        }
    }
}

#[test]
fn each_frame_keeps_its_own_coverage_and_colour() {
    let (sparse, mut dense) = (needles(128, 256, 60), needles(128, 256, 900));
    dense.pixels_mut().for_each(|texel| texel.0.swap(0, 1));
    let mut atlas = RgbaImage::new(256, 256);
    imageops::replace(&mut atlas, &sparse, 0, 0);
    imageops::replace(&mut atlas, &dense, 128, 0);
    let formats = cutouts(0.3)
        .map(|settings| Settings { frames: vec![[0, 0, 128, 256], [128, 0, 128, 256]], ..settings });
    let half = |level: &RgbaImage, side: u32| {
        imageops::crop_imm(level, side * level.width() / 2, 0, level.width() / 2, level.height()).to_image()
    };
    for (side, source) in (0..).zip([sparse, dense]) {
        for settings in &formats {
            assert_looks_kept(
                &source,
                compressed(&atlas, settings).iter().map(|level| half(level, side)),
                0.3,
            );
        }
        for level in mips(atlas.clone(), &formats[0]) {
            assert!(half(&level, side).pixels().all(|texel| (texel[0] > texel[1]) == (side == 1)));
        }
    }
}

#[test]
fn what_lies_outside_the_frames_survives() {
    let image = RgbaImage::from_fn(32, 32, |x, _| [if x < 8 { 250 } else { 10 }, 0, 0, 255].into());
    let level = &mips(image, &Settings { frames: vec![[0, 0, 8, 32]], ..Settings::default() })[2];
    assert_eq!([0, 1, 4].map(|x| level[(x, 3)][0]), [250, 250, 10]);
}

#[test]
fn black_under_clear_texels_leaves_no_fringe() {
    let inside = |x, y| (16..41).contains(&x) && (7..32).contains(&y);
    let image =
        RgbaImage::from_fn(64, 64, |x, y| if inside(x, y) { [60, 150, 40, 255] } else { [0; 4] }.into());
    for alpha in [Alpha::Cutout { cutoff: 0.5 }, Alpha::Blend] {
        for level in mips(image.clone(), &Settings { alpha, ..Settings::default() }) {
            assert!(level.pixels().all(|texel| texel.0[..3] == GREEN), "{alpha:?} at {}", level.width());
        }
    }
}

#[test]
fn hidden_texels_take_the_colour_beside_them() {
    let texel = |x| match x {
        ..8 => [255, 0, 0, 255],
        32..40 => [0, 0, 255, 255],
        _ => [0, 255, 0, 0],
    };
    let level = &mips(RgbaImage::from_fn(64, 8, |x, _| texel(x).into()), &cutouts(0.5)[0])[0];
    assert_eq!([8, 63].map(|x| level[(x, 4)].0), [[255, 0, 0, 0]; 2]);
    assert_eq!([31, 40].map(|x| level[(x, 4)].0), [[0, 0, 255, 0]; 2]);
}

#[test]
fn colour_averages_in_linear_light_and_data_as_it_is() {
    let checks = RgbaImage::from_fn(8, 8, |x, y| [if (x + y) % 2 == 0 { 254 } else { 0 }; 4].into());
    let mean =
        |kind, alpha| mips(checks.clone(), &Settings { kind, alpha, ..Settings::default() })[1][(1, 1)].0;
    assert_eq!(mean(Kind::Color, Alpha::Ignored), [187, 187, 187, 255]);
    assert_eq!(mean(Kind::Data, Alpha::Channel), [127; 4]);
    assert_eq!(mean(Kind::Color, Alpha::Blend), [254, 254, 254, 127]);
}

#[test]
fn only_a_repeating_texture_mixes_its_opposite_edges() {
    let image =
        RgbaImage::from_fn(16, 16, |x, y| [u8::from(x == 15) * 160, u8::from(y == 15) * 160, 0, 255].into());
    let corner =
        |wrap| mips(image.clone(), &Settings { kind: Kind::Data, wrap, ..Settings::default() })[1][(0, 0)].0;
    assert_eq!(corner([Wrap::Repeat, Wrap::Clamp]), [10, 0, 0, 255]);
    assert_eq!(corner([Wrap::Mirror, Wrap::Repeat]), [0, 10, 0, 255]);
}

#[test]
fn normals_keep_unit_length() {
    let mut random = Pcg32::seed_from_u64(1);
    let image = RgbaImage::from_fn(64, 32, |_, _| random.random::<[u8; 4]>().into());
    for alpha in [Alpha::Ignored, Alpha::Cutout { cutoff: 0.5 }] {
        let levels = mips(image.clone(), &Settings { kind: Kind::Normal, alpha, ..Settings::default() });
        for texel in levels[1..].iter().flat_map(RgbaImage::pixels) {
            let squared: f32 =
                texel.0[..3].iter().map(|&value| f32::from(value) / 127.5 - 1.0).map(|x| x * x).sum();
            assert!((squared.sqrt() - 1.0).abs() < 0.01, "{texel:?}");
        }
    }
}

#[test]
fn resampling_keeps_features_where_the_uvs_expect_them() {
    let ramp = RgbaImage::from_fn(101, 51, |x, y| [(x * 2) as u8, (y * 4) as u8, 0, 255].into());
    let level = &mips(ramp, &Settings { kind: Kind::Data, ..Settings::default() })[0];
    assert_eq!(level.dimensions(), (104, 52));
    for (x, y) in [(5, 5), (52, 26), (98, 46)] {
        let expected = [(x as f32 + 0.5) * 202.0 / 104.0 - 1.0, (y as f32 + 0.5) * 204.0 / 52.0 - 2.0];
        assert_eq!(level[(x, y)].0[..2], expected.map(|value| value.round() as u8));
    }
}

#[test]
fn sizes_are_multiples_of_four_within_the_limit() {
    let first =
        |size, max_size, format| level_sizes(size, &Settings { max_size, format, ..Settings::default() })[0];
    assert_eq!(first((299, 399), 4096, Format::Uastc), (300, 400));
    assert_eq!(first((299, 399), 4096, Format::Png), (299, 399));
    assert_eq!(first((8192, 1024), 1022, Format::Etc1s), (1020, 128));
    assert_eq!(first((16384, 1), 0, Format::Uastc), (4, 4));
}
