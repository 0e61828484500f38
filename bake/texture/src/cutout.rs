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

#[cfg(test)]
mod tests {
    use super::*;

    /// Alpha from the distance to the centre, which is 1 at the middle of a side.
    fn disc(size: u32, alpha: impl Fn(f32) -> f32) -> RgbaImage {
        let offset = |at: u32| at as f32 * 2.0 / size as f32 - 1.0;
        let distance = |x, y| (offset(x) * offset(x) + offset(y) * offset(y)).sqrt();
        RgbaImage::from_fn(size, size, |x, y| [0, 0, 0, (alpha(distance(x, y)) * 255.0) as u8].into())
    }

    #[test]
    fn outlines_are_cutouts_even_with_soft_edges() {
        for size in [32, 256, 1024] {
            assert!(is_cutout(&disc(size, |distance| (0.8 - distance) * 1e6)));
            assert!(is_cutout(&disc(size, |distance| (0.8 - distance) * 12.0)));
            assert!(is_cutout(&disc(size, |_| 1.0)));
        }
    }

    #[test]
    fn glass_and_smoke_are_not() {
        for size in [32, 256, 1024] {
            assert!(!is_cutout(&disc(size, |_| 0.95)));
            assert!(!is_cutout(&disc(size, |distance| 1.0 - distance)));
            assert!(!is_cutout(&disc(size, |distance| if distance < 0.8 { 0.6 } else { 0.0 })));
            let window = |distance| [0.3, 1.0, 1.0, 1.0, 0.0, 0.0][(distance * 4.0) as usize];
            assert!(!is_cutout(&disc(size, window)));
        }
    }
}
