// What every pass knows. Positions called `relative` are in world axes but measured from the camera, which
// keeps them exact far from the origin.

// The shadow maps, finest first, in metres across the sun's rays.
struct Cascades {
    // Their middles, and how far from there each can be read. An unused one reaches nowhere.
    x: vec4f,
    y: vec4f,
    reach: vec4f,
    // For each: the UV of the camera, the UV of a metre, and the metres by which a look-up leaves its surface.
    maps: array<vec4f, 4>,
}

// `bake_bundle::sky::Sky` in the frame's weather.
struct Sky {
    sun_light: vec3f,
    // The share of light that it takes in a metre, as is `fog`.
    haze: f32,
    sky_light: vec3f,
    stars: f32,
    ground_light: vec3f,
    moon: f32,
    zenith: vec3f,
    rim_width: f32,
    horizon: vec3f,
    fog: f32,
    glow: vec3f,
    fog_level: f32,
    cloud_color: vec3f,
    fog_fade: f32,
    cloud_shade: vec3f,
    cloud_octaves: u32,
    cloud_edge: vec2f,
    cloud_shift: vec2f,
    // The factors on pictures with baked light: an artist's, and those that bake rendered.
    atlas_light: vec4f,
    rendered_light: vec4f,
    // Half of the terrain's size.
    rim: vec2f,
}

// `bake_bundle::post::Post`, with 0 for what is left out.
struct Post {
    shadows: vec3f,
    contrast: f32,
    highlights: vec3f,
    saturation: f32,
    gain: f32,
    vignette: f32,
    bloom: f32,
    light_shafts: f32,
    light_shaft_distance: f32,
}

struct Frame {
    clip_from_relative: mat4x4f,
    previous_clip_from_relative: mat4x4f,
    relative_from_clip: mat4x4f,
    // To metres across the sun's rays, and depth along them.
    light_from_relative: mat4x4f,
    cascades: Cascades,
    eye: Eye,
    previous_eye: Eye,
    wind: Wind,
    sky: Sky,
    post: Post,
    camera: vec3f,
    time: f32,
    // Toward the sun.
    sun: vec3f,
    previous_time: f32,
    // The wind as it carries drifts.
    breeze: vec2f,
    size: vec2f,
    // Plants nearer than this dissolve.
    dissolve: f32,
    // The height of the floor that stands in for terrain.
    floor: f32,
    // The bits are declared in `uniforms.rs`.
    flags: u32,
    // Pixels across a metre at a `w` of 1.
    focal_length: f32,
    // In a shadow map, no plant has a finer level than it would at this distance.
    least_distance: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

fn flag(bit: u32) -> bool {
    return (frame.flags & bit) != 0u;
}

// An even spread of thresholds in [0, 1) over the screen: Roberts' R2 sequence.
fn dither(pixel: vec2f) -> f32 {
    return fract(dot(pixel, vec2f(0.7548777, 0.5698403)));
}

// One triangle that covers the screen, at the far plane.
fn screen_corner(index: u32) -> vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}
