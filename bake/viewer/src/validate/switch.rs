//! A rendered billboard looks like the mesh that it replaces.

use super::appearance::{Appearance, Mismatch, worst};
use super::billboards::billboard;
use super::report::Findings;
use crate::Result;
use crate::camera::{Camera, direction};
use crate::lineup::Column;
use crate::render::{Renderer, World};
use crate::view::View;
use bake_bundle::extras::Keyword;
use bake_bundle::index::{Index, Picture};
use glam::Vec3;

const TOLERANCE: f32 = 0.1;
/// Sides that a switch is seen from. Most fall between an atlas's views.
const SIDES: u32 = 10;
/// The screen that it is seen on, in rows of pixels.
const SCREEN: f32 = 1080.0;

/// `world` is a chained line-up.
pub fn check(
    found: &mut Findings,
    renderer: &mut Renderer,
    world: &mut World,
    columns: &[&Column],
    index: &Index,
) -> Result<()> {
    for column in columns {
        let picture = index.variants.get(&column.label).and_then(|variant| variant.billboard);
        let extras = billboard(world, column.batches.end - 1).filter(|_| picture == Some(Picture::Rendered));
        let (Some(extras), Some(&distance)) = (extras, column.distances.last()) else { continue };
        found.examined(1);
        let switch = Switch {
            batch: column.batches.start,
            distance,
            is_baked: extras.keywords.has(Keyword::BAKED_LIGHT),
        };
        let views = extras.views.map_or(1, |views| views.count).clamp(1, 64);
        let seen = switch.mismatch(renderer, world, SIDES)?;
        found.report.switches.insert(column.label.clone(), seen);
        if !seen.exceeds(TOLERANCE) {
            continue;
        }
        // A lopsided tree differs between two views, and a coarse LOD from the full mesh, however true the
        // billboard is. So it is at fault only if its own views differ from the mesh that they show.
        let lods = &mut world.scene.batches[switch.batch].extras.lods;
        lods.iter_mut().for_each(|lod| lod.distance = distance);
        let node = Some(&*world.scene.batches[switch.batch].name);
        let cause =
            format!("at {distance:.0} m the billboard of `{}` differs from its mesh by {seen}", column.label);
        if switch.mismatch(renderer, world, views)?.exceeds(TOLERANCE) {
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

struct Switch {
    batch: usize,
    distance: f32,
    is_baked: bool,
}

impl Switch {
    /// Compares what is drawn just beyond the switch with what is drawn just before it, from all around.
    fn mismatch(&self, renderer: &mut Renderer, world: &World, sides: u32) -> Result<Mismatch> {
        // A baked picture has one sun for every side, so it can match a mesh under the real one only on the whole.
        let sides = if self.is_baked { SIDES } else { sides };
        let mut around = |share: f32| -> Result<Vec<_>> {
            let yaws = (0..sides).map(|side| 360.0 * side as f32 / sides as f32);
            yaws.map(|yaw| self.appearance(renderer, world, yaw, share * self.distance)).collect()
        };
        let (mesh, billboard) = (around(0.999)?, around(1.001)?);
        Ok(match self.is_baked {
            true => Appearance::sum(&billboard).against(Appearance::sum(&mesh)),
            false => worst(billboard.iter().zip(mesh).map(|(billboard, mesh)| billboard.against(mesh))),
        })
    }

    /// Draws only the part of the screen that the tree takes, so that it samples the mips that it would there.
    fn appearance(
        &self,
        renderer: &mut Renderer,
        world: &World,
        yaw: f32,
        distance: f32,
    ) -> Result<Appearance> {
        let batch = &world.scene.batches[self.batch];
        let (bounds, pivot) = (batch.extras.bounds, batch.instances[0].pivot.as_vec3());
        let level = direction(yaw, 0.0) * distance + Vec3::Y * bounds.center.y;
        let mut camera = Camera::new(pivot + level.normalize_or_zero() * distance, bounds.center);
        let slope = (1.2 * bounds.radius / self.distance).clamp(1e-5, 2.0);
        let pixels = SCREEN * slope / (0.5 * camera.field_of_view).to_radians().tan();
        camera.field_of_view = 2.0 * slope.atan().to_degrees();
        let size = [(pixels as u32).clamp(32, 256); 2];
        Ok(Appearance::of(&renderer.picture(world, &View::alone(self.batch, camera), size)?.0))
    }
}
