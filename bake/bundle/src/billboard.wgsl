// Billboards. `billboard.rs` is the reference, and `bake validate` compares the two.

// What billboards turn toward.
struct Eye {
    // A camera's position with `w` 1, or the direction toward a light with `w` 0.
    position: vec4f,
    // The camera's own right, which decides when it is straight overhead.
    right: vec3f,
}

// The horizontal unit vector from `pivot` toward the eye: the quad's front.
fn billboard_facing(eye: Eye, pivot: vec3f) -> vec3f {
    var toward = (eye.position.xyz - pivot * eye.position.w).xz;
    if dot(toward, toward) <= 1e-8 {
        toward = vec2f(-eye.right.z, eye.right.x);
    }
    if dot(toward, toward) <= 1e-8 {
        toward = vec2f(0.0, 1.0);
    }
    return normalize(vec3f(toward.x, 0.0, toward.y));
}

// A corner's position less its pivot, in world space.
fn billboard_expand(facing: vec3f, offset: vec2f) -> vec3f {
    return vec3f(facing.z * offset.x, offset.y, -facing.x * offset.x);
}

// What an instance's scale does to its quad's offsets.
fn billboard_instance_scale(scale: vec3f) -> vec2f {
    return vec2f(0.5 * (scale.x + scale.z), scale.y);
}

// Turns from +Z toward +X. An instance's yaw is this of its rotated +Z.
fn billboard_turns(direction: vec3f) -> f32 {
    // WGSL leaves `atan2` undefined where its second argument is zero.
    return atan2(direction.x, select(direction.z, 1e-20, direction.z == 0.0)) / 6.2831853;
}

// The page nearest to what an eye along `facing` sees of a tree turned by `yaw` turns.
fn billboard_page(count: u32, facing: vec3f, yaw: f32) -> u32 {
    return u32(fract(billboard_turns(facing) - yaw) * f32(count) + 0.5) % max(count, 1u);
}

// What to add to a quad's UVs to show `page` in a grid of columns and rows.
fn billboard_uv_shift(grid: vec2u, page: u32) -> vec2f {
    let size = max(grid, vec2u(1u));
    return vec2f(vec2u(page % size.x, page / size.x)) / vec2f(size);
}
