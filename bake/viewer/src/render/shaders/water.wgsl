// Lakes and rivers, in the viewer's light. Their maths is `bake_bundle::water`'s.

struct Wet {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    // Beyond the edge of a triangle that is seen edge on, it would be anything.
    @location(1) @interpolate(perspective, centroid) water: vec4f,
    @location(2) relative: vec3f,
    @location(3) normal: vec3f,
    @location(4) across: vec3f,
}

// `_WATER` comes in the place of wind weights.
@vertex
fn water_vertex(vertex: Vertex, instance: Instance) -> Wet {
    let at = relative(place(vertex, instance, frame.eye, frame.wind, frame.time));
    let clip = frame.clip_from_relative * vec4f(at * water_nearness(material.water, length(at), layer.streamed.morph.y), 1.0);
    let axes = array(rotate(instance.rotation, vertex.normal), rotate(instance.rotation, vertex.tangent.xyz));
    return Wet(clip, vertex.uv0, vertex.wind_weights, at, axes[0], axes[1]);
}

@fragment
fn water_fragment(wet: Wet) -> @location(0) vec4f {
    let normal = unit(wet.normal);
    let axes = mat3x3f(unit(wet.across), unit(cross(wet.across, normal)), normal);
    let pixel = mat2x2f(dpdx(wet.uv), dpdy(wet.uv));
    let point = WaterPoint(wet.uv, pixel, wet.water.x, wet.water.y, wet.water.z, wet.water.w, axes, unit(-wet.relative));
    if flag(EMISSION_ONLY) {
        return vec4f(0.0);
    }
    let surface = water_surface(material.water, point, frame.time);
    let sun = frame.sky.sun_light * sunlight(wet.relative, normal, false);
    let light = WaterLight(frame.sun, sun, ambient(vec3f(0.0, 1.0, 0.0)), sky_color(surface.mirrored));
    let color = water_color(material.water, point, surface, light, frame.time);
    return vec4f(through_air(color.rgb / max(color.a, 1e-4), wet.relative) * color.a, color.a);
}
