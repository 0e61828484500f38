// Materials, and the fragment stage of each pass.

override ALPHA_TEST = false;
override BLEND = false;
override NORMAL_MAP = false;
// Drawn as it is: baked light, unlit materials, and points and lines without normals.
override UNLIT = false;
override BAKED_LIGHT = false;
// A back face keeps the normal of its front.
override BENT_NORMALS = false;
override HAS_NORMAL = false;
override HAS_TANGENT = false;
// Stands in for a shader that an engine would have stripped.
override PINK = false;
// It never fades or dissolves.
override WHOLE = false;
override SAMPLES = 1u;

const ALL_SAMPLES = 15u;

// The rows of a texture slot's transform.
struct Slot {
    u: vec3f,
    // Negative where it has no texture.
    uv_set: f32,
    v: vec3f,
}

struct Material {
    base_color: vec4f,
    // A billboard's.
    wind_weights: vec4f,
    emission: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    base_color_slot: Slot,
    emission_slot: Slot,
    normal_slot: Slot,
    metal_rough_slot: Slot,
    occlusion_slot: Slot,
    depth_slot: Slot,
    water: Water,
    impostor: Impostor,
    rings: array<Ring, 8>,
    // Columns and rows of an atlas's pages.
    view_grid: vec2u,
    view_count: u32,
    // 0 where it takes all of an instance's tint, and otherwise one of the masks below.
    tint_mask: u32,
    detail_size: f32,
}

const TINT_NONE = 1u;
const TINT_BY_NORMAL = 2u;
const TINT_BY_DEPTH = 3u;

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_color_map: texture_2d<f32>;
@group(1) @binding(2) var base_color_sampler: sampler;
@group(1) @binding(3) var emission_map: texture_2d<f32>;
@group(1) @binding(4) var emission_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var metal_rough_map: texture_2d<f32>;
@group(1) @binding(8) var metal_rough_sampler: sampler;
@group(1) @binding(9) var occlusion_map: texture_2d<f32>;
@group(1) @binding(10) var occlusion_sampler: sampler;
@group(1) @binding(11) var depth_map: texture_2d<f32>;
@group(1) @binding(12) var depth_sampler: sampler;

fn slot_uv(slot: Slot, uvs: vec4f) -> vec2f {
    let uv = vec3f(select(uvs.xy, uvs.zw, slot.uv_set > 0.0), 1.0);
    return vec2f(dot(slot.u, uv), dot(slot.v, uv));
}

fn texel(map: texture_2d<f32>, filtering: sampler, slot: Slot, uvs: vec4f) -> vec4f {
    if slot.uv_set < 0.0 {
        return vec4f(1.0);
    }
    return textureSample(map, filtering, slot_uv(slot, uvs));
}

fn base_color(uvs: vec4f) -> vec4f {
    return material.base_color * texel(base_color_map, base_color_sampler, material.base_color_slot, uvs);
}

// The samples of a fragment that its level draws. A plant also dissolves so that it does not fill the view of a
// camera passing through it.
fn drawn_samples(clip: vec4f, share: vec2f) -> u32 {
    let nearness = frame.dissolve * layer.dissolves * clip.w;
    if share.y - share.x >= 1.0 && nearness <= 1.0 {
        return ALL_SAMPLES;
    }
    let kept = saturate(2.0 / max(nearness, 1.0) - 1.0);
    // The first sample is covered most often, so no level may always have it.
    let noise = dither(clip.xy) + f32((u32(clip.x) + 2u * u32(clip.y)) % 4u);
    return detail_samples(share * kept, noise / f32(SAMPLES), SAMPLES);
}

// For a pass with one sample a pixel.
fn is_drawn(clip: vec4f, share: vec2f) -> bool {
    return share.y - share.x >= 1.0 || detail_samples(share, dither(clip.xy), 1u) != 0u;
}

@fragment
fn shadow_fragment(outline: Outline) {
    if ALPHA_TEST && base_color(outline.uvs).a * outline.alpha < material.cutoff {
        discard;
    }
    if !is_drawn(outline.clip, outline.share) {
        discard;
    }
}

// Pixels moved since the previous frame, right and up.
@fragment
fn motion_fragment(moving: Moving) -> @location(0) vec4f {
    if ALPHA_TEST && base_color(moving.uvs).a * moving.alpha < material.cutoff {
        discard;
    }
    if !is_drawn(moving.clip, moving.share) {
        discard;
    }
    return vec4f((moving.now.xy / moving.now.w - moving.before.xy / moving.before.w) * 0.5 * frame.size, 0.0, 1.0);
}

@fragment
fn overdraw_fragment(outline: Outline) -> @location(0) vec4f {
    return vec4f(1.0);
}

@fragment
fn whole_fragment(surface: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return surface_color(surface, base_color(surface.uvs) * surface.tint, front);
}

