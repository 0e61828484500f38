//! Measures trunks and boulders, by cutting through a variant near the ground.

use bake_bundle::Aabb;
use bake_bundle::collider::KNEE_HEIGHT;
use bake_bundle::extras::Disc;
use bake_bundle::gltf::Mode;
use bake_import::model::Primitive;
use glam::{Mat3, Vec2, Vec3A, Vec3Swizzles, vec2, vec3, vec3a};
use std::f32::consts::PI;

/// The cut is drawn on a grid this wide, to see what hangs together.
const CELLS: usize = 64;
const MAX_DISCS: usize = 16;
/// What is this many metres across is in the way even if it is hollow, as a building is.
const BUILDING: f32 = 2.0;

/// Where a level plane cuts a triangle. Those of a closed surface all run the same way round.
type Edge = [Vec2; 2];

/// The discs of a variant, widest first, from its opaque primitives.
pub fn measure(solid: &[&Primitive]) -> Vec<Disc> {
    let solid = solid.iter().filter(|primitive| primitive.mode == Mode::Triangles);
    let heights = solid.clone().flat_map(|primitive| &primitive.positions).map(|at| at.y);
    let top = heights.fold(0.0, |top, y| if y > top { y } else { top });
    let triangles = solid.flat_map(|primitive| {
        let corners = primitive.indices.as_chunks::<3>().0.iter();
        let at = |index: u32| Vec3A::from(primitive.positions[index as usize]);
        corners.map(move |&[a, b, c]| [at(a), at(b), at(c)])
    });
    let widest = |discs: &[Disc]| discs.first().map_or(0.0, |disc| disc.radius);
    // Above the flare of roots, and below the boughs even of a tree at toy scale.
    let mut discs = section(triangles.clone(), (0.1 * top).min(0.3));
    if widest(&discs) > 0.2 * top {
        // It is squat, like a boulder, and those may bulge further up.
        let higher = section(triangles.clone(), (0.4 * top).min(KNEE_HEIGHT));
        discs = if widest(&higher) > widest(&discs) { higher } else { discs };
    }
    if !discs.is_empty() {
        climb(&mut discs, triangles, top);
    }
    discs
}

/// A disc of a variant that is mirrored or sheared by `residual`.
pub fn reshape(disc: Disc, residual: Mat3) -> Disc {
    let widening = residual.x_axis.xz().length().max(residual.z_axis.xz().length());
    Disc {
        center: (residual * vec3(disc.center.x, 0.0, disc.center.y)).xz(),
        radius: disc.radius * widening,
        height: disc.height * residual.y_axis.y.abs(),
    }
}

/// Discs that cover what is solid at `height`, and so far reach no higher.
fn section(triangles: impl Iterator<Item = [Vec3A; 3]>, height: f32) -> Vec<Disc> {
    let mut edges = Vec::new();
    triangles.for_each(|triangle| edges.extend(cut(triangle, height)));
    let outlines = outlines(&edges);
    let areas: Vec<f32> = outlines.iter().map(|outline| solid_area(outline)).collect();
    // Twigs and roots beside a trunk are no obstacles of their own.
    let least = 0.05 * areas.iter().copied().fold(0.0, f32::max);
    let solid = outlines.iter().zip(areas).filter(|&(_, area)| area > least);
    let mut circles: Vec<_> = solid.flat_map(|(outline, _)| cover(outline.as_flattened())).collect();
    circles.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut discs: Vec<Disc> = Vec::new();
    for (center, radius) in circles {
        let is_inside = |disc: &Disc| disc.center.distance(center) + radius <= 1.05 * disc.radius;
        if discs.len() < MAX_DISCS && !discs.iter().any(is_inside) {
            discs.push(Disc { center, radius, height });
        }
    }
    discs
}

#[inline]
fn cut([a, b, c]: [Vec3A; 3], height: f32) -> Option<Edge> {
    if (a.y > height) == (b.y > height) && (b.y > height) == (c.y > height) {
        return None;
    }
    let crossing = |rises: bool| {
        let crosses = |(from, to): &(Vec3A, Vec3A)| (from.y > height) != rises && (to.y > height) == rises;
        let (from, to) = [(a, b), (b, c), (c, a)].into_iter().find(crosses)?;
        Some(from.xz().lerp(to.xz(), (height - from.y) / (to.y - from.y)))
    };
    Some([crossing(true)?, crossing(false)?])
}

