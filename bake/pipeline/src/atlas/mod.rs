//! Pictures of whole trees, and the quads that show them.

mod settings;

pub use settings::Settings;

use crate::model::Material;
use crate::sources::Blob;
use crate::steps::{Stage, Steps};
use crate::{Error, Result};
use bake_bundle::billboard::Quad;
use bake_bundle::extras::MaterialExtras;
use bake_bundle::index::Picture;
use serde::{Deserialize, Serialize};

pub const STAGE: Stage = Stage { name: "atlas", version: 1 };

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

/// Finds the trees in an artist's picture, and fits a quad to each frame.
pub fn build(_steps: &Steps, _name: &str, _picture: &Blob, _settings: &Settings) -> Result<Atlas> {
    Err(Error::new("atlases are not supported yet"))
}

impl Atlas {
    /// The quads for the last LOD of a 3D variant: the `index`th of its pack, with its top `height` metres up.
    ///
    /// The tree is the one that the variant's name suggests (`Fir_A` takes `A`), or else they take turns.
    pub fn views_for(&self, variant: &str, index: usize, height: f32) -> Vec<Quad> {
        let suggested = self.trees.iter().filter(|tree| suggests(variant, &tree.name));
        let suggested = suggested.max_by_key(|tree| (tree.name == variant, tree.name.len()));
        let tree = suggested.unwrap_or(&self.trees[index % self.trees.len()]);
        let scale = if self.picture == Picture::Atlas && height > 0.0 { height / tree.height } else { 1.0 };
        tree.views.iter().map(|quad| Quad { offsets: quad.offsets.map(|p| p * scale), ..*quad }).collect()
    }
}

/// Whether `tree` is the last word, or words, of `variant`.
fn suggests(variant: &str, tree: &str) -> bool {
    let start = variant.len().saturating_sub(tree.len());
    let Some((before, end)) = variant.split_at_checked(start) else { return false };
    let begins_word = match (before.chars().next_back(), end.chars().next()) {
        (Some(last), Some(first)) if last.is_alphanumeric() => {
            last.is_numeric() != first.is_numeric() || (last.is_lowercase() && first.is_uppercase())
        }
        _ => true,
    };
    begins_word && end.eq_ignore_ascii_case(tree)
}
