//! Roads: paths that level the terrain across themselves.

use super::profile::{Claims, Distances, fade};
use super::{Curve, Foot, Lines, Path};
use crate::terrain::{Earthworks, Relief, Sampled};
use bake_build::{Action, Context, Result, Stored};
use glam::DVec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The most metres between two places at which a road's height is taken.
const STEP: f64 = 2.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Section {
    half_width: f64,
    banks: Option<f64>,
    smoothing: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Road {
    curve: Curve,
    /// At each of its points.
    heights: Vec<f64>,
    section: Section,
}

/// Gives each road its height.
#[derive(Serialize, Deserialize)]
pub struct GradeRoads {
    pub relief: Relief,
    pub paths: Vec<(Stored<Vec<Curve>>, Section)>,
}

/// The roads on one tier's terrain.
pub struct Levelling<'a> {
    roads: &'a [Road],
    lines: Lines<'a>,
    diagonal: f64,
}

impl Section {
    pub fn of(Path { settings, .. }: &Path) -> Self {
        Self {
            half_width: 0.5 * settings.width(),
            banks: settings.banks.map(|banks| banks.0),
            smoothing: settings.smoothing.map_or(4.0 * settings.width(), |smoothing| smoothing.0),
        }
    }

    /// How far from the middle it is level, and how wide its banks are. A triangle is level only if all of its corners
    /// are, and those lie up to the `diagonal` of a square beyond the road's edge.
    fn widths(self, diagonal: f64) -> [f64; 2] {
        let level = self.half_width + diagonal;
        [level, self.banks.unwrap_or(2.0 * level)]
    }
}

impl Action for GradeRoads {
    const STAGE: &'static str = "level";
    type Output = Stored<Earthworks>;

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let map = self.relief.decode(context)?;
        let (ground, mut roads) = (self.relief.finest(&map), Vec::new());
        for &(curves, section) in &self.paths {
            roads.par_extend(context.load(curves)?.par_iter().map(|curve| Road::on(&ground, curve, section)));
        }
        let all = Levelling::new(&roads, ground.diagonal());
        let joined = (0..roads.len()).into_par_iter().map(|road| all.with_junctions(road));
        context.put(Earthworks { roads: joined.collect(), ..Earthworks::default() })
    }
}

impl Road {
    fn on(ground: &Sampled, curve: &Curve, section: Section) -> Self {
        let curve = curve.divided(STEP);
        let natural: Vec<_> = curve.points.iter().map(|&at| ground.height_at(at)).collect();
        Self { heights: Distances::new(&curve).smoothed(&natural, section.smoothing), curve, section }
    }
}

impl<'a> Levelling<'a> {
    pub fn new(roads: &'a [Road], diagonal: f64) -> Self {
        let reach = |road: usize, _| roads[road].section.widths(diagonal).iter().sum();
        Self { roads, lines: Lines::new(roads.iter().map(|road| &road.curve), reach), diagonal }
    }

    pub fn may_reach(&self, at: DVec2) -> bool {
        self.lines.may_reach(at)
    }

    #[inline]
    pub fn height(&self, at: DVec2, natural: f64) -> f64 {
        let mut claims = Claims::default();
        for foot in self.lines.feet(at) {
            let Road { heights, section, .. } = &self.roads[foot.curve];
            let ([level, banks], beside) =
                (section.widths(self.diagonal), foot.distance - section.half_width);
            let nearness = 1.0 / (0.01 + beside.max(0.0) * beside.max(0.0));
            claims.add(foot.mix(|point| heights[point]), fade((foot.distance - level) / banks), nearness);
        }
        claims.over(natural)
    }

    /// A road that is level across can climb along no road that crosses it. So where two meet, both are flat at the
    /// mean of their heights, and each eases back to its own.
    fn with_junctions(&self, index: usize) -> Road {
        let (road, along) = (&self.roads[index], Distances::new(&self.roads[index].curve));
        let meeting = |(point, &at): (usize, &DVec2)| {
            let meets = |foot: &Foot| {
                let touching = road.section.half_width + self.roads[foot.curve].section.half_width;
                let is_other = || {
                    foot.curve != index
                        || (along.0[foot.point] - along.0[point]).abs() > 4.0 * (touching + STEP)
                };
                foot.distance < touching.max(STEP) && is_other()
            };
            Some((point, self.lines.feet(at).filter(meets).min_by(|a, b| a.distance.total_cmp(&b.distance))?))
        };
        let meetings: Vec<_> = road.curve.points.iter().enumerate().filter_map(meeting).collect();
        let mut claims = vec![Claims::default(); road.heights.len()];
        for run in meetings.chunk_by(|a, b| a.0 + 1 == b.0 && a.1.curve == b.1.curve) {
            let &(point, foot) =
                run.iter().min_by(|a, b| a.1.distance.total_cmp(&b.1.distance)).expect("a run has one");
            let (other, middle) = (&self.roads[foot.curve], along.0[point]);
            let height = road.heights[point].midpoint(foot.mix(|point| other.heights[point]));
            let flat = other.section.widths(self.diagonal)[0] + STEP;
            for near in along.between(middle - 5.0 * flat, middle + 5.0 * flat) {
                claims[near].add(height, fade(((along.0[near] - middle).abs() - flat) / (4.0 * flat)), 1.0);
            }
        }
        let heights = claims.iter().zip(&road.heights).map(|(claims, &own)| claims.over(own));
        Road { heights: heights.collect(), ..road.clone() }
    }
}
