//! What the fourth byte of a TGA's texel means.

use image::RgbaImage;

const FOOTER: &[u8] = b"TRUEVISION-XFILE.\0";
/// Where the extension area says what the attribute bits hold.
const ATTRIBUTES_TYPE: usize = 494;

/// Makes padding opaque, and premultiplied alpha straight.
pub fn correct_alpha(file: &[u8], image: &mut RgbaImage) {
    let has_attribute_bits = file[17] & 0xF != 0;
    match attributes_type(file) {
        Some(4) => super::unmultiply(image, false),
        Some(3) => {}
        None if has_attribute_bits => {}
        // Some writers store alpha and forget to say so. Padding has no shape.
        _ if has_outline(image) => {}
        _ => image.pixels_mut().for_each(|texel| texel[3] = 255),
    }
}

fn attributes_type(file: &[u8]) -> Option<u8> {
    let &[a, b, c, d, ..] = file.strip_suffix(FOOTER)?.last_chunk::<8>()?;
    let area = Some(u32::from_le_bytes([a, b, c, d]) as usize).filter(|&area| area > 0)?;
    file.get(area..)?.get(ATTRIBUTES_TYPE).copied()
}

/// Whether most texels are quite clear or quite solid, and some are each.
fn has_outline(image: &RgbaImage) -> bool {
    let [clear, solid] = [0, 255].map(|alpha| image.pixels().filter(|texel| texel[3] == alpha).count());
    clear > 0 && solid > 0 && 2 * (clear + solid) > image.pixels().len()
}
