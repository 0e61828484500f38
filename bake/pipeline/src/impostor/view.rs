//! One view of one tree.

use super::light::{Sky, Sun};
use super::normals::normal_map;
use crate::raster::{Camera, Grid, Render, Sample, Scene, luminance};
use bake_texture::{RgbaImage, srgb};
use glam::{UVec2, Vec3, uvec2, vec2};

/// Samples along each side of a texel.
const SAMPLES: u32 = 3;

#[derive(Clone, Copy, Default)]
struct Texel {
    /// The mean over the samples that hit something.
    color: Vec3,
    coverage: f32,
    /// The normal and ambient occlusion of one of them.
    normal: Vec3,
    openness: f32,
}

/// The tree under `sun` and `sky`.
pub fn baked(scene: &Scene, camera: &Camera, sky: &Sky, sun: &Sun, cutoff: f32) -> RgbaImage {
    let texels = resolve(scene, camera, sky, |sample, openness| sample.color * sun.light(sample, openness));
    picture(&texels, &alpha(&texels, cutoff), |texel| texel.color)
}

/// Base colour with ambient occlusion, and a normal map.
pub fn relightable(scene: &Scene, camera: &Camera, sky: &Sky, cutoff: f32) -> [RgbaImage; 2] {
    let texels = resolve(scene, camera, sky, |sample, _| sample.color);
    let alpha = alpha(&texels, cutoff);
    let drawn = || {
        texels.values.iter().zip(&alpha.values).filter(|&(_, &alpha)| alpha >= cutoff).map(|(texel, _)| texel)
    };

    // Occlusion gives the crown depth, but must not darken it as a whole: a mesh has none to match.
    let occluded = |texel: &Texel, gain: f32| (texel.color * texel.openness.sqrt() * gain).min(Vec3::ONE);
    let wanted = mean(texels.values.iter().map(|texel| (luminance(texel.color), texel.coverage)));
    let gain = (0..4).fold(1.0, |gain: f32, _| {
        let brightness = mean(drawn().map(|texel| (luminance(occluded(texel, gain)), 1.0)));
        if brightness > 0.0 { gain * wanted / brightness } else { gain }
    });

    let normals = texels
        .values
        .iter()
        .zip(&alpha.values)
        .map(|(texel, &alpha)| (alpha >= cutoff).then(|| camera.rotation * texel.normal));
    let normals = normal_map(&Grid { size: camera.size, values: normals.collect() });
    [picture(&texels, &alpha, |texel| occluded(texel, gain)), normals]
}

/// Of values with their weights.
fn mean(values: impl Iterator<Item = (f32, f32)>) -> f32 {
    let (sum, weight) =
        values.fold((0.0, 0.0), |(sum, all), (value, weight)| (sum + value * weight, all + weight));
    if weight > 0.0 { sum / weight } else { 0.0 }
}

fn resolve(scene: &Scene, camera: &Camera, sky: &Sky, shade: impl Fn(&Sample, f32) -> Vec3) -> Grid<Texel> {
    let render = scene.render(&camera.finer(SAMPLES), true);
    Grid::from_fn(camera.size, |at| {
        let mut samples = samples(&render, at);
        let Some(first) = samples.next() else { return Texel::default() };
        let openness = sky.openness(&first);
        let (sum, count) = samples.fold((shade(&first, openness), 1.0), |(sum, count), sample| {
            (sum + shade(&sample, openness), count + 1.0)
        });
        Texel {
            color: sum / count,
            coverage: count / (SAMPLES * SAMPLES) as f32,
            normal: first.normal,
            openness,
        }
    })
}

/// What a texel's samples hit, from the one at its centre.
fn samples<'a>(render: &'a Render, texel: UVec2) -> impl Iterator<Item = Sample> + 'a {
    let all = SAMPLES * SAMPLES;
    let places = (0..all)
        .map(move |index| (index + all / 2) % all)
        .map(|index| uvec2(index % SAMPLES, index / SAMPLES));
    places.filter_map(move |place| render.sample(texel * SAMPLES + place))
}

/// Coverage, scaled so that the area which passes `cutoff` under bilinear filtering is the mesh's own.
/// Unscaled, twigs thinner than half a texel would vanish and the gaps in a crown would close.
fn alpha(texels: &Grid<Texel>, cutoff: f32) -> Grid<f32> {
    const POINTS: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
    let coverage = texels.map(|texel| texel.coverage);
    let wanted = (coverage.values.iter().sum::<f32>() * POINTS.len() as f32) as usize;
    let points = coverage.cells().flat_map(|(at, _)| POINTS.map(|[x, y]| at.as_vec2() + vec2(x, y)));
    let mut filtered: Vec<f32> =
        points.map(|point| coverage.sample(point)).filter(|&value| value > 0.0).collect();
    if filtered.is_empty() {
        return coverage;
    }
    let rank = filtered.len().saturating_sub(wanted).min(filtered.len() - 1);
    let threshold = *filtered.select_nth_unstable_by(rank, f32::total_cmp).1;
    coverage.map(|&coverage| (coverage * cutoff / threshold).min(1.0))
}

fn picture(texels: &Grid<Texel>, alpha: &Grid<f32>, color: impl Fn(&Texel) -> Vec3) -> RgbaImage {
    let bytes = texels.values.iter().zip(&alpha.values).flat_map(|(texel, alpha)| {
        let [red, green, blue] = color(texel).to_array().map(srgb::from_linear);
        [red, green, blue, (alpha * 255.0 + 0.5) as u8]
    });
    RgbaImage::from_vec(texels.size.x, texels.size.y, bytes.collect()).expect("a texel for each cell")
}
