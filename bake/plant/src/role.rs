//! What a variant is in a landscape, from its names, its shape and what the wind takes it for.

use crate::wind::{BUSHES, GRASSES, TREES, WOOD, is_built};
use bake_bundle::wind::WindKind;
use bake_import::model::{ColorUse, Material, Variant};
use bake_import::vocabulary::says;
use glam::Vec3Swizzles;

const ROCKS: &str = "rock stone boulder pebble stein fels roche rocher piedra roca pedra";
/// What is built, or is a piece of the ground, whatever it is made of.
const PROPS: &str = "cliff mountain hut cabin house barn shed tower wall fence gate bridge tent campfire crate barrel \
    bench table chair sign lamp statue bale terrain tile block platform path road floor step stair pot";
/// What grows or lies among the bushes, and does not sway.
const UNDERGROWTH: &str = "cactus cacti saguaro mushroom shroom fungus toadstool log stump";
const FLOWERS: &str = "flower daisy daisies tulip poppy poppies dandelion lavender fleur blume flor";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Tree,
    /// A tree without leaves.
    Snag,
    Bush,
    Grass,
    Flower,
    Rock,
    /// Nothing that nature scatters.
    Prop,
}

impl Role {
    /// `kind` is what the wind takes it for.
    pub fn of(variant: &Variant, kind: WindKind) -> Self {
        let names = || [&variant.name].into_iter().chain(&variant.aliases).chain(&variant.groups);
        let named = |words: &str| names().any(|name| says(name, words));
        // A stone wall is a wall, and a cliff rock a cliff.
        let is_prop = named(PROPS) || !named(ROCKS) && is_built(variant);
        let (size, is_of) =
            (variant.extent.size(), |words| variant.materials.iter().any(|own| says(own.name(), words)));
        match kind {
            WindKind::Tree => Self::Tree,
            WindKind::Bush => Self::Bush,
            WindKind::Grass if named(FLOWERS) || !named(GRASSES) && is_of(FLOWERS) => Self::Flower,
            WindKind::Grass => Self::Grass,
            WindKind::None if is_prop => Self::Prop,
            WindKind::None if named(UNDERGROWTH) || named(BUSHES) => Self::Bush,
            WindKind::None if named(ROCKS) => Self::Rock,
            WindKind::None
                if named(TREES) || named("snag") || is_of("bark") && size.y > size.xz().max_element() =>
            {
                Self::Snag
            }
            WindKind::None if is_of(ROCKS) || is_lump(variant) => Self::Rock,
            WindKind::None => Self::Prop,
        }
    }

    /// A likely colour for each material of a variant that came without any, by the material's name.
    pub fn missing_colors(self, variant: &Variant) -> Vec<(String, &'static str)> {
        let has_vertex_colors = variant.survey.parts.iter().any(|part| part.vertex_alpha.is_some());
        let is_blank = |material: &Material| {
            let [red, green, blue, _] = material.gltf.pbr.base_color_factor.unwrap_or([1.0; 4]);
            material.base_color_image().is_none()
                && (red > 0.6 && red == green && red == blue)
                && !(has_vertex_colors && material.vertex_colors == ColorUse::Tint)
        };
        if self == Self::Prop || !variant.materials.iter().all(|material| is_blank(material)) {
            return Vec::new();
        }
        let color = |name: &str| match self {
            Self::Rock => "#85817a",
            _ if self == Self::Snag || says(name, WOOD) => "#6b5540",
            _ if self == Self::Flower || says(name, FLOWERS) => "#e3c84a",
            Self::Grass => "#6c8f38",
            _ => "#4f7a30",
        };
        variant.materials.iter().map(|material| (material.name().into(), color(material.name()))).collect()
    }
}

/// Of one material, solid, and neither flat nor tall.
fn is_lump(variant: &Variant) -> bool {
    let size = variant.extent.size();
    matches!(&variant.survey.parts[..], [part] if part.thin < 0.1 && part.tubes < 0.5)
        && (0.15..1.5).contains(&(size.y / size.xz().max_element()))
}
