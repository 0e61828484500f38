//! A river's course: the height of its surface at each point of its path, and its falls and pools.

use super::Fall;
use crate::path::Curve;
use crate::path::profile::{Distances, fade, mix};
use crate::terrain::Sampled;
use glam::{DVec2, DVec3, dvec3};
use serde::{Deserialize, Serialize};

/// Metres from the surface up to the top of the lower bank.
pub const FREEBOARD: f64 = 0.3;
/// A fall drops at least this much for each metre, and at least [`LEAST_FALL`] metres in all.
const FALL_SLOPE: f64 = 0.5;
const LEAST_FALL: f64 = 1.5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Course {
    /// From its source.
    pub curve: Curve,
    /// At each of its points.
    pub sections: Vec<Section>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Section {
    /// Never higher than the one before.
    pub surface: f64,
    pub half_width: f64,
    pub depth: f64,
    /// How wide each bank is. It is wider where the river has to cut deeper.
    pub banks: f64,
    /// How white it is, from 0 to 1.
    pub churn: f64,
    /// Metres along the course to the edge of a lake or another river: negative inside that, and at most a few widths.
    pub to_other: f64,
}

/// What a course is laid on.
pub struct Land<'a> {
    pub ground: &'a Sampled<'a>,
    /// The height of any water that is there already.
    pub water_at: &'a (dyn Fn(DVec2) -> Option<f64> + Sync),
}

impl Land<'_> {
    pub fn top(&self, at: DVec2) -> f64 {
        (self.water_at)(at).unwrap_or_else(|| self.ground.height_at(at))
    }

    /// The part of `curve` that lies on the terrain, from its higher end and in steps that suit a river of this width.
    pub fn downhill(&self, curve: &Curve, width: f64) -> Option<Curve> {
        let all = curve.divided((width / 3.0).clamp(0.5, 2.0)).points;
        let is_inside = |&at: &DVec2| self.ground.rect().contains(at);
        let (first, last) = (all.iter().position(is_inside)?, all.iter().rposition(is_inside)?);
        let mut points = all[first.saturating_sub(1)..all.len().min(last + 2)].to_vec();
        if self.top(points[0]) < self.top(points[points.len() - 1]) {
            points.reverse();
        }
        Some(Curve { points })
    }
}

impl Course {
    pub fn new(land: &Land, curve: Curve, width: f64, depth: f64) -> (Self, Vec<Fall>) {
        let (along, half_width) = (Distances::new(&curve), 0.5 * width);
        let others: Vec<_> = curve.points.iter().map(|&at| (land.water_at)(at)).collect();
        let lowest = |(point, &at): (usize, &DVec2)| {
            let across = [-half_width, 0.0, half_width].map(|offset| at + offset * curve.right(point));
            across.map(|at| land.ground.height_at(at)).into_iter().fold(f64::MAX, f64::min)
        };
        let natural: Vec<_> = curve.points.iter().enumerate().map(lowest).collect();
        let surface = descent(&along, &natural, &others, width);
        let section =
            |(surface, to_other)| Section { surface, half_width, depth, banks: 0.0, churn: 0.0, to_other };
        let sections = surface
            .into_iter()
            .zip(to_others(&along, &others, 4.0 * (width + land.ground.diagonal())))
            .map(section);
        let mut course = Self { curve, sections: sections.collect() };
        let falls = course.add_falls(&along, width);

        let cuts = Vec::from_iter(
            natural.iter().zip(&course.sections).map(|(ground, own)| (ground - own.surface).abs()),
        );
        for (section, cut) in course.sections.iter_mut().zip(along.smoothed(&cuts, 2.0 * width)) {
            section.banks = width.max(land.ground.diagonal()) + 2.0 * cut;
        }
        (course, falls)
    }

    /// The middle of its surface at one of its points.
    pub fn middle(&self, point: usize) -> DVec3 {
        dvec3(self.curve.points[point].x, self.sections[point].surface, self.curve.points[point].y)
    }

