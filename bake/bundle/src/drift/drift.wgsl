// Drifts. `motion.rs` is the reference, and `bake validate` compares the two.

const DRIFT_TUMBLING = 0u;
const DRIFT_FLOATING = 1u;
const DRIFT_FACING = 2u;

const DRIFT_TAU = 6.2831853;

struct DriftMotion {
    @align(16) seed: u32,
    pose: u32,
    size: f32,
    speed: f32,
    carry: f32,
    flutter: f32,
}

struct DriftPiece {
    // Less its anchor's `to`.
    center: vec3f,
    // From the middle to a side, and to an end.
    right: vec3f,
    up: vec3f,
    life: f32,
    shade: f32,
}

// `start` is the anchor's `from` and radius, and `end` its `to` and depth.
fn drift_piece(motion: DriftMotion, start: vec4f, end: vec4f, number: u32, time: f32, breeze: vec2f, eye: vec3f) -> DriftPiece {
    let way = end.xyz - start.xyz;
    let place = bitcast<vec2u>(vec2i(floor(end.xz * 4.0)));
    let own = drift_hash(drift_hash(drift_hash(motion.seed ^ place.x) ^ place.y) ^ number);
    let floats = motion.pose == DRIFT_FLOATING;
    let period = max(length(way), 0.01) / motion.speed * select(0.75 + 0.5 * drift_chance(own, 0u), 1.0, floats);
    let lives = time / period + drift_chance(own, 1u);
    let life = lives - floor(lives);
    let key = drift_hash(own ^ bitcast<u32>(i32(floor(lives))));

    var offset = drift_level(drift_chance(key, 1u)) * start.w * sqrt(drift_chance(key, 0u));
    offset.y = end.w * (2.0 * drift_chance(key, 2u) - 1.0) * (1.0 - life);
    if floats {
        offset = vec3f(-way.z, 0.0, way.x) / max(length(way.xz), 1e-6) * start.w * (2.0 * drift_chance(key, 0u) - 1.0);
    }
    let beat = life * period * (0.3 + motion.speed);
    let swing = vec2f(drift_sin(1.7 * beat, drift_chance(key, 3u)), drift_sin(1.1 * beat, drift_chance(key, 4u)));
    let blown = breeze * motion.carry * life + swing * motion.flutter;
    let center = offset - way * (1.0 - life) + vec3f(blown.x, 0.0, blown.y);

    var right = drift_level(drift_chance(key, 5u) + beat * select(0.15, 0.02, floats));
    let pitch = drift_level(select(drift_chance(key, 6u) + 2.6 * beat / DRIFT_TAU, 0.0, floats));
    var up = vec3f(-right.z * pitch.x, pitch.z, right.x * pitch.x);
    if motion.pose == DRIFT_FACING {
        let toward = normalize(eye - end.xyz - center + vec3f(1e-4, 0.0, 0.0));
        right = normalize(vec3f(toward.z, 0.0, -toward.x));
        up = cross(toward, right);
    }
    let half = motion.size * (0.3 + 0.2 * drift_chance(key, 7u));
    return DriftPiece(center, right * half, up * half, life, drift_chance(key, 8u));
}

// The share of a piece that shows: it comes and goes at the ends of its way, and ends at the draw distance. Near the
// eye it would fill the picture.
fn drift_presence(life: f32, softness: f32, size: f32, away: f32, draw_distance: f32) -> f32 {
    let alive = smoothstep(0.0, mix(0.06, 0.5, softness), min(life, 1.0 - life));
    return alive * saturate(4.0 - 4.0 * away / draw_distance) * saturate(away / max(size, 0.4) - 0.5);
}

// Above 0 within a piece's outline, and 1 in its middle. `at` runs from -1 to 1 over the quad.
fn drift_outline(at: vec2f, aspect: f32, taper: f32) -> f32 {
    let rest = 1.0 - at.y * at.y;
    return rest - at.x * at.x / (aspect * aspect * max(mix(1.0, rest, taper), 0.01));
}

fn drift_hash(key: u32) -> u32 {
    let once = (key ^ (key >> 16u)) * 0x7feb352du;
    let twice = (once ^ (once >> 15u)) * 0x846ca68bu;
    return twice ^ (twice >> 16u);
}

fn drift_chance(key: u32, which: u32) -> f32 {
    return f32(drift_hash(key + which) >> 8u) / 16777216.0;
}

// A GPU's sine is accurate only within half a turn of zero.
fn drift_level(turns: f32) -> vec3f {
    let angle = DRIFT_TAU * (turns - round(turns));
    return vec3f(cos(angle), 0.0, sin(angle));
}

fn drift_sin(radians: f32, turns: f32) -> f32 {
    return drift_level(radians / DRIFT_TAU + turns).z;
}
