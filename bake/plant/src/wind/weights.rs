//! How freely each vertex of a plant moves.
//!
//! Lean and swing depend on a vertex's place alone, so leaves stay on their boughs and seams stay shut. Only what
//! has no thickness flutters, so a trunk does not, whatever material it shares.

use bake_bundle::Aabb;
use bake_bundle::wind::{WEIGHTS_ATTRIBUTE, Weights, WindKind};
use bake_import::model::pieces::{Form, Pieces};
use bake_import::model::{Attribute, ColorUse, Mesh, Primitive};
use glam::{Vec3, Vec3Swizzles, vec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Custom attributes that can only be an artist's weights.
const ARTISTS_ATTRIBUTES: [&str; 3] = ["_WIND", "_WIND_WEIGHT", "_SWAY"];
/// Leaves are no larger on a tree that is taller than this many metres, so they flutter hardly any further.
const GROWN: f32 = 8.0;
/// The share of a rim's swing that the stem has.
const STEM_SWING: f32 = 0.5;

/// What weighs the vertices of a variant that sways.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bending {
    pub kind: WindKind,
    /// For each material.
    pub moves: Vec<bool>,
}

/// The gains of lean, swing and flutter at the top of a plant, and its pace. Leans are powers of two.
fn softness(kind: WindKind) -> (Vec3, f32) {
    match kind {
        WindKind::Tree => (Vec3::ONE, 1.0),
        WindKind::Bush => (vec3(2.0, 3.5, 4.0), 1.8),
        WindKind::Grass => (vec3(4.0, 6.0, 5.0), 2.6),
        WindKind::None => (Vec3::ZERO, 1.0),
    }
}

/// The weights of a billboard whose mesh's top has this share of its kind's lean. They take few values, because each
/// is a material.
pub fn billboard_weights(kind: WindKind, share: f32) -> Weights {
    let (gains, pace) = softness(kind);
    let share = [1.0, 0.5, 0.25].into_iter().find(|step| share > 0.7 * step).unwrap_or(0.0);
    Weights::new(gains * vec3(share, share * STEM_SWING, 0.0), pace)
}

impl Bending {
    /// Gives the moving primitives of every LOD their weights. `opaque` and `colors` are by material. Returns the
    /// share of its kind's lean that the top of the full mesh has.
    pub fn weigh(&self, lods: &mut [Arc<Mesh>], opaque: &[bool], colors: &[ColorUse]) -> f32 {
        let (gains, pace) = softness(self.kind);
        let (extent, mut base, mut top_share) = (lods[0].extent(), None, 0f32);
        let gains = gains * vec3(1.0, 1.0, (GROWN / extent.max.y).min(1.0).sqrt());
        for (level, mesh) in lods.iter_mut().enumerate() {
            let pieces = Pieces::of(mesh, |material| opaque[material]);
            let base = *base.get_or_insert_with(|| pieces.base());
            // Where some of a mesh is painted, the solids of the rest were left out because they are rigid.
            let is_painted = mesh.primitives.iter().any(|own| painted(own, colors[own.material]).is_some());
            for (index, primitive) in Arc::make_mut(mesh).primitives.iter_mut().enumerate() {
                if !self.moves[primitive.material] {
                    continue;
                }
                let painted = painted(primitive, colors[primitive.material]);
                let weigh = |(vertex, &position): (u32, &Vec3)| {
                    let piece = pieces.at(index, vertex);
                    let is_leaf = piece.form == Form::Sheet
                        || !opaque[primitive.material] && piece.form == Form::Lump && piece.is_open;
                    let shares = match painted {
                        Some((values, channel)) => Vec3::splat(
                            values.get(vertex as usize).get(channel).map_or(1.0, |w| w.clamp(0.0, 1.0)),
                        ),
                        None if is_painted && !is_leaf || piece.form == Form::Footing => Vec3::ZERO,
                        None => shares(position, base, extent),
                    };
                    if level == 0 && position.y > 0.85 * extent.max.y {
                        top_share = top_share.max(shares.x);
                    }
                    Weights::new(gains * shares * vec3(1.0, 1.0, is_leaf.into()), pace).normalized()
                };
                let values = (0..).zip(&primitive.positions).flat_map(weigh).collect();
                primitive.attributes.insert(WEIGHTS_ATTRIBUTE.into(), Attribute { width: 4, values });
            }
        }
        top_share
    }
}

/// The attribute that holds the artist's weights, and their place in it.
fn painted(primitive: &Primitive, colors: ColorUse) -> Option<(&Attribute, usize)> {
    match colors {
        ColorUse::Wind(channel) => Some((primitive.attributes.get("COLOR_0")?, channel as usize)),
        _ => ARTISTS_ATTRIBUTES.iter().find_map(|&name| Some((primitive.attributes.get(name)?, 0))),
    }
}

/// The shares of lean, swing and flutter at a place in a plant that grows from the height `base`.
fn shares(position: Vec3, base: f32, extent: Aabb<Vec3>) -> Vec3 {
    if position.y <= base {
        return Vec3::ZERO;
    }
    let up = ((position.y - base) / (extent.max.y - base)).clamp(0.0, 1.0);
    let radius = extent.max.max(-extent.min).xz().max_element().max(f32::MIN_POSITIVE);
    let out = (position.xz().length() / radius).min(1.0);
    // The shader bends a stem that starts at the pivot's height, of which the footing is no part.
    let above_footing = (position.y - base) / position.y;
    vec3(up, STEM_SWING * (up + out * up.sqrt()), up.sqrt()) * above_footing
}