    /// Whitens what is steep, and digs a level pool under each fall.
    fn add_falls(&mut self, along: &Distances, width: f64) -> Vec<Fall> {
        let mut steep = Vec::<[usize; 2]>::new();
        for point in 1..self.sections.len() {
            let drop = self.sections[point - 1].surface - self.sections[point].surface;
            let slope = drop / (along.0[point] - along.0[point - 1]);
            self.sections[point].churn = 0.7 * fade((FALL_SLOPE - slope) / (0.8 * FALL_SLOPE));
            match steep.last_mut() {
                _ if slope < FALL_SLOPE => {}
                Some([_, foot]) if along.0[point - 1] - along.0[*foot] < width => *foot = point,
                _ => steep.push([point - 1, point]),
            }
        }
        steep.retain(|&[top, foot]| self.sections[top].surface - self.sections[foot].surface >= LEAST_FALL);
        let limits = steep.iter().skip(1).map(|next| next[0]).chain([self.sections.len() - 1]);
        steep.iter().zip(limits).map(|(&ends, limit)| self.add_pool(along, ends, limit)).collect()
    }

    /// The pool ends at the point `limit` at the latest.
    fn add_pool(&mut self, along: &Distances, [top, foot]: [usize; 2], limit: usize) -> Fall {
        let Section { surface: high, half_width, depth, .. } = self.sections[top];
        let drop = high - self.sections[foot].surface;
        let radius = (half_width + 0.25 * drop).clamp(1.8 * half_width, 4.0 * half_width);
        let end = (along.between(0.0, along.0[foot] + 2.0 * radius).end - 1).min(limit);
        // The fall reaches down to where the pool flows out.
        let level = self.sections[end].surface;
        for section in &mut self.sections[top + 1..=foot] {
            (section.surface, section.churn) =
                (mix(high, level, (high - section.surface) / drop).max(level), 1.0);
        }
        let length = (along.0[end] - along.0[foot]).max(1e-3);
        for point in foot..=end {
            let (share, section) = ((along.0[point] - along.0[foot]) / length, &mut self.sections[point]);
            let round = 2.0 * (share * (1.0 - share)).max(0.0).sqrt();
            section.half_width = half_width.max(radius.min(0.5 * length) * round);
            section.depth = depth + (depth + (0.1 * drop).min(3.0)) * fade((share - 0.4) / 0.6);
            (section.surface, section.churn) = (level, fade(share / 0.8));
        }
        Fall { top: self.middle(top), foot: self.middle(foot), half_width }
    }
}

/// A surface just under the ground that never rises, and that has the height of any other water that it meets.
fn descent(along: &Distances, natural: &[f64], others: &[Option<f64>], width: f64) -> Vec<f64> {
    // It may not sink below what it has yet to flow into.
    let mut floors: Vec<_> = others.iter().map(|level| level.unwrap_or(f64::MIN)).collect();
    (1..floors.len()).rev().for_each(|point| floors[point - 1] = floors[point - 1].max(floors[point]));
    let wanted = |point: usize| others[point].unwrap_or(natural[point] - FREEBOARD).max(floors[point]);
    let mut surface: Vec<_> = (0..natural.len()).map(wanted).collect();
    let descend =
        |surface: &mut [f64]| (1..surface.len()).for_each(|i| surface[i] = surface[i].min(surface[i - 1]));
    descend(&mut surface);
    // Steps are rounded off, but never filled in.
    for (point, rounded) in along.smoothed(&surface, 0.5 * width).into_iter().enumerate() {
        surface[point] = surface[point].min(rounded).max(floors[point]);
    }
    descend(&mut surface);
    surface
}

/// See [`Section::to_other`].
fn to_others(along: &Distances, others: &[Option<f64>], most: f64) -> Vec<f64> {
    let is_edge = |&point: &usize| others[point - 1].is_some() != others[point].is_some();
    let mut distances = vec![most; others.len()];
    for edge in (1..others.len()).filter(is_edge).map(|point| along.0[point - 1].midpoint(along.0[point])) {
        along
            .between(edge - most, edge + most)
            .for_each(|i| distances[i] = distances[i].min((along.0[i] - edge).abs()));
    }
    distances
        .iter()
        .zip(others)
        .map(|(&distance, other)| if other.is_some() { -distance } else { distance })
        .collect()
}
