//! Where a plant meets the ground, and how far that hangs in the air.

use crate::ground::Ground;
use crate::reader::Instance;
use glam::{DVec2, Vec3, Vec3Swizzles, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The outermost points of a variant that belong at or under the ground, in metres around its pivot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Foot(#[schemars(with = "Vec<[f32; 3]>")] pub Vec<Vec3>);

impl Foot {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Of its furthest point from the pivot.
    pub fn reach(&self) -> f32 {
        self.0.iter().map(|point| point.length_squared()).fold(0.0, f32::max).sqrt()
    }

    /// How far an instance must sink for all of its foot to be in the ground, and at least 0. `reach` is no less than
    /// [`Self::reach`] at its scale.
    pub fn gap(&self, instance: &Instance, reach: f64, ground: &Ground) -> f64 {
        let at = instance.pivot.xz();
        if !is_one_plane(ground, at, reach) {
            let places = self.0.iter().map(|&point| instance.place(point));
            return places.map(|place| place.y - ground.surface(place.xz()).height).fold(0.0, f64::max);
        }
        let under = ground.surface(at);
        let slope = under.gradient.as_vec2();
        let rise = instance.scale * (instance.rotation.conjugate() * vec3(-slope.x, 1.0, -slope.y));
        let highest = self.0.iter().map(|point| point.dot(rise)).fold(f32::MIN, f32::max);
        (instance.pivot.y - under.height + f64::from(highest)).max(0.0)
    }
}

/// Whether all within `reach` lies on one triangle, as it does for most plants of a world.
fn is_one_plane(ground: &Ground, at: DVec2, reach: f64) -> bool {
    let (rect, squares) = (ground.rect(), ground.squares().as_dvec2());
    let (grid, margin) = ((at - rect.min) * squares / rect.size(), reach * squares / rect.size());
    let within = grid - grid.as_uvec2().as_dvec2();
    rect.holds(at)
        && within.min(1.0 - within).cmpgt(margin).all()
        && (within.x - within.y).abs() > margin.element_sum()
}
