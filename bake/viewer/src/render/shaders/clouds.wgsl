// One layer of clouds. `Clouds::edge` in the bundle knows how their noise is spread.

// Their colour, and how much of the sky they hide.
fn clouds(direction: vec3f) -> vec4f {
    let at = direction.xz / (direction.y + 0.18) - frame.sky.cloud_shift;
    let edge = frame.sky.cloud_edge;
    let density = cloud_density(at);
    let cover = 0.85 * smoothstep(edge.x, edge.y, density) * smoothstep(0.02, 0.25, direction.y);
    if cover == 0.0 || all(frame.sky.cloud_color == frame.sky.cloud_shade) {
        return vec4f(frame.sky.cloud_color, cover);
    }
    // They are lit where they thin toward the sun, and through where they are thin.
    let slope = density - cloud_density(at + 0.12 * frame.sun.xz);
    let lit = saturate(0.75 + 4.0 * slope - 2.2 * (density - max(edge.y, 0.42)));
    return vec4f(mix(frame.sky.cloud_shade, frame.sky.cloud_color + 1.5 * halo(direction), lit), cover);
}

fn cloud_density(at: vec2f) -> f32 {
    var p = at * vec2f(0.9, 1.6) + vec2f(31.0, 17.0);
    var density = 0.0;
    var weight = 0.5;
    for (var octave = 0u; octave < frame.sky.cloud_octaves; octave++) {
        density += weight * noise(p);
        weight *= 0.5;
        p = mat2x2f(1.7, 1.3, -1.3, 1.7) * p;
    }
    return density;
}

// Smooth value noise in [0, 1].
fn noise(p: vec2f) -> f32 {
    let corners = corner_values(floor(p));
    let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(p));
    let rows = mix(corners.xz, corners.yw, t.x);
    return mix(rows.x, rows.y, t.y);
}

// A fixed number in [0, 1] for each corner of a cell.
fn corner_values(least: vec2f) -> vec4f {
    let cell = bitcast<vec2u>(vec2i(least));
    var h = (cell.xxxx + vec4u(0u, 1u, 0u, 1u)) * 0x9e3779b1u;
    h ^= (cell.yyyy + vec4u(0u, 0u, 1u, 1u)) * 0x85ebca6bu;
    h = (h ^ (h >> vec4u(15u))) * 0xc2b2ae35u;
    return vec4f(h >> vec4u(16u)) / 65535.0;
}
