//! Which views a plant gets, what each must hold, and where they go in the atlas.

use crate::raster::{Camera, extent};
use bake_bundle::billboard::Views;
use bake_bundle::impostor::{Impostor, MAX_RINGS, Ring, ring_step};
use glam::{Mat3, UVec2, Vec2, Vec3, Vec3Swizzles, uvec2, vec2, vec3};

/// A page's sides are multiples of this, so that the coarser maps have whole texels too.
pub const STEP: u32 = 4;
/// Texels around the plant, for filtering to spread into.
const MARGIN: f32 = 1.5;
/// The most by which a page is longer than wide.
const MOST_SLENDER: f32 = 6.0;

/// How large the pages may be.
#[derive(Clone, Copy)]
pub struct Room {
    /// The texels of the whole atlas, unless `longest` is given.
    pub texels: f32,
    /// The longer side of a page.
    pub longest: Option<u32>,
    /// The longer side of the atlas.
    pub max_side: u32,
}

/// How many views there are.
#[derive(Clone, Copy)]
pub struct Spread {
    /// At the horizon.
    pub around: u32,
    /// In any ring.
    pub fewest: u32,
    /// Rings below the horizon.
    pub below: u32,
}

pub struct Layout {
    pub impostor: Impostor,
    pub views: Views,
    pub page: UVec2,
}

impl Layout {
    pub fn new(points: &[Vec3], spread: Spread, room: Room) -> Self {
        let (tight, around) = (around_points(points, spread), spread.around);
        let pages: u32 = tight.rings.iter().map(|ring| ring.count).sum();
        let heights = tight.rings.iter().map(|ring| (ring.top - ring.bottom) * ring.count as f32);
        let shape = (heights.sum::<f32>() / pages as f32 / (2.0 * tight.radius))
            .clamp(1.0 / MOST_SLENDER, MOST_SLENDER);
        let fitted = |columns: u32| {
            let grid = uvec2(columns, pages.div_ceil(columns));
            (grid, page_size(shape, grid, room))
        };
        // The largest pages, and then the fewest empty ones, in the squarest atlas.
        let rank = |&(grid, page): &(UVec2, UVec2)| {
            (std::cmp::Reverse(page.element_product()), grid.element_product(), (grid * page).max_element())
        };
        let grids = (1..=pages).map(fitted).filter(|(grid, _)| grid.max_element() <= 4 * grid.min_element());
        let (grid, page) = grids.min_by_key(rank).expect("one grid is nearly square");

        let spread = page.as_vec2() / (page.as_vec2() - 2.0 * MARGIN).max(page.as_vec2() / 2.0);
        let widened = |ring: &Ring| {
            let margin = (ring.top - ring.bottom) * (spread.y - 1.0) / 2.0;
            Ring { bottom: ring.bottom - margin, top: ring.top + margin, ..*ring }
        };
        let rings = tight.rings.iter().map(widened).collect();
        let impostor = Impostor { radius: tight.radius * spread.x, rings, ..tight };
        let impostor = Impostor { offsets: impostor.reach(), ..impostor };
        Self { impostor, views: Views { count: around, grid: grid.into() }, page }
    }

    pub fn size(&self) -> UVec2 {
        self.page * UVec2::from(self.views.grid)
    }

    /// The ring and the step of each page.
    pub fn pages(&self) -> Vec<(usize, u32)> {
        let rings = self.impostor.rings.iter().enumerate();
        rings.flat_map(|(index, ring)| (0..ring.count).map(move |step| (index, step))).collect()
    }

    /// The side in metres of a texel of the level views, had they been square.
    pub fn texel(&self) -> f32 {
        let Impostor { radius, below, ref rings, .. } = self.impostor;
        let level = rings[below as usize];
        (2.0 * radius * (level.top - level.bottom) / self.page.element_product() as f32).sqrt()
    }

    pub fn axes(&self, ring: usize, step: u32) -> Mat3 {
        self.impostor.view_axes(ring, step)
    }

    pub fn camera(&self, ring: usize, step: u32) -> Camera {
        let Impostor { center, radius, ref rings, .. } = self.impostor;
        let Ring { bottom, top, .. } = rings[ring];
        // A camera's pixels are square, so it sees the plant stretched.
        let pixel = 2.0 * radius / self.page.x as f32;
        let stretch = pixel * self.page.y as f32 / (top - bottom);
        let rotation = Mat3::from_diagonal(vec3(1.0, stretch, 1.0)) * self.axes(ring, step).transpose();
        Camera {
            rotation,
            corner: (rotation * center).xy() + vec2(-radius, top * stretch),
            pixel,
            size: self.page,
        }
    }
}

/// Of a page that is `shape` times as tall as wide.
fn page_size(shape: f32, grid: UVec2, room: Room) -> UVec2 {
    let width = match room.longest {
        Some(longest) => longest as f32 / shape.max(1.0),
        None => (room.texels / grid.element_product() as f32 / shape).sqrt(),
    };
    let wanted = vec2(width, width * shape);
    let fitting = wanted * (room.max_side as f32 / (wanted * grid.as_vec2()).max_element()).min(1.0);
    ((fitting + 0.01).as_uvec2() / STEP * STEP).max(UVec2::splat(STEP))
}

/// Views that just hold `points` as they turn about the axis that keeps them narrowest.
fn around_points(points: &[Vec3], Spread { around, fewest, below }: Spread) -> Impostor {
    let [least, most] = extent(points.iter().copied());
    let axis = axis(points, least.midpoint(most).xz());
    let center = vec3(axis.x, least.y.midpoint(most.y), axis.y);
    let profile: Vec<_> =
        points.iter().map(|point| vec2(point.xz().distance(axis), point.y - center.y)).collect();
    let furthest = |along: Vec2| profile.iter().map(|point| point.dot(along)).fold(0.0, f32::max);
    let depth = profile.iter().map(|point| point.length()).fold(1e-6, f32::max);
    // What is flat or thin still needs a view with an area.
    let furthest = |along| furthest(along).max(0.01 * depth);

    let rings = (around as usize / 4).clamp(3, MAX_RINGS - below as usize);
    let ring = |index: i32| {
        let (rise, run) = libm::sincosf(index.abs() as f32 * ring_step(rings));
        let share = if index < 0 { 0.67 } else { run };
        let count = ((around as f32 * share + 0.5) as u32).max(fewest);
        // The last ring's edges serve the quad up to straight above.
        let least = if index + 1 == rings as i32 { furthest(Vec2::X) } else { 0.0 };
        Ring {
            count,
            bottom: -furthest(vec2(rise, -run)).max(least),
            top: furthest(vec2(rise, run)).max(least),
        }
    };
    let rings = (-(below as i32)..rings as i32).map(ring).collect();
    let (shadow_bias, sunlit, solid, offsets) = Default::default();
    Impostor { center, radius: furthest(Vec2::X), depth, shadow_bias, sunlit, solid, offsets, below, rings }
}

/// Near the middle of the smallest circle around the points, by Badoiu and Clarkson's ever shorter steps toward
/// the furthest one.
fn axis(points: &[Vec3], start: Vec2) -> Vec2 {
    let some = || points.iter().step_by(points.len() / 4096 + 1).map(|point| point.xz());
    (8..64).fold(start, |middle, step| {
        let furthest =
            some().max_by(|a, b| a.distance_squared(middle).total_cmp(&b.distance_squared(middle)));
        middle.lerp(furthest.unwrap_or(middle), 1.0 / step as f32)
    })
}
