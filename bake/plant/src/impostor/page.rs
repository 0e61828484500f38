//! One view of one plant.

use super::layout::Layout;
use super::light::Sun;
use crate::raster::{Finished, Finishes, Grid, RasterMesh, Sample};
use bake_bundle::light::Light;
use glam::{UVec2, Vec4, ivec2};
use std::ops::{Add, Mul};

/// Samples along each side of a texel.
pub const SAMPLES: u32 = 3;
/// The samples of a texel. All count toward its coverage, and the first few that hit toward the rest.
pub const PLACES: [[u32; 2]; 9] = [[1, 1], [0, 0], [2, 2], [2, 0], [0, 2], [1, 0], [1, 2], [0, 1], [2, 1]];
const SHADED: usize = 4;
/// A mesh of more triangles gets four samples a texel. It has detail enough that their noise does not show.
const DENSE: usize = 10_000;

/// The means over what a texel shows, each times its coverage, so that texels can be averaged.
#[derive(Clone, Copy, Default)]
pub struct Texel {
    /// With the coverage itself in W.
    pub color: Vec4,
    /// In the variant's space, and in W the share that lets light through.
    pub normal: Vec4,
    /// Occlusion, roughness, metalness, and the depth from 0 to 1.
    pub finish: Vec4,
    /// With the share that takes no tint in W.
    pub emission: Vec4,
}

impl Add for Texel {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            color: self.color + other.color,
            normal: self.normal + other.normal,
            finish: self.finish + other.finish,
            emission: self.emission + other.emission,
        }
    }
}

impl Mul<f32> for Texel {
    type Output = Self;

    #[inline]
    fn mul(self, by: f32) -> Self {
        Self {
            color: self.color * by,
            normal: self.normal * by,
            finish: self.finish * by,
            emission: self.emission * by,
        }
    }
}

/// With a `baked_light`, the colour is the light that leaves the plant. `untinted` is by primitive.
pub fn render(
    scene: &RasterMesh,
    finishes: &Finishes,
    untinted: &[bool],
    layout: &Layout,
    (ring, step): (usize, u32),
    baked_light: Option<Light>,
) -> Grid<Texel> {
    let (camera, impostor) = (layout.camera(ring, step), &layout.impostor);
    let sun =
        baked_light.map(|light| Sun::new(scene, step as f32 / impostor.rings[ring].count as f32, light));
    let (toward, is_unlit) = (camera.toward() * 0.5 / impostor.depth, finishes.is_unlit());
    let texel = |sample: Sample| {
        let Finished { color, normal, finish, emission } = finishes.at(scene, &sample);
        let color = match &sun {
            _ if is_unlit => emission,
            Some(sun) => {
                let [sky, sun] = sun.light(&Sample { normal, ..sample });
                color * (sky * finish.x + sun * (1.0 - finish.z)) + emission
            }
            None => color,
        };
        let primitive = scene.vertices[scene.triangles[sample.triangle][0] as usize].primitive;
        Texel {
            color: color.extend(1.0),
            normal: normal.extend(sample.is_cutout.into()),
            finish: finish.extend(0.5 + (sample.position - impostor.center).dot(toward)),
            emission: emission.extend(untinted[primitive as usize].into()),
        }
    };
    let side = if scene.triangles.len() > DENSE { 2 } else { SAMPLES };
    let places =
        Vec::from_iter(PLACES.into_iter().map(UVec2::from).filter(|place| place.max_element() < side));
    let render = scene.render(&camera.finer(side), true);
    Grid::from_fn(camera.size, |at| {
        let (mut sum, mut hits) = (Texel::default(), 0);
        for place in places.iter().map(|&place| at * side + place) {
            if render.triangle(place).is_some() {
                if hits < SHADED
                    && let Some(sample) = render.sample(place)
                {
                    sum = sum + texel(sample);
                }
                hits += 1;
            }
        }
        if hits == 0 { sum } else { sum * (hits as f32 / places.len() as f32 / sum.color.w) }
    })
}

/// For each texel, the index of the nearest one that shows something, if any does.
pub fn nearest_shown(texels: &Grid<Texel>) -> Grid<Option<u32>> {
    let size = texels.size.as_ivec2();
    let index = |x: i32, y: i32| (y * size.x + x) as usize;
    // Far enough to lose against any real place.
    let nowhere = size * -4;
    let mut places: Vec<_> =
        texels.cells().map(|(at, texel)| if texel.color.w > 0.0 { at.as_ivec2() } else { nowhere }).collect();
    for (way, start) in [(1, ivec2(0, 0)), (-1, size - 1)] {
        for y in (0..size.y).map(|row| start.y + way * row) {
            for x in (0..size.x).map(|column| start.x + way * column) {
                let (at, mut best) = (ivec2(x, y), places[index(x, y)]);
                if best == at {
                    continue;
                }
                for from in [ivec2(-1, 0), ivec2(-1, -1), ivec2(0, -1), ivec2(1, -1)] {
                    let from = (at + from * way).clamp(ivec2(0, 0), size - 1);
                    let other = places[index(from.x, from.y)];
                    best = if other.distance_squared(at) < best.distance_squared(at) { other } else { best };
                }
                places[index(x, y)] = best;
            }
        }
    }
    let values = places.into_iter().map(|at| (at != nowhere).then(|| index(at.x, at.y) as u32)).collect();
    Grid { size: texels.size, values }
}
