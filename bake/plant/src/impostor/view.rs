//! One view of one tree.

use super::light::{Sky, Sun};
use super::normals::{Normals, arrange, normal_map};
use crate::raster::{Camera, Grid, RasterMesh, Sample, luminance};
use bake_texture::{RgbaImage, srgb};
use glam::{UVec2, Vec3, vec2};

/// Samples along each side of a texel.
const SAMPLES: u32 = 3;
/// The samples of a texel. All count toward its coverage, and the first `SHADED` that hit toward its colour.
const PLACES: [[u32; 2]; 9] = [[1, 1], [0, 0], [2, 2], [2, 0], [0, 2], [1, 0], [1, 2], [0, 1], [2, 1]];
const SHADED: usize = 5;
/// Beyond this, making up for clipped light would wash the picture out.
const MOST_GAIN: f32 = 1.6;

#[derive(Clone, Copy, Default)]
struct Texel {
    /// What ambient occlusion darkens, and what it does not: means over the shaded samples.
    ambient: Vec3,
    direct: Vec3,
    coverage: f32,
    /// One of those samples, and its ambient occlusion.
    sample: Option<Sample>,
    openness: f32,
}

/// The tree under `sun` and `sky`.
pub fn baked(scene: &RasterMesh, camera: &Camera, sky: &Sky, sun: &Sun, cutoff: f32) -> RgbaImage {
    let texels = resolve(scene, camera, sky, |sample| sun.light(sample).map(|light| sample.color * light));
    picture(&texels, &alpha(&texels, cutoff), cutoff, None)
}

/// Base colour with ambient occlusion, and a normal map.
pub fn relightable(scene: &RasterMesh, camera: &Camera, sky: &Sky, cutoff: f32) -> [RgbaImage; 2] {
    // Half of it, as occlusion in the base colour darkens the sunlight too.
    let texels = resolve(scene, camera, sky, |sample| [sample.color * 0.5; 2]);
    let alpha = alpha(&texels, cutoff);
    let normal = |(texel, &alpha): (&Texel, &f32)| {
        let sample = texel.sample.filter(|_| alpha >= cutoff)?;
        Some((camera.rotation * sample.normal).extend(sample.is_cutout.into()))
    };
    let normals =
        Grid { size: camera.size, values: texels.values.iter().zip(&alpha.values).map(normal).collect() };
    let normals = arrange(&normals);
    [picture(&texels, &alpha, cutoff, Some(&normals)), normal_map(&normals)]
}

fn resolve(
    scene: &RasterMesh,
    camera: &Camera,
    sky: &Sky,
    shade: impl Fn(&Sample) -> [Vec3; 2],
) -> Grid<Texel> {
    let render = scene.render(&camera.finer(SAMPLES), true);
    Grid::from_fn(camera.size, |at| {
        let places = PLACES.iter().map(|&place| at * SAMPLES + UVec2::from(place));
        let hits = places.filter(|&place| render.triangle(place).is_some());
        let mut samples = hits.clone().take(SHADED).filter_map(|place| render.sample(place));
        let Some(first) = samples.next() else { return Texel::default() };
        let ([mut ambient, mut direct], mut count) = (shade(&first), 1.0);
        for light in samples.map(|sample| shade(&sample)) {
            (ambient, direct, count) = (ambient + light[0], direct + light[1], count + 1.0);
        }
        Texel {
            ambient: ambient / count,
            direct: direct / count,
            coverage: hits.count() as f32 / PLACES.len() as f32,
            sample: Some(first),
            openness: sky.openness(&first),
        }
    })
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

/// `normals` are what it will be lit with, unless it is lit already.
fn picture(texels: &Grid<Texel>, alpha: &Grid<f32>, cutoff: f32, normals: Option<&Normals>) -> RgbaImage {
    let all = || texels.values.iter().zip(&alpha.values);
    let color =
        |texel: &Texel, gain: f32| ((texel.ambient * texel.openness + texel.direct) * gain).min(Vec3::ONE);
    // Occlusion gives the crown depth, but must not change its brightness as a whole: a mesh has none to match.
    // Nor must the clipping of sunlit snow. What faces up counts for more, as it will get more daylight.
    let daylight = |up: Option<f32>| up.filter(|_| normals.is_some()).map_or(1.0, |up| 0.6 + 0.35 * up);
    let wanted = mean(all().map(|(texel, _)| {
        (
            luminance(texel.ambient + texel.direct) * daylight(texel.sample.map(|sample| sample.normal.y)),
            texel.coverage,
        )
    }));
    let gain = (0..3).fold(1.0, |gain: f32, _| {
        let drawn = all().enumerate().filter(|&(_, (_, &alpha))| alpha >= cutoff);
        let up = |index: usize| Some(normals?.values[index]?.y);
        let brightness =
            mean(drawn.map(|(index, (texel, _))| (luminance(color(texel, gain)) * daylight(up(index)), 1.0)));
        if brightness > 0.0 { (gain * wanted / brightness).min(MOST_GAIN) } else { gain }
    });
    let bytes = all().flat_map(|(texel, alpha)| {
        let [red, green, blue] = color(texel, gain).to_array().map(srgb::from_linear);
        [red, green, blue, (alpha * 255.0 + 0.5) as u8]
    });
    RgbaImage::from_vec(texels.size.x, texels.size.y, bytes.collect()).expect("a texel for each cell")
}

/// Of values with their weights.
fn mean(values: impl Iterator<Item = (f32, f32)>) -> f32 {
    let (sum, weight) =
        values.fold((0.0, 0.0), |(sum, all), (value, weight)| (sum + value * weight, all + weight));
    if weight > 0.0 { sum / weight } else { 0.0 }
}
