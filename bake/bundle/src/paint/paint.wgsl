// Blends a terrain's grounds. The shader that includes this declares `paint: Paint`; `paint_placements`, an array
// of the two from `weights.rs`; the 2D arrays `paint_colors`, `paint_normals` and `paint_weights`; the table
// `paint_strokes`; and the samplers `paint_repeat` and `paint_clamp`.

struct PaintGround {
    color: vec3f,
    roughness: f32,
    // To the metre.
    repeats: vec2f,
    // Negative if it is plain.
    picture: f32,
    // Bytes: the colour that stands for it, and whether it is tinted.
    marker: u32,
}

struct Paint {
    grounds: array<PaintGround, 17>,
    count: u32,
    bottom: u32,
    stroke_cells: u32,
}

// A place on the terrain.
struct PaintSpot {
    at: vec3f,
    // How `at` changes to the next pixel, across and down.
    steps: mat2x3f,
    normal: vec3f,
    // From the camera.
    distance: f32,
    // How far its tile has become the next level.
    morph: f32,
}

struct Painted {
    color: vec3f,
    // To add to the normal.
    bump: vec3f,
    roughness: f32,
    height: f32,
}

// Each larger copy of a picture is this many times the one before.
const PAINT_GROWTH = 9.0;
// A smaller weight, in 1,024ths, is the noise of compression.
const PAINT_LEAST = 40.0;

fn paint_hash(cell: vec2f) -> vec2f {
    let whole = bitcast<vec2u>(vec2i(cell));
    var bits = whole.x * 0x9e3779b1u + whole.y * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    return vec2f(vec2u(bits >> 20u, (bits >> 8u) & 4095u)) / 4096.0;
}

// From -0.5 to 0.5.
fn paint_noise(at: vec2f) -> f32 {
    let cell = floor(at);
    let share = smoothstep(vec2f(0.0), vec2f(1.0), at - cell);
    let near = mix(paint_hash(cell).x, paint_hash(cell + vec2f(1.0, 0.0)).x, share.x);
    let far = mix(paint_hash(cell + vec2f(0.0, 1.0)).x, paint_hash(cell + 1.0).x, share.x);
    return mix(near, far, share.y) - 0.5;
}

// Three channels of the weight map.
fn paint_page(spot: PaintSpot, page: u32) -> vec3f {
    let own = paint_placements[0];
    let uv = spot.at.xz * own.xy + own.zw;
    var texel = textureSampleGrad(paint_weights, paint_clamp, uv, page, spot.steps[0].xz * own.xy, spot.steps[1].xz * own.xy);
    if spot.morph > 0.0 {
        let next = spot.at.xz * paint_placements[1].xy + paint_placements[1].zw;
        texel = mix(texel, textureSampleLevel(paint_weights, paint_clamp, next, page, 0.0), spot.morph);
    }
    return texel.rgb;
}

fn paint_table(index: u32) -> vec4f {
    return textureLoad(paint_strokes, vec2u(index % 2048u, index / 2048u), 0);
}

// The share of a pixel that a stroke covers, and its ground.
fn paint_stroke(spot: PaintSpot) -> vec2f {
    var best = vec2f(0.0);
    if paint.stroke_cells == 0u {
        return best;
    }
    let cell = bitcast<vec2u>(vec2i(floor(spot.at.xz / 8.0))) & vec2u(paint.stroke_cells - 1u);
    let list = vec2u(paint_table(cell.y * paint.stroke_cells + cell.x).xy);
    for (var i = 0u; i < list.y; i++) {
        let ends = paint_table(list.x + 2u * i);
        let kind = paint_table(list.x + 2u * i + 1u);
        let line = ends.zw - ends.xy;
        let offset = spot.at.xz - ends.xy;
        let aside = offset - line * saturate(dot(offset, line) / max(dot(line, line), 1e-9));
        let away = length(aside);
        let pixel = (abs(dot(spot.steps[0].xz, aside)) + abs(dot(spot.steps[1].xz, aside))) / max(away, 1e-6);
        // Close up, this leaves the grounds' heights a hand's width in which to fray the edge.
        let blur = clamp(pixel, min(0.3, kind.x), 4.0);
        let covered = saturate(min(kind.x - away + 0.5 * blur, 2.0 * kind.x) / blur);
        best = select(best, vec2f(covered, kind.y), covered > best.x);
    }
    return best;
}

