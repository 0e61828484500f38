//! The samples' terrains, as heights in metres at X and Z.

use glam::{Vec2, vec2};
use image::{ImageBuffer, Luma};

use crate::maths::{clouds, mix, ramp};

/// `size` and `ceiling` are the manifest's `size` and the top of its `height`.
pub fn heightmap(size: f32, ceiling: f32, height: fn(Vec2) -> f32) -> ImageBuffer<Luma<u16>, Vec<u16>> {
    const CELLS: u32 = 256;
    ImageBuffer::from_fn(CELLS + 1, CELLS + 1, |x, y| {
        let share = height((vec2(x as f32, y as f32) / CELLS as f32 - 0.5) * size) / ceiling;
        // Steps of a centimetre do not show, and halve the file.
        Luma([(share * f32::from(u16::MAX)) as u16 & !7])
    })
}

/// A pond whose shore is at 3 m, in a shallow bowl among hills that are lowest toward the sunset.
pub fn blossom(at: Vec2) -> f32 {
    let shore = (at / vec2(1.5, 1.0)).length() + 4.5 * clouds(at / 19.0, 2, 31) - 13.0;
    let pond = mix(1.4, 3.6, ramp(-7.0, 4.0, shore));
    let bowl = ramp(16.0, 130.0, at.length()) * (11.0 + 5.0 * clouds(at / 45.0, 3, 32));
    let hills = ramp(125.0, 240.0, at.length()) * (40.0 + 26.0 * clouds(at / 170.0, 2, 33));
    pond + bowl + hills * mix(0.4, 1.0, ramp(-200.0, 50.0, at.x))
}

/// Two levels 14 m apart, the upper toward -Z, with a bay in the cliff between them and a hollow at its foot.
pub fn falls(at: Vec2) -> f32 {
    let aside = ramp(4.0, 22.0, at.x.abs());
    let cliff = at.y - 12.0 * ramp(0.0, 30.0, at.x.abs()) + aside * 4.0 * clouds(at / 11.0, 3, 34);
    let lower = ramp(0.0, mix(4.0, 9.0, aside), cliff);
    let ledges = 4.0 * lower * (1.0 - lower) * 1.6 * clouds(at / 3.5, 2, 35);
    let valley = ramp(8.0, 60.0, at.x.abs()) * (2.0 + 1.6 * clouds(at / 25.0, 3, 36));
    let hills = ramp(75.0, 135.0, at.length()) * ramp(10.0, 60.0, at.x.abs()) * 20.0;
    let shore = (at - vec2(0.0, 12.0)).length() + 2.0 * clouds(at / 7.0, 2, 42);
    8.0 + 14.0 * (1.0 - lower) + ledges + valley + hills - 0.012 * at.y - 2.6 * lower * ramp(13.0, 6.0, shore)
}

/// A low glade, in which fog gathers.
pub fn glade(at: Vec2) -> f32 {
    let swell = ramp(8.0, 80.0, at.length()) * (3.0 + 2.5 * clouds(at / 35.0, 3, 37));
    4.0 + 0.3 * clouds(at / 9.0, 2, 38)
        + swell
        + ramp(85.0, 150.0, at.length()) * (14.0 + 10.0 * clouds(at / 70.0, 3, 39))
}
