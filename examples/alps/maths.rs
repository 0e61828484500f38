//! Noise and curves. Nothing here calls the platform's maths library, so the art is the same everywhere.

use glam::{IVec2, Vec2, Vec3};

/// The angle that spreads any number of branches evenly around a stem.
pub const GOLDEN_ANGLE: f32 = 2.399_963;

/// Eases from 0 at `from` to 1 at `to`, which may be the smaller.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// `count` shares of a whole, each in the middle of its step.
pub fn shares(count: usize) -> impl Iterator<Item = f32> {
    (0..count).map(move |step| (step as f32 + 0.5) / count as f32)
}

/// The level unit vector at `angle` radians around the Y axis.
pub fn heading(angle: f32) -> Vec3 {
    let flat = Vec2::from_angle(angle);
    Vec3::new(flat.x, 0.0, flat.y)
}

/// How far along the segment from `a` to `b` the nearest point to `point` lies (0 to 1), and its distance.
pub fn nearest_on_segment(point: Vec2, a: Vec2, b: Vec2) -> (f32, f32) {
    let along = ((point - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0);
    (along, point.distance(a.lerp(b, along)))
}

pub fn distance_to_line(point: Vec2, line: &[Vec2]) -> f32 {
    line.windows(2).map(|ends| nearest_on_segment(point, ends[0], ends[1]).1).fold(f32::MAX, f32::min)
}

/// A fixed point in the square from -1 to 1 for each lattice cell.
pub fn cell_hash(cell: IVec2, salt: u32) -> Vec2 {
    let mut bits = (cell.x as u32).wrapping_mul(0x9e37_79b1)
        ^ (cell.y as u32).wrapping_mul(0x85eb_ca77)
        ^ salt.wrapping_mul(0xc2b2_ae3d);
    for _ in 0..2 {
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    }
    bits ^= bits >> 16;
    Vec2::new((bits & 0xffff) as f32, (bits >> 16) as f32) / 32768.0 - 1.0
}

/// Gradient noise of about -1 to 1, whose lattice passes through `wrap`.
fn gradient_noise(point: Vec2, salt: u32, wrap: impl Fn(IVec2) -> IVec2) -> f32 {
    let cell = point.floor();
    let inside = point - cell;
    let corner = |x, y| {
        let step = IVec2::new(x, y);
        cell_hash(wrap(cell.as_ivec2() + step), salt).dot(inside - step.as_vec2())
    };
    let ease = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
    2.0 * mix(mix(corner(0, 0), corner(1, 0), ease.x), mix(corner(0, 1), corner(1, 1), ease.x), ease.y)
}

/// Sums `octave(frequency, index)` over doubling frequencies and falling weights.
fn octaves(count: u32, octave: impl Fn(i32, u32) -> f32) -> f32 {
    (0..count).rev().fold(0.0, |finer, index| octave(1 << index, index) + 0.55 * finer) * 0.75
}

/// Cloudy noise of about -1 to 1, with features one unit wide and smaller.
pub fn clouds(point: Vec2, detail: u32, salt: u32) -> f32 {
    octaves(detail, |frequency, index| {
        // Turning and shifting each octave hides the lattice.
        let turned = (0..=index).fold(point, |point, _| Vec2::new(0.8, 0.6).rotate(point) + 0.37);
        gradient_noise(turned * frequency as f32, salt * 16 + index, |cell| cell)
    })
}

/// Like [`clouds`], but repeats over the unit square, which holds `cells` features each way.
pub fn tiling_clouds(uv: Vec2, cells: [i32; 2], detail: u32, salt: u32) -> f32 {
    octaves(detail, |frequency, index| {
        let period = IVec2::from(cells) * frequency;
        gradient_noise(uv * period.as_vec2(), salt * 16 + index, |cell| cell.rem_euclid(period))
    })
}
