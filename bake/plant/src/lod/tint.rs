//! Keeps a LOD's mean colour, where it has vertex colours to do that with.
//!
//! Artists paint a crown's depths dark. A LOD keeps the leaves that are seen most, and would be paler.

use super::candidate::Candidate;
use super::views;
use crate::raster::{Camera, RasterMesh};
use bake_import::model::Mesh;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

/// The most by which colours are darkened or lightened.
const GAIN: f32 = 1.3;

pub struct Tinter {
    /// None if no primitive has vertex colours.
    cameras: Vec<Camera>,
    /// For each primitive that has them: its mean colour, and its greatest vertex colour.
    wanted: Vec<Option<[Vec3; 2]>>,
}

/// Of what is seen of each primitive.
fn mean_colors(scene: &RasterMesh, cameras: &[Camera]) -> Vec<Vec3> {
    let sums = |camera: &Camera| {
        let (render, mut sums) = (scene.render(camera, true), vec![Vec4::ZERO; scene.surfaces.len()]);
        for sample in render.triangles().filter_map(|(at, _)| render.sample(at)) {
            let corner = scene.triangles[sample.triangle][0];
            sums[scene.vertices[corner as usize].primitive as usize] += sample.color.extend(1.0);
        }
        sums
    };
    let views: Vec<_> = cameras.par_iter().map(sums).collect();
    let mean = |primitive: usize| {
        let sum: Vec4 = views.iter().map(|sums| sums[primitive]).sum();
        (sum.truncate() / sum.w.max(1.0)).max(Vec3::splat(1e-4))
    };
    (0..scene.surfaces.len()).map(mean).collect()
}

impl Tinter {
    pub fn new(mesh: &Mesh, scene: &RasterMesh) -> Self {
        let colors = || mesh.primitives.iter().map(|primitive| primitive.attributes.get("COLOR_0"));
        let cameras =
            if colors().any(|colors| colors.is_some()) { views::coarse(scene, 0.3) } else { Vec::new() };
        let wanted = colors().zip(mean_colors(scene, &cameras)).map(|(colors, mean)| {
            let each = colors?.values.chunks_exact(colors?.width).map(Vec3::from_slice);
            Some([mean, each.fold(Vec3::ZERO, Vec3::max)])
        });
        Self { wanted: wanted.collect(), cameras }
    }

    pub fn tint(&self, candidate: &mut Candidate) {
        let gain = |(wanted, found): (&Option<[Vec3; 2]>, Vec3)| match *wanted {
            // glTF allows no vertex colour above 1.
            Some([mean, most]) => (mean / found)
                .clamp(Vec3::splat(1.0 / GAIN), most.recip().clamp(Vec3::ONE, Vec3::splat(GAIN))),
            None => Vec3::ONE,
        };
        candidate
            .tint(self.wanted.iter().zip(mean_colors(&candidate.scene, &self.cameras)).map(gain).collect());
    }
}
