//! Points on a whole cluster, to reference its simpler forms by and to fit them to.
//!
//! A simplifier's own error is a distance to planes. It is small when a thin branch shrinks along itself to
//! nothing; a point on the lost tip tells the truth.

use super::cluster::face;
use super::simplify::ClusterLod;
use glam::{Vec2, Vec3, vec2, vec3};

pub struct Probes(Vec<Vec3>);

/// The point of a surface that is nearest to a probe.
struct Nearest {
    triangle: [u32; 3],
    /// Of the triangle's corners.
    weights: Vec3,
    /// From there to the probe.
    gap: Vec3,
}

/// Places spread evenly over a surface: a triangle, and the weights of its corners.
pub fn scatter(
    ClusterLod { positions, triangles, area, .. }: &ClusterLod,
    count: usize,
) -> Vec<([u32; 3], Vec3)> {
    let (mut places, mut passed) = (Vec::with_capacity(count), 0.0);
    // Steps by the plastic number spread evenly over a square, and folding it keeps that for a triangle.
    let mut step = Vec2::splat(0.5);
    for &triangle in triangles {
        passed += f64::from(face(positions, triangle).length() / 2.0 / area) * count as f64;
        while (places.len() as f64 + 0.5) < passed {
            step = (step + vec2(0.754_877_7, 0.569_840_3))
                .map(|value| if value < 1.0 { value } else { value - 1.0 });
            let Vec2 { x, y } = if step.element_sum() > 1.0 { 1.0 - step } else { step };
            places.push((triangle, vec3(1.0 - x - y, x, y)));
        }
    }
    places
}

impl Probes {
    /// Points spread evenly over a cluster that has this `share` of its plant's surface.
    pub fn new(whole: &ClusterLod, share: f32) -> Self {
        let count = ((share * 4096.0) as usize).clamp((2 * whole.triangles.len()).clamp(16, 64), 512);
        let point = |(triangle, weights): ([u32; 3], Vec3)| {
            let [a, b, c] = triangle.map(|index| whole.positions[index as usize]);
            a * weights.x + b * weights.y + c * weights.z
        };
        Self(scatter(whole, count).into_iter().map(point).collect())
    }

    /// From 0 to 1: how much of the whole cluster is near this surface. What is `tolerance` metres away counts half.
    pub fn likeness(&self, positions: &[Vec3], triangles: &[[u32; 3]], tolerance: f32) -> f32 {
        let near = |nearest: Nearest| tolerance / (tolerance + nearest.gap.length());
        self.nearest(positions, triangles).map(near).sum::<f32>() / self.0.len() as f32
    }

    /// Moves the vertices toward the probes, so that a few triangles run through the surface and not inside it.
    /// Vertices with the same number in `places` move together.
    pub fn fit(&self, positions: &mut [Vec3], triangles: &[[u32; 3]], places: &[u32]) {
        // With fewer probes than this to a triangle, it would follow their noise.
        if 3 * triangles.len() > self.0.len() {
            return;
        }
        for _ in 0..3 {
            let mut pulls = vec![(Vec3::ZERO, 0.25); positions.len()];
            for Nearest { triangle, weights, gap } in self.nearest(positions, triangles) {
                for (index, weight) in triangle.into_iter().zip(weights.to_array()) {
                    let (pull, total) = &mut pulls[places[index as usize] as usize];
                    (*pull, *total) = (*pull + gap * weight, *total + weight);
                }
            }
            for (position, &place) in positions.iter_mut().zip(places) {
                let (pull, total) = pulls[place as usize];
                *position += pull / total;
            }
        }
    }

    fn nearest<'a>(
        &'a self,
        positions: &'a [Vec3],
        triangles: &'a [[u32; 3]],
    ) -> impl Iterator<Item = Nearest> + 'a {
        let corners = |triangle: &[u32; 3]| triangle.map(|index| positions[index as usize]);
        let boxes: Vec<_> =
            triangles.iter().map(corners).map(|[a, b, c]| (a.min(b).min(c), a.max(b).max(c))).collect();
        // A probe is near the one before, so that one's triangle rules out most others by their boxes.
        let mut best = 0;
        self.0.iter().map(move |&probe| {
            let measure = |index: usize| {
                let (triangle, [a, b, c]) = (triangles[index], corners(&triangles[index]));
                let weights = nearest_on_triangle(probe, [a, b, c]);
                Nearest { triangle, weights, gap: probe - a * weights.x - b * weights.y - c * weights.z }
            };
            let mut nearest = measure(best);
            let mut least = nearest.gap.length_squared();
            for (index, &(low, high)) in boxes.iter().enumerate() {
                if probe.distance_squared(probe.max(low).min(high)) < least {
                    let other = measure(index);
                    if other.gap.length_squared() < least {
                        (best, least, nearest) = (index, other.gap.length_squared(), other);
                    }
                }
            }
            nearest
        })
    }
}

/// The weights of a triangle's corners at its point nearest to `point`.
fn nearest_on_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let side = |from: Vec3, to: Vec3| (from - point).cross(to - point).dot(normal);
    let inside = vec3(side(b, c), side(c, a), side(a, b));
    if inside.min_element() > 0.0 {
        return inside / inside.element_sum();
    }
    let along = |from: Vec3, to: Vec3| {
        let cluster = ((point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE))
            .clamp(0.0, 1.0);
        (point.distance_squared(from.lerp(to, cluster)), cluster)
    };
    match [along(a, b), along(b, c), along(c, a)] {
        [(first, cluster), (second, _), (third, _)] if first <= second && first <= third => {
            vec3(1.0 - cluster, cluster, 0.0)
        }
        [_, (second, cluster), (third, _)] if second <= third => vec3(0.0, 1.0 - cluster, cluster),
        [.., (_, cluster)] => vec3(cluster, 0.0, 1.0 - cluster),
    }
}
