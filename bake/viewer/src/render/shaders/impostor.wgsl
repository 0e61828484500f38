// Impostors in each pass. Their alpha is the share of a texel that the plant covers, so it becomes samples.

struct Rays {
    @builtin(position) @invariant clip: vec4f,
    // On the quad, and from there toward the eye, in the variant's space.
    @location(0) point: vec3f,
    @location(1) ray: vec3f,
    @location(2) @interpolate(flat) first: vec3f,
    @location(3) @interpolate(flat) second: vec3f,
    @location(4) @interpolate(flat) third: vec3f,
    // Its level's share, and a number of its own: trees that picked the same samples would not add up.
    @location(5) @interpolate(flat) share: vec3f,
    // The same in world axes, from the camera. For motion, `there` is where it was on the screen.
    @location(6) there: vec4f,
    @location(7) toward: vec3f,
    @location(8) @interpolate(flat) rotation: vec4f,
    @location(9) @interpolate(flat) tint: vec3f,
}

fn rays(vertex: Vertex, instance: Instance, placed: Placed) -> Rays {
    let sight = placed.sight;
    let clip = project(placed);
    // Under about 16 pixels nobody sees one view give way to the next, and one costs a third.
    let pixels = material.impostor.depth * placed.scale.y * frame.focal_length / clip.w;
    let sharpness = mix(0.95, 0.15, saturate(pixels / 16.0 - 0.5));
    let views = impostor_blend(sight, material.rings[sight.ring], material.rings[sight.ring + 1u], sharpness);
    let ray = (sight.eye.xyz - placed.corner * sight.eye.w) / length(sight.eye.xyz - material.impostor.center * sight.eye.w);
    let own = fract(dot(fract(placed.pivot.xz / 64.0), vec2f(1933.7, 2671.3)));
    return Rays(
        clip, placed.corner, ray, views[0], views[1], views[2], vec3f(placed.share, own),
        vec4f(relative(placed), 1.0), rotate(placed.rotation, placed.scale * ray), placed.rotation, tint(vertex, instance).rgb,
    );
}

@vertex
fn impostor_vertex(vertex: Vertex, raw_instance: Instance) -> Rays {
    let instance = fetch_instance(raw_instance);
    return rays(vertex, instance, place(vertex, instance, frame.eye, frame.wind, frame.time));
}

@vertex
fn impostor_motion_vertex(vertex: Vertex, raw_instance: Instance) -> Rays {
    let instance = fetch_instance(raw_instance);
    var rays = rays(vertex, instance, place(vertex, instance, frame.eye, frame.wind, frame.time));
    // The plant stays where it is as the quad turns, so only the wind and the camera move it.
    let previous = place(vertex, instance, frame.eye, frame.wind, frame.previous_time);
    rays.there = frame.previous_clip_from_relative * vec4f(relative(previous), 1.0);
    return rays;
}

fn mip_of(rays: Rays) -> f32 {
    let atlas = vec2f(textureDimensions(base_color_map));
    return impostor_mip(material.impostor, material.rings[u32(rays.first.x)], atlas, dpdx(rays.point), dpdy(rays.point));
}

fn trace(rays: Rays, view: vec3f, mip: f32) -> Hit {
    let ring = material.rings[u32(view.x)];
    return impostor_trace(material.impostor, ring, view, rays.point, rays.ray, base_color_map, depth_map, depth_sampler, mip);
}

fn view_of(rays: Rays, index: u32) -> vec3f {
    return select(select(rays.third, rays.second, index == 1u), rays.first, index == 0u);
}

// What a ray meets in each view, and the share of its pixel that is covered.
struct Met {
    hits: array<Hit, 3>,
    coverage: f32,
}

fn meet(rays: Rays, mip: f32) -> Met {
    var met: Met;
    met.hits[0] = trace(rays, rays.first, mip);
    if rays.second.z > 0.0 {
        met.hits[1] = trace(rays, rays.second, mip);
    }
    if rays.third.z > 0.0 {
        met.hits[2] = trace(rays, rays.third, mip);
    }
    let alphas = vec3f(met.hits[0].color.a, met.hits[1].color.a, met.hits[2].color.a);
    let blended = dot(alphas, vec3f(rays.first.z, rays.second.z, rays.third.z));
    met.coverage = impostor_coverage(material.impostor, blended, max(max(alphas.x, alphas.y), max(alphas.z, 1e-4)));
    return met;
}

// Of `count` samples, those that the plant covers. The noise rounds up as often as down, and the ends are kept
// clear of what compression does to alpha.
fn covered_samples(rays: Rays, coverage: f32, count: u32) -> u32 {
    let noise = fract(dither(rays.clip.yx) + rays.share.z) + floor(fract(rays.share.z * 64.0) * 4.0);
    return detail_samples(vec2f(0.0, coverage * 1.04 - 0.02), noise / f32(count), count);
}

