//! A billboard keeps its area and brightness as the camera circles it.

use super::appearance::{Appearance, worst};
use super::report::Findings;
use crate::Result;
use crate::camera::Camera;
use crate::lineup::Column;
use crate::render::{Renderer, World};
use crate::view::View;
use bake_bundle::extras::{Keyword, MaterialExtras};
use glam::{Quat, Vec3};

const TOLERANCE: f32 = 0.03;

/// `world` is a line-up.
pub fn check(
    found: &mut Findings,
    renderer: &mut Renderer,
    world: &mut World,
    columns: &[&Column],
) -> Result<()> {
    for (column, index) in
        columns.iter().flat_map(|column| column.batches.clone().map(move |index| (column, index)))
    {
        let Some(extras) = billboard(world, index) else { continue };
        let has_normals = extras.keywords.has(Keyword::NORMAL_MAP);
        found.examined(1);
        let batch = &world.scene.batches[index];
        let (pivot, front) =
            (batch.instances[0].pivot.as_vec3(), Camera::framing(&batch.extras.bounds, Vec3::Z, 1.0));
        let mut sides = Vec::new();
        for turn in (0..6).map(|side| Quat::from_rotation_y((60.0 * side as f32).to_radians())) {
            let [eye, target] = [front.eye, front.target].map(|point| pivot + turn * (point - pivot));
            let mut view = View::alone(index, Camera::new(eye, target));
            // What is meant to change with the side is held still: the page, and the light on its normals.
            world.scene.batches[index].instances[0].rotation = turn;
            if has_normals {
                view.sun = turn * view.sun;
            }
            sides.push(Appearance::of(&renderer.picture(world, &view, [64; 2])?.0));
        }
        let mismatch = worst(sides.iter().map(|side| side.against(sides[0])));
        if mismatch.exceeds(TOLERANCE) {
            let cause =
                format!("the billboard of `{}` changes by {mismatch} as the camera circles it", column.label);
            found.fault(Some(&world.scene.batches[index].name), cause);
        }
    }
    Ok(())
}

/// The material of a batch that is a billboard.
pub fn billboard(world: &World, batch: usize) -> Option<&MaterialExtras> {
    let primitives = &world.scene.meshes[world.scene.batches[batch].mesh].primitives;
    let mut materials = primitives.iter().map(|primitive| &world.scene.materials[primitive.material].extras);
    materials.find(|extras| extras.keywords.has(Keyword::BILLBOARD))
}
