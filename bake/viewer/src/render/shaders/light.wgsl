// The light of sun and sky on a surface, and shadows.

@group(3) @binding(0) var shadow_maps: texture_depth_2d_array;
@group(3) @binding(1) var shadow_sampler: sampler_comparison;

struct Point {
    color: vec3f,
    // An impostor's is the mean of many, and shorter the more they differ.
    normal: vec3f,
    to_eye: vec3f,
    metallic: f32,
    roughness: f32,
    translucency: f32,
    // The shares of sun and sky that reach it.
    sun: f32,
    sky: f32,
}

// Like `normalize`, but degenerate triangles and UVs give no NaN.
fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

fn shade(point: Point) -> vec3f {
    var facing = max(vec2f(1.0, -1.0) * dot(point.normal, frame.sun), vec2f(0.0));
    var normal = point.normal;
    var width = max(point.roughness * point.roughness, 0.02);
    if IMPOSTOR {
        facing = impostor_facing(normal, frame.sun, point.to_eye);
        // Many highlights make one wide one.
        width = min(sqrt(width * width + 0.4 * saturate(1.0 - dot(normal, normal))), 1.0);
        normal = unit(normal);
    }
    let sun = frame.sky.sun_light * point.sun;
    let direct = sun * (facing.x + point.translucency * facing.y);
    let diffuse = point.color * (direct + ambient(point.normal) * point.sky);
    if point.roughness == 1.0 && point.metallic == 0.0 {
        return diffuse;
    }

    // A GGX lobe with Kelemen's visibility term, and no Fresnel: at grazing angles it turns cards white.
    let halfway = unit(frame.sun + point.to_eye);
    let aligned = dot(normal, halfway);
    let lobe = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    let glancing = max(dot(halfway, frame.sun), 0.5);
    let highlight = min(0.25 * lobe * lobe / (glancing * glancing), 50.0) * facing.x;
    let mirrored = ambient(reflect(-point.to_eye, normal)) * point.sky;
    let gloss = 0.04 * (1.0 - point.roughness);
    return mix(diffuse + gloss * (sun * highlight + mirrored), point.color * (sun * highlight + mirrored), point.metallic);
}

fn ambient(direction: vec3f) -> vec3f {
    return mix(frame.sky.ground_light, frame.sky.sky_light, 0.5 + 0.5 * direction.y);
}

// The share of the sun that reaches a point. It is looked up a texel or so along `away`, off its own surface. What
// `is_busy`, as leaves are, would not show a soft edge.
fn sunlight(relative: vec3f, away: vec3f, is_busy: bool) -> f32 {
    let at = (frame.light_from_relative * vec4f(relative, 1.0)).xyz;
    let maps = frame.cascades;
    let is_inside = max(abs(at.xxxx - maps.x), abs(at.yyyy - maps.y)) < maps.reach;
    if !any(is_inside) {
        return 1.0;
    }
    let map = select(select(select(3u, 2u, is_inside.z), 1u, is_inside.y), 0u, is_inside.x);
    let own = frame.cascades.maps[map];
    let lifted = at + (frame.light_from_relative * vec4f(away * own.w, 0.0)).xyz;
    let uv = vec2f(lifted.x, -lifted.y) * own.z + own.xy;
    if is_busy {
        return textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, map, saturate(lifted.z));
    }
    // Four filtered taps on a turned square: a soft edge about three texels wide.
    var tap = vec2f(0.6, 0.3) * own.z * own.w;
    var sum = 0.0;
    for (var i = 0; i < 4; i++) {
        sum += textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + tap, map, saturate(lifted.z));
        tap = vec2f(-tap.y, tap.x);
    }
    return 0.25 * sum;
}
