//! Groves, singles, and which variant each plant is.

use super::darts::{Darts, NO_SPACING, Site};
use super::limits::Limits;
use super::neighbours::Neighbours;
use crate::LayerSettings;
use crate::random::Random;
use crate::settings::Groves;
use crate::tiers::{Spot, choose};

pub struct Sampler<'a> {
    pub settings: &'a LayerSettings,
    pub limits: Limits<'a>,
    pub weights: &'a [f64],
    pub random: Random,
}

pub enum Shortage {
    /// How many fit, by level.
    Plants(Vec<usize>),
    Groves {
        fit: usize,
        of: usize,
    },
}

/// The uses of the layer's stream.
#[derive(Clone, Copy)]
enum Pass {
    Singles,
    Groves,
    Members,
    Variants,
}

type Sampled = Result<Vec<Vec<Spot>>, Shortage>;

impl Sampler<'_> {
    /// Spots for the count of each level.
    pub fn sample(&self, counts: &[usize]) -> Sampled {
        let Some(groves) = self.settings.groves.filter(|_| counts.iter().any(|&count| count > 0)) else {
            return self.singles(counts, &[]);
        };
        let sites = self.groves(groves, counts)?;
        let mut fits = match self.in_groves(groves, &sites, counts) {
            Err(Shortage::Plants(fits)) => fits,
            other => return other,
        };
        // Members and singles take each other's room, so a smaller count has to be tried to be sure of it.
        while let Err(Shortage::Plants(fewer)) = self.in_groves(groves, &sites, &fits) {
            fits = fewer.iter().map(|fit| fit - fit / 100).collect();
        }
        Err(Shortage::Plants(fits))
    }

    fn groves(&self, groves: Groves, counts: &[usize]) -> Result<Vec<Site>, Shortage> {
        let (of, radius) = (groves.count.0 as usize, groves.radius.0);
        // Every tier that has plants at all has every grove.
        let wanted: Vec<_> = counts.iter().map(|&count| if count > 0 { of } else { 0 }).collect();
        let place = |spacing| {
            let mut middles = self.anywhere(Pass::Groves, spacing, None, &wanted);
            (choose(&mut middles, &wanted).pop().unwrap_or(0), middles)
        };
        // Groves overlap only where they have to.
        let (fit, mut middles) =
            Some(place(2.0 * radius)).filter(|apart| apart.0 == of).unwrap_or_else(|| place(radius));
        if fit < of {
            return Err(Shortage::Groves { fit, of });
        }
        self.give_variants(&mut middles, &[]);
        let site = |spot: &Spot| Site { at: spot.at, radius, floor: 0, prototype: spot.prototype };
        Ok(middles.iter().flatten().map(site).collect())
    }

    fn in_groves(&self, groves: Groves, sites: &[Site], counts: &[usize]) -> Sampled {
        let share = 1.0 - groves.singles.map_or(0.2, |singles| singles.0);
        let wanted: Vec<_> = counts.iter().map(|&count| (count as f64 * share + 0.5) as usize).collect();
        let (spacing, random) = (self.spacing(), self.random.fork(Pass::Members as u64));
        let mut members =
            Darts { limits: self.limits.clone(), sites: Some(sites), spacing, random }.throw(&wanted);
        let reached = choose(&mut members, &wanted);
        if reached != wanted {
            let fit = |i: usize| {
                if reached[i] < wanted[i] { (reached[i] as f64 / share) as usize } else { counts[i] }
            };
            return Err(Shortage::Plants(ascending((0..counts.len()).map(fit).collect())));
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
        let taken = (!members.is_empty()).then(|| {
            Neighbours::new(members.iter().flatten().map(|spot| (spot.at, 0)).collect(), self.spacing())
        });
        let mut spots = self.anywhere(Pass::Singles, self.spacing(), taken.as_ref(), counts);
        let reached = choose(&mut spots, counts);
        if reached != counts {
            return Err(Shortage::Plants(reached));
        }
        self.give_variants(&mut spots, members);
        Ok(spots)
    }

    /// Throws at the whole area or, for a layer that keeps near others, at the ground around their plants.
    fn anywhere(
        &self,
        pass: Pass,
        spacing: f64,
        taken: Option<&Neighbours>,
        counts: &[usize],
    ) -> Vec<Vec<Spot>> {
        let sites = self.limits.near_to.iter().flat_map(|layer| {
            layer.in_rows().into_iter().map(|(at, floor)| Site {
                at,
                radius: layer.distance,
                floor,
                prototype: 0,
            })
        });
        let sites: Option<Vec<_>> = (!self.limits.near_to.is_empty()).then(|| sites.collect());
        let mut limits = Limits { near_to: &[], ..self.limits.clone() };
        limits.clear_of.extend(taken);
        Darts { limits, sites: sites.as_deref(), spacing, random: self.random.fork(pass as u64) }
            .throw(counts)
    }

    /// A plant's variant follows from its place, so that it stays when other plants come or go. Then each
    /// variant that neither these nor the `others` have takes a plant from one that has several.
    fn give_variants(&self, spots: &mut [Vec<Spot>], others: &[Vec<Spot>]) {
        let mut sums = self.weights.to_vec();
        (1..sums.len()).for_each(|i| sums[i] += sums[i - 1]);
        let (random, last) = (self.random.fork(Pass::Variants as u64), sums.len() - 1);
        for spot in spots.iter_mut().flatten() {
            let drawn = random.at(spot.at).unit() * sums[last];
            spot.prototype = sums[..last].partition_point(|&sum| sum <= drawn) as u32;
        }
        let mut tally = vec![0; sums.len()];
        spots.iter().chain(others).flatten().for_each(|spot| tally[spot.prototype as usize] += 1);
        let mut missing: Vec<u32> =
            (0..=last as u32).rev().filter(|&prototype| tally[prototype as usize] == 0).collect();
        if missing.is_empty() {
            return;
        }
        let mut donors: Vec<&mut Spot> = spots.iter_mut().flatten().collect();
        donors.sort_by_key(|spot| (spot.level, spot.rank));
        for spot in donors {
            if tally[spot.prototype as usize] > 1
                && let Some(prototype) = missing.pop()
            {
                tally[spot.prototype as usize] -= 1;
                spot.prototype = prototype;
            }
        }
    }

    fn spacing(&self) -> f64 {
        self.settings.spacing.map_or(0.0, |spacing| spacing.0).max(NO_SPACING)
    }
}

/// Lowers each count to at most the next.
fn ascending(mut counts: Vec<usize>) -> Vec<usize> {
    (1..counts.len()).rev().for_each(|i| counts[i - 1] = counts[i - 1].min(counts[i]));
    counts
}
