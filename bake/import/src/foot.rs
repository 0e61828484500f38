//! Finds a variant's foot: the rim of its trunk, the underside of a boulder, the lower edges of a tuft's cards.

use crate::model::pieces::{Form, Pieces};
use crate::model::{Material, Mesh, Primitive};
use bake_bundle::Aabb;
use bake_bundle::foot::Foot;
use bake_bundle::gltf::AlphaMode;
use glam::{Vec3, Vec3Swizzles, ivec2, vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// The share of its height that counts as the foot, and the most metres that this comes to.
const BAND: f32 = 0.05;
const MOST_BAND: f32 = 0.2;
/// The foot has the point that hangs highest over each of these slopes, falling in each of so many directions.
const SLOPES: [f32; 3] = [0.2, 0.6, 2.0];
const DIRECTIONS: u32 = 16;
/// Cards taller than this many metres are a picture of a tree, and only a stem in their middle meets the ground.
const TALL_CARDS: f32 = 1.5;
const STEM: f32 = 0.5;
/// Across the foot, there are so many columns in which one point counts as under another.
const COLUMNS: f32 = 24.0;

pub fn find(mesh: &Mesh, materials: &[Arc<Material>]) -> Foot {
    let extent = mesh.extent();
    let (base, width) = (extent.min.y.max(0.0), extent.size().xz().max_element());
    let height = extent.max.y - base;
    let top = base + (BAND * height).min(MOST_BAND);
    let [solid, cards] = low_points(mesh, top, |index| materials[index].gltf.alpha_mode == AlphaMode::Opaque);
    // What hangs from its pivot has no foot, and litter that was set into the ground would be gone.
    if height <= width * if solid.is_empty() { 0.1 } else { 0.02 } {
        return Foot::default();
    }
    let stem = |point: Vec3| {
        let level = point.xz().clamp_length_max(if height > TALL_CARDS { STEM } else { f32::MAX });
        vec3(level.x, point.y, level.y)
    };
    // Low boughs beside a trunk are no part of it.
    let points = if solid.is_empty() { cards.into_iter().map(stem).collect() } else { solid };
    outermost(&on_foundations(points))
}

/// Lowers each point to what lies under it: a wall or trunk that goes on below the pivot is ready for a slope.
fn on_foundations(points: Vec<Vec3>) -> Vec<Vec3> {
    let width = points.iter().copied().collect::<Aabb<Vec3>>().size().xz().max_element();
    let column = |point: &Vec3| (point.xz() * COLUMNS / width.max(1e-6)).floor().as_ivec2();
    let mut depths = HashMap::new();
    for point in points.iter().filter(|point| point.y < 0.0) {
        for (x, z) in (-1..=1).flat_map(|x| (-1..=1).map(move |z| (x, z))) {
            let depth = depths.entry(column(point) + ivec2(x, z)).or_insert(0.0);
            *depth = point.y.min(*depth);
        }
    }
    points.iter().map(|point| point.with_y(depths.get(&column(point)).copied().unwrap_or(0.0))).collect()
}

/// The vertices up to `top` of solids, and of cards. None is above the pivot, so level ground sinks nothing.
fn low_points(mesh: &Mesh, top: f32, is_opaque: impl Fn(usize) -> bool) -> [Vec<Vec3>; 2] {
    let (mut solid, mut cards) = (Vec::new(), Vec::new());
    let low = |point: &Vec3| (point.y <= top).then(|| point.with_y(point.y.min(0.0)));
    for primitive in mesh.primitives.iter().filter(|primitive| primitive.triangles() > 0) {
        if is_opaque(primitive.material) {
            solid.extend(primitive.positions.iter().filter_map(low));
        } else if let Some(part) = reaching_down(primitive, top) {
            // A trunk may share the picture, and so the material, of its leaves.
            let pieces = Pieces::of(&part, |_| false);
            for (vertex, point) in (0..).zip(&part.primitives[0].positions) {
                let list = if pieces.at(0, vertex).form == Form::Sheet { &mut cards } else { &mut solid };
                list.extend(low(point));
            }
        }
    }
    [solid, cards]
}

/// The triangles that have a corner at or under `top`.
fn reaching_down(primitive: &Primitive, top: f32) -> Option<Mesh> {
    let is_low = |triangle: &&[u32; 3]| triangle.iter().any(|&i| primitive.positions[i as usize].y <= top);
    let indices: Vec<_> = primitive.indices.as_chunks().0.iter().filter(is_low).flatten().copied().collect();
    (!indices.is_empty()).then(|| Mesh { primitives: vec![primitive.subset(&indices)], extras: None })
}

fn outermost(points: &[Vec3]) -> Foot {
    let mut foot = Vec::new();
    for (turn, slope) in (0..DIRECTIONS).flat_map(|turn| SLOPES.map(|slope| (turn, slope))) {
        let (x, z) = libm::sincosf(std::f32::consts::TAU * turn as f32 / DIRECTIONS as f32);
        let rise = vec3(slope * x, 1.0, slope * z);
        let highest = points.iter().map(|&point| (point.dot(rise), point)).max_by(|a, b| a.0.total_cmp(&b.0));
        foot.extend(highest.map(|(_, point)| point).filter(|point| !foot.contains(point)));
    }
    // In steps, so that it is short in JSON, and the least edit to a mesh moves no plant.
    let step = libm::ldexpf(1.0, libm::ilogbf(Foot(foot.clone()).reach().max(1e-6)) - 7);
    Foot(foot.into_iter().map(|point| (point / step).round() * step + 0.0).collect())
}
