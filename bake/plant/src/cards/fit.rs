//! Draws a card's rim in around its outline, by simulated annealing.
//!
//! The card keeps its triangles, and each stays on the face of the uncut card that it came from, but for the slack
//! that the bend between them allows. So a folded card keeps its fold.

use super::layout::{Layout, turn};
use glam::{Vec2, vec2};

/// By how much rounding may take a point over a line.
const ROUNDING: f32 = 3e-4;
/// Moves that are tried for each vertex.
const MOVES: usize = 600;

#[derive(Clone)]
pub struct Fit<'a> {
    outline: &'a [Vec2],
    /// The layout's, then those that were added.
    pub points: Vec<Vec2>,
    pub triangles: Vec<[usize; 3]>,
    /// For each triangle, the lines that it stays within: a normal, and an offset along it.
    homes: Vec<Vec<(Vec2, f32)>>,
    /// The edges of the rim that may move.
    rim: Vec<[usize; 2]>,
    is_free: Vec<bool>,
    random: u32,
}

/// What a vertex's move can break.
struct Around {
    triangles: Vec<usize>,
    rim: Vec<[usize; 2]>,
    limits: Vec<(Vec2, f32)>,
}

impl<'a> Fit<'a> {
    /// `slack` is for each of the layout's edges.
    pub fn new(layout: &Layout, slack: &[f32], outline: &'a [Vec2]) -> Self {
        let (mut is_free, mut rim) = (vec![false; layout.points.len()], Vec::new());
        let (mut fixed, mut bounds) = (Vec::new(), Vec::new());
        for edge in layout.edges.iter().filter(|edge| edge.beyond.is_none()) {
            let is_convex = layout.is_convex_at(edge);
            bounds.extend(is_convex.then(|| layout.line(edge)));
            // A seam with another surface would open.
            match is_convex && !edge.ends.iter().all(|&end| layout.is_shared[end]) {
                true => rim.push(edge.ends),
                false => fixed.extend(edge.ends),
            }
        }
        rim.as_flattened().iter().for_each(|&end| is_free[end] = !fixed.contains(&end));
        let mut homes = vec![bounds; layout.triangles.len()];
        for (edge, slack) in layout.edges.iter().zip(slack).filter(|&(_, &slack)| slack < 2.0) {
            let (normal, offset) = layout.line(edge);
            homes[edge.triangle].push((normal, offset + slack));
        }
        let (points, triangles) = (layout.points.clone(), layout.triangles.clone());
        Self { outline, points, triangles, homes, rim, is_free, random: 1 }
    }

    /// Twice over.
    pub fn area(&self) -> f32 {
        (0..self.triangles.len()).map(|triangle| self.turn(triangle)).sum()
    }

    fn turn(&self, triangle: usize) -> f32 {
        turn(self.triangles[triangle].map(|corner| self.points[corner]))
    }

    /// The best that it gets with one more triangle.
    pub fn grown(&self) -> Option<Self> {
        let split = |edge: usize| {
            let (mut fit, [from, to], middle) = (self.clone(), self.rim[edge], self.points.len());
            let has_edge = |corners: &[usize; 3]| corners.contains(&from) && corners.contains(&to);
            let triangle = self.triangles.iter().position(has_edge)?;
            let half = |end| self.triangles[triangle].map(|own| if own == end { middle } else { own });
            fit.triangles[triangle] = half(to);
            fit.triangles.push(half(from));
            fit.homes.push(self.homes[triangle].clone());
            fit.rim[edge] = [from, middle];
            fit.rim.push([middle, to]);
            fit.points.push(self.points[from].midpoint(self.points[to]));
            fit.is_free.push(true);
            fit.anneal(MOVES / 3);
            Some(fit)
        };
        let length = |edge: usize| self.points[self.rim[edge][0]].distance(self.points[self.rim[edge][1]]);
        let mut longest: Vec<_> = (0..self.rim.len()).collect();
        longest.sort_by(|&a, &b| length(b).total_cmp(&length(a)));
        longest.into_iter().take(4).filter_map(split).min_by(|a, b| a.area().total_cmp(&b.area()))
    }

