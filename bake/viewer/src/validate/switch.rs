//! Each LOD and billboard looks like the level that it replaces, where it replaces it.

use super::change::{Change, Pair};
use super::levels::{Levels, Sight};
use super::report::{Fault, Findings, Switches};
use crate::Result;
use crate::camera::direction;
use crate::lineup::Column;
use crate::render::{GpuScene, Renderer};
use bake_bundle::index::{Index, Picture};
use bake_bundle::sights;
use bake_bundle::sky::Sky;

/// In area and in brightness.
const TOLERANCE: f32 = 0.1;
/// The same for an artist's picture, which has one side and a light of its own.
const ATLAS_TOLERANCE: f32 = 0.15;
/// The share of the outline that may move.
const OUTLINE: f32 = 0.1;
/// Outlines are blurred by this many pixels of the screen, which is what an eye misses in a switch.
const BLUR: f32 = 8.0;
/// A level that matches when it is blurred by this share of the picture is true, and only begins too near.
const COARSE_BLUR: f32 = 1.0 / 12.0;

/// `gpu_scene` is a chained line-up.
pub fn check(
    found: &mut Findings,
    renderer: &mut Renderer,
    gpu_scene: &mut GpuScene,
    columns: &[&Column],
    index: &Index,
) -> Result<()> {
    let (faults, warnings) = (found.report.faults.len(), found.report.warnings.len());
    for column in columns.iter().filter(|column| !column.distances.is_empty()) {
        let picture = index.variants.get(&column.label).and_then(|variant| variant.billboard);
        let mut steps = Vec::new();
        for (level, &distance) in (1..).zip(&column.distances) {
            found.examined(1);
            let picture = picture.filter(|_| level == column.distances.len());
            let step = Step { column, level, picture, levels: Levels::of(gpu_scene, column, distance) };
            steps.push(step.check(found, renderer, gpu_scene)?);
        }
        let worst = steps.iter().copied().fold(Change::default(), Change::worse);
        found.report.switches.insert(column.label.clone(), Switches { worst, steps });
    }
    // Format 1 was baked to no such promise.
    if index.format == 1 {
        let mut seen = found.report.faults.split_off(faults);
        seen.extend(found.report.warnings.split_off(warnings));
        if let Some(Fault { node, cause, .. }) = seen.first() {
            let cause = format!("{} of its switches can be seen: {cause}", seen.len());
            found.warning(node.as_deref(), cause, "an earlier bake made this bundle: bake it again");
        }
    }
    Ok(())
}

/// From one level to the next.
struct Step<'a> {
    column: &'a Column,
    /// The one that begins here.
    level: usize,
    /// If that is a billboard.
    picture: Option<Picture>,
    levels: Levels,
}

impl Step<'_> {
    fn check(
        &self,
        found: &mut Findings,
        renderer: &mut Renderer,
        gpu_scene: &mut GpuScene,
    ) -> Result<Change> {
        let is_artists = self.picture == Some(Picture::Atlas);
        // An artist's picture stands for the full mesh. Every LOD is held to that already.
        let before = if is_artists { 0 } else { self.level - 1 };
        let pair = |sight| {
            let mut of = |level| self.levels.picture(renderer, gpu_scene, level, sight);
            Ok([of(self.level)?, of(before)?])
        };
        let sides = self.sights().map(pair).collect::<Result<Vec<Pair>>>()?;
        let side = sides[0][0].width() as f32;
        let blur = BLUR * side / self.levels.on_screen();
        // Such pictures have one sun for every side, so they can match a mesh under the real one only on the whole.
        let seen = match is_artists || (self.picture.is_some() && self.levels.is_baked()) {
            true => Change::on_average(&sides),
            false => Change::of(&sides, blur),
        };

        let node = Some(&*gpu_scene.scene.batches[self.column.batches.start].name);
        let (distance, label) = (self.column.distances[self.level - 1], &self.column.label);
        let cause = match self.picture {
            Some(_) => {
                format!("at {distance:.0} m the billboard of `{label}` differs from its mesh by {seen}")
            }
            None => {
                format!(
                    "at {distance:.0} m LOD {} of `{label}` differs from LOD {before} by {seen}",
                    self.level
                )
            }
        };
        let is_misshapen = || Change::of(&sides, blur.max(COARSE_BLUR * side)).outline > OUTLINE;
        if is_artists {
            if seen.mismatch.exceeds(ATLAS_TOLERANCE) {
                let hint = "paint the atlas from these meshes, or let bake do it with `billboard = true`";
                found.warning(node, cause, hint);
            }
        } else if seen.mismatch.exceeds(TOLERANCE) || (seen.outline > OUTLINE && is_misshapen()) {
            found.fault(node, cause);
        } else if seen.outline > OUTLINE {
            let hint = "it begins too near: raise `lod_distances`, `lod_bias` or `billboard_distance`";
            found.warning(node, cause, hint);
        }
        Ok(seen)
    }

    fn sights(&self) -> impl Iterator<Item = Sight> {
        // An upright quad stands for the sides only.
        let is_upright = self.levels.billboard.as_ref().is_some_and(|extras| extras.impostor.is_none())
            && self.picture.is_some();
        let all = sights::level().chain(sights::BACKLIT_AND_ABOVE.into_iter().filter(move |_| !is_upright));
        let sky = self.levels.baked_under.filter(|_| self.picture.is_some());
        all.map(move |sights::Sight { yaw, pitch, sun_azimuth }| Sight {
            yaw,
            pitch,
            sun: direction(sun_azimuth, sky.unwrap_or(Sky::PLAIN).light.elevation),
            sky,
        })
    }
}
