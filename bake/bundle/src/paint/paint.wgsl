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

// A ground's pictures, as factors on its colour and roughness. Each corner of a lattice of triangles shifts them by its
// own amount, so nothing repeats, and the higher patch shows where they meet.
fn paint_patches(ground: PaintGround, uv: vec2f, steps: mat2x2f) -> Painted {
    let skewed = 1.5 * vec2f(uv.x - 0.57735 * uv.y, 1.1547 * uv.y);
    let cell = floor(skewed);
    let within = skewed - cell;
    let upper = step(1.0, within.x + within.y);
    let shares = abs(vec3f(1.0 - within.x - within.y, within - upper));
    var color = vec4f(0.0);
    var surface = vec4f(0.0);
    var sum = 0.0;
    for (var corner = 0u; corner < 3u; corner++) {
        let share = shares[corner] - 0.12;
        if share > 0.0 {
            let offset = abs(vec2f(vec2(corner == 1u, corner == 2u)) - upper);
            let shifted = uv + paint_hash(cell + offset);
            let texel = textureSampleGrad(paint_colors, paint_repeat, shifted, i32(ground.picture), steps[0], steps[1]);
            let weight = share * share * share * exp2(16.0 * (texel.a - 0.75));
            color += weight * texel;
            surface += weight * textureSampleGrad(paint_normals, paint_repeat, shifted, i32(ground.picture), steps[0], steps[1]);
            sum += weight;
        }
    }
    color /= sum;
    surface = 2.0 * surface / sum - 1.0;
    return Painted(color.rgb / max(ground.color, vec3f(1e-3)), surface.xyz, surface.w, 2.0 * color.a - 1.5);
}

// Those from above and, so that cliffs do not stretch them, along X and Z.
fn paint_projected(ground: PaintGround, spot: PaintSpot, repeats: vec2f) -> Painted {
    let facing = abs(spot.normal);
    var shares = max(facing - 0.75 * max(facing.x, max(facing.y, facing.z)), vec3f(0.0));
    shares /= shares.x + shares.y + shares.z;
    var all: Painted;
    for (var axis = 0u; axis < 3u; axis++) {
        if shares[axis] > 0.0 {
            let right = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 0u);
            let down = select(vec3f(0.0, -1.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 1u);
            let plane = mat2x3f(right * repeats.x, down * repeats.y);
            let one = paint_patches(ground, spot.at * plane, mat2x2f(spot.steps[0] * plane, spot.steps[1] * plane));
            all.color += shares[axis] * one.color;
            all.bump += shares[axis] * (right * one.bump.x - down * one.bump.y);
            all.roughness += shares[axis] * one.roughness;
            all.height += shares[axis] * one.height;
        }
    }
    return all;
}

// One ground. From afar its picture is one colour, so ever larger copies of it take over.
fn paint_material(ground: PaintGround, spot: PaintSpot) -> Painted {
    var all = Painted(ground.color, vec3f(0.0), ground.roughness, 0.0);
    var repeats = ground.repeats;
    for (var copy = 0u; copy < 3u && ground.picture >= 0.0; copy++) {
        let sizes = spot.distance * repeats.x;
        let begun = select(0.6 * smoothstep(0.5, 3.5, sizes), 1.0, copy == 0u);
        let strength = begun * select(1.0 - smoothstep(40.0, 80.0, sizes), 1.0, copy == 2u);
        if strength > 0.0 {
            let one = paint_projected(ground, spot, repeats);
            all.color *= mix(vec3f(1.0), one.color, strength);
            all.roughness *= mix(1.0, one.roughness, strength);
            all.bump += strength * one.bump;
            all.height += strength * one.height;
        }
        repeats /= PAINT_GROWTH;
    }
    return all;
}

// A different colour for each ground, to show the weights by.
fn paint_marker(ground: u32) -> vec3f {
    let hue = 0.5 + 0.5 * cos(6.2831853 * (f32(ground) * 0.381966 + vec3f(0.0, 0.667, 0.333)));
    return 0.02 + hue * hue * select(0.6, 0.25, ground >= 8u);
}

fn paint_ground(spot: PaintSpot, marked: bool) -> Painted {
    let stroke = paint_stroke(spot);
    let pixel = max(length(spot.steps[0]), length(spot.steps[1]));
    // Noise frays the borders between grounds, until a pixel would hide it.
    let fraying = vec2f(7.0, 9.0) * saturate(1.5 - pixel / vec2f(0.9, 6.0)) * (1.0 - 0.8 * step(0.01, stroke.x));
    // A far path is thinner than a pixel, and must keep its share of it.
    let sharpness = select(3.0, clamp(1.0 / pixel, 1.0, 3.0), stroke.x > 0.0);
    var page = paint_page(spot, 1u);
    let light = page.x;
    var rest = 1.0;
    var all: Painted;
    var sum = 0.0;
    for (var i = 0u; i < paint.count; i++) {
        var weight = select(0.0, max(rest, 0.0), i == paint.bottom);
        if i < paint.bottom {
            if (i + 4u) % 3u == 0u {
                page = paint_page(spot, (i + 4u) / 3u);
            }
            weight = page[(i + 4u) % 3u];
            rest -= weight;
        }
        // Less is the noise of compression.
        weight = mix(weight, f32(i == u32(stroke.y)), stroke.x) - 0.03;
        if weight > 0.0 {
            var one = Painted(paint_marker(i), vec3f(0.0), 1.0, 0.0);
            if !marked {
                one = paint_material(paint.grounds[i], spot);
                let own = spot.at.xz + 0.7 * spot.at.y + 37.0 * f32(i);
                let noise = dot(fraying, vec2f(paint_noise(own / 0.9), paint_noise(own / 6.0)));
                one.color *= select(1.0, 1.0 + 0.03 * noise, paint.grounds[i].picture < 0.0);
                weight = pow(weight, sharpness) * exp2(14.0 * one.height + noise);
            }
            all.color += weight * one.color;
            all.bump += weight * one.bump;
            all.roughness += weight * one.roughness;
            sum += weight;
        }
    }
    // What tints the ground around a path does not grow on it.
    let tint = exp2((255.0 * paint_page(spot, 0u) - 128.0) / 40.0 * (1.0 - stroke.x)) * light;
    return Painted(min(select(tint, vec3f(1.0), marked) * all.color / sum, vec3f(1.0)), all.bump / sum, all.roughness / sum, 0.0);
}