/// The edges, by the patch of touching cells that they are drawn in.
fn outlines(edges: &[Edge]) -> Vec<Vec<Edge>> {
    let [least, most] = extent(edges.as_flattened().iter().copied());
    // The cells around the rim stay empty, so that every drawn cell has all of its neighbours.
    let scale = (CELLS - 3) as f32 / (most - least).max_element().max(1e-30);
    let line = |along: f32| usize::from((along * scale) as u8).min(CELLS - 3) + 1;
    let cell = |at: Vec2| line(at.y - least.y) * CELLS + line(at.x - least.x);
    let mut drawn = [false; CELLS * CELLS];
    for &[from, to] in edges {
        let steps = (((to - from).abs().max_element() * scale) as u8).saturating_add(1);
        let along = (1..=steps).map(|step| from.lerp(to, f32::from(step) / f32::from(steps)));
        along.chain([from]).for_each(|at| drawn[cell(at)] = true);
    }
    let (mut labels, mut outlines) = (vec![None; CELLS * CELLS], Vec::<Vec<Edge>>::new());
    for &edge in edges {
        let start = cell(edge[0]);
        let label = *labels[start].get_or_insert(outlines.len() as u16);
        if usize::from(label) == outlines.len() {
            spread(label, start, &drawn, &mut labels);
            outlines.push(Vec::new());
        }
        outlines[usize::from(label)].push(edge);
    }
    outlines
}

/// Gives `label` to every drawn cell that hangs together with `start`.
fn spread(label: u16, start: usize, drawn: &[bool], labels: &mut [Option<u16>]) {
    let mut stack = vec![start];
    while let Some(at) = stack.pop() {
        for row in [at - CELLS, at, at + CELLS] {
            for next in [row - 1, row, row + 1] {
                if drawn[next] && labels[next].replace(label).is_none() {
                    stack.push(next);
                }
            }
        }
    }
}

/// The area inside an outline, or 0 for blades of grass and cards, which enclose nothing.
fn solid_area(outline: &[Edge]) -> f32 {
    let [least, most] = extent(outline.as_flattened().iter().copied());
    if (most - least).max_element() >= BUILDING {
        return (most - least).element_product().max(f32::MIN_POSITIVE);
    }
    let middle = (least + most) * 0.5;
    let swept = |&[from, to]: &Edge| 0.5 * (from - middle).perp_dot(to - middle);
    let (signed, unsigned) =
        outline.iter().map(swept).fold((0.0, 0.0), |(a, b), area| (a + area, b + area.abs()));
    // Some exporters give every face a twin that looks the other way, and the two cancel out.
    let is_doubled = f32::abs(signed) < 1e-3 * unsigned;
    let step = |edge: &Edge| (edge[1] - edge[0]) * if is_doubled { swept(edge).signum() } else { 1.0 };
    let area = if is_doubled { 0.5 * unsigned } else { signed.abs() };
    let length: f32 = outline.iter().map(|edge| step(edge).length()).sum();
    let gap = outline.iter().map(step).sum::<Vec2>().length();
    // A tenth of a circle's area lets a log pass that is thirty times as long as it is wide.
    if gap < 0.2 * length && area > 0.1 * length * length / (4.0 * PI) { area } else { 0.0 }
}

/// Centres and radii: one circle around the points or, for a log or a wall, a row of them.
fn cover(points: &[Vec2]) -> Vec<(Vec2, f32)> {
    let frame =
        |along: Vec2| (along, extent(points.iter().map(|at| vec2(along.dot(*at), along.perp_dot(*at)))));
    let frames = (0..32).map(|turn| frame(Vec2::from_angle(turn as f32 * PI / 32.0)));
    let breadth = |(_, [least, most]): &(Vec2, [Vec2; 2])| most.y - least.y;
    let Some((along, [least, most])) = frames.min_by(|a, b| breadth(a).total_cmp(&breadth(b))) else {
        return Vec::new();
    };
    let (center, size) = (along.rotate((least + most) * 0.5), most - least);
    if size.x <= 2.5 * size.y {
        return vec![(center, points.iter().map(|at| at.distance(center)).fold(0.0, f32::max))];
    }
    let count = (size.x / size.y).ceil().min(8.0);
    let step = size.x / count;
    let circle = |i: u32| (center + along * step * (i as f32 - 0.5 * (count - 1.0)), 0.5 * step.max(size.y));
    (0..count as u32).map(circle).collect()
}

/// Raises each disc for as long as there is solid over it without a gap, so that a mushroom under a
/// bough stays low.
fn climb(discs: &mut [Disc], triangles: impl Iterator<Item = [Vec3A; 3]>, top: f32) {
    const FLOORS: usize = 64;
    let floors_to_a_metre = FLOORS as f32 / top;
    let floor = |height: f32| usize::from((height * floors_to_a_metre) as u8).min(FLOORS - 1);
    // For each disc and floor: how high the triangles reach that start there.
    let mut reaches = vec![[0f32; FLOORS]; discs.len()];
    triangles.for_each(|[a, b, c]| {
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        for (disc, reach) in discs.iter().zip(&mut reaches) {
            let (center, reach) = (vec3a(disc.center.x, least.y, disc.center.y), &mut reach[floor(least.y)]);
            // The column widens as it rises, to follow a trunk that leans or ends in a hollow crown.
            let radius = disc.radius + least.y.max(0.0);
            if most.y > *reach && center.max(least).min(most).distance_squared(center) <= radius * radius {
                *reach = most.y;
            }
        }
    });
    for (disc, reach) in discs.iter_mut().zip(reaches) {
        let step = |height: f32, (i, reach)| if i <= floor(height) { height.max(reach) } else { height };
        disc.height = reach.into_iter().enumerate().fold(disc.height, step);
    }
}

