//! What each kind of drift is like, unless the manifest says otherwise.

use super::settings::Kind;
use bake_bundle::drift::{Coat, Crown, Motion, Pose};
use glam::{Vec3, vec3};

pub struct Defaults {
    pub count: u32,
    pub draw_distance: f32,
    pub motion: Motion,
    pub paint: Coat,
}

impl Kind {
    /// The one that a name such as `autumn_leaves` speaks of.
    pub(super) fn in_name(name: &str) -> Option<Self> {
        let words = [
            ("petal", Self::Petals),
            ("leaf", Self::Leaves),
            ("leaves", Self::Leaves),
            ("fleck", Self::Flecks),
            ("foam", Self::Flecks),
            ("mist", Self::Mist),
            ("firefl", Self::Fireflies),
        ];
        words.into_iter().find(|(word, _)| name.to_lowercase().contains(word)).map(|(_, kind)| kind)
    }

    pub(super) fn defaults(self, is_on_water: bool) -> Defaults {
        let motion = |pose, size, speed, carry, flutter| Motion { pose, size, speed, carry, flutter };
        let paint = |colors, aspect, taper| Coat { colors, aspect, taper, opacity: 1.0, ..Coat::default() };
        let mist = |opacity| Coat { opacity, softness: 1.0, ..paint([Vec3::splat(0.9); 2], 1.0, 0.0) };
        let (count, draw_distance, motion, paint) = match self {
            Self::Petals => (
                40,
                50.0,
                motion(Pose::Tumbling, 0.09, 0.6, 16.0, 0.35),
                paint([vec3(0.9, 0.5, 0.62), vec3(0.95, 0.82, 0.85)], 0.7, 0.3),
            ),
            Self::Leaves => (
                15,
                60.0,
                motion(Pose::Tumbling, 0.16, 1.0, 12.0, 0.5),
                paint([vec3(0.7, 0.42, 0.04), vec3(0.5, 0.12, 0.02)], 0.55, 1.0),
            ),
            Self::Flecks => (
                12,
                60.0,
                motion(Pose::Tumbling, 0.16, 0.5, 12.0, 0.3),
                Coat { opacity: 0.8, softness: 0.4, ..paint([Vec3::splat(0.7), Vec3::splat(0.9)], 0.7, 0.0) },
            ),
            Self::Mist if is_on_water => (40, 400.0, motion(Pose::Facing, 6.0, 0.9, 5.0, 0.6), mist(0.22)),
            Self::Mist => (3, 80.0, motion(Pose::Facing, 7.0, 0.06, 10.0, 0.8), mist(0.08)),
            Self::Fireflies => (
                4,
                50.0,
                motion(Pose::Facing, 0.1, 0.2, 0.0, 1.0),
                Coat {
                    emission: 3.0,
                    softness: 0.7,
                    ..paint([vec3(0.8, 1.0, 0.2), vec3(1.0, 0.7, 0.15)], 1.0, 0.0)
                },
            ),
        };
        Defaults { count, draw_distance, motion, paint }
    }

    /// On a variant of this extent.
    pub(super) fn crown(self, size: Vec3) -> Crown {
        let (radius, low) = (0.4 * size.x.max(size.z), size.y.min(1.8));
        match self {
            Self::Mist | Self::Fireflies => Crown { height: low, radius: radius + 1.0, depth: 0.45 * low },
            _ => Crown { height: 0.62 * size.y, radius, depth: 0.2 * size.y },
        }
    }
}
