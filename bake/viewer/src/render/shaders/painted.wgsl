// A terrain of several grounds, which `paint.wgsl` blends. Its layer's group has these too.

@group(2) @binding(1) var<uniform> paint: Paint;
@group(2) @binding(2) var<uniform> paint_placements: array<vec4f, 2>;
@group(2) @binding(3) var paint_colors: texture_2d_array<f32>;
@group(2) @binding(4) var paint_normals: texture_2d_array<f32>;
@group(2) @binding(5) var paint_weights: texture_2d_array<f32>;
@group(2) @binding(6) var paint_strokes: texture_2d<f32>;
@group(2) @binding(7) var paint_repeat: sampler;
@group(2) @binding(8) var paint_clamp: sampler;

@fragment
fn painted_fragment(surface: Surface) -> @location(0) vec4f {
    if flag(EMISSION_ONLY) {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    var normal = unit(surface.normal);
    let at = surface.relative + frame.camera;
    let steps = mat2x3f(dpdx(surface.relative), dpdy(surface.relative));
    let morph = select(0.0, tiles_morph(layer.streamed.morph, surface.lod, at, frame.camera), TILE_GROUND);
    let painted = paint_ground(PaintSpot(at, steps, normal, length(surface.relative), morph), flag(SHOW_GROUND));
    if NORMAL_MAP {
        let bump = texel(normal_map, normal_sampler, material.normal_slot, surface.uvs);
        normal = mapped_normal(surface, normal, bump.xyz * 2.0 - 1.0);
    }
    var point: Point;
    point.color = painted.color;
    point.normal = unit(normal + painted.bump - normal * dot(normal, painted.bump));
    point.to_eye = unit(-surface.relative);
    point.roughness = painted.roughness;
    point.sky = 1.0;
    point.sun = sunlight(surface.relative, normal, false);
    return vec4f(through_air(shade(point), surface.relative), 1.0);
}

// The weights are colours here.
@fragment
fn density_fragment(surface: Surface) -> @location(0) vec4f {
    let uv = (surface.relative + frame.camera).xz * paint_placements[0].xy + paint_placements[0].zw;
    let light = 0.7 + 0.3 * dot(unit(surface.normal), frame.sun);
    return vec4f(light * textureSample(paint_weights, paint_clamp, uv, 0).rgb, 1.0);
}
