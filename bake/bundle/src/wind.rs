//! Wind: the reference for `wind.wgsl`, and the furthest that it can move a vertex.
//!
//! A vertex with [`Weights`] moves by [`Wind::bend`], in proportion to its plant. One without them moves by
//! [`Wind::sway`], as any may in a loader that reads no weights. Bounds hold both.

mod bend;

pub use bend::{WEIGHTS_ATTRIBUTE, Weights};

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use libm::sinf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

/// The same maths for a vertex shader: `wind_bend` and `wind_sway`.
pub const WGSL: &str = include_str!("wind.wgsl");

/// How a primitive moves.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum WindClass {
    #[default]
    Still,
    /// Leans.
    Trunk,
    /// Leans, swings and flutters.
    Foliage,
}

/// What a variant is, to the wind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WindKind {
    /// It leans a little, and its boughs swing slowly.
    Tree,
    /// Softer and quicker, as ferns and shrubs are.
    Bush,
    /// The softest, as blades and flowers are.
    Grass,
    /// It stays still.
    None,
}

/// A bundle's wind. Amplitudes are metres at the top of a tree that is `canopy_height` tall.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Wind {
    pub lean: f32,
    pub branch: f32,
    pub flutter: f32,
    pub canopy_height: f32,
    /// Where it blows to: degrees from +Z toward +X. Bounds hold for any direction.
    pub direction: f32,
    /// The greatest strength for which bounds hold.
    pub max_strength: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self {
            lean: 0.25,
            branch: 0.15,
            flutter: 0.05,
            canopy_height: 8.0,
            direction: 225.0,
            max_strength: 2.0,
        }
    }
}

/// The steady and the gusting share of the wind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weather {
    pub mean: f32,
    pub gust: f32,
}

impl Weather {
    pub const CLEAR: Self = Self { mean: 0.25, gust: 0.15 };
    pub const STORM: Self = Self { mean: 1.0, gust: 0.75 };
    /// Every weather, calmest first.
    pub const NAMED: [(&str, Self); 5] = [
        ("clear", Self::CLEAR),
        ("snow", Self { mean: 0.35, gust: 0.2 }),
        ("overcast", Self { mean: 0.6, gust: 0.35 }),
        ("rain", Self { mean: 0.85, gust: 0.6 }),
        ("storm", Self::STORM),
    ];

    /// Eases from this weather to `next` as `progress` goes from 0 to 1. Weather changes amplitudes and
    /// never a phase, so plants do not jump.
    pub fn blend(self, next: Self, progress: f32) -> Self {
        let t = progress.clamp(0.0, 1.0);
        let mix = |from: f32, to: f32| from + (to - from) * t * t * (3.0 - 2.0 * t);
        Self { mean: mix(self.mean, next.mean), gust: mix(self.gust, next.gust) }
    }
}

/// What changes from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Seconds.
    pub time: f32,
    /// From 0 to [`Wind::max_strength`].
    pub strength: f32,
    pub weather: Weather,
}

/// The furthest that wind moves a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reach {
    pub sideways: f32,
    pub down: f32,
}

impl Reach {
    /// What holds both.
    pub fn max(self, other: Self) -> Self {
        Self { sideways: self.sideways.max(other.sideways), down: self.down.max(other.down) }
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self { sideways: self.sideways * factor, down: self.down * factor }
    }
}

impl Wind {
    /// The unit vector in X and Z that the wind blows along.
    pub fn heading(&self) -> Vec2 {
        let (sin, cos) = libm::sincosf(self.direction.to_radians());
        vec2(sin, cos)
    }

    /// How far a vertex without weights moves. `pivot` is its instance's and `offset` the vertex less that, in world space.
    pub fn sway(&self, class: WindClass, moment: Moment, pivot: Vec3, offset: Vec3) -> Vec3 {
        let h = self.share_of_canopy(offset.y);
        let metres = Vec3::from(self.amplitudes(class)) * vec3(h * h, h * h, h);
        let d = self.push(metres, moment, pivot, offset, 1.1 * moment.time + 2.0 * h);
        vec3(d.x, -self.drop(d.length_squared(), h), d.y)
    }

    /// The level sum of lean, swing and flutter, of these `amplitudes`. `swing` is the swing's angle, less the
    /// plant's own phase.
    fn push(&self, amplitudes: Vec3, moment: Moment, pivot: Vec3, offset: Vec3, swing: f32) -> Vec2 {
        let (t, Weather { mean, gust }) = (moment.time, moment.weather);
        let phase = pivot.xz().dot(vec2(0.137, 0.291));
        let gusting = 0.5 + 0.5 * sinf(0.05 * t + phase) + 0.25 * sinf(0.13 * t + 1.7 * phase);
        let [lean, branch, flutter] = (amplitudes * moment.strength * (mean + gust * gusting)).into();
        let leaning = lean * (0.8 + 0.2 * sinf(0.35 * t + phase));
        let swinging = branch * sinf(swing + phase);
        let hash = hash(offset);
        let fluttering = flutter * sinf(6.0 * t + 7.0 * hash);
        let along = self.heading();
        along * (leaning + swinging)
            + along.perp() * 0.35 * swinging
            + fluttering * Vec2::from_angle(TAU * hash)
    }

