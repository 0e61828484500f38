// Wind. `wind.rs` is the reference, and `bake validate` compares the two.

struct Wind {
    // Lean, branch and flutter: metres at the top of a tree of `canopy_height`.
    amplitudes: vec3f,
    canopy_height: f32,
    // The unit vector in X and Z that the wind blows along.
    heading: vec2f,
    // The weather's mean and gust, both times the strength.
    force: vec2f,
}

const WIND_STILL = 0u;
const WIND_TRUNK = 1u;
const WIND_FOLIAGE = 2u;

const WIND_TAU = 6.2831853;

// How far a vertex with weights moves. `pivot` is its instance's and `offset` the vertex less that, in world space.
// `height` is the vertex's above the pivot, scaled but not turned.
fn wind_bend(wind: Wind, weights: vec4f, t: f32, pivot: vec3f, offset: vec3f, height: f32) -> vec3f {
    let slopes = wind.amplitudes * 8.0 * weights.xyz * weights.xyz / max(wind.canopy_height, 0.5);
    let ripple = dot(offset, vec3f(1.3, 2.0, 0.9)) / max(length(offset), 1e-3);
    let slope = wind_push(wind, slopes, t, pivot, offset, 1.1 * (1.0 + 3.0 * weights.w) * t + ripple);
    return (normalize(vec3f(slope.x, 1.0, slope.y)) - vec3f(0.0, 1.0, 0.0)) * max(height, 0.0);
}

// How far a vertex without weights moves.
fn wind_sway(wind: Wind, wind_class: u32, t: f32, pivot: vec3f, offset: vec3f) -> vec3f {
    if wind_class == WIND_STILL {
        return vec3f(0.0);
    }
    let h = saturate(offset.y / max(wind.canopy_height, 0.5));
    let shares = select(vec3f(h * h, 0.0, 0.0), vec3f(h * h, h * h, h), wind_class == WIND_FOLIAGE);
    let d = wind_push(wind, wind.amplitudes * shares, t, pivot, offset, 1.1 * t + 2.0 * h);
    // A bent stem keeps its length, so its tip sinks.
    return vec3f(d.x, -0.5 * dot(d, d) / max(h * wind.canopy_height, 0.5), d.y);
}

// The level sum of lean, swing and flutter.
fn wind_push(wind: Wind, amplitudes: vec3f, t: f32, pivot: vec3f, offset: vec3f, swing: f32) -> vec2f {
    let phase = dot(pivot.xz, vec2f(0.137, 0.291));
    let gusting = 0.5 + 0.5 * wind_sin(0.05 * t + phase) + 0.25 * wind_sin(0.13 * t + 1.7 * phase);
    let sizes = amplitudes * (wind.force.x + wind.force.y * gusting);
    let hash = abs(2.0 * fract(dot(offset, vec3f(1.31, 1.73, 2.17))) - 1.0) * 0.999;
    return wind.heading * sizes.x * (0.8 + 0.2 * wind_sin(0.35 * t + phase))
        + (wind.heading + 0.35 * vec2f(-wind.heading.y, wind.heading.x)) * sizes.y * wind_sin(swing + phase)
        + vec2f(cos(WIND_TAU * hash), sin(WIND_TAU * hash)) * sizes.z * wind_sin(6.0 * t + 7.0 * hash);
}

// A GPU's sine is accurate only within half a turn of zero, and both time and phase run to thousands.
fn wind_sin(angle: f32) -> f32 {
    return sin(angle - WIND_TAU * round(angle / WIND_TAU));
}
