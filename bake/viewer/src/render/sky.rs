//! The sky as `sky.wgsl` reads it.

use super::gpu_scene::GpuScene;
use super::uniforms;
use crate::view::View;
use bake_bundle::light::Light;
use bake_bundle::sky::{MAX_CLOUD_OCTAVES, Sky};
use glam::{Vec2, Vec3Swizzles};

impl uniforms::Sky {
    pub fn new(gpu_scene: &GpuScene, view: &View) -> Self {
        let plain = || Sky::PLAIN.over((gpu_scene.bounds.max - gpu_scene.bounds.min).xz().max_element());
        let sky = view.sky.map_or_else(plain, |sky| sky.in_weather(view.moment.weather));
        let Sky { light, zenith, horizon, glow, clouds, fog, rim, stars, .. } = sky;
        // A line-up stands on a floor, which has no edge.
        let rim = rim.filter(|_| gpu_scene.floor.is_none());
        let cloud_octaves = view.effects.cloud_octaves.clamp(1, MAX_CLOUD_OCTAVES);
        Self {
            sun_light: light.sun,
            sky_light: light.sky,
            ground_light: light.ground,
            atlas_light: light.relative_to(&Light::DAY).extend(1.0),
            rendered_light: light.relative_to(&gpu_scene.sky.unwrap_or(Sky::PLAIN).light).extend(1.0),
            zenith,
            horizon,
            glow,
            stars,
            moon: sky.moon.into(),
            haze: sky.haze.recip(),
            fog: fog.map_or(0.0, |fog| fog.distance.recip()),
            fog_level: fog.map_or(0.0, |fog| fog.level),
            fog_fade: fog.map_or(1.0, |fog| fog.fade),
            rim: rim.map_or(Vec2::ZERO, |rim| 0.5 * rim.size),
            rim_width: rim.map_or(0.0, |rim| rim.width),
            cloud_color: clouds.color,
            cloud_shade: clouds.shade,
            cloud_octaves,
            cloud_edge: clouds.edge(cloud_octaves),
            cloud_shift: gpu_scene.wind.unwrap_or_default().heading() * clouds.speed * view.moment.time,
            ..Self::default()
        }
    }
}
