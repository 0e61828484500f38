// Smooths the edges of the encoded picture, after Lottes's FXAA: a pixel on an edge is blurred along it.

// Less contrast than these, in itself and as a share of the brightest neighbour, is no edge.
const FXAA_LEAST = 0.04;
const FXAA_SHARE = 0.125;
// Pixels.
const FXAA_SPAN = 6.0;

fn tap(uv: vec2f, pixels: vec2f) -> vec3f {
    return textureSampleLevel(picture, smoothly, uv + pixels / frame.size, 0.0).rgb;
}

@fragment
fn fxaa_fragment(screen: Screen) -> @location(0) vec4f {
    let own = textureLoad(picture, vec2u(screen.pixel.xy), 0);
    return vec4f(captioned(smoothed(own.rgb, screen.uv), screen.pixel.xy), own.a);
}

fn smoothed(own: vec3f, uv: vec2f) -> vec3f {
    // Top left, top right, bottom left and bottom right.
    let corners = vec4f(
        luminance(tap(uv, vec2f(-0.5, -0.5))), luminance(tap(uv, vec2f(0.5, -0.5))),
        luminance(tap(uv, vec2f(-0.5, 0.5))), luminance(tap(uv, vec2f(0.5, 0.5))),
    );
    let least = min(luminance(own), min(min(corners.x, corners.y), min(corners.z, corners.w)));
    let most = max(luminance(own), max(max(corners.x, corners.y), max(corners.z, corners.w)));
    if most - least < max(FXAA_LEAST, FXAA_SHARE * most) {
        return own;
    }
    let edge = vec2f(dot(corners, vec4f(-1.0, -1.0, 1.0, 1.0)), dot(corners, vec4f(1.0, -1.0, 1.0, -1.0)));
    // The flatter the edge, the longer its stairs.
    let along = clamp(edge / (min(abs(edge.x), abs(edge.y)) + most / 16.0), vec2f(-FXAA_SPAN), vec2f(FXAA_SPAN));
    let near = 0.5 * (tap(uv, along / 6.0) + tap(uv, -along / 6.0));
    let far = 0.5 * near + 0.25 * (tap(uv, 0.5 * along) + tap(uv, -0.5 * along));
    // The longer blur may have run off the edge.
    return select(near, far, luminance(far) >= least && luminance(far) <= most);
}
