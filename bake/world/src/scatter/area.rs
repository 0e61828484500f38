//! The part of the world that a layer is scattered over.

use crate::LayerSettings;
use crate::quantizer::{MILLIMETRE, Quantizer};
use bake_build::values::Finite;
use bake_build::{Error, Result};
use bake_bundle::Aabb;
use glam::{DVec2, Vec2, dvec2};
use serde::{Deserialize, Serialize};

/// A rectangle in X and Z.
pub type Rect = Aabb<DVec2>;

pub fn point([x, z]: [Finite; 2]) -> DVec2 {
    dvec2(x.0, z.0)
}

/// The part of a rectangle that lies in a ring.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Area {
    pub rect: Rect,
    /// What a mask is stretched over.
    pub canvas: Rect,
    pub center: DVec2,
    /// The inner and the outer.
    pub radii: [f64; 2],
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
        if !rect.size().is_finite() && settings.keep_near.is_empty() && settings.along.is_none() {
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
        Ok(Self { rect, canvas: terrain.unwrap_or(own), center, radii: [inner, outer] })
    }

    /// Not its greatest edges: on those of a terrain, a plant would not follow the ground from level to level.
    pub fn contains(&self, at: DVec2) -> bool {
        let [inner, outer] = self.radii.map(|radius| radius * radius);
        self.rect.holds(at) && (inner..=outer).contains(&at.distance_squared(self.center))
    }

    /// A rectangle that holds all of it, even without its own greatest edges.
    pub fn bounds(&self) -> Rect {
        self.rect.grown(1e-6)
    }

    /// A part of `rect` that holds all that it has of the area.
    pub fn narrow(&self, rect: Rect) -> Rect {
        let rect = rect.intersection(self.bounds());
        let (least, most) = (self.center - rect.min, rect.max - self.center);
        let (nearest, farthest) = (least.min(most).min(DVec2::ZERO).length(), least.max(most).length());
        if nearest > self.radii[1] || farthest < self.radii[0] { Rect::EMPTY } else { rect }
    }

    /// About how many square metres it has.
    pub fn size(&self) -> f64 {
        const STRIPS: u32 = 1024;
        let chord = |z: f64, radius: f64| {
            let half = (radius * radius - (z - self.center.y) * (z - self.center.y)).max(0.0).sqrt();
            ((self.center.x + half).min(self.rect.max.x) - (self.center.x - half).max(self.rect.min.x))
                .max(0.0)
        };
        let width = self.rect.size().y / f64::from(STRIPS);
        let strips = (0..STRIPS).map(|strip| self.rect.min.y + (f64::from(strip) + 0.5) * width);
        width * strips.map(|z| chord(z, self.radii[1]) - chord(z, self.radii[0])).sum::<f64>()
    }

    /// The finest grid on which one batch can hold places all over `rect`.
    pub fn finest_step(rect: Rect) -> Quantizer {
        let holding = |most: f64| Quantizer::holding(most.clamp(1.0, 1e8)).exponent;
        // Out to 65 km this lets the node stay at the origin.
        let from_origin = holding(rect.max.max(-rect.min).max_element()).min(-7);
        Quantizer::new(MILLIMETRE.max(from_origin).max(holding(rect.longest_side())))
    }
}
