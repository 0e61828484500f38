//! What every pass is told of a frame.

use super::gpu_scene::GpuScene;
use super::shadows::{Cascade, Cascades};
use super::uniforms::{
    self, EMISSION_ONLY, Frame, GRADED, HAS_FLOOR, SCENIC, SHOW_LODS, SHOW_MOTION, SHOW_OVERDRAW, THINNED,
    TONE_MAPPED,
};
use crate::gpu::Size;
use crate::view::{Look, Show, View};
use bake_bundle::billboard::Eye;
use bake_bundle::drift::breeze;
use bake_bundle::wind::{Moment, WindClass};
use glam::{Mat4, UVec2, Vec2, Vec3, vec2};

/// Metres from the camera at which plants begin to dissolve.
const DISSOLVE: f32 = 1.2;

impl Frame {
    pub fn new(gpu_scene: &GpuScene, view: &View, cascades: &Cascades, size: Size) -> Self {
        let (camera, (previous, previous_time)) = (view.camera, view.previous);
        let size = UVec2::from(size).as_vec2();
        let clip_from_relative = camera.clip_from_relative(size.x / size.y);
        let (Moment { time, strength, weather }, wind) = (view.moment, gpu_scene.wind.unwrap_or_default());
        // Bounds hold no further than the bundle's greatest strength.
        let strength = gpu_scene.wind.map_or(0.0, |wind| strength.min(wind.max_strength));
        let (scenic, floor) = (view.look == Look::Scenic, gpu_scene.floor);
        let flags = [
            (SCENIC, scenic),
            (TONE_MAPPED, view.look != Look::Neutral),
            (HAS_FLOOR, floor.is_some()),
            (THINNED, true),
            (GRADED, view.post_to_apply().is_some()),
            (SHOW_LODS, view.show == Show::Lods),
            (SHOW_MOTION, view.show == Show::Motion),
            (uniforms::SHOW_GROUND, view.show == Show::Ground),
            (SHOW_OVERDRAW, view.show == Show::Overdraw),
        ];
        Self {
            clip_from_relative,
            previous_clip_from_relative: previous.clip_from_relative(size.x / size.y)
                * Mat4::from_translation(camera.eye - previous.eye),
            relative_from_clip: clip_from_relative.inverse(),
            light_from_relative: cascades.light_from_relative,
            cascades: cascades.uniform(),
            eye: camera.billboard_eye().into(),
            previous_eye: previous.billboard_eye().into(),
            wind: uniforms::Wind {
                amplitudes: wind.amplitudes(WindClass::Foliage).into(),
                canopy_height: wind.canopy_height,
                heading: wind.heading(),
                force: vec2(weather.mean, weather.gust) * strength,
            },
            sky: uniforms::Sky::new(gpu_scene, view),
            post: view.post_to_apply().unwrap_or_default().into(),
            camera: camera.eye,
            time,
            sun: view.sun,
            previous_time,
            breeze: breeze(gpu_scene.wind, view.moment),
            size,
            // What the camera is looking at stays whole, however small it is.
            dissolve: if scenic { DISSOLVE.min(0.2 * camera.distance()) } else { 0.0 },
            floor: floor.unwrap_or_default(),
            flags: flags.into_iter().filter_map(|(bit, set)| set.then_some(bit)).sum(),
            focal_length: 0.5 * size.y / (0.5 * camera.field_of_view).to_radians().tan(),
            ..Self::default()
        }
    }

    /// This frame as the sun sees it. Billboards turn toward the sun, so their shadows never thin to a line.
    pub fn for_shadow(mut self, cascades: &Cascades, map: &Cascade) -> Self {
        self.clip_from_relative = cascades.clip_from_relative(map);
        self.focal_length = 1.0 / map.texel;
        self.eye = Eye { position: self.sun.extend(0.0), right: Vec3::X }.into();
        if map.is_kept {
            (self.wind.force, self.flags) = (Vec2::ZERO, self.flags & !THINNED);
        }
        self
    }

    /// This frame with nothing but emission, and a little nearer, so that what was seen passes its own depth.
    pub fn for_emission(self) -> Self {
        let clip_from_relative = Mat4::from_scale(Vec3::ONE.with_z(1.0003)) * self.clip_from_relative;
        Self { clip_from_relative, flags: self.flags | EMISSION_ONLY, ..self }
    }
}

impl From<Eye> for uniforms::Eye {
    fn from(Eye { position, right }: Eye) -> Self {
        Self { position, right, ..Self::default() }
    }
}
