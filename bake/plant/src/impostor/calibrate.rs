//! Makes an impostor as bright as its mesh under any sun.
//!
//! A texel has one depth and one mean normal, so it misses the shadows that leaves cast within it, and casts some that
//! a porous crown would not. How much depends on the plant. So both are lit here as the viewer would light them,
//! and the difference is fitted by least squares.

use super::layout::Layout;
use super::page::Texel;
use crate::raster::daylight::{Lights, SUNS, Suns, ambient, shown};
use crate::raster::{Camera, Finishes, Grid, RasterMesh, luminance};
use bake_bundle::impostor::{self, Impostor, sun_terms};
use bake_bundle::light::{LEAF_TRANSLUCENCY, SUN_ELEVATION, SUN_LIGHT};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, vec2};
use rayon::prelude::*;
use std::array::from_fn;
use std::collections::BTreeMap;

/// Views that are compared in each ring.
const SIDES: u32 = 3;
/// Texels of the mesh's shadow maps along the plant.
const SHADOW_TEXELS: f32 = 640.0;
/// About so many texels of a page are lit.
const PROBES: u32 = 4000;
/// The shadow biases that are tried, in texels. With more, a crown looks flat.
const BIASES: [f32; 2] = [1.0, 1.8];
/// What is left of a leaf's shadow once the shader has followed the sun's rays into views that lie beside them.
const LEAF_SHADOW: f32 = 0.89;
/// What each term's size costs beside the errors. It keeps gains near 1 where they explain little.
const RESTRAINT: f32 = 0.002;
/// The gain at which its effect is measured.
const TRIED: f32 = 0.8;

/// A ring and a step.
type View = (usize, u32);

/// The pages that are looked at, and those that stand for the suns' shadow maps.
pub struct Probed {
    eyes: Vec<View>,
    suns: [View; SUNS],
}

pub struct Page {
    texels: Grid<Texel>,
    /// Depth times coverage, and coverage, as coarse as the depth map is.
    depths: Grid<Vec2>,
}

impl Page {
    pub fn new(texels: &Grid<Texel>) -> Self {
        Self {
            texels: texels.clone(),
            depths: texels.map(|texel| vec2(texel.finish.w, texel.color.w)).halved(),
        }
    }

    /// From 0 to 1, at a place in texels.
    #[inline]
    fn depth(&self, at: Vec2) -> f32 {
        let sum = self.depths.sample(0.5 * at);
        sum.x / sum.y.max(1e-6)
    }
}

impl Probed {
    pub fn new(impostor: &Impostor) -> Self {
        let rings = impostor.rings.len();
        let view =
            |ring: usize, turns: f32| (ring, (turns.fract() * impostor.rings[ring].count as f32) as u32);
        let eyes = (0..rings).flat_map(|ring| {
            (0..SIDES).map(move |side| view(ring, side as f32 / SIDES as f32 + 0.382 * ring as f32))
        });
        let sun = |index: usize| {
            let degrees = SUN_ELEVATION + [0.0, -18.0, 0.0, 0.0, 0.0, 22.0, 0.0, 0.0][index];
            let ring = (degrees.to_radians() / impostor.step() + 0.5) as usize + impostor.below as usize;
            view(ring.min(rings - 1), (index as f32 + 0.3) / SUNS as f32)
        };
        Self { eyes: eyes.collect(), suns: from_fn(sun) }
    }

    pub fn has(&self, view: View) -> bool {
        self.eyes.contains(&view) || self.suns.contains(&view)
    }

    /// [`Impostor::shadow_bias`] and [`Impostor::sunlit`].
    pub fn fit(
        &self,
        scene: &RasterMesh,
        finishes: &Finishes,
        layout: &Layout,
        pages: &BTreeMap<View, Page>,
    ) -> (f32, [f32; 4]) {
        let texel = (scene.size() / SHADOW_TEXELS).max(1e-9);
        let framed =
            |(ring, step)| Camera::framing(&scene.positions, layout.axes(ring, step).transpose(), texel, 2);
        let suns = Suns(self.suns.map(framed));
        let daylight = suns.on(scene, finishes);
        let maps = self.suns.map(|view @ (ring, step)| (layout.camera(ring, step), &pages[&view]));

        let compare = |&view @ (ring, step): &View| {
            let (camera, page) = (layout.camera(ring, step), &pages[&view]);
            let (render, toward) = (scene.render(&camera, true), camera.toward());
            let every = (camera.size.element_product() / PROBES).max(1);
            let is_probed = |at: UVec2| (at.x + 3 * at.y + at.y / every).is_multiple_of(every);
            let (mut mesh, mut count) = (Lights::default(), 0.0);
            for sample in
                render.triangles().filter(|&(at, _)| is_probed(at)).filter_map(|(at, _)| render.sample(at))
            {
                let light = daylight.shade(&sample, toward).light;
                (mesh, count) = (from_fn(|group| mesh[group] + light[group]), count + 1.0);
            }
            let probes = page.texels.cells().filter(|&(at, texel)| is_probed(at) && texel.color.w > 0.0);
            let probes: Vec<_> =
                probes.map(|(at, texel)| Probe::new(layout, &camera, page, at, texel)).collect();
            let row = |(sun, map): (usize, &(Camera, &Page))| {
                let (wanted, light) = (mesh[sun / 4][sun % 4] / count, map.0.toward());
                let lit =
                    |probe: &Probe| probe.light(layout, toward, map).map(|light| light * probe.coverage);
                let sums = probes
                    .iter()
                    .map(lit)
                    .fold([Vec2::ZERO; BIASES.len()], |a, b| from_fn(|bias| a[bias] + b[bias]));
                let scale = 1.0 / (wanted * probes.iter().map(|probe| probe.coverage).sum::<f32>());
                scale.is_finite().then(|| (sun_terms(light, toward, toward.y), sums.map(|sum| sum * scale)))
            };
            Vec::from_iter(maps.iter().enumerate().filter_map(row))
        };
        let rows = self.eyes.par_iter().map(compare).collect::<Vec<_>>().concat();
        let solved =
            (0..BIASES.len()).map(|bias| (bias, solve(rows.iter().map(|(terms, by)| (*terms, by[bias])))));
        let (bias, (_, sunlit)) = solved.min_by(|a, b| a.1.0.total_cmp(&b.1.0)).expect("biases are tried");
        (BIASES[bias] * layout.texel(), sunlit.into())
    }
}

