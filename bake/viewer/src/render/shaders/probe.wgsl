// Writes where `place` puts each vertex into a pixel of its own, for `bake validate` to read back.

struct Probe {
    // The direction toward the eye, and the time.
    @location(12) when: vec4f,
    @location(14) heading: vec2f,
    @location(15) first_pixel: u32,
}

struct Probed {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) offset: vec3f,
}

@vertex
fn probe_vertex(vertex: Vertex, instance: Instance, probe: Probe) -> Probed {
    var wind = frame.wind;
    wind.heading = probe.heading;
    let placed = place(vertex, instance, Eye(vec4f(probe.when.xyz, 0.0), vec3f()), wind, probe.when.w);
    let index = probe.first_pixel + vertex.index;
    let width = u32(frame.size.x);
    return Probed(probe_pixel(vec2u(index % width, index / width)), placed.pivot - instance.pivot + placed.offset);
}

fn probe_pixel(pixel: vec2u) -> vec4f {
    let at = (vec2f(pixel) + 0.5) / frame.size;
    return vec4f(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0);
}

@fragment
fn probe_fragment(probed: Probed) -> @location(0) vec4f {
    return vec4f(probed.offset, 1.0);
}
