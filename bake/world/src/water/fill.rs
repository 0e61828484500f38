//! The action that floods the lakes and lays the rivers.

use super::course::{Course, Land};
use super::draft::{Draft, Filled};
use crate::path::{Curve, Lines};
use crate::terrain::{Earthworks, Relief, Sampled};
use bake_build::{Action, Context, Error, Result, Stored};
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub struct FillWaters {
    /// With the roads.
    pub relief: Relief,
    pub waters: BTreeMap<String, Source>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Lake { level: f64, center: DVec2, depth: Option<f64> },
    River { curves: Stored<Vec<Curve>>, width: f64, depth: f64 },
}

impl Action for FillWaters {
    const STAGE: &'static str = "flood";
    /// The earthworks have the roads too, and the waters are in the order of their names.
    type Output = (Stored<Earthworks>, Vec<Filled>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let mut map = self.relief.decode(context)?;
        let by_tier = self.relief.squares(&map);
        let mut distinct = by_tier.clone();
        distinct.sort_by_key(|squares| std::cmp::Reverse((squares.element_sum(), squares.x)));
        distinct.dedup();

        // Lakes are flooded before rivers cut their rims, or they would drain down the valley.
        let uncut =
            Vec::from_iter(distinct.iter().map(|&squares| Sampled::new(&map, self.relief.size, squares)));
        let mut drafts = self.flood(&uncut)?;
        self.lay_rivers(context, &uncut[0], &mut drafts)?;
        drop(uncut);

        let roads = map.earthworks.as_ref().map_or(Vec::new(), |earthworks| earthworks.roads.clone());
        let hollows = drafts.iter_mut().filter_map(|draft| draft.hollow.take()).collect();
        let earthworks = Earthworks {
            roads,
            courses: drafts.iter().flat_map(|draft| draft.courses.clone()).collect(),
            hollows,
        };
        map.earthworks = Some(Arc::new(earthworks.clone()));
        let grounds =
            Vec::from_iter(distinct.iter().map(|&squares| Sampled::new(&map, self.relief.size, squares)));
        let by_tier =
            Vec::from_iter(by_tier.iter().filter_map(|own| distinct.iter().position(|other| other == own)));
        let filled = drafts.into_iter().map(|draft| draft.finish(context, &grounds, &by_tier));
        Ok((context.put(earthworks)?, filled.collect::<Result<_>>()?))
    }
}

impl FillWaters {
    /// A draft for each water, with the basins of the lakes.
    fn flood(&self, grounds: &[Sampled]) -> Result<Vec<Draft>> {
        let draft = |(name, source): (&String, &Source)| match *source {
            Source::Lake { level, center, depth } => {
                Draft::lake(grounds, level, center, depth).map_err(|error| error.key(&["water", name]))
            }
            Source::River { .. } => Ok(Draft::default()),
        };
        let drafts = Error::gather(self.waters.iter().map(draft))?;
        for (name, source) in &self.waters {
            let &Source::Lake { level, center, .. } = source else { continue };
            let holds = |draft: &Draft| {
                draft
                    .basins
                    .first()
                    .is_some_and(|basin| basin.level >= level && basin.covers(&grounds[0], center))
            };
            if let Some((other, _)) =
                self.waters.keys().zip(&drafts).find(|(other, draft)| *other != name && holds(draft))
            {
                let error = Error::new(format!("it lies in the lake `{other}`"))
                    .hint("lower that one's `level`, or remove one");
                return Err(error.key(&["water", name, "center"]));
            }
        }
        Ok(drafts)
    }

    /// From the lowest mouth up, so that each finds the river that it flows into.
    fn lay_rivers(&self, context: &Context, ground: &Sampled, drafts: &mut [Draft]) -> Result<()> {
        let basins: Vec<_> = drafts.iter().filter_map(|draft| draft.basins.first()).collect();
        let lake_at = |at| basins.iter().find(|basin| basin.covers(ground, at)).map(|basin| basin.level);
        let (land, mut wanted) = (Land { ground, water_at: &lake_at }, Vec::new());
        for (water, (name, source)) in self.waters.iter().enumerate() {
            let &Source::River { curves, width, depth } = source else { continue };
            let own: Vec<_> =
                context.load(curves)?.iter().filter_map(|curve| land.downhill(curve, width)).collect();
            if own.is_empty() {
                let error = Error::new("no part of its path is on the terrain")
                    .hint("the terrain is centred on the origin");
                return Err(error.key(&["water", name, "path"]));
            }
            wanted.extend(
                own.into_iter().map(|curve| {
                    (land.top(curve.points[curve.points.len() - 1]), curve, water, width, depth)
                }),
            );
        }
        wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let lines = Lines::new(wanted.iter().map(|one| &one.1), |curve, _| 2.0 * wanted[curve].3);
        let mut laid = Vec::<(Course, _)>::new();
        for (_, curve, _, width, depth) in &wanted {
            let river_at = |at| {
                lines.feet(at).find_map(|foot| {
                    let sections = &laid.get(foot.curve)?.0.sections;
                    (foot.distance < sections[foot.point].half_width)
                        .then(|| foot.mix(|point| sections[point].surface))
                })
            };
            let land = Land { ground, water_at: &|at| lake_at(at).or_else(|| river_at(at)) };
            laid.push(Course::new(&land, curve.clone(), *width, *depth));
        }
        for ((course, falls), wanted) in laid.into_iter().zip(&wanted) {
            drafts[wanted.2].site.falls.extend(falls);
            drafts[wanted.2].add_course(ground, course);
        }
        Ok(())
    }
}
