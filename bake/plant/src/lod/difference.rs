//! How much two looks differ, and whether a switch between them would be seen.

use super::look::{Look, Picture, SCALES, SLICES};
use glam::{Vec2, Vec3, Vec4};

/// A side that shows less than this share of the widest sees a flat plant edge on. What changes there counts as a
/// share of this much.
const EDGE_ON: f32 = 0.25;
/// The shares of the silhouette, from the worst side, and of the light, on average, that may be in other cells.
const MISPLACED: Vec2 = Vec2::new(0.08, 0.1);
/// Changes within a cell are as little seen as an edge that moves by this share of it.
const WITHIN_A_CELL: f32 = 0.17;

/// All are shares, but `error`.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    /// From the worst side.
    pub area: f32,
    /// From the worst side, under the worst sun.
    pub brightness: f32,
    /// In the mean colour's worst channel.
    pub color: f32,
    /// In the area of the worst slice of the lower half, which is where a trunk stands alone.
    pub trunk: f32,
    /// Metres by which what is seen has moved.
    pub error: f32,
}

impl Difference {
    pub fn between(before: &Look, after: &Look) -> Self {
        let pairs = || before.pictures.iter().zip(&after.pictures);
        let least =
            (EDGE_ON * before.pictures.iter().map(|picture| picture.area).fold(0.0, f32::max)).max(1.0);
        let area =
            |(before, after): (&Picture, &Picture)| (after.area - before.area).abs() / before.area.max(least);
        let [color, other] = [before, after].map(|look| {
            look.pictures.iter().map(|picture| picture.color).sum::<Vec3>() / look.area().max(1.0)
        });
        let [slices, others] = [before, after].map(|look| -> [f32; SLICES] {
            std::array::from_fn(|slice| look.pictures.iter().map(|picture| picture.slices[slice]).sum())
        });
        // A slice that has next to nothing, such as the tip of a root, would be all noise.
        let thinnest = (0.002 * before.area()).max(1.0);
        let trunk =
            slices.iter().zip(others).map(|(&before, after)| (after - before).abs() / before.max(thinnest));
        Self {
            area: pairs().map(area).fold(0.0, f32::max),
            brightness: brightness(before, after, least),
            color: (other - color).abs().max_element() / color.max_element().max(0.01),
            trunk: trunk.fold(0.0, f32::max),
            error: moved(before, after).max(WITHIN_A_CELL * blur(before, after, least)),
        }
    }
}

impl Look {
    /// Pixels covered in all its pictures.
    pub fn area(&self) -> f32 {
        self.pictures.iter().map(|picture| picture.area).sum()
    }
}

/// The worst change, less what comes of sampling needles at points: the worst of so many sides is the unluckiest.
fn brightness(before: &Look, after: &Look, least: f32) -> f32 {
    let (mut worst, mut luck) = (0.0, Vec::new());
    for (before, after) in before.pictures.iter().zip(&after.pictures) {
        let weight = (before.area / least).min(1.0);
        for group in 0..before.light.len() {
            let [(mean, error), (other, others_error)] = [before, after].map(|picture| {
                let (area, (halves, count)) = (picture.area.max(1.0), picture.halves);
                let mean = (picture.light[group] / area).max(Vec4::splat(5e-4));
                (mean, (halves[group] - mean * count) / area)
            });
            worst = ((other / mean - 1.0).abs().max_element() * weight).max(worst);
            luck.push(((others_error - error) / mean * weight).length_squared() / 4.0);
        }
    }
    let variance = luck.iter().sum::<f32>() / luck.len() as f32;
    (worst * worst - 4.0 * variance).max(0.0).sqrt()
}

/// The cells of one size that either picture covers.
fn cells<'a>(
    (before, after): (&'a Picture, &'a Picture),
    scale: usize,
) -> impl Iterator<Item = (Vec2, Vec2)> + 'a {
    let cells = before.cells[scale].values.iter().copied().zip(after.cells[scale].values.iter().copied());
    cells.filter(|(before, after)| before.x + after.x > 0.0)
}

/// An edge that moves by one pixel changes a cell of `n` pixels by `1 / n`. So a cell's change, times its side, is a
/// distance. This tells most of a dense plant.
pub fn moved(before: &Look, after: &Look) -> f32 {
    let all = |scale| before.pictures.iter().zip(&after.pictures).flat_map(move |pair| cells(pair, scale));
    let sum: Vec2 = all(SCALES - 1).map(|(before, _)| before).sum();
    let brightness = (sum.y / sum.x).max(0.003);
    let moved = |scale: usize| {
        let changes = all(scale).map(|(before, after)| (after - before).abs());
        let changes = changes.map(|change| change.x.max(change.y / brightness).min(1.0));
        let (count, sum) =
            changes.fold((0.0, 0.0), |(count, sum), change| (count + 1.0, sum + change * change));
        (sum / f32::max(count, 1.0)).sqrt() * (1 << scale) as f32
    };
    (1..4).map(moved).fold(0.0, f32::max) * before.pixel
}

/// The side in metres of the smallest cells in which the two have much the same. This tells most of a sparse plant,
/// whose cells all change little.
fn blur(before: &Look, after: &Look, least: f32) -> f32 {
    let excess = |scale: usize| {
        let (mut outline, mut light) = (0.0, Vec2::ZERO);
        for pair in before.pictures.iter().zip(&after.pictures) {
            let (change, both) = cells(pair, scale)
                .fold((Vec2::ZERO, Vec2::ZERO), |(change, both), (a, b)| {
                    (change + (a - b).abs(), both + a + b)
                });
            outline = f32::max(outline, change.x / both.x.max(2.0 * least / (1 << (2 * scale)) as f32));
            light += Vec2::new(change.y, both.y);
        }
        (Vec2::new(outline, light.x / light.y.max(1e-9)) / MISPLACED).max_element()
    };
    let (mut side, mut last) = (before.pixel, excess(0));
    for scale in 1..SCALES {
        if last <= 1.0 {
            break;
        }
        let next = excess(scale);
        if next <= 1.0 {
            return side * (1.0 + (last - 1.0) / (last - next));
        }
        (side, last) = (2.0 * side, next);
    }
    side * last
}
