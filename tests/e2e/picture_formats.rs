//! Each picture format's rules on alpha and orientation.

use crate::support::art;
use crate::support::tiff::{Tag::Shorts, tiff};
use bake_texture::{decode, dimensions};
use image::{DynamicImage, ImageBuffer, ImageFormat, Rgba};

const EXTRA_SAMPLES: u16 = 338;

fn texels(file: &[u8]) -> Vec<u8> {
    decode(file).unwrap().into_raw()
}

#[test]
fn premultiplied_colour_is_made_straight() {
    let light = bake_texture::srgb::to_linear(200);
    let mut exr = std::io::Cursor::new(Vec::new());
    let edge = DynamicImage::from(ImageBuffer::from_pixel(1, 1, Rgba([0.0, 0.4 * light, 0.0, 0.4])));
    edge.write_to(&mut exr, ImageFormat::OpenExr).unwrap();
    assert_eq!(texels(exr.get_ref()), [0, 200, 0, 102]);
    assert_eq!(
        texels(&tiff([1, 1, 4, 8], 2, &[Shorts(EXTRA_SAMPLES, &[1])], &[0, 80, 0, 102])),
        [0, 200, 0, 102]
    );
}

#[test]
fn tiff_may_be_grey_with_alpha_inverted_a_palette_or_turned() {
    let alpha = [Shorts(EXTRA_SAMPLES, &[2])];
    assert_eq!(texels(&tiff([1, 1, 2, 8], 1, &alpha, &[9, 7])), [9, 9, 9, 7]);
    assert_eq!(texels(&tiff([1, 1, 2, 8], 0, &alpha, &[9, 7])), [246, 246, 246, 7]);
    let palette = [1, 2, 3, 4, 5, 6].map(|value| value * 257);
    assert_eq!(
        texels(&tiff([2, 1, 1, 1], 3, &[Shorts(320, &palette)], &[0x80])),
        [2, 4, 6, 255, 1, 3, 5, 255]
    );
    assert_eq!(texels(&tiff([2, 1, 3, 8], 2, &[], &[1, 2, 3, 4, 5, 6])), [1, 2, 3, 255, 4, 5, 6, 255]);
    assert!(decode(&tiff([8, 2, 1, 1], 1, &[Shorts(339, &[2])], &[0; 2])).is_err(), "one bit has no sign");
    let turned = tiff([2, 1, 1, 8], 1, &[Shorts(274, &[8])], &[1, 2]);
    assert_eq!((dimensions(&turned).unwrap(), texels(&turned)), ((1, 2), vec![2, 2, 2, 255, 1, 1, 1, 255]));
}

#[test]
fn a_channel_that_is_not_marked_as_alpha_is_none_and_gets_a_note() {
    let file = tiff([4, 4, 4, 8], 2, &[Shorts(EXTRA_SAMPLES, &[0])], &[1, 2, 3, 0].repeat(16));
    assert_eq!(texels(&file)[..4], [1, 2, 3, 255]);
    let project = art::pack(&art::tree("Oak", 2.0, "leaf.tif"), "");
    project.write("ArtSource/leaf.tif", file).run(&["p"]).ok().says(&["not marked as alpha", "`opacity`"]);
}

#[test]
fn a_tga_has_alpha_if_it_says_so_or_has_an_outline() {
    let alphas = |attribute_bits: u8, alphas: [u8; 2]| {
        let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, attribute_bits];
        let texels = texels(&[&header[..], alphas.map(|alpha| [1, 2, 3, alpha]).as_flattened()].concat());
        [texels[3], texels[7]]
    };
    assert_eq!(
        [[0, 0], [7, 90], [0, 255]].map(|stored| alphas(0, stored)),
        [[255, 255], [255, 255], [0, 255]]
    );
    assert_eq!(alphas(8, [7, 90]), [7, 90]);
}
