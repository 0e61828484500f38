//! A rendered billboard looks like the mesh that it replaces.

use super::appearance::{Appearance, Mismatch, worst, yaws};
use super::report::Findings;
use crate::Result;
use crate::camera::{Camera, direction};
use crate::lineup::{Column, billboard_primitive};
use crate::render::{GpuScene, Renderer};
use crate::view::View;
use bake_bundle::extras::Keyword;
use bake_bundle::index::{Index, Picture};
use glam::Vec3;

const TOLERANCE: f32 = 0.1;
/// Sides that a switch is seen from. Most fall between an atlas's views.
const SIDES: u32 = 10;
/// The screen that it is seen on, in rows of pixels.
const SCREEN: f32 = 1080.0;

/// `gpu_scene` is a chained line-up.
pub fn check(
    found: &mut Findings,
    renderer: &mut Renderer,
    gpu_scene: &mut GpuScene,
    columns: &[&Column],
    index: &Index,
) -> Result<()> {
    for column in columns {
        let picture = index.variants.get(&column.label).and_then(|variant| variant.billboard);
        let switch = Switch::of(gpu_scene, column).filter(|_| picture == Some(Picture::Rendered));
        let Some(switch @ Switch { distance, views, .. }) = switch else { continue };
        found.examined(1);
        let seen = switch.mismatch(renderer, gpu_scene, SIDES)?;
        found.report.switches.insert(column.label.clone(), seen);
        if !seen.exceeds(TOLERANCE) {
            continue;
        }
        // A lopsided tree differs between two views, and a coarse LOD from the full mesh, however true the
        // billboard is. So it is at fault only if its own views differ from the mesh that they show.
        switch.skip_coarse_lods(gpu_scene);
        let node = Some(&*gpu_scene.scene.batches[switch.batch].name);
        let cause =
            format!("at {distance:.0} m the billboard of `{}` differs from its mesh by {seen}", column.label);
        if switch.mismatch(renderer, gpu_scene, views)?.exceeds(TOLERANCE) {
            found.fault(node, cause);
        } else {
            found.warning(
                node,
                cause,
                "give the pack more `billboard_views`, or a last LOD with more triangles",
            );
        }
    }
    Ok(())
}

/// Where a column's first batch turns into its billboard.
#[derive(Clone, Copy)]
pub struct Switch {
    batch: usize,
    distance: f32,
    views: u32,
    pub is_baked: bool,
}

impl Switch {
    /// None unless the column has a mesh, and ends in a billboard.
    pub fn of(gpu_scene: &GpuScene, column: &Column) -> Option<Self> {
        let billboard = billboard_primitive(&gpu_scene.scene, column.batches.end - 1)?;
        let extras = &gpu_scene.scene.materials[billboard.material].extras;
        Some(Self {
            batch: column.batches.start,
            distance: *column.distances.last()?,
            views: extras.views.map_or(1, |views| views.count).clamp(1, 64),
            is_baked: extras.keywords.has(Keyword::BAKED_LIGHT),
        })
    }

    /// Keeps the full mesh, which the billboard is a picture of, all the way to the switch.
    pub fn skip_coarse_lods(&self, gpu_scene: &mut GpuScene) {
        let lods = &mut gpu_scene.scene.batches[self.batch].extras.lods;
        lods.iter_mut().for_each(|lod| lod.distance = self.distance);
    }

    /// What is drawn just beyond the switch, and just before it.
    pub fn billboard_and_mesh(
        &self,
        renderer: &mut Renderer,
        gpu_scene: &GpuScene,
        yaw: f32,
        sun: Vec3,
    ) -> Result<[Appearance; 2]> {
        let mut at = |share: f32| self.appearance(renderer, gpu_scene, yaw, share * self.distance, sun);
        Ok([at(1.001)?, at(0.999 - bake_bundle::detail::FADE)?])
    }

    /// Compares the billboard with the mesh from all around.
    fn mismatch(&self, renderer: &mut Renderer, gpu_scene: &GpuScene, sides: u32) -> Result<Mismatch> {
        // A baked picture has one sun for every side, so it can match a mesh under the real one only on the whole.
        let sides = if self.is_baked { SIDES } else { sides };
        let sun = direction(View::SUN[0], View::SUN[1]);
        let pairs =
            yaws(sides).map(|yaw| self.billboard_and_mesh(renderer, gpu_scene, yaw, sun).map(Into::into));
        let (billboard, mesh): (Vec<_>, Vec<_>) = pairs.collect::<Result<Vec<(_, _)>>>()?.into_iter().unzip();
        Ok(match self.is_baked {
            true => Appearance::sum(&billboard).against(Appearance::sum(&mesh)),
            false => worst(billboard.iter().zip(mesh).map(|(billboard, mesh)| billboard.against(mesh))),
        })
    }

    /// Draws only the part of the screen that the tree takes, so that it samples the mips that it would there.
    fn appearance(
        &self,
        renderer: &mut Renderer,
        gpu_scene: &GpuScene,
        yaw: f32,
        distance: f32,
        sun: Vec3,
    ) -> Result<Appearance> {
        let batch = &gpu_scene.scene.batches[self.batch];
        let (bounds, pivot) = (batch.extras.bounds, batch.instances[0].pivot.as_vec3());
        let level = direction(yaw, 0.0) * distance + Vec3::Y * bounds.center.y;
        let mut camera = Camera::new(pivot + level.normalize_or_zero() * distance, bounds.center);
        let slope = (1.2 * bounds.radius / self.distance).clamp(1e-5, 2.0);
        let pixels = SCREEN * slope / (0.5 * camera.field_of_view).to_radians().tan();
        camera.field_of_view = 2.0 * slope.atan().to_degrees();
        let size = [(pixels as u32).clamp(32, 256); 2];
        Ok(Appearance::of(
            &renderer.picture(gpu_scene, &View { sun, ..View::alone(self.batch, camera) }, size)?.0,
        ))
    }
}
