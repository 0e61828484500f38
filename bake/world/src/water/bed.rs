//! Carves the beds of rivers and lakes into one tier's terrain.

use super::course::{Course, FREEBOARD, Section};
use crate::path::profile::{Distances, fade, mix};
use crate::path::{Edge, Lines};
use bake_bundle::cover::Shapes;
use bake_bundle::tiles::Rect;
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// The rise of a bank for each metre.
const BANK_SLOPE: f64 = 0.7;

/// A lake's bed reaches its depth this many times that depth from the shore.
const SHELF: f64 = 8.0;

/// A lake that has a `depth`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hollow {
    pub outline: Shapes,
    pub level: f64,
    pub depth: f64,
}

pub struct Carving<'a> {
    hollows: Vec<(&'a Hollow, Rect, Edge)>,
    courses: &'a [Course],
    lines: Lines<'a>,
    /// By course and point: the heights of the middle of the bed, and of the foot of the banks.
    heights: Vec<Vec<[f64; 2]>>,
    diagonal: f64,
}

impl Section {
    /// Half its width on a terrain whose squares have this diagonal. Any narrower, it could pass between their corners.
    pub fn channel(&self, diagonal: f64) -> f64 {
        self.half_width.max(0.75 * diagonal)
    }
}

impl<'a> Carving<'a> {
    pub fn new(courses: &'a [Course], hollows: &'a [Hollow], diagonal: f64) -> Self {
        let reach = |course: usize, point: usize| {
            let ends = courses[course].sections[point..point + 2].iter();
            ends.map(|section| section.channel(diagonal) + diagonal + section.banks).fold(0.0, f64::max)
        };
        // A triangle spans what lies between its corners. So the bed drops early and the banks late, or a fall would run
        // under the one and spill over the others.
        let heights = |Course { curve, sections }: &Course| {
            let along = Distances::new(curve);
            let surface = |point: usize, ahead: f64| {
                along.value(along.0[point] + ahead * diagonal, |next| sections[next].surface)
            };
            (0..sections.len())
                .map(|point| [surface(point, 0.5) - sections[point].depth, surface(point, -0.5)])
                .collect()
        };
        let lines = Lines::new(courses.iter().map(|course| &course.curve), reach);
        let hollow = |own: &'a Hollow| {
            (
                own,
                own.outline.lines().flat_map(|(ends, _)| ends).collect(),
                Edge::new(&own.outline, SHELF * own.depth),
            )
        };
        Self {
            hollows: hollows.iter().map(hollow).collect(),
            courses,
            lines,
            heights: courses.iter().map(heights).collect(),
            diagonal,
        }
    }

    pub fn may_reach(&self, at: DVec2) -> bool {
        self.lines.may_reach(at) || self.hollows.iter().any(|hollow| hollow.1.contains(at))
    }

    /// Banks are raised first and beds cut after, so that no river's bank dams another.
    #[inline]
    pub fn height(&self, at: DVec2, natural: f64) -> f64 {
        let (mut raised, mut cuts) = (natural, Vec::new());
        for (Hollow { level, depth, .. }, _, edge) in
            self.hollows.iter().filter(|hollow| hollow.1.contains(at))
        {
            let left = 1.0 + edge.distance(at) / (SHELF * depth);
            cuts.extend((left < 1.0).then_some((level - depth * (1.0 - left * left), 1.0)));
        }
        for foot in self.lines.feet(at) {
            let sections = &self.courses[foot.curve].sections;
            let value = |value: fn(&Section) -> f64| foot.mix(|point| value(&sections[point]));
            let [bed, surface] = [0, 1].map(|which| foot.mix(|point| self.heights[foot.curve][point][which]));
            let channel = foot.mix(|point| sections[point].channel(self.diagonal));
            let beyond = foot.distance - channel;
            let strength = fade((beyond - self.diagonal) / value(|own| own.banks));
            if beyond < 0.0 {
                let across = foot.distance / channel;
                cuts.push((mix(bed, value(|own| own.surface), across * across), 1.0));
                continue;
            }
            cuts.push((surface + BANK_SLOPE * beyond, strength));
            if value(|own| own.to_other) > 0.0 {
                let crest = surface + (BANK_SLOPE * beyond).min(FREEBOARD);
                raised = raised.max(natural + (crest - natural) * strength);
            }
        }
        cuts.into_iter()
            .fold(raised, |least, (most, strength)| least.min(raised + (most - raised) * strength))
    }
}
