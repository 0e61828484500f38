// Water without a reflection pass or a look at the depth buffer. The renderer calls `water_surface`, looks up its sky
// along `mirrored`, and calls `water_color`.

struct Water {
    color: vec3f,
    clarity: f32,
    speed: f32,
    waves: f32,
    foam: f32,
    caustics: f32,
}

// Directions are of unit length.
struct WaterPoint {
    uv: vec2f,
    // How `uv` changes from pixel to pixel, across the screen and down it.
    pixel: mat2x2f,
    // The four of `_WATER`.
    depth: f32,
    shore: f32,
    churn: f32,
    presence: f32,
    // Where U and V grow, and the mesh's normal.
    axes: mat3x3f,
    to_eye: vec3f,
}

struct WaterSurface {
    normal: vec3f,
    mirrored: vec3f,
    // The variance of the slopes of the waves that are too small to draw.
    roughness: f32,
}

// Light is that which a white surface would show.
struct WaterLight {
    to_sun: vec3f,
    // On one that faces the sun, with its shadow.
    sun: vec3f,
    // On a level one, from the sky.
    ambient: vec3f,
    // The sky's own, along `mirrored`.
    sky: vec3f,
}

const WATER_WAVES = 10;
// What is taken for the colour of the bed, and of the land that a shore mirrors.
const WATER_BED = vec3f(0.2, 0.19, 0.13);
const WATER_LAND = vec3f(0.05, 0.07, 0.035);

// The factor on a vertex's way from the camera. Beyond `range` a world's tiles are too coarse to have a river's bed,
// and would bury the river. Without tiles, `range` is 0.
fn water_nearness(water: Water, distance: f32, range: f32) -> f32 {
    return select(1.0, 1.0 - 0.025 * saturate(distance / range - 1.0), range > 0.0 && water.speed > 0.0);
}

// Each wave is shorter than the last, runs at the speed of its length, and is turned by the golden angle. Their slopes
// are summed, and bend the next one's crests so that no lattice shows.
fn water_surface(water: Water, point: WaterPoint, time: f32) -> WaterSurface {
    let at = point.uv - vec2f(0.0, water.speed * time);
    let steepness = 0.07 * water.waves + 0.06 * point.churn;
    var sum = vec2f(0.0);
    var lost = 0.0;
    var wave = vec2f(0.55, 0.7);
    for (var i = 0; i < WATER_WAVES; i++) {
        let number = length(wave);
        let phase = dot(wave, at) + 0.9 * (sum.x - sum.y) - 1.6 * sqrt(number) * time;
        let shown = saturate(1.5 - length(wave * point.pixel));
        sum += wave / number * shown * cos(phase);
        lost += 1.0 - shown * shown;
        wave = 1.48 * vec2f(-0.7374 * wave.x - 0.6755 * wave.y, 0.6755 * wave.x - 0.7374 * wave.y);
    }
    let normal = normalize(point.axes * vec3f(-steepness * sum, 1.0));
    let mirrored = reflect(-point.to_eye, normal);
    let roughness = 0.00015 + 0.5 * steepness * steepness * lost;
    // Of waves too small to see, the eye sees more of the sides that face it, and those mirror the sky higher up.
    return WaterSurface(normal, normalize(vec3f(mirrored.x, abs(mirrored.y) + sqrt(roughness), mirrored.z)), roughness);
}

// From 0 to 1, and the mean of that where its cells are smaller than a `pixel`.
fn water_noise(at: vec2f, pixel: f32) -> f32 {
    let cell = floor(at);
    let corners = cell.xyxy + vec4f(0.0, 0.0, 1.0, 1.0);
    let wrapped = corners - 71.0 * floor(corners / 71.0) + vec4f(26.0, 161.0, 26.0, 161.0);
    let squares = wrapped * wrapped;
    let values = fract(squares.xzxz * squares.yyww / 951.1357);
    let share = smoothstep(vec2f(0.0), vec2f(1.0), at - cell);
    let rows = mix(values.xz, values.yw, share.x);
    return mix(mix(rows.x, rows.y, share.y), 0.5, saturate(2.0 * pixel - 0.5));
}