// The depth is the plant's own, so it shades itself. Depths cannot be blended, so each texel draws lots for a view.
@fragment
fn impostor_shadow_fragment(rays: Rays) -> @builtin(frag_depth) f32 {
    let lot = fract(dither(rays.clip.xy * vec2f(1.0, -1.0)) + rays.share.z);
    let mip = mip_of(rays);
    let hit = trace(rays, view_of(rays, u32(lot > rays.first.z) + u32(lot > 1.0 - rays.third.z)), mip);
    if covered_samples(rays, hit.color.a, 1u) == 0u || !is_drawn(rays.clip, rays.share.xy) {
        discard;
    }
    let met = rays.there.xyz + rays.toward * (hit.along - material.impostor.shadow_bias);
    return (frame.clip_from_relative * vec4f(met, 1.0)).z;
}

@fragment
fn impostor_motion_fragment(rays: Rays) -> @location(0) vec4f {
    if meet(rays, mip_of(rays)).coverage < 0.5 || !is_drawn(rays.clip, rays.share.xy) {
        discard;
    }
    let before = (rays.there.xy / rays.there.w * vec2f(0.5, -0.5) + 0.5) * frame.size;
    return vec4f((rays.clip.xy - before) * vec2f(1.0, -1.0), 0.0, 1.0);
}

// A map that may be coarser than the colour.
fn data(map: texture_2d<f32>, filtering: sampler, slot: Slot, hit: Hit, mip: f32) -> vec4f {
    if slot.uv_set < 0.0 {
        return vec4f(1.0);
    }
    let coarser = f32(textureDimensions(base_color_map).x) / f32(textureDimensions(map).x);
    return textureSampleLevel(map, filtering, hit.uv, max(mip - log2(coarser), 0.0));
}

@fragment
fn impostor_color_fragment(rays: Rays) -> Masked {
    let mip = mip_of(rays);
    let met = meet(rays, mip);
    let samples = covered_samples(rays, met.coverage, SAMPLES) & drawn_samples(rays.clip, rays.share.xy);
    if samples == 0u {
        discard;
    }
    var sums = Sums();
    add_view(&sums, met.hits[0], rays.first.z, mip);
    add_view(&sums, met.hits[1], rays.second.z, mip);
    add_view(&sums, met.hits[2], rays.third.z, mip);
    return Masked(select(impostor_light(rays, sums), vec4f(1.0, 0.0, 1.0, 1.0), PINK), samples);
}

// Over the views. The weights are in the colour's alpha, and the way along the ray in that of the finish.
struct Sums {
    color: vec4f,
    normal: vec4f,
    finish: vec4f,
    emission: vec3f,
    tinted: f32,
}

fn add_view(sums: ptr<function, Sums>, hit: Hit, share: f32, mip: f32) {
    if share > 0.0 {
        let weight = share * (hit.color.a + 1e-3);
        sums.color += weight * vec4f(hit.color.rgb, 1.0);
        sums.normal += weight * data(normal_map, normal_sampler, material.normal_slot, hit, mip);
        sums.finish += weight * vec4f(data(metal_rough_map, metal_rough_sampler, material.metal_rough_slot, hit, mip).rgb, hit.along);
        if material.tint_mask == TINT_BY_DEPTH {
            sums.tinted += weight * data(depth_map, depth_sampler, material.depth_slot, hit, mip).a;
        }
        sums.emission += weight * data(emission_map, emission_sampler, material.emission_slot, hit, mip).rgb;
    }
}

fn impostor_light(rays: Rays, sums: Sums) -> vec4f {
    let normal = sums.normal / sums.color.a;
    let finish = sums.finish / sums.color.a;
    let tinted = select(sums.tinted / sums.color.a, normal.a, material.tint_mask == TINT_BY_NORMAL);
    let tint = mix(vec3f(1.0), rays.tint, select(1.0, tinted, material.tint_mask > TINT_NONE));
    let base = material.base_color.rgb * sums.color.rgb / sums.color.a * tint;
    let met = rays.there.xyz + rays.toward * finish.a;
    var light = material.emission * sums.emission / sums.color.a * tint;
    if UNLIT {
        light = (light + base) * select(vec3f(1.0), frame.sky.rendered_light.rgb, BAKED_LIGHT);
    } else if !flag(EMISSION_ONLY) {
        var point: Point;
        point.color = base;
        point.normal = rotate(rays.rotation, normal.xyz * 2.0 - 1.0);
        point.to_eye = unit(-met);
        point.metallic = material.metallic * finish.b;
        point.roughness = material.roughness * finish.g;
        point.translucency = LEAF_TRANSLUCENCY * normal.a;
        point.sky = finish.r;
        let lift = impostor_lift(point.normal, normal.a, frame.sun, point.to_eye);
        let off = lift * material.impostor.shadow_bias * length(rays.toward);
        point.sun = sunlight(met + off, mix(point.normal, frame.sun, normal.a), normal.a > 0.5);
        point.sun *= impostor_sun_gain(material.impostor, frame.sun, point.to_eye, rays.ray.y);
        light += shade(point);
    }
    return vec4f(through_air(shown(light, 5u), met), 1.0);
}
