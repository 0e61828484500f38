//! A smooth curve through points, as straight lines.

use crate::quantizer::Quantizer;
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// How far the lines may stray from the curve, in metres.
const TOLERANCE: f64 = 0.02;
/// The most times that the stretch between two points is halved.
const MAX_HALVINGS: u32 = 12;

/// At least two points, of which no two in a row are the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub points: Vec<DVec2>,
}

impl Curve {
    /// A centripetal Catmull-Rom spline, which makes no loop or cusp however unevenly `points` are spread. Each
    /// stretch follows from the four points around it, so moving one changes no other. None without two places.
    pub fn through(points: &[DVec2]) -> Option<Self> {
        let mut points: Vec<_> = points.iter().copied().map(snapped).collect();
        points.dedup();
        let last = points.len().checked_sub(1).filter(|&last| last > 0)?;
        let (before, after) = match last > 2 && points[0] == points[last] {
            true => (points[last - 1], points[1]),
            false => (2.0 * points[0] - points[1], 2.0 * points[last] - points[last - 1]),
        };
        let (padded, mut all) = ([&[before], &points[..], &[after]].concat(), vec![points[0]]);
        for &around in padded.array_windows() {
            flatten(bezier(around), MAX_HALVINGS, &mut all);
        }
        all.dedup();
        Some(Self { points: all })
    }

    pub fn lines(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.points.array_windows().copied()
    }

    pub fn length(&self) -> f64 {
        self.lines().map(|[from, to]| from.distance(to)).sum()
    }

    pub fn is_loop(&self) -> bool {
        self.points.first() == self.points.last()
    }

    /// The same lines, each in equal parts of at most `step` metres.
    pub fn divided(&self, step: f64) -> Self {
        let points = self.lines().flat_map(|line| divide(line, step).skip(1));
        Self { points: self.points[..1].iter().copied().chain(points).collect() }
    }

    /// At one of its points: one metre to the right, for someone who follows it.
    pub fn right(&self, index: usize) -> DVec2 {
        let (points, last) = (&self.points, self.points.len() - 1);
        let line = |from: usize| (points[from + 1] - points[from]).normalize();
        let [before, after] = match self.is_loop() {
            true => [(index + last - 1) % last, index % last],
            false => [index.saturating_sub(1), index.min(last - 1)],
        };
        (line(before) + line(after)).normalize_or(line(after)).perp()
    }
}

/// Places at most `step` metres apart, from one end of a line to the other.
pub fn divide([from, to]: [DVec2; 2], step: f64) -> impl Iterator<Item = DVec2> {
    let parts = (from.distance(to) / step).ceil().max(1.0);
    (0..=parts as u32).map(move |part| from.lerp(to, f64::from(part) / parts))
}

/// Where `at` is beside a line, as a share of it: below 0 before its start, and above 1 past its end.
#[inline]
pub fn share([from, to]: [DVec2; 2], at: DVec2) -> f64 {
    if from == to { 0.0 } else { (at - from).dot(to - from) / from.distance_squared(to) }
}

#[inline]
pub fn distance(line: [DVec2; 2], at: DVec2) -> f64 {
    line[0].lerp(line[1], share(line, at).clamp(0.0, 1.0)).distance(at)
}

fn snapped(at: DVec2) -> DVec2 {
    at.map(|value| Quantizer::MILLIMETRE.snap(value))
}

/// The control points of the stretch between the middle two.
fn bezier([a, b, c, d]: [DVec2; 4]) -> [DVec2; 4] {
    let handle = |before: DVec2, at: DVec2, next: DVec2| {
        let (behind, ahead) = (before.distance(at).sqrt(), at.distance(next).sqrt());
        let speed = (at - before) / behind - (next - before) / (behind + ahead) + (next - at) / ahead;
        at + speed * ahead / 3.0
    };
    [b, handle(a, b, c), handle(d, c, b), c]
}

/// Adds the ends of lines that follow a cubic Bézier curve.
fn flatten([a, b, c, d]: [DVec2; 4], halvings: u32, points: &mut Vec<DVec2>) {
    // The curve strays at most three quarters as far as its handles.
    if halvings == 0 || 0.75 * distance([a, d], b).max(distance([a, d], c)) <= TOLERANCE {
        return points.push(snapped(d));
    }
    let (ab, bc, cd) = (a.midpoint(b), b.midpoint(c), c.midpoint(d));
    let (abc, bcd) = (ab.midpoint(bc), bc.midpoint(cd));
    flatten([a, ab, abc, abc.midpoint(bcd)], halvings - 1, points);
    flatten([abc.midpoint(bcd), bcd, cd, d], halvings - 1, points);
}