fn extent(points: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    points.collect::<Aabb<Vec2>>().corners()
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;

    /// The side of a cone's lower part, with `radii` at the bottom and the top.
    fn stem(foot: Vec3, radii: [f32; 2], height: f32) -> Primitive {
        let corner = |i: u32| {
            let around = Vec2::from_angle((i / 2) as f32 * PI / 6.0) * radii[i as usize % 2];
            foot + vec3(around.x, (i % 2) as f32 * height, around.y)
        };
        let indices = (0..12).flat_map(|side| [0, 1, 2, 2, 1, 3].map(|i| (2 * side + i) % 24)).collect();
        Primitive { positions: (0..24).map(corner).collect(), indices, ..Primitive::default() }
    }

    fn assert_discs(solid: &[&Primitive], expected: &[(Vec2, f32, f32)]) {
        let discs = measure(solid);
        assert_eq!(discs.len(), expected.len(), "{discs:?}");
        for (disc, &(center, radius, height)) in discs.iter().zip(expected) {
            let error =
                disc.center.distance(center) + (disc.radius - radius).abs() + (disc.height - height).abs();
            assert!(error < 0.02, "{disc:?}");
        }
    }

    #[test]
    fn a_trunk_is_measured_above_its_roots_and_below_its_crown() {
        let (roots, crown) = (stem(Vec3::ZERO, [1.5, 0.3], 0.08), stem(Vec3::Y * 2.0, [3.0, 0.0], 7.0));
        assert_discs(&[&stem(Vec3::ZERO, [0.3, 0.25], 8.0), &roots, &crown], &[(Vec2::ZERO, 0.3, 9.0)]);
    }

    #[test]
    fn each_stem_has_a_disc_of_its_own_height() {
        let (left, mushroom) = (stem(Vec3::NEG_X, [0.3; 2], 6.0), stem(Vec3::X, [0.1; 2], 0.4));
        let bough = stem(vec3(1.0, 3.0, 0.0), [0.5; 2], 0.2);
        assert_discs(&[&left, &mushroom, &bough], &[(vec2(-1.0, 0.0), 0.3, 6.0), (vec2(1.0, 0.0), 0.1, 0.4)]);
    }

    #[test]
    fn a_log_is_a_row_of_discs() {
        let mut log = stem(Vec3::NEG_Y * 2.0, [0.4; 2], 4.0);
        let caps = (1..11).flat_map(|i| [0, 2 * i, 2 * i + 2, 1, 2 * i + 3, 2 * i + 1]);
        log.indices.extend(caps);
        log.transform(Mat3::from_rotation_y(0.6) * Mat3::from_rotation_x(PI / 2.0));
        log.positions.iter_mut().for_each(|position| position.y += 0.4);
        let (discs, along) = (measure(&[&log]), Vec2::from_angle(-0.6).perp());
        assert!(discs.iter().all(|disc| disc.radius < 0.5 && disc.center.perp_dot(along).abs() < 0.05));
        let covered = |at: Vec2| discs.iter().any(|disc| disc.center.distance(at) <= disc.radius + 0.01);
        assert!((-19..=19).all(|step| covered(along * step as f32 * 0.1)), "{discs:?}");
    }

    #[test]
    fn a_boulder_is_measured_where_it_bulges() {
        let (lower, upper) = (stem(Vec3::ZERO, [0.4, 1.0], 0.5), stem(Vec3::Y * 0.5, [1.0, 0.0], 1.0));
        assert_discs(&[&lower, &upper], &[(Vec2::ZERO, 1.0, 1.5)]);
    }

    #[test]
    fn a_toy_tree_keeps_its_trunk_and_twigs_and_blades_count_for_nothing() {
        let (trunk, crown) = (stem(Vec3::ZERO, [0.08; 2], 0.4), stem(Vec3::Y * 0.3, [0.4, 0.0], 1.0));
        let (twig, mut blade) = (stem(Vec3::X * 0.3, [0.01; 2], 1.0), stem(Vec3::NEG_X * 0.4, [0.1; 2], 1.0));
        blade.indices.truncate(30);
        assert_discs(&[&trunk, &crown, &twig, &blade], &[(Vec2::ZERO, 0.08, 1.3)]);
        assert_discs(&[&blade], &[]);
    }

    #[test]
    fn faces_with_reversed_twins_are_still_solid() {
        let mut trunk = stem(Vec3::ZERO, [0.2; 2], 3.0);
        trunk.indices.extend(trunk.indices.clone().into_iter().rev());
        assert_discs(&[&trunk], &[(Vec2::ZERO, 0.2, 3.0)]);
    }

    #[test]
    fn what_hangs_in_the_air_or_lies_flat_has_none() {
        assert_discs(&[&stem(Vec3::Y * 2.0, [1.0; 2], 1.0)], &[]);
        assert_discs(&[&stem(Vec3::ZERO, [1.0, 0.5], 0.0)], &[]);
        assert_discs(&[], &[]);
    }
}
