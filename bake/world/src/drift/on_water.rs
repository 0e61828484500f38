//! Anchors on lakes and rivers, and at the feet of falls.

use crate::random::Random;
use crate::water::{Fall, Site};
use bake_bundle::drift::Anchor;
use glam::{DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};

/// The metres of a river that an anchor has, and the side of its square on a lake.
const STRETCH: f64 = 4.0;
/// About as many as a water has at most, since `bundle.json` lists them. A larger one has longer stretches.
const MOST: f64 = 2000.0;
/// Metres above the surface.
const LIFT: f64 = 0.03;
/// The fall in a metre, beyond which water is white and nothing floats.
const STEEPEST: f64 = 0.3;

fn anchor(from: DVec3, to: DVec3, radius: f64, depth: f64) -> Anchor {
    // Whole millimetres are short in JSON.
    let short = |metres: f64| (metres * 1e3).round() / 1e3;
    let [from, to] = [from, to].map(|at| (at + DVec3::Y * LIFT).map(short).as_vec3());
    Anchor { from, to, radius: short(radius) as f32, depth: short(depth) as f32 }
}

pub fn at_falls(site: &Site) -> Vec<Anchor> {
    let plume = |&Fall { top, foot, half_width }: &Fall| {
        let (rise, ahead) =
            ((0.45 * (top.y - foot.y)).clamp(1.5, 20.0), (foot - top).with_y(0.0).normalize_or_zero());
        anchor(foot + DVec3::Y * 0.5, foot + (DVec3::Y + 0.5 * ahead) * rise, half_width + 1.0, 0.4)
    };
    site.falls.iter().map(plume).collect()
}

/// A river's run downstream, and a lake's along `heading`.
pub fn afloat(site: &Site, heading: DVec2) -> Vec<Anchor> {
    let length: f64 = site
        .courses
        .iter()
        .flat_map(|course| course.windows(2))
        .map(|ends| ends[0].0.distance(ends[1].0))
        .sum();
    let rivers = site.courses.iter().flat_map(|course| along(course, STRETCH.max(length / MOST)));
    rivers.chain(across(&site.open_water, heading)).collect()
}

fn along(course: &[(DVec3, f64)], stretch: f64) -> Vec<Anchor> {
    let (mut stops, mut left) = (Vec::new(), 0.0);
    for ends in course.windows(2) {
        let ((from, from_width), (to, to_width)) = (ends[0], ends[1]);
        let length = from.distance(to);
        while left < length {
            stops.push((from.lerp(to, left / length), from_width.min(to_width)));
            left += stretch;
        }
        left -= length;
    }
    let is_calm = |ends: &&[(DVec3, f64)]| {
        ends[0].0.y - ends[1].0.y < STEEPEST * ends[0].0.xz().distance(ends[1].0.xz())
    };
    let between = |ends: &[(DVec3, f64)]| anchor(ends[0].0, ends[1].0, 0.7 * ends[0].1.min(ends[1].1), 0.0);
    stops.windows(2).filter(is_calm).map(between).collect()
}

/// Large squares are cut up, and small ones kept by lot, so that all of a lake has as many to the square metre. The
/// smallest pond keeps one.
fn across(squares: &[(DVec3, f64)], heading: DVec2) -> Vec<Anchor> {
    let area: f64 = squares.iter().map(|(_, half)| 4.0 * half * half).sum();
    let (stretch, mut anchors) = (STRETCH.max((area / MOST).sqrt()), Vec::new());
    for &(middle, half) in squares {
        let cuts = (2.0 * half / stretch).ceil().max(1.0) as u32;
        let side = 2.0 * half / f64::from(cuts);
        for index in 0..cuts * cuts {
            let offset = (dvec2((index % cuts).into(), (index / cuts).into()) + 0.5) * side - half;
            let at = middle + dvec3(offset.x, 0.0, offset.y);
            if anchors.is_empty() || Random(0).at(at.xz()).unit() < (side * side) / (stretch * stretch) {
                // Turned by the heading, a larger square would reach out of this one.
                let reach = 0.5 * side / heading.abs().element_sum();
                let way = dvec3(heading.x, 0.0, heading.y) * reach;
                anchors.push(anchor(at - way, at + way, reach, 0.0));
            }
        }
    }
    anchors
}
