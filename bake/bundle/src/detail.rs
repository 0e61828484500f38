//! Which levels draw an instance, and how they fade into each other. It is the reference for `detail.wgsl`.
//!
//! Nothing is blended. Each sample of the picture has a number in [0, 1), and a level draws those within its
//! [`Level::share`]. The shares of one instance do not overlap, so it never has a hole or a double.

use crate::extras::Lod;
use glam::Vec3;

/// The same for shaders: `detail_passed` and `detail_samples`.
pub const WGSL: &str = include_str!("detail.wgsl");

/// A fade takes this share of its distance, and is over at that distance.
pub const FADE: f32 = 0.125;

/// A level's distance is for a screen with this many pixels to a radian.
pub const FOCAL_LENGTH: f32 = 935.0;

/// How far a fade that is over at `threshold` has come at `distance`, from 0 to 1.
#[inline]
pub fn passed(distance: f32, threshold: f32) -> f32 {
    if distance >= threshold { 1.0 } else { ((distance / threshold - 1.0) / FADE + 1.0).max(0.0) }
}

/// The distance at which a plant of scale 1 looks as large as one of `scale` does at `distance`.
pub fn unscaled(distance: f32, scale: Vec3) -> f32 {
    distance / scale.abs().max_element().max(f32::MIN_POSITIVE)
}

/// The finest level that a shadow map with texels of `texel` metres can tell from the next.
pub fn finest_in_shadow(lods: &[Lod], texel: f32, scale: Vec3) -> usize {
    let distance = unscaled(FOCAL_LENGTH * texel, scale);
    lods.partition_point(|lod| lod.distance <= distance)
}

/// One of the levels that draw an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    pub lod: usize,
    /// It draws the samples whose number is at least the first of these, and under the second.
    pub share: [f32; 2],
}

/// The levels, from `finest` on, that draw an instance at an [`unscaled`] distance. Most often there is one.
/// `presence` is from [`crate::index::Layer::presence`].
pub fn levels(lods: &[Lod], finest: usize, distance: f32, presence: f32) -> impl Iterator<Item = Level> {
    let first = lods.partition_point(|lod| lod.distance <= distance).max(finest);
    let mut until = presence;
    (first..=lods.len()).map_while(move |lod| {
        let from = lods.get(lod).map_or(0.0, |next| presence * passed(distance, next.distance));
        let share = [from, std::mem::replace(&mut until, from)];
        (share[1] > 0.0).then_some(Level { lod, share })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(distances: &[f32], finest: usize, distance: f32, presence: f32) -> Vec<(usize, [f32; 2])> {
        let lods: Vec<_> = distances.iter().map(|&distance| Lod { mesh: 0, distance }).collect();
        levels(&lods, finest, distance, presence).map(|level| (level.lod, level.share)).collect()
    }

    #[test]
    fn a_level_fades_in_over_the_last_eighth_of_its_distance() {
        assert_eq!(shares(&[32.0, 64.0], 0, 28.0, 1.0), [(0, [0.0, 1.0])]);
        assert_eq!(shares(&[32.0, 64.0], 0, 31.0, 1.0), [(0, [0.75, 1.0]), (1, [0.0, 0.75])]);
        assert_eq!(shares(&[32.0, 64.0], 0, 32.0, 1.0), [(1, [0.0, 1.0])]);
        assert_eq!(shares(&[32.0, 64.0], 0, f32::INFINITY, 1.0), [(2, [0.0, 1.0])]);
        assert_eq!(shares(&[32.0, 64.0], 1, 31.0, 1.0), [(1, [0.0, 1.0])]);
        assert_eq!(shares(&[0.0], 0, 0.0, 1.0), [(1, [0.0, 1.0])]);
        assert_eq!(shares(&[32.0], 0, 5.0, 0.0), []);
    }

    #[test]
    fn shares_add_up_to_the_presence_even_where_fades_overlap() {
        for distance in (0..400).map(|step| step as f32 / 10.0) {
            let shares = shares(&[30.0, 31.0, 32.0], 0, distance, 0.5);
            assert_eq!((shares[0].1[1], shares[shares.len() - 1].1[0]), (0.5, 0.0), "{distance}");
            assert!(shares.windows(2).all(|pair| pair[0].1[0] == pair[1].1[1]), "{distance}");
        }
    }
}