// 1 along the axis of the greatest share. The loops here take the greatest until none is left, so that neighbouring
// pixels do the same work at the same time, and none that they do not need.
fn paint_greatest(shares: vec3f) -> vec3f {
    let is_x = shares.x >= max(shares.y, shares.z);
    return vec3f(vec3(is_x, !is_x && shares.y >= shares.z, !is_x && shares.y < shares.z));
}

// A ground's pictures, as factors on its colour and roughness. Each corner of a lattice of triangles shifts them by its
// own amount, so nothing repeats, and the higher patch shows where they meet.
fn paint_patches(ground: PaintGround, uv: vec2f, steps: mat2x2f) -> Painted {
    let skewed = 1.5 * vec2f(uv.x - 0.57735 * uv.y, 1.1547 * uv.y);
    let cell = floor(skewed);
    let within = skewed - cell;
    let upper = step(1.0, within.x + within.y);
    var shares = max(abs(vec3f(1.0 - within.x - within.y, within - upper)) - 0.2, vec3f(0.0));
    var color = vec4f(0.0);
    var surface = vec4f(0.0);
    var sum = 0.0;
    loop {
        let corner = paint_greatest(shares);
        let share = dot(shares, corner);
        let shifted = uv + paint_hash(cell + abs(corner.yz - upper));
        let texel = textureSampleGrad(paint_colors, paint_repeat, shifted, i32(ground.picture), steps[0], steps[1]);
        let weight = share * share * exp2(16.0 * (texel.a - 0.75));
        color += weight * texel;
        surface += weight * textureSampleGrad(paint_normals, paint_repeat, shifted, i32(ground.picture), steps[0], steps[1]);
        sum += weight;
        shares *= 1.0 - corner;
        continuing { break if !any(shares > vec3f(0.0)); }
    }
    color /= sum;
    surface = 2.0 * surface / sum - 1.0;
    return Painted(color.rgb / max(ground.color, vec3f(1e-3)), surface.xyz, surface.w, 2.0 * color.a - 1.5);
}

// Those from above and, so that cliffs do not stretch them, along X and Z.
fn paint_projected(ground: PaintGround, spot: PaintSpot, repeats: vec2f) -> Painted {
    let facing = abs(spot.normal);
    var shares = max(facing - 0.8 * max(facing.x, max(facing.y, facing.z)), vec3f(0.0));
    shares /= shares.x + shares.y + shares.z;
    var all: Painted;
    loop {
        let axis = paint_greatest(shares);
        let share = dot(shares, axis);
        let right = vec3f(1.0 - axis.x, 0.0, axis.x);
        let down = vec3f(0.0, axis.y - 1.0, axis.y);
        let plane = mat2x3f(right * repeats.x, down * repeats.y);
        let one = paint_patches(ground, spot.at * plane, mat2x2f(spot.steps[0] * plane, spot.steps[1] * plane));
        all.color += share * one.color;
        all.bump += share * (right * one.bump.x - down * one.bump.y);
        all.roughness += share * one.roughness;
        all.height += share * one.height;
        shares *= 1.0 - axis;
        continuing { break if !any(shares > vec3f(0.0)); }
    }
    return all;
}

