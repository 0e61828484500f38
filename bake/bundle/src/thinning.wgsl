// Thinning. `thinning.rs` is the reference, and fills the table.

struct Thinning {
    // How far from the camera a tree's pivot may be for it to be drawn.
    max_distances: array<vec4f, 8>,
}

// Where tree `index` of a batch is in the table: `max_distances[slot.x][slot.y]`. The caller looks it up, since
// a table passed to a function would be copied for each vertex.
fn thinning_slot(index: u32) -> vec2u {
    let zeros = min(countTrailingZeros(index), 31u);
    return vec2u(zeros / 4u, zeros % 4u);
}
