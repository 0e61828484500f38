// Haze, fog and the world's rim. All fade to the colour that the sky has at and below the horizon.

// Haze takes more of blue than of red.
const HAZE = vec3f(0.8, 1.0, 1.35);

fn horizon_color(direction: vec3f) -> vec3f {
    let toward_sun = max(dot(direction, frame.sun), 0.0);
    return frame.sky.horizon + frame.sky.glow * toward_sun * toward_sun * toward_sun;
}

fn halo(direction: vec3f) -> vec3f {
    return frame.sky.sun_light * 0.2 * pow(max(dot(direction, frame.sun), 0.0), 64.0);
}

fn haze_color(direction: vec3f) -> vec3f {
    return horizon_color(direction) + halo(direction);
}

// The metres of the thickest fog that a column holds from its level up to `height` above that.
fn fog_column(height: f32) -> f32 {
    return min(height, 0.0) + frame.sky.fog_fade * (1.0 - exp(-max(height, 0.0) / frame.sky.fog_fade));
}

// The share of light that fog lets through.
fn through_fog(relative: vec3f) -> f32 {
    if frame.sky.fog == 0.0 {
        return 1.0;
    }
    let eye = frame.camera.y - frame.sky.fog_level;
    let rise = select(relative.y, 0.01, abs(relative.y) < 0.01);
    return exp(-frame.sky.fog * length(relative) * (fog_column(eye + rise) - fog_column(eye)) / rise);
}

// 0 where the terrain ends against the haze. What rises above the horizon is a skyline, and stays.
fn within_rim(relative: vec3f) -> f32 {
    if frame.sky.rim_width == 0.0 {
        return 1.0;
    }
    let inside = frame.sky.rim - abs(frame.camera.xz + relative.xz);
    // The band narrows as the camera nears it, so that the ground underfoot stays.
    let width = min(frame.sky.rim_width, 0.5 * length(relative));
    let kept = smoothstep(vec2f(0.0), vec2f(1.0), inside / max(width, 1e-3));
    return mix(kept.x * kept.y, 1.0, smoothstep(0.0, 0.04, unit(relative).y));
}

fn through_air(color: vec3f, relative: vec3f) -> vec3f {
    if !flag(SCENIC) {
        return color;
    }
    let kept = exp(-HAZE * frame.sky.haze * length(relative)) * through_fog(relative) * within_rim(relative);
    return mix(select(haze_color(unit(relative)), vec3f(0.0), flag(EMISSION_ONLY)), color, kept);
}
