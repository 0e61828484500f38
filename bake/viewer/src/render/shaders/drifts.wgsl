// Draws a drift: six vertices for each piece, and an instance for each anchor.

struct Drift {
    motion: DriftMotion,
    color: vec3f,
    opacity: f32,
    second_color: vec3f,
    emission: f32,
    aspect: f32,
    taper: f32,
    softness: f32,
    draw_distance: f32,
}

@group(1) @binding(0) var<uniform> drift: Drift;

struct DriftVertex {
    @builtin(vertex_index) index: u32,
    @location(0) start: vec4f,
    @location(1) end: vec4f,
}

struct Drifting {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) relative: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
    // The share of the sun that it turns toward the eye.
    @location(3) @interpolate(flat) facing: f32,
}

fn drifting(vertex: DriftVertex) -> Drifting {
    let piece = drift_piece(drift.motion, vertex.start, vertex.end, vertex.index / 6u, frame.time, frame.breeze, frame.camera);
    let corner = vec2f((vec2u(0x32u, 0x2cu) >> vec2u(vertex.index % 6u)) & vec2u(1u)) * 2.0 - 1.0;
    let center = (vertex.end.xyz - frame.camera) + piece.center;
    let relative = center + piece.right * corner.x + piece.up * corner.y;
    let presence = drift_presence(piece.life, drift.softness, drift.motion.size, length(center), drift.draw_distance);
    let lit = 0.15 + 0.7 * abs(dot(unit(cross(piece.right, piece.up)), frame.sun));
    return Drifting(
        select(vec4f(2.0, 2.0, 2.0, 1.0), frame.clip_from_relative * vec4f(relative, 1.0), presence > 0.0),
        corner, relative, vec4f(mix(drift.color, drift.second_color, piece.shade), drift.opacity * presence),
        select(lit, 0.5, drift.motion.pose == DRIFT_FACING),
    );
}

@vertex
fn drift_vertex(vertex: DriftVertex) -> Drifting {
    return drifting(vertex);
}

@fragment
fn drift_fragment(piece: Drifting) -> @location(0) vec4f {
    let outline = drift_outline(piece.corner, drift.aspect, drift.taper);
    let edge = saturate(outline / max(drift.softness, min(fwidth(outline), 0.5)));
    let alpha = piece.color.a * edge * mix(1.0, edge * edge, drift.softness);
    if alpha < 0.002 {
        discard;
    }
    var light = vec3f(drift.emission);
    if !flag(EMISSION_ONLY) {
        light += ambient(vec3f(0.0, 0.6, 0.0)) + frame.sky.sun_light * piece.facing * sunlight(piece.relative, frame.sun, true);
    }
    let color = select(through_air(piece.color.rgb * light, piece.relative), vec3f(1.0, 0.0, 1.0), PINK);
    return vec4f(color * alpha, alpha);
}

// For `bake validate`: a row of pixels for each anchor, with each vertex less the camera.
@vertex
fn drift_probe_vertex(vertex: DriftVertex, @builtin(instance_index) anchor: u32) -> Probed {
    return Probed(probe_pixel(vec2u(vertex.index, anchor)), drifting(vertex).relative);
}
