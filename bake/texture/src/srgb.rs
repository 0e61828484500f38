//! The sRGB transfer curve, through tables that are the same on every platform.

use std::sync::LazyLock;

/// Steps of the linear scale in [`ENCODED`]. Each is far narrower than the narrowest sRGB step.
pub(crate) const STEPS: usize = 1 << 14;

pub(crate) static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|i| curve(i as f64)));

/// The sRGB value nearest to each step of the linear scale.
pub(crate) static ENCODED: LazyLock<Box<[u8; STEPS]>> = LazyLock::new(|| {
    let mut table = Box::new([0; STEPS]);
    for value in 1..=255 {
        let first = (curve(f64::from(value) - 0.5) * (STEPS - 1) as f32).ceil() as usize;
        let next = (curve(f64::from(value) + 0.5) * (STEPS - 1) as f32).ceil() as usize;
        table[first..next.min(STEPS)].fill(value);
    }
    table
});

/// Linear light for an sRGB value on the scale of 0 to 255.
fn curve(value: f64) -> f32 {
    let value = value / 255.0;
    (if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }) as f32
}

/// Linear light, from 0 to 1, for an sRGB value.
#[inline]
pub fn to_linear(value: u8) -> f32 {
    LINEAR[usize::from(value)]
}

/// The sRGB value for linear light, which is clamped to between 0 and 1.
#[inline]
pub fn from_linear(light: f32) -> u8 {
    ENCODED[((light * (STEPS - 1) as f32 + 0.5) as usize).min(STEPS - 1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_survives_the_round_trip() {
        for value in 0..=255 {
            assert_eq!(from_linear(to_linear(value)), value);
        }
    }

    #[test]
    fn half_the_light_is_188_and_the_rest_is_clamped() {
        assert_eq!([0.5, -1.0, 7.0, f32::NAN, f32::INFINITY].map(from_linear), [188, 0, 255, 0, 255]);
    }
}
