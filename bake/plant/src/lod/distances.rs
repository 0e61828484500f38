//! Where each LOD takes over.

use super::Settings;

/// Pixels to a radian in the middle of a picture 1080 pixels and 60 degrees tall.
const FOCAL_LENGTH: f32 = 935.0;
/// A LOD begins where its error is this many pixels.
const TOLERANCE: f32 = 1.5;
/// Each level begins at least this many times as far as the one before.
const SPACING: f32 = 1.25;

/// The distance from which `error` metres are not noticed.
pub fn unnoticed(error: f32) -> f32 {
    error * FOCAL_LENGTH / TOLERANCE
}

/// The distance from which a texel of `texel` metres is no larger than a pixel.
pub fn sharp(texel: f32) -> f32 {
    texel * FOCAL_LENGTH
}

/// The distance from which the crown of a plant of `size` metres is seen so nearly level that its area is that
/// of a billboard, to 3%. `change` is the share by which that area changes for each radian.
pub fn level(size: f32, change: f32) -> f32 {
    size * (0.4 * change / 0.03).min(20.0)
}

/// Rising distances from `measured` ones, the billboard's last, for a plant of `size` metres. The manifest's own
/// are kept exactly, and the others make way for them.
pub fn settle(measured: &[f32], size: f32, settings: &Settings) -> Vec<f32> {
    let meshes = measured.len() - usize::from(settings.billboard.is_some());
    let given = |level: usize| match level < meshes {
        true => settings.distances.get(level).map(|&distance| distance as f32),
        false => settings.billboard_distance.map(|distance| distance as f32),
    };
    let (mut distances, mut before) = (Vec::new(), 0.0);
    for (level, measured) in measured.iter().enumerate() {
        let wanted = measured.max(size) * settings.bias.unwrap_or(1.0) as f32;
        before = given(level).unwrap_or_else(|| round(wanted.max(before * SPACING)));
        distances.push(before);
    }
    // Only a given billboard distance can be too near. The measured LODs then share the room that is left.
    let fixed = settings.distances.len().min(meshes);
    if let [.., last, billboard] = distances[..]
        && last >= billboard
    {
        let floor = distances[..fixed].last().copied().unwrap_or(0.0);
        let squeeze = (billboard - floor) / (last * SPACING - floor);
        distances[fixed..meshes]
            .iter_mut()
            .for_each(|distance| *distance = floor + (*distance - floor) * squeeze);
    }
    distances
}

/// Up to a decimetre: no measurement of this kind is finer.
fn round(distance: f32) -> f32 {
    (distance * 10.0).ceil().max(1.0) / 10.0
}
