// Fades between levels. `detail.rs` is the reference.

// How far each fade that is over at a threshold has come at `distance`, from 0 to 1.
fn detail_passed(distance: f32, thresholds: vec4f) -> vec4f {
    return saturate((distance / max(thresholds, vec4f(1e-20)) - 1.0) * 8.0 + 1.0);
}

// The mask of those of a pixel's `count` samples whose numbers are within `share`. `noise` is the pixel's own, in
// [0, 1), and its samples' numbers are evenly spread from there.
fn detail_samples(share: vec2f, noise: f32, count: u32) -> u32 {
    var mask = 0u;
    for (var sample = 0u; sample < count; sample++) {
        let number = fract(noise + f32(sample) / f32(count));
        mask |= u32(number >= share.x && number < share.y) << sample;
    }
    return mask;
}
