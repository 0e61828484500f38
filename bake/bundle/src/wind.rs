//! Wind: the reference for `wind.wgsl`, and the furthest that it can move a vertex.

use crate::extras::Keyword;
use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use libm::sinf;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

/// How a primitive moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WindClass {
    #[default]
    Still,
    /// Leans.
    Trunk,
    /// Leans, swings and flutters.
    Foliage,
}

impl WindClass {
    pub fn keyword(self) -> Option<Keyword> {
        match self {
            Self::Still => None,
            Self::Trunk => Some(Keyword::WIND_TRUNK),
            Self::Foliage => Some(Keyword::WIND_FOLIAGE),
        }
    }
}

/// A bundle's wind. Amplitudes are metres at the top of the canopy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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

impl Wind {
    /// The unit vector in X and Z that the wind blows along.
    pub fn heading(&self) -> Vec2 {
        let (sin, cos) = libm::sincosf(self.direction.to_radians());
        vec2(sin, cos)
    }

    /// How far a vertex moves. `pivot` is its instance's and `offset` the vertex less that, in world space.
    pub fn sway(&self, class: WindClass, moment: Moment, pivot: Vec3, offset: Vec3) -> Vec3 {
        let [lean, branch, flutter] = self.amplitudes(class);
        let (t, Weather { mean, gust }) = (moment.time, moment.weather);
        let h = self.share_of_canopy(offset.y);
        let phase = pivot.xz().dot(vec2(0.137, 0.291));
        let gusting = 0.5 + 0.5 * sinf(0.05 * t + phase) + 0.25 * sinf(0.13 * t + 1.7 * phase);
        let s = moment.strength * (mean + gust * gusting);
        let leaning = h * h * lean * s * (0.8 + 0.2 * sinf(0.35 * t + phase));
        let swinging = h * h * branch * s * sinf(1.1 * t + phase + 2.0 * h);
        let hash = hash(offset);
        let fluttering = h * flutter * s * sinf(6.0 * t + 7.0 * hash);
        let along = self.heading();
        let d = along * (leaning + swinging)
            + along.perp() * 0.35 * swinging
            + fluttering * Vec2::from_angle(TAU * hash);
        vec3(d.x, -self.drop(d.length_squared(), h), d.y)
    }

    /// The most that [`Self::sway`] moves any vertex up to `height` above its pivot, in any weather.
    ///
    /// With every sine at 1, `s` is `mean + 1.25 gust`, and lean and swing add up to `lean + branch` along
    /// the wind and `0.35 branch` across it; flutter adds at most its own length. Both results grow with `h`.
    pub fn reach(&self, class: WindClass, height: f32) -> Reach {
        let [lean, branch, flutter] = self.amplitudes(class);
        let h = self.share_of_canopy(height);
        let s = self.max_strength * (Weather::STORM.mean + 1.25 * Weather::STORM.gust);
        let sideways = s * h * (h * vec2(lean + branch, 0.35 * branch).length() + flutter);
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
