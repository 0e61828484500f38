// Light shafts: each pixel marches through the shadow maps, as far as what it shows.

const SHAFT_STEPS = 16;

// One of these is bound.
@group(1) @binding(0) var scene_depth: texture_depth_2d;
@group(1) @binding(0) var multisampled_scene_depth: texture_depth_multisampled_2d;

@fragment
fn shafts_fragment(ray: Ray) -> @location(0) vec4f {
    return shafts(ray, textureLoad(scene_depth, vec2u(ray.clip.xy), 0));
}

@fragment
fn multisampled_shafts_fragment(ray: Ray) -> @location(0) vec4f {
    return shafts(ray, textureLoad(multisampled_scene_depth, vec2u(ray.clip.xy), 0));
}

// The share of the sun's light that the air sends toward the eye.
fn shafts(ray: Ray, depth: f32) -> vec4f {
    let direction = normalize(ray.direction);
    let range = frame.post.light_shaft_distance;
    var end = min(length(ray.direction) / max(frame.relative_from_clip[2].w * depth, 1e-9), range);
    if flag(HAS_FLOOR) && direction.y < 0.0 && frame.camera.y > frame.floor {
        end = min(end, (frame.floor - frame.camera.y) / direction.y);
    }
    // Steps at the same distances in every pixel would show as bands. Each square of 4 by 4 pixels has 16 evenly
    // spread starts, in Bayer's order, which the display averages.
    let pixel = vec2u(ray.clip.xy);
    let mixed = pixel.x ^ pixel.y;
    let jitter = (f32((mixed & 1u) * 8u + (pixel.y & 1u) * 4u + (mixed & 2u) + (pixel.y & 2u) / 2u) + 0.5) / 16.0;
    var sum = 0.0;
    for (var index = 0; index < SHAFT_STEPS; index++) {
        let along = (f32(index) + jitter) / f32(SHAFT_STEPS) * end;
        sum += sunlight(direction * along, vec3f(0.0), true) * 2.0 * (1.0 - along / range);
    }
    // Henyey and Greenstein's phase: air scatters mostly forward.
    let phase = 0.02 * pow(1.3025 - 1.1 * dot(direction, frame.sun), -1.5);
    return vec4f(sum / f32(SHAFT_STEPS) * end / range * phase);
}
