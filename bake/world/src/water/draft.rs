//! One water, from its basin or its courses to its surface and its shapes in every tier.

use super::Site;
use super::basin::Basin;
use super::bed::Hollow;
use super::course::Course;
use super::lake::Lake;
use super::river::River;
use super::sheet::Sheet;
use crate::path::Edge;
use crate::terrain::Sampled;
use bake_build::{Context, Error, Result, Stored};
use bake_bundle::cover::Shapes;
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// A river that has to cut deeper than this many metres most likely takes a wrong way.
const DEEP_CUT: f64 = 8.0;
/// A lake that is nowhere this many metres deep most likely lies on a map that has its surface for ground.
const LEAST_DEPTH: f64 = 0.15;

#[derive(Serialize, Deserialize)]
pub struct Filled {
    pub shapes: Stored<Shapes>,
    pub in_any_tier: Stored<Shapes>,
    /// By tier.
    pub sheets: Vec<Stored<Sheet>>,
    pub site: Stored<Site>,
    /// What the artist should know.
    pub notes: Vec<String>,
}

/// One water while it is worked out.
#[derive(Default)]
pub struct Draft {
    /// Of a lake: one for each resolution, from the finest.
    pub basins: Vec<Basin>,
    pub hollow: Option<Hollow>,
    pub courses: Vec<Course>,
    pub site: Site,
    notes: Vec<String>,
}

impl Draft {
    pub fn lake(grounds: &[Sampled], level: f64, center: DVec2, depth: Option<f64>) -> Result<Self> {
        let (finest, height) = (&grounds[0], grounds[0].height_at(center));
        if !finest.rect().contains(center) {
            return Err(Error::new("it is not on the terrain")
                .hint("the terrain is centred on the origin")
                .key(&["center"]));
        }
        if height >= level {
            let error =
                Error::new(format!("the ground at its `center` is {height:.2} m high, and so is dry"));
            return Err(error.hint("raise the `level`, or put the `center` in a hollow").key(&["level"]));
        }
        let basin = Basin::flood(finest, level, center, |_| true);
        let spills = "reaches the edge of the terrain: unless it is a sea, lower its `level`";
        let mut notes = Vec::from_iter(basin.reaches_the_edge().then(|| spills.into()));
        let flat = "is too shallow to see: raise its `level`, or give it a `depth` to dig its bed";
        notes.extend((depth.is_none() && basin.deepest < LEAST_DEPTH).then(|| flat.into()));
        let sides = basin.outline(finest).iter().map(|side| side.ends).collect();
        let outline = Shapes { capsules: Vec::new(), polygons: vec![sides] };
        // A coarser terrain may have a lower rim, but its lake stays where the finest has it.
        let coarser = grounds[1..].iter().map(|ground| {
            let edge = Edge::new(&outline, ground.diagonal());
            Basin::flood(ground, level, center, |at| edge.distance(at) < ground.diagonal())
        });
        let basins = [basin].into_iter().chain(coarser).collect();
        Ok(Self {
            basins,
            hollow: depth.map(|depth| Hollow { outline, level, depth }),
            notes,
            ..Self::default()
        })
    }

    pub fn add_course(&mut self, ground: &Sampled, course: Course) {
        let (points, first) = (0..course.sections.len(), course.sections[0]);
        let cuts = points.clone().map(|point| {
            (ground.height_at(course.curve.points[point]) - course.sections[point].surface, point)
        });
        // On a fall the ground is steep, and a little way ahead is a long way down.
        let cuts = cuts.filter(|&(cut, point)| cut > DEEP_CUT && course.sections[point].churn == 0.0);
        self.notes.extend(cuts.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(cut, point)| {
            let at = course.curve.points[point];
            format!(
                "cuts {cut:.0} m deep at [{:.0}, {:.0}], since it cannot run uphill as its path does",
                at.x, at.y
            )
        }));
        let channel = first.channel(ground.diagonal());
        self.notes.extend((channel > 1.5 * first.half_width).then(|| {
            format!(
                "is {:.1} m wide, as the terrain's squares are too large for less: raise its `resolution`",
                2.0 * channel
            )
        }));
        self.site
            .courses
            .push(points.map(|point| (course.middle(point), course.sections[point].half_width)).collect());
        self.courses.push(course);
    }

    /// `grounds` have the rivers' beds, and `by_tier` says which of them each tier has.
    pub fn finish(mut self, context: &Context, grounds: &[Sampled], by_tier: &[usize]) -> Result<Filled> {
        let (mut all, mut shapes, mut sheets) = (Shapes::default(), None, Vec::new());
        for (index, ground) in grounds.iter().enumerate() {
            let mut sheet = Sheet::default();
            if let Some(basin) = self.basins.get(index) {
                let outline = basin.outline(ground);
                let lake = Lake::new(basin, ground, &outline);
                all.polygons.push(outline.iter().map(|side| side.ends).collect());
                sheet = lake.sheet();
                if index == 0 {
                    self.site.open_water = lake.open_water();
                }
            }
            for river in self.courses.iter().map(|course| River::new(course, ground)) {
                all.capsules.extend(river.capsules());
                river.add_to(&mut sheet);
            }
            let is_lost = "is left out of a tier, where it is too small for the terrain's squares or lies wholly in other water";
            self.notes.extend(sheet.indices.is_empty().then(|| is_lost.into()));
            sheets.push(context.put(sheet)?);
            shapes.get_or_insert_with(|| all.clone());
        }
        Ok(Filled {
            shapes: context.put(shapes.unwrap_or_default())?,
            in_any_tier: context.put(all)?,
            sheets: by_tier.iter().map(|&index| sheets[index]).collect(),
            site: context.put(self.site)?,
            notes: self.notes,
        })
    }
}
