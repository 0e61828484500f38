//! Textures in the bundle: their formats, their quality, and what becomes of blended leaves.

use crate::support::{Project, art, assert_valid_gltf, node, repository, shared_art};
use bake_bundle::gltf::AlphaMode;
use bake_texture::RgbaImage;
use basis_universal as basis;
use std::fs;
use std::path::PathBuf;

/// A project whose manifest `tree` has one pack, with `picture` on its leaves.
fn project(picture: &[u8], alpha_mode: &str, keys: &str) -> Project {
    let project = Project::new();
    let mut tree = art::tree("Tree", 5.0, "leaves.png");
    tree.json["materials"][1]["alphaMode"] = alpha_mode.into();
    project.write("ArtSource/tree.glb", tree.glb()).write("ArtSource/leaves.png", picture);
    project.manifest("tree", &format!("[pack.tree]\nsource = \"ArtSource/tree.glb\"\n{keys}"));
    project
}

/// Bakes, and finds the bundle's one texture.
fn texture(project: &Project) -> PathBuf {
    project.path("out/tree").join(&project.scene("tree").textures[0].uri)
}

/// Every level, from the reference transcoder.
pub fn levels(project: &Project) -> Vec<RgbaImage> {
    let file = texture(project);
    node("transcode.mjs", [&file, &project.path("out")]).ok();
    let (width, height) = bake_texture::dimensions(&fs::read(file).unwrap()).unwrap();
    let level = |level: u32| {
        let texels = fs::read(project.path(&format!("out/{level}.rgba"))).unwrap();
        RgbaImage::from_raw((width >> level).max(1), (height >> level).max(1), texels).unwrap()
    };
    (0..=width.max(height).ilog2()).map(level).collect()
}

/// In dB, over the texels that show.
fn psnr(source: &RgbaImage, baked: &RgbaImage) -> f64 {
    let shown = source.pixels().zip(baked.pixels()).filter(|(source, _)| source[3] >= 128);
    let errors: Vec<_> =
        shown.flat_map(|(a, b)| [0, 1, 2].map(|c| f64::from(a[c].abs_diff(b[c])).powi(2))).collect();
    10.0 * (65025.0 * errors.len() as f64 / errors.iter().sum::<f64>()).log10()
}

/// The share of bilinear samples that pass an alpha test at one half.
fn coverage(image: &RgbaImage) -> f64 {
    let (width, height) = image.dimensions();
    let alpha = |x: u32, y: u32| u32::from(image[(x.min(width - 1), y.min(height - 1))][3]);
    let passes = |x: u32, y: u32| {
        let ([x0, x1], [y0, y1]) = ([x / 2 + x % 2, x / 2 + 1 - x % 2], [y / 2 + y % 2, y / 2 + 1 - y % 2]);
        9 * alpha(x0, y0) + 3 * (alpha(x1, y0) + alpha(x0, y1)) + alpha(x1, y1) >= 8 * 255
    };
    let count: usize = (0..2 * height).map(|y| (0..2 * width).filter(|&x| passes(x, y)).count()).sum();
    count as f64 / f64::from(4 * width * height)
}

#[test]
fn the_reference_transcoder_reads_each_format_and_quality() {
    let picture = art::leaves(64, 50);
    let source = bake_texture::decode(&picture).unwrap();
    let baked = |keys| {
        let project = project(&picture, "MASK", keys);
        let quality = psnr(&source, &levels(&project)[0]);
        assert_valid_gltf([project.path("out/tree")]);
        (quality, fs::metadata(texture(&project)).unwrap().len())
    };
    let [etc1s, fast, best] = ["textures = 'etc1s'", "quality = 'fast'", "quality = 'best'"].map(baked);
    assert!(etc1s.0 < fast.0 && 40.0 < fast.0 && fast.0 < best.0, "{etc1s:?} {fast:?} {best:?}");
    assert!(etc1s.1 < fast.1, "{etc1s:?} {fast:?}");
}

/// The first level and the size of what the Basis Universal encoder makes, with gltfpack's codebooks and mips.
fn baseline_etc1s(source: &RgbaImage) -> (RgbaImage, u64) {
    let mut params = basis::CompressorParams::new();
    params.set_basis_format(basis::BasisTextureFormat::ETC1S);
    params.set_etc1s_quality_level(192);
    params.set_generate_mipmaps(true);
    params.source_image_mut(0).init(source, source.width(), source.height(), 4);
    let mut compressor = basis::Compressor::new(1);
    // SAFETY: the settings are within their documented ranges, and the image has texels.
    assert!(unsafe { compressor.init(&params) && compressor.process().is_ok() });
    let (file, mut transcoder) = (compressor.basis_file(), basis::Transcoder::new());
    transcoder.prepare_transcoding(file).unwrap();
    let texels =
        transcoder.transcode_image_level(file, basis::TranscoderTextureFormat::RGBA32, Default::default());
    (RgbaImage::from_raw(source.width(), source.height(), texels.unwrap()).unwrap(), file.len() as u64)
}

