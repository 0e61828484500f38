// A material's picture for close views. Its mips lose their alpha, so it fades by them alone.

override DETAIL_MAP = false;

@group(1) @binding(13) var detail_map: texture_2d<f32>;
@group(1) @binding(14) var detail_sampler: sampler;

// `own` is the place in the variant's axes, in metres. Each triangle takes the picture along the axis that it faces
// most, so no UVs are needed.
fn detailed(base: vec3f, own: vec3f) -> vec3f {
    if !DETAIL_MAP {
        return base;
    }
    // Unequal, so that rounding does not choose for a face at 45 degrees.
    let facing = abs(cross(dpdx(own), dpdy(own))) * vec3f(1.03, 1.0, 1.06);
    let upright = vec2f(select(own.x, own.z, facing.x > facing.z), -own.y);
    let uv = select(upright, own.xz, facing.y > max(facing.x, facing.z));
    let picture = textureSample(detail_map, detail_sampler, uv / material.detail_size);
    return mix(base, picture.rgb, picture.a);
}
