// A world's ground and plants at a distance. `directory.rs` and `model.rs` are the reference.

// How far what a tile of `level` draws has become what the next level does, from 0 to 1. `morph` is `Grid::morph`.
fn tiles_morph(morph: vec2f, level: u32, at: vec3f, camera: vec3f) -> f32 {
    let away = distance(at.xz, camera.xz) / f32(1u << level);
    return saturate((away - morph.x) / (morph.y - morph.x));
}

// The factor on the scale of a plant that is `offset` from the camera. `horizon` is its model's, or very far.
fn tiles_growth(horizon: f32, offset: vec3f) -> vec3f {
    let away = max(length(offset), 1e-6);
    let halvings = max(floor(2.0 * log2(max(away / horizon, 0.5))) + 1.0, 0.0);
    let fading = 1.0 - 0.5 * detail_passed(away, vec4f(horizon * exp2(0.5 * halvings))).x;
    let lean = 0.5 * (1.0 - offset.y * offset.y / (away * away));
    return exp2(vec3f(1.0 + lean, 1.0 - lean, 1.0 + lean) * 0.5 * (halvings - log2(fading)));
}
