//! Tilts a LOD's normals until it is as bright as the full mesh, from every side and under every sun.
//!
//! A few large leaves shade each other otherwise than many small ones, and a few large faces catch the sun by luck.
//! While the geometry stays, brightness is nearly linear in small tilts, so the least tilts that make up the
//! difference are a ridge regression.

use super::candidate::Candidate;
use super::views;
use crate::raster::daylight::{Daylight, Lights, SUNS, Slopes, Suns};
use crate::raster::{Camera, Finishes, RasterMesh};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

/// What a tilt of one radian everywhere costs, against a squared share of brightness.
const STIFFNESS: f32 = 0.008;
/// As a tangent.
const GREATEST_TILT: f32 = 0.5;
/// Some of what the fit gains in single views is their luck, but what is off on average is off everywhere.
const BIAS_WEIGHT: f32 = 6.0;
const STEPS: usize = 16;

/// Other views and suns than a LOD is judged by, which so tell whether the fit holds in general.
pub struct Relighter {
    cameras: Vec<Camera>,
    suns: Suns,
    /// The full mesh's brightness in each view.
    wanted: Vec<Lights>,
}

struct View {
    /// The mean of its pixels.
    brightness: Lights,
    area: f32,
    /// Each triangle that is seen, and how the sum of the view's pixels answers a tilt of its normals.
    triangles: Vec<(usize, Slopes)>,
}

fn view(camera: &Camera, daylight: &Daylight, with_slopes: bool) -> View {
    let scene = daylight.scene;
    let (render, toward) = (scene.render(camera, true), camera.toward());
    let mut view = View { brightness: Lights::default(), area: 0.0, triangles: Vec::new() };
    let mut slots = vec![usize::MAX; if with_slopes { scene.triangles.len() } else { 0 }];
    for sample in render.triangles().filter_map(|(at, _)| render.sample(at)) {
        let (triangle, lit) = (sample.triangle, daylight.shade(&sample, toward));
        view.area += 1.0;
        view.brightness.iter_mut().zip(lit.light).for_each(|(sum, light)| *sum += light);
        if let Some(slot) = slots.get_mut(triangle) {
            if *slot == usize::MAX {
                *slot = view.triangles.len();
                view.triangles.push((triangle, Slopes::default()));
            }
            daylight.add_slopes(&sample, &lit, &mut view.triangles[*slot].1);
        }
    }
    view.brightness = view.brightness.map(|sum| (sum / view.area.max(1.0)).max(Vec4::splat(5e-4)));
    view
}

/// A number for each sun in each view.
type Residuals = Vec<Lights>;

fn dot(a: &Residuals, b: &Residuals) -> f32 {
    a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a.dot(*b)).sum()
}

fn plus(a: &Residuals, b: &Residuals, factor: f32) -> Residuals {
    a.iter().zip(b).map(|(a, b)| std::array::from_fn(|group| a[group] + b[group] * factor)).collect()
}

impl Relighter {
    /// `pixel` is the side of one in metres.
    pub fn new(full: &RasterMesh, finishes: &Finishes, pixel: f32) -> Self {
        let (cameras, suns) = (views::between(full, pixel), Suns::around(full, 0.8));
        let daylight = suns.on(full, finishes);
        let wanted = cameras.par_iter().map(|camera| view(camera, &daylight, false).brightness).collect();
        Self { cameras, suns, wanted }
    }

    pub fn relight(&self, Candidate { scene, patches, .. }: &mut Candidate, finishes: &Finishes) {
        let daylight = self.suns.on(scene, finishes);
        let views: Vec<View> = self.cameras.par_iter().map(|camera| view(camera, &daylight, true)).collect();
        let fit = Fit::new(&views, &self.wanted, patches);
        let lack = |(view, wanted): (&View, &Lights)| -> Lights {
            std::array::from_fn(|group| 1.0 - view.brightness[group] / wanted[group])
        };
        let tilts = fit.best(&views.iter().zip(&self.wanted).map(lack).collect());
        for (&index, &patch) in scene.triangles.as_flattened().iter().zip(patches.as_flattened()) {
            let vertex = &mut scene.vertices[index as usize];
            vertex.normal = (vertex.normal + tilts[patch as usize]).normalize_or(vertex.normal);
        }
    }
}