struct Masked {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

@fragment
fn masked_fragment(surface: Surface, @builtin(front_facing) front: bool) -> Masked {
    let base = base_color(surface.uvs) * surface.tint;
    var samples = ALL_SAMPLES;
    if ALPHA_TEST {
        // The cutoff's contour, a pixel wide: edges are smooth, and coverage is that of a plain alpha test.
        let coverage = saturate((base.a - material.cutoff) / max(fwidth(base.a), 1e-4) + 0.5);
        let count = floor(coverage * f32(SAMPLES) + 0.5);
        // Only four pixels at once, since what follows takes derivatives.
        let row = count + abs(dpdxFine(count));
        if row + abs(dpdyFine(row)) == 0.0 {
            discard;
        }
        samples = (1u << u32(count)) - 1u;
    }
    return Masked(surface_color(surface, base, front), samples & drawn_samples(surface.clip, surface.share));
}

fn surface_color(surface: Surface, base: vec4f, front: bool) -> vec4f {
    if PINK {
        return vec4f(1.0, 0.0, 1.0, 1.0);
    }
    var color = material.emission * texel(emission_map, emission_sampler, material.emission_slot, surface.uvs).rgb;
    if BILLBOARD {
        // A baked picture is all emission, and takes its tree's tint too.
        color *= surface.tint.rgb * select(vec3f(1.0), frame.sky.atlas_light.rgb, BAKED_LIGHT);
    }
    let albedo = detailed(base.rgb, surface.own);
    if UNLIT {
        color += select(albedo, vec3f(0.0), flag(EMISSION_ONLY));
    } else if !flag(EMISSION_ONLY) {
        color += lit(surface, albedo, select(-1.0, 1.0, front || BENT_NORMALS));
    }
    color = shown(color, select(surface.lod, 5u, BILLBOARD));
    let alpha = select(1.0, base.a, BLEND);
    return vec4f(through_air(color, surface.relative) * alpha, alpha);
}

fn lit(surface: Surface, base: vec3f, side: f32) -> vec3f {
    var normal = surface.normal;
    if !HAS_NORMAL && !BILLBOARD {
        normal = cross(dpdy(surface.relative), dpdx(surface.relative)) * side;
    }
    normal = unit(normal);
    var point: Point;
    point.normal = side * normal;
    point.translucency = select(0.0, LEAF_TRANSLUCENCY, ALPHA_TEST);
    if NORMAL_MAP {
        let bump = texel(normal_map, normal_sampler, material.normal_slot, surface.uvs);
        point.normal = side * mapped_normal(surface, normal, bump.xyz * 2.0 - 1.0);
        // A rendered billboard marks its leaves, so that its trunk does not glow against the sun.
        point.translucency *= select(1.0, bump.a, BILLBOARD);
    }
    let metal_rough = texel(metal_rough_map, metal_rough_sampler, material.metal_rough_slot, surface.uvs);
    let occlusion = texel(occlusion_map, occlusion_sampler, material.occlusion_slot, surface.uvs).r;
    point.color = base;
    point.to_eye = unit(-surface.relative);
    point.metallic = material.metallic * metal_rough.b;
    point.roughness = material.roughness * metal_rough.g;
    point.sky = mix(1.0, occlusion, material.occlusion_strength);
    let clear = surface.relative + frame.sun * abs(surface.clearance) / max(length(frame.sun.xz), 0.1);
    point.sun = sunlight(clear, select(side * normal, frame.sun, ALPHA_TEST), ALPHA_TEST && dot(clear, clear) > 144.0);
    return shade(point);
}

fn mapped_normal(surface: Surface, normal: vec3f, bump: vec3f) -> vec3f {
    var right = surface.tangent.xyz;
    var up = cross(normal, right) * surface.tangent.w;
    if !HAS_TANGENT && !BILLBOARD {
        // The directions in which U grows and V shrinks, from how both change across the screen.
        let uv = slot_uv(material.normal_slot, surface.uvs);
        let p = mat2x3f(dpdx(surface.relative), dpdy(surface.relative));
        let d = mat2x2f(dpdx(uv), dpdy(uv));
        right = unit(p * vec2f(d[1].y, -d[0].y)) * sign(determinant(d));
        up = unit(p * vec2f(d[1].x, -d[0].x)) * sign(determinant(d));
        right -= normal * dot(normal, right);
        up -= normal * dot(normal, up);
    }
    return unit((unit(right) * bump.x + unit(up) * bump.y) * material.normal_scale + normal * bump.z);
}

// `color`, unless LODs are shown: green, yellow, orange, red and violet for meshes, and blue for billboards.
fn shown(color: vec3f, lod: u32) -> vec3f {
    if !flag(SHOW_LODS) || layer.dissolves == 0.0 {
        return color;
    }
    var colors = array(
        vec3f(0.1, 0.9, 0.1), vec3f(1.0, 0.9, 0.05), vec3f(1.0, 0.35, 0.02),
        vec3f(1.0, 0.03, 0.03), vec3f(0.5, 0.1, 1.0), vec3f(0.05, 0.35, 1.0),
    );
    return colors[min(lod, 5u)] * (0.15 + sqrt(color.g));
}
