//! Bounds that hold every LOD, billboard yaw and state of the wind, whether or not a loader reads wind weights.

use crate::quantizer::written;
use bake_bundle::billboard::{Quad, instance_scale};
use bake_bundle::wind::{Reach, WEIGHTS_ATTRIBUTE, Weights, Wind, WindClass};
use bake_bundle::{Aabb, Bounds};
use bake_plant::library::{Billboard, VariantGeometry};
use bake_plant::mesh::BakedMesh;
use glam::{DVec3, Mat3, Quat, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};
use rayon::prelude::*;

/// A model's vertices are followed one by one if it has this few copies, or they have this few in all.
/// Otherwise its batches are so much larger than one plant that a hull around each is as good.
const FEW_COPIES: usize = 4;
const FEW_VERTICES: usize = 200_000;

/// The space that a box passes through as it moves up to `sideways` in any level direction.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    least: Vec3,
    most: Vec3,
    sideways: f32,
}

impl Sweep {
    pub fn point(point: Vec3) -> Self {
        Self { least: point, most: point, sideways: 0.0 }
    }

    /// A billboard's bottom edge and its top edge, at every yaw.
    pub fn quad(
        pivot: Vec3,
        quad: &Quad,
        scale: Vec2,
        weights: Option<Weights>,
        wind: Option<Wind>,
    ) -> [Self; 2] {
        [[0, 1], [2, 3]].map(|edge| {
            let [a, b] = edge.map(|corner| quad.offsets[corner] * scale);
            let (low, high) = (a.y.min(b.y), a.y.max(b.y));
            let reach = |(wind, weights): (Wind, _)| {
                wind.reach(WindClass::Trunk, high).max(wind.bend_reach(weights, high))
            };
            Self {
                least: pivot + Vec3::Y * low,
                most: pivot + Vec3::Y * high,
                sideways: a.x.abs().max(b.x.abs()),
            }
            .moved(wind.zip(weights).map(reach).unwrap_or_default())
        })
    }

    fn moved(self, reach: Reach) -> Self {
        Self { least: self.least - Vec3::Y * reach.down, sideways: self.sideways + reach.sideways, ..self }
    }

    fn reach(self) -> Aabb<Vec3> {
        let margin = vec3(self.sideways, 0.0, self.sideways);
        Aabb { min: self.least - margin, max: self.most + margin }
    }

    fn farthest_squared(self, from: Vec3) -> f32 {
        let corner = (self.most - from).max(from - self.least);
        vec2(corner.xz().length() + self.sideways, corner.y).length_squared()
    }
}

fn reach(wind: Option<Wind>, class: WindClass, height: f32) -> Reach {
    wind.filter(|_| class != WindClass::Still).map_or(Reach::default(), |wind| wind.reach(class, height))
}

/// The bounds of the sweeps of `count` items, which are relative to `origin`.
pub fn enclose<I: IntoIterator<Item = Sweep>>(
    origin: DVec3,
    count: usize,
    sweeps: impl Fn(usize) -> I + Sync,
) -> Bounds {
    let items = || (0..count).into_par_iter().with_min_len(4096);
    let box_of = |item| sweeps(item).into_iter().map(Sweep::reach).collect();
    let [least, most] = items().map(box_of).reduce(|| Aabb::<Vec3>::EMPTY, Aabb::<Vec3>::union).corners();
    let center = (least + most) * 0.5;
    let farthest =
        |item| sweeps(item).into_iter().map(|sweep| sweep.farthest_squared(center)).fold(0.0, f32::max);
    let radius = items().map(farthest).reduce(|| 0.0, f32::max).sqrt().min((most - center).length());

    // Engines do these sums in 32 bits too, in another order.
    let [least, most, center] = [least, most, center].map(|point| (origin + point.as_dvec3()).as_vec3());
    let rounding = most.max(-least).max_element() * 2.0 * f32::EPSILON;
    Bounds { min: least - rounding, max: most + rounding, center, radius: radius + 2.0 * rounding }
}

/// A model's geometry, reduced to what bounds need.
pub struct Body {
    hulls: Vec<Hull>,
    billboard: Option<(Quad, Option<Weights>)>,
}

/// The vertices of one wind class. They lie inside a box, the upright cylinder around its middle, and a box
/// that is turned by 45 degrees.
struct Hull {
    class: WindClass,
    /// The furthest that their weights let any of them move, at a scale of 1.
    bend: Reach,
    middle: Vec3,
    half: Vec3,
    radius: f32,
    /// The greatest sum and difference of X and Z from the middle.
    diagonals: Vec2,
    /// Each with its own such reach. Empty where those shapes stand for them.
    vertices: Vec<(Vec3, Reach)>,
}

