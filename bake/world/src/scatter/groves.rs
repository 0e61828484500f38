//! An exact count of plants, as members of groves and as singles.

use super::by_count;
use super::limits::Limits;
use super::neighbours::Neighbours;
use super::shares::Shares;
use super::spacing::NO_SPACING;
use crate::LayerSettings;
use crate::random::{Pass, Random};
use crate::settings::Groves;
use crate::tiers::Spot;

pub struct Sampler<'a> {
    pub settings: &'a LayerSettings,
    pub limits: Limits<'a>,
    pub shares: &'a Shares,
    pub random: Random,
}

pub enum Shortage {
    /// How many fit, by level.
    Plants(Vec<usize>),
    /// How many fit.
    Groves(usize),
}

type Sampled = Result<Vec<Vec<Spot>>, Shortage>;

impl Sampler<'_> {
    /// Spots for the count of each level.
    pub fn sample(&self, counts: &[usize]) -> Sampled {
        let Some(groves) = self.settings.groves.filter(|_| counts.iter().any(|&count| count > 0)) else {
            return self.singles(counts, &[]);
        };
        let middles = self.middles(groves, counts)?;
        let mut fits = match self.in_groves(groves, &middles, counts) {
            Err(Shortage::Plants(fits)) => fits,
            other => return other,
        };
        // Members and singles take each other's room, so a smaller count has to be tried to be sure of it.
        while let Err(Shortage::Plants(fewer)) = self.in_groves(groves, &middles, &fits) {
            fits = fewer.iter().map(|fit| fit - fit / 100).collect();
        }
        Err(Shortage::Plants(fits))
    }

    /// Each with its prototype.
    fn middles(&self, groves: Groves, counts: &[usize]) -> Result<Neighbours, Shortage> {
        let (of, radius) = (groves.count.0 as usize, groves.radius.0);
        // Every tier that has plants at all has every grove.
        let wanted: Vec<_> = counts.iter().map(|&count| if count > 0 { of } else { 0 }).collect();
        let place = |spacing| {
            let (middles, mut reached) =
                by_count::scatter(&self.limits, Pass::Groves.of(self.random), spacing, &wanted);
            (reached.pop().unwrap_or(0), middles)
        };
        // Groves overlap only where they have to.
        let (fit, mut middles) =
            Some(place(2.0 * radius)).filter(|apart| apart.0 == of).unwrap_or_else(|| place(radius));
        if fit < of {
            return Err(Shortage::Groves(fit));
        }
        self.shares.deal(Pass::Variants.of(self.random), &mut middles, &[]);
        Ok(Neighbours::new(middles.iter().flatten().map(|spot| (spot.at, spot.prototype)).collect(), radius))
    }

    fn in_groves(&self, groves: Groves, middles: &Neighbours, counts: &[usize]) -> Sampled {
        let share = 1.0 - groves.singles();
        let wanted: Vec<_> = counts.iter().map(|&count| (count as f64 * share + 0.5) as usize).collect();
        let mut limits = self.limits.clone();
        limits.within.push(middles);
        let (mut members, reached) =
            by_count::scatter(&limits, Pass::Members.of(self.random), self.settings.spacing(), &wanted);
        if reached != wanted {
            let fit = |i: usize| {
                if reached[i] < wanted[i] { (reached[i] as f64 / share) as usize } else { counts[i] }
            };
            return Err(Shortage::Plants(ascending((0..counts.len()).map(fit).collect())));
        }
        for member in members.iter_mut().flatten() {
            member.prototype = middles.nearest(member.at).expect("a member is in a grove").1;
        }
        let rest: Vec<_> = counts.iter().zip(&wanted).map(|(count, members)| count - members).collect();
        match self.singles(&rest, &members) {
            Ok(singles) => Ok(members.into_iter().chain(singles).collect()),
            Err(Shortage::Plants(fits)) => Err(Shortage::Plants(
                fits.iter().zip(&wanted).map(|(singles, members)| singles + members).collect(),
            )),
            other => other,
        }
    }

    fn singles(&self, counts: &[usize], members: &[Vec<Spot>]) -> Sampled {
        let spacing = self.settings.spacing();
        let taken = Neighbours::of(members.iter().flatten().map(|spot| spot.at), spacing.max(NO_SPACING));
        let mut limits = self.limits.clone();
        limits.clear_of.extend((!members.is_empty()).then_some(&taken));
        let (mut spots, reached) = by_count::scatter(&limits, Pass::Plants.of(self.random), spacing, counts);
        if reached != counts {
            return Err(Shortage::Plants(reached));
        }
        self.shares.deal(Pass::Variants.of(self.random), &mut spots, members);
        Ok(spots)
    }
}

/// Lowers each count to at most the next.
fn ascending(mut counts: Vec<usize>) -> Vec<usize> {
    (1..counts.len()).rev().for_each(|i| counts[i - 1] = counts[i - 1].min(counts[i]));
    counts
}