#[test]
fn etc1s_is_as_good_and_as_small_as_the_baseline_encoder_makes_it() {
    for (file, alpha_mode) in [("ground.jpg", "OPAQUE"), ("fir-summer.png", "MASK")] {
        let whole =
            bake_texture::decode(&fs::read(repository().join("ArtSource/Alps").join(file)).unwrap()).unwrap();
        let source = image::imageops::crop_imm(&whole, 0, whole.height() / 4, 256, 256).to_image();
        let project = project(&bake_texture::encode_png(&source), alpha_mode, "textures = 'etc1s'");
        let ours = (psnr(&source, &levels(&project)[0]), fs::metadata(texture(&project)).unwrap().len());
        let (level, bytes) = baseline_etc1s(&source);
        let theirs = (psnr(&source, &level), bytes);
        assert!(ours.0 >= theirs.0 && ours.1 * 100 <= theirs.1 * 105, "{file}: {ours:?} for {theirs:?}");
    }
}

#[test]
fn the_reference_transcoder_reads_etc1s_that_is_tiny_flat_or_all_noise() {
    let noise =
        |x: u32, y: u32| *blake3::hash(&(x << 16 | y).to_le_bytes()).as_bytes().first_chunk().unwrap();
    let grey_noise = |x, y| {
        let [grey, alpha, _, _] = noise(x, y);
        [grey, grey, grey, alpha]
    };
    let pictures = [
        (art::png(1, 1, |_, _| [200, 30, 90, 255]), 35.0),
        (art::png(20, 12, |x, y| [x as u8 * 3, y as u8 * 3, 40, 255]), 30.0),
        (art::png(512, 4, |_, _| [255; 4]), 60.0),
        (art::png(1024, 1024, grey_noise), 16.0),
    ];
    for (picture, least) in pictures {
        let project = project(&picture, "BLEND", "textures = 'etc1s'\nquality = 'best'\nkeep_blend = true");
        let level = &levels(&project)[0];
        assert!(*level == bake_texture::decode(&fs::read(texture(&project)).unwrap()).unwrap());
        let source = bake_texture::decode(&picture).unwrap();
        let source =
            image::imageops::resize(&source, level.width(), level.height(), image::imageops::Nearest);
        assert!(psnr(&source, level) > least, "{} dB at {:?}", psnr(&source, level), level.dimensions());
    }
}

#[test]
#[ignore = "needs ../shared/art"]
fn real_needles_keep_their_coverage_down_to_16_texels() {
    let path = shared_art("textures/ez-tree-leaves/pine_color.png");
    let picture = fs::read(path).unwrap();
    let source = bake_texture::decode(&picture).unwrap();
    for (keys, least) in [("", 34.0), ("textures = 'etc1s'", 29.5)] {
        let (levels, expected) = (levels(&project(&picture, "MASK", keys)), coverage(&source));
        assert!(psnr(&source, &levels[0]) > least);
        for level in levels.iter().filter(|level| level.width() >= 16) {
            assert!((coverage(level) / expected - 1.0).abs() < 0.05, "{keys} at {} texels", level.width());
        }
    }
}

#[test]
fn blended_leaves_become_a_mask_but_glass_and_kept_packs_do_not() {
    let (leaves, glass) = (art::leaves(64, 50), art::png(64, 64, |_, _| [90, 120, 200, 100]));
    let cases = [
        (&leaves, "", AlphaMode::Mask),
        (&leaves, "keep_blend = true", AlphaMode::Blend),
        (&glass, "", AlphaMode::Blend),
    ];
    for (picture, keys, expected) in cases {
        let project = project(picture, "BLEND", keys);
        let run = project.run(&["tree"]).ok();
        if expected == AlphaMode::Mask {
            run.says(&["tree/Leaves", "MASK instead of BLEND"]);
        }
        let materials = project.scene("tree").materials;
        let leaves = materials.iter().find(|material| material.name == "tree/Leaves").unwrap();
        assert_eq!(leaves.gltf.alpha_mode, expected, "{keys}");
    }
}

#[test]
fn odd_and_oversized_pictures_are_resampled_with_a_notice() {
    let picture = art::png(299, 399, |x, y| [x as u8, y as u8, 0, 255]);
    for (keys, size) in [("", (300, 400)), ("max_texture = 128", (96, 128))] {
        let project = project(&picture, "OPAQUE", keys);
        project.run(&["tree"]).ok().says(&[&format!("from 299x399 to {}x{}", size.0, size.1)]);
        assert_eq!(levels(&project)[0].dimensions(), size);
    }
}

#[test]
fn a_fit_ktx2_source_passes_through() {
    let baked = |picture: &[u8]| fs::read(texture(&project(picture, "MASK", ""))).unwrap();
    let once = baked(&art::leaves(64, 50));
    assert!(baked(&once) == once);
}

#[test]
fn a_damaged_picture_is_named_and_nothing_is_published() {
    let picture = art::leaves(64, 50);
    let project = project(&picture[..picture.len() / 2], "MASK", "");
    project.run(&["tree"]).fails(&["leaves.png", "cut short", "again"]);
    assert!(!project.path("out/tree").exists());
}
