//! A river's surface: rows of vertices across it, from one waterline to the other.

use super::course::{Course, Section};
use super::sheet::{Sheet, Vertex};
use crate::terrain::Sampled;
use bake_bundle::water::SHORE_REACH;
use glam::{DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use rayon::prelude::*;

/// Where a row's vertices are, as shares of the way from the middle to the right edge, or the left.
const COLUMNS: [f64; 5] = [-1.0, -0.6, 0.0, 0.6, 1.0];
/// Metres that a row reaches in under each bank, since between two rows the waterline strays.
const TUCK: f64 = 0.25;
/// The rows that close the round end of a bed.
const END_ROWS: u32 = 4;

pub struct River<'a> {
    ground: &'a Sampled<'a>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy)]
struct Row {
    middle: DVec3,
    right: DVec2,
    section: Section,
    /// Metres from the middle to the left and the right waterline.
    wet: [f64; 2],
}

impl<'a> River<'a> {
    /// `ground` has its bed.
    pub fn new(course: &Course, ground: &'a Sampled<'a>) -> Self {
        let (last, diagonal) = (course.sections.len() - 1, ground.diagonal());
        let row = |point: usize| Row {
            middle: course.middle(point),
            right: course.curve.right(point),
            section: course.sections[point],
            wet: [0.0; 2],
        };
        let beyond = |end: Row, direction: f64| {
            let step = -direction * end.right.perp() * (end.section.channel(diagonal) + 0.5 * diagonal)
                / f64::from(END_ROWS);
            (1..=END_ROWS)
                .map(move |i| Row { middle: end.middle + f64::from(i) * dvec3(step.x, 0.0, step.y), ..end })
        };
        let mut rows: Vec<_> =
            beyond(row(0), -1.0).rev().chain((0..=last).map(row)).chain(beyond(row(last), 1.0)).collect();
        rows.par_iter_mut().for_each(|row| row.wet = [-1.0, 1.0].map(|side| row.waterline(ground, side)));
        Self { ground, rows }
    }

    /// Lines and radii that hold all that it wets.
    pub fn capsules(&self) -> impl Iterator<Item = ([DVec2; 2], f64)> {
        self.rows.array_windows().filter(|pair| self.is_shown(pair)).filter_map(|pair: &[Row; 2]| {
            let ends = pair.map(|row| row.middle.xz() + 0.5 * (row.wet[1] - row.wet[0]) * row.right);
            let widest = pair.map(|row| row.wet[0].midpoint(row.wet[1])).into_iter().fold(0.0, f64::max);
            // Of few sizes, as a cover stores a list of points for each.
            (widest > 0.0).then(|| (ends, (8.0 * widest).ceil() / 8.0))
        })
    }

    pub fn add_to(&self, sheet: &mut Sheet) {
        let (mut flow, mut is_joined) = (0.0, false);
        for (index, pair) in self.rows.array_windows().enumerate() {
            let (start, is_shown) = (flow, self.is_shown(pair));
            flow += pair[0].middle.distance(pair[1].middle);
            if is_shown {
                if !is_joined {
                    sheet.vertices.extend(self.vertices(index, start));
                }
                let (first, next) = (sheet.vertices.len() as u32, COLUMNS.len() as u32);
                sheet.vertices.extend(self.vertices(index + 1, flow));
                let quad = |left: u32| [left - next, left - next + 1, left + 1, left - next, left + 1, left];
                sheet.indices.extend((first..first + next - 1).flat_map(quad));
            }
            is_joined = is_shown;
        }
    }

    /// Whether there is water of its own between two rows.
    fn is_shown(&self, pair: &[Row; 2]) -> bool {
        pair.iter().any(|row| row.presence(self.ground) > 0.0)
            && pair.iter().any(|row| self.ground.rect().contains(row.middle.xz()))
    }

    /// `flow` is how many metres the water has come.
    fn vertices(&self, index: usize, flow: f64) -> [Vertex; COLUMNS.len()] {
        let row @ Row { middle, right, section, wet: [to_left, to_right] } = self.rows[index];
        let ahead = self.rows[(index + 1).min(self.rows.len() - 1)].middle
            - self.rows[index.saturating_sub(1)].middle;
        let (across, world) = (dvec3(right.x, 0.0, right.y), self.ground.rect());
        COLUMNS.map(|share| {
            let offset = share * (TUCK + if share < 0.0 { to_left } else { to_right });
            let at = (middle.xz() + offset * right).clamp(world.min, world.max);
            let shore = (offset + to_left).min(to_right - offset).min(SHORE_REACH.into());
            Vertex {
                position: dvec3(at.x, middle.y, at.y),
                across: -across,
                normal: across.cross(ahead).normalize_or(DVec3::Y),
                uv: dvec2(-offset, flow),
                water: [
                    middle.y - self.ground.height_at(at),
                    shore,
                    section.churn,
                    row.presence(self.ground),
                ],
            }
        })
    }
}

impl Row {
    /// It gives way to the water that it flows into as that takes over, but for the foam of a fall.
    fn presence(&self, ground: &Sampled) -> f64 {
        (0.5 + 0.5 * self.section.to_other / ground.diagonal().max(1.0)).clamp(self.section.churn, 1.0)
    }

    /// How far to the right (1) or the left (-1) the ground comes up out of the water.
    fn waterline(&self, ground: &Sampled, side: f64) -> f64 {
        const STEPS: u32 = 12;
        let step = (self.section.channel(ground.diagonal()) + 0.5 * ground.diagonal()) / f64::from(STEPS);
        let depth =
            |offset: f64| self.middle.y - ground.height_at(self.middle.xz() + side * offset * self.right);
        let mut before = depth(0.0);
        for offset in (1..=STEPS).map(|i| f64::from(i) * step) {
            match depth(offset) {
                _ if before <= 0.0 => return 0.0,
                own @ ..=0.0 => return offset - step * own / (own - before),
                own => before = own,
            }
        }
        f64::from(STEPS) * step
    }
}
