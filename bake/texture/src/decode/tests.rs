use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage};
use ktx2::dfd::{Basic, Block};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::*;
use crate::{Format, Settings, bake, bake_pixels};

fn picture() -> RgbaImage {
    RgbaImage::from_fn(40, 24, |x, y| {
        [x * 6, y * 10, 200 - x * 2 - y, 255 - x].map(|value| value as u8).into()
    })
}

fn save(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn opaque() -> RgbImage {
    DynamicImage::from(picture()).into_rgb8()
}

/// A PNG of one row, with whatever `prepare` adds to its header.
fn png_row(width: u32, row: &[u8], prepare: impl FnOnce(&mut png::Info)) -> Vec<u8> {
    let (mut bytes, mut info) = (Vec::new(), png::Info::with_size(width, 1));
    prepare(&mut info);
    png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap().write_image_data(row).unwrap();
    bytes
}

fn raw_ktx2(image: &RgbaImage) -> Vec<u8> {
    let mut file = bake_pixels(image.clone(), &Settings::default()).unwrap().bytes;
    let mut header = ktx2::Reader::new(&file).unwrap().header();
    let descriptor = Block::Basic(Basic::from_format(ktx2::Format::R8G8B8A8_SRGB).unwrap().0).to_vec();
    (header.index.dfd_byte_offset, header.index.dfd_byte_length) =
        (file.len() as u32, descriptor.len() as u32 + 4);
    file.extend(header.index.dfd_byte_length.to_le_bytes().into_iter().chain(descriptor));
    (header.format, header.supercompression_scheme, header.level_count) =
        (Some(ktx2::Format::R8G8B8A8_SRGB), None, 1);
    let length = image.len() as u64;
    let level = ktx2::LevelIndex {
        byte_offset: file.len() as u64,
        byte_length: length,
        uncompressed_byte_length: length,
    };
    file.splice(..104, header.as_bytes().into_iter().chain(level.as_bytes()));
    [&file, image.as_raw()].map(Vec::as_slice).concat()
}

/// The picture in every format that can be read.
fn files() -> Vec<Vec<u8>> {
    let lossless =
        [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Tiff, ImageFormat::Bmp];
    let ktx2 = |format| bake_pixels(picture(), &Settings { format, ..Settings::default() }).unwrap().bytes;
    let mut files = lossless.map(|format| save(picture(), format)).to_vec();
    files.extend([raw_ktx2(&picture()), save(DynamicImage::from(picture()).into_rgba16(), ImageFormat::Png)]);
    files.extend([save(opaque(), ImageFormat::Jpeg), ktx2(Format::Uastc), ktx2(Format::Etc1s)]);
    files.push(save(DynamicImage::from(picture()).into_rgba32f(), ImageFormat::OpenExr));
    files
}

#[test]
fn every_format_is_told_from_its_content() {
    for (index, file) in files().iter().enumerate() {
        assert_eq!(dimensions(file).unwrap(), (40, 24), "file {index}");
        let decoded = decode_as(file, Kind::Data).unwrap();
        if (7..10).contains(&index) {
            let miss = |(a, b): (&Rgb<u8>, &image::Rgba<u8>)| {
                (0..3).map(|c| u32::from(a[c].abs_diff(b[c]))).sum::<u32>()
            };
            assert!(
                opaque().pixels().zip(decoded.pixels()).map(miss).sum::<u32>() < 40 * 24 * 3 * 7,
                "file {index}"
            );
        } else {
            assert_eq!(decoded, picture(), "file {index}");
        }
    }
}

#[test]
fn grey_palette_and_keyed_pngs_become_rgba() {
    use png::{BitDepth, ColorType};
    let texels = |file: Vec<u8>| decode(&file).unwrap().into_raw();
    let two_bit_grey = png_row(2, &[0b0111_0000], |info| info.bit_depth = BitDepth::Two);
    assert_eq!(texels(two_bit_grey), [85, 85, 85, 255, 255, 255, 255, 255]);
    let grey_alpha = png_row(1, &[9, 7], |info| info.color_type = ColorType::GrayscaleAlpha);
    assert_eq!(texels(grey_alpha), [9, 9, 9, 7]);
    let palette = png_row(2, &[1, 0], |info| {
        (info.color_type, info.palette, info.trns) =
            (ColorType::Indexed, Some(vec![1, 2, 3, 4, 5, 6].into()), Some(vec![8].into()));
    });
    assert_eq!(texels(palette), [4, 5, 6, 255, 1, 2, 3, 8]);
    let keyed = png_row(2, &[1, 2, 3, 4, 5, 6], |info| {
        (info.color_type, info.trns) = (ColorType::Rgb, Some(vec![0, 4, 0, 5, 0, 6].into()));
    });
    assert_eq!(texels(keyed), [1, 2, 3, 255, 4, 5, 6, 0]);
}

#[test]
fn deep_or_profiled_pngs_bake_like_their_plain_twin() {
    let baked = |file: Vec<u8>| bake(&file, &Settings::default()).unwrap().bytes;
    let plain = baked(png_row(4, &[0, 60, 128, 255], |_| ()));
    let deep =
        png_row(4, &[0, 0, 60, 60, 128, 128, 255, 255], |info| info.bit_depth = png::BitDepth::Sixteen);
    let profiled = png_row(4, &[0, 60, 128, 255], |info| {
        (info.source_gamma, info.icc_profile) = (Some(png::ScaledFloat::new(1.0)), Some(vec![7; 200].into()));
    });
    assert_eq!((baked(deep), baked(profiled)), (plain.clone(), plain));
}

#[test]
fn floating_point_colour_is_linear_light() {
    let file = save(ImageBuffer::from_pixel(1, 1, Rgb([0.5f32, 0.0, 9.0])), ImageFormat::OpenExr);
    assert_eq!(decode(&file).unwrap().into_raw(), [188, 0, 255, 255]);
    assert_eq!(decode_as(&file, Kind::Normal).unwrap().into_raw(), [128, 0, 255, 255]);
}

#[test]
fn ktx2_is_turned_upright_and_swizzled() {
    let with = |entry: &[u8]| {
        let mut file = raw_ktx2(&picture());
        let mut header = ktx2::Reader::new(&file).unwrap().header();
        let data =
            [&(entry.len() as u32).to_le_bytes(), entry, &[0; 4][..entry.len().wrapping_neg() % 4]].concat();
        (header.index.kvd_byte_offset, header.index.kvd_byte_length) = (file.len() as u32, data.len() as u32);
        file.splice(..80, header.as_bytes());
        decode(&[file, data, vec![0; 4]].concat()).unwrap()
    };
    assert_eq!(with(b"KTXorientation\0ru\0"), image::imageops::flip_vertical(&picture()));
    assert_eq!(with(b"KTXswizzle\0bgr1\0")[(1, 0)].0, [198, 0, 6, 255]);
}

#[test]
fn heights_keep_their_precision() {
    let deep = save(ImageBuffer::from_pixel(1, 1, Luma([1u16])), ImageFormat::Png);
    let heights = |file: &[u8], source| decode_heights(file, source).unwrap();
    let HeightPicture { values, unit, .. } = heights(&deep, HeightSource::Grey);
    assert_eq!((values, unit), (vec![1.0], HeightUnit::Shades { white: 65535.0, may_be_metres: false }));
    let metres = save(ImageBuffer::from_pixel(1, 1, Rgb([4807.5f32, 0.0, 0.0])), ImageFormat::OpenExr);
    assert_eq!(heights(&metres, HeightSource::Grey).values, [4807.5]);
    for format in [ImageFormat::Png, ImageFormat::Tiff] {
        let second = |channel| heights(&save(picture(), format), HeightSource::Channel(channel)).values[1];
        assert_eq!([0, 1, 2, 3].map(second), [6.0, 0.0, 198.0, 254.0]);
    }
}

#[test]
fn jpeg_decodes_the_same_with_and_without_vector_units() {
    let mut random = Pcg32::seed_from_u64(1);
    let file = save(RgbImage::from_fn(67, 35, |_, _| Rgb(random.random())), ImageFormat::Jpeg);
    let mut scalar = vec![[0; 4]; 67 * 35];
    bands::jpeg(
        &file,
        DecoderOptions::default().set_use_unsafe(false),
        67,
        std::iter::once(&mut scalar[..]),
        drop,
    )
    .unwrap();
    assert_eq!(decode(&file).unwrap().into_raw(), scalar.into_flattened());
}

#[test]
fn huge_images_are_refused_from_their_header() {
    let mut tga = save(picture(), ImageFormat::Tga);
    tga[12..16].fill(0xFF);
    let mut ktx2 = raw_ktx2(&picture());
    ktx2[20..24].copy_from_slice(&(1u32 << 30).to_le_bytes());
    for file in [tga, ktx2, png_row(20_000, &[0; 20_000], |_| ())] {
        assert!(matches!(bake(&file, &Settings::default()), Err(Error::TooLarge { .. })));
    }
    let mut hollow = save(picture(), ImageFormat::Tga);
    hollow[12..16].copy_from_slice(&[0, 64, 0, 64]);
    assert_eq!(
        dimensions(&hollow).unwrap_err().to_string(),
        "damaged TGA image: the file is too short for 16384x16384 texels"
    );
    assert!(matches!(decode(b"GIF89a, which glTF does not allow"), Err(Error::UnknownFormat)));
}

#[test]
fn a_file_that_is_cut_short_is_an_error_or_lacks_nothing() {
    for (index, file) in files().iter().enumerate() {
        let whole = decode(file).unwrap();
        for length in (0..file.len()).step_by(7) {
            assert!(
                decode(&file[..length]).ok().is_none_or(|part| part == whole),
                "file {index} cut at {length}"
            );
        }
    }
}

#[test]
fn a_damaged_file_never_panics() {
    let mut random = Pcg32::seed_from_u64(2);
    let settings = Settings { max_size: 64, ..Settings::default() };
    for file in files() {
        for _ in 0..300 {
            let mut file = file.clone();
            for reach in [file.len().min(400), file.len()] {
                file[random.random_range(0..reach)] =
                    [random.random(), 0, 255][random.random_range(0..3usize)];
            }
            // A changed size is slow rather than wrong.
            if dimensions(&file).is_ok_and(|(width, height)| width * height < 1 << 16) {
                assert!(bake(&file, &settings).ok().is_none_or(|baked| decode(&baked.bytes).is_ok()));
            }
        }
    }
}
