//! The part of the world that a layer is scattered over.

use crate::LayerSettings;
use bake_build::values::Finite;
use bake_build::{Error, Result};
use bake_bundle::Aabb;
use glam::{DVec2, Vec2, dvec2};

/// A rectangle in X and Z.
pub type Rect = Aabb<DVec2>;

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
    pub fn new(settings: &LayerSettings, terrain_size: Option<Vec2>) -> Result<Self> {
        let center = settings.center.map_or(DVec2::ZERO, point);
        let inner = settings.inner_radius.map_or(0.0, |radius| radius.0);
        let outer = settings.radius.map_or(f64::INFINITY, |radius| radius.0);
        let size = settings.size.map_or(DVec2::INFINITY, |[x, z]| dvec2(x.0, z.0));
        let own = Rect::centered(center, (0.5 * size).min(DVec2::splat(outer)));
        let terrain = terrain_size.map(|size| Rect::centered(DVec2::ZERO, 0.5 * size.as_dvec2()));
        let rect = terrain.map_or(own, |terrain| own.intersection(terrain));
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
