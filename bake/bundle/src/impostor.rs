//! Impostors: billboards with views of the whole upper hemisphere, and depth. The reference for `impostor.wgsl`.
//!
//! All of it is in the variant's own space, so an instance may tilt and stretch. The quad only gives the rays: each
//! is followed into up to three views, and what it meets there is blended.

use crate::billboard::{Quad, Views};
use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::f32::consts::{FRAC_PI_2, TAU};

/// The same maths for shaders: `impostor_sight`, `impostor_corner`, `impostor_blend`, `impostor_trace` and the rest.
pub const WGSL: &str = include_str!("impostor.wgsl");

/// The material extension whose `depthTexture` holds each texel's depth.
pub const EXTENSION: &str = "BAKE_impostor";
pub const MAX_RINGS: usize = 8;
/// The sine of the lowest elevation that it is seen from. An eye below that sees what one there would.
const LOWEST: f32 = -0.35;

/// `extras.bake.impostor` of a material.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Impostor {
    /// What every view looks at.
    #[schemars(with = "[f32; 3]")]
    pub center: Vec3,
    /// Half the width of every view.
    pub radius: f32,
    /// How far in front of and behind `center` the depths 1 and 0 are.
    pub depth: f32,
    /// How much further from a light than its depth says it casts its shadow.
    pub shadow_bias: f32,
    /// Makes up for the shadows and highlights within its texels: see [`Impostor::sun_gain`].
    pub sunlit: [f32; 4],
    /// The share of what is seen of it that is not leaves.
    pub solid: f32,
    /// `TEXCOORD_1` at a scale of 1: to the right, at the bottom, and at the top.
    pub offsets: [f32; 3],
    /// How many of its rings are below the horizon: 0 or 1.
    pub below: u32,
    /// From the lowest upward, [`ring_step`] apart. Their views fill the atlas's pages in order.
    pub rings: Vec<Ring>,
}

/// The views at one elevation. View `k` is from `k / count` of a turn from +Z toward +X.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ring {
    pub count: u32,
    /// The lower and upper edge of each view, up its picture from `center`.
    pub bottom: f32,
    pub top: f32,
}

/// One view, and how much of what is seen it gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blended {
    pub ring: usize,
    pub step: u32,
    pub weight: f32,
}

/// `Ring` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct RingUniform {
    pub count: f32,
    pub first_page: f32,
    pub bottom: f32,
    pub top: f32,
}

/// Right, up and toward the eye, for an eye along the unit vector `toward`.
fn axes(toward: Vec3) -> Mat3 {
    let level = toward.xz().normalize_or(Vec2::Y);
    let right = vec3(level.y, 0.0, -level.x);
    Mat3::from_cols(right, toward.cross(right), toward)
}

/// The radians from one ring to the next, where so many are at or above the horizon. The last is half of that short of the top, from where an upright card
/// would show nothing.
pub fn ring_step(rings: usize) -> f32 {
    FRAC_PI_2 / (rings as f32 - 0.5)
}

/// The axes of the view from `step` of `count` turns, `elevation` radians up.
fn view_axes(elevation: f32, step: u32, count: u32) -> Mat3 {
    let (rise, run) = libm::sincosf(elevation);
    let (x, z) = libm::sincosf(TAU * step as f32 / count as f32);
    Mat3::from_cols(vec3(z, 0.0, -x), vec3(-rise * x, run, -rise * z), vec3(run * x, rise, run * z))
}

/// What [`Impostor::sunlit`] weighs. The third peaks where the light is behind the eye, which then sees no shadow.
pub fn sun_terms(light: Vec3, to_eye: Vec3, rise: f32) -> Vec4 {
    let behind = light.dot(to_eye);
    Vec4::new(1.0, behind, behind.max(0.0).powi(4), rise.max(0.0))
}

