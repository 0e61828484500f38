//! The sides and suns under which a switch between two levels must not be seen. `validate` tries each, and the baker
//! holds a LOD to every one of these sides under every one of these suns, and to further sides.

use crate::light::SUN_AZIMUTH;

/// Degrees. Yaws and azimuths go from +Z toward +X.
#[derive(Clone, Copy)]
pub struct Sight {
    pub yaw: f32,
    pub pitch: f32,
    pub sun_azimuth: f32,
}

/// Under the viewer's own sun. Most fall between an atlas's views.
pub fn level() -> impl Iterator<Item = Sight> {
    (0..10).map(|side| Sight { yaw: 36.0 * side as f32, pitch: 0.0, sun_azimuth: SUN_AZIMUTH })
}

/// The first three look into the sun.
pub const BACKLIT_AND_ABOVE: [Sight; 7] = [
    Sight { yaw: 200.0, pitch: -8.0, sun_azimuth: 20.0 },
    Sight { yaw: 320.0, pitch: 0.0, sun_azimuth: 140.0 },
    Sight { yaw: 50.0, pitch: 25.0, sun_azimuth: 230.0 },
    Sight { yaw: 170.0, pitch: 35.0, sun_azimuth: 170.0 },
    Sight { yaw: 265.0, pitch: 55.0, sun_azimuth: 25.0 },
    Sight { yaw: 20.0, pitch: 65.0, sun_azimuth: 320.0 },
    Sight { yaw: 125.0, pitch: 85.0, sun_azimuth: 335.0 },
];