    pub fn shrink(&mut self) {
        self.anneal(MOVES);
    }

    /// From 0 to 1, by xorshift.
    fn random(&mut self) -> f32 {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 17;
        self.random ^= self.random << 5;
        (self.random >> 8) as f32 / (1 << 24) as f32
    }

    fn pick(&mut self, count: usize) -> usize {
        ((self.random() * count as f32) as usize).min(count - 1)
    }

    fn around(&self, vertex: usize) -> Around {
        let triangles: Vec<_> =
            (0..self.triangles.len()).filter(|&i| self.triangles[i].contains(&vertex)).collect();
        let mut limits = Vec::new();
        for limit in triangles.iter().flat_map(|&triangle| &self.homes[triangle]) {
            limits.extend((!limits.contains(limit)).then_some(*limit));
        }
        // Rounded UVs may leave a vertex just over a line to begin with.
        limits
            .iter_mut()
            .for_each(|(normal, offset)| *offset = (*offset + 1e-5).max(normal.dot(self.points[vertex])));
        Around {
            triangles,
            rim: self.rim.iter().copied().filter(|ends| ends.contains(&vertex)).collect(),
            limits,
        }
    }

    fn anneal(&mut self, moves: usize) {
        let arounds: Vec<_> = (0..self.points.len()).map(|vertex| self.around(vertex)).collect();
        let moves = moves * self.is_free.iter().filter(|&&is_free| is_free).count();
        let (mut area, mut best) = (self.area(), (self.area(), self.points.clone()));
        for done in 0..moves {
            // An edge that touches the outline can only roll around it, for which both its ends must move.
            let (edge, which, size) = (self.pick(self.rim.len()), self.pick(4), self.random());
            let ends = self.rim[edge];
            let moved = if which < 2 { &ends[which..=which] } else { &ends[..] };
            let before = ends.map(|end| self.points[end]);
            for &vertex in moved {
                if self.is_free[vertex] {
                    let step = self.direction(&arounds[vertex]) * (self.random() - 0.5);
                    self.points[vertex] += step * (0.004 + 0.6 * size * size * size);
                }
            }
            let left = 1.0 - done as f32 / moves as f32;
            let (limit, new) = (area * (1.0 + 0.03 * left * left * self.random()), self.area());
            if new < limit && moved.iter().all(|&vertex| self.holds(vertex, &arounds[vertex])) {
                area = new;
                if area < best.0 {
                    best.0 = area;
                    best.1.clone_from(&self.points);
                }
            } else {
                ends.into_iter().zip(before).for_each(|(end, point)| self.points[end] = point);
            }
        }
        self.points = best.1;
    }

    /// Mostly along a line that may be holding the vertex.
    fn direction(&mut self, Around { rim, limits, .. }: &Around) -> Vec2 {
        match self.pick(5) {
            0 => vec2(self.random() - 0.5, self.random() - 0.5) * 2.0,
            1 | 2 if !limits.is_empty() => limits[self.pick(limits.len())].0.perp(),
            _ => {
                let [from, to] = rim[self.pick(rim.len())];
                (self.points[to] - self.points[from]).normalize_or_zero()
            }
        }
    }

    fn holds(&self, vertex: usize, Around { triangles, rim, limits }: &Around) -> bool {
        let is_outside = |ends: &[usize; 2]| {
            let [from, to] = ends.map(|end| self.points[end]);
            let normal = (from - to).perp();
            let offset = normal.dot(from) + ROUNDING * normal.length();
            self.outline.iter().all(|point| normal.dot(*point) <= offset)
        };
        limits.iter().all(|&(normal, offset)| normal.dot(self.points[vertex]) <= offset)
            && triangles.iter().all(|&triangle| self.turn(triangle) > 1e-4)
            && rim.iter().all(is_outside)
    }
}
