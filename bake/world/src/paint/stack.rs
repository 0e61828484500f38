//! The order in which grounds lie on each other, and the rule of each.

use super::GroundSettings;
use super::rules::{Band, Keep, Limits, Rule};
use crate::LayerSettings;
use crate::landmarks::Landmarks;
use crate::layer::{Inputs, check};
use crate::random::Random;
use crate::scatter::area::Area;
use crate::scatter::exclusion;
use crate::scatter::mask::{CutMask, MaskBlocks};
use crate::terrain::Settings;
use crate::values::Range;
use bake_build::{Error, Executor, Result};
use bake_bundle::paint::MAX_GROUNDS;
use bake_import::model::Pixels;
use glam::Vec2;

type Named<'a> = (&'a String, &'a GroundSettings);

pub struct Stack<'a> {
    /// Those with limits, the uppermost first.
    pub limited: Vec<Named<'a>>,
    /// Without one, the terrain's own look is the bottom.
    pub bottom: Option<Named<'a>>,
    /// Those that only a path can show.
    pub rest: Vec<Named<'a>>,
    /// What the artist should know.
    pub notes: Vec<String>,
}

fn priority(settings: &GroundSettings) -> f64 {
    settings.priority.map_or(0.0, |priority| priority.0)
}

impl<'a> Stack<'a> {
    pub fn new(Inputs { grounds, paths, .. }: Inputs<'a>) -> Result<Self> {
        if let Some(name) = grounds.keys().nth(MAX_GROUNDS - 1) {
            let error = Error::new(format!(
                "there are {} grounds, and the limit is {}",
                grounds.len(),
                MAX_GROUNDS - 1
            ));
            return Err(error.key(&["ground", name]));
        }
        let is_of_path = |name: &String| paths.values().any(|path| path.ground.as_ref() == Some(name));
        let (mut rest, mut limited): (Vec<Named>, Vec<_>) = grounds
            .iter()
            .partition(|(name, own)| is_of_path(name) && !own.is_limited() && own.priority.is_none());
        limited.sort_by(|(_, a), (_, b)| {
            priority(b).total_cmp(&priority(a)).then(b.is_limited().cmp(&a.is_limited()))
        });
        let mut under =
            limited.split_off(limited.iter().take_while(|(_, own)| own.is_limited()).count()).into_iter();
        let bottom = under.next();
        let hidden = under.clone().filter(|(name, _)| !is_of_path(name)).zip(bottom.iter().cycle());
        let notes = hidden.map(|((name, _), (above, _))| {
            format!("ground `{name}` is hidden by `{above}`, which lies everywhere: give it limits and a higher `priority`")
        });
        let notes = notes.collect();
        rest.extend(under);
        Ok(Self { limited, bottom, rest, notes })
    }

    pub fn rules(
        &self,
        executor: &Executor,
        inputs: Inputs,
        landmarks: &Landmarks,
        size: Vec2,
    ) -> Result<Vec<Rule<MaskBlocks>>> {
        Error::gather(self.limited.iter().map(|&(name, settings)| {
            let rank = self.limited.partition_point(|(_, other)| priority(other) > priority(settings)) as u32;
            rule(executor, inputs, landmarks, size, (name, settings), rank)
                .map_err(|error| error.key(&["ground", name]))
        }))
    }
}

fn rule(
    executor: &Executor,
    inputs: Inputs,
    landmarks: &Landmarks,
    size: Vec2,
    (name, settings): Named,
    rank: u32,
) -> Result<Rule<MaskBlocks>> {
    let as_layer = settings.as_layer();
    let (area, mut exclusions) =
        Error::both(Area::new(&as_layer, Some(size)), exclusion::shapes(&settings.exclude))?;
    check::slope(&as_layer)?;
    let named = LayerSettings { exclude: settings.exclude.clone(), in_water: true, ..Default::default() };
    landmarks.limits(executor, name, &named)?.0.exclude(&executor.context(), &mut exclusions)?;
    let (mut layers, mut edges) = (Vec::new(), Vec::new());
    for (key, distances) in [("keep_near", &settings.keep_near), ("keep_clear", &settings.keep_clear)] {
        for (other, distance) in distances {
            let keep = Keep { distance: distance.0, is_near: key == "keep_near" };
            check::neighbour("", other, inputs).map_err(|error| error.key(&[key, other]))?;
            match landmarks.shapes(other) {
                Some((shapes, _)) => edges.push(((**shapes).clone(), keep)),
                None => layers.push((other.clone(), keep)),
            }
        }
    }
    let mask = settings.mask.as_ref().map(|mask| {
        let picture = Pixels::Encoded(executor.sources.open(&mask.source.0)?.blob).channel(mask.channel);
        executor.run(
            name,
            CutMask {
                picture,
                canvas: area.canvas,
                side: inputs.tile_size.unwrap_or(size.max_element().into()),
            },
        )
    });
    let usual_fade = f64::from(size.max_element()) / 200.0;
    let altitude = settings.altitude.map(|Range(least, most)| {
        band(
            [least.0, most.0],
            inputs.terrain.map_or([f64::MIN, f64::MAX], Settings::altitudes),
            settings.altitude_fade.map(|fade| fade.0),
            usual_fade,
        )
    });
    let slope = settings.slope.map(|Range(least, most)| {
        band([least.0, most.0], [0.0, 90.0], settings.slope_fade.map(|fade| fade.0), 6.0)
    });
    let ring = (settings.radius.is_some() || settings.inner_radius.is_some()).then(|| {
        (area.center, band(area.radii, [0.0, f64::MAX], None, (0.25 * area.radii[1]).min(usual_fade)))
    });
    Ok(Rule {
        limits: Limits { rank, seed: Random::named(name).0, altitude, slope, ring, layers },
        mask: mask.transpose().map_err(|error| error.key(&["mask"]))?,
        exclusions,
        edges,
    })
}

/// An end beyond what is `possible` is no edge to fade at. A narrow band fades over less than is `usual`.
fn band([least, most]: [f64; 2], possible: [f64; 2], fade: Option<f64>, usual: f64) -> Band {
    let ends = [
        if least <= possible[0] { -Band::OPEN } else { least },
        if most >= possible[1] { Band::OPEN } else { most },
    ];
    Band { ends, fade: fade.unwrap_or(usual.min(0.5 * (most - least))) }
}
