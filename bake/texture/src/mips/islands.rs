//! Keeps the look of each UV island, and with what is left over, that of the whole picture.

use std::sync::Arc;

use image::RgbaImage;
use rayon::prelude::*;

use super::island::Shape;
use super::look::{Area, Look};
use super::owners::{Owners, Texels};
use super::{Frame, cutoff};
use crate::{Alpha, Footprint, Kind, Settings};

/// A change to one island shows in its neighbours' samples, so all take several turns.
const TURNS: usize = 4;

pub struct Islands {
    /// For each of the footprint's, if there is anything to keep.
    looks: Vec<Look>,
    /// That of a cut-out as a whole, so that it stays right for meshes that were not baked with it.
    picture: Option<Look>,
    /// For each level: the texels that no island reads, then those of each.
    texels: Vec<Vec<Texels>>,
    outside: Vec<Texels>,
}

impl Islands {
    pub fn new(source: &RgbaImage, footprint: &Arc<Footprint>, settings: &Settings) -> Self {
        let (size, is_color) = (source.dimensions(), settings.kind == Kind::Color);
        let test = cutoff(settings.alpha);
        // What is opaque has only its brightness to keep.
        let of_islands = test.or((is_color && settings.alpha == Alpha::Ignored).then_some(0.0));
        let look = |index| {
            let shape = Shape::new(footprint, index, settings.wrap, source, of_islands?);
            Some(Look::new(source, Area::Island(Arc::new(shape)), of_islands?, is_color))
        };
        // Under vertex alpha the picture has no one cutoff.
        let is_plain = footprint.islands.iter().all(|island| island.opacity.is_empty());
        let whole = |cutoff| Look::new(source, Area::Frame(Frame::whole(size)), cutoff, is_color);
        let (looks, picture) = rayon::join(
            || (0..footprint.islands.len()).into_par_iter().filter_map(look).collect(),
            || test.filter(|_| is_plain).map(whole),
        );
        Self { looks, picture, texels: Vec::new(), outside: Vec::new() }
    }

    /// The islands' looks, without the picture's.
    pub fn into_looks(self) -> Vec<Look> {
        self.looks
    }

    /// Takes note of the next level.
    pub fn add_level(&mut self, owners: &Owners) {
        if !self.looks.is_empty() {
            self.texels.push(owners.texels(self.looks.len()));
            self.outside.extend(self.picture.as_ref().map(|_| owners.outside()));
        }
    }

    /// Corrects every level but one that is the source itself. Returns the looks, the picture's first.
    pub fn impose(mut self, levels: &mut [RgbaImage], source: (u32, u32)) -> Vec<Look> {
        for (number, look) in (1..).zip(&mut self.looks).chain(self.picture.iter_mut().map(|look| (0, look)))
        {
            look.texels = self.texels.iter_mut().map(|level| std::mem::take(&mut level[number])).collect();
        }
        let levels = levels.par_iter_mut().enumerate().with_max_len(1);
        levels.filter(|(_, level)| level.dimensions() != source).for_each(|(index, level)| {
            let picture = self.picture.as_ref().filter(|look| look.area.is_measurable(level.dimensions()));
            for turn in 0..TURNS {
                let mut has_changed = turn == 0 && picture.is_some();
                if let Some(picture) = picture.filter(|_| turn > 0) {
                    has_changed |= picture.impose(level);
                    // Where an outline fills its island, it swells out over the border as the island is corrected.
                    if picture.of(level).coverage > 1.02 * picture.coverage {
                        has_changed |= picture.impose_coverage(level, Some(&self.outside[index]));
                    }
                }
                self.looks.iter().for_each(|look| has_changed |= look.impose(level));
                if !has_changed {
                    break;
                }
            }
        });
        self.picture.into_iter().chain(self.looks).collect()
    }
}
