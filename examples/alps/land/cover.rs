//! What lies on the land: pasture, forest floor, scree, rock, snow and water.

use glam::{Vec2, Vec3, vec2};
use image::{GrayImage, Luma, RgbImage};

use super::grid::Grid;
use super::{LAKE_LEVEL, MEADOW, PATH, texel_centre};
use crate::maths::{clouds, distance_to_line, mix, ramp};
use crate::paint::{hex, picture, to_srgb};

const TREE_LINE: f32 = 370.0;
const SNOW_LINE: f32 = 400.0;

/// How densely firs grow, from 0 to 1.
fn forest(land: &Grid, point: Vec2) -> f32 {
    let height = land.at(point);
    let patches = clouds(point / 240.0, 4, 40);
    // Trees climb highest on ribs; avalanches keep the gullies open.
    let hardship = height + 110.0 * patches + 260.0 * land.hollow(point, 60.0);
    let pasture = ramp(0.34, 0.1, land.slope(point, 30.0).length());
    // A glade runs from the meadow down to the lake, and keeps the view open.
    let glade = distance_to_line(point, &[MEADOW + vec2(0.0, 40.0), vec2(0.0, 480.0)]);
    let glade_width = mix(42.0, 150.0, ramp(MEADOW.y, 600.0, point.y));
    let around_meadow = 0.6 * ramp(330.0, 120.0, point.distance(MEADOW));
    let wood = ramp(-0.14, 0.14, around_meadow - patches + mix(0.24, -0.06, pasture));
    let stand = mix(0.4, 1.0, ramp(-0.4, 0.2, clouds(point / 75.0, 2, 47)));
    ramp(TREE_LINE + 40.0, TREE_LINE - 110.0, hardship)
        * ramp(1.45, 1.15, land.slope(point, 12.0).length())
        * ramp(LAKE_LEVEL + 1.5, LAKE_LEVEL + 4.0, height)
        * wood
        * stand
        * ramp(0.7, 1.3, glade / glade_width + 0.6 * clouds(point / 70.0, 2, 41))
}

/// White where the forest is densest.
pub fn forest_mask(land: &Grid) -> GrayImage {
    const SIDE: u32 = 512;
    GrayImage::from_fn(SIDE, SIDE, |x, y| {
        Luma([(forest(land, texel_centre(x, y, SIDE)) * 15.0).round() as u8 * 17])
    })
}

fn turf(land: &Grid, point: Vec2, height: f32) -> Vec3 {
    let dry = clouds(point / 90.0, 5, 42) - 3.0 * land.hollow(point, 20.0);
    let pasture = hex(0x44642a).lerp(hex(0x687c36), ramp(-0.5, 0.6, dry));
    let alp = pasture.lerp(hex(0x62623c), ramp(220.0, 480.0, height + 100.0 * dry));
    let floor = alp.lerp(hex(0x26341e), 0.85 * ramp(0.05, 0.6, forest(land, point)));
    floor.lerp(hex(0x7c6c50), ramp(2.0, 0.6, distance_to_line(point, &PATH)))
}

fn stone(point: Vec2, height: f32) -> Vec3 {
    let bed = height + 0.25 * point.x + 70.0 * clouds(point / 200.0, 3, 43);
    let strata = clouds(vec2(bed / 45.0, point.y / 160.0), 5, 44);
    hex(0x3e4046).lerp(hex(0x68625c), ramp(-0.6, 0.6, strata))
}

fn water(point: Vec2, depth: f32) -> Vec3 {
    let shallows = hex(0x487c68).lerp(hex(0x1c6870), ramp(0.0, 3.0, depth));
    let breeze = ramp(0.0, 0.7, clouds(point / vec2(150.0, 45.0), 4, 48));
    shallows.lerp(hex(0x124c60), ramp(2.0, 14.0, depth)).lerp(hex(0x407894), 0.4 * breeze)
}

fn grain(point: Vec2) -> f32 {
    clouds(point / 14.0, 3, 45)
}

/// How much there is of scree, of rock over that, and of snow over both.
fn barren(land: &Grid, point: Vec2) -> [f32; 3] {
    let (height, gully, grain) = (land.at(point), land.hollow(point, 22.0), grain(point));
    let steepness = land.slope(point, 4.0).length() + 0.3 * grain;
    let altitude = height + 90.0 * clouds(point / 170.0, 4, 46);

    let scree = ramp(0.03, 0.12, gully + 0.05 * grain) * ramp(220.0, 340.0, altitude);
    let rock = ramp(-0.12, 0.12, steepness - mix(1.4, 0.6, ramp(200.0, 470.0, altitude)));
    // Snow lies lowest in gullies, and holds on to steeper ground the higher it is.
    let cold = altitude + 260.0 * land.hollow(point, 50.0) - SNOW_LINE;
    let holds = mix(0.85, 1.6, ramp(0.0, 380.0, cold)) + 1.0 * gully;
    let snow = ramp(-25.0, 25.0, cold + 40.0 * grain) * ramp(0.1, -0.1, steepness - holds);
    [scree, rock, snow]
}

/// Scree in red, rock in green and snow in blue.
pub fn splat(land: &Grid) -> RgbImage {
    const SIDE: u32 = 1024;
    picture(SIDE, SIDE, |x, y| {
        barren(land, texel_centre(x, y, SIDE)).map(|share| (share * 5.0).round() as u8 * 51)
    })
}

fn ground(land: &Grid, point: Vec2) -> Vec3 {
    let (height, grain, [scree, rock, snow]) = (land.at(point), grain(point), barren(land, point));
    let shore = ramp(LAKE_LEVEL + 1.2, LAKE_LEVEL + 0.4, height + 0.5 * grain);

    // Crevices too fine for the mesh show as shade.
    let crevices = (1.0 - 1.3 * land.hollow(point, 5.0)).clamp(0.55, 1.25);
    let dry =
        turf(land, point, height).lerp(hex(0x74706a), scree.max(shore)).lerp(stone(point, height), rock);
    (dry * crevices * (1.0 + 0.2 * grain))
        .lerp(hex(0xdce0e8), snow)
        .lerp(water(point, LAKE_LEVEL - height), ramp(LAKE_LEVEL + 0.1, LAKE_LEVEL - 0.2, height))
}

pub fn ground_colour(land: &Grid) -> RgbImage {
    const SIDE: u32 = 2048;
    picture(SIDE, SIDE, |x, y| to_srgb(ground(land, texel_centre(x, y, SIDE))))
}
