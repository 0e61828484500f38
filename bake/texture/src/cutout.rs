//! Tells outlines from translucency.

use image::RgbaImage;

/// Alpha below this range looks clear, and above it opaque.
const PARTIAL: std::ops::RangeInclusive<u8> = 12..=231;

/// Whether the alpha channel is an outline, which an alpha test can draw, rather than translucency.
///
/// An outline may be soft, but its partial alpha lies on steep edges. Glass and smoke have it in level areas.
pub fn is_cutout(image: &RgbaImage) -> bool {
    let (width, height) = image.dimensions();
    let reach = (width.max(height) / 96).max(1);
    let alpha = |x: u32, y: u32| image[(x.min(width - 1), y.min(height - 1))][3];
    let (mut clear, mut opaque, mut edge, mut veil, mut least) = (0u64, 0u64, 0u64, 0u64, u8::MAX);
    // A sample does for a large image. An odd step keeps clear of regular patterns.
    let sample = |side: u32| (0..side).step_by((side as usize / 256) | 1);
    for y in sample(height) {
        for x in sample(width) {
            let own = alpha(x, y);
            least = least.min(own);
            if !PARTIAL.contains(&own) {
                *(if own < 128 { &mut clear } else { &mut opaque }) += 1;
                continue;
            }
            let around = |reach| {
                let (left, up) = (x.saturating_sub(reach), y.saturating_sub(reach));
                [alpha(left, y), alpha(x + reach, y), alpha(x, up), alpha(x, y + reach)]
            };
            let is_steep = [1, reach].into_iter().flat_map(around).any(|other| other.abs_diff(own) > 20);
            *(if is_steep { &mut edge } else { &mut veil }) += 1;
        }
    }
    if clear == 0 {
        return least >= 250;
    }
    veil * 50 <= opaque + edge && edge <= 4 * opaque
}
