// Impostors. `impostor.rs` is the reference. All of it is in the variant's own space. The caller keeps the array of
// `Ring`s and looks them up, since an array passed to a function would be copied.

struct Impostor {
    center: vec3f,
    radius: f32,
    offsets: vec3f,
    depth: f32,
    // Columns and rows of pages.
    grid: vec2f,
    last_ring: f32,
    shadow_bias: f32,
    sunlit: vec4f,
    solid: f32,
    below: f32,
}

struct Ring {
    count: f32,
    first_page: f32,
    bottom: f32,
    top: f32,
}

// Where it is seen from.
struct Sight {
    toward: vec3f,
    // A position with `w` 1, or a direction with `w` 0.
    eye: vec4f,
    // The ring below the eye, and how far it is toward the next.
    ring: u32,
    part: f32,
}

fn impostor_level(direction: vec3f) -> vec2f {
    let length = length(direction.xz);
    return select(vec2f(0.0, 1.0), direction.xz / length, length > 1e-12);
}

// The radians from one ring to the next.
fn impostor_step(impostor: Impostor) -> f32 {
    return 1.5707964 / (impostor.last_ring - impostor.below + 0.5);
}

fn impostor_sight(impostor: Impostor, eye: vec4f) -> Sight {
    let away = eye.xyz - impostor.center * eye.w;
    let distance = max(length(away), 1e-12);
    var toward = away / distance;
    if toward.y < -0.35 {
        let level = impostor_level(toward) * 0.9367497;
        toward = vec3f(level.x, -0.35, level.y);
    }
    let place = max(atan2(toward.y, length(toward.xz) + 1e-20) / impostor_step(impostor) + impostor.below, 0.0);
    let ring = min(floor(place), impostor.last_ring - 1.0);
    return Sight(toward, vec4f(impostor.center * eye.w + toward * distance, eye.w), u32(ring), min(place - ring, 1.0));
}

// From a vertex's `TEXCOORD_1`: the scale that a merged batch has given it.
fn impostor_scale(impostor: Impostor, offset: vec2f) -> vec3f {
    let own = abs(offset) / vec2f(impostor.offsets.x, select(impostor.offsets.z, -impostor.offsets.y, offset.y < 0.0));
    return own.xyx;
}

// The corner of the quad whose `TEXCOORD_1` is `offset`.
fn impostor_corner(impostor: Impostor, sight: Sight, below: Ring, above: Ring, offset: vec2f) -> vec3f {
    let level = impostor_level(sight.toward);
    let right = vec3f(level.y, 0.0, -level.x);
    let steps = impostor.last_ring - impostor.below;
    let bulge = 1.0 + 0.4 / (steps * steps);
    let edge = select(mix(below.top, above.top, sight.part), mix(below.bottom, above.bottom, sight.part), offset.y < 0.0);
    let up = edge * bulge - sign(offset.y) * impostor.radius * min(sight.toward.y + 0.2 * impostor.below, 0.0);
    let across = right * sign(offset.x) + sight.toward * length(sight.toward.xz);
    return impostor.center + across * impostor.radius + cross(sight.toward, right) * up;
}

// Three views as columns of ring, step and weight, the strongest first. `sharpness`, from 0 to 1, favours that one.
fn impostor_blend(sight: Sight, below: Ring, above: Ring, sharpness: f32) -> mat3x3f {
    let counts = vec2f(below.count, above.count);
    let place = fract(billboard_turns(sight.toward)) * counts;
    let nearest = floor(place + 0.5);
    let other = nearest + select(vec2f(-1.0), vec2f(1.0), place >= nearest);
    let off = abs(place - nearest);
    let rings = vec2f(0.0, 1.0) + f32(sight.ring);
    let shares = vec2f(1.0 - sight.part, sight.part);
    let near = transpose(mat3x2f(rings, impostor_wrapped(nearest, counts), shares * (1.0 - off)));
    let far = transpose(mat3x2f(rings, impostor_wrapped(other, counts), shares * off));

    let first = select(near[1], near[0], near[0].z >= near[1].z);
    let second = select(near[0], near[1], near[0].z >= near[1].z);
    let third = select(far[1], far[0], far[0].z >= far[1].z);
    let cut = max(min(min(far[0].z, far[1].z), second.z), sharpness * first.z) * 0.999;
    // The weakest of the four is dropped.
    let fourth = select(far[0], far[1], far[0].z >= far[1].z);
    let kept = select(fourth, second, second.z >= fourth.z);
    var weights = max(vec3f(first.z, kept.z, third.z) - cut, vec3f(0.0));
    weights /= weights.x + weights.y + weights.z;
    return mat3x3f(vec3f(first.xy, weights.x), vec3f(kept.xy, weights.y), vec3f(third.xy, weights.z));
}

fn impostor_wrapped(steps: vec2f, counts: vec2f) -> vec2f {
    return steps + select(vec2f(0.0), counts, steps < vec2f(0.0)) - select(vec2f(0.0), counts, steps >= counts);
}

// Where a ray meets the plant in one view.
struct Hit {
    // In the atlas.
    uv: vec2f,
    // The multiple of the ray that leads there.
    along: f32,
    // Its alpha is the share that is covered.
    color: vec4f,
}

// The mip at which a texel of the colour map is a pixel, where a pixel's steps move the quad's point by `across`
// and `down`. A page never shrinks under two texels.
fn impostor_mip(impostor: Impostor, ring: Ring, atlas: vec2f, across: vec3f, down: vec3f) -> f32 {
    let page = atlas / impostor.grid;
    let density = page / vec2f(2.0 * impostor.radius, ring.top - ring.bottom);
    let texels = min(dot(across, across), dot(down, down)) * density.x * density.y;
    return clamp(0.5 * log2(texels), 0.0, log2(min(page.x, page.y)) - 1.0);
}

