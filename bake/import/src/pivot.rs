//! Chooses a variant's own space: which way is up, and where it meets the ground.

use super::shapes::{MeshUse, SourcePlant};
use bake_bundle::Aabb;
use glam::{DAffine3, DMat3, DVec3};

/// The turn and scale from a model as it stands to the variant's space. `frame` is the model's own transform,
/// and `repeats` move it to its other places.
///
/// Usually the model is taken as it stands. That fails if it leans where the others do not, or if it is turned
/// and they are stretched, which would make their placements shear. Then the mesh's own axes are used.
pub fn straighten(frame: DMat3, repeats: &[DAffine3]) -> DMat3 {
    let is_upright = |repeat: &DAffine3| repeat.matrix3.y_axis.normalize_or_zero().y > 1.0 - 1e-9;
    if repeats.iter().all(|repeat| is_upright(repeat) && !is_sheared(repeat.matrix3)) {
        return DMat3::IDENTITY;
    }
    let local_up = |repeat: &DAffine3| ((repeat.matrix3 * frame).inverse() * DVec3::Y).normalize_or_zero();
    let mean = repeats.iter().map(local_up).sum::<DVec3>() / repeats.len() as f64;
    // Copies that lie every which way, such as pebbles, say nothing about up.
    let mean = if mean.length() > 0.75 { mean.normalize() } else { DVec3::Y };
    let axis = mean.abs().max_position();
    let turned = |up: DVec3| {
        let right = if axis == 0 { DVec3::Y } else { DVec3::X }.reject_from(up).normalize();
        DMat3::from_cols(right, up, right.cross(up)).transpose() * (frame * up).length() * frame.inverse()
    };
    // A mesh that was modelled askew has no axis that is up. It is stood up unless that would shear.
    let askew = turned(mean);
    if mean[axis].abs() < 0.95 && repeats.iter().all(|repeat| !is_sheared(repeat.matrix3 * askew.inverse())) {
        return askew;
    }
    turned(DVec3::AXES[axis] * mean[axis].signum())
}

fn is_sheared(matrix: DMat3) -> bool {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(DVec3::normalize_or_zero);
    [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > 1e-6)
}

/// The point of the world where `shape`'s model meets the ground.
///
/// It is the artist's origin if that is at the foot. It is not where transforms were applied to a row of
/// plants, nor where the origin was set to the middle of a tree, or of anything on the world's floor.
pub fn find(shape: &SourcePlant) -> DVec3 {
    let all = up_to(shape, f64::INFINITY);
    let lowest = |share: f64| up_to(shape, all.min.y + share * all.height());
    let is_as_it_stands = shape.straighten == DMat3::IDENTITY;
    let on_floor = |below: f64| is_as_it_stands && (-below..=0.02).contains(&(all.min.y / all.height()));

    let base = lowest(0.25);
    // A boulder may be half buried, and a vine hangs from its origin.
    let is_tree = all.height() > 1.25 * all.width() && shape.parts.iter().any(MeshUse::has_foliage);
    let middle = if on_floor(0.05) {
        0.26..2.0
    } else if is_tree {
        0.3..0.7
    } else {
        0.0..0.0
    };
    let is_at_foot = |origin: &&DVec3| {
        // A piece of a kit has its origin at the centre of its tile. Only the world's origin, among other
        // plants, is likely to be nobody's choice.
        let reach = all.longest_side() * if shape.is_alone || **origin != DVec3::ZERO { 0.5 } else { 0.1 };
        let origin = shape.straighten * **origin;
        base.holds(origin.with_y(origin.y.min(base.max.y)), reach)
            && origin.y <= all.max.y + 0.01 * all.longest_side()
            && !middle.contains(&((origin.y - all.min.y) / all.height()))
    };
    if let Some(&origin) = shape.origins.iter().find(is_at_foot).filter(|_| !shape.is_cut) {
        return origin;
    }
    let foot = lowest(0.05).center().with_y(if on_floor(0.25) { 0.0 } else { all.min.y });
    // On the grid that vertices are rounded to, so that tiles which met in the source still meet.
    let step = libm::ldexp(1.0, bake_bundle::stream::grid_exponent(all.longest_side() as f32));
    shape.straighten.inverse() * ((foot / step).round() * step)
}

/// The box around the straightened vertices that are no higher than `height`.
fn up_to(shape: &SourcePlant, height: f64) -> Aabb<DVec3> {
    let mut bounds = Aabb::<DVec3>::EMPTY;
    for part in &shape.parts {
        let transform = DAffine3::from_mat3(shape.straighten) * part.transform;
        for primitive in &part.mesh.primitives {
            let points =
                primitive.positions.iter().map(|position| transform.transform_point3(position.as_dvec3()));
            bounds = bounds.union(Aabb::<DVec3>::from_iter(points.filter(|point| point.y <= height)));
        }
    }
    bounds
}
