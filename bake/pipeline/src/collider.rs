//! Measures trunks and boulders near the ground.

use crate::model::Primitive;
use bake_bundle::extras::Disc;
use bake_bundle::gltf::Mode;
use bake_bundle::stream::extremes;
use bytemuck::cast_slice;
use glam::{Mat3, Vec2, Vec3A, Vec3Swizzles, vec3, vec3a};

/// The heights between which a variant is measured: above the flare of roots, and below boughs. For
/// a variant under a metre tall they are shares of its height.
const BAND: [f32; 2] = [0.1, 0.5];
/// The band is drawn from above on a grid this wide, to see what hangs together.
const CELLS: usize = 64;
const MAX_DISCS: usize = 16;
/// A stalk that is thinner than this share of the variant's height stops nobody.
const THINNEST: f32 = 0.002;

/// The discs of a variant, widest first, from its opaque primitives.
pub fn measure(solid: &[&Primitive]) -> Vec<Disc> {
    let solid = solid.iter().filter(|primitive| primitive.mode == Mode::Triangles);
    let top = solid
        .clone()
        .map(|primitive| extremes(cast_slice(&primitive.positions), 3)[1][1])
        .fold(0.0, f32::max);
    let triangles = solid.flat_map(|primitive| {
        let corners = primitive.indices.as_chunks::<3>().0.iter();
        let at = |index: u32| Vec3A::from(primitive.positions[index as usize]);
        corners.map(move |&[a, b, c]| [at(a), at(b), at(c)])
    });
    let band = BAND.map(|height| height * top.min(1.0));
    let mut pieces = Vec::new();
    triangles.clone().for_each(|triangle| outline(triangle, band, &mut pieces));

    let mut circles: Vec<_> = clusters(&pieces).iter().flat_map(|points| cover(points)).collect();
    circles.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut discs: Vec<Disc> = Vec::new();
    for (center, radius) in circles.into_iter().filter(|circle| circle.1 > THINNEST * top) {
        let is_inside = |disc: &Disc| disc.center.distance(center) + radius <= 1.05 * disc.radius;
        if discs.len() < MAX_DISCS && !discs.iter().any(is_inside) {
            discs.push(Disc { center, radius, height: band[0] });
        }
    }
    climb(&mut discs, triangles, top);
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

/// Adds the edges, seen from above, of the part of a triangle that lies in the band.
#[inline]
fn outline([a, b, c]: [Vec3A; 3], [low, high]: [f32; 2], edges: &mut Vec<[Vec2; 2]>) {
    let (bottom, top) = (a.min(b).min(c).y, a.max(b).max(c).y);
    if top < low || bottom > high {
        return;
    }
    if bottom >= low && top <= high {
        return edges.extend([[a.xz(), b.xz()], [b.xz(), c.xz()], [c.xz(), a.xz()]]);
    }
    let end = |end: Vec3A, other: Vec3A| match end.y.clamp(low, high) - end.y {
        0.0 => end.xz(),
        rise => end.lerp(other, rise / (other.y - end.y)).xz(),
    };
    let (mut points, mut count) = ([Vec2::ZERO; 6], 0);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        if from.y.max(to.y) >= low && from.y.min(to.y) <= high {
            points[count..count + 2].copy_from_slice(&[end(from, to), end(to, from)]);
            count += 2;
        }
    }
    edges.extend((0..count).map(|i| [points[i], points[(i + 1) % count]]).filter(|[from, to]| from != to));
}