/// What is left of the error, and the weights of the terms. Each row has the impostor's brightness over the mesh's,
/// at a gain of 1 and of [`TRIED`].
fn solve(rows: impl Iterator<Item = (Vec4, Vec2)>) -> (f32, Vec4) {
    let (mut normal, mut wanted, mut error, mut count) = (Mat4::ZERO, Vec4::ZERO, 0.0, 1.0);
    for (terms, ratios) in rows {
        let (slopes, missing) = (terms * (ratios.x - ratios.y) / (1.0 - TRIED), 1.0 - ratios.x);
        normal += Mat4::from_cols(slopes * slopes.x, slopes * slopes.y, slopes * slopes.z, slopes * slopes.w);
        (wanted, error, count) = (wanted + slopes * missing, error + missing * missing, count + 1.0);
    }
    let weights = (normal * (1.0 / count) + Mat4::IDENTITY * RESTRAINT).inverse() * (wanted / count);
    // No mix of the terms may bring the gain near zero.
    let least = weights.x - weights.y.abs() + weights.z.min(0.0) + weights.w.min(0.0);
    (error - weights.dot(wanted), weights * (0.8 / (-least).max(0.8)))
}

/// One texel, as the shader has it.
struct Probe {
    mean: Texel,
    coverage: f32,
    position: Vec3,
}

impl Probe {
    fn new(layout: &Layout, camera: &Camera, page: &Page, at: UVec2, texel: &Texel) -> Self {
        let (Impostor { center, depth, .. }, at) = (&layout.impostor, at.as_vec2() + 0.5);
        let across = camera.corner + at * vec2(camera.pixel, -camera.pixel);
        let along = center.dot(camera.toward()) + (2.0 * page.depth(at) - 1.0) * depth;
        let position = camera.rotation.inverse() * across.extend(along);
        Self { mean: *texel * (1.0 / texel.color.w), coverage: texel.color.w, position }
    }

    /// Its brightness under one sun, as the viewer's `impostor_light` has it: for each bias, at both gains.
    #[inline]
    fn light(&self, layout: &Layout, to_eye: Vec3, (sun, map): &(Camera, &Page)) -> [Vec2; BIASES.len()] {
        let Texel { color, normal: mean, finish, emission } = self.mean;
        let (color, mean, leaf, light) = (color.truncate(), mean.truncate(), mean.w, sun.toward());
        let (openness, roughness, metallic, normal) =
            (finish.x, finish.y, finish.z, mean.normalize_or_zero());
        let diffuse = color * (1.0 - metallic);
        let specular = color * metallic + 0.04 * (1.0 - roughness) * (1.0 - metallic);
        let skylit = emission.truncate()
            + (diffuse * ambient(mean) + specular * ambient((-to_eye).reflect(normal))) * openness;

        let (facing, halfway) = (impostor::facing(mean, light, to_eye), (light + to_eye).normalize_or_zero());
        let spread = 0.4 * (1.0 - mean.length_squared()).max(0.0);
        let width = ((roughness * roughness).max(0.02).powi(2) + spread).sqrt().min(1.0);
        let lobe = width / (normal.dot(halfway).powi(2) * (width * width - 1.0) + 1.0);
        let highlight = (0.25 * (lobe / halfway.dot(light).max(0.5)).powi(2)).min(50.0) * facing.x;
        let direct =
            SUN_LIGHT * (diffuse * (facing.x + LEAF_TRANSLUCENCY * leaf * facing.y) + specular * highlight);

        let Impostor { center, depth, .. } = layout.impostor;
        let brightness = |sun: f32| luminance(shown((skylit + direct * sun).extend(0.0)).truncate());
        let (dark, bright) = (brightness(0.0), vec2(brightness(1.0), brightness(TRIED)));
        BIASES.map(|texels| {
            let bias = texels * layout.texel();
            let lifted = self.position + impostor::lift(mean, leaf, light, to_eye) * bias;
            let at = sun.project(lifted).truncate();
            let is_behind = (2.0 * map.depth(at) - 1.0) * depth - bias > (lifted - center).dot(light);
            let caster = map.texels.get(at.as_uvec2()).filter(|_| is_behind);
            bright.lerp(
                Vec2::splat(dark),
                caster.map_or(0.0, |caster| caster.color.w - (1.0 - LEAF_SHADOW) * caster.normal.w),
            )
        })
    }
}
