// The sky: a gradient, the sun or the moon, stars, and clouds before them.

// What water mirrors. It has its own glints for the sun.
fn sky_color(direction: vec3f) -> vec3f {
    return sky_with(direction, vec3f(0.0));
}

// With the light of whatever lies `beyond` the clouds.
fn sky_with(direction: vec3f, beyond: vec3f) -> vec3f {
    if direction.y <= 0.0 {
        return haze_color(direction);
    }
    let clear = mix(frame.sky.zenith, horizon_color(direction), exp(-3.2 * direction.y)) + halo(direction);
    let cloud = clouds(direction);
    let color = mix(clear + beyond * smoothstep(0.0, 0.02, direction.y), cloud.rgb, cloud.a);
    return mix(haze_color(direction), color, through_fog(direction * 1e5));
}

fn heavenly_bodies(direction: vec3f) -> vec3f {
    // Thin clouds only dim them, but a closed sky shows none.
    let open = saturate(4.0 * frame.sky.cloud_edge.y - 0.4);
    let toward = dot(direction, frame.sun);
    if frame.sky.moon == 0.0 {
        return open * (frame.sky.sun_light * 4.0 * smoothstep(0.9998, 0.9999, toward) + stars(direction));
    }
    // Its face is as bright at any exposure, or it would burn out to a white disc.
    let face = (direction - frame.sun) * 110.0;
    let seas = smoothstep(0.35, 0.7, 0.65 * noise(face.xy + face.z + 7.0) + 0.35 * noise(2.7 * (face.zy - face.x)));
    let moon = vec3f(0.42, 0.46, 0.5) * mix(1.0, 0.4, seas) / frame.post.gain;
    return open * mix(stars(direction), moon, smoothstep(0.99972, 0.99975, toward));
}

// At most one in each cell of a grid over the dome, about a pixel wide.
fn stars(direction: vec3f) -> vec3f {
    if frame.sky.stars == 0.0 {
        return vec3f(0.0);
    }
    let cells = 110.0;
    let at = direction.xz / (1.0 + abs(direction.y)) * cells;
    let chance = corner_values(floor(at) * 2.0);
    let pixels = length(fract(at) - mix(vec2f(0.25), vec2f(0.75), chance.xy)) * 1.5 * frame.focal_length / cells;
    let brightness = pow(chance.z, 24.0) * exp(-1.5 * pixels * pixels) * smoothstep(0.0, 0.3, direction.y);
    return 0.5 * frame.sky.stars * brightness * mix(vec3f(0.7, 0.8, 1.0), vec3f(1.0, 0.9, 0.75), chance.w);
}