/// Where to look up a shadow, in units of `shadow_bias` from the hit: off what is solid, and for leaves toward a
/// light behind the eye, which reaches all that the eye does.
#[inline]
pub fn lift(normal: Vec3, leaf: f32, light: Vec3, to_eye: Vec3) -> Vec3 {
    (0.7 * normal).lerp(2.0 * light * light.dot(to_eye).clamp(0.0, 1.0).powi(6), leaf)
}

/// The mean of `max(n . light, 0)` and of `max(-n . light, 0)`, over the normals `n` whose mean is `normal`.
#[inline]
pub fn facing(normal: Vec3, light: Vec3, to_eye: Vec3) -> Vec2 {
    let (facing, agreement, behind) =
        (normal.dot(light), normal.length_squared().min(1.0), light.dot(to_eye));
    // What the mean has lost in length lies across it, and across the view, which every normal faces.
    let across = (1.0 - facing * facing / (agreement + 0.1)) * (1.0 - behind * behind);
    let either = (facing * facing + 0.32 * (1.0 - agreement) * across).sqrt();
    0.5 * vec2(either + facing, either - facing)
}

impl Impostor {
    /// Whether its views can be looked up in `views`' grid.
    pub fn fits(&self, views: &Views) -> bool {
        let pages: u64 = self.rings.iter().map(|ring| u64::from(ring.count)).sum();
        self.below <= 1
            && (2 + self.below as usize..=MAX_RINGS).contains(&self.rings.len())
            && self.rings.iter().all(|ring| ring.count > 0 && ring.bottom < ring.top)
            && pages <= u64::from(views.grid[0]) * u64::from(views.grid[1])
    }

    /// The radians from one ring to the next.
    pub fn step(&self) -> f32 {
        ring_step(self.rings.len() - self.below as usize)
    }

    /// Right, up and toward the eye, for a view.
    pub fn view_axes(&self, ring: usize, step: u32) -> Mat3 {
        view_axes((ring as f32 - self.below as f32) * self.step(), step, self.rings[ring].count)
    }

    /// The page of a view.
    pub fn page(&self, ring: usize, step: u32) -> u32 {
        self.rings.iter().take(ring).fold(step, |page, ring| page.saturating_add(ring.count))
    }

    pub fn ring_uniforms(&self) -> [RingUniform; MAX_RINGS] {
        std::array::from_fn(|index| {
            let uniform = |&Ring { count, bottom, top }| RingUniform {
                count: count as f32,
                first_page: self.page(index, 0) as f32,
                bottom,
                top,
            };
            self.rings.get(index).map(uniform).unwrap_or_default()
        })
    }

    /// The unit vector that it is seen from. `eye` is a position with `w` 1, or a direction with `w` 0.
    pub fn toward(&self, eye: Vec4) -> Vec3 {
        let toward = (eye.truncate() - self.center * eye.w).normalize_or(Vec3::Y);
        let (rise, level) = (toward.y.max(LOWEST), toward.xz().normalize_or(Vec2::Y));
        let run = if toward.y < LOWEST { (1.0 - rise * rise).sqrt() } else { toward.xz().length() };
        vec3(level.x * run, rise, level.y * run)
    }

    /// The ring below an eye, and how far it is toward the next.
    fn between(&self, toward: Vec3) -> (usize, f32) {
        let last = self.rings.len() - 1;
        let place = (libm::atan2f(toward.y, toward.xz().length()) / self.step() + self.below as f32).max(0.0);
        let ring = (place as usize).min(last - 1);
        (ring, (place - ring as f32).min(1.0))
    }

