// What `[post]` does to a pixel's light, before its tones are mapped.

const MID_GREY = 0.18 / EXPOSURE;

fn graded(light: vec3f, uv: vec2f) -> vec3f {
    let post = frame.post;
    var color = light;
    if post.bloom > 0.0 {
        color += post.bloom * textureSampleLevel(bloom_picture, smoothly, uv, 0.0).rgb;
    }
    if post.light_shafts > 0.0 {
        // The mean of 4 by 4 pixels, which has each start of the march once.
        color += post.light_shafts * frame.sky.sun_light * around(shaft_picture, uv + 0.5 / frame.size, 1.0 / frame.size).r;
    }
    color = MID_GREY * pow(max(color * post.gain / MID_GREY, vec3f(1e-9)), vec3f(post.contrast));
    let grey = luminance(color);
    color = max(mix(vec3f(grey), color, post.saturation), vec3f(0.0));
    color *= mix(post.shadows, post.highlights, smoothstep(0.0, 0.5, grey * EXPOSURE));
    return color * (1.0 - post.vignette * smoothstep(0.05, 0.5, dot(uv - 0.5, uv - 0.5)));
}
