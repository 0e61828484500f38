//! What placing needs to know of a variant.

use bake_build::steps::Input;
use bake_bundle::billboard::Quad;
use bake_bundle::extras::Disc;
use bake_bundle::stream::Stream;
use bake_bundle::wind::WindClass;
use glam::Vec3;

/// A baked variant of a pack, or a tree of an atlas.
pub struct Shape {
    /// The positions as written of each primitive of each mesh LOD. A tree of an atlas has none.
    pub parts: Vec<(WindClass, Stream)>,
    pub billboard: Option<Billboard>,
    pub colliders: Vec<Disc>,
    /// Covers all of the above.
    pub input: Input,
}

pub struct Billboard {
    /// The atlas, or the pack whose atlas was rendered: trees with the same one can share a batch.
    pub atlas: String,
    /// A far tree shows one of these; the last LOD of a mesh shows the first.
    pub views: Vec<Quad>,
    pub wind: WindClass,
}

impl Shape {
    /// The longest side of the box around its meshes, in metres.
    pub fn size(&self) -> f32 {
        let corners = self.parts.iter().filter_map(|(_, positions)| positions.extremes.as_ref()).flatten();
        let corners = corners.map(|corner| Vec3::from_slice(corner));
        let [least, most] =
            [Vec3::min, Vec3::max].map(|pick| corners.clone().reduce(pick).unwrap_or_default());
        (most - least).max_element()
    }
}
