//! The far colour map: all that is painted on the terrain, as one picture.

use super::canvas::Canvas;
use crate::path::curve::distance;
use crate::scatter::Rect;
use bake_bundle::paint::{Paint, WeightMap};
use bake_texture::{RgbaImage, srgb};
use rayon::prelude::*;

/// A texel for each sample of `weights`.
pub fn far_colors(paint: &Paint, canvas: Canvas, weights: &WeightMap) -> RgbaImage {
    let strokes = strokes(paint, canvas);
    let texel = |(sample, &(covered, stroke)): (usize, &(u8, u8))| {
        let color = paint.color(weights, sample, (stroke, f32::from(covered) / 255.0));
        let [r, g, b] = color.to_array().map(srgb::from_linear);
        [r, g, b, 255]
    };
    let texels: Vec<_> = strokes.par_iter().enumerate().map(texel).collect();
    RgbaImage::from_raw(weights.samples.x, weights.samples.y, texels.into_flattened())
        .expect("each sample has a texel")
}

/// For each sample: how much of its texel a stroke covers, and that stroke's ground.
fn strokes(paint: &Paint, canvas: Canvas) -> Vec<(u8, u8)> {
    let (mut all, texel) =
        (vec![(0, 0); canvas.samples().element_product() as usize], canvas.step().max_element());
    for stroke in &paint.strokes {
        let half_width = f64::from(stroke.half_width);
        for line in stroke.points.array_windows().map(|ends: &[_; 2]| ends.map(|end| end.as_dvec2())) {
            for (sample, at) in canvas.under(Rect::from_iter(line).grown(half_width + 2.0 * texel)) {
                let covered = (half_width - distance(line, at) + 0.5 * texel).min(2.0 * half_width) / texel;
                all[sample] = all[sample].max(((255.0 * covered) as u8, stroke.ground as u8));
            }
        }
    }
    all
}
