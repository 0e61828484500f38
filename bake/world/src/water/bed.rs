//! Carves the beds of rivers into one tier's terrain.

use super::course::{Course, FREEBOARD, Section};
use crate::path::Lines;
use crate::path::profile::{Distances, fade};
use glam::DVec2;

/// The rise of a bank for each metre.
const BANK_SLOPE: f64 = 0.7;

pub struct Carving<'a> {
    courses: &'a [Course],
    lines: Lines<'a>,
    /// By course and point: the height of the bed's middle.
    beds: Vec<Vec<f64>>,
    diagonal: f64,
}

impl Section {
    /// Half its width on a terrain whose squares have this diagonal. Any narrower, it could pass between their corners.
    pub fn channel(&self, diagonal: f64) -> f64 {
        self.half_width.max(0.75 * diagonal)
    }
}

impl<'a> Carving<'a> {
    pub fn new(courses: &'a [Course], diagonal: f64) -> Self {
        let reach = |course: usize, point: usize| {
            let ends = courses[course].sections[point..point + 2].iter();
            ends.map(|section| section.channel(diagonal) + diagonal + section.banks).fold(0.0, f64::max)
        };
        // A triangle spans what lies between its corners, so the bed drops early, and no fall runs under it.
        let bed = |Course { curve, sections }: &Course| {
            let along = Distances::new(curve);
            let ahead =
                |point: usize| along.value(along.0[point] + 0.5 * diagonal, |next| sections[next].surface);
            (0..sections.len()).map(|point| ahead(point) - sections[point].depth).collect()
        };
        let lines = Lines::new(courses.iter().map(|course| &course.curve), reach);
        Self { courses, lines, beds: courses.iter().map(bed).collect(), diagonal }
    }

    /// Banks are raised first and beds cut after, so that no river's bank dams another.
    #[inline]
    pub fn height(&self, at: DVec2, natural: f64) -> f64 {
        let (mut raised, mut cuts) = (natural, Vec::new());
        for foot in self.lines.feet(at) {
            let sections = &self.courses[foot.curve].sections;
            let value = |value: fn(&Section) -> f64| foot.mix(|point| value(&sections[point]));
            let (surface, channel) =
                (value(|own| own.surface), foot.mix(|point| sections[point].channel(self.diagonal)));
            let beyond = foot.distance - channel;
            let strength = fade((beyond - self.diagonal) / value(|own| own.banks));
            if beyond < 0.0 {
                let (bed, across) = (foot.mix(|point| self.beds[foot.curve][point]), foot.distance / channel);
                cuts.push((bed + (surface - bed) * across * across, 1.0));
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
