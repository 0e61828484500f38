//! Where each LOD, and then the billboard, takes over.

use serde::{Deserialize, Serialize};

/// Pixels to a radian in the middle of a picture 1080 pixels and 60 degrees tall.
const FOCAL_LENGTH: f32 = 935.0;
/// A LOD begins where its error is this many pixels.
const TOLERANCE: f32 = 1.5;
/// Each level begins at least this many times as far as the one before.
const SPACING: f32 = 1.25;

/// The keys of a pack that decide its distances.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// In place of the measured distances, from LOD 1.
    pub distances: Vec<f64>,
    pub bias: Option<f64>,
    pub billboard_distance: Option<f64>,
    /// The side in metres of a texel of the billboard, if there is one.
    pub billboard_texel: Option<f32>,
}

/// How far a variant's levels are from its full mesh.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Measurements {
    /// The variant's longest side, in metres.
    pub size: f32,
    /// For each LOD from 1: the metres by which what is seen has moved.
    pub errors: Vec<f32>,
    /// If its billboard is an upright quad.
    pub billboard: Option<BillboardError>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BillboardError {
    /// The metres by which the nearest view is off.
    pub parallax: f32,
    /// The share by which the crown's area changes for each radian that it is seen from below.
    pub change_from_below: f32,
}

/// Where each level from 1 begins, the billboard last.
pub fn distances(
    &Measurements { size, ref errors, billboard }: &Measurements,
    settings: &Settings,
) -> Vec<f32> {
    let upright = billboard.map_or(0.0, |BillboardError { parallax, change_from_below }| {
        unnoticed(parallax).max(level(size, change_from_below))
    });
    let of_billboard = settings.billboard_texel.map(|texel| sharp(texel).max(upright));
    let measured: Vec<f32> = errors.iter().copied().map(unnoticed).chain(of_billboard).collect();
    settle(&measured, of_billboard.is_some(), size, settings)
}

/// The distance from which `error` metres are not noticed.
fn unnoticed(error: f32) -> f32 {
    error * FOCAL_LENGTH / TOLERANCE
}

/// The distance from which a texel of `texel` metres is no larger than a pixel.
fn sharp(texel: f32) -> f32 {
    texel * FOCAL_LENGTH
}

/// The distance from which the crown of a plant of `size` metres is seen so nearly level that its area is that
/// of a billboard, to 3%. `change` is the share by which that area changes for each radian.
fn level(size: f32, change: f32) -> f32 {
    size * (0.4 * change / 0.03).min(20.0)
}

/// Rising distances from `measured` ones, the billboard's last, for a plant of `size` metres. The manifest's own
/// are kept exactly, and the others make way for them.
fn settle(measured: &[f32], has_billboard: bool, size: f32, settings: &Settings) -> Vec<f32> {
    let meshes = measured.len() - usize::from(has_billboard);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn given_distances_are_kept_and_measured_ones_make_way() {
        let settle = |distances: &[f64], billboard_distance, bias| {
            let settings =
                Settings { distances: distances.to_vec(), billboard_texel: None, billboard_distance, bias };
            settle(&[20.0, 80.0, 40.0], true, 10.0, &settings)
        };
        assert_eq!(settle(&[], None, None), [20.0, 80.0, 100.0]);
        assert_eq!(settle(&[], None, Some(2.0)), [40.0, 160.0, 200.0]);
        assert_eq!(settle(&[96.0], None, None), [96.0, 120.0, 150.0]);
        assert_eq!(settle(&[], Some(50.0), None), [10.0, 40.0, 50.0]);
        assert_eq!(settle(&[1.0, 2.0, 3.0], Some(500.0), Some(2.0)), [1.0, 2.0, 500.0]);
    }
}
