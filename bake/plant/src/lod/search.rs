//! The fewest triangles, from those asked for, with which a LOD keeps the plant's look.

use super::candidate::Candidate;
use super::choose::{self, Footprints};
use super::cluster::{self, Cluster};
use super::grow::Grower;
use super::judge::{Judge, Verdict};
use super::look::Look;
use super::relight::Relighter;
use super::tint::Tinter;
use crate::raster::Finishes;
use bake_build::Result;

/// A LOD may have this many times the triangles asked for, and nothing is said.
pub const ALLOWANCE: f64 = 1.1;
/// Of the difference in brightness that is allowed: where tilting normals is worth trying.
const RELIT: std::ops::Range<f32> = 1.0..2.7;

/// Makes LODs of one mesh.
pub struct Maker<'a> {
    judge: &'a Judge<'a>,
    clusters: Vec<Cluster>,
    footprints: Footprints,
    grower: Grower,
    tinter: Tinter,
    /// Made when it is first needed.
    relighter: Option<Relighter>,
    /// The greatest budget that was not enough.
    too_few: usize,
}

/// A LOD for one budget.
pub struct Attempt {
    pub candidate: Candidate,
    pub look: Look,
    pub verdict: Verdict,
}

impl<'a> Maker<'a> {
    pub fn new(judge: &'a Judge<'a>) -> Self {
        let full = &judge.source.scene;
        let clusters = cluster::clusters(full);
        let (footprints, grower) =
            rayon::join(|| Footprints::new(full, &clusters), || Grower::new(full, &clusters, judge.pixel));
        Self {
            judge,
            clusters,
            footprints,
            grower,
            tinter: Tinter::new(judge.source.mesh, full),
            relighter: None,
            too_few: 0,
        }
    }

    /// The first LOD, from `budget` triangles up to `most`, that may follow the `last` one.
    pub fn search(&mut self, mut budget: usize, most: usize, last: Option<&Look>) -> Result<Option<Attempt>> {
        // A LOD that may drift is held against the one before, so what was too few for that one may do.
        if self.judge.drift <= 1.0 && (1..=self.too_few).contains(&budget) {
            budget = self.too_few + self.too_few / 8 + 1;
            if budget > most {
                return Ok(None);
            }
        }
        let mut least_step = ALLOWANCE;
        loop {
            let attempt = self.attempt(budget, last)?;
            if attempt.verdict.keeps_look() {
                return Ok(Some(attempt));
            }
            self.too_few = budget;
            if budget >= most {
                return Ok(None);
            }
            // Differences seldom fall faster than this as triangles rise. Smaller steps would only try our luck.
            let step = f64::from(attempt.verdict.excess()).sqrt().clamp(least_step, 2.0);
            budget = ((budget as f64 * step) as usize).clamp(budget + 1, most);
            least_step = 1.25;
        }
    }

    fn attempt(&mut self, budget: usize, last: Option<&Look>) -> Result<Attempt> {
        let judge @ Judge { source, pixel, .. } = self.judge;
        let kept = choose::choose(&self.clusters, &self.footprints, budget);
        let mut candidate = self.grower.grow(&source.scene, &self.clusters, kept).in_order();
        self.tinter.tint(&mut candidate);
        let finishes = |candidate: &Candidate| source.finishes(&candidate.mesh(source.mesh), *pixel);
        let judged = |candidate: Candidate, finishes: &Finishes| {
            let look = judge.look(&candidate.scene, finishes);
            Attempt { verdict: judge.verdict(&look, last), look, candidate }
        };
        let plain = finishes(&candidate)?;
        // Once one attempt has needed its normals tilted, the others are taken to need it too.
        if self.relighter.is_none() {
            let attempt @ Attempt { verdict, .. } = judged(candidate, &plain);
            if verdict.shape > 1.0 || !RELIT.contains(&verdict.brightness) {
                return Ok(attempt);
            }
            candidate = attempt.candidate;
        }
        let relighter =
            self.relighter.get_or_insert_with(|| Relighter::new(&source.scene, &judge.finishes, *pixel));
        relighter.relight(&mut candidate, &plain);
        let tilted = finishes(&candidate)?;
        Ok(judged(candidate, &tilted))
    }
}