// Follows `ray`, which points from `point` toward the eye, into a view: a column of `impostor_blend`.
fn impostor_trace(
    impostor: Impostor, ring: Ring, view: vec3f, point: vec3f, ray: vec3f,
    colors: texture_2d<f32>, depths: texture_2d<f32>, filtering: sampler, mip: f32,
) -> Hit {
    let angles = vec2f((view.x - impostor.below) * impostor_step(impostor), 6.2831853 * view.y / ring.count);
    let sines = sin(angles);
    let cosines = cos(angles);
    // Across the page, down it, and toward the eye.
    let axes = mat3x3f(
        vec3f(cosines.y, 0.0, -sines.y) * (0.5 / impostor.radius),
        vec3f(-sines.x * sines.y, cosines.x, -sines.x * cosines.y) / (ring.bottom - ring.top),
        vec3f(cosines.x * sines.y, sines.x, cosines.x * cosines.y) * (0.5 / impostor.depth),
    );
    let start = (point - impostor.center) * axes + vec3f(0.5, ring.top / (ring.top - ring.bottom), 0.5);
    let slope = ray * axes;
    let page = ring.first_page + view.y;
    let row = floor((page + 0.5) / impostor.grid.x);
    let drift = slope.xy / slope.z;
    let path = Path(vec2f(page - row * impostor.grid.x, row), impostor.grid, start.xy - drift * start.z, drift);

    // Depths go on beyond the outline, so a ray that passes near a twig is led to it.
    let texels = length(drift * vec2f(textureDimensions(colors)) / impostor.grid) * exp2(-mip);
    var depth = 0.5;
    var color = vec4f(-1.0);
    if texels <= 6.0 {
        depth = impostor_depth(path, depth, depths, filtering, mip);
        color = impostor_color(path, depth, colors, filtering, mip);
    } else {
        // It may pass two, and so is tried from the front and from the back.
        for (var attempt = 0; attempt < 2; attempt++) {
            let first = 0.72 - 0.44 * f32(attempt);
            let second = impostor_depth(path, first, depths, filtering, mip);
            let steps = vec2f(second - first, impostor_depth(path, second, depths, filtering, mip) - second);
            // Where those steps would end on a flat surface.
            let met = second + steps.y / (1.0 - min(steps.x * steps.y / (steps.x * steps.x + 1e-5), 0.6));
            var found = impostor_color(path, met, colors, filtering, mip);
            // A ray that is still on its way has met nothing.
            found.a *= saturate(2.0 - 0.5 * texels * abs(impostor_depth(path, met, depths, filtering, mip) - met));
            if found.a > color.a + 0.2 {
                depth = met;
                color = found;
            }
        }
    }
    return Hit((path.page + saturate(path.start + drift * depth)) / impostor.grid, (depth - start.z) / slope.z, color);
}

// A ray's way over a page, from depth 0 to depth 1.
struct Path {
    page: vec2f,
    grid: vec2f,
    start: vec2f,
    drift: vec2f,
}

// The depth map has half the sides of the colour map.
fn impostor_depth(path: Path, depth: f32, depths: texture_2d<f32>, filtering: sampler, mip: f32) -> f32 {
    let at = clamp(path.start + path.drift * depth, vec2f(0.02), vec2f(0.98));
    return textureSampleLevel(depths, filtering, (path.page + at) / path.grid, max(mip - 1.0, 0.0)).g;
}

fn impostor_color(path: Path, depth: f32, colors: texture_2d<f32>, filtering: sampler, mip: f32) -> vec4f {
    let at = path.start + path.drift * depth;
    let color = textureSampleLevel(colors, filtering, (path.page + saturate(at)) / path.grid, mip);
    return vec4f(color.rgb, color.a * f32(all(at == saturate(at))));
}

// The share of a pixel that is covered, from the blended alpha and the greatest of the views'. They vote on what is
// solid, since each misses what it has no sight of.
fn impostor_coverage(impostor: Impostor, blended: f32, most: f32) -> f32 {
    return mix(blended, most * smoothstep(0.1, 0.9, blended / most), most * most * impostor.solid);
}

// Where to look up a shadow, in units of `shadow_bias` from the hit: off what is solid, and for leaves toward a
// light behind the eye, which reaches all that the eye does.
fn impostor_lift(normal: vec3f, leaf: f32, light: vec3f, to_eye: vec3f) -> vec3f {
    return mix(0.7 * normal, 2.0 * light * pow(saturate(dot(light, to_eye)), 6.0), leaf);
}

// The factor on the sunlight of a point. `rise` is the Y of `to_eye` in the variant's space.
fn impostor_sun_gain(impostor: Impostor, light: vec3f, to_eye: vec3f, rise: f32) -> f32 {
    let behind = dot(light, to_eye);
    let peak = max(behind, 0.0) * behind;
    return 1.0 + dot(impostor.sunlit, vec4f(1.0, behind, peak * peak, max(rise, 0.0)));
}

// The mean of max(n . light, 0) and of max(-n . light, 0), over the normals n whose mean is `normal`.
fn impostor_facing(normal: vec3f, light: vec3f, to_eye: vec3f) -> vec2f {
    let facing = dot(normal, light);
    let agreement = min(dot(normal, normal), 1.0);
    // What the mean has lost in length lies across it, and across the view, which every normal faces.
    let behind = dot(light, to_eye);
    let across = (1.0 - facing * facing / (agreement + 0.1)) * (1.0 - behind * behind);
    let either = sqrt(facing * facing + 0.32 * (1.0 - agreement) * across);
    return 0.5 * vec2f(either + facing, either - facing);
}