    /// A corner of the quad. `side` is 0 or 1 from left to right, and from top to bottom.
    pub fn corner(&self, toward: Vec3, side: Vec2) -> Vec3 {
        let (ring, part) = self.between(toward);
        let [below, above] = [ring, ring + 1].map(|ring| vec2(self.rings[ring].top, self.rings[ring].bottom));
        // Between two rings an outline can bulge by one over the cosine of half their angle.
        let bulge = 1.0 + 0.4 / ((self.rings.len() - 1 - self.below as usize).pow(2) as f32);
        let under_all = (toward.y + 0.2 * self.below as f32).min(0.0);
        let edges = below.lerp(above, part) * bulge + vec2(-1.0, 1.0) * self.radius * under_all;
        // It stands in front of the plant, where the ground cannot cut it.
        let across = vec3(2.0 * side.x - 1.0, 0.0, toward.xz().length()) * self.radius;
        self.center + axes(toward) * across.with_y(edges.x + (edges.y - edges.x) * side.y)
    }

    /// The three views to blend, the strongest first. `sharpness`, from 0 to 1, favours that one.
    pub fn blend(&self, toward: Vec3, sharpness: f32) -> [Blended; 3] {
        let (below, part) = self.between(toward);
        let turns = libm::atan2f(toward.x, toward.z) / TAU;
        let pair = |ring: usize, share: f32| {
            let count = self.rings[ring].count;
            let place = (turns - turns.floor()) * count as f32;
            let next = place.fract();
            [(0, 1.0 - next), (1, next)].map(|(on, weight)| Blended {
                ring,
                step: (place as u32 + on) % count,
                weight: share * weight,
            })
        };
        let ([a, b], [c, d]) = (pair(below, 1.0 - part), pair(below + 1, part));
        let mut views = [a, b, c, d];
        views.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        // Taking the same from each lets a view fade to nothing before it is dropped.
        let cut = views[3].weight.max(sharpness * views[0].weight) * 0.999;
        let [a, b, c, _] = views.map(|view| Blended { weight: (view.weight - cut).max(0.0), ..view });
        [a, b, c].map(|view| Blended { weight: view.weight / (a.weight + b.weight + c.weight), ..view })
    }

    /// Where `point` is in a view: across and down its page from 0 to 1, and its depth from 0 to 1.
    pub fn project(&self, ring: usize, step: u32, point: Vec3) -> Vec3 {
        let Ring { bottom, top, .. } = self.rings[ring];
        let seen = self.view_axes(ring, step).transpose() * (point - self.center);
        vec3(
            0.5 + 0.5 * seen.x / self.radius,
            (top - seen.y) / (top - bottom),
            0.5 + 0.5 * seen.z / self.depth,
        )
    }

    /// The factor on the sunlight of a point. `rise` is the Y of `to_eye` in the variant's space.
    pub fn sun_gain(&self, light: Vec3, to_eye: Vec3, rise: f32) -> f32 {
        1.0 + Vec4::from(self.sunlit).dot(sun_terms(light, to_eye, rise))
    }

    /// What [`Self::offsets`] must be: the upright cylinder around the pivot that holds the quad from every side.
    pub fn reach(&self) -> [f32; 3] {
        let from = |degrees: i32| {
            let (rise, run) = libm::sincosf((degrees as f32).to_radians());
            let toward = self.toward(Vec4::new(0.0, rise, run, 0.0));
            [Vec2::ZERO, Vec2::Y].map(|side| self.corner(toward, side) - self.center.with_y(0.0))
        };
        let [mut out, mut low, mut high] = [0.0f32; 3];
        for corner in (-21..=90).flat_map(from) {
            [out, low, high] = [out.max(corner.xz().length()), low.min(corner.y), high.max(corner.y)];
        }
        // For the angles between those tried. A merged tree's scale is read from these, so none may be near zero.
        let (slack, least) = (0.01 * self.depth, 0.05 * (high - low));
        [out + self.center.xz().length() + slack, (low - slack).min(-least), (high + slack).max(least)]
    }