impl Body {
    /// `copies` is how many the layer has in its richest tier.
    pub fn new(
        variant: &VariantGeometry,
        mesh: &BakedMesh,
        residual: Option<Mat3>,
        copies: usize,
        wind: Option<Wind>,
    ) -> Self {
        let positions =
            || mesh.draws().map(|draw| (variant.wind[draw.material], &draw.geometry.attributes["POSITION"]));
        let vertices: usize = positions().map(|(_, positions)| positions.count).sum();
        let exact = copies <= FEW_COPIES || copies.saturating_mul(vertices) <= FEW_VERTICES;
        let hull = |class: WindClass| {
            let streams = positions().filter(|&(own, _)| own == class);
            let mut vertices: Vec<Vec3> = streams.flat_map(|(_, positions)| written(positions)).collect();
            if let Some(residual) = residual {
                vertices.iter_mut().for_each(|vertex| *vertex = residual * *vertex);
            }
            vertices.first()?;
            let draws =
                mesh.draws().filter(|draw| class != WindClass::Still && variant.wind[draw.material] == class);
            let weights: Vec<f32> =
                draws.flat_map(|draw| draw.geometry.attributes[WEIGHTS_ATTRIBUTE].decode()).collect();
            let bend = |(vertex, at): (usize, &Vec3)| {
                let weights = Weights::from_normalized(*weights.as_chunks().0.get(vertex)?);
                Some(wind?.bend_reach(weights, at.y))
            };
            let bends: Vec<_> =
                vertices.iter().enumerate().map(|vertex| bend(vertex).unwrap_or_default()).collect();
            let bend = bends.iter().copied().fold(Reach::default(), Reach::max);
            let extent: Aabb<Vec3> = vertices.iter().copied().collect();
            let (middle, half) = (extent.center(), extent.size() * 0.5);
            let radius =
                vertices.iter().map(|v| (v - middle).xz().length_squared()).fold(0.0, f32::max).sqrt();
            let diagonals = vertices.iter().map(|v| v - middle).map(|v| vec2(v.x + v.z, v.x - v.z).abs());
            let diagonals = diagonals.fold(Vec2::ZERO, Vec2::max);
            let vertices = if exact { vertices.into_iter().zip(bends).collect() } else { Vec::new() };
            Some(Hull { class, bend, middle, half, radius, diagonals, vertices })
        };
        let cylinder = |far: &Billboard| {
            let [least, most] = far.views[0].extent();
            let bend = wind.zip(far.weights).map(|(wind, weights)| wind.bend_reach(weights, most.y));
            let (middle, half) = (least.midpoint(most), 0.5 * (most - least));
            Hull {
                class: far.class(),
                bend: bend.unwrap_or_default(),
                middle,
                half,
                radius: half.x,
                diagonals: Vec2::splat(2.0 * half.x),
                vertices: Vec::new(),
            }
        };
        let [impostor, upright] =
            [true, false].map(|kind| variant.billboard.as_ref().filter(|far| far.is_impostor == kind));
        let of_meshes = [WindClass::Still, WindClass::Trunk, WindClass::Foliage].into_iter().filter_map(hull);
        Self {
            hulls: of_meshes.chain(impostor.map(cylinder)).collect(),
            billboard: upright.and_then(|far| Some((*far.views.first()?, far.weights))),
        }
    }

    /// All that one instance can cover.
    pub fn sweeps(
        &self,
        pivot: Vec3,
        rotation: [f32; 4],
        scale: Vec3,
        wind: Option<Wind>,
    ) -> impl Iterator<Item = Sweep> {
        let turn = Mat3::from_quat(Quat::from_vec4(Vec4::from(rotation)));
        let matrix = Mat3::from_cols(turn.x_axis * scale.x, turn.y_axis * scale.y, turn.z_axis * scale.z);
        // A stored rotation is not quite of unit length, and only some engines correct that.
        let drift = 2.0 * (rotation.iter().map(|c| c * c).sum::<f32>() - 1.0).abs() * scale.max_element();
        let meshes = self.hulls.iter().flat_map(move |hull| {
            let slack = drift * (hull.middle.abs() + hull.half).element_sum();
            let (middle, half) = (matrix * hull.middle, hull.half_extent(matrix));
            let reach = reach(wind, hull.class, middle.y + half.y + slack);
            let around = move |middle: Vec3, half: Vec3, bend: Reach| {
                Sweep { least: pivot + middle - half, most: pivot + middle + half, sideways: 0.0 }
                    .moved(reach.max(bend.scaled(scale.y)))
            };
            let vertices = hull
                .vertices
                .iter()
                .map(move |&(vertex, bend)| around(matrix * vertex, Vec3::splat(slack), bend));
            vertices.chain(hull.vertices.is_empty().then(|| around(middle, half + slack, hull.bend)))
        });
        let quad = move |(quad, weights)| Sweep::quad(pivot, &quad, instance_scale(scale), weights, wind);
        meshes.chain(self.billboard.into_iter().flat_map(quad))
    }
}

impl Hull {
    fn half_extent(&self, matrix: Mat3) -> Vec3 {
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let of_box = x.abs() * self.half.x + z.abs() * self.half.z;
        let of_cylinder = (x * x + z * z).map(f32::sqrt) * self.radius;
        let of_diagonals = 0.5 * ((x + z).abs() * self.diagonals.x + (x - z).abs() * self.diagonals.y);
        of_box.min(of_cylinder).min(of_diagonals) + y.abs() * self.half.y
    }
}
