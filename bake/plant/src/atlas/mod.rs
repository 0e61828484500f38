//! Pictures of whole trees, and the quads that show them.

pub(crate) mod material;
mod outline;
mod settings;
#[cfg(test)]
mod tests;

pub use settings::Settings;

use bake_build::{Action, Blob, Context, Error, Executor, Result};
use bake_bundle::billboard::Quad;
use bake_bundle::extras::MaterialExtras;
use bake_bundle::index::Picture;
use bake_import::model::{Material, Pixels};
use bake_texture::RgbaImage;
use glam::{UVec2, Vec2, uvec2, vec2};
use outline::{Frame, Mips, Stance};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// An artist's atlas, or one rendered from a variant's mesh.
#[derive(Clone, Debug)]
pub struct Atlas {
    /// Its own, or that of the pack that it was rendered from.
    pub name: String,
    pub trees: Vec<Tree>,
    pub material: Material,
    /// The keywords and values that its glTF material cannot imply: `BILLBOARD`, `BAKED_LIGHT`,
    /// the exposure, and those of an impostor.
    pub extras: MaterialExtras,
    pub picture: Picture,
    /// The file of its colours.
    pub color: Blob,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    /// Without the atlas's or pack's name.
    pub name: String,
    /// A far tree shows one of these. An impostor has one, which the shader turns.
    pub views: Vec<Quad>,
    /// Metres from the foot of the trunk to the top of the crown.
    pub height: f32,
    /// The side in metres of a texel, as the bundle has the picture.
    pub texel: f32,
}

/// Finds the trees in a picture, and fits a quad to each frame.
#[derive(Serialize, Deserialize)]
struct CutAtlas {
    picture: Blob,
    settings: Settings,
    max_texture: u32,
}

impl Action for CutAtlas {
    const STAGE: &'static str = "atlas";
    type Output = (Vec<Tree>, Vec<Frame>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        cut(Pixels::Encoded(self.picture).decode(context)?, &self.settings, self.max_texture)
    }
}

/// An artist's atlas, from its `picture`.
pub fn build(
    executor: &Executor,
    name: &str,
    picture: Blob,
    settings: &Settings,
    max_texture: u32,
) -> Result<Atlas> {
    settings.check()?;
    let layout = Settings {
        exposure_ev: None,
        baked_light: true,
        author: None,
        licence: None,
        color: None,
        snow: None,
        ..settings.clone()
    };
    let (trees, frames) = executor.run(name, CutAtlas { picture, settings: layout, max_texture })?;
    let texture = material::texture(name, picture, &frames);
    let mut material = material::material(name, vec![texture], settings.cutoff.0, settings.baked_light);
    let season = (settings.color, settings.snow.map_or(0.0, |snow| snow.0 as f32));
    bake_import::dress::picture(executor, &mut material, season, settings.grid[0].0.max(settings.grid[1].0))?;
    Ok(Atlas {
        name: name.into(),
        trees,
        material,
        extras: material::extras(settings.baked_light, settings.exposure_ev.map(|ev| ev.0)),
        picture: Picture::Atlas,
        color: picture,
    })
}

/// Cuts a picture into its frames, and shares them out among the trees.
fn cut(picture: RgbaImage, settings: &Settings, max_texture: u32) -> Result<(Vec<Tree>, Vec<Frame>)> {
    let (size, cutoff) = (UVec2::from(picture.dimensions()), settings.cutoff.0 as f32);
    let frames = grid_frames(size, settings.grid.map(|side| side.0).into())?;
    let stances = frames.par_iter().map(|&frame| outline::stance(&picture, frame, cutoff)).collect();
    let (names, stances) = (settings.names(), used_frames(stances, settings)?);

    let mips = Mips::new(picture, &frames, cutoff, max_texture);
    let metres = settings.height.0 as f32 * settings.grid[1].0 as f32 / size.y as f32;
    let fit =
        |(&frame, stance): (&Frame, &Stance)| quad(mips.fit(&[frame]), frame, size, stance.foot, metres);
    let quads: Vec<Quad> = frames.par_iter().zip(&stances).map(fit).collect();

    let views = stances.len() / names.len();
    let trees = names.into_iter().zip(quads.chunks(views)).zip(stances.chunks(views)).map(
        |((name, views), stances)| Tree {
            name,
            views: views.to_vec(),
            height: stances.iter().map(|stance| stance.height).sum::<f32>() / stances.len() as f32 * metres,
            texel: metres * (size.max_element() as f32 / max_texture as f32).max(1.0),
        },
    );
    Ok((trees.collect(), frames))
}

fn grid_frames(size: UVec2, grid: UVec2) -> Result<Vec<Frame>> {
    if grid.cmpgt(size).any() {
        let cause = format!("a picture of {} x {} texels has no room for this grid", size.x, size.y);
        return Err(Error::new(cause).key(&["grid"]).hint("`grid` is the columns and rows of frames"));
    }
    let frame = |index: u32| {
        let cell = uvec2(index % grid.x, index / grid.x);
        let (start, end) = (cell * size / grid, (cell + 1) * size / grid);
        [start.x, start.y, end.x - start.x, end.y - start.y]
    };
    Ok((0..grid.element_product()).map(frame).collect())
}

/// The frames that belong to trees. Where the trees are named, the grid may end in empty frames.
fn used_frames(mut stances: Vec<Option<Stance>>, settings: &Settings) -> Result<Vec<Stance>> {
    let trees = settings.names().len();
    while stances.len() > trees && stances.last().is_some_and(Option::is_none) {
        stances.pop();
    }
    if let Some(empty) = stances.iter().position(Option::is_none) {
        let cause =
            format!("frame {} of {} has nothing that passes the cutoff", empty + 1, settings.source.0);
        let hint = "check `grid` and `cutoff`; to leave the last frames empty, name the trees in `variants`";
        return Err(Error::new(cause).key(&["grid"]).hint(hint));
    }
    if !stances.len().is_multiple_of(trees) {
        let cause = format!("{} frames cannot be shared equally among {trees} trees", stances.len());
        return Err(Error::new(cause).key(&["variants"]).hint("give every tree the same number of views"));
    }
    Ok(stances.into_iter().flatten().collect())
}

/// The quad with these `corners` of a frame, in an atlas of `size` whose texels are `metres` wide.
fn quad(corners: [Vec2; 4], frame: Frame, size: UVec2, foot: Vec2, metres: f32) -> Quad {
    Quad {
        offsets: corners.map(|corner| vec2(corner.x - foot.x, foot.y - corner.y) * metres),
        uvs: corners.map(|corner| (uvec2(frame[0], frame[1]).as_vec2() + corner) / size.as_vec2()),
    }
}

impl Atlas {
    /// The tree for the last LOD of a 3D variant: the `index`th of its pack, with its top `height` metres up.
    ///
    /// The tree is the one that the variant's name suggests (`Fir_A` takes `A`), or else they take turns.
    pub fn tree_for(&self, variant: &str, index: usize, height: f32) -> Tree {
        let suggested = self.trees.iter().filter(|tree| suggests(variant, &tree.name));
        let suggested = suggested.max_by_key(|tree| (tree.name == variant, tree.name.len()));
        let tree = suggested.unwrap_or(&self.trees[index % self.trees.len()]);
        let scale = if self.picture == Picture::Atlas && height > 0.0 { height / tree.height } else { 1.0 };
        let views = tree.views.iter().map(|quad| Quad { offsets: quad.offsets.map(|p| p * scale), ..*quad });
        Tree {
            name: tree.name.clone(),
            views: views.collect(),
            height: tree.height * scale,
            texel: tree.texel * scale,
        }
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
