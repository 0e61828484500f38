//! The shaders' uniforms, member for member. A test holds each against the layout that the compiler gives it.

use bake_bundle::impostor::{MAX_RINGS, RingUniform};
use bake_bundle::thinning::Thinning;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

/// Shadow maps that a frame can have.
pub const CASCADES: usize = 4;
/// Textures that a material can have.
pub const SLOTS: usize = 7;

/// Declares structs that mirror those of the same names in WGSL, with the words that pad each at its end.
macro_rules! uniforms {
    ($(struct $name:ident { $($member:ident: $type:ty),* $(,)? } $(+ $padding:literal)?)*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Default, Pod, Zeroable)]
            pub struct $name { $(pub $member: $type,)* $(pub padding: [u32; $padding])? }
        )*

        /// Each struct's name and size, with the name and offset of each member.
        #[cfg(test)]
        pub const LAYOUTS: &[(&str, usize, &[(&str, usize)])] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($member), std::mem::offset_of!($name, $member))),*],
        )),*];
    };
}

uniforms! {
    struct Frame {
        clip_from_relative: Mat4,
        previous_clip_from_relative: Mat4,
        relative_from_clip: Mat4,
        light_from_relative: Mat4,
        cascades: Cascades,
        eye: Eye,
        previous_eye: Eye,
        wind: Wind,
        sky: Sky,
        post: Post,
        camera: Vec3,
        time: f32,
        sun: Vec3,
        previous_time: f32,
        breeze: Vec2,
        size: Vec2,
        dissolve: f32,
        floor: f32,
        flags: u32,
        focal_length: f32,
        least_distance: f32,
    } + 3

    struct Sky {
        sun_light: Vec3,
        haze: f32,
        sky_light: Vec3,
        stars: f32,
        ground_light: Vec3,
        moon: f32,
        zenith: Vec3,
        rim_width: f32,
        horizon: Vec3,
        fog: f32,
        glow: Vec3,
        fog_level: f32,
        cloud_color: Vec3,
        fog_fade: f32,
        cloud_shade: Vec3,
        cloud_octaves: u32,
        cloud_edge: Vec2,
        cloud_shift: Vec2,
        atlas_light: Vec4,
        rendered_light: Vec4,
        rim: Vec2,
    } + 2

    struct Post {
        shadows: Vec3,
        contrast: f32,
        highlights: Vec3,
        saturation: f32,
        gain: f32,
        vignette: f32,
        bloom: f32,
        light_shafts: f32,
        light_shaft_distance: f32,
    } + 3

    struct Drift {
        motion: DriftMotion,
        color: Vec3,
        opacity: f32,
        second_color: Vec3,
        emission: f32,
        aspect: f32,
        taper: f32,
        softness: f32,
        draw_distance: f32,
    }

    struct DriftMotion { seed: u32, pose: u32, size: f32, speed: f32, carry: f32, flutter: f32 } + 2

    struct Cascades { x: Vec4, y: Vec4, reach: Vec4, maps: [Vec4; CASCADES] }

    struct Eye { position: Vec4, right: Vec3 } + 1

    struct Wind { amplitudes: Vec3, canopy_height: f32, heading: Vec2, force: Vec2 }

    struct Material {
        base_color: Vec4,
        wind_weights: Vec4,
        emission: Vec3,
        cutoff: f32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        base_color_slot: Slot,
        emission_slot: Slot,
        normal_slot: Slot,
        metal_rough_slot: Slot,
        occlusion_slot: Slot,
        depth_slot: Slot,
        water: Water,
        impostor: Impostor,
        rings: [RingUniform; MAX_RINGS],
        view_grid: UVec2,
        view_count: u32,
        tint_mask: u32,
        detail_size: f32,
    } + 3

    struct Impostor {
        center: Vec3,
        radius: f32,
        offsets: Vec3,
        depth: f32,
        grid: Vec2,
        last_ring: f32,
        shadow_bias: f32,
        sunlit: Vec4,
        solid: f32,
        below: f32,
    } + 2

    struct Water { color: Vec3, clarity: f32, speed: f32, waves: f32, foam: f32, caustics: f32 }

    struct Slot { u: Vec3, uv_set: f32, v: Vec3 } + 1

    struct Layer { thinning: Thinning, streamed: Streamed, dissolves: f32 } + 3

    struct Streamed {
        morph: Vec2,
        uv_origin: Vec2,
        uv_size: Vec2,
        horizon: f32,
        last_distance: f32,
        last_lod: u32,
    } + 3
}

/// Declares the bits of `Frame::flags`, for Rust and as WGSL.
macro_rules! flags {
    ($($name:ident = $bit:literal),* $(,)?) => {
        $(pub const $name: u32 = $bit;)*
        pub const FLAGS_WGSL: &str = concat!($("const ", stringify!($name), " = ", $bit, "u;\n"),*);
    };
}

flags! {
    SCENIC = 1, TONE_MAPPED = 2, HAS_FLOOR = 4, THINNED = 8, SHOW_LODS = 16, SHOW_MOTION = 32, SHOW_OVERDRAW = 64,
    GRADED = 0x10000, EMISSION_ONLY = 0x20000,
    SHOW_GROUND = 1024,
}
