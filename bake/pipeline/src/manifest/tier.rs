//! `[tier.NAME]`: how a tier is drawn, and its budget.

use bake_build::values::{TextureSize, bounded};
use bake_bundle::index::Budget;
use bake_bundle::post::Effects;
use bake_bundle::sky::MAX_CLOUD_OCTAVES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

bounded!(
    /// A factor on distances.
    Bias(f64), 0.01..=100.0, "a factor from 0.01 to 100"
);
bounded!(
    /// How many layers of ever finer noise make the clouds.
    Octaves(u32), 1..=MAX_CLOUD_OCTAVES, "a whole number from 1 to 8"
);

/// What a tier does differently, and upper limits on what it costs. The bake fails when one is exceeded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TierSettings {
    /// Multiplies the distances at which LODs and billboards begin. The default is 1.
    pub lod_bias: Option<Bias>,
    /// Multiplies every `draw_distance` and `thinning`, and in a world the distance from which plants thin toward the
    /// horizon. The default is 1.
    pub draw_distance_bias: Option<Bias>,
    /// The longest side of a texture, if that is less than `[output]` or its pack allows.
    pub max_texture: Option<TextureSize>,
    /// `false` drops the passes of `[post] bloom`.
    pub bloom: Option<bool>,
    /// `false` drops the pass of `[post] light_shafts`.
    pub light_shafts: Option<bool>,
    /// `false` drops the pass of `[post] fxaa`.
    pub fxaa: Option<bool>,
    /// Fewer make smoother clouds, which cover as much. The default is 5.
    pub cloud_octaves: Option<Octaves>,
    /// `false` leaves only the terrain to cast shadows.
    pub plant_shadows: Option<bool>,
    /// The most triangles that any view from the ground draws.
    pub max_view_triangles: Option<u64>,
    /// The most draws of any view from the ground.
    pub max_view_draws: Option<u64>,
    /// The most draws, with all that the tier holds in sight.
    pub max_draws: Option<u64>,
    /// The most triangles, with every instance at LOD 0.
    pub max_triangles: Option<u64>,
    /// The most bytes of buffers and textures on the GPU.
    pub max_gpu_bytes: Option<u64>,
    /// The most bytes of files.
    pub max_download_bytes: Option<u64>,
}

impl TierSettings {
    pub fn lod_bias(&self) -> f32 {
        self.lod_bias.map_or(1.0, |bias| bias.0 as f32)
    }

    pub fn draw_distance_bias(&self) -> f32 {
        self.draw_distance_bias.map_or(1.0, |bias| bias.0 as f32)
    }

    pub fn max_texture(&self) -> u32 {
        self.max_texture.map_or(u32::MAX, |size| size.0)
    }

    pub fn effects(&self) -> Effects {
        let all = Effects::default();
        Effects {
            bloom: self.bloom.unwrap_or(all.bloom),
            light_shafts: self.light_shafts.unwrap_or(all.light_shafts),
            fxaa: self.fxaa.unwrap_or(all.fxaa),
            cloud_octaves: self.cloud_octaves.map_or(all.cloud_octaves, |octaves| octaves.0),
            plant_shadows: self.plant_shadows.unwrap_or(all.plant_shadows),
        }
    }

    pub fn budget(&self) -> Budget {
        let Self { max_view_triangles, max_view_draws, max_draws, max_triangles, .. } = *self;
        let Self { max_gpu_bytes, max_download_bytes, .. } = *self;
        Budget {
            max_view_triangles,
            max_view_draws,
            max_draws,
            max_triangles,
            max_gpu_bytes,
            max_download_bytes,
        }
    }
}