    /// The vertices of its quad, in an atlas laid out as `views`.
    pub fn quad(&self, views: &Views) -> Quad {
        let [right, bottom, top] = self.offsets;
        let sides = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
        Quad {
            offsets: [vec2(-right, bottom), vec2(right, bottom), vec2(right, top), vec2(-right, top)],
            uvs: sides.map(|side| side / vec2(views.grid[0] as f32, views.grid[1] as f32)),
        }
    }

    /// From a vertex's `TEXCOORD_1`: which corner it is, and the scale that a merged batch has given it.
    pub fn side_and_scale(&self, offset: Vec2) -> (Vec2, Vec3) {
        let [right, bottom, top] = self.offsets;
        let (across, is_low) = (offset.x.abs() / right, offset.y < 0.0);
        let side = vec2((offset.x > 0.0).into(), is_low.into());
        (side, vec3(across, offset.y / if is_low { bottom } else { top }, across))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Around a column of radius 2 and height 10, which stands off its pivot.
    fn column() -> Impostor {
        let ring = |(index, count): (usize, u32)| {
            let up = view_axes(index as f32 * ring_step(5), 0, 1).y_axis;
            let half = 5.0 * up.y - 2.0 * up.z;
            Ring { count, bottom: -half, top: half }
        };
        let rings = [16, 15, 12, 8, 4].into_iter().enumerate().map(ring).collect();
        let center = vec3(1.0, 5.0, -0.5);
        let column = Impostor {
            center,
            radius: 2.0,
            depth: 5.4,
            shadow_bias: 0.0,
            sunlit: [0.0; 4],
            solid: 1.0,
            below: 0,
            offsets: [0.0; 3],
            rings,
        };
        Impostor { offsets: column.reach(), ..column }
    }

    fn direction(yaw: f32, pitch: f32) -> Vec3 {
        let (yaw, pitch) = (yaw.to_radians(), pitch.to_radians());
        vec3(pitch.cos() * yaw.sin(), pitch.sin(), pitch.cos() * yaw.cos())
    }

    #[test]
    fn the_quad_covers_the_plant_stays_above_its_foot_and_keeps_within_its_offsets() {
        let column = column();
        let [right, bottom, top] = column.offsets;
        for (yaw, pitch) in (0..400).map(|i| (i as f32 * 47.3, -20.0 + i as f32 * 110.0 / 399.0)) {
            let toward = column.toward(direction(yaw, pitch).extend(0.0));
            let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|side| column.corner(toward, side));
            for corner in corners {
                assert!(corner.xz().length() <= right && (bottom..=top).contains(&corner.y), "{yaw} {pitch}");
                assert!(pitch < 0.0 || corner.y > -0.15, "{corner} at {pitch}");
            }
            let [low, high] = [2, 1].map(|corner| (axes(toward).transpose() * corners[corner]).truncate());
            for rim in
                (0..72).map(|i| direction(i as f32 * 10.0, 0.0) * 2.0 + Vec3::Y * (i / 36 * 10 - 5) as f32)
            {
                let seen = (axes(toward).transpose() * (column.center + rim)).truncate();
                assert!(seen.clamp(low, high).distance(seen) < 1e-4, "{yaw} {pitch}");
            }
        }
    }

    #[test]
    fn an_eye_on_a_view_sees_it_alone_and_the_blend_never_jumps() {
        let column = column();
        let on_view = column.blend(view_axes(2.0 * ring_step(5), 3, 12).z_axis, 0.0)[0];
        assert_eq!((column.page(on_view.ring, on_view.step), on_view.weight > 0.999), (34, true));
        let weights = |step: i32| {
            let mut weights = [0.0; 55];
            for view in column.blend(direction(step as f32 * 0.037, step as f32 * 0.004), 0.2) {
                weights[column.page(view.ring, view.step) as usize] += view.weight;
            }
            weights
        };
        for step in 0..22_000 {
            let change: f32 = weights(step).iter().zip(weights(step + 1)).map(|(a, b)| (a - b).abs()).sum();
            assert!(change < 0.2, "{step}: {change}");
        }
    }
}
