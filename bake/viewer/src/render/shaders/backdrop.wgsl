// What is not in the bundle: the sky, a floor where there is no terrain, and the outlines of bounds.

const FLOOR_COLOR = vec3f(0.15, 0.155, 0.13);

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Ray {
    let corner = screen_corner(index);
    return Ray(corner, (frame.relative_from_clip * vec4f(corner.xy, 1.0, 1.0)).xyz);
}

@fragment
fn sky_fragment(ray: Ray) -> @location(0) vec4f {
    let direction = normalize(ray.direction);
    let above = frame.camera.y - frame.floor;
    if flag(HAS_FLOOR) && direction.y < 0.0 && above > 0.0 {
        let relative = direction * above / max(-direction.y, 1e-6);
        let up = vec3f(0.0, 1.0, 0.0);
        let color = shade(Point(FLOOR_COLOR, up, -direction, 0.0, 1.0, 0.0, sunlight(relative, up, false), 1.0));
        // Seen from near by, real haze would leave the horizon a hard line.
        let faded = mix(through_air(color, relative), haze_color(direction), exp(30.0 * direction.y));
        return vec4f(faded, 1.0);
    }
    let height = max(direction.y, 0.0);
    let toward_sun = max(dot(direction, frame.sun), 0.0);
    var color = mix(ZENITH, haze_color(direction), exp(-3.2 * height));
    color += SUN_LIGHT * (0.2 * pow(toward_sun, 64.0) + 4.0 * smoothstep(0.9998, 0.9999, toward_sun));
    let cloud = clouds(direction.xz / (height + 0.18)) * smoothstep(0.02, 0.25, height);
    return vec4f(mix(color, vec3f(0.72, 0.7, 0.69), cloud), 1.0);
}

fn clouds(at: vec2f) -> f32 {
    var p = at * vec2f(0.9, 1.6) + vec2f(31.0, 17.0);
    var density = 0.0;
    for (var weight = 0.5; weight > 0.03; weight *= 0.5) {
        density += weight * noise(p);
        p = mat2x2f(1.7, 1.3, -1.3, 1.7) * p;
    }
    return 0.85 * smoothstep(0.45, 0.75, density);
}

// Smooth value noise in [0, 1].
fn noise(p: vec2f) -> f32 {
    let cell = bitcast<vec2u>(vec2i(floor(p)));
    var h = (cell.xxxx + vec4u(0u, 1u, 0u, 1u)) * 0x9e3779b1u;
    h ^= (cell.yyyy + vec4u(0u, 0u, 1u, 1u)) * 0x85ebca6bu;
    h = (h ^ (h >> vec4u(15u))) * 0xc2b2ae35u;
    let corners = vec4f(h >> vec4u(16u)) / 65535.0;
    let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(p));
    let rows = mix(corners.xz, corners.yw, t.x);
    return mix(rows.x, rows.y, t.y);
}

// The 24 ends of a box's edges: four edges along each axis.
@vertex
fn bounds_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) least: vec3f,
    @location(1) most: vec3f,
) -> @builtin(position) vec4f {
    let bits = (vec3u(index & 7u) >> ((vec3u(0u, 1u, 2u) + index / 8u) % 3u)) & vec3u(1u);
    return frame.clip_from_relative * vec4f(mix(least, most, vec3f(bits)) - frame.camera, 1.0);
}

@fragment
fn bounds_fragment() -> @location(0) vec4f {
    return vec4f(2.0, 0.9, 0.0, 1.0);
}
