//! The sRGB transfer curve.

use std::sync::LazyLock;

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let linear = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    std::array::from_fn(|byte| linear(byte as f32 / 255.0))
});

pub fn to_linear(byte: u8) -> f32 {
    LINEAR[usize::from(byte)]
}

/// The least that is as light.
pub fn from_linear(light: f32) -> u8 {
    LINEAR.partition_point(|&own| own < light).min(255) as u8
}
