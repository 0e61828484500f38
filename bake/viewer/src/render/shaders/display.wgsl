// Linear light to the screen's sRGB, with the caption on top. This is the only place that maps tones.

const EXPOSURE = 1.8;
// Exposed light below this is shown as it is.
const SHOULDER = 0.5;
// Pixels of motion from mid grey to either end of a channel.
const MOTION_RANGE = 8.0;

@group(1) @binding(0) var light: texture_2d<f32>;
@group(1) @binding(1) var caption: texture_2d<f32>;

@vertex
fn display_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return screen_corner(index);
}

@fragment
fn display_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let texel = textureLoad(light, vec2u(pixel.xy), 0);
    var color = max(texel.rgb, vec3f(0.0)) / max(texel.a, 1e-4);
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
    if all(vec2u(pixel.xy) < textureDimensions(caption)) {
        let text = textureLoad(caption, vec2u(pixel.xy), 0);
        color = mix(color, text.rgb, text.a);
    }
    return vec4f(color, texel.a);
}
