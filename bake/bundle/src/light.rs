//! The daylight that billboards are rendered in, and that a renderer matches to stand meshes beside them.
//!
//! Light is linear. Sun and sky add up to 1 on open, level ground, so an 18% grey card there is 0.18.

use glam::Vec3;

pub const SUN_LIGHT: Vec3 = Vec3::new(1.24, 1.13, 0.95);
/// What a surface that faces straight up gets from the sky.
pub const SKY_LIGHT: Vec3 = Vec3::new(0.27, 0.335, 0.44);
/// What a surface that faces straight down gets from the ground.
pub const GROUND_LIGHT: Vec3 = Vec3::new(0.12, 0.135, 0.085);
/// How much of the sun on its far side a leaf lets through.
pub const LEAF_TRANSLUCENCY: f32 = 0.35;
/// Degrees above the horizon.
pub const SUN_ELEVATION: f32 = 36.0;
/// Degrees from +Z toward +X, unless the viewer is told otherwise.
pub const SUN_AZIMUTH: f32 = -82.0;
/// Degrees to the camera's left, in each view of a billboard with baked light. Lit from the side, a tree is
/// about as bright as it is on average from all around.
pub const BAKED_SUN_AZIMUTH: f32 = 80.0;

/// The colours by name, for generating them in another language.
pub const COLORS: [(&str, Vec3); 3] =
    [("SUN_LIGHT", SUN_LIGHT), ("SKY_LIGHT", SKY_LIGHT), ("GROUND_LIGHT", GROUND_LIGHT)];

/// The colours and `LEAF_TRANSLUCENCY` as a shader's constants.
pub fn wgsl() -> String {
    let colors =
        COLORS.map(|(name, Vec3 { x, y, z })| format!("const {name} = vec3f({x:?}, {y:?}, {z:?});\n"));
    format!("{}const LEAF_TRANSLUCENCY = {LEAF_TRANSLUCENCY:?};\n", colors.concat())
}
