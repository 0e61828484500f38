//! The part of the world that a layer is scattered over.

use crate::landscape::LayerSettings;
use crate::terrain;
use bake_build::values::Finite;
use bake_build::{Error, Result};
use glam::{DVec2, dvec2};

/// A rectangle in X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub least: DVec2,
    pub most: DVec2,
}

impl Rect {
    pub fn around(center: DVec2, half: DVec2) -> Self {
        Self { least: center - half, most: center + half }
    }

    /// Empty if there are no points.
    pub fn holding(points: impl IntoIterator<Item = DVec2>) -> Self {
        let nothing = Self { least: DVec2::INFINITY, most: DVec2::NEG_INFINITY };
        points
            .into_iter()
            .fold(nothing, |rect, at| Self { least: rect.least.min(at), most: rect.most.max(at) })
    }

    pub fn size(self) -> DVec2 {
        self.most - self.least
    }

    pub fn area(self) -> f64 {
        self.size().max(DVec2::ZERO).element_product()
    }

    pub fn is_empty(self) -> bool {
        self.least.cmpge(self.most).any()
    }

    pub fn contains(self, at: DVec2) -> bool {
        at.cmpge(self.least).all() && at.cmple(self.most).all()
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { least: self.least - margin, most: self.most + margin }
    }

    pub fn within(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.min(other.most) }
    }
}

pub fn point([x, z]: [Finite; 2]) -> DVec2 {
    dvec2(x.0, z.0)
}

/// The part of a rectangle that lies in a ring.
#[derive(Clone, Debug)]
pub struct Area {
    pub rect: Rect,
    /// What a mask is stretched over.
    pub canvas: Rect,
    center: DVec2,
    squared_radii: std::ops::RangeInclusive<f64>,
}

impl Area {
    pub fn new(settings: &LayerSettings, terrain: Option<&terrain::Settings>) -> Result<Self> {
        let center = settings.center.map_or(DVec2::ZERO, point);
        let inner = settings.inner_radius.map_or(0.0, |radius| radius.0);
        let outer = settings.radius.map_or(f64::INFINITY, |radius| radius.0);
        let size = settings.size.map_or(DVec2::INFINITY, |[x, z]| dvec2(x.0, z.0));
        let own = Rect::around(center, (0.5 * size).min(DVec2::splat(outer)));
        let terrain = terrain.map(|terrain| Rect::around(DVec2::ZERO, 0.5 * terrain.size().as_dvec2()));
        let rect = terrain.map_or(own, |terrain| own.within(terrain));
        if inner >= outer {
            return Err(Error::new("`inner_radius` is not less than `radius`").key(&["inner_radius"]));
        }
        if settings.center.is_some() && !own.size().is_finite() && settings.inner_radius.is_none() {
            return Err(Error::new("`center` is the middle of nothing")
                .hint("add a `radius`")
                .key(&["center"]));
        }
        if !rect.size().is_finite() && settings.keep_near.is_empty() {
            return Err(Error::new("it has no area to scatter over")
                .hint("give it a `radius` or a `size`, or add a `[terrain]`"));
        }
        if !rect.size().is_finite() && settings.mask.is_some() {
            return Err(Error::new("it has no area to cover")
                .hint("add a `radius` or a `size`")
                .key(&["mask"]));
        }
        if rect.is_empty() {
            return Err(Error::new("its area lies outside the terrain")
                .hint("the terrain is centred on the origin")
                .key(&["center"]));
        }
        Ok(Self {
            rect,
            canvas: terrain.unwrap_or(own),
            center,
            squared_radii: inner * inner..=outer * outer,
        })
    }

    pub fn contains(&self, at: DVec2) -> bool {
        self.rect.contains(at) && self.squared_radii.contains(&at.distance_squared(self.center))
    }
}