/// The ends of the edges, by the patch of touching cells that they are drawn in, less those deep inside it.
fn clusters(edges: &[[Vec2; 2]]) -> Vec<Vec<Vec2>> {
    let [least, most] = extremes(cast_slice(edges), 2).map(|corner| Vec2::from_slice(&corner));
    // The cells around the rim stay empty, so that every drawn cell has all of its neighbours.
    let scale = (CELLS - 3) as f32 / (most - least).max_element().max(1e-30);
    let line = |along: f32| usize::from((along * scale) as u8).min(CELLS - 3) + 1;
    let cell = |at: Vec2| line(at.y - least.y) * CELLS + line(at.x - least.x);
    let mut drawn = [false; CELLS * CELLS];
    for &[from, to] in edges {
        // Each end is the start of another edge.
        drawn[cell(from)] = true;
        let steps = ((to - from).abs().max_element() * scale) as u8;
        for step in 0..steps {
            drawn[cell(from.lerp(to, (f32::from(step) + 1.0) / (f32::from(steps) + 1.0)))] = true;
        }
    }
    let diagonals = |cell: usize| [cell - CELLS - 1, cell - CELLS + 1, cell + CELLS - 1, cell + CELLS + 1];
    let (mut labels, mut clusters) = (vec![None; CELLS * CELLS], Vec::<Vec<Vec2>>::new());
    for &[point, _] in edges {
        let start = cell(point);
        // With something in each quarter around it, a point is no extreme in any direction.
        if diagonals(start).iter().all(|&other| drawn[other]) {
            continue;
        }
        let label = *labels[start].get_or_insert(clusters.len() as u16);
        if usize::from(label) == clusters.len() {
            spread(label, start, &drawn, &mut labels);
            clusters.push(Vec::new());
        }
        clusters[usize::from(label)].push(point);
    }
    // A vertex starts an edge in each of its triangles.
    for points in &mut clusters {
        points.sort_unstable_by_key(|&point| bytemuck::cast::<_, u64>(point));
        points.dedup();
    }
    clusters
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

/// Centres and radii: one circle around the points or, for a log or a wall, a row of them.
fn cover(points: &[Vec2]) -> Vec<(Vec2, f32)> {
    let frame =
        |along: Vec2| (along, extent(points.iter().map(|at| Vec2::new(along.dot(*at), along.perp_dot(*at)))));
    let frames = (0..32).map(|turn| frame(Vec2::from_angle(turn as f32 * std::f32::consts::PI / 32.0)));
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
            if most.y > *reach
                && center.max(least).min(most).distance_squared(center) <= disc.radius * disc.radius
            {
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
    points.fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[least, most], at| [least.min(at), most.max(at)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Vec3, vec2};

    /// The side of a cone's lower part, with `radii` at the bottom and the top.
    fn stem(foot: Vec3, radii: [f32; 2], height: f32) -> Primitive {
        let corner = |i: u32| {
            let around =
                Vec2::from_angle((i / 2) as f32 * std::f32::consts::TAU / 12.0) * radii[i as usize % 2];
            foot + vec3(around.x, (i % 2) as f32 * height, around.y)
        };
        let indices = (0..24).flat_map(|i| [i, (i + 1) % 24, (i + 2) % 24]).collect();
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
        let (left, mushroom) = (stem(Vec3::NEG_X, [0.3; 2], 6.0), stem(Vec3::X, [0.1; 2], 0.2));
        let bough = stem(vec3(1.0, 3.0, 0.0), [0.5; 2], 0.2);
        assert_discs(&[&left, &mushroom, &bough], &[(vec2(-1.0, 0.0), 0.3, 6.0), (vec2(1.0, 0.0), 0.1, 0.2)]);
    }

    #[test]
    fn a_log_is_a_row_of_discs() {
        let mut log = stem(Vec3::NEG_Y * 2.0, [0.4; 2], 4.0);
        log.transform(Mat3::from_rotation_y(0.6) * Mat3::from_rotation_x(std::f32::consts::FRAC_PI_2));
        log.positions.iter_mut().for_each(|position| position.y += 0.4);
        let (discs, along) = (measure(&[&log]), Vec2::from_angle(-0.6).perp());
        assert!(discs.iter().all(|disc| disc.radius < 0.5 && disc.center.perp_dot(along).abs() < 0.05));
        let covered = |at: Vec2| discs.iter().any(|disc| disc.center.distance(at) <= disc.radius + 0.01);
        assert!((-19..=19).all(|step| covered(along * step as f32 * 0.1)), "{discs:?}");
    }

    #[test]
    fn what_hangs_in_the_air_or_lies_flat_has_none() {
        assert_discs(&[&stem(Vec3::Y * 2.0, [1.0; 2], 1.0)], &[]);
        assert_discs(&[&stem(Vec3::ZERO, [1.0, 0.5], 0.0)], &[]);
        assert_discs(&[], &[]);
    }
}
