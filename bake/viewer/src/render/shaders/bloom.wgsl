// Bloom's blur: the emission is halved again and again, and each picture is then laid over the next larger.

// The share of a picture that the smaller ones replace.
const BLOOM_SPREAD = 0.65;

@fragment
fn bloom_shrink_fragment(screen: Screen) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(picture));
    // Half floats end at 65,504, and one infinite texel would spread over the screen.
    return vec4f(min(around(picture, screen.uv, texel).rgb, vec3f(1e4)), 1.0);
}

@fragment
fn bloom_spread_fragment(screen: Screen) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(picture));
    return vec4f(around(picture, screen.uv, 0.6 * texel).rgb, BLOOM_SPREAD);
}