// One ground. From afar its picture is one colour, so ever larger copies of it take over.
fn paint_material(ground: PaintGround, spot: PaintSpot) -> Painted {
    var all = Painted(ground.color, vec3f(0.0), ground.roughness, 0.0);
    let growths = vec3f(1.0, PAINT_GROWTH, PAINT_GROWTH * PAINT_GROWTH);
    let sizes = spot.distance * ground.repeats.x / growths;
    let begun = vec3f(1.0, 0.6 * smoothstep(vec2f(0.6), vec2f(4.0), sizes.yz));
    var strengths = begun * vec3f(1.0 - smoothstep(vec2f(24.0), vec2f(48.0), sizes.xy), 1.0) * step(0.0, ground.picture);
    loop {
        let copy = paint_greatest(strengths);
        let strength = dot(strengths, copy);
        if strength > 0.0 {
            let one = paint_projected(ground, spot, ground.repeats / dot(growths, copy));
            all.color *= mix(vec3f(1.0), one.color, strength);
            all.roughness *= mix(1.0, one.roughness, strength);
            all.bump += strength * one.bump;
            all.height += strength * one.height;
        }
        strengths *= 1.0 - copy;
        continuing { break if !any(strengths > vec3f(0.0)); }
    }
    return all;
}

// The three grounds that have the most weight, the greatest first. The whole part of each is its weight in 1,024ths,
// and the rest its number in 32nds.
fn paint_strongest(spot: PaintSpot, stroke: vec2f, first_page: vec3f) -> vec3f {
    var page = first_page;
    var rest = 1.0;
    var best = vec3f(0.0);
    for (var i = 0u; i < paint.count; i++) {
        if i < paint.bottom && (i + 4u) % 3u == 0u {
            page = paint_page(spot, (i + 4u) / 3u);
        }
        let weight = select(rest * f32(i == paint.bottom), page[(i + 4u) % 3u], i < paint.bottom);
        rest -= weight;
        let own = floor(1024.0 * mix(max(weight, 0.0), f32(i == u32(stroke.y)), stroke.x)) + f32(i) / 32.0;
        best = vec3f(max(best.x, own), clamp(vec2f(own), best.yz, best.xy));
    }
    return best;
}

// If `marked`, the grounds are plain and their weights are shown as they are.
fn paint_ground(spot: PaintSpot, marked: bool) -> Painted {
    let stroke = paint_stroke(spot);
    let pixel = max(length(spot.steps[0]), length(spot.steps[1]));
    // Noise frays the borders between grounds, until a pixel would hide it.
    let fraying = vec2f(7.0, 9.0) * saturate(1.5 - pixel / vec2f(0.9, 6.0)) * (1.0 - 0.8 * step(0.01, stroke.x));
    // A far path is thinner than a pixel, and must keep its share of it.
    let sharpness = select(3.0, clamp(1.0 / pixel, 1.0, 3.0), stroke.x > 0.0);
    let page = paint_page(spot, 1u);
    // What tints the ground around a path does not grow on it.
    let tint = exp2((255.0 * paint_page(spot, 0u) - 128.0) / 40.0 * (1.0 - stroke.x));
    var strongest = paint_strongest(spot, stroke, page);
    var all: Painted;
    var sum = 0.0;
    loop {
        let index = u32(32.0 * fract(strongest.x));
        let ground = paint.grounds[index];
        let own = spot.at.xz + 0.7 * spot.at.y + 37.0 * f32(index);
        let noise = dot(fraying, vec2f(paint_noise(own / 0.9), paint_noise(own / 6.0)));
        var one = paint_material(ground, spot);
        let marker = unpack4x8unorm(ground.marker);
        one.color *= mix(vec3f(page.x), page.x * tint, marker.a) * select(1.0, 1.0 + 0.03 * noise, ground.picture < 0.0);
        var weight = pow(max(strongest.x - PAINT_LEAST, 1.0) / 1024.0, sharpness) * exp2(14.0 * one.height + noise);
        if marked {
            one = Painted(pow(marker.rgb, vec3f(2.2)), vec3f(0.0), 1.0, 0.0);
            weight = strongest.x;
        }
        all.color += weight * one.color;
        all.bump += weight * one.bump;
        all.roughness += weight * one.roughness;
        sum += weight;
        strongest = vec3f(strongest.yz, 0.0);
        continuing { break if !(strongest.x > PAINT_LEAST); }
    }
    return Painted(min(all.color / sum, vec3f(1.0)), all.bump / sum, all.roughness / sum, 0.0);
}
