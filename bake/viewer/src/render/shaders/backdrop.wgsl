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
    return vec4f(sky_with(direction, heavenly_bodies(direction)), 1.0);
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
