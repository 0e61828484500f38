// Linear light to the screen's sRGB, with the caption on top. This is the only place that maps tones.

// Pixels of motion from mid grey to either end of a channel.
const MOTION_RANGE = 8.0;

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var caption: texture_2d<f32>;
@group(1) @binding(2) var bloom_picture: texture_2d<f32>;
@group(1) @binding(3) var shaft_picture: texture_2d<f32>;
@group(1) @binding(4) var smoothly: sampler;

struct Screen {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn display_vertex(@builtin(vertex_index) index: u32) -> Screen {
    let corner = screen_corner(index);
    return Screen(corner, corner.xy * vec2f(0.5, -0.5) + 0.5);
}

@fragment
fn display_fragment(screen: Screen) -> @location(0) vec4f {
    let pixel = screen.pixel;
    let texel = textureLoad(picture, vec2u(pixel.xy), 0);
    var color = max(texel.rgb, vec3f(0.0)) / max(texel.a, 1e-4);
    if flag(GRADED) {
        color = graded(color, screen.uv);
    }
    if flag(TONE_MAPPED) {
        color *= EXPOSURE;
        let over = max(color - SHOULDER, vec3f(0.0));
        color += (1.0 - SHOULDER) * (1.0 - exp(-over / (1.0 - SHOULDER))) - over;
    }
    color = select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color < vec3f(0.0031308));
    if flag(SCENIC) {
        // Eight bits would show bands in the sky.
        color += (dither(pixel.xy) - 0.5) / 255.0;
    }
    if flag(SHOW_MOTION) {
        color = 0.5 + 0.5 * texel.rgb / MOTION_RANGE;
    }
    if flag(SHOW_OVERDRAW) {
        // Red, green and blue fill in turn, each over two doublings.
        color = saturate(0.5 * log2(1.0 + texel.r) - vec3f(0.0, 1.0, 2.0));
    }
    return vec4f(captioned(color, pixel.xy), texel.a);
}

fn captioned(color: vec3f, pixel: vec2f) -> vec3f {
    if any(vec2u(pixel) >= textureDimensions(caption)) {
        return color;
    }
    let text = textureLoad(caption, vec2u(pixel), 0);
    return mix(color, text.rgb, text.a);
}

// The mean of four filtered taps, at the corners of a box that reaches `reach` from `uv`.
fn around(source: texture_2d<f32>, uv: vec2f, reach: vec2f) -> vec4f {
    let across = vec2f(reach.x, -reach.y);
    return 0.25 * (
        textureSampleLevel(source, smoothly, uv + reach, 0.0) + textureSampleLevel(source, smoothly, uv - reach, 0.0)
        + textureSampleLevel(source, smoothly, uv + across, 0.0) + textureSampleLevel(source, smoothly, uv - across, 0.0)
    );
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}