/// The linear map from each patch's tilt to shares of brightness.
struct Fit<'a> {
    views: &'a [View],
    /// From a view's sum to a share of what is wanted.
    scales: Vec<Lights>,
    patches: &'a [[u32; 3]],
    /// One over each patch's share of what is seen. Patch 0 is rigid.
    ease: Vec<f32>,
}

impl<'a> Fit<'a> {
    fn new(views: &'a [View], wanted: &[Lights], patches: &'a [[u32; 3]]) -> Self {
        let scale =
            |(view, wanted): (&View, &Lights)| wanted.map(|wanted| (wanted * view.area.max(1.0)).recip());
        let mut seen = vec![0.0; patches.as_flattened().iter().max().map_or(1, |&last| last as usize + 1)];
        for (triangle, slopes) in views.iter().flat_map(|view| &view.triangles) {
            patches[*triangle].iter().for_each(|&patch| seen[patch as usize] += slopes.weight);
        }
        let all: f32 = seen.iter().sum();
        let mut ease: Vec<f32> =
            seen.iter().map(|&seen| if seen > 1e-9 { all / seen } else { 0.0 }).collect();
        ease[0] = 0.0;
        Self { views, scales: views.iter().zip(wanted).map(scale).collect(), patches, ease }
    }

    fn tilts(&self, pulls: &Residuals) -> Vec<Vec3> {
        let mut triangles = vec![Vec3::ZERO; self.patches.len()];
        for ((view, scale), pull) in self.views.iter().zip(&self.scales).zip(pulls) {
            let pull = std::array::from_fn(|group| pull[group] * scale[group]);
            view.triangles.iter().for_each(|(triangle, slopes)| triangles[*triangle] += slopes.toward(pull));
        }
        let mut tilts = vec![Vec3::ZERO; self.ease.len()];
        for (pull, patches) in triangles.into_iter().zip(self.patches) {
            patches
                .iter()
                .for_each(|&patch| tilts[patch as usize] += pull * (self.ease[patch as usize] / 3.0));
        }
        tilts
    }

    fn changes(&self, tilts: &[Vec3], answer: impl Fn(&Slopes, Vec3) -> Lights) -> Residuals {
        let mean =
            |patches: &[u32; 3]| patches.iter().map(|&patch| tilts[patch as usize]).sum::<Vec3>() / 3.0;
        let triangles: Vec<Vec3> = self.patches.iter().map(mean).collect();
        let change = |(view, scale): (&View, &Lights)| {
            let mut sum = Lights::default();
            for (triangle, slopes) in &view.triangles {
                sum.iter_mut()
                    .zip(answer(slopes, triangles[*triangle]))
                    .for_each(|(sum, change)| *sum += change);
            }
            std::array::from_fn(|group| sum[group] * scale[group])
        };
        self.views.iter().zip(&self.scales).map(change).collect()
    }

    /// The linear solution, scaled to what does most when tilts are not taken for small.
    fn best(&self, lack: &Residuals) -> Vec<Vec3> {
        let linear = self.solve(lack.clone());
        let scaled = |eighths: u8| {
            let factor = f32::from(eighths) / 8.0;
            let tilts: Vec<Vec3> =
                linear.iter().map(|tilt| (tilt * factor).clamp_length_max(GREATEST_TILT)).collect();
            let left = plus(lack, &self.changes(&tilts, Slopes::exactly), -1.0);
            let mean = left.as_flattened().iter().sum::<Vec4>().element_sum() / (left.len() * SUNS) as f32;
            (dot(&left, &left) / (left.len() * SUNS) as f32 + BIAS_WEIGHT * mean * mean, tilts)
        };
        (0..=8).map(scaled).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(linear.clone(), |(_, tilts)| tilts)
    }

    /// Conjugate gradients on the dual, which has only as many unknowns as there are views and suns.
    fn solve(&self, mut lack: Residuals) -> Vec<Vec3> {
        let ridge = STIFFNESS * (lack.len() * SUNS) as f32;
        let (mut pulls, mut way) = (vec![Lights::default(); lack.len()], lack.clone());
        for _ in 0..STEPS {
            let (before, answer) =
                (dot(&lack, &lack), plus(&self.changes(&self.tilts(&way), Slopes::along), &way, ridge));
            let step = before / dot(&way, &answer);
            if !step.is_normal() {
                break;
            }
            (pulls, lack) = (plus(&pulls, &way, step), plus(&lack, &answer, -step));
            way = plus(&lack, &way, dot(&lack, &lack) / before);
        }
        self.tilts(&pulls)
    }
}