// The share of the surface that is white. Foam laps at shores, and is drawn out along the flow where it churns.
fn water_foam(water: Water, point: WaterPoint, pixel: f32, time: f32) -> f32 {
    let lapping = saturate(1.0 - point.shore / (0.7 + 0.25 * sin(1.3 * time + 0.7 * point.uv.x + 0.4 * point.uv.y)));
    let amount = saturate(2.0 * water.foam * max(0.5 * lapping, 0.8 * point.churn));
    if amount == 0.0 {
        return 0.0;
    }
    let at = point.uv - vec2f(0.0, water.speed * time);
    let streaks = water_noise(at * vec2f(2.6, 0.45), 2.6 * pixel);
    let bubbles = water_noise(at * vec2f(8.0, 2.5) + 2.0 * streaks, 8.0 * pixel);
    let surges = water_noise(at * vec2f(0.45, 0.09), 0.45 * pixel);
    let thickness = amount + 0.2 - 0.45 * streaks - 0.35 * bubbles - 0.4 * surges;
    return saturate(4.0 * amount) * smoothstep(-0.1, 0.75, thickness);
}

// Bright where two drifting patterns are equal, which makes a net of lines that writhes.
fn water_caustics(water: Water, point: WaterPoint, pixel: f32, time: f32) -> f32 {
    let strength = water.caustics * saturate(4.0 * point.depth) * saturate(1.0 - 5.0 * pixel);
    if strength == 0.0 {
        return 0.0;
    }
    let bed = point.uv - 0.9 * point.depth * (point.to_eye * point.axes).xy;
    let at = 2.2 * (bed - vec2f(0.0, water.speed * time));
    let first = water_noise(at + 0.4 * time, 0.0);
    let second = water_noise(vec2f(at.x + at.y, at.y - at.x) * 0.8 - 0.4 * time, 0.0);
    return strength * exp(-14.0 * abs(first - second));
}

// Premultiplied by its alpha.
fn water_color(water: Water, point: WaterPoint, surface: WaterSurface, light: WaterLight, time: f32) -> vec4f {
    let pixel = sqrt(length(point.pixel[0]) * length(point.pixel[1]));
    let facing = abs(dot(surface.normal, point.to_eye));
    let fresnel = 0.02 + 0.98 * pow(saturate(1.0 - facing - sqrt(surface.roughness)), 5.0);
    // Light goes down to the bed, and comes up along the refracted ray.
    let way = max(point.depth, 0.0) * (0.5 + 0.5 * inverseSqrt(0.435 + 0.565 * facing * facing));
    let clear = exp(-3.0 * way / water.clarity);
    let foam = water_foam(water, point, pixel, time);

    let sunlit = light.sun * max(dot(point.axes[2], light.to_sun), 0.0);
    let body = water.color * mix(vec3f(1.0), vec3f(2.4, 2.0, 1.2), sqrt(clear)) * (1.0 - clear);
    let below = body * (sunlit + light.ambient) + WATER_BED * sunlit * clear * water_caustics(water, point, pixel, time);
    let land = 0.85 * saturate(1.0 - point.shore / 32.0) * (1.0 - smoothstep(0.1, 0.45, surface.mirrored.y));
    let sky = mix(light.sky, WATER_LAND * (0.5 * light.sun + light.ambient), land);
    let aligned = max(dot(surface.normal, normalize(light.to_sun + point.to_eye)), 0.0);
    let glint = 0.25 / surface.roughness * exp((aligned - 1.0) / surface.roughness);
    let open = mix(below, sky + light.sun * min(glint, 80.0), fresnel);
    // Foam scatters light from every side.
    let color = mix(open, 0.75 * (0.6 * sunlit + 0.3 * light.sun + light.ambient), foam);
    let edge = saturate(25.0 * point.depth) * saturate(point.shore / (0.1 + 0.6 * point.churn * (1.0 - foam))) * point.presence;
    return edge * vec4f(color, 1.0 - clear * (1.0 - fresnel) * (1.0 - foam));
}
