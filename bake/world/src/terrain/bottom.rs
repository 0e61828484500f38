//! The terrain's own `texture` and `colors`, which colour the lowest of its grounds.

use super::{Settings, look};
use bake_build::{Context, Result};
use bake_import::model::Pixels;
use bake_texture::{RgbaImage, srgb};
use glam::{DVec2, UVec2, Vec3, dvec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Serialize, Deserialize)]
pub struct Bottom {
    settings: Settings,
    /// A `texture` that covers the terrain once.
    picture: Option<Pixels>,
    /// What `colors` multiply where there is none.
    mean: Vec3,
}

pub struct LoadedBottom<'a> {
    bottom: &'a Bottom,
    palette: Vec<Vec3>,
    picture: Option<Arc<RgbaImage>>,
}

impl Bottom {
    /// `color` is the bottom ground's, and `picture` the terrain's `texture`. None if the terrain has nothing to add
    /// to a ground that `is_named` in the manifest.
    pub fn new(settings: &Settings, picture: Option<Pixels>, color: Vec3, is_named: bool) -> Option<Self> {
        let has_picture = picture.is_some() || is_named;
        let picture = picture.filter(|_| settings.texture_size.is_none());
        let mean = if has_picture { color } else { Vec3::ONE };
        let settings = if has_picture { settings.textured() } else { settings.clone() };
        (!has_picture || picture.is_some() || !settings.colors.is_empty()).then_some(Self {
            settings,
            picture,
            mean,
        })
    }

    /// A colour that is typical of a terrain without a `texture`.
    pub fn plain(settings: &Settings) -> Vec3 {
        look::palette(settings)[0].max(Vec3::splat(0.08))
    }

    pub fn load(&self, context: &Context) -> Result<LoadedBottom<'_>> {
        let picture = self.picture.as_ref().map(|picture| context.memo(picture)).transpose()?;
        Ok(LoadedBottom { bottom: self, palette: look::palette(&self.settings), picture })
    }
}

impl LoadedBottom<'_> {
    /// Linear.
    pub fn color(&self, at: DVec2, height: f64, gradient: DVec2) -> Vec3 {
        let Bottom { settings, mean, .. } = self.bottom;
        let texel = |picture: &Arc<RgbaImage>| {
            let size = UVec2::from(picture.dimensions());
            let at = ((at / settings.size().as_dvec2() + 0.5) * size.as_dvec2()).as_uvec2().min(size - 1);
            Vec3::from([0, 1, 2].map(|channel| srgb::to_linear(picture[at.into()][channel])))
        };
        let bands = look::vertex_color(settings, &self.palette, height, dvec3(-gradient.x, 1.0, -gradient.y));
        self.picture.as_ref().map_or(*mean, texel) * bands
    }
}
