// Thinning. `thinning.rs` is the reference, and fills the table. It needs `detail.wgsl`.

struct Thinning {
    // How far from the camera a tree's pivot may be for it to be drawn.
    max_distances: array<vec4f, 8>,
    // The distances at which those that are left grow.
    growing: vec4f,
}

// Where tree `index` of a batch is in the table: `max_distances[slot.x][slot.y]`. The caller looks it up, since
// a table passed to a function would be copied for each vertex.
fn thinning_slot(index: u32) -> vec2u {
    let zeros = min(countTrailingZeros(index), 31u);
    return vec2u(zeros / 4u, zeros % 4u);
}

// The share of a tree that is drawn.
fn thinning_presence(max_distance: f32, distance: f32) -> f32 {
    return 1.0 - detail_passed(distance, vec4f(max_distance)).x;
}

// The factor on a tree's scale.
fn thinning_growth(growing: vec4f, distance: f32) -> vec3f {
    let left = 1.0 - 0.5 * detail_passed(distance, growing);
    let across = inverseSqrt(left.x * left.y * left.z * left.w);
    return vec3f(across, min(across, 2.0), across);
}
