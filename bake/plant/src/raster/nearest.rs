//! The depth buffer. Most of a billboard's and a LOD's time goes here, so it also has a way for AVX2.

use super::RasterMesh;
use super::scan::Span;
use glam::{UVec2, Vec3};
use std::hint::select_unpredictable;

/// Pixels that are drawn at once.
const LANES: usize = 8;

/// What is nearest in each pixel, and 0 where there is nothing. Both have a few more, for lanes beyond the last row.
pub(super) struct Nearest {
    /// They rise toward the eye.
    pub depths: Vec<u32>,
    /// An index, plus 1.
    pub triangles: Vec<u32>,
}

impl Nearest {
    pub fn new(size: UVec2) -> Self {
        let count = size.element_product() as usize + LANES;
        Self { depths: vec![0; count], triangles: vec![0; count] }
    }

    /// Calls `watch` with each pixel, and whether it passes the alpha test.
    #[inline(always)]
    pub fn draw(&mut self, span: &Span, mut watch: impl FnMut(usize, bool)) {
        let held = self.depths[span.pixels.clone()].iter_mut().zip(&mut self.triangles[span.pixels.clone()]);
        span.each(span.pixels.clone().zip(held), |(pixel, (nearest, triangle)), depth, passes| {
            let wins = passes & (depth >= *nearest);
            *nearest = select_unpredictable(wins, depth, *nearest);
            *triangle = select_unpredictable(wins, span.triangle + 1, *triangle);
            watch(pixel, passes);
        });
    }

    /// Gives the same as [`Self::draw`] with every span.
    pub fn draw_all(&mut self, scene: &RasterMesh, projected: &[Vec3], size: UVec2, cull: bool) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the CPU has AVX2.
            return unsafe { avx2::draw_all(self, scene, projected, size, cull) };
        }
        scene.spans(projected, size, cull, |span| self.draw(span, |_, _| {}));
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::super::scan::{FRACTION, Test};
    use super::*;
    use bytemuck::cast;
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx2")]
    pub fn draw_all(nearest: &mut Nearest, scene: &RasterMesh, projected: &[Vec3], size: UVec2, cull: bool) {
        scene.spans(projected, size, cull, |span| match span.test {
            Test::Always => draw(nearest, span, |_, _, inside| inside),
            Test::Plain { alpha, least } if alpha.values.len() % 4 == 0 => {
                let (width, texels) = (_mm256_set1_epi32(alpha.size.x as i32), &alpha.values[..]);
                draw(nearest, span, |x, y, inside| {
                    let row = _mm256_mullo_epi32(_mm256_srai_epi32::<{ FRACTION as i32 }>(y), width);
                    passing(
                        texels,
                        _mm256_add_epi32(row, _mm256_srai_epi32::<{ FRACTION as i32 }>(x)),
                        least,
                        inside,
                    )
                })
            }
            _ => nearest.draw(span, |_, _| {}),
        });
    }

    /// Of the lanes that are `inside`, those whose texel exists and has the `least` alpha.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn passing(texels: &[u8], indices: __m256i, least: u32, inside: __m256i) -> __m256i {
        let words = _mm256_srli_epi32::<2>(indices);
        let count = _mm256_set1_epi32((texels.len() / 4).min(1 << 28) as i32);
        let read = _mm256_and_si256(inside, _mm256_cmpgt_epi32(count, words));
        // SAFETY: a lane is read only if its four bytes lie in `texels`.
        let fours = unsafe {
            _mm256_mask_i32gather_epi32::<4>(_mm256_setzero_si256(), texels.as_ptr().cast(), words, read)
        };
        let shifts = _mm256_srli_epi32::<27>(_mm256_slli_epi32::<30>(indices));
        let alphas = _mm256_and_si256(_mm256_srlv_epi32(fours, shifts), _mm256_set1_epi32(255));
        _mm256_andnot_si256(_mm256_cmpgt_epi32(_mm256_set1_epi32(least.min(256) as i32), alphas), read)
    }

    /// `test` takes the texels' columns and rows, and the lanes inside the span.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn draw(nearest: &mut Nearest, span: &Span, test: impl Fn(__m256i, __m256i, __m256i) -> __m256i) {
        let (mut lanes, mut pixel) = (_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), span.pixels.start);
        let (length, own) =
            (_mm256_set1_epi32(span.pixels.len() as i32), _mm256_set1_epi32(span.triangle as i32 + 1));
        // An empty span is drawn too, which costs less than a branch.
        loop {
            let value = |first, step| {
                _mm256_add_epi32(_mm256_set1_epi32(first), _mm256_mullo_epi32(lanes, _mm256_set1_epi32(step)))
            };
            let (depth, inside) = (value(span.first.x, span.step.x), _mm256_cmpgt_epi32(length, lanes));
            let passes = test(value(span.first.y, span.step.y), value(span.first.z, span.step.z), inside);
            let depths = nearest.depths[pixel..].first_chunk_mut::<LANES>().expect("there is room");
            let triangles = nearest.triangles[pixel..].first_chunk_mut::<LANES>().expect("there is room");
            let greater = _mm256_max_epu32(cast(*depths), _mm256_and_si256(depth, passes));
            let wins = _mm256_and_si256(passes, _mm256_cmpeq_epi32(greater, depth));
            (*depths, *triangles) = (cast(greater), cast(_mm256_blendv_epi8(cast(*triangles), own, wins)));
            (lanes, pixel) = (_mm256_add_epi32(lanes, _mm256_set1_epi32(LANES as i32)), pixel + LANES);
            if pixel >= span.pixels.end {
                break;
            }
        }
    }
}
