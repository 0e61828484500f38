//! One view of one tree.

use super::light::{Sky, Sun};
use super::normals::{Normals, arrange, normal_map};
use crate::raster::{Camera, Grid, RasterMesh, Sample, luminance};
use bake_bundle::light::{GROUND_LIGHT, LEAF_TRANSLUCENCY, SKY_LIGHT, SUN_LIGHT};
use bake_texture::{RgbaImage, srgb};
use glam::{UVec2, Vec2, Vec3, Vec4, vec2};

/// Samples along each side of a texel.
const SAMPLES: u32 = 3;
/// The samples of a texel. All count toward its coverage, and the first `SHADED` that hit toward its colour.
const PLACES: [[u32; 2]; 9] = [[1, 1], [0, 0], [2, 2], [2, 0], [0, 2], [1, 0], [1, 2], [0, 1], [2, 1]];
const SHADED: usize = 5;
/// Beyond this, making up for clipped light would wash the picture out.
const MOST_GAIN: f32 = 1.6;
/// The most by which what faces the camera is brightened or darkened against the rest.
const MOST_TILT: f32 = 0.3;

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
    [picture(&texels, &alpha, cutoff, Some((&normals, camera))), normal_map(&normals)]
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

/// `lit` has the normals that it will be lit with, and their camera, unless it is lit already.
fn picture(
    texels: &Grid<Texel>,
    alpha: &Grid<f32>,
    cutoff: f32,
    lit: Option<(&Normals, &Camera)>,
) -> RgbaImage {
    let all = || texels.values.iter().zip(&alpha.values).enumerate();
    let normal = |index: usize| lit.and_then(|(normals, _)| normals.values[index]);
    let color = |index: usize, texel: &Texel, [gain, tilt]: [f32; 2]| {
        let gain = gain * (1.0 + tilt * normal(index).map_or(0.0, |normal| normal.z));
        ((texel.ambient * texel.openness + texel.direct) * gain).min(Vec3::ONE)
    };
    // Occlusion gives the crown depth, but must not change its brightness as a whole: a mesh has none to match.
    // Nor must the clipping of sunlit snow. It spares the rim, whose leaves may face away, so the gain is tilted
    // until the crown is right both with the sun behind the camera and against it.
    let own_normal = |texel: &Texel| {
        let ((_, camera), sample) = lit.zip(texel.sample)?;
        Some((camera.rotation * sample.normal).extend(sample.is_cutout.into()))
    };
    let wanted = mean(all().map(|(_, (texel, _))| {
        (luminance(texel.ambient + texel.direct) * daylight(own_normal(texel)), texel.coverage)
    }));
    // Filtering mixes in the texels under the cutoff too, and those lie on the bright rim.
    let drawn =
        all().filter(|&(_, (_, &alpha))| alpha >= if lit.is_some() { f32::MIN_POSITIVE } else { cutoff });
    let drawn = Vec::from_iter(drawn.map(|(index, (texel, &alpha))| {
        (
            index,
            texel,
            daylight(normal(index).or_else(|| own_normal(texel))),
            if lit.is_some() { alpha } else { 1.0 },
        )
    }));
    let gains =
        (0..if lit.is_some() { 4 } else { 3 }).fold([1.0, 0.0], |gains @ [gain, tilt]: [f32; 2], _| {
            let found = mean(drawn.iter().map(|&(index, texel, light, weight)| {
                (luminance(color(index, texel, gains)) * light, weight)
            }));
            if found.min_element() <= 0.0 || wanted.min_element() <= 0.0 {
                return gains;
            }
            let lack = wanted / found;
            let tilt = (tilt + 3.0 * (lack.x - lack.y) / lack.max_element()).clamp(-MOST_TILT, MOST_TILT);
            [(gain * wanted.element_sum() / found.element_sum()).min(MOST_GAIN), tilt]
        });
    let bytes = all().flat_map(|(index, (texel, alpha))| {
        let [red, green, blue] = color(index, texel, gains).to_array().map(srgb::from_linear);
        [red, green, blue, (alpha * 255.0 + 0.5) as u8]
    });
    RgbaImage::from_vec(texels.size.x, texels.size.y, bytes.collect()).expect("a texel for each cell")
}

/// The light on a texel with such a normal, from a sun to either side behind the camera, and from one ahead of it.
fn daylight(normal: Option<Vec4>) -> Vec2 {
    /// The sine of the sun's elevation, and its cosine over the square root of two.
    const SUN: Vec2 = vec2(0.588, 0.572);
    let Some(normal) = normal else { return Vec2::ONE };
    let sky = luminance(GROUND_LIGHT.lerp(SKY_LIGHT, 0.5 + 0.5 * normal.y));
    let sun = |x: f32, z: f32| {
        let facing = SUN.x * normal.y + SUN.y * (x * normal.x + z * normal.z);
        0.5 * luminance(SUN_LIGHT) * facing.max(-LEAF_TRANSLUCENCY * normal.w * facing)
    };
    vec2(sun(-1.0, 1.0) + sun(1.0, 1.0), sun(-1.0, -1.0) + sun(1.0, -1.0)) + sky
}

/// Of values with their weights.
fn mean(values: impl Iterator<Item = (Vec2, f32)>) -> Vec2 {
    let (sum, weight) =
        values.fold((Vec2::ZERO, 0.0), |(sum, all), (value, weight)| (sum + value * weight, all + weight));
    if weight > 0.0 { sum / weight } else { Vec2::ZERO }
}
