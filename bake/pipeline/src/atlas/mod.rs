//! Pictures of whole trees, and the quads that show them.

use crate::model::Material;
use bake_bundle::billboard::Quad;
use bake_bundle::extras::MaterialExtras;
use bake_bundle::index::Picture;
use serde::{Deserialize, Serialize};

/// An artist's atlas, or one rendered from a pack's meshes.
#[derive(Clone, Debug)]
pub struct Atlas {
    pub trees: Vec<Tree>,
    pub material: Material,
    /// The keywords and values that its glTF material cannot imply: `BILLBOARD`, `BAKED_LIGHT`,
    /// `MULTI_VIEW`, the exposure and the views.
    pub extras: MaterialExtras,
    pub picture: Picture,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    /// Without the atlas's or pack's name.
    pub name: String,
    /// A far tree shows one of these. A `MULTI_VIEW` atlas has one, which the shader moves from page to page.
    pub views: Vec<Quad>,
    /// Metres from the foot of the trunk to the top of the crown.
    pub height: f32,
}