    /// The greatest length of [`Self::push`].
    ///
    /// With every sine at 1, the force is `mean + 1.25 gust`, and lean and swing add up along the wind, with
    /// `0.35 branch` across it; flutter adds at most its own length.
    fn strongest_push(&self, Vec3 { x: lean, y: branch, z: flutter }: Vec3) -> f32 {
        let force = self.max_strength * (Weather::STORM.mean + 1.25 * Weather::STORM.gust);
        force * (vec2(lean + branch, 0.35 * branch).length() + flutter)
    }

    /// The most that [`Self::sway`] moves any vertex up to `height` above its pivot, in any weather.
    pub fn reach(&self, class: WindClass, height: f32) -> Reach {
        let h = self.share_of_canopy(height);
        let sideways = self.strongest_push(Vec3::from(self.amplitudes(class)) * vec3(h * h, h * h, h));
        Reach { sideways, down: self.drop(sideways * sideways, h) }
    }

    /// Lean, branch and flutter for a class.
    pub fn amplitudes(&self, class: WindClass) -> [f32; 3] {
        match class {
            WindClass::Still => [0.0; 3],
            WindClass::Trunk => [self.lean, 0.0, 0.0],
            WindClass::Foliage => [self.lean, self.branch, self.flutter],
        }
    }

    fn share_of_canopy(&self, height: f32) -> f32 {
        (height / self.canopy_height.max(0.5)).clamp(0.0, 1.0)
    }

    /// A bent stem keeps its length, so its tip sinks.
    fn drop(&self, sideways_squared: f32, h: f32) -> f32 {
        0.5 * sideways_squared / (h * self.canopy_height).max(0.5)
    }
}

/// A value in [0, 1) that varies from leaf to leaf. It is a triangle wave, not noise: being continuous, it
/// comes out the same whatever a GPU rounds, and vertices that touch never tear apart.
fn hash(offset: Vec3) -> f32 {
    let x = offset.dot(vec3(1.31, 1.73, 2.17));
    (2.0 * (x - x.floor()) - 1.0).abs() * 0.999
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const MOVING: [WindClass; 2] = [WindClass::Trunk, WindClass::Foliage];

    pub(super) fn strongest(wind: &Wind, time: f32) -> Moment {
        Moment { time, strength: wind.max_strength, weather: Weather::STORM }
    }

    pub(super) fn any_wind() -> impl Strategy<Value = Wind> {
        (0f32..1., 0f32..1., 0f32..0.3, 0f32..40., 0f32..360., 0.1f32..3.).prop_map(
            |(lean, branch, flutter, canopy_height, direction, max_strength)| Wind {
                lean,
                branch,
                flutter,
                canopy_height,
                direction,
                max_strength,
            },
        )
    }

    proptest! {
        #![proptest_config(crate::seeded(24))]

        #[test]
        fn no_vertex_leaves_the_reach_and_a_search_comes_within_a_quarter(
            wind in any_wind(),
            height in 0.1f32..30.,
        ) {
            for class in MOVING {
                let (reach, mut found) = (wind.reach(class, height), Reach::default());
                for step in 0..40_000 {
                    // Irrational strides spread the samples over time, phase and leaf. Half are at the top.
                    let spread = |stride: f64| (f64::from(step) * stride).fract() as f32;
                    let pivot = vec3(spread(0.754_877_666) * 460.0, 5.0, 0.0);
                    let y = height * (4.0 * spread(0.414_213_562) - 1.0).min(1.0);
                    let offset = vec3(spread(0.618_033_989), y, 0.0);
                    let moved = wind.sway(class, strongest(&wind, spread(0.569_840_291) * 700.0), pivot, offset);
                    prop_assert!(moved.y <= 0.0);
                    found.sideways = found.sideways.max(moved.xz().length());
                    found.down = found.down.max(-moved.y);
                }
                for (found, reach) in [(found.sideways, reach.sideways), (found.down, reach.down)] {
                    prop_assert!(found <= reach * 1.000_01 && reach <= 1.25 * found, "{found} of {reach}");
                }
            }
        }
    }

    #[test]
    fn a_canopy_moves_about_twice_lean_plus_branch_in_a_storm() {
        let wind = Wind { max_strength: 1.0, ..Wind::default() };
        assert!((wind.reach(WindClass::Foliage, 8.0).sideways - 0.88).abs() < 0.01);
    }

    #[test]
    fn roots_and_still_primitives_stay_put() {
        let wind = Wind::default();
        for (class, y) in [(WindClass::Still, 8.0), (WindClass::Foliage, 0.0), (WindClass::Trunk, -1.0)] {
            assert_eq!(wind.sway(class, strongest(&wind, 3.0), Vec3::ONE, vec3(1.0, y, 2.0)), Vec3::ZERO);
        }
    }

    #[test]
    fn weather_blends_without_a_jump() {
        // Late in a session, where a change of phase or frequency would show as a leap.
        let top = |weather| {
            let moment = Moment { time: 3600.0, strength: 1.0, weather };
            Wind::default().sway(WindClass::Foliage, moment, Vec3::ONE, Vec3::Y * 8.0)
        };
        for ((_, from), (_, to)) in Weather::NAMED.into_iter().flat_map(|a| Weather::NAMED.map(|b| (a, b))) {
            let path: Vec<_> = (-1..=101).map(|step| top(from.blend(to, step as f32 / 100.0))).collect();
            assert!(path[0].distance(top(from)) < 1e-6 && path[102].distance(top(to)) < 1e-6);
            let whole = top(from).distance(top(to));
            assert!(path.windows(2).all(|pair| pair[0].distance(pair[1]) <= 0.02 * whole));
        }
    }
}
