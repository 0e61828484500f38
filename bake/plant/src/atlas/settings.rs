//! `[atlas.NAME]`: an artist's pictures of whole trees.

use bake_build::values::{Positive, Share, SourcePath, bounded};
use bake_build::{Error, Result};
use bake_import::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

bounded!(
    /// The columns or rows of an atlas.
    GridSide(u32), 1..=64, "a count from 1 to 64"
);
bounded!(
    /// An exposure value at ISO 100.
    Exposure(f64), -16.0..=32.0, "an exposure value from -16 to 32"
);

/// Pictures of whole trees, in a grid of equal frames. A variant is addressed as `atlas/Name`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// An image with alpha.
    pub source: SourcePath,
    /// Columns and rows of frames. The default is `[1, 1]`.
    #[serde(default = "default_grid")]
    pub grid: [GridSide; 2],
    /// The trees' names. Frames are shared out among them in reading order. Without it each frame is a tree:
    /// `A`, `B`, `C` and so on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<String>,
    /// The height of a frame in metres. Its width follows from its shape. The default is 10. As a pack's
    /// billboard, a tree takes the height of its mesh instead.
    #[serde(default = "default_height")]
    pub height: Positive,
    /// Texels with less alpha than this are not drawn. The default is 0.5.
    #[serde(default = "default_cutoff")]
    pub cutoff: Share,
    /// The exposure that the picture was made at. Records a radiance scale of 1.2 x 2^EV in the material.
    pub exposure_ev: Option<Exposure>,
    /// Whether the picture is already lit. With `false` it is a base colour, lit at run time. The default is `true`.
    #[serde(default = "default_baked_light")]
    pub baked_light: bool,
    /// Recolours the whole picture, as a material's `color` does.
    pub color: Option<Color>,
    /// The share of the picture that snow covers, from its lightest parts on.
    pub snow: Option<Share>,
    /// For `CREDITS.md`.
    pub author: Option<String>,
    /// For `CREDITS.md`.
    pub licence: Option<String>,
}

fn default_grid() -> [GridSide; 2] {
    [GridSide(1); 2]
}

fn default_height() -> Positive {
    Positive(10.0)
}

fn default_cutoff() -> Share {
    Share(0.5)
}

fn default_baked_light() -> bool {
    true
}

impl Settings {
    /// The names of the atlas's trees, in the order of their frames.
    pub fn names(&self) -> Vec<String> {
        match self.variants.is_empty() {
            true => (0..self.frames()).map(letters).collect(),
            false => self.variants.clone(),
        }
    }

    /// Finds the mistakes that show without the picture.
    pub(super) fn check(&self) -> Result<()> {
        let (names, frames) = (&self.variants, self.frames());
        if names.len() > frames {
            let cause = format!("{} trees do not fit in a grid of {frames}", names.len());
            return Err(Error::new(cause)
                .key(&["variants"])
                .hint("set `grid` to the columns and rows of frames"));
        }
        match (0..names.len()).find(|&index| names[..index].contains(&names[index])) {
            Some(index) => Err(Error::new(format!("two trees are named `{}`", names[index]))
                .key(&["variants", &index.to_string()])
                .hint("name each tree once: its views are the frames that follow each other")),
            None => Ok(()),
        }
    }

    fn frames(&self) -> usize {
        (self.grid[0].0 * self.grid[1].0) as usize
    }
}

/// A to Z, then AA, AB and so on, as a spreadsheet names its columns.
fn letters(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.into() } else { format!("{}{last}", letters(index / 26 - 1)) }
}
