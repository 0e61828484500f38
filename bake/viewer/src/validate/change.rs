//! How much one picture of a plant differs from another.

use super::appearance::{Appearance, Mismatch, further, worst};
use image::RgbaImage;
use serde::Serialize;

/// A side that shows less than this share of the widest sees a flat plant edge on. What changes there counts as a
/// share of this much, as a sliver that doubles is still a sliver.
const EDGE_ON: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Change {
    #[serde(flatten)]
    pub mismatch: Mismatch,
    /// The share of the two silhouettes that is in one and not the other, once they are blurred.
    pub outline: f32,
}

/// A plant after a switch, and before it.
pub type Pair = [RgbaImage; 2];

impl Change {
    /// From the worst of these sides. Outlines are blurred by `blur` pixels.
    pub fn of(sides: &[Pair], blur: f32) -> Self {
        let seen: Vec<_> = sides.iter().map(|pair| pair.each_ref().map(Appearance::of)).collect();
        let least = EDGE_ON * seen.iter().map(|[_, before]| before.area()).fold(0.0, f32::max);
        let usual = Appearance::sum(&seen.iter().map(|&[_, before]| before).collect::<Vec<_>>());
        let mismatch = |&[after, before]: &[Appearance; 2]| {
            let lack = (least - before.area()).max(0.0);
            after.padded(lack, usual).against(before.padded(lack, usual))
        };
        let outline = |pair: &Pair| {
            let [after, before] = pair.each_ref().map(|picture| cover(picture, blur));
            let cells = || after.iter().zip(&before);
            let both = cells().map(|(a, b)| a + b).sum::<f32>().max(2.0 * least).max(1.0);
            cells().map(|(a, b)| (a - b).abs()).sum::<f32>() / both
        };
        Self {
            mismatch: worst(seen.iter().map(mismatch)),
            outline: sides.iter().map(outline).fold(0.0, f32::max),
        }
    }

    /// Of all sides together, for a picture that cannot match each.
    pub fn on_average(sides: &[Pair]) -> Self {
        let sum = |level: usize| {
            Appearance::sum(&sides.iter().map(|pair| Appearance::of(&pair[level])).collect::<Vec<_>>())
        };
        Self { mismatch: sum(0).against(sum(1)), outline: 0.0 }
    }

    pub fn worse(self, other: Self) -> Self {
        Self {
            mismatch: worst([self.mismatch, other.mismatch].into_iter()),
            outline: further(self.outline, other.outline),
        }
    }
}

/// The pixels covered around each point of a grid of `cell` pixels. Each is shared among its four nearest points,
/// so that it matters little where the grid's lines fall.
fn cover(picture: &RgbaImage, cell: f32) -> Vec<f32> {
    let points = (picture.width().max(picture.height()) as f32 / cell) as usize + 2;
    let mut cover = vec![0.0; points * points];
    let shares = |pixel: u32| {
        let at = pixel as f32 / cell;
        [(at as usize, 1.0 - at.fract()), (at as usize + 1, at.fract())]
    };
    for (x, y, pixel) in picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0) {
        for (row, down) in shares(y) {
            for (column, across) in shares(x) {
                cover[row * points + column] += f32::from(pixel[3]) / 255.0 * down * across;
            }
        }
    }
    cover
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}", self.mismatch)?;
        if self.outline > 0.0 {
            write!(f, ", and {:.0}% of its outline moves", 100.0 * self.outline)
        } else {
            Ok(())
        }
    }
}
